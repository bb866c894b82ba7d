package pass

import (
	"math"

	"github.com/descent/descent/internal/design"
)

// Reach measures how far a change of coefficients moves the rows' scores. Offsets play no part.
type Reach struct{ Linear }

// The sums of a [Reach], by position.
const (
	// ReachFarthest is the largest change in a score, or in the difference of two scores of one row.
	ReachFarthest = iota
	// ReachUnhelped counts the rows of a classifier whose own class does not gain on every other.
	ReachUnhelped
)

// Size implements [Job].
func (r *Reach) Size() int { return 2 }

// Add implements [Job].
func (r *Reach) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	for tile := range r.tiles(b, scratch) {
		tile.Offset = nil
		scores := r.Scores(tile, scratch)
		for row, y := range tile.Y {
			least, most := scores.Data[row], scores.Data[row]
			if scores.Rows == 1 {
				least, most = min(least, 0), max(most, 0)
			}
			for k := 1; k < scores.Rows; k++ {
				least, most = min(least, scores.Row(k)[row]), max(most, scores.Row(k)[row])
			}
			sums[ReachFarthest] = max(sums[ReachFarthest], most-least)
			if Likeliest(scores, row) != int(y) || math.Abs(most-least) < 1e-3 {
				sums[ReachUnhelped]++
			}
		}
	}
	return sums
}

// Merge keeps the farthest.
func (r *Reach) Merge(sums, later []float64) []float64 {
	sums[ReachFarthest] = max(sums[ReachFarthest], later[ReachFarthest])
	sums[ReachUnhelped] += later[ReachUnhelped]
	return sums
}
