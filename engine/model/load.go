package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"kinjoin/engine/field"
	"kinjoin/engine/model/entity"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/score"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// These are the names of the settings that every version has, and of those that each version adds.
var (
	commonSettingNames = strings.Fields(`format_version kind spelling repeats matches_per_record blend blend_with_rivals pairs_per_match
		m u lift changes_on_move ownership leftover correction adjustment`)
	settingNames = map[float64][]string{
		1: slices.Concat(commonSettingNames, strings.Fields(`layout role m_of_relatives`)),
		2: slices.Concat(commonSettingNames, strings.Fields(`min_probability entity_type is_tokenized is_grouped_by_name scope m_of_class similarity_discount
			merge merge_context merge_adjustment weight_from_key blend_of_link left_column right_column left_spelling right_spelling region alias`)),
	}
)

// A storedModel is the rows of a model of any version.
type storedModel struct {
	settings       []Setting
	values         map[Setting]float64 // The keys have no Value.
	version        float64
	minProbability float64
}

func newMissingSettingError(s Setting) error {
	return fmt.Errorf("the model lacks %s: pass the whole result of train", s)
}

// openModel validates the version and the names of settings.
func openModel(settings []Setting) (*storedModel, error) {
	index := slices.IndexFunc(settings, func(s Setting) bool { return s.Name == "format_version" })
	if index < 0 {
		return nil, errors.New("the model has no format_version row: pass the whole result of train")
	}
	m := &storedModel{settings: settings, values: map[Setting]float64{}, version: settings[index].Value, minProbability: 0.5}
	names := settingNames[m.version]
	if names == nil {
		return nil, fmt.Errorf("the model has format version %v, and this release reads versions 1 to %d", m.version, FormatVersion)
	}
	for _, s := range settings {
		key := Setting{s.Column, s.Name, s.Item, 0}
		if _, isRepeated := m.values[key]; isRepeated {
			return nil, fmt.Errorf("the model has %s twice", s)
		} else if !slices.Contains(names, s.Name) {
			return nil, fmt.Errorf("the model has a setting %q, which is none of %q", s.Name, names)
		} else if math.IsNaN(s.Value) || math.Abs(s.Value) > 1e6 {
			return nil, fmt.Errorf("the model's %s is %v, which is out of range", s, s.Value)
		}
		if m.values[key] = s.Value; s.Name == "min_probability" {
			m.minProbability = s.Value
		}
	}
	// A model that has lost the kind of a column would otherwise load without that column.
	for _, s := range settings {
		isKind := func(other Setting) bool {
			return other.Name == "kind" && (other.Column == s.Column || strings.HasPrefix(s.Column, other.Column+" ("))
		}
		if s.Name == "m" && s.Item == field.Exact.String() && !slices.ContainsFunc(settings, isKind) {
			return nil, newMissingSettingError(Setting{Column: s.Column, Name: "kind"})
		}
	}
	return m, nil
}

func (m *storedModel) addSettings(settings []Setting) {
	m.settings = slices.Concat(m.settings, settings)
	for _, s := range settings {
		m.values[Setting{s.Column, s.Name, s.Item, 0}] = s.Value
	}
}

// interpolateLevels returns the probabilities of the levels of fields that m lacks, copied from the stored level with the nearest grade.
func (m *storedModel) interpolateLevels(fields []table.Field) (settings []Setting) {
	for _, f := range fields {
		isMissing := func(level field.Level) bool {
			_, found := m.values[Setting{f.Label(), "m", level.String(), 0}]
			return !found
		}
		stored := slices.DeleteFunc(f.Levels(), func(level field.Level) bool { return isMissing(level) || level == field.Exact })
		for _, level := range f.Levels() {
			if !isMissing(level) || len(stored) == 0 || !f.Options.Has(field.Transliterate) {
				continue
			}
			getDistance := func(other field.Level) int {
				return max(int(level.Grade())-int(other.Grade()), int(other.Grade())-int(level.Grade()))
			}
			nearest := slices.MinFunc(stored, func(a, b field.Level) int { return getDistance(a) - getDistance(b) })
			for _, name := range distributionNames {
				settings = append(settings, Setting{f.Label(), name, level.String(), m.values[Setting{f.Label(), name, nearest.String(), 0}]})
			}
		}
	}
	return settings
}

// listItems returns the items of a setting of column, in order of value and then of name.
func (m *storedModel) listItems(column, name string) (items []string) {
	for _, s := range m.settings {
		if s.Column == column && s.Name == name {
			items = append(items, s.Item)
		}
	}
	slices.SortFunc(items, func(a, b string) int {
		return cmp.Or(cmp.Compare(m.values[Setting{column, name, a, 0}], m.values[Setting{column, name, b, 0}]), cmp.Compare(a, b))
	})
	return items
}

// getItem returns the one item that a setting of column must have, which must be among valid.
func (m *storedModel) getItem(column, name string, valid []string) (index int, err error) {
	items := m.listItems(column, name)
	if len(items) != 1 {
		return 0, newMissingSettingError(Setting{Column: column, Name: name})
	}
	if index = slices.Index(valid, items[0]); index < 0 {
		return 0, fmt.Errorf("the model's %s is %q, which is none of %q", Setting{Column: column, Name: name}, items[0], valid)
	}
	return index, nil
}

func (m *storedModel) getOptions(column, name string) (options field.Options) {
	for bit, item := range field.OptionNames {
		_, isSet := m.values[Setting{column, name, item, 0}]
		options = options.With(1<<bit, isSet)
	}
	return options
}

// listColumns returns the name of each column of the model in ascending order, with or without the ignored ones.
func (m *storedModel) listColumns(includesIgnored bool) (names []string) {
	for _, s := range m.settings {
		if s.Name == "kind" && (includesIgnored || s.Item != ignoredKind) {
			names = append(names, s.Column)
		}
	}
	slices.Sort(names)
	return names
}

// loadPairings returns the stored pairings of tables. A model without them, which has version 1 or was trained on one table, has only their names.
func (m *storedModel) loadPairings(run *work.Run, tables [2][]Column) (pairings []schema.Pairing, err error) {
	if !slices.ContainsFunc(m.settings, func(s Setting) bool { return slices.Contains(partSettings[:], s.Name) }) {
		return schema.Pair(run, tables, m.listColumns(true))
	}
	compared := m.listColumns(false)
	for _, name := range m.listColumns(true) {
		p := schema.Pairing{Name: name}
		for side, columns := range tables {
			p.Reorder[side] = m.getOptions(name, reorderSettings[side])
			for _, part := range m.listItems(name, partSettings[side]) {
				if slices.ContainsFunc(columns, func(c Column) bool { return c.Name == part }) {
					p.Columns[side] = append(p.Columns[side], part)
				} else if slices.Contains(compared, name) && schema.CountRows(columns) > 0 {
					return nil, fmt.Errorf("the model compares the column %q, which is not among the input's", part)
				}
			}
		}
		if len(p.Columns[schema.Left])+len(p.Columns[schema.Right]) > 0 {
			pairings = append(pairings, p)
		}
	}
	return schema.CompletePairings(pairings, tables), nil
}

// loadSchema returns the model's schema for columns. A column that the model does not have is ignored.
func (m *storedModel) loadSchema(run *work.Run, columns []Column, hints schema.Hints, mayLackColumns bool) (*schema.Schema, error) {
	if m.version == 1 {
		migrated, err := migrateVersion1(run, m, columns, hints)
		if err != nil {
			return nil, err
		}
		*m = *migrated
	}
	for _, name := range m.listColumns(false) {
		if !mayLackColumns && !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == name }) {
			return nil, fmt.Errorf("the model compares the column %q, which is not among the input's", name)
		}
	}
	index, err := m.getItem("", "entity_type", entity.GetTypeNames())
	if err != nil {
		return nil, err
	}
	s := &schema.Schema{Entity: entity.Types[index]}
	if hints.Entity != nil && hints.Entity != s.Entity {
		return nil, fmt.Errorf("entity_type is %q, but the model was trained for %q; train it again", hints.Entity.Name, s.Entity.Name)
	}
	for _, flag := range listFlags(s) {
		value, found := m.values[Setting{Name: flag.name}]
		if *flag.isSet = value != 0; !found {
			return nil, newMissingSettingError(Setting{Name: flag.name})
		}
	}
	for _, c := range columns {
		spec, err := m.loadColumnSpec(c.Name, columns)
		if err != nil {
			return nil, err
		}
		if c.DeclaredType != nil && c.DeclaredType != spec.Type {
			return nil, fmt.Errorf("the column %q is declared as %s, but the model has it as %s; train it again", c.Name, c.DeclaredType, spec.Type)
		}
		s.Columns = append(s.Columns, spec)
	}
	return s, nil
}

func (m *storedModel) loadColumnSpec(name string, columns []Column) (spec schema.ColumnSpec, err error) {
	spec = schema.ColumnSpec{Name: name, Type: field.Ignore, Reason: "the model does not compare it"}
	kinds := m.listItems(name, "kind")
	if len(kinds) == 0 || kinds[0] == ignoredKind {
		return spec, nil
	}
	if spec.Type, err = field.ParseType(kinds[0]); err != nil {
		return spec, fmt.Errorf("in the model, %w", err)
	}
	scope, err := m.getItem(name, "scope", field.ScopeNames)
	spec.Scope, spec.Options, spec.Reason = 1<<scope, m.getOptions(name, "spelling"), "from the model"
	spec.Repeats = slices.DeleteFunc(m.listItems(name, "repeats"), func(other string) bool {
		return !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == other })
	})
	return spec, err
}

// loadModel returns the stored parameters for the fields of t.
func (m *storedModel) loadModel(t *table.Table) (model *score.Model, err error) {
	model = score.NewModel(t.Fields, t.Schema.IsTokenized)
	forEachParameter(model, t, func(s Setting, p parameter) {
		switch value, found := m.values[s]; {
		case err != nil || !found && p.isOptional:
		case !found:
			err = newMissingSettingError(s)
		case p.isPositive && value <= 0 || s.Name == "pairs_per_match" && value < 0:
			err = fmt.Errorf("the model's %s is %v, and must be above 0", s, value)
		default:
			p.set(value)
		}
	})
	return model, err
}
