package optimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A run is the state of the driver.
type run struct {
	*objective
	plan
	options Options
	start   []float64

	at, next  *point // the current iterate, and room for the one after it
	best      *point // nil when the method never goes uphill
	iteration int

	startScale float64 // what the scaled gradient is divided by
	measured   float64 // the caller's Measure of the current iterate
	progress   progress
	growth     growth
}

// An ending is a reason to stop. The zero value is none.
type ending struct {
	stop    Stop
	message string
}

func end(stop Stop, format string, args ...any) ending {
	return ending{stop, fmt.Sprintf(format, args...)}
}

func (o *Options) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout > 0 {
		return context.WithTimeout(ctx, o.Timeout)
	}
	return context.WithCancel(ctx)
}

func solve(ctx context.Context, p Problem, start []float64, options Options, sign float64) (*Result, error) {
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = options.withTimeout(ctx)
		defer cancel()
	}
	if options.Method == nil {
		return solveByDefault(ctx, p, start, options, sign)
	}
	r, err := newRun(ctx, p, start, options, sign)
	if err != nil {
		return nil, err
	}
	e, err := r.iterate()
	if err == nil && e.stop == Rounding {
		err = r.lookFurther(&e)
	}
	// The caller's functions may notice a done context before the driver does.
	if err == errInterrupted || err != nil && ctx.Err() != nil && (errors.Is(err, ctx.Err()) || errors.Is(err, context.Cause(ctx))) {
		e, err = r.cutShort(), nil
	}
	if err != nil {
		return nil, err
	}
	return r.result(e), nil
}

func newRun(ctx context.Context, p Problem, start []float64, options Options, sign float64) (*run, error) {
	o, err := newObjective(ctx, p, len(start), sign)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(start, func(x float64) bool { return !finite(x) }); i >= 0 {
		return nil, fmt.Errorf("variable %d starts at %g: give a finite number", i, start[i])
	}
	if math.IsNaN(options.Tol) || math.IsNaN(options.TolLoss) || math.IsNaN(options.TolStep) {
		return nil, errors.New("a tolerance is NaN: give a number")
	}
	o.seed, o.maxIter = options.Seed, options.MaxIter
	r := &run{objective: o, options: options, start: start, at: o.newPoint(), next: o.newPoint()}
	if r.plan, err = options.Method.plan(o); err != nil {
		return nil, err
	}
	r.options.MaxIter = cmp.Or(options.MaxIter, r.plan.limit)
	if r.noisy {
		r.options.Tol = cmp.Or(options.Tol, 1e-3)
	}
	r.options.Tol = cmp.Or(r.options.Tol, 1e-8)
	copy(r.at.x, start)
	o.project(r.at.x)
	r.at.value, r.at.norm = math.NaN(), math.NaN()
	return r, nil
}

func (r *run) iterate() (ending, error) {
	e, err := r.begin()
	for err == nil {
		switch {
		case e.stop == Gradient || e.stop == Rounding || e.stop == Stalled:
			var escaped bool
			if escaped, err = r.reconsider(&e); err != nil || !escaped {
				return e, err
			}
			if r.exhausted() {
				return r.atLimit(), nil
			}
			if r.plan, err = r.options.Method.plan(r.objective); err == nil {
				e, err = r.accept(0)
			}
		case e.stop != "":
			return e, nil
		case r.exhausted():
			return r.atLimit(), nil
		default:
			e, err = r.advanceOnce()
		}
	}
	return e, err
}

// reconsider checks an ending for a fading slope, a kink or a saddle, and reports whether it has left a lower point in r.next.
func (r *run) reconsider(e *ending) (bool, error) {
	if e.stop == Gradient {
		if fades, err := r.levelsOff(); fades || err != nil {
			*e = end(Unbounded, "no optimum: the value levels off near %.6g as the variables run on without end", r.callerValue(r.next))
			return false, err
		}
	}
	if e.stop == Stalled {
		minimum, moved, err := r.crossKink()
		if moved || err != nil {
			return moved, err
		}
		if minimum {
			*e = end(Rounding, "the optimum is at a kink: the slopes within a relative distance of %g cancel", kinkRadius)
		}
	}
	return r.escape()
}

// mayProbe reports whether the run judges its own exact steps, and so may look beyond where they end.
func (r *run) mayProbe() bool { return r.options.Measure == nil && !r.textbook() && !r.noisy }

func (r *run) exhausted() bool { return r.options.MaxIter > 0 && r.iteration >= r.options.MaxIter }

func (r *run) begin() (ending, error) {
	if err := r.evaluate(r.at); err != nil {
		return ending{}, err
	}
	if !r.at.usable() {
		return ending{}, ErrStart
	}
	r.startValue = r.at.value
	r.startScale = cmp.Or(min(1, scaledGradient(r.at)), 1)
	r.progress = progress{value: r.at.value, norm: r.at.norm}
	r.growth = growth{start: r.at.value, peak: r.at.value}
	if r.wanders {
		r.best = r.newPoint()
		r.best.set(r.at)
	}
	if err := r.observe(0, 0); err != nil {
		return ending{}, err
	}
	return r.gradientTest(), nil
}

func (r *run) advanceOnce() (ending, error) {
	if r.at.norm == 0 && !r.textbook() {
		return r.stuck()
	}
	rate, err := r.step(r.at, r.next)
	switch {
	case err == errStuck:
		return r.stuck()
	case err != nil:
		return ending{}, err
	case !r.next.usable() && r.sawAbyss:
		return r.unbounded(), nil
	case !r.next.usable():
		return end(Diverged, "the objective or its gradient is not finite after iteration %d, at a rate of %g", r.iteration+1, rate), nil
	}
	return r.accept(rate)
}

// accept makes r.next the current iterate, and judges it.
func (r *run) accept(rate float64) (ending, error) {
	previous := r.at
	r.at, r.next = r.next, previous
	r.iteration++
	if r.best != nil && r.rise(r.best, r.at) <= 0 {
		r.best.set(r.at)
	}
	step := 0.0
	if r.options.Observer != nil || r.options.TolStep > 0 {
		step = floats.Distance(r.at.x, previous.x, 2)
	}
	if err := r.observe(rate, step); err != nil {
		return ending{}, err
	}
	return r.judge(previous, rate, step)
}

func (r *run) observe(rate, step float64) (err error) {
	measure, observer := r.options.Measure, r.options.Observer
	if measure == nil && observer == nil {
		return nil
	}
	grad := r.callerSign(r.at.steepest)
	if measure != nil {
		if r.measured, err = measure(r.at.x, grad); err != nil {
			return err
		}
	}
	if observer == nil {
		return nil
	}
	return observer(Iteration{r.iteration, r.at.x, r.callerValue(r.at), grad, r.at.norm, rate, step, r.evaluations})
}

// callerValue adds zero to turn −0 into 0.
func (r *run) callerValue(p *point) float64 { return r.sign*p.value + 0 }

func (r *run) result(e ending) *Result {
	p := r.at
	atLimit := e.stop == IterationLimit || e.stop == Timeout
	if last := e.stop.Converged() || atLimit && r.textbook(); r.best != nil && !last {
		p = r.best
	}
	return &Result{
		X: p.x, Value: r.callerValue(p), GradientNorm: p.norm,
		Iterations: r.iteration, Evaluations: r.evaluations,
		Stop: e.stop, Message: e.message, Method: r.options.Method.String(),
	}
}
