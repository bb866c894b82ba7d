package descent

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/table"
)

// ErrNotConverged is wrapped by the error of a fit that ran, but did not reach the optimum.
var ErrNotConverged = errors.New("did not converge")

// Fit fits a linear model to the source.
//
// The error is nil only if the fit converged. If the solver ran and fell short, there is a result as well, and the
// error wraps [ErrNotConverged]. If the context ends once the data has been read and summarised, there is the best
// result so far, with the context's error.
func Fit(ctx context.Context, src table.Source, o Options) (*Result, error) {
	settings, err := o.settings()
	if err != nil {
		return nil, err
	}
	runner, release := o.runner(src)
	defer release()
	data, err := prepare(ctx, runner, src, &o, settings)
	if err != nil {
		return nil, err
	}
	return data.fit(ctx, &o, settings)
}

// prepared is a source that has been read and summarised, ready for any number of solvers.
type prepared struct {
	src     table.Source
	loaded  *pass.Loaded
	subset  pass.Subset
	problem *solve.Problem
	// abandoned says that no solver ran, so there is nothing to draw.
	abandoned bool
}

// prepare also settles the family of the settings.
func prepare(ctx context.Context, runner pass.Runner, src table.Source, o *Options, s *solve.Settings) (*prepared, error) {
	planner, err := design.NewPlanner(o.spec(), src)
	if _, syntax := errors.AsType[*formula.SyntaxError](err); syntax || errors.Is(err, design.ErrNoTarget) {
		err = optionError{errors.Unwrap(err)}
	}
	if err != nil {
		return nil, err
	}
	_, s.FewPasses = src.(pass.Runner)
	if err := s.Check(); err != nil {
		return nil, optionError{err}
	}
	p := &prepared{src: src, subset: pass.Subset{Seed: o.Seed, Holdout: o.Holdout, Folds: o.folds()}}
	given := s.Family
	p.loaded, err = pass.Load(ctx, runner, src, planner, func(plan *design.Plan, shift pass.Shift) (pass.Summary, pass.Keep) {
		s.Family = cmp.Or(given, defaultFamily(plan))
		return s.Strategy(plan, shift, p.subset)
	})
	if err != nil {
		return nil, err
	}
	s.Family = cmp.Or(given, defaultFamily(p.loaded.Plan))
	if err := s.Check(); err != nil {
		return nil, optionError{err}
	}
	if o.folds() > p.loaded.Rows {
		return nil, p.fault(fmt.Errorf("--cv asks for %d folds, but there are only %d rows", o.folds(), p.loaded.Rows))
	} else if o.folds() > 0 {
		p.subset = p.subset.WithFolds(o.folds(), p.loaded.Rows)
	}
	p.problem, err = solve.Prepare(ctx, p.loaded, p.subset, s)
	return p, p.fault(err)
}

// fault names the source in an error that is about the data as a whole.
func (p *prepared) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", p.src.Place(0, -1), err)
}

func defaultFamily(plan *design.Plan) loss.Family {
	switch {
	case plan.Find(design.Label) < 0:
		return loss.Gaussian{}
	case len(plan.Labels()) > 2:
		return loss.Multinomial{}
	}
	return loss.Binomial{}
}

func (p *prepared) fit(ctx context.Context, o *Options, s *solve.Settings) (*Result, error) {
	var recorder *record.Recorder
	if s.Observer = p.observer(o.Observer); o.Record {
		recorder = record.NewRecorder("", 1)
		s.Observer = recordInto(recorder, s.Observer)
	}
	solution, validation, err := p.solve(ctx, s)
	if _, usage := errors.AsType[*solve.InitError](err); usage {
		err = optionError{err}
	}
	if err != nil {
		return nil, err
	}
	result, err := p.result(ctx, o, s, solution, validation)
	if err == nil && o.Record && ctx.Err() == nil && !p.abandoned {
		result.Recording, err = p.recording(ctx, s, solution, validation, recorder)
	}
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil || result.Converged:
		return result, err
	}
	return result, fmt.Errorf("%w: %s", ErrNotConverged, result.Message)
}

// solve fits the model and cross-validates it. The fit comes first, so that a run that is cut off has something
// to show, unless cross-validation is to choose its penalty.
func (p *prepared) solve(ctx context.Context, s *solve.Settings) (sol *solve.Solution, v *solve.Validation, err error) {
	tuned := s.AutoL1 || s.AutoL2
	if !tuned {
		if sol, err = p.problem.Solve(ctx, s); err != nil || p.subset.Folds == 0 {
			return sol, nil, err
		}
	}
	v, err = p.problem.CrossValidate(ctx, s)
	switch cut, wasCut := errors.AsType[*solve.CutOff](err); {
	case wasCut && tuned:
		p.abandoned = true
		return p.problem.Abandon(s, cut), nil, nil
	case wasCut && sol.Converged():
		sol.Stop, sol.Message = cut.Stop, cut.Error()
	case wasCut:
	case err != nil:
		return nil, nil, p.fault(err)
	case tuned:
		sol, err = p.problem.Solve(ctx, s)
		return sol, v, err
	}
	return sol, v, nil
}

func (p *prepared) observer(observe func(Iteration) error) func(solve.Iteration) error {
	if observe == nil {
		return nil
	}
	var names []string
	for _, parameter := range p.problem.Parameters() {
		names = append(names, parameter.FullName())
	}
	return func(it solve.Iteration) error {
		return observe(Iteration{
			Index: it.Index, Loss: it.Loss, Objective: it.Objective, GradientNorm: it.GradientNorm, Rate: it.Rate, Step: it.Step,
			Names: names, Coefficients: it.Coefficients, Gradient: it.Gradient,
		})
	}
}
