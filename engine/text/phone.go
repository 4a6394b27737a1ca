package text

import (
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

const (
	minPhoneDigits = 7
	maxPhoneDigits = 15

	northAmericaCode, koreaCode = "1", "82"
	northAmericanDigits         = 10
)

// appendPhone appends the digits of the phone number s, without its extension. Korean and North
// American numbers take their national form; others keep their country code. region may be nil.
func appendPhone(dst []byte, s string, region *Region) []byte {
	start := len(dst)
	dst, isPlain := appendPlainDigits(dst, s)
	if !isPlain {
		return appendPhoneByRules(dst[:start], s, region)
	}
	return replaceWithPhoneKey(dst, start, start, s, region)
}

// appendPlainDigits appends the digits of s, and reports whether s is too simple to hold anything but one number.
func appendPlainDigits(dst []byte, s string) (_ []byte, isPlain bool) {
	start := len(dst)
	for i := range len(s) {
		if c := s[i]; ascii.IsDigit(c) {
			dst = append(dst, c)
		} else if c != '-' && (c != ' ' && c != '(' && c != ')' && c != '+' || len(dst)-start > minPhoneDigits+1) {
			return dst, false
		}
	}
	return dst, true
}

// replaceWithPhoneKey replaces dst[start:] with the key of the digits dst[from:], which were extracted from original.
func replaceWithPhoneKey(dst []byte, start, from int, original string, region *Region) []byte {
	digits, end := view.String(dst[from:]), len(dst)
	if strings.TrimLeft(digits, "0") == "" {
		return dst[:start]
	}
	return moveResult(parsePhone(digits, original, region).appendKey(dst), start, end)
}

func appendPhoneByRules(dst []byte, s string, region *Region) []byte {
	start := len(dst)
	if !ascii.IsASCII(s) {
		dst = appendWithASCIIDigits(dst, strings.ReplaceAll(s, "＋", "+"))
		s = view.String(dst[start:])
	}
	s, isIntact := undoNumberFormat(s)
	if !isIntact {
		return dst[:start]
	}
	s = extractFirstNumber(s)
	dst, words := foldText(dst, s)
	from := len(dst)
	for i := range len(words) {
		if c := words[i]; ascii.IsDigit(c) {
			dst = append(dst, c)
		} else if c != ' ' && len(dst)-from >= minPhoneDigits {
			break // An extension or a comment follows.
		} else if c != ' ' && len(dst) > from {
			return moveResult(dst[:from], start, from-len(words)) // 1-800-FLOWERS
		}
	}
	return replaceWithPhoneKey(dst, start, from, s, region)
}

// undoNumberFormat restores the digits of s if a spreadsheet wrote it as a number, as in 4155550100.0
// or 4.155550101E+09. isIntact is false if the format has rounded some away, as in 4.47700E+11.
func undoNumberFormat(s string) (digits string, isIntact bool) {
	if integer, found := strings.CutSuffix(s, ".0"); found && ascii.CountLeadingDigits(integer) == len(integer) {
		return integer, true
	}
	trimmed := strings.TrimSpace(s)
	if len(trimmed) < len("4E+9") || ascii.CountLeadingDigits(trimmed) != 1 || !strings.Contains(".,eE", trimmed[1:2]) {
		return s, true
	}
	mantissa, suffix, _ := strings.Cut(strings.ToLower(trimmed), "e")
	fraction := mantissa[min(len("4."), len(mantissa)):]
	exponent, err := strconv.Atoi(suffix)
	if err != nil || ascii.CountLeadingDigits(fraction) != len(fraction) {
		return s, true
	}
	if exponent < 0 || len(fraction) < exponent {
		return "", false
	}
	return mantissa[:1] + fraction[:exponent], true
}

// IsRoundedNumber reports whether s is in scientific notation and has lost digits, as 4.47700E+11 has.
func IsRoundedNumber(s string) bool {
	_, isIntact := undoNumberFormat(s)
	return !isIntact
}

// extractFirstNumber removes from s a leading label and any second number, range, extension or
// comment that starts without a letter: "/ 010-…", "~9", "#12".
func extractFirstNumber(s string) string {
	if label, rest, found := strings.Cut(s, ":"); found && countDigits(label) == 1 { // 휴대폰1:
		s = rest
	}
	digitCount, groupSeparator := 0, byte(0)
	for i := range len(s) {
		switch c := s[i]; {
		case ascii.IsDigit(c):
			digitCount++
		case digitCount < minPhoneDigits:
			if digitCount > 0 && (c == '~' || c == ',') {
				groupSeparator = c
			}
		case c == groupSeparator && digitCount <= minPhoneDigits+1: // 010~1234~5678
		case c == '#' || c == '~' || c == ',' || c == ';' || c == '(' && digitCount > minPhoneDigits+1:
			return s[:i]
		case c == '/' && digitCount > minPhoneDigits+1: // An earlier slash ends an area code.
			if countDigits(s[i:]) > minPhoneDigits {
				return s[:i]
			}
			return s
		case c <= ' ' && digitCount > minPhoneDigits+1 && digitCount <= maxPhoneDigits && startsSecondNumber(s[i+1:]):
			return s[:i]
		}
	}
	return s
}

// startsSecondNumber reports whether rest, which follows a space, is another number rather than the
// last digit groups of the first.
func startsSecondNumber(rest string) bool {
	first, _ := CutFirstWord(rest)
	return countDigits(first) > minPhoneDigits+1 || countDigits(rest) > minPhoneDigits+1 && (rest[0] == '0' || rest[0] == '+') && len(first) <= len("010")
}

// A phoneNumber is a country code and a national significant number. If countryCode is empty, the
// country is unknown and national has the digits as they were written.
type phoneNumber struct{ countryCode, national string }

func (n phoneNumber) appendKey(dst []byte) []byte {
	switch {
	case n.countryCode == "" || n.countryCode == northAmericaCode:
	case n.countryCode == koreaCode:
		if !isKoreanServiceNumber(n.national) {
			dst = append(dst, '0')
		}
	case len(n.countryCode)+len(n.national) == northAmericanDigits: // +47 22 12 34 56 is not (472) 212-3456.
		dst = append(append(dst, "00"...), n.countryCode...)
	default:
		dst = append(dst, n.countryCode...)
	}
	return append(dst, n.national...)
}

// isKoreanServiceNumber reports whether national is a number such as 1588-1234, which has no trunk prefix.
func isKoreanServiceNumber(national string) bool {
	return len(national) == len("15881234") && national[0] == '1' && national[1] >= '5'
}

// parsePhone finds the country of digits. original is the text from which they were extracted.
func parsePhone(digits, original string, region *Region) phoneNumber {
	hasPlus := strings.Contains(original, "+") || strings.HasPrefix(original, "82-2-")
	if number, found := parseAfterExitCode(digits); found {
		return number
	}
	if withoutExitCode, found := strings.CutPrefix(digits, "00"); found && len(withoutExitCode) >= 10 {
		digits, hasPlus = withoutExitCode, true
	}
	if hasPlus && len(digits) > minPhoneDigits {
		if plan, rest := cutCountryCode(digits); plan != nil {
			return plan.parseInternational(rest, strings.Contains(original, "(0)"))
		}
	} else if region != nil {
		if number, found := region.parseNational(digits); found {
			return number
		}
	}
	switch {
	case strings.HasPrefix(digits, koreaCode) && len(digits) > northAmericanDigits:
		return phoneNumber{koreaCode, strings.TrimPrefix(digits[len(koreaCode):], "0")}
	case strings.HasPrefix(digits, northAmericaCode) && len(digits) == 1+northAmericanDigits:
		return phoneNumber{northAmericaCode, digits[1:]}
	case strings.HasPrefix(digits, "10") && len(digits) == len("1012345678"): // A Korean mobile number without its leading zero.
		return phoneNumber{koreaCode, digits}
	}
	return phoneNumber{"", digits}
}

// exitCodes precede an international number: in most countries, in North America, in Australia, in
// Japan, in Russia, and with the Korean carriers.
var exitCodes = strings.Fields("00 011 0011 010 810 001 002 005 006 008 00700 00365 00345")

// parseAfterExitCode parses digits if they are an exit code and a number that has a usual length for its country.
func parseAfterExitCode(digits string) (_ phoneNumber, found bool) {
	// A shorter number that starts with 010, 011 or 810 is a national one.
	if len(digits) < len("004722123456") || digits[0] != '0' && digits[0] != '8' || digits[:2] != "00" && len(digits) == len("004722123456") {
		return phoneNumber{}, false
	}
	for _, exitCode := range exitCodes {
		if international, hasExitCode := strings.CutPrefix(digits, exitCode); hasExitCode {
			if plan, rest := cutCountryCode(international); plan != nil {
				if national, isUsual := plan.trimTrunkPrefix(rest); isUsual && (plan.countryCode != northAmericaCode || national == rest) {
					return phoneNumber{plan.countryCode, national}, true
				}
			}
		}
	}
	return phoneNumber{}, false
}

func countDigits(s string) int {
	n := 0
	for i := range len(s) {
		if ascii.IsDigit(s[i]) {
			n++
		}
	}
	return n
}
