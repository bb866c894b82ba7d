package optimize

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// A region holds the bounds and the L1 term. Both are corners in an otherwise smooth function, one variable at a
// time, so the methods treat them alike. Each slice is nil when it has no effect.
type region struct {
	lower, upper, l1 []float64
}

func newRegion(p Problem, n int) (region, error) {
	for i, v := range [][]float64{p.Lower, p.Upper, p.L1} {
		if v != nil && len(v) != n {
			return region{}, fmt.Errorf("%s has %d entries for %d variables", [...]string{"Lower", "Upper", "L1"}[i], len(v), n)
		}
	}
	r := region{unlessAll(p.Lower, math.Inf(-1)), unlessAll(p.Upper, math.Inf(1)), unlessAll(p.L1, 0)}
	if !r.cornered() {
		return r, nil
	}
	for i := range n {
		if lo, hi := r.bounds(i); !(lo <= hi) || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
			return r, fmt.Errorf("no number lies between the bounds %g and %g of variable %d", lo, hi, i)
		}
		if w := r.weight(i); w < 0 || !finite(w) {
			return r, fmt.Errorf("L1[%d] is %g: it must be finite and not negative", i, w)
		}
	}
	return r, nil
}

func unlessAll(v []float64, neutral float64) []float64 {
	if slices.ContainsFunc(v, func(e float64) bool { return e != neutral }) {
		return v
	}
	return nil
}

func (r *region) bounded() bool  { return r.lower != nil || r.upper != nil }
func (r *region) cornered() bool { return r.bounded() || r.l1 != nil }

func (r *region) bounds(i int) (lo, hi float64) {
	lo, hi = math.Inf(-1), math.Inf(1)
	if r.lower != nil {
		lo = r.lower[i]
	}
	if r.upper != nil {
		hi = r.upper[i]
	}
	return lo, hi
}

func (r *region) weight(i int) float64 {
	if r.l1 == nil {
		return 0
	}
	return r.l1[i]
}

func (r *region) clamp(i int, x float64) float64 {
	lo, hi := r.bounds(i)
	return min(max(x, lo), hi)
}

func (r *region) project(x []float64) {
	if r.bounded() {
		for i, v := range x {
			x[i] = r.clamp(i, v)
		}
	}
}

// prox finishes a gradient step of the given rate that brought variable i to x.
func (r *region) prox(i int, x, rate float64) float64 {
	if r.l1 != nil {
		x = shrink(x, rate*r.l1[i])
	}
	if r.bounded() {
		x = r.clamp(i, x)
	}
	return x
}

// descend takes a proximal gradient step from x, in place.
func (r *region) descend(x, grad []float64, rate float64) {
	if !r.cornered() {
		kernel.Axpy(x, -rate, grad)
		return
	}
	for i, g := range grad {
		x[i] = r.prox(i, x[i]-rate*g, rate)
	}
}

func shrink(x, by float64) float64 {
	if math.Abs(x) <= by {
		return 0
	}
	return x - math.Copysign(by, x)
}

func (r *region) atCorner(i int, x float64) bool {
	lo, hi := r.bounds(i)
	return x == lo || x == hi || x == 0 && r.weight(i) > 0
}

// held reports whether variable i sits in a corner that it has no reason to leave.
func (r *region) held(p *point, i int) bool { return p.steepest[i] == 0 && r.atCorner(i, p.x[i]) }

// advance moves variable i from x towards target, as far as the first corner.
func (r *region) advance(i int, x, target float64) float64 {
	if r.weight(i) > 0 && (x > 0 && target < 0 || x < 0 && target > 0) {
		target = 0
	}
	return r.clamp(i, target)
}

// subgradient is the element of least size in the subdifferential of variable i, given the smooth part's g.
func (r *region) subgradient(i int, x, g float64) float64 {
	if x == 0 {
		g = shrink(g, r.weight(i))
	} else {
		g += math.Copysign(r.weight(i), x)
	}
	if lo, hi := r.bounds(i); x == lo && g > 0 || x == hi && g < 0 {
		return 0
	}
	return g
}

// confine keeps the direction d from moving a variable out of a corner, unless that is downhill.
func (r *region) confine(p *point, d []float64) {
	if !r.cornered() {
		return
	}
	for i, g := range p.steepest {
		if (g == 0 || (g > 0) == (d[i] > 0)) && r.atCorner(i, p.x[i]) {
			d[i] = 0
		}
	}
}

// move writes x + t·d into to, with each variable stopped at its first corner, and reports whether any was.
func (r *region) move(to, x []float64, t float64, d []float64) (bent bool) {
	if !r.cornered() {
		floats.AddScaledTo(to, x, t, d)
		return false
	}
	for i, v := range x {
		target := v + t*d[i]
		to[i] = r.advance(i, v, target)
		bent = bent || to[i] != target
	}
	return bent
}

// slope is the derivative at p along the path of move. Variables that have reached a corner move no more.
func (r *region) slope(p *point, d []float64) float64 {
	if !r.cornered() {
		return kernel.Dot(p.grad, d)
	}
	sum := 0.0
	for i, x := range p.x {
		if !r.atCorner(i, x) {
			sum += p.steepest[i] * d[i]
		}
	}
	return sum
}

func (r *region) penalty(x []float64) float64 {
	sum := 0.0
	for i, w := range r.l1 {
		sum += w * math.Abs(x[i])
	}
	return sum
}

// linearChange is the change in value that the gradient g predicts when variable i goes from a to b.
func (r *region) linearChange(i int, a, b, g float64) float64 {
	return g*(b-a) + r.weight(i)*(math.Abs(b)-math.Abs(a))
}
