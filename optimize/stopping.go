package optimize

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// judge applies the stopping rules to the iterate that has just been accepted.
func (r *run) judge(previous *point, rate, step float64) (ending, error) {
	at, o := r.at, &r.options
	if r.textbook() && r.growth.diverges(previous, at, rate, r.patience) {
		return end(Diverged, "the objective keeps getting worse at a rate of %g: from %.6g to %.6g in %d iterations",
			rate, r.sign*r.startValue+0, r.callerValue(at), r.iteration), nil
	}
	if at.value < r.startValue && (at.value < -runaway*magnitude(r.startValue) || r.ranAway(runaway)) {
		return r.unbounded(), nil
	}
	if e := r.gradientTest(); e.stop != "" {
		return e, nil
	}
	if o.TolLoss > 0 {
		change := math.Abs(at.value - previous.value)
		if size := max(math.Abs(at.value), math.Abs(previous.value)); change <= o.TolLoss*size {
			return end(LossChange, "relative change in loss %.3g is within %g", change/cmp.Or(size, 1), o.TolLoss), nil
		}
	}
	if o.TolStep > 0 && step <= o.TolStep {
		return end(StepSize, "step length %.3g is within %g", step, o.TolStep), nil
	}
	// A caller who sets the rate and turns the test off wants every iteration.
	if r.progress.idle(at, r.iteration, r.startValue) && (o.Tol > 0 || !r.textbook()) {
		e, err := r.stuck()
		if e.stop != Stalled || r.progress.strikes >= maxStrikes && !r.textbook() && !r.noisy {
			return e, err
		}
	}
	return ending{}, nil
}

// scaledGradient weighs each derivative by its variable's size, so that a slope that merely flattens as the
// variable runs off, as that of −log x does, never looks like a minimum.
func scaledGradient(p *point) float64 {
	largest := 0.0
	for i, g := range p.steepest {
		largest = max(largest, math.Abs(g)*magnitude(p.x[i]))
	}
	return largest
}

// distance is the number that Tol is compared with, and its name.
func (r *run) distance() (float64, string) {
	if r.options.Measure != nil {
		return r.measured, cmp.Or(r.options.MeasureName, "distance from optimality")
	}
	return scaledGradient(r.at) / r.startScale, "scaled gradient"
}

func (r *run) gradientTest() ending {
	tol := r.options.Tol
	// The norm bounds the scaled gradient from below, which spares most iterations a sweep.
	if tol < 0 || r.options.Measure == nil && r.at.norm > tol*r.startScale*math.Sqrt(float64(r.n)) {
		return ending{}
	}
	if d, name := r.distance(); d <= tol {
		return end(Gradient, "%s %.3g is within %g", name, d, tol)
	}
	return ending{}
}

// shortfall says how far the run is from the gradient test.
func (r *run) shortfall() string {
	d, name := r.distance()
	if r.options.Tol < 0 || d <= r.options.Tol {
		return fmt.Sprintf("%s %.3g", name, d)
	}
	return fmt.Sprintf("%s %.3g is above %g", name, d, r.options.Tol)
}

func (r *run) atLimit() ending {
	return end(IterationLimit, "reached the iteration limit of %d: %s", r.options.MaxIter, r.shortfall())
}

func interruption(ctx context.Context) ending {
	if ctx.Err() == context.DeadlineExceeded {
		return ending{Timeout, "ran out of time"}
	}
	return ending{Canceled, "interrupted"}
}

func (r *run) cutShort() ending {
	e := interruption(r.ctx)
	if !r.at.usable() {
		return end(e.stop, "%s before the first evaluation ended", e.message)
	}
	return end(e.stop, "%s after %d iterations: %s", e.message, r.iteration, r.shortfall())
}

// progress notices a run that goes on stepping and gets nowhere, as one does that follows rounding noise.
type progress struct {
	value, norm float64 // the records to beat
	since       int     // the iteration of the last record or strike
	strikes     int     // idle spells since the last record
}

// maxStrikes idle spells, each as long as the whole run before it, are a stall.
const maxStrikes = 5

func (p *progress) idle(at *point, iteration int, startValue float64) bool {
	if at.value < p.value-cancellationNoise*max(math.Abs(startValue), math.Abs(at.value)) {
		*p = progress{value: at.value, norm: at.norm, since: iteration}
	} else if at.norm < p.norm/2 {
		p.norm, p.since, p.strikes = at.norm, iteration, 0
	}
	if iteration < 2*p.since+20 {
		return false
	}
	p.since = iteration
	p.strikes++
	return true
}

// growth watches a run at the caller's rate for divergence.
type growth struct {
	start, peak float64
	scale       float64 // a change in value that is ordinary for this run
	streak      int     // new peaks in a row
	peaks       int     // new peaks since the value was last below the start
}

// diverges reports a value that has set new peaks for too long, or a few that no oscillation explains.
func (g *growth) diverges(previous, at *point, rate float64, patience int) bool {
	if g.scale == 0 {
		g.scale = max(math.Abs(g.start), rate*previous.norm*previous.norm)
	}
	switch {
	case at.value <= g.start:
		g.scale = max(g.scale, g.start-at.value)
		g.peak, g.streak, g.peaks = g.start, 0, 0
	case at.value > g.peak:
		g.peak = at.value
		g.streak++
		g.peaks++
	default:
		g.streak = 0
	}
	return g.streak >= patience || g.peaks >= 3 && at.value-g.start > 1e8*g.scale
}
