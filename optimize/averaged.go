package optimize

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// averaged runs a rule on batches with no rate given. The rule moves a walker; the iterate that the driver sees is
// an average of the walker's path, in which most of the noise cancels.
//
// The rate follows the means of successive epochs. While they drift one way there is ground left to cover, however
// slowly the value falls, and the rate holds or grows. Once they turn back on themselves the walker is circling the
// optimum: the rate falls, and the average spans more epochs.
type averaged struct {
	o       *objective
	rule    rule
	batches *batches

	rate, ceiling    float64
	walker           []float64
	mean, lastMean   []float64
	drift, lastDrift []float64
	span             float64 // the number of epochs in the average
}

func newAveraged(o *objective, r rule, b *batches) *averaged {
	a := &averaged{o: o, rule: r, batches: b}
	vectors(o.n, &a.walker, &a.mean, &a.lastMean, &a.drift, &a.lastDrift)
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
		if err := a.batches.epoch(a.rule, a.walker, a.mean, rate); err != nil {
			return 0, err
		}
		turn := a.turn()
		a.span++
		if turn > 0 {
			a.span = max(1, a.span/2)
		}
		for i, x := range from.x {
			to.x[i] = a.o.clamp(i, x+(a.mean[i]-x)/a.span)
		}
		if err := a.o.evaluateIfFinite(to); err != nil {
			return 0, err
		}
		if !a.blewUp(from, to) {
			a.adapt(turn, to.value <= from.value)
			return rate, nil
		}
		a.ceiling, a.rate = rate/2, rate/4
		a.restart(from)
	}
	return 0, errStuck
}

// blewUp reports an epoch that gave back more than half of all that the run had gained.
func (a *averaged) blewUp(from, to *point) bool {
	return a.o.rise(from, to) > max(0, a.o.startValue-from.value)/2
}

func (a *averaged) restart(from *point) {
	a.rule.reset()
	copy(a.walker, from.x)
	copy(a.lastMean, from.x)
	clear(a.lastDrift)
	a.span = 0
}

// turn is the cosine of the angle between the last two moves of the epoch's mean: near 1 in a steady drift, and
// −½ on average when the means are independent draws around the optimum.
func (a *averaged) turn() float64 {
	floats.SubTo(a.drift, a.mean, a.lastMean)
	cosine := dot(a.drift, a.lastDrift) / norm(a.drift) / norm(a.lastDrift)
	copy(a.lastMean, a.mean)
	a.drift, a.lastDrift = a.lastDrift, a.drift
	if math.IsNaN(cosine) {
		return 0.5
	}
	return cosine
}

func (a *averaged) adapt(turn float64, fell bool) {
	switch {
	case turn < 0:
		a.rate *= 0.6
	case !fell:
		a.rate *= 0.9
	case turn > 0.7:
		a.rate = min(1.2*a.rate, a.ceiling)
		a.ceiling *= 1.02 // the curvature may have eased since it was measured
	}
}
