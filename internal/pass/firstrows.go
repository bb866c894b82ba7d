package pass

import (
	"cmp"

	"github.com/descent/descent/internal/design"
)

// FirstRows finds, for each slot that is not dense, the first row in which it is not zero. Each sum is one more than
// that row's number, or 0 if there is none. It must run on all rows.
type FirstRows struct{ Slots int }

// Size implements [Job].
func (f *FirstRows) Size() int { return f.Slots }

// Add implements [Job].
func (f *FirstRows) Add(sums []float64, b *design.Block, _ *Scratch) []float64 {
	for row := range b.Rows {
		for e := b.Start[row]; e < b.Start[row+1]; e++ {
			if sums[b.Index[e]] == 0 && entry(b.Value, e) != 0 {
				sums[b.Index[e]] = float64(b.First + row + 1)
			}
		}
	}
	return sums
}

// Merge keeps the earlier row.
func (f *FirstRows) Merge(sums, later []float64) []float64 {
	for slot := range sums {
		sums[slot] = cmp.Or(sums[slot], later[slot])
	}
	return sums
}
