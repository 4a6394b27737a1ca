package field

import (
	"math/bits"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Identifier is a code that is issued to one entity: a tax number, an account number, an ISBN.
var Identifier = &Type{
	Name: "identifier", Scope: ScopeIdentifier,
	headerTerms: `ssn socsec socialsecurity tax taxid vat ein tin nino nhs npi mrn passport license licence nationalid registration regno
		duns lei iban isbn issn gtin ean upc barcode vin doi serialno serialnumber =serial seriennr seriennummer numeroserie numerodeserie assettag plate isrc
		사업자 등록번호 사업자번호 법인번호 주민번호 여권번호 바코드 학번 사번 차량번호 차대번호 제조번호 시리얼 microchip
		ndc imei macaddress dni nif cif curp cpf cnpj siren siret pesel codicefiscale aadhaar cccd cmnd =инн снилс الرقمالوطني 身份证 信用代码 法人番号`,
	detect: func(s *Sample) float64 {
		isSelective := 2*s.DistinctCount > len(s.Values) && !s.Header.Has(ThingTerms+" name title")
		return max(scaleEvidence(shapeEvidence, s.Fraction(func(raw string) bool { return isCode(raw) || isSelective && isLabeledCode(raw) }), 0.9), scaleEvidence(1, s.Fraction(isNationalIdentifier), 0.5))
	},
	accepts: func(raw string) bool {
		return HasDigit(raw) && strings.Count(raw, " ") <= 4 && len(raw) >= 4 && !isTimestamp(raw)
	},
	normalize: func(n *Normalizer, raw string) []byte {
		id := normalizeCode(n, raw)
		if scheme := n.Options.getCheckDigitScheme(); scheme != nil && scheme.Canonicalize != nil {
			return []byte(scheme.Canonicalize(view.String(id)))
		}
		return id
	},
	compare: compareIdentifiers,
	levels:  append([]Level{Conflict, OtherNumber, Contained}, codeLevels...),
}

// detectCheckDigits returns the option of the scheme that nearly all values pass, or 0.
func (s *Sample) detectCheckDigits() Options {
	const minFraction = 0.8
	for i, scheme := range text.CheckDigitSchemes {
		if s.Fraction(func(raw string) bool { return scheme.IsValid(text.Normalize(raw, text.Identifier)) }) >= minFraction {
			return firstCheckDigit << i
		}
	}
	return 0
}

func (o Options) getCheckDigitScheme() *text.CheckDigitScheme {
	if index := bits.TrailingZeros32(uint32(o / firstCheckDigit)); index < len(text.CheckDigitSchemes) {
		return &text.CheckDigitSchemes[index]
	}
	return nil
}

// compareIdentifiers returns Conflict for two similar identifiers with valid check digits, since a typo would have broken one.
// It returns Contained if only one has an affix, such as a country, and OtherNumber for neighbors in a series.
func compareIdentifiers(c *Comparator, x, y Cell) Result {
	if !mayBeMistyped(x.Signature, y.Signature) && !mayBeContained(x.Signature, y.Signature) {
		return differentResult
	}
	a, b := c.getTexts(x, y)
	result := c.compareCodeTexts(a, b)
	switch scheme := c.Options.getCheckDigitScheme(); {
	case scheme != nil && !result.Level.Differs() && scheme.IsValid(a) && scheme.IsValid(b):
		return conflictResult
	case addsAffix(a, b) || addsAffix(b, a):
		return containedResult
	case areConsecutive(a, b):
		return Result{OtherNumber, 0.45}
	}
	return result
}

// addsAffix reports whether long is short with an affix that is no typo: letters or zeros before it, the start of a number of which short has
// only the end, or a long suffix, as a SIRET adds to a SIREN. A short suffix makes a variant.
func addsAffix(long, short string) bool {
	const minLength, minEndLength, minStartLength, minPrefixLength, minSuffixLength = 5, 6, 8, 3, 5
	if prefix, found := strings.CutSuffix(long, short); found {
		return len(short) >= minLength && !HasDigit(strings.TrimRight(prefix, "0")) || len(short) >= minEndLength && len(prefix) >= minPrefixLength
	}
	suffix, found := strings.CutPrefix(long, short)
	return found && len(short) >= minStartLength && len(suffix) >= minSuffixLength
}

// areConsecutive reports whether two codes end in nearby numbers, as those that were issued together do. They may
// differ in one earlier character too, which is then a check digit. Two final digits that are swapped are a typo.
func areConsecutive(a, b string) bool {
	const serialLength, maxGap, maxCheckedGap, minCheckedLength = 4, 50, 9, 12
	if len(a) != len(b) {
		return false
	}
	end := ascii.LastIndexDigit(a) + 1
	start := max(len(strings.TrimRight(a[:end], digits)), end-serialLength)
	if a[end:] != b[end:] || !isDigits(b[start:end]) {
		return false
	}
	gap, otherCount := 0, 0
	for i := range end {
		if i >= start {
			gap = 10*gap + int(a[i]) - int(b[i])
		} else if a[i] != b[i] {
			otherCount++
		}
	}
	isSwapped := end-start >= 2 && a[end-1] == b[end-2] && a[end-2] == b[end-1] && a[end-1] != a[end-2]
	gap = max(gap, -gap)
	return gap > 0 && !isSwapped && (otherCount == 0 && gap <= maxGap || otherCount == 1 && gap <= maxCheckedGap && len(a) >= minCheckedLength)
}

// compareDocumentNumbers returns Contained if x and y have the same serial number, and only one has a prefix of
// letters, leading zeros or a final letter: INV-004217, 4217 and 4217A. Any other pair is two documents.
func compareDocumentNumbers(c *Comparator, x, y Cell) Result {
	const minSerialLength = 4
	var prefixes, serials, suffixes [2]string
	for i, cell := range [2]Cell{x, y} {
		number := c.values.At(int(cell.Value))
		start, end := 0, len(number)
		for start < end && !ascii.IsDigit(number[start]) {
			start++
		}
		if start < end && !ascii.IsDigit(number[end-1]) {
			end--
		}
		prefixes[i], serials[i], suffixes[i] = number[:start], strings.TrimLeft(number[start:end], "0"), number[end:]
	}
	areCompatible := func(affixes [2]string) bool { return affixes[0] == affixes[1] || affixes[0] == "" || affixes[1] == "" }
	if serials[0] == serials[1] && len(serials[0]) >= minSerialLength && areCompatible(prefixes) && areCompatible(suffixes) {
		return containedResult
	}
	return differentResult
}

// isNationalIdentifier matches a US SSN or EIN, and a Korean business, corporate or resident registration number.
var isNationalIdentifier = compileLazily(`^(\d{3}-\d\d-\d{4,5}|\d\d-\d{7}|\d{6}-\d{7})$`)

// HasNationalIdentifiers reports whether the format of the values shows that they are issued to one entity each.
func (s *Sample) HasNationalIdentifiers() bool { return s.Fraction(isNationalIdentifier) >= 0.4 }

// isCode reports whether raw is one word with a digit. It may have one space, as in TN25 7AP, but "12 Elm" is not a code.
func isCode(raw string) bool {
	first, second := text.CutFirstWord(trimCodeLabel(raw))
	isWord := func(word string) bool { return len(word) > 2 && !HasDigit(word) }
	return HasDigit(raw) && !strings.Contains(second, " ") && (second == "" || !isWord(first) && !isWord(second)) && !text.HasHangul(raw) && !isUnspacedText(raw)
}

// isLabeledCode matches a long number after at most a short word in any script, as in "Lot X8367K3" and 349호5526.
func isLabeledCode(raw string) bool { return endsInSerialNumber(raw) && !hasYear(raw) }

var endsInSerialNumber = compileLazily(`^[\pL\d]{1,4}\.?[- ]?[A-Z]{0,2}\d{4,}[A-Z\d]{0,3}$`)

// isUnspacedText matches Chinese or Japanese words, which have no spaces. A license plate has fewer such characters.
var isUnspacedText = compileLazily(`[\p{Han}\p{Hiragana}\p{Katakana}]{3}`)

func normalizeCode(n *Normalizer, raw string) []byte {
	if strings.Contains(raw, "E+") && text.IsRoundedNumber(raw) {
		return nil
	}
	return n.normalizeAs(text.Identifier, trimZeroFraction(trimCodeLabel(raw)))
}

var codeLabels = newWordSet(`ref s/n sn p/n pn no nr id cat sku isbn`)

// trimCodeLabel removes the word that says what a code is, as in "S/N 40217" and "Ref. 88-1040".
func trimCodeLabel(raw string) string {
	const maxLabelLength, minCodeLength = 4, 5
	if end := strings.IndexAny(raw[:min(len(raw), maxLabelLength+1)], " .:#"); end > 0 && !ascii.IsDigit(raw[0]) && codeLabels[strings.ToLower(raw[:end])] {
		if code := strings.TrimLeft(raw[end:], " .:#"); len(code) >= minCodeLength {
			return code
		}
	}
	return raw
}
