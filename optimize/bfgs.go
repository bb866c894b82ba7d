package optimize

import (
	"fmt"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// BFGS is the quasi-Newton method that keeps an estimate of the whole inverse Hessian, n by n.
type BFGS struct{}

func (BFGS) String() string { return "bfgs" }

// maxDense is the most variables for which an n by n matrix is formed: it then takes 2 GiB.
const maxDense = 1 << 14

func (BFGS) plan(o *objective) (plan, error) {
	if o.n > maxDense {
		return plan{}, fmt.Errorf("bfgs would need a matrix of %d by %d: lbfgs does without", o.n, o.n)
	}
	h := &inverseHessian{o: o, rows: make([]float64, o.n*o.n)}
	vectors(o.n, &h.s, &h.y, &h.hy)
	return plan{stepper: newSearcher(o, h, looseSearch), limit: shortLimit}, nil
}

type inverseHessian struct {
	o              *objective
	rows, s, y, hy []float64
	known          bool
}

func (h *inverseHessian) row(i int) []float64 { return h.rows[i*h.o.n : (i+1)*h.o.n] }

func (h *inverseHessian) aim(at *point, d []float64) (float64, error) {
	if !h.known {
		return 0, nil
	}
	for i := range d {
		d[i] = -kernel.Dot(h.row(i), at.steepest)
	}
	return 1, nil
}

func (h *inverseHessian) learn(from, to *point) {
	c := h.o.secant(from, to, h.s, h.y)
	if !c.curved() {
		return
	}
	if !h.known {
		clear(h.rows)
		for i := range h.s {
			h.row(i)[i] = c.sy / c.yy
		}
		h.known = true
	}
	for i := range h.hy {
		h.hy[i] = kernel.Dot(h.row(i), h.y) / c.sy
	}
	// The update is slow to enlarge an estimate that is too small, so scale it up first (Al-Baali).
	if ratio := kernel.Dot(h.y, h.hy); ratio > 0 && ratio < 1 {
		floats.Scale(1/ratio, h.rows)
		floats.Scale(1/ratio, h.hy)
	}
	stretch := (1 + kernel.Dot(h.y, h.hy)) / c.sy
	for i, s := range h.s {
		kernel.Axpy(h.row(i), stretch*s-h.hy[i], h.s)
		kernel.Axpy(h.row(i), -s, h.hy)
	}
}

func (h *inverseHessian) forget() { h.known = false }
