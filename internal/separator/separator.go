// Package separator finds where the cells of CSV text end, 64 bytes at a time.
package separator

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/reuse"
)

// Width is the number of bytes that are looked at together.
const Width = 64

// masks has a bit for each of [Width] bytes. Line ends are separators too.
type masks struct{ separators, lineEnds, quotes uint64 }

// totals counts the bits in the masks of a text. If high is zero, the text is ASCII.
type totals struct{ separators, lineEnds, quotes, high uint64 }

// kernels are the two loops that have a version for each instruction set.
type kernels struct {
	// classify fills one of out for each Width bytes of text.
	classify func(text []byte, delimiter byte, out []masks, sums *totals)
	// list writes base plus the position of each separator, and up to Width more values after them.
	list func(in []masks, base int32, out []int32)
}

// A Finder keeps its buffers between calls.
type Finder struct {
	masks []masks
	sums  totals
}

// A Result describes a text.
type Result struct {
	// LineEnds counts the CR and LF bytes.
	LineEnds      int
	Quotes, ASCII bool
	// Regular says that each quote opens a cell, closes one or is doubled within one, and that no cell spans lines.
	// Otherwise no positions were appended.
	Regular bool
}

// Find appends base plus the position of each delimiter, CR and LF that is outside quotes.
// The text must start outside quotes, and its length must be a multiple of [Width].
func (f *Finder) Find(to []int32, base int32, text []byte, delimiter byte) ([]int32, Result) {
	return f.find(kernelsAt(kernel.Level()), to, base, text, delimiter)
}

func (f *Finder) find(k kernels, to []int32, base int32, text []byte, delimiter byte) ([]int32, Result) {
	if len(text) == 0 {
		return to, Result{ASCII: true, Regular: true}
	}
	reuse.Slice(&f.masks, len(text)/Width)
	k.classify(text, delimiter, f.masks, &f.sums)
	r := Result{LineEnds: int(f.sums.lineEnds), Quotes: f.sums.quotes != 0, ASCII: f.sums.high == 0, Regular: true}
	count := int(f.sums.separators)
	if r.Quotes {
		if count, r.Regular = dropQuoted(f.masks); !r.Regular {
			return to, r
		}
	}
	to = slices.Grow(to, count+Width)
	k.list(f.masks, base, to[len(to):cap(to)])
	return to[:len(to)+count], r
}

// dropQuoted clears the separators between quotes, and counts the rest.
func dropQuoted(all []masks) (count int, regular bool) {
	var open, closed, faults uint64
	edged := uint64(1)
	for i := range all {
		m := &all[i]
		// A running parity of quotes marks each opening quote and all up to its closing one.
		inside := m.quotes ^ m.quotes<<1
		inside ^= inside << 2
		inside ^= inside << 4
		inside ^= inside << 8
		inside ^= inside << 16
		inside ^= inside<<32 ^ open
		edges, closing := m.separators|m.quotes, m.quotes&^inside
		faults |= m.quotes&inside&^(edges<<1|edged) | (closing<<1|closed)&^edges | m.lineEnds&inside
		open, closed, edged = uint64(int64(inside)>>63), closing>>63, edges>>63
		m.separators &^= inside
		count += bits.OnesCount64(m.separators)
	}
	return count, faults|open == 0
}

var plain = kernels{classifyGo, listGo}

const ones = 0x0101010101010101

// differs sets the top bit of each byte of word that is not c.
func differs(word uint64, c byte) uint64 {
	word ^= uint64(c) * ones
	return word&(0x7f*ones) + 0x7f*ones | word
}

// clearTops gathers a bit for each byte whose top bit is clear.
func clearTops(word uint64) uint64 { return (^word & (0x80 * ones)) * 0x0002040810204081 >> 56 }

func classifyGo(text []byte, delimiter byte, out []masks, sums *totals) {
	var t totals
	for i := range out {
		block := (*[Width]byte)(text[i*Width:])
		var m masks
		for at := Width - 8; at >= 0; at -= 8 {
			word := binary.LittleEndian.Uint64(block[at : at+8])
			m.separators = m.separators<<8 | clearTops(differs(word, delimiter))
			m.lineEnds = m.lineEnds<<8 | clearTops(differs(word, '\n')&differs(word, '\r'))
			m.quotes = m.quotes<<8 | clearTops(differs(word, '"'))
			t.high |= word & (0x80 * ones)
		}
		m.separators |= m.lineEnds
		out[i] = m
		t.separators += uint64(bits.OnesCount64(m.separators))
		t.lineEnds += uint64(bits.OnesCount64(m.lineEnds))
		t.quotes += uint64(bits.OnesCount64(m.quotes))
	}
	*sums = t
}

func listGo(in []masks, base int32, out []int32) {
	for _, m := range in {
		// Four at a time, needed or not, makes the loop's end easier to predict.
		for rest, to := m.separators, out; rest != 0; to = to[4:] {
			four := (*[4]int32)(to)
			four[0], rest = base+int32(bits.TrailingZeros64(rest)), rest&(rest-1)
			four[1], rest = base+int32(bits.TrailingZeros64(rest)), rest&(rest-1)
			four[2], rest = base+int32(bits.TrailingZeros64(rest)), rest&(rest-1)
			four[3], rest = base+int32(bits.TrailingZeros64(rest)), rest&(rest-1)
		}
		out = out[bits.OnesCount64(m.separators):]
		base += Width
	}
}
