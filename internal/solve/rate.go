package solve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// checkRate names the largest stable rate, when a given one has failed.
func (o *objective) checkRate(ctx context.Context, s *Settings, sol *Solution) error {
	// At a limit, it is only worth passes over the rows if the run has done worse than no features would.
	failed := sol.Stop == optimize.Diverged || sol.Stop == optimize.IterationLimit && (o.quadratic() && !s.Stochastic() || sol.Loss > o.null.loss)
	if s.Steps.Rate == 0 || !failed || s.Named() == "adam" { // whose steps are about the rate, whatever the curvature
		return nil
	}
	const advice = "lower --rate, or leave it out to have the steps chosen"
	stable, err := o.StableRate(ctx, s)
	if err != nil {
		return err
	}
	about := "about "
	if o.family == (loss.Gaussian{}) && !s.Stochastic() {
		about = ""
	}
	if s.Steps.Rate > stable {
		sol.Message += fmt.Sprintf("; on this data, rates above %s%.3g are unstable: %s", about, stable, advice)
	} else if sol.Stop == optimize.Diverged {
		sol.Message += fmt.Sprintf("; rates up to about %.3g are stable near the null model, but the loss is steeper where this run went: %s", stable, advice)
	}
	return nil
}

// StableRate is the largest rate at which the settings' solver does not blow up. It is exact for least squares
// on the full gradient. Other losses change their curvature as they go, so for them it holds near the null model.
func (p *Problem) StableRate(ctx context.Context, s *Settings) (float64, error) {
	o := p.newObjective(s)
	if p.family == (loss.Huber{}) {
		o.gradient.Family = loss.Gaussian{}
	}
	curvature, err := o.largestCurvature(ctx, p.featureFrame(s.Raw))
	if batch := p.batchSize(s); err == nil && batch > 0 && batch < p.Rows {
		var ofRow float64
		ofRow, err = o.rowCurvature(ctx, s)
		curvature += max(ofRow-curvature, 0) / float64(batch)
	}
	const decay = optimize.DefaultDecay
	switch s.Named() {
	case "momentum":
		return 2 * (1 + decay) / curvature, err
	case "nesterov":
		return 2 * (1 + decay) / (1 + 2*decay) / curvature, err
	}
	return 2 / curvature, err
}

// rowCurvature is the curvature of single rows, each weighed by itself, since the steep ones throw a run.
func (o *objective) rowCurvature(ctx context.Context, s *Settings) (float64, error) {
	z, err := newFeatures(ctx, o, o.featureFrame(s.Raw))
	if err != nil {
		return 0, err
	}
	var sum, squares float64
	for w := z.newWindow(1); err == nil && w.to < z.deck.Rows; {
		err = w.fill(w.to)
		for i := range w.to - w.from {
			curvature := o.null.curvature * w.weight[i] * (w.norms[i] + w.one)
			sum, squares = sum+curvature, squares+curvature*curvature
		}
	}
	return squares / sum, err
}

// largestCurvature is the Hessian's largest eigenvalue at the null model, by Lanczos's method on differences
// of gradients, which needs no matrix.
func (o *objective) largestCurvature(ctx context.Context, f *frame) (float64, error) {
	times, err := o.hessianTimes(ctx, f)
	if err != nil {
		return 0, err
	}
	const mostSteps = 30
	steps, random := min(o.size(), mostSteps), rand.New(rand.NewPCG(1, 1))
	tridiagonal, previous, v := mat.NewSymDense(steps+1, nil), make([]float64, o.size()), make([]float64, o.size())
	for i := range v {
		if !o.fixed(i) {
			v[i] = random.NormFloat64()
		}
	}
	for i, length := 0, norm(v); i < steps && length > 1e-9*tridiagonal.At(0, 0); i++ {
		floats.Scale(1/length, v)
		w, err := times(v)
		if err != nil {
			return 0, err
		}
		tridiagonal.SetSym(i, i, floats.Dot(v, w))
		floats.AddScaled(w, -tridiagonal.At(i, i), v)
		if i > 0 {
			tridiagonal.SetSym(i-1, i, length)
			floats.AddScaled(w, -length, previous)
		}
		previous, v, length = v, w, norm(w)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(tridiagonal, false) {
		return 0, fmt.Errorf("the curvature of the %s loss could not be measured", o.family.Name())
	}
	return slices.Max(eigen.Values(nil)), nil
}

func (o *objective) hessianTimes(ctx context.Context, f *frame) (func(v []float64) ([]float64, error), error) {
	at, base := o.nullPoint(), make([]float64, o.size())
	_, err := o.smooth(ctx, at, base)
	// A quadratic allows any step, and a long one loses fewest digits.
	reach := 1e-5
	if loss.OfResidual(o.family) {
		reach = o.null.slope
	}
	return func(v []float64) ([]float64, error) {
		t := f.direction(slices.Clone(v))
		length, product := reach/norm(t), make([]float64, o.size())
		_, err := o.smooth(ctx, floats.AddScaledTo(t, at, length, t), product)
		floats.Sub(product, base)
		floats.Scale(1/length, product)
		f.gradientFromStandard(product, product)
		return product, err
	}, err
}
