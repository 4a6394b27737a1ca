package functions

import (
	"cmp"
	"slices"
	"strconv"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/index"
	"kinjoin/engine/work"
)

func init() {
	scores := binding.StructOf(matchMeasures...)
	catalog.Register(catalog.Function{
		Name:  "search_index",
		Topic: topicEntities,
		Doc: "Looks up each row of `queries` in an indexed table, in milliseconds. Returns `l` (the query), `r` (the row of `source`), `probability`, " +
			"`rank` (from 1) and `evidence`, as `link` does. A query may lack columns. Rows are scored as they are now, and a deleted one is never returned.",
		Example: createPeopleIndex + `WITH signup AS (SELECT first_name, upper(last_name) AS last_name, birth_date, street FROM people WHERE id = 7)
SELECT rank, r.id, r.first_name, r.last_name FROM kin.search_index('signup', 'people', 'people_index', 'id')`,
		Params: []call.Param{
			{Name: "queries", Doc: "The rows to look up. Their columns are paired with those of `source` by name."},
			{Name: "source", Doc: "The relation that was indexed. A table or a Parquet file is fastest, above all in order of `id`."},
			indexParam, indexIDParam,
			{Name: "top_k", Default: 5, Doc: "The maximum number of matches of each query, at most " + strconv.Itoa(index.MaxTopK) + "."},
			minProbabilityParam,
			{Name: index.ExtraColumnsOption, Default: "auto", Doc: "What to do with a column of `queries` that pairs with none of the index: `'error'`, or `'ignore'`, " +
				"which lists it in `evidence` with a NULL `level`. `'auto'` ignores it unless its name is a typo of a compared column that `queries` lacks."},
		},
		Plan: planSearchIndex,
		Kernels: listIndexKernels(
			newIndexKernel("find_matches", []binding.Type{textRowType, binding.BigInt, binding.Double, binding.BigInt, binding.Varchar}, binding.ListOf(binding.StructOf(
				binding.Field{Name: "id", Type: binding.Varchar}, binding.Field{Name: "record_hash", Type: binding.UBigInt}, binding.Field{Name: "scores", Type: scores})), runFindMatches),
			newIndexKernel("score_changed", []binding.Type{textRowType, textRowType, binding.UBigInt}, scores, runScoreChanged)),
	})
}

func planSearchIndex(q *query.Builder) string {
	queries, source := q.BindRelation("queries"), q.BindLargeRelation("source")
	topK, minProbability, id := q.Int("top_k", 1, index.MaxTopK), q.Float("min_probability", 0, 1), source.BindKey("id").SQL()
	threshold := sqltext.Format("CAST(%v AS DOUBLE)", float64((&model.Input{MinProbability: minProbability}).GetThreshold()))
	extraColumns := sqltext.QuoteLiteral(q.Choice(index.ExtraColumnsOption, "auto", "error", "ignore"))
	opened, packedRow := planOpenIndex(q, "index", source), sqltext.Format("struct_pack(*COLUMNS(*))")
	// A match with a NULL id marks a truncated list. It joins an arbitrary row, and is ranked last.
	matches := q.AddMaterializedCTE("matches", `SELECT @n, @l, @query, @index, @match, @id AS @any_id, @match IS NOT NULL AND @match.id IS NULL AS @is_truncation,
		CASE WHEN @is_truncation THEN @id ELSE TRY(cast_to_type(@match.id, @id)) END AS @key FROM (
		SELECT *, unnest(%s(@index, @query, %d, %s, @count, %s)) AS @match FROM (SELECT row_number() OVER () AS @n, %s AS @l, %s AS @query FROM %s), %s,
		(SELECT count(*) AS @count FROM %s))`,
		q.KernelName("find_matches"), topK, threshold, extraColumns, packedRow, selectTextRow(), queries.From(), opened, source.From())
	condition, key := query.LookUp(id, matches)
	incompleteError := q.ErrorExpr(errcode.InvalidInput, sqltext.QuoteLiteral("so many matches of a query have been deleted or changed since they were indexed "+
		"that they may hide others; append the new and changed rows with base_index or, if the index has them, build it again"))
	return sqltext.Format(`SELECT @l AS l, @r AS r, @scores.probability, @rank AS rank, @scores.evidence FROM (
		SELECT @n, @l, @r, @scores, @is_truncation, row_number() OVER (PARTITION BY @n ORDER BY @is_truncation ASC, @scores.score DESC, @id ASC) AS @rank FROM (
			SELECT @n, @l, @r, @id, @is_truncation, COALESCE(%s(@index, @query, @row, @match.record_hash), @match.scores) AS @scores
			FROM (SELECT %s AS @id, %s AS @r, %s AS @row FROM %s WHERE %s) JOIN (SELECT *, COALESCE(%s, CASE WHEN @match IS NULL THEN @any_id END) AS @join_key FROM %s) ON @id = @join_key)
		WHERE @is_truncation OR @scores.score >= %s) WHERE CASE WHEN @rank > %d THEN false WHEN @is_truncation THEN %s ELSE true END ORDER BY @n ASC, @rank ASC`,
		q.KernelName("score_changed"), id, packedRow, selectTextRow(), source.From(), condition, key, matches, threshold, topK, incompleteError)
}

// normalizeQueries returns the search for some results of [selectTextRow], and their records.
func (x *openIndex) normalizeQueries(run *work.Run, lists *binding.Vector, rows []int) (search *index.Search, queries []index.Record, err error) {
	columns, err := readTextRows(lists, rows)
	if err != nil {
		return nil, nil, err
	}
	x.mutex.Lock()
	if x.search == nil {
		x.search, err = x.NewSearch(columns)
	}
	search = x.search
	if x.mutex.Unlock(); err != nil {
		return nil, nil, err
	}
	queries, err = search.Normalize(run, columns)
	return search, queries, err
}

// checkExtraColumns applies policy, the value of the option extra_columns.
func checkExtraColumns(search *index.Search, policy string) error {
	switch policy {
	case "auto":
		return search.RejectMisspelledColumns()
	case "error":
		return search.RejectExtraColumns()
	}
	return nil
}

func runFindMatches(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	results := make([][]index.Match, len(in.Rows))
	if topK := binding.Values[int64](in.Args[2])[in.Rows[0]]; !x.IsEmpty() {
		search, queries, err := x.normalizeQueries(run, in.Args[1], in.Rows)
		if err == nil {
			err = checkExtraColumns(search, in.Args[5].Text(in.Rows[0]))
		}
		if err == nil {
			minLogOdds, rowCount := binding.Values[float64](in.Args[3])[in.Rows[0]], binding.Values[int64](in.Args[4])[in.Rows[0]]
			results, err = search.FindMatches(run, queries, int(max(1, min(topK, index.MaxTopK))), float32(minLogOdds), int(rowCount))
		}
		if err != nil {
			return err
		}
	}
	// DuckDB would scan the whole table for a join with no keys, so a batch without a match gets a NULL, for which the plan substitutes a key.
	needsPlaceholder := !slices.ContainsFunc(results, func(matches []index.Match) bool { return len(matches) > 0 })
	for i, matches := range results {
		if i == 0 && needsPlaceholder {
			items, start := out.SetList(in.Rows[i], 1)
			items.SetNull(start)
			continue
		}
		items, start := out.SetList(in.Rows[i], len(matches))
		for j, match := range matches {
			if match.IsTruncation {
				items.Field(0).SetNull(start + j)
				items.Field(1).SetNull(start + j)
			} else {
				items.Field(0).SetText(start+j, match.ID)
				binding.MutableValues[uint64](items.Field(1))[start+j] = match.RecordHash
			}
			writeMatchMeasures(items.Field(2), 0, start+j, match.LogOdds, match.Terms)
		}
	}
	return nil
}

// runScoreChanged scores each query against the current values of its match, or gives NULL if those are the indexed ones.
func runScoreChanged(run *work.Run, x *openIndex, in *binding.Batch, out *binding.Output) error {
	if x.IsEmpty() {
		return errMalformedRows
	}
	records, err := x.normalizeRows(run, in.Args[2], in.Rows)
	if err != nil {
		return err
	}
	var changedRows []int
	hashes, position := binding.Values[uint64](in.Args[3]), -1
	records = slices.DeleteFunc(records, func(record index.Record) bool {
		position++
		row := in.Rows[position]
		if record.Hash() == hashes[row] {
			out.SetNull(row)
			return true
		}
		changedRows = append(changedRows, row)
		return false
	})
	if len(changedRows) == 0 {
		return nil
	}
	search, queries, err := x.normalizeQueries(run, in.Args[1], changedRows)
	for i := 0; i < len(changedRows) && err == nil; i++ {
		match, scoreErr := search.ScorePair(run, queries[i], records[i])
		writeMatchMeasures(out, 0, changedRows[i], match.LogOdds, match.Terms)
		err = cmp.Or(err, scoreErr)
	}
	return err
}
