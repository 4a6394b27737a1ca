package logs

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kinjoin/engine/extract"
)

const (
	// MaxLayoutBytes is the maximum size of a layout.
	MaxLayoutBytes = 8_000
	// MaxFields is the maximum number of fields of a layout, or of keys of a structured format.
	MaxFields = 128
	// maxNestingDepth applies to the groups of a layout and the optional sections of a date pattern.
	maxNestingDepth = 20
)

// valueClass describes which characters a value can contain.
type valueClass uint8

const (
	shapedValue valueClass = iota // The value matches element.shape.
	tokenValue                    // The value has no spaces.
	freeValue                     // The value is any text.
)

// element is one part of a producer's layout: a literal, a fragment of regular expression syntax,
// or a value. The parser of each producer returns a list of elements.
type element struct {
	literal string
	syntax  string

	directive     string // The value as the layout spells it.
	field         Field
	class         valueClass
	shape         string // A regular expression without capture groups.
	wrapper       string // If set, a regular expression in which %s stands for the captured shape.
	width         int    // The padded width of a Log4j level or free value; negative if it is padded on the right.
	hasFixedWidth bool   // The free value is also truncated to width.
	isContext     bool   // The value is a Log4j context variable or property.
	capture       capture
}

func (e element) isValue() bool { return e.directive != "" }

func (e element) isTime() bool { return e.capture.timeLayouts != nil }

// newTimeElement returns a value that is a date, a time or both in the given time layout.
func newTimeElement(directive, name, timeLayout string) element {
	return element{
		directive: directive, field: Field{name, inferTimeKind(timeLayout)}, shape: buildTimeShape(timeLayout),
		capture: capture{timeLayouts: []string{timeLayout}},
	}
}

// appendElements appends added to elements, and merges adjacent literals.
func appendElements(elements []element, added ...element) []element {
	for _, e := range added {
		switch last := len(elements) - 1; {
		case e.literal != "" && last >= 0 && elements[last].literal != "":
			elements[last].literal += e.literal
		case e.literal != "" || e.syntax != "" || e.isValue():
			elements = append(elements, e)
		}
	}
	return elements
}

// mergeTimeElements joins consecutive parts of one timestamp, such as a date followed by a time of
// day, into one value.
func mergeTimeElements(elements []element) (merged []element) {
	for _, e := range elements {
		previous, separator := len(merged)-1, ""
		if previous > 0 && merged[previous].literal != "" {
			previous, separator = previous-1, merged[previous].literal
		}
		if previous < 0 || !e.isTime() || !merged[previous].isTime() || merged[previous].field.Name != e.field.Name ||
			len(separator) > len("] [") || haveCommonComponent(merged[previous].capture.timeLayouts[0], e.capture.timeLayouts[0]) {
			merged = append(merged, e)
			continue
		}
		first := merged[previous]
		joined := newTimeElement(first.directive, e.field.Name, first.capture.timeLayouts[0]+escapeTimeLiteral(separator)+e.capture.timeLayouts[0])
		joined.capture.zone = first.capture.zone
		merged = append(merged[:previous], joined)
	}
	return merged
}

// haveCommonComponent reports whether two time layouts both have a year, an hour or another
// component, and so describe different timestamps.
func haveCommonComponent(first, second string) bool {
	return slices.ContainsFunc([]string{"YyJsQU", "mbsQU", "djsQU", hourDirectives + "sQU", "MsQU", "SsQU", "fQU", "zsQU"}, func(letters string) bool {
		return countDirectives(first, letters) > 0 && countDirectives(second, letters) > 0
	})
}

// buildPatternSource returns the regular expression of elements, anchored at the start. buildValue
// returns the expression of the value at the given index, which has exactly one capture group.
func buildPatternSource(elements []element, buildValue func(index int) string) string {
	source := []string{"^"}
	for i, e := range elements {
		if e.isValue() {
			source = append(source, buildValue(i))
		} else {
			source = append(source, regexp.QuoteMeta(e.literal)+e.syntax)
		}
	}
	return strings.Join(source, "")
}

// declareFields sets the fields of s to the values among elements, and returns their captures.
func (s *Schema) declareFields(elements []element, reservedNames []string) (captures []capture, err error) {
	group := 0
	for _, e := range elements {
		if !e.isValue() {
			continue
		}
		group++
		e.capture.group = group
		if e.capture.zone != nil && e.field.Kind == Timestamp {
			e.field.Kind = TimestampTZ
		}
		s.Fields, captures = append(s.Fields, e.field), append(captures, e.capture)
		if e.field.Name != requestField || e.isContext {
			continue
		}
		for i, name := range requestPartNames {
			if !slices.ContainsFunc(elements, func(other element) bool { return other.field.Name == name }) {
				e.capture.requestPart = requestMethod + requestPart(i)
				s.Fields, captures = append(s.Fields, Field{name, Text}), append(captures, e.capture)
			}
		}
	}
	if len(s.Fields) == 0 {
		return nil, errors.New("layout has no directive that writes a value")
	}
	if len(s.Fields) > MaxFields {
		return nil, fmt.Errorf("layout has %d fields, and the limit is %d", len(s.Fields), MaxFields)
	}
	s.disambiguateFieldNames(reservedNames)
	return captures, nil
}

// disambiguateFieldNames adds a suffix such as _1 to each field whose name is in reservedNames or
// belongs to an earlier field.
func (s *Schema) disambiguateFieldNames(reservedNames []string) {
	for i := range s.Fields {
		field, name := &s.Fields[i], s.Fields[i].Name
		isReserved := func(reserved string) bool { return strings.EqualFold(reserved, field.Name) }
		for suffix := 1; s.Index(field.Name) < i || slices.ContainsFunc(reservedNames, isReserved); suffix++ {
			field.Name = fmt.Sprintf("%s_%d", name, suffix)
		}
	}
}

func compileLayoutPattern(source string) (*extract.Pattern, error) {
	pattern, err := extract.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("layout: %w", err)
	}
	return pattern, nil
}

// toColumnName converts name, such as a header, to lower case with underscores.
func toColumnName(name string) string {
	return strings.ToLower(strings.NewReplacer("-", "_", ".", "_", " ", "_").Replace(name))
}

func (s *Schema) applyLayout(options *Options) error {
	if len(options.Layout) > MaxLayoutBytes {
		return fmt.Errorf("layout has %d bytes, and the limit is %d", len(options.Layout), MaxLayoutBytes)
	}
	s.mismatchMessage = "the line does not match the layout"
	switch options.Format {
	case "nginx":
		return s.applyNginxLayout(options)
	case "apache":
		return s.applyApacheLayout(options)
	case "log4j":
		return s.applyLog4jLayout(options)
	}
	return fmt.Errorf("layout requires format := 'nginx', 'apache' or 'log4j', not '%s'", options.Format)
}
