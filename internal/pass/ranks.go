package pass

import (
	"cmp"
	"math"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// Ranks gathers what the ROC curve of a binomial model is made of.
type Ranks struct {
	Linear
	// Binned sums the rows by score in fixed memory. Otherwise each row is kept.
	Binned bool
}

// MaxRankedRows is the most rows that are worth keeping one by one. With more, the curve is smooth, and
// bins move the area under it by less than 1e-6.
const MaxRankedRows = 1 << 20

// rankBins is the number of bins. They are even in s/(1+|s|), which is finest where scores s are common.
const rankBins = 1 << 16

// A Rank is the weight of each class at one score.
type Rank struct {
	Score  float64
	Weight [2]float64
}

// Size implements [Job].
func (r *Ranks) Size() int {
	if r.Binned {
		return 2 * rankBins
	}
	return 0
}

// Add implements [Job].
func (r *Ranks) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	for tile := range r.tiles(b, scratch) {
		for row, score := range r.Scores(tile, scratch).Row(0) {
			class, weight := tile.Y[row], entry(tile.Weight, row)
			if r.Binned {
				bin := int((1 + score/(1+math.Abs(score))) * (rankBins / 2))
				sums[2*min(max(bin, 0), rankBins-1)+int(class)] += weight
			} else {
				sums = append(sums, score, math.Copysign(weight, class-0.5))
			}
		}
	}
	return sums
}

// Merge adds bins, or joins rows.
func (r *Ranks) Merge(sums, later []float64) []float64 {
	if !r.Binned {
		return append(sums, later...)
	}
	kernel.Axpy(sums, 1, later)
	return sums
}

// Read returns the distinct scores in increasing order. For bins, the scores only give the order.
func (r *Ranks) Read(sums []float64) []Rank {
	ranks := make([]Rank, len(sums)/2)
	for i := range ranks {
		if a, b := sums[2*i], sums[2*i+1]; r.Binned {
			ranks[i] = Rank{float64(i), [2]float64{a, b}}
		} else {
			ranks[i] = Rank{a, [2]float64{max(-b, 0), max(b, 0)}}
		}
	}
	slices.SortFunc(ranks, func(a, b Rank) int { return cmp.Compare(a.Score, b.Score) })
	distinct := ranks[:0]
	for _, rank := range ranks {
		if last := len(distinct) - 1; last >= 0 && distinct[last].Score == rank.Score {
			distinct[last].Weight[0] += rank.Weight[0]
			distinct[last].Weight[1] += rank.Weight[1]
		} else {
			distinct = append(distinct, rank)
		}
	}
	return distinct
}

// AUC is the area under the ROC curve, with ties counted half, and the ranks' weight. Both are 0 if a class is absent.
func AUC(ranks []Rank) (area, weight float64) {
	var negatives, positives float64
	for _, rank := range ranks {
		area += rank.Weight[1] * (negatives + rank.Weight[0]/2)
		negatives, positives = negatives+rank.Weight[0], positives+rank.Weight[1]
	}
	if negatives == 0 || positives == 0 {
		return 0, 0
	}
	return area / (negatives * positives), negatives + positives
}
