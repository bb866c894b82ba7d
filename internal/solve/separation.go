package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// separate ends a solution whose loss has no minimum: it falls for ever along escape, and end is far along that.
func (o *objective) separate(ctx context.Context, sol *Solution, escape, end []float64) error {
	complete, err := o.separates(ctx, end)
	sol.Stop = Separated
	const cure = "so no finite fit exists; add a penalty such as --l2 0.001, or leave out or merge what is named"
	switch {
	case o.family == (loss.Poisson{}):
		sol.Message = fmt.Sprintf("separation: rows whose counts are all 0 are picked out by %s, %s", o.blame(escape, 1e-3), cure)
	case complete:
		sol.Message = fmt.Sprintf("complete separation: the classes are told apart without error, mainly by %s, %s", o.blame(end, 0.3), cure)
	default:
		sol.Message = fmt.Sprintf("quasi-complete separation: some rows' class is ruled in or out without error by %s, %s", o.blame(escape, 1e-3), cure)
	}
	return err
}

// separates reports whether the point classifies every row rightly.
func (o *objective) separates(ctx context.Context, t []float64) (bool, error) {
	if o.family == (loss.Poisson{}) {
		return false, nil
	}
	reach, err := o.data.Sum(ctx, &pass.Reach{Linear: o.linear(t)})
	return err == nil && reach[pass.ReachUnhelped] == 0, err
}

// farthest is the most that a change of coordinates moves any row's score.
func (o *objective) farthest(ctx context.Context, change []float64) (float64, error) {
	reach, err := o.data.Sum(ctx, &pass.Reach{Linear: o.linear(change)})
	if err != nil {
		return 0, err
	}
	return reach[pass.ReachFarthest], nil
}

// separateByRidge looks for separation where there is no Hessian. Near a minimum, two tiny ridge penalties give the
// same scores. Under separation only the penalty holds the scores back, and they move by the log of the ratio.
func (o *objective) separateByRidge(ctx context.Context, s *Settings, sol *Solution) error {
	const mostIterations, ratio = 1000, 100
	probe := s.probe(Auto)
	probe.Raw, probe.Tol, probe.MaxIter = false, DefaultTol/10, mostIterations
	points := [][]float64{sol.t}
	for _, ridge := range []float64{1e-5, 1e-5 / ratio} {
		probe.L2 = ridge * o.null.curvature
		held, err := o.solveFrom(ctx, probe, points[len(points)-1])
		if err != nil || held.cutOff() {
			return sol.endLike(held, err)
		}
		points = append(points, held.t)
	}
	escape := floats.SubTo(points[1], points[2], points[1])
	if far, err := o.farthest(ctx, escape); err != nil || far < math.Log(ratio)/2 {
		return err
	}
	return o.separate(ctx, sol, escape, points[2])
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
