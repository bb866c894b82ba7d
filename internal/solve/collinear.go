package solve

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// refineLoss measures a squared loss on the rows, if it is too small a remainder for the Gram matrix to know:
// beside the target's variance, or beside large coefficients that cancel.
func (o *objective) refineLoss(ctx context.Context, _ *Settings, sol *Solution) error {
	terms := o.null.loss
	if sol.Usable() {
		terms = max(terms, kernel.Dot(sol.t, sol.t)/2)
	}
	if !o.quadratic() || sol.Stop == Solved || !(sol.Loss < terms/maxMagnification) {
		return nil
	}
	measured, err := o.passLoss(ctx, sol.t, make([]float64, o.size()))
	if err == nil {
		sol.Loss, sol.Objective = measured, measured+o.penalty(sol.t)
	}
	return err
}

// checkCollinear withdraws a claim of convergence that rests on nearly collinear columns, between which the gradient
// is tiny however far off the minimum is. The families that flatten out have the audit for that.
func (o *objective) checkCollinear(ctx context.Context, s *Settings, sol *Solution) error {
	if !loss.OfResidual(o.family) || !o.hasGram() || !sol.Converged() || sol.Stop == Solved || s.lenient() {
		return nil
	}
	f, err := o.factored, error(nil)
	if o.hasFaintPenalty(s) {
		ridge := make([]float64, o.size())
		copy(ridge, o.ridge)
		floats.AddConst(dataNoise*dataNoise, ridge) // so that repeated columns factor
		f, err = o.factor(ctx, ridge)
	}
	if err != nil || f == nil || !f.hasSmallPivot() {
		return err
	}
	excess, err := o.leastGain(ctx, f, sol)
	if err != nil {
		return err
	}
	share := 1e-6
	if s.Noisy() {
		share = 1e-4
	}
	if excess > share*sol.Loss+1e-12*o.scale*o.scale {
		cure := "drop one of them, or give an --l2 of 1e-6 or more"
		if o.quadratic() && o.lasso == nil {
			cure = "use --solver auto"
		}
		sol.Stop = optimize.Stalled
		sol.Message = fmt.Sprintf("nearly collinear columns flatten the gradient, yet the loss is %.3g above its minimum: %s", excess, cure)
	}
	return nil
}

// leastGain is how much a solution's objective can surely still fall, given the Gram matrix factored with its ridge.
func (o *objective) leastGain(ctx context.Context, f *factored, sol *Solution) (float64, error) {
	gain, step := sol.Objective-f.minimum, f.t
	if !o.quadratic() {
		// Huber's loss bends no more than the squared one, so it has at least as much left to gain.
		step = make([]float64, o.size())
		if _, err := o.smooth(ctx, sol.t, step); err != nil {
			return 0, err
		}
		f.root.Forward(step)
		gain = kernel.Dot(step, step) / 2
		f.root.Back(step)
	}
	for i, lasso := range o.lasso {
		gain -= lasso * math.Abs(step[i])
	}
	return gain, nil
}

func (f *factored) hasSmallPivot() bool {
	for j := range f.root.Rows {
		if f.root.Row(j)[j] < surePivot {
			return true
		}
	}
	return false
}
