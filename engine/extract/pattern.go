// Package extract matches Java regular expressions, with Spark's results, in time linear in the
// length of the text.
//
// A pattern is parsed into a regexp/syntax tree and run by one of two engines. The backtracker
// consumes whole runs of a character class with SIMD instructions and is the faster one, but it has
// a step budget proportional to the length of the text. When it exceeds the budget, the automaton
// takes over, which is linear for any pattern, even over all matches of a text. Package regexp
// cannot be that fallback: it lacks Java's line anchors, and finding all matches with it can take
// quadratic time. Matcher.FindBatch runs a third engine first, which tries only the preferred path
// through a pattern, on many texts at once.
//
// Texts must be valid UTF-8. Invalid texts are safe to pass, but their matches are unspecified.
package extract

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

const (
	// MaxSize is the maximum number of characters and operators in a pattern, with counted repeats
	// expanded: `a{3}` counts as `aaa`.
	MaxSize = 20_000
	// MaxDepth is the maximum nesting depth of groups and classes.
	MaxDepth = 200
)

// Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	source       string
	names        []string
	nodeCount    int
	literal      string            // The whole pattern, if it is a literal.
	program      *backtrackProgram // Nil if only the automaton can run the pattern.
	literals     []string          // Substrings of every match.
	graph        func() *graph
	batchProgram func() *batchProgram // Returns nil if the batch engine cannot run the pattern.
	// existenceProgram returns a program that finds a match in the same texts as program, but not the same match.
	existenceProgram func() *backtrackProgram
}

// Compile parses source, a pattern in Java's syntax. A feature that cannot be matched in linear
// time, such as a back-reference, is an error that names the feature.
func Compile(source string) (*Pattern, error) {
	node, names, err := parse(source)
	if err != nil {
		return nil, err
	}
	nodeCount := countNodes(node)
	if nodeCount > MaxSize {
		return nil, errTooLarge
	}
	var literal string
	if node.Op == syntax.OpLiteral {
		literal = string(node.Rune)
	}
	var literals []string
	for _, part := range flatten(nil, node) {
		if part.Op == syntax.OpLiteral && string(part.Rune) != " " {
			literals = append(literals, string(part.Rune))
		}
	}
	slices.Sort(literals)
	return &Pattern{
		literals:     slices.Compact(literals),
		literal:      literal,
		source:       source,
		names:        names,
		nodeCount:    nodeCount,
		program:      compileBacktracker(node),
		graph:        sync.OnceValue(func() *graph { return compileGraph(node) }),
		batchProgram: sync.OnceValue(func() *batchProgram { return compileBatchProgram(node, len(names)) }),

		existenceProgram: sync.OnceValue(func() *backtrackProgram { return compileBacktracker(trimLeadingRun(node)) }),
	}, nil
}

var errTooLarge = fmt.Errorf("the pattern is too large: the limit is %d characters and operators, with counted repeats expanded", MaxSize)

// String returns the source of p.
func (p *Pattern) String() string { return p.source }

// MayMatch reports whether text has every literal that a match requires. It is a quick test for a
// pattern that seldom matches.
func (p *Pattern) MayMatch(text string) bool {
	for _, literal := range p.literals {
		if !strings.Contains(text, literal) {
			return false
		}
	}
	return true
}

// GroupCount returns the number of capture groups.
func (p *Pattern) GroupCount() int { return len(p.names) }

// Names returns the name of each group, starting with group 1; an unnamed group has "".
func (p *Pattern) Names() []string { return p.names }

// DefaultGroup returns the group to extract if the user names none.
func (p *Pattern) DefaultGroup() int { return min(1, p.GroupCount()) }

// CheckGroup returns an error if p has no such group.
func (p *Pattern) CheckGroup(group int) error {
	if group < 0 || group > p.GroupCount() {
		return fmt.Errorf("there is no group %d in the pattern '%s': use 0 (the whole match) to %d", group, p.source, p.GroupCount())
	}
	return nil
}

// countNodes returns the size of node as MaxSize defines it, saturating at MaxSize+1.
func countNodes(node *syntax.Regexp) int {
	total := 1
	if node.Op == syntax.OpLiteral {
		total = len(node.Rune)
	}
	for _, sub := range node.Sub {
		total += countNodes(sub)
	}
	if node.Op == syntax.OpRepeat {
		total = 1 + (total-1)*max(node.Min, node.Max, 1)
	}
	return min(total, MaxSize+1)
}
