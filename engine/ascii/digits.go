package ascii

import (
	"strconv"
	"strings"
)

// IndexDigit returns the index of the first digit in text, or -1. It is several times faster than strings.IndexAny on a word.
func IndexDigit(text string) int {
	for i := range len(text) {
		if IsDigit(text[i]) {
			return i
		}
	}
	return -1
}

// LastIndexDigit returns the index of the last digit in text, or -1.
func LastIndexDigit(text string) int {
	i := len(text) - 1
	for i >= 0 && !IsDigit(text[i]) {
		i--
	}
	return i
}

// CountLeadingDigits returns the number of digits at the start of text.
func CountLeadingDigits(text string) int {
	count := 0
	for count < len(text) && IsDigit(text[count]) {
		count++
	}
	return count
}

// HasSameDigits reports whether number, which was parsed from text, preserves its significant digits.
func HasSameDigits(number float64, text string) bool {
	const alwaysExactDigits, maxDigits = 15, 17
	if len(text) <= alwaysExactDigits && number != 0 {
		return true
	}
	getDigits := func(decimal string) string {
		mantissa, _, _ := strings.Cut(strings.ToLower(decimal), "e")
		return strings.Trim(strings.Replace(mantissa, ".", "", 1), "+-0")
	}
	digits := getDigits(text)
	// A producer writes either the shortest digits that identify a double, or a fixed number of them.
	return digits == getDigits(strconv.FormatFloat(number, 'e', -1, 64)) ||
		len(digits) <= maxDigits && digits == getDigits(strconv.FormatFloat(number, 'e', len(digits)-1, 64))
}
