package field

import (
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
)

// Category is a short label that many rows share: a brand, a status, a color.
var Category = &Type{
	Name: "category", Scope: ScopeContext, HasWords: true,
	headerTerms: `category type genre brand status party occupation department dept segment year 구분 유형 종류 분류 업태 업종 브랜드 상태 연도 ` + variantHeaderTerms,
	detect: func(s *Sample) float64 {
		if s.HasVariantAttributes() || s.MeanWords < 1.5 && s.HasGenerationSuffixes() {
			return lexiconEvidence + 0.05
		}
		if s.IsLowCardinality() && s.MeanWords <= 4 {
			return shapeEvidence + 0.05
		}
		return 0
	},
	accepts: func(raw string) bool { return strings.Count(raw, " ") < 6 },
	normalize: func(n *Normalizer, raw string) []byte {
		for len(raw) > 1 && raw[0] == '0' && isDigits(raw) { // Section 02 is section 2.
			raw = raw[1:]
		}
		if HasDigit(raw) && (ascii.IsASCII(raw) || ascii.IsDigit(raw[0])) {
			return normalizeText(n, trimPackage(raw))
		}
		return normalizePlaceName(n, raw)
	},
	compare: func(c *Comparator, x, y Cell) Result {
		a, b := c.getTexts(x, y)
		if isDigits(a) && isDigits(b) { // The next year or size is not a typo.
			return differentResult
		} else if c.Scope == ScopeAttribute && HasDigit(a) && HasDigit(b) {
			if !HaveSameDigits(a, b) {
				return conflictResult
			} else if isDigits(a) || isDigits(b) || ContainsWords(a, b) || ContainsWords(b, a) { // Only one has a unit.
				return ExactResult
			}
		}
		result := compareWords(c, x, y)
		// Northbound is no misspelling of Southbound, although most of its letters are the same.
		if c.Scope.In(ScopeAttribute|ScopeUnit) && result.Level == Similarity70 && len(a) == len(b) && c.edits.DamerauLevenshtein(a, b) > 1 {
			return conflictResult
		}
		return result
	},
	levels: wordLevels,
}

var packageNames = newWordSet(`ea bag box btl bottle can pack pk 개 봉 통 팩 병 캔 포 박스`)

// trimPackage returns a quantity without the name of its package, as 5kg is of 5kg/bag. Other values are unchanged.
func trimPackage(raw string) string {
	if quantity, name, found := strings.Cut(raw, "/"); found && packageNames[strings.ToLower(name)] && HasDigit(quantity) {
		return quantity
	}
	return raw
}

const variantHeaderTerms = `color colour size capacity variant flavor flavour edition format vintage strength dosage 빈티지 색상 사이즈 용량 규격 옵션`

var (
	variantValues = newWordSet(`black white red green blue yellow orange purple pink brown gray grey silver gold beige navy
		xs s m l xl xxl small medium large 블랙 화이트 레드 블루 그린 그레이 네이비 베이지 핑크 실버 검정 흰색 빨강 파랑`)
	isQuantity = compileLazily(`^\d+([.,]\d+)? ?(?i:[kmgt]b|ml|cl|l|g|kg|mg|oz|lbs?|mm|cm|in|inch|pack|[ℓ㎖㎎㎏㎜㎝]|리터|개입|캡슐)$`)
)

// HasGenerationSuffixes reports whether the column holds the Jr and Sr that tell a parent from a child.
func (s *Sample) HasGenerationSuffixes() bool {
	return s.Fraction(func(raw string) bool { return getGenerationSuffix(" name "+text.Normalize(raw, text.Text)) != "" }) > 0.7
}

// HasVariantAttributes reports whether the column holds the colors, sizes or capacities in which variants of a product differ.
func (s *Sample) HasVariantAttributes() bool {
	if s.MeanWords > 3 {
		return false
	}
	return s.Header.Has(variantHeaderTerms) && (len(s.Values) < 100 || 2*s.DistinctCount < len(s.Values)) ||
		s.DistinctCount > 2 && s.Fraction(func(raw string) bool { return variantValues[strings.ToLower(raw)] || isQuantity(raw) }) > 0.6
}
