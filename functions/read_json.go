package functions

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
	"kinjoin/engine/header"
	"kinjoin/engine/jsonfile"
	"kinjoin/engine/textfile"
	"kinjoin/engine/work"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "read_json",
		Topic: topicText,
		Doc: "Reads arrays of JSON objects, or JSON Lines, with a `VARCHAR` column for each key. A number is returned as written, so it loses no digit, " +
			"and a nested array or object as JSON text. A missing key and `null` are NULL.",
		Example: "COPY (SELECT '[{\"id\": 89820000000000000001, \"price\": 1.10}]') TO 'cards.json' (FORMAT csv, HEADER false, QUOTE '');\n" +
			"FROM kin.read_json('cards.json')",
		Params: []call.Param{pathParam, encodingParam, columnTypesParam},
		Plan:   planReadJSON,
		Source: bindJSONSource,
		Kernels: []binding.Kernel{
			{Name: sqltext.JSONPathKernel, Args: []binding.Type{binding.Varchar}, Returns: binding.Varchar, NeedsSession: true, Run: runPlanJSONPath},
		},
	})
}

// runPlanJSONPath returns the query that reads a JSON path that is passed as a relation. It is read with the types that
// DuckDB infers, which include lists and structs, unless those would change a value.
func runPlanJSONPath(in *binding.Batch, out *binding.Output) error {
	session := in.Session()
	for _, row := range in.Rows {
		path, inference := in.Args[0].Text(row), jsonfile.Exact
		// DuckDB reports a path that matches nothing, and expands a remote glob.
		if paths, err := expandPath(session, path); err == nil && !slices.ContainsFunc(paths, isPipe) {
			files := textfile.Files{Paths: paths, Open: newFileOpener(session)}
			if inference, err = jsonfile.PredictInference(work.NewRun(context.Background(), session.Limits()), files); err != nil {
				return errcode.WithDefault(errcode.InvalidInput, err)
			}
		}
		switch path = sqltext.QuoteLiteral(path); inference {
		case jsonfile.Exact:
			out.SetText(row, "FROM "+path)
		case jsonfile.ExactWithFullSample:
			out.SetText(row, sqltext.Format("FROM read_json(%s, sample_size := -1, maximum_sample_files := -1)", path))
		case jsonfile.Lossy:
			out.SetText(row, "FROM kin.main.read_json("+path+")")
		}
	}
	return nil
}

// jsonKeysArgument passes the keys from the plan to the source, because finding them reads all files.
const jsonKeysArgument = "keys"

func planReadJSON(q *query.Builder) string {
	keys, err := findJSONKeys(q.Args, q.Session)
	if err != nil {
		q.Fail(errcode.WithDefault(errcode.InvalidInput, err))
		return ""
	}
	return selectTypedColumns(q, header.MakeColumnNames(keys))
}

// findJSONKeys returns the keys of the files that args names, and adds them to args.
func findJSONKeys(args *call.Args, session *binding.Session) ([]string, error) {
	files, err := findFiles(args, session)
	if err = cmp.Or(err, checkRereadable(files.Paths)); err != nil {
		return nil, err
	}
	keys, err := jsonfile.FindKeys(work.NewRun(context.Background(), session.Limits()), files)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return nil, errcode.Errorf(errcode.InvalidInput, "'%s' has no object with a key", files.Paths[0])
	}
	encoded, err := json.Marshal(keys)
	args.SetDerived(jsonKeysArgument, string(encoded))
	return keys, err
}

func bindJSONSource(args *call.Args, session *binding.Session) (*binding.Table, error) {
	var keys []string
	if err := json.Unmarshal([]byte(args.Text(jsonKeysArgument)), &keys); err != nil || len(keys) == 0 {
		return nil, errcode.Errorf(errcode.InvalidArgument, "%s must be a JSON array of at least one string", jsonKeysArgument)
	}
	files, err := findFiles(args, session)
	if err != nil {
		return nil, err
	}
	table := &binding.Table{Columns: makeTextFields(header.MakeColumnNames(keys)), Open: func([]bool) (*binding.Scan, error) {
		// A prepared statement must read the files that exist when it is executed.
		files, err := findFiles(args, session)
		if err != nil {
			return nil, err
		}
		return scanFiles(session, files, jsonfile.Format{Keys: keys, Encoding: files.Encoding}, writeJSONColumn), nil
	}}
	table.EstimatedRows, err = estimateRows(session, files)
	return table, err
}

func writeJSONColumn(out *binding.Output, rows []int, batch *jsonfile.Batch, column, firstRow int) {
	members := batch.Members(column)
	next, _ := slices.BinarySearchFunc(members, firstRow, func(member jsonfile.Member, row int) int { return member.Row - row })
	for _, row := range rows {
		if next < len(members) && members[next].Row == firstRow+row {
			out.SetText(row, members[next].Value)
			next++
		} else {
			out.SetNull(row)
		}
	}
}
