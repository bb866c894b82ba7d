package optimize

import (
	"cmp"
	"errors"
	"math"
)

// Adam is Kingma and Ba's method: momentum, with each variable's step divided by the root mean square of its
// gradients. The first four fields are those of [GradientDescent].
type Adam struct {
	Rate      float64
	Schedule  Schedule
	BatchSize int
	NoShuffle bool
	// Beta1 is the decay of the mean gradient. Zero means 0.9, but on the full gradient with no Rate it has the
	// decay follow the curvature.
	Beta1 float64
	// Beta2 is the decay of the mean square. Zero means 0.999, which on batches with no Rate grows towards 1.
	Beta2 float64
}

func (Adam) String() string { return "adam" }

func (m Adam) plan(o *objective) (plan, error) {
	if err := errors.Join(checkDecay("Beta1", m.Beta1), checkDecay("Beta2", m.Beta2)); err != nil {
		return plan{}, err
	}
	squares := &meanSquares{decay: cmp.Or(m.Beta2, 0.999), sums: make([]float64, o.n)}
	return Steps{m.Rate, m.Schedule, m.BatchSize, m.NoShuffle}.plan(o,
		func() rule {
			return &adamRule{
				velocity: newVelocity(o, cmp.Or(m.Beta1, DefaultDecay)), squares: squares,
				textbook: m.Rate > 0, lengthens: m.Rate == 0 && m.Beta2 == 0,
			}
		},
		func() stepper {
			squares.gains = make([]float64, o.n)
			return newHeavyBall(o, m.Beta1, squares)
		})
}

// meanSquares is the moving average of each squared derivative.
type meanSquares struct {
	decay  float64
	sums   []float64
	weight float64   // of all the terms in sums: dividing by it is Adam's bias correction
	gains  []float64 // set by rescale
}

// add takes in a gradient, and returns the root mean square over all variables.
func (m *meanSquares) add(grad []float64) float64 {
	m.weight = m.decay*m.weight + (1 - m.decay)
	total := 0.0
	for i, g := range grad {
		m.sums[i] = m.decay*m.sums[i] + (1-m.decay)*g*g
		total += m.sums[i]
	}
	return math.Sqrt(total / m.weight / float64(len(grad)))
}

// relativeFloor stands in for Adam's fixed ε when the steps are chosen: it is free of scale, and keeps a variable
// whose gradients have been tiny from taking huge steps.
const relativeFloor = 0.1

// rescale takes in a gradient and sets each variable's gain, which is about 1 for a typical one.
func (m *meanSquares) rescale(grad []float64) {
	typical := m.add(grad)
	for i, sum := range m.sums {
		m.gains[i] = 1 / (math.Sqrt(sum/m.weight)/typical + relativeFloor)
	}
}

func (m *meanSquares) gain(i int) float64 {
	if m == nil {
		return 1
	}
	return m.gains[i]
}

// metric restates a secant for the rescaled variables.
func (m *meanSquares) metric(c secant, s, y []float64) secant {
	if m == nil {
		return c
	}
	c.ss, c.yy = 0, 0
	for i, gain := range m.gains {
		c.ss += s[i] * s[i] / gain
		c.yy += y[i] * y[i] * gain
	}
	return c
}

// adamRule keeps the mean gradient in its velocity.
type adamRule struct {
	velocity
	squares  *meanSquares
	weight   float64 // of all the terms in the mean gradient
	textbook bool
	// lengthens has the mean square span a share of all updates. Over a fixed span it shrinks each large gradient
	// just as that is applied, which moves the point that the steps settle on, whatever the rate.
	lengthens bool
	updates   float64
}

func (r *adamRule) update(x, grad []float64, rate float64) {
	if r.updates++; r.lengthens {
		r.squares.decay = max(r.squares.decay, 1-4/r.updates)
	}
	floor := relativeFloor * r.squares.add(grad)
	if r.textbook || floor == 0 {
		floor = 1e-8
	}
	r.weight = r.decay*r.weight + (1 - r.decay)
	perMean, perSquare := 1/r.weight, 1/r.squares.weight
	for i, g := range grad {
		r.last[i] = r.decay*r.last[i] + (1-r.decay)*g
		own := rate / (math.Sqrt(r.squares.sums[i]*perSquare) + floor)
		x[i] = r.o.prox(i, x[i]-own*r.last[i]*perMean, own)
	}
}

func (r *adamRule) reset() {
	clear(r.last)
	clear(r.squares.sums)
	r.weight, r.squares.weight = 0, 0
}

func (r *adamRule) rateFor(plain, entry float64) float64 { return plain * entry }
