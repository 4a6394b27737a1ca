package prefix

import (
	"math"
	"math/bits"
	"slices"

	"kinjoin/engine/join/internal/sketch"
	"kinjoin/engine/join/internal/tuning"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

// Long keys over a small alphabet have no rare tokens, so splitting a group by its prefix tokens saves nothing. This file
// searches such a group by the signatures of a [coveringCode] instead, each of which depends on several tokens.

// sizeRange holds the pairs of a top-level group whose targets have similar sizes, so that one code suits them all.
type sizeRange struct {
	coveringCode
	entries     []entry // entries holds the keys that can be the probe of a target, and then the targets.
	firstTarget int
	bases       []uint32 // bases holds the basis of each entry during the search.
}

func (s *sizeRange) basis(index uint32) []uint32 {
	return s.bases[int(index)*s.basisLength():][:s.basisLength()]
}

// coverer holds the buffers that one worker uses to search one part of a [sizeRange].
type coverer struct {
	partBases  []uint32 // partBases holds the basis of the part for each entry, in column-major order.
	signatures []uint32 // signatures holds the signature of the current step for each entry.
	// scanIDs is indexed by entry. Entries have the same id only if the worker has scanned a bucket that contains them all.
	// Near duplicates share most of their signatures, and this spares them nearly all scans but the first.
	scanIDs    []uint64
	lastScanID uint64
	buckets    bucketFinder
}

// planCovering divides the top-level group g into size ranges. It returns nil if searching them would cost more than
// maxCost, or exceed the memory that is reserved for groups.
func (workers workerGroup) planCovering(g keyGroup, maxCost float64) (ranges []sizeRange) {
	const covererBytesPerKey = 80
	w := workers[0]
	maxBytes := w.task.MemoryBudget() / 4 / int64(w.task.Run.Threads) * int64(len(workers))
	for end := len(g.entries); end > 0; {
		s := w.findLastSizeRange(g.entries[:end])
		maxCost -= tuning.SignatureCost * s.estimateHashingWork()
		if maxCost < 0 || int64(len(s.entries))*int64(4*s.basisLength()+covererBytesPerKey*len(workers)) > maxBytes {
			return nil
		}
		ranges, end = append(ranges, s), end-(len(s.entries)-s.firstTarget)
	}
	for _, s := range ranges {
		if maxCost -= tuning.SignatureCost * (w.estimateCollisionWork(&s) + w.estimateMatchWork(&s)); maxCost < 0 {
			return nil
		}
	}
	return ranges
}

// findLastSizeRange returns the range whose targets are the largest of entries, which are sorted by size.
func (w *worker) findLastSizeRange(entries []entry) sizeRange {
	const minTargetFraction = 0.8
	minTargetSize := minTargetFraction * float64(w.records.header(entries[len(entries)-1].record).size)
	start, targetCount := len(entries), 0
	probeTolerance, targetTolerance := sketch.Tolerance(0), sketch.Tolerance(math.MinInt64)
	for i, e := range slices.Backward(entries) {
		size := w.records.header(e.record).size
		bounds := w.boundsCache.get(w.metric, size)
		if float64(size) >= minTargetSize {
			targetTolerance, targetCount = max(targetTolerance, bounds.targetTolerance), targetCount+1
		} else if bounds.maxTargetSize < minTargetSize {
			break
		}
		probeTolerance, start = max(probeTolerance, bounds.probeTolerance), i
	}
	entries, maxDifference := entries[start:], max(0, int((probeTolerance+targetTolerance)>>sketch.ToleranceShift))
	return sizeRange{coveringCode: newCoveringCode(maxDifference, len(entries)), entries: entries, firstTarget: len(entries) - targetCount}
}

// estimateHashingWork returns the cost of computing and chaining the signatures of s, as a multiple of [tuning.SignatureCost].
func (s *sizeRange) estimateHashingWork() float64 {
	return float64(len(s.entries)) * float64(s.partCount*s.maskCount()+3*s.basisLength())
}

// estimateCollisionWork returns the cost of comparing the dissimilar keys of s that have an equal signature, as a
// multiple of [tuning.SignatureCost]. It counts the collisions in a sample.
func (p *pass) estimateCollisionWork(s *sizeRange) float64 {
	const maxSampleSize, sketchWordsPerSignature = 96, 20
	indexes, pairScale := s.sampleIndexes(maxSampleSize)
	bases, collisionCount := make([][]uint32, len(indexes)), 0
	for i, index := range indexes {
		bases[i] = make([]uint32, s.basisLength())
		s.writeBasis(p.records.tokens(s.entries[index].record), bases[i])
		for j := 0; j < i && int(index) >= s.firstTarget; j++ {
			for part := range s.partCount {
				collisionCount += min(1, s.findCollisionStep(bases[j], bases[i], part))
			}
		}
	}
	return pairScale * float64(collisionCount) * float64(p.records.sketchWords+1) / sketchWordsPerSignature
}

// estimateMatchWork is [pass.estimateCollisionWork] for the similar keys, which are rarer but collide in most signatures.
func (w *worker) estimateMatchWork(s *sizeRange) float64 {
	const maxSampleSize = 1024
	indexes, pairScale := s.sampleIndexes(maxSampleSize)
	matchCount := 0
	// The only possible error is a cancellation, which the search reports.
	_ = w.forEachSketchMatch(s, indexes, func(_, _ uint32) error {
		matchCount++
		return nil
	})
	return pairScale * float64(matchCount) * float64(s.partCount*s.maskCount())
}

// sampleIndexes returns at most maxCount evenly spaced indexes of s.entries, and the number of pairs that each pair of
// them represents.
func (s *sizeRange) sampleIndexes(maxCount int) (indexes []uint32, pairScale float64) {
	stride := max(8, 1+len(s.entries)/maxCount)
	for index := (len(s.entries) - 1) % stride; index < len(s.entries); index += stride {
		indexes = append(indexes, uint32(index))
	}
	return indexes, float64(stride) * float64(stride)
}

// searchSizeRanges queues each pair that has an equal signature and passes the sketch filter for verification, once.
func (workers workerGroup) searchSizeRanges(ranges []sizeRange) error {
	for _, s := range ranges {
		for _, w := range workers {
			for i := range scratch.Resize(&w.scanIDs, len(s.entries)) {
				w.scanIDs[i], w.lastScanID = uint64(i), uint64(i)
			}
		}
		s.bases = work.MakeLarge[uint32](len(s.entries) * s.basisLength())
		err := workers.parallelFor(len(s.entries), 256, func(w *worker, start, end int) error {
			for i := start; i < end; i++ {
				w.records.prefetch(s.entries[start:end], i-start)
				s.writeBasis(w.records.tokens(s.entries[i].record), s.basis(uint32(i)))
			}
			return nil
		})
		if err == nil {
			err = workers.parallelFor(s.partCount, 1, func(w *worker, part, _ int) error { return w.searchPart(&s, part) })
		}
		if work.Release(s.bases); err != nil {
			return err
		}
	}
	return nil
}

// searchPart queues the candidates whose first equal signature is in part. A worker must search its parts in ascending
// order, because it skips the pairs that it has already seen.
func (w *worker) searchPart(s *sizeRange, part int) error {
	n := len(s.entries)
	partBases, signatures := scratch.Resize(&w.partBases, n*s.dimension), scratch.ResizeZeroed(&w.signatures, n)
	for i := range n {
		for bit, signature := range s.basis(uint32(i))[part*s.dimension:][:s.dimension] {
			partBases[bit*n+i] = signature
		}
	}
	for step := 1; step <= s.maskCount(); step++ {
		if err := w.task.Run.Err(); err != nil {
			return err
		}
		for i, change := range partBases[bits.TrailingZeros(uint(step))*n:][:n] {
			signatures[i] ^= change
		}
		err := w.buckets.forEachBucket(signatures, w.scanIDs, func(bucket []uint32) error { return w.scanBucket(s, bucket, part, step) })
		if err != nil {
			return err
		}
	}
	return nil
}

// scanBucket queues the candidates in bucket whose first equal signature is at step of part.
func (w *worker) scanBucket(s *sizeRange, bucket []uint32, part, step int) error {
	if int(bucket[len(bucket)-1]) < s.firstTarget {
		return nil
	}
	w.lastScanID++
	return w.forEachSketchMatch(s, bucket, func(probe, target uint32) error {
		probeID, targetID := &w.scanIDs[probe], &w.scanIDs[target]
		if *probeID == *targetID && *probeID != w.lastScanID {
			return nil
		}
		*probeID, *targetID = w.lastScanID, w.lastScanID
		c := candidate{left: s.entries[probe], right: s.entries[target]}
		h := w.records.header(c.left.record)
		if w.twoSided && h.side == w.records.header(c.right.record).side || !s.isFirstCollision(s.basis(probe), s.basis(target), part, step) {
			return nil
		}
		if h.side == 1 {
			c.left, c.right = c.right, c.left
		}
		return w.queueCandidate(c, int(h.size))
	})
}

// forEachSketchMatch calls visit with each pair of indexes that passes the sketch filter, whatever its sides. indexes
// refers to s.entries, and must be ascending and not empty.
func (w *worker) forEachSketchMatch(s *sizeRange, indexes []uint32, visit func(probe, target uint32) error) error {
	r, members := w.records, scratch.Resize(&w.members, len(indexes))
	for i, index := range indexes {
		members[i] = s.entries[index]
	}
	for _, e := range members {
		prefetch.Slice(r.arena[int(e.record)-r.sketchWords : int(e.record)+headerWords])
	}
	w.table.Reset(len(members), r.sketchWords)
	for i, e := range members {
		w.table.Set(i, w.boundsCache.get(w.metric, r.header(e.record).size).targetTolerance, r.sketch(e.record))
	}
	firstTarget, _ := slices.BinarySearch(indexes, uint32(s.firstTarget))
	hits := scratch.Resize(&w.hits, len(members)+sketch.Padding)
	for i, e := range members[:len(members)-1] {
		if err := w.task.Run.Err(); err != nil {
			return err
		}
		tolerance := w.boundsCache.get(w.metric, r.header(e.record).size).probeTolerance
		for _, j := range w.table.FindCandidates(i, max(i+1, firstTarget), len(members), tolerance, hits) {
			if err := visit(indexes[i], indexes[j]); err != nil {
				return err
			}
		}
	}
	return nil
}
