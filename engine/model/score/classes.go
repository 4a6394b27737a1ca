package score

import (
	"kinjoin/engine/field"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
)

// prepareClasses computes the likelihood ratio of each level in each non-match class against a match.
func (s *Scorer) prepareClasses(t *table.Table) {
	for k, class := range t.Schema.Entity.Classes {
		if s.classLogOdds[k] = ln(s.model.ClassOdds[k]); s.model.ClassOdds[k] == 0 || !t.HasScope(class.Distinct) || class.Distinct.In(field.ScopeName) && t.HasOnePairedField() {
			s.classLogOdds[k] = minClassLogOdds * 1e6
			continue
		}
		s.classes = t.Schema.Entity.Classes
		for f := range s.fields {
			learned := &s.model.Fields[f]
			distribution := learned.Class
			if k > 0 {
				distribution = deriveDistribution(&class, &t.Fields[f], learned)
			}
			for _, level := range t.Fields[f].Levels() {
				s.fields[f].classRatios[level][k] = ln(distribution[level] / learned.M[level])
			}
		}
	}
}

// minClassLogOdds is the log-odds below which a class is negligible.
const minClassLogOdds = -40

// computeClassOdds sets terms.ClassOdds and returns their sum.
func (s *Scorer) computeClassOdds(agreements []compare.Agreement, terms *Terms) (sum float32) {
	if terms.ClassOdds = [entity.MaxClassCount]float32{}; s.classes == nil {
		return 0
	}
	var present, unequal, conflicting field.Scope
	logOdds := s.classLogOdds
	for f, agreement := range agreements {
		if agreement.Level == field.Missing {
			continue
		}
		scorer := &s.fields[f]
		ratios := &scorer.classRatios[agreement.Level]
		logOdds[0], logOdds[1], logOdds[2], logOdds[3] = logOdds[0]+ratios[0], logOdds[1]+ratios[1], logOdds[2]+ratios[2], logOdds[3]+ratios[3]
		if present |= scorer.scope; agreement.Level != field.Exact {
			if unequal |= scorer.scope; agreement.Level.Differs() || agreement.Level == field.OtherNumber {
				conflicting |= scorer.scope
			}
		}
	}
	for k := range s.classes {
		class, differing := &s.classes[k], conflicting
		if class.IncludesSimilar {
			differing = unequal
		}
		if logOdds[k] > minClassLogOdds && (class.Required == 0 || present.In(class.Required)) && (differing.In(class.Distinct) || !present.In(class.Distinct)) {
			terms.ClassOdds[k] = exp(min(logOdds[k], -minClassLogOdds))
			sum += terms.ClassOdds[k]
		}
	}
	return sum
}

// deriveDistribution returns the distribution of a field in a class that is too rare to learn from.
func deriveDistribution(class *entity.Class, f *table.Field, learned *FieldModel) Distribution {
	const (
		maxIndividualAgreement = 0.3 // This is relative to the agreement of matches.
		sharedScopes           = field.ScopeFamily | field.ScopeStreet | field.ScopeUnit | field.ScopeArea
		individualScopes       = field.ScopeName | field.ScopeBirth | field.ScopeAttribute
	)
	switch sharing, isListed := class.GetSharing(f.Scope); {
	case isListed:
		return computeClassPrior(sharing, f, learned)
	case f.Scope == field.ScopeBirth && class.BirthPrior != nil:
		return SpreadGrades(*class.BirthPrior, f.Levels())
	case f.Scope.In(individualScopes | class.Distinct),
		!f.Scope.In(sharedScopes) && learned.Class.Sum(field.Level.Agrees) < maxIndividualAgreement*learned.M.Sum(field.Level.Agrees):
		return learned.Class
	}
	return learned.M
}

// computeClassPrior returns the distribution of a field in a class before the table has shown anything.
// Where the two entities do not share the value, theirs are still more alike than random ones.
func computeClassPrior(sharing entity.Sharing, f *table.Field, learned *FieldModel) Distribution {
	unshared := learned.U
	for _, level := range f.Levels() {
		switch {
		case level == field.OtherNumber || level == field.OtherWord && f.Scope == field.ScopeName:
			unshared[level] = max(unshared[level], 0.4)
		case f.Scope == field.ScopeIdentifier && level != field.Exact && level != field.OneEdit && level != field.Contained:
			unshared[level] = max(unshared[level], 0.1) // Codes from one issuer share a prefix.
		case f.Scope != field.ScopeName || level == field.Exact || level == field.Different || level == field.Swapped:
		case level.Differs(): // Siblings share initials, and the companies of one owner share words.
			unshared[level] = max(unshared[level], 0.08)
		default:
			unshared[level] = max(unshared[level], 0.02)
		}
	}
	if sharing.Probability == 0 && f.Scope.In(field.ScopeName|field.ScopeBirth) { // Twins and namesakes have classes of their own.
		unshared[field.Exact] = min(unshared[field.Exact], 0.001)
	}
	return learned.M.mix(unshared, sharing.Probability)
}

// updateClassDistribution sets the distribution of a field in the base class from its expected counts.
func updateClassDistribution(class *entity.Class, f *table.Field, learned *FieldModel, counts Distribution, matchCount float64) {
	sharing, _ := class.GetSharing(f.Scope)
	prior := computeClassPrior(sharing, f, learned)
	if learned.Class = prior; sharing.IsFixed {
		return
	}
	// Siblings have similar names only a few times more often than other people do. Any excess is typos in matches.
	const maxSimilarNameRatio = 3
	for level, total := field.Similarity70, counts.Sum(nil); f.Scope == field.ScopeName && sharing.Probability == 0 && level < field.Exact; level++ {
		counts[level] = min(counts[level], maxSimilarNameRatio*learned.U[level]*total)
	}
	// The prior grows with the matches, so that a few odd matches cannot redefine the class.
	learned.Class = counts.smooth(prior, priorPairs+0.01*matchCount)
	for _, level := range f.Levels() {
		switch {
		case level == field.SameInitial: // Otherwise relatives with one initial would pass for nicknames.
			learned.Class[level] = max(learned.Class[level], prior[level])
		case level == field.Initial: // A relative's name is abbreviated as often as a match's, and then seldom has the same initial.
			const maxSameInitialRate = 0.3
			learned.Class[level] = min(learned.Class[level], maxSameInitialRate*learned.M[level])
		case f.Scope == field.ScopeBirth && level.Agrees(): // Otherwise matches with a wrong name would pass for relatives.
			learned.Class[level] = min(learned.Class[level], 2*learned.U[level])
		}
	}
}

// maxDifferingNameRatio is the most matches whose names differ for each whose names do not. Beyond it,
// the pairs are siblings, such as the tracks of an album, however well they agree in the other fields.
const maxDifferingNameRatio = 0.2

// updateClassOdds sets the size of each class. A pair of a derived class looks exactly like a match with one gross
// error. It gets the benefit of the doubt, unless there are more such pairs than a population can hold
// and the table has gross errors in the class's reference scope too.
func (m *Model) updateClassOdds(t *table.Table, counts *expectedCounts) {
	for k, class := range t.Schema.Entity.Classes {
		pairs := counts.classPairs[k]
		if k > 0 {
			var errorRate, differing float64
			if f := t.FindField(class.ErrorReference, 0); f >= 0 {
				isError := field.Level.Differs
				if class.ErrorReference.In(class.Distinct) { // The gross errors are in question, so the half-similar values stand for them.
					isError = func(level field.Level) bool { return !level.Differs() && !level.Agrees() }
				}
				errorRate = counts.match[f].Sum(isError) / (counts.match[f].Sum(nil) + priorPairs)
			}
			for f := range t.Fields {
				if t.Fields[f].Scope.In(class.Distinct) {
					differing = max(differing, counts.match[f].Sum(field.Level.Differs))
				}
			}
			errorCount := fitted.Values.ErrorRatio * errorRate * counts.matchPairs
			if class.ErrorReference.In(class.Distinct) {
				errorCount = min(errorCount, maxDifferingNameRatio*(counts.matchPairs-differing))
			}
			plausible := class.PriorPairs + fitted.Values.MaxRareClassPairs*float64(t.Population)
			pairs = min(pairs, max(plausible, pairs+differing-errorCount))
		}
		m.ClassOdds[k] = (pairs + class.PriorPairs) / (counts.matchPairs + 1 + priorPairs/2)
	}
}
