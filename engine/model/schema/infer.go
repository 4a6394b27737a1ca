package schema

import (
	"fmt"
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/work"
)

// An inference is the state of one call of Infer.
type inference struct {
	*neighborGraph
	hints  Hints
	entity *entity.Type
	// subject has the columns that name the entity. It may be empty.
	subject    []*columnState
	repetition repetition
	// partyPairs has pairs of rows with one person or company. markParents sets it.
	partyPairs []neighbor
	// isGrouped is Schema.IsGroupedByName.
	isGrouped bool
}

// Infer returns the schema of columns. Its Columns are in the same order.
func Infer(run *work.Run, columns []Column, hints Hints) (*Schema, error) {
	run.SetStage("inferring the schema")
	table, err := sampleTable(run, columns)
	if err != nil {
		return nil, err
	}
	graph, err := table.buildNeighborGraph(run, hints.Sources)
	if err != nil {
		return nil, err
	}
	in := &inference{neighborGraph: graph, hints: hints}
	if err := graph.measureSupport(run, func(*columnState, neighbor) bool { return true }); err != nil {
		return nil, err
	}
	err = run.ParallelFor(len(graph.columns), 1, func(_, c, _ int) error {
		graph.columns[c].predictiveness = graph.measurePredictiveness(graph.columns[c])
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := in.inferSubject(run); err != nil {
		return nil, err
	}
	isTransactional := in.isTransactional()
	if !isTransactional && in.markParents() {
		if err := in.inferSubject(run); err != nil {
			return nil, err
		}
		isTransactional = in.isTransactional()
	}

	schema := &Schema{}
	if isTransactional && (hints.Entity == nil || hints.Entity == entity.Generic) {
		in.entity = entity.Generic
		in.assignTransactionScopes()
	} else {
		schema.IsGroupedByName, in.isGrouped = isTransactional, isTransactional
		in.assignScopes()
	}
	in.markKey()
	in.setSplitOptions()
	if err := findRepeats(run, table.columns, in.entity); err != nil {
		return nil, err
	}
	schema.Entity, schema.IsTokenized = in.entity, in.isTokenized()
	for _, c := range table.original {
		schema.Columns = append(schema.Columns, c.ColumnSpec)
	}
	return schema, nil
}

// inferSubject chooses the subject, and measures the columns on the pairs that agree in it.
func (in *inference) inferSubject(run *work.Run) error {
	in.chooseSubject()
	if err := in.measureSupport(run, in.hasSameSubject); err != nil {
		return err
	}
	in.repetition = in.measureRepetition(in.subject, func(n neighbor) bool { return in.hasSameSubject(nil, n) })
	areVariants := in.repetition.isClean() && in.hasColumn(func(c *columnState) bool { return c.support.isBelowChance }) // They share the number of their style.
	in.repetition.hasRepeatedKeys = !in.repetition.areCopies() && !areVariants && in.sources == nil && in.hasColumn((*columnState).isRepeatedKey)
	return nil
}

func (in *inference) isTokenized() bool {
	coverage := 0.0
	for _, c := range in.columns {
		if c.IsCompared() && !c.IsUnpaired {
			coverage += c.coverage
		}
	}
	// A name alone is better compared as a bag of words.
	return in.entity != entity.Person || len(in.subject) > 0 && coverage < 1.2
}

func (in *inference) setSplitOptions() {
	for _, c := range in.columns {
		isSplit := !in.isTokenized() && (c.Type == field.PersonName && c.Scope == field.ScopeName || c.Type == field.Address && c.sample.HasFullAddresses())
		if c.Options = c.Options.With(field.Split, isSplit); c.Scope == field.ScopeContext || in.isTokenized() {
			c.Options &^= field.Titles
		}
	}
}

// getPriorKappa returns the agreement that duplicates are expected to have in c before the data is seen.
func (in *inference) getPriorKappa(c *columnState) float64 {
	switch header := c.sample.Header; {
	case c.IsUnpaired && in.sources != nil && c.Scope == field.ScopeContext:
		return 0
	case header.Has(descriptiveTerms) || c.isFromHeader && c.Scope != field.ScopeContext:
		return 0.6
	case header.Has(staffTerms) || c.isNote() && in.entity != entity.Product:
		return 0
	}
	return 0.25
}

// assignScopes decides, for each column, whether it describes the entity and how.
func (in *inference) assignScopes() {
	birth := in.chooseBirthDate()
	for _, c := range in.columns {
		kappa := c.support.computeKappa(in.getPriorKappa(c))
		if in.isGrouped { // Transactions that were entered twice say nothing about their party.
			kappa = c.support.computeOverallKappa()
		}
		isSubject := slices.Contains(in.subject, c)
		switch {
		case isSubject:
			if c.Type != field.FamilyName && c.Type != field.Address {
				c.Scope = field.ScopeName
			}
			if c.Type == field.Category && c.DeclaredType == nil {
				c.setType(field.Text, c.Reason)
				c.Scope = field.ScopeName
			}
			c.Reason += "; it names the " + in.getEntityNoun()
		case c == birth:
			if c.Type != field.BirthDate {
				c.setType(field.BirthDate, fmt.Sprintf("a date with the spread of ages in which likely duplicates agree (kappa %.2f)", kappa))
			}
		default:
			in.assignScope(c, kappa)
		}
	}
}

func (in *inference) getEntityNoun() string {
	if in.entity == entity.Generic {
		return "entity"
	}
	return in.entity.Name
}

// assignScope decides for a column other than the subject and the birth date.
func (in *inference) assignScope(c *columnState, kappa float64) {
	isDeclared := c.DeclaredType != nil
	hasAddress := in.hasType(field.Address, field.City)
	// Rows that repeat a master row exactly, and differ elsewhere, are variants rather than duplicates.
	areVariants := (in.repetition.areCopies() || in.repetition.isClean() && c.support.isBelowChance) && in.sources == nil && in.entity != entity.Person && in.entity != entity.Organization

	switch isSupported := kappa >= fitted.Values.RoleSupport; {
	case c.Type == field.BirthDate && !isDeclared:
		c.setType(field.Date, "the birth date of someone else")
	case c.Scope.In(field.ScopeName | field.ScopeFamily | field.ScopeBirth):
		c.Scope = field.ScopeContext
		c.Reason += "; it does not name the " + in.getEntityNoun()
	case c.Type == field.Sex && in.entity != entity.Person, c.Type == field.Sex && c.hasRelatedHeader():
		c.Scope = field.ScopeContext
	case c.Type == field.Email && in.entity == entity.Person && c.hasRelatedHeader():
		c.Scope = field.ScopeContact
	case !isDeclared && in.numbersUnits(c):
		c.setType(field.Unit, "short numbers that differ among the rows of one address")
	case c.Type == field.Unit && !hasAddress && !isDeclared:
		c.setType(field.Category, "from the values")
	case c.Type == field.Identifier && !c.isFromHeader && hasAddress && !in.hasType(field.Postcode) && c.sample.MayBePostcodes() && isSupported:
		c.setType(field.Postcode, "a short number beside an address")
	case c.Type == field.Identifier && !c.isFromHeader && !c.sample.HasNationalIdentifiers():
		const minLength = 6.8 // Postcodes and house numbers are shorter.
		minDistinctFraction := 0.2
		if in.hasColumn(func(other *columnState) bool { return other.sample.Header.Has(sequenceTerms) }) {
			minDistinctFraction = 0.5 // The sections of a course share its code.
		}
		isSelective := c.sample.MeanLength >= minLength && !c.sample.IsLowCardinality() && c.profile.distinctFraction > minDistinctFraction
		if !isSelective || !isSupported && !c.isSerialNumber() && !areVariants && len(in.subject) > 0 {
			c.Scope = field.ScopeContext
		}
	case c.Type == field.Text && !isDeclared && hasAddress && isSupported && c.sample.MeanWords < 2 && c.sample.Header.IsMeaningless() && c.sample.Fraction(field.HasDigit) < 0.2:
		c.setType(field.City, "a short name beside an address")
	}
	if in.isSharedModel(c) {
		c.Scope = field.ScopeAttribute
		c.Reason += "; many entities share each value"
		return
	}
	isVariantAttribute := c.Type == field.Category && (areVariants && c.support.isBelowChance ||
		in.entity == entity.Product && c.sample.HasVariantAttributes() || in.entity == entity.Person && c.sample.HasGenerationSuffixes())
	if in.repetition.hasReenteredRows() && !c.sample.IsLowCardinality() && kappa < fitted.Values.MinSupport {
		isVariantAttribute = false // Variants come in a few sizes, unlike files.
	}
	isThing := in.entity == entity.Generic || in.entity == entity.Product || in.entity == entity.Address
	isOrdinal := isThing && c.Scope == field.ScopeContext && c.sample.MeanWords < 3 && c.sample.Header.Has(ordinalTerms)
	// A year in which even sure duplicates often differ is too unreliable to overrule the other columns.
	// The number of an episode or a track needs less, since siblings with similar names lower its kappa.
	minReliableKappa := 0.75
	if c.sample.Header.Has("year 연도") {
		minReliableKappa = 0.93
	}
	isOrdinal = isOrdinal && (!in.hasDuplicates() || c.support.computeKappaBound(1, 0) >= minReliableKappa)
	if (isVariantAttribute || isOrdinal) && !c.hasAuditHeader() {
		if c.Scope = field.ScopeAttribute; in.entity == entity.Address {
			c.Scope = field.ScopeUnit
		}
		c.Reason += "; look-alikes differ in it"
		return
	}
	if isDeclared {
		return
	}

	// Independence shows that a column is irrelevant only if the pairs are duplicates. The types that are
	// usually irrelevant get the benefit of less doubt than those that tell neighbors and namesakes apart.
	const sureIDF = 1.5
	areDuplicates := in.sources != nil || in.isGrouped || !areVariants && in.hasDuplicates()
	areSureDuplicates := areDuplicates && (in.sources != nil || in.isGrouped || in.repetition.subjectIDF >= sureIDF) && !c.support.isBelowChance
	isIdentifying := c.Scope != field.ScopeContext && c.Type != field.Category
	isDescriptive := in.sources == nil && c.sample.Header.Has(descriptiveTerms) && !c.sample.Header.Has(productTerms)
	minKappa := fitted.Values.MinSupport
	if in.entity == entity.Person && c.Type == field.Text && c.sample.MeanWords >= 3 || c.Type == field.PersonName && !isDescriptive {
		minKappa = fitted.Values.RoleSupport // These are mostly about something else, and would dilute the rest.
	}
	switch {
	case c.hasAuditHeader() && !in.hints.AreColumnsListed && len(in.columns) > 1:
		c.ignore("by its header, it describes how the row was entered")
	case in.isRecordNumber(c):
		c.ignore(recordNumberReason)
	case in.hasUnrelatedNumbers(c):
		c.ignore("rows that match in other columns never agree in it, so each table has numbers of its own")
	case isThing && in.entity != entity.Address && in.sources == nil && in.repetition.isClean() && in.repetition.pairCount > 0 &&
		c.Scope.In(field.ScopeContext|field.ScopeIdentifier) && c.Type != field.Vector && !c.isNote() && !c.sample.Header.Has(staffTerms):
		c.Scope, c.Options = field.ScopeEvent, c.Options.With(field.TimeOfDay, c.Type == field.Date && c.sample.HasTimesOfDay())
		c.Reason += "; the table has no typos or other signs of duplicates, so rows that differ in it are different things"
	case c.Type == field.Date && c.sample.HasTimesOfDay():
		if c.Options |= field.TimeOfDay; areVariants || len(in.subject) == 0 && in.entity == entity.Generic && !in.repetition.hasRepeatedKeys {
			c.Scope = field.ScopeEvent
		} else if isThing && kappa >= fitted.Values.RoleSupport { // Two reports of one event may be minutes apart.
			if c.Options &^= field.TimeOfDay; c.support.isNearlyAlwaysEqual || in.hasParent() {
				c.Scope = field.ScopeEvent
			}
			c.Reason += "; likely duplicates agree in its day"
		} else {
			c.ignore("a timestamp, which describes an event rather than the " + in.getEntityNoun())
		}
	case c.Type == field.Date && (in.entity == entity.Generic || in.entity == entity.Product) && in.sources == nil && (kappa >= minKappa || !areDuplicates):
		c.Scope = field.ScopeEvent
		c.Reason += "; the occurrences of an event differ in it"
	case c.IsUnpaired && in.sources != nil:
		if !isIdentifying && (kappa < minKappa || in.entity == entity.Person) {
			c.ignore("no column of the other table matches it")
		}
	case kappa >= minKappa, minKappa == fitted.Values.MinSupport && !in.isGrouped && c.predictiveness >= minKappa/2, !areDuplicates && len(c.support.strata) > 0, in.hints.AreColumnsListed && in.sources == nil, isDescriptive && in.entity != entity.Person:
	case in.isGrouped, isIdentifying && !c.isFromHeader && c.Scope != field.ScopeUnit && c.sample.IsLowCardinality() && areSureDuplicates, !isIdentifying:
		if len(c.support.strata) == 0 {
			c.ignore("by its header or its values, a note or the name of an employee")
		} else {
			c.ignore(fmt.Sprintf("likely duplicates agree in it little more than by chance (kappa %.2f)", kappa))
		}
	}
}

// hasDuplicates reports whether the likely duplicates include real ones: some have a value in two spellings, or they
// agree in a second selective column. Otherwise they may be films with one title, which only the other columns tell apart.
func (in *inference) hasDuplicates() bool {
	return in.repetition.hasReenteredRows() || len(in.subject) > 0 && (!in.repetition.isClean() ||
		in.hasColumn(func(c *columnState) bool {
			return !slices.Contains(in.subject, c) && !c.sample.IsLowCardinality() && c.support.computeKappa(0) >= fitted.Values.RoleSupport
		}))
}

// chooseBirthDate returns the person's birth date, or nil. A date takes that role from its header, or from the data if its header says nothing.
func (in *inference) chooseBirthDate() *columnState {
	if in.entity != entity.Person {
		return nil
	}
	return in.findBest(func(c *columnState) float64 {
		// A small table gets the benefit of the doubt: to keep a parent and a child apart matters more than to merge a few duplicates.
		kappa := c.support.computeKappaBound(fitted.Values.BirthDateSupport+0.1, 0)
		switch {
		case c.Type == field.BirthDate && (c.DeclaredType != nil || !c.hasRelatedHeader()):
			return 2 + kappa
		case c.Type == field.Date && !c.isFromHeader && !c.hasAuditHeader() && kappa >= fitted.Values.BirthDateSupport && c.sample.HasSpreadOfAges():
			return kappa
		}
		return math.Inf(-1)
	})
}
