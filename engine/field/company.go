package field

import (
	"bytes"
	"strings"

	"kinjoin/engine/distance"
	"kinjoin/engine/text"
	"kinjoin/engine/view"
)

// Company is the name of a company or of another organization.
var Company = &Type{
	Name: "company", Scope: ScopeName, HasWords: true,
	headerTerms: `company companyname organization organisation orgname =org business businessname firm employer vendor vendorname
		supplier suppliername merchant accountname legalname tradename manufacturer assignee firma empresa
		회사 회사명 상호 업체 업체명 거래처 거래처명 법인명 기업명 기관명 공급처 공급업체 가맹점명 제조사 公司 会社名
		razonsocial razaosocial raisonsociale ragionesociale entreprise unternehmen lieferant proveedor fornecedor fournisseur компания 企业名称 企業名 法人名`,
	detect: func(s *Sample) float64 {
		if s.MeanWords > 8 || s.Header.Has("title description model") || s.Fraction(HasDigit) > 0.5 {
			return 0
		}
		fraction := s.Fraction(text.HasLegalForm)
		evidence := scaleEvidence(lexiconEvidence, fraction, 0.2) * (0.7 + 0.3*min(2*fraction, 1))
		if s.MeanWords > 3 || s.Header.Has(ThingTerms) {
			return evidence
		}
		return max(evidence, scaleEvidence(shapeEvidence, s.Fraction(text.HasKoreanBusinessSuffix), 0.4))
	},
	accepts:   func(raw string) bool { return HasLetter(raw) && !isCode(raw) && !text.IsEmail(raw) },
	normalize: normalizeCompany,
	compare: func(c *Comparator, x, y Cell) Result {
		if a, b := c.getTexts(x, y); isAcronymOf(a, b) || isAcronymOf(b, a) {
			return Result{Acronym, 0.75}
		} else if isFollowedByLocation(a, b) || isFollowedByLocation(b, a) {
			return ResultOf(0.9)
		}
		result := compareWords(c, x, y)
		if result.Level != Conflict && result.Level < OneEdit && (MayBeSimilar(x.Signature, y.Signature) || haveSameFirstWord(c.getTexts(x, y))) && c.haveReplacedWords(c.getTexts(x, y)) {
			return Result{OtherWord, 0.29}
		}
		return result
	},
	levels: append([]Level{OtherWord, Acronym}, wordLevels...),
}

func haveSameFirstWord(a, b string) bool {
	space := strings.IndexByte(a, ' ')
	return space > 0 && strings.HasPrefix(b, a[:space+1])
}

// isFollowedByLocation reports whether long is name, a legal form and more words, as in "Norvik Corporation, Redwood Shores".
func isFollowedByLocation(name, long string) bool {
	if len(long) <= len(name) || long[len(name)] != ' ' || long[:len(name)] != name {
		return false
	}
	form, rest := text.CutFirstWord(long[len(name)+1:])
	return rest != "" && len(form) > len("co") && text.Normalize("a "+form, text.Company) == "a"
}

// isCompanyName reports whether raw has a legal form. It skips the slow test for a short name.
func isCompanyName(raw string) bool { return len(raw) > len("ab inc") && text.HasLegalForm(raw) }

// normalizeCompany also drops a misspelled legal form such as "corporatin", which would otherwise be a rare word.
func normalizeCompany(n *Normalizer, raw string) []byte {
	name := n.normalizeAs(text.Company, raw)
	if space := bytes.LastIndexByte(name, ' '); space > 0 {
		for _, form := range [...]string{"corporation", "incorporated", "limited", "company"} {
			if extra := len(name) - space - 1 - len(form); extra*extra <= 1 && n.edits.DamerauLevenshtein(view.String(name[space+1:]), form) == 1 {
				return name[:space]
			}
		}
	}
	return name
}

// haveReplacedWords reports whether each name has a word where the other has a different
// one that is neither a typo nor an abbreviation: Reyes Plumbing and Reyes Roofing.
func (c *Comparator) haveReplacedWords(a, b string) bool {
	onlyA, onlyB := c.findUnsharedWords(a, b)
	a, b = strings.Join(onlyA, ""), strings.Join(onlyB, "")
	if len(a) > len(b) {
		a, b = b, a
	}
	edits := distance.DamerauLevenshtein(&c.edits, view.Bytes(a), view.Bytes(b))
	return edits > len(b)-len(a) && edits > 1+len(b)/lettersPerTypo
}
