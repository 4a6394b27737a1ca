package field

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"kinjoin/engine/column"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// GivenName is a person's given name, with any middle names.
var GivenName = &Type{
	Name: "given_name", Scope: ScopeName, HasWords: true,
	headerTerms: `firstname givenname forename fname christianname firstnm =first =given vorname prenom voornaam imie =nombre =имя`,
	detect: func(s *Sample) float64 {
		const maxCollisionProbability = 0.15 // No name is as frequent as a status that happens to look like one.
		if s.CollisionProbability > maxCollisionProbability && len(s.Values) > 50 {
			return 0
		}
		if s.Fraction(text.HasHangul) >= 0.5 {
			const minDistinctCount = 40 // Many short brands are spelled like given names.
			if s.DistinctCount < min(minDistinctCount, len(s.Values)/10) {
				return 0
			}
			return scaleEvidence(lexiconEvidence, s.Fraction(isGivenName), listedNameFraction)
		}
		if names := s.getNameStatistics(); names.multiword < 0.5 {
			return scaleEvidence(lexiconEvidence, names.firstIsGiven-names.lastIsFamily/2, listedNameFraction)
		}
		return 0
	},
	accepts: isAlphabetic,
	normalize: func(n *Normalizer, raw string) []byte {
		if n.Options.Has(Companies) && isCompanyName(raw) {
			return normalizeCompany(n, raw)
		}
		if name := n.normalizeAs(text.Name, raw); !text.IsTitle(view.String(name)) {
			return name
		}
		return nil
	},
	compare: compareGivenNames,
	levels:  append([]Level{SameInitial, Initial, Nickname, SpellingVariant}, wordLevels...),
}

// givenNameList has common given names of many countries, separated by commas. An entry
// with several words is a nickname group: the forms of one name.
//
//go:embed given_names.txt
var givenNameList string

// nicknameList has more nickname groups. Their names are too rare, or too often other words, to show
// that a column holds given names or that two similar names are not a typo.
//
//go:embed nicknames.txt
var nicknameList string

// givenNameInfo is what the lists say about a name.
type givenNameInfo struct {
	groups   []int16
	isListed bool // The name is in givenNameList.
}

var givenNameInfos = sync.OnceValue(func() map[string]givenNameInfo {
	infos := map[string]givenNameInfo{}
	for group, forms := range strings.Split(givenNameList+","+nicknameList, ",") {
		for name := range strings.FieldsSeq(forms) {
			infos[name] = givenNameInfo{groups: append(infos[name].groups, int16(group))}
		}
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(givenNameList, ",", " ")) {
		infos[name] = givenNameInfo{infos[name].groups, true}
	}
	return infos
})

// getNicknameGroups returns the groups that contain name, or nil if there is none.
func getNicknameGroups(name string) []int16 { return givenNameInfos()[name].groups }

func areNicknames(a, b []int16) bool {
	return slices.ContainsFunc(a, func(group int16) bool { return slices.Contains(b, group) })
}

// koreanGivenSyllables are common in given names, and rare together in other words.
const koreanGivenSyllables = "민서준지현우윤예은수영진하연도유주원아승재시호희경미정성훈혜숙순자철석빈채린태상선나다소건규환혁찬율옥종병용근식"

// koreanGivenNames holds the compared form of every pair of koreanGivenSyllables.
var koreanGivenNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	var n Normalizer
	for _, first := range koreanGivenSyllables {
		for _, second := range koreanGivenSyllables {
			names[string(n.narrow(string([]rune{first, second})))] = true
		}
	}
	return names
})

// isGivenName reports whether a normalized word is a common given name.
func isGivenName(word string) bool {
	if isHangulWord(word, 2) {
		return strings.Trim(word, koreanGivenSyllables) == ""
	}
	return givenNameInfos()[word].isListed
}

// lookUpGivenNames returns the information on the first word of each of values.
func lookUpGivenNames(values *column.Strings) []givenNameInfo {
	infos := make([]givenNameInfo, values.Len())
	for i := range infos {
		first, _ := text.CutFirstWord(values.At(i))
		if infos[i] = givenNameInfos()[first]; first != "" && !isLatinLetter(first[0]) {
			infos[i].isListed = koreanGivenNames()[first]
		}
	}
	return infos
}

func compareGivenNames(c *Comparator, x, y Cell) Result {
	a, b := c.getTexts(x, y)
	result := differentResult
	if MayBeSimilar(x.Signature, y.Signature) {
		if one, other := getGenerationSuffix(a), getGenerationSuffix(b); one != other && one != "" && other != "" {
			return conflictResult
		}
		result = c.compareWordTexts(a, b)
	}
	result = c.raiseToSpellingVariant(x, y, result)
	a, _ = text.CutFirstWord(a)
	b, _ = text.CutFirstWord(b)
	infoA, infoB := c.givenNames[x.Value], c.givenNames[y.Value]
	isNickname := a != b && areNicknames(infoA.groups, infoB.groups)
	switch {
	// Two listed names, such as Mario and Maria or 서연 and 서윤, are not typos of each other. Twins have such names.
	case a != b && infoA.isListed && infoB.isListed && !isNickname, isFeminineOf(a, b) && !isNickname, isFeminineOf(b, a) && !isNickname:
		return differentResult
	case result.Level == OneEdit || result.Level == Similarity85:
		return result
	case isNickname || a == b && infoA.isListed && result.Similarity < nicknameResult.Similarity:
		return nicknameResult
	case result.Similarity >= containedResult.Similarity:
		return result
	case strings.HasPrefix(a, b) || strings.HasPrefix(b, a):
		return initialResult.Max(result)
	case !isLatinLetter(a[0]) && !isLatinLetter(b[0]):
		if strings.HasSuffix(a, b) || strings.HasSuffix(b, a) { // A masked name such as 한*희 leaves a suffix.
			return initialResult
		}
		return differentResult // Half of a Korean given name is the syllable that siblings share.
	case a[0] == b[0]: // Most unlisted nicknames keep the initial.
		return Result{SameInitial, 0.29}.Max(result)
	}
	return result
}

// isFeminineOf reports whether feminine ends in -a where masculine ends in -o.
func isFeminineOf(feminine, masculine string) bool {
	stemLength := len(feminine) - 1
	return stemLength >= minPrefixLength && len(masculine) == len(feminine) &&
		feminine[stemLength] == 'a' && masculine[stemLength] == 'o' && feminine[:stemLength] == masculine[:stemLength]
}
