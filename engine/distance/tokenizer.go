package distance

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"kinjoin/engine/branchless"
	"kinjoin/engine/cpufeature"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// padding is the number of bytes after the copy of a string, so that tokens can be read in
// fixed-size blocks.
const padding = 32

// tokenizer splits a string at white space and sorts the tokens. Tokens are short and few, so
// branch mispredictions would dominate the cost; the code is mostly branch-free.
type tokenizer struct {
	padded             []byte
	nonSpaceBits       []uint64 // One bit for each byte that is not a space.
	tokens, rankBuffer []token
}

type token struct {
	prefix      uint64 // The first eight bytes as a big-endian integer.
	start, size uint32
}

func (t *tokenizer) tokenText(token token) string {
	return view.String(t.padded[token.start:][:token.size])
}

// sortTokens returns the tokens of s in code point order. The result is valid until the next call.
func (t *tokenizer) sortTokens(s string) []token {
	if inert := t.scan(s); !inert {
		t.scan(strings.Map(normalizeSpace, text.ToNFC(s)))
	}
	tokens := t.split()
	if len(tokens) <= 32 {
		ranked := resizeBuffer(&t.rankBuffer, len(tokens))
		if hasTies := rankSort(ranked, tokens); !hasTies {
			return ranked
		}
	}
	slices.SortFunc(tokens, func(p, q token) int {
		if p.prefix != q.prefix {
			return cmp.Compare(p.prefix, q.prefix)
		}
		return strings.Compare(t.tokenText(p), t.tokenText(q))
	})
	return tokens
}

// scan copies s and marks its non-space bytes. It reports whether all of s is ASCII or inert.
func (t *tokenizer) scan(s string) (inert bool) {
	t.padded, t.nonSpaceBits = resizeBuffer(&t.padded, len(s)+max(padding, maxOverread)), resizeBuffer(&t.nonSpaceBits, len(s)/wordBits+1)
	copy(t.padded, s)
	if cpufeature.HasAVX512 {
		return scanAVX512(t.nonSpaceBits, s, &minInertSecondByte)
	}
	if clear(t.nonSpaceBits); cpufeature.HasAVX2 {
		return scanAVX2(t.nonSpaceBits, t.padded[:len(s)], &minInertSecondByte)
	}
	var nonInert int
	for i := range len(s) {
		char := s[i]
		t.nonSpaceBits[i/wordBits] |= (^uint64(asciiSpaces) >> min(char, wordBits-1) & 1) << (i % wordBits)
		nonInert |= branchless.Int(char >= minLeadByte) & branchless.Int(t.padded[i+1] < minInertSecondByte[char%64])
	}
	return nonInert == 0
}

func (t *tokenizer) split() []token {
	tokens := t.tokens[:0]
	var carry uint64
	endedCount := 0
	for block, nonSpaceBits := range t.nonSpaceBits {
		shifted := nonSpaceBits<<1 | carry
		for starts := nonSpaceBits &^ shifted; starts != 0; starts &= starts - 1 {
			tokens = append(tokens, token{start: uint32(block*wordBits + bits.TrailingZeros64(starts))})
		}
		for ends := shifted &^ nonSpaceBits; ends != 0; ends &= ends - 1 {
			token := &tokens[endedCount]
			token.size = uint32(block*wordBits+bits.TrailingZeros64(ends)) - token.start
			token.prefix = binary.BigEndian.Uint64(t.padded[token.start:]) &^ (^uint64(0) >> (8 * uint64(token.size)))
			endedCount++
		}
		carry = nonSpaceBits >> (wordBits - 1)
	}
	t.tokens = tokens
	return tokens
}

// rankSort sorts at most 64 tokens into ranked by counting the smaller prefixes of each. The result
// is invalid if hasTies is true.
func rankSort(ranked, tokens []token) (hasTies bool) {
	if cpufeature.HasAVX512 {
		return rankAVX512(ranked, tokens)
	}
	var filled uint64
	for _, token := range tokens {
		position := 0
		for i := range tokens {
			position += branchless.Int(tokens[i].prefix < token.prefix)
		}
		ranked[position] = token
		filled |= 1 << (position % wordBits)
	}
	return filled != lowBits(len(tokens))
}

func (t *tokenizer) deduplicate(sorted []token) []token {
	return slices.CompactFunc(sorted, func(p, q token) bool { return p.prefix == q.prefix && t.tokenText(p) == t.tokenText(q) })
}

// asciiSpaces has one bit for each ASCII character at which Python, and therefore RapidFuzz,
// splits.
const asciiSpaces = 0x1F<<'\t' | 0x1F<<0x1C

func normalizeSpace(char rune) rune {
	if unicode.IsSpace(char) {
		return ' '
	}
	return char
}
