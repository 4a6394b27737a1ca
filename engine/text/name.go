package text

import (
	"strings"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/view"
)

var (
	titles = parseSynonyms(`mr mister mrs ms miss mx dr doctor prof professor sir dame lord lady rev reverend hon capt
		col lt sgt herr frau mme mlle sra srta dra dott dottssa rabbi pastor`)
	// A generational suffix distinguishes a father from his son, so it is kept.
	generationalSuffixes = parseSynonyms(`jr/jnr/junior sr/snr/senior ii/2nd iii/3rd iv/4th`)

	koreanHonorifics = parseSynonyms(`고객님 회원님 선생님 사장님 대표님 교수님 박사님 이사님 부장님 차장님 과장님 팀장님 대리님
		귀하 선생 사장 대표 교수 박사 부장 차장 과장 팀장 대리 님 씨`)
)

// appendName appends the person name s without titles and with the given name first: "Reyes, Ana"
// becomes "ana reyes".
func appendName(dst []byte, s string) []byte {
	// Most names are ASCII words without punctuation, a title or a suffix, and only need folding.
	if hasOnlyLettersAndSpaces(s) {
		folded, words := foldText(dst, s)
		first, _ := CutFirstWord(words)
		if _, last := cutLastWord(words); !IsTitle(first) && len(last) > 1 && !degrees.has(last) && !credentials.has(last) && !generationalSuffixes.has(last) {
			return folded
		}
		dst = folded[:len(dst)]
	} else if hasOnlySyllables(s) {
		return append(dst, trimHonorific(s)...)
	}
	return appendNameByRules(dst, s)
}

func hasOnlyLettersAndSpaces(s string) bool {
	for i := range len(s) {
		if !ascii.IsLetter(s[i]) && s[i] != ' ' {
			return false
		}
	}
	return true
}

func hasOnlySyllables(s string) bool {
	for startsWithSyllable(s) {
		s = s[syllableBytes:]
	}
	return s == ""
}

func appendNameByRules(dst []byte, s string) []byte {
	start := len(dst)
	dst, given, family := splitName(dst, TrimCredentials(s))
	if given = trimTitles(given); family != "" && IsTitle(given) {
		given = ""
	}
	given, generation := cutSuffixes(given)
	family, familyGeneration := cutSuffixes(trimTitles(family))
	from := len(dst)
	for _, words := range [...]string{trimHonorific(given), family, generation, familyGeneration} {
		for words != "" {
			var word string
			word, words = CutFirstWord(words)
			if first, _ := utf8.DecodeRuneInString(word); isKana(first) { // Only the space separates the two names in kana.
				dst = appendWord(dst, word)
			} else {
				dst = appendWordJoiningCJK(dst, from, word)
			}
		}
	}
	return moveResult(dst, start, from)
}

// trimTitles removes leading titles from words. The last word always remains, because a title such
// as Lord can be a surname.
func trimTitles(words string) string {
	for {
		title, rest := CutFirstWord(words)
		if rest == "" || !IsTitle(title) {
			return words
		}
		words = rest
		if second, found := strings.CutPrefix(rest, "and "); found { // Mr and Mrs
			words = second
		}
	}
}

// splitName folds s. If s has the form "family, given", it returns the two parts; otherwise given
// is the whole name.
func splitName(dst []byte, s string) (_ []byte, given, family string) {
	if before, after, found := strings.Cut(s, ","); found && !strings.ContainsFunc(ToNFC(before), isCJK) {
		dst, family = foldWords(dst, before, false)
		second, others, _ := strings.Cut(after, ",")
		dst, second = foldWords(dst, second, true)
		dst, others = foldWords(dst, others, true)
		switch {
		case hasOnlySuffixes(second) && hasOnlySuffixes(others) && !areInitials(after, before): // Luis Reyes, Jr.
			start := len(dst)
			dst = append(appendWord(appendWord(dst, family), second), others...)
			dst, given = foldText(dst, view.String(dst[start:]))
			return dst, given, ""
		case hasOnlySuffixes(others):
			dst, given = foldWords(dst, after, false)
			return dst, given, family
		}
	}
	dst, given = foldWords(dst, s, false)
	return dst, given, ""
}

func hasOnlySuffixes(words string) bool {
	for words = strings.ReplaceAll(words, "ph d", "phd"); words != ""; {
		var word string
		if word, words = CutFirstWord(words); !degrees.has(word) && !credentials.has(word) && !generationalSuffixes.has(word) {
			return false
		}
	}
	return true
}

// cutSuffixes removes degrees and a generational suffix from the end of words, and returns the
// latter separately.
func cutSuffixes(words string) (name, generation string) {
	for {
		words = strings.TrimSuffix(words, " ph d")
		rest, word := cutLastWord(words)
		switch {
		case rest != "" && generation == "" && generationalSuffixes.has(word):
			generation = generationalSuffixes.get(word)
		case rest == "" || !degrees.has(word) && (len(word) > maxCredentialLength || !credentials.has(word) || !strings.Contains(rest, " ")):
			return words, generation
		}
		words = rest
	}
}

// trimHonorific removes a Korean honorific from the end of words if a full name remains: 꽃님 is a
// given name.
func trimHonorific(words string) string {
	if last, _ := utf8.DecodeLastRuneInString(words); !IsSyllable(last) {
		return words
	}
	for length := min(len(words)/syllableBytes*syllableBytes, len("고객님")); length > 0; length -= syllableBytes {
		if name, honorific := words[:len(words)-length], words[len(words)-length:]; koreanHonorifics.has(honorific) {
			syllableCount := utf8.RuneCountInString(name) - strings.Count(name, " ")
			standsAlone := strings.HasSuffix(name, " ") || honorific != "님"
			if syllableCount >= 3 || syllableCount == 2 && standsAlone {
				return strings.TrimSuffix(name, " ")
			}
			break
		}
	}
	return words
}

// IsTitle reports whether the normalized word is a title, such as "dr".
func IsTitle(word string) bool { return titles.has(word) }
