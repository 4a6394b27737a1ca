package blocking

import (
	"slices"

	"kinjoin/engine/column"
	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// This file runs the searches by values and by keys on a table in parts, with the same result as on the whole.
// A part sends each block to one task, which searches it and proposes candidates to the parts that own their records.

// Part is a range of the records of a table.
type Part struct {
	*table.Table
	// Filter.IsNew is indexed by the part's records.
	Filter Filter
	// Blocks and Sources have a hash for each record that is the same in any part, or are nil. A record of block 0 matches nothing.
	Blocks, Sources []uint64
	// Counts and IDs have, for each field, the number of records of the whole table with each value, and one more than the first of them.
	Counts, IDs [][]int32

	encoded *column.Strings // This has the cells of each record, once they are needed.
	// These are reused from search to search.
	members        []blockMember
	records, tasks []int32
}

func (p *Part) getMember(record int32) member {
	m := member{group.GetOrZero(p.Blocks, int(record)), p.GetIndex(record), int32(group.GetOrZero(p.Sources, int(record))), p.Filter.IsNew == nil || p.Filter.IsNew[record]}
	if p.Blocks != nil && m.block == 0 {
		m.block = uint64(m.record)
	}
	return m
}

// Proposal is an entry for one of the lists of a record.
type Proposal struct {
	entry uint64
	// Record is the index of the record in the whole table.
	Record int32
	list   int32
}

// These are the lists of a record. A tokenized table has one for each kind of neighbor instead of the first.
const (
	keyList, valueList     = 0, 1
	withinList, acrossList = 1, 2
	listCount              = 3
)

func appendProposals(proposals []Proposal, list, a, b int32, score float32) []Proposal {
	return append(proposals, Proposal{newEntry(a, b, score), a, list}, Proposal{newEntry(b, a, score), b, list})
}

// ForEachCandidate visits the best of the proposals for each of count records, which start at firstRecord, in order of record.
// rank is the position of the candidate in its list.
func ForEachCandidate(t *shuffle.Task, proposals shuffle.Dataset, firstRecord, count int32, visit func(record, candidate int32, rank int, score float32)) {
	var lists [listCount]topCandidates
	for _, r := range t.Read(proposals) {
		for batch := range slices.Chunk(shuffle.Get[Proposal](r), prefetchBatchSize) {
			for _, p := range batch {
				if lists[p.list] == nil {
					lists[p.list] = work.MakeLarge[uint64](int(count) * candidatesPerRecord)
				}
				prefetch.Item(&lists[p.list].get(p.Record - firstRecord)[0])
			}
			for _, p := range batch {
				insertSorted(lists[p.list].get(p.Record-firstRecord), p.entry)
			}
		}
	}
	for record := range count {
		for _, list := range lists {
			for rank := 0; list != nil && rank < candidatesPerRecord && list.get(record)[rank] != 0; rank++ {
				entry := list.get(record)[rank]
				visit(firstRecord+record, int32(entry)-1, rank, float32(entry>>40)/4096)
			}
		}
	}
}

// SendKeys sends the keys of p to the tasks that call [SearchKeys].
func (p *Part) SendKeys(t *shuffle.Task, keys shuffle.Dataset, taskCount int) {
	for search, listEntries := range listKeySearches(p.Table, compare.FindLocations(p.Table), p.getMember) {
		entries := listEntries()
		tasks, groups := slices.Repeat([]int32{-1}, len(entries)), groupByHash(len(entries), func(i int) uint64 { return entries[i].key })
		for g := range groups.Len() {
			indexes := groups.At(g)
			for _, i := range indexes[:min(len(indexes), maxSmallBlockSize+1)] { // These suffice to show that a key is frequent.
				entries[i].key = group.Mix64(entries[i].key + uint64(search))
				tasks[i] = shuffle.HashTask(entries[i].key, taskCount)
			}
		}
		t.Scatter(keys, tasks, taskCount, func(w *shuffle.Writer, indexes []int32) { shuffle.PutAt(w, entries, indexes) })
	}
}

// SearchKeys returns the candidates among the keys that were sent to t.
func SearchKeys(t *shuffle.Task, keys shuffle.Dataset, filter Filter) (proposals []Proposal) {
	forEachKeyedPair(shuffle.GatherItems[keyedRecord](t, keys), filter, func(a, b int32) { proposals = appendProposals(proposals, keyList, a, b, 1) })
	return proposals
}

// ValueSearch is the search in the blocks of one field.
type ValueSearch struct {
	statistics *table.Table
	frequent   FrequentCells
	fields     []int
	position   int
	// maxBlockSize is the number of records with one value above which its subblocks are sent to separate tasks.
	maxBlockSize int32
}

// ListValueSearches returns a search for each blocking field of a table of which statistics has no records, and a task holds about taskRecords.
func ListValueSearches(statistics *table.Table, frequent FrequentCells, taskRecords int) (searches []ValueSearch) {
	fields := listBlockingFields(statistics)
	for position := range fields {
		searches = append(searches, ValueSearch{statistics, frequent, fields, position, int32(max(taskRecords/4, maxSmallBlockSize))})
	}
	return searches
}

// EstimateCopies returns about how many records the search sends, at most.
func (v ValueSearch) EstimateCopies() int {
	f := &v.statistics.Fields[v.fields[v.position]]
	return int(float64(f.FilledCount) * min(f.CollisionProbability*float64(f.FilledCount), 1))
}

// A blockMember is a record in one block or subblock. Its cells are stored beside it.
type blockMember struct {
	key            [2]uint32 // A uint64 would add padding.
	record, source int32
	isNew          bool
	kind           blockKind
}

type blockKind uint8

const (
	wholeBlock blockKind = iota
	// blockPrefix is as much of a block of a very frequent value as shows whether the block is small, which the user's blocks may make it.
	blockPrefix
	subblock
)

// Send searches the blocks that lie entirely within p, and sends the others to the tasks that call Search.
func (v ValueSearch) Send(t *shuffle.Task, blocks shuffle.Dataset, taskCount int, p *Part) []Proposal {
	if p.encoded == nil {
		p.encodeCells(v.frequent)
	}
	counts, ids := p.Counts, p.IDs
	s := newValueSearcher(p.Table, p.Filter, nil)
	s.selectField(v.fields, v.position)
	members, records, tasks := p.members[:0], p.records[:0], p.tasks[:0]
	defer func() { p.members, p.records, p.tasks = members, records, tasks }()
	add := func(record int32, kind blockKind, key uint64) {
		m := p.getMember(record)
		key = group.Mix64(key + m.block)
		members, records, tasks = append(members, blockMember{[2]uint32{uint32(key), uint32(key >> 32)}, m.record, m.source, m.isNew, kind}), append(records, record), append(tasks, shuffle.HashTask(key, taskCount))
	}
	values, localCounts := p.Values(s.current), p.CountValues(s.current)
	isComplete := func(value uint32) bool { return localCounts[value] == counts[s.current][value] }
	type prefix struct{ block, length int32 }
	prefixes := make([]prefix, len(localCounts))
	for i, value := range values {
		record, count := int32(i), counts[s.current][value]
		key, isLarge := group.Mix64(uint64(ids[s.current][value])), p.Blocks == nil && count > maxSmallBlockSize
		if value == 0 || isComplete(value) || p.Block[record] < 0 || isLarge && len(s.secondFields) == 0 {
			continue
		} else if count <= v.maxBlockSize {
			add(record, wholeBlock, key)
			continue
		}
		if sent := &prefixes[value]; !isLarge && (sent.block != p.Block[record] || sent.length <= maxSmallBlockSize) {
			if sent.block != p.Block[record] {
				*sent = prefix{block: p.Block[record]}
			}
			sent.length++
			add(record, blockPrefix, key)
		}
		// If the block is small after all, its subblocks only repeat some of its pairs.
		for _, f := range s.secondFields {
			if second := p.Values(f)[record]; second != 0 && counts[f][second] > 1 {
				add(record, subblock, group.Mix64(key+uint64(f+1)<<32+uint64(ids[f][second])))
			}
		}
	}
	t.Scatter(blocks, tasks, taskCount, func(w *shuffle.Writer, indexes []int32) {
		shuffle.PutAt(w, members, indexes)
		shuffle.PutStrings(w, len(indexes), func(i int) string { return p.encoded.At(int(records[indexes[i]])) })
	})
	complete := group.ByKeyFunc(len(values), len(localCounts), func(record int) int32 {
		if value := values[record]; value != 0 && localCounts[value] > 1 && isComplete(value) {
			return int32(value)
		}
		return -1
	})
	if p.Len() > 0 {
		s.searchBlocks(complete, 0, complete.Len())
	}
	return s.proposals
}

// Search returns the candidates in the blocks that were sent to t.
func (v ValueSearch) Search(t *shuffle.Task, blocks shuffle.Dataset, filter Filter) []Proposal {
	var members []blockMember
	var encoded column.Strings
	for _, r := range t.Read(blocks) {
		members = shuffle.Append(members, r)
		shuffle.AppendStrings(&encoded, r)
	}
	groups := groupByHash(len(members), func(i int) uint64 { return uint64(members[i].key[1])<<32 | uint64(members[i].key[0]) })
	// The members are decoded in the order of their blocks. Writing out of order is faster than reading so.
	positions := make([]int32, len(members))
	for position, i := range groups.Items {
		positions[i] = int32(position)
	}
	decoder, width := newCellDecoder(v.statistics, v.frequent), len(v.statistics.Fields)
	indexes, sources, cells := make([]int32, len(members)), make([]int32, len(members)), work.MakeLarge[field.Cell](len(members)*width)
	if slices.ContainsFunc(members, func(m blockMember) bool { return !m.isNew }) {
		filter.IsNew = make([]bool, len(members))
	}
	for i, position := range positions {
		m := &members[i]
		if indexes[position], sources[position] = m.record, m.source; filter.IsNew != nil {
			filter.IsNew[position] = m.isNew
		}
		decoder.decodeRecord(cells[int(position)*width:][:width], view.Bytes(encoded.At(i)), m.record)
	}
	s, records := newValueSearcher(v.statistics.ImportCells(indexes, sources, cells), filter, nil), group.ListIndexes(len(members))
	s.selectField(v.fields, v.position)
	for g := range groups.Len() {
		lo, hi := int(groups.Offsets[g]), int(groups.Offsets[g+1])
		s.records, s.cells = records[lo:hi], cells[lo*width:hi*width]
		if kind := members[groups.Items[lo]].kind; kind == subblock {
			s.searchSubblock(records[:hi-lo])
		} else if kind == wholeBlock || hi-lo <= maxSmallBlockSize {
			s.searchLoadedBlock()
		}
		if g%1024 == 0 {
			shuffle.Check(t.Run.Err())
		}
	}
	s.flush()
	return s.proposals
}
