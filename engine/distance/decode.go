package distance

import (
	"unicode/utf8"
	"unsafe"

	"kinjoin/engine/ascii"
	"kinjoin/engine/cpufeature"
	"kinjoin/engine/text"
)

const minLeadByte = 0xC0 // The smallest lead byte of a multibyte UTF-8 sequence.

// minInertSecondByte holds, for each lead byte, the smallest second byte from which every character
// is inert: it is not white space, and NFC does not change a string of such characters. This covers
// accented Latin, Cyrillic, common Han, and Hangul syllables and jamo.
var minInertSecondByte = func() (table [256 - minLeadByte]byte) {
	for i := range table {
		switch lead := i + minLeadByte; {
		case lead == 0xE3:
			table[i] = 0x83
		case lead == 0xEA:
			table[i] = 0xB0
		case lead >= 0xC3 && lead <= 0xCB, lead == 0xD0, lead == 0xD1, lead >= 0xE4 && lead <= 0xED:
			table[i] = 0x80
		default:
			table[i] = 0xFF
		}
	}
	return table
}()

// AppendRunes appends the characters of s in NFC to runes. It may overwrite all spare capacity of
// runes.
func AppendRunes(runes []rune, s string) []rune {
	if decoded, ok := appendInert(runes, s); ok {
		return decoded
	}
	composed := text.ToNFC(s)
	if len(composed) < len(s) {
		if decoded, ok := appendInert(runes, composed); ok {
			return decoded
		}
	}
	for _, char := range composed {
		runes = append(runes, char)
	}
	return runes
}

// appendInert appends the characters of s to runes. ok is false unless all of them are ASCII or
// inert.
func appendInert(runes []rune, s string) (_ []rune, ok bool) {
	if spare := runes[len(runes):cap(runes)]; cpufeature.HasAVX512 && len(spare) >= len(s)+64 {
		n, inert := decodeAVX512(spare, s, &minInertSecondByte)
		return runes[:len(runes)+n], inert
	} else if cpufeature.HasAVX2 && len(spare) >= len(s)+64 && allowsOverread(s) {
		n, inert := decodeAVX2(spare, s, &minInertSecondByte, &compressShuffles)
		return runes[:len(runes)+n], inert
	}
	for i := 0; i < len(s); {
		char := rune(s[i])
		switch {
		case char < utf8.RuneSelf:
			i++
		case i+1 == len(s) || s[i+1] < minInertSecondByte[char%64]:
			return nil, false
		case char < 0xE0:
			char = char&0x1F<<6 | rune(s[i+1])&0x3F
			i += 2
		case i+2 < len(s):
			char = char&0x0F<<12 | rune(s[i+1])&0x3F<<6 | rune(s[i+2])&0x3F
			i += 3
		default:
			return nil, false
		}
		runes = append(runes, char)
	}
	return runes, true
}

// maxOverread is the most bytes after a string that an AVX2 kernel reads.
const maxOverread = 33

// allowsOverread reports whether the maxOverread bytes after s are on the same memory page as its last byte, and no character of s extends into them.
func allowsOverread(s string) bool {
	const minPageSize = 4096
	last := len(s) - 1
	return last > 0 && s[last] < minLeadByte && s[last-1] < 0xE0 &&
		(uintptr(unsafe.Pointer(unsafe.StringData(s)))+uintptr(last))%minPageSize < minPageSize-maxOverread
}

// compressShuffles holds, for each 8-bit mask, the byte shuffle that moves the marked 16-bit words to the front.
var compressShuffles = func() (shuffles [256][16]byte) {
	for mask := range shuffles {
		shuffle := shuffles[mask][:0]
		for word := range byte(8) {
			if mask>>word&1 != 0 {
				shuffle = append(shuffle, 2*word, 2*word+1)
			}
		}
	}
	return shuffles
}()

// decode returns the characters of a and b in NFC. The slices are valid until the next call.
func (s *Scratch) decode(a, b string) (_, _ []rune) {
	s.a, s.b = AppendRunes(resizeBuffer(&s.a, len(a)+64)[:0], a), AppendRunes(resizeBuffer(&s.b, len(b)+64)[:0], b)
	return s.a, s.b
}

func bothASCII(a, b string) bool { return ascii.IsASCII(a) && ascii.IsASCII(b) }
