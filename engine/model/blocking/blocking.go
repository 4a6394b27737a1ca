// Package blocking finds the few candidates that each record might match, so that no stage compares all pairs.
//
// It searches by the values that records share (values.go) and, in a tokenized table, by their
// rare tokens (tokens.go). Where a field mixes scripts, both use its sound keys. A third search covers
// lists, sibling columns, acronyms and locations (keys.go). In each search a record keeps its best few candidates.
package blocking

import (
	"slices"

	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// Filter says which pairs to find. Records of different blocks are never paired.
type Filter struct {
	// Within includes pairs from one source, and Across pairs from two.
	Within, Across bool
	// IsNew, if not nil, marks the records of which each pair must have at least one.
	IsNew []bool
}

// FindCandidates returns the candidate pairs in ascending order, each once with A < B.
func FindCandidates(run *work.Run, prepared *compare.Prepared, filter Filter) ([]compare.Pair, error) {
	run.SetStage("finding candidates")
	table.CollectGarbage(prepared.Len())
	var found []topCandidates
	newLists := func() topCandidates {
		found = append(found, work.MakeLarge[uint64](prepared.Len()*candidatesPerRecord))
		return found[len(found)-1]
	}
	bySound, err := prepared.ConvertToSoundKeys(run, nil)
	// The token search of a large table has a small budget, so the value search adds to it.
	if err == nil && (prepared.Tokens == nil || prepared.Population > table.LargeRecordCount && len(prepared.Fields) > 1) {
		err = searchValues(run, bySound, filter, newLists())
	}
	if err == nil && prepared.Tokens != nil {
		err = searchTokens(run, prepared, filter, nil, newLists)
	}
	if err == nil && prepared.Tokens != nil && bySound != prepared.Table {
		var soundTokens *compare.Prepared
		if soundTokens, err = compare.Prepare(run, bySound); err == nil {
			err = searchTokens(run, soundTokens, filter, prepared.Comparers[0].DifferInScript, newLists)
		}
	}
	if err == nil {
		err = searchKeys(run, prepared, filter, newLists)
	}
	if err != nil {
		return nil, err
	}
	return mergeCandidates(run, prepared.Len(), found)
}

// candidatesPerRecord fills one cache line. Clustering connects entities with more records.
const candidatesPerRecord = 8

// topCandidates holds the best candidates of each record, best first. An entry has a score in its high
// bits and the candidate plus one in its low half, or is 0. The order of insertion does not matter.
type topCandidates []uint64

func (t topCandidates) get(record int32) []uint64 {
	return t[int(record)*candidatesPerRecord:][:candidatesPerRecord]
}

// newEntry returns the entry of candidate in the list of record. A pair must always have the same score, from 0 to below 4096.
func newEntry(record, candidate int32, score float32) uint64 {
	// Ties are broken at random, so that many equal records do not all pick the same few.
	tieBreaker := group.Mix64(uint64(record)<<32|uint64(candidate)) >> 56
	return uint64(score*4096)<<40 | tieBreaker<<32 | uint64(candidate+1)
}

// insert proposes candidate for record. Only one goroutine may serve a record at a time.
func (t topCandidates) insert(record, candidate int32, score float32) {
	insertSorted(t.get(record), newEntry(record, candidate, score))
}

// insertSorted inserts entry into a descending list of fixed length, unless it is there already.
func insertSorted(list []uint64, entry uint64) {
	if entry <= list[len(list)-1] {
		return
	}
	index := 0
	for list[index] > entry {
		index++
	}
	if list[index] != entry {
		for ; index < len(list) && entry != 0; index++ {
			list[index], entry = entry, list[index]
		}
	}
}

// mergeCandidates converts the lists to sorted pairs, and releases them.
func mergeCandidates(run *work.Run, recordCount int, found []topCandidates) ([]compare.Pair, error) {
	// Each chunk of records sorts its pairs into bands by their first record, so that each band can then be finished alone.
	bandSize := max(1<<14, recordCount/256+1)
	bandCount := (recordCount + bandSize - 1) / bandSize
	parts := make([][]uint64, bandCount*bandCount)
	buffers := make([][]uint64, run.Threads)
	err := run.ParallelFor(recordCount, bandSize, func(worker, lo, hi int) error {
		packed := buffers[worker][:0]
		for _, lists := range found {
			for record := int32(lo); record < int32(hi); record++ {
				for _, entry := range lists.get(record) {
					if entry == 0 {
						break
					}
					a, b := min(record, int32(entry)-1), max(record, int32(entry)-1)
					packed = append(packed, uint64(a)<<32|uint64(b))
				}
			}
		}
		byBand := group.ByKeyFunc(len(packed), bandCount, func(i int) int32 { return int32(uint32(packed[i]>>32) / uint32(bandSize)) })
		sorted := group.Gather(packed, byBand.Items)
		for band := range bandCount {
			parts[lo/bandSize*bandCount+band] = sorted[byBand.Offsets[band]:byBand.Offsets[band+1]]
		}
		buffers[worker] = packed
		return nil
	})
	if err != nil {
		return nil, err
	}
	clear(found)
	table.CollectGarbage(recordCount)
	pairs := make([][]compare.Pair, bandCount)
	err = run.ParallelFor(bandCount, 1, func(worker, band, _ int) error {
		packed := buffers[worker][:0]
		for chunk := range bandCount {
			packed = append(packed, parts[chunk*bandCount+band]...)
		}
		buffers[worker] = packed
		byFirst := group.ByKeyFunc(len(packed), bandSize, func(i int) int32 { return int32(packed[i]>>32) - int32(band*bandSize) })
		for position, i := range byFirst.Items {
			byFirst.Items[position] = int32(packed[i])
		}
		pairs[band] = make([]compare.Pair, 0, len(packed)*2/3)
		for first := range bandSize {
			seconds := byFirst.At(first)
			slices.Sort(seconds)
			for _, second := range slices.Compact(seconds) {
				pairs[band] = append(pairs[band], compare.Pair{A: int32(band*bandSize + first), B: second})
			}
		}
		return nil
	})
	return slices.Concat(pairs...), err
}
