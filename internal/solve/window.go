package solve

import (
	"context"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/pass"
)

// features are what a stochastic solver steps on: z = (value − center)·scale in each slot of a deck's rows.
type features struct {
	deck          *pass.Deck
	center, scale []float64
	sparseShift   []float64
	// meanZ is center·scale for the sparse slots, whose z is their entry (or 0) less that, and meanSquare its
	// squared length. Keeping it apart keeps the rows sparse.
	meanZ      []float64
	meanSquare float64
	// one is the intercept's feature. origin is taken from the target, and weightUnit divides the weights.
	one, origin, weightUnit float64
}

func newFeatures(ctx context.Context, o *objective, f *frame) (*features, error) {
	deck, err := o.data.Deck(ctx)
	if err != nil {
		return nil, err
	}
	dense, slots := o.layout.Dense, o.layout.Slots
	z := &features{
		deck: deck, center: make([]float64, slots), scale: make([]float64, slots), sparseShift: o.shift.Sparse,
		meanZ: make([]float64, slots-dense), origin: o.origin + f.base[0], weightUnit: o.weight / float64(deck.Rows),
	}
	for j, a := range o.axes[1:] {
		if z.scale[a.slot] = f.scale[j+1] / a.unit; !f.uncentred {
			z.center[a.slot] = a.center
		}
		if a.slot >= dense {
			z.meanZ[a.slot-dense] = (z.center[a.slot] - o.shift.At(a.slot, dense)) * z.scale[a.slot]
		}
	}
	if z.meanSquare = kernel.Dot(z.meanZ, z.meanZ); o.layout.Intercept {
		z.one = 1
	}
	return z, nil
}

// A window holds the features of the rows at positions [from, to) of the deck.
// Gathering many rows at once hides their trips from memory.
type window struct {
	*features
	from, to int
	// dense ends with the intercept's feature, and is padded with zeros.
	dense             kernel.Matrix
	y, weight, offset []float64
	start, index      []int32
	value             []float64
	// alongMean is the product of each row's entries with meanZ, and norms its squared length.
	alongMean, norms []float64

	dealt  []pass.Row
	slices [][]float64
}

// newWindow returns an empty window for a whole number of batches, which stays in the second-level cache.
func (z *features) newWindow(batch int) *window {
	const floatsPerWindow, mostRows = 1 << 15, 2048
	dense := len(z.center) - len(z.meanZ)
	rows := min(max(min(floatsPerWindow/(dense+1), mostRows)/batch, 1)*batch, z.deck.Rows)
	w := &window{features: z, dense: kernel.NewMatrix(rows, dense+1), dealt: make([]pass.Row, rows), slices: make([][]float64, rows)}
	for _, column := range []*[]float64{&w.y, &w.weight, &w.offset, &w.alongMean, &w.norms} {
		*column = make([]float64, rows)
	}
	for i := range rows {
		w.dense.Row(i)[dense], w.weight[i] = z.one, 1
	}
	return w
}

// fill gathers the rows from a position on.
func (w *window) fill(from int) error {
	w.from, w.to = from, from
	w.start, w.index, w.value = append(w.start[:0], 0), w.index[:0], w.value[:0]
	for end := min(from+w.dense.Rows, w.deck.Rows); w.to < end; {
		rows, blocks, err := w.deck.Deal(w.dealt[:end-w.to], w.to)
		if err != nil {
			return err
		}
		w.gather(w.to-from, rows, blocks)
		w.to += len(rows)
	}
	return nil
}

// gather goes column by column: the shorter a loop, the more of its cache misses the processor overlaps.
func (w *window) gather(first int, rows []pass.Row, blocks []design.Block) {
	dense, last := w.dense.Cols-1, first+len(rows)
	y, norms, slices := w.y[first:last], w.norms[first:last], w.slices[:len(rows)]
	for i, r := range rows {
		slices[i] = blocks[r.Block].Y[r.Row:]
	}
	for i, from := range slices {
		y[i] = from[0] - w.origin
	}
	for i, r := range rows {
		x := &blocks[r.Block].X
		slices[i] = x.Data[int(r.Row)*x.Stride:]
	}
	kernel.Gather(w.dense.Slice(first, last, 0, dense), slices, w.center[:dense], w.scale, norms)
	for i := 0; blocks[0].Weight != nil && i < len(rows); i++ {
		w.weight[first+i] = blocks[rows[i].Block].Weight[rows[i].Row] / w.weightUnit
	}
	for i := 0; blocks[0].Offset != nil && i < len(rows); i++ {
		w.offset[first+i] = blocks[rows[i].Block].Offset[rows[i].Row]
	}
	for i := 0; len(w.meanZ) > 0 && i < len(rows); i++ {
		var square float64
		w.alongMean[first+i], square = w.gatherSparse(&blocks[rows[i].Block], rows[i].Row)
		norms[i] += square - 2*w.alongMean[first+i] + w.meanSquare
	}
}

func (w *window) gatherSparse(b *design.Block, row int32) (alongMean, square float64) {
	scale := w.scale[w.dense.Cols-1:]
	for e := b.Start[row]; e < b.Start[row+1]; e++ {
		slot, value := b.Index[e], 1.0
		if b.Value != nil {
			value = b.Value[e]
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
