package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/linalg"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/optimize"
)

// checkSeparation finds out whether the loss has a minimum at all. Under separation the gradient vanishes too,
// as the coefficients run off, so a small gradient proves nothing.
//
// A Newton step does. Its changes of score d make slope + curvature·d orthogonal to every column. If no |d| reaches 1,
// those numbers keep the signs of the slopes, and by Stiemke's theorem no direction separates the data.
// Along one that does, each step moves the separated rows' scores by 1 or more, for ever.
func (o *objective) checkSeparation(ctx context.Context, s *Settings, sol *Solution) error {
	// A run that its user has cut short makes no claim, and should not be followed by a costly fit.
	cutShort := sol.Stop == optimize.Timeout || sol.Stop == optimize.IterationLimit && s.MaxIter > 0 && !o.hessianIsCheap()
	if !o.maySeparate(s) || cutShort || sol.Stop == optimize.Diverged || sol.Stop == Separated {
		return nil
	}
	search := o.escapeByNewton
	if !o.canFormHessian() {
		search = o.escapeByRidge
	}
	escape, end, err := search(ctx, s, sol)
	if escape == nil || err != nil {
		return err
	}
	reach, err := o.reach(ctx, end)
	if err != nil {
		return err
	}
	sol.Stop = Separated
	const cure = "so no finite fit exists; add a penalty such as --l2 0.001, or leave out or merge what is named"
	switch {
	case o.family == (loss.Poisson{}):
		sol.Message = fmt.Sprintf("separation: %s picks out rows whose counts are all 0, %s", o.blame(escape, 1e-3), cure)
	case reach[pass.ReachUnhelped] == 0:
		sol.Message = fmt.Sprintf("complete separation: the classes are told apart without error, mainly by %s, %s", o.blame(end, 0.3), cure)
	default:
		sol.Message = fmt.Sprintf("quasi-complete separation: some rows' class is ruled in or out without error by %s, %s", o.blame(escape, 1e-3), cure)
	}
	return nil
}

func (p *Problem) maySeparate(s *Settings) bool { return !loss.OfResidual(p.family) && !s.Penalised() }

var errSeparated = errors.New("the solution has been ended by separation")

// watchForSeparation has a run with no limit of its own checked once, when it has grown long. A first-order method
// would otherwise crawl after the missing minimum for a hundred thousand passes.
func (o *objective) watchForSeparation(ctx context.Context, s *Settings, options optimize.Options, f *frame, sol *Solution) optimize.Options {
	const long = 200
	if !o.maySeparate(s) || s.MaxIter > 0 || s.probing {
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
		if err := o.checkSeparation(ctx, s, &now); err != nil || now.Stop != Separated {
			return err
		}
		*sol = now
		return errSeparated
	}
	return options
}

// probe returns the settings of a fit that only serves to judge another.
func (s *Settings) probe(solver string) *Settings {
	return &Settings{Family: s.Family, L1: s.L1, L2: s.L2, Raw: s.Raw, Solver: solver, Deadline: s.Deadline, FewPasses: s.FewPasses, probing: true}
}

// escapeByNewton returns a direction along which the loss falls for ever and a point far along it, or nothing.
func (o *objective) escapeByNewton(ctx context.Context, s *Settings, sol *Solution) (escape, end []float64, err error) {
	hessian, err := o.lossHessian(ctx, sol.t)
	if err != nil {
		return nil, nil, err
	}
	// A solver that has run far out leaves a Hessian whose step is only noise.
	if linalg.Cholesky(hessian, o.size(), o.diagonal(), hessianFloor).Skipped == 0 {
		if escape, err = o.longStep(ctx, sol.t); escape == nil {
			return nil, nil, err
		}
	}
	probe, err := o.solveFrom(ctx, s.probe("newton"), o.nullPoint())
	if err != nil || !probe.Converged() {
		return nil, nil, err
	}
	escape, err = probe.objective.longStep(ctx, probe.t)
	return escape, probe.t, err
}

// longStep returns Newton's step at t, unless it is short enough to prove that a minimum exists.
func (o *objective) longStep(ctx context.Context, t []float64) ([]float64, error) {
	grad, step := make([]float64, o.size()), make([]float64, o.size())
	if _, err := o.smooth(ctx, t, grad); err != nil {
		return nil, err
	}
	if err := o.newtonStep(ctx, t, grad, step, 0); err != nil {
		return nil, err
	}
	// A standard column is at most √rows in size, given equal weights.
	if floats.Norm(step, 1)*math.Sqrt(float64(o.Rows)) < 1e-3 {
		return nil, nil
	}
	return o.ifFar(ctx, step, 0.5)
}

// escapeByRidge stands in where there is no Hessian. Near a minimum, two tiny ridge penalties give the same scores.
// Under separation only the penalty holds the scores back, and they move by the log of the ratio.
func (o *objective) escapeByRidge(ctx context.Context, s *Settings, sol *Solution) (escape, end []float64, err error) {
	const mostIterations, ratio = 1000, 100
	probe := s.probe(Auto)
	probe.Raw, probe.Tol, probe.MaxIter = false, DefaultTol/10, mostIterations
	points := [][]float64{sol.t}
	for _, ridge := range []float64{1e-5, 1e-5 / ratio} {
		probe.L2 = ridge * o.null.curvature
		held, err := o.solveFrom(ctx, probe, points[len(points)-1])
		if err != nil || !held.Usable() || held.Stop == optimize.Timeout {
			return nil, nil, err
		}
		points = append(points, held.t)
	}
	escape, err = o.ifFar(ctx, floats.SubTo(points[1], points[2], points[1]), math.Log(ratio)/2)
	return escape, points[2], err
}

func (o *objective) reach(ctx context.Context, change []float64) ([]float64, error) {
	return o.data.Sum(ctx, &pass.Reach{Linear: o.linear(change)})
}

func (o *objective) ifFar(ctx context.Context, change []float64, far float64) ([]float64, error) {
	reach, err := o.reach(ctx, change)
	if err != nil || reach[pass.ReachFarthest] < far {
		return nil, err
	}
	return change, nil
}

// blame names the columns that a direction moves by at least the given share of the most, largest first.
func (o *objective) blame(direction []float64, share float64) string {
	moves, perOutput := make([]float64, o.width()), make([]float64, o.outputs+1)
	for j := 1; j < o.width(); j++ {
		for k := range o.outputs {
			perOutput[k] = o.of(k, direction)[j]
		}
		if o.outputs > 1 {
			perOutput[o.outputs] = perOutput[0]
		}
		moves[j] = floats.Max(perOutput) - floats.Min(perOutput)
	}
	order, most := make([]int, len(moves)), floats.Max(moves)
	floats.Argsort(moves, order)
	var slots []int
	moved := map[int]int{}
	for i, j := range slices.Backward(order) {
		if j > 0 && moves[i] >= share*most {
			slots = append(slots, o.axes[j].slot)
			moved[o.layout.Term(o.axes[j].slot)]++
		}
	}
	// When all the other levels of a category move, it is the first level that stands apart.
	var names []string
	for _, slot := range slots {
		span := &o.layout.Spans[o.layout.Term(slot)]
		name := fmt.Sprintf("%q", o.layout.Name(slot))
		if len(span.Categories) == 1 && span.Numeric == nil && moved[o.layout.Term(slot)] == span.Count-1 && o.movesFirstLevel(direction, span) {
			name = fmt.Sprintf("%q", o.layout.Name(span.First))
		}
		if len(names) > 100 || !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return design.List(names)
}

// movesFirstLevel reports whether a direction moves the rows of a category's first level, and hardly the others.
func (o *objective) movesFirstLevel(direction []float64, span *design.Span) bool {
	user := make([]float64, o.size())
	o.toUser(user, direction, nil)
	own := o.of(o.outputs-1, user)
	for j, a := range o.axes {
		if a.slot >= span.First && a.slot < span.First+span.Count && math.Abs(own[0]+own[j]) > math.Abs(own[0])/2 {
			return false
		}
	}
	return true
}
