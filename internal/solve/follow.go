package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// follow takes the solution along a route, from where it stands.
func (o *objective) follow(ctx context.Context, s *Settings, way route, sol *Solution) error {
	for _, next := range way.stages {
		options := o.options(ctx, s, next.frame, sol.Iterations)
		options.Method = next.method
		impatient := next.patience > 0 && (options.MaxIter <= 0 || next.patience < options.MaxIter)
		if impatient {
			options.MaxIter = next.patience
		}
		x := make([]float64, o.size())
		next.frame.fromStandard(x, sol.t)
		problem, err := o.problem(ctx, s, next)
		if err != nil {
			return err
		}
		// A line search works out a quadratic's values from the last, which from far away leaves them no digits.
		problem.Quadratic = o.family == (loss.Gaussian{}) && norm(sol.t) <= 100*o.scale
		result, err := optimize.Minimize(ctx, problem, x, o.auditIfLong(ctx, s, options, next.frame, sol))
		if err == errAudited {
			return nil
		} else if err != nil {
			return err
		}
		sol.t = make([]float64, o.size())
		next.frame.toStandard(sol.t, result.X)
		sol.Solver, sol.Stop, sol.Message = result.Method, result.Stop, result.Message
		if !math.IsNaN(result.Value) { // as it is when a stage is cut off at its start
			sol.Objective = result.Value
		}
		sol.Iterations += result.Iterations
		if !impatient || result.Stop != optimize.IterationLimit && result.Stop != optimize.Stalled || sol.Iterations == s.MaxIter {
			break
		}
		sol.Reason = fmt.Sprintf("%s had not converged after %d iterations", result.Method, result.Iterations)
	}
	return nil
}

// problem presents the objective to a stage's method, in the stage's frame.
func (o *objective) problem(ctx context.Context, s *Settings, next stage) (optimize.Problem, error) {
	f, t, byT := next.frame, make([]float64, o.size()), make([]float64, o.size())
	problem := optimize.Problem{L1: f.lasso(o.lasso), Func: func(x, grad []float64) (float64, error) {
		f.toStandard(t, x)
		value, err := o.smooth(ctx, t, byT)
		f.gradientFromStandard(grad, byT)
		o.lastValue = value
		return value, err
	}}
	if o.withHessian = next.method.String() == "newton" && o.canFormHessian(); o.withHessian {
		if err := s.affordMatrices(o.size()); err != nil && o.outputs > 1 { // one output's were allowed for in its summary
			return problem, err
		}
		tolerance := max(cmp.Or(s.Tol, DefaultTol), 1e-14) * o.scale / 10
		problem.NewtonStep = func(x, grad, step []float64) error { return o.newtonStep(ctx, x, grad, step, tolerance) }
	} else if o.lasso != nil && next.method.String() == "newton" {
		return problem, fmt.Errorf("%d coefficients are too many for solver newton with --l1: use auto or lbfgs", o.size())
	}
	var err error
	if s.Stochastic() {
		problem.Terms, err = o.terms(ctx, s, f, o.batchSize(s))
	}
	return problem, err
}

// options are the settings' limits, less what earlier iterations have used of them.
func (o *objective) options(ctx context.Context, s *Settings, f *frame, done int) optimize.Options {
	options := optimize.Options{MaxIter: s.MaxIter, Tol: cmp.Or(s.Tol, DefaultTol), TolLoss: s.TolLoss, TolStep: s.TolStep, Seed: s.Seed + uint64(done)}
	if s.MaxIter > 0 {
		options.MaxIter -= done
	}
	if !s.Deadline.IsZero() {
		options.Timeout = max(time.Until(s.Deadline), time.Nanosecond)
	}
	byT := make([]float64, o.size())
	options.MeasureName = "scaled gradient"
	options.Measure = func(_, grad []float64) (float64, error) {
		f.gradientToStandard(byT, grad)
		return o.optimality(byT), nil
	}
	if s.Noisy() {
		options.Tol, options.MeasureName = cmp.Or(s.Tol, DefaultNoisyTol), "estimated relative excess loss"
		options.Measure = o.excess(ctx, s, f, options.Tol)
	}
	if s.Observer != nil {
		options.Observer = o.observer(s, f, done)
	}
	return options
}

// observer translates a method's iterations into the user's units.
func (o *objective) observer(s *Settings, f *frame, done int) func(optimize.Iteration) error {
	t, user, byUser := make([]float64, o.size()), make([]float64, o.size()), make([]float64, o.size())
	raw := o.featureFrame(true)
	return func(it optimize.Iteration) error {
		if it.Index == 0 && done > 0 {
			return nil // the last stage has reported this point
		}
		f.toStandard(t, it.X)
		f.gradientToStandard(byUser, it.Gradient)
		raw.gradientFromStandard(byUser, byUser)
		o.toUser(user, t, nil)
		return s.Observer(Iteration{
			Index: done + it.Index, Loss: max(it.Value-o.penalty(t), 0), Objective: it.Value,
			GradientNorm: it.GradientNorm, Rate: it.Rate, Step: it.Step,
			Coefficients: o.compact(user), Gradient: o.compact(byUser),
		})
	}
}
