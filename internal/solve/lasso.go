package solve

import (
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/linalg"
)

// A lasso is the problem of minimising a quadratic plus an L1 term, held at a point z with the quadratic's gradient.
type lasso struct {
	hessian           kernel.Matrix
	diagonal, penalty []float64
	z, grad           []float64
}

// lassoStep is newtonStep by coordinate descent.
func (o *objective) lassoStep(hessian kernel.Matrix, t, grad, step []float64, tolerance float64) {
	// A few sweeps find which coefficients are zero, but on correlated columns the others then crawl.
	const sweepsPerLeap, mostSweeps = 32, 4096
	l := lasso{hessian, o.diagonal(), o.lasso, slices.Clone(t), slices.Clone(grad)}
	for sweep := 1; sweep <= mostSweeps && l.sweep() > tolerance; sweep++ {
		if sweep%sweepsPerLeap == 0 {
			l.leap()
		}
	}
	for i := range step {
		step[i] = l.z[i] - t[i]
	}
}

func (l *lasso) move(j int, to float64) {
	if change := to - l.z[j]; change != 0 {
		kernel.Axpy(l.grad, change, l.hessian.Row(j)[:len(l.z)])
		l.grad[j] += change * l.diagonal[j]
		l.z[j] = to
	}
}

// sweep minimises along each coordinate in turn, and returns the largest slope that it met.
func (l *lasso) sweep() (steepest float64) {
	for j, z := range l.z {
		curvature := l.hessian.Data[j*l.hessian.Stride+j] + l.diagonal[j]
		if z == 0 && math.Abs(l.grad[j]) <= l.penalty[j] || l.diagonal[j] == pinned || !(curvature > 0) {
			continue
		}
		pull := z*curvature - l.grad[j]
		to := math.Copysign(max(math.Abs(pull)-l.penalty[j], 0), pull)/curvature + 0
		steepest = max(steepest, math.Abs(to-z)*curvature)
		l.move(j, to)
	}
	return steepest
}

// leap solves for all the coefficients that are not zero at once, and goes as far as their signs hold.
func (l *lasso) leap() {
	var active []int
	for j, z := range l.z {
		if l.diagonal[j] != pinned && (z != 0 || l.penalty[j] == 0) {
			active = append(active, j)
		}
	}
	n := len(active)
	block, diagonal, step := kernel.NewMatrix(n, n), make([]float64, n), make([]float64, n)
	for a, j := range active {
		for b, k := range active {
			block.Row(a)[b] = l.hessian.Row(j)[k]
		}
		// The damping lets a step run along a flat direction until some coefficient reaches zero.
		diagonal[a], step[a] = l.diagonal[j]+1e-11*block.Row(a)[a], -l.grad[j]-math.Copysign(l.penalty[j], l.z[j])
	}
	linalg.Cholesky(block, n, diagonal, hessianFloor).Solve(step)
	length, blocking := 1.0, -1
	for a, j := range active {
		if reach := -l.z[j] / step[a]; l.penalty[j] > 0 && reach > 0 && reach < length {
			length, blocking = reach, j
		}
	}
	for a, j := range active {
		l.move(j, l.z[j]+length*step[a])
	}
	if blocking >= 0 {
		l.move(blocking, 0)
	}
}
