// Package cell reads numbers and dates as people spell them, and works out the type of a column from its cells.
package cell

import (
	"bytes"
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/descent/descent/internal/number"
)

// A Choice picks between the two readings of a cell such as 1,234 or 01/02/2024.
type Choice uint8

// The choices. The decimal mark and the order of dates use the same values.
const (
	// Unstated reads only what has one reading, except that 1.234 is taken to have a decimal point.
	Unstated Choice = iota
	// Point and Comma name the decimal mark. The other mark may group thousands.
	Point
	Comma
	// Doubtful reads only numbers that have neither mark.
	Doubtful

	DayFirst   = Point
	MonthFirst = Comma
)

// A Style is how the cells of a column are spelled. The zero value is the plain one, as in -1234.5.
type Style struct {
	Decimal, Order Choice
	// DecimalGiven and OrderGiven say that the user chose, so no evidence overrules the choice.
	DecimalGiven, OrderGiven bool
	// Date says that the column holds dates.
	Date bool
	// Unit is the currency, percent sign or unit beside each number.
	Unit string
	// InPercent says that the column's name gives percent as its unit, so that 12% is 12 and not 0.12.
	InPercent bool
	// NA, if set, replaces the default spellings of a missing cell. See [JoinNA].
	NA string
}

// JoinNA packs spellings of a missing cell for [Style.NA], which is a string so that styles can be compared.
func JoinNA(spellings []string) string {
	if spellings == nil {
		return ""
	}
	joined := "\x00"
	for _, s := range spellings {
		joined += strings.TrimSpace(s) + "\x00"
	}
	return joined
}

// Listed reports whether trimmed text is one of the user's spellings of a missing cell.
func (s *Style) Listed(text []byte) bool {
	for rest := s.NA; len(rest) > 1; {
		end := 1 + strings.IndexByte(rest[1:], 0)
		if end == 0 {
			break
		}
		if rest[1:end] == string(text) {
			return true
		}
		rest = rest[end:]
	}
	return false
}

// Number returns the value of a cell, which is NaN if it is missing, or false if the cell does not fit the style.
// With booleans set, true and false are 1 and 0.
func (s *Style) Number(text []byte, booleans bool) (float64, bool) {
	if s.Date && !s.Listed(text) {
		if days, ok := readISO(text); ok {
			return days, true
		}
	}
	c := s.Classify(text)
	choice := s.Order
	switch c.Class {
	case Empty, Missing:
		return math.NaN(), true
	case Boolean:
		return c.readings[0], booleans
	case Date:
		if !s.Date {
			return 0, false
		}
	case Number:
		if s.Date || string(c.unit) != s.Unit && (len(c.unit) > 0 || !isCurrency([]byte(s.Unit))) {
			return 0, false
		}
		if choice = s.Decimal; choice == Unstated && c.evidence() != eitherComma {
			choice = Point
		}
	default:
		return 0, false
	}
	if choice != Point && choice != Comma {
		return c.readings[0], c.evidence() == neutral
	}
	x := c.readings[choice-Point]
	return x, !math.IsNaN(x)
}

// PlainMark returns the decimal mark with which every plain number means what it says in this style.
// Where no mark will do, that is a byte that UTF-8 never has. It returns false if even plain numbers need [Style.Number].
func (s *Style) PlainMark() (byte, bool) {
	if s.Date || s.Unit != "" && !isCurrency([]byte(s.Unit)) {
		return 0, false
	}
	return [...]byte{Unstated: '.', Point: '.', Comma: ',', Doubtful: 0xff}[s.Decimal&3], true
}

// Sentinels returns the numbers among the user's spellings of a missing cell. With -999, -999.0 is missing too.
func (s *Style) Sentinels() (values []float64) {
	for spelling := range strings.SplitSeq(s.NA, "\x00") {
		if x, ok := number.Parse([]byte(spelling)); ok && !s.Date {
			values = append(values, x)
		}
	}
	return values
}

// Tidy returns a name or a level in composed form, with ordinary spaces for no-break ones.
func Tidy(text []byte) string {
	return norm.NFC.String(strings.ReplaceAll(string(text), "\u00a0", " "))
}

// Trim removes the spaces around a cell.
func Trim(text []byte) []byte { return bytes.TrimSpace(text) }
