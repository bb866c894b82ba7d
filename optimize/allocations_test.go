//go:build !race

// The race detector makes sync.Pool drop items at random, so under it the allocations of fmt cannot be counted.

package optimize

import "testing"

func TestIterationsAllocateNothing(t *testing.T) {
	r := newRegression("logistic", 20, 4, 1e4)
	dense := r.problem()
	dense.Hessian = r.hessian
	for i, m := range append(fullGradient, GradientDescent{BatchSize: 4}, Adam{Rate: 0.01, BatchSize: 4}, SVRG{}, Newton{}) {
		p := r.problem()
		if i > len(fullGradient) {
			p = dense
		}
		allocations := func(iterations int) float64 {
			return testing.AllocsPerRun(10, func() { minimize(t, p, r.start(), Options{Method: m, MaxIter: iterations, Tol: -1}) })
		}
		if few, many := allocations(1), allocations(4); many > few {
			t.Errorf("%s: %v allocations in 1 iteration, %v in 4", m, few, many)
		}
	}
}
