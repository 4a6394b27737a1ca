package logs

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kinjoin/engine/ascii"
	"kinjoin/engine/textfile"
)

// extraField is the last field of a structured format: a JSON object of the pairs that have no
// field of their own.
const extraField = "extra_fields"

// The keys of a structured format are sampled from this much of the input.
const (
	maxSampledFiles = 8
	maxSampledBytes = 1 << 20 // Of each file.
)

func (s *Schema) applyStructuredFormat(options *Options) error {
	keys := slices.Clone(options.SampledKeys)
	if options.Names != nil {
		keys = nil
	}
	for i, name := range slices.Concat(options.Names, options.TypedNames) {
		isSelected := i < len(options.Names)
		hasName := func(key Field) bool { return key.Name == name || !isSelected && strings.EqualFold(key.Name, name) }
		switch index := slices.IndexFunc(options.SampledKeys, hasName); {
		case name == "" || slices.ContainsFunc(keys, hasName) || !isSelected && isRenamedKey(keys, name):
		case index >= 0:
			keys = append(keys, options.SampledKeys[index])
		case len(keys) <= MaxFields:
			keys = append(keys, Field{Name: name})
		}
	}
	if len(keys) > MaxFields {
		return fmt.Errorf("names and types may select at most %d keys", MaxFields)
	}
	s.fieldsByKey = map[string]int{}
	for i, key := range keys {
		if key.Kind > Time {
			return fmt.Errorf("the key %q has an invalid type", key.Name)
		}
		s.fieldsByKey[key.Name] = i
	}
	s.Fields, s.newPairSplitter, s.timeLayouts = keys, pairSplitters[options.Format], defaultLayouts
	s.disambiguateFieldNames(append(slices.Clip(options.ReservedNames), extraField))
	s.Fields = append(s.Fields, Field{Name: extraField})
	s.isJSON, s.stripsEscapeSequences, options.Names = options.Format == "json", true, nil
	return nil
}

// isRenamedKey reports whether name is the column name of one of keys, such as line_1 for line.
func isRenamedKey(keys []Field, name string) bool {
	return slices.ContainsFunc(keys, func(key Field) bool { return strings.EqualFold(key.Name+"_1", name) })
}

// keySampler infers the keys of a structured format and their kinds.
type keySampler struct {
	keys            []Field
	hasValue        []bool
	hasLargeInteger map[int]bool // The indexes of the keys with an integer that a DOUBLE would round.
	indexByKey      map[string]int
	maxKeyCount     int
	timeLayouts     []string
	converter       timeConverter
	isJSON          bool
}

// SampleKeys returns the keys at the start of some of files, in order of appearance, each with the
// kind that holds all its sampled values. options.Format must be structured.
func SampleKeys(files textfile.Files, options Options) ([]Field, error) {
	format := strings.ToLower(options.Format)
	sampler := keySampler{
		indexByKey: map[string]int{}, maxKeyCount: MaxFields - len(options.TypedNames), timeLayouts: defaultLayouts[:2:2], isJSON: format == "json",
		converter: timeConverter{timeDefaults: timeDefaults{year: options.Year, now: options.Today}}, hasLargeInteger: map[int]bool{},
	}
	if layout, err := parseTimeLayout(options.TimestampFormat); err == nil && layout != "" {
		sampler.timeLayouts = []string{layout}
	}
	split, count := pairSplitters[format](), min(len(files.Paths), maxSampledFiles)
	for i := range count {
		path := files.Paths[i*(len(files.Paths)-1)/max(count-1, 1)]
		text, err := readSample(files, path)
		if err != nil {
			return nil, textfile.WrapReadError(path, err)
		}
		var pairs []pair
		for lines := textfile.NewLineScanner(text); lines.More(); {
			start, end := lines.Next()
			line := stripEscapeSequences(toValidUTF8(text[start:end]))
			if pairs, err = split(pairs[:0], line); err == nil {
				sampler.addPairs(pairs, line)
			}
		}
	}
	return sampler.keys, nil
}

// readSample returns the lines in the first maxSampledBytes of the file at path.
func readSample(files textfile.Files, path string) (string, error) {
	file, err := files.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	reader, err := textfile.NewReader(file, files.Encoding)
	if err != nil {
		return "", err
	}
	var sample strings.Builder
	if _, err = io.CopyN(&sample, reader, maxSampledBytes); errors.Is(err, io.EOF) {
		return sample.String(), nil
	}
	return sample.String()[:textfile.CompleteLinesLength(sample.String())], err
}

func (s *keySampler) addPairs(pairs []pair, line string) {
	const maxKeyBytes, maxExactDigits = 255, 15
	for _, p := range pairs {
		index, isKnown := s.indexByKey[p.key]
		if !isKnown {
			// A flag may be a stray word of an unquoted value.
			if p.syntax == flagSyntax || p.key == "" || len(p.key) > maxKeyBytes || strings.Contains(p.key, "\x00") || len(s.keys) >= s.maxKeyCount {
				continue
			}
			index, s.indexByKey[p.key] = len(s.keys), len(s.keys)
			s.keys, s.hasValue = append(s.keys, Field{Name: strings.Clone(p.key)}), append(s.hasValue, false)
		}
		key := &s.keys[index]
		if p.syntax == nullSyntax || p.start == p.end || s.hasValue[index] && key.Kind == Text {
			continue
		}
		value := line[p.start:p.end]
		kind := s.inferKind(value, p.syntax)
		if s.hasValue[index] {
			key.Kind = widenKind(key.Kind, kind)
		} else {
			key.Kind, s.hasValue[index] = kind, true
		}
		if kind == BigInt && len(strings.TrimPrefix(value, "-")) > maxExactDigits {
			s.hasLargeInteger[index] = true
		}
		if key.Kind == Double && s.hasLargeInteger[index] {
			key.Kind = Text
		}
	}
}

// logfmtDecimal excludes the numbers that a DOUBLE would not preserve, such as the version 1.10.
var logfmtDecimal = regexp.MustCompile(`^-?(?:0|[1-9]\d{0,8})\.(?:0|\d{0,14}[1-9])$`)

func (s *keySampler) inferKind(value string, syntax valueSyntax) Kind {
	if _, isTime := s.converter.convert(value, s.timeLayouts, Timestamp); isTime && strings.Contains(value, ":") {
		if s.converter.parser.hasOffset {
			return TimestampTZ
		}
		return Timestamp
	}
	_, isInteger := parseInteger(value, BigInt)
	switch {
	case syntax == quotedSyntax:
	case value == "true" || value == "false":
		return Boolean
	case isInteger && isCanonicalInteger(value):
		return BigInt
	case s.isJSON && isDecimalText(value) && strings.ContainsAny(value, ".eE"), logfmtDecimal.MatchString(value):
		if number, err := strconv.ParseFloat(value, 64); err == nil && ascii.HasSameDigits(number, value) {
			return Double
		}
	}
	return Text
}

func isDecimalText(value string) bool { return strings.Trim(value, "0123456789+-.eE") == "" }

// isCanonicalInteger reports whether the integer text has no plus sign or leading zero, which would
// mark it as a code.
func isCanonicalInteger(text string) bool { return text == "0" || text[0] != '0' && text[0] != '+' }

// widenKind returns the kind that holds the values of both a and b.
func widenKind(a, b Kind) Kind {
	switch low, high := min(a, b), max(a, b); {
	case a == b, low == BigInt && high == Double, low == Timestamp && high == TimestampTZ:
		return high
	}
	return Text
}
