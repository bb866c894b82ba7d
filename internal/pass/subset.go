package pass

import (
	"math"
	"slices"

	"github.com/descent/descent/internal/shuffle"
)

// A Subset picks rows by their number among the usable rows, so the choice is the same in every file format.
// The zero value picks all. Both kinds of choice are stratified along the file, which keeps them even on sorted data.
type Subset struct {
	Seed uint64
	// Holdout is the share of rows that are set aside. Held picks those, and not the others.
	Holdout float64
	Held    bool
	// Spared lists, in order, rows that are never set aside.
	Spared []int
	// With Folds above zero, InFold picks the rows of Fold, or else those of all the others.
	Folds, Fold int
	InFold      bool
	// Run is the number of neighbouring rows that share a fold.
	Run int
	// Stride, if above 1, thins the rows to one at random from each stretch of so many.
	Stride int
}

// WithFolds returns the subset, ready to be cut into folds.
func (s Subset) WithFolds(folds, rows int) Subset {
	// Runs keep the kernels' tiles long. Two hundred of them in each fold mix the file well enough.
	const runsPerFold, longest = 200, 1024
	s.Folds, s.Run = folds, min(max(rows/(folds*runsPerFold), 1), longest)
	return s
}

func (s *Subset) all() bool { return s.Holdout == 0 && s.Folds == 0 && s.Stride <= 1 }

// held sets aside one row at random from each stretch of 1/Holdout rows.
func (s *Subset) held(row int) bool {
	start := func(stretch int) int { return int(math.Ceil(float64(stretch) / s.Holdout)) }
	stretch := int(float64(row)*s.Holdout) + 1
	for start(stretch) > row {
		stretch--
	}
	if row != start(stretch)+shuffle.Draw(s.Seed, -1-stretch, start(stretch+1)-start(stretch)) {
		return false
	}
	_, spared := slices.BinarySearch(s.Spared, row)
	return !spared
}

// sampled draws on keys of its own, so that it is independent of the holdout.
func (s *Subset) sampled(row int) bool {
	return s.Stride <= 1 || row%s.Stride == shuffle.Draw(s.Seed, math.MinInt+row/s.Stride, s.Stride)
}

// fold deals each group of Folds runs to the folds, beginning at a random one.
func (s *Subset) fold(run int) int {
	return (run + shuffle.Draw(s.Seed, run/s.Folds, s.Folds)) % s.Folds
}

// touches reports whether some of count rows, from the given number on, may be chosen.
func (s *Subset) touches(first, count int) bool {
	if s.Folds == 0 {
		return true
	}
	for run := first / s.Run; run*s.Run < first+count; run++ {
		if (s.fold(run) == s.Fold) == s.InFold {
			return true
		}
	}
	return false
}

// pick appends the chosen positions among count rows, of which the first has the given number.
func (s *Subset) pick(chosen []int32, first, count int) []int32 {
	for row, end := first, first+count; row < end; {
		stop := end
		if s.Folds > 0 {
			run := row / s.Run
			if stop = min(end, (run+1)*s.Run); (s.fold(run) == s.Fold) != s.InFold {
				row = stop
			}
		}
		for ; row < stop; row++ {
			if s.sampled(row) && (s.Holdout == 0 || s.held(row) == s.Held) {
				chosen = append(chosen, int32(row-first))
			}
		}
	}
	return chosen
}
