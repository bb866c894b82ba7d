package optimize

import (
	"cmp"
	"fmt"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// LBFGS is the limited-memory BFGS method, for up to millions of variables. With bounds or an L1 term it works on
// the variables that are free to move, one orthant at a time.
type LBFGS struct {
	// Memory is the number of steps remembered, each in two vectors. Zero means 10, or 6 above 10,000
	// variables, where the vectors outgrow the cache. When evaluations are dear, more saves time.
	Memory int
	// Precondition, if set, multiplies v by an estimate of the inverse Hessian, which must be positive definite.
	// The method then starts from that, and has only its errors to learn.
	Precondition func(v []float64)
}

func (LBFGS) String() string { return "lbfgs" }

// looseSearch is the flatness for directions that come with a good step: nearly every first trial passes.
const looseSearch = 0.9

func (m LBFGS) plan(o *objective) (plan, error) {
	if m.Memory < 0 || m.Memory > shortLimit {
		return plan{}, fmt.Errorf("the memory of lbfgs is %d: give a number of steps from 1 to %d", m.Memory, shortLimit)
	}
	memory := 10
	if o.n > 10_000 {
		memory = 6
	}
	h := &history{o: o, pairs: make([]pair, cmp.Or(m.Memory, memory)), precondition: m.Precondition}
	if h.precondition != nil {
		h.scratch = make([]float64, o.n)
	}
	slab := make([]float64, 2*o.n*len(h.pairs))
	for i := range h.pairs {
		h.pairs[i].s, h.pairs[i].y, slab = slab[:o.n], slab[o.n:2*o.n], slab[2*o.n:]
	}
	return plan{stepper: newSearcher(o, h, looseSearch), limit: longLimit}, nil
}

// A pair is a step s and the change y in the gradient over it.
type pair struct {
	s, y      []float64
	sy, alpha float64
}

// A history is the last few pairs, newest first.
type history struct {
	o     *objective
	pairs []pair
	count int
	scale float64 // the inverse curvature along the newest

	precondition func(v []float64)
	scratch      []float64
}

// aim is the two-loop recursion. Each update of d shares its sweep with the inner product that the next needs.
func (h *history) aim(at *point, d []float64) (float64, error) {
	floats.ScaleTo(d, -1, at.steepest)
	if h.count == 0 && h.precondition == nil {
		return 0, nil
	} else if h.count == 0 {
		h.precondition(d)
		return 1, nil
	}
	pairs, oldest := h.pairs[:h.count], h.count-1
	product := kernel.Dot(d, pairs[0].s)
	for i := range pairs {
		p, next := &pairs[i], pairs[oldest].y
		if i < oldest {
			next = pairs[i+1].s
		}
		p.alpha = product / p.sy
		product = kernel.AxpyDot(d, -p.alpha, p.y, next)
	}
	if h.precondition != nil {
		h.precondition(d)
		product = kernel.Dot(d, pairs[oldest].y)
	}
	floats.Scale(h.scale, d)
	product *= h.scale
	for i := oldest; i > 0; i-- {
		p := &pairs[i]
		product = kernel.AxpyDot(d, p.alpha-product/p.sy, p.s, pairs[i-1].y)
	}
	kernel.Axpy(d, pairs[0].alpha-product/pairs[0].sy, pairs[0].s)
	return 1, nil
}

func (h *history) learn(from, to *point) {
	h.count = min(h.count, len(h.pairs)-1)
	p := h.pairs[h.count]
	c := h.o.secant(from, to, p.s, p.y)
	if !c.curved() {
		return
	}
	if h.precondition != nil {
		copy(h.scratch, p.y)
		h.precondition(h.scratch)
		c.yy = kernel.Dot(p.y, h.scratch)
	}
	p.sy, h.scale = c.sy, c.sy/c.yy
	copy(h.pairs[1:], h.pairs[:h.count])
	h.pairs[0] = p
	h.count++
}

func (h *history) forget() { h.count = 0 }
