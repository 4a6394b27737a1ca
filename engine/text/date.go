package text

import (
	"strconv"
	"strings"
	"time"

	"kinjoin/engine/ascii"
)

// DateOrder is the order of the day and the month in a date such as 01/02/2024.
type DateOrder uint8

// The date orders. With UnknownOrder, only unambiguous dates parse.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

var (
	months = parseSynonyms(`1/jan/january 2/feb/february 3/mar/march 4/apr/april 5/may 6/jun/june 7/jul/july 8/aug/august
		9/sep/sept/september 10/oct/october 11/nov/november 12/dec/december`)
	dateStopWords = parseSynonyms(`st nd rd th of the mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday
		sat saturday sun sunday 년 월 일 생 일생 화 수 목 금 토 월요일 화요일 수요일 목요일 금요일 토요일 일요일 年 月 日`)
)

// appendDate appends the date s as YYYY-MM-DD. An invalid or ambiguous date is normalized as Text,
// so that it equals only the same spelling.
func appendDate(dst []byte, s string) []byte {
	start := len(dst)
	dst, words := foldText(dst, s)
	if n := ascii.CountLeadingDigits(words); n == len("YYYYMMDDhhmmss") && n == len(words) || n == len("YYYYMMDD") && words[n:] == " 0" {
		words = words[:len("YYYYMMDD")] // A compact timestamp, or a date that a spreadsheet parsed as a number.
	}
	if date, ok := parseFoldedDate(words, s, UnknownOrder); ok {
		return date.AppendFormat(dst[:start], time.DateOnly)
	}
	return dst
}

// ParseDate parses a date with a four-digit year and a numeric or English month, and ignores a time
// of day after it. order resolves an ambiguous day and month.
func ParseDate(s string, order DateOrder) (date time.Time, ok bool) {
	var buffer [64]byte
	if len(s) > len(buffer) {
		return date, false
	}
	_, words := foldText(buffer[:0], s)
	return parseFoldedDate(words, s, order)
}

// datePart is a numeric component of a date. digits is 0 for the name of a month.
type datePart struct{ value, digits int }

func parseFoldedDate(words, original string, order DateOrder) (date time.Time, ok bool) {
	parts, ok := splitDateParts(words, strings.Contains(original, ":") || strings.Contains(original, "시"))
	year, month, day := parts[0], parts[1], parts[2]
	if year.digits != 4 {
		year, month, day = parts[2], parts[0], parts[1]
		switch {
		case day.digits == 0 || month.value > 12:
			month, day = day, month
		case month.digits == 0 || day.value > 12 || day.value == month.value:
		case order == DayFirst:
			month, day = day, month
		case order == UnknownOrder:
			return date, false
		}
	}
	date = time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	_, normalizedMonth, normalizedDay := date.Date()
	return date, ok && year.digits == 4 && year.value > 0 && month.digits <= 2 && 0 < day.digits && day.digits <= 2 &&
		int(normalizedMonth) == month.value && normalizedDay == day.value
}

func splitDateParts(words string, hasTime bool) (parts [3]datePart, ok bool) {
	partCount := 0
	for words != "" && (partCount < len(parts) || !hasTime) {
		digits := ascii.CountLeadingDigits(words)
		end := digits
		for digits == 0 && end < len(words) && words[end] != ' ' && !ascii.IsDigit(words[end]) {
			end++
		}
		token := words[:end]
		words = strings.TrimPrefix(words[end:], " ")
		if digits == 0 {
			if dateStopWords.has(token) {
				continue
			}
			token = months.get(token)
		}
		if token == "" || digits > len("YYYYMMDD") || partCount == len(parts) {
			return parts, false
		}
		value, _ := strconv.Atoi(token)
		if digits == len("YYYYMMDD") && partCount == 0 && token[0] != '0' {
			parts, partCount = [3]datePart{{value / 10000, 4}, {value / 100 % 100, 2}, {value % 100, 2}}, len(parts)
			continue
		}
		parts[partCount] = datePart{value, digits}
		partCount++
	}
	return parts, partCount == len(parts)
}
