package loss

import (
	"math"

	"github.com/descent/descent/internal/kernel"
)

// Binomial is the log loss of a target that is 0 or 1, whose score is the log of the odds of 1.
type Binomial struct{}

// Name implements [Family].
func (Binomial) Name() string { return "binomial" }

// Derive implements [Family].
func (Binomial) Derive(out *Derivatives, scores *kernel.Matrix, y []float64) {
	kernel.Logistic(out.Value, out.Slope.Row(0), out.Curvature.Row(0), scores.Row(0), y)
}

// Slope implements [Scalar].
func (Binomial) Slope(score, y float64) float64 { return 1/(1+math.Exp(-score)) - y }

// Predict implements [Family].
func (Binomial) Predict(scores kernel.Matrix) {
	row := scores.Row(0)
	for i, score := range row {
		row[i] = 1 / (1 + math.Exp(-score))
	}
}
