// Package logs splits log files into records and parses lines into typed fields.
//
// A Schema defines how a line is parsed, a Table holds parsed lines, and a Batch is a Table filled
// from one block of a file. No line is dropped: a line that fails to match, cast or decode keeps
// its row, with an error message.
package logs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Many hosts and containers have no time zone database.

	"kinjoin/engine/extract"
)

// Kind is the type of a field.
type Kind uint8

// The kinds of field. A date is in days and a timestamp in microseconds since 1970-01-01.
const (
	Text Kind = iota
	Integer
	BigInt
	Double  // Stored as its bits.
	Boolean // Stored as 0 or 1.
	Date
	Timestamp   // In UTC if the time zone is known, otherwise the local time.
	TimestampTZ // An instant.
	Time        // Microseconds since midnight.
)

var kindNames = [...]string{"VARCHAR", "INTEGER", "BIGINT", "DOUBLE", "BOOLEAN", "DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIME"}

// String returns the name of the SQL type of k.
func (k Kind) String() string { return kindNames[k] }

// Field is one column of the result.
type Field struct {
	Name string
	Kind Kind
}

// Options holds the user's settings. All fields are optional.
type Options struct {
	Format          string
	Layout          string // The producer's own description of Format.
	Pattern         string
	RecordStart     string
	Names           []string
	TimestampFormat string
	Timezone        string // The time zone of timestamps without a UTC offset.
	SessionZone     string // The default of Timezone for TimestampTZ fields.
	Year            int    // The year of timestamps without one; 0 selects the latest that is not after Today.
	Today           time.Time

	ReservedNames []string // The other columns of the result. A field that a layout or a key names avoids them.
	TypedNames    []string // The fields to which the user gave a type, which declares a variable or a key.
	SampledKeys   []Field  // The result of SampleKeys, for a structured format.
}

// Schema defines how a line is parsed. The kinds of Fields may be changed before its first use;
// after that it is safe for concurrent use.
type Schema struct {
	Fields []Field

	linePatterns          []linePattern
	splitChecks           []splitCheck
	recordStart           *extract.Pattern
	stripsEscapeSequences bool // Terminal escape sequences are removed before matching.
	mismatchMessage       string
	calendar              timeDefaults
	sessionZone           *time.Location // Nil if unknown.

	// These are set only for a structured format.
	newPairSplitter func() pairSplitter
	fieldsByKey     map[string]int
	timeLayouts     []string
	isJSON          bool
}

// linePattern is one of the alternative patterns of a schema.
type linePattern struct {
	formatPattern
	pattern  *extract.Pattern
	captures []capture // One for each field.
	// greedyPattern, if set, is pattern with its lazy quantifiers made greedy. A line is ambiguous if
	// their matches differ.
	greedyPattern *extract.Pattern
}

// capture defines how a field is read from a match.
type capture struct {
	group       int // 0 if the pattern lacks the field.
	requestPart requestPart
	escaping    *escaping // Nil if the value is not encoded.
	timeLayouts []string
	zone        *time.Location // The time zone that the layout specifies, or nil.

	trimsRight, trimsLeft                       bool // The value is padded with spaces. trimsLeft requires trimsRight.
	emptyIsNull, dashIsNull, questionMarkIsNull bool
}

// NewSchema validates options and compiles their patterns.
func NewSchema(options Options) (*Schema, error) {
	s := &Schema{calendar: timeDefaults{year: options.Year, now: options.Today}}
	var err error
	switch options.Format = strings.ToLower(options.Format); {
	case options.Format != "" && options.Pattern != "":
		err = errors.New("format and pattern are mutually exclusive")
	case options.Layout != "" || options.Format == "nginx" || options.Format == "apache":
		err = s.applyLayout(&options)
	case IsStructured(options.Format):
		err = s.applyStructuredFormat(&options)
	case options.Format != "":
		err = s.applyFormat(&options)
	case options.Pattern != "":
		err = s.applyPattern(options.Pattern)
	}
	if err != nil {
		return nil, err
	}
	if options.RecordStart != "" {
		if s.recordStart, err = extract.Compile(options.RecordStart); err != nil {
			return nil, fmt.Errorf("record_start: %w", err)
		}
	}
	return s, cmp.Or(s.renameFields(options.Names), s.applyTimeOptions(options))
}

// IsMultiline reports whether a record may have more than one line.
func (s *Schema) IsMultiline() bool { return s.recordStart != nil }

func (s *Schema) applyPattern(source string) error {
	pattern, err := extract.Compile(source)
	if err != nil {
		return err
	}
	compiled := linePattern{pattern: pattern}
	for i, name := range pattern.Names() {
		s.Fields = append(s.Fields, Field{Name: cmp.Or(name, fmt.Sprintf("group_%d", i+1))})
		compiled.captures = append(compiled.captures, capture{group: i + 1})
	}
	s.linePatterns, s.mismatchMessage = []linePattern{compiled}, "the line does not match the pattern"
	return nil
}

func (s *Schema) renameFields(names []string) error {
	if names != nil && len(names) != len(s.Fields) {
		return fmt.Errorf("names must have one name for each group: expected %d, got %d", len(s.Fields), len(names))
	}
	for i, name := range names {
		if name == "" {
			return fmt.Errorf("name %d of names is empty", i+1)
		}
		s.Fields[i].Name = name
	}
	for i, field := range s.Fields {
		if s.Index(field.Name) != i {
			return fmt.Errorf("two fields are named %q", field.Name)
		}
	}
	return nil
}

// Index returns the index of the field with the given name, ignoring case as SQL does, or -1.
func (s *Schema) Index(name string) int {
	return slices.IndexFunc(s.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

func (s *Schema) applyTimeOptions(options Options) (err error) {
	if options.Year < 0 || options.Year > 9999 {
		return fmt.Errorf("year must be from 1 to 9999, not %d", options.Year)
	}
	s.sessionZone, _ = loadZone(options.SessionZone)
	if options.Timezone != "" {
		if s.calendar.zone, err = loadZone(options.Timezone); err != nil {
			return err
		}
		for i, field := range s.Fields {
			if field.Kind == Timestamp {
				s.Fields[i].Kind = TimestampTZ
			}
		}
	}
	if options.TimestampFormat != "" {
		layout, err := parseTimeLayout(options.TimestampFormat)
		if err != nil {
			return err
		}
		s.timeLayouts = []string{layout}
		for _, alternative := range s.linePatterns {
			for i := range alternative.captures {
				alternative.captures[i].timeLayouts = s.timeLayouts
			}
		}
	}
	return nil
}
