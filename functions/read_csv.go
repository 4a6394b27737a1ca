package functions

import (
	"errors"
	"math"
	"slices"
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/engine/delimited"
	"kinjoin/engine/errcode"
	"kinjoin/engine/textfile"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "read_csv",
		Topic: topicText,
		Doc: "Reads CSV files, with every column as `VARCHAR` so that the leading zero of `04524` is preserved. " +
			"It detects the delimiter, and skips title lines above the header and empty rows. An empty cell is NULL.",
		Example: "COPY (SELECT '04524' AS zip, 3 AS floors) TO 'zips.csv';\nFROM kin.read_csv('zips.csv', types := {'floors': 'INTEGER'})",
		Params: []call.Param{
			pathParam,
			encodingParam,
			columnTypesParam,
			{Name: "delimiter", Default: call.Null, Doc: "The field separator. By default it is detected among comma, semicolon, tab and `|`."},
			{Name: "quote", Default: `"`, Doc: "The quote character; `''` disables quoting."},
			{Name: "escape", Default: call.Null, Doc: "The character that escapes a quote in a quoted field. By default a quote, or a backslash if only that parses."},
			{Name: "skip", Default: call.Null, Doc: "The number of lines above the header. By default it is detected."},
			headerParam,
			{Name: "null_padding", Default: false, Doc: "Whether missing fields at the end of a row are read as NULL."},
			summaryRowsParam,
		},
		Plan:   planReadCSV,
		Source: bindCSVSource,
	})
}

func planReadCSV(q *query.Builder) string {
	_, sniffed, err := sniffCSV(q.Args, q.Session)
	if err != nil {
		q.Fail(errcode.WithDefault(errcode.InvalidInput, err))
		return ""
	}
	return selectTypedColumns(q, sniffed.Columns.Names)
}

func sniffCSV(args *call.Args, session *binding.Session) (textfile.Files, *delimited.Files, error) {
	files, err := findFiles(args, session)
	options := delimited.Options{
		Encoding: files.Encoding, Delimiter: readCSVCharacter(args, "delimiter"), Escape: readCSVCharacter(args, "escape"),
		Header: readHeaderOptions(args), NullPadding: args.Bool("null_padding"),
	}
	if args.Text("quote") != "" {
		options.Quote = byte(readCSVCharacter(args, "quote"))
	}
	if args.IsSet("skip") {
		options.Skip = int(args.Int("skip", 0, math.MaxInt32))
	}
	if options.Delimiter == int(options.Quote) {
		args.Failf("delimiter and quote must differ")
	}
	if err = errors.Join(err, args.Err()); err != nil {
		return files, nil, err
	}
	if err = checkRereadable(files.Paths); err != nil {
		return files, nil, err
	}
	sniffed, err := delimited.SniffFiles(files, options)
	return files, sniffed, err
}

func readCSVCharacter(args *call.Args, name string) int {
	text := strings.ReplaceAll(args.Text(name), `\t`, "\t")
	if len(text) == 1 && !strings.ContainsAny(text, "\r\n\x00") {
		return int(text[0])
	}
	if args.IsSet(name) {
		args.Reject(name, "one ASCII character")
	}
	return delimited.AutoDetect
}

func bindCSVSource(args *call.Args, session *binding.Session) (*binding.Table, error) {
	files, bound, err := sniffCSV(args, session)
	if err != nil {
		return nil, err
	}
	table := &binding.Table{Columns: makeTextFields(bound.Columns.Names), Open: func([]bool) (*binding.Scan, error) {
		// A prepared statement must read the files that exist when it is executed.
		files, sniffed, err := sniffCSV(args, session)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(sniffed.Columns.Names, bound.Columns.Names) {
			return nil, newChangedColumnsError(files.Paths[0])
		}
		return scanFiles(session, files, sniffed, writeCSVColumn), nil
	}}
	table.EstimatedRows, err = estimateRows(session, files)
	return table, err
}

func writeCSVColumn(out *binding.Output, rows []int, batch *delimited.Batch, column, firstRow int) {
	for _, row := range rows {
		if value := batch.Value(firstRow+row, column); value == "" {
			out.SetNull(row)
		} else {
			out.SetText(row, value)
		}
	}
}
