package parquet

import (
	"encoding/binary"
	"math"

	"github.com/descent/descent/internal/reuse"
)

// The decoders here are our own because parquet-go's decode a page whole, into as much memory as the page claims.

// unpack reads values of up to 64 bits each, from the given bit of data on. Bits past its end are zeros.
func unpack(to []uint64, data []byte, bit, width uint) {
	mask := uint64(1)<<width - 1
	i := 0
	if width <= 56 {
		for ; i < len(to) && int(bit/8)+8 <= len(data); i, bit = i+1, bit+width {
			to[i] = binary.LittleEndian.Uint64(data[bit/8:]) >> (bit % 8) & mask
		}
	}
	for ; i < len(to); i, bit = i+1, bit+width {
		var padded [9]byte
		copy(padded[:], data[min(int(bit/8), len(data)):])
		to[i] = (binary.LittleEndian.Uint64(padded[:])>>(bit%8) | uint64(padded[8])<<(64-bit%8)) & mask
	}
}

// A hybrid decodes the mix of repeated and bit-packed runs that holds levels, dictionary indexes and booleans.
type hybrid struct {
	data  []byte
	width uint
	// next is the offset of the next run, and left counts the values of the present one.
	next, left int
	packed     bool
	bit        uint   // of the next packed value
	value      uint64 // of a repeated run
}

// bitmap returns a decoder of plain booleans, which are one packed run with no header.
func bitmap(data []byte) hybrid {
	return hybrid{data: data, width: 1, next: len(data), left: 8 * len(data), packed: true}
}

// advance moves to the next run that has values, if the present one is used up.
func (h *hybrid) advance() error {
	for h.left == 0 {
		header, length := binary.Uvarint(h.data[h.next:])
		if length <= 0 || header > math.MaxUint32 {
			return errShortPage
		}
		h.next += length
		count, available := header>>1, uint64(len(h.data)-h.next)
		if h.packed = header&1 == 1; h.packed {
			// Some writers leave out the padding of the last group of eight.
			size := min(count*uint64(h.width), available)
			if count *= 8; h.width > 0 {
				count = size * 8 / uint64(h.width)
			}
			h.bit, h.next = uint(h.next)*8, h.next+int(size)
		} else {
			size := (h.width + 7) / 8
			if uint64(size) > available {
				return errShortPage
			}
			var value [1]uint64
			unpack(value[:], h.data, uint(h.next)*8, size*8)
			h.value, h.next = value[0], h.next+int(size)
			if h.value>>h.width != 0 {
				return damaged("a run has a value that is too wide")
			}
		}
		h.left = int(min(count, math.MaxInt32))
	}
	return nil
}

// skipOnes skips n values if they are a run of ones, as the levels of rows with no nulls are.
func (h *hybrid) skipOnes(n int) bool {
	if probe := *h; probe.advance() == nil && !probe.packed && probe.value == 1 && probe.left >= n {
		*h = probe
		h.left -= n
		return true
	}
	return false
}

func (h *hybrid) read(to []uint64) error {
	for len(to) > 0 {
		if err := h.advance(); err != nil {
			return err
		}
		run := to[:min(len(to), h.left)]
		if h.packed {
			unpack(run, h.data, h.bit, h.width)
			h.bit += uint(len(run)) * h.width
		} else {
			for i := range run {
				run[i] = h.value
			}
		}
		to, h.left = to[len(run):], h.left-len(run)
	}
	return nil
}

// A varints reads integers from the front of data, and remembers any failure.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	x, length := binary.Uvarint(v.data)
	v.data, v.failed = v.data[max(length, 0):], v.failed || length <= 0
	return x
}

func (v *varints) zigzag() uint64 {
	x := v.unsigned()
	return x>>1 ^ -(x & 1)
}

func (v *varints) bytes(n uint64) []byte {
	taken := v.data[:min(n, uint64(len(v.data)))]
	v.data, v.failed = v.data[len(taken):], v.failed || uint64(len(taken)) < n
	return taken
}

// decodeDeltas decodes at most limit DELTA_BINARY_PACKED integers into the memory of to, and returns what follows.
func decodeDeltas(to []uint64, data []byte, limit int) (values []uint64, rest []byte, err error) {
	in := varints{data: data}
	blockSize, miniblocks, count, last := in.unsigned(), in.unsigned(), in.unsigned(), in.zigzag()
	switch {
	case in.failed || miniblocks == 0 || blockSize < miniblocks || blockSize > math.MaxInt32 || count > uint64(limit):
		return nil, nil, damaged("a page has an impossible delta header")
	case count > maxPageSize/8:
		return nil, nil, errLargePage
	case count == 0:
		return to[:0], in.data, nil
	}
	values = reuse.Slice(&to, int(count))
	values[0] = last
	for todo, perMiniblock := values[1:], blockSize/miniblocks; len(todo) > 0; {
		least, widths := in.zigzag(), in.bytes(miniblocks)
		for ; len(widths) > 0 && len(todo) > 0; widths = widths[1:] {
			run, width := todo[:min(len(todo), int(perMiniblock))], uint64(widths[0])
			if width > 64 || (uint64(len(run))*width+7)/8 > uint64(len(in.data)) {
				return nil, nil, errShortPage
			}
			unpack(run, in.data, 0, uint(width))
			in.bytes(min(perMiniblock*width/8, uint64(len(in.data))))
			for i, delta := range run {
				last += least + delta
				run[i] = last
			}
			todo = todo[len(run):]
		}
		if in.failed {
			return nil, nil, errShortPage
		}
	}
	return values, in.data, nil
}
