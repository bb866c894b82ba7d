package model

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// NotConverged is the note for whoever uses a model that is not at the optimum.
const NotConverged = "the fit of this model did not converge, so its predictions may be far from the best"

// A Request says how to predict the rows of a source.
type Request struct {
	Source table.Source
	Unseen design.Policy
	// Interval is nil for none. With one, the model must have a Spread.
	Interval *Interval
	Threads  int
	Memory   int64
	// Progress, if set, hears what share of the source is done.
	Progress func(share float64)
}

// A batch is the predictions for every row of a table's block.
type batch struct {
	// numbers has a column for each row, which is NaN where there is no prediction. Its rows are the mean, or
	// each class's probability; then the lower and upper bounds, if they were asked for.
	numbers kernel.Matrix
	// classes has a classifier's choice for each row, or -1.
	classes []int
	// kept holds the cells of the columns that are copied through.
	kept []table.Vector
}

// A sink turns batches into items of output, and takes those in the order of the rows.
type sink[T any] interface {
	// Render appends a batch's items. Many goroutines call it at once.
	Render(items []T, b *batch) []T
	Take(items []T) error
	// Restart forgets all that was taken.
	Restart() error
}

// run predicts every row of the source into the sink, along with the cells of the kept columns.
func run[T any](ctx context.Context, m *Model, r *Request, kept []table.Field, out sink[T]) (notes []string, err error) {
	plan, err := design.Match(m.Design.Through(design.Offset), r.Source)
	if err != nil {
		return nil, err
	}
	plan.Unseen = r.Unseen
	seen, err := sweep(ctx, m, r, plan, kept, out)
	if errors.Is(err, table.ErrGuess) {
		runner := pass.NewLocal(r.Source, r.Threads, r.Memory)
		plan.Fields, err = pass.Settle(ctx, runner, r.Source, plan)
		if err = errors.Join(err, runner.Close(), out.Restart()); err == nil {
			seen, err = sweep(ctx, m, r, plan, kept, out)
		}
	}
	if err != nil {
		return nil, err
	}
	notes = slices.Concat(r.Source.Notes(), seen.survey.Notes(plan, "could not predict"))
	if seen.overflows > 0 {
		notes = append(notes, fmt.Sprintf("could not predict %s for a result too large for a float64", english.Plural(seen.overflows, "row", "")))
	}
	if !m.Converged {
		notes = append(notes, NotConverged)
	}
	return notes, nil
}

// An account is what became of some rows.
type account struct {
	survey    *design.Survey
	overflows int
}

// add stops listing unseen levels once there are very many, so that a column of IDs takes bounded memory.
func (a *account) add(later account) {
	const mostListed = 1 << 16
	for i, tally := range a.survey.Variables {
		if len(tally.Levels) >= mostListed {
			maps.DeleteFunc(later.survey.Variables[i].Levels, func(level string, _ int) bool { return tally.Levels[level] == 0 })
		}
	}
	a.survey.Merge(later.survey)
	a.overflows += later.overflows
}

func sweep[T any](ctx context.Context, m *Model, r *Request, plan *design.Plan, kept []table.Field, out sink[T]) (account, error) {
	const threadMemory = 32 << 20
	type part struct {
		account
		items []T
	}
	src, threads := r.Source, int(max(1, min(int64(r.Threads), r.Memory/threadMemory)))
	workers, buffers := make([]*worker, threads), make([][]T, threads)
	total, done := account{survey: design.NewSurvey(plan)}, 0
	err := pass.Ordered(ctx, src.Splits(), threads, func(thread, split int) (part, error) {
		if workers[thread] == nil {
			workers[thread] = newWorker(m, r, plan, kept)
		}
		w, items, seen := workers[thread], buffers[thread][:0], account{survey: design.NewSurvey(plan)}
		err := pass.Encode(src, w.reader, w.encoder, seen.survey, split, func(in *table.Block, usable *design.Block) error {
			seen.overflows += w.predict(in.Rows, usable)
			w.batch.kept = in.Vectors[len(plan.Fields):]
			items = out.Render(items, &w.batch)
			return ctx.Err()
		})
		buffers[thread] = items
		return part{seen, slices.Clone(items)}, err
	}, func(p part) error {
		total.add(p.account)
		if done++; r.Progress != nil {
			r.Progress(float64(done) / float64(src.Splits()))
		}
		return out.Take(p.items)
	})
	return total, err
}

// A worker is what one thread keeps from block to block.
type worker struct {
	*Model
	reader  table.Reader
	encoder *design.Encoder
	gauge   *gauge
	scratch pass.Scratch
	batch   batch
	// means is the number of the batch's rows of numbers that come before the bounds, and width that of all.
	means, width int
}

func newWorker(m *Model, r *Request, plan *design.Plan, kept []table.Field) *worker {
	w := &worker{Model: m, reader: r.Source.NewReader(slices.Concat(plan.Fields, kept)), encoder: design.NewEncoder(plan, nil)}
	w.means = max(len(m.Design.Labels()), 1)
	if w.width = w.means; r.Interval != nil {
		w.gauge, w.width = newGauge(m.Spread, *r.Interval, plan.Layout().Dense), w.means+2
	}
	return w
}

// predict fills the batch for a block of so many rows, and counts the usable ones that overflowed.
func (w *worker) predict(rows int, usable *design.Block) (overflows int) {
	w.scratch.Reset()
	w.batch.numbers, w.batch.classes = w.scratch.Rows(w.width, rows), w.batch.classes[:0]
	if w.means > 1 {
		reuse.Slice(&w.batch.classes, rows)
	}
	if usable.Rows > 0 {
		w.compute(w.batch.numbers.Slice(0, w.width, 0, usable.Rows), usable)
	}
	// The usable rows move out to their places, last first so that none is overwritten.
	for row, from := rows-1, usable.Rows-1; row >= 0; row-- {
		if from < 0 || usable.SourceRow(from) != row {
			w.batch.blank(row)
			continue
		}
		if !finite(w.batch.numbers.Data[from]) {
			w.batch.blank(row)
			overflows++
		} else if from != row {
			w.batch.move(row, from)
		}
		from--
	}
	return overflows
}

func (w *worker) compute(numbers kernel.Matrix, b *design.Block) {
	scores := w.Scores(b, &w.scratch)
	for k := range scores.Rows {
		copy(numbers.Row(w.means-scores.Rows+k), scores.Row(k))
	}
	if means := numbers.Slice(0, w.means, 0, b.Rows); w.means == 1 {
		w.invertLink(means)
	} else {
		for row := range b.Rows {
			w.batch.classes[row] = pass.Likeliest(scores, row)
		}
		w.toProbabilities(means)
	}
	if w.gauge == nil {
		return
	}
	lower, upper := numbers.Slice(w.means, w.means+1, 0, b.Rows), numbers.Slice(w.means+1, w.means+2, 0, b.Rows)
	scratch := w.scratch.Floats(len(w.gauge.base))
	for row, score := range scores.Row(0) {
		reach := w.gauge.reach(b, row, scratch)
		lower.Data[row], upper.Data[row] = score-reach, score+reach
	}
	w.invertLink(lower)
	w.invertLink(upper)
}

func (b *batch) blank(row int) {
	for k := range b.numbers.Rows {
		b.numbers.Row(k)[row] = math.NaN()
	}
	if len(b.classes) > 0 {
		b.classes[row] = -1
	}
}

func (b *batch) move(to, from int) {
	for k := range b.numbers.Rows {
		b.numbers.Row(k)[to] = b.numbers.Row(k)[from]
	}
	if len(b.classes) > 0 {
		b.classes[to] = b.classes[from]
	}
}
