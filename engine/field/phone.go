package field

import (
	"math/bits"
	"strings"

	"kinjoin/engine/text"
)

// Phone is a telephone or fax number.
var Phone = &Type{
	Name: "phone", Scope: ScopeContact,
	headerTerms: `phone phonenumber phoneno telephone tel telno mobile mobileno cell fax =hp contactno contactnumber msisdn telefon telefono
		전화 전화번호 휴대폰 핸드폰 연락처 팩스 电话 電話 手机 携帯 telefone celular movil telefoon telepon dienthoai телефон هاتف جوال`,
	detect: func(s *Sample) float64 {
		isPhoneOrTenDigits := func(raw string) bool { return isNumber(raw, 10, 10) && raw[0] > '1' || text.IsPhone(raw) }
		return max(scaleEvidence(syntaxEvidence, s.Fraction(text.IsPhone), 0.5), scaleEvidence(shapeEvidence+0.1, s.Fraction(isPhoneOrTenDigits), 0.95))
	},
	accepts: func(raw string) bool {
		digitCount := len(raw) - len(strings.Map(dropDigit, raw))
		return digitCount >= 7 && 2*digitCount >= len(raw) || isNumber(raw, lastDigitCount, lastDigitCount)
	},
	normalize: func(n *Normalizer, raw string) []byte { return removeSeparators(n.normalizeAs(text.Phone, raw)) },
	signature: func(value string) uint64 { return BigramSignature(value[max(0, len(value)-len("12345678")):]) },
	compare:   comparePhones,
	levels:    append([]Level{Contained}, codeLevels...),
}

// lastDigitCount is the length of what remains of a masked number.
const lastDigitCount = 4

// comparePhones returns Contained if one number is the other with a country code, or only its last four digits.
func comparePhones(c *Comparator, x, y Cell) Result {
	const minNationalDigits, maxCountryCodeDigits = 8, 3
	if min(bits.OnesCount64(x.Signature), bits.OnesCount64(y.Signature)) <= lastDigitCount+1 {
		if a, b := c.getTexts(x, y); min(len(a), len(b)) == lastDigitCount && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a)) {
			return containedResult
		}
	}
	if x.Signature == y.Signature {
		a, b := c.getTexts(x, y)
		if len(a) > len(b) {
			a, b = b, a
		}
		national, international := strings.TrimPrefix(a, "0"), strings.TrimPrefix(b, "00")
		switch countryCode, found := strings.CutSuffix(international, national); {
		case found && countryCode == "" && international != b: // These are +47 22 12 34 56 and (472) 212-3456.
			return differentResult
		case found && len(national) >= minNationalDigits && len(countryCode) <= maxCountryCodeDigits && strings.Trim(countryCode, "0") != "":
			return containedResult
		}
	}
	return compareCodes(c, x, y)
}

func dropDigit(r rune) rune {
	if '0' <= r && r <= '9' {
		return -1
	}
	return r
}
