package record

import (
	"fmt"

	"github.com/descent/descent/optimize"
)

// The verdicts that are not the name of a stop.
const (
	Converged   = "converged"
	TooSlow     = "too slow"
	Oscillating = "oscillating"
)

const (
	// RaceIterations is the default limit on each run of a race.
	RaceIterations = 1000
	// MostRuns is as many as a picture can tell apart.
	MostRuns = 24
)

// CheckRace refuses a race of too many runs.
func CheckRace(runs int) error {
	if runs > MostRuns {
		return fmt.Errorf("%d runs are too many to compare, since the most is %d: give fewer solvers or rates", runs, MostRuns)
	}
	return nil
}

// TakesRate reports whether the solver of that name can be given a learning rate.
func TakesRate(solver string) bool {
	_, err := optimize.MethodNamed(solver, optimize.Steps{Rate: 1})
	return err == nil
}

// RunName is what tables and legends call a run. A rate of 0 is none.
func RunName(solver string, rate float64) string {
	if rate == 0 {
		return solver
	}
	return fmt.Sprintf("%s, rate %v", solver, rate)
}

// Verdict sums up the recorded run. Only a fixed rate is blamed for going to and fro, since the methods that choose
// their steps do that on purpose.
func (r *Recorder) Verdict(converged bool, stop optimize.Stop, rate float64) string {
	switch {
	case converged:
		return Converged
	case stop != optimize.IterationLimit && stop != optimize.Timeout:
		return stop.String()
	case rate > 0 && r.oscillating():
		return Oscillating
	}
	return TooSlow
}
