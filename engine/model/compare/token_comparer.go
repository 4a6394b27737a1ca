package compare

import (
	"math"
	"slices"

	"kinjoin/engine/distance"
	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
)

// MinCosine is the cosine below which two records have nothing in common.
const MinCosine = 0.1

// A tokenComparer compares records by their rare words and trigrams, in whichever field those are.
type tokenComparer struct {
	table       *table.Table
	tokens      *Tokens
	comparators []*field.Comparator
	// vector and reducedVector hold the first record, with and without its optional fields. They are allocated on first use.
	vector, reducedVector *Vector
	secondFields          []uint32 // This is vectorEntry.fields for the words of the second record, during one comparison.
	details               [2]details
	edits                 distance.Scratch

	// isCategory marks the fields, such as a state or a brand, whose values many records share. It is nil if there is none.
	isCategory []bool
	// loneField is the only selective field, or -1. With nothing else to go by, a replaced word in it is a conflict.
	loneField       int
	selectiveFields []int
	hasName         bool
	key             int // This is the result of Table.FindKey.
	// maxGroupIDF is the IDF below which a value has more records than duplicates explain.
	maxGroupIDF float32
}

func newTokenComparer(t *table.Table, tokens *Tokens, comparators []*field.Comparator) *tokenComparer {
	c := &tokenComparer{table: t, tokens: tokens, comparators: comparators, details: [2]details{{record: -1}, {record: -1}}, isCategory: findCategories(t), hasName: t.HasScope(field.ScopeName), key: t.FindKey()}
	const maxSelectiveCollision, minGroupSize = 0.05, 4
	c.maxGroupIDF = float32(math.Log(float64(t.Population+table.UnseenRecords) / minGroupSize))
	for f := range t.Fields {
		isSelective := (c.isCategory == nil || !c.isCategory[f]) && t.Fields[f].CollisionProbability < maxSelectiveCollision
		if !t.Fields[f].IsUnpaired && f != c.key && (isSelective || t.HasOnePairedField()) {
			c.loneField, c.selectiveFields = f, append(c.selectiveFields, f)
		}
	}
	if len(c.selectiveFields) != 1 {
		c.loneField = -1
	}
	return c
}

// findCategories marks the fields that agree by chance much more often than the most selective field of words, and whose average value many records share.
func findCategories(t *table.Table) []bool {
	const minRatio, minGroupSize = 10, 10
	lowest := 1.0
	for _, f := range t.Fields {
		if f.Coverage >= table.MinCoverage && f.Type.HasWords && !f.IsUnpaired {
			lowest = min(lowest, f.CollisionProbability)
		}
	}
	var isCategory []bool
	for _, f := range t.Fields {
		isCategory = append(isCategory, f.CollisionProbability > minRatio*lowest && f.CollisionProbability*float64(f.FilledCount) >= minGroupSize)
	}
	if !slices.Contains(isCategory, true) {
		return nil
	}
	return isCategory
}

// compare raises the results of the tokenized fields of records a and b by their shared tokens, and returns the features of the pair.
func (c *tokenComparer) compare(a, b int32, results []field.Result) (features Features) {
	if c.vector == nil {
		c.vector, c.secondFields = c.tokens.NewVector(), make([]uint32, len(c.tokens.IDF))
		if c.tokens.reduced != nil {
			c.reducedVector = c.tokens.reduced.NewVector()
		}
	}
	c.vector.Load(a)
	x, y := c.table.Record(a), c.table.Record(b)
	c.markWords(y, true)
	var conflict float32
	var adjustment cosineAdjustment
	hasOtherNotation := false
	var exactScopes field.Scope
	for f, result := range results {
		switch current := &c.table.Fields[f]; {
		case f == c.key:
		case result.Level == field.Exact:
			exactScopes |= current.Scope
		case current.IsExactOnly():
		case current.Scope == field.ScopeAttribute && result.Level == field.Different && len(c.table.Text(f, x[f])) <= maxOrdinalLength:
		case result.Level == field.Conflict, !c.hasName && (result.Level == field.OtherNumber && current.Scope == field.ScopeStreet || result.Level == field.Different && current.Scope == field.ScopeUnit):
			conflict = float32(fitted.Values.VariantConflict)
		case result.Level == field.OtherNotation:
			hasOtherNotation = true
		case current.IsTokenized && result.Level != field.OtherNumber && (result.Level == field.Acronym || result.Level == field.SharedValue || c.comparators[f].DifferInScript(x[f], y[f])):
			results[f] = c.adjustForOtherTokens(f, x[f], y[f], result, &adjustment)
		case current.IsTokenized && result.Level != field.Missing && result.Level != field.OtherNumber:
			isLoneName := c.table.Source[a] == c.table.Source[b] && c.isLoneName(f, results)
			if isLoneName && current.Type == field.Text && c.isSubstitution(f, x[f], y[f]) {
				conflict = float32(fitted.Values.VariantConflict)
			}
			similarity, replaced := c.compareField(f, x[f], y[f], c.listSearchedFields(f, x, results))
			if result.Level != field.OtherWord || f == c.loneField {
				results[f] = result.Max(field.ResultOf(similarity))
			}
			var gain float32
			if results[f].Similarity >= field.ContainmentScale {
				gain = c.sumMisspelledWords(f, x[f], y[f])
			}
			if adjustment.gain.words += gain; gain == 0 && !result.Level.Agrees() && (f == c.loneField || isLoneName) {
				conflict = max(conflict, min(1, float32(fitted.Values.ReplacedWordConflict)*replaced))
			}
		}
	}
	c.markWords(y, false)

	vector, isAcrossSources := c.vector, c.table.Source[a] != c.table.Source[b]
	if c.key >= 0 && !isAcrossSources { // The key must not affect what it is to teach.
		vector = c.reducedVector
		vector.Load(a)
	}
	features.Cosine = vector.computeCosine(b, adjustment)
	if c.reducedVector != nil && isAcrossSources { // What only one source has can raise the cosine but not lower it.
		c.reducedVector.Load(a)
		features.Cosine = max(features.Cosine, c.reducedVector.computeCosine(b, adjustment))
	}
	if features.Cosine = min(features.Cosine, c.computeCosineLimit(results)); features.Cosine < MinCosine {
		return features
	}
	first, second := &c.details[0], &c.details[1]
	first.load(c.table, a)
	second.load(c.table, b)
	if features.Code = max(first.measureSharedCode(second), second.measureSharedCode(first)); features.Code == 1 && first.maxCodeLength >= minModelNumberLength && second.maxCodeLength >= minModelNumberLength {
		conflict = min(conflict, 0.5) // Sellers describe one model number in different ways.
	} else if features.Code < 1 && c.table.Source[a] == c.table.Source[b] && first.isSameSeries(second) {
		conflict = float32(fitted.Values.VariantConflict)
	}
	// With the same name and identifier, other numbers show a change rather than another entity.
	if hasOtherNotation { // A lot number is not a building number.
		features.Conflict = conflict
	} else if !exactScopes.In(field.ScopeName) || !exactScopes.In(field.ScopeIdentifier) {
		features.Conflict = max(conflict, min(first.measureConflict(second), second.measureConflict(first)))
	}
	return features
}

// adjustForOtherTokens handles two values of field f whose tokens understate their similarity, as those of two scripts do.
// It credits the cosine with the similarity of result or, if they cannot be compared, leaves them out of it.
func (c *tokenComparer) adjustForOtherTokens(f int, x, y field.Cell, result field.Result, adjustment *cosineAdjustment) field.Result {
	normX, normY := c.tokens.computeSquaredNorm(f, x.Value), c.tokens.computeSquaredNorm(f, y.Value)
	if result.Level == field.Missing {
		adjustment.omitted[0].add(normX)
		adjustment.omitted[1].add(normY)
		return result
	}
	shared, _ := c.compareField(f, x, y, allFields)
	if gain := result.Similarity*result.Similarity - shared; gain > 0 {
		getMean := func(a, b float32) float32 { return float32(math.Sqrt(float64(a) * float64(b))) }
		adjustment.gain.add(norm{gain * getMean(normX.words, normY.words), gain * getMean(normX.trigrams, normY.trigrams)})
	}
	return result.Max(field.ResultOf(shared))
}

// maxOrdinalLength is the length up to which an attribute, such as section 2, occurs in other fields by chance.
const maxOrdinalLength = 2

const allFields = math.MaxUint32

// listSearchedFields returns the bit set of the fields in which the other record may have the words of field f. The name of a
// work is not misplaced in a value that a group of records shares: every track of an album has the name of its title track there.
func (c *tokenComparer) listSearchedFields(f int, x []field.Cell, results []field.Result) uint32 {
	if c.table.Fields[f].Scope != field.ScopeName || c.table.Schema.Entity != entity.Generic {
		return allFields
	}
	var agreeing uint32
	for other, result := range results {
		if result.Level.Agrees() && x[other].IDF < c.maxGroupIDF {
			agreeing |= 1 << (other % 32)
		}
	}
	return ^agreeing | 1<<(f%32)
}

// isLoneName reports whether field f is a short name, and the pair lacks every other selective field of words or codes.
func (c *tokenComparer) isLoneName(f int, results []field.Result) bool {
	return c.table.Fields[f].Scope == field.ScopeName && c.table.Fields[f].MeanWords <= maxUnscaledWords && !slices.ContainsFunc(c.selectiveFields, func(other int) bool {
		return other != f && results[other].Level != field.Missing && !c.table.Fields[other].Type.IsNumeric
	})
}

// computeCosineLimit keeps categories from making records similar: two cities of one state are not half the same.
func (c *tokenComparer) computeCosineLimit(results []field.Result) (limit float32) {
	if c.isCategory == nil {
		return 1
	}
	for f, result := range results {
		if !c.isCategory[f] && f != c.key {
			limit = max(limit, result.Similarity)
		}
	}
	return limit + MinCosine
}

func (c *tokenComparer) markWords(record []field.Cell, mark bool) {
	for f, cell := range record {
		words, _ := c.tokens.Get(f, cell.Value)
		for _, word := range words {
			if c.secondFields[word] |= 1 << (f % 32); !mark {
				c.secondFields[word] = 0
			}
		}
	}
}

// compareField returns the higher of the trigram cosine of two values and the scaled fraction of either
// that occurs in the other record, in any of the bit set searchedFields. replaced is the rest of that fraction.
func (c *tokenComparer) compareField(f int, x, y field.Cell, searchedFields uint32) (similarity, replaced float32) {
	wordsX, _ := c.tokens.Get(f, x.Value)
	wordsY, trigramsY := c.tokens.Get(f, y.Value)
	idf, entries := c.tokens.IDF, c.vector.entries
	var dot, foundX, foundY float32
	for _, trigram := range trigramsY {
		dot += float32(entries[trigram].fields>>(f%32)&1) * idf[trigram] * idf[trigram]
	}
	for _, word := range wordsX {
		if c.secondFields[word]&searchedFields != 0 {
			foundX += idf[word]
		}
	}
	for _, word := range wordsY {
		if entries[word].fields&searchedFields != 0 {
			foundY += idf[word]
		}
	}
	normX, normY := c.tokens.fields[f].norms[x.Value], c.tokens.fields[f].norms[y.Value]
	containment := max(foundX/normX.words, foundY/normY.words)
	return max(computeCosine(dot, normX.trigrams, normY.trigrams), field.ContainmentScale*containment), 1 - containment
}

// sumMisspelledWords returns what the dot product of two short values gains from words that are one edit apart.
func (c *tokenComparer) sumMisspelledWords(f int, x, y field.Cell) (gain float32) {
	const minLength, discount = 4, 0.9
	wordsX, _ := c.tokens.Get(f, x.Value)
	wordsY, _ := c.tokens.Get(f, y.Value)
	if max(len(wordsX), len(wordsY)) > maxUnscaledWords {
		return 0
	}
	for _, wordY := range wordsY {
		b := c.tokens.words.At(int(wordY))
		if c.vector.entries[wordY].fields != 0 || len(b) < minLength || field.HasDigit(b) {
			continue
		}
		for _, wordX := range wordsX {
			a := c.tokens.words.At(int(wordX))
			if c.secondFields[wordX] == 0 && len(a) >= minLength && max(len(a)-len(b), len(b)-len(a)) <= 1 &&
				field.MayBeSimilar(field.BigramSignature(a), field.BigramSignature(b)) && c.edits.DamerauLevenshtein(a, b) == 1 {
				gain += discount * c.tokens.IDF[wordX] * c.tokens.IDF[wordY]
				break
			}
		}
	}
	return gain
}
