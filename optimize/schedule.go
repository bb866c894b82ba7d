package optimize

import (
	"fmt"
	"math"
)

// A Schedule gives the factor on the rate in an iteration, counted from 0, of a run that is limited to limit
// iterations. Nil is Constant.
type Schedule func(iteration, limit int) float64

// Constant keeps the rate as it is.
func Constant(_, _ int) float64 { return 1 }

// Inverse is 1/(1+iteration).
func Inverse(iteration, _ int) float64 { return 1 / float64(1+iteration) }

// InverseSqrt is 1/√(1+iteration).
func InverseSqrt(iteration, _ int) float64 { return 1 / math.Sqrt(float64(1+iteration)) }

// Exponential falls by a constant factor, to a thousandth at the limit.
func Exponential(iteration, limit int) float64 {
	return math.Pow(1e-3, float64(iteration)/float64(limit))
}

// Cosine falls along half a cosine wave, to zero at the limit.
func Cosine(iteration, limit int) float64 {
	return (1 + math.Cos(math.Pi*min(1, float64(iteration)/float64(limit)))) / 2
}

// ScheduleNamed returns the schedule constant (also for ""), inverse, inverse-sqrt, exponential or cosine.
func ScheduleNamed(name string) (Schedule, error) {
	switch name {
	case "", "constant":
		return Constant, nil
	case "inverse":
		return Inverse, nil
	case "inverse-sqrt":
		return InverseSqrt, nil
	case "exponential":
		return Exponential, nil
	case "cosine":
		return Cosine, nil
	}
	return nil, fmt.Errorf("unknown schedule %q: choose from constant, inverse, inverse-sqrt, exponential, cosine", name)
}

// varies tells a schedule that does something from Constant, since functions cannot be compared.
func (s Schedule) varies() bool { return s != nil && s(shortLimit-1, shortLimit) != 1 }
