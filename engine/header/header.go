// Package header finds and names the header of a table from a sample of its first rows, for CSV
// files and worksheets alike. If the header is ambiguous, it returns an error that names the option
// to set. It also recognizes the rows of units and totals that are not data.
package header

import (
	"fmt"
	"slices"
	"strings"
)

// SampleRowCount is the number of non-blank rows that a sample should have.
const SampleRowCount = 200

// Options holds the user's settings.
type Options struct {
	IsAbsent    bool // Every row is data.
	IsFirstRow  bool // The user has excluded the rows above the header.
	IsExplicit  bool // The header is not checked against the data.
	SummaryRows SummaryPolicy
}

// Row is a row of a sample.
type Row struct {
	Cells           []string
	ValueCount      int // The number of non-blank cells.
	LinesAbove      int // The value of the option skip that makes this row the first.
	FollowsBlankRow bool
}

// NewRow returns the row with the given cells.
func NewRow(cells []string, linesAbove int, followsBlankRow bool) Row {
	row := Row{Cells: cells, LinesAbove: linesAbove, FollowsBlankRow: followsBlankRow}
	for i := range cells {
		if row.HasValue(i) {
			row.ValueCount++
		}
	}
	return row
}

// HasValue reports whether r has a non-blank cell at columnIndex.
func (r Row) HasValue(columnIndex int) bool {
	return 0 <= columnIndex && columnIndex < len(r.Cells) && strings.TrimSpace(r.Cells[columnIndex]) != ""
}

// Sample holds the first non-blank rows of a table.
type Sample struct {
	Rows      []Row
	Width     int    // The most frequent number of cells.
	Separator string // Joins the cells of a row in an error message.
}

// IsColumnUsed reports whether the row at firstRow or a later one has a value at columnIndex.
func (s Sample) IsColumnUsed(columnIndex, firstRow int) bool {
	return slices.ContainsFunc(s.Rows[firstRow:], func(row Row) bool { return row.HasValue(columnIndex) })
}

// FindHeader returns the index of the header row, skipping leading titles and comments. s must have
// at least one row.
func (s Sample) FindHeader(options Options) (rowIndex int, err error) {
	if options.IsFirstRow {
		return 0, nil
	}
	usedColumnCount := 0
	for _, row := range s.Rows {
		if len(row.Cells) == s.Width {
			usedColumnCount = max(usedColumnCount, row.ValueCount)
		}
	}
	for rowIndex < len(s.Rows)-1 && s.mayBeTitle(s.Rows[rowIndex], usedColumnCount) {
		rowIndex++
	}
	switch {
	case rowIndex > 0 && !s.isHeader(rowIndex):
		return 0, s.newAmbiguousHeaderError(0, rowIndex)
	case options.IsExplicit:
	case s.countVotes(rowIndex) < 0:
		return 0, fmt.Errorf("its first row, %s, looks like data; pass header := false if it is, or header := true if it names the columns", s.formatRow(rowIndex))
	case rowIndex == 0 && s.isIndistinguishable():
		return 0, fmt.Errorf("its first row, %s, has only words like those below it; pass header := false if it is data, or header := true if it names the columns", s.formatRow(0))
	case s.mayNameGroups(rowIndex):
		return 0, s.newAmbiguousHeaderError(rowIndex, rowIndex+1)
	}
	return rowIndex, nil
}

// mayBeTitle reports whether row has values in few of the usedColumnCount columns.
func (s Sample) mayBeTitle(row Row, usedColumnCount int) bool {
	if row.ValueCount >= usedColumnCount || row.lacksOnlyIndexName() {
		return false
	}
	isShort := len(row.Cells) < s.Width
	return 2*row.ValueCount <= usedColumnCount || row.ValueCount == 2 && (isShort || row.isComment()) || row.isComment() && isShort
}

// lacksOnlyIndexName reports whether only the first cell is blank, as in a header that pandas wrote.
func (r Row) lacksOnlyIndexName() bool { return !r.HasValue(0) && r.ValueCount == len(r.Cells)-1 }

// isComment reports whether r has the form of "# by Kim" or "Exported:,today".
func (r Row) isComment() bool {
	first := strings.TrimSpace(r.Cells[0])
	return strings.HasPrefix(first, "#") && len(first) > 1 || strings.HasSuffix(first, ":") && r.ValueCount <= 2
}

// isHeader reports whether the row at rowIndex, which follows title rows, is unambiguously the
// header. If it could be data, a title row could be a header with missing names.
func (s Sample) isHeader(rowIndex int) bool {
	if votes := s.countVotes(rowIndex); votes != 0 {
		return votes > 0
	}
	// If the cells give no evidence, only the preceding rows do.
	below := s.Rows[rowIndex+1:]
	return s.Rows[rowIndex].FollowsBlankRow && (len(below) == 0 || !below[0].FollowsBlankRow) || s.Rows[rowIndex-1].isComment()
}

// mayNameGroups reports whether the row at rowIndex may name groups of columns, because it has gaps
// and the next row is a more complete header.
func (s Sample) mayNameGroups(rowIndex int) bool {
	return rowIndex+2 < len(s.Rows) && s.Rows[rowIndex].ValueCount < s.Rows[rowIndex+1].ValueCount && s.countVotes(rowIndex+1) > 0
}

func (s Sample) formatRow(rowIndex int) string {
	return fmt.Sprintf("%.60q", strings.Join(s.Rows[rowIndex].Cells, s.Separator))
}

func (s Sample) newAmbiguousHeaderError(first, second int) error {
	return fmt.Errorf("it is unclear which row is the header; pass skip := %d if it is %s, or skip := %d if it is %s",
		s.Rows[first].LinesAbove, s.formatRow(first), s.Rows[second].LinesAbove, s.formatRow(second))
}
