package pass

import (
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// The products of a [Summary] take these in place of a slot.
const (
	// One is a column of ones.
	One = -1
	// Y is the target.
	Y = -2
)

// A Shape says which columns a job multiplies, and what it subtracts from them first.
type Shape struct {
	Dense, Slots int
	Shift        Shift
	// LessOffset takes the offset from the target.
	LessOffset bool
}

// A Summary is a job that sums weighted products of shifted columns.
type Summary interface {
	Job
	Columns() *Shape
	// Clone returns a copy whose Shift can be replaced.
	Clone() Summary
	// Product reads the sum for two columns. Every summary has those of a column with itself and with One.
	Product(sums []float64, a, b int) float64
}

// Every Summary's sums begin with these, padded to a cache line. Without weights, all but the first are 0.
const (
	HeaderRows = iota
	HeaderLogWeights
	// HeaderLightness is at least one over the least weight.
	HeaderLightness
	headerSize = 8
)

func addHeader(sums []float64, b *design.Block, scratch *Scratch) {
	sums[HeaderRows] += float64(b.Rows)
	if b.Weight != nil {
		logs := scratch.Floats(b.Rows)
		kernel.Log(logs, b.Weight)
		sums[HeaderLogWeights] += kernel.Sum(logs)
		sums[HeaderLightness] += 1 / floats.Min(b.Weight)
	}
}

// Columns implements [Summary].
func (s *Shape) Columns() *Shape { return s }

// targets returns the block's, shifted.
func (s *Shape) targets(b *design.Block, scratch *Scratch) []float64 {
	y := less(b.Y, s.Shift.Target, scratch)
	if s.LessOffset && b.Offset != nil {
		kernel.Axpy(y, -1, b.Offset)
	}
	return y
}

// Moments is the [Summary] that has no products of different columns, for designs too wide for them.
type Moments struct{ Shape }

// Clone implements [Summary].
func (m *Moments) Clone() Summary { return new(*m) }

// Size implements [Job].
func (m *Moments) Size() int { return headerSize + 3*(m.Slots+2) }

// parts returns the sums, the squares and the sparse slots' row counts. Slot s is at s+2, after Y and One.
func (m *Moments) parts(sums []float64) (first, second, present []float64) {
	n := m.Slots + 2
	sums = sums[headerSize:]
	return sums[:n], sums[n : 2*n], sums[2*n:]
}

// Product implements [Summary].
func (m *Moments) Product(sums []float64, a, b int) float64 {
	first, second, _ := m.parts(sums)
	switch {
	case a == One:
		return first[b+2]
	case b == One:
		return first[a+2]
	}
	return second[a+2]
}

// Present counts the rows that have a sparse slot.
func (m *Moments) Present(sums []float64, slot int) int {
	_, _, present := m.parts(sums)
	return int(present[slot+2])
}

// Add implements [Job].
func (m *Moments) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	addHeader(sums, b, scratch)
	first, second, present := m.parts(sums)
	first[One+2] += totalWeight(b)
	y := kernel.Matrix{Data: m.targets(b, scratch), Rows: b.Rows, Cols: 1, Stride: 1}
	kernel.AddMoments(first[:1], second[:1], y, []float64{0}, b.Weight)
	kernel.AddMoments(first[2:2+m.Dense], second[2:2+m.Dense], b.X, m.Shift.Dense, b.Weight)
	if m.Slots == m.Dense {
		return sums
	}
	first, second, present = first[2+m.Dense:], second[2+m.Dense:], present[2+m.Dense:]
	shifted := *b
	m.Shift.shiftSparse(&shifted, scratch)
	for row := range b.Rows {
		weight := entry(b.Weight, row)
		for e := b.Start[row]; e < b.Start[row+1]; e++ {
			slot, value := b.Index[e], entry(shifted.Value, e)
			first[slot] += weight * value
			second[slot] += weight * value * value
			present[slot]++
		}
	}
	return sums
}
