package loss

import (
	"math"

	"github.com/descent/descent/internal/kernel"
)

// Multinomial is the log loss of a class index under the softmax of its scores.
type Multinomial struct{}

// Name implements [Family].
func (Multinomial) Name() string { return "multinomial" }

// Derive implements [Family].
func (Multinomial) Derive(out *Derivatives, scores *kernel.Matrix, y []float64) {
	p, top := out.Curvature, out.Value
	copy(top, scores.Row(0))
	for k := 1; k < scores.Rows; k++ {
		for i, score := range scores.Row(k) {
			top[i] = max(top[i], score)
		}
	}
	for k := range scores.Rows {
		copy(p.Row(k), scores.Row(k))
		kernel.Axpy(p.Row(k), -1, top)
		kernel.Exp(p.Row(k), p.Row(k))
	}
	for i, label := range y {
		// The other classes are summed apart, so that a row that is all but certain keeps its tiny loss and slope.
		own := int(label)
		mine := p.Data[own*p.Stride+i]
		p.Data[own*p.Stride+i] = 0
		others := 0.0
		for k := range scores.Rows {
			others += p.Data[k*p.Stride+i]
		}
		share := 1 / (mine + others)
		for k := range scores.Rows {
			p.Data[k*p.Stride+i] *= share
			out.Slope.Data[k*out.Slope.Stride+i] = p.Data[k*p.Stride+i]
		}
		p.Data[own*p.Stride+i], out.Slope.Data[own*out.Slope.Stride+i] = mine*share, -others*share
		out.Value[i] = top[i] - scores.Data[own*scores.Stride+i] + math.Log1p(mine-1+others)
	}
}

// Predict implements [Family].
func (Multinomial) Predict(scores kernel.Matrix) {
	for i := range scores.Cols {
		top, sum := math.Inf(-1), 0.0
		for k := range scores.Rows {
			top = max(top, scores.Data[k*scores.Stride+i])
		}
		for k := range scores.Rows {
			score := &scores.Data[k*scores.Stride+i]
			*score = math.Exp(*score - top)
			sum += *score
		}
		for k := range scores.Rows {
			scores.Data[k*scores.Stride+i] /= sum
		}
	}
}
