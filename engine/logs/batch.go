package logs

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/extract"
	"kinjoin/engine/textfile"
	"kinjoin/engine/view"
)

// FileFormat implements textfile.Format for log files.
type FileFormat struct {
	Schema   *Schema
	Encoding textfile.Encoding
	// GetModTime returns the modification time of a file, or the zero time if it is unknown. It may be nil.
	GetModTime func(path string) time.Time
	// Timelines may be nil, which limits the timestamps without a year in each file to one year.
	Timelines *Timelines
}

const recordHint = "check record_start"

// Framing returns the record boundaries. A record is one line or, in a multiline schema, extends
// from a line that matches record_start to the next such line.
func (f FileFormat) Framing(string) textfile.Framing {
	if !f.Schema.IsMultiline() {
		return textfile.Framing{CompleteLength: textfile.CompleteLinesLength}
	}
	recordStart := f.Schema.recordStart.NewMatcher()
	return textfile.Framing{Hint: recordHint, CompleteLength: func(text string) int {
		completeLength := textfile.CompleteLinesLength(text)
		for offset := completeLength; offset > 0; {
			before := strings.TrimSuffix(strings.TrimSuffix(text[:offset], "\n"), "\r")
			if offset = textfile.CompleteLinesLength(before); recordStart.Find(f.Schema.sanitizeLine(before[offset:])) {
				return offset
			}
		}
		// No line matches record_start yet, so each line is a record.
		return completeLength
	}}
}

// Batch holds consecutive records of one file.
type Batch struct {
	*Table
	File        string
	LineNumbers []int64
	// FirstLines holds the first line of each record as in the file. Lines holds its sanitized
	// form.
	FirstLines []string
	// Continuations holds the other lines of each record, each preceded by "\n", or "" if there are
	// none.
	Continuations []string

	encoding    textfile.Encoding
	getModTime  func(path string) time.Time
	timelines   *Timelines
	recordStart *extract.Matcher // Nil if each line is a record.
	invalidRows []int
	head        string // The start of the file for which the patterns were selected.
}

// NewParser returns an empty batch.
func (f FileFormat) NewParser() *Batch {
	b := &Batch{Table: f.Schema.NewTable(), encoding: f.Encoding, getModTime: f.GetModTime, timelines: f.Timelines}
	if f.Schema.IsMultiline() {
		b.recordStart, b.getRecord = f.Schema.recordStart.NewMatcher(), b.buildRecord
	}
	return b
}

// Parse replaces the records of b with those of block.
func (b *Batch) Parse(block textfile.Block) error {
	if block.Head != b.head && b.schema.dependsOnFile() {
		b.head = block.Head
		b.selectPatterns(nil)
		if err := b.parseText(block.Head, 1); err != nil {
			return err
		}
		b.selectPatterns(b.matchCounts)
	}
	if block.Path != b.File {
		b.File = block.Path
		if err := b.setFileCalendar(block); err != nil {
			return err
		}
	}
	return b.parseText(view.String(block.Bytes), block.FirstLine)
}

// setFileCalendar prepares the time converters to infer the years of the file that block belongs to.
func (b *Batch) setFileCalendar(block textfile.Block) error {
	// Archives and reproducible builds set a modification time in 1970 or 1980.
	const minPlausibleYear = 2000
	now := b.schema.calendar.now
	if b.getModTime != nil {
		if modified := b.getModTime(block.Path); modified.Year() >= minPlausibleYear && modified.Before(now) {
			now = modified
		}
	}
	for i := range b.timeConverters {
		b.timeConverters[i].setCalendar(now, 0)
	}
	if b.getMonthRun = nil; b.timelines != nil {
		runs, err := b.timelines.get(b.schema, timeDefaults{year: b.schema.calendar.year, now: now}, block)
		if runs != nil {
			b.getMonthRun = func(row int) *monthRun { return runs.findRun(b.LineNumbers[row]) }
		}
		if runs != nil || err != nil {
			return err
		}
	}
	if b.schema.calendar.year == 0 {
		return nil
	}
	if err := b.parseText(block.Head, 1); err != nil {
		return err
	}
	for i := range b.Fields {
		if row := slices.Index(b.Columns[i].valid, true); row >= 0 {
			if first, isValid := b.getLocalTime(i, row); isValid {
				b.timeConverters[i].setCalendar(now, int(first.Month()))
			}
		}
	}
	return nil
}

func (b *Batch) parseText(text string, firstLineNumber int64) error {
	b.invalidRows = b.invalidRows[:0]
	isSanitized := b.encoding.IsValid(text) && strings.IndexByte(text, ascii.Escape) < 0
	if err := b.splitRecords(text, firstLineNumber, isSanitized); err != nil {
		return err
	}
	if b.Lines = append(b.Lines[:0], b.FirstLines...); !isSanitized {
		for row, line := range b.FirstLines {
			if continuation := b.Continuations[row]; !b.encoding.IsValid(line) || !b.encoding.IsValid(continuation) {
				b.FirstLines[row], b.Continuations[row] = toValidUTF8(line), toValidUTF8(continuation)
				b.invalidRows = append(b.invalidRows, row)
			}
			b.Lines[row] = b.schema.sanitizeLine(line)
		}
	}
	b.Table.Parse()
	errorMessage := "the line " + b.encoding.InvalidTextMessage()
	for _, row := range b.invalidRows {
		b.Errors[row] = errorMessage
	}
	return nil
}

// buildRecord returns all sanitized lines of the record in row.
func (b *Batch) buildRecord(row int) string {
	return b.Lines[row] + b.schema.sanitizeLine(b.Continuations[row])
}

var lineEndNormalizer = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// splitRecords fills FirstLines, LineNumbers and Continuations from text, whose first line has the
// given lineNumber. isSanitized reports that sanitizeLine would change no line.
func (b *Batch) splitRecords(text string, lineNumber int64, isSanitized bool) error {
	b.FirstLines, b.LineNumbers, b.Continuations = b.FirstLines[:0], b.LineNumbers[:0], b.Continuations[:0]
	inRecord, recordStart, firstLineEnd := false, 0, 0
	for lines := textfile.NewLineScanner(text); lines.More(); lineNumber++ {
		start, end := lines.Next()
		line := text[start:end]
		if !isSanitized {
			line = b.schema.sanitizeLine(line)
		}
		startsRecord := b.recordStart != nil && b.recordStart.Find(line)
		hint := ""
		if inRecord && !startsRecord {
			if hint = recordHint; strings.TrimSpace(line) != "" { // Trailing blank lines are not part of a record.
				b.Continuations[len(b.FirstLines)-1] = text[firstLineEnd:end]
			}
		} else {
			b.FirstLines, b.LineNumbers = append(b.FirstLines, text[start:end]), append(b.LineNumbers, lineNumber)
			b.Continuations = append(b.Continuations, "")
			inRecord, recordStart, firstLineEnd = startsRecord, start, end
		}
		if end-recordStart > textfile.MaxRecordSize {
			return textfile.NewRecordTooLongError(b.LineNumbers[len(b.FirstLines)-1], hint)
		}
	}
	for row, continuation := range b.Continuations {
		if continuation != "" && strings.Contains(continuation, "\r") {
			b.Continuations[row] = lineEndNormalizer.Replace(continuation)
		}
	}
	return nil
}

// sanitizeLine returns line as the patterns match it: valid UTF-8 and, for a built-in format,
// without terminal escape sequences.
func (s *Schema) sanitizeLine(line string) string {
	if line = toValidUTF8(line); !s.stripsEscapeSequences {
		return line
	}
	return stripEscapeSequences(line)
}

func stripEscapeSequences(line string) string {
	if strings.IndexByte(line, ascii.Escape) < 0 {
		return line
	}
	var stripped strings.Builder
	for found := true; found; {
		var before string
		before, line, found = strings.Cut(line, string(rune(ascii.Escape)))
		stripped.WriteString(before)
		line = line[ascii.EscapeSequenceLength(line):]
	}
	return stripped.String()
}

func toValidUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, string(utf8.RuneError))
}
