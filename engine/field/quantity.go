package field

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// unitSymbols maps the spellings of the units that are no other words to their symbols.
var unitSymbols = func() map[string]string {
	symbols := map[string]string{}
	for group := range strings.FieldsSeq(`mm cm ml mg mcg kg g/gram/grams oz/ounce/ounces lb/lbs mb gb tb mah ghz mhz`) {
		symbol, _, _ := strings.Cut(group, "/")
		for spelling := range strings.SplitSeq(group, "/") {
			symbols[spelling] = symbol
		}
	}
	return symbols
}()

// A conversion replaces a metric unit with one that is a power of ten smaller.
type conversion struct {
	from, to string
	exponent int
	// maxWhole is the largest whole number that is converted. A larger one may be a model, as in 200L.
	maxWhole int
}

var conversions = []conversion{{"l", "ml", 3, 20}, {"ℓ", "ml", 3, 20}, {"리터", "ml", 3, 20}, {"㎏", "g", 3, 100}, {"cl", "ml", 1, 500}, {"kg", "g", 3, 100}, {"g", "mg", 3, 0}, {"mg", "mcg", 3, 0}}

// convertUnits rewrites the quantities of raw in their smaller units, so that 0.75 L and 75cl are
// both 750ml, and 6.25 mg does not contain 25 mg. The result is valid until the next call.
func (n *Normalizer) convertUnits(raw string) string {
	skipDigits := func(i int) int { return i + ascii.CountLeadingDigits(raw[i:]) }
	n.converted = n.converted[:0]
	copied := 0
	for start := 0; start < len(raw); start++ {
		if !ascii.IsDigit(raw[start]) || start > 0 && raw[start-1] < utf8.RuneSelf && !strings.Contains(" (x", raw[start-1:start]) {
			continue
		}
		point := skipDigits(start)
		end, fraction := point, ""
		if point+1 < len(raw) && ascii.IsDigit(raw[point+1]) && (raw[point] == '.' || raw[point] == ',' && skipDigits(point+1)-point <= len(",75")) {
			end = skipDigits(point + 1)
			fraction = strings.TrimRight(raw[point+1:end], "0")
		}
		rest := strings.TrimPrefix(raw[end:], " ")
		for _, c := range conversions {
			if len(rest) < len(c.from) || rest[0]|0x20 != c.from[0]|0x20 || !strings.EqualFold(rest[:len(c.from)], c.from) || len(fraction) > c.exponent ||
				len(rest) > len(c.from) && (ascii.IsLetter(rest[len(c.from)]) || ascii.IsDigit(rest[len(c.from)])) {
				continue
			}
			if whole, err := strconv.Atoi(raw[start:point]); err == nil && whole > 0 && whole <= c.maxWhole || fraction != "" {
				amount := strings.TrimLeft(raw[start:point]+fraction+"000"[:c.exponent-len(fraction)], "0")
				n.converted = append(append(append(n.converted, raw[copied:start]...), amount...), c.to...)
				copied = len(raw) - len(rest) + len(c.from)
			}
			break
		}
		start = max(end, copied) - 1
	}
	if copied == 0 {
		return raw
	}
	n.converted = append(n.converted, raw[copied:]...)
	return view.String(n.converted)
}

// normalizeQuantities writes each quantity in the normalized text of n.output as one word, so that
// "25 MM x 75 MM" and "25x75mm" both become "25mm x 75mm". It returns n.output.
func (n *Normalizer) normalizeQuantities() []byte {
	rest := view.String(n.output)
	if !HasDigit(rest) {
		return n.output
	}
	n.spare = n.spare[:0]
	for rest != "" {
		var word, unit string
		if word, rest = text.CutFirstWord(rest); ascii.IsDigit(word[0]) {
			end := len(word)
			for !ascii.IsDigit(word[end-1]) {
				end--
			}
			if end < len(word) {
				if unit = unitSymbols[word[end:]]; unit != "" {
					word = word[:end]
				}
			} else if next, afterNext := text.CutFirstWord(rest); unitSymbols[next] != "" {
				unit, rest = unitSymbols[next], afterNext
			}
		}
		for {
			dimension, others, found := strings.Cut(word, "x")
			if !found || !isDigits(strings.TrimPrefix(dimension, "m")) || others == "" || !ascii.IsDigit(others[0]) { // M6 is a thread.
				break
			}
			if n.spare = AppendWord(n.spare, dimension); (unit == "mm" || unit == "cm") && dimension[0] != 'm' {
				n.spare = append(n.spare, unit...)
			}
			n.spare, word = AppendWord(n.spare, "x"), others
		}
		n.spare = append(AppendWord(n.spare, word), unit...)
	}
	n.output, n.spare = n.spare, n.output
	return n.output
}
