package score

import (
	"cmp"
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
)

// Scorer applies a model to the pairs of one table. It is immutable and safe for concurrent use.
type Scorer struct {
	model        *Model
	coefficients fitted.Coefficients
	fields       []fieldScorer
	prior        float32 // This is the log-odds that a random pair matches.
	// These are the indexes of the fullest field of each scope, or -1.
	street, mailbox int
	names           []int // These are the fields that name the entity.
	classes         []entity.Class
	classLogOdds    [entity.MaxClassCount]float32

	hasKey bool // See useKey.

	contradictionTotal, contradictionNegative float32
}

type fieldScorer struct {
	scope               field.Scope
	isAmount            bool
	weights, keyWeights [field.LevelCount + 1]float32
	// limits plus the value's IDF is the highest weight of each level. That of an exact match is ln(m), since its u depends on the value.
	limits      [field.LevelCount + 1]float32
	exactBonus  float32
	moveWeight  float32                                             // This is the lowest weight where the street differs.
	lifts       []lift                                              // These are in descending order of amount.
	classRatios [field.LevelCount + 1][entity.MaxClassCount]float32 // These are ln(P(level | class) / m).
}

type lift struct {
	field  int
	amount float32
}

// Population is the size of a search: its records, and all the pairs that it stands for.
type Population struct{ Records, Pairs float64 }

// NewScorer returns a scorer for the pairs of t in population.
func (m *Model) NewScorer(t *table.Table, population Population) *Scorer {
	pairsPerRecord := population.Pairs/max(population.Records, 1) + table.UnseenRecords/2
	s := m.newScorer(t, m.Coefficients, min(m.MatchesPerRecord/pairsPerRecord, maxPrior))
	if key := t.FindKey(); key >= 0 && m.HasLearnedFromKey() {
		s.useKey(key)
	}
	return s
}

// NewAssignmentScorer returns a scorer for pairs that will compete, among sourceSize records.
func (m *Model) NewAssignmentScorer(t *table.Table, sourceSize float64) *Scorer {
	return m.newScorer(t, m.Assignment, 1/sourceSize)
}

// NewSearchScorer returns a scorer for the pairs of a query and a record of t. A query is as likely as not to
// have a match, however few duplicates t has, and it has as many look-alikes as a record of t.
func (m *Model) NewSearchScorer(t *table.Table) *Scorer {
	const minMatchesPerRecord = 0.25 // Each match has two records.
	searched, n := *m, float64(t.Population)
	searched.MatchesPerRecord = max(m.MatchesPerRecord, minMatchesPerRecord)
	for k := range searched.ClassOdds { // See updateClassOdds.
		searched.ClassOdds[k] *= (m.MatchesPerRecord*n + priorPairs/2) / (searched.MatchesPerRecord*n + priorPairs/2)
	}
	if !slices.ContainsFunc(t.Fields, func(f table.Field) bool { return f.Scope == field.ScopeName && !f.IsUnpaired }) {
		searched.Fields = slices.Clone(m.Fields)
		searched.trustMailboxes(t)
	}
	return searched.NewScorer(t, Population{n, n * (n - 1) / 2})
}

// EstimateMeanEntitySize returns the mean number of records in an entity, if their sizes have a geometric distribution.
func (m *Model) EstimateMeanEntitySize() float64 { return 1 + m.MatchesPerRecord }

func (m *Model) newScorer(t *table.Table, coefficients fitted.Coefficients, prior float64) *Scorer {
	s := &Scorer{
		model: m, coefficients: coefficients, prior: ln(prior), fields: make([]fieldScorer, len(m.Fields)),
		street: t.FindField(field.ScopeStreet, 0), mailbox: t.FindField(field.ScopeMailbox, 0),
		contradictionTotal: float32(fitted.Values.ContradictionTotal), contradictionNegative: float32(fitted.Values.ContradictionNegative),
	}
	for f := range m.Fields {
		learned, scorer := &m.Fields[f], &s.fields[f]
		if t.Fields[f].Scope.In(field.ScopeName|field.ScopeFamily) && t.Schema.Entity == entity.Person {
			s.names = append(s.names, f)
		}
		for _, level := range t.Fields[f].Levels() {
			if scorer.weights[level] = ln(learned.M[level] / learned.U[level]); level.Differs() {
				scorer.weights[level] = min(scorer.weights[level], float32(fitted.Values.MaxDifferingWeight))
			}
		}
		if t.Schema.IsTokenized && t.Fields[f].Scope == field.ScopeIdentifier { // Look-alikes share the start of their codes.
			for _, level := range [...]field.Level{field.Similarity10, field.OtherNumber} {
				scorer.weights[level] = min(scorer.weights[level], 0)
			}
		}
		scorer.isAmount = t.Schema.IsTokenized && t.Fields[f].Type.IsNumeric && t.Fields[f].Scope == field.ScopeContext
		scorer.weights[field.Conflict] = min(scorer.weights[field.Conflict], 0)
		if scorer.scope, scorer.moveWeight = t.Fields[f].Scope, ln(learned.MoveRate); learned.IsEvidence() {
			scorer.weights[field.Exact], scorer.exactBonus = math.MaxFloat32, float32(learned.ExactBonus)
		}
		// Short names are similar by chance much more often than they are equal. Long texts are neither.
		shortness := min(max(2.5-t.Fields[f].MeanWords/2, 0), 1)
		for level := range field.Missing {
			if scorer.limits[level] = ln(learned.M[field.Exact]); t.Fields[f].IsTokenized {
				scorer.limits[level] -= float32(m.SimilarityDiscount*shortness) * float32(field.Exact.Grade()-level.Grade())
			}
		}
		for other, amount := range learned.Lift {
			if amount > 0 {
				scorer.lifts = append(scorer.lifts, lift{other, float32(amount)})
			}
		}
		slices.SortStableFunc(scorer.lifts, func(a, b lift) int { return cmp.Compare(b.amount, a.amount) })
	}
	s.prepareClasses(t)
	return s
}

// Model returns the model that s applies.
func (s *Scorer) Model() *Model { return s.model }

// Observation is all that is known about a pair.
type Observation struct {
	Agreements []compare.Agreement
	compare.Features
	// Margin is how far the cosine is below that of the two records' best candidates.
	Margin float32
}

// Score is the judgment of a pair.
type Score struct {
	LogOdds float32
	// Contradiction, from 0 to 1, is how surely the records contradict each other. A pair
	// that only lacks evidence has low odds and no contradiction.
	Contradiction float32
}

// Terms are the parts of a pair's log-odds, which sum to it. Reuse one from pair to pair.
type Terms struct {
	Fields                                                 []float32
	Prior, Cosine, Conflict, Code, Margin, Classes, Labels float32
	// ClassOdds has the odds of each non-match class against a match.
	ClassOdds [entity.MaxClassCount]float32

	rawWeights      []float32 // These are the fields' weights before the lifts are subtracted.
	total, negative float32   // These are the sums of all match weights and of those below zero.
}

// SumClassOdds returns the odds that the pair is in any non-match class rather than a match.
func (t *Terms) SumClassOdds() float32 {
	return t.ClassOdds[0] + t.ClassOdds[1] + t.ClassOdds[2] + t.ClassOdds[3]
}

// Score judges pair, and leaves the reasons in terms.
func (s *Scorer) Score(pair Observation, terms *Terms) Score {
	s.computeMatchWeights(pair.Agreements, terms)
	c := &s.coefficients
	terms.Prior, terms.Cosine, terms.Conflict = c.Agreement*s.prior+c.Offset, c.Cosine*pair.Cosine, -c.Conflict*pair.Conflict
	terms.Code, terms.Margin, terms.Classes, terms.Labels = c.Code*pair.Code, -c.Margin*pair.Margin, 0, 0
	logOdds := terms.Prior + terms.Cosine + terms.Conflict + terms.Code + terms.Margin
	for f, weight := range terms.Fields {
		if weight > 0 { // This is faster than min and max, which must handle NaN.
			weight *= c.Agreement
		} else {
			weight *= c.Disagreement
		}
		if s.hasKey {
			weight += s.fields[f].keyWeights[pair.Agreements[f].Level]
		}
		terms.Fields[f], logOdds = weight, logOdds+weight
	}
	score := Score{logOdds, Probability(max(s.contradictionTotal-terms.total, s.contradictionNegative-terms.negative))}
	if classOdds := s.computeClassOdds(pair.Agreements, terms); classOdds > 0 {
		randomOdds := exp(-logOdds)
		score = Score{-ln(float64(randomOdds + classOdds)), max(score.Contradiction, classOdds/(1+classOdds+randomOdds))}
		terms.Classes = score.LogOdds - logOdds
	}
	if s.hasKey { // The score is then calibrated, so a low one is no mere lack of evidence.
		score.Contradiction = Probability(-score.LogOdds)
	}
	if s.model.Correction != (fitted.Coefficients{}) {
		terms.Labels = s.computeCorrection(pair, terms)
		score.LogOdds += terms.Labels
	}
	return score
}

// computeMatchWeights sets each field's ln(m/u), minus what a stronger field already implies.
func (s *Scorer) computeMatchWeights(agreements []compare.Agreement, terms *Terms) {
	if len(terms.Fields) != len(agreements) {
		terms.Fields, terms.rawWeights = make([]float32, len(agreements)), make([]float32, len(agreements))
	}
	raw := terms.rawWeights
	for f, agreement := range agreements {
		scorer := &s.fields[f]
		// A similar value is worth no more than an equal one.
		weight := scorer.weights[agreement.Level]
		if limit := scorer.limits[agreement.Level] + agreement.IDF(); weight > 0 && weight > limit {
			if weight = limit; limit <= 0 {
				weight = 0
			} else if agreement.Level == field.Exact {
				weight += scorer.exactBonus
			}
		}
		raw[f] = weight
	}
	// A move changes the street, the city and the postcode. It is one event, and must not count three times.
	if differsAt(agreements, s.street) {
		for f, weight := range raw {
			raw[f] = max(weight, s.fields[f].moveWeight)
		}
	}
	// An email address is made from the name, so those of Randy and Wendy Wright are similar for no other reason.
	if s.mailbox >= 0 && raw[s.mailbox] > 0 && agreements[s.mailbox].Level != field.Exact {
		for _, f := range s.names {
			if agreements[f].Level <= field.Similarity50 {
				raw[s.mailbox] = 0
			}
			raw[s.mailbox] = max(raw[s.mailbox]-max(raw[f], 0)/2, 0)
		}
	}
	var total, negative float32
	for f, weight := range raw {
		if weight > 0 {
			var implied float32
			for _, l := range s.fields[f].lifts {
				if agreements[l.field].Level.Agrees() && (raw[l.field] > weight || raw[l.field] == weight && l.field < f) {
					implied = l.amount
					break
				}
			}
			if weight -= implied; weight < 0 {
				weight = 0
			}
		} else {
			negative += weight
		}
		terms.Fields[f], total = weight, total+weight
	}
	terms.total, terms.negative = total, negative
}

// differsAt reports whether f is a field, rather than -1, and the pair differs in it.
func differsAt(agreements []compare.Agreement, f int) bool {
	return f >= 0 && agreements[f].Level.Differs()
}

// Probability converts log-odds to a probability.
func Probability(logOdds float32) float32 { return 1 / (1 + exp(-logOdds)) }

func ln(x float64) float32 { return float32(math.Log(x)) }

// exp is accurate to five digits and several times faster than math.Exp. Its result
// is finite and positive, so that sums and ratios of odds are too.
func exp(x float32) float32 {
	if x < -80 {
		x = -80
	} else if x > 80 {
		x = 80
	}
	exponent := int32(x*math.Log2E + 127.5) // This is biased, as in a float32.
	r := x - float32(exponent-127)*math.Ln2
	return math.Float32frombits(uint32(exponent)<<23) * (1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120))))))
}
