package solve

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/internal/record"
)

// Scene lays recorded runs out on the objective around the solution, in the coefficients of the raw or standardised
// features. It uses up the recorders.
func (sol *Solution) Scene(ctx context.Context, raw bool, recorders []*record.Recorder) (*record.Scene, error) {
	o := sol.objective
	user, stepped, best := o.featureFrame(true), o.featureFrame(raw), make([]float64, o.size())
	o.toUser(best, sol.t, nil)
	sampled := 0
	landscape := record.Landscape{Best: o.compact(best), BestValue: sol.Objective, Scaled: !raw}
	landscape.Convert = func(x []float64) {
		t := o.expand(x)
		user.toStandard(t, t)
		stepped.fromStandard(t, t)
		copy(x, o.compact(t))
	}
	landscape.Slice = func(_, u, v []float64) (value func(a, b float64) float64, cost int, err error) {
		s := &slice{objective: o, t: sol.t, u: stepped.direction(o.expand(u)), v: stepped.direction(o.expand(v))}
		value, cost, err = s.function(ctx, sol.Loss)
		sampled = s.sampled
		return value, cost, err
	}
	if len(landscape.Best) <= 2 {
		for _, parameter := range o.Parameters() {
			landscape.Names = append(landscape.Names, parameter.FullName())
		}
	}
	scene, err := landscape.Scene(ctx, recorders)
	if err != nil {
		return nil, err
	}
	if scene.Surface.SampleRows, scene.Coordinates = sampled, "standardised features"; raw {
		scene.Coordinates = "raw features"
	}
	return scene, nil
}

// A slice is the objective at t + a·u + b·v.
type slice struct {
	*objective
	t, u, v []float64
	// sampled is the number of rows that stand for all, or 0.
	sampled int
}

// function has the true loss and slopes at t. Only its bend may come from a sample, whose own minimum would
// otherwise lie beside the one that the paths run to.
func (s *slice) function(ctx context.Context, loss float64) (value func(a, b float64) float64, cost int, err error) {
	grad := make([]float64, s.size())
	var bend func(a, b float64) float64
	if s.quadratic() {
		quadraticLoss(s.gram, s.t, grad)
		bend = s.exactBend()
	} else if _, err = s.passLoss(ctx, s.t, grad); err == nil {
		bend, cost, err = s.sampledBend(ctx)
	}
	byA, byB := floats.Dot(grad, s.u), floats.Dot(grad, s.v)
	penalised, at := s.ridge != nil || s.lasso != nil, grad
	if penalised {
		cost += 2 * s.size()
	}
	return func(a, b float64) float64 {
		value := loss + a*byA + b*byB + bend(a, b)
		if penalised {
			value += s.penalty(shifted(at, s.t, s.u, s.v, a, b))
		}
		return value
	}, cost, err
}

func shifted(to, from, u, v []float64, a, b float64) []float64 {
	copy(to, from)
	kernel.Axpy(to, a, u)
	kernel.Axpy(to, b, v)
	return to
}

func (s *slice) exactBend() func(a, b float64) float64 {
	product := func(x, y []float64) (sum float64) {
		for i := range x {
			sum += x[i] * kernel.Dot(s.gram.Row(i)[:len(y)], y)
		}
		return sum
	}
	uu, uv, vv := product(s.u, s.u), product(s.u, s.v), product(s.v, s.v)
	return func(a, b float64) float64 { return a*a*uu/2 + a*b*uv + b*b*vv/2 }
}

// sampledBend is the loss of some rows, less its tangent plane at t. Scores are linear in a and b, so three for each
// row and output are all that it keeps.
func (s *slice) sampledBend(ctx context.Context) (bend func(a, b float64) float64, cost int, err error) {
	rows, err := s.sample(ctx, s.t, s.u, s.v)
	if err != nil {
		return nil, 0, err
	}
	if len(rows.Y) < s.Rows {
		s.sampled = len(rows.Y)
	}
	var scratch pass.Scratch
	n, weight := s.outputs*len(rows.Y), floats.Sum(rows.Weight)
	base, alongU, alongV := rows.Scores[0].Data[:n], rows.Scores[1].Data[:n], rows.Scores[2].Data[:n]
	derived := scratch.Derive(s.gradient.Family, rows.Scores[0], rows.Y)
	level, slopes := kernel.Dot(derived.Value, rows.Weight), derived.Slope.Data[:n]
	kernel.Mul(slopes, slopes, slices.Repeat(rows.Weight, s.outputs))
	byA, byB := kernel.Dot(slopes, alongU), kernel.Dot(slopes, alongV)
	return func(a, b float64) float64 {
		scratch.Reset()
		scores := scratch.Rows(s.outputs, len(rows.Y))
		shifted(scores.Data, base, alongU, alongV, a, b)
		return (kernel.Dot(scratch.Derive(s.gradient.Family, scores, rows.Y).Value, rows.Weight) - level - a*byA - b*byB) / weight
	}, 5 * n, nil
}
