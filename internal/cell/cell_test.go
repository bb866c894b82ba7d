package cell

import (
	"math"
	"testing"
	"time"
)

func TestNumbers(t *testing.T) {
	no := math.NaN()
	for text, want := range map[string][2]float64{ // with a decimal point, and with a decimal comma
		"12": {12, 12}, "1.5": {1.5, no}, "1,5": {no, 1.5}, "-1.234": {-1.234, -1234}, "1,234": {1234, 1.234}, "0.234": {0.234, no},
		"0,234": {no, 0.234}, "1234.567": {1234.567, no}, "1,234,567.5": {1234567.5, no}, "1.234.567,5": {no, 1234567.5},
		"1\u00a0234,5": {no, 1234.5}, "1'234.5": {1234.5, no}, "12,34,567": {1234567, no}, "1,5e3": {no, 1500}, "1,234e3": {no, 1234},
		"−3": {-3, -3}, "3-": {-3, -3}, "(3.5)": {-3.5, no}, "-$3": {-3, -3}, "$-3": {-3, -3}, "$ (3)": {-3, -3}, "R$ 3,50": {no, 3.5},
		"3 €": {3, 3}, "EUR 3": {3, 3}, "１２.５": {12.5, no}, "12.3%": {0.123, no}, "1e2%": {1, 1}, "80 m2": {80, 80}, "80m²": {80, 80},
		"2 years": {2, 2}, "1e3 kg": {1000, 1000}, "$.5": {0.5, no},
	} {
		c := new(Style).Classify([]byte(text))
		for i, x := range want {
			if got := c.readings[i]; c.Class != Number || got != x && (!math.IsNaN(got) || !math.IsNaN(x)) {
				t.Errorf("%q is %+v, want %v", text, c, want)
			}
		}
	}
}

func TestWords(t *testing.T) {
	for _, text := range []string{"-", "4WD", "2nd", "12B", "L004", "m2", "1 Low", "1-2", "18-24", "10+", "<5", "1.2.3", "1.2.10", "1,2,3", "12:30",
		"--1", "(3", "-(3)", "$3€", "about 3", "12 Main St", "1 2", "0x10", "1_000", "May", "May 2024", "2024-13-01", "2023-02-29",
		"13/13/2024", "2024-01-02 25:00", "2024-01-02x", "2024-01/02"} {
		if c := new(Style).Classify([]byte(text)); c.Class != Word {
			t.Errorf("%q is %+v", text, c)
		}
	}
}

func TestDates(t *testing.T) {
	day := float64(time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC).Unix()) / 86400
	for text, fraction := range map[string]float64{
		"2024-01-31": 0, "2024/1/31": 0, "31.01.2024": 0, "1/31/2024": 0, "1/31/24": 0, "31 Jan 2024": 0, "31-JAN-24": 0, "31jan2024": 0,
		"January 31st, 2024": 0, "Jan. 31 2024": 0, "2024-Jan-31": 0, "2024-01-31T06:00:00Z": 0.25, "2024-01-31 06:00": 0.25,
		"2024-01-31 11:30:00+05:30": 0.25, "2024-01-30T19:00:00.000-0500": 0, "1/31/2024 6:00 PM": 0.75, "1/31/2024, 12:00:00 am": 0,
		"2024-01-31 12:00:00 UTC": 0.5, "2024-01-31 00:01:24.375": 0x1p-10,
	} {
		var tally Tally
		tally.Add(new(Style), []byte(text), 0, 0)
		style, conflict := tally.Style(Style{}, false)
		if got, ok := style.Number([]byte(text), false); conflict != nil || !ok || got != day+fraction {
			t.Errorf("%q is %v, %v, %v; want %v", text, got, ok, conflict, day+fraction)
		}
	}
}

// A tally finds a conflict just when its style fails on some cell, in whatever order the cells come.
func FuzzTally(f *testing.F) {
	f.Add("1,234", "$1.5", "(2)", uint8(0))
	f.Add("01/02/2024", "2024-01-31T06:00:00.5+01:00", "13 Jan 24", uint8(3))
	f.Add("1.234,5 kg", "2 kg", "NA", uint8(2))
	f.Fuzz(func(t *testing.T, a, b, c string, choices uint8) {
		hint := Style{Decimal: Choice(choices & 3), Order: Choice(choices >> 2 % 3)}
		var forward, backward Tally
		cells := [][]byte{[]byte(a), []byte(b), []byte(c)}
		for i := range cells {
			var one Tally
			one.Add(&hint, cells[2-i], 0, i)
			forward.Add(&hint, cells[i], 0, i)
			backward.Merge(&one)
		}
		style, conflict := forward.Style(hint, false)
		other, otherConflict := backward.Style(hint, false)
		fits := true
		for _, text := range cells {
			_, ok := style.Number(text, false)
			fits = fits && ok
		}
		if fits != (conflict == nil) || fits != (otherConflict == nil) || fits && style != other {
			t.Fatalf("%q: fits is %v, with %+v %v and backwards %+v %v", cells, fits, style, conflict, other, otherConflict)
		}
	})
}
