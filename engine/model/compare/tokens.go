package compare

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/hashtable"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/text"
	"kinjoin/engine/tfidf"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// Tokens holds every value as its words and their trigrams, weighted by IDF. It is immutable.
type Tokens struct {
	table  *table.Table
	fields []tokenLists
	// Keys, IDF and RecordCount are indexed by token. A key is not 0, and identifies its token in any table.
	Keys        []uint64
	IDF         []float32
	RecordCount []int32
	// LocalCount is RecordCount among the records at hand, which may be a part of the table.
	LocalCount []int32
	words      column.Strings // This is indexed by token, and is empty for a trigram.
	norms      []norm         // This has the squared norms of each record.

	// reduced is the same without the fields that pass isOptional, or nil if there is none.
	reduced   *Tokens
	isReduced bool
}

// tokenLists holds the distinct tokens of each value of one field.
type tokenLists struct {
	tokens  []int32
	offsets []int  // The words of value v start at offsets[2v], and its trigrams at offsets[2v+1].
	norms   []norm // This has the summed IDF of each value's words and the squared norm of its trigrams.
}

// getAll returns the words and then the trigrams of value.
func (l *tokenLists) getAll(value uint32) []int32 {
	return l.tokens[l.offsets[2*value]:l.offsets[2*value+2]]
}

type norm struct{ words, trigrams float32 }

func (n *norm) add(other norm) { n.words, n.trigrams = n.words+other.words, n.trigrams+other.trigrams }

// computeSquaredNorm returns what a value of field f adds to the squared norms of its record.
func (t *Tokens) computeSquaredNorm(f int, value uint32) (squared norm) {
	words, _ := t.Get(f, value)
	for _, word := range words {
		squared.words += t.IDF[word] * t.IDF[word]
	}
	scale := computeLengthScale(words) * computeLengthScale(words)
	return norm{scale * squared.words, scale * t.fields[f].norms[value].trigrams}
}

// Get returns the words and the trigrams of a value of field f.
func (t *Tokens) Get(f int, value uint32) (words, trigrams []int32) {
	lists := &t.fields[f]
	offsets := lists.offsets[2*value:][:3]
	return lists.tokens[offsets[0]:offsets[1]], lists.tokens[offsets[1]:offsets[2]]
}

// GetWord returns the text of a token that Get lists as a word.
func (t *Tokens) GetWord(token int32) string { return t.words.At(int(token)) }

// maxUnscaledWords is the length beyond which a value's weights are scaled down, so that it does not dominate the record.
const maxUnscaledWords = 10

func computeLengthScale(words []int32) float32 {
	return min(1, maxUnscaledWords/float32(max(len(words), 1)))
}

// listTokens tokenizes records and counts them. It computes no weights.
func listTokens(run *work.Run, records *table.Table, joiner *codeJoiner, compounds map[string]int) (*Tokens, error) {
	t := &Tokens{table: records, fields: make([]tokenLists, len(records.Fields))}
	tokenizer := &tokenizer{wordTokens: hashtable.NewMap[tokenState](records.Len()), joiner: joiner, compounds: compounds}
	for f, current := range records.Fields {
		lists := &t.fields[f]
		// One Chinese character says little, and their order tells 达宏 from 宏达.
		addsBigrams := current.Options.Has(field.Unspaced) && current.Type == field.Text && current.Scope == field.ScopeName
		if lists.offsets = work.MakeLarge[int](2*current.Values.Len() + 1)[:1]; !current.Type.IsNumeric {
			// Each letter has a trigram, and each space a word. Few of them repeat in a short value.
			const maxReservedTokens = 128
			lists.tokens = work.MakeLarge[int32](min(current.Values.ByteSize()+current.Values.Len(), maxReservedTokens*current.Values.Len()))[:0]
		}
		for value := range current.Values.Len() {
			if value%1024 == 0 && run.Err() != nil {
				return nil, run.Err()
			}
			if current.Type.IsNumeric {
				tokenizer.add(lists, "", false)
			} else {
				tokenizer.add(lists, current.Values.At(value), addsBigrams)
			}
		}
	}
	t.words, t.Keys = tokenizer.words, tokenizer.keys
	return t, t.countRecords(run)
}

// CountTokens returns tokens that have only their keys and their counts in records. A word is the same token in any part of a table.
func CountTokens(run *work.Run, records *table.Table) (*Tokens, error) {
	return listTokens(run, records, nil, nil)
}

// IsWordKey reports whether an element of Tokens.Keys is that of a word rather than a trigram.
func IsWordKey(key uint64) bool { return key&1 != 0 }

func hashWord(word string) uint64 { return xxh3.HashString(word) | 1 }

// ForEachWordKey visits the key of each word of record.
func ForEachWordKey(t *table.Table, record int32, visit func(key uint64)) {
	for f := range t.Fields {
		for rest := t.Fields[f].Values.At(int(t.Values(f)[record])); rest != "" && !t.Fields[f].Type.IsNumeric; {
			var word string
			word, rest = text.CutFirstWord(rest)
			visit(hashWord(word))
		}
	}
}

// ComputeIDFs sets t.IDF from t.RecordCount.
func (t *Tokens) ComputeIDFs() {
	t.IDF = make([]float32, len(t.RecordCount))
	for token, count := range t.RecordCount { // The counts are of the other records, as seen from one that has the token.
		t.IDF[token] = float32(tfidf.IDF(int64(t.table.Population)+table.UnseenRecords-1, int64(max(count, 1))-1))
	}
}

func tokenize(run *work.Run, records *table.Table) (*Tokens, error) {
	run.SetStage("weighting tokens")
	t, err := listTokens(run, records, newCodeJoiner(records), findCompounds(records))
	if err != nil {
		return nil, err
	}
	for token := 0; token < len(t.Keys) && records.KeyCounts != nil; token++ {
		t.RecordCount[token] = max(t.RecordCount[token], records.KeyCounts.Get(t.Keys[token]))
	}
	t.ComputeIDFs()
	reducedFieldCount := 0
	for f := range records.Fields {
		if !isOptional(&records.Fields[f]) {
			reducedFieldCount++
		}
	}
	if err := t.computeValueNorms(run); err != nil {
		return nil, err
	}
	if reducedFieldCount < len(records.Fields) {
		reduced := *t
		reduced.isReduced, t.reduced = true, &reduced
		if err := reduced.computeRecordNorms(run, reducedFieldCount); err != nil {
			return nil, err
		}
	}
	return t, t.computeRecordNorms(run, len(records.Fields))
}

// isIncluded reports whether a cell of field f is part of its record's vector.
func (t *Tokens) isIncluded(f int, cell field.Cell) bool {
	return cell.Value != 0 && (!t.isReduced || !isOptional(&t.table.Fields[f]))
}

// isOptional reports whether a cosine may leave f out: only one source has it, or it is the key.
func isOptional(f *table.Field) bool { return f.IsUnpaired || f.Options.Has(field.Key) }

// A tokenizer numbers words and trigrams in the order in which it meets them.
type tokenizer struct {
	wordTokens    *hashtable.Map[tokenState]
	trigramTokens [1 << 14]*[1 << 7]tokenState // This is indexed by two letters and then the third.
	words         column.Strings
	keys          []uint64
	valueCount    uint32
	joiner        *codeJoiner
	code          []byte
	compounds     map[string]int // This is the result of findCompounds.
}

// A tokenState has a token and the latest value that had it. The zero value stands for a token that has no number yet.
type tokenState struct {
	token     int32
	lastValue uint32
}

func (z *tokenizer) newToken(word string, key uint64) int32 {
	z.words.Append(word)
	z.keys = append(z.keys, key)
	return int32(len(z.keys) - 1)
}

// add appends the tokens of value to lists. If addsBigrams is true, two adjacent words in another script are a word too.
func (z *tokenizer) add(lists *tokenLists, value string, addsBigrams bool) {
	z.valueCount++
	addWord := func(word string) {
		key := hashWord(word)
		state, isNew := z.wordTokens.GetOrInsert(key)
		if isNew {
			state.token = z.newToken(word, key)
		}
		if state.lastValue != z.valueCount {
			state.lastValue, lists.tokens = z.valueCount, append(lists.tokens, state.token)
		}
	}
	for rest := value; rest != ""; {
		var word string
		for word, _ = text.CutFirstWord(rest); z.compounds != nil && z.compounds[word] > 0; {
			word = word[:z.compounds[word]]
		}
		rest = strings.TrimPrefix(rest[len(word):], " ")
		if z.code, rest = z.joiner.appendCode(z.code[:0], word, rest); len(z.code) > 0 {
			word = view.String(z.code)
		}
		if addWord(word); addsBigrams && rest != "" && isInOtherScript(word) && isInOtherScript(rest) {
			next, _ := text.CutFirstWord(rest)
			addWord(word + next)
		}
	}
	lists.offsets = append(lists.offsets, len(lists.tokens))
	lists.tokens = z.appendTrigrams(lists.tokens, value)
	lists.offsets = append(lists.offsets, len(lists.tokens))
}

// appendTrigrams appends the distinct trigrams of the current value. One is centered on each letter, with spaces around the value.
func (z *tokenizer) appendTrigrams(tokens []int32, value string) []int32 {
	previous, valueCount := byte(' '), z.valueCount
	for i := range len(value) {
		prefix, next := uint(previous&0x7f)<<7|uint(value[i]&0x7f), byte(' ')
		if previous = value[i]; previous == ' ' {
			continue
		}
		if i+1 < len(value) {
			next = value[i+1] & 0x7f
		}
		if z.trigramTokens[prefix] == nil {
			z.trigramTokens[prefix] = new([1 << 7]tokenState)
		}
		state := &z.trigramTokens[prefix][next]
		if state.lastValue == 0 {
			state.token = z.newToken("", group.Mix64(uint64(1<<21|prefix<<7|uint(next)))&^1)
		}
		if state.lastValue != valueCount {
			state.lastValue, tokens = valueCount, append(tokens, state.token)
		}
	}
	return tokens
}

// ForEachRecord visits each record in order, with its distinct tokens. Those are valid until visit returns.
func (t *Tokens) ForEachRecord(run *work.Run, visit func(record int32, tokens []int32)) error {
	var distinct, lastRecord []int32
	if len(t.fields) != 1 {
		lastRecord = make([]int32, len(t.Keys))
	}
	for record := range int32(t.table.Len()) {
		if record%1024 == 0 && run.Err() != nil {
			break
		}
		if len(t.fields) == 1 {
			visit(record, t.fields[0].getAll(t.table.Values(0)[record]))
			continue
		}
		distinct = distinct[:0]
		for f := range t.fields {
			for _, token := range t.fields[f].getAll(t.table.Values(f)[record]) {
				if lastRecord[token] != record+1 {
					lastRecord[token], distinct = record+1, append(distinct, token)
				}
			}
		}
		visit(record, distinct)
	}
	return run.Err()
}

func (t *Tokens) countRecords(run *work.Run) error {
	counts := make([]int32, len(t.Keys))
	err := t.ForEachRecord(run, func(_ int32, tokens []int32) {
		for _, token := range tokens {
			counts[token]++
		}
	})
	t.LocalCount, t.RecordCount = counts, slices.Clone(counts)
	return err
}

// Prefetch starts to load the tokens and the norms of records. Each step loads one level of all of them, so that their cache misses overlap.
func (t *Tokens) Prefetch(records []int32) {
	for _, record := range records {
		prefetch.Slice(t.table.Record(record))
		prefetch.Item(&t.norms[record])
	}
	for _, record := range records {
		for f, cell := range t.table.Record(record) {
			prefetch.Slice(t.fields[f].offsets[2*cell.Value:][:2])
		}
	}
	for _, record := range records {
		for f, cell := range t.table.Record(record) {
			prefetch.Slice(t.fields[f].getAll(cell.Value))
		}
	}
}

func (t *Tokens) computeValueNorms(run *work.Run) error {
	for f := range t.fields {
		norms := make([]norm, t.table.Fields[f].Values.Len())
		t.fields[f].norms = norms
		err := run.ParallelFor(len(norms), pairGrain, func(_, lo, hi int) error {
			for value := lo; value < hi; value++ {
				words, trigrams := t.Get(f, uint32(value))
				for _, word := range words {
					norms[value].words += t.IDF[word]
				}
				for _, trigram := range trigrams {
					norms[value].trigrams += t.IDF[trigram] * t.IDF[trigram]
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// computeRecordNorms also raises the norms of thin records, if there are several fields, so that they cannot be very similar to any other.
func (t *Tokens) computeRecordNorms(run *work.Run, fieldCount int) error {
	t.norms = make([]norm, t.table.Len())
	vectors := make([]*Vector, run.Threads)
	err := run.ParallelFor(len(t.norms), pairGrain, func(worker, lo, hi int) error {
		if vectors[worker] == nil {
			vectors[worker] = t.NewVector()
		}
		for record := int32(lo); record < int32(hi); record++ {
			vectors[worker].Load(record)
			t.norms[record] = vectors[worker].computeDot(record)
		}
		return nil
	})
	if err != nil || fieldCount <= 1 || len(t.norms) == 0 {
		return err
	}
	var typical norm
	if t.table.Fields[0].TypicalNorms == nil {
		typical = findTypicalNorm(len(t.norms), func(record int32) norm { return t.norms[record] })
	}
	for _, f := range t.table.Fields {
		if f.TypicalNorms != nil && (!t.isReduced || !isOptional(&f)) {
			typical.add(norm{f.TypicalNorms[0], f.TypicalNorms[1]})
		}
	}
	scale := float32(fitted.Values.ThinRecordNorm)
	for i, n := range t.norms {
		t.norms[i] = norm{max(n.words, typical.words*scale), max(n.trigrams, typical.trigrams*scale)}
	}
	return nil
}

// findTypicalNorm returns the 90th percentile of the squared norms of a sample of recordCount records.
func findTypicalNorm(recordCount int, getNorm func(record int32) norm) norm {
	var words, trigrams []float32
	for record := 0; record < recordCount; record += recordCount/sampledRecordCount + 1 {
		n := getNorm(int32(record))
		words, trigrams = append(words, n.words), append(trigrams, n.trigrams)
	}
	slices.Sort(words)
	slices.Sort(trigrams)
	return norm{words[len(words)*9/10], trigrams[len(trigrams)*9/10]}
}

// MeasureTypicalNorms returns each field's share of the squared norms of a typical record, over words and over trigrams. t must have IDFs and records.
func (t *Tokens) MeasureTypicalNorms(run *work.Run) ([][2]float32, error) {
	if err := t.computeValueNorms(run); err != nil {
		return nil, err
	}
	var total norm
	sums := make([]norm, len(t.fields))
	typical := findTypicalNorm(t.table.Len(), func(record int32) (sum norm) {
		for f := range t.fields {
			n := t.computeSquaredNorm(f, t.table.Values(f)[record])
			sums[f].add(n)
			sum.add(n)
		}
		total.add(sum)
		return sum
	})
	shares := make([][2]float32, len(sums))
	for f, sum := range sums {
		shares[f] = [2]float32{typical.words * sum.words / max(total.words, 1), typical.trigrams * sum.trigrams / max(total.trigrams, 1)}
	}
	return shares, nil
}
