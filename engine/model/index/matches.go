package index

import (
	"errors"
	"slices"
	"sync/atomic"

	"kinjoin/engine/group"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/work"
)

// This file finds enough matches that the best current rows are among them. An index does not know which of its rows are
// obsolete, that is deleted or replaced by another version, but it knows how many are.

const (
	// minSpareCount allows for a few changes that have not been appended.
	minSpareCount = 2
	// Every query may have guaranteedSpareCount spare matches. Those beyond it share maxBatchSpareCount, which bounds memory.
	guaranteedSpareCount, maxBatchSpareCount = 200, 1 << 18
	// A query with minClusterSize matching records may have others, for which its candidates or its keys' samples had no room.
	minClusterSize    = blocking.MaxRareCount / 2
	maxCandidateCount = 1 << 14
)

var errTooManySpareMatches = errors.New("the queries have too many spare matches")

// A matchFinder finds the matches of one batch of queries.
type matchFinder struct {
	*Search
	topK, spareCount int
	minLogOdds       float32
	batchSpareCount  atomic.Int64
}

// FindMatches returns the matches of each query with at least minLogOdds, the best first. There may be more than topK, so
// that enough remain once the caller has dropped the rows that have changed, and those that its table of rowCount rows lacks.
// If fewer than topK remain of a list that ends with [Match.IsTruncation], the result is incomplete.
func (s *Search) FindMatches(run *work.Run, queries []Record, topK int, minLogOdds float32, rowCount int) ([][]Match, error) {
	f := &matchFinder{Search: s, topK: topK, minLogOdds: minLogOdds, spareCount: minSpareCount + s.index.countObsoleteRows(rowCount)}
	results, err := f.findAll(run, queries)
	if errors.Is(err, errTooManySpareMatches) {
		f.spareCount = guaranteedSpareCount
		return f.findAll(run, queries)
	}
	return results, err
}

// findAll searches for every query, and then with growing effort for those whose candidates obsolete rows may have displaced.
func (f *matchFinder) findAll(run *work.Run, queries []Record) ([][]Match, error) {
	const minCandidateCount, maxFirstSpareCandidates, growthFactor = 16, 32, 8
	// The prefilter only estimates a match weight, so a search is more lenient than dedupe, above all for improbable matches.
	const maxStrictness, strictnessPerLogOdds = 0.6, 0.1
	effort := searchEffort{
		candidateCount: max(f.topK+min(f.spareCount, maxFirstSpareCandidates), minCandidateCount),
		strictness:     maxStrictness + strictnessPerLogOdds*min(f.minLogOdds, 0),
	}
	results, recordCounts := make([][]Match, len(queries)), make([]int, len(queries))
	for pending := group.ListIndexes(len(queries)); len(pending) > 0; {
		f.batchSpareCount.Store(0)
		for _, matches := range results {
			f.batchSpareCount.Add(f.countBatchSpares(matches))
		}
		err := f.index.forEachQuery(run, group.Gather(queries, pending), effort, func(run *work.Run, i int, candidates []candidate) (err error) {
			query := pending[i]
			previousCount := f.countBatchSpares(results[query])
			results[query], recordCounts[query], err = f.scoreCandidates(run, queries[query], candidates)
			if added := f.countBatchSpares(results[query]) - previousCount; added > 0 && f.batchSpareCount.Add(added) > maxBatchSpareCount {
				return errTooManySpareMatches
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(query int32) bool {
			matches := results[query]
			if f.spareCount == minSpareCount || recordCounts[query] < minClusterSize || matches[len(matches)-1].IsTruncation {
				return true
			}
			isSaturated := 2*recordCounts[query] >= effort.candidateCount
			if !effort.readsAllPostings || isSaturated && effort.candidateCount < maxCandidateCount {
				return false
			}
			if (isSaturated || !effort.ranksAllRecords) && len(matches) >= f.topK+minClusterSize {
				results[query] = append(matches, Match{IsTruncation: true})
			}
			return true
		})
		effort.candidateCount = min(effort.candidateCount*growthFactor, maxCandidateCount)
		effort.readsAllPostings, effort.ranksAllRecords = true, f.index.canRankAllRecords(len(pending))
	}
	return results, nil
}

// countBatchSpares returns how many of matches count toward maxBatchSpareCount.
func (f *matchFinder) countBatchSpares(matches []Match) int64 {
	return int64(max(len(matches)-1-f.topK-guaranteedSpareCount, 0))
}

// scoreCandidates returns the matches of query among candidates, and the number of records that they come from.
func (f *matchFinder) scoreCandidates(run *work.Run, query Record, candidates []candidate) (found []Match, recordCount int, err error) {
	if len(candidates) == 0 {
		return nil, 0, nil
	}
	width, maxCount := len(query), f.topK+min(f.spareCount, maxBatchSpareCount)
	records, ids, values := append(make([]Record, 0, 1+len(candidates)), query), make([][]byte, len(candidates)), make([]string, width*len(candidates))
	for i, c := range candidates {
		records = append(records, values[i*width:][:width])
		ids[i] = f.index.segments[c.segment].readRecord(c.record, records[1+i])
	}
	matches, err := f.score(run, records)
	if err != nil {
		return nil, 0, err
	}
	isFound := map[string]bool{} // Several versions of a row may be stored.
	for _, pair := range matches.Pairs {
		if pair.LogOdds < f.minLogOdds {
			break
		}
		recordCount++
		match := Match{RecordHash: records[pair.B].Hash(), LogOdds: pair.LogOdds, Terms: append(matches.Explain(0, &pair, nil), f.extraTerms...)}
		for _, match.ID = range appendIDs(nil, ids[pair.B-1], maxCount+1) {
			if isFound[match.ID] {
				continue
			}
			if len(found) == maxCount {
				return append(found, Match{IsTruncation: true}), recordCount, nil
			}
			found, isFound[match.ID] = append(found, match), true
		}
	}
	return found, recordCount, nil
}
