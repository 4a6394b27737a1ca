package model

import (
	"math/bits"
	"strconv"

	"kinjoin/engine/field"
	"kinjoin/engine/model/fitted"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/score"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// FormatVersion numbers the layout and the meaning of a stored model. docs/matching-formats.md describes it.
const FormatVersion = 2

// Setting is one row of a stored model.
type Setting struct {
	Column string // This is empty for a setting of the whole table.
	Name   string
	Item   string // This is the level, term or other column, if the setting has several.
	Value  float64
}

// String describes the setting in an error, without its value.
func (s Setting) String() string {
	name := s.Name
	if s.Item != "" {
		name += " for " + strconv.Quote(s.Item)
	}
	if s.Column != "" {
		name += " of column " + strconv.Quote(s.Column)
	}
	return name
}

// ignoredKind is the stored name of field.Ignore.
const ignoredKind = "ignored"

// The settings of a pairing, for the left and the right table.
var partSettings, reorderSettings = [2]string{"left_column", "right_column"}, [2]string{"left_spelling", "right_spelling"}

// Train returns what a run learns, as rows for Input.Model.
func Train(run *work.Run, in Input) ([]Setting, error) {
	in.onlyTrains = true
	m, err := match(run, &in)
	if err != nil {
		return nil, err
	}
	if _, err := m.rules.buildClusters(m.prepared.Table); err != nil {
		return nil, err
	}
	settings := appendSchema([]Setting{{Name: "format_version", Value: FormatVersion}, {Name: "min_probability", Value: m.MinProbability}}, m.plan.schema)
	settings = ReplaceConventions(settings, m.plan.schema.Conventions)
	for _, p := range m.plan.pairings {
		for side, names := range p.Columns {
			for position, name := range names {
				settings = append(settings, Setting{p.Name, partSettings[side], name, float64(position + 1)})
			}
			settings = appendOptions(settings, p.Name, reorderSettings[side], p.Reorder[side])
		}
	}
	forEachParameter(m.model, m.prepared.Table, func(s Setting, p parameter) {
		if s.Value = p.get(); s.Value != 0 || !p.isOptional {
			settings = append(settings, s)
		}
	})
	if m.isRefined() {
		if m.mergeModel == nil {
			err = m.trainMergeModel()
		}
		if err != nil {
			return nil, err
		}
		settings = appendMergeModel(settings, m.mergeModel)
	}
	return m.appendLinkCoefficients(settings), nil
}

func appendSchema(settings []Setting, s *schema.Schema) []Setting {
	settings = append(settings, Setting{"", "entity_type", s.Entity.Name, 1})
	for _, flag := range listFlags(s) {
		settings = append(settings, Setting{"", flag.name, "", map[bool]float64{true: 1}[*flag.isSet]})
	}
	for _, c := range s.Columns {
		if !c.IsCompared() {
			settings = append(settings, Setting{c.Name, "kind", ignoredKind, 1})
			continue
		}
		settings = append(settings, Setting{c.Name, "kind", c.Type.Name, 1}, Setting{c.Name, "scope", field.ScopeNames[bits.TrailingZeros16(uint16(c.Scope))], 1})
		settings = appendOptions(settings, c.Name, "spelling", c.Options)
		for _, other := range c.Repeats {
			settings = append(settings, Setting{c.Name, "repeats", other, 1})
		}
	}
	return settings
}

func appendOptions(settings []Setting, column, name string, options field.Options) []Setting {
	for bit, item := range field.OptionNames {
		if options.Has(1 << bit) {
			settings = append(settings, Setting{column, name, item, 1})
		}
	}
	return settings
}

type schemaFlag struct {
	name  string
	isSet *bool
}

func listFlags(s *schema.Schema) []schemaFlag {
	return []schemaFlag{{"is_tokenized", &s.IsTokenized}, {"is_grouped_by_name", &s.IsGroupedByName}}
}

// A parameter is the number in a score.Model that a setting stands for.
type parameter struct {
	double     *float64
	single     *float32 // This is set if double is not.
	isPositive bool     // Its logarithm is taken.
	isOptional bool     // It is omitted when it is zero.
}

func (p parameter) get() float64 {
	if p.double != nil {
		return *p.double
	}
	// The shortest decimal form reads back as the same number.
	value, _ := strconv.ParseFloat(strconv.FormatFloat(float64(*p.single), 'g', -1, 32), 64)
	return value
}

func (p parameter) set(value float64) {
	if p.double != nil {
		*p.double = value
	} else {
		*p.single = float32(value)
	}
}

// forEachParameter visits every number of m under its name, so that storing and loading cannot diverge.
func forEachParameter(m *score.Model, t *table.Table, visit func(Setting, parameter)) {
	visit(Setting{Name: "matches_per_record"}, parameter{double: &m.MatchesPerRecord, isPositive: true})
	visit(Setting{Name: "leftover"}, parameter{double: &m.UnmatchedGain, isOptional: true})
	visit(Setting{Name: "similarity_discount"}, parameter{double: &m.SimilarityDiscount, isOptional: true})
	visitCoefficients := func(name string, c *fitted.Coefficients, isOptional bool) {
		for i, coefficient := range c.Pointers() {
			visit(Setting{Name: name, Item: fitted.CoefficientNames[i]}, parameter{single: coefficient, isOptional: isOptional})
		}
	}
	visitCoefficients("blend", &m.Coefficients, false)
	visitCoefficients("correction", &m.Correction, true)
	if t.Schema.IsTokenized {
		visitCoefficients("blend_with_rivals", &m.Assignment, false)
	}
	for k, class := range t.Schema.Entity.Classes {
		visit(Setting{Name: "pairs_per_match", Item: class.Name}, parameter{double: &m.ClassOdds[k]})
	}
	for f := range m.Fields {
		learned, label := &m.Fields[f], t.Fields[f].Label()
		for i, distribution := range []*score.Distribution{&learned.M, &learned.U, &learned.Class} {
			for _, level := range t.Fields[f].Levels() {
				visit(Setting{Column: label, Name: distributionNames[i], Item: level.String()}, parameter{double: &distribution[level], isPositive: true})
			}
		}
		for _, level := range t.Fields[f].Levels() {
			visit(Setting{Column: label, Name: "weight_from_key", Item: level.String()}, parameter{double: &learned.KeyWeights[level], isOptional: true})
		}
		for other := range learned.Lift {
			visit(Setting{Column: label, Name: "lift", Item: t.Fields[other].Label()}, parameter{double: &learned.Lift[other], isOptional: true})
		}
		visit(Setting{Column: label, Name: "changes_on_move"}, parameter{double: &learned.MoveRate, isPositive: true, isOptional: true})
		visit(Setting{Column: label, Name: "ownership"}, parameter{double: &learned.ExactBonus, isOptional: true})
		visit(Setting{Column: label, Name: "adjustment"}, parameter{double: &learned.Adjustment, isOptional: true})
	}
}

var distributionNames = [...]string{"m", "u", "m_of_class"}
