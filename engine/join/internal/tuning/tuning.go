// Package tuning holds the parameters by which a join chooses between code
// paths that produce the same result. They affect only speed. They are variables
// so that tests can force small inputs onto the paths of large ones.
//
// Costs are approximate times in nanoseconds.
package tuning

import "kinjoin/engine/cpufeature"

var (
	// IndexCostPerKey is the cost of indexing one key, which brute force avoids.
	IndexCostPerKey = 600.0

	// SketchWordCost is the cost of comparing one word of two sketches.
	SketchWordCost = estimateSketchWordCost()

	// SignatureCost is the cost of looking up one covering signature of one key.
	SignatureCost = 10.0

	// MinPairsForTrial is the number of key pairs from which a Levenshtein join
	// runs the prefix filter on a sample before it chooses a strategy.
	MinPairsForTrial = 1e6

	// MaxLSHComparisonsPerKey is the number of comparisons per key from which an
	// exact search is faster than LSH.
	MaxLSHComparisonsPerKey = 10_000.0

	// MinKeysForStagedSearch is the block size above which a top-k search of the
	// character index tries high thresholds first.
	MinKeysForStagedSearch = 2048

	// MaxGramsForPrefixPostings is the mean number of n-grams per key above which
	// prefix postings prune so little at a low threshold that accumulating every
	// dot product is faster.
	MaxGramsForPrefixPostings = 32

	// MaxUnindexedBlockSize is the largest block that the vector index scans
	// instead of building postings for it.
	MaxUnindexedBlockSize = 64

	// AccumulateCost is the cost of adding one posting's weight to an accumulator.
	AccumulateCost = 1.0

	// RoutingCosts is the relative cost of loading one row in a join that exceeds
	// memory, if the rows are partitioned by block, by prefix token or by LSH bucket.
	RoutingCosts = [3]float64{1, 0.8, 1}
)

func estimateSketchWordCost() float64 {
	switch {
	case cpufeature.HasAVX512:
		return 0.04
	case cpufeature.HasAVX2:
		return 0.12
	}
	return 0.3
}
