// Package jaccard computes the exact Jaccard similarity of candidate pairs.
package jaccard

import (
	"sync"

	"kinjoin/engine/branchless"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tokenize"
	"kinjoin/engine/work"
)

// Verifier compares the n-gram sets of the keys of a task.
type Verifier struct {
	// MinSimilarity is a positive lower bound on the similarity of a match,
	// unless the threshold accepts disjoint sets.
	MinSimilarity float64

	task            *task.Task
	workers         []*workerState
	getWideSketches func() [2]wideSketches
}

type workerState struct {
	left, right tokenize.Tokenizer
	// leftKey is the key whose n-grams left holds. Consecutive calls often repeat it.
	leftKey  uint32
	leftSize int
}

// NewVerifier returns a verifier for t.
func NewVerifier(t *task.Task) *Verifier {
	getWideSketches := sync.OnceValue(func() [2]wideSketches { return newWideSketches(t) })
	return &Verifier{task: t, getWideSketches: getWideSketches, MinSimilarity: max(t.SimilarityLowerBound(), 1e-12), workers: work.PerWorker(t.Run, func(int) *workerState {
		return &workerState{left: t.NewTokenizer(), right: t.NewTokenizer(), leftKey: task.NoID}
	})}
}

// AcceptsDisjointSets reports whether keys with no common n-gram match.
func (v *Verifier) AcceptsDisjointSets() bool { return v.task.Accepts(0, 1) }

// MaxDifference returns the contribution of a set of size n-grams to the bound on
// the symmetric difference of a matching pair: the difference is at most the sum
// of the two contributions. For a threshold t, this follows from
// overlap >= t/(1+t) * (the sum of the sizes).
func (v *Verifier) MaxDifference(size int) float64 {
	if v.AcceptsDisjointSets() {
		return float64(size)
	}
	return float64(size) * (1 - v.MinSimilarity) / (1 + v.MinSimilarity)
}

// CountOverlap returns the number of n-grams that the keys left and right have in
// common, and the sum of their set sizes. Concurrent calls must pass different
// values of worker.
func (v *Verifier) CountOverlap(worker int, left, right uint32) (overlap, sizeSum int) {
	w := v.workers[worker]
	if w.leftKey != left {
		w.leftKey, w.leftSize = left, len(w.left.SplitDistinct(v.task.Left.At(int(left))))
	}
	sizeSum = w.leftSize
	for _, gram := range w.right.SplitDistinct(v.task.Right.At(int(right))) {
		sizeSum++
		overlap += branchless.Int(w.left.Set.Contains(gram))
	}
	return overlap, sizeSum
}

// Score converts the results of [Verifier.CountOverlap] to a similarity and a
// distance, and reports whether they satisfy the threshold.
func (v *Verifier) Score(overlap, sizeSum int) (similarity, distance float64, isMatch bool) {
	union := float64(sizeSum - overlap)
	similarity, distance = float64(overlap)/union, float64(sizeSum-2*overlap)/union
	return similarity, distance, v.task.Accepts(similarity, distance)
}
