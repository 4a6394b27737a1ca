// Package fitted holds the matcher's free parameters: those that affect accuracy and
// cannot be derived from the table. bench/accuracy/fit fits them, with cross-validation
// by family of data sets, and writes parameters.json.
//
// Log-odds are natural logarithms.
package fitted

import (
	_ "embed"
	"encoding/json"
)

// Coefficients turn the features of a pair into its log-odds.
type Coefficients struct {
	Agreement    float32 // This multiplies the prior and the positive match weights.
	Disagreement float32 // This multiplies the negative match weights.
	Cosine       float32
	Conflict     float32 // This is subtracted.
	Code         float32
	Margin       float32 // This is subtracted.
	Offset       float32
}

// CoefficientNames has the name of each coefficient in a stored model.
var CoefficientNames = [...]string{"agreement", "disagreement", "whole_record", "conflict", "code", "shortfall", "offset"}

// Pointers returns the coefficients in the order of CoefficientNames.
func (c *Coefficients) Pointers() [len(CoefficientNames)]*float32 {
	return [...]*float32{&c.Agreement, &c.Disagreement, &c.Cosine, &c.Conflict, &c.Code, &c.Margin, &c.Offset}
}

// LinkCoefficients weigh what two tokenized sources as a whole say about a pair. See compare.WordFeatures.
type LinkCoefficients struct {
	Shared, Containment, RareCode, Identifier float32
	Omitted, Replaced                         float32 // These are subtracted.
	Density                                   float32 // This multiplies the mean cosine of a record's other candidates, and is subtracted.
	Overlap                                   float32 // This multiplies the estimated fraction of records that have a match.
	Duplicates                                float32 // This adds to Overlap where a record has several matches, since retention is learned from the best of them.
	Repeat                                    float32 // This multiplies the estimated odds of a record's second match. At 0 it has none.
}

// LinkCoefficientNames has the name of each link coefficient in a stored model.
var LinkCoefficientNames = [...]string{"shared", "containment", "rare_code", "overlap", "duplicates", "omitted", "replaced", "density", "repeat", "identifier"}

// Pointers returns the coefficients in the order of LinkCoefficientNames.
func (c *LinkCoefficients) Pointers() [len(LinkCoefficientNames)]*float32 {
	return [...]*float32{&c.Shared, &c.Containment, &c.RareCode, &c.Overlap, &c.Duplicates, &c.Omitted, &c.Replaced, &c.Density, &c.Repeat, &c.Identifier}
}

// Parameters lists the free parameters.
type Parameters struct {
	// Fields scores records that are compared field by field, and Tokens those that are also compared by their
	// tokens. Assignment replaces Tokens for the pairs that compete across sources.
	Fields, Tokens, Assignment Coefficients
	// Link adds to Assignment.
	Link LinkCoefficients

	// The prior of m counts as this many pairs for each record, without and with tokens.
	FieldPseudocount, TokenPseudocount float64
	// MaxDifferingWeight is the highest match weight of a level at which values differ.
	MaxDifferingWeight float64
	// SimilarityDiscount bounds the weight of a level that is too rare among random pairs to estimate; see score.Model.
	// LoneNameDiscount replaces it where neither another field nor a competing pair can refute a similar name.
	SimilarityDiscount, LoneNameDiscount float64
	// MailboxWeight is added to an equal email address in a table without names.
	MailboxWeight float64
	// MaxRareClassPairs is the number of twins or other rare non-matches that a population can have for each record.
	MaxRareClassPairs float64
	// ErrorRatio is how many times more often than in the reference field a gross error may occur in another.
	ErrorRatio float64

	// MinSupport is the agreement beyond chance among likely duplicates below which a column is ignored.
	// From RoleSupport and BirthDateSupport on, a column may take a role without a header that says so.
	MinSupport, RoleSupport, BirthDateSupport float64

	// VariantConflict is the conflict of two names that differ only in a number or a size.
	VariantConflict float64
	// ReplacedWordConflict multiplies the fraction of a lone name's weight that is in replaced words.
	ReplacedWordConflict float64
	// ThinRecordNorm is the fraction of a full record's squared norm to which a thinner record's is raised.
	ThinRecordNorm float64

	// Two records contradict each other if their match weights sum to ContradictionTotal, or the negative ones to ContradictionNegative.
	ContradictionTotal, ContradictionNegative float64
	// AdjacentLogOdds is the log-odds of a pair from which its two clusters are compared.
	AdjacentLogOdds float64
	// MinMergeWeight is the mean edge weight above which two clusters merge where entities are large.
	MinMergeWeight float64

	// CoreMargin is subtracted from the log-odds of a pair with replaced words, in the clusters that package refine starts from.
	// MultipleFieldMargin replaces it for several fields, which repeat each other's words and so inflate the scores.
	CoreMargin, MultipleFieldMargin float64
	// OwnWordPenalty scales what two clusters lose if one has a prominent word that the other lacks.
	OwnWordPenalty float64

	// ScarcityWeight multiplies -ln of the fraction of a source that is unmatched, up to MaxScarcity.
	ScarcityWeight, MaxScarcity float64
	// MaxUnmatchedGain is the most log-odds that two people gain from having no other match in a link.
	MaxUnmatchedGain float64
}

var (
	//go:embed parameters.json
	encodedValues []byte
	//go:embed merge_coefficients.json
	encodedMergeCoefficients []byte

	// Values holds the parameters. Only the fitting program changes them, between runs.
	Values = decode[Parameters](encodedValues)
	// MergeCoefficients has the coefficient of each of refine.FeatureNames.
	MergeCoefficients = decode[map[string]float32](encodedMergeCoefficients)
)

func decode[T any](encoded []byte) (values T) {
	if err := json.Unmarshal(encoded, &values); err != nil {
		panic(err)
	}
	return values
}
