package solve

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/optimize"
)

// A nullModel is the best model that uses no feature. Solvers start from it, and it sets their scales.
type nullModel struct {
	intercepts []float64
	loss       float64
	// slope is the root mean square of the rows' slopes, and curvature their mean curvature.
	slope, curvature float64
	// saturated is the Poisson sum of that name.
	saturated float64
}

func (p *Problem) fitNull(ctx context.Context) (err error) {
	p.null = nullModel{intercepts: make([]float64, p.outputs), curvature: 1}
	y, hasOffset := p.summary.moments(pass.Y), p.layout.Find(design.Offset) >= 0
	switch {
	case loss.OfResidual(p.family):
		square := y.variance + (y.mean-p.origin)*(y.mean-p.origin)
		p.null.loss, p.null.slope = square/2, math.Sqrt(square)
		if y.constant() {
			p.null.slope = math.Abs(y.mean)
		}
		if p.null.slope == 0 {
			p.null.slope = 1
		}
		return nil
	case !p.layout.Intercept:
	case p.family == (loss.Poisson{}):
		err = p.matchMeanCount(ctx, y.mean, hasOffset)
	default:
		if err = p.matchShares(ctx); err != nil || !hasOffset {
			return err
		}
		err = p.searchIntercept(ctx)
	}
	if err == nil {
		err = p.measureNull(ctx)
	}
	// Whole counts are never smaller than their noise, but rates in tiny units are.
	if size := math.Sqrt(y.variance + y.mean*y.mean); p.family == (loss.Poisson{}) && size > 0 {
		p.null.slope = min(p.null.slope, size)
	}
	return err
}

func (p *Problem) scoreNull(ctx context.Context) ([]float64, error) {
	return p.data.Sum(ctx, &pass.Score{Linear: pass.Linear{Intercepts: p.null.intercepts}, Family: p.family, Classes: len(p.layout.Labels())})
}

func (p *Problem) measureNull(ctx context.Context) error {
	sums, err := p.scoreNull(ctx)
	if err != nil {
		return err
	}
	p.null.loss, p.null.curvature, p.null.saturated = sums[pass.SumLoss]/p.weight, sums[pass.SumCurvature]/p.weight, sums[pass.SumSaturated]
	if math.IsNaN(p.null.loss - p.null.loss) {
		return errors.New("the offsets are too large for exp: an offset is added to the score, so give the log of an exposure")
	}
	// The scale is the noise that the family expects, unless huge counts put that within the rounding of the slopes.
	p.null.slope = math.Sqrt(max(1e-8*sums[pass.SumSquaredSlope]/p.weight, p.null.curvature))
	return nil
}

func (p *Problem) matchMeanCount(ctx context.Context, mean float64, hasOffset bool) error {
	if mean <= 0 {
		return errors.New("the target is always 0, so no Poisson model fits it")
	}
	p.null.intercepts[0] = math.Log(mean)
	if !hasOffset {
		return nil
	}
	sums, err := p.scoreNull(ctx)
	if err == nil {
		p.null.intercepts[0] += math.Log(mean * p.weight / sums[pass.SumCurvature])
	}
	return err
}

// classWeights takes a pass, unless the survey's counts will do.
func (p *Problem) classWeights(ctx context.Context) ([]float64, error) {
	if counts := p.data.ClassCounts(); counts != nil && p.layout.Find(design.Weight) < 0 {
		return counts, nil
	}
	sums, err := p.scoreNull(ctx)
	if err != nil {
		return nil, err
	}
	weights := make([]float64, len(p.layout.Labels()))
	for k := range weights {
		weights[k] = floats.Sum(sums[pass.SumConfusion+k*len(weights):][:len(weights)])
	}
	return weights, nil
}

// matchShares gives each class its share of the weight.
func (p *Problem) matchShares(ctx context.Context) error {
	weights, err := p.classWeights(ctx)
	if err != nil {
		return err
	}
	labels := p.layout.Labels()
	logs, variance := make([]float64, len(labels)), 0.0
	for k, label := range labels {
		share := weights[k] / p.weight
		if share == 0 {
			return fmt.Errorf("class %q has no rows left to fit: it is too rare for --cv or --holdout", label)
		}
		logs[k] = math.Log(share)
		p.null.loss -= share * logs[k]
		variance += share * (1 - share) / float64(len(labels))
	}
	p.null.slope, p.null.curvature = math.Sqrt(variance), variance
	if copy(p.null.intercepts, logs); p.outputs == 1 {
		p.null.intercepts[0] = logs[1] - logs[0]
	}
	return nil
}

// searchIntercept fits the intercept beside an offset, for which there is no formula.
func (p *Problem) searchIntercept(ctx context.Context) error {
	result, err := optimize.Minimize(ctx, optimize.Problem{Func: func(x, grad []float64) (float64, error) {
		job := &pass.Gradient{Linear: pass.Linear{Intercepts: x}, Family: p.family}
		sums, err := p.data.Sum(ctx, job)
		if err != nil {
			return 0, err
		}
		value, intercepts, _ := job.Read(sums)
		grad[0] = intercepts[0] / p.weight
		return value / p.weight, nil
	}}, p.null.intercepts, optimize.Options{})
	if err != nil {
		return err
	}
	p.null.intercepts = result.X
	return ctx.Err()
}

// nullPoint is the null model in standard coordinates.
func (p *Problem) nullPoint() []float64 {
	t := make([]float64, p.size())
	for k, intercept := range p.null.intercepts {
		p.of(k, t)[0] = intercept
	}
	return t
}
