package refine

import (
	"slices"

	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/resolve"
	"kinjoin/engine/model/score"
)

// buildCoreGraph returns r.graph with lower scores for the pairs that are better judged between clusters: those in which each record
// has a recurring word that the other lacks and, if model is not nil, those that differ in the words that labels found telling.
func (r *Refiner) buildCoreGraph(model *Model) (*resolve.Graph, error) {
	margin := float32(fitted.Values.CoreMargin)
	if !r.hasOneField {
		margin = float32(fitted.Values.MultipleFieldMargin)
	}
	adjust := func(worker int, pair compare.Pair, s score.Score) score.Score {
		const minRelevantLogOdds = -6 // This is relative to the threshold.
		if s.LogOdds < r.graph.Threshold+minRelevantLogOdds {
			return s
		}
		c, logOdds := r.comparers[worker], s.LogOdds
		if c.alignTerms(&r.records[pair.A], &r.records[pair.B]); c.hasOwnWord(0) && c.hasOwnWord(1) {
			s.LogOdds -= margin
			// A product with one word replaced waits until the table has shown whether it is a catalog.
			if r.isProduct && c.hasFewOwnNameWords(0) && c.hasFewOwnNameWords(1) && !c.sharesModelNumber() {
				s.LogOdds -= 2 * margin
			}
			// Two model numbers must outweigh the bonus that a fragment gets for joining a large cluster, too.
			isModelNumber := func(t termAmount) bool { return t.kind == codeTerm && t.prominence > 0.5 }
			if slices.ContainsFunc(c.unshared[0], isModelNumber) && slices.ContainsFunc(c.unshared[1], isModelNumber) && !slices.ContainsFunc(c.shared, isModelNumber) {
				s.LogOdds -= 2 * margin
			}
		}
		const maxCalibratedMargin = 2.5
		if r.AreScoresCalibrated {
			s.LogOdds = max(s.LogOdds, logOdds-maxCalibratedMargin)
		}
		if model != nil {
			const scale = 2 // The adjustments are on the scale of the clusters' scores, which are less extreme.
			s.LogOdds += scale * min(model.sumAdjustments(c), 0)
		}
		return s
	}
	adjusted := *r.graph
	adjusted.Scores = make([]score.Score, len(adjusted.Pairs))
	adjusted.Score = func(worker int, pair compare.Pair) score.Score {
		return adjust(worker, pair, r.graph.Score(worker, pair))
	}
	return &adjusted, r.run.ParallelFor(len(adjusted.Pairs), grain, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			adjusted.Scores[i] = adjust(worker, adjusted.Pairs[i], r.graph.Scores[i])
		}
		return nil
	})
}

// hasOwnWord reports whether a side of the latest pair has a recurring word that the other side lacks, even with a typo.
func (c *profileComparer) hasOwnWord(side int) bool {
	return slices.ContainsFunc(c.unshared[side], func(t termAmount) bool {
		return t.tableRecordCount > 1 && !slices.ContainsFunc(c.unshared[1-side], func(other termAmount) bool {
			return compare.MayBeOneWord(&c.edits, t.word, other.word)
		})
	})
}

// hasFewOwnNameWords reports whether a side of the latest pair has few words that the other lacks, and a recurring word of the name among them.
func (c *profileComparer) hasFewOwnNameWords(side int) bool {
	return len(c.unshared[side]) <= maxUnsharedWords*c.termsPerWord &&
		slices.ContainsFunc(c.unshared[side], func(t termAmount) bool { return t.kind == wordTerm && t.prominence > 0 && t.tableRecordCount > 1 })
}
