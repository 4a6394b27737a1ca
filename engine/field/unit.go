package field

import (
	"strings"
	"unicode/utf8"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Unit is a house, apartment or suite number in a column of its own.
var Unit = &Type{
	Name: "unit", Scope: ScopeUnit,
	headerTerms: `=unit unitno unitnumber apt apartment flat suite =room roomno roomnumber =floor =house houseno housenumber streetno streetnumber
		buildingno buildingnumber hausnummer wohnung =etage =lage =piso 호수 호실 동호수 상세주소 =동 =호 =층`,
	detect: func(s *Sample) float64 { return scaleEvidence(lexiconEvidence, s.Fraction(isUnit), 0.7) },
	accepts: func(raw string) bool {
		return isUnit(raw) || len(raw) <= 2 || HasDigit(raw) && utf8.RuneCountInString(raw) <= 16 && !hasStreetType(raw)
	},
	normalize: func(n *Normalizer, raw string) []byte {
		n.spare = n.spare[:0]
		unit := view.String(n.normalizeAs(text.Address, trimZeroFraction(raw)))
		for word := range strings.FieldsSeq(unit) {
			if len(n.spare) == 0 && HasDigit(unit) && (isBuildingName(word) || isUnitLabel[word]) {
				continue
			}
			// Digits stay separated, since 1-12 is not 11-2.
			if word = trimUnitAffixes(convertBuildingLetter(word)); len(n.spare) > 0 && ascii.CountLeadingDigits(word) > 0 && HasDigit(view.String(n.spare[len(n.spare)-1:])) {
				n.spare = append(n.spare, '.')
			}
			n.spare = append(n.spare, word...)
		}
		n.output, n.spare = n.spare, n.output
		return n.output
	},
	compare: compareAsDifferent,
}

// unitLabels has the words for an apartment that the normalization of an address, which is for English and Korean, keeps.
const unitLabels = `ap apto apartamento appt appartement dpto depto departamento int interno whg wohnung`

var isUnitLabel = newWordSet(unitLabels)

// trimUnitAffixes removes one of unitLabels or an ordinal indicator from a normalized word: AP11 is 11, and 5º is 5.
func trimUnitAffixes(word string) string {
	if start := ascii.IndexDigit(word); start > 0 && isUnitLabel[word[:start]] {
		return word[start:]
	} else if start == 0 && word[ascii.CountLeadingDigits(word):] == "o" {
		return word[:len(word)-1]
	}
	return word
}

// isBuildingName reports whether a word before a Korean unit number names the complex, which the address implies, and not one of its buildings or floors.
func isBuildingName(word string) bool {
	return text.HasHangul(word) && !HasDigit(word) && utf8.RuneCountInString(word) > 1 && !endsWithAny(word, "동층관") && !strings.HasSuffix(word, "지하")
}

var isUnit = compileLazily(`^(?i:(apt|apartment|flat|unit|suite|ste|room|#|` + strings.ReplaceAll(unitLabels, " ", "|") + `)\.? ?#?(\d+[a-z]?|[a-z]\d*)|\d\d?[a-h]|(\S+동 ?)?(\d+층 ?)?제?\d+호)$`)
