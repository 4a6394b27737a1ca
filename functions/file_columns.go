package functions

import (
	"fmt"
	"slices"
	"strings"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/header"
)

// This file implements what read_csv, read_json and read_xlsx share: named columns of text.

var (
	columnTypesParam = call.Param{Name: "types", Default: call.Null, Doc: "SQL types, as `{'age': 'INTEGER'}` or as a list with one for each column."}
	headerParam      = call.Param{Name: "header", Default: call.Null, Doc: "If false, the first row is data and the columns are `column0` and so on. By default the first row names the columns, and it is an error if that row looks like data."}
	summaryRowsParam = call.Param{Name: "summary_rows", Default: "error", Doc: "What to do with a row of totals, or a row of units below the header: `'error'`, `'skip'` or `'keep'`."}
)

func readHeaderOptions(args *call.Args) header.Options {
	policies := map[string]header.SummaryPolicy{"error": header.RejectSummary, "skip": header.SkipSummary, "keep": header.KeepSummary}
	return header.Options{
		IsAbsent: args.IsSet("header") && !args.Bool("header"), IsFirstRow: args.IsSet("skip"), IsExplicit: args.IsSet("header"),
		SummaryRows: policies[args.Choice("summary_rows", "error", "skip", "keep")],
	}
}

// checkRereadable returns an error if paths is empty or has a pipe, because the header is read in a separate pass.
func checkRereadable(paths []string) error {
	if len(paths) == 0 {
		return newNoPathError()
	}
	if index := slices.IndexFunc(paths, isPipe); index >= 0 {
		return errcode.Errorf(errcode.InvalidInput, "'%s' can be read only once, and its column names are needed first; save it to a file", paths[index])
	}
	return nil
}

// selectTypedColumns returns a query over the function's source that applies the option types to its columns.
func selectTypedColumns(q *query.Builder, names []string) string {
	columns := make([]string, len(names))
	for i, sqlType := range readTypes(q.Args, names) {
		if columns[i] = sqltext.QuoteIdentifier(names[i]); sqlType != "" {
			columns[i] = castTextColumn(q, names[i], sqlType) + " AS " + columns[i]
		}
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + q.SourceCall()
}

func castTextColumn(q *query.Builder, name, sqlType string) string {
	column := sqltext.QuoteIdentifier(name)
	lossReason := detectLossyCast(column, sqlType)
	failure := q.ErrorExpr(errcode.InvalidInput, sqltext.QuoteLiteral("in the column "+name+", '"), column, sqltext.QuoteLiteral("' "), lossReason)
	return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s ELSE CAST(%s AS %s) END", lossReason, failure, column, sqlType)
}

func makeTextFields(names []string) (fields []binding.Field) {
	for _, name := range names {
		fields = append(fields, binding.Field{Name: name, Type: binding.Varchar})
	}
	return fields
}

func newChangedColumnsError(path string) error {
	return errcode.Errorf(errcode.InvalidInput, "the columns of '%s' have changed since the statement was prepared", path)
}
