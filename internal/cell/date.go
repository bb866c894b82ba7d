package cell

import (
	"bytes"
	"math"
	"strings"
	"time"
)

// A cursor is the text that is still to be read.
type cursor []byte

// digits reads up to limit digits and counts them.
func (c *cursor) digits(limit int) (value, n int) {
	for text := *c; n < len(text) && n < limit && text[n]-'0' < 10; n++ {
		value = value*10 + int(text[n]-'0')
	}
	*c = (*c)[n:]
	return value, n
}

// take reads one of the given bytes, or returns 0.
func (c *cursor) take(bytes string) byte {
	if len(*c) == 0 || strings.IndexByte(bytes, (*c)[0]) < 0 {
		return 0
	}
	b := (*c)[0]
	*c = (*c)[1:]
	return b
}

// word reads the given word in any case.
func (c *cursor) word(word string) bool {
	if len(*c) < len(word) || (*c)[0]|0x20 != word[0]|0x20 || !bytes.EqualFold((*c)[:len(word)], []byte(word)) {
		return false
	}
	*c = (*c)[len(word):]
	return true
}

// A part is one of the three parts of a date. A month's name has no digits.
type part struct{ value, digits int }

func (c *cursor) part() (part, bool) {
	if value, n := c.digits(4); n > 0 {
		if len(*c) > 1 && (*c)[0] >= 'a' {
			_ = c.word("st") || c.word("nd") || c.word("rd") || c.word("th")
		}
		return part{value, n}, true
	}
	for month := time.January; month <= time.December; month++ {
		if c.word(month.String()) || month == time.September && c.word("Sept") || c.word(month.String()[:3]) {
			return part{value: int(month)}, true
		}
	}
	return part{}, false
}

// readDate reads a date with its year first or last, and then perhaps a time and a zone.
func readDate(text []byte) (Cell, bool) {
	c := cursor(text)
	var parts [3]part
	var marks [3]byte
	for i := range parts {
		if i > 0 {
			marks[i] = c.take("-/.,")
			if space := c.take(" "); marks[i] == 0 {
				marks[i] = space
			}
		}
		var ok bool
		if parts[i], ok = c.part(); !ok {
			return Cell{}, false
		}
	}
	seconds, fraction, ok := c.clock()
	if !ok {
		return Cell{}, false
	}
	at := func(year, month, day part) float64 { return instant(year, month, day, seconds, fraction) }
	a, b, last := parts[0], parts[1], parts[2]
	date := Cell{Class: Date}
	switch {
	case a.digits == 0:
		date.readings[0] = at(last, a, b)
	case b.digits == 0 && a.digits <= 2:
		date.readings[0] = at(last, b, a)
	case b.digits > 0 && (marks[1] != marks[2] || marks[1] == ' ' || marks[1] == ',' || marks[1] == 0):
		return Cell{}, false
	case a.digits == 4:
		date.readings[0] = at(a, b, last)
	case last.digits == 2 && marks[1] != '/' && a.digits+b.digits < 4: // 1.2.10 is a version
		return Cell{}, false
	default:
		date.readings, date.shortYear = [2]float64{at(last, b, a), at(last, a, b)}, last.digits == 2
		return date, !math.IsNaN(date.readings[0]) || !math.IsNaN(date.readings[1])
	}
	date.readings[1] = date.readings[0]
	return date, !math.IsNaN(date.readings[0])
}

// readISO is a short cut for the dates that large files have, which start as 2024-01-31 does.
func readISO(text []byte) (float64, bool) {
	if len(text) < 10 || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	digits := 0
	at := func(c cursor) part {
		value, n := c.digits(4)
		digits += n
		return part{value, n}
	}
	year, month, day, rest := at(text[:4]), at(text[5:7]), at(text[8:10]), cursor(text[10:])
	seconds, fraction, ok := rest.clock()
	days := instant(year, month, day, seconds, fraction)
	return days, ok && digits == 8 && !math.IsNaN(days)
}

const secondsPerDay = 24 * 60 * 60

// Days counts those from 1970-01-01 UTC to a moment. It rounds as reading the same moment from text does.
func Days(t time.Time) float64 {
	return (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / secondsPerDay
}

// instant counts days from 1970-01-01, or returns NaN. Two-digit years run from 1969 to 2068, as in POSIX.
func instant(year, month, day part, seconds int, fraction float64) float64 {
	if year.digits == 2 {
		year.value = 1969 + (year.value+31)%100
	} else if year.digits != 4 {
		return math.NaN()
	}
	if month.value < 1 || month.value > 12 || month.digits > 2 || day.digits < 1 || day.digits > 2 || day.value < 1 {
		return math.NaN()
	}
	t := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	if day.value > 28 && t.Day() != day.value {
		return math.NaN()
	}
	return (float64(t.Unix()+int64(seconds)) + fraction) / secondsPerDay
}

// clock reads the rest of the text as a time of day, and returns it in UTC.
func (c *cursor) clock() (seconds int, fraction float64, ok bool) {
	if len(*c) == 0 {
		return 0, 0, true
	}
	c.take(",")
	if c.take("T ") == 0 {
		return 0, 0, false
	}
	hour, n := c.digits(2)
	if n == 0 || c.take(":") == 0 {
		return 0, 0, false
	}
	minute, n := c.digits(2)
	second := 0
	if n == 2 && c.take(":") != 0 {
		if second, n = c.digits(2); c.take(".,") != 0 {
			value, places := c.digits(9)
			fraction = float64(value) / math.Pow10(places)
		}
	}
	c.take(" ")
	if pm := c.word("pm"); pm || c.word("am") {
		if hour > 12 {
			return 0, 0, false
		}
		if hour %= 12; pm {
			hour += 12
		}
		c.take(" ")
	}
	offset, ok := c.zone()
	return hour*3600 + minute*60 + second - offset, fraction, ok && n == 2 && hour <= 24 && minute < 60 && second <= 60
}

// zone reads the rest of the text as an offset from UTC, in seconds.
func (c *cursor) zone() (int, bool) {
	_ = c.word("Z") || c.word("UTC") || c.word("GMT")
	sign := c.take("+-")
	if sign == 0 {
		return 0, len(*c) == 0
	}
	hours, n := c.digits(2)
	c.take(":")
	minutes, _ := c.digits(2)
	offset := hours*3600 + minutes*60
	if sign == '-' {
		offset = -offset
	}
	return offset, n > 0 && len(*c) == 0 && hours < 24 && minutes < 60
}
