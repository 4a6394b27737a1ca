package compare

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"kinjoin/engine/ascii"
	"kinjoin/engine/column"
	"kinjoin/engine/distance"
	"kinjoin/engine/field"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// Retention holds, for each word of each record, the probability that the record's match in another source has
// the word too. A seller's boilerplate has a low retention and a brand a high one. It is immutable.
type Retention struct {
	tokens      *Tokens
	locations   *Locations
	comparators []*field.Comparator // These are shared, and only tell scripts apart.
	words       []recordWord
	offsets     []int          // This has the index in words of each record's first word.
	texts       column.Strings // This has each record's words without spaces.
}

// A recordWord is one distinct word of a record.
type recordWord struct {
	token int32
	// scale is the length scale of the word's value.
	scale, retention float32
	// omissionCost is -ln(1 - retention).
	omissionCost float32

	field                  uint16
	first, last            byte
	isRareCode, isPairCode bool
}

// WordFeatures describe the words that two records share and lack. Long values are scaled down in all of them.
type WordFeatures struct {
	// Shared is ln(1 + the summed IDF of the shared words).
	Shared float32
	// Containment is the higher of the two records' fractions of IDF times retention that the other has.
	Containment float32
	// Omitted is ln(1 + the higher of the two records' summed omission costs).
	Omitted float32
	// Replaced is ln(1 + the number of words of high retention that each record has and the other lacks).
	Replaced float32
	// RareCode is 1 if the records share a word of letters and digits that few others have, unlike a quantity such as 350ml.
	RareCode float32
	// Identifier is 1 if the records are equal in an identifier, and a half if one only adds an affix to it.
	Identifier float32
	// HasOwnCode is true if the records share a model number that no third record has.
	HasOwnCode bool
}

// WeightedPair is a likely match, which counts as Weight matches.
type WeightedPair struct {
	Pair
	Agreements []Agreement
	Weight     float32
}

// EstimateRetention learns the retention of words from matches, in which a record may occur at most once.
func (p *Prepared) EstimateRetention(run *work.Run, matches []WeightedPair) (*Retention, error) {
	r := &Retention{tokens: p.Tokens, locations: p.Locations, comparators: p.Comparers[0].comparators}
	r.listWords()
	weights, presences := make([]float32, p.Len()), make([]float32, len(r.words))
	comparers := work.PerWorker(run, r.NewComparer)
	err := run.ParallelFor(len(matches), pairGrain, func(worker, lo, hi int) error {
		for _, match := range matches[lo:hi] {
			for side, found := range comparers[worker].align(match.Pair, match.Agreements) {
				record := [2]int32{match.A, match.B}[side]
				weights[record] = match.Weight
				copy(presences[r.offsets[record]:], found)
			}
		}
		return nil
	})
	if err == nil {
		r.estimate(weights, presences)
	}
	return r, err
}

func (r *Retention) listWords() {
	const leadingWordCount = 16
	t := r.tokens
	lastRecord := make([]int32, len(t.IDF))
	// A word that a record has twice counts in the shorter field, and not at the low scale of a description that repeats the name.
	fields := make([]int, len(t.fields))
	for f := range fields {
		fields[f] = f
	}
	slices.SortStableFunc(fields, func(a, b int) int { return cmp.Compare(t.table.Fields[a].MeanWords, t.table.Fields[b].MeanWords) })
	var text []byte
	r.offsets = make([]int, 1, t.table.Len()+1)
	for record := range int32(t.table.Len()) {
		text = text[:0]
		for _, f := range fields {
			words, _ := t.Get(f, t.table.Record(record)[f].Value)
			for position, token := range words {
				scale := computeLengthScale(words)
				if len(t.fields) == 1 { // A whole record in one value starts with what identifies it, and ends in prose.
					scale = min(1, leadingWordCount/float32(position+1))
					scale *= scale
				}
				word := t.words.At(int(token))
				if text = append(text, word...); lastRecord[token] != record+1 && word != "" {
					lastRecord[token] = record + 1
					r.words = append(r.words, recordWord{token: token, scale: scale, field: uint16(f), first: word[0], last: word[len(word)-1],
						isRareCode: isRareCode(word, t.RecordCount[token]), isPairCode: isPairCode(word, t.RecordCount[token])})
				}
			}
		}
		r.offsets = append(r.offsets, len(r.words))
		r.texts.Append(view.String(text))
	}
}

func isPairCode(word string, recordCount int32) bool {
	const minLength = 5
	return recordCount == 2 && len(word) >= minLength && field.HasDigit(word[2:]) && !field.HasDigit(word[:1])
}

func isRareCode(word string, recordCount int32) bool {
	const maxRecordCount = 4
	return recordCount <= maxRecordCount && len(word) >= minModelNumberLength && field.HasDigit(word) && strings.ContainsFunc(word, unicode.IsLetter)
}

// estimate sets the retention of each word from the other matched records of its source that have it. The prior is the
// retention of its class: the words of that source and field, with or without digits.
func (r *Retention) estimate(weights, presences []float32) {
	const priorRetention, classPseudocount, wordPseudocount, maxRetention = 0.8, 10, 2, 0.99
	type counts struct{ retained, total float32 }
	t := r.tokens.table
	byWord, byClass := make([]counts, len(r.tokens.IDF)), make([]counts, 2*len(t.Fields))
	getClass := func(w *recordWord) *counts {
		if field.HasDigit(r.tokens.words.At(int(w.token))) {
			return &byClass[2*w.field+1]
		}
		return &byClass[2*w.field]
	}
	bySource := map[int32][]int{}
	for record, source := range t.Source {
		bySource[source] = append(bySource[source], record)
	}
	for _, records := range bySource {
		clear(byWord)
		clear(byClass)
		for _, record := range records {
			for i := r.offsets[record]; i < r.offsets[record+1] && weights[record] > 0; i++ {
				for _, c := range [2]*counts{&byWord[r.words[i].token], getClass(&r.words[i])} {
					c.retained, c.total = c.retained+weights[record]*presences[i], c.total+weights[record]
				}
			}
		}
		for _, record := range records {
			for i := r.offsets[record]; i < r.offsets[record+1]; i++ {
				w, weight := &r.words[i], weights[record]
				class, own := getClass(w), byWord[w.token]
				prior := (class.retained + classPseudocount*priorRetention) / (class.total + classPseudocount)
				w.retention = min((own.retained-weight*presences[i]+wordPseudocount*prior)/(own.total-weight+wordPseudocount), maxRetention)
				w.omissionCost = -float32(math.Log(float64(1 - w.retention)))
			}
		}
	}
}

// WordComparer compares the words of records for one goroutine.
type WordComparer struct {
	*Retention
	// marks has, for each token, a bit for each record of the current pair that has it. It is allocated on first use.
	marks     []uint8
	presences [2][]float32
	unshared  [2][]int32 // These are the indexes among each record's words of those that the other lacks.
	results   []field.Result
	edits     distance.Scratch
}

// NewComparer returns the comparer of a worker.
func (r *Retention) NewComparer(int) *WordComparer { return &WordComparer{Retention: r} }

func (r *Retention) getWords(record int32) []recordWord {
	return r.words[r.offsets[record]:r.offsets[record+1]]
}

// Compare returns the features of pair.
func (c *WordComparer) Compare(pair Pair, agreements []Agreement) WordFeatures {
	var shared, containment, omitted, replaced [2]float32
	var rareCode float32
	hasOwnCode := false
	for side, presences := range c.align(pair, agreements) {
		var expected float32
		for i, w := range c.getWords([2]int32{pair.A, pair.B}[side]) {
			weight, absence, squared := w.scale*c.tokens.IDF[w.token], w.scale*(1-presences[i]), w.retention*w.retention
			shared[side] += weight * presences[i]
			containment[side] += weight * w.retention * presences[i]
			if w.isRareCode && presences[i] == 1 {
				rareCode = 1
			}
			hasOwnCode = hasOwnCode || w.isPairCode && presences[i] == 1
			expected += weight * w.retention
			omitted[side] += absence * w.omissionCost
			replaced[side] += absence * squared * squared
		}
		if expected > 0 {
			containment[side] /= expected
		}
	}
	log1p := func(x float32) float32 { return float32(math.Log(1 + float64(x))) }
	return WordFeatures{
		Shared: log1p(min(shared[0], shared[1])), Containment: max(containment[0], containment[1]),
		Omitted: log1p(max(omitted[0], omitted[1])), Replaced: log1p(min(replaced[0], replaced[1])), RareCode: rareCode, HasOwnCode: hasOwnCode,
		Identifier: c.measureSharedIdentifier(agreements),
	}
}

func (c *WordComparer) measureSharedIdentifier(agreements []Agreement) (shared float32) {
	for f, agreement := range agreements {
		if isIdentifier := c.tokens.table.Fields[f].Scope == field.ScopeIdentifier; isIdentifier && agreement.Level == field.Exact {
			return 1
		} else if isIdentifier && agreement.Level == field.Contained {
			shared = 0.5
		}
	}
	return shared
}

// align returns, for each word of each record of pair, the degree from 0 to 1 to which the other record has it. The result is valid until the next call.
func (c *WordComparer) align(pair Pair, agreements []Agreement) [2][]float32 {
	if c.marks == nil {
		c.marks = make([]uint8, len(c.tokens.IDF))
	}
	records, words := [2]int32{pair.A, pair.B}, [2][]recordWord{c.getWords(pair.A), c.getWords(pair.B)}
	for side := range words {
		for i := range words[side] {
			c.marks[words[side][i].token] |= 1 << side
		}
	}
	const inBoth = 3
	for side := range words {
		c.presences[side], c.unshared[side] = c.presences[side][:0], c.unshared[side][:0]
		for i := range words[side] {
			var presence float32 = 1
			if mark := &c.marks[words[side][i].token]; *mark != inBoth {
				presence, *mark, c.unshared[side] = 0, 0, append(c.unshared[side], int32(i))
			} else if side == 1 {
				*mark = 0
			}
			c.presences[side] = append(c.presences[side], presence)
		}
	}
	c.alignSpellings(words)
	c.alignFields(pair, agreements)
	if c.locations != nil { // A location in common stands for words, as it does in the cosine.
		c.results = slices.Grow(c.results[:0], len(agreements))[:len(agreements)]
		minPresence := locationWeight * c.locations.compare(pair.A, pair.B, c.results)
		for side, indexes := range c.unshared {
			for _, i := range indexes {
				c.presences[side][i] = max(c.presences[side][i], minPresence)
			}
		}
	}
	// Sources split and join words differently, as in "5 l" and "5l".
	const minSubstringLength, minScale = 3, 0.3 // A word of long prose weighs too little to search for.
	for side, indexes := range c.unshared {
		text := c.texts.At(int(records[1-side]))
		for _, i := range indexes {
			w := &words[side][i]
			if w.scale < minScale {
				continue
			}
			word := c.tokens.words.At(int(w.token))
			if (len(word) >= minSubstringLength || ascii.IsDigit(w.first) != ascii.IsDigit(w.last)) && strings.Contains(text, word) {
				c.presences[side][i] = 1
			}
		}
	}
	return c.presences
}

// alignFields raises the presence of the words of values that agree without sharing words, as those of two scripts do.
func (c *WordComparer) alignFields(pair Pair, agreements []Agreement) {
	x, y := c.tokens.table.Record(pair.A), c.tokens.table.Record(pair.B)
	for f, agreement := range agreements {
		switch agreement.Level {
		case field.Missing, field.Exact:
			continue
		case field.Nickname, field.SpellingVariant, field.Acronym, field.SharedValue, field.Transliteration:
		default:
			if !c.comparators[f].DifferInScript(x[f], y[f]) {
				continue
			}
		}
		presence := float32(agreement.Level.Grade()) / float32(field.Exact.Grade())
		for side, record := range [2]int32{pair.A, pair.B} {
			for i, w := range c.getWords(record) {
				if int(w.field) == f {
					c.presences[side][i] = max(c.presences[side][i], presence)
				}
			}
		}
	}
}

// alignSpellings gives a partial presence to the unshared words that are one edit apart or have a common stem.
func (c *WordComparer) alignSpellings(words [2][]recordWord) {
	const (
		typoPresence, stemPresence = 0.9, 0.6
		minLength                  = 4
		// Among more unshared words than maxStemWords, stems agree by chance. maxWordPairs bounds the time.
		maxStemWords, maxWordPairs = 8, 400
	)
	if len(c.unshared[0])*len(c.unshared[1]) > maxWordPairs {
		return
	}
	comparesStems := max(len(c.unshared[0]), len(c.unshared[1])) <= maxStemWords
	for _, i := range c.unshared[0] {
		x := &words[0][i]
		for _, j := range c.unshared[1] {
			y := &words[1][j]
			if x.first != y.first && x.last != y.last {
				continue
			}
			a, b := c.tokens.words.At(int(x.token)), c.tokens.words.At(int(y.token))
			var presence float32
			switch length := min(len(a), len(b), minLength); {
			case length == minLength && max(len(a)-len(b), len(b)-len(a)) <= 1 && (a[:2] == b[:2] || a[len(a)-2:] == b[len(b)-2:]) && c.edits.DamerauLevenshtein(a, b) == 1:
				presence = typoPresence
			case comparesStems && a[:length] == b[:length]:
				presence = stemPresence
			}
			if presence > 0 && !field.HasDigit(a) && !field.HasDigit(b) {
				c.presences[0][i], c.presences[1][j] = max(c.presences[0][i], presence), max(c.presences[1][j], presence)
			}
		}
	}
}
