package logs

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"kinjoin/engine/ascii"
)

const (
	noYear        = -1
	secondsPerDay = 24 * 60 * 60
	// A month that precedes the first month of its file by more than this is in the next year.
	maxMonthsOutOfOrder = 6
)

// dateTime holds the fields of a timestamp as they were written.
type dateTime struct {
	year, month, day             int
	hour, minute, second, micros int
	utcOffset                    int // Seconds east of UTC.
	hasOffset                    bool
	dayOfYear                    int    // 0 if the timestamp has none.
	zoneName                     string // A region or an ambiguous abbreviation, in place of an offset.
}

// timeParser parses a timestamp. Once failed is set, its other fields are undefined.
type timeParser struct {
	dateTime
	text     string
	position int
	failed   bool

	meridiem int // 0 for AM, 1 for PM, or -1.
	// These constrain the next number, which adjoins another one.
	minDigits, reservedDigits int
}

// parse reports whether all of text matches layout, and sets p.dateTime.
func (p *timeParser) parse(text, layout string) bool {
	*p = timeParser{text: text, dateTime: dateTime{year: noYear, month: 1, day: 1}, meridiem: -1}
	p.parseSection(layout)
	if p.meridiem >= 0 && p.hour <= 12 {
		p.hour = p.hour%12 + 12*p.meridiem
	}
	p.require(p.meridiem != 0 || p.hour < 12)
	return !p.failed && p.position == len(text)
}

// parseOptionalSection parses the optional section at the start of layout, or nothing if that
// fails. It returns the length of the section, including its closing directive.
func (p *timeParser) parseOptionalSection(layout string) (length int) {
	for depth := 1; depth > 0; length++ {
		if layout[length] == '%' {
			if length++; layout[length] == '[' {
				depth++
			} else if layout[length] == ']' {
				depth--
			}
		}
	}
	saved := *p
	if p.parseSection(layout[:length-len("%]")]); p.failed {
		*p = saved
	}
	return length
}

func (p *timeParser) parseSection(layout string) {
	text := p.text
	for i := 0; i < len(layout) && !p.failed; i++ {
		if layout[i] != '%' {
			p.require(p.consume(layout[i]) || layout[i] == ' ' && i > 0 && layout[i-1] == ' ')
			for layout[i] == ' ' && p.consume(' ') {
				continue
			}
			continue
		}
		switch i++; layout[i] {
		case 'Y':
			p.year = p.parseNumber(4, 4, 9999)
		case 'y':
			p.year = 1969 + (p.parseNumber(2, 2, 99)+31)%100
		case 'J':
			p.year = 2000 + p.parseNumber(2, 2, 99)
		case 'j':
			p.dayOfYear = p.parseNumber(1, 3, 366)
			p.require(p.dayOfYear > 0)
		case 'm':
			p.month = p.parseNumber(1, 2, 12)
		case 'd':
			p.day = p.parseNumber(1, 2, 31)
		case 'b':
			p.month = p.parseMonthName()
		case 'a':
			p.parseWeekday()
		case 'H':
			p.hour = p.parseNumber(1, 2, 23)
		case 'I':
			p.hour = p.parseNumber(1, 2, 12)
		case 'h':
			p.hour, p.meridiem = p.parseNumber(1, 2, 12), max(p.meridiem, 0)
			p.require(p.hour > 0)
		case 'K':
			p.hour = p.parseNumber(1, 2, 11)
		case 'k':
			hour := p.parseNumber(1, 2, 24)
			p.hour = hour % 24
			p.require(hour > 0)
		case 'M':
			p.minute = p.parseNumber(1, 2, 59)
		case 'S':
			p.second = p.parseNumber(1, 2, 60)
		case 'p':
			p.meridiem = p.parseMeridiem()
		case 'f':
			p.parseFraction()
		case 'z':
			p.parseZone()
		case 's':
			p.parseEpoch(10, 1e6)
		case 'Q':
			p.parseEpoch(13, 1e3)
		case 'U':
			p.parseEpoch(16, 1)
		case '[':
			i += p.parseOptionalSection(layout[i+1:])
		case '=':
			p.minDigits = 2
		case '<':
			i++
			p.reservedDigits = int(layout[i] - '0')
		case '%':
			p.require(p.consume('%'))
		case '/':
			p.require(p.consume('-') || p.consume('/') || p.consume('.'))
		case '_':
			p.require(p.consume(' ') || p.consume('T'))
		case ':':
			if p.consume(':') {
				p.second = p.parseNumber(2, 2, 60)
			}
		case '.':
			if p.consume('.') || p.consume(',') {
				p.parseFraction()
			}
		case '~':
			if p.consume(' '); p.position < len(text) {
				p.parseZone()
			}
		case '?':
			if p.position == len(text) {
				return
			}
		}
	}
}

func (p *timeParser) require(ok bool) { p.failed = p.failed || !ok }

func (p *timeParser) consume(b byte) bool {
	if p.position < len(p.text) && p.text[p.position] == b {
		p.position++
		return true
	}
	return false
}

func (p *timeParser) consumeWord(word string) bool {
	found := strings.EqualFold(p.text[p.position:min(p.position+len(word), len(p.text))], word)
	if found {
		p.position += len(word)
	}
	return found
}

func (p *timeParser) parseNumber(minDigits, maxDigits, maxValue int) (n int) {
	text, position := p.text, p.position
	if p.minDigits|p.reservedDigits != 0 {
		digitCount := len(text) - position - len(strings.TrimLeft(text[position:], "0123456789"))
		minDigits, maxDigits = max(minDigits, p.minDigits), min(maxDigits, digitCount-p.reservedDigits)
		p.minDigits, p.reservedDigits = 0, 0
	}
	for end := min(len(text), position+maxDigits); position < end && ascii.IsDigit(text[position]); position++ {
		n = 10*n + int(text[position]-'0')
	}
	p.require(position-p.position >= minDigits && n <= maxValue)
	p.position = position
	return n
}

// parseName consumes a word and returns the index of its prefix in names, a concatenation of
// three-letter lowercase names.
func (p *timeParser) parseName(names string) int {
	word := p.text[p.position:]
	for p.position < len(p.text) && ascii.IsLetter(p.text[p.position]) {
		p.position++
	}
	for i := 0; i < len(names) && len(word) >= 3; i += 3 {
		if word[0]|0x20 == names[i] && word[1]|0x20 == names[i+1] && word[2]|0x20 == names[i+2] {
			return i / 3
		}
	}
	p.failed = true
	return 0
}

// parseMonthName consumes an English or a Korean month name and returns its number.
func (p *timeParser) parseMonthName() int {
	if p.position < len(p.text) && ascii.IsDigit(p.text[p.position]) {
		month := p.parseNumber(1, 2, 12)
		p.require(p.consumeWord("월"))
		return month
	}
	return 1 + p.parseName("janfebmaraprmayjunjulaugsepoctnovdec")
}

func (p *timeParser) parseWeekday() {
	if r, width := utf8.DecodeRuneInString(p.text[p.position:]); strings.ContainsRune("일월화수목금토", r) {
		p.position += width
		p.consumeWord("요일")
		return
	}
	p.parseName("sunmontuewedthufrisat")
}

// parseMeridiem returns 0 for AM and 1 for PM.
func (p *timeParser) parseMeridiem() int {
	if p.consumeWord("pm") || p.consumeWord("오후") {
		return 1
	}
	p.require(p.consumeWord("am") || p.consumeWord("오전"))
	return 0
}

func (p *timeParser) parseFraction() {
	start := p.position
	nanos := p.parseNumber(1, 9, 999_999_999)
	for range 9 - (p.position - start) {
		nanos *= 10
	}
	p.micros = nanos / 1000
}

// hoursByAbbreviation holds the UTC offsets of common time zone abbreviations. It omits the
// ambiguous ones, such as CST, IST and BST.
var hoursByAbbreviation = map[string]int{
	"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "KST": 9, "JST": 9, "HKT": 8, "SGT": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
	"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}

// parseZone consumes an offset such as +09, +0900, +09:00 or GMT+9, an abbreviation, or a region
// such as Asia/Seoul.
func (p *timeParser) parseZone() {
	start, minHourDigits := p.position, 2
	for p.position < len(p.text) && (ascii.IsLetter(p.text[p.position]) || p.position > start && strings.IndexByte("/_", p.text[p.position]) >= 0) {
		p.position++
	}
	if name := p.text[start:p.position]; name != "" {
		hours, isKnown := hoursByAbbreviation[strings.ToUpper(name)]
		if !isKnown {
			p.zoneName = name
			return
		}
		p.utcOffset, p.hasOffset, minHourDigits = 3600*hours, true, 1
		if rest := p.text[p.position:]; hours != 0 || len(rest) < 2 || rest[0] != '+' && rest[0] != '-' || !ascii.IsDigit(rest[1]) {
			return
		}
	}
	sign := 1
	if !p.consume('+') {
		sign = -1
		p.require(p.consume('-'))
	}
	minutes := 60 * p.parseNumber(minHourDigits, 2, 18)
	if p.consume(':') || p.position < len(p.text) && ascii.IsDigit(p.text[p.position]) {
		minutes += p.parseNumber(2, 2, 59)
	}
	seconds := 60 * minutes
	if rest := p.text[p.position:]; len(rest) == len(":00") && p.consume(':') {
		seconds += p.parseNumber(2, 2, 59)
	}
	p.utcOffset, p.hasOffset = sign*seconds, true
}

// parseEpoch consumes a Unix time of at most maxDigits digits, in units of microsPerUnit.
func (p *timeParser) parseEpoch(maxDigits int, microsPerUnit int64) {
	t := time.UnixMicro(int64(p.parseNumber(1, maxDigits, math.MaxInt)) * microsPerUnit).UTC()
	p.year, p.month, p.day, p.micros, p.hasOffset = t.Year(), int(t.Month()), t.Day(), t.Nanosecond()/1000, true
	p.hour, p.minute, p.second = t.Clock()
}

// timeDefaults supplies the time zone and the year where a timestamp omits them.
type timeDefaults struct {
	zone *time.Location
	year int
	// firstMonth is the month of the first timestamp of the file, to which year applies, or 0.
	firstMonth int
	// now is the latest time at which the text can have been written.
	now time.Time
	// run has the line of the timestamp. If it is not nil, it replaces year and firstMonth.
	run *monthRun
}

// isRegion reports whether name is an abbreviation that also names a zone with daylight saving time.
func isRegion(name string) bool { return name == "CET" || name == "EET" || name == "WET" }

func loadZone(name string) (*time.Location, error) {
	if p := (timeParser{}); p.parse(name, "%z") && p.hasOffset && !isRegion(name) {
		return time.FixedZone(name, p.utcOffset), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf("timezone := '%s' is not known; use a name such as 'Asia/Seoul' or an offset such as '+09:00'", name)
	}
	return zone, nil
}

// timeConverter converts text to dates and timestamps. It is not safe for concurrent use.
type timeConverter struct {
	timeDefaults
	parser      timeParser
	layoutIndex int // The layout that matched last.

	// Consecutive lines usually have the same date, so days caches the conversion of date.
	date [4]int
	days int64

	zonesByName map[string]*time.Location // The regions that timestamps have named.
}

// setCalendar sets the defaults that depend on the file, and invalidates the cached date.
func (c *timeConverter) setCalendar(now time.Time, firstMonth int) {
	c.now, c.firstMonth, c.run, c.date = now, firstMonth, nil, [4]int{}
}

func (c *timeConverter) setMonthRun(run *monthRun) {
	if run != c.run {
		c.run, c.date = run, [4]int{}
	}
}

// convert parses text with any of layouts and returns days for a Date, otherwise microseconds.
func (c *timeConverter) convert(text string, layouts []string, kind Kind) (value int64, ok bool) {
	for attempt := 0; c.layoutIndex >= len(layouts) || !c.parser.parse(text, layouts[c.layoutIndex]); attempt++ {
		if attempt == len(layouts) {
			return 0, false
		}
		c.layoutIndex = (c.layoutIndex + 1) % len(layouts)
	}
	parsed := &c.parser.dateTime
	secondOfDay := int64(parsed.hour*3600 + parsed.minute*60 + parsed.second)
	if kind == Time {
		return secondOfDay*1e6 + int64(parsed.micros), secondOfDay < secondsPerDay
	}
	if date := [4]int{parsed.year, parsed.month, parsed.day, parsed.dayOfYear}; date != c.date || parsed.day == 0 {
		days, exists := c.daysSinceEpoch(parsed)
		if !exists {
			return 0, false
		}
		c.date, c.days = date, days
	}
	if kind == Date {
		return c.days, true
	}
	seconds := c.days*secondsPerDay + secondOfDay - int64(parsed.utcOffset)
	if parsed.zoneName != "" {
		seconds, ok = c.convertFromNamedZone(seconds, parsed.zoneName)
		return seconds*1e6 + int64(parsed.micros), ok
	}
	if !parsed.hasOffset && c.zone != nil {
		seconds = convertToUTC(seconds, c.zone)
	}
	return seconds*1e6 + int64(parsed.micros), parsed.hasOffset || c.zone != nil || kind == Timestamp
}

// convertFromNamedZone converts localSeconds to Unix time. name is a region, or the abbreviation
// that c.zone has at that time.
func (c *timeConverter) convertFromNamedZone(localSeconds int64, name string) (seconds int64, ok bool) {
	if !strings.Contains(name, "/") {
		if c.zone == nil {
			return 0, false
		}
		seconds = convertToUTC(localSeconds, c.zone)
		abbreviation, _ := time.Unix(seconds, 0).In(c.zone).Zone()
		return seconds, abbreviation == name
	}
	zone, isCached := c.zonesByName[name]
	if !isCached {
		const maxCachedZones, maxNameLength = 1000, 64
		if len(name) > maxNameLength {
			return 0, false
		}
		if c.zonesByName == nil || len(c.zonesByName) == maxCachedZones {
			c.zonesByName = map[string]*time.Location{}
		}
		name = strings.Clone(name)
		zone, _ = time.LoadLocation(name) // An unknown region is cached as nil.
		c.zonesByName[name] = zone
	}
	if zone == nil {
		return 0, false
	}
	return convertToUTC(localSeconds, zone), true
}

// convertToUTC converts localSeconds in zone to Unix time. As in Java, a time that a daylight
// saving transition repeats or skips takes the offset from before the transition.
func convertToUTC(localSeconds int64, zone *time.Location) int64 {
	offsetAt := func(instant int64) int64 {
		_, offset := time.Unix(instant, 0).In(zone).Zone()
		return int64(offset)
	}
	before := offsetAt(localSeconds - secondsPerDay)
	if after := offsetAt(localSeconds - before); after != before && offsetAt(localSeconds-after) == after {
		return localSeconds - after
	}
	return localSeconds - before
}

// daysSinceEpoch returns the day number of parsed and whether that date exists.
func (c *timeDefaults) daysSinceEpoch(parsed *dateTime) (days int64, exists bool) {
	resolveInYear := func(year int) (int64, bool) {
		if parsed.dayOfYear > 0 {
			t := time.Date(year, time.January, parsed.dayOfYear, 0, 0, 0, 0, time.UTC)
			return t.Unix() / secondsPerDay, t.Year() == year
		}
		t := time.Date(year, time.Month(parsed.month), parsed.day, 0, 0, 0, 0, time.UTC)
		return t.Unix() / secondsPerDay, parsed.month > 0 && t.Day() == parsed.day
	}
	// Allow one day for time zones ahead of UTC.
	tomorrow := c.now.UTC().AddDate(0, 0, 1)
	switch {
	case parsed.year != noYear:
		return resolveInYear(parsed.year)
	case c.run != nil:
		month := parsed.month
		if parsed.dayOfYear > 0 {
			month = int(time.Date(placeholderYear, time.January, parsed.dayOfYear, 0, 0, 0, 0, time.UTC).Month())
		}
		year := c.run.getYear(month)
		if days, exists = resolveInYear(year); c.year == 0 && days > tomorrow.Unix()/secondsPerDay {
			return resolveInYear(year - 1)
		}
		return days, exists
	case c.year != 0 && parsed.dayOfYear == 0 && c.firstMonth-parsed.month > maxMonthsOutOfOrder:
		return resolveInYear(c.year + 1)
	case c.year != 0:
		return resolveInYear(c.year)
	}
	for yearsAgo := range 9 { // Leap days may be eight years apart.
		if days, exists = resolveInYear(tomorrow.Year() - yearsAgo); exists && days <= tomorrow.Unix()/secondsPerDay {
			return days, true
		}
	}
	return 0, false
}
