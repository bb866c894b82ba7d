package linalg

import (
	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/kernel"
)

// CholeskyPrecise replaces the upper triangle of a by its root, in double-double. It offers each column's squared
// pivot to keep, at a time when the rows above are final, and passes over the column unless it is kept.
func CholeskyPrecise(a dd.Matrix, keep func(column int, pivot dd.Float) bool) {
	n := a.High.Rows
	negated := dd.NewMatrix(panel, n)
	for first := 0; first < n; first += panel {
		last := min(first+panel, n)
		for i := first; i < last; i++ {
			var factor dd.Float
			if pivot := a.At(i, i); keep(i, pivot) && pivot.High > 0 {
				factor = dd.Of(1).Div(pivot.Sqrt())
			}
			for j := i; j < n; j++ {
				a.Set(i, j, a.At(i, j).Mul(factor))
				negated.Set(i-first, j, dd.Float{}.Sub(a.At(i, j)))
			}
			for k := i + 1; k < last; k++ {
				for j := k; j < n; j++ {
					a.Set(k, j, a.At(k, j).Sub(a.At(i, k).Mul(a.At(i, j))))
				}
			}
		}
		if last < n {
			kernel.AddGramPrecise(
				a.High.Slice(last, n, last, n), a.Low.Slice(last, n, last, n),
				a.High.Slice(first, last, last, n), a.Low.Slice(first, last, last, n),
				negated.High.Slice(0, panel, last, n), negated.Low.Slice(0, panel, last, n))
		}
	}
}

// BackPrecise replaces x by U⁻¹x, for the leading part of the root that is as long as x.
func BackPrecise(u dd.Matrix, x []dd.Float) {
	for i := len(x) - 1; i >= 0; i-- {
		if u.At(i, i).High == 0 {
			x[i] = dd.Float{}
			continue
		}
		for j := i + 1; j < len(x); j++ {
			x[i] = x[i].Sub(u.At(i, j).Mul(x[j]))
		}
		x[i] = x[i].Div(u.At(i, i))
	}
}

// Regress returns the coefficients of a column on those before it, given that their rows of the root are final.
func Regress(u dd.Matrix, column int) []dd.Float {
	x := make([]dd.Float, column)
	for i := range x {
		x[i] = u.At(i, column)
	}
	BackPrecise(u, x)
	return x
}
