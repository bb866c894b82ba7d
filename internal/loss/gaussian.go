package loss

import "github.com/descent/descent/internal/kernel"

// Gaussian is half the squared error.
type Gaussian struct{}

// Name implements [Family].
func (Gaussian) Name() string { return "gaussian" }

// Derive implements [Family].
func (Gaussian) Derive(out *Derivatives, scores *kernel.Matrix, y []float64) {
	slope, curvature := out.Slope.Row(0), out.Curvature.Row(0)
	for i, score := range scores.Row(0) {
		residual := score - y[i]
		out.Value[i], slope[i], curvature[i] = residual*residual/2, residual, 1
	}
}

// Slope implements [Scalar].
func (Gaussian) Slope(score, y float64) float64 { return score - y }

// Predict implements [Family].
func (Gaussian) Predict(kernel.Matrix) {}
