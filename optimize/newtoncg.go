package optimize

import (
	"cmp"
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// truncatedNewton solves for Newton's step by conjugate gradients, more exactly as the gradient shrinks.
type truncatedNewton struct {
	o                    *objective
	residual, v, product []float64
	probe                *point  // for differences of gradients
	largest              float64 // of the gradient norms
	reach                float64 // the scale of the variables, once a step has shown it
}

func newTruncatedNewton(o *objective) *truncatedNewton {
	n := &truncatedNewton{o: o}
	vectors(o.n, &n.residual, &n.v, &n.product)
	if o.problem.HessianTimes == nil {
		n.probe = o.newPoint()
	}
	return n
}

func (n *truncatedNewton) aim(at *point, d []float64) (float64, error) {
	n.largest = max(n.largest, at.norm)
	goal := min(0.01, max(at.norm/n.largest, 1e-12)) // for the squared residual of a unit gradient
	clear(d)
	floats.ScaleTo(n.residual, -1/at.norm, at.steepest)
	copy(n.v, n.residual)
	squares := 1.0
	// Rounding spoils conjugacy, so a hard system can need several times n steps.
	for i := 0; i < 5*len(d)+10 && squares > goal; i++ {
		if err := n.multiply(at); err != nil {
			return 0, err
		}
		curvature := kernel.Dot(n.v, n.product)
		if curvature < 0 {
			kernel.Axpy(d, -squares/curvature, n.v) // downhill, by the size of the curvature
		}
		if !(curvature > 0) || !finite(curvature) {
			break
		}
		kernel.Axpy(d, squares/curvature, n.v)
		before := squares
		squares = kernel.AxpyDot(n.residual, -squares/curvature, n.product, n.residual)
		floats.AddScaledTo(n.v, n.residual, squares/before, n.v)
	}
	floats.Scale(at.norm, d)
	return 1, nil
}

func (n *truncatedNewton) learn(from, to *point) { n.reach = max(norm(from.x), norm(to.x)) }

func (n *truncatedNewton) forget() {}

// multiply writes the Hessian of the free variables, times v, into product.
func (n *truncatedNewton) multiply(at *point) (err error) {
	o := n.o
	if n.probe != nil {
		err = n.difference(at)
	} else if err = o.interrupted(); err == nil {
		err = o.problem.HessianTimes(at.x, n.v, n.product)
		o.orient(n.product)
	}
	if o.cornered() {
		for i := range n.product {
			if o.held(at, i) {
				n.product[i] = 0
			}
		}
	}
	return err
}

func (n *truncatedNewton) difference(at *point) error {
	length := math.Sqrt(epsilon)
	if n.o.problem.Func == nil {
		length = differenceStep // the gradients are themselves differences
	}
	h := length * cmp.Or(n.reach, magnitude(norm(at.x))) / norm(n.v)
	floats.AddScaledTo(n.probe.x, at.x, h, n.v)
	n.o.project(n.probe.x)
	if err := n.o.evaluate(n.probe); err != nil {
		return err
	}
	if !n.probe.usable() {
		clear(n.product)
		return nil
	}
	floats.Scale(1/h, floats.SubTo(n.product, n.probe.grad, at.grad))
	return nil
}
