package pass

import (
	"math"
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

// Score sums what measures of fit are made of.
type Score struct {
	Linear
	Family loss.Family
	// Classes is the number of labels, or 0.
	Classes int
	// Ceiling, if positive, bounds the size of the shifted target in the errors.
	Ceiling float64
}

// The weighted sums of a [Score], by position.
const (
	SumRows = iota // not weighted
	SumWeight
	SumLoss
	// SumSquaredSlope and SumCurvature are means over the outputs.
	SumSquaredSlope
	SumCurvature
	SumAbsoluteError
	SumSquaredError
	// SumY and SumSquaredY are of the shifted target.
	SumY
	SumSquaredY
	// SumSaturated is minus the log likelihood of a Poisson model that predicts every count exactly.
	SumSaturated
	// SumConfusion begins the weights by actual class, then predicted class.
	SumConfusion
)

// Size implements [Job].
func (s *Score) Size() int { return SumConfusion + s.Classes*s.Classes }

// Add implements [Job].
func (s *Score) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	sums[SumRows] += float64(b.Rows)
	sums[SumWeight] += totalWeight(b)
	for tile := range s.tiles(b, scratch) {
		scores := s.Scores(tile, scratch)
		derived, squares := scratch.Derive(s.Family, scores, tile.Y), scratch.Floats(tile.Rows)
		sums[SumLoss] += weightedSum(derived.Value, tile.Weight)
		for k := range scores.Rows {
			kernel.Mul(squares, derived.Slope.Row(k), derived.Slope.Row(k))
			sums[SumSquaredSlope] += weightedSum(squares, tile.Weight) / float64(scores.Rows)
			sums[SumCurvature] += weightedSum(derived.Curvature.Row(k), tile.Weight) / float64(scores.Rows)
		}
		if s.Classes > 0 {
			s.addConfusion(sums[SumConfusion:], tile, scores)
		} else {
			s.addErrors(sums, tile, scores)
		}
	}
	return sums
}

// Likeliest is the class with the highest score in a column of scores; the first, in a tie.
func Likeliest(scores kernel.Matrix, column int) (class int) {
	if scores.Rows == 1 && scores.Data[column] > 0 {
		class = 1
	}
	for k := 1; k < scores.Rows; k++ {
		if scores.Data[k*scores.Stride+column] > scores.Data[class*scores.Stride+column] {
			class = k
		}
	}
	return class
}

func (s *Score) addConfusion(confusion []float64, b *design.Block, scores kernel.Matrix) {
	for row, actual := range b.Y {
		confusion[int(actual)*s.Classes+Likeliest(scores, row)] += entry(b.Weight, row)
	}
}

func (s *Score) addErrors(sums []float64, b *design.Block, scores kernel.Matrix) {
	s.Family.Predict(scores)
	var absolute, squared, first, second float64
	for row, y := range b.Y {
		if s.Ceiling > 0 {
			y = min(max(y, -s.Ceiling), s.Ceiling)
		}
		weight, miss := entry(b.Weight, row), y-scores.Data[row]
		absolute += weight * math.Abs(miss)
		squared += weight * miss * miss
		first += weight * y
		second += weight * y * y
	}
	sums[SumAbsoluteError] += absolute
	sums[SumSquaredError] += squared
	sums[SumY] += first
	sums[SumSquaredY] += second
	if s.Family != (loss.Poisson{}) {
		return
	}
	known, total := smallSaturated(), 0.0
	for row, y := range b.Y {
		if y < float64(len(known)) && y == math.Trunc(y) {
			total += entry(b.Weight, row) * known[int(y)]
		} else {
			total += entry(b.Weight, row) * saturated(y)
		}
	}
	sums[SumSaturated] += total
}

func saturated(count float64) float64 {
	logFactorial, _ := math.Lgamma(count + 1)
	return logFactorial + count - count*math.Log(count)
}

var smallSaturated = sync.OnceValue(func() []float64 {
	known := make([]float64, 256)
	for count := 1; count < len(known); count++ {
		known[count] = saturated(float64(count))
	}
	return known
})
