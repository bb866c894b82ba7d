package optimize

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// SVRG is Johnson and Zhang's stochastic variance-reduced gradient. It corrects each batch's gradient by that batch's
// error at the start of the epoch, so the noise dies away and the steps reach the exact optimum.
type SVRG struct {
	// Rate is constant. Zero has it chosen, and lowered after an epoch that goes uphill.
	Rate float64
	// BatchSize is the number of Problem.Terms in a step. Zero means 1.
	BatchSize int
	// NoShuffle takes the terms in order, and not in a new random order for each epoch.
	NoShuffle bool
}

func (SVRG) String() string { return "svrg" }

func (m SVRG) plan(o *objective) (plan, error) {
	if err := (Steps{Rate: m.Rate, BatchSize: m.BatchSize}).check(); err != nil {
		return plan{}, err
	}
	b, err := newBatches(o, max(m.BatchSize, 1), m.NoShuffle)
	if err != nil {
		return plan{}, err
	}
	p := plan{stepper: &varianceReduced{batches: b, rate: m.Rate, fixed: m.Rate > 0}, limit: b.epochLimit(), wanders: true}
	if m.Rate > 0 {
		p.patience = patience(plainRule{})
	}
	return p, nil
}

type varianceReduced struct {
	*batches
	rate  float64
	fixed bool
}

func (v *varianceReduced) step(from, to *point) (float64, error) {
	if v.fixed {
		return v.rate, v.sweep(from, to)
	}
	if v.rate == 0 {
		stable, _, err := v.survey(from, to.x)
		if err != nil {
			return 0, err
		}
		v.rate = stable / 4
	}
	for range maxTrials {
		rate := v.rate
		if err := v.sweep(from, to); err != nil {
			return 0, err
		}
		if slices.Equal(to.x, from.x) {
			break
		}
		rise := v.o.rise(from, to)
		if v.rate *= 1.05; rise > 0 {
			v.rate = rate * 0.6
		}
		if rise <= 0 {
			return rate, nil
		}
	}
	return 0, errStuck
}

// sweep runs an epoch anchored at from, and evaluates where it ends.
func (v *varianceReduced) sweep(from, to *point) error {
	v.shuffle()
	copy(to.x, from.x)
	for k := range v.count() {
		if err := v.gradient(k, to.x, v.grad); err != nil {
			return err
		}
		if err := v.gradient(k, from.x, v.other); err != nil {
			return err
		}
		floats.Add(floats.SubTo(v.grad, v.grad, v.other), from.grad)
		v.o.descend(to.x, v.grad, v.rate*v.share(k))
	}
	return v.o.evaluateIfFinite(to)
}
