package functions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kinjoin/catalog/call"
	"kinjoin/catalog/job"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/align"
	"kinjoin/engine/entityid"
	"kinjoin/engine/errcode"
	"kinjoin/engine/work"
)

// This file has the options and the job inputs that align_sources and infer_alignment share.

const (
	maxSources        = 100
	maxAlignedColumns = 1000
	recordIDSeparator = ":"

	// headersInput has a row for each source, with the result of [describeColumns]. Each source also has a columnsInput
	// and, if it has an id, an idsInput, whose names start with [formatSourcePrefix].
	headersInput = "headers"
)

func formatSourcePrefix(index int) string { return fmt.Sprintf("source_%d_", index) }

// sourceArgument is one entry of the option sources.
type sourceArgument struct {
	name, relation string
	id             string // empty if the rows are numbered
}

// readSourceArguments returns the options sources and id, in the order of the names.
func readSourceArguments(args *call.Args) (sources []sourceArgument) {
	relations := args.TextMap("sources")
	if len(relations) == 0 {
		args.Reject("sources", "a struct of relations, such as {'crm': 'crm.csv', 'shop': 'shop'}")
	} else if len(relations) > maxSources {
		args.Fail(errcode.Errorf(errcode.LimitExceeded, "sources may have at most %d relations", maxSources).WithName("sources"))
		return nil
	}
	names := slices.Sorted(maps.Keys(relations))
	for _, name := range names {
		if name == "" || strings.Contains(name, recordIDSeparator) {
			args.Failf("the name of a source must not be empty or contain a colon, but one is %s", sqltext.QuoteLiteral(name))
		}
		id, _ := args.Value("id").(string)
		sources = append(sources, sourceArgument{name, relations[name], id})
	}
	if _, isOneKey := args.Value("id").(string); !isOneKey {
		ids := args.TextMap("id")
		for _, name := range slices.Sorted(maps.Keys(ids)) {
			if index := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) }); index >= 0 {
				sources[index].id = ids[name]
			} else {
				args.Failf("id names the source %s, but the sources are: %s", sqltext.QuoteLiteral(name), strings.Join(names, ", "))
			}
		}
	}
	return sources
}

// planAlignInputs numbers the rows of each source. headers is a constant list with the rows of headersInput.
func planAlignInputs(q *query.Builder) (sources []query.NumberedRows, headers string, inputs []query.JobInput) {
	var descriptions []string
	for i, source := range readSourceArguments(q.Args) {
		if parsed, _ := sqltext.ParseRelation(source.relation); parsed.JSONPath != "" {
			// The result is text, so DuckDB's inferred types could only change how a value is written.
			source.relation = "kin.main.read_json(" + sqltext.QuoteLiteral(parsed.JSONPath) + ")"
		}
		relation := q.BindNamedRelation("sources", source.name, source.relation)
		var ids []string
		if source.id != "" {
			id := relation.ParseKey("id", source.id)
			ids = []string{sqltext.Format("CASE WHEN %s IS NOT NULL THEN %s END", requireNonNullID(q, relation, id), concatKeyParts(id))}
		}
		rows := relation.NumberRows(query.NumberingOptions{Values: ids})
		inputs = append(inputs, matchRelation{NumberedRows: rows, id: strings.Join(rows.Values, "")}.listJobInputs(formatSourcePrefix(i))...)
		sources = append(sources, rows)
		descriptions = append(descriptions, describeColumns(fmt.Sprintf("(SELECT %s FROM %s)", rows.SelectList(), rows.From)))
	}
	q.TextMap("mapping")
	headers = sqltext.Format("list_value(%s)", strings.Join(descriptions, ", "))
	return sources, headers, append(inputs, query.JobInput{Name: headersInput,
		Rows: sqltext.Format("SELECT UNNEST(range(%d)), UNNEST(%s)", len(sources), headers)})
}

// newAlignmentLayout returns the columns of each source other than its id, and their layout. structTypes has the rows
// of headersInput.
func newAlignmentLayout(args *call.Args, structTypes []string) (headers []align.Headers, _ *align.Layout, _ error) {
	sources, columnCount := readSourceArguments(args), 0
	if len(sources) != len(structTypes) {
		return nil, nil, errcode.Errorf(errcode.InternalCall, "expected the columns of %d sources, got %d", len(sources), len(structTypes))
	}
	for i, source := range sources {
		id, _ := sqltext.ParseKey(source.id) // The plan has validated it.
		names := slices.DeleteFunc(parseColumnNames(structTypes[i]), func(name string) bool { return len(id.Parts) == 1 && strings.EqualFold(id.Parts[0].Column, name) })
		headers, columnCount = append(headers, align.Headers{Source: source.name, Names: names}), columnCount+len(names)
	}
	corrections, err := readCorrections(args, headers)
	if err != nil {
		return nil, nil, err
	}
	const maxInputColumns = 10 * maxAlignedColumns
	if columnCount <= maxInputColumns {
		if layout := align.NewLayout(headers, corrections); len(layout.Names) <= maxAlignedColumns {
			return headers, layout, nil
		}
	}
	return nil, nil, errcode.Errorf(errcode.LimitExceeded, "the sources may have at most %d columns, and the aligned table %d", maxInputColumns, maxAlignedColumns)
}

// readCorrections returns the option mapping, in the order of the sources and their columns.
func readCorrections(args *call.Args, headers []align.Headers) (corrections []align.Correction, _ error) {
	mapping := args.TextMap("mapping")
	for _, reference := range slices.Sorted(maps.Keys(mapping)) {
		target, count := mapping[reference], len(corrections)
		var known []string
		for s, source := range headers {
			if len(reference) <= len(source.Source) || !strings.EqualFold(reference[:len(source.Source)+1], source.Source+".") {
				known = append(known, source.Source+".COLUMN")
				continue
			}
			for c, name := range source.Names {
				if known = append(known, source.Source+"."+name); isSameColumn(reference[len(source.Source)+1:], name) {
					corrections = append(corrections, align.Correction{ColumnRef: align.ColumnRef{Source: s, Column: c}, Target: target})
				}
			}
		}
		switch {
		case len(corrections) == count:
			return nil, errcode.Errorf(errcode.InvalidArgument, "mapping names %s, but the columns are: %s", sqltext.QuoteLiteral(reference), strings.Join(known, ", ")).WithName("mapping")
		case strings.TrimSpace(target) == "" || slices.Contains(align.KeyColumns, strings.ToLower(target)) || strings.HasPrefix(target, sqltext.ReservedPrefix):
			return nil, errcode.Errorf(errcode.InvalidArgument, "mapping cannot move %s to the column %s", reference, sqltext.QuoteLiteral(target)).WithName("mapping")
		}
	}
	return corrections, nil
}

// alignment is the state of a finished job. Its slices have an element for each source.
type alignment struct {
	headers []align.Headers
	sources []align.Source
	ids     []entityid.RowIDs
	layout  *align.Layout
	mapping *align.Mapping
}

// alignInputs aligns the inputs from [planAlignInputs].
func alignInputs(run *work.Run, args *call.Args, inputs job.Inputs) (a alignment, err error) {
	arguments := readSourceArguments(args)
	structTypes := make([]string, len(arguments))
	for i := range structTypes {
		structTypes[i] = inputs.Get(headersInput).Text(0).At(i)
	}
	if a.headers, a.layout, err = newAlignmentLayout(args, structTypes); err != nil {
		return a, err
	}
	for i, argument := range arguments {
		input := inputs.Get(formatSourcePrefix(i) + columnsInput)
		ids := readRowIDs(inputs.Get(formatSourcePrefix(i)+idsInput), input.RowCount)
		if err := checkUniqueIDs(run, ids.List, query.FormatIDErrorPrefix(argument.id, argument.name)); err != nil {
			return a, err
		}
		source, columns := align.Source{RowCount: input.RowCount}, readSchemaColumns(input)
		for c := 0; input.RowCount > 0 && c < len(a.headers[i].Names); c++ {
			source.Columns = append(source.Columns, columns[findColumnIndex(columns, a.headers[i].Names[c])])
		}
		a.sources, a.ids = append(a.sources, source), append(a.ids, ids)
	}
	a.mapping, err = align.Align(run, a.sources, a.layout)
	return a, err
}
