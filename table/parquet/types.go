package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
	"github.com/descent/descent/table/internal/convert"
)

// A valueType says how a column's values are stored and what they mean.
// Decoding gives words for values of up to 64 bits, with 32-bit integers sign-extended, and cells for the rest.
type valueType struct {
	physical format.Type
	// width is the size of a plain value in bytes, or 0 if it varies or is less than one.
	width    int
	optional bool
	kind     table.Kind
	aside    string
	date     bool

	// For words: spell is always set, and numbers is nil if they are the bits of a float64.
	spell   func(text []byte, word uint64) []byte
	numbers func(to []float64, words []uint64)

	// For cells: cellText is nil if they are text already, and cellNumber if it is that text which counts.
	cellText   func(text, cell []byte) []byte
	cellNumber func(cell []byte) float64
}

func (t *valueType) inWords() bool { return t.spell != nil }

func physicalType(physical format.Type, length int) *valueType {
	t := &valueType{physical: physical}
	switch physical {
	case format.Boolean:
		t.numbers, t.spell = signedNumbers, func(text []byte, w uint64) []byte { return strconv.AppendBool(text, w != 0) }
	case format.Int32:
		t.width, t.numbers, t.spell = 4, signedNumbers, spellSigned
	case format.Int64:
		t.width, t.numbers, t.spell = 8, signedNumbers, spellSigned
	case format.Int96:
		t.width, t.cellNumber, t.cellText, t.date = 12, int96Days, spellInt96, true
	case format.Float:
		t.width, t.numbers, t.spell = 4, float32Numbers, spellFloat32
	case format.Double:
		t.width, t.spell = 8, convert.SpellFloat64
	case format.ByteArray:
		t.kind = table.Text
	case format.FixedLenByteArray:
		if length <= 0 || length > maxPageSize {
			return nil
		}
		t.width, t.kind = length, table.Text
	default:
		return nil
	}
	return t
}

func signedNumbers(to []float64, words []uint64) {
	to = to[:len(words)]
	for i, w := range words {
		to[i] = float64(int64(w))
	}
}

func spellSigned(text []byte, word uint64) []byte { return strconv.AppendInt(text, int64(word), 10) }

func float32Numbers(to []float64, words []uint64) {
	to = to[:len(words)]
	for i, w := range words {
		to[i] = float64(math.Float32frombits(uint32(w)))
	}
}

func spellFloat32(text []byte, word uint64) []byte {
	return convert.AppendFloat(text, float64(math.Float32frombits(uint32(word))), 32)
}

// eachWord makes a valueType's numbers function from one that converts a single word.
func eachWord(number func(uint64) float64) func([]float64, []uint64) {
	return func(to []float64, words []uint64) {
		for i, w := range words {
			to[i] = number(w)
		}
	}
}

func (t *valueType) setUnsigned() {
	mask := uint64(math.MaxUint64) >> (64 - 8*t.width)
	t.numbers = eachWord(func(w uint64) float64 { return float64(w & mask) })
	t.spell = func(text []byte, w uint64) []byte { return strconv.AppendUint(text, w&mask, 10) }
}

func (t *valueType) setFloat16() {
	t.kind, t.numbers = table.Number, eachWord(float16)
	t.spell = func(text []byte, w uint64) []byte { return convert.AppendFloat(text, float16(w), 32) }
}

func float16(word uint64) float64 {
	sign, exponent, fraction := uint32(word>>15&1)<<31, uint32(word>>10&0x1f), uint32(word&0x3ff)
	if exponent == 0x1f {
		exponent = 0xff
	}
	// The same bits in a float32 are too small by the difference of the biases, for subnormals too.
	return float64(math.Float32frombits(sign|exponent<<23|fraction<<13)) * 0x1p112
}

func (t *valueType) setBinary() { t.aside, t.cellText = "binary data", hex.AppendEncode }

func spellUUID(text, c []byte) []byte {
	return fmt.Appendf(text, "%x-%x-%x-%x-%x", c[:4], c[4:6], c[6:8], c[8:10], c[10:])
}

const (
	secondsPerDay   = 24 * 60 * 60
	timeLayout      = "15:04:05.999999999"
	timestampLayout = time.DateOnly + " " + timeLayout
)

func spellDate(text []byte, days uint64) []byte {
	return time.Unix(int64(days)*secondsPerDay, 0).UTC().AppendFormat(text, time.DateOnly)
}

// withClock makes the type a count of units since the start of 1970, or returns nil if it cannot be one.
func (t *valueType) withClock(unit format.TimeUnit, layout string) *valueType {
	if unit.Value == nil || t.physical != format.Int32 && t.physical != format.Int64 {
		return nil
	}
	nanos := int64(unit.Value.Duration())
	perSecond := int64(time.Second) / nanos
	moment := func(w uint64) time.Time { return time.Unix(int64(w)/perSecond, int64(w)%perSecond*nanos).UTC() }
	t.numbers = eachWord(func(w uint64) float64 { return cell.Days(moment(w)) })
	t.spell = func(text []byte, w uint64) []byte { return moment(w).AppendFormat(text, layout) }
	return t
}

// int96Time decodes the nanoseconds and Julian day with which Impala, Hive and Spark write a timestamp.
func int96Time(cell []byte) time.Time {
	const julian1970 = 2440588
	day := int64(int32(binary.LittleEndian.Uint32(cell[8:]))) - julian1970
	return time.Unix(day*secondsPerDay, int64(binary.LittleEndian.Uint64(cell))).UTC()
}

func int96Days(value []byte) float64 { return cell.Days(int96Time(value)) }

func spellInt96(text, cell []byte) []byte { return int96Time(cell).AppendFormat(text, timestampLayout) }
