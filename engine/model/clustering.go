package model

import (
	"slices"

	"kinjoin/engine/group"
	"kinjoin/engine/model/refine"
	"kinjoin/engine/model/resolve"
	"kinjoin/engine/model/table"
)

// A clustering has, for each record, its entity and the log-odds of its best match inside and outside that entity.
type clustering struct {
	entity          []int32
	inside, outside []float32
}

// newClustering returns a clustering without entities, in which the records that the rules have joined in clusters are certain matches.
func newClustering(clusters *resolve.Clusters) *clustering {
	n := clusters.Len()
	c := &clustering{inside: slices.Repeat([]float32{-certainLogOdds}, n), outside: slices.Repeat([]float32{-certainLogOdds}, n)}
	for record := range int32(n) {
		if root := clusters.Root(record); root != record {
			c.inside[record], c.inside[root] = certainLogOdds, certainLogOdds
		}
	}
	return c
}

// mergeHistory has the candidates that a refinement merged, and those of its last round. It is empty without a refinement.
type mergeHistory struct{ merged, last []refine.Candidate }

func (m *matcher) cluster() (*clustering, error) { return m.clusterObserving(nil) }

// clusterObserving is cluster, and calls observe, if that is not nil, in each round of a refinement.
func (m *matcher) clusterObserving(observe func(*refine.Refiner, []refine.Candidate)) (*clustering, error) {
	table.CollectGarbage(m.prepared.Len())
	clusters, err := m.rules.buildClusters(m.prepared.Table)
	if err != nil {
		return nil, err
	}
	result := newClustering(clusters)
	if scored := m.getScoredPart(); scored != nil {
		result.outside = slices.Clone(scored.WeakLogOdds)
	}
	graph, err := m.buildGraph(clusters)
	if err != nil {
		return nil, err
	}
	var history mergeHistory
	if m.isRefined() {
		err = m.refineClusters(clusters, func(refiner *refine.Refiner, candidates []refine.Candidate) {
			for _, c := range candidates {
				if c.IsMerged {
					history.merged = append(history.merged, c)
				}
			}
			if history.last = candidates; observe != nil {
				observe(refiner, candidates)
			}
		})
	} else {
		err = resolve.Cluster(m.run, graph, clusters)
	}
	if err != nil {
		return nil, err
	}
	result.entity = m.listEntities(clusters)
	m.recordBestMatches(result, clusters, graph, history)
	return result, nil
}

// buildGraph returns the scored pairs to cluster. clusters has what the rules alone have joined.
func (m *matcher) buildGraph(clusters *resolve.Clusters) (graph *resolve.Graph, err error) {
	graph = &resolve.Graph{Pairs: m.candidates.Pairs, Scores: m.scores, Score: m.scorePair, Threshold: m.GetThreshold()}
	if m.restriction != nil {
		graph.OmittedRecords, graph.OmittedEntities = m.prepared.Population-clusters.Len(), m.restriction.omittedEntities
	}
	if scored := m.getScoredPart(); scored != nil {
		graph.MeanEntitySize, graph.Indexes = scored.MeanEntitySize, m.prepared.Indexes
	} else if m.isSeparable() && m.Frequencies != nil {
		graph.MeanEntitySize = m.model.EstimateMeanEntitySize()
	} else if m.isSeparable() {
		graph.MeanEntitySize, err = graph.EstimateMeanSize(m.run, clusters)
	}
	if err == nil && m.assignment != nil {
		err = m.assignment.addCopies(graph)
	}
	return graph, err
}

// listEntities returns the first record of each record's entity. Input.Entities, if set, overrides clusters.
func (m *matcher) listEntities(clusters *resolve.Clusters) []int32 {
	if m.Entities != nil {
		firstRecords := make([]int32, m.RowCount)
		for record, row := range slices.Backward(m.prepared.FirstRow) {
			firstRecords[m.Entities[row]] = int32(record)
		}
		return group.Gather(firstRecords, group.Gather(m.Entities, m.prepared.FirstRow))
	}
	roots := make([]int32, clusters.Len())
	for record := range roots {
		roots[record] = clusters.Root(int32(record))
	}
	return roots
}

// recordBestMatches raises c.inside and c.outside to the log-odds of the merges and the pairs of each record.
func (m *matcher) recordBestMatches(c *clustering, clusters *resolve.Clusters, graph *resolve.Graph, history mergeHistory) {
	raise := func(best []float32, a, b int32, logOdds float32) {
		best[a], best[b] = max(best[a], logOdds), max(best[b], logOdds)
	}
	for _, merge := range history.merged {
		// A singleton has no other match in its entity. The root of a larger cluster keeps its own if that is better.
		if c.entity[merge.A] == c.entity[merge.B] { // A rule may have prevented the merge.
			raise(c.inside, merge.A, merge.B, merge.LogOdds)
		}
	}
	for _, candidate := range history.last {
		if _, isForbidden := clusters.FindConflict(candidate.A, candidate.B); !isForbidden && c.entity[candidate.A] != c.entity[candidate.B] {
			raise(c.outside, candidate.A, candidate.B, candidate.LogOdds)
		}
	}
	for i, pair := range graph.Pairs {
		if c.entity[pair.A] == c.entity[pair.B] {
			raise(c.inside, pair.A, pair.B, graph.Scores[i].LogOdds)
		} else if _, isForbidden := clusters.FindConflict(pair.A, pair.B); history.last == nil && (!isForbidden || m.isWeak(graph.Scores[i])) {
			raise(c.outside, pair.A, pair.B, graph.Scores[i].LogOdds)
		}
	}
}
