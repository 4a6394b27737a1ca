package field

import (
	"slices"
	"strings"

	"kinjoin/engine/ascii"
)

// choices is a set of the options of optionGroups, with a bit for each. Two names that choose different options of one
// group name different things, however alike they are otherwise: the north and the south gate, or a middle and a high school.
type choices uint64

// optionGroups lists the groups of mutually exclusive options. Slashes separate synonyms, and a leading asterisk marks the end of a word.
var optionGroups = [...]string{
	`black/블랙/검정 white/화이트/흰색 red/레드/빨강 green/그린 blue/블루/파랑 yellow/옐로우 orange/오렌지 purple/퍼플 pink/핑크 brown/브라운
		gray/grey/그레이 silver/실버 gold/골드 beige/베이지 navy/네이비 khaki/카키 ivory/아이보리`,
	`north/northbound/북측/북문/북부 south/southbound/남측/남문/남부 east/eastbound/동측/동문/동부 west/westbound/서측/서문/서부
		northeast northwest southeast southwest`,
	`left/lh/좌/좌측 right/rh/우/우측`,
	`front/전면/정문 rear/후면/후문`,
	`upper/상부 lower/하부`,
	`men/mens/boys/남성/남성용/남자/남아 women/womens/ladies/girls/여성/여성용/여자/여아`,
	`spring/춘계 summer/하계 fall/autumn/추계 winter/동계`,
	`kindergarten/*유치원 elementary/primary/*초등학교 middle/*중학교 high/*고등학교 *여자중학교 *여자고등학교`,
}

type suffixOption struct {
	suffix string
	option choices
}

// optionsByWord and optionSuffixes, which has the longest first, hold the compared forms. groupMasks has the options of each group.
var optionsByWord, optionSuffixes, groupMasks = func() (byWord map[string]choices, suffixes []suffixOption, masks [len(optionGroups)]choices) {
	var n Normalizer
	byWord, option := map[string]choices{}, choices(1)
	for g, group := range optionGroups {
		for synonyms := range strings.FieldsSeq(group) {
			for word := range strings.SplitSeq(synonyms, "/") {
				if suffix, isSuffix := strings.CutPrefix(word, "*"); isSuffix {
					suffixes = append(suffixes, suffixOption{string(n.narrow(suffix)), option})
				} else {
					byWord[string(n.narrow(word))] = option
				}
			}
			masks[g], option = masks[g]|option, option<<1
		}
	}
	slices.SortStableFunc(suffixes, func(a, b suffixOption) int { return len(b.suffix) - len(a.suffix) })
	return byWord, suffixes, masks
}()

// parseChoices returns the options that the words of name, which is in its compared form, choose.
func parseChoices(name string) (found choices) {
	// The spaces in "north east" and 여자 중학교 are optional.
	var previous string
	var previousOption choices
	for word := range strings.SplitSeq(name, " ") {
		option := optionsByWord[word]
		if option != 0 && previousOption != 0 && optionsByWord[previous+word] != 0 {
			found, option = found&^previousOption, optionsByWord[previous+word]
		} else if word != "" && !isLatinLetter(word[0]) && !ascii.IsDigit(word[len(word)-1]) {
			joined := previous + word
			if index := slices.IndexFunc(optionSuffixes, func(s suffixOption) bool { return strings.HasSuffix(joined, s.suffix) }); index >= 0 {
				option |= optionSuffixes[index].option
			}
		}
		found, previous, previousOption = found|option, word, option
	}
	return found
}

// conflictsWith reports whether a and b both choose in some group, and share no option of it.
func (a choices) conflictsWith(b choices) bool {
	return a&^b != 0 && b&^a != 0 && slices.ContainsFunc(groupMasks[:], func(mask choices) bool { return a&mask != 0 && b&mask != 0 && a&b&mask == 0 })
}

// areEqualExceptForSpaces is true of Black Rock Greenfield and Blackrock Green Field, whose colors are only parts of words.
func areEqualExceptForSpaces(a, b string) bool {
	for {
		if a, b = strings.TrimLeft(a, " "), strings.TrimLeft(b, " "); a == "" || b == "" || a[0] != b[0] {
			return a == b
		}
		a, b = a[1:], b[1:]
	}
}
