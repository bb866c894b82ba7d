package solve

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// The endings that only a fit has.
const (
	// Solved is that of the direct solver.
	Solved optimize.Stop = "solved"
	// Separated says that the loss has no minimum, and falls as some coefficients grow without end.
	Separated optimize.Stop = "separation"
)

// A Solution is where a solver ended.
type Solution struct {
	// Solver is the method that took the last step, and Reason says why, if it was chosen for the user.
	Solver, Reason string
	Stop           optimize.Stop
	Message        string
	Iterations     int
	// Objective is Loss plus the penalty.
	Loss, Objective float64

	objective *objective
	// The point is t, plus low if that is not nil.
	t, low  []float64
	audited bool
}

// Converged reports whether the solution is the optimum, to the tolerance asked for.
func (s *Solution) Converged() bool { return s.Stop == Solved || s.Stop.Converged() }

// Usable reports whether the solution means anything as a model.
func (s *Solution) Usable() bool {
	return s.Converged() || slices.Contains([]optimize.Stop{optimize.IterationLimit, optimize.Timeout, optimize.Canceled, optimize.Stalled}, s.Stop)
}

// cutOff reports whether time or the user ended the run.
func (s *Solution) cutOff() bool { return s.Stop == optimize.Timeout || s.Stop == optimize.Canceled }

// endLike passes on the error of a probe, or else its being cut off: what it was to check is then unproved.
func (s *Solution) endLike(probe *Solution, err error) error {
	if err == nil {
		s.Stop, s.Message = probe.Stop, "while making sure of the minimum, "+probe.Message
	}
	return err
}

// Family is the loss that was minimised, with Huber's threshold filled in.
func (s *Solution) Family() loss.Family { return s.objective.gradient.Family }

// Solve fits the problem. Every ending, cancellation included, is a solution.
func (p *Problem) Solve(ctx context.Context, s *Settings) (*Solution, error) {
	start, err := p.start(s)
	if err != nil {
		return nil, err
	}
	sol, err := p.solveFrom(ctx, s, start)
	for _, check := range []func(*objective, context.Context, *Settings, *Solution) error{
		(*objective).refineLoss, (*objective).checkCollinear, (*objective).audit, (*objective).checkRate,
	} {
		if err == nil && sol.Stop != optimize.Canceled {
			err = check(sol.objective, ctx, s, sol)
		}
	}
	if err == nil || sol == nil || ctx.Err() == nil {
		return sol, err
	}
	if sol.Stop == "" || sol.Usable() {
		sol.Stop, sol.Message = optimize.Canceled, "interrupted"
	}
	return sol, nil
}

// Abandon returns the null model, as the outcome of a fit that was cut off before it could begin.
func (p *Problem) Abandon(s *Settings, why *CutOff) *Solution {
	sol := &Solution{Solver: s.Named(), Loss: p.null.loss, Objective: p.null.loss, objective: p.newObjective(s), t: p.nullPoint()}
	if p.family == (loss.Huber{}) {
		sol.objective.setThreshold(p.null.slope)
		sol.Loss, sol.Objective = math.NaN(), math.NaN() // the null model knows only its squared loss
	}
	sol.Stop, sol.Message = why.Stop, why.Error()
	return sol
}

// Optimum solves the settings' problem by the fastest route, whatever solver they name.
func (p *Problem) Optimum(ctx context.Context, s *Settings) (*Solution, error) {
	quick := s.quick()
	return p.Solve(ctx, &quick)
}

func (p *Problem) solveFrom(ctx context.Context, s *Settings, start []float64) (*Solution, error) {
	o := p.newObjective(s)
	way, err := o.route(s)
	if err != nil {
		return nil, err
	}
	sol := &Solution{Solver: s.Named(), Reason: way.reason, Objective: math.NaN(), objective: o, t: start}
	if huber, ok := s.Family.(loss.Huber); ok && huber.Threshold > 0 {
		o.setThreshold(huber.Threshold)
	}
	switch {
	case way.stages == nil:
		err = o.solveDirectly(ctx, s, sol)
	case o.gradient.Family == (loss.Huber{}):
		err = o.followHuber(ctx, s, way, sol)
	default:
		if err = o.rehearse(ctx, s, way, sol); err == nil {
			err = o.follow(ctx, s, way, sol)
		}
	}
	sol.Loss = max(sol.Objective-sol.objective.penalty(sol.t), 0) // an audit may have changed the coordinates
	return sol, err
}

// An InitError says that the given start does not suit the model.
type InitError struct {
	given, wanted int
	first         string
}

func (e *InitError) Error() string {
	return fmt.Sprintf("--init has %d values, but the model has %d coefficients, of which the first is %q", e.given, e.wanted, e.first)
}

// start is the null model, unless the user asks for another point, or for the textbook's zero by giving a rate.
func (p *Problem) start(s *Settings) ([]float64, error) {
	x, t := make([]float64, p.size()), make([]float64, p.size())
	switch {
	case s.RandomInit:
		random := rand.New(rand.NewPCG(s.Seed, 0))
		for i := range x {
			if !p.fixed(i) {
				x[i] = random.NormFloat64()
			}
		}
		p.featureFrame(s.Raw).toStandard(t, x)
		return t, nil
	case s.Init == nil && s.Steps.Rate == 0:
		return p.nullPoint(), nil
	case s.Init != nil && !slices.Equal(s.Init, []float64{0}):
		if want := p.outputs * p.coefficients(); len(s.Init) != want {
			return nil, &InitError{len(s.Init), want, p.Parameters()[0].Name}
		}
		for k := range p.outputs {
			copy(p.of(k, x)[p.width()-p.coefficients():], s.Init[k*p.coefficients():])
		}
	}
	p.featureFrame(true).toStandard(t, x)
	return t, nil
}

func (o *objective) solveDirectly(ctx context.Context, s *Settings, sol *Solution) (err error) {
	f := o.factored
	if f == nil {
		if f, err = o.factor(ctx, o.ridge); err != nil {
			return err
		}
	}
	start := sol.t
	sol.Solver, sol.Stop, sol.Iterations, sol.Message = OLS, Solved, 1, "solved the normal equations"
	if sol.t, sol.low, sol.Objective = f.t, f.low, f.minimum; f.low != nil {
		sol.Message += " in double-double precision"
	}
	if s.Observer == nil {
		return nil
	}
	observe, grad := o.observer(s, o.standardFrame(), 0), make([]float64, o.size())
	for index, t := range [][]float64{start, f.t} {
		value, _ := o.smooth(ctx, t, grad) // a quadratic makes no pass, so it cannot fail
		if err := observe(optimize.Iteration{Index: index, X: t, Value: value, Gradient: grad, GradientNorm: norm(grad), Step: distance(start, t)}); err != nil {
			return err
		}
	}
	return nil
}

func norm(x []float64) float64 { return floats.Norm(x, 2) }

func distance(a, b []float64) float64 { return floats.Distance(a, b, 2) }
