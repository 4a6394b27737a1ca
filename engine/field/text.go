package field

import "kinjoin/engine/text"

// Text is free text, and the type of any column that nothing more specific fits.
var Text = &Type{
	Name: "text", Scope: ScopeContext, HasWords: true,
	detect:    func(*Sample) float64 { return fallbackEvidence },
	normalize: normalizeText,
	compare:   compareWords,
	levels:    append([]Level{OtherWord}, wordLevels...),
}

func normalizeText(n *Normalizer, raw string) []byte {
	n.normalizeAs(text.Text, n.joinWords(n.convertUnits(raw)))
	return n.normalizeQuantities()
}
