package kernel

import "slices"

// The sparse kernels take rows in CSR form: row i has the entries start[i]:start[i+1] of
// index and value. start[0] need not be 0, and a nil value is ones.

// ScatterRows adds value[e]·x.Row(i) to sums.Row(index[e]) for each entry e of each row i.
// sums and x must come from NewMatrix, as their padding takes part.
func ScatterRows(sums Matrix, start, index []int32, value []float64, x Matrix) {
	if x.empty() || start[0] == start[x.Rows] {
		return
	}
	start = start[:x.Rows+1]
	require(x.holdsPadded(x.Rows, x.Cols) && sums.holdsPadded(sums.Rows, x.Cols) && slices.IsSorted(start) &&
		allBelow(index[start[0]:start[x.Rows]], sums.Rows) && nilOrHolds(value, int(start[x.Rows])))
	scatterRows(sums, start, index, value, x)
}

func scatterRowsGo(sums Matrix, start, index []int32, value []float64, x Matrix) {
	for i := range x.Rows {
		for e := int(start[i]); e < int(start[i+1]); e++ {
			axpyGo(sums.Row(int(index[e])), valueOrOne(value, e), x.Row(i))
		}
	}
}

// AddSparseScores adds each row's dot product with beta to out.
//
// Like AddSparseProduct, it is plain Go at every level: a vector gather or scatter still
// makes one access for each entry, and those accesses are the cost.
func AddSparseScores(out []float64, start, index []int32, value, beta []float64) {
	if value == nil {
		for i := range out {
			sum := 0.0
			for _, j := range index[start[i]:start[i+1]] {
				sum += beta[j]
			}
			out[i] += sum
		}
		return
	}
	for i := range out {
		out[i] += sparseDot(index[start[i]:start[i+1]], value[start[i]:start[i+1]], beta)
	}
}

func sparseDot(index []int32, value, beta []float64) float64 {
	var even, odd float64
	value = value[:len(index)]
	for e := 1; e < len(index); e += 2 {
		even += value[e-1] * beta[index[e-1]]
		odd += value[e] * beta[index[e]]
	}
	if last := len(index) - 1; last&1 == 0 {
		even += value[last] * beta[index[last]]
	}
	return even + odd
}

// AddSparseProduct adds r[i] times row i to sums, for each i.
func AddSparseProduct(sums, r []float64, start, index []int32, value []float64) {
	if value == nil {
		for i, factor := range r {
			for _, j := range index[start[i]:start[i+1]] {
				sums[j] += factor
			}
		}
		return
	}
	for i, factor := range r {
		row := index[start[i]:start[i+1]]
		values := value[start[i]:][:len(row)]
		for e, j := range row {
			sums[j] += factor * values[e]
		}
	}
}
