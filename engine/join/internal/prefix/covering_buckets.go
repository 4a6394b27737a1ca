package prefix

import (
	"math/bits"
	"slices"

	"kinjoin/engine/scratch"
)

// bucketFinder groups entries by signature. It partitions them first, so that each hash table fits in the L1 cache.
type bucketFinder struct {
	items   []bucketItem
	cursors []uint32
	// heads and links are the hash table of one partition, with chaining. Each value is 1 plus the position of an item, or 0.
	heads, links []uint32
	bucket       []uint32
}

type bucketItem struct {
	signature, index uint32
	scanID           uint64
}

// forEachBucket calls visit with the ascending indexes of each value in signatures, unless they all have the same
// element of scanIDs when forEachBucket is called.
func (f *bucketFinder) forEachBucket(signatures []uint32, scanIDs []uint64, visit func(bucket []uint32) error) error {
	const partitionSize, maxPartitionBits = 2048, 9
	partitionBits := min(bits.Len(uint(len(signatures)/partitionSize)), maxPartitionBits)
	cursors, items := scratch.ResizeZeroed(&f.cursors, 1<<partitionBits), scratch.Resize(&f.items, len(signatures))
	mask, start := uint32(len(cursors)-1), uint32(0)
	for _, signature := range signatures {
		cursors[signature&mask]++
	}
	for partition, size := range cursors {
		cursors[partition], start = start, start+size
	}
	for i, signature := range signatures {
		cursor := &cursors[signature&mask]
		items[*cursor] = bucketItem{signature, uint32(i), scanIDs[i]}
		*cursor++
	}
	start = 0
	for _, end := range cursors {
		if err := f.visitPartition(items[start:end], visit); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// visitPartition is [bucketFinder.forEachBucket] for the items of one partition.
func (f *bucketFinder) visitPartition(items []bucketItem, visit func(bucket []uint32) error) error {
	slotBits := min(bits.Len(uint(len(items)))+2, 23)
	heads, links := scratch.ResizeZeroed(&f.heads, 1<<slotBits), scratch.Resize(&f.links, len(items))
	for position := range items {
		head := &heads[items[position].signature>>((32-slotBits)&31)]
		links[position], *head = *head, uint32(position+1)
	}
	for position, last := range slices.Backward(items) {
		if links[position] == 0 {
			continue
		}
		// The loop removes the other items of the bucket from the chain.
		bucket, needsScan := append(f.bucket[:0], last.index), false
		for link := &links[position]; *link != 0; {
			item, next := &items[*link-1], &links[*link-1]
			if item.signature != last.signature {
				link = next
				continue
			}
			bucket, needsScan = append(bucket, item.index), needsScan || item.scanID != last.scanID
			*link, *next = *next, 0
		}
		if f.bucket = bucket; needsScan {
			slices.Reverse(bucket)
			if err := visit(bucket); err != nil {
				return err
			}
		}
	}
	return nil
}
