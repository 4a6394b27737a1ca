package compare

import (
	"kinjoin/engine/ascii"
	"kinjoin/engine/field"
	"kinjoin/engine/model/table"
	"kinjoin/engine/text"
)

// findCompounds returns the words of the names of t that other names write as two, each with the length of its first part.
// Spaces are optional in a Korean name, so 고기만두 must have the tokens of 고기 만두. Words in Latin letters stay whole.
func findCompounds(t *table.Table) map[string]int {
	forEachWord := func(visit func(word, next string)) {
		for _, f := range t.Fields {
			for value := 0; value < f.Values.Len() && f.Type == field.Text && f.Scope == field.ScopeName; value++ {
				for word, rest := text.CutFirstWord(f.Values.At(value)); word != ""; {
					next, afterNext := text.CutFirstWord(rest)
					if isInOtherScript(word) {
						visit(word, next)
					}
					word, rest = next, afterNext
				}
			}
		}
	}
	// Each word has the number of names that have it, and isLeading marks those that some name continues after a space.
	counts, isLeading := map[string]int{}, map[string]bool{}
	forEachWord(func(word, next string) {
		if counts[word]++; next != "" && isInOtherScript(next) {
			isLeading[word] = true
		}
	})
	if len(counts) == 0 {
		return nil
	}
	compounds := map[string]int{}
	var joined []byte
	forEachWord(func(word, next string) {
		if next == "" || !isInOtherScript(next) {
			return
		}
		joined = append(append(joined[:0], word...), next...)
		if counts[string(joined)] > 0 && len(word) > compounds[string(joined)] {
			compounds[string(joined)] = len(word)
		}
	})
	// A longer word splits into frequent words, even if no name has all of them with spaces. compounds has 0 for a word that does not.
	const minCount, minFirstLength, maxLength = 3, 4, 64
	var split func(word string) bool
	split = func(word string) bool {
		length, isKnown := compounds[word]
		for end := len(word) - 1; !isKnown && length == 0 && end >= minFirstLength; end-- {
			if first, rest := word[:end], word[end:]; counts[first] >= minCount && isLeading[first] && (split(rest) || counts[rest] >= minCount && len(rest) >= minFirstLength) {
				length = end
			}
		}
		compounds[word] = length
		return length > 0
	}
	for word := range counts {
		if len(word) <= maxLength {
			split(word)
		}
	}
	return compounds
}

// isInOtherScript reports whether a normalized word starts with neither a Latin letter nor a digit.
func isInOtherScript(word string) bool {
	return !ascii.IsDigit(word[0]) && (word[0] < 'a' || word[0] > 'z')
}
