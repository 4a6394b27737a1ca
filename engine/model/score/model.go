// Package score learns what each comparison level is worth, without labels, and turns a
// comparison vector into the log-odds of a match.
//
// The core is the model of Fellegi and Sunter ("A Theory for Record Linkage", 1969): a level has the
// match weight ln(m/u), where m is its probability among matches and u among random pairs. The
// features of the whole records are added to that. The match must then also be more likely than each
// non-match class of package entity. This package refers to the scopes of fields, and never to their types.
package score

import (
	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
)

// Distribution has a probability or a count for each level.
type Distribution [field.LevelCount]float64

// FieldModel is what was learned about one field.
type FieldModel struct {
	// M and U are equal in a field that is not evidence. Class is the distribution in the base non-match class.
	M, U, Class Distribution
	// Lift has, for each other field, ln of how much more often this one agrees by chance when
	// that one does, as a city does when the postcode agrees.
	Lift []float64
	// MoveRate is the fraction of the matches with different streets that differ in this field too, or 0 if it cannot change with the street.
	MoveRate float64
	// ExactBonus is added to an exact match. A frequency takes all rows with one value for
	// different entities, but those do not share an email address as they share a name.
	ExactBonus float64
	// Adjustment is added where the field agrees and subtracted where it differs. Labels set it.
	Adjustment float64
	// KeyWeights is added at each level in a table with a key. See learnFromKey.
	KeyWeights Distribution
}

// IsEvidence reports whether the field can change a score.
func (f *FieldModel) IsEvidence() bool { return f.M != f.U }

// Model holds the parameters that score the pairs of one table. Its Fields correspond to the table's.
type Model struct {
	Fields []FieldModel
	// Assignment replaces Coefficients for tokenized pairs that compete across sources. Labels set Correction.
	Coefficients, Assignment, Correction fitted.Coefficients
	// SimilarityDiscount is how much less a short tokenized value is worth, at least, for each grade below an exact match.
	SimilarityDiscount float64
	MatchesPerRecord   float64
	// ClassOdds has the number of pairs in each non-match class for each matching pair.
	ClassOdds [entity.MaxClassCount]float64
	// UnmatchedGain is what a pair of people in a link gains if neither has another match.
	UnmatchedGain float64
}

// maxPrior is the highest probability that a random pair matches, however small the table is.
const maxPrior = 0.1

// NewModel returns the model of a table about which nothing has been learned.
func NewModel(fields []table.Field, isTokenized bool) *Model {
	m := &Model{Fields: make([]FieldModel, len(fields)), Coefficients: fitted.Values.Fields, Assignment: fitted.Values.Assignment, MatchesPerRecord: maxPrior}
	if isTokenized {
		m.Coefficients = fitted.Values.Tokens
	}
	for f := range m.Fields {
		prior := SpreadGrades(randomPrior, fields[f].Levels())
		m.Fields[f] = FieldModel{M: prior, U: prior, Class: prior, Lift: make([]float64, len(fields))}
	}
	return m
}

type gradePrior = [field.GradeCount]float64

// These are the prior probabilities of the grades among matches, among matches in a stable scope, and among random pairs.
var (
	matchPrior  = gradePrior{0.04, 0.03, 0.03, 0.04, 0.06, 0.06, 0.74}
	stablePrior = gradePrior{0.005, 0.005, 0.01, 0.05, 0.08, 0.08, 0.77}
	randomPrior = gradePrior{0.7, 0.2, 0.06, 0.025, 0.008, 0.002, 0.005}
)

// SpreadGrades divides the probability of each grade among those of levels that have it, and normalizes the result.
func SpreadGrades(grades gradePrior, levels []field.Level) (d Distribution) {
	getWeight := func(level field.Level) float64 {
		switch level {
		case field.Conflict, field.OtherWord, field.OtherNumber: // A match seldom has these.
			return 0.2
		case field.OneEdit:
			return 4
		}
		return 1
	}
	var weights gradePrior
	for _, level := range levels {
		weights[level.Grade()] += getWeight(level)
	}
	for _, level := range levels {
		d[level] = grades[level.Grade()] * getWeight(level) / weights[level.Grade()]
	}
	return d.smooth(Distribution{}, 0)
}

// smooth turns counts into probabilities, as if priorPairs more pairs had followed prior.
func (d Distribution) smooth(prior Distribution, priorPairs float64) (probabilities Distribution) {
	total := d.Sum(nil) + priorPairs
	for level, count := range d {
		probabilities[level] = (count + priorPairs*prior[level]) / total
	}
	return probabilities
}

// mix returns fraction of d plus the rest of other.
func (d Distribution) mix(other Distribution, fraction float64) Distribution {
	for level := range d {
		d[level] = fraction*d[level] + (1-fraction)*other[level]
	}
	return d
}

// Sum returns the total of the levels that pass include, or of all levels if it is nil.
func (d *Distribution) Sum(include func(field.Level) bool) (sum float64) {
	for level, value := range d {
		if include == nil || include(field.Level(level)) {
			sum += value
		}
	}
	return sum
}
