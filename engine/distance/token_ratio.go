package distance

import (
	"unicode/utf8"

	"kinjoin/engine/branchless"
	"kinjoin/engine/view"
)

// TokenSortRatio returns the ratio of a and b after sorting their tokens, so token order has no
// effect.
func (s *Scratch) TokenSortRatio(a, b string) float64 { return s.tokenRatio(a, b, (*tokenPair).sort) }

// TokenSetRatio compares the token sets of a and b. It returns the best ratio among three strings:
// the common tokens alone, and the common tokens followed by the remaining tokens of a or of b. It
// is 1 if either set contains the other.
func (s *Scratch) TokenSetRatio(a, b string) float64 {
	return s.tokenRatio(a, b, (*tokenPair).subtract)
}

func (s *Scratch) tokenRatio(a, b string, transform tokenTransform) float64 {
	s.tokenPair.joined = s.tokenPair.joined[:0]
	restA, restB, sharedLength := transform(&s.tokenPair, a, b)
	return s.computeLCS(restA, restB).ratio(sharedLength)
}

// ratio returns the fraction of the characters of two strings that are in their LCS, when both are
// preceded by the same sharedLength characters. That prefix ends in a space, and is also compared
// on its own as a third string.
func (o lcsResult) ratio(sharedLength int) float64 {
	fullRatio := divideOrZero(2*(sharedLength+o.lcsLength), 2*sharedLength+o.lengthA+o.lengthB)
	switch shorter := min(o.lengthA, o.lengthB); {
	case sharedLength == 0:
		return fullRatio
	case shorter == 0:
		return 1
	default:
		return max(fullRatio, divideOrZero(2*(sharedLength-1), 2*sharedLength-1+shorter))
	}
}

// tokenPair reorders the tokens of two strings.
type tokenPair struct {
	a, b   tokenizer
	joined []byte // Backs the returned strings until it is reset.
}

// tokenTransform returns the parts of a and b that remain to be compared, and the number of common
// characters that it removed.
type tokenTransform func(t *tokenPair, a, b string) (restA, restB string, sharedLength int)

func (t *tokenPair) sort(a, b string) (restA, restB string, sharedLength int) {
	return t.join(&t.a, t.a.sortTokens(a)), t.join(&t.b, t.b.sortTokens(b)), 0
}

// subtract removes the tokens that a and b have in common, and sorts and deduplicates the others.
func (t *tokenPair) subtract(a, b string) (restA, restB string, sharedLength int) {
	x, y := t.a.deduplicate(t.a.sortTokens(a)), t.b.deduplicate(t.b.sortTokens(b))
	i, j, onlyX, onlyY := 0, 0, 0, 0
	for i < len(x) && j < len(y) {
		p, q := x[i], y[j]
		less := p.prefix < q.prefix
		if p.prefix == q.prefix {
			textP, textQ := t.a.tokenText(p), t.b.tokenText(q)
			if textP == textQ {
				sharedLength += utf8.RuneCountInString(textP) + 1
				i, j = i+1, j+1
				continue
			}
			less = textP < textQ
		}
		x[onlyX], y[onlyY] = p, q
		step := branchless.Int(less)
		i, onlyX, j, onlyY = i+step, onlyX+step, j+1-step, onlyY+1-step
	}
	return t.join(&t.a, append(x[:onlyX], x[i:]...)), t.join(&t.b, append(y[:onlyY], y[j:]...)), sharedLength
}

// join returns tokens, which come from source, separated by single spaces.
func (t *tokenPair) join(source *tokenizer, tokens []token) string {
	start := len(t.joined)
	if cap(t.joined)-start < len(source.padded) {
		t.joined, start = make([]byte, 0, 2*(cap(t.joined)+len(source.padded))), 0
	}
	buffer, end := t.joined[:cap(t.joined)], start
	for _, token := range tokens {
		if token.size <= padding {
			block := [padding]byte(source.padded[token.start:])
			*(*[padding]byte)(buffer[end:]) = block
		} else {
			copy(buffer[end:], source.tokenText(token))
		}
		end += int(token.size) + 1
		buffer[end-1] = ' '
	}
	t.joined = buffer[:end]
	return view.String(buffer[start:max(start, end-1)])
}
