package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// productShapes reach every tile, and every way of cutting x into blocks.
func productShapes() []shape {
	shapes := append(widths(81, 1), shape{3, 4, 0}, shape{259, 3, 1}, shape{9, 1030, 1}, shape{7, 1030, 10}, shape{261, 520, 2})
	for _, k := range []int{2, 3, 4, 5, 6, 7, 16} {
		for _, p := range []int{1, 7, 8, 12, 19, 32, 37, 66} {
			shapes = append(shapes, shape{1 + (p+k)%13, p, k})
		}
	}
	return shapes
}

func TestAddScores(t *testing.T) {
	check(t, productShapes(), func(tr *trial, s shape) {
		out, x, beta := tr.matrix(s.k, s.n), tr.matrix(s.n, s.p), tr.matrix(s.k, s.p)
		AddScores(out.Matrix, x.Matrix, beta.Matrix)
		for k := range s.k {
			for i := range s.n {
				for j := range s.p {
					*out.at(k, i) += *x.at(i, j) * *beta.at(k, j)
				}
			}
		}
	})
}

func TestAddProduct(t *testing.T) {
	check(t, productShapes(), func(tr *trial, s shape) {
		sums, r, x := tr.matrix(s.k, s.p), tr.matrix(s.k, s.n), tr.matrix(s.n, s.p)
		AddProduct(sums.Matrix, r.Matrix, x.Matrix)
		for k := range s.k {
			for i := range s.n {
				for j := range s.p {
					*sums.at(k, j) += *r.at(k, i) * *x.at(i, j)
				}
			}
		}
	})
}

// A tile's scores must not depend on where it was cut from the rows.
func TestScoresIgnoreTheRowsPosition(t *testing.T) {
	x, beta := randomMatrix(11, 53), randomMatrix(3, 53)
	atEachLevel(t, func(t *testing.T) {
		together, apart := NewMatrix(3, 11), NewMatrix(3, 11)
		AddScores(together, x, beta)
		for i := range x.Rows {
			AddScores(apart.Slice(0, 3, i, i+1), x.Slice(i, i+1, 0, x.Cols), beta)
		}
		for i, want := range together.Data {
			if apart.Data[i] != want {
				t.Fatalf("score %d is %v alone and %v in a tile", i, apart.Data[i], want)
			}
		}
	})
}

func TestAddGram(t *testing.T) {
	shapes := append(widths(58, 0), shape{600, 3, 0}, shape{259, 22, 0}, shape{5, 202, 0}, shape{3, 240, 0},
		shape{2, 241, 0}, shape{2, 256, 0}, shape{1, 493, 0})
	check(t, shapes, func(tr *trial, s shape) {
		g, a := tr.padded(s.p, s.p), tr.padded(s.n, s.p)
		if s.p%2 == 0 {
			AddGram(g.Matrix, a.Matrix, Matrix{})
		} else {
			AddGram(g.Matrix, a.Matrix, tr.matrix(s.n, s.p).Matrix)
		}
		for j := range s.p {
			copy(g.want.Row(j)[:j], g.Row(j))
			for i := range s.n {
				for k := j; k < s.p; k++ {
					*g.at(j, k) += *a.at(i, j) * *a.at(i, k)
				}
			}
		}
	})
}

func TestAddGramPreciseStaysInBounds(t *testing.T) {
	check(t, widths(42, 0), func(tr *trial, s shape) {
		g, gLow := tr.matrix(s.p, s.p), tr.matrix(s.p, s.p)
		a, aLow, b, bLow := tr.matrix(s.n, s.p), tr.matrix(s.n, s.p), tr.matrix(s.n, s.p), tr.matrix(s.n, s.p)
		AddGramPrecise(g.Matrix, gLow.Matrix, a.Matrix, aLow.Matrix, b.Matrix, bLow.Matrix)
		for j := range s.p {
			for k := j; k < s.p; k++ {
				for i := range s.n {
					*g.at(j, k) += *gLow.at(j, k) + *a.at(i, j)*(*b.at(i, k)+*bLow.at(i, k)) + *aLow.at(i, j)**b.at(i, k)
					*gLow.at(j, k) = 0
				}
			}
		}
	})
}

func TestAddGramPreciseKeeps100Bits(t *testing.T) {
	const n, p = 512, 11
	random := rand.New(rand.NewPCG(3, 4))
	pair := func() (high, low Matrix) {
		high, low = NewMatrix(n, p), NewMatrix(n, p)
		for i := range high.Data {
			high.Data[i], low.Data[i] = 1+random.Float64(), (random.Float64()-0.5)*0x1p-52
		}
		return high, low
	}
	aHigh, aLow := pair()
	bHigh, bLow := pair()
	entry := func(high, low Matrix, i, j int) *big.Float { return add(exact(high.Row(i)[j]), exact(low.Row(i)[j])) }
	atEachLevel(t, func(t *testing.T) {
		gHigh, gLow := NewMatrix(p, p), NewMatrix(p, p)
		for range 2 {
			AddGramPrecise(gHigh, gLow, aHigh, aLow, bHigh, bLow)
		}
		for j := range p {
			for k := j; k < p; k++ {
				want := exact(0)
				for i := range n {
					want = add(want, mul(entry(aHigh, aLow, i, j), entry(bHigh, bLow, i, k)))
				}
				if relative, _ := sub(quo(entry(gHigh, gLow, j, k), add(want, want)), exact(1)).Float64(); math.Abs(relative) > 0x1p-100 {
					t.Errorf("g[%d][%d] is off by %g", j, k, relative)
				}
			}
		}
	})
}

// randomMatrix returns a dense matrix of normal deviates.
func randomMatrix(rows, cols int) Matrix {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	m := Matrix{make([]float64, rows*cols), rows, cols, cols}
	for i := range m.Data {
		m.Data[i] = random.NormFloat64()
	}
	return m
}
