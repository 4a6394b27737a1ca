package logs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file handles the free values of a Log4j layout that only spaces separate, as in "%t %m".
// One of them receives all surplus words, so a row is trusted only if each of the others is padded
// or has the form of a whole value.

// splitCheck describes a field that may have lost words to another.
type splitCheck struct {
	field, surplusField int
	value               element
	problem             string
}

// planSpaceSplits returns a check for each free value that only spaces and single words separate
// from another. It makes the padding of such a value a part of its shape.
func planSpaceSplits(elements []element) (planned []element, checks []splitCheck) {
	planned = slices.Clone(elements)
	fields := make([]int, len(elements))
	var run []int // The indexes of the free values since the last delimiter.
	endRun := func() {
		if len(run) < 2 {
			return
		}
		surplus := run[len(run)-1]
		if i := slices.IndexFunc(run, func(index int) bool { return isMessage(elements[index]) }); i >= 0 {
			surplus = run[i]
		}
		for _, index := range run {
			if e := elements[index]; index != surplus {
				absorbPadding(planned, index)
				checks = append(checks, splitCheck{fields[index], fields[surplus], e, fmt.Sprintf(
					"the line is ambiguous: only spaces separate %s from %s; if its values have no spaces, write %[1]s{%[3]s} in layout, or else pass a pattern",
					e.directive, elements[surplus].directive, wordOption)})
			}
		}
	}
	fieldCount := 0
	for i, e := range elements {
		if fields[i] = fieldCount; e.isValue() {
			fieldCount++
		}
		switch {
		case e.isValue() && e.class == freeValue && e.field.Name != levelField:
			run = append(run, i)
		case e.shape == wordShape, e.syntax == paddingSyntax, e.literal != "" && strings.Trim(e.literal, " ") == "":
		default:
			endRun()
			run = nil
		}
	}
	endRun()
	return planned, checks
}

// absorbPadding makes the value at index take at least its minimum width, padding included.
func absorbPadding(elements []element, index int) {
	const maxWidth = 100
	e := &elements[index]
	width := max(e.width, -e.width)
	if width == 0 || width > maxWidth {
		return
	}
	padding := index + 1
	if e.width > 0 {
		padding = index - 1
	}
	if padding >= 0 && padding < len(elements) && elements[padding].syntax == paddingSyntax {
		elements[padding].syntax = ""
	}
	e.class, e.shape = shapedValue, fmt.Sprintf(`[^\n]{%d}%s?|%[2]s?`, width, lineText)
	e.capture.trimsRight, e.capture.trimsLeft = true, true
}

// wholeThreadName matches the main thread, and a name whose last number counts threads: it follows a word for a thread, as in
// http-nio-8080-exec-1, or the number of a pool, as in nioEventLoopGroup-3-1. Any other number may be that of a pool or a
// component, which the role of the thread follows, as in "HikariPool-1 housekeeper".
var wholeThreadName = regexp.MustCompile(`^(?:main|(?i:\S*(?:thread|exec|executor|worker|task|scheduling|scheduler|handler|processor)[-_#]?|\pL\S*\d[-_])\d+)$`)

// threadNameSuffix matches the start of what libraries append to the name of a thread, such as "@coroutine#1" or "(ActiveMQ-client)".
var threadNameSuffix = regexp.MustCompile(`^(?:[(@|#]|Acceptor\d)`)

// isWhole reports whether text is unlikely to be only some of the words of the value. following is the rest of its line.
func (c splitCheck) isWhole(text, following string) bool {
	if c.value.hasFixedWidth || utf8.RuneCountInString(text) < max(c.value.width, -c.value.width) {
		return true
	}
	if c.value.field.Name == "thread" {
		return wholeThreadName.MatchString(text) && !threadNameSuffix.MatchString(strings.TrimPrefix(following, " "))
	}
	// An identifier has a digit or a symbol, whereas a plain word may start a phrase.
	return strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// applySplitCheck sets the error of each row whose words could be divided otherwise.
func (t *Table) applySplitCheck(c splitCheck) {
	if t.Fields[c.field].Kind != Text || t.Fields[c.surplusField].Kind != Text {
		return
	}
	for row := range t.Lines {
		if t.Errors[row] == "" && t.IsValid(c.field, row) && t.IsValid(c.surplusField, row) &&
			strings.Contains(t.Text(c.surplusField, row), " ") && !c.isWhole(t.Text(c.field, row), t.getFollowingText(c.field, row)) {
			t.Errors[row] = c.problem
		}
	}
}

// getFollowingText returns the line of row after the value of a text field, or "" if the value was decoded.
func (t *Table) getFollowingText(field, row int) string {
	if span := t.Columns[field].Values[row]; span >= 0 {
		return t.Lines[row][uint32(span):]
	}
	return ""
}
