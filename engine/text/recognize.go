package text

import (
	"strings"
	"unicode"

	"kinjoin/engine/ascii"
)

// These functions classify one value. Classify a column by the fraction of its values that match.

// IsDate reports whether s is a date, even if the order of its day and month is ambiguous.
func IsDate(s string) bool {
	_, ok := ParseDate(s, DayFirst)
	return ok
}

// InferDateOrder returns the only order in which s is a valid date, or UnknownOrder: 25/12/2024 is
// DayFirst.
func InferDateOrder(s string) DateOrder {
	s = strings.TrimSpace(s)
	date, ok := ParseDate(s, UnknownOrder)
	digitCount := ascii.CountLeadingDigits(s)
	switch {
	case !ok || digitCount == 0 || digitCount > 2 || date.Day() <= 12 || digitCount+1 >= len(s) || !ascii.IsDigit(s[digitCount+1]):
		return UnknownOrder
	case digitCount == 2 && int(s[0]-'0')*10+int(s[1]-'0') == date.Day():
		return DayFirst
	}
	return MonthFirst
}

// IsPhone reports whether s is formatted as a phone number. Digits without separators could be any
// identifier, so they must start with the trunk prefix 0.
func IsPhone(s string) bool {
	s = strings.TrimSpace(s)
	if extension := strings.IndexAny(s, "xXeE"); extension >= minPhoneDigits {
		s = strings.TrimSpace(s[:extension])
	}
	digitCount := countDigits(s)
	if digitCount < minPhoneDigits || digitCount > maxPhoneDigits || strings.Trim(s, "0123456789+-.() /") != "" || IsDate(s) {
		return false
	}
	if digitCount == len(s) {
		return s[0] == '0' && 9 <= digitCount && digitCount <= 11
	}
	// Amounts, postcodes and national identifiers group their digits differently.
	lastGroupLength := len(s) - 1 - strings.LastIndexAny(s, "+-.() /")
	return s[0] == '+' || s[0] == '0' && digitCount >= 10 || digitCount != 9 && lastGroupLength == 4 && strings.Count(s, ".") != 1 ||
		s[0] == '0' && strings.Count(s, "-") == 2 && s[2] == '-'
}

// IsEmail reports whether s is one email address.
func IsEmail(s string) bool {
	localPart, domain, _ := strings.Cut(strings.TrimSpace(s), "@")
	return localPart != "" && strings.IndexByte(domain, '.') > 0 && !strings.ContainsAny(domain, "@ ") &&
		(!strings.Contains(localPart, " ") || strings.Contains(localPart, "<"))
}

// HasHangul reports whether s contains a Hangul syllable or jamo.
func HasHangul(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool {
		return r >= firstInitial && (IsSyllable(r) || unicode.Is(unicode.Hangul, r))
	})
}

// IsStreetWord reports whether word, from a normalized address, is a common address term such as
// "st" or "nw".
func IsStreetWord(word string) bool { return addressAbbreviations.has(word) }

// IsKoreanRegion reports whether word, from a normalized address, names a province, city or
// district.
func IsKoreanRegion(word string) bool { return koreanRegions().has(word) }
