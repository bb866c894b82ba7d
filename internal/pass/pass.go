// Package pass runs computations over data. Every one is a [Job]: a sum over blocks, taken in parts whose
// boundaries depend only on the data and the job, and merged in order. So the bits of a result depend neither on
// the number of threads nor on whether a [Runner] has the blocks in memory, on disk or on a cluster.
package pass

import (
	"context"
	"encoding/gob"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/table"
)

// A Job is a sum over blocks. It holds only its parameters, so goroutines can share it and gob can send it.
type Job interface {
	// Size is the number of sums, which start at zero.
	Size() int
	// Add adds a block to the sums and returns them. A job that collects values may append to them.
	Add(sums []float64, b *design.Block, scratch *Scratch) []float64
}

// A merger is a job whose sums merge by something other than addition.
type merger interface {
	Merge(sums, later []float64) []float64
}

func init() {
	for _, job := range []Job{&Moments{}, &Cross{}, &PreciseCross{}, &Gradient{}, &Both{}, &Score{}, &Ranks{}, &Residuals{}, &Reach{}, &Collect{}, &FirstRows{}} {
		gob.Register(job)
	}
}

// Keep says how much of a pass's blocks later passes should find ready.
type Keep uint8

// What to keep.
const (
	KeepNothing Keep = iota
	// KeepSome keeps a fixed, small amount. The rest is read again.
	KeepSome
	// KeepAll keeps what the memory allows, and spills the rest to disk.
	KeepAll
)

// A Task is one pass.
type Task struct {
	Plan *design.Plan
	// Job may be nil, for a pass that only surveys.
	Job Job
	// Census asks for a census of the plan's fields, and nothing else.
	Census bool
	// Peek stops the pass after the first block.
	Peek bool
	// Keep says what to keep of the splits that are read. A pass under an open plan discards all that was kept.
	Keep Keep
	// Subset limits the job to some rows. It needs Firsts, the number of usable rows before each split.
	Subset Subset
	Firsts []int
}

// A State is the outcome of a task on a run of splits.
type State struct {
	Sums []float64
	// Survey and SplitRows, the usable rows of each split, cover only what was read from the source.
	Survey    *design.Survey
	SplitRows []int
	Census    *table.Census
}

// A Runner carries out tasks on one source, one at a time.
type Runner interface {
	Run(ctx context.Context, task *Task) (*State, error)
}

// Merge adds to a state that of the splits that follow.
func (t *Task) Merge(state, later *State) {
	state.SplitRows = append(state.SplitRows, later.SplitRows...)
	if t.Census {
		state.Census.Merge(later.Census)
	}
	if state.Survey == nil {
		state.Survey = later.Survey
	} else if later.Survey != nil {
		state.Survey.Merge(later.Survey)
	}
	if custom, ok := t.Job.(merger); ok {
		state.Sums = custom.Merge(state.Sums, later.Sums)
	} else {
		kernel.Axpy(state.Sums, 1, later.Sums)
	}
}

// Size is the number of sums, which is 0 with no job.
func (t *Task) Size() int {
	if t.Job == nil {
		return 0
	}
	return t.Job.Size()
}

// span is the number of splits that share one state. Clearing and merging a large state must stay cheap beside
// filling it, while a large source still has parts enough for many cores.
func (t *Task) span(splits int) int {
	const sumsPerPass, fewestParts = 1 << 21, 4
	splitsPerPart := 128
	if cross, ok := t.Job.(*Cross); ok && cross.Dense == cross.Slots {
		splitsPerPart = 8 // every row adds to every sum
	}
	parts := max(sumsPerPass/max(t.Size(), 1), splits/splitsPerPart, fewestParts)
	return max(1, (splits+parts-1)/parts)
}
