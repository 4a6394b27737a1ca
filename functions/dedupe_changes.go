package functions

import (
	"slices"
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/index"
	"kinjoin/engine/work"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "dedupe_changes",
		Topic: topicEntities,
		Doc: "Applies inserted, updated and deleted rows to a result of `dedupe`, at the cost of those rows. Returns only the rows to upsert into `previous`, " +
			"with its columns: the changes, and the other rows whose `entity_id`, `entity_size` or `confidence` is now different. Entities keep their ids as with `dedupe`'s `previous`.",
		Example: createPeopleIndex + `CREATE TABLE entities AS FROM kin.dedupe('people', id := 'id');
CREATE TABLE changes AS SELECT * REPLACE (1001 AS id, 'Dayton' AS city) FROM people WHERE id = 7;
SELECT id, entity_id, entity_size FROM kin.dedupe_changes('changes', 'entities', 'people_index', 'id') ORDER BY id`,
		Params: slices.Concat([]call.Param{
			{Name: "changes", Doc: "The rows that were inserted or updated, with the columns that `dedupe` got."},
			{Name: "previous", Doc: "The result of `dedupe`, with all earlier changes applied."},
			indexParam, indexIDParam,
			{Name: "deleted_ids", Default: call.Null, Doc: "A list of the ids of deleted rows, or a relation that has them in the column `id` names."},
			minProbabilityParam,
		}, ruleParams, sourceParams),
		Plan: planDedupeChanges,
		Kernels: listIndexKernels(
			newIndexKernel("find_neighbors", []binding.Type{textRowType, binding.Boolean, binding.BigInt}, binding.ListOf(binding.Varchar), runFindNeighbors),
			newIndexKernel("count_rows", nil, binding.BigInt, runCountRows),
			newIndexKernel("has_id", []binding.Type{binding.Varchar}, binding.Boolean, runHasID)),
		Job: &job.Definition{RunStreams: runDedupeChanges, Columns: entityColumns},
	})
}

// The names of the job inputs that dedupe_changes adds to those of dedupe.
const (
	changesSchemaInput, previousSchemaInput = "changes_schema", "previous_schema"
	// These have ids from all of previous, as in idsInput: those that a generated id must avoid, and the entity ids that a current row has as its own.
	reservedIDsInput, entityIDsInput = "reserved_ids", "entity_ids"
)

// runFindNeighbors returns the ids of the neighbors of each row, followed by a NULL if they are truncated.
func runFindNeighbors(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	neighbors := make([]index.Neighbors, len(in.Rows))
	if !x.IsEmpty() {
		records, err := x.normalizeRows(run, in.Args[1], in.Rows)
		if err == nil {
			neighbors, err = x.FindNeighbors(run, records, binding.Values[bool](in.Args[2])[in.Rows[0]], int(binding.Values[int64](in.Args[3])[in.Rows[0]]))
		}
		if err != nil {
			return err
		}
	}
	for i, found := range neighbors {
		length := len(found.IDs)
		if found.IsTruncated {
			length++
		}
		items, start := out.SetList(in.Rows[i], length)
		for j, id := range found.IDs {
			items.SetText(start+j, id)
		}
		if found.IsTruncated {
			items.SetNull(start + len(found.IDs))
		}
	}
	return nil
}

func runCountRows(_ *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	for _, row := range in.Rows {
		binding.MutableValues[int64](out)[row] = int64(x.CountRows())
	}
	return nil
}

func runHasID(_ *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	for _, row := range in.Rows {
		binding.MutableValues[bool](out)[row] = x.HasID(in.Args[1].Text(row))
	}
	return nil
}

// loadFewRows reads streams whole, or rejects them with advice if they do not fit in memory.
func loadFewRows(run *work.Run, args *call.Args, streams job.Streams, advice string) (*modelInput, job.Inputs, error) {
	if rowCount, requiredBytes := measureStreams(streams); model.CheckSize(run, rowCount, requiredBytes) != nil {
		return nil, nil, errcode.Errorf(errcode.LimitExceeded, "%d changed or affected rows need about %d MB, which is more than memory_limit; raise that, pass fewer rows at a time, or %s",
			rowCount, requiredBytes/1e6+1, advice)
	}
	inputs, err := streams.Load(run)
	if err != nil {
		return nil, nil, err
	}
	in, err := readModelInput(run, args, inputs)
	return in, inputs, err
}

// checkChangedColumns rejects changes that lack a column of previous, which an upsert would erase, or that have another.
func checkChangedColumns(inputs job.Inputs) error {
	schemas := [2][]job.Column{inputs.Get(previousSchemaInput).Columns, inputs.Get(changesSchemaInput).Columns}
	for side, names := range [2][2]string{{"previous", "changes"}, {"changes", "previous"}} {
		for _, c := range schemas[side] {
			isSame := func(other job.Column) bool { return strings.EqualFold(other.Name, c.Name) }
			if len(schemas[1-side]) > 0 && !slices.ContainsFunc(schemas[1-side], isSame) && !slices.Contains(dedupeColumns, strings.ToLower(c.Name)) {
				return errcode.Errorf(errcode.InvalidInput, "%s has the column %s, and %s does not; changes must have the columns that dedupe got", names[0], sqltext.QuoteIdentifier(c.Name), names[1])
			}
		}
	}
	return nil
}

func runDedupeChanges(run *work.Run, args *call.Args, streams job.Streams) (result *job.Result, err error) {
	in, inputs, err := loadFewRows(run, args, streams, "run dedupe with previous")
	if err == nil {
		err = checkChangedColumns(inputs)
	}
	if err != nil || in.RowCount == 0 {
		return &job.Result{}, err
	}
	assigner, err := in.joinPrevious(run, args, inputs)
	if err != nil {
		return nil, err
	}
	areText := in.leftIDs.Texts != nil
	if err := assigner.Reserve(run, readStoredIDs(inputs.Get(entityIDsInput), 0, areText), readStoredIDs(inputs.Get(reservedIDsInput), 0, areText)); err != nil {
		return nil, err
	}
	var entities *model.Entities
	err = useIndex(inputs.Get(indexInput).Ints(0)[0], true, func(x *openIndex) (err error) {
		if !x.IsEmpty() { // Otherwise previous is empty too, and the changes train a model.
			in.Input, err = x.NewInput(in.Input)
		}
		if err == nil {
			entities, err = model.Dedupe(run, in.Input)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	all, err := newEntityResult(in, assigner, entities)
	return &job.Result{RowCount: all.RowCount, Read: func(rows []int64, out *binding.Output) error {
		err := all.Read(rows, out)
		sizes, confidences := binding.MutableValues[int64](out.Field(len(entityIDColumns))), binding.MutableValues[float64](out.Field(len(entityIDColumns)+1))
		for i, row := range rows {
			if p := in.Previous; p.IsUnchanged[row] && assigner.EntityIDIndex(row) == assigner.PreviousIDIndex(row) &&
				sizes[i] == int64(p.Sizes[p.Entity[row]]) && confidences[i] == p.GetConfidence(int(row)) {
				out.SetNull(i)
			}
		}
		return err
	}}, err
}
