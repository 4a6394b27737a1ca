package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kinjoin/catalog/sqltext"
	"kinjoin/cli/client"
	"kinjoin/cli/pipeline"
	"kinjoin/cli/session"
	"kinjoin/engine/model/index"
)

func init() {
	register(func(f *globalFlags) *cobra.Command {
		cmd := &cobra.Command{
			Use:   "search [QUERIES] SOURCE INDEX",
			Short: "Look up the rows of a file, or one record, in an indexed file",
			Long: "Look up each row of QUERIES, or the record that --record gives, in SOURCE, which kinjoin index has indexed as INDEX.\n" +
				"Every query (l.COLUMN) is written with each of its best matches (r.COLUMN), the match probability and the rank.\n" +
				"Columns are paired by name, and a query may have only some of them. QUERIES is the left file, and SOURCE the right one.",
			Example: "  kinjoin search signups.csv customers.csv index.parquet --id customer_id -o matches.csv\n" +
				"  kinjoin search customers.csv index.parquet --id customer_id --record 'name=Ana Reyes' --record phone=937-555-0142",
		}
		c := newPipelineCommand(f, pipeline.Search, cmd)
		c.flagSet.StringVar(&c.pipeline.Right.ID, "id", "", "the unique `COLUMN` of SOURCE that the index was built with (required)")
		c.flagSet.StringArrayVar(&c.record, "record", nil, "look up one record instead of QUERIES; repeat it with `COLUMN=VALUE` for each column")
		c.flagSet.Int("top-k", 5, "write at most `N` matches for each query")
		c.forwardFlag("top-k")
		c.addMinProbabilityFlag()
		c.addChoiceFlag("extra-columns", "auto", "the `ACTION` for a query column that the index lacks: error, ignore or auto (an error for a typo or in --record)", "auto", "error", "ignore")
		c.forwardFlag("extra-columns")
		how := c.addChoiceFlag("how", "left", "which `ROWS` to write: left (all queries), inner (the matches) or anti (queries with no match)", "left", "inner", "anti")
		cmd.Args = func(_ *cobra.Command, paths []string) error {
			if len(paths)+min(len(c.record), 1) != 3 {
				return errors.New("usage: kinjoin search QUERIES SOURCE INDEX, or kinjoin search SOURCE INDEX --record COLUMN=VALUE; see kinjoin search --help")
			}
			return nil
		}
		cmd.PreRunE = func(*cobra.Command, []string) error {
			if c.pipeline.JoinType = strings.ToUpper(*how); len(c.record) > 0 {
				c.pipeline.Options[index.ExtraColumnsOption] = "'error'" // A record has no reason to carry other columns.
			}
			if c.pipeline.Right.ID == "" {
				return errors.New("--id is required; pass the column that the index was built with")
			}
			return nil
		}
		return cmd
	})
}

// resolveSearchInputs sets the queries, the source and the index of the pipeline from the arguments in paths.
func (c *pipelineCommand) resolveSearchInputs(paths []string) (err error) {
	p := &c.pipeline
	if len(c.record) > 0 {
		p.Left.Relation, err = parseRecord(c.record)
	} else {
		err = c.resolveInput(&p.Left, paths[0], "")
	}
	if err == nil {
		err = c.resolveInput(&p.Right, paths[len(paths)-2], "right-")
	}
	if err == nil {
		p.StoredIndex, err = c.parseIndexRelation(paths[len(paths)-1])
	}
	return err
}

// parseRecord returns a relation of one row, with a VARCHAR column for each COLUMN=VALUE in items.
func parseRecord(items []string) (sqltext.Relation, error) {
	fields, err := parseNamedValues("record", "VALUE", items)
	selectList := make([]string, len(fields))
	for i, field := range fields {
		if slices.ContainsFunc(fields[:i], func(other session.NamedValue) bool { return strings.EqualFold(other.Name, field.Name) }) {
			return sqltext.Relation{}, fmt.Errorf("--record has the column %q twice", field.Name)
		}
		selectList[i] = sqltext.QuoteLiteral(field.Value) + " AS " + sqltext.QuoteIdentifier(field.Name)
	}
	return sqltext.Relation{SQL: "(SELECT " + strings.Join(selectList, ", ") + ")", Name: "--record"}, err
}

// reportExtraColumns names the columns of the queries that the search has ignored by default.
func (c *pipelineCommand) reportExtraColumns(ctx context.Context, s *session.Session) error {
	if c.pipeline.Options[index.ExtraColumnsOption] != "" {
		return nil
	}
	err := s.DB.Exec(ctx, c.pipeline.ExtraColumnsCheckSQL())
	if reported, ok := errors.AsType[*client.Error](err); ok && reported.Cause != nil && reported.Cause.Name == index.ExtraColumnsOption {
		s.Notef("In %s, %s.", c.pipeline.Left.Name, reported.Cause.Message)
		return nil
	}
	return err
}
