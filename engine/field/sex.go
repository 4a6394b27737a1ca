package field

import (
	"strings"
	"unicode"
)

// Sex is a person's sex, or a title that gives it.
var Sex = &Type{
	Name: "sex", Scope: ScopeAttribute,
	headerTerms: `sex gender salutation sexo sexe sesso geschlecht geslacht plec cinsiyet kelamin gioitinh =пол جنس 성별 性别 性別 लिंग เพศ`,
	detect: func(s *Sample) float64 {
		if s.MeanWords >= 1.5 || !s.hasBothSexes(parseSex) {
			return 0
		}
		return scaleEvidence(syntaxEvidence, s.Fraction(func(raw string) bool { return parseSex(raw) != "" }), 0.7)
	},
	accepts: func(raw string) bool { return parseSex(raw) != "" },
	normalize: func(n *Normalizer, raw string) []byte {
		n.output = append(n.output[:0], parseSex(raw)...)
		return n.output
	},
	compare: compareAsDifferent,
}

const male, female = "male", "female"

// parseSex returns male, female or "".
func parseSex(raw string) string {
	switch strings.ToLower(strings.Trim(raw, " .")) {
	case "m", male, "man", "남", "남자", "남성", "男", "男性", "masculino", "hombre", "homme", "männlich", "erkek", "laki-laki", "м", "муж", "мужской", "ذكر":
		return male
	case "f", female, "woman", "여", "여자", "여성", "女", "女性", "femenino", "feminino", "mujer", "femme", "weiblich", "kadın", "perempuan", "ж", "жен", "женский", "أنثى", "انثى":
		return female
	}
	return parseTitleSex(raw)
}

// parseTitleSex is parseSex for the title in a name. "Mr and Mrs" gives "".
func parseTitleSex(name string) (sex string) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }) {
		var found string
		switch word {
		case "mr", "mister", "sir", "herr":
			found = male
		case "mrs", "ms", "miss", "dame", "frau", "mme", "mlle", "sra", "srta":
			found = female
		default:
			continue
		}
		if sex != "" && sex != found {
			return ""
		}
		sex = found
	}
	return sex
}

func (s *Sample) hasBothSexes(parse func(string) string) bool {
	has := func(sex string) bool { return s.Fraction(func(raw string) bool { return parse(raw) == sex }) > 0 }
	return has(male) && has(female)
}
