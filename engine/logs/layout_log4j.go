package logs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file compiles the elements of a Log4j or Logback pattern. Those libraries do not escape
// values, so each value is the shortest that lets the rest match, except for the message, which is
// the longest. The strict pattern expects the standard levels and balanced brackets.

const (
	lineText     = `[^\n]*`
	balancedText = `[^\[\]\n]*(?:\[[^\[\]\n]*\][^\[\]\n]*)*`
	recordEnd    = `(?:\n|\z)`
)

var standardLevels = []string{"INFO", "DEBUG", "WARN", "ERROR", "TRACE", "FATAL"}

// log4jLayout is a parsed conversion pattern.
type log4jLayout struct {
	elements []element
	isStrict bool
	// messageSpansLines allows further lines between the message and the text after it.
	messageSpansLines bool
}

func (s *Schema) applyLog4jLayout(options *Options) error {
	pattern, err := expandProperties(readLog4jSetting(options.Layout), 0)
	if err != nil {
		return err
	}
	elements, _, err := parseLog4jPattern(pattern, 0, false)
	if err != nil {
		return err
	}
	elements = mergeTimeElements(dropMessageAffixes(trimRecord(elements)))
	elements, s.splitChecks = planSpaceSplits(elements)
	captures, err := s.declareFields(elements, options.ReservedNames)
	if err != nil {
		return err
	}
	variants := []log4jLayout{{elements: elements, isStrict: true}, {elements: elements}}
	if index := slices.IndexFunc(elements, isMessage); index >= 0 && index < len(elements)-1 {
		variants = append(variants, log4jLayout{elements: elements, messageSpansLines: true})
	}
	hasLineBreak := slices.ContainsFunc(elements, func(e element) bool { return strings.Contains(e.literal, "\n") })
	for _, variant := range variants {
		compiled := linePattern{captures: captures, spansLines: hasLineBreak || variant.messageSpansLines}
		if compiled.pattern, err = compileLayoutPattern(variant.buildSource(len(elements)) + " *" + recordEnd); err != nil {
			return err
		}
		s.linePatterns = append(s.linePatterns, compiled)
	}
	s.stripsEscapeSequences = true
	options.RecordStart = cmp.Or(options.RecordStart, buildRecordStart(elements))
	return nil
}

func isMessage(e element) bool { return e.field.Name == messageField && !e.isContext }

func isException(e element) bool { return e.field.Name == exceptionField && !e.isContext }

// trimRecord removes the line breaks around a record, and the whitespace and stack trace that end
// it. The stack trace is returned as the continuation.
func trimRecord(elements []element) []element {
	if len(elements) > 0 {
		first := elements[0]
		first.literal = strings.TrimLeft(first.literal, "\n")
		elements = appendElements(appendElements(nil, first), elements[1:]...)
	}
	for endsInSpace := false; len(elements) > 0; elements = elements[:len(elements)-1] {
		last := &elements[len(elements)-1]
		if last.literal != "" {
			endsInSpace = last.literal[0] == ' '
			if last.literal = strings.TrimRight(last.literal, " \n"); last.literal != "" {
				break
			}
		} else if !isException(*last) || !followsMessageOrLineBreak(elements[:len(elements)-1]) {
			last.capture.trimsRight = last.capture.trimsRight || endsInSpace
			break
		}
	}
	return elements
}

func followsMessageOrLineBreak(before []element) bool {
	for _, e := range slices.Backward(before) {
		if literal := strings.TrimRight(e.literal, " "); literal != "" || e.isValue() {
			return isMessage(e) || strings.HasSuffix(literal, "\n")
		}
	}
	return false
}

// dropMessageAffixes removes each free-text value that adjoins the message with no delimiter, as
// in %marker%m. Its text stays in the message.
func dropMessageAffixes(elements []element) (kept []element) {
	for i, e := range elements {
		adjoinsMessage := i > 0 && isMessage(elements[i-1]) || i+1 < len(elements) && isMessage(elements[i+1])
		if !adjoinsMessage || e.class != freeValue || e.shape != "" || isMessage(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// buildRecordStart returns a pattern for the start of a record: the layout up to its first
// timestamp or level, or else its first line. A line that has only this prefix gets a parse error
// instead of joining the previous record.
func buildRecordStart(elements []element) string {
	depth, isSelective := 0, false
	for i, e := range elements {
		if before, _, found := strings.Cut(e.literal, "\n"); found && depth == 0 {
			prefix := append(slices.Clone(elements[:i]), element{literal: before})
			return log4jLayout{elements: prefix}.buildSource(i+1) + `\z`
		}
		depth += strings.Count(e.syntax, "(?:") + strings.Count(e.syntax, `\)`) - strings.Count(e.syntax, ")")
		isLevel := e.field.Name == levelField && e.class == shapedValue
		// A level alone is not selective: a message may continue with a word in capitals.
		if isSelective = isSelective || e.isTime() || i > 0 && isLevel; isSelective && depth == 0 {
			return log4jLayout{elements: elements}.buildSource(i + 1)
		}
		if isMessage(e) && depth == 0 {
			return log4jLayout{elements: elements, isStrict: true}.buildSource(i + 1)
		}
	}
	return log4jLayout{elements: elements}.buildSource(len(elements))
}

// buildSource returns the regular expression of the first count elements.
func (l log4jLayout) buildSource(count int) string {
	elements := slices.Clone(l.elements[:count])
	if last := len(l.elements) - 1; count > last && last > 0 && isMessage(elements[last]) {
		// Editors and log shippers remove the space before an empty message.
		if literal, hasSpace := strings.CutSuffix(elements[last-1].literal, " "); hasSpace {
			elements[last-1] = element{literal: literal, syntax: `(?: |\z)`}
		}
	}
	return buildPatternSource(elements, l.buildValue)
}

func (l log4jLayout) buildValue(index int) string {
	e, shape := l.elements[index], lineText+"?"
	isBracketed := strings.HasSuffix(l.getAdjacentLiteral(index, -1), "[") && strings.HasPrefix(l.getAdjacentLiteral(index, 1), "]")
	switch {
	case isMessage(e) && l.messageSpansLines:
		return "(" + lineText + `)\n(?s:.*?)`
	case e.capture.escaping == backslashEscaping && e.class == freeValue:
		shape = `(?:[^"\\\n]|\\.)*?`
	case isMessage(e) && index+1 < len(l.elements) && l.elements[index+1].syntax == "(?:":
		// The longest message would absorb the optional text after it.
	case isMessage(e):
		shape = lineText
	case e.field.Name == levelField && e.class == shapedValue:
		shape = l.buildLevelShape(e)
	case e.class == shapedValue || l.isStrict && e.shape != "":
		shape = e.shape
	case l.isStrict && isBracketed:
		shape = balancedText
	}
	return "(" + shape + ")"
}

// getAdjacentLiteral returns the literal before (direction -1) or after (1) the value at index,
// ignoring padding.
func (l log4jLayout) getAdjacentLiteral(index, direction int) string {
	for index += direction; index >= 0 && index < len(l.elements); index += direction {
		if l.elements[index].syntax != paddingSyntax {
			return l.elements[index].literal
		}
	}
	return ""
}

func (l log4jLayout) buildLevelShape(level element) string {
	switch {
	case !l.isStrict && level.width != 0:
		return " *" + level.shape + " *"
	case !l.isStrict:
		return level.shape
	}
	const maxWidth = 50
	padded := make([]string, len(standardLevels))
	for i, name := range standardLevels {
		padded[i] = fmt.Sprintf("%*s", max(-maxWidth, min(level.width, maxWidth)), name)
	}
	return strings.Join(padded, "|")
}
