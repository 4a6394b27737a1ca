package index

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"sort"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/entityid"
	"kinjoin/engine/errcode"
	"kinjoin/engine/group"
	"kinjoin/engine/model"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/model/table"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

const (
	postings shuffle.Dataset = "index postings" // by shard
	// These have the bytes of each section, in blocks of pagesPerBlock pages.
	partBlocks  shuffle.Dataset = "index parts"
	shardBlocks shuffle.Dataset = "index shards"

	pagesPerBlock = 512

	// A key that more records have keeps only about this many of them. The second limit is for a tokenized table.
	maxPostings, maxTokenPostings = 256, 20_000
)

// A posting has a key and one of its records or, with isListFlag, its count.
type posting struct{ high, low, value uint32 }

// Records is some or all records of a table, with what a segment stores about them.
type Records struct {
	*table.Table
	// Keys has the counts of the whole table.
	Keys *blocking.IndexKeys
	// Rows has, for each record, indexes into IDs.
	Rows group.Index
	IDs  entityid.RowIDs
}

// PartSummary describes what WritePart wrote.
type PartSummary struct {
	Section      section
	TypicalNorms [][2]float32
}

// WritePart writes the records from lo to hi as the part of t, and sends their keys to shardCount shards. It sorts r.Rows.
func (r *Records) WritePart(t *shuffle.Task, lo, hi int32, shardCount int) (s PartSummary) {
	const maxBufferedPostings, postingsPerRecord, bytesPerField = 1 << 18, 16, 12
	lister, offsets := r.Keys.NewLister(), make([]uint32, 1, hi-lo+1)
	sketches, data := make([]blocking.Sketch, 0, int(hi-lo)*len(lister.Sketches)), make([]byte, 0, int(hi-lo)*bytesPerField*len(r.Fields))
	items := make([]posting, 0, min(int(hi-lo)*postingsPerRecord, maxBufferedPostings*5/4))
	add := func(key uint64, value uint32) { items = append(items, posting{uint32(key >> 32), uint32(key), value}) }
	flush := func() {
		shuffle.ScatterItems(t, postings, items, shardCount, func(p posting) int32 {
			index, _ := locateKey(p.high, shardCount)
			return index
		})
		items = items[:0]
		shuffle.Check(t.Run.Err())
	}
	for record := lo; record < hi; record++ {
		index := uint32(r.GetIndex(record))
		for _, key := range lister.List(record, false) {
			// A frequent key keeps a random sample of its records, and a few of those carry its count.
			draw, sampleSize := uint64(0), uint64(blocking.MaxRareCount)
			if key.Count > blocking.MaxRareCount {
				if draw = group.Mix64(key.Hash+uint64(index)) >> 32 * uint64(key.Count) >> 32; draw < sampleSize {
					add(key.Hash, isListFlag|uint32(key.Count))
				}
			}
			if draw < sampleSize || key.Kind == blocking.WordKey && draw < maxTokenPostings {
				add(key.Hash, index)
			}
		}
		sketches = append(sketches, lister.Sketches...)
		for f := range r.Fields {
			data = appendString(data, r.GetStoredValue(f, record))
		}
		rows := r.Rows.At(int(record))
		slices.SortFunc(rows, r.IDs.CompareRows)
		for _, row := range rows {
			id := r.IDs.Text(int(row))
			data = appendString(data, id)
			add(hashID(id), index)
		}
		if offsets = append(offsets, uint32(len(data))); len(data) > math.MaxUint32 {
			work.Abort(errcode.Errorf(errcode.LimitExceeded, "the values and ids of %d records exceed 4 GB; use a shorter id, or remove repeated rows", record-lo+1))
		}
		if len(items) > maxBufferedPostings {
			flush()
		}
	}
	flush()
	s.Section = writeSection(t, partBlocks, [2]int{int(hi - lo), len(sketches)}, view.Cast[byte](sketches), view.Cast[byte](offsets), data)
	if tokens := r.Keys.GetTokens(); tokens != nil && lo == 0 && hi > 0 {
		s.TypicalNorms = shuffle.Must(tokens.MeasureTypicalNorms(t.Run))
	}
	return s
}

func writeSection(t *shuffle.Task, dataset shuffle.Dataset, counts [2]int, pieces ...[]byte) section {
	data := work.Concat(pieces...)
	for block := range slices.Chunk(data, pagesPerBlock*PageSize) {
		shuffle.Put(t.Write(dataset, t.Index), block)
	}
	return section{len(data), xxh3.Hash(data), counts}
}

// writeShard builds the hash table of the postings that were sent to t.
func writeShard(t *shuffle.Task, shardCount, maxLength int) section {
	const postingsPerBucket = 8
	items := shuffle.GatherItems[posting](t, postings)
	buckets := make([]uint32, len(items)/postingsPerBucket+2)
	getBucket := func(p posting) int32 {
		_, position := locateKey(p.high, shardCount)
		return locateBucket(position, len(buckets)-1)
	}
	byBucket, sorted := group.ByKeyFunc(len(items), len(buckets)-1, func(i int) int32 { return getBucket(items[i]) }), make([]uint64, len(items))
	for position, i := range byBucket.Items {
		sorted[position] = uint64(items[i].low)<<32 | uint64(items[i].value)
	}
	slots := sorted[:0] // A slot replaces at least one posting, which has been read by then.
	var lists []int32
	for bucket := range byBucket.Len() {
		rest := sorted[byBucket.Offsets[bucket]:byBucket.Offsets[bucket+1]]
		slices.Sort(rest)
		for rest = slices.Compact(rest); len(rest) > 0; {
			length := 1
			for length < len(rest) && rest[length]>>32 == rest[0]>>32 {
				length++
			}
			own, slot := rest[:length], rest[0]
			if rest = rest[length:]; length > 1 {
				slot = slot>>32<<32 | isListFlag | uint64(len(lists))
				lists = appendList(lists, own, maxLength)
			}
			slots = append(slots, slot)
		}
		buckets[bucket+1] = uint32(len(slots))
	}
	return writeSection(t, shardBlocks, [2]int{len(buckets) - 1, len(slots)}, view.Cast[byte](slots), view.Cast[byte](buckets), view.Cast[byte](lists))
}

// appendList appends the list of one key, given its sorted postings.
func appendList(lists []int32, own []uint64, maxLength int) []int32 {
	count := int32(len(own))
	if last := own[len(own)-1]; last&isListFlag != 0 {
		count = int32(last & (isListFlag - 1))
		own = own[:sort.Search(len(own), func(i int) bool { return own[i]&isListFlag != 0 })]
	}
	length := min(len(own), maxLength)
	lists = append(lists, count, int32(length))
	for i := range length {
		lists = append(lists, int32(own[i*len(own)/length]))
	}
	return lists
}

// Segment is a segment that has been built. Its pages are in the datasets of the executor.
type Segment struct {
	Name, PageCount int64

	head       []byte
	partCount  int
	firstPages []int64 // This is indexed by section.
}

// FinishSegment builds the shards of a first segment, after each task of one step has called WritePart.
// statistics describes the whole table, which has rowCount rows.
func FinishSegment(executor shuffle.Executor, parts []PartSummary, shardStep shuffle.Step, statistics *table.Table, settings []model.Setting, rowCount int) *Segment {
	description := &tableManifest{Model: settings, Layout: statistics.Layout}
	for _, c := range statistics.Schema.Columns {
		description.Columns = append(description.Columns, c.Name)
	}
	for _, f := range statistics.Fields {
		description.ValueCounts = append(description.ValueCounts, f.Counts)
	}
	measured := slices.DeleteFunc(slices.Clone(parts), func(p PartSummary) bool { return p.TypicalNorms == nil })
	for _, p := range measured {
		description.TypicalNorms = append(description.TypicalNorms, make([][2]float32, len(p.TypicalNorms)-len(description.TypicalNorms))...)
		for f, norms := range p.TypicalNorms {
			for i, norm := range norms {
				description.TypicalNorms[f][i] += norm / float32(len(measured))
			}
		}
	}
	return finishSegment(executor, parts, shardStep, statistics.Schema.IsTokenized, manifest{NewRowCount: rowCount, Table: description})
}

func finishSegment(executor shuffle.Executor, parts []PartSummary, shardStep shuffle.Step, isTokenized bool, m manifest) *Segment {
	for _, p := range parts {
		m.Parts = append(m.Parts, p.Section)
	}
	maxLength := maxPostings
	if shardStep.Name, shardStep.Consumes = "sorting keys", []shuffle.Dataset{postings}; isTokenized {
		maxLength = maxTokenPostings
	}
	m.Shards = shuffle.Collect(executor, shardStep, func(t *shuffle.Task) section { return writeShard(t, shardStep.TaskCount, maxLength) })
	encoded := shuffle.Must(json.Marshal(m))
	s := &Segment{Name: int64(xxh3.Hash(encoded)), head: append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...), partCount: len(parts)}
	s.PageCount = int64(countPages(len(s.head)))
	for _, written := range slices.Concat(m.Parts, m.Shards) {
		s.firstPages, s.PageCount = append(s.firstPages, s.PageCount), s.PageCount+int64(countPages(written.Size))
	}
	return s
}

// ReadPages calls visit with each of pages and its index. The data is valid during that call only.
func (s *Segment) ReadPages(executor *shuffle.Local, pages []int64, visit func(index int, data []byte)) error {
	for i := 0; i < len(pages); {
		// readBlock visits the next pages that are in data, which starts at firstPage.
		readBlock := func(data []byte, firstPage int64) {
			for ; i < len(pages) && pages[i] >= firstPage && pages[i] < firstPage+int64(countPages(len(data))); i++ {
				page := data[(pages[i]-firstPage)*PageSize:]
				visit(i, page[:min(len(page), PageSize)])
			}
		}
		next, _ := slices.BinarySearch(s.firstPages, pages[i]+1)
		if next == 0 {
			readBlock(s.head, 0)
			continue
		}
		dataset, task, block := partBlocks, next-1, (pages[i]-s.firstPages[next-1])/pagesPerBlock
		if task >= s.partCount {
			dataset, task = shardBlocks, task-s.partCount
		}
		err := executor.ReadBlock(dataset, task, int(block), func(r *shuffle.Reader) {
			readBlock(shuffle.Get[byte](r), s.firstPages[next-1]+block*pagesPerBlock)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckFields aborts if t has nothing to index.
func CheckFields(t *table.Table) {
	if len(t.Fields) == 0 {
		work.Abort(errcode.Errorf(errcode.InvalidInput, "no column has values to compare; infer_schema shows why each is ignored"))
	}
}

// Build returns the first segment of an index of in, which fits in memory. It raises errors by [work.Abort].
func Build(run *work.Run, executor shuffle.Executor, in model.Input, ids entityid.RowIDs) *Segment {
	if in.Model == nil {
		training := in
		training.Consume = false
		in.Model = shuffle.Must(model.Train(run, training))
	}
	in.Plan, in.TransliteratesNames = nil, true
	records, settings, err := model.Encode(run, in)
	shuffle.Check(err)
	CheckFields(records)
	parts, shardStep := writeParts(run, executor, records, ids, nil)
	return FinishSegment(executor, parts, shardStep, records, settings, ids.Len())
}

// Extend returns a segment that adds rows to x, which must not be empty. It raises errors by [work.Abort].
func (x *Index) Extend(run *work.Run, executor shuffle.Executor, columns []model.Column, ids entityid.RowIDs) *Segment {
	if len(x.segments) >= MaxSegmentCount {
		work.Abort(errcode.Errorf(errcode.LimitExceeded, "the index has %d segments, which is the maximum; build a new index of the whole table", len(x.segments)))
	}
	const minTrainingRows, maxRowsWithoutTraining = 50, 500
	if trained := x.segments[0].NewRowCount; trained < minTrainingRows && x.CountRows()+ids.Len() > maxRowsWithoutTraining {
		work.Abort(errcode.Errorf(errcode.InvalidInput, "the index has the schema and the frequencies of only %d rows, which are too few for more than %d; build a new index of the whole table", trained, maxRowsWithoutTraining))
	}
	in := shuffle.Must(x.NewInput(model.Input{RowCount: ids.Len(), Columns: columns, Consume: true}))
	records, _, err := model.Encode(run, in)
	shuffle.Check(err)
	var m manifest
	for _, s := range x.segments {
		m.Previous = append(m.Previous, s.name)
	}
	for row := range ids.Len() {
		if x.HasID(ids.Text(row)) {
			m.ChangedRowCount++
		} else {
			m.NewRowCount++
		}
	}
	parts, shardStep := writeParts(run, executor, records, ids, x.addCounts)
	return finishSegment(executor, parts, shardStep, records.Schema.IsTokenized, m)
}

// writeParts writes all of records, and returns a step with a task for each shard. See blocking.IndexKeys.SetCounts for addOthers.
func writeParts(run *work.Run, executor shuffle.Executor, records *table.Table, ids entityid.RowIDs, addOthers func([]int32, []uint64)) ([]PartSummary, shuffle.Step) {
	const minPartSize, minShardSize, maxTaskCount = 1 << 15, 1 << 13, 512 // The work of a task then fits the processor's cache.
	run.SetStage("listing keys")
	table.CollectGarbage(records.Len())
	r := &Records{records, shuffle.Must(blocking.NewIndexKeys(run, records)), group.ByKeys(records.RecordOf, records.Len()), ids}
	shuffle.Check(r.Keys.SetCounts(run, addOthers))
	partSize, shardCount := max(minPartSize, records.Len()/maxTaskCount+1), min(records.Len()/minShardSize+1, maxTaskCount)
	return shuffle.Collect(executor, shuffle.Step{Name: "listing keys", TaskCount: (records.Len() + partSize - 1) / partSize}, func(t *shuffle.Task) PartSummary {
		return r.WritePart(t, int32(t.Index*partSize), int32(min((t.Index+1)*partSize, records.Len())), shardCount)
	}), shuffle.Step{TaskCount: shardCount}
}
