package optimize

import (
	"context"
	"errors"
	"math"
	"slices"
)

// differenceStep is near the cube root of epsilon, where the truncation and rounding errors of a central
// difference balance.
const differenceStep = 0x1p-17

// differences returns the caller's Value at x, and estimates its gradient.
func (o *objective) differences(x, grad []float64) (float64, error) {
	copy(o.scratch, x)
	value, err := o.value(o.scratch)
	if err != nil || !finite(value) {
		return value, err
	}
	for i := range x {
		if grad[i], err = o.partial(o.scratch, i, value); err != nil {
			return 0, err
		}
	}
	return value, nil
}

func (o *objective) value(x []float64) (float64, error) {
	o.evaluations++
	return o.problem.Value(x)
}

// partial estimates one derivative without leaving the bounds: by a central difference where there is room, else
// from two points on one side. At the edge of the function's domain it shortens the step.
func (o *objective) partial(x []float64, i int, value float64) (float64, error) {
	at := x[i]
	defer func() { x[i] = at }()
	lo, hi := o.bounds(i)
	if lo == hi {
		return 0, nil
	}
	h := min(differenceStep*magnitude(at), (hi-lo)/4)
	for range 6 {
		offsets := [2]float64{h, -h}
		if at-h < lo {
			offsets[1] = 2 * h
		} else if at+h > hi {
			offsets[0] = -2 * h
		}
		var slopes [2]float64
		for k, offset := range offsets {
			x[i] = at + offset
			offsets[k] = x[i] - at // the step that rounding allowed
			v, err := o.value(x)
			if err != nil {
				return 0, err
			}
			slopes[k] = (v - value) / offsets[k]
		}
		// The slope at x of the parabola through the three points.
		if g := (slopes[0]*offsets[1] - slopes[1]*offsets[0]) / (offsets[1] - offsets[0]); finite(g) {
			return g, nil
		}
		h /= 64
	}
	return math.NaN(), nil
}

// A GradientCheck names the derivative that agrees least with differences of values.
type GradientCheck struct {
	Index           int
	Given, Estimate float64
	// Error is the gap between the two, beyond what rounding explains, as a share of the larger or of a
	// thousandth of the gradient's norm. A right gradient of a smooth function usually scores below 1e-6.
	Error float64
}

// CheckGradient compares the gradient that p.Func gives at x with central differences of its values.
func CheckGradient(p Problem, x []float64) (GradientCheck, error) {
	if p.Func == nil {
		return GradientCheck{}, errors.New("the problem has no gradient to check: set Func")
	}
	var given, estimate, unused []float64
	vectors(len(x), &given, &estimate, &unused)
	values := Problem{Lower: p.Lower, Upper: p.Upper, Value: func(x []float64) (float64, error) { return p.Func(x, unused) }}
	o, err := newObjective(context.Background(), values, len(x), 1)
	if err != nil {
		return GradientCheck{}, err
	}
	if _, err := p.Func(slices.Clone(x), given); err != nil {
		return GradientCheck{}, err
	}
	value, err := o.differences(x, estimate)
	if err != nil {
		return GradientCheck{}, err
	}
	if !finite(value) || !finite(norm(given)) || !finite(norm(estimate)) {
		return GradientCheck{}, errors.New("the function or its gradient is not finite at x: check at another point")
	}
	worst, floor := GradientCheck{Given: given[0], Estimate: estimate[0]}, 1e-3*norm(estimate)
	for i, g := range given {
		if lo, hi := o.bounds(i); lo == hi {
			continue
		}
		gap := math.Abs(g-estimate[i]) - 4*epsilon*math.Abs(value)/(differenceStep*magnitude(x[i]))
		if e := gap / max(math.Abs(g), math.Abs(estimate[i]), floor); e > worst.Error {
			worst = GradientCheck{i, g, estimate[i], e}
		}
	}
	return worst, nil
}
