package parquet

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/table"
)

// maxScale is far above the 76 digits of the widest decimal type.
const maxScale = 1000

// A decimal is the number of digits after the point in a column of scaled integers.
type decimal int

func (t *valueType) setDecimal(scale int) {
	d := decimal(scale)
	if t.kind = table.Number; t.inWords() {
		t.numbers, t.spell = eachWord(d.wordNumber), d.spellWord
	} else {
		t.cellNumber, t.cellText = d.cellNumber, d.spellCell
	}
}

// wordNumber rounds once, as parsing the decimal's text does.
func (d decimal) wordNumber(word uint64) float64 {
	const exactInteger, exactPower = 1 << 53, 22
	if n := int64(word); -exactInteger <= n && n <= exactInteger && 0 <= d && d <= exactPower {
		return float64(n) / math.Pow10(int(d))
	}
	var buffer [48]byte
	x, _ := number.Parse(d.spellWord(buffer[:0], word))
	return x
}

func (d decimal) cellNumber(cell []byte) float64 {
	if word, ok := narrow(cell); ok {
		return d.wordNumber(word)
	}
	x, _ := number.Parse(d.spellCell(nil, cell))
	return x
}

// narrow returns a big-endian two's complement integer, if it fits in 64 bits.
func narrow(cell []byte) (uint64, bool) {
	var n int64
	if len(cell) > 0 {
		n = int64(int8(cell[0])) >> 7
	}
	for _, b := range cell {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return uint64(n), true
}

func (d decimal) spellWord(text []byte, word uint64) []byte {
	return d.placePoint(strconv.AppendInt(text, int64(word), 10), len(text))
}

func (d decimal) spellCell(text, cell []byte) []byte {
	if word, ok := narrow(cell); ok {
		return d.spellWord(text, word)
	}
	n := new(big.Int).SetBytes(cell)
	if int8(cell[0]) < 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(cell))))
	}
	return d.placePoint(n.Append(text, 10), len(text))
}

// placePoint scales the integer in text[start:].
func (d decimal) placePoint(text []byte, start int) []byte {
	if d <= 0 {
		for range -d {
			text = append(text, '0')
		}
		return text
	}
	if text[start] == '-' {
		start++
	}
	for len(text)-start <= int(d) {
		text = slices.Insert(text, start, '0')
	}
	return slices.Insert(text, len(text)-int(d), '.')
}
