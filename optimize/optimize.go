// Package optimize minimises and maximises functions of many variables, by gradient descent and its relatives.
//
// One driver owns cancellation, limits, stopping and observation; a [Method] only takes steps. No method needs
// tuning, and a run that has not reached an optimum says so in its [Stop].
package optimize

import (
	"context"
	"errors"
	"time"
)

// Options steer a run. The zero value works.
type Options struct {
	// Method defaults to the most dependable one for what the Problem offers: Newton with a Hessian or a
	// NewtonStep, else BFGS up to 100 variables, else LBFGS. If that falls short, the next of them begins
	// again from the start, and the Result is the best of all, with the work of all.
	Method Method
	// MaxIter limits the iterations, which are epochs for a stochastic method. Zero is the method's own
	// default, and a negative number is no limit.
	MaxIter int
	// Timeout limits the time. Zero is no limit.
	Timeout time.Duration

	// Tol ends the run once the scaled gradient is this small. The scaled gradient is the largest
	// |gradient[i]|·max(|x[i]|, 1), divided by its value at the start if that is below 1. Zero means 1e-8, or
	// 1e-3 for a noisy method. A negative number turns the test off.
	Tol float64
	// TolLoss ends the run once an iteration changes the value by at most this share of it. Zero is off.
	TolLoss float64
	// TolStep ends the run once a step is at most this long. Zero is off.
	TolStep float64
	// Measure replaces the scaled gradient by the caller's own distance from optimality, which is compared with
	// Tol as it is. It is called once for each iteration, before the Observer, with the gradient that
	// [Iteration] describes. A run with a Measure makes no check for saddles.
	Measure func(x, grad []float64) (float64, error)
	// MeasureName is what the Result's message calls the Measure.
	MeasureName string

	// Seed fixes the shuffles of the stochastic methods and the starts of MultiStart.
	Seed uint64
	// Observer sees the start and each later iteration. An error ends the run.
	Observer func(Iteration) error
}

// An Iteration is what an observer sees. Its slices must not be changed or kept.
type Iteration struct {
	Index int // 0 is the start
	X     []float64
	Value float64
	// Gradient is projected on the bounds; with an L1 term it is the subgradient of least norm.
	Gradient     []float64
	GradientNorm float64 // Euclidean
	Rate         float64 // the learning rate, or the multiple of the search direction that was taken
	Step         float64 // the distance from the previous X
	Evaluations  int
}

// A Result is where a run ended, and why.
type Result struct {
	// X is the point that converged, or else the best one seen. A method with a Rate that reaches a limit
	// reports its last point.
	X []float64
	// Value is the value at X, with the L1 term. It is NaN only if the first evaluation was interrupted.
	Value        float64
	GradientNorm float64
	Iterations   int
	Evaluations  int // calls of Func or Value
	Stop         Stop
	Message      string // the reason, with the measured value beside its threshold
	Method       string
}

// A Stop is the reason that a run ended.
type Stop string

// The first four reasons count as convergence.
const (
	Gradient       Stop = "gradient"    // Tol was met
	LossChange     Stop = "loss"        // TolLoss was met
	StepSize       Stop = "step"        // TolStep was met
	Rounding       Stop = "rounding"    // what is left to gain is lost in rounding
	IterationLimit Stop = "max-iter"    // MaxIter was reached
	Timeout        Stop = "timeout"     // Options.Timeout or the context's deadline passed
	Canceled       Stop = "interrupted" // the context was canceled
	Diverged       Stop = "diverged"    // the given Rate made the value grow, or cease to be finite
	Unbounded      Stop = "unbounded"   // the value improves without end, if only towards a limit
	Stalled        Stop = "stalled"     // no step helps, yet this is no optimum
)

func (s Stop) String() string { return string(s) }

// Converged reports whether the run met a tolerance or reached rounding level.
func (s Stop) Converged() bool {
	return s == Gradient || s == LossChange || s == StepSize || s == Rounding
}

// ErrStart is the error for a start at which the function cannot be used.
var ErrStart = errors.New("the function or its gradient is not finite at the start: start from another point")

// Minimize looks for a local minimum of p from start, which it first moves inside the bounds.
//
// The error is for misuse, [ErrStart], or an error from one of the caller's
// functions. Every other ending, cancellation included, is a Result: check its Stop.
func Minimize(ctx context.Context, p Problem, start []float64, o Options) (*Result, error) {
	return solve(ctx, p, start, o, 1)
}

// Maximize is [Minimize] by ascent. Values and gradients keep the caller's sign. The L1 term stays a penalty,
// so it is subtracted, and NewtonStep maximises a concave model.
func Maximize(ctx context.Context, p Problem, start []float64, o Options) (*Result, error) {
	return solve(ctx, p, start, o, -1)
}
