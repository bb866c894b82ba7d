package optimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Newton is Newton's method with a line search, safe where the Hessian is singular or indefinite. It takes its
// steps from the first that the Problem has of NewtonStep (unless there are bounds), Hessian and HessianTimes,
// and from differences of gradients when it has none. The last two are solved by conjugate gradients, with no matrix.
type Newton struct{}

func (Newton) String() string { return "newton" }

func (Newton) plan(o *objective) (plan, error) {
	p := plan{limit: shortLimit}
	switch {
	case o.hasNewtonStep():
		p.stepper = &callersNewton{o, make([]float64, o.n)}
	case o.hasHessian():
		p.stepper = newSearcher(o, denseNewton{newHessian(o)}, looseSearch)
	default:
		p.stepper = newSearcher(o, newTruncatedNewton(o), looseSearch)
	}
	return p, nil
}

func (o *objective) hasNewtonStep() bool { return o.problem.NewtonStep != nil && !o.bounded() }
func (o *objective) hasHessian() bool    { return o.problem.Hessian != nil && o.n <= maxDense }

// callersNewton backtracks along the steps that Problem.NewtonStep gives.
type callersNewton struct {
	o *objective
	d []float64
}

func (c *callersNewton) step(from, to *point) (float64, error) {
	o := c.o
	if err := o.problem.NewtonStep(from.x, o.callerSign(from.grad), c.d); err != nil {
		return 0, err
	}
	floats.AddTo(to.x, from.x, c.d)
	slope := o.predicted(from, to.x)
	if !(slope < 0) || !finite(slope) {
		return 0, errStuck
	}
	t := 1.0
	for trial := 0; trial < maxTrials && !slices.Equal(to.x, from.x); trial++ {
		if err := o.evaluate(to); err != nil {
			return 0, err
		}
		rise := o.rise(from, to)
		if rise <= sufficientDecrease*t*slope {
			return t, nil
		}
		t *= backOff(rise, t*slope)
		floats.AddScaledTo(to.x, from.x, t, c.d)
	}
	return 0, errStuck
}

// backOff is the factor that shortens a failed step to the minimum of the parabola through its ends, within reason.
func backOff(rise, predicted float64) float64 {
	if share := predicted / (2 * (predicted - rise)); share > 0.1 {
		return min(share, 0.5)
	}
	return 0.1
}

// denseNewton solves with the Hessian of the variables that are free to move.
type denseNewton struct{ *hessian }

func (denseNewton) learn(_, _ *point) {}
func (denseNewton) forget()           {}

func (n denseNewton) aim(at *point, d []float64) (float64, error) {
	if ok, err := n.load(at, n.o.held); err != nil || !ok {
		return 0, err
	}
	rhs := n.rhs[:len(n.free)]
	for k, i := range n.free {
		rhs[k] = -at.steepest[i] * n.scale[k]
	}
	definite := n.solve(rhs)
	if !definite && !n.solveMirrored(rhs) {
		return 0, nil
	}
	n.expand(d, rhs)
	if definite {
		return 1, nil
	}
	// The model has no minimum to say how far to go, so start near.
	return math.Min(1, magnitude(norm(at.x))/norm(d)), nil
}
