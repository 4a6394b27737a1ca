package survivorship

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/branchless"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/hashtable"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/scratch"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// selector applies rules to one batch of entities at a time. It serves one goroutine.
//
// The rows of an entity are far apart in the input, so it first gathers their cells, in a loop whose cache misses
// overlap. A row is then identified by its index in the batch.
type selector struct {
	columns     []*columnState
	selection   Selection
	normalizers []field.Normalizer
	compareIDs  func(a, b int32) int

	inputRows  []int32  // This has the input row of each row of the batch.
	entityEnds []int32  // Each entity of the batch ends at one of these rows.
	cells      [][]cell // These are indexed by column and by row. Only the columns in use have any.
	freeCells  [][]cell // These are the buffers of the columns that are no longer in use.

	candidates []int32 // These are the rows that tie so far.
	scores     []int   // Each of candidates has a score in the current step.
	votes      []vote
	voteCounts *hashtable.Map[int32]
	// normalizedHashes is a direct-mapped cache for hashNormalized, since a spelling recurs within an entity, and often across them.
	normalizedHashes [1 << 12]struct{ spelling, normalized uint64 }
}

// cell is one value. It is empty if it is missing.
type cell struct {
	value    string
	presence presence
}

// vote is the hash of the value of the candidate at index.
type vote struct {
	hash  uint64
	index int32
}

func newSelector(columns []*columnState, selection Selection, compareIDs func(a, b int32) int) *selector {
	s := &selector{
		voteCounts: hashtable.NewMap[int32](0), columns: columns, selection: selection, compareIDs: compareIDs,
		cells: make([][]cell, len(columns)), normalizers: make([]field.Normalizer, len(columns)),
	}
	for i, c := range columns {
		s.normalizers[i] = field.Normalizer{Type: c.Type, Options: c.Options, KeepsScripts: true}
	}
	return s
}

// startBatch makes the batch those of the entities in [lo, hi) that have several rows.
func (s *selector) startBatch(entities group.Index, lo, hi int) {
	s.inputRows, s.entityEnds = s.inputRows[:0], s.entityEnds[:0]
	for entity := lo; entity < hi; entity++ {
		if rows := entities.At(entity); len(rows) > 1 {
			s.inputRows = append(s.inputRows, rows...)
			s.entityEnds = append(s.entityEnds, int32(len(s.inputRows)))
		}
	}
}

// maxPrefetchedCells is the number of values beyond which the first would leave the cache before they are read.
const maxPrefetchedCells = 1 << 13

// gatherCells copies the cells of the column at index, and deselects them.
func (s *selector) gatherCells(index int) {
	if last := len(s.freeCells) - 1; s.cells[index] == nil && last >= 0 {
		s.cells[index], s.freeCells = s.freeCells[last], s.freeCells[:last]
	}
	c, cells := s.columns[index], scratch.Resize(&s.cells[index], len(s.inputRows))
	for i, row := range s.inputRows {
		state := s.selection.getCell(index, row)
		cells[i], *state = cell{c.values.At(int(row)), *state}, missing
	}
	for i := range cells {
		if cells[i].presence == missing {
			cells[i].value = ""
		} else if len(cells) <= maxPrefetchedCells {
			prefetch.String(cells[i].value)
		}
	}
	s.cells[index] = cells
}

// applyRule leaves one row of each entity of the batch selected in the columns of rule.
func (s *selector) applyRule(rule *Rule) {
	if len(rule.Criteria) == 0 {
		return
	}
	columns := slices.Concat(rule.Columns, rule.dependents)
	for _, c := range columns {
		s.gatherCells(c)
	}
	start := int32(0)
	for _, end := range s.entityEnds {
		row := s.selectRow(rule, start, end)
		for _, c := range columns {
			*s.selection.getCell(c, s.inputRows[row]) = s.cells[c][row].presence
		}
		start = end
	}
	for _, c := range columns {
		// reconcileSwappedNames reads the names again.
		if columnType := s.columns[c].Type; columnType != field.GivenName && columnType != field.FamilyName && s.cells[c] != nil {
			s.freeCells, s.cells[c] = append(s.freeCells, s.cells[c]), nil
		}
	}
}

// reconcileSwappedNames selects both columns from one row if the rules took them from two rows that have the names in
// opposite columns. Otherwise Ana Reyes and Reyes Ana would give Reyes Reyes.
func (s *selector) reconcileSwappedNames(givenName, familyName int) {
	given, family := s.cells[givenName], s.cells[familyName]
	isEqual := func(a, b cell) bool { return a.value != "" && strings.EqualFold(a.value, b.value) }
	start := int32(0)
	for _, end := range s.entityEnds {
		givenRow, familyRow := s.findSelectedRow(givenName, start, end), s.findSelectedRow(familyName, start, end)
		start = end
		if givenRow < 0 || familyRow < 0 || isEqual(given[givenRow], given[familyRow]) || isEqual(family[givenRow], family[familyRow]) ||
			!isEqual(given[givenRow], family[familyRow]) && !isEqual(family[givenRow], given[familyRow]) {
			continue
		}
		column, from, to := givenName, givenRow, familyRow
		if given[familyRow].presence == missing {
			column, from, to = familyName, familyRow, givenRow
		}
		*s.selection.getCell(column, s.inputRows[from]) = missing
		*s.selection.getCell(column, s.inputRows[to]) = s.cells[column][to].presence
	}
}

// findSelectedRow returns the row in [start, end) that is selected in column, or -1.
func (s *selector) findSelectedRow(column int, start, end int32) int32 {
	for row := start; row < end; row++ {
		if *s.selection.getCell(column, s.inputRows[row]) != missing {
			return row
		}
	}
	return -1
}

// selectRow returns the row in [start, end) that rule prefers.
func (s *selector) selectRow(rule *Rule, start, end int32) int32 {
	s.candidates = s.candidates[:0]
	for row := start; row < end; row++ {
		s.candidates = append(s.candidates, row)
	}
	s.keepHighest(func(row int32) int { return s.measureCompleteness(rule.Columns, row) })
	if len(rule.dependents) == 0 && s.compareIDs == nil && s.areCandidatesEqual(rule.Columns) {
		return s.candidates[0]
	}
	if s.measureCompleteness(rule.Columns, s.candidates[0]) == 0 {
		s.keepHighest(func(row int32) int { return min(1, s.measureCompleteness(rule.dependents, row)) })
	}
	hasVoted := false
	for i, criterion := range rule.Criteria {
		switch criterion.kind {
		case byVotes:
			// breakTies votes on the spellings. That suffices if no value is normalized, or if most rows have one spelling.
			if hasVoted = true; i < len(rule.Criteria)-1 || len(rule.dependents) > 0 || s.isAnyNormalized(rule.Columns) && !s.hasMajoritySpelling(rule.Columns) {
				s.keepMostCommon(rule.Columns, s.hashNormalized)
			}
		case byLength:
			s.keepHighest(func(row int32) int { return s.sumOverValues(rule.Columns, row, countCharacters) })
		case byOrder:
			s.keepPreferred(func(a, b int32) int { return criterion.compare(s.inputRows[a], s.inputRows[b]) })
		}
	}
	s.breakTies(rule, hasVoted)
	if len(rule.dependents) > 0 && rule.Criteria[0].kind != byLength {
		s.completeAddress(rule, start, end)
	}
	return s.candidates[0]
}

// breakTies keeps one candidate.
func (s *selector) breakTies(rule *Rule, hasVoted bool) {
	if len(s.candidates) == 2 && len(rule.dependents) > 0 { // Two rows get equal votes in the parts that both have.
		s.keepHighest(func(row int32) int { return s.measureCompleteness(rule.dependents, row) })
	} else if len(s.candidates) > 2 && len(rule.dependents) > 0 {
		s.resetScores()
		for i := range rule.dependents {
			s.addVotes(rule.dependents[i:i+1], s.hashNormalized)
		}
		s.keepHighestScores()
	}
	if hasVoted {
		s.keepMostCommon(rule.Columns, s.hashSpelling)
	}
	s.keepHighest(func(row int32) int { return s.sumOverValues(rule.Columns, row, scoreSpelling) })
	s.keepPreferred(func(a, b int32) int {
		order := cmp.Or(s.compareValues(rule.Columns, b, a), s.compareValues(rule.dependents, b, a))
		if order == 0 && s.compareIDs != nil {
			return s.compareIDs(s.inputRows[b], s.inputRows[a])
		}
		return order
	})
	s.candidates = s.candidates[:1]
}

// completeAddress replaces the one candidate with a row that has the same address with more of its parts, if any.
func (s *selector) completeAddress(rule *Rule, start, end int32) {
	selected := s.candidates[0]
	completeness := s.measureCompleteness(rule.dependents, selected)
	if completeness == len(rule.dependents)*completenessScores[present] {
		return
	}
	agreesIn := func(columns []int, row int32) bool {
		return !slices.ContainsFunc(columns, func(c int) bool {
			return s.cells[c][selected].presence != missing && s.cells[c][row] != s.cells[c][selected] && s.hashNormalized(c, row) != s.hashNormalized(c, selected)
		})
	}
	for row := start; row < end; row++ {
		if s.measureCompleteness(rule.dependents, row) > completeness && agreesIn(rule.Columns, row) && agreesIn(rule.dependents, row) {
			s.candidates = append(s.candidates, row)
		}
	}
	s.keepHighest(func(row int32) int { return s.measureCompleteness(rule.dependents, row) })
	s.breakTies(rule, false)
}

var completenessScores = [...]int{missing: 0, ambiguous: 1, present: 1 << 16}

// measureCompleteness counts the values of row in columns. An ambiguous one only breaks a tie.
func (s *selector) measureCompleteness(columns []int, row int32) (score int) {
	for _, c := range columns {
		score += completenessScores[s.cells[c][row].presence]
	}
	return score
}

func (s *selector) areCandidatesEqual(columns []int) bool {
	for _, c := range columns {
		first := s.cells[c][s.candidates[0]].value
		for _, row := range s.candidates[1:] {
			if s.cells[c][row].value != first {
				return false
			}
		}
	}
	return true
}

// compareValues orders two rows by their values in NFC. Of two forms of one string, the composed one is first.
func (s *selector) compareValues(columns []int, a, b int32) int {
	for _, c := range columns {
		if x, y := s.cells[c][a].value, s.cells[c][b].value; x != y {
			return cmp.Or(strings.Compare(text.ToNFC(x), text.ToNFC(y)), strings.Compare(y, x))
		}
	}
	return 0
}

func (s *selector) sumOverValues(columns []int, row int32, measure func(value string) int) (sum int) {
	for _, c := range columns {
		sum += measure(s.cells[c][row].value)
	}
	return sum
}

func countCharacters(value string) int { return utf8.RuneCountInString(text.ToNFC(value)) }

// scoreSpelling is greater for more letters and digits. Among equals it prefers Ana to ANA, and then José to Jose.
func scoreSpelling(value string) int {
	var length, hasUpper, hasLower, hasNonASCII int
	// Eight ASCII characters at a time: adding 0x80 - c to a byte sets its high bit if it is at least c.
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for value = text.ToNFC(value); len(value) >= 8; value = value[8:] {
		word := binary.LittleEndian.Uint64(view.Bytes(value))
		if word&highBits != 0 {
			break
		}
		findInRange := func(first, last uint64) uint64 {
			return (word + (0x80-first)*ones) &^ (word + (0x7F-last)*ones) & highBits
		}
		upper, lower := findInRange('A', 'Z'), findInRange('a', 'z')
		length += bits.OnesCount64(upper | lower | findInRange('0', '9'))
		hasUpper, hasLower = hasUpper|branchless.Int(upper != 0), hasLower|branchless.Int(lower != 0)
	}
	for _, r := range value {
		switch {
		case '0' <= r && r <= '9', text.IsSyllable(r):
		case unicode.IsLower(r):
			hasLower = 1
		case unicode.IsUpper(r):
			hasUpper = 1
		case !unicode.IsLetter(r):
			continue
		}
		if length++; r >= utf8.RuneSelf {
			hasNonASCII = 1
		}
	}
	return length<<4 + hasLower<<2 + hasUpper<<1 + hasNonASCII
}

func (s *selector) hashSpelling(column int, row int32) uint64 {
	return xxh3.HashString(text.ToNFC(s.cells[column][row].value))
}

// hashNormalized returns equal hashes for two spellings of one value.
func (s *selector) hashNormalized(column int, row int32) uint64 {
	// Normalization would remove the sign of a number, and the end of a long text.
	value := s.cells[column][row].value
	if !s.columns[column].isNormalized() || value == "" || value[0] == '-' || len(value) > maxNormalizedBytes {
		return s.hashSpelling(column, row)
	}
	spelling := xxh3.HashString(value) + uint64(column)*hashtable.FibonacciMultiplier
	slot := &s.normalizedHashes[spelling%uint64(len(s.normalizedHashes))]
	if slot.spelling != spelling {
		if normalized := s.normalizers[column].Normalize(value); len(normalized) > 0 {
			slot.spelling, slot.normalized = spelling, xxh3.Hash(normalized)
		} else {
			slot.spelling, slot.normalized = spelling, s.hashSpelling(column, row)
		}
	}
	return slot.normalized
}

const maxNormalizedBytes = 256

func (s *selector) isAnyNormalized(columns []int) bool {
	return slices.ContainsFunc(columns, func(c int) bool { return s.columns[c].isNormalized() })
}

// hasMajoritySpelling reports whether more than half of the candidates equal the first or the last one in columns.
func (s *selector) hasMajoritySpelling(columns []int) bool {
	isMajority := func(spelling int32) bool {
		count := 0
		for _, row := range s.candidates {
			if !slices.ContainsFunc(columns, func(c int) bool { return s.cells[c][row] != s.cells[c][spelling] }) {
				count++
			}
		}
		return 2*count > len(s.candidates)
	}
	return len(s.candidates) > 2 && (isMajority(s.candidates[0]) || isMajority(s.candidates[len(s.candidates)-1]))
}

// keepMostCommon keeps the candidates whose hashes in columns are the most frequent. Two candidates always tie.
func (s *selector) keepMostCommon(columns []int, hashValue func(column int, row int32) uint64) {
	if len(s.candidates) > 2 && !s.areCandidatesEqual(columns) {
		s.resetScores()
		s.addVotes(columns, hashValue)
		s.keepHighestScores()
	}
}

// addVotes adds, to the score of each candidate with a value in columns, the number of candidates with the same hashes.
func (s *selector) addVotes(columns []int, hashValue func(column int, row int32) uint64) {
	s.votes = slices.Grow(s.votes[:0], len(s.candidates))
	for i, row := range s.candidates {
		if s.measureCompleteness(columns, row) > 0 {
			var hash uint64
			for _, c := range columns {
				hash = group.Mix64(hash) + hashValue(c, row)
			}
			s.votes = append(s.votes, vote{hash | 1, int32(i)}) // A key must not be zero.
		}
	}
	if len(s.votes) <= maxPairwiseVotes {
		for _, v := range s.votes {
			for _, other := range s.votes {
				s.scores[v.index] += branchless.Int(v.hash == other.hash)
			}
		}
		return
	}
	// These loops are short enough for their cache misses to overlap.
	s.voteCounts.Reset(len(s.votes))
	for _, v := range s.votes {
		count, _ := s.voteCounts.GetOrInsert(v.hash)
		*count++
	}
	for _, v := range s.votes {
		s.scores[v.index] += int(s.voteCounts.Get(v.hash))
	}
}

// maxPairwiseVotes is the number of votes up to which comparing all pairs is faster than a hash table.
const maxPairwiseVotes = 8

func (s *selector) resetScores() {
	s.scores = slices.Grow(s.scores[:0], len(s.candidates))[:len(s.candidates)]
	clear(s.scores)
}

func (s *selector) keepHighest(score func(row int32) int) {
	if len(s.candidates) > 1 {
		s.scores = s.scores[:0]
		for _, row := range s.candidates {
			s.scores = append(s.scores, score(row))
		}
		s.keepHighestScores()
	}
}

func (s *selector) keepHighestScores() {
	highest, kept := slices.Max(s.scores), s.candidates[:0]
	for i, row := range s.candidates {
		if s.scores[i] == highest {
			kept = append(kept, row)
		}
	}
	s.candidates = kept
}

// keepPreferred keeps the candidates that are greatest by compare.
func (s *selector) keepPreferred(compare func(a, b int32) int) {
	kept := s.candidates[:1]
	for _, row := range s.candidates[1:] {
		if order := compare(row, kept[0]); order > 0 {
			kept = append(kept[:0], row)
		} else if order == 0 {
			kept = append(kept, row)
		}
	}
	s.candidates = kept
}
