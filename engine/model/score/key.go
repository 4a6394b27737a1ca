package score

import (
	"cmp"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/logistic"
)

// A barcode or a serial number labels the pairs that have it: those with equal keys match, and the others are look-alikes. A logistic
// regression on these pairs learns what the other fields are worth in this table, which decides the pairs that lack a key.

// getKeyLabel returns what a level of the key says about a pair. A similar key may be mistyped, a longer form or the next one, and says nothing.
func getKeyLabel(level field.Level) (isMatch, isKnown bool) {
	return level == field.Exact, level == field.Exact || level.Differs() && level != field.SeveralEdits || level == field.OtherNumber
}

// getKeyWeight returns the log-odds that a level of the key adds to what the other fields say.
func getKeyWeight(level field.Level) float64 {
	const keyWeight, similarKeyWeight = 6, -2
	switch isMatch, isKnown := getKeyLabel(level); {
	case isMatch:
		return keyWeight
	case isKnown:
		return -keyWeight
	case level == field.Contained || level == field.OneEdit:
		return 0
	}
	return similarKeyWeight
}

// keyDeviations has how far a key is expected to move each coefficient, and levelDeviation the weight of one level.
var keyDeviations = fitted.Coefficients{Agreement: 0.25, Disagreement: 0.25, Cosine: 2.5, Conflict: 2.5, Code: 1, Margin: 3, Offset: 2}

const levelDeviation = 1.5

// showsVariants reports whether a level of field f says that two records are variants of one product, whatever code they share.
func (s *Scorer) showsVariants(f int, level field.Level) bool {
	return level == field.Conflict || level == field.Different && s.fields[f].scope == field.ScopeAttribute
}

// isKeyInformative reports whether key can teach anything: variants seldom share it, and it tells enough look-alikes apart.
func (s *Scorer) isKeyInformative(key int, pairs []TrainingPair) bool {
	const maxVariantFraction, minLookAlikeCount, minLookAlikeFraction = 0.25, 20, 0.1
	var matchCount, variantCount, lookAlikeCount float64
	for _, pair := range pairs {
		if isMatch, isKnown := getKeyLabel(pair.Agreements[key].Level); isMatch {
			matchCount++
			for f, agreement := range pair.Agreements {
				if s.showsVariants(f, agreement.Level) {
					variantCount++
					break
				}
			}
		} else if isKnown && pair.Cosine > initialMatchCosine {
			lookAlikeCount++
		}
	}
	return variantCount <= maxVariantFraction*matchCount && lookAlikeCount >= max(minLookAlikeCount, minLookAlikeFraction*matchCount)
}

// learnFromKey corrects the model of s, in place, to predict the field key from the other fields of pairs.
func (s *Scorer) learnFromKey(key int, pairs []TrainingPair, random []Observation) {
	if !s.isKeyInformative(key, pairs) {
		return
	}
	var terms Terms
	var examples []logistic.Example
	for _, pair := range selectKeyedPairs(key, pairs, random) {
		isMatch, _ := getKeyLabel(pair.Agreements[key].Level)
		pair.Agreements = slices.Clone(pair.Agreements)
		pair.Agreements[key] = compare.NewAgreement(field.Missing, 0)
		logOdds := s.Score(pair.Observation, &terms).LogOdds
		features := terms.listFeatures(pair.Observation)
		features[0] += s.prior // Coefficients.Agreement multiplies both.
		example := newExample(features[:], logOdds-terms.Classes, isMatch, pair.Weight)
		for f, agreement := range pair.Agreements {
			if agreement.Level != field.Missing && !s.showsVariants(f, agreement.Level) {
				example.Features = append(example.Features, logistic.Feature{Index: coefficientCount + f*field.LevelCount + int(agreement.Level), Value: 1})
			}
		}
		examples = append(examples, example)
	}
	m := s.model
	values := logistic.Fit(examples, listDeviations(keyDeviations, levelDeviation, len(m.Fields)*field.LevelCount))
	for j, coefficient := range m.Coefficients.Pointers() {
		*coefficient += float32(values[j])
	}
	for f := range m.Fields {
		m.Fields[f].KeyWeights = Distribution(values[coefficientCount+f*field.LevelCount:])
	}
}

// selectKeyedPairs returns a sample of the pairs that key labels, and of variants. Dissimilar records are candidates only if their keys are
// equal, so random pairs must show that they seldom match.
func selectKeyedPairs(key int, pairs []TrainingPair, random []Observation) (selected []TrainingPair) {
	const randomWeight, typicalBestCosine, maxPairsPerLabel = 5, 0.7, 5000
	var byLabel [2][]TrainingPair
	add := func(pair Observation, weight float64) {
		if isMatch, isKnown := getKeyLabel(pair.Agreements[key].Level); isMatch {
			byLabel[1] = append(byLabel[1], TrainingPair{pair, weight})
		} else if isKnown || pair.Conflict > 1 { // The rows that lack a key may be the only ones with variants.
			byLabel[0] = append(byLabel[0], TrainingPair{pair, weight})
		}
	}
	for _, pair := range pairs {
		add(pair.Observation, 1)
	}
	for _, pair := range random {
		if pair.Margin = max(0, typicalBestCosine-pair.Cosine); pair.Cosine > compare.MinCosine {
			add(pair, randomWeight)
		}
	}
	for _, labeled := range byLabel {
		// A dissimilar pair of look-alikes teaches little.
		slices.SortStableFunc(labeled, func(x, y TrainingPair) int { return cmp.Compare(y.Cosine, x.Cosine) })
		hardCount := min(len(labeled), maxPairsPerLabel/2)
		selected = append(selected, labeled[:hardCount]...)
		for i, stride := hardCount, 1+2*(len(labeled)-hardCount)/maxPairsPerLabel; i < len(labeled); i += stride {
			selected = append(selected, TrainingPair{labeled[i].Observation, labeled[i].Weight * float64(stride)})
		}
	}
	return selected
}

// HasLearnedFromKey reports whether a key has corrected the weights of m.
func (m *Model) HasLearnedFromKey() bool {
	return slices.ContainsFunc(m.Fields, func(f FieldModel) bool { return f.KeyWeights != Distribution{} })
}

// useKey makes s add the weights that the field key has taught, in place of that field's own.
func (s *Scorer) useKey(key int) {
	s.hasKey, s.fields[key].weights = true, [field.LevelCount + 1]float32{}
	for f := range s.fields {
		for level, weight := range s.model.Fields[f].KeyWeights {
			if f == key {
				weight = getKeyWeight(field.Level(level))
			}
			s.fields[f].keyWeights[level] = float32(weight)
		}
	}
}
