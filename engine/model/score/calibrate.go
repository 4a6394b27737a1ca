package score

import (
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/logistic"
)

// LabeledPair is a pair with its label and the log-odds that it had without labels.
type LabeledPair struct {
	Observation
	LogOdds float32
	IsMatch bool
}

const (
	maxLabeledPairs = 10_000
	// adjustmentDeviation is how far labels are expected to move the weight of one field.
	adjustmentDeviation = 0.5
)

// correctionDeviations has how far labels are expected to move each coefficient.
var correctionDeviations = fitted.Coefficients{Agreement: 0.1, Disagreement: 0.1, Cosine: 2, Conflict: 1, Code: 1, Margin: 2, Offset: 1.5}

// Calibrate returns a scorer whose model has a correction that fits pairs. It is a logistic regression
// whose prior holds each coefficient near zero, so a few labels shift the threshold and many reweight single fields.
func (s *Scorer) Calibrate(pairs []LabeledPair) *Scorer {
	pairs = pairs[:min(len(pairs), maxLabeledPairs)]
	m := new(*s.model)
	m.Fields = slices.Clone(m.Fields)
	const offsetIndex = coefficientCount - 1
	coefficients, priors := m.Correction.Pointers(), listDeviations(correctionDeviations, adjustmentDeviation, len(m.Fields))
	examples, means := make([]logistic.Example, len(pairs)), make([]float64, len(priors))
	var terms Terms
	for i, pair := range pairs {
		s.computeMatchWeights(pair.Agreements, &terms)
		features := new(terms.listFeatures(pair.Observation))[:]
		for _, agreement := range pair.Agreements {
			features = append(features, getSign(agreement.Level))
		}
		examples[i] = newExample(features, pair.LogOdds, pair.IsMatch, 1)
		for j, feature := range features {
			means[j] += float64(feature) / float64(len(pairs))
		}
	}
	// With centered features, the offset alone says where the threshold is.
	means[offsetIndex] = 0
	for _, example := range examples {
		for j := range example.Features {
			example.Features[j].Value -= means[j]
		}
	}
	values := logistic.Fit(examples, priors)
	offset := values[offsetIndex]
	for j, value := range values {
		if offset -= value * means[j]; j < len(coefficients) {
			*coefficients[j] = float32(value)
		} else {
			m.Fields[j-len(coefficients)].Adjustment = value
		}
	}
	m.Correction.Offset = float32(offset)
	calibrated := *s
	calibrated.model = m
	return &calibrated
}

// getSign returns 1 for agreement, -1 for difference, and otherwise 0.
func getSign(level field.Level) float32 {
	switch {
	case level.Agrees():
		return 1
	case level.Differs():
		return -1
	}
	return 0
}

// computeCorrection returns what labels add to the log-odds of pair.
func (s *Scorer) computeCorrection(pair Observation, terms *Terms) (sum float32) {
	coefficients := s.model.Correction.Pointers()
	for j, feature := range terms.listFeatures(pair) {
		sum += *coefficients[j] * feature
	}
	for f, agreement := range pair.Agreements {
		sum += float32(s.model.Fields[f].Adjustment) * getSign(agreement.Level)
	}
	return sum
}
