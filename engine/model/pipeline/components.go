package pipeline

import (
	"math"

	"kinjoin/engine/group"
	"kinjoin/engine/model/compare"
	"kinjoin/engine/model/resolve"
	"kinjoin/engine/shuffle"
	"kinjoin/engine/unionfind"
	"kinjoin/engine/work"
)

// Edges join components in the order of these levels.
const (
	ruleLevel  = iota // A rule, a label, a heavy hitter or an unchanged entity makes the records one entity.
	matchLevel        // The pair is above the threshold.
	groupLevel        // The records need one shard for another reason: a label, or a previous entity.
	// The pair is a little below the threshold, or the records of a tokenized table are very similar.
	// Their other neighbors follow, by descending similarity.
	nearLevel
	levelCount = nearLevel + 7
)

var edgeDatasets = [levelCount]shuffle.Dataset{"rule edges", "match edges", "group edges", "near edges", "edges 7", "edges 6", "edges 5", "edges 4", "edges 3", "edges 2"}

// maxComponentSizes bounds what the edges of each level may join, since weak ones would connect most of a large table.
var maxComponentSizes = [levelCount]int{math.MaxInt, math.MaxInt, math.MaxInt, 50_000, 10_000, 3000, 1000, 1000, 1000, 1000}

// getNeighborLevel returns the level of the edge to a record's neighbor at rank.
func getNeighborLevel(rank int, similarity float32) int {
	level := nearLevel + max(8-int(10*similarity), 0)
	if rank > 0 && level > nearLevel {
		level++
	}
	return min(level, levelCount-1)
}

// recordShards has, for each record of a partition, its shard. That is complemented if the record has no edge.
const recordShards shuffle.Dataset = "record shards"

const (
	// A tokenized table of more than twice this many records has shards of about this many.
	defaultShardRecordCount = 100_000
	// maxShardRows divides a table whose rows mostly collapse, as long as each shard has enough records to train on.
	maxShardRows, minShardRecords = 2_000_000, 5000
)

// MaxUnshardedRows is the number of rows up to which a tokenized table is one shard.
const MaxUnshardedRows = 2 * defaultShardRecordCount

func (p *pipeline) getShardRecordCount() int {
	if p.ShardRecordCount > 0 {
		return p.ShardRecordCount
	}
	return defaultShardRecordCount
}

// countShards depends only on the table if that is tokenized, because each shard then refines its own clusters.
func (p *pipeline) countShards() int {
	if p.isScored() {
		return p.PartitionCount
	} else if !p.isTokenized() {
		return 1
	}
	count := max(min((p.template.RowCount+maxShardRows-1)/maxShardRows, p.statistics.Population/minShardRecords), 1)
	if size := p.getShardRecordCount(); p.statistics.Population > 2*size {
		count = max(count, (p.statistics.Population+size-1)/size)
	}
	return count
}

// components is a partition of all records, in 6 bytes for each.
type components struct {
	forest unionfind.Forest
	// extraSizes has, at each root, one less than its size. It saturates.
	extraSizes []uint16
	count      int
}

// join merges the components of each of pairs up to maxSize. A lone record may join a larger one, since that connects no others.
func (c *components) join(pairs []compare.Pair, maxSize int) {
	for _, pair := range pairs {
		a, b := c.forest.Find(pair.A), c.forest.Find(pair.B)
		if size := int(c.extraSizes[a]) + int(c.extraSizes[b]) + 2; a != b && (size <= maxSize || min(c.extraSizes[a], c.extraSizes[b]) == 0 && size <= maxComponentSizes[nearLevel]) {
			c.forest.Union(a, b)
			c.extraSizes[min(a, b)], c.count = uint16(min(size-1, math.MaxUint16)), c.count-1
		}
	}
}

// findComponents assigns the records to shards.
func (p *pipeline) findComponents() {
	p.meanEntitySize = shuffle.Collect(p.executor, p.newStep("connecting records", 1, nil, edgeDatasets[:]...), func(t *shuffle.Task) (meanSize float64) {
		n := p.statistics.Population
		work.FreeOSMemory(max(int64(n), t.Run.MemoryBytes/8)) // The other steps have left garbage, and this one needs its memory in one piece.
		c := &components{unionfind.New(n), work.MakeLarge[uint16](n), n}
		defer work.Release(c.forest)
		defer work.Release(c.extraSizes)
		for level, dataset := range edgeDatasets {
			maxSize := maxComponentSizes[level]
			for i, label := range p.template.Labels {
				if level == ruleLevel && label.IsMatch || level == groupLevel {
					c.join([]compare.Pair{{A: p.labelRecords[i][0], B: p.labelRecords[i][1]}}, maxSize)
				}
			}
			for _, r := range t.Read(dataset) {
				c.join(shuffle.Get[compare.Pair](r), maxSize)
				shuffle.Check(t.Run.Err())
			}
			if level == matchLevel {
				meanSize = resolve.ComputeMeanSize(n, c.count)
			}
		}
		p.sendShards(t, c)
		return meanSize
	})[0]
}

func (p *pipeline) sendShards(t *shuffle.Task, c *components) {
	// The first shard of a tokenized table trains the model, so it gets as many labeled components as double it.
	isLabeled, freeSize := map[int32]bool{}, p.getShardRecordCount()
	for i := 0; i < len(p.labelRecords) && p.isTokenized() && p.settings == nil; i++ {
		if root := c.forest.Find(p.labelRecords[i][0]); !isLabeled[root] && int(c.extraSizes[root]) < freeSize {
			isLabeled[root], freeSize = true, freeSize-int(c.extraSizes[root])-1
		}
	}
	roots := c.forest.Flatten()
	for partition := range p.PartitionCount {
		first := p.recordStarts[partition]
		shards := shuffle.Allocate[int32](t.Write(recordShards, partition), int(p.recordStarts[partition+1]-first))
		for i, root := range roots[first:][:len(shards)] {
			switch {
			case p.isScored() && c.extraSizes[root] == 0:
				shards[i] = int32(partition)
			case isLabeled[root] || root == 0: // The first shard is thus never empty.
				shards[i] = 0
			default:
				shards[i] = int32(group.Mix64(uint64(root)) % uint64(p.shardCount))
			}
			if c.extraSizes[root] == 0 {
				shards[i] = ^shards[i]
			}
		}
	}
}
