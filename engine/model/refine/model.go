package refine

import (
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/score"
)

// Model scores pairs of clusters.
type Model struct {
	Coefficients Features
	Context
	// Adjustments has what labels taught about single words and shapes, by the keys of forEachIndicator.
	Adjustments map[uint64]float32
}

// Context describes how the records of a table repeat. The more of them do, and the more loosely they are
// worded, the more likely two similar clusters are one entity.
type Context struct {
	// EntitySize is the mean over the records of ln of the size of their cluster.
	EntitySize float32
	// Ambiguity is about the number of pairs with uncertain scores for each pair that matches.
	Ambiguity float32
	// MatchedFraction is the fraction of the records that have a match by the score of a pair.
	MatchedFraction float32
	// Cohesion is the mean overlap of two records of one cluster.
	Cohesion float32
	// VariantFraction is the fraction of the clusters that have a neighbor with just one word replaced.
	VariantFraction float32
}

// NewModel returns the fitted model, with the context of the current clusters.
func (r *Refiner) NewModel() *Model {
	m := &Model{}
	for i, name := range FeatureNames {
		m.Coefficients[i] = fitted.MergeCoefficients[name]
	}
	var logSizes, cohesion, clusteredCount, uncertainPairs, matchingPairs, matchedCount float64
	for _, p := range r.profiles {
		if size := float64(p.size); size > 1 {
			logSizes, cohesion, clusteredCount = logSizes+size*float64(ln(float32(size))), cohesion+size*float64(p.cohesion), clusteredCount+size
		}
	}
	isMatched := make([]bool, len(r.profiles))
	for i, pair := range r.graph.Pairs {
		probability := float64(score.Probability(r.graph.Scores[i].LogOdds))
		uncertainPairs, matchingPairs = uncertainPairs+4*probability*(1-probability), matchingPairs+probability
		for _, record := range [2]int32{pair.A, pair.B} {
			if probability > 0.5 && !isMatched[record] {
				isMatched[record], matchedCount = true, matchedCount+1
			}
		}
	}
	const unseenRecords, priorPairsPerRecord = 20, 0.1
	recordCount := float64(len(r.profiles) + unseenRecords)
	m.Context = Context{
		EntitySize: float32(logSizes / recordCount), Ambiguity: float32(uncertainPairs / (matchingPairs + priorPairsPerRecord*recordCount)),
		MatchedFraction: float32(matchedCount / recordCount), Cohesion: float32((cohesion + 1) / (clusteredCount + 1)),
		VariantFraction: r.measureVariantFraction(),
	}
	return m
}

// setContextFeatures sets the features of the clusters a and b, which comparer compared last, that depend on the context.
func (c *Context) setContextFeatures(comparer *profileComparer, a, b *profile, f *Features) {
	estimateCohesion := func(p *profile) float32 { return (float32(p.size-1)*p.cohesion + c.Cohesion) / float32(p.size) }
	f[minCohesion] = min(estimateCohesion(a), estimateCohesion(b))
	// The uncertain pairs of a catalog are its variants, and no sign of loosely worded entities.
	const maxCatalogAmbiguity, catalogFraction, slope = 0.2, 0.5, 4
	ambiguity := c.Ambiguity
	if limit := maxCatalogAmbiguity + slope*max(0, catalogFraction-c.VariantFraction); ambiguity > limit && (!comparer.hasOneField || !comparer.sharesModelNumber()) {
		ambiguity = limit
	}
	f[entitySize], f[logAmbiguity], f[logMatchedFraction] = c.EntitySize, ln(ambiguity+0.02), ln(c.MatchedFraction+0.002)
}

// computeLogOdds returns the log-odds that the pair that comparer compared last, which has the features f, is one entity.
func (m *Model) computeLogOdds(comparer *profileComparer, f *Features) float32 {
	logOdds := -f.computePenalty(comparer.hasOneField) - m.computeVariantPenalty(comparer)
	for i, value := range f {
		logOdds += m.Coefficients[i] * value
	}
	return logOdds + m.sumAdjustments(comparer)
}

func (m *Model) sumAdjustments(comparer *profileComparer) (sum float32) {
	if len(m.Adjustments) > 0 {
		comparer.forEachIndicator(func(key uint64, value float32) { sum += m.Adjustments[key] * value })
	}
	return sum
}
