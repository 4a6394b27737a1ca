// Package table is the matcher's second stage. It normalizes and dictionary-encodes the columns
// (Encode), then collapses identical rows into records and counts the frequency of each value
// (Encoded.Collapse). No later stage handles a row's raw text.
//
// A Table is immutable and safe for concurrent use.
package table

import (
	"math"
	"runtime"
	"slices"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/schema"
)

const (
	// LargeRecordCount is the number of records above which the search for candidates trades recall for speed.
	LargeRecordCount = 50_000
	// UnseenRecords is added to a table's size in estimates of frequency, since a tiny table understates how many values there are.
	UnseenRecords = 50
	// MinCoverage is the coverage from which a field describes most records.
	MinCoverage = 0.5

	rowGrain = 1 << 13
)

// Field is a column, or a part of one, in the form that is compared.
type Field struct {
	field.Config
	Column, Part string
	IsUnpaired   bool
	// Values has each distinct value once. Value 0 stands for a missing one.
	Values *column.Strings

	FilledCount int     // This is the number of records with a value.
	Coverage    float64 // See schema.NormalizeCoverage.
	MeanWords   float64
	// CollisionProbability is the probability that two records with values have the same one.
	CollisionProbability float64
	SquaredIDFSum        float64 // This is summed over all records.
	// Counts has the sums from which the statistics above are computed.
	Counts ValueCounts
	// TypicalNorms, if not nil, replaces the records at hand as the measure of a thin record. See compare.Tokens.MeasureTypicalNorms.
	TypicalNorms *[2]float32

	codes      []uint32 // This has the value of each record, or of each row before Collapse.
	hasAbjad   bool
	population float64 // This is FilledCount plus the unseen records.
}

// ListFields returns the fields that s calls for, without their values.
func ListFields(s *schema.Schema) (fields []Field) {
	for _, spec := range s.Columns {
		for _, part := range spec.Type.Parts(spec.Options) {
			scope := spec.GetPartScope(part)
			isSearchedInText := scope.In(field.ScopeContext) && part.Type == field.Identifier
			config := field.Config{Type: part.Type, Scope: scope, Options: spec.Options, IsTokenized: s.IsTokenized && (part.Type.HasWords || isSearchedInText)}
			fields = append(fields, Field{Config: config, Column: spec.Name, Part: part.Name})
		}
	}
	return fields
}

// ComputeIDF returns the Cell.IDF of a value that count records have.
func (f *Field) ComputeIDF(count float64) float32 {
	return float32(math.Log(max(f.population/max(count-1, 1), 1)))
}

// Label returns the field's name in a stored model.
func (f *Field) Label() string {
	if f.Part == "" {
		return f.Column
	}
	return f.Column + " (" + f.Part + ")"
}

// Table holds the records: the rows, with identical ones collapsed into one. Records are ordered by
// block, by source and then by a hash of their contents, so their indexes do not depend on the order of the rows.
type Table struct {
	Schema *schema.Schema
	Fields []Field
	// Population is the number of records in the whole input, of which a restricted table or a part holds only some.
	Population int
	// Indexes has, in a part, the index of each record in the whole table. It is nil otherwise.
	Indexes []int32
	// KeyCounts, if not nil, has the number of records of the whole table with each token or map cell. It may lack rare ones.
	KeyCounts interface{ Get(key uint64) int32 }
	// Layout is the one that the records were encoded with.
	Layout *Layout

	RecordOf []int32 // This is indexed by row, and the rest by record.
	FirstRow []int32
	Copies   []int32 // This has the number of rows.
	Block    []int32 // Records of different blocks never match.
	Source   []int32
	cells    []field.Cell
}

// Len returns the number of records.
func (t *Table) Len() int { return len(t.Block) }

// GetIndex returns the index of record in the whole table. Ties that are broken by it fall the same way in any part.
func (t *Table) GetIndex(record int32) int32 {
	if t.Indexes == nil {
		return record
	}
	return t.Indexes[record]
}

// Record returns the cells of a record, one for each field.
func (t *Table) Record(record int32) []field.Cell {
	width := len(t.Fields)
	return t.cells[int(record)*width:][:width]
}

// Prefetch loads records into the cache, with their misses overlapping. The caller must keep the result, or the compiler drops the loads.
func (t *Table) Prefetch(records []int32) (sum uint64) {
	const cellsPerLine = 4
	for _, record := range records {
		for cells, f := t.Record(record), 0; f < len(cells); f += cellsPerLine {
			sum += cells[f].Signature
		}
	}
	return sum
}

// Text returns the normalized value of a cell of field f.
func (t *Table) Text(f int, cell field.Cell) string { return t.Fields[f].Values.At(int(cell.Value)) }

// FindField returns the index of the fullest field with the given scope, or -1 if there is none with minCoverage.
func (t *Table) FindField(scope field.Scope, minCoverage float64) int {
	best := -1
	for f := range t.Fields {
		if candidate := &t.Fields[f]; candidate.Scope == scope && candidate.Coverage >= minCoverage && (best < 0 || candidate.FilledCount > t.Fields[best].FilledCount) {
			best = f
		}
	}
	return best
}

// HasScope reports whether any field has one of scopes.
func (t *Table) HasScope(scopes field.Scope) bool {
	return slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Scope.In(scopes) })
}

// HasOnePairedField reports whether every source has only one field in common. No other field can then tell a look-alike from a match.
func (t *Table) HasOnePairedField() bool {
	count := 0
	for f := range t.Fields {
		if !t.Fields[f].IsUnpaired {
			count++
		}
	}
	return count == 1
}

// Values returns the value of field f in each record.
func (t *Table) Values(f int) []uint32 { return t.Fields[f].codes }

// GroupByValue groups the records by their value of field f, minus one. It omits those without a value.
func (t *Table) GroupByValue(f int) group.Index {
	codes := t.Fields[f].codes
	return group.ByKeyFunc(len(codes), t.Fields[f].Values.Len()-1, func(record int) int32 { return int32(codes[record]) - 1 })
}

// Partition says which rows are different records whatever their values are.
type Partition struct {
	RowCount int
	// A row whose Block is empty is in a block of its own.
	Block, Source Key
	// Discriminators, if not nil, has a number for each row. Rows with different ones are not collapsed.
	Discriminators []uint64
}

// getBlock returns Table.Block for a record whose first row is row.
func (p Partition) getBlock(row int32, record int) int32 {
	if p.Block.Codes != nil && p.Block.Codes[row] == 0 {
		return math.MinInt32 + int32(record) // Such records come first, so the blocks still ascend.
	}
	return p.Block.At(row)
}

func (p Partition) getDiscriminator(row int32) uint64 {
	if p.Discriminators == nil {
		return 0
	}
	return p.Discriminators[row]
}

// Discard empties columns, so that their text can be freed while the caller still holds them.
func Discard(columns []schema.Column) {
	for _, c := range columns {
		*c.Values = column.Strings{}
	}
}

// CollectGarbage frees the previous stage's memory if rowCount is large. The collector would otherwise wait for
// the heap to double. The memory stays with the process, since new pages cost more than a stage's work on them.
func CollectGarbage(rowCount int) {
	const minRowCount = 200_000
	if rowCount > minRowCount {
		runtime.GC()
	}
}

// FindKey returns the index of the field that has the option field.Key, or -1.
func (t *Table) FindKey() int {
	return slices.IndexFunc(t.Fields, func(f Field) bool { return f.Options.Has(field.Key) })
}
