package model

import (
	"cmp"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/refine"
	"kinjoin/engine/model/resolve"
	"kinjoin/engine/model/score"
	"kinjoin/engine/work"
)

// isRefinable reports whether the records are named by free text that is long enough to be worded in many ways.
// A stored model has decided about the length, whatever the current rows are like.
func (m *matcher) isRefinable() bool {
	const minMeanWords = 2.5
	name, entityType := m.prepared.FindField(field.ScopeName, 0), m.plan.schema.Entity
	return m.Right == nil && m.assignment == nil && m.plan.schema.IsTokenized && (entityType == entity.Generic || entityType == entity.Product) && name >= 0 &&
		m.prepared.Fields[name].Type == field.Text && (m.prepared.Fields[name].MeanWords >= minMeanWords || m.mergeModel != nil)
}

// newRefiner clusters the records under rules, and returns a refiner of the result.
func (m *matcher) newRefiner(rules *rules) (*refine.Refiner, *resolve.Clusters, error) {
	clusters, err := rules.buildClusters(m.prepared.Table)
	if err != nil {
		return nil, nil, err
	}
	refiner, err := m.refineFrom(clusters)
	return refiner, clusters, err
}

func (m *matcher) refineFrom(clusters *resolve.Clusters) (*refine.Refiner, error) {
	graph := &resolve.Graph{Pairs: m.candidates.Pairs, Scores: m.scores, Score: m.lookUpOrScorePair, Threshold: m.GetThreshold()}
	refiner := refine.New(m.run, m.prepared, m.markNewRecords())
	refiner.AreScoresCalibrated = m.model.HasLearnedFromKey()
	return refiner, refiner.Start(graph, clusters, m.mergeModel)
}

// lookUpOrScorePair is scorePair without the terms. Most pairs between small adjacent clusters are candidates, which have a score.
func (m *matcher) lookUpOrScorePair(worker int, pair compare.Pair) score.Score {
	if index, found := m.findCandidate(compare.NewPair(pair.A, pair.B)); found {
		return m.scores[index]
	}
	return m.scorePair(worker, pair)
}

// refineClusters clusters the records and then merges the clusters. It calls observe as refine.Refiner.Run does.
func (m *matcher) refineClusters(clusters *resolve.Clusters, observe func(*refine.Refiner, []refine.Candidate)) error {
	refiner, err := m.refineFrom(clusters)
	if err != nil {
		return err
	}
	if m.mergeModel == nil {
		m.mergeModel = refiner.NewModel()
	}
	return refiner.Run(m.mergeModel, m.GetThreshold(), func(candidates []refine.Candidate) { observe(refiner, candidates) })
}

// isRefined reports whether the run merges clusters. A stored model does so only if it was trained to.
func (m *matcher) isRefined() bool { return m.isRefinable() && (m.Model == nil || m.mergeModel != nil) }

// trainMergeModel sets m.mergeModel from the table and the labels.
func (m *matcher) trainMergeModel() error {
	// The labels must not yet constrain the clusters, or none would be left to learn from.
	input, unlabeled := *m.Input, *m.rules
	input.Labels, unlabeled.Input = nil, &input
	refiner, _, err := m.newRefiner(&unlabeled)
	if err != nil {
		return err
	}
	const maxLabelCount = 2000
	var labels []refine.Label
	for _, label := range m.Labels {
		if pair := compare.NewPair(m.prepared.RecordOf[label.A], m.prepared.RecordOf[label.B]); pair.A != pair.B {
			labels = append(labels, refine.Label{Pair: pair, IsMatch: label.IsMatch})
		}
	}
	if len(labels) > maxLabelCount { // A sample by hash does not depend on the order of the rows.
		computeHash := func(label refine.Label) uint64 { return group.Mix64(uint64(label.A)<<32 | uint64(label.B)) }
		slices.SortFunc(labels, func(x, y refine.Label) int { return cmp.Compare(computeHash(x), computeHash(y)) })
		labels = labels[:maxLabelCount]
	}
	if m.mergeModel = refiner.NewModel(); len(labels) > 0 {
		m.mergeModel, err = refiner.Learn(m.mergeModel, m.GetThreshold(), labels)
	}
	return err
}

// NewRefinement is for the program that fits the coefficients of package refine. It matches in up to that stage. It returns the
// record of each row, and a function that starts a new refinement; or nil if the stage does not apply.
func NewRefinement(run *work.Run, in Input) (recordOf []int32, start func() (*refine.Refiner, *resolve.Clusters, error), err error) {
	m, err := match(run, &in)
	if err != nil || !m.isRefined() {
		return nil, nil, err
	}
	return m.prepared.RecordOf, func() (*refine.Refiner, *resolve.Clusters, error) { return m.newRefiner(m.rules) }, nil
}
