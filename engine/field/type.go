// Package field holds what the matcher knows about each type of column: how to
// detect it, normalize its values and compare two of them. Each type has one file.
//
// A Type is immutable and safe for concurrent use. A Normalizer or a Comparator
// serves one goroutine.
package field

import (
	"fmt"
	"slices"
	"strings"

	"kinjoin/engine/text"
)

// Type describes one type of column.
type Type struct {
	// Name is the type's name in column_types, infer_schema and stored models.
	Name string
	// Scope is the default scope of a column of this type.
	Scope Scope
	// HasWords is true if a value is a sequence of words and false if it is one code.
	HasWords bool
	// IsNumeric is true if values are similar by their magnitude rather than by their spelling.
	IsNumeric bool

	// hasFreeSpelling is true if one word has many spellings, as a transliterated name has.
	hasFreeSpelling bool
	// headerTerms lists the words, separated by spaces, that name this type in a header.
	headerTerms string
	// detect returns the evidence for this type from the values alone, from 0 to 1. It may be nil.
	detect func(sample *Sample) float64
	// accepts reports whether a raw value could be of this type. Nil accepts every value.
	accepts func(raw string) bool
	// normalize returns the compared form of a raw value, in one of the normalizer's buffers.
	normalize func(n *Normalizer, raw string) []byte
	// signature replaces BigramSignature if it is not nil.
	signature func(value string) uint64
	// compare compares two values that are present and not equal.
	compare func(c *Comparator, x, y Cell) Result
	// levels lists the results of compare.
	levels []Level
	// parts lists the fields into which the Split option divides a column.
	parts []Part
}

func (t *Type) String() string { return t.Name }

// Ignore is the type of a column that is not compared.
var Ignore = &Type{Name: "ignore", Scope: ScopeContext}

// Types lists every type. Detection prefers the earlier of two types with equal evidence.
var Types = []*Type{
	PersonName, GivenName, FamilyName, BirthDate, Sex, Company, Address, Unit, City, Postcode, Latitude, Longitude,
	Phone, Email, URL, Identifier, ModelNumber, Date, Number, Category, Text, Vector, Ignore,
}

// ParseType returns the type with the given name.
func ParseType(name string) (*Type, error) {
	names := make([]string, len(Types))
	for i, t := range Types {
		names[i] = t.Name
	}
	if index := slices.Index(names, name); index >= 0 {
		return Types[index], nil
	}
	return nil, fmt.Errorf("%q is not a column type; the types are %s", name, strings.Join(names, ", "))
}

// Part is a piece of a column that is compared as a field of its own. The part
// with an empty Name is the whole column.
type Part struct {
	Name string
	Type *Type
}

// Parts returns the fields that a column of type t has under options.
func (t *Type) Parts(options Options) []Part {
	var parts []Part
	switch {
	case t == Ignore:
		return nil
	case options.Has(Split) && !options.Has(List) && t.parts != nil:
		parts = slices.Clone(t.parts)
	default:
		parts = []Part{{Type: t}}
	}
	if options.Has(Titles) && !options.Has(List) {
		parts = append(parts, Part{titlePart, Sex})
	}
	return parts
}

// Options is a set of flags that say how the values of a column are written.
type Options uint32

// The options.
const (
	FamilyNameFirst Options = 1 << iota // Full names without a comma are written "Reyes Ana".
	MonthFirst                          // The date 01/02/2024 is in January.
	Romanize                            // Hangul is compared in its official romanization.
	Titles                              // Names have titles, such as Mr and Mrs, that give the sex.
	Companies                           // A column of personal names also holds company names.
	Split                               // The parts of a name or an address are compared separately.
	TimeOfDay                           // Dates are compared with their time of day.
	Transliterate                       // The column mixes scripts, so values in two scripts are compared by sound.
	Unspaced                            // The column has Chinese or Japanese text, which is split into characters.
	List                                // Each value is a list, which is compared as a set.
	KoreanNotations                     // Addresses are Korean, so they may be by road or by lot.
	Key                                 // The rows that have a value show what the other columns are worth.

	// firstCheckDigit is the first of a run of options, one for each of text.CheckDigitSchemes.
	firstCheckDigit
)

// OptionNames has the name of each option in a stored model, in the order of their bits.
var OptionNames = func() []string {
	names := strings.Fields("family_name_first month_first romanize titles companies split time_of_day transliterate unspaced list korean_notations key")
	for _, scheme := range text.CheckDigitSchemes {
		names = append(names, scheme.Name)
	}
	return names
}()

// Has reports whether option is set.
func (o Options) Has(option Options) bool { return o&option != 0 }

// With returns o with option added if isSet is true.
func (o Options) With(option Options, isSet bool) Options {
	if isSet {
		return o | option
	}
	return o
}
