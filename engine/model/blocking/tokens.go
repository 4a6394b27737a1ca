package blocking

import (
	"math"
	"slices"

	"kinjoin/engine/branchless"
	"kinjoin/engine/group"
	"kinjoin/engine/inverted"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

const (
	// A record reads this many postings, from its rarest keys on. The largest tables get the minimum.
	minPostings, maxPostings = 200, 1000
	// pairedWordCount is the number of a record's heaviest words that are also indexed in pairs.
	pairedWordCount = 6
	// maxRescored is the number of records from the postings whose exact cosine is computed.
	maxRescored = 30
	// minLargeCosine is the lowest cosine of a candidate from the same source in a large table.
	minLargeCosine = 0.3

	recordGrain = 128
)

// A tokenIndex lists the records under each key: a word, a trigram, or a pair of
// words. Pairs stay rare where every word alone is frequent.
type tokenIndex struct {
	*compare.Prepared
	byToken, byPair *inverted.Index[int32]
	postingBudget   int
	pairSlotCount   int
	// pairedWords has the heaviest words of each record that it shares with any other, in descending order. An unused element is -1.
	pairedWords [][pairedWordCount]int32
	// accepts, if not nil, selects the pairs to find.
	accepts func(a, b int32) bool
}

// searchTokens searches the tokens of prepared for the pairs that pass filter and, if it is not nil, accepts.
func searchTokens(run *work.Run, prepared *compare.Prepared, filter Filter, accepts func(a, b int32) bool, newLists func() topCandidates) error {
	index, err := newTokenIndex(run, prepared)
	if err != nil {
		return err
	}
	if index.accepts = accepts; filter.Within {
		err = index.search(run, filter.IsNew, false, newLists())
	}
	if err == nil && filter.Across {
		err = index.search(run, filter.IsNew, true, newLists())
	}
	return err
}

func newTokenIndex(run *work.Run, prepared *compare.Prepared) (*tokenIndex, error) {
	x := &tokenIndex{Prepared: prepared, pairSlotCount: min(16*prepared.Len(), 1<<28) + 1, pairedWords: make([][pairedWordCount]int32, prepared.Len())}
	x.postingBudget = max(minPostings, min(maxPostings, maxPostings*table.LargeRecordCount/max(prepared.Population, 1)))
	searchers := work.PerWorker(run, x.newSearcher)
	err := run.ParallelFor(x.Len(), recordGrain, func(worker, lo, hi int) error {
		for record := lo; record < hi; record++ {
			x.pairedWords[record] = searchers[worker].selectPairedWords(int32(record))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	steps := []func(*work.Run) error{x.indexTokens, x.indexPairs}
	return x, run.ParallelFor(len(steps), 1, func(_, i, _ int) error { return steps[i](run) })
}

func (x *tokenIndex) indexTokens(run *work.Run) error {
	x.byToken = inverted.New[int32](len(x.Tokens.IDF))
	for token, count := range x.Tokens.LocalCount {
		x.byToken.Reserve(uint32(token), int(count))
	}
	x.byToken.Allocate()
	return x.Tokens.ForEachRecord(run, func(record int32, tokens []int32) {
		for _, token := range tokens {
			x.byToken.Add(uint32(token), record)
		}
	})
}

func (x *tokenIndex) indexPairs(run *work.Run) error {
	// The slots of a batch are prefetched before any is used, so that their cache misses overlap.
	var keys []pairKey
	forEachBatch := func(visit func()) error {
		for lo := 0; lo < x.Len() && run.Err() == nil; lo += recordGrain {
			keys = keys[:0]
			for record := lo; record < min(lo+recordGrain, x.Len()); record++ {
				keys = x.appendPairKeys(keys, int32(record))
			}
			visit()
		}
		return run.Err()
	}
	x.byPair = inverted.New[int32](x.pairSlotCount)
	if err := forEachBatch(func() {
		for _, key := range keys {
			x.byPair.Count(key.slot)
		}
	}); err != nil {
		return err
	}
	x.byPair.Allocate()
	return forEachBatch(func() {
		for _, key := range keys {
			x.byPair.Add(key.slot, key.record)
		}
	})
}

// A pairKey is a pair of the words of record, and the slot of byPair to which it hashes.
type pairKey struct {
	slot         uint32
	record, a, b int32
}

// appendPairKeys appends the pairs of words of record, and prefetches their slots.
func (x *tokenIndex) appendPairKeys(keys []pairKey, record int32) []pairKey {
	words := &x.pairedWords[record]
	for i := 1; i < len(words) && words[i] >= 0; i++ {
		for _, b := range words[:i] {
			a := words[i]
			slot := uint32(group.Mix64(uint64(min(a, b))<<32|uint64(max(a, b))) % uint64(x.pairSlotCount))
			x.byPair.Prefetch(slot)
			keys = append(keys, pairKey{slot, record, a, b})
		}
	}
	return keys
}

// A tokenSearcher searches the index for one goroutine. It allocates on first use, since a worker may get no work.
type tokenSearcher struct {
	*tokenIndex
	vector   *compare.Vector
	pairKeys []pairKey
	words    []int32
	// lists has the posting lists within the budget, and order the length and the index of each.
	lists []postingList
	order []uint64
	// overBudget is the shortest of the other lists. It ends the search, so the rest are never read.
	overBudget   postingList
	ownCount     int           // This is the number of postings that count against the budget without being in a list.
	accumulators []accumulator // This is indexed by record.
	touched      []int32
	splits       []listSplit
}

type postingList struct {
	records []int32
	weight  float32
}

type accumulator struct{ score, inverseNorm float32 }

func (x *tokenIndex) newSearcher(int) *tokenSearcher { return &tokenSearcher{tokenIndex: x} }

func (s *tokenSearcher) loadVector(record int32) {
	if s.vector == nil {
		s.vector = s.Tokens.NewVector()
	}
	s.vector.Load(record)
}

// selectPairedWords returns the element of pairedWords for record. Of two words with one weight, the earlier comes first.
func (s *tokenSearcher) selectPairedWords(record int32) (selected [pairedWordCount]int32) {
	s.loadVector(record)
	s.words = s.words[:0]
	var best [pairedWordCount]uint64
	for f, cell := range s.Record(record) {
		words, _ := s.Tokens.Get(f, cell.Value)
		for _, word := range words {
			if s.Tokens.RecordCount[word] > 1 && !slices.Contains(s.words, word) {
				insertSorted(best[:], uint64(math.Float32bits(s.vector.Product(word)))<<32|uint64(^uint32(len(s.words))))
				s.words = append(s.words, word)
			}
		}
	}
	for i, entry := range best {
		if selected[i] = -1; entry != 0 {
			selected[i] = s.words[^uint32(entry)]
		}
	}
	return selected
}

// search finds each record's candidates in its own source or, if isAcross is true, in the others.
func (x *tokenIndex) search(run *work.Run, isNew []bool, isAcross bool, lists topCandidates) error {
	minCosine := float32(compare.MinCosine)
	if !isAcross && x.Population > table.LargeRecordCount {
		minCosine = minLargeCosine
	}
	searchers := work.PerWorker(run, x.newSearcher)
	return run.ParallelFor(x.Len(), recordGrain, func(worker, lo, hi int) error {
		s := searchers[worker]
		if s.accumulators == nil {
			s.accumulators = make([]accumulator, x.Len())
			for record := range s.accumulators {
				s.accumulators[record].inverseNorm = 1 / max(x.Tokens.Norm(int32(record)), 1)
			}
		}
		var buffer [maxRescored]uint64
		candidates := make([]int32, 0, maxRescored)
		best := buffer[:max(candidatesPerRecord, maxRescored*x.postingBudget/maxPostings)]
		for record := int32(lo); record < int32(hi); record++ {
			if isNew != nil && !isNew[record] {
				continue
			}
			s.findLists(record, isAcross)
			s.accumulateScores(record)
			s.takeBest(record, best)
			candidates = candidates[:0]
			for _, entry := range best {
				if entry != 0 {
					candidates = append(candidates, int32(entry)-1)
				}
			}
			x.Tokens.Prefetch(candidates)
			for _, candidate := range candidates {
				if cosine := s.vector.Cosine(candidate); cosine >= minCosine {
					lists.insert(record, candidate, cosine)
				}
			}
		}
		return nil
	})
}

// findLists loads the vector of record, and the posting lists of the keys that it shares with any other.
func (s *tokenSearcher) findLists(record int32, isAcross bool) {
	s.pairKeys = s.appendPairKeys(s.pairKeys[:0], record)
	s.loadVector(record)
	blockLo, blockHi := findEqualRange(s.Block, 0, int32(s.Len()), record)
	sourceLo, sourceHi := findEqualRange(s.Source, blockLo, blockHi, record)
	bounds, isWhole := [4]int32{blockLo, sourceLo, sourceHi, blockHi}, int(sourceHi-sourceLo) == s.Len() && !isAcross
	s.lists, s.order, s.overBudget, s.ownCount = s.lists[:0], s.order[:0], postingList{}, 0
	addKey := func(id uint32, all []int32, weight float32) {
		if len(all) == 1 { // The list has only record, so it need not be read.
			s.ownCount += branchless.Int(!isAcross)
		} else if isWhole {
			s.addList(all, weight)
		} else if positions := s.splitList(id, all, bounds); isAcross {
			s.addList(all[positions[0]:positions[1]], weight)
			s.addList(all[positions[2]:positions[3]], weight)
		} else {
			s.addList(all[positions[1]:positions[2]], weight)
		}
	}
	for _, token := range s.vector.Present {
		if s.Tokens.RecordCount[token] > 1 {
			addKey(uint32(token), s.byToken.Postings(uint32(token)), s.vector.Product(token))
		}
	}
	for _, key := range s.pairKeys {
		addKey(uint32(len(s.Tokens.IDF))+key.slot, s.byPair.Postings(key.slot), s.vector.Product(key.a)+s.vector.Product(key.b))
	}
}

func (s *tokenSearcher) addList(records []int32, weight float32) {
	if len(records) > s.postingBudget {
		if s.overBudget.records == nil || len(records) < len(s.overBudget.records) {
			s.overBudget = postingList{records, weight}
		}
	} else if len(records) > 0 {
		prefetch.Item(&records[0])
		s.order, s.lists = append(s.order, uint64(len(records))<<32|uint64(len(s.lists))), append(s.lists, postingList{records, weight})
	}
}

// accumulateScores sums the weights that other records share with record, over its shortest lists, until the budget is spent.
func (s *tokenSearcher) accumulateScores(record int32) {
	slices.Sort(s.order)
	s.order, s.lists = append(s.order, uint64(len(s.lists))), append(s.lists, s.overBudget)
	budget, accumulators, touched, touchedCount := s.postingBudget-s.ownCount, s.accumulators, scratch.Resize(&s.touched, s.postingBudget), 0
	for _, entry := range s.order {
		if budget <= 0 {
			break
		}
		list := s.lists[uint32(entry)]
		records := list.records
		if len(records) > budget { // Each record reads the postings around its own, so that they meet different ones.
			prefetch.Slice(records)
			position, _ := slices.BinarySearch(records, record)
			records = records[max(0, min(position-budget/2, len(records)-budget)):][:budget]
		}
		for _, other := range records {
			score := &accumulators[other].score
			touched[touchedCount] = other
			touchedCount += branchless.Int(math.Float32bits(*score) == 0)
			*score += list.weight
		}
		budget -= len(records)
	}
	s.touched = touched[:touchedCount]
}

// takeBest fills best with the highest-scoring records other than record, and clears the scores.
func (s *tokenSearcher) takeBest(record int32, best []uint64) {
	clear(best)
	for _, other := range s.touched {
		a := &s.accumulators[other]
		entry := uint64(math.Float32bits(a.score*a.inverseNorm))<<32 | uint64(other+1)
		if a.score = 0; entry > best[len(best)-1] && other != record && (s.accepts == nil || s.accepts(record, other)) {
			insertSorted(best, entry)
		}
	}
}

// findEqualRange returns the part of [lo, hi), in which codes ascend, that has the code of record.
func findEqualRange(codes []int32, lo, hi, record int32) (int32, int32) {
	if codes[lo] == codes[hi-1] {
		return lo, hi
	}
	start, _ := slices.BinarySearch(codes[lo:hi], codes[record])
	end, _ := slices.BinarySearch(codes[lo:hi], codes[record]+1)
	return lo + int32(start), lo + int32(end)
}

// A listSplit has the positions in a key's postings of the bounds of a block, and of a source within it.
type listSplit struct {
	id                uint32
	bounds, positions [4]int32
}

// splitList returns the position of each of bounds in records. It caches the result for a long list, since adjacent records have the same bounds.
func (s *tokenSearcher) splitList(id uint32, records []int32, bounds [4]int32) [4]int32 {
	const minCachedLength, cacheSize = 64, 1 << 15
	split := &listSplit{}
	if len(records) >= minCachedLength {
		if s.splits == nil {
			s.splits = make([]listSplit, cacheSize)
		}
		split = &s.splits[group.Mix64(uint64(id))%cacheSize]
	}
	if split.id != id || split.bounds != bounds {
		split.id, split.bounds = id, bounds
		position := 0
		for i, bound := range bounds {
			if position < len(records) && records[len(records)-1] < bound {
				position = len(records)
			} else if position < len(records) && records[position] < bound {
				offset, _ := slices.BinarySearch(records[position:], bound)
				position += offset
			}
			split.positions[i] = int32(position)
		}
	}
	return split.positions
}
