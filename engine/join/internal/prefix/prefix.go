// Package prefix is the exact join strategy for Jaccard and Levenshtein thresholds.
//
// It is a recursive prefix filter (Chaudhuri, Ganti and Kaushik, "A Primitive
// Operator for Similarity Joins in Data Cleaning", 2006). Each key's tokens are
// sorted by ascending frequency. A match can lack only a few of them, so the first
// token that two matching keys share is within a short prefix of both, and
// grouping the keys by each prefix token brings every match together. A small
// group is scanned pairwise with the sketch filter (scan.go). A large group is
// split in the same way by the second shared token, and so on (split.go). Groups
// therefore stay small, and the running time is nearly linear in the input. If no token
// is rare, a block is grouped by signatures of several tokens instead (covering.go).
//
// In each pair, the key of smaller size is the probe and the other is the target.
package prefix

import (
	"kinjoin/engine/join/internal/sketch"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tokenize"
)

// Search finds the matches of one task.
type Search struct {
	task   *task.Task
	metric metric
	// partition is nil unless the search is one of those of a [Router].
	partition *partition
}

// metric is a similarity measure whose matches must share most of their n-grams.
type metric interface {
	tokenizerConfig() tokenize.Config
	// keySize returns the size by which the length filter orders key, which has
	// gramCount distinct n-grams.
	keySize(key string, gramCount int) int
	// computeBounds returns the filter bounds for a key of the given size. Their
	// maxTargetSize must not decrease as size increases.
	computeBounds(size int) bounds
	// auxWordCount returns the width of the metric-specific data in each record.
	auxWordCount() int
	// writeAux stores the metric-specific data of key in aux, which is zeroed.
	writeAux(worker int, key string, aux []uint64)
	// verify adds to out the candidates that match and come from their canonical group.
	verify(worker int, r *records, candidates []candidate, out *task.Collector) error
}

// bounds limits how much a key can differ from its matches. The values may be
// loose, but never exclude a match.
type bounds struct {
	maxMissing        int // maxMissing is the number of the key's n-grams that a match can lack.
	maxMissingAsProbe int // maxMissingAsProbe is the same for a match that is at least as large.
	// A target that lacks m of the key's n-grams has a size of at most
	// maxTargetSize - m*sizePerMissing.
	maxTargetSize, sizePerMissing   float64
	probeTolerance, targetTolerance sketch.Tolerance
}

// NewPrefixFunc returns a function that computes the distinct n-grams of a
// normalized key, and the number of them that a match can lack. The function is
// not safe for concurrent use, and its result is valid until the next call.
func (s *Search) NewPrefixFunc() func(key string) (grams []uint64, maxMissing int) {
	tokenizer := tokenize.Tokenizer{Config: s.metric.tokenizerConfig()}
	return func(key string) ([]uint64, int) {
		grams := tokenizer.SplitDistinct(key)
		return grams, s.metric.computeBounds(s.metric.keySize(key, len(grams))).maxMissing
	}
}
