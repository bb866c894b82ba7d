// Package number converts decimal text to float64, with the same bits as strconv and in less time.
package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

// maxDigits is how many decimal digits always fit in a uint64.
const maxDigits = 19

// Parse reads all of text as a plain number, such as -12.5 or 1e-3. It takes no spaces, words or hexadecimal.
// A number too large for float64 comes back as an infinity.
func Parse(text []byte) (float64, bool) { return parse(text, '.') }

// parse is [Parse] with any decimal mark.
func parse(text []byte, point byte) (float64, bool) {
	if len(text) == 0 {
		return 0, false
	}
	var sign uint64
	if text[0] == '-' {
		sign = 1
	}
	start := int(sign)
	if text[0] == '+' {
		start = 1
	}
	mantissa, i := uint64(0), start
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, exponent := i-start, 0
	if i < len(text) && text[i] == point {
		first := i + 1
		mantissa, i = appendDigits(mantissa, text, first)
		digits, exponent = digits+i-first, first-i
	}
	if digits == 0 {
		return 0, false
	}
	if i < len(text) {
		written, ok := parseExponent(text[i:])
		if !ok {
			return 0, false
		}
		exponent += written
	}
	if digits <= maxDigits || digits-leadingZeros(text[start:i], point) <= maxDigits {
		if x, ok := scale(mantissa, exponent); ok && digits < hugeExponent/2 {
			return math.Float64frombits(math.Float64bits(x) | sign<<63), true
		}
	}
	return parseSlowly(text, point), true
}

// appendDigits extends mantissa by the digits from text[i] on, up to eight at a time, and returns where they end.
func appendDigits(mantissa uint64, text []byte, i int) (uint64, int) {
	const ones = 0x0101010101010101
	for len(text) >= 8 && i < len(text) {
		// Near the end, load the last eight bytes and shift out those already read.
		at := min(i, len(text)-8)
		word := binary.LittleEndian.Uint64(text[at:])>>(uint(i-at)*8&63) ^ '0'*ones
		n := bits.TrailingZeros64((word|(word+0x76*ones))&(0x80*ones)) / 8
		mantissa = mantissa*wholePowers[n] + EightDigits(word<<(uint(8-n)*8))
		if i += n; n < 8 {
			return mantissa, i
		}
	}
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	return mantissa, i
}

// EightDigits returns the number whose digits are the bytes of word, the lowest first.
func EightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

var wholePowers = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// hugeExponent is where a written exponent stops growing, far outside the range of float64.
const hugeExponent = 1 << 20

func parseExponent(text []byte) (int, bool) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, false
	}
	digits := text[1:]
	if text[1] == '-' || text[1] == '+' {
		digits = text[2:]
	}
	n := 0
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		n = min(n*10+int(c-'0'), hugeExponent)
	}
	if text[1] == '-' {
		n = -n
	}
	return n, len(digits) > 0
}

func leadingZeros(text []byte, point byte) (n int) {
	for _, c := range text {
		if c == '0' {
			n++
		} else if c != point {
			break
		}
	}
	return n
}

// parseSlowly converts text that is known to be a number.
func parseSlowly(text []byte, point byte) float64 {
	if point != '.' {
		text = append([]byte(nil), text...)
		for i, c := range text {
			if c == point {
				text[i] = '.'
			}
		}
	}
	// The only possible error is overflow, for which the value is an infinity.
	x, _ := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	return x
}
