package expr

import (
	"fmt"
	"sync"

	"github.com/descent/descent/optimize"
)

// Problem is the expression as a function of its Variables, with the exact gradient and Hessian. Its functions are
// safe for concurrent use.
func (e *Expression) Problem() optimize.Problem {
	tapes := sync.Pool{New: func() any { return &tape{e.nodes, make([]cell, len(e.nodes))} }}
	record := func(x []float64) (*tape, error) {
		if len(x) != len(e.variables) {
			return nil, fmt.Errorf("the expression has %d variables, but %d values were given", len(e.variables), len(x))
		}
		t := tapes.Get().(*tape)
		t.record(x)
		return t, nil
	}
	return optimize.Problem{
		Func: func(x, grad []float64) (float64, error) {
			t, err := record(x)
			if err != nil {
				return 0, err
			}
			defer tapes.Put(t)
			t.collect(grad, func(c *cell) float64 { return c.adjoint })
			return t.cells[len(t.cells)-1].value, nil
		},
		Hessian: func(x, h []float64) error {
			t, err := record(x)
			if err != nil {
				return err
			}
			defer tapes.Put(t)
			for i := range x {
				t.perturb(i)
				t.collect(h[i*len(x):(i+1)*len(x)], func(c *cell) float64 { return c.adjointTangent })
			}
			return nil
		},
	}
}

// A tape is the room for one evaluation.
type tape struct {
	nodes []node
	cells []cell
}

// A cell is what is known of a node. The nodes form a tree, so each adjoint has a single source.
type cell struct {
	jet
	adjoint        float64 // the derivative of the result by this node
	tangent        float64 // the derivative of this node by one variable
	adjointTangent float64 // the derivative of the adjoint by that variable
}

// record finds the values going forwards, and the adjoints coming back.
func (t *tape) record(x []float64) {
	for i, n := range t.nodes {
		switch c := &t.cells[i]; {
		case n.operation != nil:
			c.jet = n.operation(t.cells[n.left].value, t.cells[n.right].value)
		case n.variable >= 0:
			c.value = x[n.variable]
		default:
			c.value = n.constant
		}
	}
	t.cells[len(t.cells)-1].adjoint = 1
	for i := len(t.nodes) - 1; i >= 0; i-- {
		if n, c := &t.nodes[i], &t.cells[i]; n.operation != nil {
			// The left comes last, since an operation of one operand names it on both sides.
			t.cells[n.right].adjoint = times(c.adjoint, c.b)
			t.cells[n.left].adjoint = times(c.adjoint, c.a)
		}
	}
}

// perturb differentiates both sweeps of record by one variable, which gives a row of the Hessian.
func (t *tape) perturb(variable int) {
	for i, n := range t.nodes {
		switch c := &t.cells[i]; {
		case n.operation != nil:
			c.tangent = times(c.a, t.cells[n.left].tangent) + times(c.b, t.cells[n.right].tangent)
		case n.variable == variable:
			c.tangent = 1
		default:
			c.tangent = 0
		}
	}
	for i := len(t.nodes) - 1; i >= 0; i-- {
		if n, c := &t.nodes[i], &t.cells[i]; n.operation != nil {
			a, b := &t.cells[n.left], &t.cells[n.right]
			b.adjointTangent = times(c.adjointTangent, c.b) + times(c.adjoint, times(c.ab, a.tangent)+times(c.bb, b.tangent))
			a.adjointTangent = times(c.adjointTangent, c.a) + times(c.adjoint, times(c.aa, a.tangent)+times(c.ab, b.tangent))
		}
	}
}

// collect sums a derivative over the appearances of each variable.
func (t *tape) collect(out []float64, derivative func(*cell) float64) {
	clear(out)
	for i, n := range t.nodes {
		if n.variable >= 0 {
			out[n.variable] += derivative(&t.cells[i])
		}
	}
}
