package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/report"
	"github.com/descent/descent/optimize"
)

// A methodRace is the flags that have minimize and maximize set runs side by side.
type methodRace struct {
	solvers []string
	rates   []float64
}

func (r *methodRace) addFlags(g *flagGroup) {
	g.Var(listOf(&r.solvers, func(s *string) parsed { return oneOf(s, expressionSolvers[1:]...) }), "solvers", "race the solvers in a `LIST`, for up to 1000 iterations by default")
	g.Var(listOf(&r.rates, learningRate), "rates", "race the learning rates in a `LIST`")
}

func (r *methodRace) wanted() bool { return r.solvers != nil || r.rates != nil }

// A methodRun is one entry of such a race.
type methodRun struct {
	Name, Solver            string
	Rate                    float64
	Verdict, Message        string
	Iterations, Evaluations int
	Seconds, Value, Gap     float64
	X                       point

	method optimize.Method
}

// entries gives the rates to the solvers that take one. --solver and --rate count as lists of one.
func (j *optimizeJob) entries() (runs []methodRun, err error) {
	if j.starts.Count > 1 || j.results.trace != "" {
		return nil, errors.New("--starts and --trace are for one solver and rate: leave out --solvers and --rates")
	}
	solvers, rates := j.race.solvers, j.race.rates
	if j.solver != "" && j.solver != "auto" && !slices.Contains(solvers, j.solver) || solvers == nil {
		solvers = append(solvers, cmp.Or(strings.TrimPrefix(j.solver, "auto"), "batch"))
	}
	if j.rate > 0 && !slices.Contains(rates, j.rate) {
		rates = append(rates, j.rate)
	}
	for _, solver := range solvers {
		own := []float64{0}
		if rates != nil && record.TakesRate(solver) {
			own = rates
		}
		for _, rate := range own {
			run, steps := methodRun{Name: record.RunName(solver, rate), Solver: solver, Rate: cmp.Or(rate, math.NaN())}, optimize.Steps{Rate: rate}
			if rate > 0 || rates == nil {
				steps.Schedule = j.steps.Schedule
			}
			if run.method, err = optimize.MethodNamed(solver, steps); err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, record.CheckRace(len(runs))
}

func (j *optimizeJob) runRace(ctx context.Context, t *terrain) error {
	runs, err := j.entries()
	if err != nil {
		return usageError{err}
	}
	var best *optimize.Result
	var recorders []*record.Recorder
	for i := 0; i < len(runs) && ctx.Err() == nil; i++ {
		recorders = append(recorders, record.NewRecorder(runs[i].Name, len(runs)))
		result, err := j.enter(ctx, t, &runs[i], recorders[i])
		if err != nil {
			return err
		}
		if best == nil || j.better(result.Value, best.Value) {
			best = result
		}
	}
	if runs = runs[:len(recorders)]; best == nil {
		return ctx.Err()
	}
	best = j.aim(ctx, t, best)
	table, verdict := judge(runs, best.Value)
	if j.pictures.wanted() {
		err = j.draw(ctx, t, best, recorders, &report.Subject{Verdict: verdict, Results: []report.Table{table}})
	}
	if err = errors.Join(err, j.showRace(runs, table, verdict), ctx.Err()); err != nil || verdict.Good {
		return err
	}
	return fmt.Errorf("%w in any run", descent.ErrNotConverged)
}

// enter makes a run, and fills in how it went.
func (j *optimizeJob) enter(ctx context.Context, t *terrain, run *methodRun, recorder *record.Recorder) (*optimize.Result, error) {
	options, status := j.options, j.startStatus(false)
	defer status.Stop()
	options.Method, options.MaxIter = run.method, cmp.Or(options.MaxIter, record.RaceIterations)
	options.Observer = namedObserver(t.names, observer(nil, status, "value"))
	recordInto(&options, func(optimize.Iteration) *record.Recorder { return recorder })
	began := time.Now()
	result, err := j.seek(ctx, t, options)
	if errors.Is(err, optimize.ErrStart) {
		return nil, usagef("%w with --start", err)
	} else if err != nil {
		return nil, usagef("%s: %w", run.Name, err)
	}
	run.Verdict, run.Message = recorder.Verdict(result.Stop.Converged(), result.Stop, run.Rate), result.Message
	run.Iterations, run.Evaluations, run.Seconds = result.Iterations, result.Evaluations, time.Since(began).Seconds()
	run.Value, run.X = result.Value, point{t.names, result.X}
	return result, nil
}

// judge also sets the runs' gaps.
func judge(runs []methodRun, best float64) (report.Table, report.Verdict) {
	table := report.Table{{"Run", "Verdict", "Iterations", "Evaluations", "Time (ms)", "From the best"}}
	var standings []standing
	var quickest *methodRun
	for i := range runs {
		run := &runs[i]
		if run.Gap = math.Abs(run.Value - best); run.Verdict == optimize.Diverged.String() {
			run.Gap = math.Inf(1)
		}
		if run.Verdict == record.Converged && run.Rate > 0 && (quickest == nil || run.Iterations < quickest.Iterations) {
			quickest = run
		}
		table = append(table, []string{run.Name, run.Verdict, strconv.Itoa(run.Iterations), strconv.Itoa(run.Evaluations), milliseconds(run.Seconds), gap(run.Gap)})
		standings = append(standings, standing{run.Name, run.Verdict, run.Iterations})
	}
	advice := "The best value known is " + terminal.Number(best, optimumDigits) + "."
	if quickest != nil {
		advice += fmt.Sprintf(" For %s, use --rate %v, or none to have the steps chosen.", quickest.Solver, quickest.Rate)
	}
	return table, raceVerdict(standings, advice)
}

func (j *optimizeJob) showRace(runs []methodRun, table report.Table, verdict report.Verdict) error {
	if j.results.json {
		return writeJSON(j.stdout, struct{ Runs []methodRun }{runs})
	}
	return j.print(renderRace(table, terminal.Width(os.Stdout)) + "\n" + verdict.Advice + "\n")
}
