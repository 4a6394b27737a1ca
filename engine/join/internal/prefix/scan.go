package prefix

import (
	"kinjoin/engine/branchless"
	"kinjoin/engine/join/internal/sketch"
	"kinjoin/engine/join/internal/smallset"
	"kinjoin/engine/scratch"
)

// scanner holds the buffers that one worker uses to compare the keys of a group pairwise.
type scanner struct {
	table   sketch.Table
	members []entry // members is in table order: the left side by size, then the right side by size.
	probes  []probe
	// sizeEnds[side][i] is the index after the last member of side whose size is
	// at most i more than the smallest size in the group.
	sizeEnds    [2][]uint32
	boundsCache boundsCache
	hits        []uint32
	pending     []candidate
	pendingSize int // pendingSize is the sum of the probe sizes of pending.
}

// probe is a member, and the range [start, end) of the members that pass its length filter.
type probe struct {
	member, start, end uint32
	tolerance          int32
	targetSide         uint8
}

// candidate is a pair of keys that passed the sketch filter in a group of the given depth.
type candidate struct {
	left, right entry
	depth       int
}

// isCanonical reports whether c comes from the group of the first tokens that its
// keys share. A pair can occur in several groups, and only that one reports it.
func (r *records) isCanonical(c candidate) bool {
	if c.depth == 0 && r.partition != nil {
		return r.partition.contains(findFirstCommon(r.header(c.left.record).tokensWithEnd(), r.header(c.right.record).tokensWithEnd()))
	}
	return int(min(c.left.next, c.right.next)) == c.depth ||
		smallset.CountCommon(r.header(c.left.record).tokensWithEnd()[:c.left.next], r.header(c.right.record).tokensWithEnd()[:c.right.next]) == c.depth
}

// boundsCache is a direct-mapped cache of bounds by key size.
type boundsCache [128]struct {
	size uint32
	bounds
}

func (c *boundsCache) get(metric metric, size uint32) *bounds {
	slot := &c[size%uint32(len(c))]
	if slot.size != size {
		slot.size, slot.bounds = size, metric.computeBounds(int(size))
	}
	return &slot.bounds
}

// scanGroup compares the keys of g pairwise.
func (workers workerGroup) scanGroup(g keyGroup) error {
	owner := workers[0]
	batchSize := min(64, 1+owner.minParallelSize/8)
	owner.gatherGroup(g)
	if len(owner.probes) <= batchSize {
		return owner.runProbes(&owner.scanner, owner.probes, g.depth)
	}
	return workers.parallelFor(len(owner.probes), batchSize, func(w *worker, start, end int) error {
		return w.runProbes(&owner.scanner, owner.probes[start:end], g.depth)
	})
}

// gatherGroup fills the worker's table, members and probes from g.
func (w *worker) gatherGroup(g keyGroup) {
	n, r := len(g.entries), w.records
	members, probes, probeCount := scratch.Resize(&w.members, n), scratch.Resize(&w.probes, n), 0
	w.table.Reset(n, r.sketchWords)
	cursors, sideFlip := [2]uint32{0, uint32(n)}, uint8(0)
	if w.twoSided {
		counts, _ := w.countGroup(g)
		cursors[1], sideFlip = counts.members[0], 1
	}
	r.prefetch(g.entries, 0)
	minSize := r.header(g.entries[0].record).size
	sizeCount := min(r.header(g.entries[n-1].record).size-minSize+1, uint32(2*n)) // The last bucket includes all larger sizes.
	sizeEnds := [2][]uint32{scratch.ResizeZeroed(&w.sizeEnds[0], int(sizeCount)), scratch.ResizeZeroed(&w.sizeEnds[1], int(sizeCount)*int(sideFlip))}
	for i, e := range g.entries {
		r.prefetch(g.entries, i)
		h := r.header(e.record)
		side, bounds := h.side&1, w.boundsCache.get(w.metric, h.size)
		index := cursors[side]
		members[index], cursors[side], sizeEnds[side][min(h.size-minSize, sizeCount-1)] = e, index+1, index+1
		w.table.Set(int(index), bounds.targetTolerance, r.sketch(e.record))
		// Until sizeEnds is complete, end holds the bucket of the largest target size.
		maxBucket := int64(bounds.maxTargetSize-bounds.sizePerMissing*float64(int(e.next)-g.depth)) - int64(minSize)
		targetSide := (side ^ sideFlip) & 1
		probes[probeCount] = probe{
			member: index, start: cursors[targetSide], end: uint32(min(max(maxBucket, 0), int64(sizeCount-1))),
			tolerance: int32(min(bounds.probeTolerance, 1<<30)), targetSide: targetSide,
		}
		probeCount += branchless.Int(h.canProbe(e, g.depth))
	}
	for _, ends := range sizeEnds {
		for bucket := 1; bucket < len(ends); bucket++ {
			ends[bucket] = max(ends[bucket], ends[bucket-1])
		}
	}
	keptCount := 0
	for _, p := range probes[:probeCount] {
		p.end = sizeEnds[p.targetSide&1][p.end]
		probes[keptCount] = p
		keptCount += branchless.Int(p.start < p.end)
	}
	w.probes = probes[:keptCount]
}

// runProbes queues the candidates of probes for verification. gathered holds
// their group, and may belong to another worker.
func (w *worker) runProbes(gathered *scanner, probes []probe, depth int) error {
	table, members := &gathered.table, gathered.members
	tileSize := table.TileSize()
	hits := scratch.Resize(&w.hits, tileSize+sketch.Padding)
	for tileStart := 0; tileStart < len(members); tileStart += tileSize {
		for _, p := range probes {
			start, end := max(int(p.start), tileStart), min(int(p.end), tileStart+tileSize)
			if start >= end {
				continue
			}
			targets := table.FindCandidates(int(p.member), start, end, sketch.Tolerance(p.tolerance), hits)
			if len(targets) == 0 {
				continue
			}
			size := int(w.records.header(members[p.member].record).size)
			for _, target := range targets {
				// The left side precedes the right side in members.
				if err := w.queueCandidate(candidate{members[min(p.member, target)], members[max(p.member, target)], depth}, size); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// maxPendingSize makes a batch of candidates large enough for the SIMD kernels,
// and small enough for prompt cancellation.
const maxPendingSize = 8192

// queueCandidate adds c, whose probe has the given size, to the pending batch, and verifies the batch if it is full.
func (w *worker) queueCandidate(c candidate, size int) error {
	w.pending = append(w.pending, c)
	if w.pendingSize += size; w.pendingSize < maxPendingSize {
		return nil
	}
	return w.verifyPending()
}

func (w *worker) verifyPending() error {
	if err := w.task.Run.Err(); err != nil {
		return err
	}
	candidates := w.pending
	w.pending, w.pendingSize = candidates[:0], 0
	return w.metric.verify(w.id, w.records, candidates, w.out)
}
