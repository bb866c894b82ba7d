package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/linalg"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/optimize"
)

// needsAudit reports whether a small gradient could mislead. A loss that flattens out has one under separation, as
// the coefficients run off, and beside a wild value such as 999999999, which makes its column's other values look alike.
// A penalty on standardised features rules out both, unless it is faint.
func (p *Problem) needsAudit(s *Settings) bool {
	return !loss.OfResidual(p.family) && (!s.Penalised() || (s.Raw && p.layout.Dense > 0 || p.hasFaintPenalty(s)) && p.canFormHessian())
}

// faint is the relative strength below which a penalty hardly shows in a gradient that meets the default tolerance.
const faint = 100 * DefaultTol

func (p *Problem) hasFaintPenalty(s *Settings) bool {
	return s.Penalised() && s.L1 < faint*p.null.slope && s.L2 < faint*p.null.curvature
}

// audit makes sure that a minimum exists, and that a solution which claims to be at it is.
func (o *objective) audit(ctx context.Context, s *Settings, sol *Solution) error {
	// A run that its user has cut short makes no claim, and should not be followed by a costly fit.
	limited := sol.Stop == optimize.IterationLimit && s.MaxIter > 0
	if !o.needsAudit(s) || sol.audited || sol.cutOff() || sol.Stop == optimize.Diverged || limited && !o.hessianIsCheap() {
		return nil
	}
	if !o.canFormHessian() {
		return o.separateByRidge(ctx, s, sol)
	}
	if _, proved, err := o.examine(ctx, sol.t); proved || err != nil {
		return err
	}
	found, escape, err := o.seekMinimum(ctx, s)
	if err != nil || found.cutOff() {
		return sol.endLike(found, err)
	}
	switch excess := sol.Objective - found.Objective; {
	case escape != nil && !s.Penalised():
		err = found.objective.separate(ctx, sol, escape, found.t)
	case limited || s.lenient():
	case s.Named() == Auto || s.Named() == "newton":
		found.Iterations, found.Reason = sol.Iterations+found.Iterations, "extreme values called for more care than the first run took"
		*sol = *found
	case sol.Converged() && !found.Converged():
		sol.Stop, sol.Message = found.Stop, found.Message
	case sol.Converged() && excess > 1e-4*found.Objective:
		sol.Stop = optimize.Stalled
		sol.Message = fmt.Sprintf("extreme values flatten the gradient, yet the objective is %.3g above its minimum: use --solver auto", excess)
	}
	sol.audited = true
	return err
}

// examine returns Newton's step at t, if the Hessian can be trusted, and whether it proves that a minimum is near.
//
// The step's changes of score d make slope + curvature·d orthogonal to every column. If no |d| reaches 1, those
// numbers keep the signs of the slopes, and by Stiemke's theorem no direction separates the data. Along one that does,
// each step moves the separated rows' scores by 1 or more, for ever.
func (o *objective) examine(ctx context.Context, t []float64) (step []float64, proved bool, err error) {
	hessian, err := o.lossHessian(ctx, t)
	if err != nil || !o.trusts(hessian) {
		return nil, false, err
	}
	zoomed, _ := o.zoomIn(t)
	grad, step := make([]float64, o.size()), make([]float64, o.size())
	if _, err := o.smooth(ctx, t, grad); err != nil {
		return nil, false, err
	}
	if err := o.newtonStep(ctx, t, grad, step, 0); err != nil {
		return nil, false, err
	}
	// A standard column is at most √(total weight / least weight) in size, which mostly spares a pass.
	const near = 0.5
	far := floats.Norm(step, 1) * math.Sqrt(max(float64(o.Rows), o.weight*o.summary.sums[pass.HeaderLightness])) * o.zoom
	if far >= near {
		far, err = o.farthest(ctx, step)
	}
	return step, far < near && zoomed == o.Problem, err
}

// trusts reports whether a Hessian factors, or need not because a lasso decides between collinear columns.
func (o *objective) trusts(hessian kernel.Matrix) bool {
	if o.lasso != nil && slices.Max(o.lasso) >= faint*o.null.slope {
		return true
	}
	diagonal := o.diagonal()
	for i := 0; o.outputs > 1 && i < o.width(); i++ {
		diagonal[i] = pinned // a faint penalty would not hold the first class still
	}
	return linalg.Cholesky(hessian, o.size(), diagonal, hessianFloor).Skipped == 0
}

// seekMinimum runs Newton's method from the null model until it proves a minimum. Failing that,
// it also returns the direction in which it was heading.
func (o *objective) seekMinimum(ctx context.Context, s *Settings) (found *Solution, escape []float64, err error) {
	const rounds, stepsPerRound = 8, 12
	probe, problem, t, iterations := s.probe("newton"), o.Problem, o.nullPoint(), 0
	probe.MaxIter = stepsPerRound
	for range rounds {
		if found, err = problem.solveFrom(ctx, probe, t); err != nil || found.cutOff() {
			return found, nil, err
		}
		iterations += found.Iterations
		found.Iterations = iterations
		step, proved, err := found.objective.examine(ctx, found.t)
		if err != nil || proved && found.Stop != optimize.IterationLimit {
			return found, nil, err
		}
		// A long step only speaks of separation once the gradient has all but gone.
		if step != nil && found.objective.isLevel(ctx, found.t) {
			escape = step
		}
		if complete, err := found.objective.separates(ctx, found.t); err != nil || complete && !s.Penalised() {
			return found, found.t, err
		}
		zoomed, at := found.objective.zoomIn(found.t)
		if zoomed == problem && step == nil && escape != nil {
			break
		}
		// A gradient that is small while the step is long is no reason to stop.
		if problem, t, probe.Tol = zoomed, at, DefaultTol; !proved {
			probe.Tol = 1e-14
		}
	}
	found.Stop, found.Message = optimize.Stalled, "the loss is too flat for its minimum to be found: look for nearly collinear columns or extreme values, or give an --l2 of 1e-6 or more"
	return found, escape, nil
}

func (o *objective) isLevel(ctx context.Context, t []float64) bool {
	grad := make([]float64, o.size())
	_, err := o.smooth(ctx, t, grad)
	return err == nil && o.optimality(grad) < 1e-5
}

// zoomIn standardises again each column that hardly varies among the rows that still have curvature, as the last
// Hessian shows. It returns the problem in those coordinates, and t in them.
func (o *objective) zoomIn(t []float64) (*Problem, []float64) {
	zoomed, sp, cross := *o.Problem, *o.space, *o.summary.job.(*pass.Cross)
	zoomed.space, zoomed.summary.job, sp.axes, cross.Shift.Dense = &sp, &cross, slices.Clone(sp.axes), slices.Clone(cross.Shift.Dense)
	moved, most := slices.Clone(t), 1.0
	for j := 1; j < o.width(); j++ {
		var weight, mean, square float64
		for k := 0; k < o.size(); k += o.width() {
			weight, mean, square = weight+o.hessian.Row(k)[k], mean+o.hessian.Row(k)[k+j], square+o.hessian.Row(k + j)[k+j]
		}
		if !o.layout.Intercept {
			weight = o.null.curvature
		}
		mean /= weight
		a, spread := &sp.axes[j], math.Sqrt(max(square/weight-mean*mean, 1e-12))
		if a.slot >= o.layout.Dense || !(spread < 1e-2) {
			continue
		}
		a.center, a.unit, most = a.center+mean*a.unit, a.unit*spread, max(most, 1/spread)
		cross.Shift.Dense[a.slot] = a.center
		for k := 0; k < o.size(); k += o.width() {
			moved[k], moved[k+j] = moved[k]+mean*moved[k+j], moved[k+j]*spread
		}
	}
	if most == 1 {
		return o.Problem, t
	}
	sp.shift.Dense, zoomed.zoom = cross.Shift.Dense, o.zoom*most
	return &zoomed, moved
}

var errAudited = errors.New("an audit has ended the run")

// auditIfLong has a run with no limit of its own audited once, when it has grown long. A first-order method
// would otherwise crawl after a missing minimum for a hundred thousand passes.
func (o *objective) auditIfLong(ctx context.Context, s *Settings, options optimize.Options, f *frame, sol *Solution) optimize.Options {
	long := 200
	if options.Method.String() == "newton" {
		long = 50
	}
	if !o.needsAudit(s) || s.MaxIter > 0 || s.probing {
		return options
	}
	observe := options.Observer
	options.Observer = func(it optimize.Iteration) error {
		if observe != nil {
			if err := observe(it); err != nil {
				return err
			}
		}
		if it.Index != long {
			return nil
		}
		now := Solution{Solver: options.Method.String(), Reason: sol.Reason, Iterations: sol.Iterations + long, Objective: it.Value, objective: o, t: make([]float64, o.size())}
		f.toStandard(now.t, it.X)
		if err := o.audit(ctx, s, &now); err != nil || now.Stop == "" {
			return err
		}
		*sol = now
		return errAudited
	}
	return options
}
