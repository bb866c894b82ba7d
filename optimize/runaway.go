package optimize

import (
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
)

// runaway is a size of the variables, or a fall in value as a multiple of the starting value, that only a function
// with no minimum leads to. It leaves room to square either.
const runaway = 1e100

// ranAway reports whether the variables have grown to that many times their size at the start.
func (r *run) ranAway(factor float64) bool {
	size := norm(r.at.x)
	return size > factor && size > factor*norm(r.start)
}

func (r *run) unbounded() ending {
	return end(Unbounded, "no optimum: the value has reached %.6g and improves without end, with variables of size %.3g",
		r.callerValue(r.at), norm(r.at.x))
}

// stillFalls catches a run that has followed a valley so far out that rounding hides its slope: the value is then
// lower still at twice the distance from the start.
func (r *run) stillFalls() (bool, error) {
	if !r.ranAway(1e6) {
		return false, nil
	}
	for i, x := range r.at.x {
		r.next.x[i] = r.clamp(i, 2*x-r.start[i])
	}
	err := r.evaluate(r.next)
	return r.next.value < r.at.value-1e-4*(r.startValue-r.at.value), err
}

// lookFurther catches a valley that levels off towards infinity, and is too narrow for stillFalls. It holds the
// largest variable at twice its value and optimises the rest: in such a valley, that ends a little lower.
func (r *run) lookFurther(e *ending) error {
	const far, enough = 1e4, 100
	if !r.ranAway(far) || !r.mayProbe() {
		return nil
	}
	p, further, largest := r.problem, slices.Clone(r.at.x), 0
	p.Lower, p.Upper = make([]float64, r.n), make([]float64, r.n)
	for i, x := range further {
		if p.Lower[i], p.Upper[i] = r.bounds(i); math.Abs(x) > math.Abs(further[largest]) {
			largest = i
		}
	}
	twice := 2 * further[largest]
	if r.clamp(largest, twice) != twice {
		return nil
	}
	p.Lower[largest], p.Upper[largest] = twice, twice
	held, err := newRun(r.ctx, p, further, Options{Method: defaultMethods(r.objective)[0], MaxIter: enough}, r.sign)
	if err != nil {
		return err
	}
	_, err = held.iterate()
	r.evaluations += held.evaluations
	if err == ErrStart {
		return nil
	}
	// A large gain is another basin, which does not make this one less of an optimum.
	if gain := r.at.value - held.at.value; gain > 1e-13*magnitude(r.at.value) && gain < 1e-3*(r.startValue-r.at.value) {
		*e = r.unbounded()
	}
	return err
}

// levelsOff catches a slope that has met the tolerance only by fading, as that of exp(−x) does. It carries on
// along the last step, which began at r.next, in strides that double. Past a minimum the slope turns upwards.
func (r *run) levelsOff() (bool, error) {
	const settled, faded, mostStrides = 1e-3, 1e-20, 100
	if r.iteration == 0 || !r.mayProbe() {
		return false, nil
	}
	var d []float64
	for i, x := range r.at.x {
		if step := x - r.next.x[i]; math.Abs(step) > settled*magnitude(x) {
			if d == nil {
				d = make([]float64, r.n)
			}
			d[i] = step
		}
	}
	if d == nil {
		return false, nil
	}
	first := kernel.Dot(r.at.steepest, d)
	for stride, slope := 0, first; stride < mostStrides && slope < 0; stride++ {
		if slope >= faded*first {
			return true, nil
		}
		r.move(r.next.x, r.at.x, math.Ldexp(1, stride-4), d)
		if err := r.evaluate(r.next); err != nil || !r.next.usable() || r.next.value > r.at.value {
			return false, err
		}
		slope = kernel.Dot(r.next.steepest, d)
	}
	return false, nil
}
