package command

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"kinjoin/cli/pipeline"
	"kinjoin/engine/field"
	"kinjoin/engine/model"
	"kinjoin/engine/model/entity"
)

// schemaHint follows the inferred schema on standard error.
const schemaHint = "To correct this, use --column-types COLUMN=TYPE, --exclude-columns or --entity-type."

func init() {
	register(func(f *globalFlags) *cobra.Command {
		cmd := &cobra.Command{
			Use:   "dedupe FILE...",
			Short: "Deduplicate one or more files by grouping their rows into entities",
			Long: "Group the rows of a CSV, Excel, Parquet or JSON file that describe the same person, company or other entity.\n" +
				"Every input row is written unchanged, with the added columns entity_id, entity_size and confidence.\n\n" +
				"Several files are first aligned into one table, which has source, source_id and record_id. The name of a source is\n" +
				"that of its file, and --id and --encoding also accept a list of SOURCE=VALUE.\n\n" + describeSchemaInference(),
			Example: "  kinjoin dedupe customers.csv -o result.csv --report report.html\n" +
				"  kinjoin dedupe crm.csv billing.xlsx shop.parquet --id crm=ContactId,billing=ACCOUNT -o result.csv",
		}
		c := newPipelineCommand(f, pipeline.Dedupe, cmd)
		c.addMatchingFlags()
		c.mapping.valueName = "ALIGNED_COLUMN"
		c.flagSet.Var(&c.mapping, "mapping", "with several files, move `COLUMNS` to other aligned columns, as crm.Tel=phone_2")
		c.flagSet.String("previous", "", "a `FILE` with an earlier result, whose entities keep their ids; requires --id")
		c.forwardFlag("previous")
		return cmd
	})
	register(func(f *globalFlags) *cobra.Command {
		cmd := &cobra.Command{
			Use:   "link LEFT RIGHT",
			Short: "Link the rows of two files that describe the same entity",
			Long: "Link the rows of two files that describe the same entity.\n" +
				"Every left row (l.COLUMN) is written with each of its matches (r.COLUMN) and the match probability.\n\n" + describeSchemaInference(),
			Example: "  kinjoin link leads.csv customers.csv -o result.csv --report report.html",
		}
		c := newPipelineCommand(f, pipeline.Link, cmd)
		c.addMatchingFlags()
		rightID := c.flagSet.String("right-id", "", "the right file's unique `COLUMN`, if its name differs from --id")
		c.addColumnsFlag("right-columns", "the right file's `COLUMNS` to compare with --columns, in order", formatKeyList)
		c.addChoiceFlag("relationship", "auto", "the `CARDINALITY` of the links: one_to_one, many_to_one or many_to_many", model.RelationshipNames...)
		c.forwardFlag("relationship")
		how := c.addChoiceFlag("how", "left", "which `ROWS` to write: left (all left rows), inner (the links), anti (left rows with no link) or full (all rows)",
			"left", "inner", "anti", "full")
		cmd.PreRun = func(*cobra.Command, []string) {
			c.pipeline.Right.ID, c.pipeline.JoinType = cmp.Or(*rightID, c.pipeline.Left.ID), strings.ToUpper(*how)
		}
		return cmd
	})
}

// describeSchemaInference returns the paragraph of the help text that lists the column types.
func describeSchemaInference() string {
	const typesPerLine = 12
	help := "The inferred schema is printed to standard error. The types for --column-types are:"
	for i, columnType := range field.Types {
		if i%typesPerLine == 0 {
			help += "\n "
		}
		help += " " + columnType.Name
	}
	return help
}

// addMatchingFlags adds the flags that dedupe and link have in common.
func (c *pipelineCommand) addMatchingFlags() {
	c.flagSet.StringVar(&c.pipeline.Left.ID, "id", "", "a unique `COLUMN`, which is not compared (default the row number)")
	c.addSchemaFlags()
	c.addColumnsFlag("block-on", "match only rows that are equal in all these `COLUMNS`", formatCompositeKey)
	c.addColumnsFlag("must-agree", "never match rows that differ in any of these `COLUMNS`", formatKeyList)
	c.addColumnsFlag("same-if", "always match rows that are equal in any of these `COLUMNS`", formatKeyList)
	c.addMinProbabilityFlag()
	c.flagSet.String("labels", "", "a CSV `FILE` of left_id, right_id and is_match, as saved from a report")
	c.forwardFlag("labels")
}

// addSchemaFlags adds the flags that select the compared columns and their types.
func (c *pipelineCommand) addSchemaFlags() {
	c.addColumnsFlag("columns", "compare only these `COLUMNS`, as a,b,c", formatKeyList)
	c.addColumnsFlag("exclude-columns", "do not compare these `COLUMNS`", formatStringList)
	c.addColumnTypesFlag()
	c.addChoiceFlag("entity-type", "auto", "the `TYPE` of entity that a row describes: "+strings.Join(entity.GetTypeNames(), ", "),
		append([]string{"auto"}, entity.GetTypeNames()...)...)
	c.forwardFlag("entity-type")
	c.flagSet.String("region", "", "the `COUNTRY` of phone numbers without a country code, such as KR or GB")
	c.forwardFlag("region")
	c.flagSet.String("aliases", "", "a CSV `FILE` of alias and canonical, which compare as equal")
	c.forwardFlag("aliases")
	c.flagSet.BoolVar(&c.pipeline.IsSchemaOnly, "schema-only", false, "write the inferred schema as the result, without matching")
}

func (c *pipelineCommand) addMinProbabilityFlag() {
	c.flagSet.Float64("min-probability", 0.5, "the minimum match probability, a `NUMBER` from 0 to 1")
	c.forwardFlag("min-probability")
}
