package compare

import (
	"slices"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/model/table"
	"kinjoin/engine/text"
)

const (
	// Numbers and codes are read from fields whose mean number of words is in this range.
	// A shorter value is compared whole, and a longer one has many irrelevant numbers.
	minDetailWords, maxDetailWords = 2.2, 20
	maxDetailCount                 = 24
	minCodeLength                  = 4
	minModelNumberLength           = 7 // A shorter code may be a quantity, such as 128gb.
	minSubstringDigits             = 2 // A number this long is shared if it occurs inside another, as 95 does in 1995.
)

// details are the numbers and codes in a record's text, which distinguish it from its variants.
type details struct {
	record        int32
	numbers       []string // These are the distinct runs of digits.
	codes         []string // These are the words with both letters and digits.
	maxCodeLength int
	texts         []string
}

// load makes d the details of record.
func (d *details) load(t *table.Table, record int32) {
	if record == d.record {
		return
	}
	*d = details{record: record, numbers: d.numbers[:0], codes: d.codes[:0], texts: d.texts[:0]}
	for f, cell := range t.Record(record) {
		if cell.Value == 0 {
			continue
		}
		value, current := t.Text(f, cell), &t.Fields[f]
		d.texts = append(d.texts, value)
		for value != "" && !current.IsUnpaired && current.MeanWords >= minDetailWords && current.MeanWords <= maxDetailWords {
			var word string
			word, value = text.CutFirstWord(value)
			d.addWord(word)
		}
	}
}

func (d *details) addWord(word string) {
	digitCount := 0
	for i := 0; i < len(word); i++ {
		start := i
		for i < len(word) && ascii.IsDigit(word[i]) {
			i++
		}
		if digitCount += i - start; i > start && len(d.numbers) < maxDetailCount && !slices.Contains(d.numbers, word[start:i]) {
			d.numbers = append(d.numbers, word[start:i])
		}
	}
	if 0 < digitCount && digitCount < len(word) && len(word) >= minCodeLength && len(d.codes) < maxDetailCount && isAlphanumeric(word) {
		d.codes, d.maxCodeLength = append(d.codes, word), max(d.maxCodeLength, len(word))
	}
}

// isAlphanumeric is false for a normalized word with letters of another script, such as 2025년도.
func isAlphanumeric(word string) bool {
	for i := range len(word) {
		if isInOtherScript(word[i:]) {
			return false
		}
	}
	return true
}

// measureConflict returns the fraction of the numbers of d that other lacks.
func (d *details) measureConflict(other *details) float32 {
	lacking := 0
	for _, number := range d.numbers {
		if !slices.Contains(other.numbers, number) && (len(number) < minSubstringDigits || !other.contains(number)) {
			lacking++
		}
	}
	return float32(lacking) / float32(max(len(d.numbers), 1))
}

// contains searches all the text for part, except inside a value that is one number other than a year: the price 12000 does not contain 200.
func (d *details) contains(part string) bool {
	return slices.ContainsFunc(d.texts, func(text string) bool {
		return strings.Contains(text, part) && (strings.ContainsFunc(text, isNonNumeric) || text == part || len(text) == len("1995") && text[2:] == part)
	})
}

func isNonNumeric(r rune) bool { return (r < '0' || r > '9') && r != '.' }

// measureSharedCode returns the length of the longest code of d that other contains, divided by the length of its longest code.
func (d *details) measureSharedCode(other *details) float32 {
	longest := 0
	for _, code := range d.codes {
		if len(code) > longest && other.contains(code) {
			longest = len(code)
		}
	}
	return float32(longest) / float32(max(d.maxCodeLength, 1))
}

// isSameSeries reports whether the longest codes of d and other are model numbers that start alike, as LMV1680SS and LMV1680BK do.
func (d *details) isSameSeries(other *details) bool {
	const seriesLength = 4
	getSeries := func(d *details) string {
		return d.codes[slices.IndexFunc(d.codes, func(code string) bool { return len(code) == d.maxCodeLength })][:seriesLength]
	}
	return min(d.maxCodeLength, other.maxCodeLength) >= minModelNumberLength && getSeries(d) == getSeries(other)
}
