package schema

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"kinjoin/engine/field"
	"kinjoin/engine/text"
	"kinjoin/engine/work"
)

// ErrNoPairs is the error of [Pair] for two tables that have nothing in common.
var ErrNoPairs = errors.New("no column of one table has the name or the content of a column of the other; pair them with columns and right_columns")

// A columnGroup is a Pairing while it is being inferred.
type columnGroup [2][]*columnState

// A pairer pairs the columns of two tables.
type pairer struct {
	columns [2][]Column
	tables  [2]*sampledTable
	groups  []*columnGroup
	// isOrdered is true if the left parts of each group are already in the order in which to join them.
	isOrdered bool
	// evidence has the reason for each group, under its first left column.
	evidence map[*columnState]Evidence
}

// PairInOrder pairs the columns of two tables by position. They must have as many.
func PairInOrder(run *work.Run, tables [2][]Column) ([]Pairing, error) {
	p, err := newPairer(run, tables)
	if err != nil {
		return nil, err
	}
	for c, left := range p.tables[Left].original {
		p.groups = append(p.groups, &columnGroup{{left}, {p.tables[Right].original[c]}})
	}
	return p.buildPairings(), nil
}

// Pair pairs the columns of two tables on evidence: equal headers, one specific type, similar contents, or equal
// values in rows that the other columns match. A column without evidence stays unpaired. fixedNames,
// if not nil, lists the names that the pairings must have, and thereby which left columns are joined.
func Pair(run *work.Run, tables [2][]Column, fixedNames []string) ([]Pairing, error) {
	run.SetStage("pairing columns")
	p, err := newPairer(run, tables)
	if err != nil {
		return nil, err
	}
	p.pairByHeaders()
	p.recordEvidence(EqualHeaders)
	byHeaders := slices.Clone(p.groups)
	if len(p.groups) < max(len(tables[Left]), len(tables[Right])) {
		p.pairByContents()
		p.addLikelyTitleParts()
		rows, err := p.findMatchedRows(run)
		if err != nil {
			return nil, err
		}
		p.groups = byHeaders
		values := p.readMatchedValues(rows)
		p.pairByMatchedValues(values)
		p.addMatchedParts(values)
		p.recordEvidence(EqualValues)
		p.pairByContents()
		p.addMatchedParts(values)
		const minConfirmingRows = 30
		if len(rows[Left]) >= minConfirmingRows {
			p.recordEvidence(UnconfirmedContents)
		}
		p.recordEvidence(SimilarContents)
	}
	if len(p.groups) == 0 && CountRows(tables[Left]) > 0 && CountRows(tables[Right]) > 0 {
		return nil, ErrNoPairs
	}
	if fixedNames != nil {
		p.applyNames(fixedNames)
	}
	return p.buildPairings(), nil
}

func newPairer(run *work.Run, tables [2][]Column) (p *pairer, err error) {
	p = &pairer{columns: tables, evidence: map[*columnState]Evidence{}}
	for side := 0; side < 2 && err == nil; side++ {
		p.tables[side], err = sampleTable(run, tables[side])
	}
	return p, err
}

// recordEvidence sets the evidence of the groups that have none yet.
func (p *pairer) recordEvidence(evidence Evidence) {
	for _, g := range p.groups {
		if _, exists := p.evidence[g[Left][0]]; !exists {
			p.evidence[g[Left][0]] = evidence
		}
	}
}

func (p *pairer) findGroup(side int, c *columnState) *columnGroup {
	if index := slices.IndexFunc(p.groups, func(g *columnGroup) bool { return slices.Contains(g[side], c) }); index >= 0 {
		return p.groups[index]
	}
	return nil
}

// pairGreedily pairs the unpaired columns in descending order of score, while that is at least minScore.
func (p *pairer) pairGreedily(minScore float64, score func(left, right *columnState) float64) {
	type candidate struct {
		left, right *columnState
		score       float64
	}
	var candidates []candidate
	rights := slices.DeleteFunc(slices.Clone(p.tables[Right].columns), func(c *columnState) bool { return p.findGroup(Right, c) != nil })
	for _, left := range p.tables[Left].columns {
		if p.findGroup(Left, left) != nil {
			continue
		}
		for _, right := range rights {
			if s := score(left, right); s >= minScore {
				candidates = append(candidates, candidate{left, right, s})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	isUsed := map[*columnState]bool{}
	for _, c := range candidates {
		if !isUsed[c.left] && !isUsed[c.right] {
			isUsed[c.left], isUsed[c.right] = true, true
			p.groups = append(p.groups, &columnGroup{{c.left}, {c.right}})
		}
	}
}

// haveSameLetters reports whether two meaningful column names differ only in case and punctuation.
func haveSameLetters(a, b string) bool {
	header := field.ParseHeader(a)
	return !header.IsMeaningless() && header.Equal(field.ParseHeader(b)) && !field.HasDigit(a+b)
}

func (p *pairer) pairByHeaders() {
	isOneColumn := len(p.tables[Left].columns) == 1 && len(p.tables[Right].columns) == 1
	p.pairGreedily(1, func(left, right *columnState) float64 {
		switch isMeaningless := left.sample.Header.IsMeaningless(); {
		case strings.EqualFold(left.Column.Name, right.Column.Name) && (!isMeaningless || isOneColumn):
			return 2
		case haveSameLetters(left.Column.Name, right.Column.Name):
			return 1
		}
		return 0
	})
}

// pairByContents pairs columns by their types and the overlap of their vocabularies, and then adds the parts of names and addresses.
func (p *pairer) pairByContents() {
	const minScore = 0.25
	p.pairGreedily(minScore, func(left, right *columnState) float64 {
		const minSharedFraction = 0.25
		if shared := measureSharedValues(left, right); shared >= minSharedFraction { // This outweighs any header.
			return 2 + shared
		}
		if p.hasBirthDatesOf(Left, left, right) || p.hasBirthDatesOf(Right, right, left) {
			return 1
		}
		isDate := func(c *columnState) bool { return c.Type == field.Date || c.Type == field.BirthDate }
		hasHeaders := !left.sample.Header.IsMeaningless() && !right.sample.Header.IsMeaningless()
		if !left.IsCompared() || !right.IsCompared() || left.hasAuditHeader() || right.hasAuditHeader() || isDate(left) != isDate(right) ||
			hasHeaders && (isDate(left) && left.Type != right.Type || left.hasRelatedHeader() != right.hasRelatedHeader() && !p.areOnlyPersons(left, right)) ||
			p.isPartOfOtherName(Right, left, right) || p.isPartOfOtherName(Left, right, left) ||
			left.isFromHeader && right.isFromHeader && left.Type != right.Type && (!left.Type.HasWords || !right.Type.HasWords) {
			return 0
		}
		score := left.getHistogram().computeOverlap(right.getHistogram())
		if left.Type.HasWords != right.Type.HasWords || hasHeaders && left.Type == field.Identifier { // Unrelated codes often have one shape.
			score /= 2
		}
		const minSharedCodes = 5
		if left.Type.Scope == field.ScopeIdentifier && right.Type.Scope == field.ScopeIdentifier && left.getHistogram().countSharedCodes(right.getHistogram()) >= minSharedCodes {
			score += 2 * minScore
		}
		isSpecific := left.isFromHeader && right.isFromHeader || !slices.Contains([]*field.Type{field.Text, field.Category, field.Identifier}, left.Type)
		if left.Type == right.Type && isSpecific || isPartOf(left, right) || isPartOf(right, left) || left.sample.Header.Has(nameTerms) && right.sample.Header.Has(nameTerms) {
			score += minScore
		}
		if left.Type == right.Type && isSpecific || strings.EqualFold(left.Column.Name, right.Column.Name) {
			score += minScore / 2
		}
		return score
	})
	p.addParts(0.5, func(part *columnState, others []*columnState, whole *columnState) float64 {
		hasType := func(c *columnState) bool { return c.Type == part.Type && c.Type != field.City }
		if !isPartOf(part, whole) || slices.ContainsFunc(others, hasType) || slices.ContainsFunc(others, func(c *columnState) bool {
			return c.Type == field.PersonName || c.Type == field.Address && c.sample.HasFullAddresses()
		}) {
			return 0
		}
		if part.isFromHeader && whole.Type == field.PersonName { // The whole may be in another script, and then shares no word.
			return 1
		}
		return 0.25 + part.getHistogram().computeContainment(whole.getHistogram())
	})
}

// hasBirthDatesOf reports whether numbers, of the table at side, is that table's only source of the birth dates that dates has.
func (p *pairer) hasBirthDatesOf(side int, numbers, dates *columnState) bool {
	return dates.Type == field.BirthDate && numbers.Type == field.Identifier && !p.hasType(side, field.BirthDate) && numbers.sample.HasResidentNumbers()
}

func (c *columnState) isNamePart() bool {
	return c.Type == field.GivenName || c.Type == field.FamilyName
}

func (c *columnState) isPersonalName() bool { return c.isNamePart() || c.Type == field.PersonName }

// areOnlyPersons reports whether left and right name the only person of each table. A doctor is then nobody else's.
func (p *pairer) areOnlyPersons(left, right *columnState) bool {
	for side, c := range [2]*columnState{left, right} {
		if !c.isPersonalName() || c.sample.Header.Has(staffTerms) || slices.ContainsFunc(p.tables[side].columns, func(other *columnState) bool {
			return other.isPersonalName() && other.hasRelatedHeader() != c.hasRelatedHeader()
		}) {
			return false
		}
	}
	return true
}

// isPartOfOtherName reports whether part is a given or family name for which the table at side has a better column than candidate.
// Companies and streets are named after people, and so have their vocabulary.
func (p *pairer) isPartOfOtherName(side int, part, candidate *columnState) bool {
	return part.isNamePart() && !candidate.isPersonalName() && p.hasType(side, field.PersonName) || p.followsGivenName(1-side, part, candidate)
}

// followsGivenName reports whether part, of the table at side, is a family name that must join the full name that its given name is paired with.
func (p *pairer) followsGivenName(side int, part, candidate *columnState) bool {
	return part.Type == field.FamilyName && candidate.Type == field.PersonName && p.hasType(side, field.GivenName)
}

func (p *pairer) hasType(side int, t *field.Type) bool {
	return slices.ContainsFunc(p.tables[side].columns, func(c *columnState) bool { return c.Type == t })
}

// addLikelyTitleParts adds each column whose vocabulary occurs in a text of the other table, as a brand does in a title.
// Rows cannot be matched without those parts, and only the matched rows can confirm them.
func (p *pairer) addLikelyTitleParts() {
	const minContainment = 0.6
	p.addParts(minContainment, func(part *columnState, others []*columnState, whole *columnState) float64 {
		if !mayBeTitlePart(part, others, whole) {
			return 0
		}
		score := part.getHistogram().computeContainment(whole.getHistogram())
		for _, other := range others {
			score -= part.getHistogram().computeContainment(other.getHistogram()) / 2
		}
		return score
	})
}

// mayBeTitlePart reports whether whole is a text that has room for the words of part besides those of others.
func mayBeTitlePart(part *columnState, others []*columnState, whole *columnState) bool {
	if whole.Type != field.Text || whole.sample.MeanWords > maxTitleWords || part.hasAuditHeader() {
		return false
	}
	sparePieces := whole.getHistogram().meanPieces
	for _, other := range others {
		sparePieces -= other.getHistogram().meanPieces
	}
	return sparePieces >= part.getHistogram().meanPieces/4
}

// partOrder lists the types of parts in the order in which they are joined.
var partOrder = []*field.Type{field.GivenName, field.FamilyName, field.Company, field.Unit, field.Address, field.City, field.Postcode}

func isPartOf(part, whole *columnState) bool {
	switch part.Type {
	case field.GivenName, field.FamilyName:
		return whole.Type == field.PersonName
	case field.Unit:
		return whole.Type == field.Address
	case field.City, field.Postcode:
		return whole.Type == field.Address && whole.sample.HasFullAddresses()
	}
	return false
}

// addParts adds each unpaired column to the group whose other side is one column that contains it best, if the score reaches minScore.
func (p *pairer) addParts(minScore float64, score func(part *columnState, others []*columnState, whole *columnState) float64) {
	for side, table := range p.tables {
		for _, part := range table.columns {
			if p.findGroup(side, part) != nil || !part.IsCompared() {
				continue
			}
			best, bestScore := -1, minScore
			for i, g := range p.groups {
				if whole := g[1-side]; len(whole) == 1 && whole[0].Type.HasWords {
					if s := score(part, g[side], whole[0]); s >= bestScore {
						best, bestScore = i, s
					}
				}
			}
			if best >= 0 {
				extended := *p.groups[best]
				extended[side] = append(slices.Clone(extended[side]), part)
				p.groups = slices.Concat(p.groups[:best], []*columnGroup{&extended}, p.groups[best+1:])
			}
		}
	}
}

// applyNames regroups the left columns as names says. A name that only a right column has leaves it unpaired.
func (p *pairer) applyNames(names []string) {
	inferred := *p
	p.groups = nil
	find := func(side int, name string) *columnState {
		if index := slices.IndexFunc(p.tables[side].columns, func(c *columnState) bool { return c.Column.Name == name }); index >= 0 {
			return p.tables[side].columns[index]
		}
		return nil
	}
	for _, name := range names {
		parts, g := []string{name}, &columnGroup{}
		if find(Left, name) == nil {
			parts = strings.Split(name, PartSeparator)
		}
		for _, part := range parts {
			if c := find(Left, part); c != nil {
				g[Left] = append(g[Left], c)
			}
		}
		if g[Left] != nil {
			p.groups = append(p.groups, g)
		}
	}
	// The right columns of an inferred group go to the free name that has most of its left columns.
	for _, source := range inferred.groups {
		var best *columnGroup
		maxShared := 0
		for _, g := range p.groups {
			shared := len(slices.DeleteFunc(slices.Clone(g[Left]), func(c *columnState) bool { return !slices.Contains(source[Left], c) }))
			if shared > maxShared && len(g[Right]) == 0 && 2*shared >= len(g[Left]) {
				best, maxShared = g, shared
			}
		}
		if best != nil {
			best[Right] = slices.DeleteFunc(slices.Clone(source[Right]), func(r *columnState) bool {
				return slices.Contains(names, r.Column.Name) && find(Left, r.Column.Name) == nil
			})
		}
	}
	p.isOrdered = true
}

// buildPairings returns the groups and the unpaired columns, in the order of the left table and then the right.
func (p *pairer) buildPairings() (pairings []Pairing) {
	for _, g := range p.groups {
		pairings = append(pairings, p.buildPairing(g))
	}
	return CompletePairings(pairings, p.columns)
}

func (p *pairer) buildPairing(g *columnGroup) (pairing Pairing) {
	pairing.Evidence = p.evidence[g[Left][0]]
	for side, parts := range g {
		if side == Right || !p.isOrdered {
			// Of two areas, the one with more distinct values is the smaller and comes first.
			parts = slices.SortedStableFunc(slices.Values(parts), func(a, b *columnState) int {
				return cmp.Or(cmp.Compare(getPartRank(a), getPartRank(b)), cmp.Compare(b.sample.DistinctCount, a.sample.DistinctCount))
			})
		}
		for _, part := range parts {
			pairing.Columns[side] = append(pairing.Columns[side], part.Column.Name)
		}
		if len(parts) != 1 || len(g[1-side]) == 0 {
			continue
		}
		own, other := parts[0], g[1-side][0]
		if own.Options.Has(field.MonthFirst) && !other.Options.Has(field.MonthFirst) && other.sample.FractionInOrder(text.DayFirst) > 0 {
			pairing.Reorder[side] = field.MonthFirst
		} else if own.Options.Has(field.FamilyNameFirst) && !other.Options.Has(field.FamilyNameFirst) {
			pairing.Reorder[side] = field.FamilyNameFirst
		}
	}
	return pairing
}

func getPartRank(c *columnState) int {
	switch {
	case slices.Contains(partOrder, c.Type):
		return slices.Index(partOrder, c.Type)
	case c.sample.MayBePostcodes():
		return slices.Index(partOrder, field.Postcode)
	case !c.Type.HasWords:
		return slices.Index(partOrder, field.Unit)
	}
	return slices.Index(partOrder, field.City)
}
