package functions

import (
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/engine/entityid"
	"kinjoin/engine/model"
	"kinjoin/engine/model/pipeline"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/work"
)

// A matchJob is a matching job that runs in memory if its input fits, and otherwise in parts.
type matchJob struct {
	runInMemory matchRunner
	// runInParts raises errors by [work.Abort]. Its result may read the datasets of the executor.
	runInParts func(r *partitionedRun) *job.Result
}

type matchRunner func(run *work.Run, args *call.Args, inputs job.Inputs, in *modelInput) (*job.Result, error)

// A partitionedRun is one run of package pipeline in this process.
type partitionedRun struct {
	run       *work.Run
	args      *call.Args
	executor  *shuffle.Local
	job       *pipeline.Job
	header    *modelInput
	chunkRows int
}

func (m matchJob) newDefinition(columns []binding.Field) *job.Definition {
	return &job.Definition{Columns: columns, RunStreams: m.runStreams}
}

func (m matchJob) runStreams(run *work.Run, args *call.Args, streams job.Streams) (*job.Result, error) {
	rowCount, requiredBytes := measureStreams(streams)
	budget := run.MemoryBytes
	if run.TempDir == "" { // Nothing can spill, so the run may as well use all of memory_limit.
		budget *= 2
	}
	if rowCount <= model.MaxUnsampledRows || rowCount <= model.MaxRowCount && (budget == 0 || requiredBytes <= budget) {
		inputs, in, err := readStreams(run, args, streams)
		if err != nil {
			return nil, err
		}
		// Tokens take a few times the memory of values.
		if !in.needsShards() && (in.Plan == nil || !in.Plan.Schema.IsTokenized || budget == 0 || 3*requiredBytes <= budget) {
			streams.Discard()
			return m.runInMemory(run, args, inputs, in)
		}
	}
	return runInParts(run, args, streams, m.runInParts)
}

// newExplainingJob returns a job that explains the result of dedupe or link. It runs in memory, and takes that result from the shards if there are any.
func newExplainingJob(runInMemory matchRunner, columns []binding.Field) *job.Definition {
	return &job.Definition{Columns: columns, RunStreams: func(run *work.Run, args *call.Args, streams job.Streams) (*job.Result, error) {
		if rowCount, requiredBytes := measureStreams(streams); rowCount > model.MaxUnsampledRows {
			if err := model.CheckSize(run, rowCount, requiredBytes); err != nil {
				return nil, err
			}
		}
		inputs, in, err := readStreams(run, args, streams)
		if err != nil {
			return nil, err
		}
		if in.needsShards() {
			result, err := runInParts(run, args, streams, in.readShardedResult)
			if err != nil {
				return nil, err
			}
			result.Close()
		}
		streams.Close()
		return runInMemory(run, args, inputs, in)
	}}
}

// readShardedResult sets in.Entities or in.Links.
func (in *modelInput) readShardedResult(r *partitionedRun) *job.Result {
	if in.Right != nil {
		in.Links = []model.Match{}
		taskCount := len(pipeline.FindPairs(r.executor, r.job, newPairOptions(r.args, findLinks, false)))
		r.forEachPair(taskCount, func(pair pipeline.Pair) {
			in.Links = append(in.Links, model.Match{A: pair.A, B: pair.B, LogOdds: pair.LogOdds})
		})
		return &job.Result{}
	}
	pipeline.Dedupe(r.executor, r.job)
	var ids []entityid.List
	r.forEachBlock(len(r.job.Chunks), func(block *shuffle.Reader) { ids = append(ids, pipeline.ReadEntities(block).EntityIDs) })
	in.Entities = shuffle.Must(entityid.Concat(ids...).GroupByValue(r.run)).GroupIDs
	return &job.Result{}
}

// needsShards reports whether the result of in is that of package pipeline, however much memory there is.
func (in *modelInput) needsShards() bool {
	return in.Plan != nil && in.Plan.Schema.IsTokenized && in.RowCount > pipeline.MaxUnshardedRows
}

// readStreams reads streams whole and plans their run. It leaves them open.
func readStreams(run *work.Run, args *call.Args, streams job.Streams) (inputs job.Inputs, in *modelInput, err error) {
	inputs = job.Inputs{}
	for name, stream := range streams {
		if inputs[name], err = stream.Read(run, 0, stream.RowCount); err != nil {
			return nil, nil, err
		}
	}
	if in, err = readModelInput(run, args, inputs); err != nil {
		return nil, nil, err
	}
	return inputs, in, in.PlanBySample(run)
}

// measureStreams returns the number of rows to match, and about the memory that they need unless they are tokenized.
func measureStreams(streams job.Streams) (rowCount int, requiredBytes int64) {
	for _, prefix := range sidePrefixes {
		columns := streams.Get(prefix + columnsInput)
		sizes := make([]int64, len(columns.Columns))
		for i := range sizes {
			sizes[i] = columns.ByteSize(i)
		}
		rowCount, requiredBytes = rowCount+columns.RowCount, requiredBytes+model.EstimateBytes(nil, columns.RowCount, sizes)
	}
	return rowCount, requiredBytes
}

// choosePartitionCount returns enough partitions for a few threads to work on one each within the memory limit, and the memory of each.
func choosePartitionCount(limits work.Limits, rowCount int, requiredBytes int64) (count int, taskBytes int64) {
	const (
		// A task holds several forms of its records at once, and leaves as much garbage.
		overhead = 3
		// Smaller partitions exchange too many tiny blocks, and larger ones no longer fit the processor's cache.
		minRows, idealRows, idealMaxCount = 10_000, 100_000, 400
	)
	requiredBytes *= overhead
	count = min(rowCount/idealRows+1, idealMaxCount)
	if budget := shuffle.GetWorkingBytes(limits); budget > 0 {
		count = max(count, int(requiredBytes/budget)+1, min(int(requiredBytes*int64(limits.Threads)/budget)+1, rowCount/minRows, 2*idealMaxCount))
	}
	count = max(min(count, rowCount/minRows, shuffle.MaxTaskCount), 1)
	return count, requiredBytes / int64(count)
}

func runInParts(run *work.Run, args *call.Args, streams job.Streams, compute func(*partitionedRun) *job.Result) (result *job.Result, err error) {
	rowCount, requiredBytes := measureStreams(streams)
	partitionCount, taskBytes := choosePartitionCount(run.Limits, rowCount, requiredBytes)
	r := &partitionedRun{run: run, args: args, executor: shuffle.NewLocal(run), chunkRows: (rowCount/partitionCount/pipeline.PageSize + 1) * pipeline.PageSize}
	if isSpilled, err := streams.Spill(); err != nil {
		return nil, err
	} else if isSpilled { // The tasks then need all the memory.
		r.executor.SpillAll()
	}
	input, err := splitStreams(run, args, streams, r.chunkRows)
	if err != nil {
		return nil, err
	}
	if r.job, r.header, err = input.newJob(run); err != nil {
		return nil, err
	}
	r.job.PartitionCount, r.job.TaskBytes, r.job.ReleaseChunks = partitionCount, taskBytes, streams.Close
	if err := work.CatchPanic(func() error { result = compute(r); return nil }); err != nil {
		r.executor.Close()
		return nil, err
	}
	result.Close = r.executor.Close
	return result, nil
}

// forEachPage calls read for each range positions[lo:hi] that lies in one page of pipeline.Results. locate
// returns the task and the page of a position, and the position of the first row of that page.
func (r *partitionedRun) forEachPage(positions []int64, locate func(position int64) (task, page int, first int64), read func(block *shuffle.Reader, first int64, lo, hi int)) error {
	for lo, hi := 0, 0; lo < len(positions); lo = hi {
		task, page, first := locate(positions[lo])
		for hi = lo + 1; hi < len(positions); hi++ {
			if _, _, other := locate(positions[hi]); other != first {
				break
			}
		}
		if err := r.executor.ReadBlock(pipeline.Results, task, page, func(block *shuffle.Reader) { read(block, first, lo, hi) }); err != nil {
			return err
		}
	}
	return nil
}

// forEachBlock visits the pages of pipeline.Results in order.
func (r *partitionedRun) forEachBlock(taskCount int, visit func(*shuffle.Reader)) {
	for task := range taskCount {
		for page := range r.executor.CountBlocks(pipeline.Results, task) {
			shuffle.Check(r.run.Err())
			shuffle.Check(r.executor.ReadBlock(pipeline.Results, task, page, visit))
		}
	}
}

func (r *partitionedRun) forEachPair(taskCount int, visit func(pipeline.Pair)) {
	r.forEachBlock(taskCount, func(block *shuffle.Reader) {
		for _, pair := range pipeline.ReadPairs(block).Pairs {
			visit(pair)
		}
	})
}

func (r *partitionedRun) locateRow(row int64) (chunk, page int, first int64) {
	return int(row) / r.chunkRows, int(row) % r.chunkRows / pipeline.PageSize, row / pipeline.PageSize * pipeline.PageSize
}
