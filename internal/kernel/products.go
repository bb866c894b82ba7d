package kernel

// With several strips, x is cut into blocks that stay in L2 from one strip to the next,
// and are narrow enough for a strip of beta to stay in L1.
const (
	blockCols   = 512
	blockFloats = 1 << 16
)

// AddScores does out[k][i] += x.Row(i)·beta.Row(k), where out is K×n and beta is K×p.
//
// It prefetches the first half of the next tile, and AddProduct the second, so a pass
// that calls both keeps memory busy throughout. They find that tile within cap(x.Data).
func AddScores(out, x, beta Matrix) {
	if x.empty() || beta.Rows == 0 {
		return
	}
	require(x.holds(x.Rows, x.Cols) && beta.holds(beta.Rows, x.Cols) && out.holds(beta.Rows, x.Rows))
	if beta.Rows == 1 {
		ahead := newLookahead(following(x, 0), x.Data, x.Rows*vectorsIn(x.Cols))
		scoreStrip(out, x, beta, ahead.address, ahead.step)
		return
	}
	eachStrip(x, beta.Rows, traits[level].scoreRows, following(x, 0), func(s strip) {
		scoreStrip(s.byRow(out), s.block(x), s.byColumn(beta), s.ahead, s.step)
	})
}

// AddProduct does sums[k][j] += Σ r[k][i]·x[i][j], where sums is K×p and r is K×n.
func AddProduct(sums, r, x Matrix) {
	if x.empty() || r.Rows == 0 {
		return
	}
	require(x.holds(x.Rows, x.Cols) && r.holds(r.Rows, x.Rows) && sums.holds(r.Rows, x.Cols))
	if r.Rows == 1 {
		ahead := newLookahead(following(x, 1), x.Data, x.Rows*vectorsIn(x.Cols))
		sums.Rows, sums.Cols = 1, x.Cols
		productStrip(sums, r, x, ahead.address, ahead.step)
		return
	}
	eachStrip(x, r.Rows, traits[level].productRows, following(x, 1), func(s strip) {
		productStrip(s.byColumn(sums), s.byRow(r), s.block(x), s.ahead, s.step)
	})
}

// A strip is the work on one block of x for as many of the K classes as the registers hold.
type strip struct {
	row, rows      int
	col, cols      int
	class, classes int
	ahead          uintptr
	step           int
}

func (s *strip) block(x Matrix) Matrix { return x.view(s.row, s.rows, s.col, s.cols) }

// byRow returns the strip's part of a K×n matrix.
func (s *strip) byRow(m Matrix) Matrix { return m.view(s.class, s.classes, s.row, s.rows) }

// byColumn returns the strip's part of a K×p matrix.
func (s *strip) byColumn(m Matrix) Matrix { return m.view(s.class, s.classes, s.col, s.cols) }

// eachStrip cuts the work on x into strips of at most most classes, which share the prefetching of next.
func eachStrip(x Matrix, classes, most int, next []float64, do func(strip)) {
	strips, width := ceilDiv(classes, most), roundUp(ceilDiv(x.Cols, ceilDiv(x.Cols, blockCols)), lineFloats)
	height := roundUp(blockFloats/width, lineFloats)
	ahead := newLookahead(next, x.Data, strips*x.Rows*vectorsIn(x.Cols))
	for row := 0; row < x.Rows; row += height {
		for col := 0; col < x.Cols; col += width {
			rows, cols := min(height, x.Rows-row), min(width, x.Cols-col)
			for class, left := 0, strips; left > 0; left-- {
				share := ceilDiv(classes-class, left)
				do(strip{row, rows, col, cols, class, share, ahead.take(rows, cols), ahead.step})
				class += share
			}
		}
	}
}

func scoreStripGo(out, x, beta Matrix, _ uintptr, _ int) {
	for i := range x.Rows {
		for k := range beta.Rows {
			out.Data[k*out.Stride+i] += dotGo(x.Row(i), beta.Row(k))
		}
	}
}

func productStripGo(sums, left, x Matrix, _ uintptr, _ int) {
	addOuterGo(sums, left.Data, left.Stride, 1, x)
}

// addOuterGo does sums[k][j] += Σ left[k·across+i·down]·x[i][j]. Four rows of x share each store.
func addOuterGo(sums Matrix, left []float64, across, down int, x Matrix) {
	i := 0
	for ; i+4 <= x.Rows; i += 4 {
		x0, x1, x2, x3 := x.Row(i), x.Row(i+1), x.Row(i+2), x.Row(i+3)
		for k := range sums.Rows {
			l := left[k*across+i*down:]
			addFourGo(sums.Row(k), x0, x1, x2, x3, l[0], l[down], l[2*down], l[3*down])
		}
	}
	for ; i < x.Rows; i++ {
		for k := range sums.Rows {
			axpyGo(sums.Row(k), left[k*across+i*down], x.Row(i))
		}
	}
}

func addFourGo(y, x0, x1, x2, x3 []float64, a0, a1, a2, a3 float64) {
	x0, x1, x2, x3 = x0[:len(y)], x1[:len(y)], x2[:len(y)], x3[:len(y)]
	for j := range y {
		y[j] += (a0*x0[j] + a1*x1[j]) + (a2*x2[j] + a3*x3[j])
	}
}
