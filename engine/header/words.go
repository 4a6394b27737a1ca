package header

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"kinjoin/engine/field"
	"kinjoin/engine/text"
)

// This file judges a row of words above columns of words, on which the cells cast no vote.

//go:embed name_words.txt
var nameWordsText string

// getNameWords returns words that often occur in column names, in the form that field.Header.Has takes.
var getNameWords = sync.OnceValue(func() string { return text.Normalize(nameWordsText, text.Text) })

// isIndistinguishable reports whether nothing sets the first row apart from the rows below it.
func (s Sample) isIndistinguishable() bool {
	for i, cell := range s.Rows[0].Cells {
		if cell = strings.TrimSpace(cell); cell != "" && isSetApart(cell, collectValues(s.Rows[1:], i)) {
			return false
		}
	}
	return len(s.Rows) > 1
}

// isSetApart reports whether cell is more likely to name a column of values than to be one of them.
func isSetApart(cell string, values []string) bool {
	const minValuesForWordCount, maxUnseenFraction, minProperNameFraction = 10, 0.2, 0.3
	name := field.ParseHeader(cell)
	hasSameStyle := func(value string) bool {
		return getStyle(value) == getStyle(cell) && (len(values) < minValuesForWordCount || strings.Contains(value, " ") == strings.Contains(cell, " "))
	}
	return classifyCell(cell) != wordClass || findMedianClass(values) != wordClass || !slices.ContainsFunc(values, hasSameStyle) ||
		name.IsMeaningless() || matchColumnName(cell) > 0 || name.Has(getNameWords()) ||
		utf8.RuneCountInString(cell) > 2 && strings.HasSuffix(cell, "명") || // Korean for "name of".
		estimateUnseenFraction(values) < maxUnseenFraction ||
		!field.IsKnownProperName(cell) && (&field.Sample{Values: values}).Fraction(field.IsKnownProperName) >= minProperNameFraction
}

// style describes how a cell is written.
type style struct{ isLatin, startsInUpperCase, hasLowerCase, hasUnderscore bool }

func getStyle(cell string) style {
	first, _ := utf8.DecodeRuneInString(cell)
	return style{unicode.Is(unicode.Latin, first), unicode.IsUpper(first), strings.ContainsFunc(cell, unicode.IsLower), strings.Contains(cell, "_")}
}

// estimateUnseenFraction returns the Good-Turing probability that another row has none of values,
// which must not be empty.
func estimateUnseenFraction(values []string) float64 {
	counts, singletonCount := map[string]int{}, 0
	for _, value := range values {
		counts[value]++
	}
	for _, count := range counts {
		if count == 1 {
			singletonCount++
		}
	}
	return float64(singletonCount+1) / float64(len(values)+1)
}
