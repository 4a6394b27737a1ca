package functions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/logs"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "read_logs",
		Topic: topicText,
		Doc: "Reads log files as `file`, `line_number`, typed fields, `line` and `parse_error`. " +
			"A line that cannot be matched, cast or decoded is kept, with the reason in `parse_error`. " +
			"In a multi-line record, `line` is the first and `continuation` holds the rest.",
		Example: "COPY (VALUES ('2024-03-01 09:00:00 ERROR [main] shop.Cart - No stock')) TO 'app.log' (HEADER false);\n" +
			"FROM kin.read_logs('app.log', format := 'log4j')",
		Params: slices.Concat([]call.Param{
			pathParam,
			{Name: "format", Default: call.Null, Doc: "`'common'`, `'combined'`, `'nginx'`, `'apache'`, `'apache_error'`, `'syslog'`, `'log4j'`, `'json'` or `'logfmt'`."},
			{Name: "pattern", Default: call.Null, Doc: "Instead of a format, a pattern with a group for each field. With neither, lines have no fields."},
			encodingParam,
			{Name: "record_start", Default: call.Null, Doc: "A pattern that only the first line of a record matches. `'log4j'` has its own."},
		}, fieldParams, []call.Param{
			{Name: "layout", Default: call.Null, Doc: "For `'nginx'`, `'apache'` and `'log4j'`: the `log_format`, `LogFormat` or conversion pattern, as in the configuration file."},
		}),
		Plan:   planReadLogs,
		Source: bindLogSource,
	})
}

// These are the indexes of the columns of the scan. The fields start at logFields.
const (
	logFile = iota
	logLineNumber
	logLine
	logContinuation
	logError
	logFields
)

var logColumns = []string{"file", "line_number", "line", "continuation", "parse_error"}

func planReadLogs(q *query.Builder) string {
	if logs.IsStructured(q.Text("format")) {
		if err := sampleLogKeys(q.Args, q.Session); err != nil {
			q.Fail(errcode.WithDefault(errcode.InvalidInput, err))
			return ""
		}
	}
	schema, casts, err := readLineSpec(q.Args, q.Session, logColumns...).buildSchema()
	if err != nil {
		return ""
	}
	fields, parseError := formatFieldList(schema, casts, "parse_error", formatLogFieldName)
	if fields += ", line"; schema.IsMultiline() {
		fields += ", continuation"
	}
	return fmt.Sprintf("SELECT file, line_number%s, %s AS parse_error FROM %s", fields, parseError, q.SourceCall())
}

// sampledKeysArgument passes the keys that the plan sampled to the source, because a growing file could give a second
// sample other keys.
const sampledKeysArgument = "sampled_keys"

// sampleLogKeys reads the start of the files of a structured format, and adds their keys to args.
func sampleLogKeys(args *call.Args, session *binding.Session) error {
	files, err := findFiles(args, session)
	if err != nil {
		return err
	}
	options, firstPath := readLogOptions(args, session), files.Paths[0]
	if files.Paths = slices.DeleteFunc(files.Paths, isPipe); len(files.Paths) == 0 && options.Names == nil && options.TypedNames == nil {
		return fmt.Errorf("'%s' can be read only once, so its keys cannot be sampled; list them in names or types", firstPath)
	}
	keys, err := logs.SampleKeys(files, options)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(keys)
	args.SetDerived(sampledKeysArgument, string(encoded))
	return err
}

func formatLogFieldName(i int) string { return sqltext.Format("@field_%d", i) }

var sqlTypesByKind = map[logs.Kind]binding.Type{
	logs.Text: binding.Varchar, logs.Integer: binding.Integer, logs.BigInt: binding.BigInt, logs.Double: binding.Double, logs.Boolean: binding.Boolean,
	logs.Date: binding.Date, logs.Timestamp: binding.Timestamp, logs.TimestampTZ: binding.TimestampTZ, logs.Time: binding.Time,
}

func bindLogSource(args *call.Args, session *binding.Session) (*binding.Table, error) {
	schema, _, err := readLineSpec(args, session, logColumns...).buildSchema()
	if err != nil {
		return nil, err
	}
	files, err := findFiles(args, session)
	if err != nil {
		return nil, err
	}
	table := &binding.Table{Open: func([]bool) (*binding.Scan, error) {
		// A prepared statement must read the files that exist when it is executed.
		files, err := findFiles(args, session)
		if err != nil {
			return nil, err
		}
		timelines := &logs.Timelines{Files: files, CanReread: func(path string) bool { return !isPipe(path) }, ReadSamples: readFileSamples}
		format := logs.FileFormat{Schema: schema, Encoding: files.Encoding, GetModTime: getModTime, Timelines: timelines}
		return scanFiles(session, files, format, writeLogColumn), nil
	}}
	for _, name := range logColumns {
		table.Columns = append(table.Columns, binding.Field{Name: name, Type: binding.Varchar})
	}
	table.Columns[logLineNumber].Type = binding.BigInt
	for i, field := range schema.Fields {
		table.Columns = append(table.Columns, binding.Field{Name: formatLogFieldName(i), Type: sqlTypesByKind[field.Kind]})
	}
	table.EstimatedRows, err = estimateRows(session, files)
	return table, err
}

func writeLogColumn(out *binding.Output, rows []int, batch *logs.Batch, column, firstRow int) {
	switch column {
	case logFile:
		out.FillText(len(rows), strings.ToValidUTF8(batch.File, "\uFFFD"))
	case logLineNumber:
		copy(binding.MutableValues[int64](out), batch.LineNumbers[firstRow:])
	case logLine:
		for _, row := range rows {
			out.SetText(row, batch.FirstLines[firstRow+row])
		}
	case logContinuation:
		for _, row := range rows {
			if rest := batch.Continuations[firstRow+row]; rest == "" {
				out.SetNull(row)
			} else {
				out.SetText(row, rest[1:])
			}
		}
	case logError:
		writeTexts(out, rows, batch.Errors[firstRow:])
	default:
		switch field := column - logFields; batch.Fields[field].Kind {
		case logs.Text:
			writeTextField(out, rows, batch.Table, field, firstRow)
		case logs.Integer, logs.Date:
			writeNumberField[int32](out, rows, batch.Table, field, firstRow)
		case logs.Boolean:
			writeNumberField[int8](out, rows, batch.Table, field, firstRow)
		default:
			writeNumberField[int64](out, rows, batch.Table, field, firstRow)
		}
	}
}
