package index

import (
	"slices"
	"sync"

	"kinjoin/engine/errcode"
)

// A SourceCheck verifies that an index belongs to a table. Any of the table's rows may be new or changed, so the caller samples
// each batch of rows until IsVerified is true or none remain, and then calls Finish. It is safe for concurrent use.
type SourceCheck struct {
	mutex sync.Mutex
	// sampledCount counts the sampled rows, whose ids are indexed, and unchangedCount those that are indexed with most of their values.
	rowCount, sampledCount, unchangedCount int
	isVerified                             bool
}

// maxSampledPerUnchanged bounds sampledCount / unchangedCount, because a few rows of a large unrelated table are equal by chance.
const maxSampledPerUnchanged = 100

// SampleRows returns evenly spaced positions among those of ids that x has.
func (c *SourceCheck) SampleRows(x *Index, ids []string) (positions []int, err error) {
	const maxSampleSize = 64
	if x.IsEmpty() {
		return nil, errcode.Errorf(errcode.InvalidInput, "the index has no rows, but its table has; build the index again")
	}
	stride := (len(ids) + maxSampleSize - 1) / maxSampleSize
	for start := 0; start < len(ids); start += stride {
		if offset := slices.IndexFunc(ids[start:min(start+stride, len(ids))], x.HasID); offset >= 0 {
			positions = append(positions, start+offset)
		}
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.rowCount += len(ids)
	return positions, nil
}

// AddRows compares the ids and the records of sampled rows with x.
func (c *SourceCheck) AddRows(x *Index, ids []string, records []Record) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, record := range records {
		if c.sampledCount++; x.hasVersion(ids[i], func(stored Record) bool { return x.sharesMostValues(stored, record) }) {
			c.unchangedCount++
			c.isVerified = c.isVerified || c.sampledCount <= maxSampledPerUnchanged*c.unchangedCount
		}
	}
}

// IsVerified reports whether the rows that were added show that the index belongs to their table.
func (c *SourceCheck) IsVerified() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.isVerified
}

// Finish rejects the index unless it is verified or the table is empty.
func (c *SourceCheck) Finish() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	const prefix = "the index does not belong to this table: "
	switch {
	case c.isVerified || c.rowCount == 0:
		return nil
	case c.sampledCount == 0:
		return errcode.Errorf(errcode.InvalidInput, prefix+"it has none of the table's %d ids; pass the id column that it was built with, or build the index again", c.rowCount)
	}
	return errcode.Errorf(errcode.InvalidInput, prefix+"it has other values for %d of %d sampled ids; build the index again", c.sampledCount-c.unchangedCount, c.sampledCount)
}

// sharesMostValues reports whether a and b are equal in most of the information that either has.
func (x *Index) sharesMostValues(a, b Record) bool {
	var shared, total float32
	for f, layout := range x.stored.Layout.Fields {
		if a[f] != "" || b[f] != "" {
			if total += layout.Entropy; a[f] == b[f] {
				shared += layout.Entropy
			}
		}
	}
	return slices.Equal(a, b) || 2*shared >= total && shared > x.stored.Layout.MinInformation
}
