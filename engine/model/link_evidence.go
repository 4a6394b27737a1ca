package model

import (
	"math"
	"slices"

	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/score"
	"kinjoin/engine/work"
)

// linkFeatures is what the sources as a whole say about a candidate.
type linkFeatures struct {
	compare.WordFeatures
	// density is the lower of the two records' mean cosines with their other candidates.
	density float32
}

const linkSettingName = "blend_of_link"

// getLinkCoefficients returns the coefficients of the stored model, or else the fitted ones. Those that a model lacks are zero.
func (m *matcher) getLinkCoefficients() (c fitted.LinkCoefficients) {
	if m.plan.stored == nil {
		return fitted.Values.Link
	}
	for i, coefficient := range c.Pointers() {
		*coefficient = float32(m.plan.stored.values[Setting{Name: linkSettingName, Item: fitted.LinkCoefficientNames[i]}])
	}
	return c
}

// appendLinkCoefficients appends the settings that getLinkCoefficients reads.
func (m *matcher) appendLinkCoefficients(settings []Setting) []Setting {
	c := m.getLinkCoefficients()
	for i, coefficient := range c.Pointers() {
		if m.plan.schema.IsTokenized && *coefficient != 0 {
			settings = append(settings, Setting{Name: linkSettingName, Item: fitted.LinkCoefficientNames[i], Value: parameter{single: coefficient}.get()})
		}
	}
	return settings
}

// computeLinkFeatures learns the retention of words from the clearest matches, and sets a.features.
func (a *assignment) computeLinkFeatures() error {
	if err := a.computeScores(); err != nil {
		return err
	}
	return a.compareWords(a.findClearMatches())
}

// compareWords sets a.features, with the retention of words that matches show.
func (a *assignment) compareWords(matches []compare.WeightedPair) error {
	a.run.SetStage("comparing words")
	retention, err := a.prepared.EstimateRetention(a.run, matches)
	if err != nil {
		return err
	}
	a.features = make([]linkFeatures, a.candidates.Len())
	for _, g := range a.graphs {
		a.computeDensities(g)
	}
	comparers := work.PerWorker(a.run, retention.NewComparer)
	return a.run.ParallelFor(len(a.features), pairGrain, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			a.features[i].WordFeatures = comparers[worker].Compare(a.candidates.Pairs[i], a.candidates.Agreements(i))
		}
		return nil
	})
}

// findClearMatches returns the pairs that are the best of both their records, weighted by their margin over the second best.
func (a *assignment) findClearMatches() (matches []compare.WeightedPair) {
	const fullWeightMargin = 2
	isUsed := make([]bool, a.prepared.Len())
	for _, g := range a.graphs {
		a.loadScores(g)
		for pair, margin := range g.ComputeMargins() {
			i := int(g.candidates[pair])
			if records := a.candidates.Pairs[i]; margin > 0 && !isUsed[records.A] && !isUsed[records.B] {
				isUsed[records.A], isUsed[records.B] = true, true
				matches = append(matches, compare.WeightedPair{Pair: records, Agreements: a.candidates.Agreements(i), Weight: min(margin/fullWeightMargin, 1)})
			}
		}
	}
	return matches
}

// computeDensities sets the density of the pairs of g. Among many similar records, a high cosine is less evidence.
func (a *assignment) computeDensities(g *sourcePair) {
	const neighborCount = 4
	var densities [2][]float32
	for side := range densities {
		highest := make([][1 + neighborCount]float32, len(g.Copies[side])) // Each is in ascending order.
		for pair, i := range g.candidates {
			if cosines := &highest[g.Pairs[pair][side]]; a.candidates.Features[i].Cosine > cosines[0] {
				cosines[0] = a.candidates.Features[i].Cosine
				slices.Sort(cosines[:])
			}
		}
		densities[side] = make([]float32, len(highest))
		for record := range highest {
			for _, cosine := range highest[record][:neighborCount] {
				densities[side][record] += cosine / neighborCount
			}
		}
	}
	for pair, i := range g.candidates {
		// The other candidates of the match of a lone query are unknown.
		if a.features[i].density = densities[0][g.Pairs[pair][0]]; !a.hasOneQuery {
			a.features[i].density = min(a.features[i].density, densities[1][g.Pairs[pair][1]])
		}
	}
}

// weighWords returns the log-odds that the words of a pair add, or 0 if it has no link features.
func (m *matcher) weighWords(pair compare.Pair) float32 {
	if a := m.assignment; a != nil && a.features != nil {
		if i, found := m.findCandidate(pair); found {
			return a.features[i].weighWords(&a.coefficients)
		}
	}
	return 0
}

func (f *linkFeatures) weighWords(c *fitted.LinkCoefficients) float32 {
	return c.Shared*f.Shared + c.Containment*f.Containment + c.RareCode*f.RareCode + c.Identifier*f.Identifier - c.Omitted*f.Omitted - c.Replaced*f.Replaced
}

// computeLinkScores applies a.scorer and the link features to every candidate.
func (a *assignment) computeLinkScores() error {
	if a.features == nil {
		return a.computeScores()
	}
	c := &a.coefficients
	return a.run.ParallelFor(len(a.scores), pairGrain, func(worker, lo, hi int) error {
		terms := &a.workspaces[worker].terms
		for i := lo; i < hi; i++ {
			base, features := a.scorer.Score(a.candidates.At(i), terms), &a.features[i]
			logOdds := base.LogOdds - terms.Classes - terms.Labels + features.weighWords(c) - c.Density*features.density
			if terms.Classes != 0 { // The features are evidence against a random pair, and none against a non-match class.
				logOdds = -float32(math.Log(math.Exp(-float64(logOdds)) + float64(terms.SumClassOdds())))
			}
			a.scores[i] = score.Score{LogOdds: logOdds + terms.Labels, Contradiction: base.Contradiction}
		}
		return nil
	})
}
