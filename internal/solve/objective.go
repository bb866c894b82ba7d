package solve

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// An objective is a problem's mean loss plus a penalty, in standard coordinates.
type objective struct {
	*Problem
	// ridge and lasso are each coordinate's share of the penalty: ridge·t²/2 + lasso·|t|. Either may be nil.
	ridge, lasso []float64
	// scale is the size of a typical row's slope, against which the gradient is judged.
	scale float64

	gradient *pass.Gradient
	// lastValue is that of the latest point that a method has evaluated.
	lastValue float64
	// withHessian has each evaluation sum the Hessian in the same pass.
	withHessian bool
	// hessian is that of the loss at hessianAt.
	hessian   kernel.Matrix
	hessianAt []float64
	// sums are the gradient job's at sumsAt, which the checks after a fit ask for again.
	sums, sumsAt []float64
}

func (p *Problem) newObjective(s *Settings) *objective {
	o := &objective{Problem: p, scale: p.null.slope, gradient: &pass.Gradient{Linear: p.newLinear(), Family: p.family}}
	if s.L2 > 0 {
		o.ridge = p.penaltyScales(s.Raw)
		for i, scale := range o.ridge {
			o.ridge[i] = s.L2 * scale * scale
		}
	}
	if s.L1 > 0 {
		o.lasso = p.penaltyScales(s.Raw)
		for i, scale := range o.lasso {
			o.lasso[i] = s.L1 * scale
		}
	}
	return o
}

// penaltyScales are the factors that turn coordinates into the coefficients that a penalty acts on.
func (p *Problem) penaltyScales(raw bool) []float64 {
	scales := make([]float64, p.size())
	for i := range scales {
		if a := p.axis(i); a.slot != pass.One && raw {
			scales[i] = 1 / a.unit
		} else if a.slot != pass.One {
			scales[i] = a.sd / a.unit
		}
	}
	return scales
}

func (o *objective) penalty(t []float64) (sum float64) {
	for i, ridge := range o.ridge {
		sum += ridge * t[i] * t[i] / 2
	}
	for i, lasso := range o.lasso {
		sum += lasso * math.Abs(t[i])
	}
	return sum
}

// smooth returns the loss plus the ridge penalty, and writes its gradient.
func (o *objective) smooth(ctx context.Context, t, grad []float64) (value float64, err error) {
	if o.quadratic() {
		value = quadraticLoss(o.gram, t, grad)
	} else if value, err = o.passLoss(ctx, t, grad); err != nil {
		return 0, err
	}
	for i, ridge := range o.ridge {
		value += ridge * t[i] * t[i] / 2
		grad[i] += ridge * t[i]
	}
	return value, nil
}

// quadraticLoss is the squared loss and its gradient from a Gram matrix, with no pass over the rows.
func quadraticLoss(gram kernel.Matrix, t, grad []float64) float64 {
	n := len(t)
	target := gram.Row(n)
	for j := range grad {
		grad[j] = -target[j]
	}
	kernel.AddScores(rowVector(grad), gram.Slice(0, n, 0, n), rowVector(t))
	return (target[n] - kernel.Dot(target[:n], t) + kernel.Dot(grad, t)) / 2
}

func rowVector(x []float64) kernel.Matrix {
	return kernel.Matrix{Data: x, Rows: 1, Cols: len(x), Stride: len(x)}
}

func (o *objective) passLoss(ctx context.Context, t, grad []float64) (float64, error) {
	if !slices.Equal(o.sumsAt, t) {
		if err := o.sumAt(ctx, t); err != nil {
			return 0, err
		}
	}
	value, intercepts, slopes := o.gradient.Read(o.sums)
	o.setGradient(grad, intercepts, slopes, 1/o.weight)
	return value / o.weight, nil
}

func (o *objective) sumAt(ctx context.Context, t []float64) error {
	o.setLinear(&o.gradient.Linear, t)
	var job pass.Job = o.gradient
	if o.withHessian {
		job = &pass.Both{Cross: o.crossAt(o.gradient.Linear), Gradient: o.gradient}
	}
	sums, err := o.data.Sum(ctx, job)
	if err != nil {
		return err
	}
	if both, ok := job.(*pass.Both); ok {
		var products []float64
		products, sums = both.Read(sums)
		o.hessian, o.hessianAt = o.outerProducts(both.Cross, products), slices.Clone(t)
	}
	o.sums, o.sumsAt = sums, append(o.sumsAt[:0], t...)
	return nil
}

// canFormHessian reports whether the Hessian is small enough to be held and factored.
func (p *Problem) canFormHessian() bool { return p.hasGram() && p.size() <= maxMatrix }

func (o *objective) crossAt(at pass.Linear) *pass.Cross {
	cross := *o.summary.job.(*pass.Cross)
	cross.Family, cross.At = o.gradient.Family, at
	return &cross
}

// outerProducts carries the sums of a Cross at some point into standard coordinates, as means.
func (o *objective) outerProducts(cross *pass.Cross, sums []float64) kernel.Matrix {
	n := o.width()
	m := kernel.NewMatrix(o.size(), o.size())
	for k := range o.outputs {
		for l := range o.outputs {
			o.setProducts(m.Slice(k*n, (k+1)*n, l*n, (l+1)*n), cross.Outputs(sums, k, l), &cross.Shift, 1/o.weight)
		}
	}
	return m
}

// lossHessian returns the Hessian of the loss alone, which must not be changed. It may have a spare column.
func (o *objective) lossHessian(ctx context.Context, t []float64) (kernel.Matrix, error) {
	if o.quadratic() {
		return o.gram, nil
	}
	if !slices.Equal(o.hessianAt, t) {
		cross := o.crossAt(o.linear(t))
		sums, err := o.data.Sum(ctx, cross)
		if err != nil {
			return kernel.Matrix{}, err
		}
		o.hessian, o.hessianAt = o.outerProducts(cross, sums), slices.Clone(t)
	}
	return o.hessian, nil
}

const finestHuberScale = 1e-5

// setThreshold changes the threshold of the Huber loss.
func (o *objective) setThreshold(threshold float64) {
	o.gradient.Family, o.hessianAt, o.sumsAt = loss.Huber{Threshold: threshold}, nil, nil
	// No slope exceeds the threshold, but the gradient cannot be known more finely than the target's rounding.
	o.scale = max(min(threshold, o.null.slope), finestHuberScale*o.null.slope)
}

// optimality is the scale-free size of a gradient.
func (o *objective) optimality(grad []float64) (largest float64) {
	for _, g := range grad {
		largest = max(largest, math.Abs(g))
	}
	return largest / o.scale
}
