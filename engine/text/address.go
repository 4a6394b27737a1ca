package text

import (
	"strings"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

var (
	addressAbbreviations = parseSynonyms(`st/street/str/saint ave/avenue/av/avn rd/road dr/drive/drv ln/lane ct/court/crt blvd/boulevard/boul
		pl/place cir/circle ter/terrace/terr/tce trl/trail pkwy/parkway/pky hwy/highway expy/expressway fwy/freeway
		tpke/turnpike sq/square plz/plaza cres/crescent cl/close cct/circuit gdns/gardens grv/grove pde/parade aly/alley
		way/wy xing/crossing jct/junction rte/route hts/heights mt/mount mtn/mountain ft/fort pt/point ctr/center/centre
		bldg/building fl/floor/flr rm/room dept/department
		n/north s/south e/east w/west ne/northeast nw/northwest se/southeast sw/southwest
		1st/first 2nd/second 3rd/third 4th/fourth 5th/fifth 6th/sixth 7th/seventh 8th/eighth 9th/ninth 10th/tenth
		11th/eleventh 12th/twelfth 13th/thirteenth 14th/fourteenth 15th/fifteenth 16th/sixteenth 17th/seventeenth 18th/eighteenth
		19th/nineteenth 20th/twentieth 30th/thirtieth 40th/fortieth 50th/fiftieth 60th/sixtieth 70th/seventieth 80th/eightieth
		90th/ninetieth 100th/hundredth`)
	addressPhrases = parseSynonyms(`ne/north_east nw/north_west se/south_east sw/south_west po/post_office/p_o`)

	// unitDesignators are equivalent to "#" and are removed.
	unitDesignators = parseSynonyms(`apt apartment unit suite ste flat no number`)

	states = parseSynonyms(`al/alabama ak/alaska az/arizona ar/arkansas ca/california co/colorado ct/connecticut de/delaware
		fl/florida ga/georgia hi/hawaii id/idaho il/illinois in/indiana ia/iowa ks/kansas ky/kentucky la/louisiana me/maine
		md/maryland ma/massachusetts mi/michigan mn/minnesota ms/mississippi mo/missouri mt/montana ne/nebraska nv/nevada
		nh/new_hampshire nj/new_jersey nm/new_mexico ny/new_york nc/north_carolina nd/north_dakota oh/ohio ok/oklahoma
		or/oregon pa/pennsylvania ri/rhode_island sc/south_carolina sd/south_dakota tn/tennessee tx/texas ut/utah vt/vermont
		va/virginia wa/washington wv/west_virginia wi/wisconsin wy/wyoming`)
)

// appendAddress appends the address s with the canonical spelling of each common word and Korean
// region.
func appendAddress(dst []byte, s string) []byte {
	start := len(dst)
	dst, words := foldWords(dst, separateFractions(s), true)
	from := len(dst)
	words, state, zip := cutState(words, s)
	korean := koreanAddressWriter{from: from}
	for words != "" {
		word, rest := CutFirstWord(words)
		switch {
		case ascii.IsDigit(word[0]) && hasOnlyDigits(word):
			dst = append(dst, word...)
			if namesStreet(view.String(dst[from:len(dst)-len(word)]), rest) {
				dst = append(dst, getOrdinalSuffix(word)...)
			}
			dst, korean.isAfterLabel = append(dst, ' '), false
		case word[0] >= utf8.RuneSelf || !ascii.IsASCII(word):
			dst = korean.appendWord(dst, word, rest)
		default:
			if word, rest = normalizeAddressWord(words, word, rest); word != "" && word[0] >= utf8.RuneSelf {
				dst, rest, korean.hasRegion = appendWord(dst, word), trimRegionDesignator(rest), true
			} else if word != "" {
				dst = appendWord(dst, word)
			}
		}
		words = rest
	}
	if korean.hasRegion {
		dst = renameDistricts(dst, from)
	}
	if state != "" {
		dst = append(appendWord(dst, state), zip...)
	}
	return moveResult(dst, start, from)
}

// normalizeAddressWord returns the canonical spelling of word, or of the two-word phrase that it
// starts, and the remaining words. word and rest are the result of CutFirstWord(words).
func normalizeAddressWord(words, word, rest string) (canonical, after string) {
	if ascii.IsDigit(word[0]) {
		return word, rest
	}
	next, afterNext := CutFirstWord(rest)
	if next != "" {
		if ordinal, after := parseCompoundOrdinal(word, rest); ordinal != "" {
			return ordinal, after
		}
		phrase := words[:len(word)+1+len(next)]
		if canonical = addressPhrases.get(phrase); canonical == "" {
			canonical = koreanRegions().get(phrase)
		}
		if canonical != "" {
			return canonical, afterNext
		}
		if (len(next) == 1 || ascii.IsDigit(next[0]) || ascii.IsDigit(next[1])) && unitDesignators.has(word) {
			return "", rest
		}
	}
	if canonical = addressAbbreviations.get(word); canonical == "" {
		canonical = koreanRegions().get(word)
	}
	if canonical == "" {
		return word, rest
	}
	return canonical, rest
}

// cutState splits a US state and ZIP code from the end of words, the folded form of original.
// Streets and towns have the same names as states, so a state must precede a ZIP code or follow a
// comma.
func cutState(words, original string) (before, state, zip string) {
	if startsWithSyllable(words) {
		return words, "", ""
	}
	rest, last := cutLastWord(words)
	if len(last) == 4 && ascii.CountLeadingDigits(last) == 4 { // ZIP+4
		rest, last = cutLastWord(rest)
	}
	if rest != "" && len(last) == 5 && ascii.CountLeadingDigits(last) == 5 {
		zip = words[len(rest)+1:]
	} else {
		rest = words
	}
	comma := strings.LastIndexByte(original, ',')
	if zip == "" && comma < 0 {
		return words, "", ""
	}
	withoutLastWord, _ := cutLastWord(rest)
	withoutLastTwoWords, _ := cutLastWord(withoutLastWord)
	for _, before := range [...]string{withoutLastTwoWords, withoutLastWord} {
		if before == "" {
			continue
		}
		name := rest[len(before)+1:]
		if zip != "" || strings.EqualFold(strings.TrimSpace(original[comma+1:]), name) {
			if state = states.get(name); state != "" {
				return before, state, zip
			}
		}
	}
	return words, "", ""
}
