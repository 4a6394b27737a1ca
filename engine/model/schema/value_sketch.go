package schema

import (
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
)

// A valueSketch has the lowest hashes of the distinct values of a column, in ascending order. The sketches of two
// columns estimate how many values they share, which two samples of rows cannot do in a large table.
type valueSketch []uint64

const valueSketchSize = 512

// newValueSketch returns the sketch of c. If hasWords is true, the order of the words of a value does not matter.
func newValueSketch(c *columnState, hasWords bool) (sketch valueSketch) {
	limit := uint64(math.MaxUint64)
	compact := func() {
		slices.Sort(sketch)
		if sketch = slices.Compact(sketch); len(sketch) >= valueSketchSize {
			sketch, limit = sketch[:valueSketchSize], sketch[valueSketchSize-1]
		}
	}
	for row := range c.Values.Len() {
		if key := computeBlockKey(c.Values.At(row), hasWords); key != 0 && group.Mix64(key) < limit {
			if sketch = append(sketch, group.Mix64(key)); len(sketch) == 4*valueSketchSize {
				compact()
			}
		}
	}
	compact()
	return sketch
}

// estimateContainment returns the fraction of the values of the smaller column that the other has, shrunk toward 0 if there are few.
func (s valueSketch) estimateContainment(other valueSketch) float64 {
	const unseenValues = 20
	limit := uint64(math.MaxUint64)
	for _, sketch := range [2]valueSketch{s, other} {
		if len(sketch) == valueSketchSize {
			limit = min(limit, sketch[valueSketchSize-1])
		}
	}
	count, _ := slices.BinarySearch(s, limit)
	otherCount, _ := slices.BinarySearch(other, limit)
	sharedCount := 0
	for _, hash := range s[:count] {
		if _, isShared := slices.BinarySearch(other, hash); isShared {
			sharedCount++
		}
	}
	return divide(sharedCount, min(count, otherCount)+unseenValues)
}

// hasSelectiveValues reports whether the values of c are too varied for another column to have many of them by chance.
func (c *columnState) hasSelectiveValues() bool {
	const minLength, minNumberLength = 6, 8
	return c.IsCompared() && c.Type != field.Date && c.Type != field.BirthDate && !c.Type.IsNumeric && c.Type != field.Vector && 2*c.sample.DistinctCount > len(c.sample.Values) &&
		(c.sample.MeanLength >= minNumberLength || c.sample.MeanLength >= minLength && c.sample.Fraction(field.HasLetter) > 0.5)
}

// measureSharedValues returns the fraction of the values that two selective columns share, and 0 for other columns.
func measureSharedValues(left, right *columnState) float64 {
	if !left.hasSelectiveValues() || !right.hasSelectiveValues() {
		return 0
	}
	hasWords := min(left.sample.MeanWords, right.sample.MeanWords) >= 1.5 && left.Type.HasWords && right.Type.HasWords
	for _, c := range [2]*columnState{left, right} {
		if c.sketches[hasWords] == nil {
			c.sketches[hasWords] = newValueSketch(c, hasWords)
		}
	}
	return left.sketches[hasWords].estimateContainment(right.sketches[hasWords])
}
