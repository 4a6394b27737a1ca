package prefix

import (
	"math"
	"unsafe"

	"kinjoin/engine/branchless"
	"kinjoin/engine/join/internal/task"
	"kinjoin/engine/join/internal/tokenize"
	"kinjoin/engine/scratch"
	"kinjoin/engine/work"
)

// records stores all data about a key contiguously, so that one cache miss loads
// it. A record is identified by the word offset of its header, and has the layout
//
//	aux words | sketch words | header | sorted tokens, then endToken
type records struct {
	arena []uint64
	recordLayout
	partition *partition // partition is that of the search.
}

// recordLayout holds the widths of the fields that precede the header.
type recordLayout struct{ auxWords, sketchWords int }

// header is the fixed-size part of a record.
type header struct {
	key                           uint32
	size                          uint32
	tokenCount                    uint16 // tokenCount excludes endToken.
	maxMissing, maxMissingAsProbe uint16
	side                          uint8 // side is 1 for the right range of a two-sided pass.
	hasHashedTokens               bool  // hasHashedTokens is true if a token may represent several n-grams.
}

const headerWords = int(unsafe.Sizeof(header{}) / 8)

// recordWords returns the size of the record of a key with at most gramCount n-grams.
func (l recordLayout) recordWords(gramCount int) int {
	return l.auxWords + l.sketchWords + headerWords + min(gramCount, endToken)/4 + 1
}

func (r *records) header(record uint32) *header {
	return (*header)(unsafe.Pointer(&r.arena[record]))
}

func (r *records) sketch(record uint32) []uint64 {
	return r.arena[int(record)-r.sketchWords : record]
}

func (r *records) aux(record uint32) []uint64 {
	return r.arena[int(record)-r.sketchWords-r.auxWords:][:r.auxWords]
}

// tokens returns the tokens of record, without endToken.
func (r *records) tokens(record uint32) []token {
	h := r.header(record)
	return h.tokensWithEnd()[:h.tokenCount]
}

// tokensWithEnd returns the tokens that follow the header, including endToken.
func (h *header) tokensWithEnd() []token {
	return unsafe.Slice((*token)(unsafe.Add(unsafe.Pointer(h), 8*headerWords)), int(h.tokenCount)+1)
}

const prefetchBatchSize = 32

// prefetch requests the records that a loop over entries will soon read. The loop
// calls it in every iteration with its current index.
func (r *records) prefetch(entries []entry, index int) {
	if index%prefetchBatchSize == 0 {
		r.prefetchBatch(entries, index)
	}
}

// prefetchBatch requests the batch after the one that starts at index. For index 0 it requests both.
func (r *records) prefetchBatch(entries []entry, index int) {
	if index > 0 {
		index += prefetchBatchSize
	}
	if batch := entries[min(index, len(entries)):min(max(index, prefetchBatchSize)+prefetchBatchSize, len(entries))]; len(batch) > 0 {
		prefetchRecords(&r.arena[0], &batch[0], len(batch))
	}
}

// recordWriter holds the buffers that one worker uses to write records.
type recordWriter struct {
	tokenizer tokenize.Tokenizer
	sorter    tokenSorter
	tokens    []token
}

// buildRecords writes the record of each of keys, and returns the offset of each record.
func buildRecords(run *work.Run, metric metric, keys task.KeyRanges, layout recordLayout, partition *partition) (*records, []uint32, error) {
	config, keyCount := metric.tokenizerConfig(), keys.KeyCount()
	offsets := work.MakeLarge[uint32](keyCount)
	// The first loop stores n-gram counts in offsets, and the second converts them.
	err := run.ParallelFor(keyCount, keys.BatchSize(), func(_, start, end int) error {
		for i := start; i < end; i++ {
			offsets[i] = uint32(config.MaxGramCount(keys.At(i)))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	totalGrams, totalWords := 0, 0
	for i, gramCount := range offsets {
		offsets[i] = uint32(totalWords + layout.auxWords + layout.sketchWords)
		totalGrams, totalWords = totalGrams+int(gramCount), totalWords+layout.recordWords(int(gramCount))
	}
	var vocabulary *vocabulary
	if partition != nil {
		vocabulary = partition.vocabulary
	} else {
		vocabulary = newVocabulary(config, keys, totalGrams, min(totalGrams, max(1<<17, min(totalGrams/32, 1<<22))))
	}
	r := &records{arena: work.MakeLarge[uint64](totalWords), recordLayout: layout, partition: partition}
	writers := work.PerWorker(run, func(int) *recordWriter { return &recordWriter{tokenizer: tokenize.Tokenizer{Config: config}} })
	return r, offsets, run.ParallelFor(keyCount, keys.BatchSize(), func(worker, start, end int) error {
		for i := start; i < end; i++ {
			side, id := keys.Locate(i)
			*r.header(offsets[i]) = header{key: id, side: uint8(side)}
			key := keys[side].Keys.At(int(id))
			writers[worker].writeRecord(r, offsets[i], key, metric, vocabulary)
			metric.writeAux(worker, key, r.aux(offsets[i]))
		}
		return nil
	})
}

// encodeKey returns the sorted tokens of key, which are valid until the next call, and its size.
func (w *recordWriter) encodeKey(key string, metric metric, vocabulary *vocabulary) (tokens []token, size int, hasHashedTokens bool) {
	grams := w.tokenizer.Split(key)
	unknownGrams := vocabulary.encode(grams, scratch.Resize(&w.tokens, len(grams)))
	tokens = w.sorter.sortDistinct(w.tokens)
	distinctGrams := len(tokens)
	if len(unknownGrams) > 1 {
		// Hashed tokens can collide, so count the unknown n-grams instead of their tokens.
		distinctGrams += len(w.tokenizer.Set.Assign(unknownGrams))
		for _, t := range tokens {
			distinctGrams -= branchless.Int(uint32(t) < vocabulary.hashedTokenCount)
		}
	}
	return tokens, metric.keySize(key, distinctGrams), len(unknownGrams) > 0
}

// writeRecord stores the size, bounds, tokens and sketch of key in record.
func (w *recordWriter) writeRecord(r *records, record uint32, key string, metric metric, vocabulary *vocabulary) {
	tokens, size, hasHashedTokens := w.encodeKey(key, metric, vocabulary)
	bounds := metric.computeBounds(size)

	h := r.header(record)
	h.size, h.tokenCount, h.hasHashedTokens = uint32(size), uint16(len(tokens)), hasHashedTokens
	h.maxMissing, h.maxMissingAsProbe = uint16(min(bounds.maxMissing, math.MaxUint16)), uint16(min(bounds.maxMissingAsProbe, math.MaxUint16))
	stored := h.tokensWithEnd()
	stored[copy(stored, tokens)] = endToken

	// Consecutive tokens toggle different bits, so the most frequent n-grams never cancel out.
	sketch := r.sketch(record)
	width := uint64(64 * len(sketch))
	reciprocal := math.MaxUint32/uint32(width) + 1
	for _, t := range tokens {
		bit := uint64(reciprocal*uint32(t)) * width >> 32 // This equals t % width, without a division.
		sketch[bit/64] ^= 1 << (bit % 64)
	}
}
