package schema

import (
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
)

// A table of contracts, recalls or accidents names a party in each row, and one party has several rows. If some rows were
// entered twice, the party passes for the subject. Other columns then agree in the likely duplicates, and differ in the party's other rows.

// markParents reports whether the subject is a person or a company whose rows describe different things. If so, it rules out every such name as the subject.
func (in *inference) markParents() bool {
	const minPairCount, minChildColumnCount = 30, 2
	if in.hints.Entity != nil || len(in.subject) == 0 || in.entity != entity.Person && in.entity != entity.Organization {
		return false
	}
	in.partyPairs = in.findPartyPairs()
	childColumns := slices.DeleteFunc(slices.Clone(in.columns), func(c *columnState) bool { return !in.describesChild(c) })
	siblingCount := 0
	for _, pair := range in.partyPairs {
		if agreeingCount, differingCount := countAgreements(childColumns, pair); differingCount >= minChildColumnCount && differingCount > agreeingCount {
			siblingCount++
		}
	}
	hasType := func(t *field.Type) bool {
		return slices.ContainsFunc(childColumns, func(c *columnState) bool { return c.Type == t })
	}
	// The branches of a company, and namesakes, differ in several columns too, but seldom in a date and an amount.
	minSiblingFraction := 0.5
	if hasType(field.Date) && hasType(field.Number) && !in.hasType(field.BirthDate) {
		minSiblingFraction = 0.2
	}
	// A date and an amount alone may be those of a customer, as of two exports. In a link, competition still matches those.
	hasOtherColumn := in.sources != nil || in.hasColumn(func(c *columnState) bool {
		return c.Type != field.Date && c.Type != field.Number && in.variesWithinParty(c)
	})
	if !hasOtherColumn || len(in.partyPairs) < minPairCount || divide(siblingCount, len(in.partyPairs)) < minSiblingFraction {
		return false
	}
	for _, c := range in.columns {
		c.isParent = c.isPersonalName() || c.Type == field.Company
	}
	return true
}

func (in *inference) hasParent() bool {
	return in.hasColumn(func(c *columnState) bool { return c.isParent })
}

// findPartyPairs returns, for each query row, one more row with the same subject, unless their contact data shows two parties.
func (in *inference) findPartyPairs() []neighbor {
	contacts := slices.DeleteFunc(slices.Clone(in.columns), func(c *columnState) bool {
		return !c.isFromHeader || !c.Scope.In(field.ScopeContact|field.ScopeMailbox|field.ScopeBirth)
	})
	return slices.DeleteFunc(in.findEqualPairs(in.subject[0].profile), func(pair neighbor) bool {
		agreeingCount, differingCount := countAgreements(contacts, pair)
		return !in.hasSameSubject(nil, pair) || agreeingCount == 0 && differingCount > 0
	})
}

// describesChild reports whether c varies within a party, and is not of a type that a branch or a move would explain.
func (in *inference) describesChild(c *columnState) bool {
	return slices.Contains([]*field.Type{field.Date, field.Number, field.Text, field.Identifier, field.ModelNumber}, c.Type) && in.variesWithinParty(c)
}

// variesWithinParty reports whether c agrees in the likely duplicates, but often differs among the rows of one party.
func (in *inference) variesWithinParty(c *columnState) bool {
	const minDifferingFraction = 0.2
	return in.isProperty(c) && c.measureDifferingFraction(in.partyPairs) > minDifferingFraction
}

// isProperty reports whether c describes the row besides its subject, and likely duplicates agree in it.
func (in *inference) isProperty(c *columnState) bool {
	return !c.IsUnpaired && !slices.Contains(in.subject, c) && !c.hasAuditHeader() && !c.isNote() && !c.hasRelatedHeader() && c.support.computeKappa(0) >= fitted.Values.RoleSupport
}

// measureDifferingFraction returns the fraction of pairs that differ in c, among those that have values in it.
func (c *columnState) measureDifferingFraction(pairs []neighbor) float64 {
	presentCount, differingCount := 0, 0
	for _, pair := range pairs {
		agreeing, differing := countAgreements([]*columnState{c}, pair)
		presentCount, differingCount = presentCount+agreeing+differing, differingCount+differing
	}
	return divide(differingCount, presentCount)
}

// countAgreements counts the columns in which pair has equal values, or texts with mostly the same words, and those in which it has other values.
func countAgreements(columns []*columnState, pair neighbor) (agreeingCount, differingCount int) {
	const minWordSimilarity = 0.6
	for _, c := range columns {
		if similarity, isPresent := c.profile.compareValues(pair.query, pair.row); similarity == 1 || c.Type.HasWords && similarity >= minWordSimilarity {
			agreeingCount++
		} else if isPresent {
			differingCount++
		}
	}
	return agreeingCount, differingCount
}
