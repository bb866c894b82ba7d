package solve

import (
	"context"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// A sampler presents an objective as a mean of rows, in some frame.
type sampler struct {
	*objective
	// windows are filled ahead by several threads during an epoch. The first also serves single batches.
	windows []*window
	// ridge is that of the frame's coordinates, for which it is the same on every slope.
	ridge float64
	// point and sum have a vector for each output.
	point, sum []*lazyVector
	scores     kernel.Matrix
	derived    loss.Derivatives
	sample     []float64
}

// terms returns the rows as the terms of a problem whose steps take the given number of them.
func (o *objective) terms(ctx context.Context, s *Settings, f *frame, batch int) (*optimize.Terms, error) {
	r, err := o.newSampler(ctx, s, f, batch)
	if err != nil {
		return nil, err
	}
	terms := &optimize.Terms{
		Count: r.windows[0].deck.Rows, Shuffle: r.shuffle,
		Gradient: func(x, grad []float64, rows []int32) error { return r.gradient(x, grad, int(rows[0]), len(rows)) },
	}
	if batch <= largestPiece {
		terms.Epoch = func(x, mean []float64, rate float64) error { return r.epoch(ctx, x, mean, rate, batch) }
	}
	return terms, nil
}

// largestPiece is the most rows that are held at once. A larger batch is summed in pieces.
const largestPiece = 4096

func (o *objective) newSampler(ctx context.Context, s *Settings, f *frame, batch int) (*sampler, error) {
	piece := min(batch, largestPiece)
	z, err := newFeatures(ctx, o, f)
	if err != nil {
		return nil, err
	}
	w := z.newWindow(piece)
	r := &sampler{objective: o, windows: []*window{w}, ridge: s.L2, scores: kernel.NewMatrix(o.outputs, piece), sample: make([]float64, o.size())}
	r.derived = loss.Derivatives{Value: make([]float64, piece), Slope: kernel.NewMatrix(o.outputs, piece), Curvature: kernel.NewMatrix(o.outputs, piece)}
	for range o.outputs {
		r.point, r.sum = append(r.point, newLazyVector(w)), append(r.sum, newLazyVector(w))
	}
	return r, nil
}

func (r *sampler) shuffle(seed uint64) {
	w := r.windows[0]
	w.deck.Shuffle(seed)
	w.from, w.to = 0, 0
}

func (r *sampler) load(x []float64) {
	for k, v := range r.point {
		v.load(r.axes, r.of(k, x))
	}
}

func (r *sampler) store(vectors []*lazyVector, x []float64) {
	for k, v := range vectors {
		v.store(r.axes, r.of(k, x))
	}
}

// derive evaluates the loss at the point for count of the window's rows.
func (r *sampler) derive(w *window, first, count int) {
	r.scores.Cols, r.derived.Slope.Cols, r.derived.Curvature.Cols = count, count, count
	for k, v := range r.point {
		v.scores(r.scores.Row(k), w, first)
	}
	r.objective.gradient.Family.Derive(&r.derived, &r.scores, w.y[first:first+count])
}

// accumulate adds to the vectors the rows' gradients, weighted and times a factor.
func (r *sampler) accumulate(vectors []*lazyVector, w *window, first int, factor float64) {
	for k, v := range vectors {
		slopes := r.derived.Slope.Row(k)
		for i := range slopes {
			slopes[i] *= factor * w.weight[first+i]
		}
		v.add(slopes, w, first)
	}
}

func (r *sampler) gradient(x, grad []float64, position, count int) error {
	r.load(x)
	for _, v := range r.sum {
		v.zero()
	}
	for done := 0; done < count; done += largestPiece {
		w, from, rows := r.windows[0], position+done, min(count-done, largestPiece)
		if from < w.from || from+rows > w.to {
			if err := w.fill(from); err != nil {
				return err
			}
		}
		r.derive(w, from-w.from, rows)
		r.accumulate(r.sum, w, from-w.from, 1/float64(count))
	}
	r.store(r.sum, grad)
	for k := 0; r.ridge > 0 && k < r.outputs; k++ {
		kernel.Axpy(r.of(k, grad)[1:], r.ridge, r.of(k, x)[1:])
	}
	return nil
}
