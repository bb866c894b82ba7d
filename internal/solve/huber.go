package solve

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// followHuber is follow for a Huber loss whose threshold is yet to be found.
func (o *objective) followHuber(ctx context.Context, s *Settings, way route, sol *Solution) error {
	if s.Noisy() {
		return o.followHuberNoisily(ctx, s, way, sol)
	}
	for wild := false; ; {
		if err := o.seekThreshold(ctx, s, way, sol); err != nil || !sol.Converged() {
			return err
		}
		// Below this share of the targets' spread, the threshold no longer sets the scale of the gradient.
		if wild = wild || sol.Family().(loss.Huber).Threshold < finestHuberScale*o.null.slope; !wild {
			return nil
		}
		moved, err := o.recentre(ctx, sol)
		if err == nil && moved {
			way, err = o.route(s)
		}
		if err != nil || !moved {
			return err
		}
	}
}

// huberNull fits the Huber model that uses no feature. Its problem is recentred, if need be.
func (p *Problem) huberNull(ctx context.Context, s *Settings) (*Solution, error) {
	const overwhelming = 1e12
	probe := s.probe(Auto)
	probe.L1, probe.L2, probe.Raw = 0, overwhelming, false
	return p.solveFrom(ctx, probe, p.nullPoint())
}

// recentre moves the origin and scale to the bulk of the targets, if a wild one such as 1e20 has dragged the mean
// and standard deviation so far that the other residuals are lost in their rounding.
func (o *objective) recentre(ctx context.Context, sol *Solution) (moved bool, err error) {
	p, sp := *o.Problem, *o.space
	sp.origin += sol.t[0]
	p.space, sp.shift.Target = &sp, sp.origin
	spread, err := p.data.MedianResidual(ctx, p.linear(p.nullPoint()), 0, p.null.slope)
	if err != nil || spread == 0 || spread > p.null.slope/10 {
		return false, err
	}
	p.null.slope, o.Problem, o.gradient.Linear, sol.t = spread, &p, p.newLinear(), p.nullPoint()
	return true, nil
}

// seekThreshold seeks the threshold that the residuals of its own fit give back.
func (o *objective) seekThreshold(ctx context.Context, s *Settings, way route, sol *Solution) error {
	const mostRounds = 200
	// The residuals are known only as well as the solver gets the coefficients.
	tolerance := 10 * max(cmp.Or(s.Tol, DefaultTol), 1e-13)
	if s.TolLoss > 0 || s.TolStep > 0 {
		tolerance = 1e-4
	}
	threshold, err := o.thresholdAt(ctx, sol.t, o.null.slope, 1)
	search := fixedPoint{low: 0, high: math.Inf(1)}
	for round, change := 0, 1.0; err == nil; round++ {
		o.setThreshold(threshold)
		if err = o.follow(ctx, s, way, sol); err != nil || !sol.Converged() {
			break
		}
		var given float64
		if given, err = o.thresholdAt(ctx, sol.t, threshold, change); err != nil {
			break
		}
		if change = math.Abs(given-threshold) / o.scale; change <= tolerance {
			break
		}
		if round == mostRounds || s.MaxIter > 0 && sol.Iterations >= s.MaxIter {
			sol.Stop, sol.Message = optimize.IterationLimit, fmt.Sprintf("the Huber threshold still changed by %.3g, more than %.3g, at the limit", change, tolerance)
			break
		}
		threshold = search.next(threshold, given)
	}
	return err
}

// followHuberNoisily takes the threshold from an exact fit. Any noise in it would move the loss in proportion,
// where noise in the coefficients moves it only by its square.
func (o *objective) followHuberNoisily(ctx context.Context, s *Settings, way route, sol *Solution) error {
	exact, err := o.solveFrom(ctx, s.probe(Auto), o.nullPoint())
	if err != nil {
		return err
	}
	if recentred := exact.objective.Problem; recentred != o.Problem {
		if !slices.Equal(sol.t, o.nullPoint()) {
			sol.t[0] += o.origin - recentred.origin
		}
		o.Problem, o.gradient.Linear = recentred, recentred.newLinear()
		if way, err = o.route(s); err != nil {
			return err
		}
	}
	o.setThreshold(exact.Family().(loss.Huber).Threshold)
	if err = o.follow(ctx, s, way, sol); err == nil && sol.Converged() && !exact.Converged() {
		sol.Stop, sol.Message = exact.Stop, "while finding the Huber threshold, "+exact.Message
	}
	return err
}

// thresholdAt is the threshold for the residuals at t, which is expected within the given share of a guess.
func (o *objective) thresholdAt(ctx context.Context, t []float64, guess, share float64) (float64, error) {
	median, width := guess/loss.HuberThreshold(1), 1+2*min(share, 10)
	median, err := o.data.MedianResidual(ctx, o.linear(t), median/width, median*width)
	// When most rows fit exactly the threshold tends to zero, and so does the loss. It stops at rounding level.
	return max(loss.HuberThreshold(median), 1e-12*o.null.slope), err
}

// A fixedPoint speeds up the iteration x ← g(x) by secant steps, kept within what is known to enclose the answer.
type fixedPoint struct {
	low, high    float64
	last, lastOf float64
}

func (f *fixedPoint) next(x, g float64) float64 {
	if g > x {
		f.low = x
	} else {
		f.high = x
	}
	next := g
	if slope := (g - f.lastOf) / (x - f.last); f.last > 0 && slope < 0.999 {
		next = max(x+(g-x)/(1-slope), g/10)
	}
	if next <= f.low || next >= f.high {
		if next = (f.low + f.high) / 2; math.IsInf(next, 0) || f.low == 0 {
			next = g
		}
	}
	f.last, f.lastOf = x, g
	return next
}
