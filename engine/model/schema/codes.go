package schema

import (
	"math"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
)

// This file decides what a column of codes identifies: an entity, its model, a row, or nothing that both tables of a link know.

// markKey gives the option field.Key to the code that best tells the duplicates of a thing from its look-alikes, if there is one.
// The number of a company is no key, since its branches share it.
func (in *inference) markKey() {
	if in.sources != nil || in.entity != entity.Product && in.entity != entity.Generic || len(in.subject) == 0 || in.repetition.isClean() {
		return
	}
	key := in.findBest(func(c *columnState) float64 {
		if !in.mayBeKey(c) {
			return math.Inf(-1)
		}
		return c.predictiveness * c.coverage * c.profile.distinctFraction
	})
	if key != nil {
		key.Scope, key.Options = field.ScopeIdentifier, key.Options|field.Key
		key.Reason += "; the rows that have it show what the other columns are worth"
	}
}

// mayBeKey reports whether c is a code of which few rows share each value, and those rows are alike.
func (in *inference) mayBeKey(c *columnState) bool {
	const maxKappaRatio = 2
	minPredictiveness := minSerialPredictiveness
	if c.isFromHeader { // Duplicates that are worded differently lower it.
		minPredictiveness /= 2
	}
	isCode := c.Scope == field.ScopeIdentifier || c.Type == field.Identifier && c.Scope == field.ScopeContext
	return isCode && !c.Options.Has(field.List) && c.groupsAlikeRows(minPredictiveness) && (!in.hasParent() || in.describesChild(c)) && !in.hasColumn(func(other *columnState) bool {
		return other.Scope == field.ScopeIdentifier && other.support.computeKappa(0) > maxKappaRatio*c.support.computeKappa(0)
	})
}

const minSerialPredictiveness = 0.7

// groupsAlikeRows reports whether few rows share each value of c, and at least the fraction minPredictiveness of those are alike.
// Where look-alikes outnumber duplicates, its kappa does not show that.
func (c *columnState) groupsAlikeRows(minPredictiveness float64) bool {
	const minDistinctFraction = 0.5
	return c.predictiveness >= minPredictiveness && c.profile.distinctFraction > minDistinctFraction
}

// isSharedModel reports whether c has the model of each thing, and another column its serial number.
func (in *inference) isSharedModel(c *columnState) bool {
	const minRatio = 1.5
	return c.Type == field.ModelNumber && in.hasColumn(func(other *columnState) bool {
		return other.Type == field.Identifier && !other.IsUnpaired && other.profile.distinctFraction > minRatio*c.profile.distinctFraction &&
			(other.support.computeKappa(0) >= fitted.Values.RoleSupport || other.isSerialNumber())
	})
}

// isSerialNumber reports whether c groups alike rows, and likely duplicates agree in it.
func (c *columnState) isSerialNumber() bool {
	return c.groupsAlikeRows(minSerialPredictiveness) && c.support.computeKappa(0) >= fitted.Values.MinSupport
}

// isRepeatedKey reports whether c is, by its header, the number of a thing, and some rows that are alike share a value of it.
func (c *columnState) isRepeatedKey() bool {
	const minPredictiveness = 0.6
	return (c.Type == field.Identifier || c.Type == field.ModelNumber) && c.isFromHeader && !c.sample.Header.Has(documentTerms) && c.groupsAlikeRows(minPredictiveness)
}

// hasUnrelatedNumbers reports whether c pairs two identifiers that share no values, and either is a company's own item code or another selective column shows that the tables overlap.
func (in *inference) hasUnrelatedNumbers(c *columnState) bool {
	const maxKappa, minPairCount, minPredictiveness = 0.01, 30, 0.5
	return in.sources != nil && !c.IsUnpaired && c.Scope == field.ScopeIdentifier && !in.hints.AreColumnsListed && c.predictiveness == 0 &&
		len(c.support.strata) > 0 && c.support.strata[len(c.support.strata)-1].pairCount >= minPairCount && c.support.computeKappa(0) < maxKappa &&
		(c.sample.Header.Has(field.ItemCodeTerms) || in.hasColumn(func(other *columnState) bool {
			return other.Scope.In(field.ScopeIdentifier|field.ScopeMailbox|field.ScopeContact|field.ScopeBirth) && other.predictiveness >= minPredictiveness
		}))
}

const recordNumberReason = "rows that were entered twice differ in it, so it numbers the rows"

// isRecordNumber reports whether c is an identifier that each entry of a row gets anew, as an accession number is.
func (in *inference) isRecordNumber(c *columnState) bool {
	const minDistinctFraction = 0.995
	isInternal := c.sample.Header.Has(field.ItemCodeTerms) || !c.isFromHeader // A manufacturer or a registry issues the others.
	return (c.Type == field.Identifier || c.Type == field.ModelNumber && (isInternal || in.repetition.hasRepeatedKeys)) && c.DeclaredType == nil && !in.hints.AreColumnsListed && in.sources == nil &&
		(in.repetition.hasReenteredRows() || isInternal && in.repetition.isOftenRespelled()) && c.profile.distinctFraction >= minDistinctFraction && c.coverage >= minCoverage &&
		!in.hasColumn(func(other *columnState) bool { return other.support.isBelowChance }) // Variants have numbers of their own.
}

// numbersUnits reports whether c, whatever its header, has short numbers in which duplicates agree and the rows of one address mostly differ.
func (in *inference) numbersUnits(c *columnState) bool {
	const maxLength, minDigitFraction = 8, 0.8
	const minDifferingFraction = 0.5 // Errors in a code explain less.
	return in.entity == entity.Address && len(in.subject) > 0 && c.Scope == field.ScopeContext && (c.Type == field.Category || c.Type == field.Identifier) &&
		c.sample.MeanLength <= maxLength && c.sample.Fraction(field.HasDigit) >= minDigitFraction && in.isProperty(c) &&
		c.measureDifferingFraction(in.findEqualPairs(in.subject[0].profile)) > minDifferingFraction
}
