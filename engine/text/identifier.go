package text

import (
	"strings"

	"kinjoin/engine/ascii"
)

// appendIdentifier appends the letters and digits of s.
func appendIdentifier(dst []byte, s string) []byte {
	start := len(dst)
	dst, words := foldText(dst, s)
	from := start
	if !ascii.IsASCII(words) {
		from, dst = len(dst), appendWithASCIIDigits(dst, words)
	}
	end := start
	for _, c := range dst[from:] {
		if dst[end] = c; c != ' ' {
			end++
		}
	}
	return dst[:end]
}

// CheckDigitScheme is a kind of identifier that has a check digit.
type CheckDigitScheme struct {
	Name string
	// IsValid reports whether a normalized identifier has the scheme's format and a correct check digit.
	IsValid func(identifier string) bool
	// Canonicalize, if not nil, maps the several forms of one identifier to one.
	Canonicalize func(identifier string) string
}

// CheckDigitSchemes lists the schemes. A random number of the right length passes one with a
// probability of about 0.1, so only a whole column shows which scheme applies.
var CheckDigitSchemes = []CheckDigitScheme{
	{Name: "korean_business_number", IsValid: isKoreanBusinessNumber},
	{Name: "korean_corporate_number", IsValid: isKoreanCorporateNumber},
	{Name: "gtin", IsValid: func(id string) bool { return isGTIN(id) || isISBN10(id) }, Canonicalize: convertToGTIN13},
	{Name: "luhn", IsValid: isLuhnNumber},
	{Name: "iban", IsValid: func(id string) bool {
		return len(id) >= len("NO9386011117947") && ascii.IsLetter(id[0]) && computeMod97(id[4:], id[:4]) == 1
	}},
	{Name: "lei", IsValid: func(id string) bool { return len(id) == 20 && computeMod97(id) == 1 }},
}

func hasOnlyDigits(s string) bool { return ascii.CountLeadingDigits(s) == len(s) }

// sumWeightedDigits multiplies each of digits by a digit of weights, which repeats.
func sumWeightedDigits(digits, weights string) (sum int) {
	for i := range len(digits) {
		sum += int(digits[i]-'0') * int(weights[i%len(weights)]-'0')
	}
	return sum
}

// isKoreanBusinessNumber checks a 사업자등록번호.
func isKoreanBusinessNumber(id string) bool {
	return len(id) == 10 && hasOnlyDigits(id) && (sumWeightedDigits(id, "1371371351")+int(id[8]-'0')/2)%10 == 0
}

// isKoreanCorporateNumber checks a 법인등록번호.
func isKoreanCorporateNumber(id string) bool {
	return len(id) == 13 && hasOnlyDigits(id) && sumWeightedDigits(id, "12")%10 == 0
}

// isGTIN checks an EAN-8, a UPC-A, an EAN-13 (which includes the ISBN-13) or a GTIN-14.
func isGTIN(id string) bool {
	return (len(id) == 8 || 12 <= len(id) && len(id) <= 14) && hasOnlyDigits(id) && sumWeightedDigits(id, "313"[len(id)%2:][:2])%10 == 0
}

func isISBN10(id string) bool {
	if len(id) != 10 || !hasOnlyDigits(id[:9]) {
		return false
	}
	return id[9] == "0123456789x"[sumWeightedDigits(id[:9], "123456789")%11]
}

// isLuhnNumber checks a card number, an IMEI, a SIREN or a Canadian SIN.
func isLuhnNumber(id string) bool {
	if len(id) < 9 || !hasOnlyDigits(id) {
		return false
	}
	sum := 0
	for i := range len(id) {
		digit := int(id[i]-'0') << ((len(id) - 1 - i) % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}

// computeMod97 returns the ISO 7064 remainder of the concatenated parts, or -1 if they are not alphanumeric.
func computeMod97(parts ...string) (remainder int) {
	for _, part := range parts {
		for i := range len(part) {
			switch c := part[i]; {
			case ascii.IsDigit(c):
				remainder = (remainder*10 + int(c-'0')) % 97
			case 'a' <= c && c <= 'z':
				remainder = (remainder*100 + int(c-'a') + 10) % 97
			default:
				return -1
			}
		}
	}
	return remainder
}

// convertToGTIN13 returns the 13-digit form of a valid ISBN-10, UPC-A or zero-padded GTIN-14, and any other
// normalized identifier unchanged.
func convertToGTIN13(id string) string {
	switch {
	case isISBN10(id):
		stem := "978" + id[:9]
		return stem + string(rune('0'+(10-sumWeightedDigits(stem, "13")%10)%10))
	case len(id) == 12 && isGTIN(id):
		return "0" + id
	case len(id) == 14 && isGTIN(id):
		return strings.TrimPrefix(id, "0")
	}
	return id
}
