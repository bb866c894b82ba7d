package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestVectorKernels(t *testing.T) {
	check(t, widths(100, 0), func(tr *trial, s shape) {
		x, z, a := tr.input(s.p), tr.input(s.p), tr.input(1)[0]
		product, wantProduct := tr.vector(s.p)
		y, wantY := tr.vector(s.p)
		var sum, dot, newDot float64
		for i := range x {
			wantProduct[i] = x[i] * z[i]
			wantY[i] += a*z[i] + a*x[i]
			sum, dot, newDot = sum+x[i], dot+x[i]*z[i], newDot+wantY[i]*z[i]
		}
		Mul(product, x, z)
		Axpy(y, a, z)
		tr.result(AxpyDot(y, a, x, z), newDot)
		tr.result(Sum(x), sum)
		tr.result(Dot(x, z), dot)
	})
}

func TestAxpyDotOverflowsToInfinity(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		y := slices.Repeat([]float64{1}, 11)
		if got := AxpyDot(y, math.Inf(1), slices.Clone(y), y); !math.IsInf(got, 1) {
			t.Errorf("got %v", got)
		}
	})
}
