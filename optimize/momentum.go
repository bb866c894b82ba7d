package optimize

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Momentum is Polyak's heavy ball: v ← Decay·v − Rate·gradient, x ← x + v. The other fields are those of
// [GradientDescent].
type Momentum struct {
	Rate      float64
	Schedule  Schedule
	BatchSize int
	NoShuffle bool
	// Decay is the share of each move that the next repeats. Zero means 0.9, but on the full gradient with no
	// Rate it has the decay follow the curvature.
	Decay float64
}

func (Momentum) String() string { return "momentum" }

func (m Momentum) plan(o *objective) (plan, error) {
	if err := checkDecay("Decay", m.Decay); err != nil {
		return plan{}, err
	}
	return Steps{m.Rate, m.Schedule, m.BatchSize, m.NoShuffle}.plan(o,
		func() rule { return &heavyBallRule{newVelocity(o, cmp.Or(m.Decay, DefaultDecay))} },
		func() stepper { return newHeavyBall(o, m.Decay, nil) })
}

// DefaultDecay is the Decay of [Momentum] and [Nesterov] at a given Rate, and the Beta1 of [Adam].
const DefaultDecay = 0.9

func checkDecay(name string, decay float64) error {
	if decay >= 0 && decay < 1 {
		return nil
	}
	return fmt.Errorf("%s is %g: it must be at least 0 and below 1", name, decay)
}

// coast evaluates a point that inertia led to, and reports whether it is new and less than slack above from.
func (o *objective) coast(from, to *point, slack float64) (bool, error) {
	if slices.Equal(to.x, from.x) {
		return false, nil
	}
	err := o.evaluateIfFinite(to)
	return err == nil && o.rise(from, to) < slack, err
}

// stableRate follows the inverse of the largest curvature. It creeps up until a stiff direction starts to
// oscillate, which shows in the secant long before it does in the value.
func stableRate(rate float64, c secant) float64 {
	if !c.curved() {
		return 2 * rate
	}
	limit := c.sy / c.yy
	if limit > 1e6*rate {
		return 10 * rate
	}
	return min(1.05*rate, limit)
}

// heavyBall chooses Polyak's rate and decay from the largest and least curvature that its steps have met. If the
// decay is too low, the flattest direction comes to dominate the steps, and so reveals its curvature.
type heavyBall struct {
	velocity
	fixedDecay float64
	squares    *meanSquares // Adam's scaling of each variable; nil for none
	rate       float64
	flattest   float64
	ceiling    ceiling
	s, y       []float64
}

func newHeavyBall(o *objective, decay float64, squares *meanSquares) *heavyBall {
	h := &heavyBall{velocity: newVelocity(o, 0), fixedDecay: decay, squares: squares, flattest: math.Inf(1)}
	vectors(o.n, &h.s, &h.y)
	return h
}

func (h *heavyBall) step(from, to *point) (float64, error) {
	if h.rate == 0 {
		h.rate = firstRate(from)
	}
	if h.squares != nil {
		h.squares.rescale(from.steepest)
	}
	copy(to.x, from.x)
	for i, g := range from.grad {
		h.push(to.x, i, g, h.rate*h.squares.gain(i))
	}
	ok, err := h.o.coast(from, to, h.ceiling.height())
	if err == nil && !ok {
		h.reset()
		h.flattest = math.Inf(1)
		h.rate, err = h.o.backtrack(from, to, h.rate/2, 0)
	}
	if err != nil {
		return 0, err
	}
	rate := h.rate
	h.ceiling.moved(h.o.rise(from, to))
	h.adapt(h.squares.metric(h.o.secant(from, to, h.s, h.y), h.s, h.y))
	return rate, nil
}

func (h *heavyBall) adapt(c secant) {
	h.rate = stableRate(h.rate, c)
	if c.curved() {
		// An old estimate fades over the time that its direction takes to settle.
		h.flattest = min(h.flattest*(1+(1-h.decay)/4), c.sy/c.ss)
	}
	root := 1 - min(1, math.Sqrt(h.rate*h.flattest))
	h.decay = cmp.Or(h.fixedDecay, root*root)
}
