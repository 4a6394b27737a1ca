package functions

import (
	"cmp"
	"slices"
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/pipeline"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/work"
)

func init() {
	const createNoBlocks = createExampleBlocks + "DELETE FROM blocks;\n"
	catalog.Register(catalog.Function{
		Name:       "decode_entities",
		DriverOnly: true,
		Doc: "Decodes the dataset `'results'` of a partitioned `dedupe`. Returns `row_index`, which counts the rows of all chunks from 0, " +
			"and the columns that `dedupe` adds. Only the types of `source` are used, and only whether `previous` is set.",
		Example: createNoBlocks + `SELECT count(entity_id) AS row_count FROM kin.decode_entities('blocks', 'people')`,
		Params:  []call.Param{blocksParam, sourceParam, modelIDParam, previousParam},
		Plan:    planDecodeEntities,
		Job:     &job.Definition{Run: runDecodeEntities, Columns: slices.Concat(entityColumns, []binding.Field{{Name: "row_index", Type: binding.BigInt}})},
	})
	catalog.Register(catalog.Function{
		Name:       "decode_links",
		DriverOnly: true,
		Doc: "Decodes the dataset `'results'` of a partitioned `link`. Returns the columns of `link`, " +
			"but `l` and `r` are indexes that count the rows of all chunks from 0.",
		Example: createNoBlocks + `SELECT count(l) AS link_count FROM kin.decode_links('blocks')`,
		Params:  []call.Param{blocksParam},
		Plan: func(q *query.Builder) string {
			return sqltext.Format("SELECT * RENAME (@left AS l, @right AS r) FROM %s", q.StartJob(planBlocksInput(q)).AddResultCTE())
		},
		Job: &job.Definition{Run: runDecodeLinks, Columns: matchColumns},
	})
	const runStep = `INSERT INTO blocks FROM kin.run_match_step('infer_schema', 'blocks', 'chunks', 1, task := 0);
INSERT INTO blocks FROM kin.run_match_step('infer_schema', 'blocks', 'chunks', 1);
`
	catalog.Register(catalog.Function{
		Name:       "decode_schema",
		DriverOnly: true,
		Doc:        "Returns the rows of a partitioned `infer_schema`, given its `'header'` and its complete `'log'`.",
		Example:    createExampleBlocks + strings.Repeat(runStep, 2) + `SELECT column_name, column_type FROM kin.decode_schema('blocks', 'chunks', 1)`,
		Params:     replayParams,
		Plan: func(q *query.Builder) string {
			return sqltext.Format("SELECT * EXCLUDE (@n) FROM %s ORDER BY @n ASC", startReplayJob(q).AddResultCTE())
		},
		Job: &job.Definition{Run: runDecodeSchema, Columns: inferredSchemaColumns},
	})
}

func planDecodeEntities(q *query.Builder) string {
	rows := numberMatchRelation(q, q.BindRelation("source"), "", false)
	rows.id = cmp.Or(rows.id, sqltext.Format("@n"))
	return sqltext.Format("SELECT @entity.row_index, %s FROM %s AS @entity %s",
		selectEntityColumns(q, asSelectItem), q.StartJob(planBlocksInput(q)).AddResultCTE(), rows.joinTypedNullID("@id"))
}

// newPagesResult returns the rows of pipeline.Results in blocksInput. readPage returns the number of rows in a page, and a function
// that writes the one at index to row of out.
func newPagesResult(inputs job.Inputs, readPage func(*shuffle.Reader) (int, func(out *binding.Output, row, index int))) (*job.Result, error) {
	blocks, err := readBlocks(inputs)
	var writers []func(out *binding.Output, row, index int)
	firstPositions := []int64{0}
	for i, block := range blocks[pipeline.Results] {
		rowCount, write := readPage(shuffle.NewReader(block.Data))
		writers, firstPositions = append(writers, write), append(firstPositions, firstPositions[i]+int64(rowCount))
	}
	return &job.Result{RowCount: firstPositions[len(writers)], Read: func(positions []int64, out *binding.Output) error {
		for row, position := range positions {
			next, _ := slices.BinarySearch(firstPositions, position+1)
			writers[next-1](out, row, int(position-firstPositions[next-1]))
		}
		return nil
	}}, err
}

func runDecodeEntities(_ *work.Run, _ *call.Args, inputs job.Inputs) (*job.Result, error) {
	return newPagesResult(inputs, func(r *shuffle.Reader) (int, func(*binding.Output, int, int)) {
		page := pipeline.ReadEntities(r)
		return len(page.Rows), func(out *binding.Output, row, index int) {
			writeEntity(out, row, page, index)
			binding.MutableValues[int64](out.Field(len(entityColumns)))[row] = int64(page.Rows[index])
		}
	})
}

func runDecodeLinks(_ *work.Run, _ *call.Args, inputs job.Inputs) (*job.Result, error) {
	return newPagesResult(inputs, func(r *shuffle.Reader) (int, func(*binding.Output, int, int)) {
		page := pipeline.ReadPairs(r)
		return len(page.Pairs), func(out *binding.Output, row, index int) {
			pair := page.Pairs[index]
			writeMatch(out, row, model.Match{A: pair.A, B: pair.B, LogOdds: pair.LogOdds}, 0, page.AppendTerms(make([]model.Term, 0, 16), index))
		}
	})
}

func runDecodeSchema(run *work.Run, args *call.Args, inputs job.Inputs) (*job.Result, error) {
	return runReplay(run, "infer_schema", args, inputs, func(r *matchReplay) (*job.Result, error) {
		if step, err := r.Advance(r.compute, nil); err != nil {
			return nil, err
		} else if step != nil {
			return nil, errcode.Errorf(errcode.InvalidInput, "the dataset %q ends before the step %q", logDataset, step.Name)
		}
		return runInferSchema(run, r.args, nil, r.header)
	})
}
