package join

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kinjoin/engine/join/internal/tuning"
	"kinjoin/engine/join/spec"
	"kinjoin/engine/work"
)

func randomOptions(random *rand.Rand, metric spec.Metric, sideCount int) spec.Options {
	options := spec.DefaultOptions()
	options.Metric, options.Normalize, options.N = metric, random.IntN(4) > 0, choose(random, 1, 2, 3, 3, 5)
	options.Tokens = choose(random, spec.Chars, spec.Chars, spec.Jamo)
	options.MinSimilarity = choose(random, 0, 0.2, 1.0/3, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9, 1)
	if (metric == spec.Jaccard || metric == spec.Cosine) && random.IntN(4) == 0 {
		options.Tokens, options.N = spec.Words, choose(random, 1, 1, 2, 3)
	}
	if random.IntN(3) == 0 {
		options.MinSimilarity = choose(random, 0, 0, 0.6)
		if options.MaxDistance = choose(random, 0, 0.1, 0.2, 0.3, 0.5, 1); metric == spec.Levenshtein {
			options.MaxDistance = float64(random.IntN(5))
		}
	}
	if sideCount == 2 {
		options.JoinType = choose(random, spec.Inner, spec.Inner, spec.Left, spec.Anti)
	}
	return options
}

func randomLimits(t *testing.T, random *rand.Rand) work.Limits {
	return work.Limits{Threads: 1 + random.IntN(3), MemoryBytes: choose[int64](random, 0, 0, 40_000, 400_000), TempDir: t.TempDir()}
}

func requireEqualPairs(t *testing.T, seed uint64, options spec.Options, actual, expected []Pair) {
	t.Helper()
	if slices.Equal(actual, expected) {
		return
	}
	index := 0
	for index < min(len(actual), len(expected)) && actual[index] == expected[index] {
		index++
	}
	t.Fatalf("seed %d, %+v: got %d pairs, expected %d; first difference: got %v, expected %v",
		seed, options, len(actual), len(expected), actual[index:min(index+1, len(actual))], expected[index:min(index+1, len(expected))])
}

// scaleScanCost disables brute force and covering signatures, and multiplies the estimated cost of a scan. A large
// scanCostFactor makes the prefix filter split small groups, as it does with millions of keys.
func scaleScanCost(t *testing.T, scanCostFactor float64) {
	setUntilCleanup(t, &tuning.SketchWordCost, tuning.SketchWordCost*scanCostFactor)
	setUntilCleanup(t, &tuning.SignatureCost, math.Inf(1))
	setUntilCleanup(t, &tuning.IndexCostPerKey, 0)
}

// forceCovering makes the prefix filter search each large block by covering signatures, if they fit in memory.
func forceCovering(t *testing.T) {
	scaleScanCost(t, 1000)
	tuning.SignatureCost = 0
}

// setUntilCleanup assigns value to *setting until the test ends.
func setUntilCleanup[T any](t *testing.T, setting *T, value T) {
	previous := *setting
	*setting = value
	t.Cleanup(func() { *setting = previous })
}

func TestBruteForceEqualsCrossJoin(t *testing.T) {
	setUntilCleanup(t, &tuning.IndexCostPerKey, 1e9)
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 7))
		sideCount := 1 + random.IntN(2)
		tables := randomTables(random, sideCount, choose(random, 1, 20, 100))
		options := randomOptions(random, choose(random, spec.Jaccard, spec.Levenshtein, spec.JaroWinkler), sideCount)
		requireEqualPairs(t, seed, options, runJoin(t, tables, options, randomLimits(t, random)), referenceJoin(tables, options))
	}
}

func TestHotBucketFallbackEqualsLSH(t *testing.T) {
	for sideCount := 1; sideCount <= 2; sideCount++ {
		tables, options := make([]table, sideCount), spec.DefaultOptions()
		for i := range 1500 {
			tables[i%sideCount].keys = append(tables[i%sideCount].keys, fmt.Sprintf("INV-2024-%09d", 37*i))
		}
		options.LSH = &spec.LSH{Recall: 0.8}
		setUntilCleanup(t, &tuning.MaxLSHComparisonsPerKey, math.Inf(1))
		expected := runJoin(t, tables, options, work.Limits{})
		tuning.MaxLSHComparisonsPerKey = 10
		requireEqualPairs(t, 0, options, runJoin(t, tables, options, work.Limits{}), expected)
		options.LSH = nil
		if exactCount := len(runJoin(t, tables, options, work.Limits{})); len(expected) == 0 || len(expected) == exactCount {
			t.Errorf("LSH found %d pairs, expected some but fewer than the exact %d", len(expected), exactCount)
		}
	}
}

func TestPrefixFilterEqualsCrossJoin(t *testing.T) {
	for name, scanCostFactor := range map[string]float64{"scanning": 1, "splitting": 1000} {
		t.Run(name, func(t *testing.T) {
			scaleScanCost(t, scanCostFactor)
			for seed := range uint64(250) {
				random := rand.New(rand.NewPCG(seed, uint64(scanCostFactor)))
				sideCount := 1 + random.IntN(2)
				tables := randomTables(random, sideCount, choose(random, 1, 20, 200, 300))
				options := randomOptions(random, choose(random, spec.Jaccard, spec.Levenshtein), sideCount)
				requireEqualPairs(t, seed, options, runJoin(t, tables, options, randomLimits(t, random)), referenceJoin(tables, options))
			}
		})
	}
}

func TestCoveringEqualsCrossJoin(t *testing.T) {
	forceCovering(t)
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 10))
		sideCount := 1 + random.IntN(2)
		tables := randomTables(random, sideCount, choose(random, 100, 300))
		options := randomOptions(random, choose(random, spec.Jaccard, spec.Levenshtein), sideCount)
		requireEqualPairs(t, seed, options, runJoin(t, tables, options, work.Limits{Threads: 1 + random.IntN(3)}), referenceJoin(tables, options))
	}
}

// These inputs are too large for a cross join. They exercise hashed tokens, parallel splits and wider covering codes.
func TestSplittingAndCoveringEqualScanning(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 2))
		sideCount := 1 + random.IntN(2)
		tables := randomTables(random, sideCount, 3000)
		options := randomOptions(random, choose(random, spec.Jaccard, spec.Levenshtein), sideCount)
		options.MinSimilarity = max(options.MinSimilarity, 0.75)
		var pairs [2][]Pair
		for i, scanCostFactor := range []float64{0, 100} {
			t.Run("", func(t *testing.T) {
				scaleScanCost(t, scanCostFactor)
				pairs[i] = runJoin(t, tables, options, work.Limits{Threads: 1 + 2*i, MemoryBytes: int64(i) << 20, TempDir: t.TempDir()})
			})
		}
		requireEqualPairs(t, seed, options, pairs[1], pairs[0])
		t.Run("covering", func(t *testing.T) {
			forceCovering(t)
			requireEqualPairs(t, seed, options, runJoin(t, tables, options, work.Limits{Threads: 2}), pairs[0])
		})
	}
}

func TestVocabularyOverflow(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	var keys []string
	for i := range 30 {
		chars := make([]rune, 2500)
		if i == 29 {
			chars = make([]rune, 70_000)
		}
		for index := range chars {
			chars[index] = '가' + random.Int32N(11172)
		}
		keys = append(keys, string(chars), string(chars[3:]), string(chars[len(chars)/4:]))
	}
	tables, options := []table{{keys: keys[60:]}, {keys: keys}}, spec.DefaultOptions()
	requireEqualPairs(t, 1, options, runJoin(t, tables, options, work.Limits{}), referenceJoin(tables, options))
}

// Long keys among short ones saturate the sketches of the search. Their lengths straddle a width of the wide sketches.
func TestWideSketchesKeepEveryMatch(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 9))
		tables, options := randomTables(random, 1+int(seed%2), 600), spec.DefaultOptions()
		chars := make([]rune, 500)
		for index := range chars {
			chars[index] = '가' + random.Int32N(11172)
		}
		for i := range 16 {
			tables[i%len(tables)].keys[i%len(tables[i%len(tables)].keys)] = string(chars[random.IntN(150) : len(chars)-random.IntN(150)])
		}
		options.MinSimilarity = choose(random, 0.5, 0.7, 0.9)
		expected := referenceJoin(tables, options)
		requireEqualPairs(t, seed, options, runJoin(t, tables, options, work.Limits{Threads: 2}), expected)
	}
}

func TestLSHHasNoFalsePositivesAndReachesRecall(t *testing.T) {
	foundCount, expectedCount := 0, 0
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 4))
		sideCount := 1 + random.IntN(2)
		tables, options := randomTables(random, sideCount, 200), randomOptions(random, spec.Jaccard, sideCount)
		options.MinSimilarity, options.JoinType = max(options.MinSimilarity, 0.2), spec.Inner
		expected := referenceJoin(tables, options)
		options.LSH = &spec.LSH{Recall: 0.95, Seed: int64(seed)}
		setUntilCleanup(t, &tuning.IndexCostPerKey, 0)
		actual := runJoin(t, tables, options, work.Limits{})
		tuning.IndexCostPerKey = choose(random, 0, 0, 1e9)
		requireEqualPairs(t, seed, options, runJoin(t, tables, options, randomLimits(t, random)), actual)
		for i, pair := range actual {
			if index, ok := slices.BinarySearchFunc(expected, pair, comparePairs); !ok || expected[index] != pair || i > 0 && actual[i-1] == pair {
				t.Fatalf("seed %d: pair %v is a false positive or a duplicate", seed, pair)
			}
		}
		countNearThreshold := func(pairs []Pair) int {
			return len(slices.DeleteFunc(pairs, func(p Pair) bool { return p.Similarity == 1 || p.Similarity > options.SimilarityLowerBound()+0.05 }))
		}
		foundCount, expectedCount = foundCount+countNearThreshold(actual), expectedCount+countNearThreshold(expected)
	}
	if expectedCount < 1000 || float64(foundCount) < 0.95*float64(expectedCount) {
		t.Errorf("found %d of %d pairs near the threshold, expected 95%% of at least 1000", foundCount, expectedCount)
	}
}

func TestDuplicateKeysAreExpandedLazily(t *testing.T) {
	tables, options := []table{{keys: slices.Repeat([]string{"n/a"}, 100_000)}}, spec.DefaultOptions()
	if _, err := startJoin(t.Context(), tables, options, work.Limits{}); err == nil || !strings.Contains(err.Error(), `"na" occurs in 100000 rows`) {
		t.Errorf("got error %v, expected a max_pairs error that names the key", err)
	}
	options.MaxPairs = 100_000 * 99_999 / 2
	result, err := startJoin(t.Context(), tables, options, work.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	defer result.Close()
	last, expected := make([]Pair, 2), Pair{Left: 99_998, Right: 99_999, Similarity: 1}
	if n, err := result.Read(options.MaxPairs-1, last); err != nil || n != 1 || last[0] != expected {
		t.Errorf("Read returned %v, %v, expected only %v", last[:n], err, expected)
	}
}

func TestCancelledRunFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := startJoin(ctx, []table{{keys: []string{"a", "b"}}}, spec.DefaultOptions(), work.Limits{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected %v", err, context.Canceled)
	}
}
