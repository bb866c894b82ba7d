package optimize

import (
	"math"

	"github.com/descent/descent/internal/kernel"
)

// CG is the nonlinear conjugate gradient method, with Hestenes and Stiefel's formula and Powell's restarts.
type CG struct{}

func (CG) String() string { return "cg" }

// tightSearch is the flatness that keeps directions conjugate. On a quadratic the second trial is exact anyway.
const tightSearch = 0.01

func (CG) plan(o *objective) (plan, error) {
	c := &conjugate{o: o}
	vectors(o.n, &c.s, &c.y)
	return plan{stepper: newSearcher(o, c, tightSearch), limit: longLimit}, nil
}

type conjugate struct {
	o    *objective
	s, y []float64
	last secant
}

func (c *conjugate) aim(at *point, d []float64) (float64, error) {
	if !c.last.curved() {
		return 0, nil
	}
	gy, gg := kernel.Dot(at.steepest, c.y), at.norm*at.norm
	beta := gy / c.last.sy
	if math.Abs(gg-gy) > 0.2*gg { // successive gradients are far from orthogonal
		beta = 0
	}
	for i, g := range at.steepest {
		d[i] = beta*c.s[i] - g
	}
	// The step to the minimum, if the curvature is as it was along the last direction.
	return -kernel.Dot(at.steepest, d) / kernel.Dot(d, d) * (c.last.ss / c.last.sy), nil
}

func (c *conjugate) learn(from, to *point) { c.last = c.o.secant(from, to, c.s, c.y) }

func (c *conjugate) forget() { c.last = secant{} }
