package solve

import (
	"context"
	"math"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/optimize"
)

// A sampler presents an objective as a mean of rows, in a frame with no root.
type sampler struct {
	*objective
	window *window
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
		Count: r.window.deck.Rows, Shuffle: r.window.shuffle,
		Gradient: func(x, grad []float64, rows []int32) error { return r.gradient(ctx, x, grad, int(rows[0]), len(rows)) },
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
	w, err := newWindow(ctx, o, f, piece)
	if err != nil {
		return nil, err
	}
	r := &sampler{objective: o, window: w, ridge: s.L2, scores: kernel.NewMatrix(o.outputs, piece), sample: make([]float64, o.size())}
	r.derived = loss.Derivatives{Value: make([]float64, piece), Slope: kernel.NewMatrix(o.outputs, piece), Curvature: kernel.NewMatrix(o.outputs, piece)}
	for range o.outputs {
		r.point, r.sum = append(r.point, newLazyVector(w)), append(r.sum, newLazyVector(w))
	}
	return r, nil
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

// derive evaluates the loss at the point for count rows from a position on, and returns their place in the window.
func (r *sampler) derive(ctx context.Context, position, count int) (int, error) {
	first, err := r.window.hold(ctx, position, position+count)
	if err != nil {
		return 0, err
	}
	r.scores.Cols, r.derived.Slope.Cols, r.derived.Curvature.Cols = count, count, count
	for k, v := range r.point {
		v.scores(r.scores.Row(k), first)
	}
	r.objective.gradient.Family.Derive(r.derived, r.scores, r.window.y[first:first+count])
	return first, nil
}

// accumulate adds to the vectors the rows' gradients, weighted and times a factor.
func (r *sampler) accumulate(vectors []*lazyVector, first int, factor float64) {
	for k, v := range vectors {
		slopes := r.derived.Slope.Row(k)
		for i := range slopes {
			slopes[i] *= factor * r.window.weight[first+i]
		}
		v.add(slopes, first)
	}
}

func (r *sampler) gradient(ctx context.Context, x, grad []float64, position, count int) error {
	r.load(x)
	for _, v := range r.sum {
		v.zero()
	}
	for done := 0; done < count; done += largestPiece {
		first, err := r.derive(ctx, position+done, min(count-done, largestPiece))
		if err != nil {
			return err
		}
		r.accumulate(r.sum, first, 1/float64(count))
	}
	r.store(r.sum, grad)
	for k := 0; r.ridge > 0 && k < r.outputs; k++ {
		kernel.Axpy(r.of(k, grad)[1:], r.ridge, r.of(k, x)[1:])
	}
	return nil
}

// epoch is [optimize.Terms.Epoch].
func (r *sampler) epoch(ctx context.Context, x, mean []float64, rate float64, batch int) error {
	rows := r.window.deck.Rows
	batch = min(batch, rows)
	// Neighbouring iterates are much alike, so a sample of them averages as well as all, and costs next to nothing.
	steps := (rows + batch - 1) / batch
	every, samples := max(1, min(max(steps/1024, r.width()/batch), steps/16)), 0
	clear(mean)
	r.load(x)
	for position, due := 0, every; position < rows; position += batch {
		count := min(batch, rows-position)
		first, err := r.derive(ctx, position, count)
		if err != nil {
			return err
		}
		each := rate / float64(count)
		if mean != nil {
			each = rate / float64(batch) // so that a short last batch counts for no more than its rows
			r.tame(first, each)
		}
		for k := 0; r.ridge > 0 && k < r.outputs; k++ {
			r.point[k].shrink(1 - each*float64(count)*r.ridge)
		}
		r.accumulate(r.point, first, -each)
		if due--; mean != nil && due == 0 {
			r.store(r.point, r.sample)
			kernel.Axpy(mean, 1, r.sample)
			due, samples = every, samples+1
		}
	}
	for i := range mean {
		mean[i] /= float64(samples)
	}
	r.store(r.point, x)
	return nil
}

// tame shortens the step of any row that would overshoot its own optimum, as an outlier or a rare level does.
// Unlike an implicit step it leaves the other rows alone, so its bias is gone once the rate is small enough.
func (r *sampler) tame(first int, rate float64) {
	slope := &r.derived.Slope
	for i := range slope.Cols {
		if excess := rate * r.stiffness(first, i); excess > 1 {
			for k := range slope.Rows {
				slope.Data[k*slope.Stride+i] /= excess
			}
		}
	}
}

// stiffness bounds the curvature that row i of the last derive meets along its own step.
func (r *sampler) stiffness(first, i int) float64 {
	stiffness := r.window.weight[first+i] * (r.window.norms[first+i] + r.window.one)
	if r.family == (loss.Poisson{}) {
		return stiffness * max(r.derived.Curvature.Data[i], r.window.y[first+i])
	} else if !loss.OfResidual(r.family) {
		return stiffness * math.Min(r.null.curvature*2, 0.5)
	}
	return stiffness
}
