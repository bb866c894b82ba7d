package solve

import (
	"context"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/pass"
)

// A window holds some consecutive rows of a deck as the features z that a stochastic solver steps on,
// where z = (value − center)·scale in each slot. Gathering many rows at once hides their trips from memory.
type window struct {
	deck          *pass.Deck
	center, scale []float64
	sparseShift   []float64
	// meanZ is center·scale for the sparse slots, whose z is their entry (or 0) less that, and meanSquare its
	// squared length. Keeping it apart keeps the rows sparse.
	meanZ      []float64
	meanSquare float64
	// one is the intercept's feature. origin is taken from the target, and weightUnit divides the weights.
	one, origin, weightUnit float64

	// The rows at positions [from, to). dense ends with the intercept's feature.
	from, to          int
	dense             kernel.Matrix
	y, weight, offset []float64
	start, index      []int32
	value             []float64
	// alongMean is the product of each row's entries with meanZ, and norms its squared length.
	alongMean, norms []float64

	dealt  []pass.Row
	slices [][]float64
}

func newWindow(ctx context.Context, o *objective, f *frame, batch int) (*window, error) {
	deck, err := o.data.Deck(ctx)
	if err != nil {
		return nil, err
	}
	const floatsPerWindow, mostRows = 1 << 14, 1024
	dense, slots := o.layout.Dense, o.layout.Slots
	rows := min(max(min(floatsPerWindow/(dense+1), mostRows)/batch, 1)*batch, deck.Rows)
	w := &window{
		deck: deck, center: make([]float64, slots), scale: make([]float64, slots), sparseShift: o.shift.Sparse,
		meanZ: make([]float64, slots-dense), origin: o.origin + f.base[0], weightUnit: o.weight / float64(deck.Rows),
		dense: kernel.NewMatrix(rows, dense+1), dealt: make([]pass.Row, rows), slices: make([][]float64, rows),
	}
	for _, column := range []*[]float64{&w.y, &w.weight, &w.offset, &w.alongMean, &w.norms} {
		*column = make([]float64, rows)
	}
	for j, a := range o.axes[1:] {
		if w.scale[a.slot] = f.scale[j+1] / a.unit; !f.uncentred {
			w.center[a.slot] = a.center
		}
		if a.slot >= dense {
			w.meanZ[a.slot-dense] = (w.center[a.slot] - o.shift.At(a.slot, dense)) * w.scale[a.slot]
		}
	}
	if w.meanSquare = kernel.Dot(w.meanZ, w.meanZ); o.layout.Intercept {
		w.one = 1
	}
	for i := range rows {
		w.dense.Row(i)[dense], w.weight[i] = w.one, 1
	}
	return w, nil
}

func (w *window) shuffle(seed uint64) {
	w.deck.Shuffle(seed)
	w.from, w.to = 0, 0
}

// hold makes sure of the rows at positions [from, to), and returns the place of the first.
func (w *window) hold(ctx context.Context, from, to int) (int, error) {
	if from >= w.from && to <= w.to {
		return from - w.from, nil
	}
	w.from, w.to = from, from
	w.start, w.index, w.value = append(w.start[:0], 0), w.index[:0], w.value[:0]
	for end := min(from+w.dense.Rows, w.deck.Rows); w.to < end; {
		count, err := w.deck.Deal(w.dealt[:end-w.to], w.to)
		if err != nil {
			return 0, err
		}
		w.gather(w.to-from, w.dealt[:count])
		w.to += count
	}
	return 0, ctx.Err()
}

func (w *window) gather(first int, rows []pass.Row) {
	dense, last := w.dense.Cols-1, first+len(rows)
	y, norms := w.y[first:last], w.norms[first:last]
	for i, r := range rows {
		w.slices[i], y[i] = r.X.Data[r.Row*r.X.Stride:], r.Y[r.Row]-w.origin
	}
	kernel.Gather(w.dense.Slice(first, last, 0, dense), w.slices[:len(rows)], w.center[:dense], w.scale, norms)
	for i := 0; rows[0].Weight != nil && i < len(rows); i++ {
		w.weight[first+i] = rows[i].Weight[rows[i].Row] / w.weightUnit
	}
	for i := 0; rows[0].Offset != nil && i < len(rows); i++ {
		w.offset[first+i] = rows[i].Offset[rows[i].Row]
	}
	for i := 0; len(w.meanZ) > 0 && i < len(rows); i++ {
		var square float64
		w.alongMean[first+i], square = w.gatherSparse(rows[i])
		norms[i] += square - 2*w.alongMean[first+i] + w.meanSquare
	}
}

func (w *window) gatherSparse(r pass.Row) (alongMean, square float64) {
	scale := w.scale[w.dense.Cols-1:]
	for e := r.Start[r.Row]; e < r.Start[r.Row+1]; e++ {
		slot, value := r.Index[e], 1.0
		if r.Value != nil {
			value = r.Value[e]
		}
		if w.sparseShift != nil {
			value -= w.sparseShift[slot]
		}
		value *= scale[slot]
		w.index, w.value = append(w.index, slot), append(w.value, value)
		alongMean, square = alongMean+value*w.meanZ[slot], square+value*value
	}
	w.start = append(w.start, int32(len(w.index)))
	return alongMean, square
}
