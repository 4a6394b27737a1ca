package schema

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// The sides of a link.
const (
	Left = iota
	Right
)

// Pairing is the columns of two tables that hold the same thing. One side may have several,
// as a given and a family name go with a full name, or none.
type Pairing struct {
	// Name is the name of the stacked column.
	Name string
	// Columns has the names of each side's columns, in the order in which they are joined.
	Columns [2][]string
	// Reorder has, for a side that writes its values in another order than the other side, field.MonthFirst or field.FamilyNameFirst.
	Reorder [2]field.Options
	// Evidence is why [Pair] paired the columns.
	Evidence Evidence
}

// Evidence is a reason to pair two columns.
type Evidence int

// The kinds of evidence.
const (
	EqualHeaders Evidence = iota
	// EqualValues means that the columns agree in rows that the other columns match.
	EqualValues
	// SimilarContents means that they have one type or a similar vocabulary, and that too few rows match to tell more.
	SimilarContents
	// UnconfirmedContents is SimilarContents where many rows match, and those do not show that the columns agree.
	UnconfirmedContents
)

// PartSeparator separates the names of joined columns.
const PartSeparator = " + "

// Stack returns one column for each pairing, with the rows of the right table under those of the left.
func Stack(pairings []Pairing, tables [2][]Column) (stacked []Column) {
	for _, p := range pairings {
		c := Column{Name: p.Name, IsUnpaired: len(p.Columns[Left]) == 0 || len(p.Columns[Right]) == 0}
		var halves [2]*column.Strings
		for side, names := range p.Columns {
			parts := make([]Column, len(names))
			for i, name := range names {
				parts[i] = FindColumn(tables[side], name)
			}
			if len(parts) > 0 {
				c.TableRowCount += parts[0].TableRowCount
			}
			if len(parts) == 1 && len(p.Columns[1-side]) <= 1 {
				c.SQLType = cmp.Or(c.SQLType, parts[0].SQLType)
			}
			if len(parts) == 1 {
				c.DeclaredType = cmp.Or(c.DeclaredType, parts[0].DeclaredType)
				// The right header prevails if it says how to read both sides: as birth dates, or as each table's own codes.
				header := field.ParseHeader(parts[0].Name)
				if headerType, _ := header.DetectType(); c.Header == "" || field.ParseHeader(c.Header).IsMeaningless() || headerType == field.BirthDate || header.Has(field.ItemCodeTerms) {
					c.Header = parts[0].Name
				}
			}
			halves[side] = joinColumns(parts, CountRows(tables[side]), p.Reorder[side])
		}
		if c.Header != "" && !c.IsUnpaired {
			c.Header = cmp.Or(resolveRole(p, pairings), c.Header)
		}
		c.Values = column.Concat(halves[:]...)
		stacked = append(stacked, c)
	}
	return stacked
}

// resolveRole returns the header that prevails if only one side of p names a role, such as owner or doctor, and otherwise "".
// The column names the row's own entity if the other side has a plain name, or if no other pairing has one.
func resolveRole(p Pairing, pairings []Pairing) string {
	role, other := p.Columns[Left][0], p.Columns[Right][0]
	if IsRelatedHeader(field.ParseHeader(other)) {
		role, other = other, role
	}
	if !IsRelatedHeader(field.ParseHeader(role)) || IsRelatedHeader(field.ParseHeader(other)) {
		return ""
	}
	isPlainName := func(name string) bool {
		header := field.ParseHeader(name)
		return header.Has(nameTerms) && !IsRelatedHeader(header)
	}
	hasOtherName := slices.ContainsFunc(pairings, func(q Pairing) bool {
		return len(q.Columns[Left]) > 0 && len(q.Columns[Right]) > 0 && (isPlainName(q.Columns[Left][0]) || isPlainName(q.Columns[Right][0]))
	})
	if isPlainName(other) || !hasOtherName {
		return other
	}
	return role
}

func joinColumns(parts []Column, rowCount int, reorder field.Options) *column.Strings {
	if len(parts) == 1 && reorder == 0 {
		return parts[0].Values
	}
	joined := column.NewStrings(rowCount, 0)
	var line []byte
	for row := range rowCount {
		line = line[:0]
		for _, part := range parts {
			if value := part.Values.At(row); !field.IsPlaceholder(value) {
				line = field.AppendWord(line, value)
			}
		}
		joined.Append(MakeOrderExplicit(view.String(line), reorder))
	}
	return joined
}

// MakeOrderExplicit rewrites a date or a name that is written in the given order so that it reads the same in any order.
func MakeOrderExplicit(value string, order field.Options) string {
	if order.Has(field.MonthFirst) {
		if date, isValid := text.ParseDate(value, text.MonthFirst); isValid {
			return date.Format(time.DateOnly)
		}
	} else if order.Has(field.FamilyNameFirst) && !strings.Contains(value, ",") && !text.HasHangul(value) {
		return strings.Replace(strings.TrimSpace(value), " ", ", ", 1)
	}
	return value
}

// CompletePairings adds a pairing for each column of tables that pairings lacks, and returns them in the order of the
// left table and then the right. A pairing without a name is named after its left columns, or else its right ones.
func CompletePairings(pairings []Pairing, tables [2][]Column) (complete []Pairing) {
	isAdded := make([]bool, len(pairings))
	for side, columns := range tables {
		for _, c := range columns {
			if index := slices.IndexFunc(pairings, func(p Pairing) bool { return slices.Contains(p.Columns[side], c.Name) }); index < 0 {
				complete = append(complete, Pairing{})
				complete[len(complete)-1].Columns[side] = []string{c.Name}
			} else if !isAdded[index] {
				isAdded[index], complete = true, append(complete, pairings[index])
			}
		}
	}
	for i, p := range complete {
		if p.Name != "" {
			continue
		}
		name := cmp.Or(strings.Join(p.Columns[Left], PartSeparator), strings.Join(p.Columns[Right], PartSeparator))
		for slices.ContainsFunc(complete, func(other Pairing) bool { return other.Name == name }) {
			name += "_right"
		}
		complete[i].Name = name
	}
	return complete
}

// NewSources returns the source of each row of two stacked tables: 1 for the left and 2 for the right.
func NewSources(leftRows, rightRows int) []int32 {
	return append(slices.Repeat([]int32{1}, leftRows), slices.Repeat([]int32{2}, rightRows)...)
}
