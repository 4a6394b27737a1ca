package compare

import (
	"kinjoin/engine/ascii"
	"kinjoin/engine/field"
	"kinjoin/engine/hashtable"
	"kinjoin/engine/model/table"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// maxSeriesLength is the most letters before the number of a model, as in LK660.
const maxSeriesLength = 4

// A codeJoiner finds the model numbers and quantities that are written as two words, such as LK-660 and 12 FR, so that they can be one token.
type codeJoiner struct {
	// codes has the hashes of the words of the table that are a series and a number, or a number and a unit.
	codes *hashtable.Map[bool]
	// balances has, for each short word, how often a long number follows it minus a multiple of how often none does.
	balances map[string]int
}

func newCodeJoiner(t *table.Table) *codeJoiner {
	const minSeriesLength, minDigitCount, otherUseCost = 2, 3, 4
	j := &codeJoiner{hashtable.NewMap[bool](0), map[string]int{}}
	for _, f := range t.Fields {
		for value := 0; value < f.Values.Len() && f.Type == field.Text && f.Scope == field.ScopeName; value++ {
			for word, rest := text.CutFirstWord(f.Values.At(value)); word != ""; word, rest = text.CutFirstWord(rest) {
				switch digit := ascii.IndexDigit(word[:min(len(word), maxSeriesLength+1)]); {
				case digit > 0, digit == 0 && isUnit(word[ascii.CountLeadingDigits(word):]):
					isCode, _ := j.codes.GetOrInsert(hashWord(word))
					*isCode = true
				case digit == 0 || len(word) < minSeriesLength || len(word) >= maxSeriesLength:
				case ascii.CountLeadingDigits(rest) >= minDigitCount:
					j.balances[word]++
				default:
					j.balances[word] -= otherUseCost
				}
			}
		}
	}
	return j
}

// isUnit reports whether word has the length of a unit's symbol. One letter is too often a word of its own, as in 4 x 6.
func isUnit(word string) bool {
	return 2 <= len(word) && len(word) <= 3 && !field.HasDigit(word)
}

// appendCode appends word and the first word of rest, and returns what remains of rest, if the table has that code in
// one word elsewhere or word nearly always precedes a number. Otherwise, or if j is nil, it appends nothing.
func (j *codeJoiner) appendCode(dst []byte, word, rest string) (code []byte, afterCode string) {
	if j == nil || len(word) > maxSeriesLength || rest == "" || ascii.IsDigit(rest[0]) == field.HasDigit(word) {
		return dst, rest
	}
	next, afterCode := text.CutFirstWord(rest)
	if !ascii.IsDigit(rest[0]) && (ascii.CountLeadingDigits(word) < len(word) || !isUnit(next)) {
		return dst, rest
	}
	code = append(append(dst, word...), next...)
	if !j.codes.Get(hashWord(view.String(code[len(dst):]))) && j.balances[word] <= 0 {
		return dst, rest
	}
	return code, afterCode
}
