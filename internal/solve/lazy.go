package solve

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
)

// A lazyVector is one output's coefficients of the features, by slot. Centring and a ridge change every
// sparse coefficient at every step, so those are held as gain·(sparse − drift·meanZ), and a step costs only as much
// as its rows have entries.
type lazyVector struct {
	*features
	// own has the dense slots' coefficients, then the intercept. Its capacity is padded like a window's rows.
	own, sparse []float64
	gain, drift float64
	// onMean is the product of sparse and meanZ.
	onMean float64
}

func newLazyVector(w *window) *lazyVector {
	return &lazyVector{features: w.features, own: kernel.NewMatrix(1, w.dense.Cols).Data[:w.dense.Cols], sparse: make([]float64, len(w.meanZ)), gain: 1}
}

func (v *lazyVector) at(slot int) *float64 {
	if dense := len(v.own) - 1; slot >= dense {
		return &v.sparse[slot-dense]
	} else if slot < 0 {
		return &v.own[dense]
	}
	return &v.own[slot]
}

// load sets the coefficients from x, whose entries belong to the axes.
func (v *lazyVector) load(axes []axis, x []float64) {
	for j := range axes {
		*v.at(axes[j].slot) = x[j]
	}
	v.gain, v.drift, v.onMean = 1, 0, kernel.Dot(v.sparse, v.meanZ)
}

func (v *lazyVector) zero() {
	clear(v.own)
	clear(v.sparse)
	v.gain, v.drift, v.onMean = 1, 0, 0
}

// store is the inverse of load.
func (v *lazyVector) store(axes []axis, x []float64) {
	v.settle()
	for j := range axes {
		x[j] = *v.at(axes[j].slot)
	}
}

func (v *lazyVector) settle() {
	if v.gain == 1 && v.drift == 0 {
		return
	}
	kernel.Axpy(v.sparse, -v.drift, v.meanZ)
	floats.Scale(v.gain, v.sparse)
	v.gain, v.drift, v.onMean = 1, 0, kernel.Dot(v.sparse, v.meanZ)
}

// shrink multiplies all but the intercept.
func (v *lazyVector) shrink(factor float64) {
	slopes := v.own[:len(v.own)-1]
	kernel.Axpy(slopes, factor-1, slopes)
	if v.gain *= factor; math.Abs(v.gain) < 1e-6 {
		v.settle()
	}
}

// scores writes those of the window's rows from first on.
func (v *lazyVector) scores(out []float64, w *window, first int) {
	copy(out, w.offset[first:])
	if len(out) == 1 {
		out[0] += kernel.Dot(v.own, w.dense.Row(first))
	} else {
		kernel.AddScores(rowVector(out), w.dense.Slice(first, first+len(out), 0, len(v.own)), rowVector(v.own))
	}
	for i := 0; len(v.sparse) > 0 && i < len(out); i++ {
		out[i] += v.sparseScore(w, first+i)
	}
}

func (v *lazyVector) sparseScore(w *window, row int) float64 {
	sum := v.drift*(v.meanSquare-w.alongMean[row]) - v.onMean
	for e := w.start[row]; e < w.start[row+1]; e++ {
		sum += w.value[e] * v.sparse[w.index[e]]
	}
	return v.gain * sum
}

// add adds the window's rows from first on, each times its amount.
func (v *lazyVector) add(amounts []float64, w *window, first int) {
	if len(amounts) == 1 {
		kernel.Axpy(v.own, amounts[0], w.dense.Row(first))
	} else {
		kernel.AddProduct(rowVector(v.own), rowVector(amounts), w.dense.Slice(first, first+len(amounts), 0, len(v.own)))
	}
	for i := 0; len(v.sparse) > 0 && i < len(amounts); i++ {
		v.addSparse(amounts[i], w, first+i)
	}
}

func (v *lazyVector) addSparse(amount float64, w *window, row int) {
	amount /= v.gain
	for e := w.start[row]; e < w.start[row+1]; e++ {
		v.sparse[w.index[e]] += amount * w.value[e]
	}
	v.drift += amount
	v.onMean += amount * w.alongMean[row]
}
