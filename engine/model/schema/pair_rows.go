package schema

import (
	"math"
	"slices"
	"strings"

	"kinjoin/engine/field"
	"kinjoin/engine/text"
	"kinjoin/engine/work"
)

// This file pairs columns by their values in the rows that other columns match.

const maxMatchedRows = 300

// findMatchedRows returns the pairs of a left and a right row that match best under the groups found so far.
func (p *pairer) findMatchedRows(run *work.Run) (rows [2][]int32, err error) {
	tables := p.columns
	pairings := slices.DeleteFunc(p.buildPairings(), func(p Pairing) bool { return len(p.Columns[Left]) == 0 || len(p.Columns[Right]) == 0 })
	if len(pairings) == 0 {
		return rows, nil
	}
	stacked, err := sampleTable(run, Stack(pairings, tables))
	if err != nil {
		return rows, err
	}
	leftRows := CountRows(tables[Left])
	graph, err := stacked.buildNeighborGraph(run, NewSources(leftRows, CountRows(tables[Right])))
	if err != nil {
		return rows, err
	}
	anchors := graph.findAnchors(-1, func(neighbor) bool { return true })
	const minMatchedRows = 60 // Beyond these, only the best third counts, since the rest are often variants.
	for _, anchor := range anchors[:min(len(anchors), max(minMatchedRows, len(anchors)/3), maxMatchedRows)] {
		if a, b := graph.rows[anchor.query], graph.rows[anchor.row]; anchor.total >= anchors[len(anchors)/20].total/2 {
			rows[Left], rows[Right] = append(rows[Left], min(a, b)), append(rows[Right], max(a, b)-int32(leftRows))
		}
	}
	return rows, nil
}

// rowTokens has the tokens of each column in each matched row of its table.
type rowTokens map[*columnState][][]string

// matchedValues has the words and the results of splitPieces in the matched rows.
type matchedValues struct{ words, pieces rowTokens }

func (p *pairer) readMatchedValues(rows [2][]int32) matchedValues {
	v, textNormalizer := matchedValues{rowTokens{}, rowTokens{}}, newTextNormalizer()
	for side, table := range p.tables {
		for _, c := range table.columns {
			normalizer := c.newPlainNormalizer()
			for _, row := range rows[side] {
				words := strings.Fields(string(normalizer.Normalize(c.Values.At(int(row)))))
				v.words[c] = append(v.words[c], words[:min(len(words), maxTokensPerValue)])
				v.pieces[c] = append(v.pieces[c], splitPieces(textNormalizer, c.Values.At(int(row))))
			}
		}
	}
	return v
}

// measureKappa compares the similarity of a and b in matched rows with that in unrelated rows.
func (t rowTokens) measureKappa(a, b *columnState, similarity func(row int, x, y []string) float64) float64 {
	const priorPairs = 2
	var count, sum, chanceCount, chance float64
	for row, x := range t[a] {
		if y := t[b][row]; len(x) > 0 && len(y) > 0 {
			count, sum = count+1, sum+similarity(row, x, y)
		}
		if y := t[b][(row+len(t[b])/2)%len(t[b])]; len(x) > 0 && len(y) > 0 && len(t[b]) >= 10 {
			chanceCount, chance = chanceCount+1, chance+similarity(row, x, y)
		}
	}
	chance /= max(chanceCount, 1)
	return (sum - count*chance - math.Sqrt(count*chance*(1-chance))) / (count*(1-chance) + priorPairs)
}

func countSharedTokens(x, y []string) (count float64) {
	for _, token := range x {
		if slices.Contains(y, token) {
			count++
		}
	}
	return count
}

const minMatchedKappa = 0.25

// pairByMatchedValues pairs the columns whose values agree beyond chance in the matched rows.
func (p *pairer) pairByMatchedValues(v matchedValues) {
	p.pairGreedily(minMatchedKappa, func(left, right *columnState) float64 {
		if !left.IsCompared() || !right.IsCompared() || p.followsGivenName(Left, left, right) || p.followsGivenName(Right, right, left) {
			return 0
		}
		kappa := v.words.measureKappa(left, right, func(_ int, x, y []string) float64 { return min(1, 2*countSharedTokens(x, y)/float64(len(x)+len(y))) })
		if kappa >= minMatchedKappa { // A column that most rows fill is the better start for a group of parts.
			kappa += min(left.coverage, right.coverage)
		}
		return kappa
	})
}

// addMatchedParts adds to the groups the parts that the matched rows show.
func (p *pairer) addMatchedParts(v matchedValues) {
	p.addParts(1.3*minMatchedKappa, func(part *columnState, others []*columnState, whole *columnState) float64 {
		// A full name that no list recognizes is text.
		isNamePart := part.isNamePart() && whole.Type == field.Text
		if !isNamePart && !mayBeTitlePart(part, others, whole) && !isPartOf(part, whole) && !slices.Contains([]*field.Type{field.PersonName, field.Address}, whole.Type) {
			return 0
		}
		if whole.Type == field.PersonName && part.sample.Fraction(isCredential) > 0.5 { // Joined, it would pass for the family name.
			return 0
		}
		return v.pieces.measureKappa(part, whole, func(row int, x, y []string) float64 {
			uncovered := slices.DeleteFunc(slices.Clone(x), func(word string) bool {
				return slices.ContainsFunc(others, func(other *columnState) bool { return slices.Contains(v.pieces[other][row], word) })
			})
			return countSharedTokens(uncovered, y) / float64(len(x))
		})
	})
}

// isCredential reports whether value is a degree or a license that may follow a name, such as MD.
func isCredential(value string) bool {
	const name = "Ana Reyes"
	return text.TrimCredentials(name+", "+value) == name
}
