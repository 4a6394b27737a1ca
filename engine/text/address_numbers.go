package text

import (
	"slices"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
)

// separateFractions inserts a space before a vulgar fraction, which NFKC would join to the number before it: 18½ is not 181/2.
func separateFractions(s string) string {
	if strings.IndexByte(s, "½"[0]) < 0 && strings.IndexByte(s, "⅓"[0]) < 0 {
		return s
	}
	if i := strings.IndexFunc(s, func(r rune) bool { return '¼' <= r && r <= '¾' || '⅐' <= r && r <= '⅞' }); i > 0 {
		return s[:i] + " " + s[i:]
	}
	return s
}

// getOrdinalSuffix returns the suffix that makes the digits of number an English ordinal.
func getOrdinalSuffix(number string) string {
	if last := number[len(number)-1]; '1' <= last && last <= '3' && (len(number) == 1 || number[len(number)-2] != '1') {
		return [...]string{"st", "nd", "rd"}[last-'1']
	}
	return "th"
}

// namesStreet reports whether the number between the normalized words before and the folded words
// after is the name of a street, as in E 84 St, rather than a house number, as in 84 St Johns Rd.
func namesStreet(before, after string) bool {
	streetType, rest := CutFirstWord(after)
	if !isNumberedStreetType(streetType) {
		return false
	}
	before, previous := cutLastWord(strings.TrimSuffix(before, " "))
	if next, _ := CutFirstWord(rest); next == "" || isDirection(previous) || isDirection(addressAbbreviations.get(next)) {
		return true
	}
	// The number follows the house number, and no other street follows it.
	if before != "" || previous == "" || !hasOnlyDigits(previous) {
		return false
	}
	for rest != "" {
		var word string
		if word, rest = CutFirstWord(rest); isNumberedStreetType(word) {
			return false
		}
	}
	return true
}

func isNumberedStreetType(word string) bool {
	switch addressAbbreviations.get(word) {
	case "st", "ave", "rd", "pl", "ter", "ct", "dr", "ln", "blvd":
		return true
	}
	return false
}

func isDirection(word string) bool {
	return word != "" && len(word) <= len("nw") && strings.Trim(word, "nsew") == ""
}

var tensWords = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")

// parseCompoundOrdinal converts an ordinal of several words, such as "forty second" or "one hundred
// and tenth", to digits. It starts with word, which rest follows. ordinal is empty if there is none.
func parseCompoundOrdinal(word, rest string) (ordinal, after string) {
	if word != "one" && !strings.HasSuffix(word, "ty") {
		return "", ""
	}
	number := 0
	if word == "one" {
		if word, rest = CutFirstWord(rest); word == "hundredth" {
			return "100th", rest
		} else if word != "hundred" {
			return "", ""
		}
		number = 100
		word, rest = CutFirstWord(strings.TrimPrefix(rest, "and "))
	}
	limit := 100
	if index := slices.Index(tensWords, word); index >= 0 {
		number, limit = number+10*(index+2), 10
		word, rest = CutFirstWord(rest)
	}
	last := addressAbbreviations.get(word)
	units, err := strconv.Atoi(last[:ascii.CountLeadingDigits(last)])
	if err != nil || number == 0 || units >= limit || last == word {
		return "", ""
	}
	digits := strconv.Itoa(number + units)
	return digits + getOrdinalSuffix(digits), rest
}
