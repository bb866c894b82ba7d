package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/expr"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/optimize"
)

// A direction is all that tells minimize from maximize.
type direction struct {
	command, optimum, examples string
	ascend                     bool
}

var (
	minimize = direction{command: "minimize", optimum: "Minimum", examples: `  descent minimize '100*(y-x^2)^2+(1-x)^2' --start x=-1.2,y=1
  descent minimize 'x^2' --start x=5 --solver batch --rate 0.4 --trace -
  descent minimize 'sin(3*x)+x^2/10' --bounds x=-3:3 --starts 20`}
	maximize = direction{command: "maximize", optimum: "Maximum", ascend: true, examples: `  descent maximize '-x^2+4*x'
  descent maximize 'x*y*exp(-x-y)' --start x=2,y=2 --bounds x=0:,y=0:`}
)

type optimizeJob struct {
	*app
	direction
	variables        variableFlags
	options          optimize.Options
	solver, schedule string
	rate             float64
	steps            optimize.Steps
	race             methodRace
	starts           optimize.Starts
	results          resultFlags
	pictures         pictureFlags
	curve            *record.Recorder
}

func (a *app) optimizeCommand(d direction) *cobra.Command {
	job := &optimizeJob{app: a, direction: d}
	cmd := &cobra.Command{
		Use:     d.command + " EXPR",
		Short:   "Find a " + strings.ToLower(d.optimum) + " of an expression",
		Example: d.examples,
		Long: `EXPR has numbers, variables, pi, e, + - * / ^, exp, log, sqrt, abs, and the trigonometric and
hyperbolic functions. Its derivatives are exact. The optimum is a local one: --starts finds others.`,
		Args:              needsExpression,
		ValidArgsFunction: cobra.NoFileCompletions,
		Annotations:       map[string]string{expressionKey: "yes"},
		RunE:              func(cmd *cobra.Command, args []string) error { return job.run(cmd.Context(), args[0]) },
	}
	o := &job.options
	addFlags(cmd, "Variables", job.variables.addFlags, job.addStarts)
	addFlags(cmd, "Solver", job.addSolver, job.race.addFlags)
	addFlags(cmd, stoppingHeading, stopping{&o.MaxIter, &o.Tol, &o.TolLoss, &o.TolStep, &o.Timeout, "(default 1e-8)"}.addFlags)
	addFlags(cmd, "Output", job.results.addFlags, job.pictures.addFlags, a.addQuiet)
	addFlags(cmd, "Resources", func(g *flagGroup) { addThreads(g, &job.starts.Workers) })
	return cmd
}

func (j *optimizeJob) addStarts(g *flagGroup) {
	g.Var(count(&j.starts.Count, 1), "starts", "run from `N` starts, spread within the bounds or around --start, and list the optima")
	g.Var(seed(&j.options.Seed), "seed", "`N` fixes those starts (default 0)")
}

// An expression has no rows, so the stochastic solvers have nothing to sample.
var expressionSolvers = []string{"auto", "batch", "momentum", "nesterov", "adam", "newton", "bfgs", "lbfgs", "cg"}

func (j *optimizeJob) addSolver(g *flagGroup) {
	g.Var(oneOf(&j.solver, expressionSolvers...), "solver", "`NAME` is "+strings.Join(expressionSolvers, ", ")+" (default auto: newton, then bfgs and lbfgs if it fails; batch with --rate)")
	addRate(g, &j.rate, &j.schedule)
}

// check also settles the method.
func (j *optimizeJob) check() (err error) {
	if j.starts.Count > 1 && j.results.trace != "" {
		return errors.New("--trace follows one run: leave out --starts, and choose the run with --start")
	}
	steps := optimize.Steps{Rate: j.rate}
	if j.schedule != "" && j.schedule != "constant" {
		if steps.Schedule, err = optimize.ScheduleNamed(j.schedule); err != nil {
			return err
		}
	}
	if j.steps = steps; j.race.wanted() {
		return nil
	}
	if j.solver != "" && j.solver != "auto" {
		j.options.Method, err = optimize.MethodNamed(j.solver, steps)
	} else if steps.Rate > 0 || steps.Schedule != nil {
		j.options.Method, err = optimize.MethodNamed("batch", steps)
	}
	return cmp.Or(err, j.results.check())
}

func (j *optimizeJob) run(ctx context.Context, text string) error {
	expression, err := expr.Parse(text)
	if err = cmp.Or(err, j.check()); err != nil {
		return usageError{err}
	}
	names, problem := expression.Variables(), expression.Problem()
	start, err := j.variables.resolve(names, &problem)
	if err != nil {
		return usageError{err}
	}
	if err := checkOutputs(j.pictures.outputs(output{"trace", j.results.trace}), nil); err != nil {
		return err
	}
	ground := &terrain{strings.ReplaceAll(text, "−", "-"), names, problem, start}
	if j.race.wanted() {
		return j.runRace(ctx, ground)
	}
	return j.runOne(ctx, ground)
}

// runOne uses one method, from one start or many.
func (j *optimizeJob) runOne(ctx context.Context, ground *terrain) error {
	var survey *optimize.Survey
	err := j.traced(j.results.trace, "value", func(t *trace) (err error) {
		status := j.startStatus(j.results.trace == standardStream)
		defer status.Stop()
		observe := observer(t, status, "value")
		if j.starts.Count <= 1 {
			j.curve = j.watchCurve(&observe, j.results.json)
		}
		j.options.Observer = namedObserver(ground.names, observe)
		recorders := j.recordStarts()
		switch survey, err = j.solve(ctx, ground); {
		case errors.Is(err, optimize.ErrStart):
			return usagef("%w with --start", err)
		case err != nil && (t == nil || t.rows == 0): // an expression cannot fail, so all but a failed write is misuse
			return usageError{err}
		case err == nil && j.pictures.wanted():
			return j.drawSurvey(ctx, ground, survey, *recorders)
		}
		return cmp.Or(err, ctx.Err())
	})
	if survey == nil {
		return err
	}
	result := newOptimizeResult(ground.names, survey)
	if err := errors.Join(err, j.show(result)); err != nil || result.Converged {
		return err
	}
	return fmt.Errorf("%w: %s", descent.ErrNotConverged, result.Message)
}

func namedObserver(names []string, observe func(descent.Iteration) error) func(optimize.Iteration) error {
	if observe == nil {
		return nil
	}
	return func(it optimize.Iteration) error {
		return observe(descent.Iteration{
			Index: it.Index, Loss: it.Value, Objective: it.Value, GradientNorm: it.GradientNorm, Rate: it.Rate, Step: it.Step,
			Names: names, Coefficients: it.X, Gradient: it.Gradient,
		})
	}
}

// solve presents a single run as a survey from one start.
func (j *optimizeJob) solve(ctx context.Context, t *terrain) (*optimize.Survey, error) {
	if j.starts.Maximize = j.ascend; j.starts.Count > 1 {
		return optimize.MultiStart(ctx, t.problem, t.start, j.starts, j.options)
	}
	result, err := j.seek(ctx, t, j.options)
	if err != nil {
		return nil, err
	}
	survey := &optimize.Survey{Best: result, Runs: 1, Evaluations: result.Evaluations}
	if result.Stop.Converged() {
		survey.Optima = []optimize.Optimum{{Result: result, Count: 1}}
	}
	return survey, nil
}

func (j *optimizeJob) show(r *optimizeResult) error {
	if j.results.json {
		return writeJSON(j.stdout, r)
	}
	width := terminal.Width(os.Stdout)
	return j.print(withCurve(r.summary(j.optimum, width), j.curve, "value", width))
}
