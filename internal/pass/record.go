package pass

import (
	"os"
	"unsafe"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// A record is a stored block: its slices laid end to end, in the same form in memory and on disk.
type record struct {
	rows, cols int
	// stable is the dense part, if that belongs to the source and is not stored.
	stable []float64
	stride int
	// The lengths of the slices that a block may lack, which are -1 if it does.
	weight, offsets, value, start, index, codes int
	size                                        int

	// The bytes are in memory, or else in a file.
	memory []byte
	file   *os.File
	offset int64
	// bound says that memory holds slots and classes, and no longer provisional codes.
	bound bool
}

func length[T any](values []T) int {
	if values == nil {
		return -1
	}
	return len(values)
}

func newRecord(b *design.Block) record {
	r := record{
		rows: b.Rows, cols: b.X.Cols, stride: b.X.Cols,
		weight: length(b.Weight), offsets: length(b.Offset), value: length(b.Value),
		start: length(b.Start), index: length(b.Index), codes: length(b.Codes),
	}
	if b.Stable {
		r.stable, r.stride = b.X.Data, b.X.Stride
	}
	var measure cutter
	r.cut(&measure)
	r.size = measure.used
	return r
}

// A cutter hands out successive pieces of some bytes. With no bytes, it only measures.
type cutter struct {
	bytes []byte
	used  int
}

func piece[T int32 | float64](c *cutter, n int) []T {
	if n < 0 {
		return nil
	}
	from := c.used
	c.used += (n*int(unsafe.Sizeof(T(0))) + 63) &^ 63
	if c.bytes == nil || n == 0 {
		return []T{}
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&c.bytes[from:c.used][0])), n)
}

func (r *record) cut(c *cutter) design.Block {
	b := design.Block{Rows: r.rows, X: kernel.Matrix{Data: r.stable, Rows: r.rows, Cols: r.cols, Stride: r.stride}}
	b.Y, b.Weight, b.Offset = piece[float64](c, r.rows), piece[float64](c, r.weight), piece[float64](c, r.offsets)
	if r.stable == nil {
		b.X.Data = piece[float64](c, r.rows*r.cols)
	}
	b.Start, b.Index, b.Value = piece[int32](c, r.start), piece[int32](c, r.index), piece[float64](c, r.value)
	b.Codes = piece[int32](c, r.codes)
	return b
}

func (r *record) view(bytes []byte) design.Block { return r.cut(&cutter{bytes: bytes}) }

func (r *record) pack(bytes []byte, b *design.Block) {
	to := r.view(bytes)
	for row := 0; r.stable == nil && r.cols > 0 && row < b.Rows; row++ {
		copy(to.X.Row(row), b.X.Row(row))
	}
	copy(to.Y, b.Y)
	copy(to.Weight, b.Weight)
	copy(to.Offset, b.Offset)
	copy(to.Start, b.Start)
	copy(to.Index, b.Index)
	copy(to.Value, b.Value)
	copy(to.Codes, b.Codes)
}
