// Package model finds the rows that describe the same entity, without rules or labels.
// docs/matching-method.md explains the method.
//
// A run is a sequence of stages. Each is a package, and passes an immutable result to the next:
//
//  1. schema infers what the rows describe and how to compare each column.
//  2. table normalizes the values, collapses identical rows and counts frequencies.
//  3. blocking finds the few pairs that are worth comparing.
//  4. compare computes their comparison vectors, with the types of package field.
//  5. score trains the match weights and scores the pairs, against the non-match classes of package entity.
//  6. resolve clusters the records, or assigns them across two sources.
//  7. refine merges clusters of free text.
//
// This package runs the stages and adds what the caller knows: rules, labels, sources, a stored model, a previous result.
package model

import (
	"math"
	"slices"

	"kinjoin/engine/column"
	"kinjoin/engine/errcode"
	"kinjoin/engine/group"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/refine"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/score"
	"kinjoin/engine/model/table"
	"kinjoin/engine/text"
	"kinjoin/engine/work"
)

// Column is one column of the input, cast to text.
type Column = schema.Column

// Input is a table and what is known about it. Only RowCount and Columns are required.
type Input struct {
	RowCount int
	Columns  []Column
	// AreColumnsListed is true if the user chose the columns. The columns of a link then pair by position.
	AreColumnsListed bool
	// Entity, if not nil, is what a row describes.
	Entity *entity.Type
	// TransliteratesNames extends Model to compare names across scripts, for rows that will be looked up in the table.
	TransliteratesNames bool
	// Conventions, if not nil, has the default region of phone numbers and the aliases.
	Conventions *text.Conventions

	Block        *column.Strings // Rows match only if they are equal here, and not empty.
	Source       *column.Strings // This says where each row came from.
	UniqueWithin []string        // These sources have no duplicates of their own.
	MustAgree    []Rule          // Rows with different values never share an entity.
	SameIf       []Rule          // Rows with equal values always do.
	Labels       []Label

	// MinProbability is the threshold of a match. 0.5 is neutral.
	MinProbability float64
	// Model is a result of Train, or nil to train on the table.
	Model []Setting
	// Previous is an earlier result, whose unchanged entities are not matched again if Model is set.
	Previous *Previous

	// Consume lets the run empty the columns once it has read them, to save memory.
	Consume bool
	// DescribeRow names a row in an error.
	DescribeRow func(row int32) string
	// CompareIDs, if not nil, orders two rows of one table. It breaks the tie between identical rows.
	CompareIDs func(a, b int32) int

	// Right, if not nil, is a second table. Its rows follow the first table's in RowCount, the rules and the labels.
	Right *RightTable

	// Plan is set by PlanBySample. Part, if not nil, says that the rows are a part of a table, and requires Plan.
	Plan *Plan
	Part *Part
	// Frequencies, if not nil, says that the rows are a few whole entities of a table that has an index. It requires Plan and Model.
	Frequencies *table.Frequencies
	// Entities or Links, if not nil, is the result that package pipeline gave for the table. It replaces
	// the run's own, so that an explanation describes what dedupe or link returns. Entities is indexed by row, and less than RowCount.
	Entities []int32
	Links    []Match

	onlyTrains bool // Train sets this.
}

// Rule is a key that joins rows or keeps them apart. Empty values and placeholders do neither.
type Rule struct {
	Name   string
	Values *column.Strings
}

// Label says whether rows A and B match.
type Label struct {
	A, B    int32
	IsMatch bool
}

const (
	// MaxRowCount keeps the index of every row and pair in memory within 32 bits.
	MaxRowCount = 100_000_000
	// maxColumnCount bounds the work of relating each column to every other.
	maxColumnCount = 1000
	// certainLogOdds is the log-odds of what a rule or a label decides.
	certainLogOdds = 40

	pairGrain = 1 << 12
)

// A matcher holds the result of each stage for one input.
type matcher struct {
	*Input
	run   *work.Run
	rules *rules

	plan        *plan
	restriction *restriction // This is set if most rows were left out.
	prepared    *compare.Prepared
	candidates  *score.Candidates
	model       *score.Model
	scorer      *score.Scorer
	scores      []score.Score
	mergeModel  *refine.Model // This is set once it is loaded or trained, if the clusters are refined.
	assignment  *assignment   // This is set if the candidates compete across sources.

	workspaces []*workspace // This is indexed by worker.
}

type workspace struct {
	agreements []compare.Agreement
	terms      score.Terms
	levelNames map[levelsKey]string
}

// newMatcher runs the first stage.
func newMatcher(run *work.Run, in *Input) (m *matcher, err error) {
	table.CollectGarbage(in.RowCount)
	m = &matcher{Input: in, run: run}
	if m.rules, err = newRules(in); err != nil {
		return nil, err
	}
	if m.plan, err = buildPlan(run, in, m.rules.source); err == nil && m.plan.stored != nil {
		m.mergeModel, err = m.plan.stored.loadMergeModel()
	}
	return m, err
}

// match runs the stages up to the scores of the pairs, and applies the labels.
func match(run *work.Run, in *Input) (m *matcher, err error) {
	if m, err = newMatcher(run, in); err != nil {
		return nil, err
	}
	records, err := m.encode()
	if err == nil {
		err = m.prepareRecords(records)
	}
	if err != nil {
		return nil, err
	}
	sourceCount := len(m.listSourceSizes())
	if filter := m.ChooseFilter(m.plan.schema.IsTokenized, m.rules.unchanged != nil, sourceCount); !filter.Within {
		err = m.tryAssignment(filter)
	}
	if err == nil && m.assignment == nil {
		err = m.scoreCandidates(blocking.Filter{Within: true, Across: sourceCount > 1})
	}
	if err != nil {
		return nil, err
	}
	if in.Part == nil {
		m.rules.presumed = findHeavyHitters(m.prepared.Table)
	}
	if err = m.applyLabels(); err == nil && m.prepared.Len() == m.prepared.Population && m.getScoredPart() == nil {
		m.model.UnmatchedGain = m.estimateUnmatchedGain()
	}
	return m, err
}

// EstimateBytes returns the memory that matching rowCount rows needs. columnBytes has the size of each of s.Columns.
// If s is nil, it assumes that each column is compared, and none by tokens.
func EstimateBytes(s *schema.Schema, rowCount int, columnBytes []int64) int64 {
	const bytesPerCell, maxReadBytes = 24, 512
	var bytesPerRow, bytesPerLetter int64 = 150, 1
	if s != nil && s.IsTokenized { // Each letter starts a trigram, which is stored with its value and in the index.
		bytesPerRow, bytesPerLetter = 400, 8
	}
	required := int64(rowCount) * bytesPerRow
	for i, size := range columnBytes {
		if required += size; s == nil || s.Columns[i].IsCompared() {
			required += bytesPerCell*int64(rowCount) + bytesPerLetter*min(size, maxReadBytes*int64(rowCount))
		}
	}
	return required
}

// CheckSize rejects a table that cannot be matched in memory. The run has half of the memory limit.
func CheckSize(run *work.Run, rowCount int, requiredBytes int64) error {
	if rowCount > MaxRowCount {
		return errcode.Errorf(errcode.LimitExceeded, "%d rows are more than the %d that this function can match; split the table by a key that matches share", rowCount, MaxRowCount)
	} else if run.MemoryBytes > 0 && requiredBytes > 2*run.MemoryBytes {
		return errcode.Errorf(errcode.LimitExceeded, "matching %d rows needs about %d MB, which is more than memory_limit; "+
			"raise that, compare fewer columns, or split the table by a key that matches share", rowCount, requiredBytes/1e6+1)
	}
	return nil
}

// encode converts the planned columns to records.
func (m *matcher) encode() (*table.Table, error) {
	if part := m.Part; part != nil {
		m.rules.unchanged, m.rules.presumed = part.Unchanged, part.Presumed
		part.Records.AssignRows(part.RecordOf, m.rules.buildPartition())
		return part.Records, nil
	}
	var sizes []int64
	for _, c := range m.plan.columns {
		sizes = append(sizes, int64(c.Values.ByteSize()))
	}
	if err := CheckSize(m.run, m.RowCount, EstimateBytes(m.plan.schema, m.RowCount, sizes)); err != nil {
		return nil, err
	}
	if m.Previous != nil && m.Frequencies != nil { // Most entities are not at hand, so none can be matched again for another threshold.
		m.rules.unchanged = m.Previous.FindUnchanged(m.rules.block, m.MinProbability, m.MinProbability)
	} else if m.Previous != nil && m.plan.stored != nil {
		m.rules.unchanged = m.Previous.FindUnchanged(m.rules.block, m.MinProbability, m.plan.stored.minProbability)
	}
	encoded, err := table.Encode(m.run, m.plan.columns, m.plan.schema, m.plan.layout, m.rules.buildPartition(), m.Consume)
	if err == nil && m.Frequencies != nil {
		return encoded.CollapseWith(m.run, *m.Frequencies)
	} else if err == nil {
		err = m.restrictRows(encoded)
	}
	if err != nil {
		return nil, err
	}
	return encoded.Collapse(m.run)
}

// prepareRecords makes records ready for comparing.
func (m *matcher) prepareRecords(records *table.Table) (err error) {
	m.workspaces = work.PerWorker(m.run, func(int) *workspace {
		return &workspace{agreements: make([]compare.Agreement, len(records.Fields), len(records.Fields)+32), levelNames: map[levelsKey]string{}}
	})
	m.prepared, err = compare.Prepare(m.run, records)
	return err
}

// scoreCandidates finds and compares the candidates that pass filter, trains on them, and scores them.
func (m *matcher) scoreCandidates(filter blocking.Filter) (err error) {
	records, scored := m.prepared.Table, m.getScoredPart()
	var pairs []compare.Pair
	if filter.IsNew = m.markNewRecords(); scored != nil {
		pairs = scored.Candidates
	} else if pairs, err = blocking.FindCandidates(m.run, m.prepared, filter); err != nil {
		return err
	}
	var sampleScale float64
	// A model of one structured table needs no pair besides those that it is trained on.
	if m.onlyTrains && m.Model == nil && m.Part == nil && m.Right == nil && m.Labels == nil && filter.Within && !records.Schema.IsTokenized {
		indexes, scale := score.SampleCandidates(0, len(pairs), len(pairs))
		pairs, sampleScale = group.Gather(pairs, indexes), scale
	}
	m.run.SetStage("comparing candidates")
	table.CollectGarbage(records.Len())
	vectors, err := m.prepared.CompareAll(m.run, pairs)
	if err != nil {
		return err
	}
	if m.candidates = score.NewCandidates(vectors, records.Len()); scored != nil && scored.BestCosines != nil {
		m.candidates.BestCosines = scored.BestCosines
	}
	m.candidates.SampleScale = sampleScale
	population := CountPopulation(records.Population, m.listSourceSizes(), filter)
	if m.plan.stored != nil {
		m.model, err = m.plan.stored.loadModel(records)
	} else {
		m.model, err = m.train(population, !filter.Within)
	}
	if err != nil {
		return err
	}
	m.scorer = m.model.NewScorer(records, population)
	return m.computeScores()
}

func (m *matcher) getScoredPart() *ScoredPart {
	if m.Part == nil {
		return nil
	}
	return m.Part.Scored
}

// train estimates a model from the candidates. areAcrossSources is true if all of them join two sources.
func (m *matcher) train(population score.Population, areAcrossSources bool) (*score.Model, error) {
	records, sizes := m.prepared.Table, m.countSourceSizes()
	randomRecords := group.ListIndexes(records.Len())
	var sample []score.TrainingPair
	if m.Part != nil && m.Part.Training != nil {
		sample = m.Part.Training.Pairs
	} else {
		// A part stands for the whole table.
		downsampler, scale := blocking.NewDownsampler(records), float64(records.Population)/float64(records.Len())
		sample = m.candidates.Sample(func(pair compare.Pair) float64 { return scale * downsampler.GetWeight(pair) })
		randomRecords = slices.DeleteFunc(randomRecords, func(record int32) bool {
			count := records.Len()
			if areAcrossSources {
				count = int(sizes[records.Source[record]])
			}
			return m.Plan != nil && !score.IsRandomRecord(record, count)
		})
	}
	random, err := score.CompareRandomPairs(m.run, m.prepared, randomRecords, areAcrossSources)
	if err != nil {
		return nil, err
	}
	return score.Train(m.run, records, sample, random, population, areAcrossSources)
}

func (m *matcher) countSourceSizes() []int32 {
	sizes := make([]int32, max(m.rules.source.Len, 1))
	for _, source := range m.prepared.Source {
		sizes[source]++
	}
	return sizes
}

// computeScores applies m.scorer to every candidate.
func (m *matcher) computeScores() error {
	m.run.SetStage("scoring candidates")
	m.scores = make([]score.Score, m.candidates.Len())
	return m.run.ParallelFor(len(m.scores), pairGrain, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			m.scores[i] = m.scorer.Score(m.candidates.At(i), &m.workspaces[worker].terms)
		}
		return nil
	})
}

// observePair compares any two records. The result is valid until the worker's next call.
func (m *matcher) observePair(worker int, pair compare.Pair) score.Observation {
	agreements := m.workspaces[worker].agreements
	return m.candidates.Observe(pair, m.prepared.Comparers[worker].Compare(pair.A, pair.B, agreements), agreements)
}

// scorePair scores any two records, and leaves the reasons in the worker's terms.
func (m *matcher) scorePair(worker int, pair compare.Pair) score.Score {
	return m.scorer.Score(m.observePair(worker, pair), &m.workspaces[worker].terms)
}

// findCandidate returns the index of pair among the candidates, if it is one.
func (m *matcher) findCandidate(pair compare.Pair) (int, bool) {
	return slices.BinarySearchFunc(m.candidates.Pairs, pair, compare.Pair.Compare)
}

// GetThreshold returns MinProbability as log-odds.
func (in *Input) GetThreshold() float32 {
	return float32(max(-100, min(math.Log(in.MinProbability/(1-in.MinProbability)), 100)))
}

func countNonZero[T comparable](items []T) (count int) {
	var zero T
	for _, item := range items {
		if item != zero {
			count++
		}
	}
	return count
}
