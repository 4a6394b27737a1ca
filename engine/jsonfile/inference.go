package jsonfile

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/textfile"
	"kinjoin/engine/view"
	"kinjoin/engine/work"
)

// This file predicts whether the types that DuckDB infers for a JSON file would change any of its values.

// Inference is the outcome of DuckDB's type inference.
type Inference int

// The outcomes are in order of severity.
const (
	Exact Inference = iota
	// ExactWithFullSample means that a key has both integers and fractions, which are rounded if DuckDB samples only the integers.
	ExactWithFullSample
	// Lossy means that a number would be rounded to a DOUBLE, or that a string such as 01-02-03 would become a date.
	Lossy
)

// valueKinds is a set of the following kinds.
type valueKinds uint8

const (
	integerKind valueKinds = 1 << iota
	longIntegerKind
	fractionKind
	roundedNumberKind
	ambiguousDateKind
	otherStringKind
)

// keyAtDepth approximates the path of a value.
type keyAtDepth struct {
	key   string
	depth int
}

type keyKinds struct {
	keyAtDepth
	kinds valueKinds
}

// kindBatch holds the kinds of the values of each key in a block. Its keys refer to the block.
type kindBatch struct {
	keys    []keyKinds
	indexes map[keyAtDepth]int
}

type kindFormat struct{ Format }

func (kindFormat) NewParser() *kindBatch { return &kindBatch{indexes: map[keyAtDepth]int{}} }

// findKey returns the index of key, which it adds if it is new. Objects usually have their keys in one order, so it tries the one after previous first.
func (b *kindBatch) findKey(key keyAtDepth, previous int) int {
	if next := previous + 1; next < len(b.keys) && b.keys[next].keyAtDepth == key {
		return next
	}
	index, isKnown := b.indexes[key]
	if !isKnown {
		index = len(b.keys)
		b.keys, b.indexes[key] = append(b.keys, keyKinds{keyAtDepth: key}), index
	}
	return index
}

// Parse accepts malformed text, which is left for the reader to report.
func (b *kindBatch) Parse(block textfile.Block) error {
	clear(b.indexes)
	b.keys = append(b.keys[:0], keyKinds{}) // This takes the values that have no key.
	for text, depth, current := view.String(block.Bytes), 0, 0; text != ""; {
		length := 1
		switch first := text[0]; {
		case first == '{':
			depth++
		case first == '}':
			depth--
		case first == '"':
			if length = findValueEnd(text); length < 0 {
				return nil
			}
			if content := text[1 : length-1]; strings.HasPrefix(trimSpace(text[length:]), ":") {
				current = b.findKey(keyAtDepth{content, depth}, current)
			} else {
				b.keys[current].kinds |= classifyString(content)
			}
		case first == '-' || ascii.IsDigit(first):
			length = len(text) - len(strings.TrimLeft(text, "0123456789+-.eE"))
			b.keys[current].kinds |= classifyNumber(text[:length])
		}
		text = text[length:]
	}
	return nil
}

// classifyString recognizes the dates that DuckDB does: three numbers with dashes, which a time may follow.
func classifyString(text string) valueKinds {
	var lengths [3]int
	for i := range lengths {
		lengths[i] = ascii.CountLeadingDigits(text)
		text = text[lengths[i]:]
		hasDash := false
		if i < len(lengths)-1 {
			text, hasDash = strings.CutPrefix(text, "-")
		}
		if lengths[i] == 0 || lengths[i] > len("2024") || i < len(lengths)-1 && !hasDash {
			return otherStringKind
		}
	}
	switch {
	case lengths[1] > len("12") || text != "" && text[0] != ' ' && text[0] != 'T':
		return otherStringKind
	case lengths == [3]int{4, 2, 2}:
		return 0
	}
	return ambiguousDateKind
}

func classifyNumber(text string) valueKinds {
	const maxExactInteger = 1 << 53
	if strings.ContainsAny(text, ".eE") {
		if number, err := strconv.ParseFloat(text, 64); err != nil || !ascii.HasSameDigits(number, text) {
			return roundedNumberKind
		}
		return fractionKind
	}
	digits, bitSize := text, 64
	if text[0] == '-' {
		digits, bitSize = text[1:], 63
	}
	switch magnitude, err := strconv.ParseUint(digits, 10, bitSize); {
	case errors.Is(err, strconv.ErrRange):
		return roundedNumberKind
	case magnitude > maxExactInteger:
		return longIntegerKind
	}
	return integerKind
}

func (k valueKinds) getInference() Inference {
	switch {
	case k&roundedNumberKind != 0, k&longIntegerKind != 0 && k&fractionKind != 0, k&ambiguousDateKind != 0 && k&otherStringKind == 0:
		return Lossy
	case k&integerKind != 0 && k&fractionKind != 0, k&ambiguousDateKind != 0:
		return ExactWithFullSample
	}
	return Exact
}

// PredictInference reads all of files, and returns the worst outcome among their keys.
func PredictInference(run *work.Run, files textfile.Files) (worst Inference, err error) {
	scan, kinds := textfile.NewScan(run, files, kindFormat{}), map[keyAtDepth]valueKinds{}
	defer scan.Close()
	cursor := scan.NewCursor()
	batch, err := cursor.Next()
	for ; err == nil; batch, err = cursor.Next() {
		for _, added := range batch.keys {
			kinds[keyAtDepth{strings.Clone(added.key), added.depth}] |= added.kinds
		}
	}
	if !errors.Is(err, io.EOF) {
		return worst, err
	}
	for _, k := range kinds {
		worst = max(worst, k.getInference())
	}
	return worst, nil
}
