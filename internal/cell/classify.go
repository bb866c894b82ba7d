package cell

import (
	"bytes"
	"math"
)

// Class is what a cell holds.
type Class uint8

// The classes of cell.
const (
	Empty Class = iota
	// Missing is a spelling such as NA, which is missing among numbers.
	Missing
	Word
	Boolean
	Number
	Infinite
	Date
)

// Numeric reports whether the class counts towards a numeric column.
func (c Class) Numeric() bool { return c >= Number }

// Textual reports whether the class counts towards a text column.
func (c Class) Textual() bool { return c == Word || c == Boolean }

// A Cell is all that one cell says by itself.
type Cell struct {
	Class Class
	// readings are the values with a decimal point and with a decimal comma, or with the day and the month first.
	// An impossible one is NaN.
	readings [2]float64
	unit     []byte
	// shortYear marks a date such as 24/01/31, which does not prove that its first part is the day.
	shortYear bool
}

// evidence is what a cell proves about the choice between its readings.
type evidence uint8

const (
	neutral evidence = iota
	onlyFirst
	onlySecond
	either      // 1.234 or 01/02/2024
	eitherComma // 1,234
)

func (c *Cell) evidence() evidence {
	first, second := c.readings[0], c.readings[1]
	switch {
	case first == second:
		return neutral
	case math.IsNaN(first):
		return onlySecond
	case math.IsNaN(second) && !c.shortYear:
		return onlyFirst
	case c.Class == Number && math.Abs(first) > math.Abs(second):
		return eitherComma
	}
	return either
}

// Classify reads a cell in every way that it can be read.
func (s *Style) Classify(text []byte) Cell {
	text = Trim(text)
	switch {
	case len(text) == 0:
		return Cell{Class: Empty}
	case s.Listed(text):
		return Cell{Class: Missing}
	case len(text) > maxLength:
		return Cell{Class: Word}
	case !hasDigit(text) || text[0] == '#':
		return s.classifyWord(text)
	}
	if c, ok := readPlain(text); ok {
		return c
	}
	if c, ok := readDate(text); ok {
		return c
	}
	return readDressed(text, !s.InPercent)
}

// maxLength is longer than any number: the exact expansion of a float64 has under 1,100 characters.
const maxLength = 1100

// hasDigit also finds full-width digits, by the first two bytes of their encoding.
func hasDigit(text []byte) bool {
	for i, c := range text {
		if c-'0' < 10 || c == 0xbc && i > 0 && text[i-1] == 0xef {
			return true
		}
	}
	return false
}

func (s *Style) classifyWord(text []byte) Cell {
	var buffer [16]byte
	if len(text) > len(buffer) {
		return Cell{Class: Word}
	}
	switch string(lower(buffer[:0], text)) {
	case "true":
		return Cell{Class: Boolean, readings: [2]float64{1, 1}}
	case "false":
		return Cell{Class: Boolean}
	case "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity", "∞", "-∞":
		return Cell{Class: Infinite}
	case "na", "n/a", "nan", "-nan", "null", "?",
		"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!":
		if s.NA == "" {
			return Cell{Class: Missing}
		}
	}
	return Cell{Class: Word}
}

// lower appends text with its ASCII letters in lower case.
func lower(to, text []byte) []byte {
	for _, c := range text {
		if c-'A' < 26 {
			c += 'a' - 'A'
		}
		to = append(to, c)
	}
	return to
}

// IsNA reports whether a cell is spelled NA, as R writes a missing value.
func IsNA(text []byte) bool { return bytes.Equal(Trim(text), []byte("NA")) }
