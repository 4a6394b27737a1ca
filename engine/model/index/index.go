package index

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"kinjoin/engine/column"
	"kinjoin/engine/errcode"
	"kinjoin/engine/model"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/model/schema"
	"kinjoin/engine/model/table"
	"kinjoin/engine/work"
)

// Header is what the first page of a segment says besides its data.
type Header struct{ Version, Segment, PageCount int64 }

// Index is an index that one query has opened. Call AddPages for the segments in ListMissing, and then Load; after
// that it is immutable. Its methods are safe for concurrent use, but only between Acquire and Release.
type Index struct {
	limits    work.Limits
	segments  []*segment // Load sorts these from the oldest to the newest.
	userCount atomic.Int64

	mutex    sync.RWMutex // This keeps pages from being written once they are verified.
	isLoaded atomic.Bool
	stored   *storedTable
	// statistics has no records, and describes those of all segments.
	statistics *table.Table
}

// A storedTable is a decoded tableManifest.
type storedTable struct {
	*tableManifest
	schema *schema.Schema
}

func loadTable(description *tableManifest) (*storedTable, error) {
	s, err := model.LoadSchema(description.Model, description.Columns)
	return &storedTable{description, s}, err
}

// Open starts to read an index that has rowCount rows, of which headers has the first pages. The caller must call Release.
func Open(limits work.Limits, headers []Header, rowCount int64) (*Index, error) {
	var pageCount int64
	for _, h := range headers {
		if h.Version != FormatVersion {
			return nil, errcode.Errorf(errcode.InvalidInput, "the index has format version %d, and this release reads version %d", h.Version, FormatVersion)
		} else if pageCount += h.PageCount; h.PageCount < 1 || h.PageCount > rowCount {
			return nil, newCorruptError("it has %d rows, and segment %d alone should have %d", rowCount, h.Segment, h.PageCount)
		}
	}
	if pageCount != rowCount {
		return nil, newCorruptError("it has %d rows, and its segments should have %d", rowCount, pageCount)
	}
	slices.SortFunc(headers, func(a, b Header) int { return cmp.Compare(a.Segment, b.Segment) })
	if headers = slices.Compact(headers); len(headers) > 2*MaxSegmentCount { // Concurrent transactions may each have added one.
		return nil, errcode.Errorf(errcode.LimitExceeded, "the index has %d segments, and the maximum is %d; build a new index of the whole table", len(headers), MaxSegmentCount)
	}
	x := &Index{limits: limits}
	x.userCount.Store(1)
	for _, h := range headers {
		s, err := acquireSegment(limits, h.Segment, int(h.PageCount)*PageSize)
		if err != nil {
			x.Release()
			return nil, err
		}
		x.segments = append(x.segments, s)
	}
	return x, nil
}

// Acquire keeps x open until a call of Release. It returns false if x is closed already.
func (x *Index) Acquire() bool {
	for count := x.userCount.Load(); count > 0; count = x.userCount.Load() {
		if x.userCount.CompareAndSwap(count, count+1) {
			return true
		}
	}
	return false
}

// Release undoes Open or Acquire.
func (x *Index) Release() {
	if x.userCount.Add(-1) == 0 {
		releaseSegments(x.limits, x.segments)
	}
}

// ListMissing returns the segments that are not cached.
func (x *Index) ListMissing() (names []int64) {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	for _, s := range x.segments {
		if s.contents == nil {
			names = append(names, s.name)
		}
	}
	return names
}

// AddPages stores rows of the index, which may come in any order. Load finds any that is missing or wrong.
func (x *Index) AddPages(segments, pages []int64, data [][]byte) error {
	x.mutex.RLock()
	defer x.mutex.RUnlock()
	buffer := make([]byte, 0, min(len(data), 64)*PageSize)
	for lo, hi := 0, 0; lo < len(data); lo = hi {
		index := slices.IndexFunc(x.segments, func(s *segment) bool { return s.name == segments[lo] })
		// Consecutive pages are written together.
		for buffer = buffer[:0]; hi < len(data) && segments[hi] == segments[lo] && pages[hi] == pages[lo]+int64(hi-lo) && len(buffer) == (hi-lo)*PageSize && len(buffer) < cap(buffer); hi++ {
			if index < 0 || pages[hi] < 0 || pages[hi] >= int64(x.segments[index].size/PageSize) || len(data[hi]) > PageSize {
				return newCorruptError("segment %d should not have a page %d of %d bytes", segments[hi], pages[hi], len(data[hi]))
			}
			buffer = append(buffer, data[hi]...)
		}
		if s := x.segments[index]; s.contents == nil {
			if err := s.write(buffer, int(pages[lo])*PageSize); err != nil {
				return err
			}
		}
	}
	return nil
}

// Load verifies the segments, and that they form one index.
func (x *Index) Load(run *work.Run) error {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.isLoaded.Load() {
		return nil
	}
	names, firstCount, population := map[int64]bool{}, 0, 0
	for _, s := range x.segments {
		if s.contents == nil {
			if err := s.verify(run); err != nil {
				return err
			}
		}
		if names[s.name], population = true, population+int(s.recordCount); s.Table != nil {
			firstCount++
		}
	}
	slices.SortStableFunc(x.segments, func(a, b *segment) int { return cmp.Compare(len(a.Previous), len(b.Previous)) })
	for _, s := range x.segments {
		if index := slices.IndexFunc(s.Previous, func(name int64) bool { return !names[name] }); index >= 0 {
			return errcode.Errorf(errcode.InvalidInput, "the index lacks segment %d, which segment %d extends; append the result of build_index to its base_index, and pass them together", s.Previous[index], s.name)
		}
	}
	if firstCount > 1 {
		return errcode.Errorf(errcode.InvalidInput, "the index has the rows of %d separate indexes; replace an index that you build again, or pass it as base_index to extend it", firstCount)
	}
	var err error
	if !x.IsEmpty() {
		err = x.loadStatistics(population)
	}
	x.isLoaded.Store(err == nil)
	return err
}

// loadStatistics assumes that the records of later segments are like those of the first.
func (x *Index) loadStatistics(population int) (err error) {
	if x.stored, err = x.segments[0].loadTable(); err != nil {
		return err
	}
	counts := make([]table.ValueCounts, len(x.stored.ValueCounts))
	for f, c := range x.stored.ValueCounts {
		counts[f] = c.Scale(float64(population) / float64(x.segments[0].recordCount))
	}
	x.statistics = table.NewEmpty(x.stored.schema, x.stored.Layout, population, counts)
	x.statistics.KeyCounts = x
	for f := range x.stored.TypicalNorms {
		x.statistics.Fields[f].TypicalNorms = &x.stored.TypicalNorms[f]
	}
	return nil
}

// IsLoaded reports whether Load has succeeded.
func (x *Index) IsLoaded() bool { return x.isLoaded.Load() }

// IsEmpty reports whether the index has no rows, and so no model.
func (x *Index) IsEmpty() bool { return len(x.segments) == 0 }

// CountRows returns the number of distinct ids.
func (x *Index) CountRows() (count int) {
	for _, s := range x.segments {
		count += s.NewRowCount
	}
	return count
}

// countObsoleteRows returns the number of stored versions of rows that are not current, if the table has rowCount rows and x has them all.
func (x *Index) countObsoleteRows(rowCount int) int {
	count := max(x.CountRows()-rowCount, 0)
	for _, s := range x.segments {
		count += s.ChangedRowCount
	}
	return count
}

// Get returns the number of records with key.
func (x *Index) Get(key uint64) (total int32) {
	for _, s := range x.segments {
		count, _ := s.lookUp(key)
		total += count
	}
	return total
}

// addCounts adds the number of records with each of keys to counts.
func (x *Index) addCounts(counts []int32, keys []uint64) {
	for _, s := range x.segments {
		for lo := 0; lo < len(keys); lo += prefetchBatchSize {
			batch := keys[lo:min(lo+prefetchBatchSize, len(keys))]
			s.prefetchKeys(batch)
			for i, key := range batch {
				count, _ := s.lookUp(key)
				counts[lo+i] += count
			}
		}
	}
}

// HasID reports whether any version of the row with id is indexed.
func (x *Index) HasID(id string) bool { return x.Get(hashID(id)) > 0 }

// countValues returns the number of records with each of the stored values of field f.
func (x *Index) countValues(f int, values *column.Strings) []int32 {
	keys, counts := make([]uint64, values.Len()), make([]int32, values.Len())
	for i := range keys {
		keys[i] = blocking.HashValue(f, values.At(i))
	}
	x.addCounts(counts, keys)
	return counts
}

// NewInput returns in, which has rows of the indexed table, with the model and the frequencies of x. x must not be empty.
func (x *Index) NewInput(in model.Input) (model.Input, error) {
	derivations, err := x.pairSourceColumns(listNames(in.Columns))
	if err != nil {
		return in, err
	}
	in.Columns = x.deriveColumns(in.Columns, derivations, in.RowCount)
	in.Plan = &model.Plan{Schema: x.stored.schema, Layout: x.stored.Layout, IsUnpaired: make([]bool, len(in.Columns))}
	in.Model, in.Frequencies = x.stored.Model, &table.Frequencies{Statistics: x.statistics, CountValues: x.countValues}
	return in, nil
}
