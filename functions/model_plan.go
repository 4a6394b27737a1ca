package functions

import (
	"slices"
	"strings"

	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
)

// The names of the inputs of a matching job. rightPrefix is prepended to the first two for right_table.
const (
	columnsInput  = "columns"  // the compared columns as VARCHAR, with their names and original SQL types
	idsInput      = "ids"      // see [selectIDs]
	ruleKeysInput = "keys"     // block_on, source_key, each must_agree and each same_if, for both relations
	labelsInput   = "labels"   // left_id, right_id and is_match
	settingsInput = "settings" // the rows of a stored model
)

// rightPrefix starts the name of each parameter and job input that belongs to right_table.
const rightPrefix = "right_"

// matchRelation is one numbered relation of a matching function, with the SQL of the values stored beside its rows.
type matchRelation struct {
	query.NumberedRows
	id             string // empty if the relation has no id
	compared, keys []string
}

// planMatchInputs validates the options, numbers the relations of s, and returns the left one and the job's inputs.
func planMatchInputs(s *pairSides) (left matchRelation, inputs []query.JobInput) {
	q := s.builder
	checkModelOptions(q.Args)
	left = numberMatchRelation(q, s.left, "", s.allowsRescan)
	s.leftRows, s.rightRows = left.NumberedRows, left.NumberedRows
	inputs = left.listJobInputs("")
	keySides := pairSides{builder: q, right: s.right, leftRows: query.NumberedRows{From: left.From, Values: left.keys}}
	right := left
	if s.right != nil {
		right = numberMatchRelation(q, s.right, rightPrefix, s.allowsRescan)
		s.rightRows, keySides.rightRows = right.NumberedRows, query.NumberedRows{From: right.From, Values: right.keys}
		inputs = append(inputs, right.listJobInputs(rightPrefix)...)
	}
	if len(left.keys) > 0 {
		inputs = append(inputs, keySides.newStackedInput(ruleKeysInput))
	}
	if q.IsSet("labels") {
		inputs = append(inputs, query.JobInput{Name: labelsInput, Rows: selectLabels(q, left, right)})
	}
	if q.IsSet("model") {
		inputs = append(inputs, query.JobInput{Name: settingsInput, Rows: sqltext.Format("SELECT NULL::BIGINT, %s FROM %s",
			castToText(requireColumn("column_name"), requireColumn("setting"), requireColumn("item"), requireColumn("value")),
			q.BindRelation("model").From())})
	}
	return left, appendAliasesInput(q, inputs)
}

// parseLabel returns an expression for the text of the column is_match, which the caller must select as @label, and one
// that converts a non-empty @label to a BOOLEAN. That rejects a number other than 0 or 1.
func parseLabel(q *query.Builder) (labelText, isMatch string) {
	return sqltext.Format("lower(trim(%s))", castToText(requireColumn("is_match"))),
		sqltext.Format("CASE WHEN TRY_CAST(@label AS DOUBLE) IN (0, 1) THEN CAST(@label AS DOUBLE) = 1 ELSE COALESCE(TRY_CAST(@label AS BOOLEAN), %s) END",
			q.ErrorExpr(errcode.InvalidInput, sqltext.QuoteLiteral("is_match must be true, false or NULL, but a label has "), sqltext.Format("@label")))
}

// selectLabels returns the SELECT of labelsInput. It skips a blank is_match.
func selectLabels(q *query.Builder, left, right matchRelation) string {
	labelText, isMatch := parseLabel(q)
	labels := sqltext.Format("(SELECT %s AS @left, %s AS @right, %s AS @label FROM %s)",
		requireColumn("left_id"), requireColumn("right_id"), labelText, q.BindRelation("labels").From())
	formatID := func(name string) string {
		name = sqltext.Format(name)
		return sqltext.Format("COALESCE(%s, %s)", normalizeIDText(name, name+"ID"), castToText(name))
	}
	return sqltext.Format("SELECT NULL::BIGINT, %s, %s, CAST(%s AS BIGINT) FROM %s %s %s WHERE @label <> ''",
		formatID("@left"), formatID("@right"), isMatch, labels, left.joinTypedNullID("@leftID"), right.joinTypedNullID("@rightID"))
}

// joinTypedNullID returns a JOIN clause that adds a column called name, which is a NULL of the type of the id of r.
func (r matchRelation) joinTypedNullID(name string) string {
	return sqltext.Format("LEFT JOIN (SELECT %s AS %s FROM %s WHERE false) ON true", r.id, sqltext.Format(name), r.From)
}

// numberMatchRelation numbers relation. A parameter whose name starts with prefix overrides the one without it.
func numberMatchRelation(q *query.Builder, relation *query.Relation, prefix string, allowsRescan bool) matchRelation {
	var values []string
	ruleKeys := slices.Concat([]query.Key{relation.BindKey(prefix+"block_on", "block_on"), relation.BindKey("source_key")},
		relation.BindKeys("must_agree"), relation.BindKeys("same_if"))
	for _, key := range ruleKeys {
		if len(key.Columns) > 0 {
			values = append(values, sqltext.Format("CASE WHEN NOT %s THEN %s END", key.IsNull(), key.SQL()))
		}
	}
	keysEnd := len(values)
	for _, key := range relation.BindKeys(prefix+"columns", "columns") {
		values = append(values, concatKeyParts(key))
	}
	comparedEnd := len(values)
	if id := relation.BindKey(prefix+"id", "id"); len(id.Columns) > 0 {
		values = append(values, requireNonNullID(q, relation, id))
	}
	rows := relation.NumberRows(query.NumberingOptions{Values: values, AllowsRescan: allowsRescan})
	return matchRelation{
		NumberedRows: rows, keys: rows.Values[:keysEnd], compared: rows.Values[keysEnd:comparedEnd], id: strings.Join(rows.Values[comparedEnd:], ""),
	}
}

// listJobInputs returns columnsInput and, if r has an id, idsInput, with prefix before their names.
// Without the option columns, columnsInput has every column of r.
func (r matchRelation) listJobInputs(prefix string) []query.JobInput {
	columns := query.JobInput{Name: prefix + columnsInput}
	if len(r.compared) > 0 {
		columns.Rows, columns.Schema = selectAsText(r.From, r.compared), r.selectColumns(strings.Join(r.compared, ", "))
	} else {
		columns.Rows = sqltext.Format("SELECT @n, CAST(COLUMNS(@all.* EXCLUDE (@n)) AS VARCHAR) FROM %s AS @all", r.Subquery())
		columns.Schema = r.selectColumns(r.SelectList())
	}
	if r.id == "" {
		return []query.JobInput{columns}
	}
	return []query.JobInput{columns, {Name: prefix + idsInput, Rows: selectIDs(r.id, r.From)}}
}

func (r matchRelation) selectColumns(selectList string) string {
	return "SELECT " + selectList + " FROM " + r.From
}
