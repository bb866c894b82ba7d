package solve

import (
	"context"
	"math"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

// excess returns the measure of a noisy solver: the share by which the objective exceeds its minimum.
//
// A quadratic model gives that as ½·gᵀH⁻¹g. For least squares with a Gram matrix this is exact. Otherwise H is only
// that of the null model, so before a run may stop on it, a few quasi-Newton steps look ahead to the minimum.
func (o *objective) excess(ctx context.Context, s *Settings, f *frame, tolerance float64) func(x, grad []float64) (float64, error) {
	// A perfect fit has no loss to take a share of.
	floor, ceiling, minimum := 1e-10*o.scale*o.scale/o.null.curvature, math.Inf(1), math.NaN()
	if o.family == (loss.Huber{}) {
		ceiling = o.null.slope * o.null.slope // any more is a wild target's, which no fit can lessen
	}
	metric, byT, step := o.nullMetric(), make([]float64, o.size()), make([]float64, o.size())
	return func(x, grad []float64) (float64, error) {
		value := o.lastValue
		if math.IsNaN(minimum) {
			f.gradientToStandard(byT, grad)
			copy(step, byT)
			metric(step)
			gain := kernel.Dot(byT, step) / 2
			if estimate := gain / max(min(value-gain, ceiling), floor); estimate > tolerance || o.quadratic() {
				return estimate, nil
			}
			f.toStandard(byT, x)
			probe := s.probe(Auto)
			probe.Family, probe.Tol = o.gradient.Family, 1e-7
			ahead, err := o.solveFrom(ctx, probe, byT)
			if err != nil || !ahead.Converged() {
				return math.Inf(1), err
			}
			minimum = ahead.Objective
		}
		return max(value-minimum, 0) / max(minimum, floor), nil
	}
}
