// Package compare computes the comparison vector of a pair of records: a level for each
// field, and features of the records as a whole. Package score learns what they are worth.
package compare

import (
	"cmp"
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/work"
)

// Agreement is how two records compare in one field.
type Agreement struct {
	Level field.Level
	idf   uint8
}

// idfScale is the number of steps in which an Agreement stores one unit of IDF.
const idfScale = 10

// NewAgreement returns the agreement at level of two values, the more frequent of which has the given IDF.
func NewAgreement(level field.Level, idf float32) Agreement {
	return Agreement{level, uint8(idf * idfScale)}
}

// IDF returns the IDF of the more frequent of the two values.
func (a Agreement) IDF() float32 { return float32(a.idf) / idfScale }

// Features describe how two records compare as a whole.
type Features struct {
	// Cosine is the IDF-weighted similarity of the records.
	Cosine float32
	// Conflict is the fraction of the numbers in their text that differ, or of a lone name's words. It exceeds 1 for variants.
	Conflict float32
	// Code is the degree to which one record contains the other's model or part number.
	Code float32
}

// Comparer compares records for one goroutine. It is fastest when consecutive calls have the same first record.
type Comparer struct {
	table       *table.Table
	comparators []*field.Comparator
	// siblings lists the groups of fields that hold one set of values, such as phone and mobile.
	siblings      [][]int
	wordFields    []int // These are the fields whose type has words.
	given, family int   // These are the fields of a person's names, or -1.
	// minSquaredNorm keeps a record with few values from being very similar to any other.
	minSquaredNorm float32
	locations      *Locations     // This is nil without a pair of coordinates.
	tokens         *tokenComparer // This is nil if the schema is not tokenized.

	// Results has the result of each field for the latest pair.
	Results    []field.Result
	idfs       []float32
	prefetched uint64 // This keeps the compiler from dropping the prefetching loads.
}

// locationWeight is the cosine of two records that have only an isolated location in common. Coordinates have no tokens.
const locationWeight = 0.5

// Compare compares records a and b, and writes one agreement for each field.
func (c *Comparer) Compare(a, b int32, agreements []Agreement) (features Features) {
	x, y := c.table.Record(a), c.table.Record(b)
	results, idfs, comparators := c.Results[:len(x)], c.idfs[:len(x)], c.comparators[:len(x)]
	hasDiffering := false
	for f := range x {
		switch idfs[f] = field.MinIDF(x[f].IDF, y[f].IDF); {
		case x[f].Value == 0 || y[f].Value == 0:
			results[f], idfs[f] = field.MissingResult, x[f].IDF+y[f].IDF
		case x[f].Value == y[f].Value:
			results[f] = field.ExactResult
		default:
			results[f] = comparators[f].Compare(x[f], y[f])
			hasDiffering = hasDiffering || results[f].Similarity < field.ContainmentScale
		}
	}
	for _, fields := range c.siblings {
		c.matchSiblings(fields, x, y)
	}
	var proximity float32
	if c.locations != nil {
		proximity = c.locations.compare(a, b, results)
	}
	if c.tokens != nil {
		features = c.tokens.compare(a, b, results)
		features.Cosine += (1 - features.Cosine) * locationWeight * proximity
	} else {
		if hasDiffering {
			c.matchSwappedFields(x, y)
		}
		features.Cosine = c.computeFieldCosine(x, y)
	}
	for f, result := range results {
		agreements[f] = NewAgreement(result.Level, idfs[f])
	}
	return features
}

// Prefetch starts to load what Compare reads of records.
func (c *Comparer) Prefetch(records []int32) {
	if c.prefetched += c.table.Prefetch(records); c.tokens == nil {
		return
	}
	c.tokens.tokens.Prefetch(records)
	for _, record := range records {
		for f, cell := range c.table.Record(record) {
			prefetch.Item(&c.tokens.tokens.fields[f].norms[cell.Value])
			prefetch.String(c.table.Text(f, cell))
		}
	}
}

// DifferInScript reports whether records a and b write any field in different scripts. It is safe for concurrent use.
func (c *Comparer) DifferInScript(a, b int32) bool {
	x, y := c.table.Record(a), c.table.Record(b)
	for f, comparator := range c.comparators {
		if comparator.DifferInScript(x[f], y[f]) {
			return true
		}
	}
	return false
}

// computeFieldCosine treats each field as one dimension, weighted by the IDF of its value. It leaves out the fields that only one source has.
func (c *Comparer) computeFieldCosine(x, y []field.Cell) float32 {
	var dot, squaredNormX, squaredNormY float32
	for f := range x {
		if c.table.Fields[f].IsUnpaired {
			continue
		}
		squaredNormX, squaredNormY = squaredNormX+x[f].IDF*x[f].IDF, squaredNormY+y[f].IDF*y[f].IDF
		if weight := c.Results[f].Similarity * c.idfs[f]; weight > 0 {
			dot += weight * weight
		}
	}
	return computeCosine(dot, max(squaredNormX, c.minSquaredNorm), max(squaredNormY, c.minSquaredNorm))
}

func computeCosine(dot, squaredNormA, squaredNormB float32) float32 {
	if dot == 0 {
		return 0
	}
	return min(1, dot/float32(math.Sqrt(float64(squaredNormA)*float64(squaredNormB))))
}

// Prepared is a table that is ready for comparing.
type Prepared struct {
	*table.Table
	// Tokens is nil if the schema is not tokenized.
	Tokens *Tokens
	// Locations is nil unless the table has one pair of coordinates.
	Locations *Locations
	// Comparers has one comparer for each worker of the run.
	Comparers []*Comparer
}

// sampledRecordCount is the number of records from which a typical norm is estimated.
const sampledRecordCount = 1000

// Prepare builds the comparers of t.
func Prepare(run *work.Run, t *table.Table) (*Prepared, error) {
	p := &Prepared{Table: t, Locations: FindLocations(t)}
	if t.Schema.IsTokenized {
		var err error
		if p.Tokens, err = tokenize(run, t); err != nil {
			return nil, err
		}
	}
	comparators := make([]*field.Comparator, len(t.Fields))
	err := run.ParallelFor(len(t.Fields), 1, func(_, f, _ int) error {
		comparators[f] = field.NewComparator(t.Fields[f].Config, t.Fields[f].Values)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var minSquaredNorm float32
	for f := range t.Fields {
		if !t.Fields[f].IsUnpaired {
			minSquaredNorm += float32(t.Fields[f].SquaredIDFSum * table.MinRowInformation / float64(max(t.Population, 1)))
		}
	}
	p.Comparers = work.PerWorker(run, func(int) *Comparer {
		// The spare capacity keeps the workers off each other's cache lines.
		c := &Comparer{table: t, given: t.FindField(field.ScopeName, 0), family: t.FindField(field.ScopeFamily, 0),
			locations: p.Locations, siblings: FindSiblings(t), minSquaredNorm: minSquaredNorm, comparators: slices.Clone(comparators),
			Results: make([]field.Result, len(t.Fields), len(t.Fields)+16), idfs: make([]float32, len(t.Fields), len(t.Fields)+32)}
		for f := range comparators {
			if c.comparators[f] = comparators[f].Clone(); t.Fields[f].Type.HasWords && !t.Fields[f].IsExactOnly() {
				c.wordFields = append(c.wordFields, f)
			}
		}
		if p.Tokens != nil {
			c.tokens = newTokenComparer(t, p.Tokens, c.comparators)
		}
		return c
	})
	return p, nil
}

// Pair is two records.
type Pair struct{ A, B int32 }

// NewPair returns the pair of two records in ascending order.
func NewPair(a, b int32) Pair { return Pair{min(a, b), max(a, b)} }

// Compare orders pairs by their first record and then by their second.
func (p Pair) Compare(other Pair) int {
	return cmp.Compare(int64(p.A)<<32+int64(p.B), int64(other.A)<<32+int64(other.B))
}

// Vectors holds the comparison vectors of a list of pairs. It is immutable.
type Vectors struct {
	Pairs      []Pair
	Features   []Features
	agreements []Agreement
	width      int
}

// Len returns the number of pairs.
func (v *Vectors) Len() int { return len(v.Pairs) }

// Agreements returns the agreements of the pair at index, one for each field.
func (v *Vectors) Agreements(index int) []Agreement { return v.agreements[index*v.width:][:v.width] }

const pairGrain, prefetchBatchSize = 1 << 10, 32

// CompareAll compares every one of pairs.
func (p *Prepared) CompareAll(run *work.Run, pairs []Pair) (*Vectors, error) {
	width := len(p.Fields)
	vectors := &Vectors{pairs, make([]Features, len(pairs)), make([]Agreement, len(pairs)*width), width}
	return vectors, run.ParallelFor(len(pairs), pairGrain, func(worker, lo, hi int) error {
		c := p.Comparers[worker]
		var records [prefetchBatchSize]int32
		for i := lo; i < hi; i++ {
			if i%prefetchBatchSize == 0 {
				batch := pairs[i:min(i+prefetchBatchSize, hi)]
				for j, pair := range batch {
					records[j] = pair.B
				}
				c.Prefetch(records[:len(batch)])
			}
			vectors.Features[i] = c.Compare(pairs[i].A, pairs[i].B, vectors.Agreements(i))
		}
		return nil
	})
}
