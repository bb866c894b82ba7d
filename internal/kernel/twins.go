package kernel

import "math"

// AddScores does out[k][i] += x.Row(i)·beta.Row(k). out is K×n and beta K×p.
func AddScores(out, x, beta Matrix) {
	for k := range beta.Rows {
		for i := range x.Rows {
			out.Row(k)[i] += Dot(x.Row(i), beta.Row(k))
		}
	}
}

// AddProduct does sums[k][j] += Σ r[k][i]·x[i][j]. sums is K×p and r K×n.
func AddProduct(sums, r, x Matrix) {
	for k := range r.Rows {
		for i := range x.Rows {
			Axpy(sums.Row(k), r.Row(k)[i], x.Row(i))
		}
	}
}

// AddGram adds aᵀa to the upper triangle of g.
func AddGram(g, a Matrix) {
	for i := range a.Rows {
		row := a.Row(i)
		for j, v := range row {
			Axpy(g.Row(j)[j:], v, row[j:])
		}
	}
}

// AddGramPrecise adds aᵀb to the upper triangle of g in double-double.
func AddGramPrecise(gHigh, gLow, aHigh, aLow, bHigh, bLow Matrix) {
	for i := range aHigh.Rows {
		al, bh, bl := aLow.Row(i), bHigh.Row(i), bLow.Row(i)
		for j, ah := range aHigh.Row(i) {
			gh, gl := gHigh.Row(j), gLow.Row(j)
			for k := j; k < len(bh); k++ {
				p := float64(ah * bh[k])
				e := math.FMA(ah, bh[k], -p) + (ah*bl[k] + al[j]*bh[k])
				s := gh[k] + p
				v := s - gh[k]
				e += (gh[k] - (s - v)) + (p - v) + gl[k]
				gh[k] = s + e
				gl[k] = e - (gh[k] - s)
			}
		}
	}
}

// Center sets dst[i][j] = (x[i][j]-center[j])·rowScale[i]. A nil rowScale is ones.
func Center(dst, x Matrix, center, rowScale []float64) {
	for i := range x.Rows {
		d, s := dst.Row(i), at(rowScale, i)
		for j, v := range x.Row(i) {
			d[j] = (v - center[j]) * s
		}
	}
}

// AddMoments adds Σ w(x-c) and Σ w(x-c)² by column. A nil w is ones.
func AddMoments(sum, squares []float64, x Matrix, center, w []float64) {
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			d := v - center[j]
			sum[j] += at(w, i) * d
			squares[j] += at(w, i) * d * d
		}
	}
}

// AllFinite reports whether x has neither NaN nor ±Inf.
func AllFinite(x Matrix) bool {
	for i := range x.Rows {
		for _, v := range x.Row(i) {
			if v-v != 0 {
				return false
			}
		}
	}
	return true
}

// Transpose sets dst[i][j] = columns[j][i].
func Transpose(dst Matrix, columns [][]float64) {
	for j, column := range columns {
		for i := range dst.Rows {
			dst.Data[i*dst.Stride+j] = column[i]
		}
	}
}

// Gather sets dst[i][j] = (x[rows[i]][j]-center[j])·scale[j], and norms[i] to that row's squared length.
func Gather(dst, x Matrix, rows []int32, center, scale, norms []float64) {
	for i, row := range rows {
		d := dst.Row(i)[:x.Cols]
		for j, v := range x.Row(int(row)) {
			d[j] = (v - center[j]) * scale[j]
		}
		norms[i] = Dot(d, d)
	}
}

// ScatterRows adds value[e]·x.Row(i) to sums.Row(index[e]) for each e in start[i]:start[i+1].
func ScatterRows(sums Matrix, start, index []int32, value []float64, x Matrix) {
	for i := range x.Rows {
		for e := start[i]; e < start[i+1]; e++ {
			Axpy(sums.Row(int(index[e]))[:x.Cols], at(value, int(e)), x.Row(i))
		}
	}
}

// AddSparseScores adds the product of a CSR matrix and beta to out.
func AddSparseScores(out []float64, start, index []int32, value, beta []float64) {
	for i := range out {
		for e := start[i]; e < start[i+1]; e++ {
			out[i] += at(value, int(e)) * beta[index[e]]
		}
	}
}

// AddSparseProduct adds the product of r and a CSR matrix to sums.
func AddSparseProduct(sums, r []float64, start, index []int32, value []float64) {
	for i := range r {
		for e := start[i]; e < start[i+1]; e++ {
			sums[index[e]] += at(value, int(e)) * r[i]
		}
	}
}

// Exp sets dst[i] = exp(x[i]).
func Exp(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Log sets dst[i] = log(x[i]).
func Log(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

// Logistic gives the log loss, p−y and p(1−p) of each score, for y of 0 or 1.
func Logistic(value, slope, curvature, score, y []float64) {
	for i, s := range score {
		sign := 1 - 2*y[i]
		e := math.Exp(-math.Abs(s))
		large := 1 / (1 + e)
		wrong := large
		if sign*s < 0 {
			wrong = e * large
		}
		value[i], slope[i], curvature[i] = max(sign*s, 0)+math.Log1p(e), sign*wrong, e*large*large
	}
}

// Sum returns Σ x[i].
func Sum(x []float64) (s float64) {
	for _, v := range x {
		s += v
	}
	return s
}

// Dot returns Σ a[i]·b[i].
func Dot(a, b []float64) (s float64) {
	for i, v := range a {
		s += v * b[i]
	}
	return s
}

// Mul sets dst[i] = a[i]·b[i].
func Mul(dst, a, b []float64) {
	for i, v := range a {
		dst[i] = v * b[i]
	}
}

// Sqrt sets dst[i] = √x[i].
func Sqrt(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Axpy does y += a·x.
func Axpy(y []float64, a float64, x []float64) {
	for i, v := range x {
		y[i] += a * v
	}
}

// AxpyDot does y += a·x and returns the new y·z.
func AxpyDot(y []float64, a float64, x, z []float64) float64 {
	Axpy(y, a, x)
	return Dot(y[:len(x)], z)
}

// at reads a slice for which nil stands for ones.
func at(values []float64, i int) float64 {
	if values == nil {
		return 1
	}
	return values[i]
}
