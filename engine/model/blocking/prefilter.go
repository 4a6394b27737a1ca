package blocking

import (
	"math"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
)

// A prefilter estimates, from their cells alone, whether two records may match.
type prefilter struct {
	minScore float32
	penalty  float32   // This is subtracted for a dissimilar value.
	smallIDF []float32 // This has, for each field, the IDF from which a value's block is small.
	// given and family are the fields of the names, which may be swapped. They are -1 if either is absent.
	given, family int
}

func newPrefilter(t *table.Table) *prefilter {
	// A match needs evidence of ln(records), and a candidate a fraction of that. Chance agreements abound in a large table.
	p, fraction := &prefilter{penalty: 1, given: t.FindField(field.ScopeName, 0), family: t.FindField(field.ScopeFamily, 0)}, 0.6
	if t.Population > table.LargeRecordCount {
		p.penalty, fraction = 2.5, 0.8
	}
	p.minScore = float32(fraction * math.Log(float64(t.Population)))
	for f := range t.Fields {
		p.smallIDF = append(p.smallIDF, t.Fields[f].ComputeIDF(maxSmallBlockSize))
	}
	if p.given < 0 {
		p.family = -1
	}
	return p
}

// score returns a rough match weight of records x and y.
func (p *prefilter) score(x, y []field.Cell) float32 {
	sum, f, g := p.sumWeights(x, y), p.family, p.given
	if sum >= p.minScore || f < 0 || x[f].Signature != y[g].Signature && x[g].Signature != y[f].Signature || x[g].Value == y[g].Value {
		return sum
	}
	own, straight, crossed := [2]field.Cell{x[f], x[g]}, [2]field.Cell{y[f], y[g]}, [2]field.Cell{y[g], y[f]}
	for i := range own { // Two fields have different dictionaries, so only the signatures can show equal values.
		if crossed[i].Value = own[i].Value; crossed[i].Signature != own[i].Signature {
			crossed[i].Value++
		}
	}
	return sum - p.sumWeights(own[:], straight[:]) + p.sumWeights(own[:], crossed[:])
}

func (p *prefilter) sumWeights(x, y []field.Cell) (sum float32) {
	const similarScale, twoTypoBits = 0.6, 8
	for f, a := range x {
		b := y[f]
		if a.Value == b.Value {
			sum += a.IDF // This is 0 if the value is missing.
			continue
		}
		idf := field.MinIDF(a.IDF, b.IDF)
		switch intersection, union := a.Overlap(b); {
		case 2*intersection >= union && union-intersection <= twoTypoBits:
			sum += similarScale * idf
		case 3*intersection < union || union-intersection > 2*twoTypoBits:
			sum -= field.MinIDF(idf, p.penalty)
		}
	}
	return sum
}

// Downsampler drops most pairs whose given names and birth dates are both plainly different. In a large table of
// households they outnumber the matches several times and never match. A sample remains, to train the household class.
type Downsampler struct {
	table        *table.Table
	given, birth int // given is -1 if no pair is dropped.
}

const (
	downsamplingFactor                   = 16
	minNameSimilarity, minDateSimilarity = 0.3, 0.35 // Below the second, more than three digits differ.
)

// NewDownsampler returns the downsampler that FindCandidates applies to t.
func NewDownsampler(t *table.Table) Downsampler {
	d := Downsampler{t, t.FindField(field.ScopeName, table.MinCoverage), t.FindField(field.ScopeBirth, table.MinCoverage)}
	if t.Population <= table.LargeRecordCount || d.birth < 0 {
		d.given = -1
	}
	return d
}

func (d *Downsampler) appliesTo(x, y []field.Cell) bool {
	return d.given >= 0 && x[d.birth].IsDissimilar(y[d.birth], minDateSimilarity) && x[d.given].IsDissimilar(y[d.given], minNameSimilarity)
}

func (d *Downsampler) drops(a, b int32, x, y []field.Cell) bool {
	return d.appliesTo(x, y) && group.Mix64(uint64(min(a, b))<<32|uint64(max(a, b)))%downsamplingFactor != 0
}

// GetWeight returns the number of pairs that a candidate stands for.
func (d *Downsampler) GetWeight(pair compare.Pair) float64 {
	if d.appliesTo(d.table.Record(pair.A), d.table.Record(pair.B)) {
		return downsamplingFactor
	}
	return 1
}
