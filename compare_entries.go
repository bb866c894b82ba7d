package descent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/optimize"
)

// sweep is the rates of AutoRates, as shares of the largest stable one.
var sweep = []float64{0.001, 0.01, 0.1, 0.5, 0.95, 1.1}

// A racer works out which runs a race calls for, and makes them.
type racer struct {
	*prepared
	Race
	options *Options
	// settings are what all runs share. The steps are only for the solvers that take them.
	settings *solve.Settings
	steps    optimize.Steps
	// scalings says of each whether it is raw.
	scalings []bool
	// optional has solvers that do not suit left out, and not refused.
	optional bool
}

// An entry is a run that is yet to be made.
type entry struct {
	solve.Settings
	name string
}

func newRacer(o *Options, race Race) (r *racer, err error) {
	r = &racer{Race: race, options: o, scalings: []bool{o.NoStandardize}}
	if r.BothScalings {
		r.scalings = []bool{false, true}
	}
	if o.Rate != 0 {
		r.Rates = append([]float64{o.Rate}, r.Rates...)
	}
	if r.AutoRates && len(r.Rates) > 0 {
		return nil, optionError{errors.New("--rates cannot be both given and auto")}
	}
	if i := slices.IndexFunc(r.Rates, func(rate float64) bool { return !(rate > 0) || math.IsInf(rate, 0) }); i >= 0 {
		return nil, optionError{fmt.Errorf("--rates has %v, but a rate must be a positive number", r.Rates[i])}
	}
	shared := *o
	shared.Solver, shared.Rate, shared.Schedule, shared.BatchSize, shared.Timeout = Auto, 0, "", 0, 0
	if r.settings, err = shared.settings(); err != nil {
		return nil, err
	}
	r.settings.Revisits, r.settings.MaxIter = true, cmp.Or(o.MaxIter, record.RaceIterations)
	if r.racesRates() && o.Init == nil {
		r.settings.Init = []float64{0} // the textbook's start, also for the solvers that take no rate
	}
	r.steps = optimize.Steps{BatchSize: o.BatchSize, NoShuffle: o.NoShuffle}
	if r.steps.Schedule, err = o.schedule(); r.steps.Schedule != nil && !r.racesRates() {
		err = errors.New("--schedule scales a rate: give --rates too")
	}
	if err = cmp.Or(err, o.checkValues(), r.chooseSolvers()); err != nil {
		return nil, optionError{err}
	}
	return r, nil
}

func (r *racer) racesRates() bool { return r.AutoRates || len(r.Rates) > 0 }

func (r *racer) chooseSolvers() error {
	switch o := r.options; {
	case o.Solver != "" && o.Solver != Auto:
		r.Solvers = append([]Solver{o.Solver}, r.Solvers...)
	case len(r.Solvers) > 0:
	case !r.racesRates() && !r.BothScalings:
		r.Solvers, r.optional = []Solver{Batch, SGD, MiniBatch, Adam, LBFGS, Newton, OLS}, true
	case o.BatchSize > 0:
		r.Solvers = []Solver{MiniBatch}
	default:
		r.Solvers = []Solver{Batch}
	}
	rates := max(len(r.Rates), 1)
	if r.AutoRates {
		rates = len(sweep)
	}
	for _, solver := range r.Solvers {
		if s := r.solverSettings(*r.settings, solver); !r.optional && s.Check() != nil {
			return s.Check()
		}
	}
	return record.CheckRace(len(r.Solvers) * rates * len(r.scalings))
}

// solverSettings gives the batch size only to a solver whose name does not settle it.
func (r *racer) solverSettings(s solve.Settings, solver Solver) solve.Settings {
	s.Solver, s.Steps = string(solver), optimize.Steps{}
	if slices.Contains([]Solver{MiniBatch, Momentum, Nesterov, Adam, SVRG}, solver) {
		s.Steps.BatchSize = r.steps.BatchSize
	}
	s.Steps.NoShuffle = r.steps.NoShuffle && s.Stochastic()
	return s
}

// entries lists the runs under one scaling, and the advice that is to follow from them.
func (r *racer) entries(ctx context.Context, shared solve.Settings) (entries []entry, advice []RateAdvice, err error) {
	for _, solver := range r.Solvers {
		s := r.solverSettings(shared, solver)
		if err := r.problem.Suits(&s); err != nil && r.optional {
			continue
		} else if err != nil {
			return nil, nil, optionError{err}
		}
		rates := []float64{0}
		if record.TakesRate(s.Solver) && (r.racesRates() || solver == Batch) {
			stable, err := r.problem.StableRate(ctx, &s)
			if err != nil {
				return nil, nil, err
			}
			if r.racesRates() {
				rates, s.Steps.Schedule = r.rates(stable), r.steps.Schedule
			}
			if solver == Adam { // whose steps are about the rate, whatever the curvature
				stable = math.NaN()
			}
			advice = append(advice, RateAdvice{Solver: solver, Standardized: !s.Raw, Stable: stable})
		}
		for _, s.Steps.Rate = range rates {
			if err := s.Check(); err != nil {
				return nil, nil, optionError{err}
			}
			entries = append(entries, entry{s, r.name(&s)})
		}
	}
	return entries, advice, nil
}

func (r *racer) rates(stable float64) []float64 {
	if !r.AutoRates {
		return r.Rates
	}
	rates := make([]float64, len(sweep))
	for i, share := range sweep {
		rates[i] = roughly(share * stable)
	}
	return rates
}

func (r *racer) name(s *solve.Settings) string {
	name := record.RunName(s.Solver, s.Steps.Rate)
	switch {
	case !r.BothScalings:
		return name
	case s.Raw:
		return name + ", raw"
	}
	return name + ", standardised"
}

// roughly rounds to two digits, which a person can type.
func roughly(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64) // it reads all that it writes
	return x
}
