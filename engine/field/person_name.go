package field

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// The names of the parts of a person's name.
const (
	givenPart  = "given"
	familyPart = "family"
	titlePart  = "title"
)

// PersonName is a person's given and family names in one column.
var PersonName = &Type{
	Name: "person_name", Scope: ScopeName, HasWords: true, hasFreeSpelling: true,
	headerTerms: `fullname personname patientname studentname employeename membername 성명 성함 姓名 氏名
		nombrecompleto nomecompleto nomcomplet namalengkap adsoyad hoten hovaten фио الاسمالكامل`,
	detect:    detectPersonName,
	accepts:   isAlphabetic,
	normalize: normalizePersonName,
	compare:   comparePersonNames,
	levels:    wordLevels,
	parts:     []Part{{givenPart, GivenName}, {familyPart, FamilyName}},
}

// nameStatistics has the fractions of a sample that look like each kind of personal name.
type nameStatistics struct {
	// These are the fractions whose first, second or last word is a listed given name.
	firstIsGiven, secondIsGiven, lastIsGiven float64
	lastIsFamily                             float64 // The last word is a listed family name.
	eastAsian                                float64 // The value is a Korean or Chinese full name.
	multiword                                float64
}

// The lists hold at least this fraction of the names in a column of that type.
const listedNameFraction = 0.18

// areFullNames reports whether the values have both parts of a name, whatever a header says.
func (s *nameStatistics) areFullNames() bool {
	return s.eastAsian >= listedNameFraction || s.multiword > 0.7 && s.firstIsGiven >= listedNameFraction && s.lastIsFamily >= listedNameFraction/4
}

func (s *nameStatistics) isFamilyNameFirst() bool { return s.lastIsGiven > 2*s.firstIsGiven }

func (s *Sample) getNameStatistics() *nameStatistics {
	if s.names != nil {
		return s.names
	}
	s.names = &nameStatistics{}
	const maxMeanWords, maxValues = 4.5, 400
	if s.MeanWords > maxMeanWords || s.Fraction(isAlphabetic) < 0.75 {
		return s.names
	}
	var names []string
	eastAsianCount := 0
	for _, value := range s.Values[:min(len(s.Values), maxValues)] {
		if value = convertAirlineName(value); !isCompanyName(value) {
			name := text.Normalize(value, text.Name)
			names = append(names, string(appendGivenNameFirst(nil, name, value, false)))
			if isEastAsianFullName(name) {
				eastAsianCount++
			}
		}
	}
	// Distinct values vote too, so that one large city called Charlotte does not make a column of names.
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	measure := func(test func(words []string) bool) float64 {
		testName := func(name string) bool { return test(strings.Split(name, " ")) }
		return min(computeFraction(names, testName), 5*computeFraction(distinct, testName))
	}
	// Nor do a few listed words in many values, as Rose and Brown are among wines or colors.
	const minListedCount, valuesPerListedWord = 6, 25
	measureListed := func(isListed func(word string) bool, minWords int, getWord func(words []string) string) float64 {
		listed := map[string]bool{}
		fraction := measure(func(words []string) bool {
			if len(words) < minWords || !isListed(getWord(words)) {
				return false
			}
			listed[getWord(words)] = true
			return true
		})
		if len(listed) < min(minListedCount, len(names)/valuesPerListedWord) {
			return 0
		}
		return fraction
	}
	getLast := func(words []string) string { return words[len(words)-1] }
	*s.names = nameStatistics{
		firstIsGiven:  measureListed(isGivenName, 1, func(words []string) string { return words[0] }),
		secondIsGiven: measureListed(isGivenName, 2, func(words []string) string { return words[1] }),
		lastIsGiven:   measureListed(isGivenName, 2, getLast),
		lastIsFamily:  measureListed(func(word string) bool { return familyNames()[word] }, 1, getLast),
		multiword:     measure(func(words []string) bool { return len(words) > 1 }),
		eastAsian:     float64(eastAsianCount) / float64(max(len(names), 1)),
	}
	return s.names
}

func detectPersonName(s *Sample) float64 {
	names := s.getNameStatistics()
	listed := names.eastAsian
	if names.multiword >= 0.5 && s.Fraction(text.HasHangul) < 0.5 {
		listed = max(listed, names.firstIsGiven, min(names.secondIsGiven, names.lastIsGiven), names.lastIsFamily)
	}
	if listed == 0 || s.Header.Has(ThingTerms) {
		return 0
	}
	// Schools, halls and songs are often named after people.
	return scaleEvidence(lexiconEvidence+0.05, listed*(1-s.Fraction(isCompanyName))-s.Fraction(hasCommonNoun), listedNameFraction)
}

// ThingTerms are the header terms of things that have names, other than people and companies.
const ThingTerms = `event venue school college hospital clinic hotel restaurant store shop branch building facility depot warehouse station site
	song track album film movie book course project product item 학교 시설 행사 장소 매장 지점 병원 건물 영화 도서 상품 제품`

var commonNouns = newWordSet(`the for with school academy college university elementary hospital clinic center centre theatre theater
	hotel club museum library stadium arena street road avenue`)

// hasCommonNoun reports whether raw has a word that no personal name has.
func hasCommonNoun(raw string) bool {
	return slices.ContainsFunc(strings.Fields(strings.ToLower(raw)), func(word string) bool { return commonNouns[word] })
}

// These are the family names of about 95% of Koreans and 70% of Chinese.
const (
	koreanFamilyNames  = "김이박최정강조윤장임한오서신권황안송전홍유류고문양손배백허남심노하곽성차주우구민진나지엄채원천방공현함변염여추도소석선설마길연위표명기반왕금옥육인맹제모탁국어은편용"
	chineseFamilyNames = "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林高罗羅郑鄭梁谢謝宋唐许許邓鄧韩韓冯馮曹彭曾肖田董潘袁蔡蒋蔣余于杜叶葉程魏苏蘇吕呂丁任卢盧姚沈钟姜崔谭陆范汪廖石金"
)

var koreanCompoundFamilyNames = newWordSet(`남궁 황보 제갈 선우 독고 사공 서문 동방`)

// isEastAsianFullName reports whether a normalized name is a Korean or Chinese family name followed by a likely given name.
func isEastAsianFullName(name string) bool {
	family, size := utf8.DecodeRuneInString(name)
	if unicode.Is(unicode.Han, family) {
		return (len(name) == 2*size || len(name) == 3*size) && strings.ContainsRune(chineseFamilyNames, family)
	}
	return isHangulWord(name, 3) && strings.ContainsRune(koreanFamilyNames, family) && isGivenName(name[size:])
}

func isHangulWord(word string, length int) bool {
	return utf8.RuneCountInString(word) == length && !strings.ContainsFunc(word, func(r rune) bool { return !text.IsSyllable(r) })
}

// NewNameSplitter returns a normalizer that takes part, which is GivenName or FamilyName, from a person's name, and keeps its script.
func NewNameSplitter(part *Type) *Normalizer {
	n := &Normalizer{Type: PersonName, Part: familyPart, Options: Transliterate, KeepsScripts: true}
	if part == GivenName {
		n.Part = givenPart
	}
	return n
}

func normalizePersonName(n *Normalizer, raw string) []byte {
	if n.Options.Has(Companies) && isCompanyName(raw) {
		raw = string(normalizeCompany(n, raw))
	}
	raw = convertAirlineName(raw)
	written := text.TrimCredentials(raw)
	if n.Options.Has(Transliterate) { // Abdullah and its like are two words in Arabic.
		written = strings.ReplaceAll(written, "عبد ال", "عبدال")
	}
	n.spare = n.Conventions.AppendNormalized(n.spare[:0], n.joinWords(written), text.Name)
	name, isFamilyNameFirst := view.String(n.spare), n.Options.Has(FamilyNameFirst)
	// Beside Hangul or Chinese, romanized names come in both orders.
	if n.Options.Has(Transliterate) && ascii.IsASCII(name) {
		if order := text.FindAsianNameOrder(name); max(order, -order) >= text.CertainNameOrder {
			isFamilyNameFirst = order > 0
		}
	}
	n.output = appendGivenNameFirst(n.output[:0], name, raw, isFamilyNameFirst)
	switch space := bytes.LastIndexByte(n.output, ' '); n.Part {
	case givenPart:
		return n.output[:max(space, 0)]
	case familyPart:
		return n.output[space+1:]
	}
	return n.output
}

// convertAirlineName returns "REYES, ANA" for REYES/ANA MS, and any other name unchanged. One letter before the slash, as in c/o, is no name.
func convertAirlineName(raw string) string {
	family, given, _ := strings.Cut(raw, "/")
	if len(family) < 2 || len(given) < 2 || !ascii.IsLetter(family[len(family)-2]) || !ascii.IsLetter(family[len(family)-1]) || !ascii.IsLetter(given[0]) {
		return raw
	}
	if space := strings.LastIndexByte(given, ' '); space > 0 && text.IsTitle(strings.ToLower(given[space+1:])) {
		given = given[:space]
	}
	return family + ", " + given
}

// comparePersonNames returns Conflict for two full names that are equal except for two common family names, such as Harris and Harrison.
func comparePersonNames(c *Comparator, x, y Cell) Result {
	result := compareWords(c, x, y)
	if c.Scope != ScopeName || result.Level.Differs() {
		return result
	}
	a, b := c.getTexts(x, y)
	if space := strings.LastIndexByte(a, ' '); space > 0 && strings.HasPrefix(b, a[:space+1]) {
		if a, b = a[space+1:], b[space+1:]; commonFamilyNames()[a] && commonFamilyNames()[b] && !mayBeOneFamilyName(a, b, c.compareSpelling(a, b)) {
			return conflictResult
		}
	}
	return result
}

// appendGivenNameFirst appends a normalized full name with its family name last. Only raw
// shows the order in a name such as "철수 김". A suffix such as Jr goes with the given name.
func appendGivenNameFirst(dst []byte, name, raw string, isFamilyNameFirst bool) []byte {
	var family, given string
	if first, size := utf8.DecodeRuneInString(name); size > 1 && (text.IsSyllable(first) || unicode.Is(unicode.Han, first)) {
		// Japanese family names mostly have two characters, and a few Korean ones do.
		if len(name) > 3*size && (!text.IsSyllable(first) || koreanCompoundFamilyNames[name[:2*size]]) {
			size *= 2
		}
		family, given = name[:size], strings.TrimPrefix(name[size:], " ")
		if before, after := text.CutFirstWord(raw); text.IsSyllable(first) && len(after) == size && len(before) == 2*size && len(name) == 3*size {
			given, family = name[:2*size], name[2*size:]
		}
	} else if isFamilyNameFirst && !strings.Contains(raw, ",") && strings.IndexByte(name, ' ') != 1 { // An initial is no family name.
		family, given = text.CutFirstWord(name)
	} else if suffix := getGenerationSuffix(name); suffix != "" && strings.Count(name, " ") > 1 {
		name = name[:len(name)-len(suffix)-1]
		space := strings.LastIndexByte(name, ' ')
		given, family = name[:space+1]+suffix, name[space+1:]
	}
	if given == "" {
		return append(dst, name...)
	}
	return append(append(append(dst, given...), ' '), family...)
}

// hasAsianFamilyNamesFirst reports whether most of the names in Latin letters are Korean or Chinese ones that start with the family name.
func (s *Sample) hasAsianFamilyNamesFirst() bool {
	votes := 0
	for _, value := range s.Values {
		if ascii.IsASCII(value) && !strings.Contains(value, ",") {
			if votes--; text.FindAsianNameOrder(text.Normalize(strings.ReplaceAll(value, "-", ""), text.Name)) > 0 {
				votes += 2
			}
		}
	}
	return votes > 0
}

// getGenerationSuffix returns the Jr or III that ends a normalized name, or "".
func getGenerationSuffix(name string) string {
	if space := strings.LastIndexByte(name, ' '); space > 0 {
		switch suffix := name[space+1:]; suffix {
		case "jr", "sr", "ii", "iii", "iv":
			return suffix
		}
	}
	return ""
}
