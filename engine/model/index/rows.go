package index

import (
	"slices"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// This file converts rows to the form in which an index stores them, and compares them with the stored ones.

// Record is the normalized values of a row, one for each field.
type Record []string

// Hash returns a hash of the values of r.
func (r Record) Hash() (hash uint64) {
	for _, value := range r {
		hash = xxh3.HashStringSeed(value, hash+1)
	}
	return hash
}

func listNames(columns []model.Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// pairSourceColumns returns the derivation of each column of the index from a relation that must have every compared one, under its name.
func (x *Index) pairSourceColumns(names []string) ([]schema.Derivation, error) {
	derivations := make([]schema.Derivation, len(x.stored.Columns))
	for c, spec := range x.stored.schema.Columns {
		if position := schema.FindByName(names, spec.Name); position >= 0 {
			derivations[c].Positions = []int{position}
		} else if spec.IsCompared() {
			return nil, errcode.Errorf(errcode.InvalidInput, "the index compares the column %q, which is not among %q; add it, or pass the index that belongs to this table", spec.Name, names)
		}
	}
	return derivations, nil
}

// pairQueryColumns is pairSourceColumns for a relation that may lack columns, and may call them otherwise.
func (x *Index) pairQueryColumns(names []string) ([]schema.Derivation, error) {
	var compared []string
	derivations, isPaired := schema.PairByHeaders(x.stored.Columns, names), false
	for c, spec := range x.stored.schema.Columns {
		if spec.IsCompared() {
			compared, isPaired = append(compared, spec.Name), isPaired || derivations[c].Positions != nil
		}
	}
	if !isPaired && len(compared) == 1 && len(names) == 1 && schema.FindByName(x.stored.Columns, names[0]) < 0 {
		derivations[slices.Index(x.stored.Columns, compared[0])] = schema.Derivation{Positions: []int{0}}
	} else if !isPaired {
		return nil, errcode.Errorf(errcode.InvalidInput, "the queries have the columns %q, and none is among those that the index compares: %q; rename them", names, compared)
	}
	return derivations, nil
}

// deriveColumns returns the columns of the index, made from columns. One without a derivation is empty.
func (x *Index) deriveColumns(columns []model.Column, derivations []schema.Derivation, rowCount int) []model.Column {
	derived := make([]model.Column, len(derivations))
	for c, d := range derivations {
		derived[c] = model.Column{Name: x.stored.Columns[c], Values: d.Apply(columns, rowCount)}
	}
	return derived
}

// normalize returns the record of each row of columns.
func (x *Index) normalize(run *work.Run, columns []model.Column, derivations []schema.Derivation) ([]Record, error) {
	rowCount, width := schema.CountRows(columns), len(x.statistics.Fields)
	columns = x.deriveColumns(columns, derivations, rowCount)
	if err := model.ComposeColumns(run, [2][]model.Column{columns}); err != nil {
		return nil, err
	}
	encoded, err := table.Encode(run, columns, x.stored.schema, x.stored.Layout, table.Partition{RowCount: rowCount}, false)
	if err != nil {
		return nil, err
	}
	records, values := make([]Record, rowCount), make([]string, rowCount*width)
	for row := range records {
		records[row] = values[row*width:][:width]
		for f := range width {
			records[row][f] = encoded.GetStoredValue(f, row)
		}
	}
	return records, nil
}

// NormalizeRows returns the record of each row of columns, which are those of the indexed table. x must not be empty.
func (x *Index) NormalizeRows(run *work.Run, columns []model.Column) ([]Record, error) {
	derivations, err := x.pairSourceColumns(listNames(columns))
	if err != nil {
		return nil, err
	}
	return x.normalize(run, columns, derivations)
}

// hasVersion reports whether any stored version of the row with id passes accepts.
func (x *Index) hasVersion(id string, accepts func(stored Record) bool) bool {
	stored, key := make(Record, len(x.statistics.Fields)), hashID(id)
	for _, s := range x.segments {
		_, records := s.lookUp(key)
		for _, record := range records {
			if s.readRecord(record, stored); accepts(stored) {
				return true
			}
		}
	}
	return false
}

// HasRow reports whether the row with id is indexed with the values of record.
func (x *Index) HasRow(id string, record Record) bool {
	return x.hasVersion(id, func(stored Record) bool { return slices.Equal(stored, record) })
}
