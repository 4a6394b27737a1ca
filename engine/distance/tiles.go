package distance

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"kinjoin/engine/branchless"
	"kinjoin/engine/cpufeature"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Strings that are too long for a lane still use the SIMD kernel, on one square tile of the edit
// matrix at a time.
const (
	maxChunks = 6             // A chunk has wordBits characters. Longer strings are faster with the wavefront kernel.
	minLanes  = laneCount / 4 // Fewer pairs are faster one at a time.
)

// tiling holds the long pairs of a batch.
type tiling struct {
	deferred []longPair
	a, b     [maxChunks][laneCount]string
	carries  [maxChunks][2]laneWords // The +1 and -1 deltas of the last strip's bottom row, by chunk of b.
}

type longPair struct {
	index, size int
	a, b        string
}

// deferPair queues pair i for scoreDeferredPairs if that is likely to be faster, and reports
// whether it did.
func (s *Scratch) deferPair(i int, a, b string, limit int) bool {
	size := max(len(a), len(b))
	if !cpufeature.HasAVX2 || size <= wordBits || size > maxChunks*wordBits || limit < max(wordBits, size/8) {
		return false
	}
	if !cpufeature.HasAVX512 && !bothASCII(a, b) { // Each tile would decode its characters without SIMD.
		return false
	}
	if s.tiling == nil {
		s.tiling = new(tiling)
	}
	s.tiling.deferred = append(s.tiling.deferred, longPair{i, size, s.toNFC(a), s.toNFC(b)})
	return true
}

// toNFC is text.ToNFC with a SIMD check for strings that are already composed.
func (s *Scratch) toNFC(raw string) string {
	if cpufeature.HasAVX512 && s.tokenPair.a.scan(raw) {
		return raw
	}
	return text.ToNFC(raw)
}

// scoreDeferredPairs calls report with the index, the edit distance and the longer length of each
// deferred pair.
func (s *Scratch) scoreDeferredPairs(report func(i, edits, length int)) {
	if s.tiling == nil {
		return
	}
	deferred := s.tiling.deferred
	slices.SortFunc(deferred, func(p, q longPair) int { return cmp.Compare(p.size, q.size) })
	for pairs := range slices.Chunk(deferred, laneCount) {
		var edits, lengths [laneCount]int
		fallbackMask := ^uint32(0)
		if len(pairs) >= minLanes {
			fallbackMask = s.processTiles(pairs, &edits, &lengths)
		}
		for i, pair := range pairs {
			if fallbackMask>>i&1 != 0 {
				a, b := s.decode(pair.a, pair.b)
				edits[i], lengths[i] = Levenshtein(s, a, b, NoLimit), max(len(a), len(b))
			}
			report(pair.index, edits[i], lengths[i])
		}
	}
	clear(deferred)
	s.tiling.deferred = deferred[:0]
}

// processTiles computes the edit distance and the longer length of each of pairs, except for those
// in fallbackMask.
func (s *Scratch) processTiles(pairs []longPair, edits, lengths *[laneCount]int) (fallbackMask uint32) {
	t, l := s.tiling, s.lanes
	stripCount, columnCount, usedChunks := 0, 0, 0
	for i, pair := range pairs {
		lengthA, lengthB := splitIntoChunks(&t.a, i, pair.a), splitIntoChunks(&t.b, i, pair.b)
		usedChunks = min(max(usedChunks, (max(lengthA, lengthB)+wordBits-1)/wordBits), maxChunks)
		if edits[i], lengths[i] = lengthB, max(lengthA, lengthB); lengths[i] > maxChunks*wordBits {
			fallbackMask |= 1 << i
			continue
		}
		stripCount, columnCount = max(stripCount, (lengthA+wordBits-1)/wordBits), max(columnCount, (lengthB+wordBits-1)/wordBits, 1)
	}
	var allPositive laneWords
	for i := range allPositive {
		allPositive[i] = ^uint64(0)
	}
	for column := range columnCount {
		t.carries[column] = [2]laneWords{allPositive}
	}
	for strip := range stripCount {
		l.state[0], l.state[1] = allPositive, laneWords{}
		for column := range columnCount {
			steps, tileFallbackMask := s.loadLanes(t.a[strip][:len(pairs)], t.b[column][:len(pairs)])
			fallbackMask |= tileFallbackMask
			carries := (*[2]laneWords)(l.state[2:])
			*carries = t.carries[column]
			levenshteinTileAVX2(l, max(steps, 1))
			for i := range pairs {
				unusedBits := uint(wordBits - max(steps, 1))
				t.carries[column][0][i], t.carries[column][1][i] = carries[0][i]>>unusedBits, carries[1][i]>>unusedBits
			}
		}
		for i := range pairs {
			edits[i] += l.columnSum(i)
		}
	}
	clear(t.a[:usedChunks])
	clear(t.b[:usedChunks])
	return fallbackMask
}

// splitIntoChunks splits text into chunks of wordBits characters in the given lane. It returns the
// length of text in characters, or a number above the capacity of chunks if text does not fit.
func splitIntoChunks(chunks *[maxChunks][laneCount]string, lane int, text string) (length int) {
	for chunk := 0; text != ""; chunk++ {
		if chunk == maxChunks {
			return length + 1
		}
		end, charCount := 0, 0
		for ; charCount+8 <= wordBits && end+8 <= len(text); end += 8 {
			block := binary.LittleEndian.Uint64(view.Bytes(text)[end:])
			charCount += 8 - bits.OnesCount64(block&^(block<<1)&0x8080808080808080)
		}
		for ; end < len(text) && (charCount < wordBits || !utf8.RuneStart(text[end])); end++ {
			charCount += branchless.Int(utf8.RuneStart(text[end]))
		}
		chunks[chunk][lane], text, length = text[:end], text[end:], length+charCount
	}
	return length
}
