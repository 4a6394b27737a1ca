package score

import (
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

const (
	maxTrainingPairs = 60_000
	// maxIterations is small because the priors make expectation maximization converge quickly.
	maxIterations = 5
	// convergenceTolerance is the relative change in the number of matches below which training stops early.
	convergenceTolerance = 0.001
	// priorPairs is the number of pairs that a prior distribution counts as, at least.
	priorPairs = 20
	// A pair starts as a match above initialMatchCosine, and may start in a non-match class above initialClassCosine.
	initialMatchCosine, initialClassCosine = 0.5, 0.3
)

// Candidates holds the compared candidate pairs of a table. It is immutable.
type Candidates struct {
	*compare.Vectors
	// BestCosines has the highest cosine among the candidates of each record.
	BestCosines []float32
	// SampleScale is not 0 if the pairs are only those that SampleCandidates selected, and is then its scale.
	SampleScale float64
}

// NewCandidates returns the candidates with the given vectors among recordCount records.
func NewCandidates(vectors *compare.Vectors, recordCount int) *Candidates {
	best := make([]float32, recordCount)
	for i, pair := range vectors.Pairs {
		cosine := vectors.Features[i].Cosine
		best[pair.A], best[pair.B] = max(best[pair.A], cosine), max(best[pair.B], cosine)
	}
	return &Candidates{Vectors: vectors, BestCosines: best}
}

// At returns the observation of the candidate at index.
func (c *Candidates) At(index int) Observation {
	return c.Observe(c.Pairs[index], c.Features[index], c.Agreements(index))
}

// Observe returns the observation of any compared pair.
func (c *Candidates) Observe(pair compare.Pair, features compare.Features, agreements []compare.Agreement) Observation {
	return Observation{agreements, features, ComputeMargin(features.Cosine, c.BestCosines[pair.A], c.BestCosines[pair.B])}
}

// ComputeMargin returns Observation.Margin, given the cosine of a pair and the best ones of its records.
func ComputeMargin(cosine, bestA, bestB float32) float32 { return max(0, min(bestA, bestB)-cosine) }

// TrainingPair is a candidate that stands for Weight candidates.
type TrainingPair struct {
	Observation
	Weight float64
}

// SampleCandidates returns the indexes of the pairs to train on among count candidates, and the number of candidates that each
// stands for. The candidates are those from firstIndex on, among totalCount in the whole table.
func SampleCandidates(firstIndex, count, totalCount int) (indexes []int32, scale float64) {
	scale = max(1, float64(totalCount)/maxTrainingPairs)
	for i := range count {
		if float64(group.Mix64(uint64(firstIndex+i))>>11)/(1<<53)*scale < 1 {
			indexes = append(indexes, int32(i))
		}
	}
	return indexes, scale
}

// Sample returns the pairs to train on. getWeight returns the number of pairs for which blocking kept one.
func (c *Candidates) Sample(getWeight func(compare.Pair) float64) (pairs []TrainingPair) {
	indexes, scale := SampleCandidates(0, c.Len(), c.Len())
	if c.SampleScale != 0 {
		indexes, scale = group.ListIndexes(c.Len()), c.SampleScale
	}
	for _, i := range indexes {
		pairs = append(pairs, TrainingPair{c.At(int(i)), scale * getWeight(c.Pairs[i])})
	}
	return pairs
}

// expectedCounts sums, over pairs, the probability of each explanation of them.
type expectedCounts struct {
	matchPairs float64
	classPairs [entity.MaxClassCount]float64
	// These have the levels of each field among matches, in the base class, and among matches with different streets.
	match, class, moved []Distribution
	street, family      int
}

func newExpectedCounts(t *table.Table) *expectedCounts {
	width := len(t.Fields)
	return &expectedCounts{
		match: make([]Distribution, width), class: make([]Distribution, width), moved: make([]Distribution, width),
		street: t.FindField(field.ScopeStreet, 0), family: t.FindField(field.ScopeFamily, 0),
	}
}

// add counts a pair as matchWeight matches, and as classScale times its classOdds pairs of each class.
func (e *expectedCounts) add(agreements []compare.Agreement, matchWeight, classScale float64, classOdds [entity.MaxClassCount]float32) {
	hasMoved := differsAt(agreements, e.street)
	if hasMoved && differsAt(agreements, e.family) { // Mere neighbors would blur what a household looks like.
		classOdds[0] = 0
	}
	e.matchPairs += matchWeight
	for k, odds := range classOdds {
		e.classPairs[k] += classScale * float64(odds)
	}
	for f, agreement := range agreements {
		if agreement.Level != field.Missing {
			e.match[f][agreement.Level] += matchWeight
			e.class[f][agreement.Level] += classScale * float64(classOdds[0])
			if hasMoved {
				e.moved[f][agreement.Level] += matchWeight
			}
		}
	}
}

// merge adds other, with its matches multiplied by matchScale.
func (e *expectedCounts) merge(other *expectedCounts, matchScale float64) {
	e.matchPairs += matchScale * other.matchPairs
	for k, pairs := range other.classPairs {
		e.classPairs[k] += pairs
	}
	for f := range e.match {
		for level := range field.LevelCount {
			e.match[f][level] += matchScale * other.match[f][level]
			e.class[f][level] += other.class[f][level]
			e.moved[f][level] += matchScale * other.moved[f][level]
		}
	}
}

// A trainer holds the inputs of Train.
type trainer struct {
	run        *work.Run
	table      *table.Table
	pairs      []TrainingPair
	population Population
	// isMFixed is true if m stays at its prior.
	isMFixed bool
}

// Train estimates a model by expectation maximization from pairs and from random pairs. areAcrossSources is true if all of them join two sources.
func Train(run *work.Run, t *table.Table, pairs []TrainingPair, random []Observation, population Population, areAcrossSources bool) (*Model, error) {
	run.SetStage("training")
	// Two sources word free text in their own ways, and m would learn that as error.
	r := &trainer{run, t, pairs, population, areAcrossSources && t.Schema.IsTokenized}
	m := NewModel(t.Fields, t.Schema.IsTokenized)
	if m.SimilarityDiscount = fitted.Values.SimilarityDiscount; t.HasOnePairedField() && !areAcrossSources {
		m.SimilarityDiscount = fitted.Values.LoneNameDiscount
	}
	random = slices.DeleteFunc(slices.Clone(random), func(pair Observation) bool { return pair.Cosine >= initialMatchCosine })
	m.estimateU(t, random)
	if !t.HasScope(field.ScopeName) {
		m.trustMailboxes(t)
	}
	r.maximize(m, newExpectedCounts(t))
	for iteration := 0; iteration == 0 || iteration <= maxIterations && !r.isMFixed; iteration++ {
		if iteration > 0 && iteration%2 == 0 {
			if kept := removeLikelyMatches(random, m.NewScorer(t, population)); len(kept) < len(random) {
				random = kept
				m.estimateU(t, random)
			}
		}
		counts, err := r.expect(m.NewScorer(t, population), iteration == 0)
		if err != nil {
			return nil, err
		}
		previous := m.MatchesPerRecord
		if r.maximize(m, counts); iteration >= 2 && math.Abs(m.MatchesPerRecord/previous-1) < convergenceTolerance {
			break
		}
	}
	if key := t.FindKey(); key >= 0 {
		m.NewScorer(t, population).learnFromKey(key, pairs, random)
	}
	return m, nil
}

// trustMailboxes lets an equal email address identify a person, for pairs that have no name to compare.
func (m *Model) trustMailboxes(t *table.Table) {
	for f := range t.Fields {
		if t.Schema.Entity == entity.Person && t.Fields[f].Scope == field.ScopeMailbox {
			m.Fields[f].ExactBonus = fitted.Values.MailboxWeight
		}
	}
}

// ConvertToLink returns about the model that Train would give for pairs across sources of t, which is tokenized. It keeps the u of m.
func (m *Model) ConvertToLink(t *table.Table) *Model {
	link := new(*m)
	link.Fields, link.SimilarityDiscount = slices.Clone(m.Fields), fitted.Values.SimilarityDiscount
	(&trainer{table: t, isMFixed: true}).maximize(link, newExpectedCounts(t))
	return link
}

// expect counts the pairs by their probabilities. The initial step has no weights to go by, and uses the cosine
// and the prior odds of the classes. Each chunk has its own counts, so that the sums do not depend on the threads.
func (r *trainer) expect(scorer *Scorer, isInitial bool) (*expectedCounts, error) {
	const grain = 1 << 12
	// A pair that agrees in one field alone teaches nothing: it may be a match with every other field wrong, or two cities with one name.
	minSupportingFields := min(len(r.table.Fields), 2)
	name := -1
	if r.table.Schema.IsTokenized && !r.table.HasOnePairedField() {
		name = r.table.FindField(field.ScopeName, 0)
	}
	// The second counts of a chunk are of the pairs whose names differ.
	chunks := make([][2]*expectedCounts, (len(r.pairs)+grain-1)/grain)
	err := r.run.ParallelFor(len(r.pairs), grain, func(_, lo, hi int) error {
		chunk := [2]*expectedCounts{newExpectedCounts(r.table), newExpectedCounts(r.table)}
		var terms Terms
		for _, pair := range r.pairs[lo:hi] {
			counts := chunk[0]
			if differsAt(pair.Agreements, name) {
				counts = chunk[1]
			}
			if isInitial {
				classOdds := scorer.computeClassOdds(pair.Agreements, &terms)
				if scale := pair.Weight / float64(1+classOdds); classOdds > 1 && pair.Cosine > initialClassCosine {
					counts.add(pair.Agreements, 0, scale, terms.ClassOdds)
				} else if pair.Cosine > initialMatchCosine {
					counts.add(pair.Agreements, scale, scale, terms.ClassOdds)
				}
			} else if weight := pair.Weight * float64(Probability(scorer.Score(pair.Observation, &terms).LogOdds)); scorer.countSupportingFields(pair.Agreements, &terms) >= minSupportingFields {
				counts.add(pair.Agreements, weight, weight, terms.ClassOdds)
			}
		}
		chunks[lo/grain] = chunk
		return nil
	})
	if err != nil {
		return nil, err
	}
	total, differing := newExpectedCounts(r.table), newExpectedCounts(r.table)
	for _, chunk := range chunks {
		total.merge(chunk[0], 1)
		differing.merge(chunk[1], 1)
	}
	total.merge(differing, min(1, maxDifferingNameRatio*(total.matchPairs+1)/(differing.matchPairs+1e-9)))
	return total, nil
}

// countSupportingFields counts the fields that speak for the pair that was scored last. One with an exact bonus counts twice.
// Similar amounts count even without weight, as prices in a narrow range have none.
func (s *Scorer) countSupportingFields(agreements []compare.Agreement, terms *Terms) (count int) {
	for f, weight := range terms.Fields {
		if level := agreements[f].Level; weight > 0 && level == field.Exact && s.fields[f].exactBonus > 0 {
			count += 2
		} else if weight > 0 && !level.Differs() || s.fields[f].isAmount && level.Agrees() {
			count++
		}
	}
	return count
}

// maximize updates m from counts. A strong prior holds the m probabilities near those of typical matches. Left
// free, they would make matches of whichever pairs are most alike in a table without duplicates.
func (r *trainer) maximize(m *Model, counts *expectedCounts) {
	t := r.table
	m.MatchesPerRecord = (counts.matchPairs + 1) / max(r.population.Records, 1)
	pseudocount := fitted.Values.FieldPseudocount
	if t.Schema.IsTokenized {
		pseudocount = fitted.Values.TokenPseudocount
	}
	for f := range m.Fields {
		current, learned := &t.Fields[f], &m.Fields[f]
		const minCoarseCollision = 0.1
		prior := SpreadGrades(matchPrior, current.Levels())
		if current.Scope.In(t.Schema.Entity.Stable) && !t.HasOnePairedField() {
			prior = SpreadGrades(stablePrior, current.Levels())
		} else if isCoarse := current.CollisionProbability > minCoarseCollision && !t.Schema.IsTokenized; isCoarse || current.Scope == field.ScopeContext && !current.Type.HasWords && !r.isMFixed {
			prior = prior.mix(learned.U, 0.5) // The field may as well say when or where the row was entered.
		}
		if learned.M = prior; !r.isMFixed && len(m.Fields) > 1 { // A single field cannot be evidence about itself.
			learned.M = counts.match[f].smooth(prior, priorPairs+pseudocount*float64(current.FilledCount))
		}
		updateClassDistribution(&t.Schema.Entity.Classes[0], current, learned, counts.class[f], counts.matchPairs)
		const movingScopes = field.ScopeStreet | field.ScopeUnit | field.ScopeArea | field.ScopeContext
		if counts.street >= 0 && f != counts.street && current.Scope.In(movingScopes) && !t.Schema.IsTokenized {
			learned.MoveRate = (counts.moved[f].Sum(field.Level.Differs) + 1) / (counts.moved[f].Sum(nil) + 2)
		}
	}
	m.updateClassOdds(t, counts)
}
