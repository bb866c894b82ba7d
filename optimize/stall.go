package optimize

import (
	"math"
	"slices"
)

// stuck finds out why no step helps. It uses r.next for its probes.
func (r *run) stuck() (ending, error) {
	if falls, err := r.stillFalls(); err != nil || falls {
		return r.unbounded(), err
	}
	rounding, err := r.atRoundingLevel()
	switch {
	case err != nil:
		return ending{}, err
	case rounding:
		return end(Rounding, "what is left to gain is lost in rounding (%s)", r.shortfall()), nil
	case r.sawAbyss:
		return r.unbounded(), nil
	}
	return end(Stalled, "no step helps, yet %s: the function may have a kink, a jump or an edge here, or a wrong gradient", r.shortfall()), nil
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
	if !r.ranAway(far) || r.options.Measure != nil || r.textbook() || r.noisy {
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

const (
	// probeLength is a relative distance over which curvature stands clear of the noise in gradients.
	probeLength = 1e-7
	// roundingLength is a relative distance that the noise in gradients hides.
	roundingLength = 1e-13
)

// atRoundingLevel measures the curvature downhill, and reports whether the minimum that way is too close, or too
// little lower, for float64 to tell. A kink does not pass: it puts that minimum about half way to the probe.
func (r *run) atRoundingLevel() (bool, error) {
	at, probe := r.at, r.next
	if at.norm == 0 {
		return true, nil
	}
	largest := scaledGradient(at)
	for i, x := range at.x {
		m := magnitude(x)
		probe.x[i] = r.advance(i, x, x-probeLength*m*(m*at.steepest[i]/largest))
	}
	if err := r.evaluate(probe); err != nil || !probe.usable() {
		return false, err
	}
	fall, curvature := -r.predicted(at, probe.x), 0.0
	for i, x := range at.x {
		curvature += (probe.grad[i] - at.grad[i]) * (probe.x[i] - x)
	}
	if !(curvature > 0) {
		return false, nil
	}
	share := fall / curvature // of the way to the probe
	return share*probeLength <= roundingLength || share*fall/2 <= 4*epsilon*math.Abs(at.value), nil
}
