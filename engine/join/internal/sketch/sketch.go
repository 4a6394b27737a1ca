// Package sketch filters candidate pairs by the Hamming distance of their bit sketches.
//
// The sketch of a key is a short bitmap in which each of its n-grams toggles one
// bit. The Hamming distance of two sketches is at most the size of the symmetric
// difference of the n-gram sets, so a population count rejects most dissimilar
// pairs and never a match. This is the Bitmap-Xor filter of Sandes, Teodoro and
// Melo, "Bitmap Filter: Speeding up Exact Set Similarity Joins with Bitwise
// Operations" (2020).
package sketch

import (
	"math/bits"

	"kinjoin/engine/scratch"
)

// Tolerance is a Hamming distance in fixed-point form, with [ToleranceShift]
// fractional bits. Each key of a pair contributes a tolerance, and the pair is a
// candidate if its Hamming distance is at most their sum.
type Tolerance = int64

// ToleranceShift is the number of fractional bits of a [Tolerance]. The assembly kernels hard-code it.
const ToleranceShift = 8

// NewTolerance converts bitCount to a Tolerance, rounding up.
func NewTolerance(bitCount float64) Tolerance { return Tolerance(bitCount*(1<<ToleranceShift)) + 1 }

// ChooseWordCount returns the sketch width, from 2 to 64 words, for keys whose
// matches typically have the combined tolerance pairTolerance.
func ChooseWordCount(pairTolerance Tolerance) int {
	const bitsPerDifference = 6
	return min(bitsPerDifference*(int(pairTolerance)>>ToleranceShift)/64+2, 64)
}

// IsSaturated reports whether sketches of wordCount words are too narrow to reject the dissimilar pairs among those with
// the combined tolerance pairTolerance. The Hamming distance of unrelated sketches is at most about half their width.
func IsSaturated(wordCount int, pairTolerance Tolerance) bool {
	const minBitsPerDifference = 3
	return 64*wordCount < minBitsPerDifference*int(pairTolerance>>ToleranceShift)
}

// Table holds the sketches of a group of keys in column-major order, for SIMD
// access. Plane 0 has the tolerance of every key, plane 1 the first word of every
// sketch, and so on.
type Table struct {
	planes    []uint64
	stride    int // stride is the length of a plane.
	wordCount int
}

// Padding is the number of elements past the end of its range that [Table.FindCandidates] may read and write.
const Padding = 16

// Reset sizes the table for keyCount sketches of wordCount words. wordCount must be at least 2.
func (t *Table) Reset(keyCount, wordCount int) {
	t.wordCount, t.stride = wordCount, keyCount+Padding
	scratch.Resize(&t.planes, (wordCount+1)*t.stride)
}

// Set stores the tolerance and sketch of the key at index.
func (t *Table) Set(index int, tolerance Tolerance, sketch []uint64) {
	planes, stride := t.planes, t.stride
	planes[index] = uint64(tolerance)
	for _, word := range sketch {
		index += stride
		planes[index] = word
	}
}

// Tolerance returns the tolerance of the key at index.
func (t *Table) Tolerance(index int) Tolerance { return Tolerance(t.planes[index]) }

// ClearBits clears the bits of mask in the first word of the sketch at index.
func (t *Table) ClearBits(index int, mask uint64) { t.planes[t.stride+index] &^= mask }

// TileSize returns the number of keys whose sketches fit in the L1 cache.
func (t *Table) TileSize() int { return max(64, 3072/(t.wordCount+1)) &^ (Padding - 1) }

// findCandidatesPortable is the portable implementation of [Table.FindCandidates].
func (t *Table) findCandidatesPortable(probe, start, end int, probeTolerance Tolerance, hits []uint32) []uint32 {
	planes, stride := t.planes, t.stride
	tolerances := planes[start:end]
	firstWords, secondWords := planes[stride+start:][:len(tolerances)], planes[2*stride+start:][:len(tolerances)]
	probeFirst, probeSecond := planes[stride+probe], planes[2*stride+probe]
	hits = hits[:0]
	for i, tolerance := range tolerances {
		remaining := int(Tolerance(tolerance)+probeTolerance)>>ToleranceShift -
			bits.OnesCount64(firstWords[i]^probeFirst) - bits.OnesCount64(secondWords[i]^probeSecond)
		for plane := 3 * stride; remaining >= 0 && plane < len(planes); plane += stride {
			remaining -= bits.OnesCount64(planes[plane+start+i] ^ planes[plane+probe])
		}
		if remaining >= 0 {
			hits = append(hits, uint32(start+i))
		}
	}
	return hits
}
