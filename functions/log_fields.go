package functions

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/extract"
	"kinjoin/engine/logs"
)

// fieldParams are the options that parse and read_logs share.
var fieldParams = []call.Param{
	{Name: "names", Default: call.Null, Doc: "A name for each group. By default the pattern's own, or `group_1` and so on. For JSON and logfmt files, the keys to read."},
	{Name: "types", Default: call.Null, Doc: "SQL types, as `{'status': 'INTEGER'}` or as a list with one for each group. Other fields are `VARCHAR`."},
	{Name: "timestamp_format", Default: call.Null, Doc: "The format of dates and times, such as `'%d/%m/%Y %H:%M'` or `'dd/MM/yyyy HH:mm'`. ISO, access log and syslog timestamps need no format."},
	{Name: "timezone", Default: call.Null, Doc: "The time zone of timestamps that have no offset, such as `'Asia/Seoul'`."},
	{Name: "year", Default: call.Null, Doc: "The year of timestamps that have none; a file starts in it, and may continue into later ones. " +
		"By default the latest year that does not put them in the future, or after the last modification of their file."},
}

// lineSpec holds every setting that determines how a line is parsed into fields.
type lineSpec struct {
	logs.Options
	Types []string // the SQL type of each field; "" keeps the default type
}

// nativeKinds maps the SQL types that the engine parses itself. DuckDB casts fields of other types from VARCHAR.
var nativeKinds = map[string]logs.Kind{
	"VARCHAR": logs.Text, "TEXT": logs.Text, "STRING": logs.Text,
	"INTEGER": logs.Integer, "INT": logs.Integer, "INT4": logs.Integer, "BIGINT": logs.BigInt, "INT8": logs.BigInt, "LONG": logs.BigInt,
	"DATE": logs.Date, "TIMESTAMP": logs.Timestamp, "DATETIME": logs.Timestamp, "TIMESTAMP WITHOUT TIME ZONE": logs.Timestamp,
	"TIMESTAMPTZ": logs.TimestampTZ, "TIMESTAMP WITH TIME ZONE": logs.TimestampTZ,
}

// buildSchema returns the schema of spec and, for each field, the SQL type that DuckDB must cast it to, or "".
func (spec lineSpec) buildSchema() (schema *logs.Schema, casts []string, err error) {
	if schema, err = logs.NewSchema(spec.Options); err != nil {
		return nil, nil, err
	}
	casts = make([]string, len(schema.Fields))
	for i, name := range spec.Types[:min(len(spec.Types), len(casts))] {
		kind, isNative := nativeKinds[strings.ToUpper(name)]
		if name != "" {
			schema.Fields[i].Kind = kind
		}
		if !isNative {
			casts[i] = name
		}
	}
	return schema, casts, nil
}

func readLogOptions(args *call.Args, session *binding.Session) logs.Options {
	options := logs.Options{
		Format: args.Text("format"), Layout: args.Text("layout"), Pattern: args.Text("pattern"), RecordStart: args.Text("record_start"),
		TimestampFormat: args.Text("timestamp_format"), Timezone: args.Text("timezone"),
		SessionZone: session.Setting("TimeZone"), Year: int(args.Int("year", 1, 9999)),
		Today: time.Now().UTC().Truncate(24 * time.Hour),
	}
	if args.IsSet("names") {
		options.Names = args.TextList("names")
	}
	if types, byName := args.Value("types").(map[string]any); byName {
		options.TypedNames = slices.Sorted(maps.Keys(types))
	}
	if args.IsSet(sampledKeysArgument) {
		if err := json.Unmarshal([]byte(args.Text(sampledKeysArgument)), &options.SampledKeys); err != nil {
			args.Fail(err)
		}
	}
	return options
}

// readLineSpec reads the options. reservedNames are the other columns of the result, which no field may be named.
func readLineSpec(args *call.Args, session *binding.Session, reservedNames ...string) (spec lineSpec) {
	spec.Options = readLogOptions(args, session)
	spec.ReservedNames = reservedNames
	schema, err := logs.NewSchema(spec.Options)
	if err != nil {
		args.Fail(err)
		return spec
	}
	names := make([]string, len(schema.Fields))
	for i, field := range schema.Fields {
		names[i] = field.Name
	}
	for _, name := range reservedNames {
		if schema.Index(name) >= 0 {
			args.Failf("a field cannot be named %s, as the result has that column already; rename it in the pattern or with names", name)
		}
	}
	spec.Types = readTypes(args, names)
	if (spec.TimestampFormat != "" || spec.Timezone != "") &&
		!slices.ContainsFunc(schema.Fields, func(field logs.Field) bool { return field.Kind >= logs.Date }) &&
		!slices.ContainsFunc(spec.Types, func(name string) bool { return nativeKinds[strings.ToUpper(name)] >= logs.Date }) {
		if ts := schema.Index("ts"); ts >= 0 && spec.Types[ts] == "" {
			if spec.Types[ts] = "TIMESTAMP"; spec.Timezone != "" {
				spec.Types[ts] = "TIMESTAMPTZ"
			}
		} else if isEmptySample := logs.IsStructured(spec.Format) && len(spec.SampledKeys) == 0; !isEmptySample {
			args.Failf("timestamp_format and timezone need a field to apply to; name one ts, or pass types := {'its_name': 'TIMESTAMP'}")
		}
	}
	return spec
}

// formatFieldList returns the select items of the fields, each preceded by a comma, and the expression for parse_error.
// formatField returns the expression for a field as the engine parsed it.
func formatFieldList(schema *logs.Schema, casts []string, engineError string, formatField func(field int) string) (list, parseError string) {
	errorExprs := []string{engineError}
	for i, field := range schema.Fields {
		sql := formatField(i)
		if casts[i] != "" {
			text := sqltext.Format("NULLIF(%s, '')", sql)
			lossReason := detectLossyCast(text, casts[i])
			sql = fmt.Sprintf("CASE WHEN %s IS NULL THEN TRY_CAST(%s AS %s) END", lossReason, text, casts[i])
			errorExprs = append(errorExprs, sqltext.Format("CASE WHEN %s IS NULL THEN %s || substr(%s, 1, 80) || ''' ' || COALESCE(%s, %s) END",
				sql, sqltext.QuoteLiteral(field.Name+": '"), text, lossReason, sqltext.QuoteLiteral("is not a valid "+casts[i])))
		}
		list += ", " + sql + " AS " + sqltext.QuoteIdentifier(field.Name)
	}
	return list, "COALESCE(" + strings.Join(errorExprs, ", ") + ")"
}

// writeTexts writes texts[i] to rows[i] of out. It writes NULL for "".
func writeTexts(out *binding.Output, rows []int, texts []string) {
	for i, row := range rows {
		if texts[i] == "" {
			out.SetNull(row)
		} else {
			out.SetText(row, texts[i])
		}
	}
}

// writeTextField copies field of table, starting at firstRow, to the given rows of out.
func writeTextField(out *binding.Output, rows []int, table *logs.Table, field, firstRow int) {
	spans := table.Columns[field].Values[firstRow:][:len(rows)]
	out.SetSpans(rows, table.Lines[firstRow:], spans)
	for i, span := range spans {
		if span == extract.NoSpan {
			out.SetNull(rows[i])
		} else if span < 0 {
			out.SetText(rows[i], table.Text(field, firstRow+i))
		}
	}
}

func writeNumberField[T int8 | int32 | int64](out *binding.Output, rows []int, table *logs.Table, field, firstRow int) {
	values, column := binding.MutableValues[T](out), table.Columns[field].Values[firstRow:]
	for i, row := range rows {
		if values[row] = T(column[i]); !table.IsValid(field, firstRow+i) {
			out.SetNull(row)
		}
	}
}
