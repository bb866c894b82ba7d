package linalg

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/kernel"
)

// gramOfIntegers is exact in float64. If repeat is set, the last column is the first minus twice the second.
func gramOfIntegers(n int, repeat bool) *mat.Dense {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	x := mat.NewDense(3*n, n, nil)
	x.Apply(func(int, int, float64) float64 { return float64(random.IntN(19) - 9) }, x)
	for i := 0; repeat && i < 3*n; i++ {
		x.Set(i, n-1, x.At(i, 0)-2*x.At(i, 1))
	}
	var gram mat.Dense
	gram.Mul(x.T(), x)
	return &gram
}

func view(m *mat.Dense) kernel.Matrix {
	raw := m.RawMatrix()
	return kernel.Matrix{Data: raw.Data, Rows: raw.Rows, Cols: raw.Cols, Stride: raw.Stride}
}

func TestAgreesWithGonum(t *testing.T) {
	for _, n := range []int{1, 5, 33, 300} {
		a := gramOfIntegers(n, false)
		var want mat.Dense
		if err := want.Inverse(a); err != nil {
			t.Fatal(err)
		}
		u := Cholesky(view(a), n, nil, 1e-12)
		inverse := u.Inverse()
		for i := range n {
			column := make([]float64, n)
			column[i] = 1
			u.Solve(column)
			diagonal := floats.Dot(inverse.Row(i), inverse.Row(i))
			if !floats.EqualApprox(column, want.RawRowView(i), 1e-13) || math.Abs(diagonal/want.At(i, i)-1) > 1e-12 {
				t.Fatalf("size %d: row %d is wrong", n, i)
			}
		}
	}
}

func TestRepeatedColumnIsPassedOver(t *testing.T) {
	const n = 75
	a := gramOfIntegers(n, true)
	if u := Cholesky(view(a), n, nil, 1e-12); u.Skipped != 1 || u.Row(n - 1)[n-1] != 0 {
		t.Errorf("skipped %d columns, want only the last", u.Skipped)
	}
	precise := dd.NewMatrix(n, n)
	for i := range n {
		copy(precise.High.Row(i), a.RawRowView(i))
	}
	CholeskyPrecise(precise, func(column int, pivot dd.Float) bool {
		if tiny := math.Abs(pivot.High) < 1e-24; tiny != (column == n-1) {
			t.Errorf("column %d has the pivot %g", column, pivot.High)
		}
		return column < n-1
	})
	want := append([]float64{1, -2}, make([]float64, n-3)...)
	for i, got := range Regress(precise, n-1) {
		if miss := got.Sub(dd.Of(want[i])).High; math.Abs(miss) > 1e-27 {
			t.Errorf("coefficient %d is off by %g", i, miss)
		}
	}
}
