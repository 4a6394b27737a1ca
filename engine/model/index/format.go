// Package index builds and searches a stored index of a table's records. docs/index.md explains its use, and
// docs/matching-formats.md its format.
//
// An index is one or more immutable segments, each of which is stored as rows of pages. The first segment has the model and the
// statistics of the table, and each later one has rows that were added or changed. No record is ever removed: the caller
// checks each result against the table itself.
//
// A segment is named by a hash of its contents, so the process caches it (cache.go) without regard to transactions.
package index

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"

	"github.com/zeebo/xxh3"

	"kinjoin/engine/errcode"
	"kinjoin/engine/group"
	"kinjoin/engine/model"
	"kinjoin/engine/model/blocking"
	"kinjoin/engine/model/table"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

const (
	// FormatVersion numbers the layout of a segment and the meaning of its keys.
	FormatVersion = 1
	// PageSize is small because DuckDB keeps whole row groups of 122,880 pages in memory while it writes them.
	PageSize = 512
	// MaxSegmentCount bounds the cost of a lookup, which visits every segment.
	MaxSegmentCount = 1000

	manifestPrefixSize = 8
	sketchSize         = 32
)

// A manifest starts a segment, as JSON after its size. The segment's name is a hash of that JSON.
type manifest struct {
	// Previous names the segments of the index that this one was built to extend.
	Previous []int64 `json:"previous"`
	// NewRowCount is the number of rows whose ids no previous segment has.
	NewRowCount int `json:"new_row_count"`
	// ChangedRowCount is the number of the other rows.
	ChangedRowCount int `json:"changed_row_count,omitempty"`
	// Table is set in the first segment only.
	Table  *tableManifest `json:"table,omitempty"`
	Parts  []section      `json:"parts"`
	Shards []section      `json:"shards"`
}

type tableManifest struct {
	Columns      []string            `json:"columns"`
	Model        []model.Setting     `json:"model"`
	Layout       *table.Layout       `json:"layout"`
	ValueCounts  []table.ValueCounts `json:"value_counts"`
	TypicalNorms [][2]float32        `json:"typical_norms,omitempty"`
}

// A section is a part or a shard. Each starts at the page after the previous one.
type section struct {
	Size     int    `json:"size"`
	Checksum uint64 `json:"checksum"`
	// Counts has the number of records and of sketches of a part, or the number of buckets and of slots of a shard.
	Counts [2]int `json:"counts"`
}

func countPages(size int) int { return (size + PageSize - 1) / PageSize }

// A part has a range of a segment's records. Each is its values and then its ids, all as strings after their varint sizes.
type part struct {
	firstRecord int32
	sketches    []blocking.Sketch // Each record has as many as blocking.KeyLister.Sketches.
	offsets     []uint32
	data        []byte
}

// A shard is a hash table of some keys. The high half of a slot is the low half of its key. The low half is
// the key's only record or, with isListFlag, an index in lists of its count, its number of postings, and those.
type shard struct {
	slots   []uint64
	buckets []uint32 // This has the first slot of each bucket, and then the number of slots.
	lists   []int32
}

const isListFlag = 1 << 31

// locateKey returns the shard of a key with the given high half, and a number that is uniform within that shard.
func locateKey(high uint32, shardCount int) (shardIndex int32, position uint32) {
	quotient, position := bits.Mul32(high, uint32(shardCount))
	return int32(quotient), position
}

func locateBucket(position uint32, bucketCount int) int32 {
	bucket, _ := bits.Mul32(position, uint32(bucketCount))
	return int32(bucket)
}

func hashID(id string) uint64 { return group.Mix64(^xxh3.HashString(id)) }

// contents is a decoded segment. It refers to the segment's bytes.
type contents struct {
	manifest
	recordCount int32
	parts       []part
	shards      []shard
}

func newCorruptError(format string, values ...any) error {
	return errcode.Errorf(errcode.InvalidInput, "the index is corrupt: "+format+"; build it again", values...)
}

// decodeSegment verifies and decodes the segment called name.
func decodeSegment(run *work.Run, name int64, data []byte) (*contents, error) {
	c, errChecksum := &contents{}, newCorruptError("the data of segment %d does not match its checksum", name)
	size := binary.LittleEndian.Uint64(data)
	if size > uint64(len(data)-manifestPrefixSize) || int64(xxh3.Hash(data[manifestPrefixSize:][:size])) != name || json.Unmarshal(data[manifestPrefixSize:][:size], &c.manifest) != nil {
		return nil, errChecksum
	}
	sections, offset := append(c.Parts[:len(c.Parts):len(c.Parts)], c.Shards...), PageSize*countPages(manifestPrefixSize+int(size))
	bodies := make([][]byte, len(sections))
	for i, s := range sections {
		itemSize := 8 // This is the size of a slot.
		if i < len(c.Parts) {
			itemSize = sketchSize
		}
		if min(s.Counts[0], s.Counts[1]) < 0 || max(s.Counts[0], s.Counts[1]) > s.Size || s.Size > len(data)-offset || itemSize*s.Counts[1]+4*s.Counts[0]+4 > s.Size {
			return nil, errChecksum
		}
		bodies[i], offset = data[offset:][:s.Size:s.Size], offset+PageSize*countPages(s.Size)
		items, rest := bodies[i][:itemSize*s.Counts[1]], bodies[i][itemSize*s.Counts[1]:]
		starts, rest := view.Cast[uint32](rest[:4*s.Counts[0]+4]), rest[4*s.Counts[0]+4:]
		if i < len(c.Parts) {
			c.parts, c.recordCount = append(c.parts, part{c.recordCount, view.Cast[blocking.Sketch](items), starts, rest}), c.recordCount+int32(s.Counts[0])
		} else {
			c.shards = append(c.shards, shard{view.Cast[uint64](items), starts, view.Cast[int32](rest)})
		}
	}
	return c, run.ParallelFor(len(sections), 1, func(_, i, _ int) error {
		if xxh3.Hash(bodies[i]) != sections[i].Checksum {
			return errChecksum
		}
		return nil
	})
}

func (c *contents) findBucket(key uint64) (s *shard, bucket int32) {
	index, position := locateKey(uint32(key>>32), len(c.shards))
	return &c.shards[index], locateBucket(position, len(c.shards[index].buckets)-1)
}

// prefetchKeys loads what lookUp reads for each of keys, one level at a time, so that the cache misses overlap.
func (c *contents) prefetchKeys(keys []uint64) {
	const minRecordCount = 20_000 // A smaller segment stays in the cache.
	if c.recordCount < minRecordCount {
		return
	}
	for _, key := range keys {
		s, bucket := c.findBucket(key)
		prefetch.Item(&s.buckets[bucket])
	}
	for _, key := range keys {
		if s, bucket := c.findBucket(key); s.buckets[bucket] < s.buckets[bucket+1] {
			prefetch.Item(&s.slots[s.buckets[bucket]])
			prefetch.Item(&s.slots[s.buckets[bucket+1]-1])
		}
	}
	for _, key := range keys {
		s, bucket := c.findBucket(key)
		for _, slot := range s.slots[s.buckets[bucket]:s.buckets[bucket+1]] {
			if uint32(slot>>32) == uint32(key) && slot&isListFlag != 0 {
				prefetch.Item(&s.lists[slot&(isListFlag-1)])
			}
		}
	}
}

// lookUp returns the number of records with key, and those of them that are stored.
func (c *contents) lookUp(key uint64) (count int32, postings []int32) {
	s, bucket := c.findBucket(key)
	slots := s.slots[s.buckets[bucket]:s.buckets[bucket+1]]
	for i, slot := range slots {
		if uint32(slot>>32) != uint32(key) {
			continue
		} else if slot&isListFlag == 0 {
			return 1, view.Cast[int32](slots[i : i+1])[:1]
		}
		list := s.lists[slot&(isListFlag-1):]
		return list[0], list[2:][:list[1]]
	}
	return 0, nil
}

func (c *contents) findPart(record int32) *part {
	index := int(int64(record) * int64(len(c.parts)) / int64(c.recordCount)) // Parts are of similar size.
	for c.parts[index].firstRecord > record {
		index--
	}
	for index+1 < len(c.parts) && c.parts[index+1].firstRecord <= record {
		index++
	}
	return &c.parts[index]
}

// readRecord fills values, and returns the encoded ids of record. Both refer to the segment's bytes.
func (c *contents) readRecord(record int32, values []string) (ids []byte) {
	p := c.findPart(record)
	data := p.data[p.offsets[record-p.firstRecord]:p.offsets[record-p.firstRecord+1]]
	for f := range values {
		values[f], data = cutString(data)
	}
	return data
}

func appendString(data []byte, value string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(value))), value...)
}

func cutString(data []byte) (value string, rest []byte) {
	size, width := uint64(data[0]), 1
	if size >= 0x80 {
		size, width = binary.Uvarint(data)
	}
	return view.String(data[width:][:size]), data[width+int(size):]
}
