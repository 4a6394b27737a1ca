package logs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file parses a conversion pattern of Log4j 1, Log4j 2, Logback or Spring Boot into elements.

var errLayoutTooDeep = fmt.Errorf("layout has groups that nest more than %d deep", maxNestingDepth)

const (
	levelField     = "level"
	messageField   = "message"
	exceptionField = "exception"

	// bracketedEnd closes Spring Boot's %esb. It prefers to be absent, because otherwise it would take
	// the thread of a line with trace ids.
	bracketedEnd  = ")??"
	paddingSyntax = " *"

	// wordOption is not Log4j's. It declares that a value has no spaces, as in %t{nospaces}.
	wordOption = "nospaces"

	wordShape   = `\S*?`
	nameShape   = `\S+?`
	numberShape = `(?:-?\d+|\?+|)` // An unknown line number is "?" or empty.
)

// converter describes the value that a conversion word writes.
type converter struct {
	field Field
	class valueClass
	shape string // For a freeValue, the usual shape, which is tried first.
}

var log4jConverters = func() map[string]converter {
	converters := map[string]converter{}
	for words, c := range map[string]converter{
		"p le level":              {Field{levelField, Text}, shapedValue, `[A-Z][A-Z\d_]*`},
		"m msg message":           {Field{messageField, Text}, freeValue, ""},
		"t tn thread threadName":  {Field{"thread", Text}, freeValue, ""},
		"c lo logger":             {Field{"logger", Text}, shapedValue, wordShape},
		"C class":                 {Field{"class", Text}, shapedValue, wordShape},
		"M method":                {Field{"method", Text}, shapedValue, `[^\s.]*?`},
		"F file":                  {Field{"source_file", Text}, shapedValue, wordShape},
		"L line":                  {Field{"source_line", Integer}, shapedValue, numberShape},
		"l location":              {Field{"location", Text}, freeValue, `\S+\([^()\n]*\)`},
		"fqcn":                    {Field{"logger_class", Text}, shapedValue, nameShape},
		"r relative":              {Field{"elapsed_ms", BigInt}, shapedValue, numberShape},
		"N nano":                  {Field{"nano_time", BigInt}, shapedValue, numberShape},
		"ms micros":               {Field{"micros", Integer}, shapedValue, numberShape},
		"pid processId":           {Field{"pid", BigInt}, shapedValue, numberShape},
		"T tid threadId":          {Field{"thread_id", BigInt}, shapedValue, numberShape},
		"tp threadPriority":       {Field{"thread_priority", Integer}, shapedValue, numberShape},
		"sn sequenceNumber lsn":   {Field{"sequence_number", BigInt}, shapedValue, numberShape},
		"u uuid":                  {Field{"uuid", Text}, shapedValue, `[\da-f-]{36}`},
		"endOfBatch":              {Field{"end_of_batch", Boolean}, shapedValue, `(?:true|false)`},
		"X mdc MDC":               {Field{"mdc", Text}, freeValue, `(?:\{[^\n]*?\}|(?:[^\s=]+=(?:[^\n]*?[^,\n])??)?)`},
		"K map MAP":               {Field{"map", Text}, freeValue, `(?:\{[^\n]*?\})?`},
		"x NDC":                   {Field{"ndc", Text}, freeValue, `(?:\[[^\n]*?\]|[^\n]*?)`},
		"kvp maskedKvp":           {Field{"key_values", Text}, freeValue, `(?:[^\s=]+="[^"\n]*"(?: [^\s=]+="[^"\n]*")*)?`},
		"marker markerSimpleName": {Field{"marker", Text}, freeValue, ""},
		"cn contextName":          {Field{"context_name", Text}, freeValue, ""},
		"property":                {Field{"property", Text}, freeValue, ""},
		"node_name":               {Field{"node_name", Text}, freeValue, ""}, // Elasticsearch and OpenSearch.
		"ex exception throwable xEx xException xThrowable rEx rException rThrowable rootException wEx wex xwEx": {
			Field{exceptionField, Text}, freeValue, "",
		},
	} {
		for word := range strings.FieldsSeq(words) {
			converters[word] = c
		}
	}
	return converters
}()

// wrapperWords are the conversion words that take a nested pattern.
var wrapperWords = strings.Fields(`highlight style clr black red green yellow blue magenta cyan white gray
	boldRed boldGreen boldYellow boldBlue boldMagenta boldCyan boldWhite replace maxLen maxLength
	enc encode notEmpty varsNotEmpty variablesNotEmpty equals equalsIgnoreCase esb`)

// namedDatePatterns holds the date patterns that Log4j and Logback predefine, without the suffixes
// _PERIOD, _MICROS and _NANOS.
var namedDatePatterns = map[string]string{
	"DEFAULT": "%Y-%m-%d %H:%M:%S,%f", "STRICT": "%Y-%m-%dT%H:%M:%S,%f", "ABSOLUTE": "%H:%M:%S,%f", "DATE": "%d %b %Y %H:%M:%S,%f",
	"ISO8601":       "%Y-%m-%d%_%H:%M:%S,%f", // Only Log4j 2 writes the T.
	"ISO8601_BASIC": "%Y%m%dT%H%M%S,%f", "COMPACT": "%Y%m%d%H%M%S%f", "UNIX": "%s", "UNIX_MILLIS": "%Q",
	"ISO8601_OFFSET_DATE_TIME_HH": "%Y-%m-%dT%H:%M:%S,%f%z", "ISO8601_OFFSET_DATE_TIME_HHMM": "%Y-%m-%dT%H:%M:%S,%f%z",
	"ISO8601_OFFSET_DATE_TIME_HHCMM": "%Y-%m-%dT%H:%M:%S,%f%z",
	// Despite their names, Log4j writes the day first.
	"US_MONTH_DAY_YEAR2_TIME": "%d/%m/%J %H:%M:%S.%f", "US_MONTH_DAY_YEAR4_TIME": "%d/%m/%Y %H:%M:%S.%f",
}

// conversionStart captures the minimum width, the maximum width and the word of a specifier.
var conversionStart = regexp.MustCompile(`^%(-?\d+)?(?:\.(-?\d+))?(node_name|[A-Za-z]*)`)

// specifier is a conversion specifier such as %-5.5level{lowerCase=true}.
type specifier struct {
	text, word string
	width      int // The minimum width; negative if the value is padded on the right.
	maxWidth   int // 0 if the value is not truncated.
	options    []string
	nested     []element // The pattern in parentheses, as Logback writes it.
	hasNested  bool
}

func (s specifier) getOption(index int) string {
	if index >= len(s.options) {
		return ""
	}
	return s.options[index]
}

var log4jEscapes = map[byte]string{'t': "\t", 'n': "\n", 'r': "", 'f': "\f", '_': ""}

// parseLog4jPattern parses pattern up to its end or, if isInParentheses is set, up to the closing
// parenthesis. It also returns the text after that.
func parseLog4jPattern(pattern string, depth int, isInParentheses bool) (elements []element, rest string, err error) {
	if depth > maxNestingDepth {
		return nil, "", errLayoutTooDeep
	}
	for rest = pattern; rest != ""; {
		added, length := []element{{literal: rest[:1]}}, 1
		switch {
		case rest[0] == ')' && isInParentheses:
			return elements, rest[1:], nil
		case strings.HasPrefix(rest, "%%"):
			length = 2
		case rest[0] == '\\' && len(rest) > 1:
			if literal, isControl := log4jEscapes[rest[1]]; isControl {
				added[0].literal, length = literal, 2
			} else if strings.IndexByte(`\()%{}"':= `, rest[1]) >= 0 {
				added[0].literal, length = rest[1:2], 2
			}
		case rest[0] == '%':
			parsed, err := readSpecifier(rest, depth)
			if err == nil {
				added, err = parsed.toElements(depth)
			}
			if length = len(parsed.text); err != nil {
				return nil, "", err
			}
		}
		if last := len(elements) - 1; last >= 0 && elements[last].syntax == bracketedEnd && len(added) > 0 && added[len(added)-1].syntax == bracketedEnd {
			// The second of two %esb is nested in the first, so that a single value belongs to the first.
			elements, added = elements[:last], append(added, element{syntax: bracketedEnd})
		}
		elements, rest = appendElements(elements, added...), rest[length:]
	}
	if isInParentheses {
		return nil, "", fmt.Errorf("layout has (%.40s without a closing parenthesis", pattern)
	}
	return elements, "", nil
}

// readSpecifier parses the specifier at the start of pattern.
func readSpecifier(pattern string, depth int) (s specifier, err error) {
	match := conversionStart.FindStringSubmatch(pattern)
	s.word = match[3]
	s.width, _ = strconv.Atoi(match[1]) // A missing width is 0.
	s.maxWidth, _ = strconv.Atoi(strings.TrimPrefix(match[2], "-"))
	rest := pattern[len(match[0]):]
	if s.hasNested = strings.HasPrefix(rest, "(") && (s.word == "" || slices.Contains(wrapperWords, s.word)); s.hasNested {
		if s.nested, rest, err = parseLog4jPattern(rest[1:], depth+1, true); err != nil {
			return s, err
		}
	}
	for strings.HasPrefix(rest, "{") && s.word != "n" {
		end := findClosingBrace(rest)
		if end < 0 {
			return s, fmt.Errorf("layout has %s{ without a closing brace", match[0])
		}
		s.options, rest = append(s.options, rest[1:end]), rest[end+1:]
	}
	s.text = pattern[:len(pattern)-len(rest)]
	return s, nil
}

func (s specifier) toElements(depth int) (elements []element, err error) {
	c, isKnown := log4jConverters[s.word]
	switch {
	case isKnown && c.class == freeValue && slices.Contains(s.options, wordOption):
		s.options = slices.DeleteFunc(s.options, func(option string) bool { return option == wordOption })
		value := s.toValue(c)
		value.class, value.shape = shapedValue, wordShape
		return s.pad([]element{value}), nil
	case isKnown:
		return s.pad([]element{s.toValue(c)}), nil
	case s.word == "n":
		return []element{{literal: "\n"}}, nil
	case s.word == "nopex" || s.word == "nopexception":
		return nil, nil
	case s.word == "d" || s.word == "date":
		value, err := s.toDate()
		return s.pad([]element{value}), err
	case s.word == "correlationId":
		return buildCorrelationElements(s.text), nil
	case s.hasNested || slices.Contains(wrapperWords, s.word):
		elements, err = s.toWrapper(depth)
		return s.pad(elements), err
	}
	return nil, fmt.Errorf("layout has the unknown conversion word %%%s; for a custom converter, write %%X{name} in its place", s.word)
}

// pad surrounds elements with the spaces that the minimum width adds.
func (s specifier) pad(elements []element) []element {
	if s.width == 0 || len(elements) == 0 {
		return elements
	}
	if e := &elements[0]; len(elements) == 1 && e.field.Name == levelField && e.class == shapedValue {
		// The padding of a level is exact, so that a message keeps its leading spaces.
		e.width, e.capture.trimsRight, e.capture.trimsLeft = s.width, true, true
		return elements
	}
	if len(elements) == 1 && elements[0].class == freeValue && elements[0].field.Name != levelField {
		elements[0].width, elements[0].hasFixedWidth = s.width, s.maxWidth == max(s.width, -s.width)
	}
	padding := []element{{syntax: paddingSyntax}}
	if s.width > 0 {
		return slices.Concat(padding, elements)
	}
	elements[len(elements)-1].capture.trimsRight = true
	return slices.Concat(elements, padding)
}

func (s specifier) toValue(c converter) element {
	e := element{directive: s.text, field: c.field, class: c.class, shape: c.shape}
	e.capture.emptyIsNull, e.capture.questionMarkIsNull = c.field.Name != messageField, c.class == shapedValue
	switch key, _, _ := strings.Cut(s.getOption(0), ":-"); {
	case slices.Contains([]string{"mdc", "map", "property"}, c.field.Name) && key != "" && !strings.Contains(key, ","):
		e.field.Name, e.shape, e.isContext = toColumnName(strings.TrimSpace(key)), "", true
	case c.field.Name == levelField && (s.maxWidth > 0 || key != ""):
		e.class, e.shape = freeValue, nameShape // The level is abbreviated or renamed.
	case c.class == freeValue && s.maxWidth > 0:
		e.shape = ""
	}
	e.field.Name = cmp.Or(e.field.Name, c.field.Name)
	return e
}

var (
	datePatternSuffix = strings.NewReplacer("_MICROS", "", "_NANOS", "", "_PERIOD", "")
	// logbackDateOptions captures the quoted or bare pattern, and the time zone, of %d{pattern, zone, locale}.
	logbackDateOptions = regexp.MustCompile(`^\s*(?:"([^"]*)"|(.*?))\s*(?:,\s*"?(UTC|GMT[+\d:-]*|[A-Z][a-z]+/[\w/+-]+|[A-Z]{1,2}[ES]T)"?\s*(?:,\s*[a-z]{2}[\w-]*\s*)?)?$`)
)

func (s specifier) toDate() (e element, err error) {
	pattern, zoneName := s.getOption(0), s.getOption(1)
	if match := logbackDateOptions.FindStringSubmatch(pattern); match != nil {
		pattern, zoneName = match[1]+match[2], cmp.Or(match[3], zoneName)
	}
	timeLayout, isNamed := namedDatePatterns[datePatternSuffix.Replace(cmp.Or(pattern, "DEFAULT"))]
	if strings.Contains(pattern, "_PERIOD") {
		timeLayout = strings.Replace(timeLayout, ",", ".", 1)
	}
	if !isNamed {
		if timeLayout, err = translateJavaDate(pattern, true); err != nil {
			return e, fmt.Errorf("the specifier %s of layout %w", s.text, err)
		}
	}
	var zone *time.Location
	if zoneName != "" {
		if zone, err = loadZone(zoneName); err != nil {
			return e, fmt.Errorf("the specifier %s of layout has the unknown time zone %s", s.text, zoneName)
		}
	}
	e = newTimeElement(s.text, "ts", timeLayout)
	e.capture.zone = zone
	return e, nil
}

// toWrapper returns the elements of a specifier that transforms a nested pattern.
func (s specifier) toWrapper(depth int) (nested []element, err error) {
	if s.word == "esb" && len(s.nested) == 0 { // Spring Boot encloses a property in square brackets.
		s.nested, s.hasNested = []element{s.toValue(log4jConverters["property"])}, true
	}
	if nested = s.nested; !s.hasNested {
		if nested, _, err = parseLog4jPattern(s.getOption(0), depth+1, false); err != nil {
			return nil, err
		}
	}
	switch s.word {
	case "esb":
		return slices.Concat([]element{{syntax: "(?:"}, {literal: "["}}, nested, []element{{literal: "] "}, {syntax: bracketedEnd}}), nil
	case "notEmpty", "varsNotEmpty", "variablesNotEmpty":
		return makeOptional(nested), nil
	case "equals", "equalsIgnoreCase":
		return slices.Concat([]element{{syntax: "(?:" + regexp.QuoteMeta(s.getOption(2)) + "|"}}, nested, []element{{syntax: ")"}}), nil
	case "enc", "encode":
		encoding := map[string]*escaping{"": entityEscaping, "HTML": entityEscaping, "XML": entityEscaping, "JSON": backslashEscaping}
		for i := range nested {
			nested[i].capture.escaping = encoding[strings.ToUpper(s.getOption(1))]
		}
	}
	return nested, nil
}

func makeOptional(elements []element) []element {
	return slices.Concat([]element{{syntax: "(?:"}}, elements, []element{{syntax: ")?"}})
}

// buildCorrelationElements returns the elements of Spring Boot's "[traceId-spanId] ", which is blank
// outside a trace and absent without tracing.
func buildCorrelationElements(directive string) []element {
	newID := func(name string) element {
		return element{directive: directive, field: Field{name, Text}, shape: `[\da-f]+`}
	}
	return makeOptional([]element{{syntax: `\[(?:`}, newID("trace_id"), {syntax: ` *-`}, newID("span_id"), {syntax: `)? *\] `}})
}
