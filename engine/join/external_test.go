package join

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kinjoin/engine/join/internal/tuning"
	"kinjoin/engine/join/spec"
	"kinjoin/engine/outofcore"
	"kinjoin/engine/outofcore/outofcoretest"
	"kinjoin/engine/work"
)

func newExternalInput(tables []table) (input ExternalInput) {
	var blocks []string
	for _, table := range tables {
		input.Sides, blocks = append(input.Sides, outofcoretest.NewSource(table.keys)), append(blocks, table.blocks...)
	}
	input.Blocks = outofcoretest.NewSource(blocks)
	return input
}

// runExternalJoin returns the sorted pairs of a join under a limit that the input exceeds about factor times.
func runExternalJoin(t *testing.T, tables []table, options spec.Options, threads int, factor int64) []Pair {
	t.Helper()
	input := newExternalInput(tables)
	run := work.NewRun(t.Context(), work.Limits{Threads: threads, MemoryBytes: 1000 + input.EstimateInMemoryBytes()/factor, TempDir: t.TempDir()})
	result, err := ExternalJoin(run, input, options)
	if err != nil {
		t.Fatal(err)
	}
	return readSortedPairs(t, result)
}

// forceRouting makes joins partition their rows by block (0), by prefix token (1) or by LSH bucket (2) if they can.
func forceRouting(t *testing.T, index int) {
	costs := [3]float64{1, 1, 1}
	costs[index] = 0
	setUntilCleanup(t, &tuning.RoutingCosts, costs)
}

func TestExternalJoinEqualsInMemoryJoin(t *testing.T) {
	randomizeTuning, defaultWordCost := newTuningRandomizer(t), tuning.SketchWordCost
	for seed := range uint64(110) {
		random := rand.New(rand.NewPCG(seed, 8))
		randomizeTuning(random)
		setUntilCleanup(t, &tuning.SketchWordCost, defaultWordCost*choose(random, 1.0, 1000))
		setUntilCleanup(t, &tuning.SignatureCost, []float64{0, math.Inf(1)}[seed%2])
		sideCount, metric := 1+random.IntN(2), choose(random, spec.Jaccard, spec.Jaccard, spec.Levenshtein, spec.Levenshtein, spec.JaroWinkler, spec.Cosine)
		tables, options := randomTables(random, sideCount, choose(random, 1, 30, 120, 300)), randomOptions(random, metric, sideCount)
		forceRouting(t, choose(random, 0, 1, 1))
		if random.IntN(3) == 0 {
			options.TopK, options.MinSimilarity = choose(random, 1, 1, 2, 5, 40, math.MaxInt32), choose(random, 0, options.MinSimilarity)
			tables = randomTables(random, sideCount, 60)
		} else if metric == spec.Jaccard && random.IntN(2) == 0 {
			options.LSH, options.MinSimilarity = &spec.LSH{Recall: 0.7, Seed: int64(seed)}, max(options.MinSimilarity, 0.5)
			forceRouting(t, random.IntN(3))
		}
		requireEqualPairs(t, seed, options, runExternalJoin(t, tables, options, 1+random.IntN(2), choose[int64](random, 1, 1, 2)), runJoin(t, tables, options, work.Limits{}))
	}
}

// newSkewedTable returns rowCount keys, of which every second is the same.
func newSkewedTable(rowCount int) (skewed table) {
	for row := range rowCount {
		skewed.keys = append(skewed.keys, []string{"unknown", fmt.Sprintf("%x", uint64(row/4)*0x9e3779b97f4a7c15)}[row%2])
	}
	return skewed
}

func TestExternalJoinOfManyEqualKeys(t *testing.T) {
	options := spec.DefaultOptions()
	for routing := range 2 {
		forceRouting(t, routing)
		for _, tables := range [][]table{{newSkewedTable(2200)}, {newSkewedTable(2200), newSkewedTable(20)}, {newSkewedTable(20), newSkewedTable(2200)}} {
			input := newExternalInput(tables)
			result, err := ExternalJoin(work.NewRun(t.Context(), work.Limits{MemoryBytes: 600_000 >> (2 * routing), TempDir: t.TempDir()}), input, options)
			if err != nil {
				t.Fatal(err)
			}
			requireEqualPairs(t, 0, options, readSortedPairs(t, result), runJoin(t, tables, options, work.Limits{}))
		}
	}
}

func TestExternalJoinCountsMaxPairsAcrossPartitions(t *testing.T) {
	tables := []table{newSkewedTable(200)}
	for _, topK := range []int{0, 3} {
		options := spec.DefaultOptions()
		options.TopK = topK
		options.MaxPairs = int64(len(runJoin(t, tables, options, work.Limits{})))
		if actual := len(runExternalJoin(t, tables, options, 2, 1)); int64(actual) != options.MaxPairs {
			t.Errorf("top_k %d: got %d pairs, expected %d", topK, actual, options.MaxPairs)
		}
		options.MaxPairs--
		_, err := ExternalJoin(work.NewRun(t.Context(), work.Limits{MemoryBytes: 20_000, TempDir: t.TempDir()}), newExternalInput(tables), options)
		if expected := fmt.Sprintf("max_pairs = %d", options.MaxPairs); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("top_k %d: got error %v, expected one that contains %q", topK, err, expected)
		}
	}
}

func TestDistinctKeysAreCountedForEachSideAndBlock(t *testing.T) {
	side := table{slices.Repeat([]string{"a", "A", "a", "b", "", "c"}, 50), slices.Repeat([]string{"x", "x", "y", "x", "x", " "}, 50)}
	run := work.NewRun(t.Context(), work.Limits{MemoryBytes: 4000, TempDir: t.TempDir()})
	j := &externalJoin{ExternalInput: newExternalInput([]table{side, side}), Options: spec.DefaultOptions(), run: run, scan: outofcore.NewScan(run, 600, 7000)}
	defer j.scan.Close()
	if actual := j.countDistinctKeys(); actual != 6 {
		t.Errorf("got %d distinct keys, expected 6", actual)
	}
}

func TestInterruptedExternalJoinLeavesNoFile(t *testing.T) {
	for _, topK := range []int{0, 2} {
		options := spec.DefaultOptions()
		options.TopK = topK
		outofcoretest.CheckCleanup(t, 400_000>>topK<<1, func(run *work.Run) error {
			result, err := ExternalJoin(run, newExternalInput([]table{newSkewedTable(8000 >> topK)}), options)
			if err == nil {
				result.Close()
			}
			return err
		})
	}
}
