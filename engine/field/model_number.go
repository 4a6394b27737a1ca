package field

import "strings"

// ItemCodeTerms name the code that a company gives to each row of its own list of items.
const ItemCodeTerms = `sku itemcode itemno productcode materialno materialnumber matnr 상품코드 품목코드 자재코드`

// ModelNumber is a product's model or part number.
var ModelNumber = &Type{
	Name: "model_number", Scope: ScopeIdentifier,
	headerTerms: `=model modelno modelnumber modelnum mpn mfrpart mfgpart manufacturerpart partno partnumber
		catalogno catalognumber catalogueno cataloguenumber catno articleno articlenumber artikelnummer stylenumber styleno mfrpn 모델명 모델번호 품번 ` + ItemCodeTerms,
	accepts:   isCode,
	normalize: normalizeCode,
	compare: func(c *Comparator, x, y Cell) Result {
		// One edit makes the next model. A seller may add a prefix or a suffix, though.
		if a, b := c.getTexts(x, y); min(len(a), len(b)) > minPrefixLength && (strings.Contains(a, b) || strings.Contains(b, a)) {
			return containedResult
		}
		return differentResult
	},
	levels: []Level{Contained},
}
