//go:build !purego

package kernel

// The NEON kernels leave prefetching to the hardware.

func supported() []instructionSet { return []instructionSet{plain, neon} }

func gramStripNEON(sums, left, x Matrix, _ uintptr, _ int) {
	addOuterNEON(sums, left.Data, 1, left.Stride, x)
}

func productStripNEON(sums, left, x Matrix, _ uintptr, _ int) {
	addOuterNEON(sums, left.Data, left.Stride, 1, x)
}

// addOuterNEON is addOuterGo for up to four rows of sums.
func addOuterNEON(sums Matrix, left []float64, across, down int, x Matrix) {
	if sums.Rows == 4 {
		outerFourNEON(sums, left, across, down, x)
		return
	}
	for k := range sums.Rows {
		outerOneNEON(sums.view(k, 1, 0, sums.Cols), left[k*across:], across, down, x)
	}
}

func scoreStripNEON(out, x, beta Matrix, _ uintptr, _ int) {
	whole := x.Rows &^ 3
	for k := range beta.Rows {
		scores := out.Row(k)
		scoresNEON(scores[:whole], x, beta.Row(k))
		// Each of the last rows goes alone, four times over, and so is summed like any other.
		for i := whole; i < x.Rows; i++ {
			four := [4]float64{scores[i]}
			scoresNEON(four[:], Matrix{Data: x.Row(i), Cols: x.Cols}, beta.Row(k))
			scores[i] = four[0]
		}
	}
}

//go:noescape
func outerFourNEON(sums Matrix, left []float64, across, down int, x Matrix)

//go:noescape
func outerOneNEON(sums Matrix, left []float64, across, down int, x Matrix)

// scoresNEON does out[i] += x.Row(i)·beta. The length of out is a multiple of four.
//
//go:noescape
func scoresNEON(out []float64, x Matrix, beta []float64)
