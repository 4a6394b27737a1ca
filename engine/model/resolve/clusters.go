// Package resolve is the matcher's sixth stage. From scored pairs it decides which records are
// one entity (Cluster), or which record of another source each one matches (Bipartite).
package resolve

import (
	"slices"

	"kinjoin/engine/unionfind"
)

// A Tag is a cannot-link constraint: two records with the same Key and different
// Values never share a cluster, however they are connected.
type Tag struct{ Key, Value int32 }

// Clusters is a partition of records that only gets coarser. Concurrent calls must concern different clusters, unless none of them merges.
type Clusters struct {
	forest  unionfind.Forest
	next    []int32 // This links the records of each cluster in a ring.
	weights []int32 // This is indexed by record.
	sizes   []int32 // This has the sum of the weights at each root.
	tags    [][]Tag // This has the tags at each root in order of key. It is nil while there are none.
}

// NewClusters puts each record in a cluster of its own. A record with many copies weighs more: a spelling
// that occurs 500 times represents its entity better than a typo does. A few copies are only a row that was loaded again.
func NewClusters(copies []int32) *Clusters {
	const copiesPerWeight = 8
	c := &Clusters{forest: unionfind.New(len(copies)), next: make([]int32, len(copies)), weights: make([]int32, len(copies))}
	for record := range c.next {
		c.next[record], c.weights[record] = int32(record), 1+copies[record]/copiesPerWeight
	}
	c.sizes = slices.Clone(c.weights)
	return c
}

func (c *Clusters) getPairWeight(a, b int32) float32 {
	return float32(c.weights[a]) * float32(c.weights[b])
}

// Len returns the number of records.
func (c *Clusters) Len() int { return len(c.next) }

func (c *Clusters) countClusters() (count int) {
	for record := range int32(c.Len()) {
		if c.Root(record) == record {
			count++
		}
	}
	return count
}

// AddTag adds tag to record. Each record must get its tags in order of key, before any merge.
func (c *Clusters) AddTag(record int32, tag Tag) {
	if c.tags == nil {
		c.tags = make([][]Tag, c.Len())
	}
	c.tags[record] = append(c.tags[record], tag)
}

// Root returns the smallest record in the cluster of record.
func (c *Clusters) Root(record int32) int32 { return c.forest.Find(record) }

// FindConflict returns the key of a tag that keeps the clusters of records a and b apart, if there is one.
func (c *Clusters) FindConflict(a, b int32) (key int32, found bool) {
	if c.tags == nil {
		return 0, false
	}
	fewer, more := c.tags[c.Root(a)], c.tags[c.Root(b)]
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for _, tag := range fewer {
		if index, found := slices.BinarySearchFunc(more, tag, compareKeys); found && more[index].Value != tag.Value {
			return tag.Key, true
		}
	}
	return 0, false
}

func compareKeys(a, b Tag) int { return int(a.Key - b.Key) }

// Merge joins the clusters of records a and b. It returns false if their tags forbid that.
func (c *Clusters) Merge(a, b int32) bool {
	if _, found := c.FindConflict(a, b); found {
		return false
	}
	a, b = c.Root(a), c.Root(b)
	if a, b = min(a, b), max(a, b); a == b {
		return true
	}
	c.forest.Union(a, b)
	c.next[a], c.next[b] = c.next[b], c.next[a]
	c.sizes[a] += c.sizes[b]
	if c.tags != nil && c.tags[b] != nil {
		tags := slices.Concat(c.tags[a], c.tags[b])
		slices.SortFunc(tags, compareKeys)
		c.tags[a], c.tags[b] = slices.Compact(tags), nil
	}
	return true
}
