package field

import (
	"math"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

// Number is an amount or a measurement. Two numbers are as similar as their ratio.
var Number = &Type{
	Name: "number", Scope: ScopeContext, IsNumeric: true,
	headerTerms: `price cost amount amt total balance limit fee rent salary revenue spend spent value qty quantity count weight score age
		runtime duration seconds minutes mileage length width height sqft population enrollment
		금액 가격 단가 수량 잔액 합계 매출 한도 면적 金额 金額 价格 価格 单价 単価 数量
		importe importo montant betrag valor prix preis precio preco prezzo prijs cena fiyat harga цена ราคา मूल्य राशि`,
	detect: func(s *Sample) float64 {
		if s.Fraction(isNumeric) < 0.8 {
			return 0
		}
		if s.SQLType != "VARCHAR" && s.Fraction(isDigits) < 0.5 && s.Fraction(isAmount) > 0 {
			return lexiconEvidence
		}
		isRound := func(raw string) bool { return isDigits(raw) && len(raw) > 2 && raw[0] != '0' && raw[len(raw)-1] == '0' }
		return max(scaleEvidence(lexiconEvidence, s.Fraction(isAmount), 0.4), scaleEvidence(shapeEvidence+0.1, s.Fraction(isRound), 0.8))
	},
	accepts:   func(raw string) bool { return isNumeric(raw) || isDuration(raw) },
	normalize: normalizeNumber,
	compare: func(c *Comparator, x, y Cell) Result {
		a, b := c.parseNumbers(x, y)
		if ratio := a / b; ratio > 0 {
			return ResultOf(float32(min(ratio, 1/ratio)))
		}
		return differentResult
	},
	levels: similarityLevels,
}

var (
	// isAmount matches a number with a fraction, a thousands separator or a currency.
	isAmount   = compileLazily(`^-?[\d,]*\d\.\d*[1-9]\d*$|^-?\d{1,3}(,\d{3})+(\.\d+)?$|^-?\p{Sc}\s*-?[\d,.]+$|^[\d,.]+ ?(\p{Sc}|원)$`)
	isNumeric  = compileLazily(`^[-+(]?(\p{Sc}|[A-Z]{3} )?\s*-?[\d,.]*\d\)? ?(\p{Sc}|원|[A-Za-z]{3}|%)?$|` + scientificPattern)
	isDuration = compileLazily(`^\d\d?(:\d\d){1,2}$`)
	// isScientific matches a number with an exponent, which is how DuckDB casts a very large or small DOUBLE.
	isScientific = compileLazily(scientificPattern)
)

const scientificPattern = `^[-+]?\d(\.\d+)?[eE][-+]\d{1,3}$`

// parseNumbers returns the values of two cells, with NaN for one that is not a number.
func (c *Comparator) parseNumbers(x, y Cell) (float64, float64) {
	parse := func(cell Cell) float64 {
		if number, err := strconv.ParseFloat(c.values.At(int(cell.Value)), 64); err == nil {
			return number
		}
		return math.NaN()
	}
	return parse(x), parse(y)
}

// normalizeNumber removes currency signs and separators. A comma before the last one or two digits is a decimal point, as in 1.234,50.
func normalizeNumber(n *Normalizer, raw string) []byte {
	if strings.ContainsAny(raw, "eE") && isScientific(raw) {
		if number, err := strconv.ParseFloat(raw, 64); err == nil {
			n.output = strconv.AppendFloat(n.output[:0], number, 'f', -1, 64)
			return n.output
		}
		return nil
	}
	// A minus sign may be U+2212, or follow the number, and accountants use parentheses instead.
	isNegative := strings.Contains(raw, "−") || strings.HasSuffix(raw, "-") || strings.HasPrefix(raw, "(") && strings.HasSuffix(raw, ")")
	raw = strings.TrimRightFunc(raw, func(r rune) bool { return r < '0' || r > '9' })
	point := byte('.')
	if comma := strings.LastIndexByte(raw, ','); comma >= 0 && len(raw)-comma <= len(",50") {
		point = ','
	}
	if n.output = n.output[:0]; isNegative && raw != "" {
		n.output = append(n.output, '-')
	}
	for _, c := range []byte(raw) {
		if c == point {
			n.output = append(n.output, '.')
		} else if ascii.IsDigit(c) || c == '-' {
			n.output = append(n.output, c)
		}
	}
	return n.output[:len(strings.TrimSuffix(trimZeroFraction(view.String(n.output)), "."))]
}

// ParseNumber returns an amount such as $1,200.50 as a plain decimal number, and whether raw is one.
func ParseNumber(raw string) (number string, ok bool) {
	if strings.Trim(raw, "-+.eE"+digits) == "" {
		_, err := strconv.ParseFloat(raw, 64)
		return raw, err == nil
	}
	number = string(normalizeNumber(&Normalizer{}, raw))
	_, err := strconv.ParseFloat(number, 64)
	return number, err == nil && isNumeric(raw)
}

// trimZeroFraction makes 12.50 equal to 12.5, and 60651.0 equal to 60651.
func trimZeroFraction(raw string) string {
	if point := strings.IndexByte(raw, '.'); point > 0 && strings.Trim(raw[:point], "-"+digits) == "" && strings.Trim(raw[point+1:], digits) == "" {
		return strings.TrimRight(raw, "0")
	}
	return raw
}
