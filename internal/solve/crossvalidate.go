package solve

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/optimize"
)

const (
	pathLength = 100
	// pathTol is enough to rank penalties. The chosen one is then solved in full.
	pathTol = 1e-6
)

// A Validation is the outcome of cross-validation.
type Validation struct {
	// Metrics pool each row's prediction by the model that did not see it, at the chosen penalty.
	Metrics Metrics
	// Path is empty unless a penalty was tuned, in which case Path[Best] was chosen.
	Path  []PathPoint
	Best  int
	Notes []string
}

// A PathPoint is one of the penalties that were tried.
type PathPoint struct {
	Penalty float64
	// Error is the held-out loss (for Huber, the mean absolute error), and StdError its standard error over folds.
	Error, StdError float64
}

// A trial is one fold's part in cross-validation.
type trial struct {
	problem *Problem
	// By penalty: the held-out error, and the fit unless that would take too much memory.
	errors []float64
	points [][]float64
}

// A CutOff is the error of a cross-validation that time or the user has ended. Its metrics would mislead.
type CutOff struct{ Stop optimize.Stop }

func (c *CutOff) Error() string {
	if c.Stop == optimize.Timeout {
		return "ran out of time while cross-validating: raise --timeout"
	}
	return "interrupted while cross-validating"
}

// halted returns a [*CutOff] once the context or the time is up.
func (s *Settings) halted(ctx context.Context) error {
	switch {
	case ctx.Err() != nil:
		return &CutOff{optimize.Canceled}
	case !s.Deadline.IsZero() && time.Now().After(s.Deadline):
		return &CutOff{optimize.Timeout}
	}
	return nil
}

// CrossValidate scores the settings' model on the problem's folds. If they ask for a penalty to be tuned,
// it is set to the one with the least error. Folds are fitted by the fastest route, whatever the solver.
func (p *Problem) CrossValidate(ctx context.Context, s *Settings) (*Validation, error) {
	v, err := p.validate(ctx, s)
	if halt := s.halted(ctx); halt != nil && err != nil {
		return nil, halt
	}
	return v, err
}

func (p *Problem) validate(ctx context.Context, s *Settings) (*Validation, error) {
	quick := s.quick()
	penalties, err := p.penalties(ctx, s)
	if err != nil {
		return nil, err
	}
	threads := 1
	if p.quadratic() && p.width() <= maxOptionalMatrix {
		threads = s.Threads
	}
	var trials []*trial
	err = pass.Ordered(ctx, len(p.folds), threads, func(_, k int) (*trial, error) {
		t, err := p.tryFold(ctx, k, quick, penalties)
		if err != nil {
			err = fmt.Errorf("fold %d of %d: %w", k+1, len(p.folds), err)
		}
		return t, err
	}, func(t *trial) error {
		trials = append(trials, t)
		return nil
	})
	if err != nil {
		return nil, err
	}
	v := &Validation{}
	if penalties != nil {
		v.choose(p, trials, penalties)
		s.setPenalty(penalties[v.Best])
		quick.setPenalty(penalties[v.Best])
	}
	return v, v.score(ctx, p, trials, &quick)
}

func (s *Settings) setPenalty(penalty float64) {
	if s.AutoL1 {
		s.L1 = penalty
	} else {
		s.L2 = penalty
	}
}

// penalties falls geometrically from one that leaves the null model to one that hardly matters.
func (p *Problem) penalties(ctx context.Context, s *Settings) ([]float64, error) {
	if !s.AutoL1 && !s.AutoL2 {
		return nil, nil
	}
	o, at, grad := p.newObjective(&Settings{}), p.nullPoint(), make([]float64, p.size())
	if p.family == (loss.Huber{}) {
		null, err := p.huberNull(ctx, s)
		if err != nil {
			return nil, err
		}
		o, at = null.objective, null.t
		o.ridge = nil
	}
	if _, err := o.smooth(ctx, at, grad); err != nil {
		return nil, err
	}
	steepest, stiffest := 1e-12*o.scale, 0.0
	for i, scale := range p.penaltyScales(s.Raw) {
		if scale > 0 {
			steepest, stiffest = max(steepest, math.Abs(grad[i])/scale), max(stiffest, p.null.curvature/(scale*scale))
		}
	}
	largest, span := steepest, 1e-4
	if s.AutoL2 {
		largest, span = 1e3*max(stiffest, 1e-300), 1e-9
	}
	if p.coefficients() >= p.Rows {
		span *= 100 // smaller penalties only interpolate
	}
	return floats.LogSpan(make([]float64, pathLength), largest, largest*span), nil
}

// tryFold fits all folds but one, with their own scaling, and measures each penalty on that one.
func (p *Problem) tryFold(ctx context.Context, held int, s Settings, penalties []float64) (*trial, error) {
	test := p.folds[held]
	if test.summary.weight() == 0 {
		return nil, fmt.Errorf("it has no rows: use fewer folds for these %d", p.Rows)
	}
	var others []summary
	for k, f := range p.folds {
		if k != held {
			others = append(others, f.summary)
		}
	}
	data := test.data
	data.Subset.InFold = false
	// A wild value in the held fold leaves the shared shift far from the others' mean.
	known := total(others)
	_, whole, err := summarise(ctx, []pass.Data{data}, known.job.Clone(), known.sums)
	if err != nil {
		return nil, err
	}
	train, err := newProblem(ctx, data, whole, &s)
	if err != nil {
		return nil, err
	}
	if p.family == (loss.Huber{}) && penalties != nil {
		null, err := train.huberNull(ctx, &s) // so that every fit on the path has the same origin
		if err != nil {
			return nil, err
		}
		train = null.objective.Problem
	}
	t, measure := &trial{problem: train}, train.heldOutError(test)
	err = train.walk(ctx, s, penalties, func(sol *Solution) error {
		miss, err := measure(ctx, sol)
		if t.errors = append(t.errors, miss); train.size() <= maxMatrix {
			t.points = append(t.points, sol.t)
		}
		return err
	})
	return t, err
}

// walk fits each penalty in turn. It starts each fit on the line through the last two, which for the lasso
// on least squares is the answer unless a coefficient has come or gone.
func (p *Problem) walk(ctx context.Context, s Settings, penalties []float64, visit func(*Solution) error) error {
	s.Tol = pathTol
	last := p.nullPoint()
	before := last
	for i, penalty := range penalties {
		start := slices.Clone(last)
		for j := 0; i >= 2 && j < len(start); j++ {
			start[j] += (last[j] - before[j]) * (penalty - penalties[i-1]) / (penalties[i-1] - penalties[i-2])
			if s.AutoL1 && start[j]*last[j] <= 0 {
				start[j] = 0
			}
		}
		s.setPenalty(penalty)
		sol, err := p.solveFrom(ctx, &s, start)
		if err == nil {
			err = s.halted(ctx)
		}
		if err == nil {
			err = visit(sol)
		}
		if err != nil {
			return err
		}
		before, last = last, sol.t
	}
	return nil
}

// heldOutError returns the measure by which penalties are compared.
func (p *Problem) heldOutError(test fold) func(context.Context, *Solution) (float64, error) {
	if p.quadratic() {
		gram, grad := p.space.gram(test.summary), make([]float64, p.size())
		return func(_ context.Context, sol *Solution) (float64, error) { return quadraticLoss(gram, sol.t, grad), nil }
	}
	return func(ctx context.Context, sol *Solution) (float64, error) {
		job, measure := scoreJob(sol.objective.linear(sol.t), sol.Family(), p.layout.Labels()), pass.SumLoss
		if p.family == (loss.Huber{}) {
			// Its loss changes meaning with each fit's threshold. A wild target would round the others' errors away.
			job.Ceiling, measure = 1e6*p.null.slope, pass.SumAbsoluteError
		}
		sums, err := test.data.Sum(ctx, job)
		if err != nil {
			return 0, err
		}
		return sums[measure] / sums[pass.SumWeight], nil
	}
}

func (v *Validation) choose(p *Problem, trials []*trial, penalties []float64) {
	errors, weights := make([]float64, len(trials)), make([]float64, len(trials))
	for i, penalty := range penalties {
		for k, t := range trials {
			errors[k], weights[k] = t.errors[i], p.folds[k].summary.weight()
		}
		mean, variance := stat.PopMeanVariance(errors, weights)
		v.Path = append(v.Path, PathPoint{penalty, mean, math.Sqrt(variance / float64(len(trials)-1))})
		if mean < v.Path[v.Best].Error {
			v.Best = i
		}
	}
	if v.Best == len(penalties)-1 {
		v.Notes = append(v.Notes, "the smallest penalty that was tried is the best, so this data may need none")
	}
}

func (v *Validation) score(ctx context.Context, p *Problem, trials []*trial, s *Settings) error {
	var pooled *Tally
	for k, t := range trials {
		start := t.problem.nullPoint()
		if t.points != nil {
			start = t.points[v.Best]
		}
		sol, err := t.problem.solveFrom(ctx, s, start)
		if err == nil {
			err = sol.objective.audit(ctx, s, sol)
		}
		if err != nil {
			return err
		}
		if sol.cutOff() {
			return &CutOff{sol.Stop}
		} else if !sol.Converged() {
			v.Notes = append(v.Notes, fmt.Sprintf("the cross-validated metrics are unreliable, since fold %d ended so: %s", k+1, sol.Message))
		}
		tally, err := sol.tally(ctx, p.folds[k].data.Subset)
		if err != nil {
			return err
		}
		if pooled == nil {
			pooled = tally
		} else {
			pooled.add(tally)
		}
	}
	v.Metrics = pooled.Metrics()
	return nil
}
