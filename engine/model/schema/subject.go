package schema

import (
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
)

// minCoverage is the coverage from which a column describes the table rather than a few rows.
const minCoverage = 0.3

func (in *inference) hasColumn(test func(*columnState) bool) bool {
	return slices.ContainsFunc(in.columns, func(c *columnState) bool { return c.coverage >= minCoverage && c.IsCompared() && test(c) })
}

func (in *inference) hasType(types ...*field.Type) bool {
	return in.hasColumn(func(c *columnState) bool { return slices.Contains(types, c.Type) })
}

// findBest returns the compared column with the highest score above -Inf, or nil.
func (in *inference) findBest(score func(*columnState) float64) (best *columnState) {
	bestScore := math.Inf(-1)
	for _, c := range in.columns {
		if !c.IsCompared() {
			continue
		}
		if s := score(c); s > bestScore {
			best, bestScore = c, s
		}
	}
	return best
}

// completeNames finds the personal names that no header or list of names revealed.
func (in *inference) completeNames() {
	isPersonal := in.hints.Entity == entity.Person || in.hasType(field.BirthDate, field.Sex)
	findUnknownName := func(minWords, maxWords float64) *columnState {
		return in.findBest(func(c *columnState) float64 {
			if c.Type != field.Text && (c.Type != field.Category || c.sample.DistinctCount < 12 || c.sample.MeanLength < 4) || c.DeclaredType != nil || c.coverage < minCoverage || c.IsUnpaired || c.hasRelatedHeader() || c.sample.Header.Has(field.ThingTerms) ||
				c.sample.MeanWords < minWords || c.sample.MeanWords > maxWords || c.sample.Fraction(field.HasDigit) > 0.2 ||
				!c.sample.Header.IsMeaningless() && !c.sample.Header.Has(nameTerms) {
				return math.Inf(-1)
			}
			return c.coverage * (1 + c.profile.distinctFraction)
		})
	}
	assign := func(c *columnState, t *field.Type) {
		if c != nil {
			c.setType(t, "a name, by its shape and the other columns")
		}
	}
	const maxSingleWords, maxFullWords = 1.5, 4
	switch hasGiven, hasFamily := in.hasType(field.GivenName), in.hasType(field.FamilyName); {
	case hasGiven && !hasFamily:
		assign(findUnknownName(0, maxSingleWords), field.FamilyName)
	case hasFamily && !hasGiven:
		assign(findUnknownName(0, 2*maxSingleWords), field.GivenName)
	case !hasGiven && !in.hasType(field.PersonName) && isPersonal:
		if full := findUnknownName(maxSingleWords, maxFullWords); full != nil {
			assign(full, field.PersonName)
		} else if family := findUnknownName(0, maxSingleWords); family != nil {
			// One column alone is a full name without spaces. Of two, family names are the more varied.
			assign(family, field.FamilyName)
			given := findUnknownName(0, maxSingleWords)
			if assign(given, field.GivenName); given == nil || family.sample.Header.Has(nameTerms) && !given.sample.Header.Has(nameTerms) {
				assign(family, field.PersonName)
			}
		}
	}
}

// getImpliedEntity returns the type of entity of which c is the name, or nil if c cannot be a name.
func (in *inference) getImpliedEntity(c *columnState) *entity.Type {
	switch c.Type {
	case field.PersonName, field.GivenName, field.FamilyName:
		return entity.Person
	case field.Company:
		return entity.Organization
	case field.Address:
		return entity.Address
	case field.Text, field.Category:
		switch declared := in.hints.Entity; {
		case declared != nil && declared != entity.Address:
			return declared
		case !in.hasParent() && in.hasColumn(func(c *columnState) bool {
			return c.Type == field.Phone || c.Type == field.Address && c.sample.Fraction(field.HasDigit) > 0.4
		}):
			return entity.Organization
		case in.hasColumn(func(c *columnState) bool { return c.sample.Header.Has(productTerms) || c.sample.HasVariantAttributes() }):
			return entity.Product
		}
		return entity.Generic
	}
	return nil
}

// scoreSubject returns the log-odds, up to a constant, that c names what a row is about. Every term
// changes smoothly with the data, and no term alone decides.
func (in *inference) scoreSubject(c *columnState) float64 {
	implied := in.getImpliedEntity(c)
	if implied == nil || c.IsUnpaired || c.isParent {
		return math.Inf(-1)
	}
	addIf := func(condition bool, weight float64) float64 {
		if condition {
			return weight
		}
		return 0
	}
	header, coverage := c.sample.Header, c.coverage
	isOwnName := c.hasNameHeader()
	// A few frequent names are those of employees, unless the other columns depend on them.
	kappa := c.support.computeKappa(0)
	isRelated := c.hasRelatedHeader() && !in.outweighsHeader(c)
	if isRelated { // Products agree in their manufacturer, but it does not name them.
		kappa = 0
	}
	score := 2*kappa - 1.5*(1-0.6*kappa)*math.Log1p(30*c.sample.CollisionProbability) +
		addIf(isOwnName, 2) + addIf(c.DeclaredType != nil, 1) + addIf(isRelated, -4) + addIf(c.hasAuditHeader(), -6) +
		addIf(in.hints.Entity != nil && in.hints.Entity != entity.Generic && implied != in.hints.Entity, -20)
	switch c.Type {
	case field.PersonName, field.GivenName, field.FamilyName:
		score += -0.4 - 0.1*c.sample.MeanWords + addIf(in.hasType(field.BirthDate), 2) + addIf(in.hasType(field.Sex), 2) +
			addIf(in.hasType(field.Email, field.Phone, field.Address, field.City, field.Postcode), 1.4) +
			addIf(c.Type == field.GivenName && in.hasType(field.FamilyName), 3) + addIf(c.Type == field.FamilyName, -2)
		score += addIf(in.hints.Entity == entity.Person, 6) + addIf(in.variesWithinIdentifier(c), -6) + addIf(in.isGuardian(c), -6)
		if company := in.findComplement(c); company != nil {
			coverage = min(1, coverage+company.coverage)
		}
	case field.Company:
		score += 0.8 + addIf(in.hints.Entity == entity.Organization, 6)
	case field.Address:
		score += -1.5 + addIf(in.hasType(field.Unit), 1.5) + addIf(in.hasType(field.BirthDate, field.Sex), -6)
	default:
		score += 1.2*math.Log(c.profile.distinctFraction+0.02) + addIf(c.isNote(), -4) + addIf(!isOwnName && (header.Has(descriptiveTerms) || header.Has(descriptionTerms)), -2) + addIf(c.Type == field.Category && !isOwnName, -2) - max(0, math.Log(c.sample.MeanWords/15))
	}
	if c.Type != field.GivenName || !in.hasType(field.FamilyName) {
		// Values that repeat are the names of entities only if the other columns repeat with them.
		distinctFraction := c.profile.distinctFraction + 0.02
		score += 2 * max(0, 1-kappa/fitted.Values.RoleSupport) * math.Log(distinctFraction)
		// Of a parent and a pupil, or a title and a shared description, the row is about the one with more distinct values.
		isText, mostDistinct := c.Type == field.Text, distinctFraction
		for _, other := range in.columns {
			// A name beside a title, with nothing else that describes a person, is that of an author or a clerk.
			isAlternative := other.Type == field.Text && !other.isNote() && (isText || implied == entity.Person && !in.describesPerson()) || !isText && (other.Type == field.PersonName || other.Type == field.Company)
			// A few vendors with many named items each make a table of items.
			isItemOfCompany := c.Type == field.Company && other.Type == field.Text && other.sample.Header.Has(nameTerms) &&
				other.sample.Header.Has(productTerms) && other.profile.distinctFraction > 0.5
			if isItemOfCompany || isAlternative && c.Type != field.Address && other.coverage >= c.coverage/2 &&
				(other.support.computeKappa(0) >= kappa/2 || other.Type == field.PersonName && other.profile.distinctFraction > 0.9 ||
					isText && other.hasNameHeader() && !other.hasRelatedHeader() && other.support.computeKappa(0) >= fitted.Values.MinSupport) {
				mostDistinct = max(mostDistinct, other.profile.distinctFraction+0.02)
			}
		}
		score += 2 * math.Log(distinctFraction/mostDistinct)
	}
	return score + 3*math.Log(coverage+1e-3)
}

// outweighsHeader reports whether c names the rows although its header names a role, as in a list of dealers or manufacturers.
// Its values are then varied, and likely duplicates agree in them much more than in any other name.
func (in *inference) outweighsHeader(c *columnState) bool {
	const minDistinctFraction, minKappaLead = 0.5, 0.25
	return c.Type == field.Company && c.profile.distinctFraction > minDistinctFraction && !in.hasColumn(func(other *columnState) bool {
		isName := other.isPersonalName() || other.Type == field.Company || other.Type == field.Text && !other.isNote()
		return other != c && isName && other.support.computeKappa(0) > c.support.computeKappa(0)-minKappaLead
	})
}

func (in *inference) describesPerson() bool {
	return in.hints.Entity == entity.Person || in.hasType(field.BirthDate, field.Sex, field.Email, field.Phone, field.Address, field.City, field.Postcode)
}

// isGuardian reports whether another column of names is that of a patient or a pupil, and c is not.
func (in *inference) isGuardian(c *columnState) bool {
	isDependent := func(c *columnState) bool {
		return c.isPersonalName() && c.sample.Header.Has(dependentTerms) && !c.hasRelatedHeader()
	}
	return c.Type == field.PersonName && !isDependent(c) && in.hasColumn(isDependent)
}

// variesWithinIdentifier reports whether likely duplicates have the same issued number and different names in c, as the sellers of one car do.
func (in *inference) variesWithinIdentifier(c *columnState) bool {
	const minDistinctFraction = 0.5 // The number of an employer or a school has many rows.
	const minDifferingFraction = 0.7
	isUnsupported := c.support.computeKappaBound(1, 0) < fitted.Values.MinSupport
	return !in.hasType(field.BirthDate, field.Sex, field.Email, field.Phone) && in.hasColumn(func(other *columnState) bool {
		return other.Type == field.Identifier && other.isFromHeader && other.profile.distinctFraction > minDistinctFraction &&
			(isUnsupported && other.support.computeKappa(0) >= fitted.Values.RoleSupport || other.isRepeatedKey() && c.measureDifferingFraction(in.findEqualPairs(other.profile)) > minDifferingFraction)
	})
}

// findComplement returns a column of companies that is filled only where the personal name c is not, or nil.
func (in *inference) findComplement(c *columnState) *columnState {
	return in.findBest(func(other *columnState) float64 {
		if other.Type != field.Company || other.IsUnpaired {
			return math.Inf(-1)
		}
		filled, both := 0, 0
		for row, cell := range other.profile.cells {
			if cell.Value != 0 {
				filled, both = filled+1, both+min(int(c.profile.cells[row].Value), 1)
			}
		}
		if divide(both, filled) > 0.1 {
			return math.Inf(-1)
		}
		return other.coverage
	})
}

// chooseSubject sets the entity type and the columns that name the entity.
func (in *inference) chooseSubject() {
	in.completeNames()
	in.entity, in.subject = entity.Generic, nil
	const minScore = -3.5
	best := in.findBest(in.scoreSubject)
	hasEmail := in.hasColumn(func(c *columnState) bool {
		return c.Type == field.Email && !c.IsUnpaired && !c.sample.IsLowCardinality()
	})
	switch {
	case best != nil && (in.scoreSubject(best) >= minScore || !hasEmail && !in.hasType(field.Identifier, field.Phone, field.ModelNumber, field.BirthDate)):
		in.entity, in.subject = in.getImpliedEntity(best), []*columnState{best}
	case (hasEmail || in.hasType(field.BirthDate, field.Phone)) && !in.hasParent():
		in.entity = entity.Person
	}
	if in.hints.Entity != nil {
		in.entity = in.hints.Entity
	}
	if len(in.subject) == 0 || in.entity != entity.Person {
		return
	}
	if best.Type == field.Text && best.DeclaredType == nil {
		best.setType(field.PersonName, "the name of the declared entity_type")
	}
	if best.Type == field.GivenName {
		family := in.findBest(func(c *columnState) float64 {
			if c.Type != field.FamilyName {
				return math.Inf(-1)
			}
			return in.scoreSubject(c)
		})
		if family != nil {
			in.subject = append(in.subject, family)
		}
	}
	if company := in.findComplement(best); company != nil {
		in.subject = append(in.subject, company)
	}
}

// hasSameSubject reports whether a pair is alike in the subject's columns other than excluded. Without a subject, every pair is.
func (in *inference) hasSameSubject(excluded *columnState, n neighbor) bool {
	const minOverlap = 0.6
	isCompared := len(in.subject) == 0 || len(in.subject) == 1 && in.subject[0] == excluded
	for _, c := range in.subject {
		x, y := c.profile.cells[n.query], c.profile.cells[n.row]
		if c == excluded || x.Value == 0 || y.Value == 0 {
			continue
		}
		if overlap, _ := c.profile.compareTokens(n.query, n.row); overlap < minOverlap && (c.sample.MeanWords > 3 || x.IsDissimilar(y, minOverlap)) {
			return false
		}
		isCompared = true
	}
	return isCompared
}
