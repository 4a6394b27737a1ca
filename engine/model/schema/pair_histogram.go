package schema

import (
	"math"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/field"
)

// newPlainNormalizer returns a normalizer under which the words of columns of different types are comparable.
func (c *columnState) newPlainNormalizer() *field.Normalizer {
	if c.Type.HasWords || c.Type == field.Unit || !c.IsCompared() {
		return newTextNormalizer()
	}
	return &field.Normalizer{Type: c.Type, Options: c.Options}
}

// A contentHistogram counts the words, the trigrams and the results of splitPieces in a column's sample.
type contentHistogram struct {
	words, trigrams, pieces map[string]float64
	meanPieces              float64
}

// splitPieces returns the runs of letters and of digits in the start of raw. A title may join the values of columns, as in M5x20 and DIN933.
func splitPieces(normalizer *field.Normalizer, raw string) (pieces []string) {
	for word := range strings.FieldsSeq(string(normalizer.Normalize(raw[:min(len(raw), maxSampledBytes)]))) {
		for start, end := 0, 1; start < len(word); end++ {
			if end == len(word) || ascii.IsDigit(word[end]) != ascii.IsDigit(word[start]) {
				pieces, start = append(pieces, word[start:end]), end
			}
		}
	}
	return pieces
}

const maxSampledBytes = 100

func newTextNormalizer() *field.Normalizer {
	return &field.Normalizer{Type: field.Text, Options: field.Romanize}
}

func newContentHistogram(c *columnState) *contentHistogram {
	const shapeWeight = 0.5 // The trigrams of a value weigh 3 in all.
	h := &contentHistogram{words: map[string]float64{}, trigrams: map[string]float64{}, pieces: map[string]float64{}}
	normalizer, textNormalizer := c.newPlainNormalizer(), newTextNormalizer()
	for _, raw := range c.sample.Values {
		value := string(normalizer.Normalize(raw[:min(len(raw), maxSampledBytes)]))
		for _, piece := range splitPieces(textNormalizer, raw) {
			h.pieces[piece]++
			h.meanPieces += 1 / float64(len(c.sample.Values))
		}
		for word := range strings.FieldsSeq(value) {
			h.words[word]++
		}
		// The length pairs columns of codes, whose samples may share no value.
		h.trigrams[strconv.Itoa(len(value)/(1+len(value)/12))+strconv.FormatBool(field.HasDigit(value))] += shapeWeight
		for i := 0; i+3 <= len(value); i++ {
			h.trigrams[value[i:i+3]] += 3 / float64(len(value))
		}
	}
	return h
}

// getHistogram memoizes newContentHistogram.
func (c *columnState) getHistogram() *contentHistogram {
	if c.histogram == nil {
		c.histogram = newContentHistogram(c)
	}
	return c.histogram
}

// computeOverlap returns the mean Bhattacharyya coefficient of the words and the trigrams, from 0 to 1.
func (h *contentHistogram) computeOverlap(other *contentHistogram) float64 {
	compute := func(a, b map[string]float64) float64 {
		var shared, totalA, totalB float64
		for key, count := range a {
			shared, totalA = shared+math.Sqrt(count*b[key]), totalA+count
		}
		for _, count := range b {
			totalB += count
		}
		return shared / math.Sqrt(max(totalA*totalB, 1e-9))
	}
	// Rounding hides the order in which a map is summed.
	return math.Round(1e6*(compute(h.words, other.words)+compute(h.trigrams, other.trigrams))/2) / 1e6
}

// computeContainment returns the fraction of the pieces of h that whole has too.
func (h *contentHistogram) computeContainment(whole *contentHistogram) float64 {
	var found, total float64
	for piece, count := range h.pieces {
		found, total = found+count*min(whole.pieces[piece], 1), total+count
	}
	return found / max(total, 1)
}

// countSharedCodes returns the number of long words with a digit that both histograms have.
func (h *contentHistogram) countSharedCodes(other *contentHistogram) (count int) {
	const minLength, minNumberLength = 5, 7 // Shorter numbers are equal by chance.
	for word := range h.words {
		if other.words[word] > 0 && field.HasDigit(word) && (len(word) >= minNumberLength || len(word) >= minLength && field.HasLetter(word)) {
			count++
		}
	}
	return count
}
