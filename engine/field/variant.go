package field

import (
	"slices"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
)

const digits = "0123456789"

// A designator is the number or size in a word, with the letters before it: LX3200B is 3200 in the series LX.
type designator struct{ series, number string }

// areVariants reports whether a and b have different numbers or sizes among the same words,
// as Fund II and Fund III or two models of one product line do. One of them may have more words.
func (c *Comparator) areVariants(a, b string) bool {
	onlyA, onlyB := c.findUnsharedWords(a, b)
	if differInSymbols(onlyA, onlyB) || differInSymbols(onlyB, onlyA) || areNumbersReordered(a, b, onlyA, onlyB) || areDifferentQuantities(onlyA, onlyB) || areDifferentQuantities(onlyB, onlyA) {
		return true
	}
	x, y := c.parseDesignators(0, onlyA), c.parseDesignators(1, onlyB)
	if len(x) != len(y) || len(x) < len(onlyA) && len(y) < len(onlyB) {
		return false
	}
	differ := false
	for _, d := range x {
		if !slices.Contains(y, d) {
			if differ = true; !slices.ContainsFunc(y, d.isSameSeries) {
				return false
			}
		}
	}
	return differ
}

// differInSymbols reports whether one of words ends in a spelled-out symbol, and others has its stem
// with another symbol or none: C++ and C# are not C, but S21+ is "S21 Plus".
func differInSymbols(words, others []string) bool {
	trimSymbols := func(word string) string {
		return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(word, "plus"), "plus"), "sharp")
	}
	for _, word := range words {
		if stem := trimSymbols(word); stem != word && stem != "" && !slices.Contains(others, "plus") && !slices.Contains(others, "sharp") &&
			slices.ContainsFunc(others, func(other string) bool { return trimSymbols(other) == stem }) {
			return true
		}
	}
	return false
}

// areNumbersReordered reports whether a and b differ only in numbers, in a way that their sets of
// words do not show: unit 204 of building 201 and unit 201 of building 204.
func areNumbersReordered(a, b string, onlyA, onlyB []string) bool {
	if a == b || len(onlyA) > 0 && len(onlyB) > 0 {
		return false
	}
	for a != "" && b != "" {
		var x, y string
		x, a = text.CutFirstWord(a)
		y, b = text.CutFirstWord(b)
		if x != y && (!HasDigit(x) || !HasDigit(y) || strings.Trim(x, digits) != strings.Trim(y, digits)) {
			return false
		}
	}
	return a == b
}

// areDifferentQuantities distinguishes 1.5TB, which is normalized to two words, from 200GB but not from 1500GB.
func areDifferentQuantities(fractional, whole []string) bool {
	if len(fractional) != 2 || len(whole) != 1 || !isDigits(fractional[0]) {
		return false
	}
	getSignificand := func(quantity string) string {
		if unit := strings.TrimLeft(quantity, digits); unit != "" {
			return strings.Trim(strings.TrimSuffix(quantity, unit), "0")
		}
		return ""
	}
	other := getSignificand(whole[0])
	return other != "" && getSignificand(fractional[1]) != "" && getSignificand(fractional[0]+fractional[1]) != other
}

// isSameSeries distinguishes the next model from another seller's number for the same model.
func (d designator) isSameSeries(other designator) bool {
	return d.series == other.series && max(len(d.number)-len(other.number), len(other.number)-len(d.number)) <= 2
}

func (c *Comparator) parseDesignators(side int, words []string) []designator {
	c.designators[side] = c.designators[side][:0]
	for _, word := range words {
		if d := parseDesignator(word); d.number != "" {
			c.designators[side] = append(c.designators[side], d)
		}
	}
	return c.designators[side]
}

var romanNumerals = strings.Fields("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx")

func parseDesignator(word string) designator {
	switch word {
	case "xs", "s", "m", "l", "xl", "xxl", "xxxl":
		return designator{"size", word}
	case "small", "medium", "large":
		return designator{"size", word[:1]}
	}
	if first := ascii.IndexDigit(word); first >= 0 {
		last := ascii.LastIndexDigit(word)
		return designator{word[:first], word[last-len(strings.TrimLeft(word[first:last], "0")) : last+1]}
	}
	if strings.HasPrefix(word, "i") || strings.HasPrefix(word, "v") || strings.HasPrefix(word, "x") {
		if index := slices.Index(romanNumerals, word); index >= 0 {
			return designator{"", strconv.Itoa(index + 1)}
		}
	}
	return designator{}
}

// attributes are the size, the quantities and the numbers that a name states.
type attributes struct {
	units uint32 // This has a bit for each.
	// quantities is a Bloom filter of the pairs of a number and a unit.
	quantities uint64
	size       string // This is the clothing size that ends the name.
	// ordinal is the number that ends a short name, and ordinalSuffix has the letters after it, as in Gate 3 and 주차장 3호.
	ordinal, ordinalSuffix string
	// model is the first word with a digit, and tier is the word of tierWords that follows it, if any: 13 and Pro.
	model, tier string
}

var unitIndexes = newIndexOfSynonyms(`gb/go/tb mb ml/l g/kg mg oz lb/lbs cm in/inch w v mah pack/pk/개/개입 ct/count/정`)

// tierWords has the words that make another product of a model number, each with its English form.
var tierWords = func() map[string]string {
	words := map[string]string{}
	var n Normalizer
	for group := range strings.FieldsSeq(`pro/프로 lite/라이트 max/맥스 mini/미니 plus/플러스 ultra/울트라`) {
		english, korean, _ := strings.Cut(group, "/")
		words[english], words[string(n.narrow(korean))] = english, english
	}
	return words
}()

// newIndexOfSynonyms maps the raw and the compared form of each word to the index of its group. Slashes separate synonyms.
func newIndexOfSynonyms(groups string) map[string]int {
	indexes := map[string]int{}
	var n Normalizer
	for index, group := range strings.Fields(groups) {
		for word := range strings.SplitSeq(group, "/") {
			indexes[word], indexes[string(n.narrow(word))] = index, index
		}
	}
	return indexes
}

func parseAttributes(name string) (found attributes) {
	const maxOrdinalWords, maxOrdinalDigits = 4, 2
	if end := ascii.LastIndexDigit(name) + 1; end > 0 && strings.Count(name, " ") < maxOrdinalWords && !strings.Contains(name[end:], " ") {
		if start := len(strings.TrimRight(name[:end], digits)); start > 0 && end-start <= maxOrdinalDigits {
			found.ordinal, found.ordinalSuffix = strings.TrimLeft(name[start:end], "0"), name[end:]
		}
	}
	var previous string
	for name != "" {
		var word string
		word, name = text.CutFirstWord(name)
		unit := word[ascii.CountLeadingDigits(word):]
		number := word[:len(word)-len(unit)]
		if number == "" && isDigits(previous) {
			number = previous
		}
		index, isUnit := 0, false
		if number != "" {
			index, isUnit = unitIndexes[unit]
		}
		if isUnit {
			value, _ := strconv.Atoi(number)
			if value%1000 == 0 || value%1024 == 0 { // 1000 GB is 1 TB.
				value /= 1000
			}
			found.units, found.quantities = found.units|1<<index, found.quantities|1<<((uint(value)+7*uint(index))%61)
		} else if name == "" && parseDesignator(word).series == "size" {
			found.size = parseDesignator(word).number
		}
		if found.model == "" && HasDigit(word) {
			if found.model = word; name != "" {
				next, _ := text.CutFirstWord(name)
				found.tier = tierWords[next]
			}
		}
		previous = word
	}
	return found
}

// conflictsWith reports whether both names state different sizes or ordinals, are two tiers of one model, or have the same units and neither has all the other's quantities.
func (a attributes) conflictsWith(b attributes) bool {
	return a.size != "" && b.size != "" && a.size != b.size ||
		a.ordinal != "" && b.ordinal != "" && a.ordinal != b.ordinal && a.ordinalSuffix == b.ordinalSuffix || a.model == b.model && a.tier != b.tier ||
		a.units == b.units && a.quantities&^b.quantities != 0 && b.quantities&^a.quantities != 0
}
