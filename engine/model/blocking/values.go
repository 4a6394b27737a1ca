package blocking

import (
	"cmp"
	"math/bits"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/table"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

const (
	// maxSmallBlockSize is the number of records with one value up to which every pair is prefiltered.
	maxSmallBlockSize = 24
	// MaxExhaustiveRecords is the size of a table up to which every pair is prefiltered, even one that shares no value.
	MaxExhaustiveRecords = 1200
	// maxSecondFields is the number of other fields by which a larger block is subdivided.
	maxSecondFields = 8
	// smallWindow is the sorted-neighborhood window among records that share two values. largeWindow applies if more than
	// maxSmallBlockSize do: those are either unrelated or one entity, which a chain connects.
	smallWindow, largeWindow = 6, 1
	// prefetchBatchSize is the number of records or lists that are loaded together, so that their cache misses overlap.
	prefetchBatchSize = 64
)

// searchValues searches the records that share a value, one blocking field at a time. It prefilters every pair of
// a small block. It subdivides a large block by each other field in turn, and prefilters the neighbors in each part.
func searchValues(run *work.Run, t *table.Table, filter Filter, lists topCandidates) error {
	fields := listBlockingFields(t)
	searchers := work.PerWorker(run, func(int) *valueSearcher {
		return newValueSearcher(t, filter, lists)
	})
	if t.Population <= MaxExhaustiveRecords && t.Len() > 0 {
		all := group.ByKeys(make([]int32, t.Len()), 1)
		searchers[0].isExhaustive = true
		searchers[0].searchBlocks(all, 0, 1)
		return nil
	}
	indexes := make([]group.Index, run.Threads)
	for position := range fields {
		for _, s := range searchers {
			s.selectField(fields, position)
		}
		if position%run.Threads == 0 {
			clear(indexes)
			table.CollectGarbage(t.Len() / len(fields))
			next := fields[position:min(position+run.Threads, len(fields))]
			if err := run.ParallelFor(len(next), 1, func(_, i, _ int) error { indexes[i] = t.GroupByValue(next[i]); return nil }); err != nil {
				return err
			}
		}
		blocks := indexes[position%run.Threads]
		err := run.ParallelFor(blocks.Len(), blocks.Len()/1024+1, func(worker, lo, hi int) error {
			searchers[worker].searchBlocks(blocks, lo, hi)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// listBlockingFields returns the fields that seldom agree by chance, the most selective first.
func listBlockingFields(t *table.Table) (fields []int) {
	const maxCollisionProbability = 0.1
	for f := range t.Fields {
		if t.Fields[f].FilledCount > 1 && t.Fields[f].CollisionProbability <= maxCollisionProbability {
			fields = append(fields, f)
		}
	}
	slices.SortStableFunc(fields, func(a, b int) int {
		return cmp.Compare(t.Fields[a].CollisionProbability, t.Fields[b].CollisionProbability)
	})
	return fields
}

// A valueSearcher searches blocks for one goroutine.
type valueSearcher struct {
	*prefilter
	table        *table.Table
	filter       Filter
	lists        topCandidates
	proposals    []Proposal // These collect the candidates if lists is nil.
	width        int
	downsampler  Downsampler
	isExhaustive bool
	// checksSources is false if the filter accepts the sources of every pair, which saves a cache miss for each record.
	checksSources bool

	current      int
	earlier      []int // These are the blocking fields before the current one.
	secondFields []int // These subdivide a large block.
	records      []int32
	cells        []field.Cell // These are the cells of records, copied so that they stay in the cache.
	subblocks    subblockFinder
	pending      []scoredCandidate
	prefetched   uint64 // This keeps the compiler from dropping the prefetching loads.
}

func newValueSearcher(t *table.Table, filter Filter, lists topCandidates) *valueSearcher {
	s := &valueSearcher{prefilter: newPrefilter(t), table: t, filter: filter, lists: lists, width: len(t.Fields), downsampler: NewDownsampler(t)}
	s.checksSources = !filter.Within || !filter.Across && slices.ContainsFunc(t.Source, func(source int32) bool { return source != t.Source[0] })
	return s
}

// selectField makes the blocking field at position the current one.
func (s *valueSearcher) selectField(fields []int, position int) {
	s.earlier, s.current = fields[:position], fields[position]
	// Pairs that share the value of an earlier field were found in its blocks.
	if s.secondFields = fields[position+1 : min(position+1+maxSecondFields, len(fields))]; len(fields) == 1 {
		s.secondFields = fields
	}
}

type scoredCandidate struct {
	a, b  int32
	score float32
}

// searchBlocks searches the records of each value in [lo, hi), separately for each of the user's blocks.
func (s *valueSearcher) searchBlocks(blocks group.Index, lo, hi int) {
	userBlocks := s.table.Block
	isOneUserBlock := userBlocks[0] == userBlocks[len(userBlocks)-1]
	for value, ahead := lo, lo; value < hi; value++ {
		for loaded := 0; ahead < hi && (ahead == value || 0 < loaded && loaded < prefetchBatchSize); ahead++ {
			loaded += 1 + s.prefetchBlock(blocks.At(ahead))
		}
		for records := blocks.At(value); len(records) > 1; {
			end := 1
			if isOneUserBlock {
				end = len(records)
			}
			for end < len(records) && userBlocks[records[end]] == userBlocks[records[0]] {
				end++
			}
			s.searchBlock(records[:end])
			records = records[end:]
		}
	}
	s.flush()
}

// prefetchBlock loads the cells of a small block, and returns the number of records that it loaded.
func (s *valueSearcher) prefetchBlock(records []int32) int {
	if len(records) < 2 || len(records) > maxSmallBlockSize || s.filter.IsNew != nil {
		return 0
	}
	s.prefetched += s.table.Prefetch(records)
	return len(records)
}

func (s *valueSearcher) flush() {
	if s.lists == nil {
		for _, c := range s.pending {
			s.proposals = appendProposals(s.proposals, valueList, s.table.GetIndex(c.a), s.table.GetIndex(c.b), c.score)
		}
		s.pending = s.pending[:0]
	}
	for _, c := range s.pending {
		s.prefetched += s.lists.get(c.a)[0] + s.lists.get(c.b)[0]
	}
	for _, c := range s.pending {
		s.lists.insert(c.a, c.b, c.score)
		s.lists.insert(c.b, c.a, c.score)
	}
	s.pending = s.pending[:0]
}

func (s *valueSearcher) searchBlock(records []int32) {
	isLarge := len(records) > maxSmallBlockSize && !s.isExhaustive
	if len(records) < 2 || isLarge && len(s.secondFields) == 0 ||
		s.filter.IsNew != nil && !slices.ContainsFunc(records, func(record int32) bool { return s.filter.IsNew[record] }) {
		return
	}
	s.records, s.cells = records, slices.Grow(s.cells[:0], len(records)*s.width)
	for batch := range slices.Chunk(records, prefetchBatchSize) {
		if isLarge {
			s.prefetched += s.table.Prefetch(batch)
		}
		for _, record := range batch {
			s.cells = append(s.cells, s.table.Record(record)...)
		}
	}
	s.searchLoadedBlock()
}

// searchLoadedBlock searches s.records, whose cells are s.cells.
func (s *valueSearcher) searchLoadedBlock() {
	if len(s.records) <= maxSmallBlockSize || s.isExhaustive {
		for i := range s.records {
			for j := range i {
				s.considerPair(i, j)
			}
		}
		return
	}
	for _, f := range s.secondFields {
		s.subblocks.forEach(s.cells[f:], s.width, len(s.records), s.searchSubblock)
	}
}

// searchSubblock pairs each record with the few before it, and with the latest one from another source.
func (s *valueSearcher) searchSubblock(indexes []int32) {
	otherSource, window := -1, smallWindow
	if len(indexes) > maxSmallBlockSize {
		window = largeWindow
	}
	for position := 1; position < len(indexes); position++ {
		i, previous := int(indexes[position]), int(indexes[position-1])
		for _, other := range indexes[max(0, position-window):position] {
			s.considerPair(i, int(other))
		}
		if s.filter.Across && s.table.Source[s.records[i]] != s.table.Source[s.records[previous]] {
			otherSource = previous
		}
		if otherSource >= 0 {
			s.considerPair(i, otherSource)
		}
	}
}

// considerPair makes the block's records at indexes i and j candidates if they pass the prefilter.
func (s *valueSearcher) considerPair(i, j int) {
	a, b := s.records[i], s.records[j]
	if s.filter.IsNew != nil && !s.filter.IsNew[a] && !s.filter.IsNew[b] {
		return
	}
	if s.checksSources && !s.filter.acceptsSources(s.table.Source[a], s.table.Source[b]) {
		return
	}
	x, y := s.cells[i*s.width:][:s.width], s.cells[j*s.width:][:s.width]
	if s.downsampler.drops(s.table.GetIndex(a), s.table.GetIndex(b), x, y) { // This is the cheapest test, and rejects the most pairs.
		return
	}
	for _, f := range s.earlier {
		if x[f].Value == y[f].Value && x[f].Value != 0 && x[f].IDF >= s.smallIDF[f] {
			return // The pair was found in that value's block.
		}
	}
	if score := s.score(x, y); score >= s.minScore {
		if s.pending = append(s.pending, scoredCandidate{a, b, score}); len(s.pending) == prefetchBatchSize {
			s.flush()
		}
	}
}

// A subblockFinder groups the records of a block by their value of another field, without sorting.
type subblockFinder struct {
	slots    []subblockSlot
	previous []int32 // This has, for each record, the latest one before it with the same value, or -1.
	repeated []int32 // This has the slots of the values that several records have.
	indexes  []int32
}

type subblockSlot struct {
	value uint32
	last  int32
}

// forEach calls visit with the ascending indexes of each value that several of count cells have. The cells are stride apart.
func (s *subblockFinder) forEach(cells []field.Cell, stride, count int, visit func(indexes []int32)) {
	sizeBits := bits.Len(uint(3 * count))
	slots, previous := scratch.ResizeZeroed(&s.slots, 1<<sizeBits), scratch.Resize(&s.previous, count)
	s.repeated = s.repeated[:0]
	for i := range int32(count) {
		value := cells[int(i)*stride].Value
		if value == 0 {
			continue
		}
		index := value * 0x9e3779b1 >> (32 - sizeBits)
		for slots[index].value != 0 && slots[index].value != value {
			index = (index + 1) & (1<<sizeBits - 1)
		}
		slot := &slots[index]
		if previous[i] = -1; slot.value != 0 {
			if previous[i] = slot.last; previous[slot.last] < 0 {
				s.repeated = append(s.repeated, int32(index))
			}
		}
		*slot = subblockSlot{value, i}
	}
	for _, index := range s.repeated {
		s.indexes = s.indexes[:0]
		for i := slots[index].last; i >= 0; i = previous[i] {
			s.indexes = append(s.indexes, i)
		}
		slices.Reverse(s.indexes)
		visit(s.indexes)
	}
}
