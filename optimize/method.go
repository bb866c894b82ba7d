package optimize

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// A Method is a way of taking steps. It holds only settings, so runs can share it.
type Method interface {
	// String is the method's name, as MethodNamed knows it.
	String() string
	// plan checks the settings against the problem and sets up the state of one run.
	plan(o *objective) (plan, error)
}

// A stepper moves from an evaluated point to the next, which it evaluates.
type stepper interface {
	step(from, to *point) (rate float64, err error)
}

// errStuck is how a stepper says that it can find no better point.
var errStuck = errors.New("optimize: no step helps")

// A plan is a stepper and what the driver must know about it.
type plan struct {
	stepper
	limit   int  // the default for MaxIter
	wanders bool // the value may rise
	noisy   bool // steps follow sampled gradients, so the gradient stays well above rounding level
	// patience is set when the caller chose the rate: so many rises in a row are divergence.
	patience int
}

func (p plan) textbook() bool { return p.patience > 0 }

// Defaults for MaxIter.
const (
	shortLimit = 10_000
	longLimit  = 100_000 // for first-order methods, whose iterations grow with the condition number
)

// Steps are the settings that the first-order methods share. See [GradientDescent].
type Steps struct {
	Rate      float64
	Schedule  Schedule
	BatchSize int
	NoShuffle bool
}

// DefaultBatchSize is that of the method named minibatch.
const DefaultBatchSize = 32

// MethodNames lists the names that MethodNamed knows.
func MethodNames() []string {
	return []string{"batch", "sgd", "minibatch", "momentum", "nesterov", "adam", "svrg", "newton", "bfgs", "lbfgs", "cg"}
}

// MethodNamed returns the method of that name, or an error if it has no use for one of the settings.
// The batch size defaults to 1 for sgd and DefaultBatchSize for minibatch.
func MethodNamed(name string, s Steps) (Method, error) {
	switch name {
	case "batch":
		if s.BatchSize != 0 {
			return nil, errors.New("batch uses the full gradient and takes no batch size: minibatch does")
		}
		return s.gradientDescent(0), s.check()
	case "sgd":
		return s.gradientDescent(1), s.check()
	case "minibatch":
		return s.gradientDescent(DefaultBatchSize), s.check()
	case "momentum":
		return Momentum{Rate: s.Rate, Schedule: s.Schedule, BatchSize: s.BatchSize, NoShuffle: s.NoShuffle}, s.check()
	case "nesterov":
		return Nesterov{Rate: s.Rate, Schedule: s.Schedule, BatchSize: s.BatchSize, NoShuffle: s.NoShuffle}, s.check()
	case "adam":
		return Adam{Rate: s.Rate, Schedule: s.Schedule, BatchSize: s.BatchSize, NoShuffle: s.NoShuffle}, s.check()
	case "svrg":
		if s.Schedule.varies() {
			return nil, errors.New("svrg keeps its rate constant and takes no schedule: sgd does")
		}
		return SVRG{Rate: s.Rate, BatchSize: s.BatchSize, NoShuffle: s.NoShuffle}, s.check()
	}
	for _, m := range []Method{Newton{}, BFGS{}, LBFGS{}, CG{}} {
		if m.String() == name {
			return m, s.checkUnused(name)
		}
	}
	return nil, fmt.Errorf("unknown solver %q: choose from %s", name, strings.Join(MethodNames(), ", "))
}

func (s Steps) gradientDescent(batchSize int) Method {
	return GradientDescent{Rate: s.Rate, Schedule: s.Schedule, BatchSize: cmp.Or(s.BatchSize, batchSize), NoShuffle: s.NoShuffle}
}

func (s Steps) check() error {
	switch {
	case s.Rate < 0 || !finite(s.Rate):
		return fmt.Errorf("the rate is %g: give a positive number, or none to have it chosen", s.Rate)
	case s.BatchSize < 0:
		return fmt.Errorf("the batch size is %d: give a positive number", s.BatchSize)
	case s.Rate == 0 && s.Schedule.varies():
		return errors.New("a schedule needs a rate to start from: give one, or drop the schedule to have the steps chosen")
	}
	return nil
}

func (s Steps) checkUnused(name string) error {
	switch {
	case s.Rate != 0 || s.Schedule.varies():
		return fmt.Errorf("%s finds its own steps and takes no rate or schedule: batch does", name)
	case s.BatchSize != 0:
		return fmt.Errorf("%s uses the full gradient and takes no batch size: minibatch does", name)
	}
	return nil
}

// plan combines an update rule with the rate, the schedule and the batches. The rule serves unless the method
// is left to choose its own full-gradient steps, which are tuned's job.
func (s Steps) plan(o *objective, newRule func() rule, tuned func() stepper) (plan, error) {
	if err := s.check(); err != nil {
		return plan{}, err
	}
	if s.BatchSize == 0 && s.Rate == 0 {
		return plan{stepper: tuned(), limit: longLimit, wanders: true}, nil
	}
	r := newRule()
	p := plan{limit: shortLimit, wanders: true}
	var b *batches
	if s.BatchSize > 0 {
		if o.l1 != nil {
			return plan{}, errors.New("sampled gradients cannot hold a variable at zero under an L1 term: svrg and lbfgs can")
		}
		var err error
		if b, err = newBatches(o, s.BatchSize, s.NoShuffle); err != nil {
			return plan{}, err
		}
		p.limit, p.noisy = b.epochLimit(), true
	}
	if s.Rate == 0 {
		p.stepper = newAveraged(o, r, b)
		return p, nil
	}
	p.stepper = &textbook{o: o, rule: r, batches: b, rate: s.Rate, schedule: s.Schedule, limit: o.limit(p.limit)}
	p.patience = patience(r)
	return p, nil
}
