package resolve

import (
	"cmp"
	"math"
	"slices"

	"kinjoin/engine/branchless"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/score"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

// Graph is the scored pairs of a table, and a function that scores any other pair.
type Graph struct {
	Pairs  []compare.Pair
	Scores []score.Score
	Score  func(worker int, pair compare.Pair) score.Score
	// Threshold is the log-odds above which an isolated pair is a match.
	Threshold float32
	// Indexes is that of the table, and may be nil.
	Indexes []int32
	// MeanEntitySize, if not 0, is that of the whole table, from [ComputeMeanSize]. Each
	// component of the pairs that pass [IsEdge] is then clustered as if it were alone.
	MeanEntitySize float64
	// OmittedRecords and OmittedEntities count those of the same table that are not in the graph.
	OmittedRecords, OmittedEntities int
	// IsNeutral, if not nil, marks the pairs that are no evidence either way. The others have
	// then competed, and their probabilities get no bonus.
	IsNeutral func(pair compare.Pair) bool
}

// computeWeight returns how strongly a pair draws its clusters together, from -1 to 1.
func (g *Graph) computeWeight(s score.Score, bonus float32) float32 {
	probability := score.Probability(s.LogOdds - g.Threshold + bonus)
	return probability - s.Contradiction*max(0, 1-2*probability)
}

// maxAdjacencyBonus bounds the size bonus that makes clusters adjacent, in a graph with a MeanEntitySize.
const maxAdjacencyBonus = 3

func isAdjacent(s score.Score, threshold, bonus float32) bool {
	return s.Contradiction < 0.5 && s.LogOdds > threshold+float32(fitted.Values.AdjacentLogOdds)-bonus
}

// IsEdge reports whether a pair may be needed to join its records, or much lowers the confidence of a singleton.
func IsEdge(s score.Score, threshold float32) bool {
	return isAdjacent(s, threshold, maxAdjacencyBonus) || isAdjacent(score.Score{LogOdds: s.LogOdds}, threshold, 0)
}

// ComputeMeanSize returns Graph.MeanEntitySize, given the components that the rules and the pairs above the threshold make.
// It is rounded, so that a few pairs more or less do not change it.
func ComputeMeanSize(recordCount, componentCount int) float64 {
	return max(math.Round(100*float64(recordCount)/float64(max(componentCount, 1)))/100, 1)
}

// connectPairs returns the components that clusters and the pairs above minLogOdds make, as the root of each record.
func (g *Graph) connectPairs(run *work.Run, clusters *Clusters, minLogOdds float32) (roots []int32, err error) {
	forest := slices.Clone(clusters.forest)
	err = run.ParallelFor(len(g.Pairs), pairGrain, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if g.Scores[i].LogOdds > minLogOdds {
				forest.Union(g.Pairs[i].A, g.Pairs[i].B)
			}
		}
		return nil
	})
	return forest.Flatten(), err
}

const pairGrain = 1 << 14

// EstimateMeanSize applies ComputeMeanSize to g, before it is clustered.
func (g *Graph) EstimateMeanSize(run *work.Run, clusters *Clusters) (float64, error) {
	roots, err := g.connectPairs(run, clusters, g.Threshold)
	count := g.OmittedEntities
	for record, root := range roots {
		count += branchless.Int(int(root) == record)
	}
	return ComputeMeanSize(clusters.Len()+g.OmittedRecords, count), err
}

// An edge joins the clusters with roots a and b.
type edge struct {
	a, b   int32
	weight float32 // This is summed over their scored pairs.
}

func (e edge) getKey() uint64 { return uint64(e.a)<<32 | uint64(e.b) }

// Cluster merges clusters in two steps. Average linkage over the scored pairs makes safe cores, since one
// false pair cannot join two groups. Adjacent cores are then compared again, because a large entity has far
// more pairs than were candidates.
func Cluster(run *work.Run, graph *Graph, clusters *Clusters) error {
	run.SetStage("clustering")
	// A mean weight above a half needs a pair above the threshold, so average linkage stays within the components of those pairs.
	const roundingMargin = 0.01
	components, err := graph.connectPairs(run, clusters, graph.Threshold-roundingMargin)
	if err != nil {
		return err
	}
	maxBonus := float32(math.MaxFloat32)
	if graph.MeanEntitySize > 0 {
		maxBonus = maxAdjacencyBonus
	}
	// Each part has whole components. Nearby components are in one part, so that the parts seldom share a cache line.
	const maxPartCount, recordsPerStripe = 8, 256
	partCount, chunkCount := min(run.Threads, maxPartCount), (len(graph.Pairs)+pairGrain-1)/pairGrain
	inner, adjacent := make([][]edge, partCount*chunkCount), make([][]edge, chunkCount)
	err = run.ParallelFor(len(graph.Pairs), pairGrain, func(_, lo, hi int) error {
		var own [maxPartCount][]edge
		var near []edge
		for i := lo; i < hi; i++ {
			e, s := edge{a: graph.Pairs[i].A, b: graph.Pairs[i].B}, graph.Scores[i]
			if s.Contradiction < 0.5 && isAdjacent(s, graph.Threshold, min(clusters.computeSizeBonus(e), maxBonus)) {
				near = append(near, e)
			}
			if component := components[e.a]; component == components[e.b] {
				part := int(component) / recordsPerStripe % partCount
				own[part] = append(own[part], edge{e.a, e.b, graph.computeWeight(s, 0) * clusters.getPairWeight(e.a, e.b)})
			}
		}
		for part := range partCount {
			inner[part*chunkCount+lo/pairGrain] = own[part]
		}
		adjacent[lo/pairGrain] = near
		return nil
	})
	if err != nil {
		return err
	}
	best := make([]uint64, clusters.Len())
	err = run.ParallelFor(partCount, 1, func(_, part, _ int) error {
		chunks := inner[part*chunkCount:][:chunkCount]
		edges := work.Concat(chunks...)
		clear(chunks)
		return clusters.applyAverageLinkage(run, edges, graph.Indexes, best)
	})
	if err != nil {
		return err
	}
	err = run.ParallelFor(chunkCount, 1, func(_, chunk, _ int) error {
		adjacent[chunk] = clusters.renameEdges(adjacent[chunk])
		return nil
	})
	if err != nil {
		return err
	}
	return clusters.mergeCores(run, graph, slices.Concat(adjacent...))
}

// renameEdges renames the ends of edges to their current roots, and removes the edges within a cluster.
func (c *Clusters) renameEdges(edges []edge) []edge {
	kept := edges[:0]
	for _, e := range edges {
		if a, b := c.Root(e.a), c.Root(e.b); a != b {
			kept = append(kept, edge{min(a, b), max(a, b), e.weight})
		}
	}
	return kept
}

// contractEdges applies renameEdges, and sums the edges that then have the same ends.
func (c *Clusters) contractEdges(edges []edge, buffer *[]edge) []edge {
	kept := c.renameEdges(edges)
	// Any bucketing that keeps equal ends together will do, and few edges need few buckets.
	bucketCount := len(kept)/2 + 1
	scale := uint64(bucketCount) << 32 / uint64(max(c.Len(), 1))
	buckets := group.ByKeyFunc(len(kept), bucketCount, func(i int) int32 { return int32(uint64(kept[i].a) * scale >> 32) })
	sorted := scratch.Resize(buffer, len(kept))
	for position, i := range buckets.Items {
		sorted[position] = kept[i]
	}
	kept = kept[:0]
	for bucket := range buckets.Len() {
		part := sorted[:len(buckets.At(bucket))]
		if sorted = sorted[len(part):]; len(part) > 1 {
			slices.SortStableFunc(part, func(x, y edge) int { return cmp.Compare(x.getKey(), y.getKey()) })
		}
		for i, e := range part {
			if i > 0 && e.getKey() == part[i-1].getKey() {
				kept[len(kept)-1].weight += e.weight
			} else {
				kept = append(kept, e)
			}
		}
	}
	return kept
}

// applyAverageLinkage merges the clusters whose mean edge weight, with unscored pairs as zero, is above a half. Each round
// merges all reciprocal nearest neighbors, which gives the same result as merging the best pair of all, one at a time.
// best is a buffer with an element for each record. Calls whose edges reach no common cluster may run concurrently.
func (c *Clusters) applyAverageLinkage(run *work.Run, edges []edge, indexes []int32, best []uint64) error {
	computeRank := func(e edge) uint64 {
		mean := e.weight / (float32(c.sizes[e.a]) * float32(c.sizes[e.b]))
		if mean <= 0.5 {
			return 0
		}
		if _, found := c.FindConflict(e.a, e.b); found {
			return 0
		}
		if indexes != nil {
			e.a, e.b = indexes[e.a], indexes[e.b]
		}
		// Certain pairs tie at random, so that a chain of them merges in few rounds.
		return uint64(mean*(1<<14))<<48 | group.Mix64(e.getKey())>>16
	}
	ranks := make([]uint64, 0, len(edges))
	var buffer []edge
	isRenamed := func(e edge) bool { return c.Root(e.a) != e.a || c.Root(e.b) != e.b }
	for isContracted := !slices.ContainsFunc(edges, isRenamed); len(edges) > 0 && run.Err() == nil; isContracted = false {
		if ranks = ranks[:0]; !isContracted {
			edges = c.contractEdges(edges, &buffer)
		}
		for _, e := range edges {
			best[e.a], best[e.b] = 0, 0
		}
		for _, e := range edges {
			rank := computeRank(e)
			ranks, best[e.a], best[e.b] = append(ranks, rank), max(best[e.a], rank), max(best[e.b], rank)
		}
		remaining := edges[:0]
		for i, e := range edges {
			switch {
			case best[e.a] == 0 || best[e.b] == 0: // A cluster without an edge above a half will never have one.
			case ranks[i] == best[e.a] && ranks[i] == best[e.b]:
				c.Merge(e.a, e.b)
			default:
				remaining = append(remaining, e)
			}
		}
		edges = remaining
	}
	return run.Err()
}

const (
	maxCoreRounds = 12 // Each round can double an entity.
	maxCorePairs  = 16 // This many pairs are scored between two cores.
)

// mergeCores merges adjacent clusters by a sample of the pairs between them.
func (c *Clusters) mergeCores(run *work.Run, graph *Graph, adjacent []edge) error {
	// Where entities are large, a cluster near another is more likely a part of it.
	meanSize := graph.MeanEntitySize
	if meanSize == 0 {
		meanSize = float64(c.Len()+graph.OmittedRecords) / float64(max(c.countClusters()+graph.OmittedEntities, 1))
	}
	minWeight := float32(max(0.5/meanSize, fitted.Values.MinMergeWeight))
	computeBonus := func(e edge) float32 { return max(float32(math.Log(meanSize)), c.computeSizeBonus(e)) }
	if graph.IsNeutral != nil {
		minWeight, computeBonus = 0.5, func(edge) float32 { return 0 }
	}
	lastGrowth := make([]int32, c.Len()) // This has the latest round in which each root grew.
	var buffer []edge
	for round := int32(1); round <= maxCoreRounds; round++ {
		adjacent = c.contractEdges(adjacent, &buffer)
		var edges []edge
		for _, e := range adjacent {
			if _, found := c.FindConflict(e.a, e.b); !found && max(lastGrowth[e.a], lastGrowth[e.b]) == round-1 {
				edges = append(edges, e)
			}
		}
		if len(edges) == 0 {
			break
		}
		members := c.listMembers(edges)
		err := run.ParallelFor(len(edges), 64, func(worker, lo, hi int) error {
			for i := lo; i < hi; i++ {
				edges[i].weight = c.sampleMeanWeight(graph, worker, members[edges[i].a], members[edges[i].b], computeBonus(edges[i]))
			}
			return nil
		})
		if err != nil {
			return err
		}
		edges = slices.DeleteFunc(edges, func(e edge) bool { return e.weight <= minWeight })
		slices.SortFunc(edges, func(x, y edge) int {
			return cmp.Or(cmp.Compare(y.weight, x.weight), cmp.Compare(x.getKey(), y.getKey()))
		})
		for _, e := range edges {
			small, large := e.a, e.b
			if len(members[small]) > len(members[large]) {
				small, large = large, small
			}
			// A cluster that has grown in this round may absorb only the smaller ones that clearly fit.
			if lastGrowth[small] < round && (lastGrowth[large] < round || e.weight > 0.5) && c.Merge(small, large) {
				lastGrowth[small], lastGrowth[large] = round, round
			}
		}
	}
	return nil
}

// computeSizeBonus returns the log-odds that a small cluster gains of being a fragment of a large one.
func (c *Clusters) computeSizeBonus(e edge) float32 {
	small, large := min(c.sizes[e.a], c.sizes[e.b]), max(c.sizes[e.a], c.sizes[e.b])
	if small == large {
		return 0
	}
	return float32(math.Log(float64(large) / float64(small)))
}

// listMembers returns the records of each cluster at the ends of edges, the heaviest first.
func (c *Clusters) listMembers(edges []edge) map[int32][]int32 {
	var buffer []int32
	members := make(map[int32][]int32, len(edges))
	for _, e := range edges {
		for _, root := range [2]int32{e.a, e.b} {
			if members[root] != nil {
				continue
			}
			start := len(buffer)
			buffer = append(buffer, root)
			for record := c.next[root]; record != root; record = c.next[record] {
				buffer = append(buffer, record)
			}
			slices.SortFunc(buffer[start:], func(a, b int32) int { return cmp.Or(int(c.weights[b]-c.weights[a]), int(a-b)) })
			members[root] = buffer[start:]
		}
	}
	return members
}

// sampleMeanWeight scores up to maxCorePairs pairs, spread evenly over the records a and b of two clusters.
func (c *Clusters) sampleMeanWeight(g *Graph, worker int, a, b []int32, bonus float32) float32 {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(b) == 1 && c.getPairWeight(a[0], b[0]) == 1 {
		return 0 // Average linkage has already judged an isolated pair.
	}
	count := min(len(a)*len(b), maxCorePairs)
	var sum, totalWeight float32
	for i := range count {
		x, y := a[i*len(a)/count], b[i%len(b)]
		if len(b) > count {
			y = b[i*len(b)/count]
		}
		if pair := (compare.Pair{A: x, B: y}); g.IsNeutral == nil || !g.IsNeutral(pair) {
			sum, totalWeight = sum+g.computeWeight(g.Score(worker, pair), bonus)*c.getPairWeight(x, y), totalWeight+c.getPairWeight(x, y)
		}
	}
	return sum / max(totalWeight, 1)
}
