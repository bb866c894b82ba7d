package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

// inRAM is 200 MB of synthetic numbers, far more than the caches hold.
var inRAM = sync.OnceValue(func() []float64 { return randomMatrix(25_000_000, 1).Data })

func tall(cols int) Matrix { return Matrix{inRAM(), len(inRAM()) / cols, cols, cols} }

// tileRows keeps a tile near 24 KB, as a pass does.
func tileRows(cols int) int { return min(max(3072/cols&^7, 32), 512) }

// measure times f at each level, and reports useful work (not what padding adds) per second.
func measure(b *testing.B, name string, flops, floats int, f func()) {
	b.Run(name, func(b *testing.B) {
		atEachLevel(b, func(b *testing.B) {
			for b.Loop() {
				f()
			}
			perNanosecond := float64(b.N) / float64(b.Elapsed().Nanoseconds())
			if flops > 0 {
				b.ReportMetric(float64(flops)*perNanosecond, "GFLOP/s")
			}
			if floats > 0 {
				b.ReportMetric(float64(floats*floatBytes)*perNanosecond, "GB/s")
			}
		})
	})
}

// measurePass times one pass over x, a tile at a time.
func measurePass(b *testing.B, name string, flopsPerRow int, x Matrix, f func(tile, next Matrix)) {
	height := tileRows(x.Cols)
	rows := (x.Rows/height - 1) * height
	measure(b, fmt.Sprintf("%s/p=%d", name, x.Cols), rows*flopsPerRow, rows*x.Cols, func() {
		for row := 0; row < rows; row += height {
			f(x.Slice(row, row+height, 0, x.Cols), x.Slice(row+height, row+2*height, 0, x.Cols))
		}
	})
}

func filled(rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	Center(m, randomMatrix(rows, cols), make([]float64, cols), nil)
	return m
}

func BenchmarkAddGram(b *testing.B) {
	for _, p := range []int{3, 9, 22, 52, 102, 202, 1002, 4002} {
		for _, n := range []int{64, 256} {
			g, a := NewMatrix(p, p), filled(n, p)
			measure(b, fmt.Sprintf("p=%d/n=%d", p, n), n*p*(p+1), 0, func() { AddGram(g, a, Matrix{}) })
		}
	}
}

func BenchmarkAddGramPrecise(b *testing.B) {
	const n, p = 128, 52
	high, low, a, zero := NewMatrix(p, p), NewMatrix(p, p), filled(n, p), NewMatrix(n, p)
	measure(b, "p=52", n*p*(p+1), 0, func() { AddGramPrecise(high, low, a, zero, a, zero) })
}

func BenchmarkGramPass(b *testing.B) {
	for _, p := range []int{20, 50, 100} {
		g, a, center := NewMatrix(p+2, p+2), filled(tileRows(p), p+2), make([]float64, p)
		measurePass(b, "AddGram", (p+2)*(p+3), tall(p), func(tile, _ Matrix) {
			Center(a, tile, center, nil)
			AddGram(g, a, Matrix{})
		})
		measurePass(b, "AddGram, prefetching", (p+2)*(p+3), tall(p), func(tile, next Matrix) {
			Center(a, tile, center, nil)
			AddGram(g, a, next)
		})
	}
}

func BenchmarkGradientPass(b *testing.B) {
	for _, s := range []shape{{p: 1, k: 1}, {p: 7, k: 1}, {p: 20, k: 1}, {p: 50, k: 1}, {p: 100, k: 1}, {p: 5000, k: 1}, {p: 50, k: 3}, {p: 784, k: 10}} {
		n := tileRows(s.p)
		beta, sums, scores, work := filled(s.k, s.p), NewMatrix(s.k, s.p), NewMatrix(s.k, n), NewMatrix(3, n)
		measurePass(b, fmt.Sprintf("K=%d", s.k), 4*s.k*s.p, tall(s.p), func(tile, _ Matrix) {
			clear(scores.Data)
			AddScores(scores, tile, beta)
			for k := range s.k {
				Logistic(work.Row(0), scores.Row(k), work.Row(1), scores.Row(k), work.Row(2))
			}
			AddProduct(sums, scores, tile)
		})
	}
}

func BenchmarkProductsInCache(b *testing.B) {
	for _, s := range []shape{{256, 50, 1}, {64, 784, 10}, {256, 256, 16}} {
		x, byRow, byColumn := randomMatrix(s.n, s.p), filled(s.k, s.n), filled(s.k, s.p)
		out, sums := NewMatrix(s.k, s.n), NewMatrix(s.k, s.p)
		name, flops := fmt.Sprintf("/n=%d/p=%d/K=%d", s.n, s.p, s.k), 2*s.n*s.p*s.k
		measure(b, "AddScores"+name, flops, 0, func() { AddScores(out, x, byColumn) })
		measure(b, "AddProduct"+name, flops, 0, func() { AddProduct(sums, byRow, x) })
	}
}

func BenchmarkRows(b *testing.B) {
	for _, p := range []int{3, 50} {
		x, n := tall(p), tileRows(p)
		dst, v, columns := NewMatrix(n, p), filled(4, p), make([][]float64, p)
		measurePass(b, "AllFinite", 0, x, func(tile, _ Matrix) { AllFinite(tile) })
		measurePass(b, "Center", 0, x, func(tile, _ Matrix) { Center(dst, tile, v.Row(0), nil) })
		measurePass(b, "AddMoments", 0, x, func(tile, _ Matrix) { AddMoments(v.Row(2), v.Row(3), tile, v.Row(0), nil) })

		for j := range columns {
			columns[j] = randomMatrix(1, n).Data
		}
		measure(b, fmt.Sprintf("Transpose/p=%d", p), 0, n*p, func() { Transpose(dst, columns) })

		rows, norms := make([][]float64, 1000*n), make([]float64, n)
		for i, row := range randomIndexes(len(rows), x.Rows) {
			rows[i] = x.Row(int(row))
		}
		measure(b, fmt.Sprintf("Gather/p=%d", p), 0, len(rows)*p, func() {
			for i := 0; i < len(rows); i += n {
				Gather(dst, rows[i:i+n], v.Row(0), v.Row(1), norms)
			}
		})
	}
}

func randomIndexes(n, limit int) []int32 {
	random, indexes := rand.New(rand.NewPCG(1, 2)), make([]int32, n)
	for i := range indexes {
		indexes[i] = random.Int32N(int32(limit))
	}
	return indexes
}

func BenchmarkSparse(b *testing.B) {
	const n = 512
	for _, c := range []struct{ perRow, cols int }{{3, 400}, {75, 50_000}} {
		start, index := make([]int32, n+1), randomIndexes(n*c.perRow, c.cols)
		for i := range start {
			start[i] = int32(i * c.perRow)
		}
		value, beta, r := randomMatrix(1, len(index)).Data, make([]float64, c.cols), make([]float64, n)
		sums, x, name := NewMatrix(c.cols, 22), filled(n, 22), fmt.Sprintf("/entries=%d", c.perRow)
		measure(b, "AddSparseScores"+name, 2*len(index), 0, func() { AddSparseScores(r, start, index, value, beta) })
		measure(b, "AddSparseProduct"+name, 2*len(index), 0, func() { AddSparseProduct(beta, r, start, index, value) })
		measure(b, "ScatterRows"+name, 2*len(index)*x.Cols, 0, func() { ScatterRows(sums, start, index, value, x) })
	}
}

func BenchmarkElementary(b *testing.B) {
	const n = 512
	x, y, out := slices.Repeat([]float64{0.3, 2.5}, n/2), make([]float64, n), NewMatrix(3, n)
	measure(b, "Exp", 0, n, func() { Exp(out.Row(0), x) })
	measure(b, "Log", 0, n, func() { Log(out.Row(0), x) })
	measure(b, "Logistic", 0, n, func() { Logistic(out.Row(0), out.Row(1), out.Row(2), x, y) })
}

func BenchmarkVectors(b *testing.B) {
	for _, n := range []int{2, 56, 100_000} {
		m := filled(3, n)
		x, y, z := m.Row(0), m.Row(1), m.Row(2)
		measure(b, fmt.Sprintf("Dot/n=%d", n), 2*n, 2*n, func() { Dot(x, y) })
		measure(b, fmt.Sprintf("Axpy/n=%d", n), 2*n, 2*n, func() { Axpy(y, 1e-9, x) })
		measure(b, fmt.Sprintf("AxpyDot/n=%d", n), 4*n, 3*n, func() { AxpyDot(y, 1e-9, x, z) })
	}
}
