package descent

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/table"
)

// A Race says what [Compare] sets side by side. The zero value races the usual solvers, each choosing its own steps.
type Race struct {
	// Solvers defaults to those of batch, sgd, minibatch, adam, lbfgs, newton and ols that suit the problem,
	// or to gradient descent alone if rates or scalings are compared.
	Solvers []Solver
	// Rates are tried by each solver that takes one. AutoRates sweeps from far too small to just too large.
	Rates     []float64
	AutoRates bool
	// BothScalings makes every run on standardised features, and again on raw ones.
	BothScalings bool
}

// A Comparison is the outcome of a [Race].
type Comparison struct {
	Family Family
	Target string
	Rows   int
	Runs   []Run
	Advice []RateAdvice
	// Columns and Notes are as in a [Result]. Recording is nil unless Options.Record asked for it.
	Columns   []Column
	Notes     []string
	Recording *Recording
}

// A Run is one entry of a race.
type Run struct {
	// Name tells it from the others, as in "batch, rate 0.1".
	Name   string
	Solver Solver
	// Rate is NaN if the solver chose its steps.
	Rate         float64
	Standardized bool
	// Verdict is "converged", "too slow", "oscillating", or else the Stop of a [Result], such as "diverged".
	Verdict, Message string
	// Passes and Seconds leave out the first reading, which all runs share. For least squares, that reading leaves
	// a summary from which only the stochastic solvers need to go back to the rows.
	Iterations, Passes int
	Seconds            float64
	// Gap is how far the Objective ended above the best one known. It is infinite after divergence.
	Objective, Gap float64
}

// RateAdvice is about one solver under one scaling.
type RateAdvice struct {
	Solver       Solver
	Standardized bool
	// Stable is the largest rate that does not blow up: exact for least squares on all rows at once, else a guide.
	// It is NaN for adam.
	Stable float64
	// Recommended is the raced rate that did best, or half of Stable if none did well. It is NaN if noise
	// kept even the best from settling.
	Recommended float64
}

// Compare reads the source once, and then makes the runs of a race one after another, all from one start.
//
// The options' Solver and Rate count as lists of one. MaxIter defaults to 1,000, and it and Timeout apply to each run.
// If no run converges, or the context ends the race, there is a comparison as well as an error, as with [Fit].
func Compare(ctx context.Context, src table.Source, o Options, race Race) (*Comparison, error) {
	r, err := newRacer(&o, race)
	if err != nil {
		return nil, err
	}
	runner, release := o.runner(src)
	defer release()
	if r.prepared, err = prepare(ctx, runner, src, &o, r.settings); err != nil {
		return nil, err
	}
	c := &Comparison{Family: Family(r.settings.Family.Name()), Target: r.target(), Rows: r.problem.Rows, Columns: r.columns(), Notes: r.notes()}
	if o.Record {
		c.Recording = &Recording{}
	}
	for _, raw := range r.scalings {
		if err = r.race(ctx, c, raw); err != nil {
			break
		}
	}
	switch {
	case ctx.Err() != nil && len(c.Runs) > 0:
		c.Recording = nil
		return c, ctx.Err()
	case err != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case !slices.ContainsFunc(c.Runs, Run.converged):
		return c, fmt.Errorf("%w in any run", ErrNotConverged)
	}
	return c, nil
}

func (r Run) converged() bool { return r.Verdict == record.Converged }

// race makes the runs under one scaling, which has its own optimum if there is a penalty.
func (r *racer) race(ctx context.Context, c *Comparison, raw bool) error {
	s := *r.settings
	if s.Raw = raw; s.AutoL1 || s.AutoL2 {
		if _, err := r.problem.CrossValidate(ctx, &s); err != nil {
			return r.fault(err)
		}
	}
	s.Deadline = r.deadline()
	optimum, err := r.problem.Optimum(ctx, &s)
	if err != nil {
		return err
	}
	if !optimum.Converged() {
		c.Notes = append(c.Notes, "the optimum is not known, so gaps are to the best that was seen: "+optimum.Message)
	}
	s.Family = optimum.Family() // Huber's threshold would otherwise differ from run to run
	entries, advice, err := r.entries(ctx, s)
	if err != nil {
		return err
	}
	first, best := len(c.Runs), optimum.Objective
	var recorders []*record.Recorder
	for _, e := range entries {
		recorder := record.NewRecorder(e.name, len(entries))
		run, err := r.run(ctx, e, recorder)
		if err != nil {
			return err
		}
		if c.Runs = append(c.Runs, run); run.Objective < best {
			best = run.Objective
		}
		setGaps(c.Runs[first:], best)
		if recorders = append(recorders, recorder); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	for _, a := range advice {
		c.Advice = append(c.Advice, a.after(c.Runs[first:]))
	}
	if c.Recording == nil {
		return nil
	}
	scene, err := optimum.Scene(ctx, raw, recorders)
	if c.Recording.Scenes = append(c.Recording.Scenes, scene); err == nil && c.Recording.Sample == nil {
		c.Recording.Sample, err = optimum.Sample(ctx)
	}
	return err
}

// setGaps does not rank runs by the rounding of their objectives.
func setGaps(runs []Run, best float64) {
	for i := range runs {
		if runs[i].Gap = runs[i].Objective - best; runs[i].Gap <= 1e-12*best {
			runs[i].Gap = 0
		}
	}
}

func (r *racer) deadline() (never time.Time) {
	if r.options.Timeout > 0 {
		return time.Now().Add(r.options.Timeout)
	}
	return never
}

func (r *racer) run(ctx context.Context, e entry, recorder *record.Recorder) (Run, error) {
	e.Observer, e.Deadline = recordInto(recorder, r.observer(r.options.Observer)), r.deadline()
	passes, began := r.loaded.Passes(), time.Now()
	sol, err := r.problem.Solve(ctx, &e.Settings)
	if err != nil {
		return Run{}, fmt.Errorf("%s: %w", e.name, err)
	}
	run := Run{
		Name: e.name, Solver: Solver(e.Solver), Rate: cmp.Or(e.Steps.Rate, math.NaN()), Standardized: !e.Raw,
		Verdict: recorder.Verdict(sol.Converged(), sol.Stop, e.Steps.Rate), Message: sol.Message,
		Iterations: sol.Iterations, Passes: r.passes(&e.Settings, sol) - passes, Seconds: time.Since(began).Seconds(), Objective: sol.Objective,
	}
	if !sol.Usable() && sol.Stop != solve.Separated {
		run.Objective = math.Inf(1)
	}
	return run, nil
}

// after recommends the rate that converged soonest, or else the one that came nearest.
func (a RateAdvice) after(runs []Run) RateAdvice {
	runs = slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.Solver != a.Solver || math.IsNaN(r.Rate) || math.IsInf(r.Gap, 0) })
	converged := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !r.converged() })
	switch a.Recommended = roughly(a.Stable / 2); {
	case len(converged) > 0:
		a.Recommended = slices.MinFunc(converged, func(x, y Run) int { return x.Iterations - y.Iterations }).Rate
	case len(runs) > 0:
		// Where noise does not limit the rate, one that is too slow only says to try a larger.
		nearest, noisy := slices.MinFunc(runs, func(x, y Run) int { return cmp.Compare(x.Gap, y.Gap) }), slices.Contains([]Solver{SGD, MiniBatch, Adam}, a.Solver)
		if noisy && nearest.Verdict == record.Oscillating {
			a.Recommended = math.NaN()
		} else if nearest.Verdict == record.TooSlow && (noisy || nearest.Rate > a.Recommended) {
			a.Recommended = nearest.Rate
		}
	}
	return a
}
