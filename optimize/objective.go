package optimize

import (
	"context"
	"errors"
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// A point is a place and what is known there, in the sign that is minimised.
type point struct {
	x     []float64
	value float64   // with the L1 term; +Inf where the value or the gradient is not finite
	grad  []float64 // of the smooth part
	// steepest is the subgradient of least norm. Without bounds or an L1 term it is grad itself.
	steepest []float64
	norm     float64 // of steepest
}

func (p *point) usable() bool { return finite(p.value) }

func (p *point) set(q *point) {
	copy(p.x, q.x)
	copy(p.grad, q.grad)
	copy(p.steepest, q.steepest)
	p.value, p.norm = q.value, q.norm
}

// An objective is the caller's Problem as the methods see it: always minimised, and always with a gradient.
type objective struct {
	region
	ctx     context.Context
	problem Problem
	n       int
	sign    float64 // −1 to maximise
	seed    uint64
	maxIter int

	evaluations int
	startValue  float64
	sawAbyss    bool      // some trial had the value −Inf
	scratch     []float64 // for differences, and for gradients in the caller's sign
}

// errInterrupted unwinds a step once the context is done.
var errInterrupted = errors.New("optimize: interrupted")

func newObjective(ctx context.Context, p Problem, n int, sign float64) (*objective, error) {
	if p.Func == nil && p.Value == nil {
		return nil, errors.New("the problem has no function: set Func or Value")
	}
	if n == 0 {
		return nil, errors.New("the start is empty: give a value for each variable")
	}
	r, err := newRegion(p, n)
	o := &objective{region: r, ctx: ctx, problem: p, n: n, sign: sign}
	if p.Func == nil || sign < 0 {
		o.scratch = make([]float64, n)
	}
	return o, err
}

func (o *objective) newPoint() *point {
	p := new(point)
	if o.cornered() {
		vectors(o.n, &p.x, &p.grad, &p.steepest)
		return p
	}
	vectors(o.n, &p.x, &p.grad)
	p.steepest = p.grad
	return p
}

// limit is the number of iterations that a schedule spans.
func (o *objective) limit(byDefault int) int {
	if o.maxIter > 0 {
		return o.maxIter
	}
	return byDefault
}

// interrupted lets the first evaluation through, so that even a run that is canceled at once has a result.
func (o *objective) interrupted() error {
	if o.evaluations > 0 && o.ctx.Err() != nil {
		return errInterrupted
	}
	return nil
}

// evaluate fills in p from p.x.
func (o *objective) evaluate(p *point) error {
	value, err := o.call(p.x, p.grad)
	if err != nil {
		return err
	}
	o.orient(p.grad)
	p.value = o.sign*value + o.penalty(p.x)
	if o.cornered() {
		for i, g := range p.grad {
			p.steepest[i] = o.subgradient(i, p.x[i], g)
			if p.steepest[i] == 0 && !finite(g) {
				p.grad[i] = 0 // an infinite slope against a bound, as √x has at 0, holds the variable there
			}
		}
	}
	p.norm = norm(p.steepest)
	o.sawAbyss = o.sawAbyss || math.IsInf(p.value, -1)
	if !finite(p.value) || !finite(p.norm) {
		p.value = math.Inf(1)
	}
	return nil
}

func (o *objective) call(x, grad []float64) (float64, error) {
	if err := o.interrupted(); err != nil {
		return 0, err
	}
	if o.problem.Func == nil {
		return o.differences(x, grad)
	}
	o.evaluations++
	return o.problem.Func(x, grad)
}

// orient turns the caller's derivatives into those of the function that is minimised.
func (o *objective) orient(v []float64) {
	if o.sign < 0 {
		floats.Scale(-1, v)
	}
}

// callerSign is v in the caller's sign. It lasts until the next call.
func (o *objective) callerSign(v []float64) []float64 {
	if o.sign > 0 {
		return v
	}
	for i, e := range v {
		o.scratch[i] = 0 - e // never −0
	}
	return o.scratch
}

const (
	// valueNoise is the share of a value that rounding in a long sum may account for.
	valueNoise = 1e-13
	// cancellationNoise bounds, as a share of the starting value, the error of a value that is a small
	// difference of large terms, as a sum of squares is when it comes from a Gram matrix.
	cancellationNoise = 1e-10
	// shortStep is a relative length within which the function is taken to have no hump.
	shortStep = 1e-3
)

// rise is the change in value from a to b. Where the difference of the two values may be mere rounding, it is
// the integral of the gradient by the trapezoid rule, which keeps its digits. A sufficient-decrease test on it
// is Hager and Zhang's approximate Wolfe condition, and lets every method work far below the noise in values.
func (o *objective) rise(a, b *point) float64 {
	difference := b.value - a.value
	size, scale := math.Abs(difference), max(math.Abs(o.startValue), math.Abs(a.value))
	if size > cancellationNoise*scale {
		return difference
	}
	var integral, doubt, step, reach float64
	for i, x := range a.x {
		s := b.x[i] - x
		integral += o.linearChange(i, x, b.x[i], (a.grad[i]+b.grad[i])/2)
		doubt += s * (b.grad[i] - a.grad[i]) / 2
		step += s * s
		reach += x * x
	}
	// Across a kink the integral can be off by as much as doubt, and it is then the values that are right.
	if doubt > valueNoise*scale && math.Abs(difference-integral) <= doubt {
		return difference
	}
	if size <= valueNoise*math.Abs(a.value) || step <= shortStep*shortStep*max(reach, 1) {
		return integral
	}
	return difference
}

// predicted is the change in value from a to x that the gradient at a predicts.
func (o *objective) predicted(a *point, x []float64) float64 {
	sum := 0.0
	for i, g := range a.grad {
		sum += o.linearChange(i, a.x[i], x[i], g)
	}
	return sum
}

// A secant holds the inner products of a step s and the change y in the gradient over it.
type secant struct{ ss, sy, yy float64 }

// curved reports whether the step met positive curvature that can be divided by.
func (c secant) curved() bool { return c.sy > 0 && c.yy > 0 && finite(c.sy/c.yy) && c.sy/c.yy > 0 }

// secant writes s and y for the step from a to b. Variables that stayed in a corner are left out, so that the
// curvature is that of the function of the others.
func (o *objective) secant(a, b *point, s, y []float64) secant {
	const block = 512 // the inner products then read from the first-level cache
	var c secant
	for lo := 0; lo < o.n; lo += block {
		hi := min(lo+block, o.n)
		s := floats.SubTo(s[lo:hi], b.x[lo:hi], a.x[lo:hi])
		y := floats.SubTo(y[lo:hi], b.grad[lo:hi], a.grad[lo:hi])
		if o.cornered() {
			for i, moved := range s {
				if moved == 0 && o.atCorner(lo+i, b.x[lo+i]) {
					y[i] = 0
				}
			}
		}
		c = secant{c.ss + kernel.Dot(s, s), c.sy + kernel.Dot(s, y), c.yy + kernel.Dot(y, y)}
	}
	return c
}

// firstRate makes a gradient step of about unit length, for want of any knowledge of curvature.
func firstRate(p *point) float64 { return max(1, shortStep*norm(p.x)) / p.norm }
