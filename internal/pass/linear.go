package pass

import (
	"iter"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// A Shift is subtracted from the data before anything is multiplied, so that a large mean costs no digits.
type Shift struct {
	// Dense has an entry for each dense slot. Sparse is nil, or has one for each of the others; it may be
	// other than zero only for a slot that every row has.
	Dense, Sparse []float64
	Target        float64
}

// At is the shift of a slot.
func (s *Shift) At(slot, dense int) float64 {
	if slot < dense && s.Dense != nil {
		return s.Dense[slot]
	}
	if slot >= dense && s.Sparse != nil {
		return s.Sparse[slot-dense]
	}
	return 0
}

// shiftSparse points the tile at shifted copies of its sparse values.
func (s *Shift) shiftSparse(tile *design.Block, scratch *Scratch) {
	if s.Sparse == nil {
		return
	}
	shifted := scratch.Floats(int(tile.Start[tile.Rows]))
	for e := tile.Start[0]; e < tile.Start[tile.Rows]; e++ {
		shifted[e] = entry(tile.Value, e) - s.Sparse[tile.Index[e]]
	}
	tile.Value = shifted
}

// entry reads a slice in which nil stands for ones.
func entry[I int | int32](values []float64, i I) float64 {
	if values == nil {
		return 1
	}
	return values[i]
}

// A Linear gives each row its scores: for each output, an intercept plus a coefficient times each shifted slot.
type Linear struct {
	Intercepts []float64
	// Slopes has a row for each output and a column for each slot. With no columns, only the intercepts count.
	Slopes kernel.Matrix
	// Shift.Dense may be nil, which saves a copy of the data.
	Shift Shift
}

// Scores returns the tile's scores, offset included. It leaves the tile pointing at the shifted data.
func (l *Linear) Scores(tile *design.Block, scratch *Scratch) kernel.Matrix {
	scores := scratch.Rows(len(l.Intercepts), tile.Rows)
	for k, intercept := range l.Intercepts {
		row := scores.Row(k)
		kernel.Fill(row, intercept)
		if tile.Offset != nil {
			kernel.Axpy(row, 1, tile.Offset)
		}
	}
	if l.Shift.Target != 0 {
		tile.Y = less(tile.Y, l.Shift.Target, scratch)
	}
	if l.Slopes.Cols == 0 {
		return scores
	}
	if l.Shift.Dense != nil {
		shifted := scratch.Rows(tile.Rows, tile.X.Cols)
		kernel.Center(shifted, tile.X, l.Shift.Dense, nil)
		tile.X = shifted
	}
	kernel.AddScores(scores, tile.X, l.Slopes.Slice(0, scores.Rows, 0, tile.X.Cols))
	if tile.Start != nil {
		l.Shift.shiftSparse(tile, scratch)
		for k := range scores.Rows {
			kernel.AddSparseScores(scores.Row(k), tile.Start, tile.Index, tile.Value, l.Slopes.Row(k)[tile.X.Cols:])
		}
	}
	return scores
}

// tiles cuts a block into pieces that stay in the first-level cache while a job goes over them twice.
// The scratch is reset for each.
func (l *Linear) tiles(b *design.Block, scratch *Scratch) iter.Seq[*design.Block] {
	const floatsPerTile, fewest, most = 2048, 8, 512
	return pieces(b, scratch, min(max(floatsPerTile/max(b.X.Cols, 1)&^7, min(fewest*len(l.Intercepts), 64)), most))
}

func pieces(b *design.Block, scratch *Scratch, rows int) iter.Seq[*design.Block] {
	return func(yield func(*design.Block) bool) {
		// A kernel prefetches as much as it has in hand, so no piece should be much shorter than the next.
		count := max((b.Rows+rows/2)/rows, 1)
		rows := ((b.Rows+count-1)/count + 3) &^ 3
		for from := 0; from < b.Rows; from += rows {
			scratch.Reset()
			if b.View(&scratch.tile, from, min(from+rows, b.Rows)); !yield(&scratch.tile) {
				return
			}
		}
	}
}

// less returns a copy of the values with a shift taken from each.
func less(values []float64, shift float64, scratch *Scratch) []float64 {
	shifted := scratch.Floats(len(values))
	kernel.Fill(shifted, -shift)
	kernel.Axpy(shifted, 1, values)
	return shifted
}

// weigh multiplies values by weights, in place. Nil weights are ones.
func weigh(values, weights []float64) []float64 {
	if weights != nil {
		kernel.Mul(values, values, weights)
	}
	return values
}

func weightedSum(values, weights []float64) float64 {
	if weights == nil {
		return kernel.Sum(values)
	}
	return kernel.Dot(values, weights)
}

func totalWeight(b *design.Block) float64 {
	if b.Weight == nil {
		return float64(b.Rows)
	}
	return kernel.Sum(b.Weight)
}
