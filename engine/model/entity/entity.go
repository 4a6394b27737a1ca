// Package entity declares what a row can describe, and for each of those types the classes of
// non-matches that agree far more than random pairs do: relatives, neighbors, branches,
// variants. A match must be more likely than each class. Classes refer to scopes only.
package entity

import (
	"fmt"
	"slices"
	"strings"

	"kinjoin/engine/field"
)

// Type is what a row describes.
type Type struct {
	Name string
	// Stable is the set of scopes that do not change in an entity's lifetime, so that its records seldom differ in them.
	Stable field.Scope
	// Classes lists the non-match classes. The first is the base class, whose level probabilities
	// are learned. The others are too rare for that, and derive theirs from it.
	Classes []Class
}

// MaxClassCount is the most classes that a Type has.
const MaxClassCount = 4

// Class is a kind of non-match.
type Class struct {
	Name string
	// Distinct is the set of scopes that tell the two entities apart. A pair that has values in
	// these scopes is in the class only if it differs in one of them.
	Distinct field.Scope
	// IncludesSimilar is true if values that are similar but not equal count as differing, as the names of siblings may be.
	IncludesSimilar bool
	// Required, if not empty, is a set of scopes in one of which the pair must have values.
	Required field.Scope
	// PriorPairs is the number of such pairs that any table is assumed to have.
	PriorPairs float64

	// Sharing has the priors of some scopes. Any other scope agrees as it does in a match, except that
	// a derived class follows the base class in the fields that the base class seldom shares.
	Sharing []Sharing

	// ErrorReference applies to a derived class, whose pairs look like matches with one gross error.
	// It is the scope whose errors show how many such errors the table has.
	ErrorReference field.Scope
	// BirthPrior, if not nil, has the probability of each grade of the birth date.
	BirthPrior *[field.GradeCount]float64
}

// Sharing is the prior probability that the two entities of a class have the same value in some scopes.
type Sharing struct {
	Scopes      field.Scope
	Probability float64
	// IsFixed keeps training from changing it. A class whose every probability is free could explain any match.
	IsFixed bool
}

// GetSharing returns the class's prior for scope, and whether the class lists it.
func (c *Class) GetSharing(scope field.Scope) (Sharing, bool) {
	if index := slices.IndexFunc(c.Sharing, func(s Sharing) bool { return scope.In(s.Scopes) }); index >= 0 {
		return c.Sharing[index], true
	}
	return Sharing{Probability: 1}, false
}

const (
	name, family, birth, attribute = field.ScopeName, field.ScopeFamily, field.ScopeBirth, field.ScopeAttribute
	identifier, mailbox, contact   = field.ScopeIdentifier, field.ScopeMailbox, field.ScopeContact
	street, unit, area, event      = field.ScopeStreet, field.ScopeUnit, field.ScopeArea, field.ScopeEvent

	commonPairs, rarePairs = 6.5, 0.5
)

// The entity types.
var (
	Person = &Type{Name: "person", Stable: name | birth | attribute, Classes: []Class{
		{Name: "household", IncludesSimilar: true, Distinct: name | birth, PriorPairs: commonPairs,
			Sharing: []Sharing{{name | birth | attribute, 0, false}, {identifier | mailbox, 0.1, false}}},
		{Name: "twin", IncludesSimilar: true, Distinct: name, Required: birth, Sharing: []Sharing{{birth, 1, true}}, PriorPairs: rarePairs, ErrorReference: family},
		{Name: "namesake", IncludesSimilar: true, Distinct: birth | identifier, Required: birth | identifier, Sharing: []Sharing{{name, 1, true}}, PriorPairs: 3 * rarePairs, ErrorReference: family,
			BirthPrior: &[...]float64{0.985, 0.001, 0.012, 0.0005, 0.0004, 0.001, 0.0001}},
		{Name: "spouse", Distinct: attribute, Required: attribute, Sharing: []Sharing{{name, 1, true}}, PriorPairs: rarePairs, ErrorReference: family},
	}}
	Organization = &Type{Name: "organization", Stable: identifier | unit, Classes: []Class{
		{Name: "branch", Distinct: street | unit | identifier, Required: street | unit | identifier, PriorPairs: commonPairs,
			Sharing: []Sharing{{street | unit, 0.3, true}, {identifier, 0.01, true}, {mailbox | contact, 0.1, true}, {name, 0.5, false}}},
		{Name: "tenant", Distinct: name, Required: name, PriorPairs: commonPairs, ErrorReference: name,
			Sharing: []Sharing{{name, 0, true}, {street | unit, 1, true}, {contact | mailbox, 0.7, true}}},
	}}
	Address = &Type{Name: "address", Stable: street | unit, Classes: []Class{
		{Name: "neighbor", Distinct: street | unit, Required: street | unit, PriorPairs: commonPairs, Sharing: []Sharing{{street | unit, 0.4, false}}},
	}}
	Product = &Type{Name: "product", Stable: attribute | identifier | event, Classes: []Class{
		{Name: "variant", Distinct: attribute | identifier | event, Required: attribute | identifier | event, PriorPairs: commonPairs,
			Sharing: []Sharing{{attribute | event, 0.4, false}, {identifier, 0.01, true}}},
	}}
	Generic = &Type{Name: "generic", Stable: attribute | identifier | event, Classes: []Class{
		{Name: "related", Distinct: attribute | identifier | event | area, Required: attribute | identifier | event | area, PriorPairs: commonPairs,
			Sharing: []Sharing{{attribute | event | area, 0.4, false}, {identifier, 0.01, true}}},
		{Name: "sibling", Distinct: name, Required: ^(name | field.ScopeArea), PriorPairs: commonPairs, ErrorReference: name,
			Sharing: []Sharing{{name, 0, true}, {field.ScopeContext, 0.7, true}}},
	}}

	// Types lists every type.
	Types = []*Type{Person, Organization, Address, Product, Generic}
)

// GetTypeNames returns the name of every type.
func GetTypeNames() (names []string) {
	for _, t := range Types {
		names = append(names, t.Name)
	}
	return names
}

// ParseType returns the type with the given name.
func ParseType(name string) (*Type, error) {
	if index := slices.Index(GetTypeNames(), name); index >= 0 {
		return Types[index], nil
	}
	return nil, fmt.Errorf("%q is not an entity type; the types are %s", name, strings.Join(GetTypeNames(), ", "))
}
