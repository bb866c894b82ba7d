package optimize

import "math"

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
