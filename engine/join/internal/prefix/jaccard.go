package prefix

import (
	"math"

	"kinjoin/engine/join/internal/jaccard"
	"kinjoin/engine/join/internal/sketch"
	"kinjoin/engine/join/internal/smallset"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tokenize"
)

// jaccardMetric implements metric for the Jaccard similarity of n-gram sets.
type jaccardMetric struct {
	*jaccard.Verifier
	config tokenize.Config
}

// NewJaccardSearch returns the search for a task whose metric is Jaccard.
func NewJaccardSearch(t *task.Task) *Search {
	return &Search{task: t, metric: &jaccardMetric{jaccard.NewVerifier(t), tokenize.NewConfig(&t.Options)}}
}

func (m *jaccardMetric) tokenizerConfig() tokenize.Config { return m.config }

func (m *jaccardMetric) keySize(_ string, gramCount int) int { return gramCount }

func (m *jaccardMetric) computeBounds(size int) bounds {
	maxDifference := m.MaxDifference(size)
	tolerance := sketch.NewTolerance(maxDifference)
	if m.AcceptsDisjointSets() {
		return bounds{maxMissing: size, maxMissingAsProbe: size, maxTargetSize: math.MaxUint32, probeTolerance: tolerance, targetTolerance: tolerance}
	}
	return bounds{
		maxMissing:        int(float64(size) * (1 - m.MinSimilarity)),
		maxMissingAsProbe: int(maxDifference),
		maxTargetSize:     float64(size) / m.MinSimilarity,
		sizePerMissing:    (1 + m.MinSimilarity) / m.MinSimilarity,
		probeTolerance:    tolerance,
		targetTolerance:   tolerance,
	}
}

func (m *jaccardMetric) auxWordCount() int { return 0 }

func (m *jaccardMetric) writeAux(int, string, []uint64) {}

func (m *jaccardMetric) verify(worker int, r *records, candidates []candidate, out *task.Collector) error {
	tolerancePerGram := m.MaxDifference(1 << sketch.ToleranceShift)
	for _, c := range candidates {
		left, right := r.header(c.left.record), r.header(c.right.record)
		isSaturated := sketch.IsSaturated(r.sketchWords, sketch.Tolerance(float64(left.size+right.size)*tolerancePerGram))
		if out.CanSkip(left.key) || isSaturated && !m.MayMatch(worker, left.key, right.key) || !r.isCanonical(c) {
			continue
		}
		var overlap int
		if left.hasHashedTokens && right.hasHashedTokens {
			overlap, _ = m.CountOverlap(worker, left.key, right.key)
		} else {
			overlap = smallset.CountCommon(r.tokens(c.left.record), r.tokens(c.right.record))
		}
		if similarity, distance, isMatch := m.Score(overlap, int(left.size+right.size)); isMatch {
			if err := out.Add(worker, left.key, right.key, similarity, distance); err != nil {
				return err
			}
		}
	}
	return nil
}
