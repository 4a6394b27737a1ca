package field

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kinjoin/engine/text"
)

// Header is a column name, split into lower-case words.
type Header struct {
	words  []string
	joined string
	// isAbbreviated is true if a word has lost its vowels, as in BRTH_DT.
	isAbbreviated bool
}

// ParseHeader splits name at punctuation, digits and changes of case, so that
// LastModifiedBy, last_modified_by and "Last modified by 2" have the same words.
func ParseHeader(name string) Header {
	var spaced []rune
	runes := []rune(text.ToNFC(name))
	for i, r := range runes {
		startsWord := i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(runes[i-1]) || i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2]))
		isLetter := unicode.IsLetter(r) || unicode.IsMark(r)
		if startsWord || !isLetter {
			spaced = append(spaced, ' ')
		}
		if isLetter {
			spaced = append(spaced, r)
		}
	}
	words := strings.Fields(text.Normalize(string(spaced), text.Text))
	return Header{words, strings.Join(words, ""), slices.ContainsFunc(words, isAbbreviation)}
}

const vowels = "aeiou"

func isAbbreviation(word string) bool {
	return len(word) > 1 && word[0] < utf8.RuneSelf && !strings.ContainsAny(word[1:], vowels)
}

// findAbbreviation returns the consecutive words, joined, that spell term if vowels are restored to the abbreviated ones, or "".
func (h Header) findAbbreviation(term string) string {
	const minLength = 3
	for first := range h.words {
		rest, joined := term, ""
		for _, word := range h.words[first:] {
			for i := 0; i < len(word) && rest != "-"; i++ {
				if i > 0 && isAbbreviation(word) {
					rest = strings.TrimLeft(rest, vowels)
				}
				var found bool
				if rest, found = strings.CutPrefix(rest, word[i:i+1]); !found {
					rest = "-"
				}
			}
			if joined += word; isAbbreviation(word) && rest == "e" || rest == "" {
				if len(joined) >= minLength {
					return joined
				}
				break
			}
		}
	}
	return ""
}

// minAffixLength is the length from which a term is also found at either end of a longer word, as in "custphone".
const minAffixLength = 5

// Match returns how well the best of the space-separated terms describes the header: 0 if none
// occurs, and otherwise a value up to 1 that is higher for a term that ends the header or covers more of it.
// A term that starts with "=" must be the whole header, and one that starts with "*" must end it.
func (h Header) Match(terms string) (best float64) {
	for term := range strings.FieldsSeq(terms) {
		term, mustBeWhole := strings.CutPrefix(term, "=")
		term, mustBeLast := strings.CutPrefix(term, "*")
		if h.isAbbreviated && !strings.Contains(h.joined, term) {
			term = h.findAbbreviation(term)
		}
		if term == "" || !strings.Contains(h.joined, term) || mustBeWhole && term != h.joined || mustBeLast && !strings.HasSuffix(h.joined, term) {
			continue
		}
		isSuffix := strings.HasSuffix(h.joined, term)
		isAffix := len(term) >= minAffixLength && len(h.words) == 1 && (isSuffix || strings.HasPrefix(h.joined, term))
		if term[0] >= utf8.RuneSelf || isAffix || h.hasWords(term) {
			score := 0.3 + 0.4*float64(len(term))/float64(len(h.joined))
			if isSuffix {
				score += 0.3
			}
			best = max(best, score)
		}
	}
	return best
}

// Has reports whether any of the space-separated terms occurs in the header.
func (h Header) Has(terms string) bool { return h.Match(terms) > 0 }

// hasWords reports whether term, or its plural, is the concatenation of consecutive words.
func (h Header) hasWords(term string) bool {
	for first := range h.words {
		rest := term
		for _, word := range h.words[first:] {
			if rest == word || len(term) > 2 && rest+"s" == word {
				return true
			}
			var found bool
			if rest, found = strings.CutPrefix(rest, word); !found {
				break
			}
		}
	}
	return false
}

// IsMeaningless reports whether the header is only a position, such as c1, col_2 or "Unnamed: 3".
func (h Header) IsMeaningless() bool {
	return len(h.joined) <= 1 || h.Has("=col =column =field =fld =var =attr =unnamed =열 =항목 =컬럼")
}

// Equal reports whether two headers have the same letters.
func (h Header) Equal(other Header) bool { return h.joined == other.joined }
