package compare

import "math"

// Vector is the TF-IDF vector of one record in dense form, so that its dot product
// with another record costs one step for each token of that record. It serves one goroutine.
type Vector struct {
	*Tokens
	record  int32
	entries []vectorEntry
	// Present lists the record's distinct tokens.
	Present []int32
}

type vectorEntry struct {
	product float32 // This is the token's weight in the record times its IDF.
	fields  uint32  // This has a bit for each field that has the token, modulo 32.
}

// NewVector returns a vector that holds no record yet.
func (t *Tokens) NewVector() *Vector {
	return &Vector{Tokens: t, record: -1, entries: make([]vectorEntry, len(t.IDF))}
}

// Norm returns the length of the vector of record, over words and trigrams together.
func (t *Tokens) Norm(record int32) float32 {
	return float32(math.Sqrt(float64(t.norms[record].words + t.norms[record].trigrams)))
}

// Load makes v the vector of record.
func (v *Vector) Load(record int32) {
	if record == v.record {
		return
	}
	entries, idfs, present := v.entries, v.IDF, v.Present[:0]
	for _, token := range v.Present {
		entries[token] = vectorEntry{}
	}
	for f, cell := range v.table.Record(record) {
		if !v.isIncluded(f, cell) {
			continue
		}
		words, trigrams := v.Get(f, cell.Value)
		tokens, scale, fieldBit := words[:len(words)+len(trigrams)], computeLengthScale(words), uint32(1)<<(f%32)
		if len(present) == 0 { // The tokens of one value are distinct, so the first needs no test.
			present = append(present, tokens...)
			for _, token := range tokens {
				entries[token] = vectorEntry{scale * idfs[token] * idfs[token], fieldBit}
			}
			continue
		}
		for _, token := range tokens {
			entry := &entries[token]
			if entry.fields == 0 {
				present = append(present, token)
			}
			entry.product += scale * idfs[token] * idfs[token]
			entry.fields |= fieldBit
		}
	}
	v.record, v.Present = record, present
}

// Product returns what token adds to the dot product with a record that has it in a short field.
func (v *Vector) Product(token int32) float32 { return v.entries[token].product }

func (v *Vector) computeDot(record int32) (dot norm) {
	for f, cell := range v.table.Record(record) {
		if v.isIncluded(f, cell) {
			words, trigrams := v.Get(f, cell.Value)
			dot.words += computeLengthScale(words) * v.sumProducts(words)
			dot.trigrams += computeLengthScale(words) * v.sumProducts(trigrams)
		}
	}
	return dot
}

// sumProducts adds in pairs first, so that only one addition in four is on the critical path.
func (v *Vector) sumProducts(tokens []int32) (sum float32) {
	e := v.entries
	for ; len(tokens) >= 4; tokens = tokens[4:] {
		sum += (e[tokens[0]].product + e[tokens[1]].product) + (e[tokens[2]].product + e[tokens[3]].product)
	}
	for _, token := range tokens {
		sum += e[token].product
	}
	return sum
}

// Cosine returns the mean of the cosines with record over words and over trigrams.
func (v *Vector) Cosine(record int32) float32 { return v.computeCosine(record, cosineAdjustment{}) }

// A cosineAdjustment corrects a cosine for what the tokens of two records do not show.
type cosineAdjustment struct {
	gain    norm    // This is added to the dot products.
	omitted [2]norm // These are subtracted from the squared norms of the two records.
}

func (v *Vector) computeCosine(record int32, adjustment cosineAdjustment) float32 {
	const minKeptFraction = 0.3 // A record that consists mostly of omitted values is thin.
	subtract := func(n, omitted norm) norm {
		return norm{max(n.words-omitted.words, minKeptFraction*n.words), max(n.trigrams-omitted.trigrams, minKeptFraction*n.trigrams)}
	}
	dot, a, b := v.computeDot(record), subtract(v.norms[v.record], adjustment.omitted[0]), subtract(v.norms[record], adjustment.omitted[1])
	dot.add(adjustment.gain)
	return (computeCosine(dot.words, a.words, b.words) + computeCosine(dot.trigrams, a.trigrams, b.trigrams)) / 2
}
