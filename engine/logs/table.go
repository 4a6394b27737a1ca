package logs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/branchless"
	"kinjoin/engine/extract"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/view"
)

// Column holds one field of every row of a Table.
type Column struct {
	// Values holds numbers, dates and timestamps. For a text field it holds spans of the lines,
	// extract.NoSpan for NULL, or another negative value for a decoded text, which Table.Text returns.
	Values []int64
	valid  []bool // Unused for a text field.
}

// Table holds parsed lines without copying their text. It is not safe for concurrent use.
type Table struct {
	Fields  []Field
	Lines   []string
	Columns []Column
	Errors  []string // "" for a line without an error.

	schema         *Schema
	matchers       []*extract.Matcher
	greedyMatchers []*extract.Matcher // An entry is nil if its pattern has no greedyPattern.
	order          []int              // The indexes of the patterns to try.
	matchCounts    []int              // The number of lines that each pattern matched in the latest Parse.
	firstGroups    []int              // The group of each field in the pattern order[0].
	spans          [][]extract.Span   // The Values of each column.
	timeConverters []timeConverter
	decoded        []byte                  // The text values that differ from their text in the line.
	getRecord      func(row int) string    // Returns all lines of a record; nil if each has one line.
	getMonthRun    func(row int) *monthRun // Nil unless years depend on the position in the file.

	// These are used only for a structured format.
	splitPairs pairSplitter
	pairs      []pair
	hasKey     []bool
	extraPairs []byte
}

// NewTable returns an empty table for lines of this schema.
func (s *Schema) NewTable() *Table {
	t := &Table{Fields: s.Fields, schema: s, Columns: make([]Column, len(s.Fields))}
	for _, alternative := range s.linePatterns {
		t.matchers = append(t.matchers, alternative.pattern.NewMatcher())
		if t.greedyMatchers = append(t.greedyMatchers, nil); alternative.greedyPattern != nil {
			t.greedyMatchers[len(t.matchers)-1] = alternative.greedyPattern.NewMatcher()
		}
	}
	if s.newPairSplitter != nil {
		t.splitPairs = s.newPairSplitter()
	}
	for i, field := range s.Fields {
		converter := timeConverter{timeDefaults: s.calendar}
		if len(s.linePatterns) > 0 {
			converter.zone = cmp.Or(s.linePatterns[0].captures[i].zone, converter.zone)
		}
		if converter.zone == nil && field.Kind == TimestampTZ {
			converter.zone = s.sessionZone
		}
		t.timeConverters = append(t.timeConverters, converter)
	}
	t.selectPatterns(nil)
	return t
}

// Len returns the number of rows.
func (t *Table) Len() int { return len(t.Lines) }

// Parse fills Columns and Errors from Lines.
func (t *Table) Parse() {
	rowCount := len(t.Lines)
	t.Errors, t.decoded, t.spans = resizeAndClear(t.Errors, rowCount), t.decoded[:0], t.spans[:0]
	for i := range t.Columns {
		column := &t.Columns[i]
		column.Values = slices.Grow(column.Values[:0], rowCount)[:rowCount]
		if t.spans = append(t.spans, column.Values); t.Fields[i].Kind != Text {
			column.valid = resizeAndClear(column.valid, rowCount)
		}
	}
	t.matchCounts = resizeAndClear(t.matchCounts, len(t.matchers))
	if len(t.order) > 0 && !t.schema.linePatterns[t.order[0]].spansLines && t.schema.linePatterns[t.order[0]].problem == "" {
		t.parseBatch()
	} else {
		t.parseRows()
	}
	for _, check := range t.schema.splitChecks {
		t.applySplitCheck(check)
	}
}

func (t *Table) parseRows() {
	for row := range t.Lines {
		for _, spans := range t.spans {
			spans[row] = extract.NoSpan
		}
		if t.splitPairs != nil {
			t.parseStructuredRow(row)
		} else if len(t.matchers) > 0 {
			t.parseRow(row, 0)
		}
	}
}

// parseBatch matches the first pattern on all lines at once and converts the spans by column. It
// then parses the remaining lines one at a time.
func (t *Table) parseBatch() {
	first := t.order[0]
	remainingRows, unmatchedRows := t.matchers[first].FindBatch(t.Lines, len(t.Lines), t.firstGroups, t.spans)
	t.matchCounts[first] = len(t.Lines) - len(remainingRows) - len(unmatchedRows)
	for field, spans := range t.spans {
		if c := &t.schema.linePatterns[first].captures[field]; t.Fields[field].Kind != Text || !c.isVerbatim() {
			t.convertSpans(field, spans, c)
		}
	}
	for i, row := range remainingRows {
		prefetch.String(t.Lines[remainingRows[min(i+prefetch.StringLookahead, len(remainingRows)-1)]])
		t.parseRow(row, 0)
	}
	for _, row := range unmatchedRows {
		t.parseRow(row, 1)
	}
}

func (t *Table) convertSpans(field int, spans []extract.Span, c *capture) {
	for row, span := range spans {
		if spans[row] = extract.NoSpan; span != extract.NoSpan && c.group != 0 {
			t.storeField(row, field, int(span>>32), int(uint32(span)), c)
		}
	}
}

// IsValid reports whether field has a value in row.
func (t *Table) IsValid(field, row int) bool {
	if t.Fields[field].Kind == Text {
		return t.Columns[field].Values[row] != extract.NoSpan
	}
	return t.Columns[field].valid[row]
}

func resizeAndClear[T any](values []T, length int) []T {
	return append(values[:0], make([]T, length)...)
}

// decodedFlag marks the span of a text value that is in Table.decoded instead of in its line.
const decodedFlag = math.MinInt64

// Text returns the value of a text field in row. The value must be valid.
func (t *Table) Text(field, row int) string {
	span := t.Columns[field].Values[row]
	if span < 0 {
		return view.String(t.decoded[span&^decodedFlag>>32 : uint32(span)])
	}
	return t.Lines[row][span>>32 : uint32(span)]
}

const ambiguityMessage = "the line is ambiguous: a value contains the delimiter that follows it in the layout"

// parseRow fills row from the first pattern that matches, starting at t.order[firstPattern].
func (t *Table) parseRow(row, firstPattern int) {
	for position, i := range t.order[firstPattern:] {
		m, alternative, text := t.matchers[i], &t.schema.linePatterns[i], t.Lines[row]
		if alternative.spansLines && t.getRecord != nil {
			text = t.getRecord(row)
		}
		if firstPattern+position > 0 && !m.MayMatch(text) || !m.Find(text) {
			continue
		}
		if greedy := t.greedyMatchers[i]; greedy != nil && !hasEqualMatch(greedy, m, text) {
			t.Errors[row] = ambiguityMessage
			return
		}
		t.Lines[row], t.Errors[row] = text, alternative.problem
		t.matchCounts[i]++
		t.storeFields(row, m, alternative.captures)
		return
	}
	t.Errors[row] = t.schema.mismatchMessage
}

// hasEqualMatch reports whether m finds in text the same groups as the current match of other.
func hasEqualMatch(m, other *extract.Matcher, text string) bool {
	isEqual := m.Find(text)
	for group := 1; isEqual && group <= m.GroupCount(); group++ {
		isEqual = m.Group(group) == other.Group(group)
	}
	return isEqual
}

func (t *Table) storeFields(row int, m *extract.Matcher, captures []capture) {
	for field := range captures {
		if c := &captures[field]; c.group != 0 {
			if start, end := m.Span(c.group); start >= 0 {
				t.storeField(row, field, start, end, c)
			}
		}
	}
}

// storeField stores the value that c captured between two offsets of the line.
func (t *Table) storeField(row, field, start, end int, c *capture) {
	if c.requestPart != wholeValue || c.trimsRight {
		if start, end = c.narrowSpan(t.Lines[row], start, end); start < 0 {
			return
		}
	}
	switch text := t.Lines[row][start:end]; {
	case len(text) <= len("????") && c.isNull(text):
	case t.Fields[field].Kind != Text:
		t.castField(row, field, text, c.timeLayouts)
	case c.escaping == nil:
		t.storeSpan(row, field, start, end)
	default:
		t.storeText(row, field, start, end, c.escaping)
	}
}

// isVerbatim reports whether the value of a text field is always the text of its group.
func (c *capture) isVerbatim() bool {
	return c.group != 0 && c.requestPart == wholeValue && c.escaping == nil && !c.trimsRight && !c.emptyIsNull && !c.dashIsNull && !c.questionMarkIsNull
}

// narrowSpan returns the offsets of the value within line[start:end], or -1 if there is none.
func (c *capture) narrowSpan(line string, start, end int) (valueStart, valueEnd int) {
	if c.requestPart == wholeValue {
		trimmed := strings.TrimRight(line[start:end], " ")
		if end = start + len(trimmed); c.trimsLeft {
			start = end - len(strings.TrimLeft(trimmed, " "))
		}
		return start, end
	}
	if partStart, partEnd, found := c.requestPart.locate(line[start:end]); found {
		return start + partStart, start + partEnd
	}
	return -1, -1
}

// isNull reports whether text is the producer's placeholder for a missing value.
func (c *capture) isNull(text string) bool {
	switch text {
	case "":
		return c.emptyIsNull
	case "-":
		return c.dashIsNull
	case "?", "???", "????":
		return c.questionMarkIsNull
	}
	return false
}

func (t *Table) storeSpan(row, field, start, end int) {
	t.Columns[field].Values[row] = int64(start)<<32 | int64(end)
}

// storeText stores the text between two offsets of the line, decoded by escaping unless that is nil.
// A value whose decoded bytes are not UTF-8, such as a TLS handshake, keeps its escapes.
func (t *Table) storeText(row, field, start, end int, escaping *escaping) {
	if text := t.Lines[row][start:end]; escaping != nil && strings.IndexByte(text, escaping.marker) >= 0 {
		if extended := escaping.appendDecoded(t.decoded, text); utf8.Valid(extended[len(t.decoded):]) {
			t.storeDecoded(row, field, extended)
			return
		}
	}
	t.storeSpan(row, field, start, end)
}

// storeDecoded stores the bytes by which extended exceeds t.decoded.
func (t *Table) storeDecoded(row, field int, extended []byte) {
	t.storeSpan(row, field, len(t.decoded), len(extended))
	t.Columns[field].Values[row] |= decodedFlag
	t.decoded = extended
}

// castField converts text to the kind of the field. timeLayouts defaults to defaultLayouts.
func (t *Table) castField(row, fieldIndex int, text string, timeLayouts []string) {
	column, field := &t.Columns[fieldIndex], &t.Fields[fieldIndex]
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	switch field.Kind {
	case Integer, BigInt:
		column.Values[row], column.valid[row] = parseInteger(text, field.Kind)
	case Double:
		number, err := strconv.ParseFloat(text, 64)
		column.Values[row], column.valid[row] = int64(math.Float64bits(number)), err == nil
		if err == nil && !ascii.HasSameDigits(number, text) {
			column.valid[row] = false
			t.Errors[row] = cmp.Or(t.Errors[row], fmt.Sprintf("%s: '%.80s' has more digits than a DOUBLE holds; pass VARCHAR or DECIMAL in types", field.Name, text))
		}
	case Boolean:
		column.Values[row], column.valid[row] = int64(branchless.Int(text == "true")), text == "true" || text == "false"
	default:
		if timeLayouts == nil {
			timeLayouts = defaultLayouts
		}
		converter := &t.timeConverters[fieldIndex]
		if t.getMonthRun != nil {
			converter.setMonthRun(t.getMonthRun(row))
		}
		column.Values[row], column.valid[row] = converter.convert(text, timeLayouts, field.Kind)
		if run := converter.run; run != nil && run.isAmbiguous && converter.parser.year == noYear && field.Kind != Time {
			column.valid[row] = false
			t.Errors[row] = cmp.Or(t.Errors[row], field.Name+": the year is ambiguous: the file spans more than a year, and a later line is "+
				"either months out of order or after a gap of months; split the file there, and pass year")
		}
	}
	if !column.valid[row] && t.Errors[row] == "" {
		t.Errors[row] = formatCastError(field, text)
	}
}

func parseInteger(text string, kind Kind) (value int64, ok bool) {
	if n, err := strconv.Atoi(text); err == nil && (kind == BigInt || n == int(int32(n))) {
		return int64(n), true
	}
	return 0, false
}

func formatCastError(field *Field, text string) string {
	hint := ""
	if field.Kind >= Date {
		hint = "; check timestamp_format and timezone"
	}
	return fmt.Sprintf("%s: '%.80s' is not a valid %s%s", field.Name, text, field.Kind, hint)
}
