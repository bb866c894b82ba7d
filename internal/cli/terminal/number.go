package terminal

import (
	"math"
	"strconv"
)

// Number shows x to so many significant digits. Up to a billion, it keeps every digit before the point.
func Number(x float64, digits int) string {
	switch size := math.Abs(x); {
	case size == 0:
		return "0"
	case size >= math.Pow10(digits)-0.5 && size < 1e9:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', digits, 64)
}
