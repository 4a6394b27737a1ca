// Package lsh is the approximate join strategy for Jaccard similarity: MinHash
// with banding (Leskovec, Rajaraman and Ullman, Mining of Massive Datasets,
// chapter 3). It processes one table at a time. Within each bucket it applies the
// sketch filter and then verifies the candidates, so it reports no false matches.
//
// A pair can collide in several tables. Only the first one reports it, so the
// search needs no set of reported pairs. To identify that table, each key has a
// 16-bit fingerprint of its LSH key in every table. A fingerprint collision loses
// a pair with probability 2^-16 for each table before its first.
package lsh

import (
	"slices"

	"kinjoin/engine/join/internal/jaccard"
	"kinjoin/engine/join/internal/sketch"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tokenize"
	"kinjoin/engine/join/minhash"
	"kinjoin/engine/prefetch"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

// Search finds the matches of one task. It refers to a key by its index in keys.
type Search struct {
	task                     *task.Task
	verifier                 *jaccard.Verifier
	out                      *task.Collector
	keys                     task.KeyRanges
	meanGramCount            int
	tableCount, rowsPerTable int
	// batchFamilies[i] holds the hash functions of tablesPerBatch tables, starting
	// at table i*tablesPerBatch. A batch fills the lanes of the MinHash kernel.
	batchFamilies  []minhash.Family
	tablesPerBatch int

	sketchWords int
	// sketches holds the sketch of each key. The low toleranceBits bits of its
	// first word hold the key's tolerance instead.
	sketches []uint64
	// fingerprints is indexed by key and then by table. It is nil if it exceeds
	// the memory budget, and fingerprints are then recomputed on demand.
	fingerprints []uint16
	workers      []*workerState
}

// workerState holds the buffers of one worker. Arrays of two have a buffer for each key of a pair.
type workerState struct {
	tokenizer    tokenize.Tokenizer
	hashes       [2][]uint32
	signature    []uint32
	fingerprints [2][]uint16
	tableKeys    [2][]uint64
	sketchTable  sketch.Table
	hits         []uint32
	pending      [][2]uint32 // pending holds the candidates that await verification.
}

// NewSearch returns the search for t. t.LSH must not be nil, and neither side may be empty.
func NewSearch(t *task.Task) *Search {
	s := &Search{task: t, verifier: jaccard.NewVerifier(t), keys: t.AllKeys()}
	s.tableCount, s.rowsPerTable = t.LSH.ChooseShape(t.Threshold, s.keys.KeyCount())
	s.tablesPerBatch = max(1, minhash.Lanes/s.rowsPerTable)
	for firstTable := 0; firstTable < s.tableCount; firstTable += s.tablesPerBatch {
		s.batchFamilies = append(s.batchFamilies, s.newFamily(firstTable, s.tablesPerBatch))
	}
	s.workers = work.PerWorker(t.Run, func(int) *workerState { return &workerState{tokenizer: t.NewTokenizer()} })
	s.meanGramCount = t.Right.EstimateMean(func(key string) int { return len(s.workers[0].tokenizer.SplitDistinct(key)) })
	return s
}

// FindAll adds to out every match that collides in at least one table.
func (s *Search) FindAll(out *task.Collector) error {
	run, keyCount := s.task.Run, s.keys.KeyCount()
	s.out, s.sketchWords = out, sketch.ChooseWordCount(2*s.computeTolerance(s.meanGramCount))
	s.sketches = work.MakeLarge[uint64](keyCount * s.sketchWords)
	defer work.Release(s.sketches)
	grouper := newBucketGrouper(run, keyCount)
	defer grouper.close()

	// Each pass hashes the keys for as many tables as fit in the memory budget.
	const minTablesPerPass = 2
	bytesPerKey := (s.task.MemoryBudget() - 8*int64(len(s.sketches)+len(grouper.entries))) / int64(keyCount)
	if fingerprintBytes := int64(2 * s.tableCount); bytesPerKey >= fingerprintBytes+4*2*minTablesPerPass {
		s.fingerprints, bytesPerKey = work.MakeLarge[uint16](keyCount*s.tableCount), bytesPerKey-fingerprintBytes
		defer work.Release(s.fingerprints)
	}
	tablesPerPass := int(min(max(bytesPerKey/4, minTablesPerPass), int64(s.tableCount)))
	bucketHashes := work.MakeLarge[uint32](tablesPerPass * keyCount)
	defer work.Release(bucketHashes)
	for firstTable := 0; firstTable < s.tableCount; firstTable += tablesPerPass {
		tableCount := min(tablesPerPass, s.tableCount-firstTable)
		run.SetStage("hashing keys")
		if err := s.hashKeys(firstTable, tableCount, bucketHashes); err != nil {
			return err
		}
		run.SetStage("finding pairs")
		for i := range tableCount {
			err := grouper.forEachPartition(bucketHashes[i*keyCount:][:keyCount], func(worker int, buckets *bucketList) error {
				return s.scanBuckets(worker, firstTable+i, buckets)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// newFamily returns the hash functions of tableCount tables, starting at firstTable.
func (s *Search) newFamily(firstTable, tableCount int) minhash.Family {
	return minhash.NewFamily(s.task.LSH.Seed, firstTable*s.rowsPerTable, tableCount*s.rowsPerTable)
}

func (s *Search) computeTolerance(gramCount int) sketch.Tolerance {
	return sketch.NewTolerance(s.verifier.MaxDifference(gramCount))
}

func (s *Search) sketch(index uint32) []uint64 {
	return s.sketches[int(index)*s.sketchWords:][:s.sketchWords]
}

// hashKeys writes the bucket hash of every key in tableCount tables, starting at
// firstTable, to bucketHashes in table-major order. If firstTable is 0, it also
// writes the sketches.
func (s *Search) hashKeys(firstTable, tableCount int, bucketHashes []uint32) error {
	family, keyCount := s.newFamily(firstTable, tableCount), s.keys.KeyCount()
	return s.task.Run.ParallelFor(keyCount, s.keys.BatchSize(), func(worker, start, end int) error {
		w := s.workers[worker]
		signature, fingerprints := scratch.Resize(&w.signature, family.Len()), scratch.Resize(&w.fingerprints[0], tableCount)
		for index := start; index < end; index++ {
			side, key := s.keys.Locate(index)
			grams := w.tokenizer.Split(s.keys[side].Keys.At(int(key)))
			if firstTable == 0 {
				grams = w.tokenizer.Set.Assign(grams)
			}
			hashes := minhash.HashGrams(&w.hashes[0], grams)
			if firstTable == 0 {
				s.writeSketch(s.sketch(uint32(index)), hashes)
			}
			if s.fingerprints != nil {
				fingerprints = s.fingerprints[index*s.tableCount+firstTable:][:tableCount]
			}
			family.Sign(hashes, signature)
			blockSalt := s.keys[side].Keys.Block(key) * fibonacciMultiplier32
			for i := range fingerprints {
				tableKey := minhash.HashTableRows(firstTable+i, signature[i*s.rowsPerTable:][:s.rowsPerTable])
				bucketHashes[i*keyCount+index], fingerprints[i] = uint32(tableKey>>32)+blockSalt, uint16(tableKey)
			}
		}
		return nil
	})
}

// A tolerance is stored in units of 1/8 bit. The largest stored value exceeds the widest sketch.
const (
	toleranceBits = 16
	toleranceMask = 1<<toleranceBits - 1
	toleranceUnit = 1 << (sketch.ToleranceShift - 3)
)

// writeSketch stores the sketch and tolerance of the distinct n-gram hashes in words, which is zeroed.
func (s *Search) writeSketch(words []uint64, hashes []uint32) {
	width := uint64(64*len(words) - toleranceBits)
	for _, hash := range hashes {
		bit := toleranceBits + uint64(hash)*width>>32
		words[bit/64] ^= 1 << (bit % 64)
	}
	words[0] |= uint64(min(s.computeTolerance(len(hashes))/toleranceUnit+1, toleranceMask))
}

func (s *Search) getTolerance(index uint32) sketch.Tolerance {
	return sketch.Tolerance(s.sketch(index)[0]&toleranceMask) * toleranceUnit
}

// scanBuckets compares the keys within each of buckets, which belong to table.
func (s *Search) scanBuckets(worker, table int, buckets *bucketList) error {
	const prefetchDistance, maxPending = 32, 512
	w, isSelfJoin := s.workers[worker], s.task.IsSelfJoin()
	w.sketchTable.Reset(len(buckets.items), s.sketchWords)
	for i, index := range buckets.items {
		if ahead := i + prefetchDistance; ahead < len(buckets.items) {
			prefetch.Item(&s.sketch(buckets.items[ahead])[0])
		}
		w.sketchTable.Set(i, s.getTolerance(index), s.sketch(index))
		w.sketchTable.ClearBits(i, toleranceMask)
	}
	hits, start := scratch.Resize(&w.hits, len(buckets.items)+sketch.Padding), 0
	for items := range buckets.all {
		end, probeCount := start+len(items), len(items)-1
		if !isSelfJoin {
			probeCount, _ = slices.BinarySearch(items, uint32(s.task.Left.Len()))
		}
		for probe := start; probe < start+probeCount; probe++ {
			firstTarget := probe + 1
			if !isSelfJoin {
				firstTarget = start + probeCount
			}
			if end-firstTarget > 1024 && s.task.Run.Err() != nil {
				return s.task.Run.Err()
			}
			for _, target := range w.sketchTable.FindCandidates(probe, firstTarget, end, w.sketchTable.Tolerance(probe), hits) {
				w.pending = append(w.pending, [2]uint32{buckets.items[probe], buckets.items[target]})
				if len(w.pending) < maxPending {
					continue
				}
				if err := s.verifyPending(worker, table); err != nil {
					return err
				}
			}
		}
		start = end
	}
	return s.verifyPending(worker, table)
}

// verifyPending reports the worker's pending candidates that match and whose first collision is in table.
func (s *Search) verifyPending(worker, table int) error {
	w := s.workers[worker]
	candidates := w.pending
	w.pending = candidates[:0]
	if s.fingerprints != nil {
		fingerprintsOf := func(index uint32) []uint16 { return s.fingerprints[int(index)*s.tableCount:][:table+1] }
		for _, c := range candidates {
			prefetch.Item(&fingerprintsOf(c[0])[0])
			prefetch.Item(&fingerprintsOf(c[1])[0])
		}
		candidates = slices.DeleteFunc(candidates, func(c [2]uint32) bool { return findFirstEqual(fingerprintsOf(c[0]), fingerprintsOf(c[1])) != table })
	}
	for _, c := range candidates {
		prefetch.String(s.keys.At(int(c[0])))
		prefetch.String(s.keys.At(int(c[1])))
	}
	for _, c := range candidates {
		_, left := s.keys.Locate(int(c[0]))
		_, right := s.keys.Locate(int(c[1]))
		if s.task.Left.Block(left) != s.task.Right.Block(right) || s.out.CanSkip(left) {
			continue
		}
		if err := s.task.Run.Err(); err != nil {
			return err
		}
		if sketch.IsSaturated(s.sketchWords, s.getTolerance(c[0])+s.getTolerance(c[1])) && !s.verifier.MayMatch(worker, left, right) {
			continue
		}
		if s.fingerprints == nil && s.findFirstCollision(w, c, table) != table {
			continue
		}
		if similarity, distance, isMatch := s.verifier.Score(s.verifier.CountOverlap(worker, left, right)); isMatch {
			if err := s.out.Add(worker, left, right, similarity, distance); err != nil {
				return err
			}
		}
	}
	return nil
}

// findFirstCollision recomputes the fingerprints of both keys of pair. It returns
// the first table in which they are equal, or -1 if there is none up to lastTable.
func (s *Search) findFirstCollision(w *workerState, pair [2]uint32, lastTable int) int {
	for i, index := range pair {
		minhash.HashGrams(&w.hashes[i], w.tokenizer.Split(s.keys.At(int(index))))
	}
	for firstTable := 0; firstTable <= lastTable; firstTable += s.tablesPerBatch {
		family := s.batchFamilies[firstTable/s.tablesPerBatch]
		signature := scratch.Resize(&w.signature, family.Len())
		for i := range pair {
			family.Sign(w.hashes[i], signature)
			for table := range scratch.Resize(&w.fingerprints[i], min(s.tablesPerBatch, lastTable+1-firstTable)) {
				w.fingerprints[i][table] = uint16(minhash.HashTableRows(firstTable+table, signature[table*s.rowsPerTable:][:s.rowsPerTable]))
			}
		}
		if offset := findFirstEqual(w.fingerprints[0], w.fingerprints[1]); offset >= 0 {
			return firstTable + offset
		}
	}
	return -1
}

// findFirstEqual returns the first index at which a and b are equal, or -1.
func findFirstEqual(a, b []uint16) int {
	for i, fingerprint := range a {
		if fingerprint == b[i] {
			return i
		}
	}
	return -1
}
