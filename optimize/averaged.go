package optimize

import (
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

// averaged runs a rule on batches with no rate given. The rule moves a walker; the iterate that the driver sees is
// an average of the walker's path, in which most of the noise cancels.
//
// The rate follows the walker's means over successive windows of epochs. While they drift one way there is ground
// left to cover, however slowly the value falls, and the rate holds or grows. Once they turn back on themselves the
// walker is circling the optimum: the rate falls, and the windows lengthen by more than it fell. A drift that noise
// has hidden therefore shows in the end, and the rate cannot collapse before the ground is covered.
type averaged struct {
	o       *objective
	rule    rule
	batches *batches

	rate, ceiling float64
	walker, epoch []float64 // where the walker is, and its mean over the last epoch

	window           float64 // in epochs; the iterate averages about as many
	filled           float64
	mean, lastMean   []float64
	drift, lastDrift []float64
}

func newAveraged(o *objective, r rule, b *batches) *averaged {
	a := &averaged{o: o, rule: r, batches: b}
	vectors(o.n, &a.walker, &a.epoch, &a.mean, &a.lastMean, &a.drift, &a.lastDrift)
	return a
}

func (a *averaged) step(from, to *point) (float64, error) {
	if a.rate == 0 {
		plain, entry, err := a.batches.survey(from, to.x)
		if err != nil {
			return 0, err
		}
		a.rate = a.rule.rateFor(plain/2, entry)
		a.ceiling = 2 * a.rate
		a.restart(from)
	}
	for range maxTrials {
		rate := a.rate
		if err := a.batches.epoch(a.rule, a.walker, a.epoch, rate); err != nil {
			return 0, err
		}
		copy(to.x, from.x)
		blend(to.x, a.epoch, 1/max(1, a.window))
		a.o.project(to.x)
		if err := a.o.evaluateIfFinite(to); err != nil {
			return 0, err
		}
		if !a.blewUp(from, to) {
			a.adapt()
			return rate, nil
		}
		a.ceiling, a.rate = rate/2, rate/4
		a.restart(from)
	}
	return 0, errStuck
}

// blend moves x the given share of the way to target.
func blend(x, target []float64, share float64) {
	for i, v := range target {
		x[i] += share * (v - x[i])
	}
}

// blewUp reports an epoch that lost more than noise can: over half of what the run had gained, and a tenth of the value.
func (a *averaged) blewUp(from, to *point) bool {
	return to.value-from.value > max((a.o.startValue-from.value)/2, math.Abs(from.value)/10)
}

func (a *averaged) restart(from *point) {
	a.rule.reset()
	copy(a.walker, from.x)
	copy(a.lastMean, from.x)
	clear(a.mean)
	clear(a.lastDrift)
	a.window, a.filled = 0.5, 0
}

// adapt adds an epoch to the window, and reviews the rate when that is full.
func (a *averaged) adapt() {
	a.filled++
	if blend(a.mean, a.epoch, 1/a.filled); a.filled < a.window {
		return
	}
	a.filled = 0
	switch turn := a.turn(); {
	case turn < 0.2:
		a.rate *= 0.7
		a.window *= 1.5
	case turn > 0.7:
		a.rate = min(1.2*a.rate, a.ceiling)
		a.window = max(0.5, a.window/1.2)
		a.ceiling *= 1.02 // the curvature may have eased since it was measured
	}
}

// turn is the cosine of the angle between the last two moves of the window's mean: near 1 in a steady drift, and
// −½ on average when the means are independent draws around the optimum. It is NaN at first.
func (a *averaged) turn() float64 {
	floats.SubTo(a.drift, a.mean, a.lastMean)
	cosine := kernel.Dot(a.drift, a.lastDrift) / norm(a.drift) / norm(a.lastDrift)
	copy(a.lastMean, a.mean)
	a.drift, a.lastDrift = a.lastDrift, a.drift
	return cosine
}
