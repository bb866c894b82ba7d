package pass

import (
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

// Gradient sums the weighted loss and its gradient, in one sweep.
type Gradient struct {
	Linear
	Family loss.Family
}

// Size implements [Job].
func (g *Gradient) Size() int { return 1 + len(g.Intercepts)*(1+g.Slopes.Cols) }

// Read takes the sums apart. The gradient has the shape of the Linear.
func (g *Gradient) Read(sums []float64) (value float64, intercepts []float64, slopes kernel.Matrix) {
	outputs := len(g.Intercepts)
	return sums[0], sums[1 : 1+outputs], kernel.Matrix{Data: sums[1+outputs:], Rows: outputs, Cols: g.Slopes.Cols, Stride: g.Slopes.Cols}
}

// Add implements [Job].
func (g *Gradient) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	_, intercepts, slopes := g.Read(sums)
	for tile := range g.tiles(b, scratch) {
		scores := g.Scores(tile, scratch)
		derived := scratch.Derive(g.Family, scores, tile.Y)
		sums[0] += weightedSum(derived.Value, tile.Weight)
		for k := range intercepts {
			intercepts[k] += kernel.Sum(weigh(derived.Slope.Row(k), tile.Weight))
		}
		if slopes.Cols == 0 {
			continue
		}
		kernel.AddProduct(slopes.Slice(0, slopes.Rows, 0, tile.X.Cols), derived.Slope, tile.X)
		for k := 0; tile.Start != nil && k < slopes.Rows; k++ {
			kernel.AddSparseProduct(slopes.Row(k)[tile.X.Cols:], derived.Slope.Row(k), tile.Start, tile.Index, tile.Value)
		}
	}
	return sums
}

// Both sums a Hessian and a gradient in one pass, which is all that an iteration of Newton's method needs.
type Both struct {
	Cross    *Cross
	Gradient *Gradient
}

// Size implements [Job].
func (j *Both) Size() int { return j.Cross.Size() + j.Gradient.Size() }

// Read takes the two jobs' sums apart.
func (j *Both) Read(sums []float64) (cross, gradient []float64) {
	return sums[:j.Cross.Size()], sums[j.Cross.Size():]
}

// Add implements [Job].
func (j *Both) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	cross, gradient := j.Read(sums)
	j.Gradient.Add(gradient, b, scratch)
	j.Cross.Add(cross, b, scratch)
	return sums
}
