package solve

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// An epoch is one sweep of plain stochastic steps over a sampler's rows.
type epoch struct {
	*sampler
	rate  float64
	batch int
	// tamed shortens the step of any row that would overshoot its own optimum, as an outlier or a rare level does.
	// Unlike an implicit step it leaves the other rows alone, so its bias is gone once the rate is small enough.
	tamed bool
	// curvature bounds that of a row, unless the family is Poisson, whose curvature is its mean.
	curvature float64
	poisson   bool
}

// epoch is [optimize.Terms.Epoch]. The steps are strictly in order, while other threads gather the rows to come.
func (r *sampler) epoch(ctx context.Context, x, mean []float64, rate float64, batch int) error {
	const mostThreads = 4 // more could not be kept busy by one that steps
	z, size := r.windows[0].features, r.windows[0].dense.Rows
	e := &epoch{sampler: r, rate: rate, batch: min(batch, z.deck.Rows), tamed: mean != nil, curvature: 1, poisson: r.family == loss.Poisson{}}
	if !loss.OfResidual(r.family) {
		e.curvature = min(2*r.null.curvature, 0.5)
	}
	threads, windows := min(z.deck.Threads(), mostThreads), (z.deck.Rows+size-1)/size
	for len(r.windows) < min(pass.Waiting(threads), windows) {
		r.windows = append(r.windows, z.newWindow(batch))
	}
	// Neighbouring iterates are much alike, so a sample of them averages as well as all, and costs next to nothing.
	steps := (z.deck.Rows + e.batch - 1) / e.batch
	every := e.batch * max(1, min(max(steps/1024, r.width()/e.batch), steps/16))
	clear(mean)
	r.load(x)
	err := pass.Ordered(ctx, windows, threads, func(_, i int) (*window, error) {
		w := r.windows[i%len(r.windows)]
		return w, w.fill(i * size)
	}, func(w *window) error {
		for from := w.from; from < w.to; {
			to := min((from/every+1)*every, w.to)
			if e.step(w, from-w.from, to-w.from); mean != nil && to%every == 0 {
				r.store(r.point, r.sample)
				kernel.Axpy(mean, 1, r.sample)
			}
			from = to
		}
		return nil
	})
	floats.Scale(1/float64(z.deck.Rows/every), mean)
	r.store(r.point, x)
	return err
}

// step takes the steps of the window's rows [from, to).
func (e *epoch) step(w *window, from, to int) {
	if family, ok := e.objective.gradient.Family.(loss.Scalar); ok && e.batch == 1 {
		e.stepByRow(family, w, from, to)
		return
	}
	for first := from; first < to; first += e.batch {
		count := min(e.batch, to-first)
		e.derive(w, first, count)
		each := e.rate / float64(count)
		if e.tamed {
			each = e.rate / float64(e.batch) // so that a short last batch counts for no more than its rows
			e.tame(w, first, each)
		}
		for k := 0; e.ridge > 0 && k < e.outputs; k++ {
			e.point[k].shrink(1 - each*float64(count)*e.ridge)
		}
		e.accumulate(e.point, w, first, -each)
	}
}

// stepByRow is bound by latency, so each update shares its sweep with the next row's score, and both run on into the
// padding: a load cannot take its value straight from a masked store.
func (e *epoch) stepByRow(family loss.Scalar, w *window, from, to int) {
	v, stride := e.point[0], w.dense.Stride
	own, sparse := v.own[:stride], len(v.sparse) > 0
	row := w.dense.Data[from*stride:][:stride]
	dot := kernel.Dot(own, row)
	for i := from; i < to; i++ {
		score := dot + w.offset[i]
		if sparse {
			score += v.sparseScore(w, i)
		}
		slope, rate := family.Slope(score, w.y[i]), e.rate*w.weight[i]
		if e.tamed {
			if excess := e.rate * e.stiffness(w, i, slope); excess > 1 {
				rate /= excess
			}
		}
		if e.ridge > 0 {
			v.shrink(1 - e.rate*e.ridge)
		}
		next := w.dense.Data[min(i+1, to-1)*stride:][:stride]
		dot, row = kernel.AxpyDot(own, -rate*slope, row, next), next
		if sparse {
			v.addSparse(-rate*slope, w, i)
		}
	}
}

func (e *epoch) tame(w *window, first int, rate float64) {
	slope := &e.derived.Slope
	for i := range slope.Cols {
		if excess := rate * e.stiffness(w, first+i, slope.Data[i]); excess > 1 {
			for k := range slope.Rows {
				slope.Data[k*slope.Stride+i] /= excess
			}
		}
	}
}

// stiffness bounds the curvature that a row meets along its own step.
func (e *epoch) stiffness(w *window, row int, slope float64) float64 {
	curvature := e.curvature
	if e.poisson {
		curvature = w.y[row] + max(slope, 0)
	}
	return curvature * w.weight[row] * (w.norms[row] + w.one)
}
