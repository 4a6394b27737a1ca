package functions

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
)

// A changesPlan plans dedupe_changes as a dedupe of the changes and the previous entities that they touch.
type changesPlan struct {
	*query.Builder
	changes, previous *query.Relation
	opened            string
	// id and entityID are expressions over previous.
	id, entityID string
}

func planDedupeChanges(q *query.Builder) string {
	q.SetDerived(omitsDedupeColumns, "true")
	p := &changesPlan{Builder: q, changes: q.BindRelation("changes"), previous: q.BindLargeRelation("previous")}
	p.opened, p.id, p.entityID = planOpenIndex(q, "index", p.previous), p.previous.BindKey("id").SQL(), p.previous.Alias+".entity_id"
	// The changes are read once, since they may be the result of a query. They get the types of previous, so that equal rows have equal hashes.
	p.changes = p.changes.Derive(q.AddMaterializedCTE("delivered", "SELECT COLUMNS(lambda @name: lower(@name) NOT IN ('%s')) FROM %s", strings.Join(dedupeColumns, "', '"), p.changes.From()))
	delivered := p.changes
	p.changes = p.changes.Derive(q.AddCTE("changes", "SELECT unnest(cast_to_type(struct_pack(*COLUMNS(*)), (SELECT @row FROM (SELECT struct_pack(*COLUMNS(*)) AS @row FROM %s) WHERE false))) FROM %s",
		p.previous.From(), p.changes.From()))
	changedID := p.changes.BindKey("id").SQL()
	removed, newRows := sqltext.Format("SELECT %s AS @key FROM %s", changedID, p.changes.From()), "FROM "+p.changes.From()
	// This has no rows. It rejects an id that the cast has changed to that of another row.
	removed += sqltext.Format(" UNION ALL FROM (%s) WHERE @key IS NULL", p.selectExactIDs(delivered.BindKey("id"), delivered.From(), "changes"))
	if q.IsSet("deleted_ids") {
		deleted := q.AddMaterializedCTE("deleted", "%s", p.selectDeletedIDs())
		removed += " UNION ALL FROM " + deleted
		newRows += sqltext.Format(" WHERE CASE WHEN %s IN (FROM %s) THEN %s ELSE true END", changedID, deleted,
			q.ErrorExpr(errcode.InvalidID, "'the id '", castToText(changedID), "' is both in changes and in deleted_ids; pass only the latest change of each row'"))
	}
	removed = q.AddMaterializedCTE("removed", "%s", removed)
	members := p.addMembers(removed)
	current := p.changes.Derive(q.AddCTE("current", "FROM %s ANTI JOIN %s ON %s = @key UNION ALL %s", members.From(), removed, p.id, newRows))
	rows, inputs := planMatchInputs(&pairSides{builder: q, left: current})
	members.IsText = false // Both sides have the same types.
	inputs = slices.Concat(inputs, listPreviousInputs(q, members, rows, true), p.listReservedInputs(rows), []query.JobInput{
		newIndexInput(p.opened), {Name: changesSchemaInput, Schema: "FROM " + delivered.From()}, {Name: previousSchemaInput, Schema: "FROM " + p.previous.From()},
	})
	// The result has exactly the columns of previous, so only those of the results that it has are replaced.
	own := sqltext.Format("COLUMNS(@upserted.* EXCLUDE (@results))")
	var cases string
	for _, name := range dedupeColumns {
		cases += sqltext.Format(" WHEN '%s' THEN TRY(cast_to_type(@results.%[1]s, %s))", name, own)
	}
	return sqltext.Format(`SELECT CASE lower(alias(%[1]s)) %[2]s ELSE %[1]s END FROM (
		SELECT * EXCLUDE (@entity, @id), struct_pack(%[3]s) AS @results FROM (SELECT %[4]s, %[5]s AS @entity, %[6]s AS @id FROM %[7]s) WHERE @entity IS NOT NULL) AS @upserted`,
		own, cases, selectEntityColumns(q, asStructField), rows.SelectList(), q.StartJob(inputs...).ResultAt(sqltext.Format("@n")), rows.id, rows.From)
}

// selectTypedIDs returns a SELECT of id, an expression over from, as a column @key with the type of the ids of previous.
// An id that cannot be cast is NULL.
func (p *changesPlan) selectTypedIDs(id, from string) string {
	return sqltext.Format("SELECT TRY(cast_to_type(@key, @id)) AS @key FROM (SELECT %s AS @key FROM %s), %s", id, from, p.opened)
}

// selectExactIDs is selectTypedIDs for an id from the argument called param. An id that the type
// cannot represent exactly is an error.
func (p *changesPlan) selectExactIDs(id query.Key, from, param string) string {
	conditions := []string{sqltext.Format("@typed IS NULL")}
	for i := range id.Columns {
		original, typed := sqltext.Format("@key"), sqltext.Format("@typed")
		if len(id.Columns) > 1 {
			original, typed = sqltext.Format("struct_extract_at(@key, %d)", i+1), sqltext.Format("struct_extract_at(@typed, %d)", i+1)
		}
		conditions = append(conditions, formatIsLossyCast(original, typed))
	}
	message := p.ErrorExpr(errcode.InvalidID, sqltext.QuoteLiteral(param+" has the id '"), sqltext.Format("CAST(@key AS VARCHAR)"),
		sqltext.QuoteLiteral("', but ids are of type "), sqltext.Format("typeof(@typed)"))
	return sqltext.Format(`SELECT CASE WHEN @key IS NOT NULL AND (%s) THEN %s ELSE @typed END AS @key
		FROM (SELECT @key, TRY(cast_to_type(@key, @id)) AS @typed FROM (SELECT %s AS @key FROM %s), %s)`, strings.Join(conditions, " OR "), message, id.SQL(), from, p.opened)
}

// formatIsLossyCast returns the condition that typed, which is original after a cast, was rounded or truncated. A string
// may differ from its round trip, as '007' does, so it is compared as a number or a timestamp.
func formatIsLossyCast(original, typed string) string {
	return sqltext.Format(`CASE WHEN NOT contains(typeof(%[1]s), 'VARCHAR') THEN TRY(cast_to_type(%[2]s, %[1]s)) IS DISTINCT FROM %[1]s
		WHEN typeof(%[2]s) = 'DATE' THEN TRY_CAST(%[3]s AS TIMESTAMP) <> TRY_CAST(%[4]s AS TIMESTAMP)
		ELSE TRY_CAST(%[3]s AS DECIMAL(38, 18)) <> TRY_CAST(%[4]s AS DECIMAL(38, 18)) END`, original, typed, castToText(original), castToText(typed))
}

func (p *changesPlan) selectDeletedIDs() string {
	ids, isList := p.Value("deleted_ids").([]any)
	if !isList {
		deleted := p.BindRelation("deleted_ids")
		return p.selectExactIDs(deleted.BindKey("id"), deleted.From(), "deleted_ids")
	}
	literals := make([]string, len(ids))
	for i, id := range ids {
		switch literals[i] = sqltext.QuoteLiteral(fmt.Sprint(id)); id := id.(type) {
		case json.Number: // A DECIMAL arrives with an exponent, as in 74e-1.
			if number, ok := new(big.Rat).SetString(id.String()); ok {
				digitCount, _ := number.FloatPrec()
				literals[i] = sqltext.QuoteLiteral(number.FloatString(digitCount))
			}
		case nil, []any, map[string]any:
			p.Reject("deleted_ids", "a relation, or a list of numbers or strings")
		}
	}
	return p.selectExactIDs(query.Key{Columns: []string{sqltext.Format("@item")}}, sqltext.Format("unnest(CAST(list_value(%s) AS VARCHAR[])) AS @items(@item)", strings.Join(literals, ", ")), "deleted_ids")
}

// addMembers returns the rows of the previous entities that have a removed row, or that a changed row may join.
func (p *changesPlan) addMembers(removed string) *query.Relation {
	previous, block := p.previous.From(), p.changes.BindKey("block_on")
	// Keys are compared more loosely here than by the matcher.
	formatKey := func(key query.Key) string { return sqltext.Format("nfc_normalize(trim(%s))", castToText(key.SQL())) }
	blockText := "NULL"
	if p.IsSet("block_on") {
		blockText = formatKey(block)
	}
	neighbors := p.AddMaterializedCTE("neighbors", `SELECT unnest(%s(@index, @row, %t, @count)) AS @neighbor, @block
		FROM (SELECT %s AS @row, %s AS @block FROM %s), %s, (SELECT count(*) AS @count FROM %s)`,
		p.KernelName("find_neighbors"), p.IsSet("block_on") || p.IsSet("must_agree") || p.IsSet("unique_within"), selectTextRow(), blockText, p.changes.From(), p.opened, previous)
	seeds := []string{"FROM " + removed, p.selectTypedIDs(sqltext.Format("@neighbor"), neighbors), p.selectUnindexedIDs()}
	if p.IsSet("labels") {
		for _, name := range []string{"left_id", "right_id"} {
			seeds = append(seeds, p.selectTypedIDs(requireColumn(name), p.BindRelation("labels").From()))
		}
	}
	selectEntities := func(key, keys string) string {
		return sqltext.Format("SELECT @key FROM (SELECT %s AS @key, %s AS @member FROM %s) SEMI JOIN (%s) AS @keys(@seed) ON @member = @seed", p.entityID, key, previous, keys)
	}
	entities, changedKeys := selectEntities(p.id, strings.Join(seeds, " UNION ALL ")), p.changes.BindKeys("same_if")
	for i, key := range p.previous.BindKeys("same_if") {
		entities += " UNION ALL " + selectEntities(formatKey(key), sqltext.Format("SELECT %s FROM %s", formatKey(changedKeys[i]), p.changes.From()))
	}
	if p.IsSet("block_on") { // The index does not know the blocks, so a row's neighbors may all be in other ones.
		entities += " UNION ALL " + selectEntities(formatKey(p.previous.BindKey("block_on")), sqltext.Format("SELECT @block FROM %s WHERE @neighbor IS NULL", neighbors))
	}
	entities = p.AddMaterializedCTE("entities", "%s", entities)
	condition, key := query.LookUp(p.entityID, entities)
	return p.previous.Derive(p.AddMaterializedCTE("members", "FROM (FROM %s WHERE %s) AS %s SEMI JOIN (SELECT %s AS @join_key FROM %s) ON %s = @join_key",
		previous, condition, p.previous.Alias, key, entities, p.entityID))
}

// selectUnindexedIDs returns a SELECT of the ids of previous that the index lacks, whose rows may match too.
// The limit skips that scan unless the counts or a sample show that there are any.
func (p *changesPlan) selectUnindexedIDs() string {
	const sampleSize = 20_000
	ids := sqltext.Format("SELECT %s AS @key FROM %s", p.id, p.previous.From())
	isIndexed := sqltext.Format("%s(@index, CAST(@key AS VARCHAR))", p.KernelName("has_id"))
	// The sample has the ids whose hashes are multiples of a power of two.
	sizes := p.AddMaterializedCTE("sizes", `SELECT @index, %s(@index) >= @count AS @fits, (1::UBIGINT << CAST(floor(log2(greatest(CAST(@count AS DOUBLE) / %d, 1))) AS UBIGINT)) - 1::UBIGINT AS @mask
		FROM %s, (SELECT count(*) AS @count FROM %s)`, p.KernelName("count_rows"), sampleSize, p.opened, p.previous.From())
	return sqltext.Format(`SELECT @key FROM (%[1]s LIMIT (SELECT CASE WHEN bool_and(CASE WHEN hash(@key) & @mask = 0 THEN %[2]s ELSE true END AND @fits) IS NOT FALSE THEN 0 END FROM (%[1]s), %[3]s)), %[3]s
		WHERE NOT %[2]s`, ids, isIndexed, sizes)
}

// listReservedInputs returns reservedIDsInput and entityIDsInput for the current rows. See entityid.SelectReserved for the first.
func (p *changesPlan) listReservedInputs(rows matchRelation) []query.JobInput {
	encode := func(ids string) string {
		return selectIDs(sqltext.Format("@key"), sqltext.Format("(SELECT NULL::BIGINT AS @n, @key FROM (%s) WHERE @key IS NOT NULL)",
			p.selectTypedIDs(sqltext.Format("@stored"), sqltext.Format("(%s) AS @ids(@stored)", ids))))
	}
	both := sqltext.Format("(SELECT %s AS @member, %s AS @entity FROM %s)", p.id, p.entityID, p.previous.From())
	isNumeric := sqltext.Format("regexp_matches(typeof(@member), '^(\\w*INT\\w*|DECIMAL.*|DOUBLE|BIGNUM)$')")
	return []query.JobInput{
		{Name: reservedIDsInput, Rows: encode(sqltext.Format(`SELECT unnest(list_value(max(@member), max(@entity))) FROM %[1]s WHERE %[2]s UNION ALL
			SELECT unnest(list_value(@member, @entity)) FROM %[1]s WHERE NOT %[2]s AND CASE WHEN typeof(@member) = 'UUID' THEN @member <> @entity
			ELSE prefix(typeof(@member), 'STRUCT') OR contains(CAST(@member AS VARCHAR) || CAST(@entity AS VARCHAR), '#') END`, both, isNumeric))},
		{Name: entityIDsInput, Rows: encode(sqltext.Format("SELECT DISTINCT @entity FROM %s SEMI JOIN (SELECT %s AS @own FROM %s) ON @entity = cast_to_type(@own, @entity)", both, rows.id, rows.From))},
	}
}
