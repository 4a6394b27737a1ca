package field

import (
	"math"
	"math/bits"
)

// Cell is one field of one record.
type Cell struct {
	// Signature is a 64-bit sketch of the value. Similar values share most of its bits.
	Signature uint64
	// Value is the index of the value in its field's dictionary, or 0 if it is missing.
	Value uint32
	// IDF is -ln of the probability that another record has this value.
	IDF float32
}

// MinIDF returns the lower of two values that are not negative. Comparing their bits is faster than min, which must handle NaN.
func MinIDF(a, b float32) float32 {
	return math.Float32frombits(min(math.Float32bits(a), math.Float32bits(b)))
}

// Overlap returns the number of bits in both signatures and in either.
func (c Cell) Overlap(other Cell) (intersection, union int) {
	return bits.OnesCount64(c.Signature & other.Signature), bits.OnesCount64(c.Signature | other.Signature)
}

// IsDissimilar reports whether both cells have values and the Jaccard similarity of their signatures is below minSimilarity.
func (c Cell) IsDissimilar(other Cell, minSimilarity float32) bool {
	intersection, union := c.Overlap(other)
	return c.Value != 0 && other.Value != 0 && float32(intersection) < minSimilarity*float32(union)
}

// Signature returns the sketch of a normalized value of type t.
func (t *Type) Signature(value string) uint64 {
	if t.signature != nil {
		return t.signature(value)
	}
	return BigramSignature(value)
}

// BigramSignature sets one bit for each unordered pair of adjacent bytes in value.
// One edit, including a transposition, changes at most two pairs.
func BigramSignature(value string) (signature uint64) {
	const offset, multiplier = 0x2545f491, 0x9e3779b1
	const space = ' '*' '*' ' + offset
	previous := uint32(space)
	for i := range len(value) {
		c := uint32(value[i])
		current := c*c*c + offset
		signature |= 1 << (previous * current * multiplier >> 26)
		previous = current
	}
	return signature | 1<<(previous*space*multiplier>>26)
}

// maxLostBigrams is the most signature bits that three typos remove, plus one.
const maxLostBigrams = 7

// MayBeSimilar reports whether two signatures of words overlap enough for their edit distance to be worth computing.
func MayBeSimilar(a, b uint64) bool {
	shared, longer := bits.OnesCount64(a&b), max(bits.OnesCount64(a), bits.OnesCount64(b))
	return (longer-shared <= maxLostBigrams || 2*shared >= longer) && 10*shared >= 3*longer
}

// mayBeMistyped is MayBeSimilar for codes, in which a shared part means little.
func mayBeMistyped(a, b uint64) bool {
	shared, longer := bits.OnesCount64(a&b), max(bits.OnesCount64(a), bits.OnesCount64(b))
	return 2*shared >= longer && longer-shared <= maxLostBigrams
}

// mayBeContained reports whether one of two signatures has all the bigrams of the other, except that at one end.
func mayBeContained(a, b uint64) bool {
	return min(bits.OnesCount64(a&^b), bits.OnesCount64(b&^a)) <= 1
}
