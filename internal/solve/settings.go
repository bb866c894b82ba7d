// Package solve holds what is special to linear models: scaling, rank, direct least squares, coordinate descent,
// the choice behind the solver "auto", separation, cross-validation and inference.
//
// [Prepare] summarises the data into a [Problem], which [Problem.Solve] can then solve any number of times.
// Everything in between works in the standard coordinates of a space, where each column has mean 0 and size 1.
package solve

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// The solvers that are not methods of package optimize.
const (
	Auto = "auto"
	OLS  = "ols"
)

// DefaultTol is the gradient, in standard coordinates and as a share of the typical row's, at which a fit has
// converged. It leaves about nine digits in the coefficients of ordinary data, and is far above rounding noise.
const DefaultTol = 1e-10

// DefaultNoisyTol is the estimated share by which a noisy solver's objective may exceed the optimum.
// It is well within the 1e-4 that they promise.
const DefaultNoisyTol = 2e-5

// Solvers lists every solver.
func Solvers() []string { return append([]string{Auto, OLS}, optimize.MethodNames()...) }

// Settings say what to minimise, and how.
type Settings struct {
	Family loss.Family
	L1, L2 float64
	// AutoL1 and AutoL2 have cross-validation choose that penalty.
	AutoL1, AutoL2 bool
	// Raw makes the steps and the penalty act on the features as they are.
	Raw bool
	// RobustSE asks for the sandwich estimate HC1 in place of classical standard errors.
	RobustSE bool

	Solver string
	Steps  optimize.Steps
	// Init is where to start, in the user's units and the order of the coefficients. One zero stands for all.
	Init       []float64
	RandomInit bool
	Seed       uint64

	// The limits and tolerances are those of [optimize.Options].
	MaxIter               int
	Tol, TolLoss, TolStep float64
	Deadline              time.Time
	Observer              func(Iteration) error

	Threads int
	Memory  int64
	// FewPasses says that every pass is costly, whatever its job.
	FewPasses bool
	// Revisits says that other solvers will follow on the same data, which should therefore be kept.
	Revisits bool

	probing bool
}

// An Iteration is the state of a solver, in the user's units. Its slices are reused.
type Iteration struct {
	Index                    int
	Loss, Objective          float64
	GradientNorm, Rate, Step float64
	Coefficients, Gradient   []float64
}

func (s *Settings) hasL1() bool { return s.L1 > 0 || s.AutoL1 }

// Penalised reports whether the objective has a penalty.
func (s *Settings) Penalised() bool { return s.hasL1() || s.L2 > 0 || s.AutoL2 }

// Named is the solver that the settings call for. Asking for a rate or a batch size asks for gradient descent.
func (s *Settings) Named() string {
	switch {
	case s.Solver != Auto:
		return s.Solver
	case s.Steps.BatchSize > 0:
		return "minibatch"
	case s.Steps.Rate > 0 || s.Steps.Schedule != nil:
		return "batch"
	}
	return Auto
}

// Stochastic reports whether the solver steps on some rows at a time.
func (s *Settings) Stochastic() bool {
	return s.Steps.BatchSize > 0 || slices.Contains([]string{"sgd", "minibatch", "svrg"}, s.Named())
}

// Noisy reports whether the solver only comes near the optimum.
func (s *Settings) Noisy() bool {
	return s.Named() == "adam" || s.Stochastic() && s.Named() != "svrg"
}

// lenient reports whether the user has asked for less than the optimum.
func (s *Settings) lenient() bool {
	return s.TolLoss > 0 || s.TolStep > 0 || s.Tol > DefaultTol
}

// quick is the same objective, with the solver left to be chosen.
func (s *Settings) quick() Settings {
	return Settings{
		Family: s.Family, L1: s.L1, L2: s.L2, AutoL1: s.AutoL1, AutoL2: s.AutoL2, Raw: s.Raw, Solver: Auto,
		Deadline: s.Deadline, Memory: s.Memory, FewPasses: s.FewPasses,
	}
}

// probe returns the settings of a fit that only serves to judge another.
func (s *Settings) probe(solver string) *Settings {
	probe := s.quick()
	probe.Solver, probe.probing = solver, true
	return &probe
}

// Check refuses the combinations that cannot work, naming one that can. The family may still be unknown.
func (s *Settings) Check() error {
	name := s.Named()
	switch {
	case !slices.Contains(Solvers(), name):
		return fmt.Errorf("unknown solver %q: choose from %s", name, strings.Join(Solvers(), ", "))
	case s.AutoL1 && s.AutoL2:
		return errors.New("only one of --l1 and --l2 can be auto: give the other a value")
	case s.hasL1() && (s.Noisy() || slices.Contains([]string{OLS, "bfgs", "cg"}, name)):
		return fmt.Errorf("solver %s cannot reach the exact zeros of --l1: use auto, newton, lbfgs, batch, nesterov or svrg", name)
	case s.FewPasses && s.Stochastic():
		return fmt.Errorf("solver %s steps row by row, and on a cluster each step would be a job: use auto, newton, lbfgs or batch", name)
	case name == OLS && s.Family != nil && s.Family != (loss.Gaussian{}):
		return fmt.Errorf("solver ols is for least squares, not the %s family: use auto or newton", s.Family.Name())
	case name == OLS && (s.Steps.Rate > 0 || s.Steps.Schedule != nil || s.Steps.BatchSize > 0 || s.Init != nil || s.RandomInit):
		return errors.New("solver ols takes no steps, so it has no start, rate, schedule or batch size: use batch, sgd or minibatch")
	case name == Auto || name == OLS:
		return nil
	}
	_, err := optimize.MethodNamed(name, s.Steps)
	return err
}

// The most coefficients for which a matrix of all pairs is formed.
const (
	// maxMatrix is where factoring takes about a second. Without a penalty, rank and standard errors need it.
	maxMatrix = 4096
	// maxOptionalMatrix is where forming the matrix costs about as much as the passes that it saves.
	maxOptionalMatrix = 1024
	// maxDirect is for those who ask for the direct solver.
	maxDirect = 16384
)

// wantsGram reports whether the summary of a design with so many slots should hold all their products.
func (s *Settings) wantsGram(slots int) bool {
	switch {
	case s.Solver == OLS:
		return slots <= maxDirect
	case !s.Penalised() || s.Family == (loss.Gaussian{}) && (s.hasL1() || s.AutoL2):
		return slots <= maxMatrix
	}
	return slots <= maxOptionalMatrix
}
