package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

// The normalizers run in passes and use the end of dst as scratch space: each pass reads the output
// of the previous one, and moveResult moves the last output over the others.

// foldText appends the Text form of s and also returns it as a string that aliases dst.
func foldText(dst []byte, s string) ([]byte, string) {
	start := len(dst)
	dst = appendFolded(dst, s)
	return dst, view.String(dst[start:])
}

// foldWords is foldText for proper names: an apostrophe does not end a word (O'Neil), and if
// joinAcronyms is set, neither do the periods and slashes of an acronym (S.p.A., A/S). Optional
// marks are removed.
func foldWords(dst []byte, s string, joinAcronyms bool) ([]byte, string) {
	start, copied, mayHaveMarks := len(dst), 0, false
	for i := range len(s) {
		if !isSpecialByte[s[i]] {
			continue
		}
		skipLength := 0
		switch s[i] {
		default:
			mayHaveMarks = true
		case '\'', '`':
			skipLength = 1
		case "’"[0], "ʼ"[0], "´"[0]:
			if r, size := utf8.DecodeRuneInString(s[i:]); strings.ContainsRune("’‘ʼʻ´", r) {
				skipLength = size
			}
		case '.', '/':
			if joinAcronyms && isSingleLetterWord(s, i-1) && isSingleLetterWord(s, i+1) {
				skipLength = 1
			}
		}
		if skipLength > 0 {
			dst, copied = append(dst, s[copied:i]...), i+skipLength
		}
	}
	if copied > 0 {
		dst = append(dst, s[copied:]...)
		s = view.String(dst[start:])
	}
	if mayHaveMarks {
		return removeOptionalMarks(foldText(dst, s))
	}
	return foldText(dst, s)
}

// isSpecialByte marks the bytes that foldWords examines: its punctuation, and the first bytes of
// U+0300 to U+1FFF and of the presentation forms, which may have optional marks.
var isSpecialByte = func() (table [256]bool) {
	for c := range table {
		table[c] = 0xcc <= c && c <= 0xe2 || strings.IndexByte("'`./\xc2\xca\xef", byte(c)) >= 0
	}
	return table
}()

func isSingleLetterWord(s string, i int) bool {
	inWord := func(i int) bool {
		return 0 <= i && i < len(s) && (ascii.IsLetter(s[i]) || ascii.IsDigit(s[i]) || s[i] == '\'' || s[i] >= utf8.RuneSelf)
	}
	return inWord(i) && ascii.IsLetter(s[i]) && !inWord(i-1) && !inWord(i+1)
}

// moveResult moves dst[from:], without a trailing space, to offset start and truncates dst after
// it.
func moveResult(dst []byte, start, from int) []byte {
	if len(dst) > from && dst[len(dst)-1] == ' ' {
		dst = dst[:len(dst)-1]
	}
	return append(dst[:start], dst[from:]...)
}

func appendWord(dst []byte, word string) []byte { return append(append(dst, word...), ' ') }

// appendWordJoiningCJK is appendWord, but removes the space between two Korean, Chinese or Japanese words of
// dst[from:], whose spacing is inconsistent in practice.
func appendWordJoiningCJK(dst []byte, from int, word string) []byte {
	if first, _ := utf8.DecodeRuneInString(word); len(dst) > from && isCJK(first) {
		if last, _ := utf8.DecodeLastRune(dst[:len(dst)-1]); isCJK(last) {
			dst = dst[:len(dst)-1]
		}
	}
	return appendWord(dst, word)
}

func isCJK(r rune) bool {
	return IsSyllable(r) || isKana(r) || isHan(r)
}

func isHan(r rune) bool { return r >= '⺀' && unicode.Is(unicode.Han, r) }

func isKana(r rune) bool { return 'ぁ' <= r && r <= 'ヿ' }

// CutFirstWord splits the normalized text words at its first space. It is faster than strings.Cut
// on short words.
func CutFirstWord(words string) (word, rest string) {
	for i := range len(words) {
		if words[i] == ' ' {
			return words[:i], words[i+1:]
		}
	}
	return words, ""
}

// cutLastWord splits the normalized text words at its last space. It is faster than strings.CutLast
// on short words.
func cutLastWord(words string) (rest, word string) {
	i := strings.LastIndexByte(words, ' ')
	return words[:max(i, 0)], words[i+1:]
}
