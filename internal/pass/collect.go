package pass

import (
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// Collect keeps each row's target, weight and scores, so it is for a [Subset] with a Stride.
type Collect struct {
	At Linear
	// Along are further scores, which leave out the offset.
	Along []Linear
}

// Collected is what a [Collect] has kept. The target is less the shift.
type Collected struct {
	Y, Weight []float64
	// Scores has those of At, and then those of Along.
	Scores []kernel.Matrix
}

// Size implements [Job].
func (c *Collect) Size() int { return 0 }

// Add implements [Job].
func (c *Collect) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	for tile := range c.At.tiles(b, scratch) {
		shifted := *tile
		scores := []kernel.Matrix{c.At.Scores(&shifted, scratch)}
		for _, along := range c.Along {
			plain := *tile
			plain.Offset = nil
			scores = append(scores, along.Scores(&plain, scratch))
		}
		for row, y := range shifted.Y {
			sums = append(sums, y, entry(tile.Weight, row))
			for _, m := range scores {
				for k := range m.Rows {
					sums = append(sums, m.Row(k)[row])
				}
			}
		}
	}
	return sums
}

// Merge joins the rows.
func (c *Collect) Merge(sums, later []float64) []float64 { return append(sums, later...) }

// Read turns the rows into columns.
func (c *Collect) Read(sums []float64) Collected {
	outputs := len(c.At.Intercepts)
	width := 2 + outputs*(1+len(c.Along))
	rows := len(sums) / width
	columns := kernel.Matrix{Data: make([]float64, len(sums)), Rows: width, Cols: rows, Stride: rows}
	for i, x := range sums {
		columns.Data[i%width*rows+i/width] = x
	}
	collected := Collected{Y: slices.Clip(columns.Row(0)), Weight: slices.Clip(columns.Row(1))}
	for first := 2; first < width; first += outputs {
		collected.Scores = append(collected.Scores, columns.Slice(first, first+outputs, 0, rows))
	}
	return collected
}
