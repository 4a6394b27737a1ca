package functions

import (
	"slices"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/model/index"
	"kinjoin/engine/model/pipeline"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

const createPeopleIndex = `CREATE TABLE people AS SELECT * EXCLUDE (true_entity) FROM kin.sample_people(1000);
CREATE TABLE people_index AS FROM kin.build_index('people', 'id');
`

func init() {
	catalog.Register(catalog.Function{
		Name:  "build_index",
		Topic: topicEntities,
		Doc: "Returns an index of `source` for `search_index` and `dedupe_changes`, to store as a table or a Parquet file. " +
			"It has the model, the frequencies, the blocking keys and the normalized values.",
		Example: createPeopleIndex + `UPDATE people SET city = 'Dayton' WHERE id = 1;
INSERT INTO people_index FROM kin.build_index('people', 'id', base_index := 'people_index');
SELECT count(DISTINCT segment) AS segments FROM people_index`,
		Params: slices.Concat([]call.Param{sourceParam, indexIDParam, modelParam,
			{Name: "base_index", Default: call.Null, Doc: "An index to extend. The result is then the rows to append to it, for those rows of `source` that are new or changed. " +
				"It keeps its model and its options, unless it is empty."},
			{Name: "columns", Default: call.Null, Doc: "The columns to compare; by default every column except `id`."},
		}, schemaParams),
		Plan:    planBuildIndex,
		Kernels: listIndexKernels(newIndexKernel("has_row", []binding.Type{binding.Varchar, textRowType}, binding.Boolean, runHasRow)),
		Job: &job.Definition{RunStreams: runBuildIndex, Columns: []binding.Field{
			{Name: "format_version", Type: binding.Integer}, {Name: "segment", Type: binding.BigInt}, {Name: "page_count", Type: binding.BigInt},
			{Name: "page", Type: binding.BigInt},
			// DuckDB stores a BLOB several times more slowly, because it tries to compress it as text.
			{Name: "data", Type: binding.ListOf(binding.BigInt)},
		}},
	})
}

func planBuildIndex(q *query.Builder) string {
	for _, name := range q.TextList("columns") {
		if key, err := sqltext.ParseKey(name); err == nil && (len(key.Parts) != 1 || key.Parts[0].Column == "") {
			q.Failf("an index compares only columns, and %s is an expression; compute it in source and in the queries", sqltext.QuoteLiteral(name))
		}
	}
	q.SetDerived(omitsDedupeColumns, "true")
	s := bindSides(q)
	var inputs []query.JobInput
	if q.IsSet("base_index") {
		opened := planOpenIndex(q, "base_index", nil)
		s.left = s.left.Derive(q.AddCTE("unindexed", "FROM %s WHERE %s((SELECT @index FROM %s), CAST(%s AS VARCHAR), %s) IS NOT TRUE",
			s.left.From(), q.KernelName("has_row"), opened, s.left.BindKey("id").SQL(), selectTextRow()))
		inputs = append(inputs, newIndexInput(opened))
	}
	_, rows := planMatchInputs(s)
	return "FROM " + q.StartJob(append(inputs, rows...)...).AddResultCTE()
}

func runHasRow(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	isIndexed := binding.MutableValues[bool](out)
	if clear(isIndexed); x.IsEmpty() {
		return nil
	}
	records, err := x.normalizeRows(run, in.Args[2], in.Rows)
	for i, record := range records {
		isIndexed[in.Rows[i]] = x.HasRow(in.Args[1].Text(in.Rows[i]), record)
	}
	return err
}

// normalizeRows returns the records of some results of [selectTextRow] for the indexed table.
func (x *openIndex) normalizeRows(run *work.Run, lists *binding.Vector, rows []int) ([]index.Record, error) {
	columns, err := readTextRows(lists, rows)
	if err != nil {
		return nil, err
	}
	return x.NormalizeRows(run, columns)
}

func runBuildIndex(run *work.Run, args *call.Args, streams job.Streams) (result *job.Result, err error) {
	build := matchJob{
		runInMemory: func(run *work.Run, _ *call.Args, _ job.Inputs, in *modelInput) (*job.Result, error) {
			return buildSegment(run, func(executor shuffle.Executor) *index.Segment {
				return index.Build(run, executor, in.Input, in.leftIDs)
			})
		},
		runInParts: buildIndexInParts,
	}
	if streams.Get(columnsInput).RowCount == 0 {
		return &job.Result{}, nil
	} else if !args.IsSet("base_index") {
		return build.runStreams(run, args, streams)
	}
	handle, err := streams.Get(indexInput).Read(run, 0, 1)
	if err != nil {
		return nil, err
	}
	err = useIndex(handle.Ints(0)[0], true, func(x *openIndex) error {
		if x.IsEmpty() {
			result, err = build.runStreams(run, args, streams)
			return err
		}
		in, _, err := loadFewRows(run, args, streams, "build a new index of the whole table")
		if err == nil {
			result, err = buildSegment(run, func(executor shuffle.Executor) *index.Segment { return x.Extend(run, executor, in.Columns, in.leftIDs) })
		}
		return err
	})
	return result, err
}

func buildIndexInParts(r *partitionedRun) *job.Result {
	if r.job.Template.Model == nil {
		training := *r.job
		training.ReleaseChunks = nil
		r.job.Template.Model = pipeline.Train(r.executor, &training)
		r.executor.Close() // This frees the datasets of the training.
	}
	return newSegmentResult(r.executor, pipeline.BuildIndex(r.executor, r.job))
}

func buildSegment(run *work.Run, build func(shuffle.Executor) *index.Segment) (result *job.Result, err error) {
	executor := shuffle.NewLocal(run)
	if err = work.CatchPanic(func() error { result = newSegmentResult(executor, build(executor)); return nil }); err != nil {
		executor.Close()
	}
	return result, err
}

func newSegmentResult(executor *shuffle.Local, segment *index.Segment) *job.Result {
	return &job.Result{RowCount: segment.PageCount, Close: executor.Close, Read: func(pages []int64, out *binding.Output) error {
		copy(binding.MutableValues[int64](out.Field(3)), pages)
		return segment.ReadPages(executor, pages, func(row int, data []byte) {
			binding.MutableValues[int32](out.Field(0))[row] = index.FormatVersion
			binding.MutableValues[int64](out.Field(1))[row], binding.MutableValues[int64](out.Field(2))[row] = segment.Name, segment.PageCount
			wordCount := (len(data) + 7) / 8
			words, start := out.Field(4).SetList(row, wordCount)
			page := view.Cast[byte](binding.MutableValues[int64](words)[start:][:wordCount])
			clear(page[copy(page, data):])
		})
	}}
}
