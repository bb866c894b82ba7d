package number

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/reuse"
)

// Margin is how many bytes before the end of a cell [Parser.Cells] may look at.
const Margin = 32

// group is the number of cells that a kernel converts at a time, one for each bit of a byte.
const group = 8

// A converter is a kernel that converts groups of cells, and sets a bit in missed for each cell that it leaves to [parse].
type converter func(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)

// A Parser converts many cells at a time. It keeps its buffers between calls.
type Parser struct {
	missed []uint8
	failed []int32
}

// Cells sets out[i] to the plain number in text[before[i]+1:end[i]], or to NaN if that is empty.
// It returns the indexes of all other cells, infinite ones too, in order.
// Every end must lie between [Margin] and len(text): the kernels do not check.
func (p *Parser) Cells(text []byte, before, end []int32, point byte, out []float64) []int32 {
	return p.cells(kernel.Level(), text, before[:len(out)], end[:len(out)], point, out)
}

func (p *Parser) cells(level string, text []byte, before, end []int32, point byte, out []float64) []int32 {
	p.failed = p.failed[:0]
	done := 0
	short, long := kernelsAt(level)
	if groups := len(out) / group; short != nil && groups > 0 {
		reuse.Slice(&p.missed, groups)
		// struggles runs a kernel on the first n groups. The long kernel pays once the short one misses a cell in sixteen.
		struggles := func(k converter, n int) bool {
			k(&text[0], &before[0], &end[0], &out[0], &p.missed[0], n, point)
			return 16*countBits(p.missed[:n]) > n*group
		}
		const probe = 16
		if groups > probe && struggles(short, probe) || struggles(short, groups) {
			struggles(long, groups)
		}
		for g := 0; g < groups; g += 8 {
			for mask := firstBytes(p.missed[g:]); mask != 0; mask &= mask - 1 {
				i := g*group + bits.TrailingZeros64(mask)
				out[i] = p.cell(text[before[i]+1:end[i]], point, i)
			}
		}
		done = groups * group
	}
	for i := done; i < len(out); i++ {
		x, ok := parseShort(text, int(before[i])+1, int(end[i]), point)
		if !ok {
			x = p.cell(text[before[i]+1:end[i]], point, i)
		}
		out[i] = x
	}
	return p.failed
}

func (p *Parser) cell(text []byte, point byte, i int) float64 {
	if len(text) == 0 {
		return math.NaN()
	}
	if text[0] == ' ' {
		text = text[1:]
	}
	x, ok := parse(text, point)
	if !ok || math.IsInf(x, 0) {
		p.failed = append(p.failed, int32(i))
	}
	return x
}

// firstBytes loads up to eight bytes.
func firstBytes(b []byte) uint64 {
	if len(b) >= 8 {
		return binary.LittleEndian.Uint64(b)
	}
	var padded [8]byte
	copy(padded[:], b)
	return binary.LittleEndian.Uint64(padded[:])
}

func countBits(b []byte) (n int) {
	for i := 0; i < len(b); i += 8 {
		n += bits.OnesCount64(firstBytes(b[i:]))
	}
	return n
}

// parseShort is the short kernel for one cell: a number of up to 16 bytes with no exponent.
// No branch depends on where the sign or the point is.
func parseShort(text []byte, start, end int, point byte) (float64, bool) {
	const ones = 0x0101010101010101
	if uint(end-start-1) >= 16 {
		return 0, false
	}
	var sign uint64
	if text[start] == '-' {
		sign = 1
	}
	length := uint(end-start) - uint(sign)
	// The last character goes to the lowest byte, so that each byte's place gives its power of ten.
	window := (*[16]byte)(text[end-16:])
	low := (binary.BigEndian.Uint64(window[8:]) ^ '0'*ones) & LowBytes[length&31][0]
	high := (binary.BigEndian.Uint64(window[:8]) ^ '0'*ones) & LowBytes[length&31][1]

	// The lowest zero byte is flagged exactly; flags above it do not matter.
	points := uint64(point^'0') * ones
	inLow, inHigh := (low^points-ones)&^(low^points)&(0x80*ones), (high^points-ones)&^(high^points)&(0x80*ones)
	places := uint(bits.TrailingZeros64(inLow)) / 8
	places += places / 8 * uint(bits.TrailingZeros64(inHigh)) / 8
	fraction := &LowBytes[places&31]
	low, high = low&fraction[0]|(low>>8|high<<56)&^fraction[0], high&fraction[1]|high>>8&^fraction[1]

	mantissa := reversedDigits(high)*1e8 + reversedDigits(low)
	valid := (low|high|(low+0x76*ones)|(high+0x76*ones))&(0x80*ones)|mantissa>>53 == 0 && length+places/16 > 1
	x := float64(int64(mantissa)) / powers[maxPower+places&15][0]
	return math.Float64frombits(math.Float64bits(x) | sign<<63), valid
}

// reversedDigits adds up eight digits, of which the lowest byte is the last.
func reversedDigits(word uint64) uint64 {
	const bytes, pairs = 0x00ff00ff00ff00ff, 0x0000ffff0000ffff
	word = word&bytes + word>>8&bytes*10
	word = word&pairs + word>>16&pairs*100
	return uint64(uint32(word)) + word>>32*10000
}

// LowBytes[n] masks the lowest n bytes of two words.
var LowBytes = func() (masks [32][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()
