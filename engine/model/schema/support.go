package schema

import (
	"math"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/work"
)

// support is the result of a leave-one-column-out test: how much a column agrees among
// the pairs that the other columns match most strongly.
type support struct {
	// strata has cumulative sums over the strongest pairs, over more of them, and over all.
	strata []stratum
	// chance and deviation are the mean and the standard deviation of the similarity of random pairs.
	chance, deviation float64
	// isBelowChance is true if the pairs are equal far less often than random ones, as the colors of one product are.
	isBelowChance bool
	// isNearlyAlwaysEqual is true if the strongest third of the pairs have equal values, with few exceptions.
	isNearlyAlwaysEqual bool
}

type stratum struct{ pairCount, similarity float64 }

// computeKappa returns a lower confidence bound on Cohen's kappa, the agreement beyond chance, in the best
// stratum. It shrinks toward prior, so a column without evidence gets prior and no single pair changes much.
func (s support) computeKappa(prior float64) float64 { return s.computeKappaBound(prior, 2.5) }

// computeKappaBound is computeKappa with a bound that is zScore standard errors below the estimate.
func (s support) computeKappaBound(prior, zScore float64) float64 {
	const priorPairs = 3
	if len(s.strata) == 0 {
		return prior
	}
	kappa := math.Inf(-1)
	for _, t := range s.strata {
		excess := t.similarity - t.pairCount*s.chance - zScore*s.deviation*math.Sqrt(t.pairCount)*t.pairCount/(t.pairCount+2*priorPairs)
		kappa = max(kappa, (max(excess, 0)+priorPairs*prior)/(t.pairCount*(1-s.chance)+priorPairs))
	}
	return kappa
}

// computeOverallKappa is computeKappa for all the pairs rather than the best stratum.
func (s support) computeOverallKappa() float64 {
	s.strata = s.strata[max(len(s.strata)-1, 0):]
	return s.computeKappa(0)
}

// measureSupport tests every column on the anchors that pass accept.
func (g *neighborGraph) measureSupport(run *work.Run, accept func(column *columnState, n neighbor) bool) error {
	return run.ParallelFor(len(g.columns), 1, func(_, index, _ int) error {
		c := g.columns[index]
		compare := c.profile.compareValues
		if c.IsUnpaired && g.sources != nil {
			compare = func(a, b int32) (float32, bool) { return g.measureContainment(c, a, b) }
		}
		var s support
		const minStratumSize = 20
		var count, sum, squares, equalCount float64
		for _, pair := range g.randomPairs {
			if similarity, isPresent := compare(pair.query, pair.row); isPresent {
				count, sum, squares = count+1, sum+float64(similarity), squares+float64(similarity*similarity)
				equalCount += math.Floor(float64(similarity))
			}
		}
		// In a tiny table many random pairs are duplicates, so unseen pairs that differ are added.
		count += 100 / float64(len(g.rows)+1) * count / 4
		s.chance = min(sum/max(count, 1), 0.99)
		s.deviation = math.Sqrt(max(squares/max(count, 1)-s.chance*s.chance, 0))

		var cumulative []stratum
		var total stratum
		var observedEqual float64
		var unequalRanks []int
		for _, anchor := range g.findAnchors(index, func(n neighbor) bool { return accept(c, n) }) {
			if similarity, isPresent := compare(anchor.query, anchor.row); isPresent {
				total = stratum{total.pairCount + 1, total.similarity + float64(similarity)}
				cumulative = append(cumulative, total)
				if similarity == 1 || g.hasCopy[anchor.query] {
					observedEqual++
				}
				if c.profile.cells[anchor.query] != c.profile.cells[anchor.row] {
					unequalRanks = append(unequalRanks, len(cumulative))
				}
			}
		}
		// Copies do count for a column with few values, which costs little if it is irrelevant and often tells look-alikes apart.
		if copyCount := 0.0; c.sample.IsLowCardinality() {
			for query := range g.neighbors {
				if g.hasCopy[query] && c.profile.cells[query].Value != 0 {
					copyCount++
				}
			}
			if copyCount > 0 {
				s.strata = append(s.strata, stratum{total.pairCount + copyCount, total.similarity + copyCount})
			}
		}
		for _, divisor := range [...]int{10, 3, 1} {
			if size := min(max(len(cumulative)/divisor, minStratumSize), len(cumulative)); size > 0 {
				s.strata = append(s.strata, cumulative[size-1])
			}
		}
		const pairsPerException = 20
		exceptionCount, _ := slices.BinarySearch(unequalRanks, len(cumulative)/3)
		s.isNearlyAlwaysEqual = pairsPerException*(exceptionCount+1) <= len(cumulative)/3
		expectedEqual := total.pairCount * equalCount / max(count, 1)
		s.isBelowChance = expectedEqual >= 6 && observedEqual < expectedEqual/4
		c.support = s
		return nil
	})
}

// measurePredictiveness returns a lower bound on the fraction of the rows with one value of c that are alike in the other columns too, beyond chance.
// It is the test of support in reverse, for a column without which no duplicates are found. It is 0 for a column with few values.
func (g *neighborGraph) measurePredictiveness(c *columnState) float64 {
	const chance, zScore, priorPairs = 0.03, 2.5, 10
	if c.sample.IsLowCardinality() || len(g.randomPairs) == 0 {
		return 0
	}
	totals := make([]float32, len(g.randomPairs))
	for i, pair := range g.randomPairs {
		totals[i] = pair.total - g.computeEvidence(c, pair.query, pair.row)
	}
	slices.Sort(totals)
	minTotal := totals[int((1-chance)*float64(len(totals)))] + 1e-3
	var count, alikeCount float64
	for _, pair := range g.findEqualPairs(c.profile) {
		if count++; g.sumEvidence(pair.query, pair.row)-g.computeEvidence(c, pair.query, pair.row) > minTotal {
			alikeCount++
		}
	}
	return max(0, alikeCount-chance*count-zScore*math.Sqrt(chance*count)) / (count + priorPairs)
}

// measureContainment returns the fraction of the weight of an unpaired column's tokens, in
// whichever of rows a and b has them, that occurs in any column of the other row.
func (g *neighborGraph) measureContainment(c *columnState, a, b int32) (float32, bool) {
	if c.profile.cells[a].Value == 0 {
		a, b = b, a
	}
	value := c.profile.cells[a].Value
	if value == 0 {
		return 0, false
	}
	var best float32
	for _, other := range g.columns {
		best = max(best, sumSharedIDF(c.profile.tokens[value], other.profile.tokens[other.profile.cells[b].Value]))
	}
	return best / c.profile.norms[value], true
}

// repetition describes the pairs that agree in the subject.
type repetition struct {
	pairCount int
	// noise is the fraction of the pairs that differ at all in a column in which such pairs tend to agree. Duplicates
	// that people entered have typos and gaps. Rows that a program copied from one master row have none.
	noise float64
	// subjectIDF is the median evidence of the subject, in units of the IDF of a value that occurs once.
	subjectIDF float64
	// respelledCount is the number of pairs that have a value of such a column in two forms.
	respelledCount int
	// reenteredCount is the number of pairs that pass isReentered.
	reenteredCount int
	// hasRepeatedKeys is true if a column passes isRepeatedKey, which shows duplicates among any number of look-alikes.
	hasRepeatedKeys bool
}

func (r repetition) areCopies() bool { return r.pairCount > 0 && r.noise < 0.05 }

// isClean reports whether the pairs seldom show a sign of having been entered twice, so that most are look-alikes.
func (r repetition) isClean() bool {
	return float64(r.respelledCount) <= 0.1*float64(r.pairCount) && !r.hasReenteredRows()
}

// isOftenRespelled reports whether people typed the table, so that its pairs would seldom differ in nothing but a code.
func (r repetition) isOftenRespelled() bool {
	return float64(r.respelledCount) >= max(minReenteredPairs, 0.15*float64(r.pairCount))
}

// hasReenteredRows reports whether the table surely has duplicates, even if look-alikes far outnumber them.
func (r repetition) hasReenteredRows() bool {
	const minFraction = 0.01
	return r.hasRepeatedKeys || float64(r.reenteredCount) >= max(minReenteredPairs, minFraction*float64(r.pairCount))
}

func (g *neighborGraph) measureRepetition(subject []*columnState, accept func(neighbor) bool) repetition {
	const minStableKappa = 0.3
	stable := slices.DeleteFunc(slices.Clone(g.columns), func(c *columnState) bool {
		return c.IsUnpaired || !slices.Contains(subject, c) && c.support.computeKappa(0) < minStableKappa
	})
	anchors := g.findAnchors(-1, accept)
	noisyCount, respelledCount, reenteredCount := 0, 0, 0
	evidence := make([]float64, len(anchors))
	for i, anchor := range anchors {
		a, b := int(g.rows[anchor.query]), int(g.rows[anchor.row])
		if slices.ContainsFunc(stable, func(c *columnState) bool { return c.Values.At(a) != c.Values.At(b) }) {
			noisyCount++
		}
		if slices.ContainsFunc(stable, func(c *columnState) bool { return g.isRespelled(c, anchor) }) {
			if respelledCount++; g.isReentered(stable, anchor) {
				reenteredCount++
			}
		}
		for _, c := range stable {
			_, sharedIDF := c.profile.compareTokens(anchor.query, anchor.row)
			evidence[i] += float64(sharedIDF / g.maxIDF)
		}
	}
	r := repetition{pairCount: len(anchors), noise: divide(noisyCount, len(anchors)), respelledCount: respelledCount, reenteredCount: reenteredCount}
	// Among many duplicates, some have equal names, unless each source words a long title in its own way. Without any, the similar names are variants.
	const minDistinctFraction, minPairCount = 0.998, 100
	if reenteredCount == 0 && len(anchors) >= minPairCount && g.sources == nil && len(subject) == 1 &&
		subject[0].profile.distinctFraction >= minDistinctFraction && subject[0].sample.MeanWords < minRewordedLength {
		r.respelledCount = 0
	}
	if slices.Sort(evidence); len(evidence) > 0 {
		r.subjectIDF = evidence[len(evidence)/2]
	}
	return r
}

// minRewordedLength is the number of words from which two entries of one value may be worded differently.
const minRewordedLength = 7

// isRespelled reports whether a pair has one value of c in two forms: in other formatting or order, with a typo, or, if it is long, with
// words added. Two values that each recur are two choices instead.
func (g *neighborGraph) isRespelled(c *columnState, n neighbor) bool {
	const minTypoSimilarity, minAddedWords = 0.8, 2
	p := c.profile
	x, y := p.cells[n.query], p.cells[n.row]
	if x.Value == 0 || y.Value == 0 || c.Type == field.Date { // Two timestamps of one day are normalized alike.
		return false
	} else if x.Value == y.Value {
		return c.Values.At(int(g.rows[n.query])) != c.Values.At(int(g.rows[n.row]))
	}
	a, b := p.tokens[x.Value], p.tokens[y.Value]
	addedWordCount := countWords(a) - countWords(b)
	if slices.Equal(a, b) || max(len(a), len(b)) >= minRewordedLength && max(addedWordCount, -addedWordCount) >= minAddedWords {
		return true
	}
	hasUniqueToken := slices.ContainsFunc(slices.Concat(a, b), func(t token) bool { return len(p.rowsOf.At(int(t.id))) == 1 })
	return c.Type.HasWords && hasUniqueToken && p.comparator.Compare(x, y).Similarity >= minTypoSimilarity &&
		field.HaveSameDigits(c.Values.At(int(g.rows[n.query])), c.Values.At(int(g.rows[n.row])))
}

// countWords returns the number of tokens without digits. Another size is not another spelling.
func countWords(tokens []token) (count int) {
	for _, t := range tokens {
		if !t.hasDigit {
			count++
		}
	}
	return count
}

// isReentered reports whether a respelled pair is one row entered twice: it agrees in two selective columns, or in one and two others, and
// has nothing worse than a typo or a gap in any of columns.
func (g *neighborGraph) isReentered(columns []*columnState, n neighbor) bool {
	const minSelectiveCount, minTypoSimilarity = 2, 0.8
	selectiveCount, categoryCount := 0, 0
	for _, c := range columns {
		switch result := c.profile.comparator.Compare(c.profile.cells[n.query], c.profile.cells[n.row]); {
		case result.Level == field.Missing:
		case c.Type.HasWords && c.Scope == field.ScopeContext && c.Type != field.Text && result.Level == field.Contained:
		case result.Level != field.Exact && (result.Similarity < minTypoSimilarity || !c.Type.IsNumeric && !g.isRespelled(c, n)):
			return false
		case !c.sample.IsLowCardinality() && (result.Level == field.Exact || c.Type.HasWords):
			selectiveCount++
		case result.Level == field.Exact:
			categoryCount++
		}
	}
	return selectiveCount > 0 && selectiveCount+categoryCount/2 >= minSelectiveCount
}
