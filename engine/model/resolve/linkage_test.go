package resolve

import (
	"math/rand/v2"
	"slices"
	"testing"

	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/internal/modeltest"
	"kinjoin/engine/model/score"
)

func newSingletons(recordCount int) *Clusters {
	return NewClusters(slices.Repeat([]int32{1}, recordCount))
}

func listRoots(c *Clusters) (roots []int32) {
	for record := range int32(c.Len()) {
		roots = append(roots, c.Root(record))
	}
	return roots
}

// computeReferenceLinkage merges the two clusters with the highest mean weight, one pair at a time.
func computeReferenceLinkage(recordCount int, edges []edge) []int32 {
	roots, sizes := listRoots(newSingletons(recordCount)), slices.Repeat([]float32{1}, recordCount)
	for {
		sums := map[compare.Pair]float32{}
		for _, e := range edges {
			if roots[e.a] != roots[e.b] {
				sums[compare.NewPair(roots[e.a], roots[e.b])] += e.weight
			}
		}
		best, maxMean := compare.Pair{}, float32(0.5)
		for pair, sum := range sums {
			if mean := sum / (sizes[pair.A] * sizes[pair.B]); mean > maxMean {
				best, maxMean = pair, mean
			}
		}
		if best.A == best.B {
			return roots
		}
		sizes[best.A] += sizes[best.B]
		for record, root := range roots {
			if root == best.B {
				roots[record] = best.A
			}
		}
	}
}

func TestAverageLinkageEqualsReference(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		recordCount := 2 + random.IntN(25)
		var edges []edge
		for _, pair := range modeltest.ListAllPairs(recordCount) {
			if pair.B-pair.A < 6 && random.IntN(4) > 0 {
				edges = append(edges, edge{pair.A, pair.B, 1 - 2*random.Float32()*random.Float32()*random.Float32()})
			}
		}
		expected, clusters := computeReferenceLinkage(recordCount, edges), newSingletons(recordCount)
		modeltest.Check(t, clusters.applyAverageLinkage(modeltest.NewRun(t, 1), edges, nil, make([]uint64, clusters.Len())))
		if actual := listRoots(clusters); !slices.Equal(actual, expected) {
			t.Fatalf("seed %d: roots = %v, expected %v", seed, actual, expected)
		}
	}
}

// newGraph returns a graph of pairs in which two records match if they have the same element of entities.
func newGraph(entities []int32, pairs []compare.Pair) *Graph {
	graph := &Graph{Pairs: pairs, Score: func(_ int, pair compare.Pair) score.Score {
		if entities[pair.A] == entities[pair.B] {
			return score.Score{LogOdds: 10}
		}
		return score.Score{LogOdds: -10, Contradiction: 1}
	}}
	for _, pair := range pairs {
		graph.Scores = append(graph.Scores, graph.Score(0, pair))
	}
	return graph
}

// Each record is a candidate of the next three only, so most pairs of a large entity are unscored.
func TestClusterRecoversEntitiesFromSparsePairs(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 2))
		var entities []int32
		for range 10 {
			entities = append(entities, slices.Repeat([]int32{int32(len(entities))}, 1+random.IntN(30))...)
		}
		graph := newGraph(entities, slices.DeleteFunc(modeltest.ListAllPairs(len(entities)), func(p compare.Pair) bool { return p.B-p.A > 3 }))
		clusters := newSingletons(len(entities))
		modeltest.Check(t, Cluster(modeltest.NewRun(t, 1+int(seed%3)), graph, clusters))
		if actual := listRoots(clusters); !slices.Equal(actual, entities) {
			t.Fatalf("seed %d: roots = %v, expected %v", seed, actual, entities)
		}
	}
}

func TestOneFalsePairDoesNotMergeTwoEntities(t *testing.T) {
	entities := []int32{0, 0, 0, 3, 3, 3}
	graph, clusters := newGraph(entities, modeltest.ListAllPairs(len(entities))), newSingletons(len(entities))
	graph.Scores[slices.Index(graph.Pairs, compare.Pair{A: 2, B: 3})] = score.Score{LogOdds: 5}
	modeltest.Check(t, Cluster(modeltest.NewRun(t, 1), graph, clusters))
	if actual := listRoots(clusters); !slices.Equal(actual, entities) {
		t.Errorf("roots = %v, expected %v", actual, entities)
	}
}

func TestIsolatedPairMergesAboveThreshold(t *testing.T) {
	for _, test := range []struct{ logOdds, threshold float32 }{{0.1, 0}, {-0.1, 0}, {3, 4}, {-3, -4}} {
		graph, clusters := newGraph([]int32{0, 0}, modeltest.ListAllPairs(2)), newSingletons(2)
		graph.Scores[0].LogOdds, graph.Threshold = test.logOdds, test.threshold
		modeltest.Check(t, Cluster(modeltest.NewRun(t, 1), graph, clusters))
		if isMerged := clusters.Root(1) == 0; isMerged != (test.logOdds > test.threshold) {
			t.Errorf("%+v: merged = %v", test, isMerged)
		}
	}
}

func TestClusterRespectsCannotLinkTags(t *testing.T) {
	const recordCount, keyCount = 20, 2
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 3))
		clusters, values := newSingletons(recordCount), [recordCount][keyCount]int32{}
		for record := range int32(recordCount) {
			for key := range int32(keyCount) {
				if values[record][key] = random.Int32N(3); values[record][key] != 0 {
					clusters.AddTag(record, Tag{key, values[record][key]})
				}
			}
		}
		graph := newGraph(make([]int32, recordCount), modeltest.ListAllPairs(recordCount))
		modeltest.Check(t, Cluster(modeltest.NewRun(t, 1), graph, clusters))
		for _, pair := range graph.Pairs {
			isMerged := clusters.Root(pair.A) == clusters.Root(pair.B)
			if _, hasConflict := clusters.FindConflict(pair.A, pair.B); hasConflict == isMerged {
				t.Fatalf("seed %d: pair %v has merged = %v and conflict = %v, expected exactly one", seed, pair, isMerged, hasConflict)
			}
			for key := range keyCount {
				if x, y := values[pair.A][key], values[pair.B][key]; isMerged && x*y != 0 && x != y {
					t.Fatalf("seed %d: pair %v is merged with values %d and %d of key %d", seed, pair, x, y, key)
				}
			}
		}
	}
}
