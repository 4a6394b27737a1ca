package field

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/distance"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Only the start of a long value is compared.
const (
	MaxValueWords = 64
	MaxValueBytes = 1024
)

// Normalizer converts raw values to the form that is compared: normalized for the column's
// type, with single spaces between words and one byte below 128 for each letter. Later
// stages can therefore treat every script as ASCII.
type Normalizer struct {
	Type    *Type // The type of the whole column.
	Options Options
	Part    string // The Name of one of Type.Parts.
	// Conventions has the user's region and aliases. It may be nil.
	Conventions *text.Conventions
	// KeepsScripts makes Normalize leave letters in their own scripts. Narrow then completes it.
	KeepsScripts bool

	output, spare, narrowed, segmented, converted []byte
	edits                                         distance.Scratch
	address                                       addressParser
}

// Normalize returns the compared form of raw, which is empty for a missing value and valid until the next call.
func (n *Normalizer) Normalize(raw string) []byte {
	if n.Options.Has(List) {
		return n.normalizeList(raw)
	}
	return n.normalizeValue(raw)
}

func (n *Normalizer) normalizeValue(raw string) []byte {
	switch {
	case IsPlaceholder(raw):
		return nil
	case n.Part == titlePart:
		return append(n.output[:0], parseTitleSex(raw)...)
	case n.Type == Vector:
		return n.Type.normalize(n, raw)
	}
	value := n.Type.normalize(n, raw)
	if !ascii.IsASCII(view.String(value)) {
		if n.Options.Has(Unspaced) {
			n.segmented = text.AppendSegmented(n.segmented[:0], view.String(value))
			value = n.segmented
		}
		if !n.KeepsScripts {
			value = n.narrow(view.String(value))
		}
	}
	return truncateValue(value)
}

// Narrow returns the compared form of a value that was normalized with KeepsScripts. It is valid until the next call.
func (n *Normalizer) Narrow(original string) []byte {
	if ascii.IsASCII(original) {
		return view.Bytes(original)
	}
	return n.narrow(original)
}

// normalizeAs applies one of the normalizations of package text.
func (n *Normalizer) normalizeAs(kind text.Kind, raw string) []byte {
	n.output = n.Conventions.AppendNormalized(n.output[:0], raw, kind)
	return n.output
}

// joinWords removes the punctuation that is optional inside a word, as in KX-TG9344
// and O'Neil. It keeps punctuation between digits, since 12-3 is not 1-23.
// It spells out the symbols that end a word, as in C++ and C#.
func (n *Normalizer) joinWords(raw string) string {
	n.narrowed = n.narrowed[:0]
	for i := range len(raw) {
		c := raw[i]
		if (c == '+' || c == '#') && isWordFinalSymbol(raw, i) {
			n.narrowed = append(n.narrowed, symbolNames[c]...)
			continue
		}
		isOptional := c == '-' || c == '/' || c == '.' || c == '\''
		if !isOptional || i == 0 || i+1 == len(raw) || ascii.IsDigit(raw[i-1]) && ascii.IsDigit(raw[i+1]) {
			n.narrowed = append(n.narrowed, c)
		}
	}
	return view.String(n.narrowed)
}

var symbolNames = map[byte]string{'+': "plus", '#': "sharp"}

// isWordFinalSymbol reports whether raw[i] is one of at most two symbols that end a word. Only a musical
// note or a language takes a sharp, since "part#" stands for a number.
func isWordFinalSymbol(raw string, i int) bool {
	isAlphanumeric := func(i int) bool { return 0 <= i && i < len(raw) && (ascii.IsLetter(raw[i]) || ascii.IsDigit(raw[i])) }
	start, end := i, i+1
	if i > 0 && raw[i-1] == '+' {
		start--
	} else if end < len(raw) && raw[end] == '+' {
		end++
	}
	isDouble := end-start == 2
	return isAlphanumeric(start-1) && (!isAlphanumeric(end) || isDouble) && (raw[i] == '+' || ascii.IsLetter(raw[i-1]) && !isAlphanumeric(i-2))
}

// unusedBytes are the bytes below 128 that normalized ASCII text never contains.
var unusedBytes = func() (unused []byte) {
	for c := byte(1); c < utf8.RuneSelf; c++ {
		if !ascii.IsDigit(c) && !isLatinLetter(c) && c != ' ' && c != '@' && c != '.' {
			unused = append(unused, c)
		}
	}
	return unused
}()

// firstIdeograph is where Unicode's alphabets end and its large scripts begin.
const firstIdeograph = 0x3200

// narrow replaces each non-ASCII letter of value, which must not be in n.spare, with an unused byte. The letters of one
// alphabet are adjacent in Unicode, so they get different bytes. An ideograph gets three.
func (n *Normalizer) narrow(value string) []byte {
	if n.Options.Has(Romanize) {
		n.spare = text.AppendRomanized(n.spare[:0], value)
		value = view.String(n.spare)
	}
	narrowed, syllables := n.narrowed[:0], narrowedSyllables()
	for _, r := range value {
		switch {
		case r < utf8.RuneSelf:
			narrowed = append(narrowed, byte(r))
		case text.IsSyllable(r):
			letters := &syllables[r-firstSyllable]
			narrowed = append(narrowed, letters[:]...)[:len(narrowed)+int(letters[len(letters)-1])]
		default:
			narrowed = appendNarrowedLetters(narrowed, r)
		}
	}
	n.narrowed = narrowed
	return narrowed
}

const firstSyllable, syllableCount = '가', '힣' - '가' + 1

// narrowedSyllables has the narrowed letters of each Hangul syllable, and their number in the last byte.
var narrowedSyllables = sync.OnceValue(func() *[syllableCount][8]byte {
	syllables := new([syllableCount][8]byte)
	for i := range syllables {
		syllables[i][7] = byte(len(appendNarrowedLetters(syllables[i][:0], firstSyllable+rune(i))))
	}
	return syllables
})

// appendNarrowedLetters appends the narrowed form of r, or of its jamo.
func appendNarrowedLetters(dst []byte, r rune) []byte {
	var buffer [32]byte
	base := rune(len(unusedBytes))
	for _, letter := range view.String(text.AppendJamo(buffer[:0], string(r))) {
		if dst = append(dst, unusedBytes[letter%base]); letter >= firstIdeograph {
			dst = append(dst, unusedBytes[letter%(base-1)], unusedBytes[letter%(base-3)])
		}
	}
	return dst
}

func truncateValue(value []byte) []byte {
	value = value[:min(len(value), MaxValueBytes)]
	if len(value) > 2*MaxValueWords {
		wordCount := 0
		for i, c := range value {
			if c == ' ' {
				if wordCount++; wordCount == MaxValueWords {
					return value[:i]
				}
			}
		}
	}
	return bytes.TrimSuffix(value, []byte{' '})
}

// removeSeparators deletes spaces and punctuation from normalized text, in place.
func removeSeparators(value []byte) []byte {
	kept := value[:0]
	for _, c := range value {
		if c >= '0' {
			kept = append(kept, c)
		}
	}
	return kept
}

// AppendWord appends word to dst, after a space if dst is not empty.
func AppendWord(dst []byte, word string) []byte {
	if len(dst) > 0 {
		dst = append(dst, ' ')
	}
	return append(dst, word...)
}

// HasDigit reports whether value contains an ASCII digit.
func HasDigit(value string) bool { return ascii.IndexDigit(value) >= 0 }

func isDigits(value string) bool { return value != "" && ascii.CountLeadingDigits(value) == len(value) }

// HaveSameDigits reports whether a and b are equal without their other characters.
func HaveSameDigits(a, b string) bool {
	for {
		i, j := ascii.IndexDigit(a), ascii.IndexDigit(b)
		if i < 0 || j < 0 || a[i] != b[j] {
			return i < 0 && j < 0
		}
		a, b = a[i+1:], b[j+1:]
	}
}

// HasLetter reports whether value contains a letter of any script.
func HasLetter(value string) bool { return strings.ContainsFunc(value, unicode.IsLetter) }

func isLatinLetter(c byte) bool { return 'a' <= c && c <= 'z' }

func endsWithAny(word, letters string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	return strings.ContainsRune(letters, last)
}
