package score

import (
	"slices"

	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/logistic"
)

// Labels and keys both correct a model by a logistic regression. Its first variables are the coefficients, and the rest concern single fields.

const coefficientCount = len(fitted.CoefficientNames)

// listFeatures returns what the coefficients multiply, in their order.
func (t *Terms) listFeatures(pair Observation) [coefficientCount]float32 {
	return [...]float32{t.total - t.negative, t.negative, pair.Cosine, -pair.Conflict, pair.Code, -pair.Margin, 1}
}

// newExample returns an example with a feature for each of values, in order.
func newExample(values []float32, logOdds float32, isMatch bool, weight float64) logistic.Example {
	example := logistic.Example{Offset: float64(logOdds), Weight: weight}
	if isMatch {
		example.Target = 1
	}
	for j, value := range values {
		example.Features = append(example.Features, logistic.Feature{Index: j, Value: float64(value)})
	}
	return example
}

// listDeviations returns the prior deviation of each coefficient, followed by fieldVariableCount times fieldDeviation.
func listDeviations(coefficients fitted.Coefficients, fieldDeviation float64, fieldVariableCount int) (deviations []float64) {
	for _, deviation := range coefficients.Pointers() {
		deviations = append(deviations, float64(*deviation))
	}
	return append(deviations, slices.Repeat([]float64{fieldDeviation}, fieldVariableCount)...)
}
