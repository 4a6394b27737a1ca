package functions

import (
	"strings"

	"github.com/zeebo/xxh3"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/group"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "entity_changes",
		Topic: topicEntities,
		Doc: "Lists how the entities changed between two results of `dedupe`. Returns `change`, `entity_id`, `previous_entity_id` and `row_count`. " +
			"An unchanged entity has no row, and every retired id is a `previous_entity_id`, beside its successor if it has one.\n\n" +
			"| `change` | Meaning | `row_count` |\n|---|---|---|\n" +
			"| `created` | All rows of `entity_id` are new. `previous_entity_id` is NULL | Its rows |\n" +
			"| `merged` | All remaining rows of `previous_entity_id` moved to `entity_id`, which has rows of another previous entity too | The rows that moved |\n" +
			"| `split` | Some of the remaining rows of `previous_entity_id` moved to `entity_id` | The rows that moved |\n" +
			"| `updated` | A row of the entity was added, deleted or edited, or only its id changed | Its current rows |\n" +
			"| `deleted` | No row of `previous_entity_id` remains. `entity_id` is NULL | Its previous rows |\n\n" +
			"A row is edited if it differs in a column that both relations have, other than those that `dedupe` adds.",
		Example: `WITH yesterday(id, entity_id) AS (VALUES (1, 1), (2, 1), (3, 3), (4, 4)),
     today(id, entity_id) AS (VALUES (1, 1), (2, 1), (3, 1), (5, 5))
FROM kin.entity_changes('yesterday', 'today', 'id') ORDER BY change`,
		Params: []call.Param{
			{Name: "previous", Doc: "The earlier result, with the column `entity_id`."},
			{Name: "current", Doc: "The later result, with the column `entity_id`."},
			{Name: "id", Doc: "A unique key that identifies a row in both."},
		},
		Plan: planEntityChanges,
		Kernels: []binding.Kernel{
			{Name: "compute_checksum", Args: []binding.Type{binding.ListOf(binding.UBigInt), binding.Varchar, binding.Varchar}, Returns: binding.UBigInt, Run: runComputeChecksum},
		},
	})
}

// planEntityChanges classifies the cells of the contingency table of previous and current entities. Ids are compared as
// strings, since a stored result may have lost its types.
func planEntityChanges(q *query.Builder) string {
	q.AllowRescan()
	previous, current := q.BindRelation("previous"), q.BindRelation("current")
	// In a cell, p or c is NULL for the rows that were added or deleted.
	cells := q.AddMaterializedCTE("cells", `SELECT p.entity AS p, c.entity AS c, count(*) AS n, bool_or(p.checksum IS DISTINCT FROM c.checksum) AS is_edited
		FROM %s AS p FULL JOIN %s AS c ON p.id = c.id GROUP BY ALL`, addMembersCTE(q, previous, current), addMembersCTE(q, current, previous))
	totals := q.AddCTE("totals", `SELECT cells.*, previous.successor_count, previous.has_deleted_rows, current.predecessor_count, current.has_new_rows, current.size
		FROM %[1]s AS cells
		LEFT JOIN (SELECT p, count(c) AS successor_count, count(c) < count(*) AS has_deleted_rows FROM %[1]s GROUP BY p) AS previous ON cells.p = previous.p
		LEFT JOIN (SELECT c, count(p) AS predecessor_count, count(p) < count(*) AS has_new_rows, sum(n) AS size FROM %[1]s GROUP BY c) AS current ON cells.c = current.c`, cells)
	return sqltext.Format(`SELECT @change AS change, c AS entity_id, p AS previous_entity_id, CAST(CASE WHEN @change = 'updated' THEN size ELSE n END AS BIGINT) AS row_count
		FROM (SELECT *, CASE
			WHEN p IS NULL THEN CASE WHEN predecessor_count = 0 THEN 'created' END
			WHEN c IS NULL THEN CASE WHEN successor_count = 0 THEN 'deleted' END
			WHEN CAST(p AS VARCHAR) = CAST(c AS VARCHAR) THEN CASE WHEN is_edited OR has_new_rows OR has_deleted_rows THEN 'updated' END
			WHEN successor_count > 1 THEN 'split'
			WHEN predecessor_count > 1 THEN 'merged'
			ELSE 'updated' END AS @change FROM %s)
		WHERE @change IS NOT NULL`, totals)
}

// addMembersCTE adds a CTE with the id, entity and checksum of each row of relation, and returns its name. The checksum
// covers the data columns that other has too, in any order.
func addMembersCTE(q *query.Builder, relation, other *query.Relation) string {
	id := relation.BindKey("id")
	// The list has no constant expression for each column, because DuckDB takes quadratic time to fold those.
	checksum := sqltext.Format("%s(list_value(UNPACK(hash(COALESCE(CAST(COLUMNS(*) AS VARCHAR), '')))), %s, %s)",
		q.KernelName("compute_checksum"), describeColumns(relation.From()), describeColumns(other.From()))
	rows := q.AddCTE("members", "SELECT %s AS @id, %s AS @entity, %s AS @checksum FROM %s",
		castToText(requireNonNullID(q, relation, id)), sqltext.KeyPart{Column: "entity_id"}.SQL(relation.Alias), checksum, relation.From())
	duplicate := q.ErrorExpr(errcode.InvalidID, sqltext.QuoteLiteral(query.FormatIDErrorPrefix(id.Text, relation.Name)), sqltext.Format("@id"), "' occurs more than once'")
	missing := q.ErrorExpr(errcode.InvalidInput, sqltext.QuoteLiteral("entity_id is NULL in "+relation.Name+", in the row with the id "), sqltext.Format("@id"))
	return q.AddCTE("unique_members", `SELECT @id AS id, first(@checksum) AS checksum,
		CASE WHEN count(*) > 1 THEN %s ELSE COALESCE(first(@entity), %s) END AS entity FROM %s GROUP BY @id`, duplicate, missing, rows)
}

// runComputeChecksum takes the hash of each column of a row, and the results of [describeColumns] for its relation and the other one.
func runComputeChecksum(in *binding.Batch, out *binding.Output) error {
	if len(in.Rows) == 0 {
		return nil
	}
	listNames := func(arg *binding.Vector) []string { return parseColumnNames(strings.ToLower(arg.Text(in.Rows[0]))) }
	isCompared := map[string]bool{}
	for _, name := range listNames(in.Args[2]) {
		isCompared[name] = true
	}
	for _, name := range dedupeColumns {
		delete(isCompared, name)
	}
	names := listNames(in.Args[1])
	seeds := make([]uint64, len(names)) // The seed of a column that is not compared is 0.
	for i, name := range names {
		if isCompared[name] {
			seeds[i] = xxh3.HashString(name) | 1
		}
	}
	spans, items := in.Args[0].Lists()
	for _, row := range in.Rows {
		if spans[row].Len != len(seeds) {
			return errMalformedRows
		}
		var checksum uint64
		for i, hash := range binding.Values[uint64](items)[spans[row].Start:][:len(seeds)] {
			if seeds[i] != 0 {
				checksum += group.Mix64(hash + seeds[i])
			}
		}
		binding.MutableValues[uint64](out)[row] = checksum
	}
	return nil
}

func writeTextList(out *binding.Output, row int, values []string) {
	items, start := out.SetList(row, len(values))
	for i, value := range values {
		items.SetText(start+i, value)
	}
}
