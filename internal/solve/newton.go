package solve

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/linalg"
)

// pinned is a diagonal entry so large that its coordinate takes no part in a solve.
const pinned = 1e200

// diagonal is what must be added to the loss's Hessian: the ridge, and pins. Adding one vector to every class of
// a multinomial model changes no probability, so the first class is held still wherever no penalty decides.
func (o *objective) diagonal() []float64 {
	diagonal := make([]float64, o.size())
	copy(diagonal, o.ridge)
	for i := range diagonal {
		free := o.ridge == nil && o.lasso == nil || i == 0
		if o.fixed(i) || o.outputs > 1 && i < o.width() && free {
			diagonal[i] = pinned
		}
	}
	return diagonal
}

// hessianFloor is the share of a column's curvature that must be its own for a factorisation to be trusted.
const hessianFloor = 1e-13

// nullMetric returns the multiplication by the inverse Hessian at the null model, as far as that is known without
// a pass: from the Gram matrix, or else its diagonal. The lasso's orthants need the diagonal too.
func (o *objective) nullMetric() func(v []float64) {
	ridge := make([]float64, o.width())
	if o.ridge != nil {
		kernel.Axpy(ridge, 1/o.null.curvature, o.ridge[:o.width()])
	}
	solve := func(v []float64) {
		for j := range v {
			v[j] /= 1 + ridge[j]
		}
	}
	if o.factored != nil && o.lasso == nil {
		solve = o.factored.root.Solve
	} else if o.hasGram() && o.lasso == nil {
		floats.AddConst(1e-12, ridge) // so that collinear columns factor under any ridge
		solve = linalg.Cholesky(o.gram, o.width(), ridge, 0).Solve
	}
	return func(v []float64) {
		for k := range o.outputs {
			solve(o.of(k, v))
		}
		floats.Scale(1/o.null.curvature, v)
	}
}

// newtonStep writes the step to the minimum of the objective's quadratic model at t, lasso included.
func (o *objective) newtonStep(ctx context.Context, t, grad, step []float64, tolerance float64) error {
	hessian, err := o.lossHessian(ctx, t)
	if err != nil {
		return err
	}
	if o.lasso != nil {
		o.lassoStep(hessian, t, grad, step, tolerance)
		return nil
	}
	for i, g := range grad {
		step[i] = -g
	}
	o.dampedRoot(hessian).Solve(step)
	return nil
}

// dampedRoot factors the objective's Hessian, with as little damping as makes that safe.
// A Huber loss has no curvature at all along a level whose rows are all outliers.
func (o *objective) dampedRoot(hessian kernel.Matrix) linalg.Root {
	if o.quadratic() && o.factored != nil {
		return o.factored.root
	}
	diagonal := o.diagonal()
	root := linalg.Cholesky(hessian, o.size(), diagonal, hessianFloor)
	for damping := 1e-10; root.Skipped > 0 && damping < 1e3; damping *= 1e3 {
		for i := range diagonal {
			diagonal[i] += damping * o.null.curvature
		}
		root = linalg.Cholesky(hessian, o.size(), diagonal, hessianFloor)
	}
	return root
}
