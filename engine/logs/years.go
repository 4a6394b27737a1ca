package logs

import (
	"slices"
	"sort"
	"time"
)

// This file infers the years of timestamps that have none from their order. It matters only for a file that
// [timeDefaults.daysSinceEpoch], which sees one timestamp at a time, would misdate.

const (
	// placeholderYear is the year in which such timestamps are parsed to be compared. It is a leap year that no log has.
	placeholderYear = 9996
	daysPerLeapYear = 366
	// A step back of up to maxDaysOutOfOrder is not a year later. One of up to half a year may be either.
	maxDaysOutOfOrder = 62
	// A file with more runs is not in chronological order.
	maxMonthRuns = 1200
)

// A monthRun is consecutive lines of one month, and any stray lines among them.
type monthRun struct {
	firstLine   int64
	first, last time.Time // The dates of its first and last line, in placeholderYear.
	year        int
	isAmbiguous bool
}

// A timeline is the runs of a file, in order.
type timeline []monthRun

// add adds the date of the next line that has one.
func (t *timeline) add(lineNumber int64, date time.Time) {
	if len(*t) == 0 || (*t)[len(*t)-1].last.Month() != date.Month() {
		t.dropStrayRun(lineNumber, date)
	}
	if last := len(*t) - 1; last >= 0 && (*t)[last].last.Month() == date.Month() {
		(*t)[last].last = date
	} else if len(*t) <= maxMonthRuns {
		*t = append(*t, monthRun{firstLine: lineNumber, first: date, last: date})
	}
}

// isWithinWeekAfter reports whether date is at most a week after previous, whatever their years.
func isWithinWeekAfter(date, previous time.Time) bool {
	const maxPauseDays = 7
	return (date.YearDay()-previous.YearDay()+daysPerLeapYear)%daysPerLeapYear <= maxPauseDays
}

// dropStrayRun removes the last run if it is shorter than the one before, which date resumes. A host with a wrong clock writes such lines.
func (t *timeline) dropStrayRun(lineNumber int64, date time.Time) {
	if count := len(*t); count >= 2 {
		outer, stray := &(*t)[count-2], &(*t)[count-1]
		if isWithinWeekAfter(date, outer.last) && lineNumber-stray.firstLine < stray.firstLine-outer.firstLine {
			*t = (*t)[:count-1]
		}
	}
}

// countNewYears returns the year of run i minus that of the run before it. If isAmbiguous is true, it could also be one more.
func (t timeline) countNewYears(i int) (count int, isAmbiguous bool) {
	switch days := t[i].first.YearDay() - t[i-1].last.YearDay(); {
	case days < -daysPerLeapYear/2:
		return 1, false
	case days >= daysPerLeapYear-maxDaysOutOfOrder:
		return -1, false
	default:
		return 0, days < -maxDaysOutOfOrder
	}
}

// assignYears sets the years of the runs of a file that ends before endLine. It returns nil if calendar gives the same years.
func (t timeline) assignYears(calendar timeDefaults, endLine int64) timeline {
	if len(t) == 0 || len(t) > maxMonthRuns {
		return nil
	}
	calendar.firstMonth = int(t[0].first.Month())
	if calendar.year != 0 {
		t[0].year = calendar.year
		for i := 1; i < len(t); i++ {
			count, _ := t.countNewYears(i)
			t[i].year = max(t[i-1].year+count, calendar.year)
		}
	} else {
		t.dropStrayRun(endLine, toPlaceholderYear(calendar.now))
		last := len(t) - 1
		t[last].year = calendar.inferYear(t[last].last)
		earliestYear := t[last].year // This is the year if every ambiguous step is a year later.
		for i := last - 1; i >= 0; i-- {
			count, isAmbiguous := t.countNewYears(i + 1)
			if earliestYear -= count; isAmbiguous {
				earliestYear--
			}
			t[i].year = min(t[i+1].year-count, calendar.inferYear(t[i].last))
			earliestYear = min(earliestYear, t[i].year)
			t[i].isAmbiguous = earliestYear != t[i].year
		}
	}
	if slices.ContainsFunc(t, func(run monthRun) bool { return run.year != calendar.inferYear(run.first) }) {
		return t
	}
	return nil
}

// findRun returns the run that has lineNumber, or else the first.
func (t timeline) findRun(lineNumber int64) *monthRun {
	return &t[max(sort.Search(len(t), func(i int) bool { return t[i].firstLine > lineNumber })-1, 0)]
}

// getYear returns the year of month in a line of r: the one that puts it nearest to the month of r.
func (r *monthRun) getYear(month int) int {
	switch months := month - int(r.first.Month()); {
	case months > maxMonthsOutOfOrder:
		return r.year - 1
	case months < -maxMonthsOutOfOrder:
		return r.year + 1
	}
	return r.year
}

func toPlaceholderYear(t time.Time) time.Time {
	return time.Date(placeholderYear, t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// inferYear returns the year that c gives to the month and the day of date. February 29 counts as the day before.
func (c *timeDefaults) inferYear(date time.Time) int {
	parsed := dateTime{year: noYear, month: int(date.Month()), day: date.Day()}
	if date.Month() == time.February {
		parsed.day = min(parsed.day, 28)
	}
	days, _ := c.daysSinceEpoch(&parsed)
	return time.Unix(days*secondsPerDay, 0).UTC().Year()
}
