package pass

import (
	"context"
	"errors"
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/table"
)

// Data is surveyed data, ready for any job. A copy with another Subset shares the runner.
type Data struct {
	Runner Runner
	Plan   *design.Plan
	Subset Subset
	Keep   Keep
	// Rows counts the usable rows, whatever the Subset.
	Rows    int
	firsts  []int
	classes []float64
	turns   *turns
}

// turns makes passes wait for each other, and counts them.
type turns struct {
	sync.Mutex
	taken int
}

// Sum runs a job. It is safe for concurrent use.
func (d Data) Sum(ctx context.Context, job Job) ([]float64, error) {
	task := &Task{Plan: d.Plan, Job: job, Keep: d.Keep}
	if _, numbered := job.(*FirstRows); numbered || !d.Subset.all() {
		task.Subset, task.Firsts = d.Subset, d.firsts
	}
	if _, precise := job.(*PreciseCross); precise && d.Plan.HasProducts() {
		task.Plan = new(*d.Plan)
		task.Plan.Precise = true
	}
	d.turns.Lock()
	defer d.turns.Unlock()
	d.turns.taken++
	state, err := d.Runner.Run(ctx, task)
	if err != nil {
		return nil, err
	}
	return state.Sums, nil
}

// ClassCounts returns the rows of each label as the survey counted them, or nil for a subset.
func (d Data) ClassCounts() []float64 {
	if !d.Subset.all() {
		return nil
	}
	return d.classes
}

// Passes counts the passes made so far, over any subset.
func (d Data) Passes() int {
	d.turns.Lock()
	defer d.turns.Unlock()
	return d.turns.taken
}

func newData(runner Runner, plan *design.Plan, state *State) Data {
	d := Data{Runner: runner, Plan: plan, turns: &turns{taken: 1}}
	for _, rows := range state.SplitRows {
		d.firsts = append(d.firsts, d.Rows)
		d.Rows += rows
	}
	return d
}

// Loaded is data with what its survey found.
type Loaded struct {
	Data
	Survey *design.Survey
	Notes  []string
	// Shift is near the means of the dense slots and the target.
	Shift Shift
	// Rider is the job that ran along with the survey, if any, and Sums its result.
	Rider Summary
	Sums  []float64
}

// A Strategy says, given an open plan and a shift, what job to run along with the survey and what to keep.
// Such a job must use neither categories nor labels, whose codes are not yet in order.
type Strategy func(plan *design.Plan, shift Shift) (Summary, Keep)

// Load surveys the source until the planner has nothing left to correct. That is usually once.
func Load(ctx context.Context, runner Runner, src table.Source, planner *design.Planner, strategy Strategy) (*Loaded, error) {
	for {
		plan := planner.Plan()
		loaded, err := survey(ctx, runner, planner, plan, strategy)
		if crowd, ok := errors.AsType[*design.CrowdError](err); ok {
			err = planner.Crowded(plan, crowd.Variable)
		} else if errors.Is(err, table.ErrGuess) {
			var fields []table.Field
			if fields, err = Settle(ctx, runner, src, plan); err == nil {
				planner.Settle(plan, fields)
			}
		}
		if loaded != nil || err != nil {
			return loaded, err
		}
	}
}

// survey tries one plan, and returns nothing if the planner has thought better of it.
func survey(ctx context.Context, runner Runner, planner *design.Planner, plan *design.Plan, strategy Strategy) (*Loaded, error) {
	dense := plan.Layout().Dense
	means := &Moments{Shape{Dense: dense, Slots: dense, Shift: Shift{Dense: make([]float64, dense)}}}
	peek, err := runner.Run(ctx, &Task{Plan: plan, Job: means, Peek: true})
	if err != nil || peek.Survey != nil && planner.Anticipate(plan, peek.Survey) {
		return nil, err
	}
	loaded := &Loaded{Shift: Shift{Dense: make([]float64, dense)}}
	if weight := means.Product(peek.Sums, One, One); weight > 0 {
		for slot := range dense {
			loaded.Shift.Dense[slot] = means.Product(peek.Sums, slot, One) / weight
		}
		if plan.Find(design.Target) >= 0 {
			loaded.Shift.Target = means.Product(peek.Sums, Y, One) / weight
		}
	}
	task := &Task{Plan: plan}
	loaded.Rider, task.Keep = strategy(plan, loaded.Shift)
	task.Job = loaded.Rider
	state, err := runSurvey(ctx, runner, task)
	if err != nil || planner.Revise(plan, state.Survey) {
		return nil, err
	}
	closed, err := planner.Finish(plan, state.Survey)
	if err != nil {
		return nil, err
	}
	loaded.Data, loaded.Survey, loaded.Sums = newData(runner, closed, state), state.Survey, state.Sums
	loaded.Keep = task.Keep
	for _, label := range closed.Labels() {
		loaded.classes = append(loaded.classes, float64(state.Survey.Variables[closed.Find(design.Label)].Levels[label]))
	}
	loaded.Notes = planner.Notes(plan, state.Survey)
	return loaded, nil
}

func runSurvey(ctx context.Context, runner Runner, task *Task) (*State, error) {
	state, err := runner.Run(ctx, task)
	if err == nil && state.Survey == nil { // a source of no splits
		state.Survey = design.NewSurvey(task.Plan)
	}
	return state, err
}

// Settle takes a census, and returns the plan's fields as all their cells call for.
func Settle(ctx context.Context, runner Runner, src table.Source, plan *design.Plan) ([]table.Field, error) {
	state, err := runner.Run(ctx, &Task{Plan: plan, Census: true})
	if err != nil {
		return nil, err
	}
	fields, err := state.Census.Settle(src, plan.Fields)
	if err == nil && !plan.Open {
		err = plan.CheckUnits(src, fields)
	}
	return fields, err
}

// Apply runs a job on a source under a closed plan, which it first corrects if the source has guessed wrong.
func Apply(ctx context.Context, runner Runner, src table.Source, plan *design.Plan, job Job, keep Keep) (*Loaded, error) {
	task := &Task{Plan: plan, Job: job, Keep: keep}
	state, err := runSurvey(ctx, runner, task)
	if errors.Is(err, table.ErrGuess) {
		if plan.Fields, err = Settle(ctx, runner, src, plan); err == nil {
			state, err = runSurvey(ctx, runner, task)
		}
	}
	if err != nil {
		return nil, err
	}
	return &Loaded{Data: newData(runner, plan, state), Survey: state.Survey, Sums: state.Sums}, nil
}
