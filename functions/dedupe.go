package functions

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/entityid"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/pipeline"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/work"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "dedupe",
		Topic: topicEntities,
		Doc: "Groups the rows that describe the same person, company or other entity, without rules or labels. Returns every row once, with " +
			"`entity_id` (the smallest `id` among the entity's rows, or its first row number if there is no `id`), `entity_size` and " +
			"`confidence`: the probability of the row's best match in its entity or, for a singleton, the probability that it has no match.",
		Example: `WITH people(id, name, born, street) AS (VALUES
    (1, 'Ana Reyes', '1961-03-02', '12 Elm Street'), (2, 'Anna Reyes', '2 March 1961', '12 Elm St.'),
    (3, 'Luis Reyes', '1990-11-17', '12 Elm Street'), (4, 'Grace Okafor', '1975-06-30', '3 Mill Way'))
SELECT id, name, entity_id FROM kin.dedupe('people', id := 'id') ORDER BY id`,
		Params: slices.Concat([]call.Param{sourceParam, modelIDParam, columnsParam}, modelParams, sourceParams, []call.Param{previousParam}, schemaParams),
		Plan:   planDedupe,
		Job:    matchJob{runDedupe, dedupeInParts}.newDefinition(entityColumns),
	})
}

var previousParam = call.Param{Name: "previous", Default: call.Null,
	Doc: "A previous result. Entities keep their ids, and `previous_entity_id` is added. With `model`, only new and changed rows are matched."}

var entityColumns = slices.Concat(entityIDColumns, []binding.Field{{Name: "entity_size", Type: binding.BigInt}, {Name: "confidence", Type: binding.Double}})

// sourceSchemaInput has the names of all columns of the source. It is passed only if columnsInput does not have them.
const sourceSchemaInput = "source_schema"

func planDedupe(q *query.Builder) string {
	rows, inputs := planDedupeInputs(q)
	return sqltext.Format("SELECT * EXCLUDE (@entity, @id), %s FROM (SELECT %s, %s AS @entity, %s AS @id FROM %s)",
		selectEntityColumns(q, asSelectItem), rows.SelectList(), q.StartJob(inputs...).ResultAt(sqltext.Format("@n")), cmp.Or(rows.id, sqltext.Format("@n")), rows.From)
}

func planDedupeInputs(q *query.Builder) (matchRelation, []query.JobInput) {
	s := bindSides(q)
	s.allowsRescan = !q.IsSet("previous") // Only the join with previous reads the ids a second time.
	rows, inputs := planMatchInputs(s)
	if q.IsSet("columns") {
		inputs = append(inputs, query.JobInput{Name: sourceSchemaInput, Schema: rows.selectColumns(rows.SelectList())})
	}
	if q.IsSet("previous") {
		inputs = append(inputs, planPreviousInputs(q, rows)...)
	}
	return rows, inputs
}

// selectEntityColumns returns the columns that dedupe adds, as a select list or as the arguments of struct_pack: template formats
// each name and value. The struct @entity has entityColumns, and @id has the type of the id.
func selectEntityColumns(q *query.Builder, template string) string {
	var items []string
	for _, name := range dedupeColumns {
		value := sqltext.Format("@entity.%s", name)
		if strings.HasSuffix(name, "entity_id") {
			value = decodeResultID(q, name, sqltext.Format("@id"))
		}
		if name != "previous_entity_id" || q.IsSet("previous") {
			items = append(items, fmt.Sprintf(template, name, value))
		}
	}
	return strings.Join(items, ", ")
}

// The templates of selectEntityColumns.
const asSelectItem, asStructField = "%[2]s AS %[1]s", "%s := %s"

func runDedupe(run *work.Run, args *call.Args, inputs job.Inputs, in *modelInput) (*job.Result, error) {
	assigner, err := in.joinPrevious(run, args, inputs)
	if err != nil {
		return nil, err
	}
	entities, err := model.Dedupe(run, in.Input)
	if err != nil {
		return nil, err
	}
	return newEntityResult(in, assigner, entities)
}

// newEntityResult assigns the ids of entities, and returns their entityColumns.
func newEntityResult(in *modelInput, assigner *entityid.Assigner, entities *model.Entities) (*job.Result, error) {
	read := func(rows []int64, out *binding.Output) error {
		writeEntityIDs(out, assigner, rows)
		sizes := binding.MutableValues[int64](out.Field(len(entityIDColumns)))
		confidences := binding.MutableValues[float64](out.Field(len(entityIDColumns) + 1))
		for i, row := range rows {
			sizes[i] = int64(entities.Size[entities.Entity[row]])
		}
		for i, row := range rows {
			if entities.IsUnchanged != nil && entities.IsUnchanged[row] {
				confidences[i] = in.Previous.GetConfidence(int(row))
			} else {
				confidences[i] = math.Round(1e6*float64(entities.Confidence[row])) / 1e6
			}
		}
		return nil
	}
	return &job.Result{RowCount: int64(len(entities.Entity)), Read: read}, assigner.Assign(entities.Entity, entities.Size)
}

func dedupeInParts(r *partitionedRun) *job.Result {
	pipeline.Dedupe(r.executor, r.job)
	return &job.Result{RowCount: int64(r.job.Template.RowCount), Read: func(rows []int64, out *binding.Output) error {
		return r.forEachPage(rows, r.locateRow, func(block *shuffle.Reader, first int64, lo, hi int) {
			page := pipeline.ReadEntities(block)
			for i := lo; i < hi; i++ {
				writeEntity(out, i, page, int(rows[i]-first))
			}
		})
	}}
}

// writeEntity writes the row of page at index to row of out, which starts with entityColumns.
func writeEntity(out *binding.Output, row int, page *pipeline.EntityPage, index int) {
	previousIndex := int32(-1)
	if page.HasPrevious(index) {
		previousIndex = int32(index)
	}
	writeID(out, 0, row, page.EntityIDs, int32(index))
	writeID(out, 2, row, page.PreviousIDs, previousIndex)
	binding.MutableValues[int64](out.Field(len(entityIDColumns)))[row] = int64(page.Sizes[index])
	binding.MutableValues[float64](out.Field(len(entityIDColumns) + 1))[row] = float64(page.Confidences[index]) / 1e6
}

// checkColumnConflicts rejects a source that has a column with the name of one that dedupe adds.
func checkColumnConflicts(args *call.Args, inputs job.Inputs) error {
	source := inputs.Get(columnsInput)
	if args.IsSet("columns") {
		source = inputs.Get(sourceSchemaInput)
	}
	for _, c := range source.Columns {
		name := strings.ToLower(c.Name)
		if slices.Contains(dedupeColumns, name) && (name != "previous_entity_id" || args.IsSet("previous")) {
			return newColumnConflictError(name)
		}
	}
	return nil
}

func newColumnConflictError(name string) error {
	return errcode.Errorf(errcode.ColumnConflict,
		"the source has a column %s, and the result adds one of that name; rename it, or omit it with EXCLUDE", name).WithName(name)
}
