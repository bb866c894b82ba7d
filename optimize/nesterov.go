package optimize

import (
	"cmp"

	"github.com/descent/descent/internal/kernel"
)

// Nesterov is accelerated gradient descent: momentum that takes the gradient at a point ahead. Those points are
// its iterates. The fields are those of [Momentum], but on the full gradient with no Rate or Decay, the decay
// grows towards 1 and restarts whenever a step goes uphill.
type Nesterov struct {
	Rate      float64
	Schedule  Schedule
	BatchSize int
	NoShuffle bool
	Decay     float64
}

func (Nesterov) String() string { return "nesterov" }

func (m Nesterov) plan(o *objective) (plan, error) {
	if err := checkDecay("Decay", m.Decay); err != nil {
		return plan{}, err
	}
	return Steps{m.Rate, m.Schedule, m.BatchSize, m.NoShuffle}.plan(o,
		func() rule { return &nesterovRule{newVelocity(o, cmp.Or(m.Decay, DefaultDecay))} },
		func() stepper {
			a := &accelerated{nesterovRule: nesterovRule{newVelocity(o, 0)}, fixedDecay: m.Decay}
			vectors(o.n, &a.s, &a.y)
			return a
		})
}

// accelerated is Nesterov's method with O'Donoghue and Candès's restart.
type accelerated struct {
	nesterovRule
	fixedDecay float64
	rate       float64
	age        float64 // steps since the last restart
	ceiling    ceiling
	s, y       []float64
}

func (a *accelerated) step(from, to *point) (float64, error) {
	if a.rate == 0 {
		a.rate = firstRate(from)
	}
	a.decay = cmp.Or(a.fixedDecay, a.age/(a.age+3))
	a.age++
	copy(to.x, from.x)
	a.update(to.x, from.grad, a.rate)
	ok, err := a.o.coast(from, to, a.ceiling.height())
	if err == nil && !ok {
		a.restart()
		a.rate, err = a.o.backtrack(from, to, a.rate/2, 0)
	}
	if err != nil {
		return 0, err
	}
	a.ceiling.moved(a.o.rise(from, to))
	rate, c := a.rate, a.o.secant(from, to, a.s, a.y)
	a.rate = stableRate(rate, c)
	if kernel.Dot(to.steepest, a.last) > 0 {
		a.restart()
	}
	return rate, nil
}

func (a *accelerated) restart() {
	a.reset()
	a.age = 0
}
