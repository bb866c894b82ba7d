package kernel

// blockRows is how many rows are taken at a time by kernels that pass over them repeatedly.
const blockRows = 128

// Center sets dst[i][j] = (x[i][j]-center[j])·rowScale[i], and leaves any further columns
// of dst alone. A nil rowScale is ones.
func Center(dst, x Matrix, center, rowScale []float64) {
	if x.empty() {
		return
	}
	require(x.holds(x.Rows, x.Cols) && dst.holds(x.Rows, x.Cols) && len(center) >= x.Cols && nilOrHolds(rowScale, x.Rows))
	centerRows(dst, x, center, rowScale, lead(x))
}

func centerRowsGo(dst, x Matrix, center, rowScale []float64, _ int) {
	for i := range x.Rows {
		row, scale := x.Row(i), valueOrOne(rowScale, i)
		to, center := dst.Row(i)[:len(row)], center[:len(row)]
		for j, v := range row {
			to[j] = (v - center[j]) * scale
		}
	}
}

// AddMoments adds Σ w(x-center) to sum and Σ w(x-center)² to squares, by column. A nil w is ones.
func AddMoments(sum, squares []float64, x Matrix, center, w []float64) {
	if x.empty() {
		return
	}
	require(x.holds(x.Rows, x.Cols) && min(len(sum), len(squares), len(center)) >= x.Cols && nilOrHolds(w, x.Rows))
	for row := 0; row < x.Rows; row += blockRows {
		addMoments(sum, squares, x.view(row, min(blockRows, x.Rows-row), 0, x.Cols), center, w[min(row, len(w)):], lead(x))
	}
}

func addMomentsGo(sum, squares []float64, x Matrix, center, w []float64, _ int) {
	for i := range x.Rows {
		row, weight := x.Row(i), valueOrOne(w, i)
		sum, squares, center := sum[:len(row)], squares[:len(row)], center[:len(row)]
		for j, v := range row {
			deviation := v - center[j]
			sum[j] += weight * deviation
			squares[j] += weight * deviation * deviation
		}
	}
}

// AllFinite reports whether x holds neither NaN nor ±Inf.
func AllFinite(x Matrix) bool {
	if x.empty() {
		return true
	}
	require(x.holds(x.Rows, x.Cols))
	if x.Stride == x.Cols || x.Rows == 1 {
		return finiteProbe(Matrix{Data: x.Data, Rows: 1, Cols: x.Rows * x.Cols}, leadFloats) == 0
	}
	return finiteProbe(x, lead(x)) == 0
}

// finiteProbeGo returns 0 if all of x is finite, and else NaN.
func finiteProbeGo(x Matrix, _ int) float64 {
	for i := range x.Rows {
		for _, v := range x.Data[i*x.Stride:][:x.Cols] {
			if probe := 0 * v; probe != 0 {
				return probe
			}
		}
	}
	return 0
}

// Transpose sets dst[i][j] = columns[j][i] in every row of dst, and leaves any further columns alone.
func Transpose(dst Matrix, columns [][]float64) {
	if dst.Rows == 0 || len(columns) == 0 {
		return
	}
	require(dst.holds(dst.Rows, len(columns)))
	for _, column := range columns {
		require(len(column) >= dst.Rows)
	}
	whole := 0
	if len(columns) >= 4 {
		whole = dst.Rows &^ 3
	}
	for row := 0; row < whole; row += blockRows {
		for j := 0; j < len(columns); j += 4 {
			col := min(j, len(columns)-4) // the last four may overlap those before
			c := columns[col:]
			transposeFour(dst.view(row, min(blockRows, whole-row), col, 4), c[0][row:], c[1][row:], c[2][row:], c[3][row:])
		}
	}
	for j, column := range columns {
		for i := whole; i < dst.Rows; i++ {
			dst.Data[i*dst.Stride+j] = column[i]
		}
	}
}

func transposeFourGo(dst Matrix, a, b, c, d []float64) {
	for i := range dst.Rows {
		row := dst.Data[i*dst.Stride:][:4]
		row[0], row[1], row[2], row[3] = a[i], b[i], c[i], d[i]
	}
}

// Gather sets dst[i][j] = (rows[i][j]-center[j])·scale[j] over the length of center, and norms[i] to the
// squared length of those entries. It prefetches, so the rows may lie anywhere in memory.
func Gather(dst Matrix, rows [][]float64, center, scale, norms []float64) {
	if len(rows) == 0 || len(center) == 0 {
		clear(norms[:len(rows)])
		return
	}
	require(dst.holds(len(rows), len(center)) && len(scale) >= len(center) && len(norms) >= len(rows))
	for _, row := range rows {
		require(len(row) >= len(center))
	}
	gatherRows(dst, rows, center, scale, norms, min(leadRows(dst), 32))
}

func gatherRowsGo(dst Matrix, rows [][]float64, center, scale, norms []float64, _ int) {
	// Copying first lets the cache misses of many rows overlap.
	for i, row := range rows {
		copy(dst.Row(i), row[:len(center)])
	}
	for i := range rows {
		row := dst.Row(i)[:len(center)]
		for j, v := range row {
			row[j] = (v - center[j]) * scale[j]
		}
		norms[i] = dotGo(row, row)
	}
}

func allBelow(indexes []int32, limit int) bool {
	for _, i := range indexes {
		if i < 0 || int(i) >= limit {
			return false
		}
	}
	return true
}

func nilOrHolds(values []float64, n int) bool { return values == nil || len(values) >= n }

func valueOrOne(values []float64, i int) float64 {
	if values == nil {
		return 1
	}
	return values[i]
}
