package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kinjoin/catalog/sqltext"
	"kinjoin/cli/format"
	"kinjoin/cli/pipeline"
	"kinjoin/cli/report"
	"kinjoin/cli/session"
)

// pipelineCommand implements dedupe, link, check, index and search. It converts the flags to a pipeline, and then
// runs the pipeline or prints its SQL.
type pipelineCommand struct {
	*globalFlags
	cmd        *cobra.Command
	flagSet    *pflag.FlagSet
	pipeline   pipeline.Pipeline
	forwarded  []forwardedFlag
	flagChecks []func() error
	mapping    columnList
	record     []string // The COLUMN=VALUE items of a search for one record.

	reportPath      string
	printSQL, exact bool
}

// forwardedFlag is a flag that is passed to the SQL function as the option of the same name.
type forwardedFlag struct {
	name  string
	value func() string // Returns the value as a SQL expression.
}

func newPipelineCommand(f *globalFlags, kind pipeline.Kind, cmd *cobra.Command) *pipelineCommand {
	c := &pipelineCommand{globalFlags: f, cmd: cmd, flagSet: cmd.Flags(), pipeline: pipeline.Pipeline{Kind: kind, Options: map[string]string{}}}
	fileCount := len(strings.Fields(cmd.Use)) - 1
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != fileCount && (kind != pipeline.Dedupe || len(args) == 0) {
			return fmt.Errorf("usage: kinjoin %s; see %s --help", cmd.Use, cmd.CommandPath())
		}
		return nil
	}
	cmd.RunE = c.run
	if kind != pipeline.Index && kind != pipeline.Search {
		c.flagSet.StringVar(&c.reportPath, "report", "", "write an HTML report to `FILE`")
	}
	c.flagSet.BoolVar(&c.printSQL, "sql", false, "print the SQL instead of running it")
	if kind != pipeline.Index {
		c.flagSet.BoolVar(&c.exact, "exact", false, "do not escape CSV cells that a spreadsheet would evaluate as formulas")
	}
	c.flagSet.String("encoding", "utf-8", "the `NAME` of the CSV files' encoding, such as cp949")
	c.flagSet.String("delimiter", "", "the CSV delimiter `CHARACTER` (default detected)")
	c.flagSet.String("quote", `"`, "the CSV quote `CHARACTER`; empty to disable quoting")
	c.flagSet.Int("skip", 0, "skip `N` lines before the header (default detected)")
	c.flagSet.Bool("header", true, "the first row is a header; with --header=false the columns are named column0, column1 and so on")
	c.flagSet.Bool("null-padding", false, "pad rows that have too few fields with NULL")
	c.addChoiceFlag("summary-rows", "error", "the `ACTION` for a row of totals or units: error, skip or keep", "error", "skip", "keep")
	c.flagSet.String("sheet", "", "read the worksheet `NAME` of a workbook (default its only sheet with data)")
	c.flagSet.String("range", "", "read only the `CELLS` of a worksheet, such as B3:F90 or B:F")
	if fileCount > 1 {
		c.flagSet.String("right-sheet", "", "the `NAME` of the right workbook's sheet, if it differs")
		c.flagSet.String("right-range", "", "the `CELLS` of the right worksheet, if they differ")
		c.flagSet.String("right-encoding", "", "the `NAME` of the right file's encoding, if it differs")
	}
	return c
}

func toOptionName(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

// formatFlagSQL returns the value of the string, numeric or Boolean flag name as a SQL literal.
func (c *pipelineCommand) formatFlagSQL(name string) string {
	value := c.flagSet.Lookup(name).Value
	if value.Type() == "string" {
		return sqltext.QuoteLiteral(value.String())
	}
	return value.String()
}

// forwardFlag passes the existing flag name to the SQL function if it is set.
func (c *pipelineCommand) forwardFlag(name string) {
	c.forwarded = append(c.forwarded, forwardedFlag{name, func() string { return c.formatFlagSQL(name) }})
}

// addCompletion sets the function that completes the value of the existing flag name in bash, zsh and other shells.
func (c *pipelineCommand) addCompletion(name string, complete cobra.CompletionFunc) {
	_ = c.cmd.RegisterFlagCompletionFunc(name, complete) // This fails only if the flag does not exist.
}

// addChoiceFlag adds a string flag whose value is completed from choices, and must be one of them in any letter case.
func (c *pipelineCommand) addChoiceFlag(name, defaultValue, usage string, choices ...string) *string {
	value := c.flagSet.String(name, defaultValue, usage)
	c.addCompletion(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	c.flagChecks = append(c.flagChecks, func() error {
		if last := len(choices) - 1; c.flagSet.Changed(name) && !slices.Contains(choices, strings.ToLower(*value)) {
			return fmt.Errorf("--%s must be %s or %s, not %s", name, strings.Join(choices[:last], ", "), choices[last], *value)
		}
		return nil
	})
	return value
}

func (c *pipelineCommand) run(cmd *cobra.Command, paths []string) (err error) {
	p := &c.pipeline
	for _, check := range c.flagChecks {
		if err := check(); err != nil {
			return err
		}
	}
	for _, flag := range c.forwarded {
		if c.flagSet.Changed(flag.name) {
			p.Options[toOptionName(flag.name)] = flag.value()
		}
	}
	var sources *sourceSet
	if p.Kind == pipeline.Dedupe && len(paths) > 1 {
		sources, err = c.resolveSources(paths)
	} else if p.Kind == pipeline.Search {
		err = c.resolveSearchInputs(paths)
	} else if err = c.resolveInput(&p.Left, paths[0], ""); err == nil && len(paths) > 1 {
		err = c.resolveInput(&p.Right, paths[1], "right-")
	}
	switch {
	case err != nil:
		return err
	case p.Options["columns"] != "" && p.Options["exclude_columns"] != "":
		return errors.New("--columns and --exclude-columns cannot be combined; pass one of them")
	case sources == nil && len(c.mapping.names) > 0:
		return errors.New("--mapping applies only to a dedupe of several files")
	case p.Options["previous"] != "" && !c.flagSet.Changed("id"):
		return errors.New("--previous requires --id, because row numbers do not identify a row across runs")
	case p.IsSchemaOnly && c.reportPath != "":
		return errors.New("--schema-only and --report cannot be combined, because a report requires matching")
	case c.printSQL:
		_, err = fmt.Print(p.Script())
		return err
	case c.reportPath != "" && isSamePath(c.reportPath, c.Output):
		return errors.New("--report and --output name the same file")
	}
	for _, name := range []string{"labels", "aliases", "previous", "model"} {
		if flag := c.flagSet.Lookup(name); flag != nil {
			paths = append(paths, flag.Value.String())
		}
	}
	return c.translateToFlags(c.runInSession(cmd, func(ctx context.Context, s *session.Session) error {
		for _, path := range paths {
			if err := s.ProtectInputFiles(path); err != nil {
				return err
			}
		}
		if p.StoredIndex.SQL != "" {
			if err := checkStoredIndex(ctx, s, p); err != nil {
				return err
			}
		}
		if sources != nil {
			alignment, query, err := sources.queryAlignment(ctx, s.DB)
			if err != nil {
				return p.TranslateError(err)
			}
			s.Notef("%s%s\n", alignment, mappingHint)
			p.Left.SQL = query
		}
		outputs := session.PipelineOutputs{
			ReportPath:  c.reportPath,
			WriteSchema: func(schema *report.Schema) { s.Notef("%s%s\n", schema.FormatText(), schemaHint) },
			WriteResult: func() error { return c.writeResult(ctx, s) },
		}
		if err := s.RunPipeline(ctx, p, outputs); err != nil || p.AssertionSQL() == "" {
			return err
		}
		if err := s.DB.Exec(ctx, p.AssertionSQL()); err != nil {
			return p.TranslateError(err)
		}
		return nil
	}))
}

func isSamePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// writeResult writes the pipeline's output. Formula-like cells are escaped only in a CSV file, because piped
// output is unlikely to be opened in a spreadsheet.
func (c *pipelineCommand) writeResult(ctx context.Context, s *session.Session) error {
	if c.pipeline.Kind == pipeline.Search {
		if err := c.reportExtraColumns(ctx, s); err != nil {
			return err
		}
	}
	var escapedCount atomic.Int64
	if s.Format() == format.CSV && c.Output != "" && c.Output != "-" && !c.exact {
		s.SetFormat(format.NewFormulaEscapingCSV(func() { escapedCount.Add(1) }))
	}
	err := s.Show(ctx, c.pipeline.OutputSQL())
	if cells := escapedCount.Load(); err == nil && cells > 0 {
		s.Notef("In %s, cells that a spreadsheet would evaluate as formulas are prefixed with an apostrophe (%d in total).\n"+
			"For unchanged values, write .xlsx or .parquet, or add --exact.", c.Output, cells)
	}
	return err
}
