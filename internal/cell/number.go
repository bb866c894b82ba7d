package cell

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/descent/descent/internal/number"
)

// readPlain reads a number as programs write it.
func readPlain(text []byte) (Cell, bool) {
	x, ok := number.Parse(text)
	if !ok {
		return Cell{}, false
	}
	c := numberCell(x, x)
	if bytes.IndexByte(text, '.') >= 0 {
		c.readings[1] = math.NaN()
		if len(text) > 4 && text[len(text)-4] == '.' {
			c.readings[1] = math.Copysign(readDigits(bytes.TrimLeft(text, "+-"), ',', false), x)
		}
	}
	return c, true
}

func numberCell(point, comma float64) Cell {
	switch {
	case math.IsInf(point, 0) || math.IsInf(comma, 0):
		return Cell{Class: Infinite}
	case math.IsNaN(point) && math.IsNaN(comma):
		return Cell{Class: Word}
	}
	return Cell{Class: Number, readings: [2]float64{point, comma}}
}

// readDressed reads a number as people write it: -$1,234.50, (12,5 %), 3 kg.
func readDressed(text []byte, percentIsFraction bool) Cell {
	if bytes.IndexByte(text, 0xef) >= 0 {
		text = width.Fold.Bytes(text)
	}
	first := bytes.IndexFunc(text, isDigit)
	if first < 0 {
		return Cell{Class: Word}
	}
	if first > 0 && (text[first-1] == '.' || text[first-1] == ',') {
		first--
	}
	end := bytes.LastIndexFunc(text, isDigit) + 1
	if end-first > 2 && (text[end-1] == '2' || text[end-1] == '3') && text[end-2] == 'm' { // m2 is a unit
		end = bytes.LastIndexFunc(text[:end-1], isDigit) + 1
	}
	unit, negative, ok := readDressing(text[:first], text[end:])
	if !ok || end <= first {
		return Cell{Class: Word}
	}
	hundredths := percentIsFraction && string(unit) == "%"
	point, comma := readDigits(text[first:end], '.', hundredths), readDigits(text[first:end], ',', hundredths)
	if negative {
		point, comma = -point, -comma
	}
	c := numberCell(point, comma)
	c.unit = unit
	return c
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// readDressing reads what stands before and after the digits: at most one sign and one unit.
func readDressing(before, after []byte) (unit []byte, negative, ok bool) {
	spaced := len(bytes.TrimLeftFunc(after, unicode.IsSpace)) < len(after)
	before, opens := cutMark(before, "(")
	after, closes := cutMark(after, ")")
	before, leading := cutMark(before, "-", "−", "–")
	after, trailing := cutMark(after, "-", "−")
	before, plus := cutMark(before, "+")
	signs := opens + leading + trailing
	if opens != closes || signs+plus > 1 {
		return nil, false, false
	}
	if len(before) > 0 {
		return before, signs > 0, len(after) == 0 && (isCurrency(before) || string(before) == "%")
	}
	if len(after) > 3 && !bytes.ContainsRune(after, '/') {
		after = bytes.TrimSuffix(after, []byte("s")) // 1 year, 2 years
	}
	return after, signs > 0, len(after) == 0 || isUnit(after, spaced)
}

// cutMark removes one of the marks from either end of text, and counts it.
func cutMark(text []byte, marks ...string) ([]byte, int) {
	if text = Trim(text); len(text) == 0 {
		return nil, 0
	}
	for _, mark := range marks {
		if rest, ok := bytes.CutPrefix(text, []byte(mark)); ok {
			return Trim(rest), 1
		}
		if rest, ok := bytes.CutSuffix(text, []byte(mark)); ok {
			return Trim(rest), 1
		}
	}
	return text, 0
}

func set(words string) map[string]bool {
	m := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		m[word] = true
	}
	return m
}

var (
	currencies = set("USD EUR GBP JPY CHF CAD AUD NZD CNY RMB INR SEK NOK DKK PLN CZK BRL MXN ZAR kr zł Kč 円 元")
	// units may touch their number. Other letters there make a code, such as 4WD, 2nd or 12B.
	units = set("% ‰ ° °C °F ℃ mm cm m km in ft mi m2 m3 m² m³ sqft mg g kg lb lbs oz ml mL ms min h hr hrs mph km/h " +
		"k kW kWh MW MWh Hz kHz MHz GHz Pa kPa hPa MPa KB MB GB TB hp cc px")
)

// isCurrency accepts a code, or a sign with up to two capitals before it, as in R$.
func isCurrency(unit []byte) bool {
	sign, size := utf8.DecodeLastRune(unit)
	if unicode.Is(unicode.Sc, sign) {
		return len(unit)-size <= 2 && !bytes.ContainsFunc(unit[:len(unit)-size], func(r rune) bool { return r < 'A' || r > 'Z' })
	}
	return currencies[string(unit)]
}

// IsUnit reports whether text is a well-known unit, or anything in brackets.
func IsUnit(text []byte) bool {
	return isUnit(text, false) || len(text) > 0 && (text[0] == '(' || text[0] == '[')
}

// isUnit accepts any single word after a space, unless it looks like a name, as in "1 Low".
func isUnit(unit []byte, spaced bool) bool {
	if units[string(unit)] || isCurrency(unit) {
		return true
	}
	first, size := utf8.DecodeRune(unit)
	return spaced && !bytes.ContainsFunc(unit, unicode.IsSpace) && !unicode.IsPunct(first) &&
		(!unicode.IsUpper(first) || size == len(unit))
}

// readDigits reads an unsigned number with the given decimal mark and perhaps groups of thousands, or returns NaN.
func readDigits(text []byte, mark byte, hundredths bool) float64 {
	var buffer [48]byte
	whole := len(text)
	for i, c := range text {
		if c == mark || c|0x20 == 'e' {
			whole = i
			break
		}
	}
	plain, ok := ungroup(buffer[:0], text[:whole])
	if !ok {
		return math.NaN()
	}
	rest := text[whole:]
	if len(rest) > 0 && rest[0] == mark {
		plain, rest = append(plain, '.'), rest[1:]
	} else if len(rest) > 0 && len(plain) < whole {
		return math.NaN() // 1.234e5 has no thousands
	}
	if plain = append(plain, rest...); bytes.IndexByte(rest, '.') >= 0 {
		return math.NaN()
	}
	// Moving the exponent rounds once, so that 12.3% has the bits of 0.123.
	if hundredths {
		exponent := int64(0)
		if at := bytes.IndexAny(plain, "eE"); at >= 0 {
			var err error
			if exponent, err = strconv.ParseInt(string(plain[at+1:]), 10, 32); err != nil {
				return math.NaN()
			}
			plain = plain[:at]
		}
		plain = strconv.AppendInt(append(plain, 'e'), exponent-2, 10)
	}
	x, ok := number.Parse(plain)
	if !ok {
		return math.NaN()
	}
	return x
}

// ungroup appends the digits of a whole number, which may be in groups of three or, as in India, of two and then three.
func ungroup(to, text []byte) ([]byte, bool) {
	var separator rune
	run := 0
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		if isDigit(r) {
			to, run = append(to, byte(r)), run+1
			continue
		}
		opens := separator == 0 && run >= 1 && run <= 3 && to[0] != '0' && strings.ContainsRune(",.'’ \u00a0\u202f\u2009", r)
		if !opens && (r != separator || separator == 0 || run != 3 && (run != 2 || r != ',')) {
			return nil, false
		}
		separator, run = r, 0
	}
	return to, separator == 0 || run == 3
}
