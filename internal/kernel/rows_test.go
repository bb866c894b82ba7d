package kernel

import (
	"math"
	"testing"
)

func rowShapes() []shape { return append(widths(75, 0), shape{300, 5, 0}, shape{131, 70, 0}) }

func TestCenter(t *testing.T) {
	check(t, rowShapes(), func(tr *trial, s shape) {
		dst, x, center, scale := tr.matrix(s.n, s.p+tr.IntN(3)), tr.matrix(s.n, s.p), tr.input(s.p), tr.inputOrNil(s.n)
		Center(dst.Matrix, x.Matrix, center, scale)
		for i := range s.n {
			for j := range s.p {
				*dst.at(i, j) = (*x.at(i, j) - center[j]) * valueOrOne(scale, i)
			}
		}
	})
}

func TestAddMoments(t *testing.T) {
	check(t, rowShapes(), func(tr *trial, s shape) {
		sum, wantSum := tr.vector(s.p)
		squares, wantSquares := tr.vector(s.p)
		x, center, w := tr.matrix(s.n, s.p), tr.input(s.p), tr.inputOrNil(s.n)
		AddMoments(sum, squares, x.Matrix, center, w)
		for i := range s.n {
			for j := range s.p {
				d := *x.at(i, j) - center[j]
				wantSum[j] += d * valueOrOne(w, i)
				wantSquares[j] += d * d * valueOrOne(w, i)
			}
		}
	})
}

func TestAllFinite(t *testing.T) {
	check(t, widths(75, 0), func(tr *trial, s shape) {
		x := tr.matrix(s.n, s.p)
		for i := range s.n {
			for j := range s.p {
				for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -math.MaxFloat64} {
					x.Row(i)[j], *x.at(i, j) = v, v
					if got := AllFinite(x.Matrix); got != (v == -math.MaxFloat64) {
						tr.t.Fatalf("%+v with %v at %d,%d: got %v", s, v, i, j, got)
					}
				}
			}
		}
		if !AllFinite(x.Matrix) {
			tr.t.Fatalf("%+v is finite", s)
		}
	})
}

func TestTranspose(t *testing.T) {
	check(t, append(widths(23, 0), shape{303, 6, 0}), func(tr *trial, s shape) {
		dst, columns := tr.matrix(s.n, s.p+tr.IntN(2)), make([][]float64, s.p)
		for j := range columns {
			columns[j] = tr.input(s.n)
			for i, v := range columns[j] {
				*dst.at(i, j) = v
			}
		}
		Transpose(dst.Matrix, columns)
	})
}

func TestGather(t *testing.T) {
	check(t, rowShapes(), func(tr *trial, s shape) {
		dst, x, center, scale := tr.matrix(s.n, s.p+tr.IntN(2)), tr.matrix(9, s.p), tr.input(s.p), tr.input(s.p)
		norms, wantNorms := tr.vector(s.n)
		rows := make([][]float64, s.n)
		for i := range rows {
			row := tr.IntN(9)
			rows[i], wantNorms[i] = x.Row(row), 0
			for j := range s.p {
				v := (*x.at(row, j) - center[j]) * scale[j]
				*dst.at(i, j) = v
				wantNorms[i] += v * v
			}
		}
		Gather(dst.Matrix, rows, center, scale, norms)
	})
}

// sparse returns random CSR rows that do not start at entry 0, and the same rows dense.
func (tr *trial) sparse(rows, cols int) (start, index []int32, value []float64, dense Matrix) {
	start, index = []int32{2}, []int32{-1, -1}
	for range rows {
		for _, j := range tr.Perm(cols)[:tr.IntN(cols+1)] {
			index = append(index, int32(j))
		}
		start = append(start, int32(len(index)))
	}
	value, dense = tr.inputOrNil(len(index)), NewMatrix(rows, cols)
	for i := range rows {
		for e := int(start[i]); e < int(start[i+1]); e++ {
			dense.Row(i)[index[e]] = valueOrOne(value, e)
		}
	}
	return start, index, value, dense
}

func TestScatterRows(t *testing.T) {
	check(t, widths(26, 5), func(tr *trial, s shape) {
		sums, x := tr.padded(s.k, s.p), tr.padded(s.n, s.p)
		start, index, value, dense := tr.sparse(s.n, s.k)
		ScatterRows(sums.Matrix, start, index, value, x.Matrix)
		for i := range s.n {
			for k, v := range dense.Row(i) {
				for j := range s.p {
					*sums.at(k, j) += v * *x.at(i, j)
				}
			}
		}
	})
}

func TestSparseScoresAndProduct(t *testing.T) {
	check(t, widths(20, 0), func(tr *trial, s shape) {
		out, wantOut := tr.vector(s.n)
		sums, wantSums := tr.vector(s.p)
		beta, r := tr.input(s.p), tr.input(s.n)
		start, index, value, dense := tr.sparse(s.n, s.p)
		AddSparseScores(out, start, index, value, beta)
		AddSparseProduct(sums, r, start, index, value)
		for i := range s.n {
			for j, v := range dense.Row(i) {
				wantOut[i] += v * beta[j]
				wantSums[j] += v * r[i]
			}
		}
	})
}
