package pass

import (
	"context"
	"math"
	"math/bits"

	"github.com/descent/descent/internal/design"
)

// Residuals is a weighted histogram of the sizes of the residuals, which also notes each bin's extremes.
// The bins are even in the bits of a float64, between Low and High, with one more on either side.
type Residuals struct {
	Linear
	Low, High float64
}

const residualBits, residualBins = 10, 1<<10 + 2

// Size implements [Job]. A bin is its weight, its least size and its greatest.
func (r *Residuals) Size() int { return 3 * residualBins }

func addToBin(bin []float64, weight, least, greatest float64) {
	if bin[0] == 0 {
		bin[1] = least
	}
	bin[0], bin[1], bin[2] = bin[0]+weight, min(bin[1], least), max(bin[2], greatest)
}

// Add implements [Job].
func (r *Residuals) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	low := int64(math.Float64bits(r.Low))
	shift := max(bits.Len64(math.Float64bits(r.High)-uint64(low))-residualBits, 0)
	for tile := range r.tiles(b, scratch) {
		for row, score := range r.Scores(tile, scratch).Row(0) {
			size := math.Abs(tile.Y[row] - score)
			bin := min(max((int64(math.Float64bits(size))-low)>>shift+1, 0), residualBins-1)
			addToBin(sums[3*bin:3*bin+3], entry(tile.Weight, row), size, size)
		}
	}
	return sums
}

// Merge joins the bins.
func (r *Residuals) Merge(sums, later []float64) []float64 {
	for at := 0; at < len(sums); at += 3 {
		if later[at] > 0 {
			addToBin(sums[at:at+3], later[at], later[at+1], later[at+2])
		}
	}
	return sums
}

// MedianResidual is the exact weighted median of the residuals' sizes. Each pass narrows the search a
// thousandfold or more, so it takes one or two when low and high enclose the answer closely.
func (d Data) MedianResidual(ctx context.Context, at Linear, low, high float64) (float64, error) {
	for {
		sums, err := d.Sum(ctx, &Residuals{at, low, high})
		if err != nil {
			return 0, err
		}
		if low, high = middle(sums); !(low < high) {
			return low, nil
		}
	}
}

// middle returns the narrowest range that the histogram puts the median in.
func middle(sums []float64) (low, high float64) {
	var total, below float64
	for at := 0; at < len(sums); at += 3 {
		total += sums[at]
	}
	slack := 1e-13 * total // for the rounding of weights that should make exactly half
	for at := 0; at < len(sums); at += 3 {
		if sums[at] == 0 {
			continue
		}
		if below > 0 && below >= total/2-slack {
			return (high + sums[at+1]) / 2, 0
		}
		below, low, high = below+sums[at], sums[at+1], sums[at+2]
		if below > total/2+slack {
			break
		}
	}
	return low, high
}
