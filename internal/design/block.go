package design

import (
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/reuse"
)

// A Block is a run of usable rows, as numbers. Categories stay codes: they are never expanded into dummies.
type Block struct {
	Rows int
	// First is the number of usable rows before this block, once a survey has counted them.
	First int
	// X holds the dense slots. In a precise plan, Low holds what rounding took from them, if anything.
	X, Low kernel.Matrix
	// Row i has Value[Start[i]:Start[i+1]] in the slots Index[Start[i]:Start[i+1]], counted from the first slot
	// that is not dense. A nil Value is all ones, and a nil Start means that there are no such slots.
	Start, Index []int32
	Value        []float64
	// Y holds the target, or the class's index. Weight and Offset are nil where the design has none.
	Y, Weight, Offset []float64
	// Codes holds each row's level of each category, row by row. A [Binder] makes Index of them.
	Codes []int32
	// Kept gives each row's position in the table's block, or is nil when no row was dropped.
	Kept []int32
	// Stable says that X belongs to the source, and outlives the block.
	Stable bool
}

// View makes part a view of rows [from, to) of a bound block. It is called for every few dozen rows,
// where building and copying a whole Block would show.
func (b *Block) View(part *Block, from, to int) {
	part.Rows, part.First, part.Index, part.Value = to-from, b.First+from, b.Index, b.Value
	viewRows(&part.X, &b.X, from, to)
	viewRows(&part.Low, &b.Low, from, to)
	part.Start = view(b.Start, from, to+1)
	part.Y, part.Weight, part.Offset = view(b.Y, from, to), view(b.Weight, from, to), view(b.Offset, from, to)
}

func viewRows(part, m *kernel.Matrix, from, to int) {
	part.Data, part.Rows, part.Cols, part.Stride = m.Data[min(from*m.Stride, len(m.Data)):], to-from, m.Cols, m.Stride
}

func view[T any](values []T, from, to int) []T {
	if values == nil {
		return nil
	}
	return values[from:to]
}

// SourceRow is the position of one of the block's rows in the table's block.
func (b *Block) SourceRow(row int) int {
	if b.Kept == nil {
		return row
	}
	return int(b.Kept[row])
}

// A Selector copies chosen rows into a block of its own, which it reuses.
type Selector struct {
	block                     Block
	x, low                    []float64
	start, index, codes, kept []int32
	value, y, weight, offset  []float64
}

// Select returns the given rows of b.
func (s *Selector) Select(b *Block, rows []int32) *Block {
	s.block = Block{
		Rows:   len(rows),
		First:  b.First,
		X:      pickRows(&s.x, b.X, rows),
		Low:    pickRows(&s.low, b.Low, rows),
		Y:      pick(&s.y, b.Y, 1, rows),
		Weight: pick(&s.weight, b.Weight, 1, rows),
		Offset: pick(&s.offset, b.Offset, 1, rows),
		Codes:  pick(&s.codes, b.Codes, len(b.Codes)/max(b.Rows, 1), rows),
		Kept:   rows,
	}
	if b.Kept != nil {
		s.block.Kept = pick(&s.kept, b.Kept, 1, rows)
	}
	if b.Start == nil {
		return &s.block
	}
	s.start, s.index, s.value = append(s.start[:0], 0), s.index[:0], s.value[:0]
	for _, row := range rows {
		from, to := b.Start[row], b.Start[row+1]
		s.index = append(s.index, b.Index[from:to]...)
		if b.Value != nil {
			s.value = append(s.value, b.Value[from:to]...)
		}
		s.start = append(s.start, int32(len(s.index)))
	}
	s.block.Start, s.block.Index = s.start, s.index
	if b.Value != nil {
		s.block.Value = s.value
	}
	return &s.block
}

func pick[T any](buffer *[]T, from []T, width int, rows []int32) []T {
	if from == nil {
		return nil
	}
	to := reuse.Slice(buffer, len(rows)*width)
	for i, row := range rows {
		for j := range width {
			to[i*width+j] = from[int(row)*width+j]
		}
	}
	return to
}

func pickRows(buffer *[]float64, from kernel.Matrix, rows []int32) kernel.Matrix {
	to := matrixIn(buffer, len(rows), from.Cols)
	if from.Cols > 0 {
		for i, row := range rows {
			copy(to.Row(i), from.Row(int(row)))
		}
	}
	return to
}

func matrixIn(buffer *[]float64, rows, cols int) kernel.Matrix {
	return kernel.Matrix{Data: reuse.Slice(buffer, rows*cols), Rows: rows, Cols: cols, Stride: cols}
}
