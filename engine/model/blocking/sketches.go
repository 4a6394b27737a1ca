package blocking

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"kinjoin/engine/branchless"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/shuffle"
)

// This file finds the approximate neighbors of each record of a tokenized table in parts. They only
// decide which records share a shard, within which the token search then runs.

// Sketch is a Bloom filter of a record's heaviest tokens.
type Sketch [4]uint64

const (
	sketchBits = 256
	// maxSketchTokens keeps about a quarter of the bits set.
	maxSketchTokens = 48
	// A record has a key for each of its rarest few words, and for each pair of slightly more.
	keyWordCount, pairedKeyWordCount = 3, 5
	// maxKeyWordRecords is the frequency above which a word alone is no key.
	maxKeyWordRecords  = 5000
	maxRareWordRecords = 8
	// affixLength is how much of the start and of the end of a name is a key. A typo leaves one of them intact.
	affixLength = 6
	// sketchWindow is the number of records on either side, within a block, that a record is compared with.
	sketchWindow = 24
	// neighborsPerKey is the number of candidates that a record takes from one block.
	neighborsPerKey     = 2
	minSketchSimilarity = 0.25
)

func (s *Sketch) add(hash uint64, bitCount int) {
	for range bitCount {
		s[hash>>62] |= 1 << (hash >> 56 & 63)
		hash <<= 8
	}
}

func (s *Sketch) countShared(other *Sketch) int {
	return bits.OnesCount64(s[0]&other[0]) + bits.OnesCount64(s[1]&other[1]) + bits.OnesCount64(s[2]&other[2]) + bits.OnesCount64(s[3]&other[3])
}

// A sketchedRecord is a record in the block of one key.
type sketchedRecord struct {
	key            uint64
	sketch         Sketch
	order          uint32 // This sorts a large block so that similar records are near each other.
	record, source int32
	bitCount       int16
	// isRareWord is true if the key is a word that few records have, such as a model number, which the sketch understates.
	isRareWord bool
}

// estimateCosine returns the cosine of two sketches, less what chance explains. product is that of their numbers of bits.
func estimateCosine(sharedBits int, product float32) float32 {
	expected := product / sketchBits
	if excess := float32(sharedBits) - expected; excess > 0 {
		return excess / (float32(math.Sqrt(float64(product))) - expected)
	}
	return 0
}

func (x *sketchedRecord) computeSimilarity(y *sketchedRecord) float32 {
	similarity := estimateCosine(x.sketch.countShared(&y.sketch), float32(x.bitCount)*float32(y.bitCount))
	if x.isRareWord {
		const rareWordWeight = 0.3
		similarity += rareWordWeight * (1 - similarity)
	}
	return similarity
}

// A sketcher computes the sketch and the keys of one record at a time.
type sketcher struct {
	*table.Table
	tokens       *compare.Tokens
	name         int     // This is the field of the affixes, or -1.
	lastRecord   []int32 // This has, for each token, one more than the latest record that had it.
	words, grams []int32
}

func newSketcher(t *table.Table, tokens *compare.Tokens) *sketcher {
	return &sketcher{Table: t, tokens: tokens, name: t.FindField(field.ScopeName, 0), lastRecord: make([]int32, len(tokens.Keys))}
}

// SendSketches sends the records of p to the tasks that call [SearchSketches]. tokens has the counts and the IDFs of the whole table.
func (p *Part) SendSketches(t *shuffle.Task, sketches shuffle.Dataset, taskCount int, tokens *compare.Tokens) {
	z := newSketcher(p.Table, tokens)
	// Each record has many keys, so they are sent in batches.
	const maxKeysPerRecord = 16
	batchSize := max(2*p.Len(), 1<<16)
	entries := make([]sketchedRecord, 0, min(batchSize, p.Len()*maxKeysPerRecord)+maxKeysPerRecord)
	for record := range int32(p.Len()) {
		if p.Block[record] >= 0 {
			entries = z.appendEntries(entries, record, p.getMember(record))
		}
		if int(record) == p.Len()-1 || len(entries) >= batchSize {
			shuffle.ScatterItems(t, sketches, entries, taskCount, func(e sketchedRecord) int32 { return shuffle.HashTask(e.key, taskCount) })
			entries = entries[:0]
		}
	}
}

// loadTokens sets z.words and z.grams to the distinct tokens that record shares with any other. The rarest words come first.
func (z *sketcher) loadTokens(record int32) {
	appendShared := func(dst, tokens []int32) []int32 {
		for _, token := range tokens {
			if z.tokens.RecordCount[token] > 1 && z.lastRecord[token] != record+1 {
				dst, z.lastRecord[token] = append(dst, token), record+1
			}
		}
		return dst
	}
	z.words, z.grams = z.words[:0], z.grams[:0]
	for f, cell := range z.Record(record) {
		if !z.Fields[f].IsUnpaired {
			words, grams := z.tokens.Get(f, cell.Value)
			z.words, z.grams = appendShared(z.words, words), appendShared(z.grams, grams)
		}
	}
	counts, keys := z.tokens.RecordCount, z.tokens.Keys
	slices.SortFunc(z.words, func(a, b int32) int {
		if counts[a] != counts[b] {
			return int(counts[a] - counts[b])
		}
		return cmp.Compare(keys[a], keys[b])
	})
}

// computeSketch returns the sketch of the loaded tokens, and the MinHash of its trigrams.
func (z *sketcher) computeSketch() (s Sketch, minHash uint32) {
	const maxWordCount, idfPerBit, stepsPerIDF = 10, 3, 4
	for _, word := range z.words[:min(len(z.words), maxWordCount)] {
		s.add(z.tokens.Keys[word], 1+int(z.tokens.IDF[word]/idfPerBit))
	}
	minStep := 0
	if len(z.grams) > maxSketchTokens {
		var histogram [32 * stepsPerIDF]int32
		for _, gram := range z.grams {
			histogram[int(z.tokens.IDF[gram]*stepsPerIDF)]++
		}
		minStep = len(histogram)
		for count := int32(0); minStep > 0 && count < maxSketchTokens; count += histogram[minStep] {
			minStep--
		}
	}
	first, second := uint16(math.MaxUint16), uint16(math.MaxUint16)
	for _, gram := range z.grams {
		if key := z.tokens.Keys[gram]; int(z.tokens.IDF[gram]*stepsPerIDF) >= minStep {
			s.add(key, 1)
			first, second = min(first, uint16(key>>8)), min(second, uint16(key>>24))
		}
	}
	return s, uint32(first)<<16 | uint32(second)
}

func (z *sketcher) appendEntries(entries []sketchedRecord, record int32, m member) []sketchedRecord {
	z.loadTokens(record)
	s, minHash := z.computeSketch()
	add := func(key uint64, order uint32) {
		entries = append(entries, sketchedRecord{group.Mix64(key + m.block), s, order, m.record, m.source, int16(s.countShared(&s)), false})
	}
	for _, word := range z.words[:min(len(z.words), keyWordCount)] {
		if count := z.tokens.RecordCount[word]; count <= maxKeyWordRecords || len(z.words) == 1 {
			add(z.tokens.Keys[word], minHash)
			entries[len(entries)-1].isRareWord = count <= maxRareWordRecords
		}
	}
	z.forEachCompoundKey(record, minHash, add)
	return entries
}

// forEachCompoundKey visits the pairs of rare words and the affixes of record, whose tokens are loaded, each with its sketchedRecord.order.
func (z *sketcher) forEachCompoundKey(record int32, minHash uint32, add func(key uint64, order uint32)) {
	words := z.words[:min(len(z.words), pairedKeyWordCount)]
	for i, word := range words {
		for j, other := range words[:i] {
			if j >= keyWordCount || z.tokens.RecordCount[other] > sketchWindow { // Otherwise the block of other has all these pairs.
				add(z.tokens.Keys[word]+z.tokens.Keys[other], minHash)
			}
		}
	}
	if z.name >= 0 && len(z.words) < pairedKeyWordCount {
		name := z.Text(z.name, z.Record(record)[z.name])
		for direction := 0; direction < 2 && name != ""; direction++ {
			// The letters after the affix order its block.
			key, order := uint64(direction+1), uint32(0)
			for i := range affixLength + 4 {
				var letter byte
				if i < len(name) {
					letter = name[i+direction*(len(name)-1-2*i)]
				}
				if order = order<<8 | uint32(letter); i < min(affixLength, max(len(name)/2, 3)) {
					key = key<<8 | uint64(letter)
				}
			}
			add(key, order)
		}
	}
}

// keepBestTwo is insertSorted without branches.
func keepBestTwo(list *[neighborsPerKey]uint64, entry uint64) {
	lower := min(list[0], entry) & -uint64(branchless.Int(entry != list[0]))
	list[0], list[1] = max(list[0], entry), max(list[1], lower)
}

// SearchSketches calls propose with the most similar records of each record in each block that was sent to t.
func SearchSketches(t *shuffle.Task, sketches shuffle.Dataset, propose func([]Proposal)) {
	entries := shuffle.GatherItems[sketchedRecord](t, sketches)
	groups := groupByHash(len(entries), func(i int) uint64 { return entries[i].key })
	var block []sketchedRecord
	var best [][listCount][neighborsPerKey]uint64
	var proposals []Proposal
	var order []uint64
	prefetchedCount := 0
	for g := range groups.Len() {
		for ; prefetchedCount < min(int(groups.Offsets[g+1])+prefetchBatchSize/4, len(entries)); prefetchedCount++ {
			prefetch.Slice(entries[groups.Items[prefetchedCount]:][:1])
		}
		if block, order = block[:0], order[:0]; len(groups.At(g)) == 1 {
			continue
		}
		for _, i := range groups.At(g) {
			order = append(order, uint64(entries[i].order)<<32|uint64(i))
		}
		if len(order) > sketchWindow {
			slices.Sort(order) // The entries of one key arrive in order of record, which thus breaks ties.
		}
		for _, i := range order {
			block = append(block, entries[uint32(i)])
		}
		best = slices.Grow(best[:0], len(block))[:len(block)]
		clear(best)
		for i := range block {
			x, first := &block[i], max(i-sketchWindow, 0)
			// The similarities are computed apart from their tests, whose mispredictions would stall the divisions.
			var similarities [sketchWindow]float32
			var passed uint32
			for j := first; j < i; j++ {
				similarity := x.computeSimilarity(&block[j])
				similarities[j-first], passed = similarity, passed|uint32(branchless.Int(similarity >= minSketchSimilarity))<<(j-first)
			}
			for ; passed != 0; passed &= passed - 1 {
				j, list := first+bits.TrailingZeros32(passed), withinList
				y, similarity := &block[j], similarities[j-first]
				if x.source != y.source {
					list = acrossList
				}
				if x.record != y.record {
					keepBestTwo(&best[i][list], newEntry(x.record, y.record, similarity))
					keepBestTwo(&best[j][list], newEntry(y.record, x.record, similarity))
				}
			}
		}
		for i := range best {
			for list, found := range best[i] {
				for _, entry := range found {
					if entry != 0 {
						proposals = append(proposals, Proposal{entry, block[i].record, int32(list)})
					}
				}
			}
		}
		if len(proposals) > len(entries)/4 {
			propose(proposals)
			proposals = proposals[:0]
		}
	}
	propose(proposals)
}
