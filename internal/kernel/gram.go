package kernel

import "math"

// A block of gramDepth × gramCols takes 480 KB, and stays in L2 while the strips pass over it.
// gramCols is a whole number of tiles at every level.
const (
	gramDepth = 256
	gramCols  = 240
)

// AddGram adds aᵀa to the upper triangle of g. Both must come from NewMatrix, though a may
// have lost rows. Entries below the diagonal, and the padding of g, may get garbage.
// Meanwhile it brings into the cache the rows that the caller will pack next, if any, which hides
// their trip from memory behind the arithmetic.
func AddGram(g, a, next Matrix) {
	if a.empty() {
		return
	}
	require(a.holdsPadded(a.Rows, a.Cols) && g.holdsPadded(a.Cols, a.Cols))
	vectors := vectorsIn(a.Cols)
	ahead := newLookahead(footprint(next), a.Data, a.Rows*vectors*(vectors+1)/2)
	for row := 0; row < a.Rows; row += gramDepth {
		addGramBlock(g, a.view(row, min(gramDepth, a.Rows-row), 0, a.Cols), &ahead)
	}
}

func addGramBlock(g, a Matrix, ahead *lookahead) {
	add := func(row, rows, col, cols int) {
		left, x := a.view(0, a.Rows, row, rows), a.view(0, a.Rows, col, cols)
		gramStrip(g.view(row, rows, col, cols), left, x, ahead.take(a.Rows, cols), ahead.step)
	}
	height, first := traits[level].gramRows, 0
	if a.Cols <= gramCols {
		// With the odd rows taken first, every other strip is whole vectors wide. Its loads
		// are then unaligned, which costs less than the lanes it saves.
		if first = a.Cols % height; first > 0 {
			add(0, first, 0, a.Cols)
		}
	}
	for col := first; col < a.Cols; col += gramCols {
		end := min(col+gramCols, a.Cols)
		for row := first; row < end; row += height {
			start := max(row, col)
			add(row, min(height, end-row), start, end-start)
		}
	}
}

func gramStripGo(sums, left, x Matrix, _ uintptr, _ int) {
	addOuterGo(sums, left.Data, 1, left.Stride, x)
}

// AddGramPrecise adds aᵀb to the upper triangle of g in double-double arithmetic: each
// matrix is the sum of its high and low parts. The error is about 2⁻¹⁰⁴ of Σ|a||b|.
func AddGramPrecise(gHigh, gLow, aHigh, aLow, bHigh, bLow Matrix) {
	n, rows, cols := aHigh.Rows, min(aHigh.Cols, bHigh.Cols), bHigh.Cols
	if n == 0 || rows == 0 {
		return
	}
	require(aHigh.holds(n, rows) && aLow.holds(n, rows) && bHigh.holds(n, cols) && bLow.holds(n, cols) &&
		gHigh.holds(rows, cols) && gLow.holds(rows, cols))
	for j := range rows {
		preciseRow(gHigh.Row(j)[j:cols], gLow.Row(j)[j:cols],
			aHigh.view(0, n, j, 1), aLow.view(0, n, j, 1), bHigh.view(0, n, j, cols-j), bLow.view(0, n, j, cols-j))
	}
}

func preciseRowGo(gHigh, gLow []float64, aHigh, aLow, bHigh, bLow Matrix) {
	for j := range gHigh {
		var high, low float64
		for i := range bHigh.Rows {
			ah, al := aHigh.Data[i*aHigh.Stride], aLow.Data[i*aLow.Stride]
			bh, bl := bHigh.Data[i*bHigh.Stride+j], bLow.Data[i*bLow.Stride+j]
			product := float64(ah * bh) // the conversion forbids fusing it into a later sum
			high, low = addPrecise(high, low, product, math.FMA(ah, bh, -product)+al*bh+ah*bl)
		}
		gHigh[j], gLow[j] = addPrecise(high, low, gHigh[j], gLow[j])
	}
}

func addPrecise(aHigh, aLow, bHigh, bLow float64) (high, low float64) {
	sum := aHigh + bHigh
	taken := sum - aHigh
	rest := (aHigh - (sum - taken)) + (bHigh - taken) + (aLow + bLow)
	high = sum + rest
	return high, rest - (high - sum)
}
