package descent

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/optimize"
)

// An optionError is [ErrOptions] with a message of its own.
type optionError struct{ error }

func (optionError) Is(target error) bool { return target == ErrOptions }

func (e optionError) Unwrap() error { return e.error }

var missingPolicies = map[Missing]design.Policy{"": design.Drop, MissingDrop: design.Drop, MissingError: design.Refuse, MissingMean: design.Substitute}

var targetKinds = map[Family]design.TargetKind{
	Gaussian: design.Numbers, Huber: design.Numbers, Poisson: design.Counts, Binomial: design.TwoClasses, Multinomial: design.Classes,
}

// Check reports, as an [ErrOptions], what [Fit] would refuse before reading any data.
func (o *Options) Check() error {
	_, err := o.settings()
	return err
}

func (o *Options) checkValues() error {
	for _, option := range []struct {
		flag  string
		value float64
	}{
		{"l1", o.L1}, {"l2", o.L2}, {"rate", o.Rate}, {"tol", math.Abs(o.Tol)}, {"tol-loss", o.TolLoss}, {"tol-step", o.TolStep},
		{"batch-size", float64(o.BatchSize)}, {"timeout", o.Timeout.Seconds()}, {"threads", float64(o.Threads)}, {"memory", float64(o.Memory)},
	} {
		if !(option.value >= 0) || math.IsInf(option.value, 0) {
			return fmt.Errorf("--%s is %v, but must be a finite number of 0 or more", option.flag, option.value)
		}
	}
	_, knownPolicy := missingPolicies[o.Missing]
	switch {
	case !knownPolicy:
		return fmt.Errorf("--missing is %q: choose from drop, error and mean", o.Missing)
	case o.CV < 0 || o.CV == 1:
		return fmt.Errorf("--cv is %d, but cross-validation needs 2 folds or more", o.CV)
	case o.Holdout != 0 && !(o.Holdout >= 1e-9 && o.Holdout < 1):
		return fmt.Errorf("--holdout is %v, but must be a share between 0 and 1, such as 0.2", o.Holdout)
	case !(o.Confidence >= 0 && o.Confidence < 1):
		return fmt.Errorf("--confidence is %v, but must be between 0 and 1, such as 0.95", o.Confidence)
	case o.Formula != "" && o.Features != nil:
		return errors.New("--formula and --features both choose the features: give one of them")
	case o.AutoL1 && o.L1 > 0 || o.AutoL2 && o.L2 > 0:
		return errors.New("a penalty cannot be both given and auto")
	case o.RandomInit && o.Init != nil:
		return errors.New("--init cannot be both given and random")
	}
	return nil
}

// settings leaves the family nil if the data is to decide it.
func (o *Options) settings() (*solve.Settings, error) {
	s := &solve.Settings{
		L1: o.L1, L2: o.L2, AutoL1: o.AutoL1, AutoL2: o.AutoL2, Raw: o.NoStandardize, RobustSE: o.RobustSE,
		Solver: string(cmp.Or(o.Solver, Auto)), Steps: optimize.Steps{Rate: o.Rate, BatchSize: o.BatchSize, NoShuffle: o.NoShuffle},
		Init: o.Init, RandomInit: o.RandomInit, Seed: o.Seed,
		MaxIter: o.MaxIter, Tol: o.Tol, TolLoss: o.TolLoss, TolStep: o.TolStep,
		Threads: o.threads(), Memory: o.memory(),
	}
	if o.Timeout > 0 {
		s.Deadline = time.Now().Add(o.Timeout)
	}
	err := o.checkValues()
	if err == nil {
		s.Steps.Schedule, err = o.schedule()
	}
	if err == nil && o.Family != "" {
		s.Family, err = loss.Named(string(o.Family))
	}
	if err == nil {
		err = s.Check()
	}
	if err != nil {
		return nil, optionError{err}
	}
	return s, nil
}

// schedule is nil for a constant rate.
func (o *Options) schedule() (optimize.Schedule, error) {
	if o.Schedule == "" || o.Schedule == "constant" {
		return nil, nil
	}
	return optimize.ScheduleNamed(o.Schedule)
}

func (o *Options) spec() design.Spec {
	return design.Spec{
		Target: o.Target, Formula: o.Formula, Weights: o.Weights, Offset: o.Offset,
		Features: o.Features, Drop: o.Drop, Categorical: o.Categorical, NoIntercept: o.NoIntercept,
		TargetKind: targetKinds[o.Family], Missing: missingPolicies[o.Missing],
	}
}

func (o *Options) folds() int {
	const defaultFolds = 5
	if o.AutoL1 || o.AutoL2 {
		return cmp.Or(o.CV, defaultFolds)
	}
	return o.CV
}
