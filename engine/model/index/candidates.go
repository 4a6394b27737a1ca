package index

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"kinjoin/engine/column"
	"kinjoin/engine/group"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/scratch"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/work"
)

const (
	// A query reads this many postings, from its rarest keys on. The second budget is for a tokenized table, whose sketches are faster to compare.
	postingBudget, tokenPostingBudget = 200, 10_000
	// strictBudgetDivisor makes the budget that of dedupe's own search, roughly.
	strictBudgetDivisor = 5
	// maxScannedSketches is the size of a tokenized table up to which every record is ranked.
	maxScannedSketches = 5000
	// maxKeyCandidates is the maximum number of candidates that are chosen by their keys alone.
	maxKeyCandidates = 100
	// queryGrain is the number of queries whose keys are computed together.
	queryGrain = 128
	// prefetchBatchSize is the number of keys or records that are loaded together, so that their cache misses overlap.
	prefetchBatchSize = 64
)

// A candidate is a stored record.
type candidate struct {
	score           float32
	segment, record int32
}

func (c candidate) isSameRecord(other candidate) bool {
	return c.segment == other.segment && c.record == other.record
}

// A shortlist keeps the best candidates up to its capacity, in descending order.
type shortlist []candidate

func (s *shortlist) insert(c candidate) {
	if len(*s) == cap(*s) && c.score < (*s)[len(*s)-1].score {
		return
	}
	// Of two equal records, the newer is more likely to be current.
	position, _ := slices.BinarySearchFunc(*s, c, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.segment, a.segment), cmp.Compare(a.record, b.record))
	})
	if position < cap(*s) {
		*s = slices.Insert((*s)[:min(len(*s), cap(*s)-1)], position, c)
	}
}

// A postingList has the records of one key in one segment.
type postingList struct {
	records []int32
	segment int32
	// count is the number of records that had the key when the segment was added.
	count int32
	kind  blocking.KeyKind
}

// isSample reports whether the list has only a few of the records of a key, which compound keys subdivide.
func (l *postingList) isSample() bool {
	return l.count > blocking.MaxRareCount && (l.kind == blocking.ValueKey || l.kind == blocking.TrigramKey)
}

// searchEffort determines the candidates of a query.
type searchEffort struct {
	candidateCount int
	// A candidate needs this fraction of the score with which dedupe keeps a pair.
	strictness float32
	// readsAllPostings lifts the budget of postings. ranksAllRecords also reaches the records that a key's sample omits.
	readsAllPostings, ranksAllRecords bool
}

// canRankAllRecords reports whether queryCount queries may have [searchEffort.ranksAllRecords].
func (x *Index) canRankAllRecords(queryCount int) bool {
	const maxRecordCount, maxPairCount = 1 << 17, 1 << 24
	return x.statistics.Population <= maxRecordCount && queryCount*x.statistics.Population <= maxPairCount
}

// A finder finds the candidates of a few queries, for one goroutine.
type finder struct {
	*Index
	lister *blocking.KeyLister
	ranker *blocking.Ranker
	searchEffort

	// best has the most similar records. byKeys has those that share the rarest keys, whose worth the similarity may miss.
	best, byKeys shortlist
	keys         []uint64
	lists        []postingList
	// pending has the distinct records of the lists that were read, each with the weight of its keys as its score.
	pending []candidate
	slots   []int32 // This is a hash table of indexes into pending, plus one.
	values  Record
}

// importRecords returns records as a part of the table that statistics describes, in which the first of them counts too.
func (x *Index) importRecords(run *work.Run, statistics *table.Table, records []Record) (*table.Table, error) {
	width, n := len(statistics.Fields), len(records)
	batch := shuffle.Batch{Ints: append(make([][]int32, 0, 1+width), group.ListIndexes(n))}
	keys, counts := make([]uint64, 0, width*n), make([]int32, width*n)
	for f := range width {
		size := 0
		for record, values := range records {
			if keys, size = append(keys, blocking.HashValue(f, values[f])), size+len(values[f]); values[f] == records[0][f] {
				counts[f*n+record]++
			}
		}
		texts := column.NewStrings(n, size)
		for _, values := range records {
			texts.Append(values[f])
		}
		batch.Ints, batch.Texts = append(batch.Ints, counts[f*n:][:n]), append(batch.Texts, texts)
	}
	x.addCounts(counts, keys)
	return statistics.ImportRecords(run, batch)
}

// forEachQuery calls visit concurrently with each of queries and its best candidates, which are valid during the call. run has one thread.
func (x *Index) forEachQuery(run *work.Run, queries []Record, effort searchEffort, visit func(run *work.Run, query int, candidates []candidate) error) error {
	return run.ParallelFor(len(queries), queryGrain, func(_, lo, hi int) error {
		run := run.NewChild(1)
		// An empty first record keeps the counts of each query independent of the others.
		records, err := x.importRecords(run, x.statistics, slices.Insert(slices.Clone(queries[lo:hi]), 0, make(Record, len(x.statistics.Fields))))
		if err != nil {
			return err
		}
		keys, err := blocking.NewIndexKeys(run, records)
		if err != nil {
			return err
		}
		for _, counts := range keys.Counts {
			clear(counts)
		}
		if err := keys.SetCounts(run, x.addCounts); err != nil {
			return err
		}
		f := &finder{Index: x, lister: keys.NewLister(), ranker: keys.NewRanker(), searchEffort: effort,
			best: make(shortlist, 0, effort.candidateCount), byKeys: make(shortlist, 0, min(effort.candidateCount/2, maxKeyCandidates)), values: make(Record, len(records.Fields))}
		for query := lo; query < hi; query++ {
			work.CheckInterrupt()
			if err := visit(run, query, f.findCandidates(int32(1+query-lo))); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *finder) findCandidates(query int32) []candidate {
	f.best, f.byKeys = f.best[:0], f.byKeys[:0]
	f.listPostings(query)
	f.readPostings()
	for batch := range slices.Chunk(f.pending, prefetchBatchSize) {
		if f.stored.schema.IsTokenized {
			f.rankSketches(batch)
		} else {
			f.rankValues(query, batch)
		}
	}
	f.pending = append(f.pending[:0], f.best...)
	for _, c := range f.byKeys {
		if !slices.ContainsFunc(f.best, c.isSameRecord) {
			f.pending = append(f.pending, c)
		}
	}
	return f.pending
}

// readPostings sets f.pending from as many of f.lists as the budget allows. In a small table it has every record.
func (f *finder) readPostings() {
	isTokenized, budget, maxScanned := f.stored.schema.IsTokenized, postingBudget, blocking.MaxExhaustiveRecords
	if isTokenized {
		budget, maxScanned = tokenPostingBudget, maxScannedSketches
	}
	if f.strictness == 1 {
		budget /= strictBudgetDivisor
	}
	population, total, lists := f.statistics.Population, 0, f.lists
	for i, list := range lists {
		if !f.readsAllPostings && (list.count > blocking.MaxRareCount && total >= budget || list.isSample() && total >= cap(f.best)) {
			lists = lists[:i]
			break
		}
		total += len(list.records)
	}
	ranksAllRecords := f.ranksAllRecords || population <= maxScanned
	if ranksAllRecords {
		total = population
	}
	slots := scratch.ResizeZeroed(&f.slots, 1<<bits.Len(uint(2*total)))
	f.pending = f.pending[:0]
	add := func(c candidate) {
		for index := group.Mix64(uint64(c.segment)<<32 | uint64(c.record)); ; index++ {
			if slot := &slots[index&uint64(len(slots)-1)]; *slot == 0 {
				f.pending = append(f.pending, c)
				*slot = int32(len(f.pending))
				return
			} else if other := &f.pending[*slot-1]; other.isSameRecord(c) {
				other.score += c.score
				return
			}
		}
	}
	for _, list := range lists {
		c, isRare := candidate{segment: list.segment}, list.count <= blocking.MaxRareCount
		if idf := float32(math.Log1p(float64(population) / float64(list.count))); isRare && list.kind == blocking.SharedKey || isTokenized && (isRare || f.strictness < 1) {
			c.score = idf * idf
		}
		for _, c.record = range list.records {
			add(c)
		}
	}
	for segment := 0; segment < len(f.segments) && ranksAllRecords; segment++ {
		for record := range f.segments[segment].recordCount {
			add(candidate{0, int32(segment), record})
		}
	}
}

// listPostings sets f.lists, with the most selective first.
func (f *finder) listPostings(query int32) {
	keys := f.lister.List(query, true)
	f.lists, f.keys = f.lists[:0], f.keys[:0]
	for _, key := range keys {
		f.keys = append(f.keys, key.Hash)
	}
	for _, s := range f.segments {
		s.prefetchKeys(f.keys)
	}
	for _, key := range keys {
		var total int32
		for i, s := range f.segments {
			count, records := s.lookUp(key.Hash)
			if total += count; count > 0 {
				f.lists = append(f.lists, postingList{records, int32(i), total, key.Kind})
			}
		}
	}
	getRank := func(list *postingList) int64 {
		if list.isSample() {
			return 1<<32 + int64(list.count)
		}
		return int64(list.count)
	}
	slices.SortStableFunc(f.lists, func(a, b postingList) int { return cmp.Compare(getRank(&a), getRank(&b)) })
}

func (f *finder) rankSketches(batch []candidate) {
	const minKeyFactor = 0.5 // A long record shares many keys by chance, but little of its sketch.
	var sketches [prefetchBatchSize][]blocking.Sketch
	for i, c := range batch {
		p := f.segments[c.segment].findPart(c.record)
		sketches[i] = p.sketches[int(c.record-p.firstRecord)*len(f.lister.Sketches):]
		prefetch.Item(&sketches[i][0])
	}
	for i, c := range batch {
		similarity := f.lister.RankSketches(sketches[i])
		c.score *= minKeyFactor + similarity
		f.add(c, similarity)
	}
}

func (f *finder) rankValues(query int32, batch []candidate) {
	var parts [prefetchBatchSize]*part
	for i, c := range batch {
		parts[i] = f.segments[c.segment].findPart(c.record)
		prefetch.Item(&parts[i].offsets[c.record-parts[i].firstRecord])
	}
	for i, c := range batch {
		offsets := parts[i].offsets[c.record-parts[i].firstRecord:]
		prefetch.Item(&parts[i].data[offsets[0]])
		prefetch.Item(&parts[i].data[offsets[1]-1])
	}
	for _, c := range batch {
		f.segments[c.segment].readRecord(c.record, f.values)
		score, isRelative := f.ranker.RankValues(query, f.values)
		if isRelative && f.strictness == 1 {
			score = 0
		}
		f.add(c, score)
	}
}

// add adds one of f.pending, which has the given similarity, to the shortlists.
func (f *finder) add(c candidate, similarity float32) {
	if c.score > 0 {
		f.byKeys.insert(c)
	}
	if c.score = similarity; similarity > 0 && similarity >= f.strictness*f.ranker.GetMinScore() {
		f.best.insert(c)
	}
}

// appendIDs appends copies of the first maxCount ids in a result of readRecord.
func appendIDs(ids []string, encoded []byte, maxCount int) []string {
	for ; len(encoded) > 0 && maxCount > 0; maxCount-- {
		var id string
		id, encoded = cutString(encoded)
		ids = append(ids, strings.Clone(id))
	}
	return ids
}

// Neighbors has the stored rows whose entities include all that dedupe would compare a row with.
type Neighbors struct {
	// IDs may repeat, and may omit those that another row of the same call has.
	IDs []string
	// IsTruncated is true if there may be more, which matters if a rule excludes these.
	IsTruncated bool

	recordCount int // This is the number of candidates in the latest search.
}

// FindNeighbors returns the neighbors of each of rows, in a table that has rowCount rows. It returns more if hasRules is true.
func (x *Index) FindNeighbors(run *work.Run, rows []Record, hasRules bool, rowCount int) ([]Neighbors, error) {
	const maxSpareCandidates = 1000
	effort := searchEffort{candidateCount: 8, strictness: 1}
	if hasRules {
		effort.candidateCount *= 4
	}
	neighbors, pending := make([]Neighbors, len(rows)), group.ListIndexes(len(rows))
	err := x.addNeighbors(run, rows, pending, effort, neighbors)
	// Obsolete rows may have displaced current ones. In a tokenized table every list is full, and longer ones would reach most rows.
	obsoleteCount := x.countObsoleteRows(rowCount)
	if err != nil || obsoleteCount == 0 || x.stored.schema.IsTokenized {
		return neighbors, err
	}
	pending = slices.DeleteFunc(pending, func(row int32) bool { return !neighbors[row].IsTruncated })
	effort.candidateCount, effort.readsAllPostings = effort.candidateCount+min(obsoleteCount, maxSpareCandidates), true
	if err := x.addNeighbors(run, rows, pending, effort, neighbors); err != nil {
		return nil, err
	}
	// So many records share keys of which the index has only samples.
	pending = slices.DeleteFunc(pending, func(row int32) bool { return neighbors[row].recordCount < blocking.MaxRareCount })
	if effort.ranksAllRecords = x.canRankAllRecords(len(pending)); effort.ranksAllRecords {
		err = x.addNeighbors(run, rows, pending, effort, neighbors)
	}
	return neighbors, err
}

// addNeighbors adds to the neighbors of the rows at the given positions.
func (x *Index) addNeighbors(run *work.Run, rows []Record, positions []int32, effort searchEffort, neighbors []Neighbors) error {
	var isListed sync.Map
	return x.forEachQuery(run, group.Gather(rows, positions), effort, func(_ *work.Run, i int, candidates []candidate) error {
		own, values := &neighbors[positions[i]], make(Record, len(x.statistics.Fields))
		for _, c := range candidates {
			ids := x.segments[c.segment].readRecord(c.record, values)
			const maxRepeatedBytes = 100 // A record may stand for millions of rows.
			if len(ids) > maxRepeatedBytes {
				if _, isRepeated := isListed.LoadOrStore([2]int32{c.segment, c.record}, true); isRepeated {
					continue
				}
			}
			own.IDs = appendIDs(own.IDs, ids, math.MaxInt)
		}
		own.recordCount = len(candidates)
		own.IsTruncated = own.IsTruncated || len(candidates) >= effort.candidateCount
		return nil
	})
}
