// Package refine merges clusters of free text by comparing cluster with cluster.
//
// Two offers of one camera may share little but its model number, so no score of the pair alone
// finds them. Once near copies are clustered, though, the words that are stable within a cluster and rare among
// clusters stand out from boilerplate. Each round weighs the words by the current clusters, scores adjacent
// clusters by a logistic model, and merges those that are each other's best. A round is linear in the records.
package refine

import (
	"cmp"
	"slices"

	"kinjoin/engine/field"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/resolve"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/work"
)

// Candidate is a pair of adjacent clusters.
type Candidate struct {
	// A and B are their roots.
	A, B    int32
	LogOdds float32
	// IsMerged is true if the current round merges them, unless an earlier merge of that round brings a conflicting tag.
	IsMerged bool

	// hasChanged is true if either cluster has grown since the pair was scored, and isSampled if sample is valid.
	hasChanged, isSampled bool
	cosine                float32
	pairCount             float32 // This is the number of scored pairs of records between them.
	sample                sampleScore
}

// A sampleScore is the mean score of some pairs of records.
type sampleScore struct{ logOdds, contradiction float32 }

// A neighborhood summarizes the candidates of a cluster: their two highest cosines, and their scored pairs.
type neighborhood struct{ best, second, pairCount float32 }

// Refiner holds the state of one refinement.
type Refiner struct {
	// AreScoresCalibrated is true if a key has shown what a difference in words is worth in this table. Set it before Start.
	AreScoresCalibrated bool

	run      *work.Run
	graph    *resolve.Graph
	clusters *resolve.Clusters
	// blocks has the block of each record, in ascending order. No candidate joins two blocks.
	blocks []int32
	// isNew, if not nil, marks the clusters of which each candidate must have one.
	isNew []bool
	// hasOneField is false if the records have fields besides the name, whose contradiction no similarity of words outweighs.
	hasOneField bool
	isProduct   bool
	// isLarge is true if the table is so large that unpromising candidates are dropped, which trades recall for speed.
	isLarge          bool
	tableRecordCount int

	terms     []term
	comparers []*profileComparer
	// records has the profile of each record. profiles and neighborhoods are indexed by the root of a cluster.
	records, profiles []profile
	neighborhoods     []neighborhood
	candidates        []Candidate
}

// New returns a refiner for prepared, which must be tokenized and have a name. Call Start before Run or Learn.
// If isNew is not nil, two clusters without any record that it marks stay apart.
func New(run *work.Run, prepared *compare.Prepared, isNew []bool) *Refiner {
	r := &Refiner{run: run, blocks: prepared.Block, isNew: slices.Clone(isNew), hasOneField: prepared.HasOnePairedField(), isLarge: prepared.Population > table.LargeRecordCount, tableRecordCount: prepared.Population}
	r.terms, r.records = listTerms(prepared)
	r.isProduct = prepared.Schema.Entity == entity.Product
	termsPerWord := 1
	if prepared.Fields[prepared.FindField(field.ScopeName, 0)].Options.Has(field.Unspaced) {
		termsPerWord = 7 // A word of three characters is in four bigrams.
	}
	r.comparers = work.PerWorker(run, func(int) *profileComparer {
		return &profileComparer{terms: r.terms, hasOneField: r.hasOneField, termsPerWord: termsPerWord}
	})
	return r
}

// Start merges clusters by the surest pairs of graph, and makes them the clusters to refine. model may be nil.
func (r *Refiner) Start(graph *resolve.Graph, clusters *resolve.Clusters, model *Model) error {
	r.graph, r.clusters = graph, clusters
	cores, err := r.buildCoreGraph(model)
	if err == nil {
		err = resolve.Cluster(r.run, cores, clusters)
	}
	if err != nil {
		return err
	}
	r.run.SetStage("comparing clusters")
	r.profiles, r.neighborhoods = slices.Clone(r.records), make([]neighborhood, len(r.records))
	for i, pair := range graph.Pairs {
		const minLargeLogOdds = -8
		if s := graph.Scores[i]; !r.isLarge || s.LogOdds > graph.Threshold+minLargeLogOdds {
			c := Candidate{A: pair.A, B: pair.B, pairCount: 1, hasChanged: true, isSampled: true}
			c.sample.add(s.LogOdds, s.Contradiction, 1)
			r.candidates = append(r.candidates, c)
		}
	}
	return r.contract()
}

// Run merges clusters until model finds no more pairs above threshold, which is in log-odds. It
// calls observe, if that is not nil, in each round once it has decided and before it merges.
func (r *Refiner) Run(model *Model, threshold float32, observe func(candidates []Candidate)) error {
	// Each round can double an entity. The last few merges of a large table are not worth a round.
	const maxRounds, recordsPerMerge = 16, 2000
	for round := 1; ; round++ {
		if err := r.scoreCandidates(model, threshold); err != nil {
			return err
		}
		selected := r.selectMerges(threshold)
		if observe != nil {
			observe(r.candidates)
		}
		mergeCount := 0
		for _, c := range selected {
			if r.clusters.Merge(c.A, c.B) {
				mergeCount++
			}
		}
		if mergeCount*recordsPerMerge <= len(r.profiles) || round == maxRounds {
			return nil
		}
		if r.isLarge {
			r.candidates = slices.DeleteFunc(r.candidates, func(c Candidate) bool { return c.LogOdds < threshold-dormantMargin })
		}
		if err := r.contract(); err != nil {
			return err
		}
	}
}

const (
	// Rejected is the log-odds of a candidate that is too dissimilar to score, or that another field contradicts.
	Rejected = -40
	// dormantMargin is how far below the threshold a candidate is no longer scored, unless its clusters change.
	dormantMargin = 3
	grain         = 1 << 9
)

func (r *Refiner) scoreCandidates(model *Model, threshold float32) error {
	const minCosine = 0.15
	forEachActive := func(visit func(worker int, c *Candidate)) error {
		return r.run.ParallelFor(len(r.candidates), grain, func(worker, lo, hi int) error {
			for i := lo; i < hi; i++ {
				r.prefetchAhead(i)
				if c := &r.candidates[i]; c.hasChanged || c.LogOdds > threshold-dormantMargin {
					visit(worker, c)
				}
			}
			return nil
		})
	}
	if err := forEachActive(func(_ int, c *Candidate) { c.cosine = computeCosine(r.terms, &r.profiles[c.A], &r.profiles[c.B]) }); err != nil {
		return err
	}
	clear(r.neighborhoods)
	for _, c := range r.candidates {
		for _, root := range [2]int32{c.A, c.B} {
			n := &r.neighborhoods[root]
			n.best, n.second, n.pairCount = max(n.best, c.cosine), max(n.second, min(n.best, c.cosine)), n.pairCount+c.pairCount
		}
	}
	return forEachActive(func(worker int, c *Candidate) {
		if c.LogOdds, c.hasChanged = Rejected, false; c.cosine < minCosine {
			return
		}
		a, b := &r.profiles[c.A], &r.profiles[c.B]
		features := r.computeFeatures(worker, model, c, a, b)
		// Scoring records is the costly part, so it waits until the pair might merge and is among the two nearest of either cluster.
		const maxSampleGain = 1
		if c.LogOdds = model.computeLogOdds(r.comparers[worker], &features); !c.isSampled && c.LogOdds > threshold-maxSampleGain {
			if c.cosine < min(r.neighborhoods[c.A].second, r.neighborhoods[c.B].second) {
				c.LogOdds = threshold - maxSampleGain
				return
			}
			c.sample, c.isSampled = r.scoreMembers(worker, a, b), true
			features[pairLogOdds], features[pairContradiction] = c.sample.logOdds, c.sample.contradiction
			c.LogOdds = model.computeLogOdds(r.comparers[worker], &features)
		}
		// The profiles of two small clusters say little that the scores of their pairs do not.
		const vetoContradiction, vetoLogOdds, maxSmallSize = 0.8, -1.5, 2
		if !r.hasOneField && (c.sample.contradiction > vetoContradiction || c.isSampled && c.sample.logOdds < vetoLogOdds && max(a.size, b.size) <= maxSmallSize) {
			c.LogOdds = Rejected
		}
	})
}

// prefetchAhead starts to load the profile of a later candidate than the one at index, and the entries of a nearer one.
func (r *Refiner) prefetchAhead(index int) {
	const distance = 2
	if index+3*distance >= len(r.candidates) {
		return
	}
	prefetch.Slice(r.profiles[r.candidates[index+3*distance].B:][:1])
	prefetch.Slice(r.profiles[r.candidates[index+2*distance].A].entries)
	prefetch.Slice(r.profiles[r.candidates[index+2*distance].B].entries)
}

// computeFeatures returns the features of candidate c, whose profiles are a and b.
func (r *Refiner) computeFeatures(worker int, model *Model, c *Candidate, a, b *profile) (f Features) {
	r.comparers[worker].compare(a, b, &f)
	model.setContextFeatures(r.comparers[worker], a, b, &f)
	computeMargin := func(n neighborhood) float32 {
		if c.cosine < n.best {
			return c.cosine - n.best
		}
		return c.cosine - n.second
	}
	x, y := r.neighborhoods[c.A], r.neighborhoods[c.B]
	f[minMargin], f[maxMargin] = min(computeMargin(x), computeMargin(y)), max(computeMargin(x), computeMargin(y))
	f[connectivity] = c.pairCount / max(min(x.pairCount, y.pairCount), 1)
	f[pairLogOdds], f[pairContradiction] = c.sample.logOdds, c.sample.contradiction
	return f
}

// Describe returns the features of a candidate of the current round.
func (r *Refiner) Describe(model *Model, c Candidate) Features {
	a, b := &r.profiles[c.A], &r.profiles[c.B]
	if !c.isSampled {
		c.sample = r.scoreMembers(0, a, b)
	}
	return r.computeFeatures(0, model, &c, a, b)
}

func (r *Refiner) scoreMembers(worker int, a, b *profile) (sample sampleScore) {
	x, y := a.getMembers(), b.getMembers()
	count := max(len(x), len(y))
	for i := range count {
		s := r.graph.Score(worker, compare.Pair{A: x[i%len(x)], B: y[i%len(y)]})
		sample.add(s.LogOdds, s.Contradiction, 1/float32(count))
	}
	return sample
}

func (s *sampleScore) add(logOdds, contradiction, weight float32) {
	const minLogOdds, maxLogOdds, scale = -12, 8, 4
	s.logOdds, s.contradiction = s.logOdds+weight*min(max(logOdds, minLogOdds), maxLogOdds)/scale, s.contradiction+weight*contradiction
}

// selectMerges returns the candidates that are the best of both their clusters. A cluster that is much larger than
// its neighbors absorbs all of them at once, so that the number of rounds is logarithmic in its size.
func (r *Refiner) selectMerges(threshold float32) (selected []*Candidate) {
	const minSizeRatio = 3
	var accepted []*Candidate
	for i := range r.candidates {
		if c := &r.candidates[i]; c.LogOdds > max(threshold, Rejected) {
			accepted = append(accepted, c)
		}
	}
	slices.SortStableFunc(accepted, func(x, y *Candidate) int { return cmp.Compare(y.LogOdds, x.LogOdds) })
	const unseen, waiting, absorbing = 0, 1, 2
	states := make([]uint8, len(r.profiles))
	for _, c := range accepted {
		small, large := c.A, c.B
		if r.profiles[small].size > r.profiles[large].size {
			small, large = large, small
		}
		isAbsorbed := states[large] == absorbing && r.profiles[large].size >= minSizeRatio*r.profiles[small].size
		if c.IsMerged = states[small] == unseen && (states[large] == unseen || isAbsorbed); c.IsMerged {
			selected, states[large] = append(selected, c), absorbing
		}
		states[small], states[large] = max(states[small], waiting), max(states[large], waiting)
	}
	return selected
}
