package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kinjoin/catalog/sqltext"
	"kinjoin/cli/format"
	"kinjoin/cli/pipeline"
	"kinjoin/cli/session"
)

// indexModelFlags determine the model of an index, which --append keeps.
var indexModelFlags = []string{"model", "columns", "exclude-columns", "column-types", "entity-type", "region", "aliases", "schema-only"}

func init() {
	register(func(f *globalFlags) *cobra.Command {
		cmd := &cobra.Command{
			Use:   "index FILE",
			Short: "Build an index of a file for kinjoin search",
			Long: "Build an index of a CSV, Excel, Parquet or JSON file for kinjoin search, and write it as a Parquet file.\n" +
				"With --append, add the new and changed rows of FILE to an existing index.\n\n" + describeSchemaInference(),
			Example: "  kinjoin index customers.csv --id customer_id -o index.parquet\n" +
				"  kinjoin index changes.csv --id customer_id -o index.parquet --append",
		}
		c := newPipelineCommand(f, pipeline.Index, cmd)
		c.flagSet.StringVar(&c.pipeline.Left.ID, "id", "", "the unique `COLUMN` that identifies a row (required)")
		c.addSchemaFlags()
		c.flagSet.String("model", "", "a `FILE` with a result of kin.train, to use instead of training")
		c.forwardFlag("model")
		isAppend := c.flagSet.Bool("append", false, "extend the index at --output, keeping its model")
		cmd.PreRunE = func(*cobra.Command, []string) error {
			switch {
			case c.pipeline.Left.ID == "":
				return errors.New("--id is required, because row numbers do not identify a row after the file changes")
			case *isAppend:
				return c.resolveBaseIndex()
			}
			return c.checkIndexFormat()
		}
		return cmd
	})
}

// checkIndexFormat rejects an output format other than Parquet, before any work is done.
func (c *pipelineCommand) checkIndexFormat() error {
	name := c.format
	if byExtension := format.LookupByExtension(c.Output); name == "" && byExtension != nil {
		name = byExtension.Name
	}
	switch {
	case c.printSQL || c.pipeline.IsSchemaOnly || strings.EqualFold(name, "parquet"):
		return nil
	case name == "":
		return errors.New("an index is binary data and must be written as Parquet; use -o index.parquet")
	}
	return fmt.Errorf("cannot write an index in the format %s; it must be Parquet, as in -o index.parquet", name)
}

// resolveBaseIndex makes the output file the index that the pipeline extends.
func (c *pipelineCommand) resolveBaseIndex() (err error) {
	for _, name := range indexModelFlags {
		if c.flagSet.Changed(name) {
			return fmt.Errorf("--append and --%s cannot be combined, because an index keeps its model and its options", name)
		}
	}
	if info, err := os.Stat(c.Output); c.Output == "" || !c.printSQL && (err != nil || !info.Mode().IsRegular()) {
		return fmt.Errorf("--append requires that %s is an existing index file; build it first without --append", cmp.Or(c.Output, "--output"))
	}
	if c.pipeline.StoredIndex, err = c.parseIndexRelation(c.Output); err != nil {
		return err
	}
	return c.checkIndexFormat()
}

// parseIndexRelation returns the input for the index at path, which is a Parquet file or, with --db, a table name.
func (c *pipelineCommand) parseIndexRelation(path string) (pipeline.Input, error) {
	relation, err := c.parseRelation(path, "")
	if _, statErr := os.Stat(path); statErr == nil || c.Database == "" {
		// A directory such as day=2025-01-31 must not add a column.
		relation = sqltext.Relation{SQL: "read_parquet(" + sqltext.QuoteLiteral(path) + ", hive_partitioning := false)", Name: filepath.Base(path)}
		return pipeline.Input{Relation: relation, Argument: relation.SQL + " AS " + sqltext.QuoteIdentifier(relation.Name)}, err // A subquery would be copied.
	}
	return pipeline.Input{Relation: relation}, err
}

// checkStoredIndex rejects a relation that does not have the columns of an index, as after swapping two arguments.
func checkStoredIndex(ctx context.Context, s *session.Session, p *pipeline.Pipeline) error {
	err := s.DB.Exec(ctx, "DESCRIBE SELECT format_version, segment, page_count, page, data FROM "+p.StoredIndex.AliasedSQL())
	if err == nil || ctx.Err() != nil {
		return err
	}
	reason, _, _ := strings.Cut(p.TranslateError(err).Error(), "\n")
	return fmt.Errorf("%s is not an index that kinjoin index wrote: %s", p.StoredIndex.Name, reason)
}
