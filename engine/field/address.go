package field

import (
	"slices"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/branchless"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// The names of the parts of an address.
const (
	streetPart   = "street"
	cityPart     = "town"
	postcodePart = "postcode"
)

// Address is a street address, with or without its city and postcode.
var Address = &Type{
	Name: "address", Scope: ScopeStreet, HasWords: true,
	headerTerms: `address addr street streetname addressline road strasse adresse direccion 주소 도로명 소재지 지번 地址 住所
		domicilio endereco indirizzo anschrift adres alamat diachi адрес عنوان 住址 所在地 पता ที่อยู่`, //nolint:misspell // This is Dutch, Polish and Turkish.
	detect: func(s *Sample) float64 {
		if s.MeanWords > 12 || s.Header.Has("title product item") {
			return 0
		} else if fraction := s.Fraction(isHanAddress); fraction > 0.5 {
			return scaleEvidence(lexiconEvidence, fraction, 0.7)
		}
		// A word and a number, as in "Net 30" or "128 GB SSD", make an address only if nothing else fits.
		evidence := shapeEvidence - 0.1
		if s.Fraction(func(raw string) bool { return text.HasHangul(raw) || hasStreetType(raw) }) >= 0.1 {
			evidence = lexiconEvidence
		} else if s.IsLowCardinality() || s.Fraction(hasYear) > 0.5 || s.Header.Has("name") {
			return 0
		}
		return max(scaleEvidence(evidence, s.Fraction(hasHouseNumber), 0.7), scaleEvidence(lexiconEvidence, s.Fraction(endsWithStreetWord), 0.6))
	},
	accepts: func(raw string) bool {
		return HasLetter(raw) && !strings.Contains(raw, "@") && !isURL(raw) && !isHexadecimal(raw)
	},
	normalize: normalizeAddress,
	compare:   compareAddresses,
	levels:    append([]Level{OtherNumber}, wordLevels...),
}

func init() { // The parts refer to Address itself.
	Address.parts = []Part{{streetPart, Address}, {cityPart, City}, {postcodePart, Postcode}}
}

// hasHouseNumber reports whether raw is words with a house number at either end.
func hasHouseNumber(raw string) bool {
	words := strings.Fields(raw)
	startsWithDigit := func(word string) bool { return ascii.IsDigit(word[0]) }
	if text.HasHangul(raw) {
		return slices.ContainsFunc(words, startsWithDigit) && slices.ContainsFunc(words, func(word string) bool { return endsWithAny(word, "로길동가리") })
	}
	if len(words) < 2 || !HasLetter(raw) || isCode(raw) || isQuantity(words[0]+words[1]) {
		return false
	}
	const maxNumberCount = 3 // A house, a unit and a postcode. A product has more.
	if len(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !HasDigit(word) })) > maxNumberCount {
		return hasStreetType(raw)
	}
	if startsWithDigit(words[0]) || len(words) <= 3 && isNumber(words[len(words)-1], 1, 3) {
		return true
	}
	return HasDigit(raw) && hasStreetType(raw)
}

func hasStreetType(raw string) bool {
	return slices.ContainsFunc(strings.Fields(text.Normalize(raw, text.Address)), isStreetType)
}

var (
	hasYear = compileLazily(`\b(1[89]|20)\d\d\b`)
	// isHexadecimal matches a MAC or IPv6 address.
	isHexadecimal = compileLazily(`^[[:xdigit:]:.-]{12,}$`)
	// isHanAddress matches a Chinese or Japanese address: an administrative area, and later a number.
	isHanAddress = compileLazily(`[市区區郡町村县縣].*\p{Nd}`)
)

var streetTypes = newWordSet(`st ave rd dr ln ct blvd pl cir ter pkwy hwy cres cl cct gdns way sq trl plz rue calle avenida rua via strasse`)

func isStreetType(word string) bool { return streetTypes[word] }

func endsWithStreetWord(raw string) bool {
	address := text.Normalize(raw, text.Address)
	space := strings.LastIndexByte(address, ' ')
	return space > 0 && isStreetType(address[space+1:])
}

// HasFullAddresses reports whether most values have a city as well as a street.
func (s *Sample) HasFullAddresses() bool {
	if s.hasFullAddresses != nil {
		return *s.hasFullAddresses
	}
	var p addressParser
	s.hasFullAddresses = new(s.Fraction(func(raw string) bool {
		p.parse(text.Normalize(raw, text.Address))
		return slices.Contains(p.parts, cityPart) && slices.Contains(p.parts, streetPart) &&
			(slices.Contains(p.parts, postcodePart) || strings.Contains(raw, ",") || text.HasHangul(raw) || slices.ContainsFunc(p.words, text.IsStreetWord))
	}) >= 0.5)
	return *s.hasFullAddresses
}

func normalizeAddress(n *Normalizer, raw string) []byte {
	address := n.normalizeAs(text.Address, raw)
	mayBeRomanized := n.Options.Has(Transliterate) && n.Options.Has(Romanize)
	if n.Part == "" && !mayBeRomanized && (ascii.IsASCII(raw) || !hasWordAfterNumber(view.String(address))) {
		return address
	}
	if n.address.split(view.String(address)); n.Part != "" {
		n.address.markParts(view.String(address))
	}
	n.spare = n.spare[:0]
	for i, word := range n.address.words {
		switch unit, isUnit := strings.CutSuffix(word, "호"); {
		case n.Part != "" && n.address.parts[i] != n.Part:
		case len(n.spare) > 0 && isSubnumber(n.address.words, i, mayBeRomanized): // Building 12-3 is not a part of building 12.
			n.spare = append(append(n.spare, subnumberSeparator...), word...)
		case mayBeRomanized && romanizedPlaceSuffixes[word]: // Teheran-ro is one word in Hangul.
			n.spare = append(n.spare, word...)
		case mayBeRomanized && strings.HasSuffix(word, "로"): // Its sound does not change across the hyphen, as it would in "teherallo".
			n.spare = append(AppendWord(n.spare, strings.TrimSuffix(word, "로")), "ro"...)
		case isUnit && isNumber(unit, 3, 5):
			n.spare = AppendWord(n.spare, unit)
		default:
			n.spare = AppendWord(n.spare, convertBuildingLetter(word))
		}
	}
	n.output, n.spare = n.spare, n.output
	return n.output
}

// hasWordAfterNumber reports whether any word follows the first number of address.
func hasWordAfterNumber(address string) bool {
	for i := range len(address) {
		if ascii.IsDigit(address[i]) {
			return strings.IndexByte(address[i:], ' ') >= 0
		}
	}
	return false
}

const subnumberSeparator = "."

var romanizedPlaceSuffixes = newWordSet(`ro daero gil beongil dong ri ga eup myeon`)

// isSubnumber reports whether words[i] is the second part of a Korean building or lot number. That
// follows the name of the road in Hangul, and precedes it in English.
func isSubnumber(words []string, i int, mayBeRomanized bool) bool {
	if i == 0 || !isNumber(words[i], 1, 2) || !isDigits(words[i-1]) {
		return false
	}
	return i >= 2 && endsWithAny(words[i-2], "로길동리가") || mayBeRomanized && i+2 < len(words) && romanizedPlaceSuffixes[words[i+2]]
}

// convertBuildingLetter returns "a" for the Korean building names 가, 가동 and A동, "b" for 나동, and so on, and any other word unchanged.
func convertBuildingLetter(word string) string {
	const syllables, letters = "가나다라마바사아", "abcdefgh"
	letter, isBuilding := strings.CutSuffix(word, "동")
	if len(letter) == len("가") && !ascii.IsDigit(letter[0]) && strings.Contains(syllables, letter) {
		return letters[strings.Index(syllables, letter)/len("가"):][:1]
	} else if isBuilding && len(letter) == 1 && isLatinLetter(letter[0]) {
		return letter
	}
	return word
}

// compareAddresses returns OtherNumber for two addresses on one street that both have a house or
// unit number that the other lacks. A number that only one of them has is no conflict.
func compareAddresses(c *Comparator, x, y Cell) Result {
	if c.locators != nil && c.locators[x.Value].isRoad != c.locators[y.Value].isRoad && c.locators[x.Value].end > 0 && c.locators[y.Value].end > 0 {
		return c.compareNotations(x, y)
	}
	if !MayBeSimilar(x.Signature, y.Signature) {
		return differentResult
	}
	a, b := c.getTexts(x, y)
	if !c.IsTokenized && computeNumberHash(a) == computeNumberHash(b) { // Most similar addresses differ only in a typo.
		return c.compareWordTexts(a, b)
	}
	onlyA, onlyB := c.findUnsharedWords(a, b)
	if areNumbersReordered(a, b, onlyA, onlyB) || isUnitOfOtherHouse(a, b) || isUnitOfOtherHouse(b, a) {
		return Result{OtherNumber, 0.6}
	}
	onlyA, onlyB = appendSurplusNumbers(onlyA, a, b), appendSurplusNumbers(onlyB, b, a)
	var buffers [4][64]byte
	numbersA, wordsA := partitionAddressWords(buffers[0][:0], buffers[1][:0], a, onlyA)
	numbersB, wordsB := partitionAddressWords(buffers[2][:0], buffers[3][:0], b, onlyB)
	edits, similarity := 0, float32(1)
	if len(wordsA) > 0 && len(wordsB) > 0 {
		edits, similarity = c.countEdits(view.String(wordsA), view.String(wordsB))
	}
	// The street is the same if one address has no words of its own, or if those of both are typos.
	switch isSameStreet := similarity >= 0.7 || edits == 1 && len(wordsA) > 2; {
	case isSameStreet && len(numbersA) > 0 && len(numbersB) > 0 && string(numbersA) != string(numbersB):
		return Result{OtherNumber, 0.6}
	case isSameStreet && c.IsTokenized && string(numbersA) == string(numbersB) && (len(wordsA) > 0) == (len(wordsB) > 0):
		return ResultOf(1 - float32(max(edits, 1))/float32(min(len(a), len(b))))
	}
	return c.compareWordTexts(a, b)
}

// isUnitOfOtherHouse reports whether the house number that starts house is only the unit number
// of flat, as in 6 Hill Avenue and Flat 6, 10 Hill Avenue. A range such as 10-12 or 1718-20 has no unit.
func isUnitOfOtherHouse(house, flat string) bool {
	number, street := text.CutFirstWord(house)
	unit, rest := text.CutFirstWord(flat)
	if number != unit || !isNumber(unit, 1, 2) {
		return false
	}
	building, rest := text.CutFirstWord(rest)
	name, _ := text.CutFirstWord(street)
	first, _ := strconv.Atoi(unit)
	last, err := strconv.Atoi(building)
	return err == nil && last != first+2 && !HasDigit(name) && name != "" && strings.HasPrefix(rest, name)
}

// computeNumberHash hashes the digits of address, and the letters that follow a digit or stand alone.
func computeNumberHash(address string) (hash uint64) {
	previous := byte(' ')
	for i := range len(address) {
		c := address[i]
		next := byte(' ')
		if i+1 < len(address) {
			next = address[i+1]
		}
		isIncluded := branchless.Int(ascii.IsDigit(c)) | branchless.Int(ascii.IsDigit(previous)) | branchless.Int(previous == ' ')&branchless.Int(next == ' ')
		hash, previous = hash+(hash*130+uint64(c))&-uint64(isIncluded), c
	}
	return hash
}

// appendSurplusNumbers appends each number that a has twice and b only once, as in unit 101 of building 101.
func appendSurplusNumbers(words []string, a, b string) []string {
	for rest := a; rest != ""; {
		var word string
		if word, rest = text.CutFirstWord(rest); ascii.IsDigit(word[0]) && ContainsWords(rest, word) && strings.Count(" "+b+" ", " "+word+" ") == 1 && !ContainsWords(b, word+" "+word) {
			words = append(words, word)
		}
	}
	return words
}

// partitionAddressWords concatenates the house and unit numbers among some words of address, and their other words except postcodes.
func partitionAddressWords(numbers, others []byte, address string, words []string) (_, _ []byte) {
	for _, word := range words {
		switch suffix := word[ascii.CountLeadingDigits(word):]; {
		case isNumber(word, 5, 6) && !strings.HasPrefix(address, word):
		case strings.HasPrefix(suffix, subnumberSeparator):
			numbers = append(numbers, word...)
		case len(suffix) < len(word) && len(suffix) > 2: // This is a numbered road, such as 12번길.
			numbers, others = append(numbers, word[:len(word)-len(suffix)]...), append(others, suffix...)
		case len(word) <= 6 && HasDigit(word) || len(word) == 1 && isLatinLetter(word[0]):
			numbers = append(numbers, strings.TrimLeft(word, "0")...)
		default:
			others = append(others, word...)
		}
	}
	return numbers, others
}

func isNumber(word string, minLength, maxLength int) bool {
	return minLength <= len(word) && len(word) <= maxLength && isDigits(word)
}
