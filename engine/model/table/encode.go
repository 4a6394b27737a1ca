package table

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// Encoded is a table whose values are normalized and encoded, and whose rows are not yet collapsed.
type Encoded struct {
	schema     *schema.Schema
	layout     *Layout
	fields     []*encodedField
	partition  Partition
	population int // CountValues sets this.
}

type encodedField struct {
	Field
	spec    schema.ColumnSpec
	source  *column.Strings
	repeats []*column.Strings // These are the columns whose words to remove.
	hashes  []uint64          // This is indexed by value minus one.
	cells   []field.Cell      // This is indexed by value, once the values are counted.
}

// Encode normalizes and encodes columns as s and layout say. A nil layout is derived from columns.
// If consume is true, it empties each column once it has read it.
func Encode(run *work.Run, columns []schema.Column, s *schema.Schema, layout *Layout, partition Partition, consume bool) (*Encoded, error) {
	run.SetStage("reading columns")
	var fields []*encodedField
	for _, f := range ListFields(s) {
		source := schema.FindColumn(columns, f.Column)
		e := &encodedField{Field: f, source: source.Values}
		e.IsUnpaired, e.spec = source.IsUnpaired, s.Columns[slices.IndexFunc(s.Columns, func(c schema.ColumnSpec) bool { return c.Name == f.Column })]
		for _, name := range e.spec.Repeats {
			e.repeats = append(e.repeats, schema.FindColumn(columns, name).Values)
		}
		fields = append(fields, e)
	}
	x := &Encoded{schema: s, layout: layout, fields: slices.Clone(fields), partition: partition}
	// The longest columns go first, so that the threads finish together.
	slices.SortStableFunc(fields, func(a, b *encodedField) int { return b.source.ByteSize() - a.source.ByteSize() })
	err := run.ParallelFor(len(fields), 1, func(_, f, _ int) error {
		e := fields[f]
		if err := e.encode(run, s.Conventions); err != nil {
			return err
		}
		isShared := slices.ContainsFunc(fields, func(other *encodedField) bool {
			return other != e && (other.source == e.source || slices.Contains(other.repeats, e.source))
		})
		if consume && !isShared {
			*e.source = column.Strings{}
			CollectGarbage(partition.RowCount / len(fields))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if consume {
		Discard(columns)
	}
	if CollectGarbage(partition.RowCount); layout == nil {
		return x, x.deriveLayout(run)
	}
	x.applyLayout()
	return x, nil
}

const (
	encodeBatchSize = 256
	// cacheSize is the number of recent raw values that need not be normalized again.
	cacheSize = 1 << 17
)

// encode normalizes every row and assigns a code to each distinct result. It works in batches so that the dictionary's cache misses overlap.
func (e *encodedField) encode(run *work.Run, conventions *text.Conventions) error {
	type cacheEntry struct {
		rawHash uint64
		code    uint32
	}
	type pendingValue struct{ index, start, end int }
	var (
		raw        = e.source
		dictionary Dictionary
		cache      = make([]cacheEntry, min(cacheSize, 1<<(bits.Len(uint(raw.Len()+1))-1)))
		mask       = uint64(len(cache) - 1)
		pending    []pendingValue
		hashes     []uint64
		buffer     []byte
		normalize  = e.newRowNormalizer(conventions)
		rawHashes  [encodeBatchSize]uint64
		cached     [encodeBatchSize]cacheEntry
	)
	e.codes, e.Values = work.MakeLarge[uint32](raw.Len()), column.FromStrings("")
	for lo := 0; lo < raw.Len(); lo += encodeBatchSize {
		if err := run.Err(); err != nil {
			return err
		}
		if lo == cacheSize && 2*e.Values.Len() > lo { // The values are mostly distinct, so a large cache is only slow.
			scale := raw.Len()/lo + 1
			dictionary.reserve(e.Values.Len() * scale)
			e.Values.Grow(e.Values.Len()*scale, e.Values.ByteSize()*scale)
			cache, mask = cache[:encodeBatchSize], encodeBatchSize-1
		}
		pending, hashes, buffer = pending[:0], hashes[:0], buffer[:0]
		rowCount := min(encodeBatchSize, raw.Len()-lo)
		for i := range rowCount {
			rawHashes[i] = xxh3.HashString(raw.At(lo + i))
			for seed, other := range e.repeats {
				rawHashes[i] += xxh3.HashStringSeed(other.At(lo+i), uint64(seed+1))
			}
		}
		for i, rawHash := range rawHashes[:rowCount] {
			cached[i] = cache[rawHash&mask]
		}
		for i, rawHash := range rawHashes[:rowCount] {
			if row := lo + i; cached[i].rawHash == rawHash {
				e.codes[row] = cached[i].code
			} else if raw.At(row) == "" {
				cache[rawHash&mask] = cacheEntry{rawHash, 0}
			} else if value := normalize(row); len(value) > 0 {
				pending, hashes = append(pending, pendingValue{i, len(buffer), len(buffer) + len(value)}), append(hashes, xxh3.Hash(value))
				buffer = append(buffer, value...)
			}
		}
		dictionary.Prefetch(hashes)
		for i, p := range pending {
			code, isNew := dictionary.Insert(hashes[i])
			if isNew {
				e.Values.Append(view.String(buffer[p.start:p.end]))
			}
			e.codes[lo+p.index], cache[rawHashes[p.index]&mask] = code, cacheEntry{rawHashes[p.index], code}
		}
	}
	e.hashes = dictionary.hashes
	e.narrowValues()
	return nil
}

// narrowValues moves f.Values to f.Originals and replaces them with their compared forms, if the field keeps both.
func (f *Field) narrowValues() {
	if f.keepsOriginals() {
		narrower := field.Normalizer{Options: f.Options}
		f.Originals, f.Values = f.Values, column.NewStrings(f.Values.Len(), f.Values.ByteSize())
		for value := range f.Originals.Len() {
			f.Values.Append(view.String(narrower.Narrow(f.Originals.At(value))))
		}
	}
}

func (f *Field) keepsOriginals() bool {
	return f.Options.Has(field.Transliterate) && f.Type.HasWords
}

// newRowNormalizer returns a function that normalizes the field's value in a row, without the words that it repeats.
func (e *encodedField) newRowNormalizer(conventions *text.Conventions) func(row int) []byte {
	own := field.Normalizer{Type: e.spec.Type, Options: e.spec.Options, Part: e.Part, Conventions: conventions, KeepsScripts: e.keepsOriginals()}
	other := field.Normalizer{Type: e.spec.Type, Options: e.spec.Options & (field.Romanize | field.Unspaced), Conventions: conventions, KeepsScripts: own.KeepsScripts}
	return func(row int) []byte {
		raw := e.source.At(row)
		if slices.ContainsFunc(e.repeats, func(repeated *column.Strings) bool { return repeated.At(row) == raw }) {
			return nil
		}
		value := own.Normalize(raw)
		if e.Options.Has(field.List) { // Removing words could leave an empty element.
			return value
		}
		for _, repeated := range e.repeats {
			value = schema.AppendOtherWords(value[:0], view.String(value), view.String(other.Normalize(repeated.At(row))))
		}
		return value
	}
}
