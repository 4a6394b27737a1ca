package functions

import (
	"strings"

	"kinjoin/catalog"
	"kinjoin/catalog/binding"
	"kinjoin/catalog/call"
	"kinjoin/catalog/query"
	"kinjoin/catalog/sqltext"
	"kinjoin/engine/errcode"
)

func init() {
	catalog.Register(catalog.Function{
		Name:  "threshold_curve",
		Topic: topicEntities,
		Doc: "Computes a precision-recall curve from scored, labeled pairs. Returns `threshold`, `precision`, `recall`, `f1` and " +
			"`accepted` (the pairs at or above it) for each distinct score, highest first. A match with no score counts as missed; " +
			"a pair with no label is ignored. Recall is relative to the matches in `source`, so include those that blocking lost.",
		Example: `WITH pairs(score, is_match) AS (VALUES (0.9, true), (0.8, false), (0.7, true))
FROM kin.threshold_curve('pairs', 'score', 'is_match')`,
		Params: []call.Param{
			sourceParam,
			{Name: "score_key", Doc: "Each pair's score: higher means more similar."},
			{Name: "is_match_key", Doc: "Whether the pair is a true match."},
		},
		Plan:    planThresholdCurve,
		Kernels: []binding.Kernel{{Name: "reject_unless_blank", Args: []binding.Type{binding.Varchar, binding.Varchar}, Returns: binding.Boolean, Run: runRejectUnlessBlank}},
	})
}

func planThresholdCurve(q *query.Builder) string {
	source := q.BindRelation("source")
	// A value that the conversion fails on is NULL if it is blank, and otherwise an error. In SQL, that test takes a millisecond to plan.
	rejectUnlessBlank := func(text, prefix string) string {
		return sqltext.Format("%s(%s, %s)", q.KernelName("reject_unless_blank"), sqltext.Format(text), sqltext.QuoteLiteral(prefix))
	}
	// DuckDB evaluates typeof at bind time. It casts every non-zero number to true, which would hide a score that was passed as the label.
	label := sqltext.Format(`CASE WHEN typeof(@label) = 'BOOLEAN' THEN TRY_CAST(@label AS BOOLEAN)
		ELSE COALESCE(CASE WHEN COALESCE(TRY_CAST(@label AS DOUBLE), 0) IN (0, 1) THEN TRY_CAST(@label AS BOOLEAN) END, %s) END`,
		rejectUnlessBlank("CAST(@label AS VARCHAR)", "is_match_key must be true or false, not "))
	score := sqltext.Format("CASE WHEN typeof(@value) = 'DOUBLE' THEN TRY_CAST(@value AS DOUBLE) ELSE COALESCE(TRY_CAST(@value AS DOUBLE), CAST(%s AS DOUBLE)) END",
		rejectUnlessBlank("CASE WHEN @match IS NOT NULL THEN CAST(@value AS VARCHAR) END", "score_key must be a number, not "))
	// A filter on the label would be pushed down, and would evaluate its key a second time.
	scores := sqltext.Format(`(SELECT CASE WHEN NOT isnan(@score) THEN @score END AS threshold, count(@match) AS pairs, count_if(@match) AS matches
		FROM (SELECT @match, %s AS @score FROM (SELECT %s AS @match, @value FROM (SELECT %s AS @value, %s AS @label FROM %s))) GROUP BY @score HAVING pairs > 0)`,
		score, label, source.BindKey("score_key").SQL(), source.BindKey("is_match_key").SQL(), source.From())
	return sqltext.Format(`SELECT threshold, %s AS "precision", %s AS recall, %s AS f1, CAST(accepted AS BIGINT) AS accepted
		FROM (SELECT threshold, sum(matches) OVER above AS found, sum(pairs) OVER above AS accepted,
		sum(matches) OVER (above ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS total
		FROM %s WINDOW above AS (ORDER BY threshold DESC NULLS LAST)) WHERE threshold IS NOT NULL ORDER BY threshold DESC`,
		formatRatio("found", "accepted"), formatRatio("found", "total"), formatRatio("2 * found", "accepted + total"), scores)
}

// runRejectUnlessBlank returns NULL for a blank string. For any other it fails, with the second argument as the start of the message.
func runRejectUnlessBlank(in *binding.Batch, out *binding.Output) error {
	for _, row := range in.Rows {
		if value := in.Args[0].Text(row); strings.TrimSpace(value) != "" {
			return errcode.Errorf(errcode.InvalidInput, "%s%s", in.Args[1].Text(row), value)
		}
		out.SetNull(row)
	}
	return nil
}
