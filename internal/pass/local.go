package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/table"
)

// Local is the [Runner] for this machine.
type Local struct {
	// Progress, if set, hears how many splits of a pass over the source are done. Calls come one at a time.
	Progress func(done, splits int)

	src              table.Source
	memory, reserved int64
	workers          []*worker
	// catalog gave the codes in the store, and binder puts them in order once the plan has closed.
	catalog *design.Catalog
	store   *store
	binder  *design.Binder
	spare   sync.Pool
}

// Of the memory budget, this much is left to the runtime and the solver, and to each thread's buffers.
const baseMemory, threadMemory = 48 << 20, 8 << 20

// NewLocal returns a runner that uses at most about so many threads and bytes. It must be closed.
func NewLocal(src table.Source, threads int, memory int64) *Local {
	l := &Local{src: src, memory: memory}
	for range max(1, min(int64(threads), memory/4/threadMemory)) {
		l.workers = append(l.workers, &worker{Local: l, thread: len(l.workers)})
	}
	return l
}

// Close lets go of the kept blocks.
func (l *Local) Close() error {
	err := l.store.eachSpill((*spill).close)
	l.store, l.binder = nil, nil
	return err
}

// Run implements [Runner].
func (l *Local) Run(ctx context.Context, task *Task) (*State, error) {
	return l.RunSplits(ctx, task, 0, l.src.Splits())
}

// RunSplits carries out the task on splits [from, to).
func (l *Local) RunSplits(ctx context.Context, task *Task, from, to int) (*State, error) {
	if err := l.prepare(task); err != nil {
		return nil, err
	}
	if task.Peek {
		to = min(to, from+1)
	}
	span := task.span(to - from)
	// Each thread holds a state, and up to one more waits for it.
	threads := min(len(l.workers), int(l.memory/4/int64(16*task.Size()+1)))
	var total *State
	done := 0
	err := Ordered(ctx, max(1, (to-from+span-1)/span), threads, func(thread, part int) (*State, error) {
		return l.workers[thread].run(ctx, task, from+part*span, min(from+(part+1)*span, to))
	}, func(state *State) error {
		if done = min(done+span, to-from); l.Progress != nil && !task.Peek && (state.Survey != nil || task.Census) {
			l.Progress(done, to-from)
		}
		if total == nil {
			total = state
		} else {
			task.Merge(total, state)
			l.spare.Put(&state.Sums)
		}
		return nil
	})
	return total, cmp.Or(err, l.store.eachSpill((*spill).flush))
}

func (l *Local) prepare(task *Task) error {
	for _, w := range l.workers {
		w.reader, w.encoder = nil, nil
	}
	// What a solver makes of a job's sums is about a dozen times their size, and kept blocks must make way for it.
	const room = 12 * 8
	l.reserved = max(l.reserved, room*int64(task.Size()))
	budget := l.memory - baseMemory - int64(len(l.workers))*threadMemory - l.reserved
	if task.Plan.Open || l.store == nil || !l.store.dealt && l.store.grown > max(budget, 0)+baseMemory/4 {
		if err := l.Close(); err != nil {
			return err
		}
		l.store = &store{splits: make([][]record, l.src.Splits()), spills: make([]spill, len(l.workers))}
		l.catalog = design.NewCatalog(task.Plan)
	} else if l.binder == nil {
		l.binder = design.NewBinder(task.Plan.Layout(), l.catalog)
	}
	l.store.keep, l.store.budget = task.Keep, budget
	return nil
}

// newSums returns n zeros that begin on a cache line.
func (l *Local) newSums(n int) []float64 {
	if spare, ok := l.spare.Get().(*[]float64); ok && len(*spare) == n {
		clear(*spare)
		return *spare
	}
	return kernel.NewMatrix(1, n).Data[:n]
}

// A worker is what one thread keeps from split to split.
type worker struct {
	*Local
	thread       int
	reader       table.Reader
	encoder      *design.Encoder
	scratch      Scratch
	selector     design.Selector
	chosen       []int32
	stored, part design.Block
	buffer       []byte
}

var errPeeked = errors.New("the first block has been seen")

func (w *worker) run(ctx context.Context, task *Task, from, to int) (*State, error) {
	state := &State{Sums: w.newSums(task.Size())}
	if task.Census {
		state.Census = &table.Census{}
	}
	for split := from; split < to; split++ {
		first := 0
		if task.Firsts != nil {
			first = task.Firsts[split]
		}
		var err error
		switch {
		case task.Census:
			err = w.count(task, state.Census, split)
		case !task.Plan.Precise && w.store.splits[split] != nil:
			err = w.replay(ctx, task, state, split, first)
		default:
			err = w.read(ctx, task, state, split, first)
		}
		if err != nil && !errors.Is(err, errPeeked) {
			return nil, err
		}
	}
	return state, nil
}

// replay adds the stored blocks of a split, which has so many rows before it.
func (w *worker) replay(ctx context.Context, task *Task, state *State, split, first int) error {
	for i := range w.store.splits[split] {
		r := &w.store.splits[split][i]
		if task.Subset.touches(first, r.rows) {
			if err := w.store.load(&w.stored, r, w.binder, &w.buffer); err != nil {
				return err
			}
			w.stored.First = first
			w.add(task, state, &w.stored)
		}
		first += r.rows
	}
	return ctx.Err()
}

func (w *worker) count(task *Task, census *table.Census, split int) error {
	if w.reader == nil {
		w.reader = w.src.NewReader(table.CensusFields(task.Plan.Fields))
	}
	row := 0
	return w.reader.Read(split, func(b *table.Block) error {
		census.Add(b, split, row)
		row += b.Rows
		return nil
	})
}

// read decodes a split from the source, and keeps its blocks if the task says so.
func (w *worker) read(ctx context.Context, task *Task, state *State, split, first int) error {
	if w.reader == nil {
		w.reader, w.encoder = w.src.NewReader(task.Plan.Fields), design.NewEncoder(task.Plan, w.catalog)
	}
	if state.Survey == nil {
		state.Survey = design.NewSurvey(task.Plan)
	}
	var records []record
	if task.Keep != KeepNothing && !task.Plan.Precise {
		records = []record{}
	}
	before := state.Survey.Rows
	err := Encode(w.src, w.reader, w.encoder, state.Survey, split, func(_ *table.Block, b *design.Block) (err error) {
		if records != nil && b.Rows > 0 {
			if records, err = w.store.add(records, b, !task.Plan.Open, w.thread, &w.buffer); err != nil {
				return err
			}
		}
		b.First, first = first, first+b.Rows
		w.add(task, state, b)
		if err := ctx.Err(); err != nil || !task.Peek {
			return err
		}
		return errPeeked
	})
	if err == nil && records != nil {
		w.store.splits[split] = records
	}
	state.SplitRows = append(state.SplitRows, state.Survey.Rows-before)
	return err
}

// Encode reads a split, and yields each block of the table with its usable rows as numbers.
// The error for a faulty row names its place.
func Encode(src table.Source, reader table.Reader, encoder *design.Encoder, survey *design.Survey, split int, yield func(*table.Block, *design.Block) error) error {
	survey.At = design.Place{Split: split}
	return reader.Read(split, func(in *table.Block) error {
		b, err := encoder.Encode(in, survey)
		if fault, ok := errors.AsType[*design.RowError](err); ok {
			return fmt.Errorf("%s: %w", src.Place(split, survey.At.Row+fault.Row), fault)
		}
		if err != nil {
			return err
		}
		survey.At.Row += in.Rows
		return yield(in, b)
	})
}

func (w *worker) add(task *Task, state *State, b *design.Block) {
	if task.Job == nil || b.Rows == 0 {
		return
	}
	if !task.Subset.all() {
		w.chosen = task.Subset.pick(w.chosen[:0], b.First, b.Rows)
		if len(w.chosen) == 0 {
			return
		}
		if from, to := int(w.chosen[0]), int(w.chosen[len(w.chosen)-1])+1; to-from == len(w.chosen) {
			b.View(&w.part, from, to)
			b = &w.part
		} else {
			b = w.selector.Select(b, w.chosen)
		}
	}
	w.scratch.Reset()
	state.Sums = task.Job.Add(state.Sums, b, &w.scratch)
}
