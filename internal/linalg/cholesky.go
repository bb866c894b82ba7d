// Package linalg factors the matrices of a fit. Its Cholesky factorisations take the columns in their given order
// and pass over those that repeat earlier ones, which is how a fit decides its rank; LAPACK's do neither.
package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
)

// panel is the number of rows that are finished together, so that most of the work is a matrix product.
const panel = 32

// A Root is the upper triangular U of A = UᵀU. The row of a column that was passed over is zero.
type Root struct {
	kernel.Matrix
	// Skipped counts those columns.
	Skipped int
}

// Cholesky factors the leading n×n part of a symmetric matrix plus a diagonal, which may be nil.
// It passes over a column when no more than the share floor of its diagonal entry is new.
func Cholesky(a kernel.Matrix, n int, diagonal []float64, floor float64) Root {
	u := Root{Matrix: kernel.NewMatrix(n, n)}
	floors := make([]float64, n)
	for i := range n {
		copy(u.Row(i)[i:], a.Row(i)[i:n])
		if diagonal != nil {
			u.Row(i)[i] += diagonal[i]
		}
		floors[i] = floor * u.Row(i)[i]
	}
	above := kernel.NewMatrix(min(panel, n), n)
	for first := 0; first < n; first += panel {
		last := min(first+panel, n)
		for k := range first {
			for i, x := range u.Row(k)[first:last] {
				above.Data[i*above.Stride+k] = -x
			}
		}
		kernel.AddProduct(u.Slice(first, last, first, n), above.Slice(0, last-first, 0, first), u.Slice(0, first, first, n))
		for i := first; i < last; i++ {
			u.finishRow(first, i, floors[i])
		}
	}
	return u
}

func (u *Root) finishRow(first, i int, floor float64) {
	clear(u.Row(i)[first:i])
	row := u.Row(i)[i:]
	for k := first; k < i; k++ {
		kernel.Axpy(row, -u.Row(k)[i], u.Row(k)[i:])
	}
	if !(row[0] > max(floor, 0)) {
		clear(row)
		u.Skipped++
		return
	}
	floats.Scale(1/math.Sqrt(row[0]), row)
}

func divide(x, pivot float64) float64 {
	if pivot == 0 {
		return 0
	}
	return x / pivot
}

// Forward replaces x by U⁻ᵀx.
func (u Root) Forward(x []float64) {
	for i := range x {
		x[i] = divide(x[i], u.Row(i)[i])
		kernel.Axpy(x[i+1:], -x[i], u.Row(i)[i+1:])
	}
}

// Back replaces x by U⁻¹x.
func (u Root) Back(x []float64) {
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = divide(x[i]-kernel.Dot(u.Row(i)[i+1:], x[i+1:]), u.Row(i)[i])
	}
}

// Solve replaces x by A⁻¹x, with zeros for the columns that were passed over.
func (u Root) Solve(x []float64) {
	u.Forward(x)
	u.Back(x)
}

// Inverse returns U⁻¹, whose rows' squared lengths are the diagonal of A⁻¹.
func (u Root) Inverse() kernel.Matrix {
	n := u.Rows
	inverse := kernel.NewMatrix(n, n)
	for last := n; last > 0; last -= panel {
		first := max(last-panel, 0)
		// Strips of columns leave out most of the zeros below the diagonal.
		for from := last; from < n; from += 8 * panel {
			to := min(from+8*panel, n)
			kernel.AddProduct(inverse.Slice(first, last, from, to), u.Slice(first, last, last, to), inverse.Slice(last, to, from, to))
		}
		for i := last - 1; i >= first; i-- {
			row := inverse.Row(i)
			for k := i + 1; k < last; k++ {
				kernel.Axpy(row[k:], u.Row(i)[k], inverse.Row(k)[k:])
			}
			row[i] = -1
			floats.Scale(divide(-1, u.Row(i)[i]), row[i:])
		}
	}
	return inverse
}
