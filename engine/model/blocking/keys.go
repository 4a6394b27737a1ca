package blocking

import (
	"slices"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/field"
	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// A keyedRecord says that record has a key in one field.
type keyedRecord struct {
	key uint64
	member
	// origin tells the records that the other searches pair already, which have equal ones, from the rest.
	origin uint32
}

// A member is what a filter needs to know about a record.
type member struct {
	block  uint64
	record int32 // This is its index in the whole table.
	source int32
	isNew  bool
}

// accepts reports whether the different records a and b may be a pair.
func (f Filter) accepts(a, b *member) bool {
	return a.block == b.block && (a.isNew || b.isNew) && f.acceptsSources(a.source, b.source)
}

func (f Filter) acceptsSources(a, b int32) bool { return a == b && f.Within || a != b && f.Across }

// searchKeys pairs the records that share a key although no field is equal: an element of a list, a value
// in sibling fields such as phone and mobile, the acronym of a name, or a cell of the map.
func searchKeys(run *work.Run, prepared *compare.Prepared, filter Filter, newLists func() topCandidates) error {
	getMember := func(record int32) member {
		return member{uint64(prepared.Block[record]), record, prepared.Source[record], filter.IsNew == nil || filter.IsNew[record]}
	}
	var lists topCandidates
	for _, listEntries := range listKeySearches(prepared.Table, prepared.Locations, getMember) {
		forEachKeyedPair(listEntries(), filter, func(a, b int32) {
			if lists == nil {
				lists = newLists()
			}
			lists.insert(a, b, 1)
			lists.insert(b, a, 1)
		})
		if err := run.Err(); err != nil {
			return err
		}
	}
	return nil
}

// listKeySearches returns a function for each kind of key, which lists the keys of the records of t. locations may be nil.
func listKeySearches(t *table.Table, locations *compare.Locations, getMember func(record int32) member) (searches []func() []keyedRecord) {
	groups := compare.FindSiblings(t)
	for f := range t.Fields {
		if t.Fields[f].HasSearchKeys() {
			groups = append(groups, []int{f})
		}
	}
	for _, fields := range groups {
		searches = append(searches, func() []keyedRecord { return listKeyedRecords(t, fields, getMember) })
	}
	if locations != nil {
		searches = append(searches, func() (entries []keyedRecord) {
			for record := range int32(t.Len()) {
				locations.ForEachCell(record, func(cell uint64) {
					entries = append(entries, keyedRecord{cell, getMember(record), uint32(t.GetIndex(record))})
				})
			}
			return entries
		})
	}
	return searches
}

// listKeyedRecords returns the search keys of one field, or the values of several siblings.
func listKeyedRecords(t *table.Table, fields []int, getMember func(record int32) member) (entries []keyedRecord) {
	var keys []string
	for _, f := range fields {
		current := &t.Fields[f]
		for record, value := range t.Values(f) {
			if value == 0 {
				continue
			}
			text := current.Values.At(int(value))
			origin := uint32(f)
			if keys = append(keys[:0], text); current.Options.Has(field.List) {
				keys, origin = current.AppendSearchKeys(keys[:0], text), uint32(len(t.Fields))+uint32(t.GetIndex(int32(record)))
			} else if len(fields) == 1 {
				// A name pairs with its acronym, but not with another name that has the same one.
				if keys = current.AppendSearchKeys(keys[:0], text); slices.Contains(keys, text) {
					origin++
				}
			}
			for _, key := range keys {
				entries = append(entries, keyedRecord{xxh3.HashString(key), getMember(int32(record)), origin})
			}
		}
	}
	return entries
}

// forEachKeyedPair visits the pairs of entries that pass filter and have one key and different origins, except those of a frequent key.
func forEachKeyedPair(entries []keyedRecord, filter Filter, visit func(a, b int32)) {
	groups := groupByHash(len(entries), func(i int) uint64 { return entries[i].key })
	for g := range groups.Len() {
		indexes := groups.At(g)
		for position := 0; position < len(indexes) && len(indexes) <= maxSmallBlockSize; position++ {
			for _, j := range indexes[:position] {
				if x, y := &entries[j], &entries[indexes[position]]; x.origin != y.origin && x.record != y.record && filter.accepts(&x.member, &y.member) {
					visit(x.record, y.record)
				}
			}
		}
	}
}

// groupByHash groups the items below count that have one hash.
func groupByHash(count int, getHash func(item int) uint64) group.Index {
	var dictionary table.Dictionary
	codes := make([]int32, count)
	hashes := make([]uint64, 0, prefetchBatchSize)
	for lo := 0; lo < count; lo += prefetchBatchSize {
		hashes = hashes[:0]
		for i := lo; i < min(lo+prefetchBatchSize, count); i++ {
			hashes = append(hashes, getHash(i))
		}
		dictionary.Prefetch(hashes)
		for i, hash := range hashes {
			code, _ := dictionary.Insert(hash)
			codes[lo+i] = int32(code - 1)
		}
	}
	return group.ByKeys(codes, dictionary.Len())
}
