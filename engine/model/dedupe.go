package model

import (
	"kinjoin/engine/group"
	"kinjoin/engine/model/score"
	"kinjoin/engine/work"
)

// Entities says which entity each row belongs to.
type Entities struct {
	Entity []int32 // This is indexed by row, and is less than the number of rows.
	Size   []int32 // This has the number of rows of each entity.
	// Confidence is the probability of a row's best match within its entity or, for a singleton, that it matches nothing.
	Confidence []float32
	// IsUnchanged marks the rows that were not matched again, whose Confidence is unknown. It may be nil.
	IsUnchanged []bool
}

// Dedupe groups the rows of a table into entities.
func Dedupe(run *work.Run, in Input) (*Entities, error) {
	m, err := match(run, &in)
	if err != nil {
		return nil, err
	}
	clusters, err := m.cluster()
	if err != nil {
		return nil, err
	}
	entities := m.buildEntities(clusters)
	if m.restriction != nil {
		entities = m.restriction.restoreRows(entities, in.Previous.Sizes)
	}
	return entities, run.Err()
}

// buildEntities converts the clusters of records to entities of rows. It overwrites c.inside.
func (m *matcher) buildEntities(c *clustering) *Entities {
	sizes, confidences := make([]int32, m.RowCount), c.inside
	for record, copies := range m.prepared.Copies {
		sizes[c.entity[record]] += copies
	}
	for record, logOdds := range c.inside {
		if m.prepared.Copies[record] > 1 {
			logOdds = certainLogOdds
		} else if sizes[c.entity[record]] == 1 {
			logOdds = -c.outside[record]
		}
		confidences[record] = score.Probability(logOdds)
	}
	entities := &Entities{group.Gather(c.entity, m.prepared.RecordOf), sizes, group.Gather(confidences, m.prepared.RecordOf), nil}
	for row, previous := range m.rules.unchanged {
		entities.IsUnchanged = append(entities.IsUnchanged, previous >= 0 && sizes[entities.Entity[row]] == m.Previous.Sizes[previous])
	}
	return entities
}
