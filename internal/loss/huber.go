package loss

import (
	"math"

	"github.com/descent/descent/internal/kernel"
)

// Huber is half the squared error up to a threshold, and straight beyond it.
type Huber struct{ Threshold float64 }

// HuberThreshold is the threshold for residuals of the given median size: 1.345 standard deviations,
// were they normal, which keeps 95% of the efficiency of least squares.
func HuberThreshold(medianResidual float64) float64 {
	const normalQuartile = 0.6744897501960817
	return 1.345 * medianResidual / normalQuartile
}

// Name implements [Family].
func (Huber) Name() string { return "huber" }

// Derive implements [Family].
func (h Huber) Derive(out *Derivatives, scores *kernel.Matrix, y []float64) {
	slope, curvature := out.Slope.Row(0), out.Curvature.Row(0)
	limit := math.Float64bits(h.Threshold)
	for i, score := range scores.Row(0) {
		// Sizes order as their bits do. Integers compile to conditional moves, where a branch would often mispredict.
		residual := score - y[i]
		size, inside := math.Float64bits(math.Abs(residual)), math.Float64bits(1)
		if size > limit {
			size, inside = limit, 0
		}
		clipped := math.Copysign(math.Float64frombits(size), residual)
		out.Value[i], slope[i], curvature[i] = clipped*(residual-clipped/2), clipped, math.Float64frombits(inside)
	}
}

// Slope implements [Scalar].
func (h Huber) Slope(score, y float64) float64 { return min(max(score-y, -h.Threshold), h.Threshold) }

// Predict implements [Family].
func (Huber) Predict(kernel.Matrix) {}
