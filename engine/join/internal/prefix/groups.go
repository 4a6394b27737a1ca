package prefix

import (
	"kinjoin/engine/branchless"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tuning"
	"kinjoin/engine/work"
)

// pass is the state that all workers share while they search one set of records.
type pass struct {
	task            *task.Task
	records         *records
	metric          metric
	out             *task.Collector
	minParallelSize int  // minParallelSize is the group size above which all workers may share one group.
	twoSided        bool // If twoSided is true, a pair has one key from each side.
}

// entry is a key's membership in a group.
type entry struct {
	record uint32
	next   uint32 // next is the position after the token that put the key in this group.
}

// keyGroup holds the keys whose first depth shared tokens may be the same
// sequence, sorted by size. Each key has skipped next-depth of its tokens.
type keyGroup struct {
	entries []entry
	depth   int
	isLeaf  bool // isLeaf is true if the group's token is endToken, so it cannot be split.
}

// workerGroup is the workers that search a group of keys together.
type workerGroup []*worker

// worker holds the buffers of one goroutine.
type worker struct {
	*pass
	id   int
	solo workerGroup // solo contains only this worker.
	splitter
	scanner
	coverer
	splits []*splitPlan // splits is indexed by depth.
}

func newWorkerGroup(p *pass) workerGroup {
	workers := work.PerWorker(p.task.Run, func(id int) *worker { return &worker{pass: p, id: id} })
	for id, w := range workers {
		w.solo = workers[id : id+1]
	}
	return workers
}

func (workers workerGroup) close() {
	for _, w := range workers {
		for _, plan := range w.splits {
			work.Release(plan.entries)
		}
	}
}

// parallelFor is [work.Run.ParallelFor] restricted to the workers of the group.
func (workers workerGroup) parallelFor(n, batchSize int, body func(w *worker, start, end int) error) error {
	run := workers[0].task.Run
	if len(workers) > 1 {
		return run.ParallelFor(n, batchSize, func(id, start, end int) error { return body(workers[id], start, end) })
	}
	for start := 0; start < n; start += batchSize {
		if err := run.Err(); err != nil {
			return err
		}
		if err := body(workers[0], start, min(n, start+batchSize)); err != nil {
			return err
		}
	}
	return nil
}

// searchGroups searches groupCount groups. All workers share each group that is
// large enough to unbalance the load, and the others get one worker each.
func (workers workerGroup) searchGroups(groupCount int, groupAt func(i int) keyGroup) error {
	totalEntries := 0
	for i := range groupCount {
		totalEntries += len(groupAt(i).entries)
	}
	isLarge := func(g keyGroup) bool {
		return len(workers) > 1 && len(g.entries) > max(workers[0].minParallelSize, totalEntries/(4*len(workers)))
	}
	for i := range groupCount {
		if g := groupAt(i); isLarge(g) {
			if err := workers.searchGroup(g); err != nil {
				return err
			}
		}
	}
	return workers.parallelFor(groupCount, 1+min(groupCount/(64*len(workers)), 16), func(w *worker, start, end int) error {
		for i := start; i < end; i++ {
			if g := groupAt(i); len(g.entries) > 1 && !isLarge(g) {
				if err := w.solo.searchGroup(g); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// The cost model that decides whether to scan or split a group, in approximate nanoseconds.
const (
	groupCost      = 30.0 // groupCost is the fixed cost of a scan.
	gatherWordCost = 3.0  // gatherWordCost is the cost of copying one sketch word.
	probeCost      = 15.0 // probeCost is the fixed cost of one probe.
	splitEntryCost = 5.0  // splitEntryCost is the cost of one entry that a split creates.
)

const (
	// maxSmallGroup is the largest group that is scanned without estimating costs.
	maxSmallGroup = 48
	// maxDepth limits the recursion. Keys that share this many tokens are so
	// similar that another split separates few of them.
	maxDepth = 12
)

// groupCounts holds, for each side, the number of keys in a group and the number
// of those that can still be the probe of a match.
type groupCounts struct{ members, probes [2]uint32 }

func (c *groupCounts) size() int { return int(c.members[0] + c.members[1]) }

// estimateComparisons returns the expected number of sketch comparisons in a
// scan. It returns 0 only if there are none.
func (p *pass) estimateComparisons(c *groupCounts) float64 {
	const targetFraction = 0.4 // This fraction of a group typically passes the length filter of a probe.
	if p.twoSided {
		return targetFraction * (float64(c.probes[0])*float64(c.members[1]) + float64(c.probes[1])*float64(c.members[0]))
	}
	return targetFraction * float64(c.probes[0]) * (float64(c.members[0]) - 1)
}

func (p *pass) estimateScanCost(c *groupCounts) float64 {
	words := float64(p.records.sketchWords + 1)
	return groupCost + float64(c.size())*words*gatherWordCost + float64(c.probes[0]+c.probes[1])*probeCost +
		p.estimateComparisons(c)*words*tuning.SketchWordCost
}

// searchGroup scans g, splits it or searches it by covering signatures, whichever has the lower estimated cost.
func (workers workerGroup) searchGroup(g keyGroup) error {
	w := workers[0]
	if len(g.entries) <= maxSmallGroup || g.isLeaf || g.depth == maxDepth {
		return workers.scanGroup(g)
	}
	counts, childEntries := w.countGroup(g)
	scanCost := w.estimateScanCost(&counts)
	if scanCost < float64(childEntries)*(2*splitEntryCost+probeCost+gatherWordCost*float64(w.records.sketchWords+1)) {
		return workers.scanGroup(g)
	}
	plan, err := workers.planSplit(g)
	if err != nil {
		return err
	}
	splitCost := float64(childEntries) * splitEntryCost
	for i := range plan.children {
		splitCost += w.estimateScanCost(&plan.children[i].groupCounts)
	}
	if g.depth == 0 {
		// splitCost ignores further splits, so assume that they reduce the cost by the same factor again.
		splitFactor := min(1, splitCost/scanCost)
		if ranges := workers.planCovering(g, scanCost*splitFactor*splitFactor); ranges != nil {
			return workers.searchSizeRanges(ranges)
		}
	}
	if splitCost > scanCost {
		return workers.scanGroup(g)
	}
	return workers.splitGroup(g, plan)
}

// countGroup returns the counts of g, and the number of entries that splitting it would create.
func (p *pass) countGroup(g keyGroup) (counts groupCounts, childEntries int) {
	r, rightMembers, probes, rightProbes := p.records, 0, 0, 0
	for i, e := range g.entries {
		r.prefetch(g.entries, i)
		h := r.header(e.record)
		isProbe := branchless.Int(h.canProbe(e, g.depth))
		rightMembers, probes, rightProbes = rightMembers+int(h.side), probes+isProbe, rightProbes+isProbe&int(h.side)
		childEntries += h.prefixEnd(g.depth) - int(e.next)
	}
	return groupCounts{
		members: [2]uint32{uint32(len(g.entries) - rightMembers), uint32(rightMembers)},
		probes:  [2]uint32{uint32(probes - rightProbes), uint32(rightProbes)},
	}, childEntries
}

// canProbe reports whether the key has skipped few enough tokens to be the probe of a match.
func (h *header) canProbe(e entry, depth int) bool {
	return int(e.next)-depth <= int(h.maxMissingAsProbe)
}

// prefixEnd returns the end of the key's prefix, given depth shared tokens.
func (h *header) prefixEnd(depth int) int { return min(depth+int(h.maxMissing), int(h.tokenCount)) + 1 }

// remainingPrefix returns the tokens that can be the next one that the key shares with a match.
func (h *header) remainingPrefix(e entry, depth int) []token {
	return h.tokensWithEnd()[e.next:h.prefixEnd(depth)]
}
