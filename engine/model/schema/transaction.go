package schema

import (
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
)

// A table of orders or invoices repeats each party many times, and its rows differ in an amount and
// a date. So does a customer list with duplicates, a balance and a date of entry. The header of a
// document number tells them apart, and so does noise: a program copies a party without typos.

func (c *columnState) isDocumentNumber() bool {
	return c.Type == field.Identifier && !c.IsUnpaired && c.sample.Header.Has(documentTerms) && !c.hasAuditHeader() && c.profile.distinctFraction > 0.2
}

// isTransactional reports whether a row is a transaction of the subject rather than the subject itself.
func (in *inference) isTransactional() bool {
	if in.hasColumn((*columnState).isDocumentNumber) && (in.hasType(field.Number, field.Date) || in.hints.Entity != nil) {
		return true
	}
	if in.repetition.hasRepeatedKeys {
		return false
	}
	hasEvent := func(t *field.Type) bool {
		return in.hasColumn(func(c *columnState) bool {
			// In a link, the amounts and dates of transactions agree. Within a table they vary.
			isVarying := c.support.computeOverallKappa() < fitted.Values.RoleSupport
			isAgreeing := c.support.computeKappa(0) >= fitted.Values.RoleSupport
			return c.Type == t && !c.IsUnpaired && !c.hasAuditHeader() && (in.sources == nil && isVarying || in.sources != nil && isAgreeing)
		})
	}
	// A company's jobs or patents have titles of their own instead.
	hasTitle := in.entity == entity.Organization && in.sources == nil && in.hasColumn(func(c *columnState) bool {
		return c.sample.Header.Has(titleTerms) && !slices.Contains(in.subject, c) && c.support.computeOverallKappa() < 2*fitted.Values.RoleSupport
	})
	if hasTitle && !in.hasType(field.Address, field.Phone, field.Email, field.Identifier) {
		return true
	}
	if in.isRecurring() && in.hasColumn(in.isVarying) {
		return true
	}
	if !hasTitle && (!hasEvent(field.Date) || !hasEvent(field.Number)) {
		return false
	}
	if len(in.subject) == 0 {
		return in.entity == entity.Generic || in.repetition.areCopies()
	}
	const minPairCount = 3
	isRepeated := in.isSubjectRepeated()
	if in.sources != nil {
		return isRepeated && in.subject[0].Type != field.GivenName
	}
	return in.repetition.areCopies() && in.repetition.pairCount >= minPairCount && !in.hasType(field.BirthDate) ||
		isRepeated && (in.entity == entity.Organization || len(in.findReenteredPairs()) >= minReenteredPairs)
}

const (
	maxDistinctFraction = 0.25 // An entity seldom has more than a few duplicates.
	minReenteredPairs   = 10
)

// isRecurring reports whether the subject has many rows and always one spelling, as when a program has copied it to each of its children.
func (in *inference) isRecurring() bool {
	return in.sources == nil && in.repetition.isClean() && in.repetition.pairCount > 0 && len(in.subject) > 0 && !in.hasType(field.BirthDate) &&
		in.isSubjectRepeated()
}

// isSubjectRepeated reports whether the subject, which must exist, and every contact column have few distinct values for their rows.
func (in *inference) isSubjectRepeated() bool {
	return !in.hasColumn(func(c *columnState) bool {
		isIdentifying := c == in.subject[0] && c.Type != field.GivenName || c.Scope.In(field.ScopeStreet|field.ScopeContact|field.ScopeMailbox)
		return isIdentifying && c.profile.distinctFraction >= maxDistinctFraction
	})
}

// isVarying reports whether c differs among the rows of one subject, and may tell them apart.
func (in *inference) isVarying(c *columnState) bool {
	return !slices.Contains(in.subject, c) && c.support.computeOverallKappa() < fitted.Values.RoleSupport && c.Type != field.Vector &&
		!c.hasAuditHeader() && !c.isNote() && !c.sample.Header.Has(staffTerms)
}

// findReenteredPairs returns the anchors that have the same party, date and amount.
func (in *inference) findReenteredPairs() []neighbor {
	return in.findAnchors(-1, func(n neighbor) bool {
		isEqual := func(t *field.Type) bool {
			return slices.ContainsFunc(in.columns, func(c *columnState) bool {
				x, y := c.profile.cells[n.query].Value, c.profile.cells[n.row].Value
				return c.Type == t && x == y && x != 0 && !c.sample.IsLowCardinality()
			})
		}
		return isEqual(field.Number) && isEqual(field.Date) && in.hasSameSubject(nil, n)
	})
}

// differsIn reports whether enough pairs have values in c, and they agree little more than by chance.
func (c *columnState) differsIn(pairs []neighbor) bool {
	var sum stratum
	for _, pair := range pairs {
		if similarity, isPresent := c.profile.compareValues(pair.query, pair.row); isPresent {
			sum = stratum{sum.pairCount + 1, sum.similarity + float64(similarity)}
		}
	}
	s := support{strata: []stratum{sum}, chance: c.support.chance, deviation: c.support.deviation}
	return sum.pairCount >= minReenteredPairs && s.computeKappa(0) < fitted.Values.MinSupport
}

// assignTransactionScopes makes the number, amounts, dates and items of a transaction tell rows apart, and its party context.
func (in *inference) assignTransactionScopes() {
	hasEventDate := in.hasColumn(func(c *columnState) bool { return c.Type == field.Date && !c.hasAuditHeader() })
	// A job that several boards list has a date of entry at each, and none of its own.
	areListings := !in.repetition.isClean() && !in.hasColumn((*columnState).isDocumentNumber) &&
		in.hasColumn(func(c *columnState) bool {
			return c.sample.Header.Has(titleTerms) && !c.sample.Header.Has(productTerms)
		})
	reentered := in.findReenteredPairs()
	for _, c := range in.columns {
		isEventType := slices.Contains([]*field.Type{field.Date, field.Number, field.Identifier, field.ModelNumber}, c.Type)
		switch {
		case c.hasAuditHeader() && (hasEventDate || areListings || c.Type != field.Date) && !in.hints.AreColumnsListed:
			c.ignore("by its header, it describes how the row was entered")
		case areListings && (c.Type == field.Text || c.Type == field.Category) && c.sample.Header.Has(titleTerms):
			c.Scope = field.ScopeName
			c.Reason += "; it names the listing"
		case in.isRecordNumber(c) && c.differsIn(reentered):
			c.ignore(recordNumberReason)
		case c.IsUnpaired && in.sources != nil && c.DeclaredType == nil:
			c.ignore("no column of the other table matches it")
		case c.DeclaredType == nil && c.Type != field.Identifier && c.Type != field.ModelNumber && !c.sample.Header.Has(productTerms) && c.differsIn(reentered):
			c.ignore("transactions that were entered twice agree in it little more than by chance")
		case in.sources == nil && (isEventType || in.repetition.isClean() && len(in.subject) > 0 && in.isVarying(c)):
			c.Scope, c.Options = field.ScopeEvent, c.Options.With(field.TimeOfDay, c.Type == field.Date && c.sample.HasTimesOfDay())
			c.Reason += "; the rows are transactions, which differ in it"
		case c.isDocumentNumber():
		case c.DeclaredType == nil && (c.isNote() || c.sample.Header.Has(staffTerms)) && c.support.computeKappa(0) < fitted.Values.MinSupport:
			c.ignore("by its header or its values, a note or the name of an employee")
		default:
			c.Scope = field.ScopeContext
		}
	}
}
