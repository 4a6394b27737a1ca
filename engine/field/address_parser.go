package field

import (
	"slices"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
)

// addressParser assigns each word of a normalized address to the street, the city or the postcode, so
// that a typo in one part leaves the others equal. The assignment must be consistent rather than correct.
type addressParser struct {
	words []string
	parts []string // The name of each word's part, or "" for a word to discard.
}

func (p *addressParser) parse(address string) {
	p.split(address)
	p.markParts(address)
}

// split sets the words of address, and assigns all of them to the street.
func (p *addressParser) split(address string) {
	p.words, p.parts = p.words[:0], p.parts[:0]
	for rest := address; rest != ""; {
		var word string
		word, rest = text.CutFirstWord(rest)
		p.words, p.parts = append(p.words, word), append(p.parts, streetPart)
	}
}

func (p *addressParser) markParts(address string) {
	if text.HasHangul(address) {
		p.markKoreanParts()
	} else if len(p.words) > 2 {
		p.markCity(p.markPostcode())
	}
}

func (p *addressParser) markKoreanParts() {
	for i, word := range p.words {
		if isNumber(word, 5, 5) {
			p.parts[i] = postcodePart
		} else if !HasDigit(word) && (endsWithAny(word, "시군구읍면") || text.IsKoreanRegion(word)) {
			p.parts[i] = cityPart
		}
	}
}

// markPostcode returns the number of words before a postcode that ends the address.
func (p *addressParser) markPostcode() (end int) {
	end = len(p.words)
	previous, last := p.words[end-2], p.words[end-1]
	switch {
	case isNumber(previous, 5, 5) && isNumber(last, 4, 4): // Most writers omit the second half of a ZIP+4.
		p.parts[end-2], p.parts[end-1] = postcodePart, ""
		return end - 2
	case isNumber(last, 4, 6):
		p.parts[end-1] = postcodePart
		return end - 1
	case len(last) == len("7ap") && ascii.IsDigit(last[0]) && !ascii.IsDigit(last[1]) && HasDigit(previous) && !ascii.IsDigit(previous[0]):
		p.parts[end-2], p.parts[end-1] = postcodePart, postcodePart
		return end - 2
	}
	if index := slices.IndexFunc(p.words[2:], func(word string) bool { return isNumber(word, 5, 5) }); index >= 0 {
		p.parts[2+index] = postcodePart // Much of Europe writes the postcode before the city.
	}
	return end
}

// markCity marks the words before end that follow the street's last number or street word, or else the last word.
func (p *addressParser) markCity(end int) {
	endsStreet := func(word string) bool { return HasDigit(word) || text.IsStreetWord(word) }
	last := end
	if end > 4 && !endsStreet(p.words[end-2]) && slices.ContainsFunc(p.words[2:end-2], endsStreet) && !HasDigit(p.words[end-1]) {
		last-- // The last word may be a state such as CT.
	}
	start := max(end-1, 2)
	for i := 1; i < last; i++ {
		if endsStreet(p.words[i]) && (i > 1 || HasDigit(p.words[i])) {
			start = i + 1
		}
	}
	for i := start; i < end; i++ {
		p.parts[i] = cityPart
	}
}
