package extract

import (
	"strings"
	"unicode/utf8"
)

// A Matcher accumulates the steps by which the backtracker exceeds the estimated cost of the
// automaton, as it does on a long alternation of words. Above maxExcessSteps it uses only the
// automaton for the next backoffTextCount texts.
const (
	maxExcessSteps   = 4096
	backoffTextCount = 512
)

// Matcher finds the matches of a pattern in successive texts without allocating. It is not safe for
// concurrent use.
type Matcher struct {
	*Pattern
	text         string
	searchOffset int   // The offset at which the next search starts.
	slots        []int // The start and end of each group; the start is -1 if it did not participate.

	backtracker                   backtracker
	automaton                     *automaton
	usesBacktracker               bool // The backtracker is in use for this text.
	automatonIsReady              bool // The automaton has made its backward pass over this text.
	matchedBytes                  int
	excessSteps, backoffRemaining int

	fieldEnds []uint32

	batchOffsets                 [][batchBlockRows]int32
	batchDeficit                 int
	batchBackoff                 int // The number of texts for which the batch engine is suspended.
	remainingRows, unmatchedRows []int
}

// NewMatcher returns a matcher for p.
func (p *Pattern) NewMatcher() *Matcher {
	return &Matcher{Pattern: p, slots: make([]int, 2*p.GroupCount()+2), backtracker: backtracker{backtrackProgram: p.program}}
}

// Footprint returns the approximate number of bytes that m and its pattern hold.
func (m *Matcher) Footprint() int {
	const bytesPerNode = 512
	bytes := bytesPerNode*m.nodeCount + 4*cap(m.fieldEnds) + 4*batchBlockRows*len(m.batchOffsets) + 8*(cap(m.remainingRows)+cap(m.unmatchedRows))
	if m.automaton != nil {
		bytes += 4*(blockSize+cap(m.automaton.table)) + m.automaton.cacheBytes
	}
	return bytes
}

// Reset sets the text whose matches Next iterates over.
func (m *Matcher) Reset(text string) {
	if m.usesBacktracker {
		m.recordBacktrackerCost()
	}
	m.text, m.searchOffset, m.automatonIsReady, m.matchedBytes = text, 0, false, 0
	m.usesBacktracker = m.program != nil && m.backoffRemaining == 0
	m.backoffRemaining = max(m.backoffRemaining-1, 0)
	m.backtracker.budget = computeStepBudget(text)
}

// recordBacktrackerCost adds the cost of the latest text to m.excessSteps.
func (m *Matcher) recordBacktrackerCost() {
	automatonCost := 32 + len(m.text)/2 + 3*m.matchedBytes
	if m.automaton != nil && m.automaton.overflowed {
		automatonCost = computeStepBudget(m.text)
	}
	if m.excessSteps = max(0, m.excessSteps+computeStepBudget(m.text)-m.backtracker.budget-automatonCost); m.excessSteps > maxExcessSteps {
		m.excessSteps, m.backoffRemaining = maxExcessSteps/2, backoffTextCount
	}
}

// Next advances to the next match and reports whether there is one. As in Java, an empty match may
// directly follow another match.
func (m *Matcher) Next() bool {
	if m.searchOffset > len(m.text) || !m.search() {
		m.searchOffset = len(m.text) + 1
		return false
	}
	m.matchedBytes += m.slots[1] - m.slots[0]
	if m.searchOffset = m.slots[1]; m.slots[0] == m.searchOffset {
		m.searchOffset++
	}
	return true
}

func (m *Matcher) search() bool {
	if result := m.tryBacktracker(); result != budgetExceeded {
		return result == matched
	}
	m.clearGroups()
	return m.prepareAutomaton().find(m.searchOffset, m.slots)
}

func (m *Matcher) tryBacktracker() outcome {
	if !m.usesBacktracker {
		return budgetExceeded
	}
	m.clearGroups()
	result := m.backtracker.find(m.text, m.searchOffset, m.slots)
	if result == budgetExceeded {
		m.recordBacktrackerCost()
		m.usesBacktracker = false
	}
	return result
}

func (m *Matcher) prepareAutomaton() *automaton {
	if m.automaton == nil {
		m.automaton = newAutomaton(m.graph())
	}
	if !m.automatonIsReady {
		m.automaton.reset(m.text)
		m.automatonIsReady = true
	}
	return m.automaton
}

// Matches reports whether text contains a match. It is faster than Find but sets no groups.
func (m *Matcher) Matches(text string) bool {
	if len(m.literal) >= prefixLength && len(m.literal) <= maxFixedLength && m.program != nil {
		return m.program.prefixFilter.containsLiteral(text, m.literal)
	}
	if program := m.program; program != nil && program.isAffix {
		if program.anchored {
			return strings.HasPrefix(text, program.requiredLiteral)
		}
		if text == "" || ' ' <= text[len(text)-1] && text[len(text)-1] < utf8.RuneSelf { // The text does not end in a line terminator.
			return strings.HasSuffix(text, program.requiredLiteral)
		}
	}
	m.Reset(text)
	m.backtracker.backtrackProgram = m.existenceProgram()
	result := m.tryBacktracker()
	if m.backtracker.backtrackProgram = m.program; result != budgetExceeded {
		return result == matched
	}
	return m.prepareAutomaton().hasMatchStart != 0 || m.automaton.findMatchStart(0) >= 0
}

func (m *Matcher) clearGroups() {
	for i := 2; i < len(m.slots); i += 2 {
		m.slots[i] = -1
	}
}

// Find advances to the first match in text and reports whether there is one.
func (m *Matcher) Find(text string) bool {
	m.Reset(text)
	return m.Next()
}

// Span returns the start and end offsets of group in the current match; group 0 is the whole match.
// Both are -1 if the group did not participate.
func (m *Matcher) Span(group int) (start, end int) {
	if m.slots[2*group] < 0 {
		return -1, -1
	}
	return m.slots[2*group], m.slots[2*group+1]
}

// Group returns the text of group in the current match, or "" if it did not participate.
func (m *Matcher) Group(group int) string {
	if start, end := m.Span(group); start >= 0 {
		return m.text[start:end]
	}
	return ""
}

// Extract implements Spark's regexp_extract: it returns group of the first match in text, or "".
func (m *Matcher) Extract(text string, group int) string {
	if !m.Find(text) {
		return ""
	}
	return m.Group(group)
}

// ExtractAll implements Spark's regexp_extract_all: it appends to parts the given group of each
// match in text.
func (m *Matcher) ExtractAll(parts []string, text string, group int) []string {
	for m.Reset(text); m.Next(); {
		parts = append(parts, m.Group(group))
	}
	return parts
}
