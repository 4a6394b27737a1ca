package text

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"kinjoin/engine/ascii"
)

// timePattern matches hours, minutes, seconds and a UTC offset.
var timePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d\d?)(?::|시 ?)(\d\d?)?(?:(?::|분 ?)(\d\d?(?:\.\d+)?))? ?(?:[ap]m ?)?(?:([+-]\d\d):?(\d\d)?)?`)
})

// yearMonthPattern matches 2024-03 and 2024.9, which as a number would sort after 2024.10.
var yearMonthPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(19|20)\d\d[-./](0?[1-9]|1[0-2])$`) })

const dateDigits = len("YYYYMMDD")

// ParseRecency returns a sort key for s, which is a number, a month, a date or a timestamp; later
// values have greater keys. The last three map to the number YYYYMMDD.hhmmss, so a column may mix
// 2024-03, 20240315, 2024-03-15 and 202403151030. order resolves an ambiguous day and month.
func ParseRecency(s string, order DateOrder) (rank float64, ok bool) {
	s = strings.TrimSpace(s)
	if len(s) < dateDigits && yearMonthPattern().MatchString(s) {
		s = fmt.Sprintf("%s%02s00", s[:len("YYYY")], s[len("YYYY-"):])
	} else if isCompactTimestamp(s) {
		s = s[:dateDigits] + "." + s[dateDigits:]
	}
	if number, err := strconv.ParseFloat(s, 64); err == nil {
		return number, !math.IsNaN(number)
	}
	date, ok := ParseDate(s, order)
	instant := date.Add(parseTimeOfDay(strings.ToLower(s)))
	year, month, day := instant.Date()
	hour, minute, second := instant.Clock()
	return float64(year*1e4+int(month)*100+day) + (float64(hour*1e4+minute*100+second)+float64(instant.Nanosecond())/1e9)/1e6, ok
}

// isCompactTimestamp reports whether s is YYYYMMDD followed by the time in minutes, seconds or
// milliseconds. Unix timestamps have other lengths.
func isCompactTimestamp(s string) bool {
	if ascii.CountLeadingDigits(s) != len(s) || len(s) != 12 && len(s) != 14 && len(s) != 17 || s[:2] != "19" && s[:2] != "20" {
		return false
	}
	_, err := time.Parse("20060102", s[:dateDigits])
	return err == nil
}

// parseTimeOfDay returns the time since midnight UTC of 14:30, 2:30 pm, 오후 2시 30분 or 14:30:00+09:00
// in s.
func parseTimeOfDay(s string) time.Duration {
	var parts [6]float64
	submatches := timePattern().FindStringSubmatch(s)
	for i := 1; i < len(submatches); i++ {
		parts[i], _ = strconv.ParseFloat(submatches[i], 64) // An absent group is zero.
	}
	hours := parts[1]
	if strings.Contains(s, "pm") || strings.Contains(s, "오후") {
		hours = math.Mod(hours, 12) + 12
	} else if strings.Contains(s, "am") || strings.Contains(s, "오전") {
		hours = math.Mod(hours, 12)
	}
	minutes := (hours-parts[4])*60 + parts[2] - math.Copysign(parts[5], parts[4])
	return time.Duration((minutes*60 + parts[3]) * float64(time.Second))
}
