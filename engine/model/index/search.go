package index

import (
	"slices"
	"strings"

	"kinjoin/engine/distance"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// MaxTopK is the maximum number of results of one query.
const MaxTopK = 100

// Match is a stored row that matches a query.
type Match struct {
	ID string
	// RecordHash is the Record.Hash of the values that were scored.
	RecordHash uint64
	LogOdds    float32
	Terms      []model.Term
	// IsTruncation marks the end of a list that may omit matches. No other field is then set.
	IsTruncation bool
}

// Search scores queries that have the same columns. It is immutable and safe for concurrent use.
type Search struct {
	index       *Index
	derivations []schema.Derivation
	// statistics is that of the index, except that the fields that the queries lack are unpaired.
	statistics *table.Table
	searcher   *model.Searcher
	// extraTerms has a term without a level for each column of the queries that pairs with none of the index.
	extraTerms []model.Term
}

// NewSearch returns a search for queries with the names of columns. x must not be empty.
func (x *Index) NewSearch(columns []model.Column) (s *Search, err error) {
	s = &Search{index: x, statistics: new(*x.statistics)}
	if s.derivations, err = x.pairQueryColumns(listNames(columns)); err != nil {
		return nil, err
	}
	for position, c := range columns {
		if !slices.ContainsFunc(s.derivations, func(d schema.Derivation) bool { return slices.Contains(d.Positions, position) }) {
			s.extraTerms = append(s.extraTerms, model.Term{Name: strings.Clone(c.Name), Similarity: -1})
		}
	}
	s.statistics.Fields = slices.Clone(s.statistics.Fields)
	for f, current := range s.statistics.Fields {
		s.statistics.Fields[f].IsUnpaired = s.derivations[slices.Index(x.stored.Columns, current.Column)].Positions == nil
	}
	if s.searcher, err = model.NewSearcher(x.stored.Model, s.statistics); err != nil {
		return nil, err
	}
	return s, nil
}

// ExtraColumnsOption is the name of the SQL option that the errors of RejectExtraColumns and RejectMisspelledColumns refer to.
const ExtraColumnsOption = "extra_columns"

// RejectExtraColumns returns an error if a column of the queries pairs with none of the index.
func (s *Search) RejectExtraColumns() error {
	if len(s.extraTerms) == 0 {
		return nil
	}
	names := make([]string, len(s.extraTerms))
	for i, term := range s.extraTerms {
		names[i] = term.Name
	}
	return errcode.Errorf(errcode.InvalidInput, "the query columns %q cannot be compared, because the index has only %q", names, s.index.stored.Columns).WithName(ExtraColumnsOption)
}

// RejectMisspelledColumns returns an error if a column of the queries pairs with none of the index, and its name is a typo
// of a compared column that they lack. Ignoring it could turn a match into none.
func (s *Search) RejectMisspelledColumns() error {
	const minLength, charactersPerEdit = 4, 10
	var scratch distance.Scratch
	for c, spec := range s.index.stored.schema.Columns {
		expected := []rune(strings.ToLower(spec.Name))
		if !spec.IsCompared() || s.derivations[c].Positions != nil || len(expected) < minLength {
			continue
		}
		for _, term := range s.extraTerms {
			if distance.DamerauLevenshtein(&scratch, []rune(strings.ToLower(term.Name)), expected) <= 1+len(expected)/charactersPerEdit {
				return errcode.Errorf(errcode.InvalidInput, "the query column %q is not in the index; rename it to %q, or pass %s := 'ignore' if it is another column",
					term.Name, spec.Name, ExtraColumnsOption).WithName(ExtraColumnsOption)
			}
		}
	}
	return nil
}

// Normalize returns the record of each of the queries in columns.
func (s *Search) Normalize(run *work.Run, columns []model.Column) ([]Record, error) {
	return s.index.normalize(run, columns, s.derivations)
}

func (s *Search) score(run *work.Run, records []Record) (*model.Matches, error) {
	part, err := s.index.importRecords(run, s.statistics, records)
	if err != nil {
		return nil, err
	}
	return s.searcher.Search(run, part)
}

// ScorePair returns the match of query and a row that has changed since it was indexed. The match has no ID.
func (s *Search) ScorePair(run *work.Run, query, row Record) (Match, error) {
	matches, err := s.score(run.NewChild(1), []Record{query, row})
	if err != nil {
		return Match{}, err
	}
	return Match{RecordHash: row.Hash(), LogOdds: matches.Pairs[0].LogOdds, Terms: append(matches.Explain(0, &matches.Pairs[0], nil), s.extraTerms...)}, nil
}
