package functions

import (
	"math"
	"slices"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
)

// This file holds the code that all functions that return pairs share. Their job returns pairs of row numbers,
// which are joined to the input rows to form the structs l and r.

var (
	sourceParam     = call.Param{Name: "source", Doc: "The relation to read."}
	leftTableParam  = call.Param{Name: "left_table", Doc: "The left relation."}
	rightTableParam = call.Param{Name: "right_table", Doc: "The right relation."}

	howParam = call.Param{Name: "how", Default: "inner",
		Doc: "`'left'` adds the unmatched left rows, with NULL for `r`; `'anti'` returns only those."}
	idParam = call.Param{Name: "id", Default: call.Null,
		Doc: "A unique key. With it, `l` is the row with the smaller id rather than the earlier row."}
	keepParam = call.Param{Name: "keep", Default: call.Null,
		Doc: "The columns to include in `l` and `r`; all by default. Listing only a few is faster on a wide table."}
	rightKeepParam = call.Param{Name: "right_keep", Default: call.Null,
		Doc: "The columns to include in `r`, if they differ from `keep`."}
	maxPairsParam = call.Param{Name: "max_pairs", Default: 1_000_000_000,
		Doc: "The maximum number of pairs. More are an error."}
)

// readHow returns the option how, or "inner" if the function has no such option.
func readHow(args *call.Args) string {
	if !args.IsSet("how") {
		return "inner"
	}
	return args.Choice("how", "inner", "left", "anti")
}

func readMaxPairs(args *call.Args) int64 { return args.Int("max_pairs", 0, math.MaxInt64) }

// pairSides holds the one or two relations whose rows a function pairs.
type pairSides struct {
	builder     *query.Builder
	left, right *query.Relation // right is nil in a self-join

	leftRows, rightRows query.NumberedRows // set by numberRows
	// allowsRescan is query.NumberingOptions.AllowsRescan for [planMatchInputs].
	allowsRescan bool
}

// bindSides binds source or left_table, and right_table if it is set.
func bindSides(q *query.Builder) *pairSides {
	s := &pairSides{builder: q}
	if q.IsSet("source") {
		s.left = q.BindRelation("source")
	} else {
		s.left = q.BindRelation("left_table")
	}
	if q.IsSet("right_table") {
		s.right = q.BindRelation("right_table")
	}
	return s
}

// numberRows numbers the rows of both sides, and adds leftValues and rightValues to them. It applies the options
// id, right_id, keep and right_keep.
func (s *pairSides) numberRows(leftValues, rightValues []string) {
	keep := s.builder.TextList("keep")
	s.leftRows = s.left.NumberRows(query.NumberingOptions{ID: s.left.BindKey("id"), Keep: keep, Values: leftValues, AllowsRescan: true})
	s.rightRows = s.leftRows
	if s.right == nil {
		return
	}
	if s.builder.IsSet("right_keep") {
		keep = s.builder.TextList("right_keep")
	}
	s.rightRows = s.right.NumberRows(query.NumberingOptions{ID: s.right.BindKey("right_id"), Keep: keep, Values: rightValues, AllowsRescan: true})
}

// newPairColumns returns the result columns of a job that returns pairs: the left row number, the right row number,
// which is NULL for an unmatched left row, and measures.
func newPairColumns(measures ...binding.Field) []binding.Field {
	return slices.Concat([]binding.Field{
		{Name: sqltext.ReservedPrefix + "left", Type: binding.BigInt},
		{Name: sqltext.ReservedPrefix + "right", Type: binding.BigInt},
	}, measures)
}

// selectPairs returns a SELECT of l, r and the measures from a job whose result has [newPairColumns].
func (s *pairSides) selectPairs(jobRef query.JobRef) string {
	handle, jobInRow := jobRef.SelectHandle()
	selectReferencedRows := func(side int, numbered query.NumberedRows) string {
		return sqltext.Format("(SELECT * EXCLUDE (@handle) REPLACE (%s AS @n) FROM (SELECT *, %s FROM %s) WHERE %s)",
			jobInRow.JoinKey(sqltext.Format("@n")), handle, numbered.Subquery(), jobInRow.ReferencesRow(side, sqltext.Format("@n")))
	}
	// Rows are packed into structs after an inner join, because DuckDB joins plain columns much faster than structs.
	join, rightRows, r := "JOIN", selectReferencedRows(1, s.rightRows), packRow("@r")
	if readHow(s.builder.Args) != "inner" {
		join, rightRows, r = "LEFT JOIN", sqltext.Format("(SELECT @n, %s AS @row FROM %s AS @r)", r, rightRows), sqltext.Format("@r.@row")
	}
	// DuckDB uses a perfect hash join only if the keys in its condition are plain columns.
	pairs := sqltext.Format("(SELECT * EXCLUDE (@handle) REPLACE (%s AS @left, %s AS @right) FROM (SELECT *, %s FROM %s))",
		jobInRow.JoinKey(sqltext.Format("@left")), jobInRow.JoinKey(sqltext.Format("@right")), handle, jobRef.AddResultCTE())
	return sqltext.Format(`SELECT %s AS l, %s AS r, @pair.* EXCLUDE (@left, @right) FROM %s AS @pair
		JOIN %s AS @l ON @l.@n = @pair.@left %s %s AS @r ON @r.@n = @pair.@right`,
		packRow("@l"), r, pairs, selectReferencedRows(0, s.leftRows), join, rightRows)
}

// packRow returns an expression that packs a row of [query.NumberedRows.Subquery], which has the given alias, into a
// struct.
func packRow(alias string) string {
	return sqltext.Format("struct_pack(*COLUMNS(%s.* EXCLUDE (@n)))", sqltext.Format(alias))
}

// forEachConsecutiveRange calls read for each maximal range positions[lo:hi] of consecutive values, which starts at
// first.
func forEachConsecutiveRange(positions []int64, read func(first int64, lo, hi int) error) error {
	for lo, hi := 0, 1; lo < len(positions); hi++ {
		if hi == len(positions) || positions[hi] != positions[hi-1]+1 {
			if err := read(positions[lo], lo, hi); err != nil {
				return err
			}
			lo = hi
		}
	}
	return nil
}
