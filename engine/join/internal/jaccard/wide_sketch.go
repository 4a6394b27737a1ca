package jaccard

import (
	"math/bits"
	"sync/atomic"

	"kinjoin/engine/group"
	"kinjoin/engine/join/internal/task"
)

// The sketches of a search have one width, which suits its mean key and is bounded. They pass every pair of much longer keys,
// and verifying a pair takes time linear in its length. Each such key therefore gets a second sketch, as wide as it needs.

// A wideSketch is a Bitmap-Xor sketch, as in package sketch, with a power of two of words. The XOR of its halves is the sketch of half the width.
type wideSketch struct {
	words     []uint64
	gramCount int
}

// wideSketches holds the sketch of each key of one side, or nil until a pair needs it.
type wideSketches []atomic.Pointer[wideSketch]

func newWideSketches(t *task.Task) [2]wideSketches {
	left := make(wideSketches, t.Left.Len())
	if t.IsSelfJoin() {
		return [2]wideSketches{left, left}
	}
	return [2]wideSketches{left, make(wideSketches, t.Right.Len())}
}

// MayMatch returns false only if the keys left and right do not match. It takes a small fraction of the time of
// [Verifier.CountOverlap], once it has seen both keys. Concurrent calls must pass different values of worker.
func (v *Verifier) MayMatch(worker int, left, right uint32) bool {
	sketches := v.getWideSketches()
	wide, narrow := v.loadWideSketch(worker, &sketches[0][left], v.task.Left, left), v.loadWideSketch(worker, &sketches[1][right], v.task.Right, right)
	if wide.gramCount < narrow.gramCount {
		wide, narrow = narrow, wide
	}
	slack := int(v.MaxDifference(wide.gramCount)+v.MaxDifference(narrow.gramCount)) + 1
	if wide.gramCount-narrow.gramCount > slack {
		return false
	}
	for i, word := range narrow.words {
		for ; i < len(wide.words); i += len(narrow.words) {
			word ^= wide.words[i]
		}
		if slack -= bits.OnesCount64(word); slack < 0 {
			return false
		}
	}
	return true
}

// loadWideSketch returns the sketch of key, which it computes and stores in slot if that is nil.
func (v *Verifier) loadWideSketch(worker int, slot *atomic.Pointer[wideSketch], keys *task.KeySet, key uint32) *wideSketch {
	if cached := slot.Load(); cached != nil {
		return cached
	}
	const minBitsPerGram = 3 // A sketch then has less than one byte for each n-gram, and rejects disjoint sets at a threshold of 0.5.
	grams := v.workers[worker].right.SplitDistinct(keys.At(int(key)))
	words := make([]uint64, 1<<bits.Len(uint(minBitsPerGram*len(grams)/64)))
	for _, gram := range grams {
		bit := group.Mix64(gram) & uint64(64*len(words)-1)
		words[bit/64] ^= 1 << (bit % 64)
	}
	computed := &wideSketch{words, len(grams)}
	slot.Store(computed)
	return computed
}
