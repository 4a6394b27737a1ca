package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"kinjoin/catalog/sqltext"
	"kinjoin/cli/pipeline"
)

// The flags that are forwarded to kin.read_csv, kin.read_json and kin.read_xlsx.
var (
	csvFlags  = []string{"encoding", "delimiter", "quote", "skip", "header", "null-padding", "summary-rows"}
	jsonFlags = []string{"encoding"}
	xlsxFlags = []string{"sheet", "range", "skip", "header", "summary-rows"}
)

// A file that is not Parquet, JSON or a workbook is read as CSV.
var parquetFile = regexp.MustCompile(`(?i)\.parquet$`)

// resolveInput sets in to read path. If the path alone is an equivalent relation argument, it is also stored in
// in.Argument, so that --sql prints the shorter form.
func (c *pipelineCommand) resolveInput(in *pipeline.Input, path, flagPrefix string) (err error) {
	in.Relation, err = c.parseRelation(path, flagPrefix)
	if bare, _ := sqltext.ParseRelation(path); strings.Replace(bare.SQL, "kin.main.", "kin.", 1) == in.SQL {
		in.Argument = path
	}
	return err
}

// parseRelation returns the relation for path, which is a file or, with --db, a table name. Flags that start
// with flagPrefix override the reader's flags for this input.
func (c *pipelineCommand) parseRelation(path, flagPrefix string) (sqltext.Relation, error) {
	relation := sqltext.Relation{SQL: sqltext.QuoteLiteral(path), Name: filepath.Base(path)}
	file, _ := sqltext.CutSheetName(path)
	_, err := os.Stat(file)
	reader, readerFlags := "kin.read_csv", csvFlags
	switch {
	case err != nil && c.Database != "":
		relation, err = sqltext.ParseRelation(path)
		relation.Name = cmp.Or(relation.Name, "the query")
		return relation, err
	case err != nil && !strings.Contains(path, "*") && !strings.Contains(path, "://") && !c.printSQL:
		return relation, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	case sqltext.IsJSONPath(path):
		reader, readerFlags = "kin.read_json", jsonFlags
	case parquetFile.MatchString(path):
		return relation, nil
	case sqltext.IsWorkbookPath(path):
		reader, readerFlags = "kin.read_xlsx", xlsxFlags
	}
	for _, name := range readerFlags {
		if c.flagSet.Changed(flagPrefix + name) {
			relation.SQL += ", " + toOptionName(name) + " := " + c.formatFlagSQL(flagPrefix+name)
		} else if c.flagSet.Changed(name) {
			relation.SQL += ", " + toOptionName(name) + " := " + c.formatFlagSQL(name)
		}
	}
	relation.SQL = reader + "(" + relation.SQL + ")"
	return relation, nil
}
