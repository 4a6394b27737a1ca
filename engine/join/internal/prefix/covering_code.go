package prefix

import (
	"math/bits"

	"kinjoin/engine/group"
)

// coveringCode maps a set of tokens to signatures, so that two sets with a small symmetric difference always have an
// equal signature. It is the partitioned scheme of Pagh, "Locality-sensitive Hashing without False Negatives" (2016).
//
// Each token belongs to one part, and has a non-zero vector of dimension bits. For each part and each non-zero mask, a
// signature is the XOR of the hashes of the tokens whose vector has an odd dot product with the mask. If two sets differ
// in fewer than partCount*dimension tokens, they differ in fewer than dimension tokens of some part. Some mask is
// orthogonal to the vectors of those tokens, so its signatures are equal.
//
// A signature is linear in its mask, so a set stores only its basis: the signatures of the one-bit masks of each part.
// Step s, from 1 to maskCount, is the mask at position s of the Gray code. It differs from the previous mask in bit
// bits.TrailingZeros(s).
type coveringCode struct{ partCount, dimension int }

// newCoveringCode returns a code for sets that differ in at most maxDifference tokens. Each additional dimension nearly
// doubles the number of signatures and divides the number of collisions by about four, so it grows with keyCount.
func newCoveringCode(maxDifference, keyCount int) coveringCode {
	dimension := min(max(bits.Len(uint(keyCount))/3-1, 2), 6)
	return coveringCode{partCount: maxDifference/dimension + 1, dimension: dimension}
}

func (c coveringCode) maskCount() int { return 1<<c.dimension - 1 }

func (c coveringCode) basisLength() int { return c.partCount * c.dimension }

// writeBasis stores the basis of tokens in basis, which is zeroed.
func (c coveringCode) writeBasis(tokens []token, basis []uint32) {
	for _, t := range tokens {
		hash := group.Mix64(uint64(t) + 1)
		part, vector := int(hash>>40)*c.partCount>>24, 1+uint32(uint8(hash>>32))*uint32(c.maskCount())>>8
		signatures := basis[part*c.dimension:][:c.dimension]
		for bit := range signatures {
			signatures[bit] ^= uint32(hash) & -(vector & 1)
			vector >>= 1
		}
	}
}

// findCollisionStep returns the first step at which the bases a and b have an equal signature in part, or 0.
func (c coveringCode) findCollisionStep(a, b []uint32, part int) int {
	a, b, difference := a[part*c.dimension:], b[part*c.dimension:], uint32(0)
	for step := 1; step <= c.maskCount(); step++ {
		bit := bits.TrailingZeros(uint(step))
		if difference ^= a[bit] ^ b[bit]; difference == 0 {
			return step
		}
	}
	return 0
}

// isFirstCollision reports whether step of part is the first at which the bases a and b have an equal signature.
func (c coveringCode) isFirstCollision(a, b []uint32, part, step int) bool {
	for earlierPart := range part {
		if c.findCollisionStep(a, b, earlierPart) != 0 {
			return false
		}
	}
	return c.findCollisionStep(a, b, part) == step
}
