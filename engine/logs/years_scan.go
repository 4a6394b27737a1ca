package logs

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"kinjoin/engine/textfile"
	"kinjoin/engine/view"
)

// Timelines reads the dates of files whose timestamps have no year, once for each file, before their blocks are parsed in parallel.
type Timelines struct {
	Files textfile.Files
	// CanReread reports whether the file at path can be opened a second time.
	CanReread func(path string) bool
	// ReadSamples returns count evenly spaced pieces of the raw file, including its end, or nil if it has no random access.
	ReadSamples func(path string, count, size int) []string

	byPath sync.Map // The values are of type func() (timeline, error).
}

// get returns the timeline of the file of block, or nil if calendar suffices.
func (t *Timelines) get(schema *Schema, calendar timeDefaults, block textfile.Block) (timeline, error) {
	read, _ := t.byPath.LoadOrStore(block.Path, sync.OnceValues(func() (timeline, error) {
		return t.read(dateFormat{FileFormat{Schema: schema, Encoding: t.Files.Encoding}}, calendar, block)
	}))
	return read.(func() (timeline, error))() //nolint:forcetypeassert // The map has no other type.
}

func (t *Timelines) read(format dateFormat, calendar timeDefaults, block textfile.Block) (timeline, error) {
	if !slices.ContainsFunc(format.Schema.Fields, func(field Field) bool { return field.Kind >= Date }) {
		return nil, nil
	}
	parser := format.NewParser()
	if err := parser.parseDates(block.Head, 1); err != nil || len(parser.dates) == 0 || !t.CanReread(block.Path) {
		return nil, err
	}
	// Most large files cover a few days, which samples show without a second pass.
	const sampleCount = 256
	var runs timeline
	headDates, headEnd := slices.Clone(parser.dates), parser.endLine
	if parser.parseSamples(t.ReadSamples(block.Path, sampleCount, sampleSize), headEnd) {
		parser.dates = append(headDates, parser.dates...)
		if parser.addDatesTo(&runs); parser.isContinuous() && runs.assignYears(calendar, parser.endLine) == nil {
			return nil, nil
		}
	}
	files := t.Files
	files.Paths, runs = []string{block.Path}, nil
	scan := textfile.NewScan(block.Run, files, format)
	defer scan.Close()
	for cursor, endLine := scan.NewCursor(), int64(0); ; {
		batch, err := cursor.Next()
		if errors.Is(err, io.EOF) {
			return runs.assignYears(calendar, endLine), nil
		} else if err != nil {
			return nil, cmp.Or(errors.Unwrap(err), err) // The caller's scan adds the path again.
		}
		batch.addDatesTo(&runs)
		endLine = batch.endLine
	}
}

// dateFormat implements textfile.Format for the dates without a year in a log file.
type dateFormat struct{ FileFormat }

type datedLine struct {
	lineNumber int64
	date       time.Time
}

// A dateBatch holds the dates of a block, in placeholderYear.
type dateBatch struct {
	batch   *Batch
	dates   []datedLine
	endLine int64
}

func (f dateFormat) NewParser() *dateBatch {
	b := &dateBatch{batch: f.FileFormat.NewParser()}
	for i := range b.batch.timeConverters {
		b.batch.timeConverters[i].year = placeholderYear
	}
	return b
}

// sampleSize is the number of bytes of a sample, which should include a whole line.
const sampleSize = 1 << 10

// Parse reads only samples of a large block if they all have the same month.
func (b *dateBatch) Parse(block textfile.Block) error {
	const sampleCount = 8
	text := view.String(block.Bytes)
	if len(text) >= 8*sampleCount*sampleSize {
		samples := make([]string, sampleCount)
		for i := range samples {
			samples[i] = text[i*(len(text)-sampleSize)/(sampleCount-1):][:sampleSize]
		}
		if b.parseSamples(samples, block.FirstLine) && !slices.ContainsFunc(b.dates, func(line datedLine) bool { return line.date.Month() != b.dates[0].date.Month() }) {
			return nil
		}
	}
	return b.parseDates(text, block.FirstLine)
}

// parseSamples sets b.dates from the whole lines of samples, and reports whether there are at least as many dates as samples.
func (b *dateBatch) parseSamples(samples []string, firstLine int64) bool {
	var lines strings.Builder
	for _, sample := range samples {
		_, rest, _ := strings.Cut(sample, "\n")
		lines.WriteString(rest[:textfile.CompleteLinesLength(rest)])
	}
	return len(samples) > 0 && b.parseDates(lines.String(), firstLine) == nil && len(b.dates) >= len(samples)
}

// parseDates sets b.dates from the first field of each line that has a date without a year.
func (b *dateBatch) parseDates(text string, firstLine int64) error {
	b.dates, b.endLine = b.dates[:0], firstLine
	if err := b.batch.parseText(text, firstLine); err != nil {
		return err
	}
	for row, lineNumber := range b.batch.LineNumbers {
		b.endLine = lineNumber + 1
		for field := range b.batch.Fields {
			if date, isValid := b.batch.getLocalTime(field, row); isValid && date.Year() == placeholderYear {
				b.dates = append(b.dates, datedLine{lineNumber, toPlaceholderYear(date)})
				break
			}
		}
	}
	return nil
}

// isContinuous reports whether each of b.dates is within a week after the one before it.
func (b *dateBatch) isContinuous() bool {
	for i := 1; i < len(b.dates); i++ {
		if !isWithinWeekAfter(b.dates[i].date, b.dates[i-1].date) {
			return false
		}
	}
	return true
}

func (b *dateBatch) addDatesTo(runs *timeline) {
	for _, line := range b.dates {
		runs.add(line.lineNumber, line.date)
	}
}

// getLocalTime returns the value of field in row, in the time zone of the field. isValid is false unless it is a date or a timestamp.
func (t *Table) getLocalTime(field, row int) (value time.Time, isValid bool) {
	switch kind := t.Fields[field].Kind; {
	case kind < Date || kind == Time || !t.Columns[field].valid[row]:
		return value, false
	case kind == Date:
		return time.Unix(t.Columns[field].Values[row]*secondsPerDay, 0).UTC(), true
	}
	return time.UnixMicro(t.Columns[field].Values[row]).In(cmp.Or(t.timeConverters[field].zone, time.UTC)), true
}
