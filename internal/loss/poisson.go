package loss

import (
	"math"

	"github.com/descent/descent/internal/kernel"
)

// Poisson is half the deviance of a count, whose score is the log of its mean.
type Poisson struct{}

// Name implements [Family].
func (Poisson) Name() string { return "poisson" }

// Derive implements [Family].
func (Poisson) Derive(out *Derivatives, scores *kernel.Matrix, y []float64) {
	score, value, slope, mean := scores.Row(0), out.Value[:len(y)], out.Slope.Row(0)[:len(y)], out.Curvature.Row(0)
	kernel.Exp(mean, score)
	for i, count := range y {
		value[i] = count + 0x1p-1000 // so that 0·log(0) is 0
	}
	kernel.Log(value, value)
	for i, count := range y {
		slope[i] = mean[i] - count
		value[i] = slope[i] + count*(value[i]-score[i])
	}
}

// Slope implements [Scalar].
func (Poisson) Slope(score, y float64) float64 { return math.Exp(score) - y }

// Predict implements [Family].
func (Poisson) Predict(scores kernel.Matrix) { kernel.Exp(scores.Row(0), scores.Row(0)) }
