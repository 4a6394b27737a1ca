package field

import (
	"slices"
	"strings"
	"time"

	"kinjoin/engine/ascii"
	"kinjoin/engine/text"
)

// Date is any date other than a birth date.
var Date = &Type{
	Name: "date", Scope: ScopeContext,
	headerTerms: `date dt day since timestamp 일자 날짜 일시`,
	detect: func(s *Sample) float64 {
		if strings.HasPrefix(s.SQLType, "TIME") || s.SQLType == "DATE" {
			return syntaxEvidence
		}
		return scaleEvidence(syntaxEvidence, s.Fraction(text.IsDate), 0.6)
	},
	accepts:   isDateLike,
	normalize: normalizeDate,
	signature: computeDateSignature,
	compare:   compareDates,
	levels:    dateLevels,
}

// BirthDate is a person's date of birth. The values alone cannot distinguish it from a Date.
var BirthDate = &Type{
	Name: "birth_date", Scope: ScopeBirth,
	headerTerms: `dob birth birthday birthdate dateofbirth birthdt birthyear yob born bday geburtsdatum naissance nacimiento 생년월일 생일 출생 生日 生年月日
		nascimento nascita geboortedatum urodzenia dogum lahir ngaysinh namsinh рождения ميلاد 出生 जन्म วันเกิด`,
	detect:    func(s *Sample) float64 { return scaleEvidence(shapeEvidence, s.Fraction(text.IsDate), 1) },
	accepts:   func(raw string) bool { return isDateLike(raw) || isYear(raw) || isResidentNumber(raw) },
	normalize: normalizeDate,
	signature: computeDateSignature,
	compare:   compareDates,
	levels:    dateLevels,
}

var (
	dateLevels = append([]Level{SameGeneration, NearDate}, codeLevels...)

	isShortDate = compileLazily(`^(\d{1,4}[-/. ]\d\d?[-/. ]\d{1,4}|\d\d[01]\d[0-3]\d|\d\d?[- ][A-Za-z]{3}[- ]\d\d)$`)
	isYear      = compileLazily(`^(1[5-9]|20)\d\d(\.0)?$`)
	// isResidentNumber matches a Korean resident registration number, which may be masked. It starts with the birth date, and the next digit gives the century.
	isResidentNumber = compileLazily(`^\d\d[01]\d[0-3]\d(-[1-8]([\d*]{6})?|[1-8][\d*]{6})$`)
	isTimestamp      = compileLazily(`\d[ T]\d\d?:\d\d`)
)

// HasResidentNumbers reports whether the values are Korean resident registration numbers, which a BirthDate field reads as dates.
func (s *Sample) HasResidentNumbers() bool { return s.Fraction(isResidentNumber) > 0.8 }

// isDateLike also accepts a date with a two-digit year.
func isDateLike(raw string) bool { return text.IsDate(raw) || isShortDate(raw) }

// FractionInOrder returns the fraction of the values that are valid dates only in order.
func (s *Sample) FractionInOrder(order text.DateOrder) float64 {
	return s.Fraction(func(raw string) bool { return text.InferDateOrder(raw) == order })
}

// InferDateOrder returns the order of day and month that some values require, or UnknownOrder if none does or they disagree.
func (s *Sample) InferDateOrder() text.DateOrder {
	hasOrder := func(order text.DateOrder) bool {
		return slices.ContainsFunc(s.Values, func(raw string) bool { return text.InferDateOrder(raw) == order })
	}
	switch isDayFirst, isMonthFirst := hasOrder(text.DayFirst), hasOrder(text.MonthFirst); {
	case isDayFirst == isMonthFirst:
		return text.UnknownOrder
	case isDayFirst:
		return text.DayFirst
	}
	return text.MonthFirst
}

// HasTimesOfDay reports whether the values are the times of events. Midnights that a time zone has shifted are not.
func (s *Sample) HasTimesOfDay() bool {
	const maxZoneOffsets = 4 // One zone has had this many, with daylight saving time and changes of law.
	times := map[string]bool{}
	for _, value := range s.Values {
		if colon := strings.IndexByte(value, ':'); colon >= 2 && isTimestamp(value) {
			times[value[colon-2:min(colon+3, len(value))]] = true
		}
	}
	return len(times) > min(maxZoneOffsets, (len(s.Values)+1)/2)
}

// HasSpreadOfAges reports whether the middle 80% of the dates span a generation, as birth dates do.
func (s *Sample) HasSpreadOfAges() bool {
	var years []int
	for _, value := range s.Values {
		if date, isValid := text.ParseDate(value, text.DayFirst); isValid {
			years = append(years, date.Year())
		}
	}
	slices.Sort(years)
	return len(years) > 0 && years[len(years)-1-len(years)/10]-years[len(years)/10] >= generationYears
}

// normalizeDate returns YYYYMMDD, or the digits of a value that is not a valid date.
func normalizeDate(n *Normalizer, raw string) []byte {
	if len(raw) == len(time.DateOnly) && raw[4] == '-' && raw[7] == '-' && ascii.IsASCII(raw) {
		n.output = append(n.output[:0], raw...)
		return removeSeparators(n.output)
	}
	order := text.DayFirst
	if n.Options.Has(MonthFirst) {
		order = text.MonthFirst
	}
	date, isValid := text.ParseDate(raw, order)
	if !isValid && isResidentNumber(raw) {
		century := "19"
		if strings.Contains("3478", strings.TrimPrefix(raw[6:], "-")[:1]) {
			century = "20"
		}
		n.output = append(append(n.output[:0], century...), raw[:6]...)
		return n.output
	} else if !isValid {
		return removeSeparators(n.normalizeAs(text.Text, raw))
	}
	n.output = date.AppendFormat(n.output[:0], "20060102")
	if colon := strings.IndexByte(raw, ':'); colon >= 2 && n.Options.Has(TimeOfDay) {
		n.output = removeSeparators(text.AppendNormalized(n.output, raw[colon-2:], text.Text))
	}
	return n.output
}

// computeDateSignature has a bit for each digit and its position, since any two dates share many bigrams.
func computeDateSignature(value string) (signature uint64) {
	for position := 1; position < len(value); position++ {
		signature |= 1 << ((10*position + int(value[position])) % 64)
	}
	return signature
}

const (
	maxNearMonths   = 13 // This covers a wrong year or a wrong month.
	generationYears = 15 // A parent is at least this much older than a child.
)

// compareYears has no level for a typo, since most pairs of years are one or two edits apart.
func compareYears(a, b string) Result {
	years := 0
	for i := range len(a) {
		years = 10*years + int(a[i]) - int(b[i])
	}
	switch years = max(years, -years); {
	case years <= 1:
		return Result{NearDate, 0.6}
	case years < generationYears:
		return Result{SameGeneration, 0.2}
	}
	return differentResult
}

func compareDates(c *Comparator, x, y Cell) Result {
	a, b := c.getTexts(x, y)
	nearDate, sameGeneration, severalEdits := Result{NearDate, 0.6}, Result{SameGeneration, 0.2}, Result{SeveralEdits, 0.45}
	if len(a) != len("20060102") || len(b) != len(a) {
		if strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
			return nearDate
		}
		if len(a) == len("2006") && len(b) == len(a) && isDigits(a) && isDigits(b) {
			return compareYears(a, b)
		}
		return sameGeneration.Max(c.compareCodeTexts(a, b))
	}
	edits, last := 0, 0
	for i := range len(a) {
		if a[i] != b[i] {
			edits, last = edits+1, i
		}
	}
	subtractDigit := func(i int) int { return int(a[i]) - int(b[i]) }
	years := 1000*subtractDigit(0) + 100*subtractDigit(1) + 10*subtractDigit(2) + subtractDigit(3)
	months := 12*years + 10*subtractDigit(4) + subtractDigit(5)
	switch {
	case edits == 1, edits == 2 && a[last] == b[last-1] && a[last-1] == b[last], years == 0 && a[4:6] == b[6:] && a[6:] == b[4:6]:
		return Result{OneEdit, 0.9}
	case max(years, -years) >= generationYears && edits == 2:
		return severalEdits
	case max(years, -years) >= generationYears:
		return differentResult
	case edits == 2:
		return Result{TwoEdits, 0.72}
	case years == 0 || max(months, -months) <= maxNearMonths:
		return nearDate
	case edits == 3:
		return severalEdits
	}
	return sameGeneration
}
