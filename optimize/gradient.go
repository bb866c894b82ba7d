package optimize

import (
	"cmp"
	"errors"
	"slices"
)

// GradientDescent steps against the gradient: batch, mini-batch or stochastic, by its BatchSize.
type GradientDescent struct {
	// Rate, if set, makes the method the textbook one: x ← x − Rate·gradient. Zero has the steps chosen:
	// by Barzilai and Borwein's rule on the full gradient, and with averaging and a falling rate on batches.
	Rate float64
	// Schedule scales Rate in each iteration. Nil keeps it constant.
	Schedule Schedule
	// BatchSize is the number of Problem.Terms in a step, and an iteration is then an epoch. Zero is the full
	// gradient, and 1 is stochastic gradient descent.
	BatchSize int
	// NoShuffle takes the terms in order, and not in a new random order for each epoch.
	NoShuffle bool
	// Backtrack chooses full-gradient steps by Armijo's rule alone: slower, but each one goes downhill.
	Backtrack bool
}

func (m GradientDescent) String() string {
	switch m.BatchSize {
	case 0:
		return "batch"
	case 1:
		return "sgd"
	}
	return "minibatch"
}

func (m GradientDescent) plan(o *objective) (plan, error) {
	if m.Backtrack && (m.Rate != 0 || m.BatchSize != 0) {
		return plan{}, errors.New("backtracking finds its own steps on the full gradient: drop the rate and the batch size")
	}
	return Steps{m.Rate, m.Schedule, m.BatchSize, m.NoShuffle}.plan(o,
		func() rule { return plainRule{o} },
		func() stepper {
			g := &spectral{o: o, backtrack: m.Backtrack, threshold: 0.5}
			vectors(o.n, &g.s, &g.y)
			return g
		})
}

// A ceiling is the highest of the last few values, which a step must stay under (Grippo, Lampariello and Lucidi).
// It holds them as heights above the current value, so that they keep their digits as the steps shrink.
type ceiling struct {
	heights [50]float64
	next    int
}

func (c *ceiling) height() float64 { return slices.Max(c.heights[:]) }

func (c *ceiling) moved(rise float64) {
	for i := range c.heights {
		c.heights[i] -= rise
	}
	c.heights[c.next] = 0
	c.next = (c.next + 1) % len(c.heights)
}

// backtrack takes a proximal gradient step, shortening it until the value is sufficiently below that at from plus
// slack. It returns the rate that did it.
func (o *objective) backtrack(from, to *point, rate, slack float64) (float64, error) {
	failed := false
	for trial := range maxTrials {
		copy(to.x, from.x)
		o.descend(to.x, from.grad, rate)
		if slices.Equal(to.x, from.x) {
			if failed {
				break
			}
			rate *= 10
			continue
		}
		if err := o.evaluate(to); err != nil {
			return 0, err
		}
		rise, predicted := o.rise(from, to), o.predicted(from, to.x)
		if rise < slack+sufficientDecrease*min(predicted, 0) {
			return rate, nil
		}
		failed = true
		rate *= backOff(rise, predicted) / float64(1+trial/4)
	}
	return 0, errStuck
}

// spectral takes each rate from the curvature along the last step. It alternates between Barzilai and Borwein's
// long rate and the least of their recent short ones (the ABBmin rule of Frassoldati, Zanni and Zanghirati):
// the short steps clear the stiff directions, so that a very long one can follow.
type spectral struct {
	o         *objective
	backtrack bool
	s, y      []float64
	rate      float64
	ceiling   ceiling
	short     [5]float64
	count     int
	threshold float64 // short steps are taken while the short rate is below this share of the long
}

func (g *spectral) step(from, to *point) (float64, error) {
	if g.rate == 0 {
		g.rate = firstRate(from)
	}
	rate, err := g.o.backtrack(from, to, g.rate, g.ceiling.height())
	if err != nil {
		return 0, err
	}
	g.rate = 2 * rate
	if !g.backtrack {
		g.ceiling.moved(g.o.rise(from, to))
		g.rate = cmp.Or(g.choose(g.o.secant(from, to, g.s, g.y)), 4*rate)
	}
	return rate, nil
}

// choose returns the next rate, or 0 if the last step met no curvature.
func (g *spectral) choose(c secant) float64 {
	if !c.curved() {
		return 0
	}
	long, short := c.ss/c.sy, c.sy/c.yy
	g.short[g.count%len(g.short)] = short
	g.count++
	if short < g.threshold*long {
		g.threshold *= 0.9
		return slices.Min(g.short[:min(g.count, len(g.short))])
	}
	g.threshold *= 1.1
	return long
}
