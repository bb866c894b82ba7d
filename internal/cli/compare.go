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

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/report"
	"github.com/descent/descent/internal/solve"
)

type compareJob struct {
	*app
	flags    fitFlags
	race     descent.Race
	scaling  string
	json     bool
	pictures pictureFlags
}

func (a *app) compareCommand() *cobra.Command {
	job := &compareJob{app: a}
	cmd := &cobra.Command{
		Use:   "compare DATA... --target COL",
		Short: "Race solvers or learning rates on the same data",
		Example: `  descent compare houses.csv --target price --plot race.png
  descent compare houses.csv --target price --rates auto --report rates.html
  descent compare four-houses.csv --target price --rates auto --scaling both`,
		Long: dataHelp + `

The data is read once, and all runs start from one point. The stopping rules apply to each run, and
--max-iter defaults to 1000. The exit status is 3 if no run converges.`,
		RunE: func(cmd *cobra.Command, paths []string) error { return job.run(cmd.Context(), paths) },
	}
	addFlags(cmd, "Race", job.addRace)
	job.flags.addTo(cmd)
	addFlags(cmd, "Output", func(g *flagGroup) { addJSON(g, &job.json) }, job.pictures.addFlags, a.addQuiet)
	addFlags(cmd, "Resources", resourceFlags(&job.flags.Resources), job.flags.input.spark.addFlags)
	// These are about one model, or are lists of one.
	for _, name := range []string{"solver", "rate", "se", "confidence"} {
		cmd.Flag(name).Hidden = true
	}
	return cmd
}

func (j *compareJob) addRace(g *flagGroup) {
	g.Var(listOf(&j.race.Solvers, func(s *descent.Solver) parsed { return oneOf(s, solve.Solvers()...) }), "solvers",
		"the `LIST` to race (default: batch, sgd, minibatch, adam, lbfgs, newton and ols as they suit; batch alone with --rates or --scaling both)")
	rates := listOf(&j.race.Rates, learningRate)
	g.Var(parsed{words: []string{"auto"}, set: func(text string) error {
		if j.race.AutoRates = text == "auto"; j.race.AutoRates {
			return nil
		}
		return rates.Set(text)
	}}, "rates", "a `LIST` of learning rates, or auto to sweep from too small to too large")
	g.Var(oneOf(&j.scaling, "standard", "raw", "both"), "scaling", "the `KIND` of features to step on: standard (default), raw or both")
}

func learningRate(to *float64) parsed {
	return number(to, "positive numbers, as in 0.001,0.01,0.1", func(x float64) bool { return x > 0 })
}

// listOf takes items between commas, and leaves out those that it has already.
func listOf[T comparable](to *[]T, item func(*T) parsed) parsed {
	return parsed{words: item(nil).words, set: func(text string) error {
		for part := range strings.SplitSeq(text, ",") {
			var value T
			if err := item(&value).Set(strings.TrimSpace(part)); err != nil {
				return err
			}
			if !slices.Contains(*to, value) {
				*to = append(*to, value)
			}
		}
		return nil
	}}
}

func (j *compareJob) check() error {
	if j.flags.NoStandardize && cmp.Or(j.scaling, "raw") != "raw" {
		return usagef("--no-standardize is --scaling raw: give one of them")
	}
	j.flags.NoStandardize, j.race.BothScalings = j.flags.NoStandardize || j.scaling == "raw", j.scaling == "both"
	return j.flags.input.spark.checkFit(&j.flags.Options)
}

func (j *compareJob) run(ctx context.Context, paths []string) error {
	if err := j.check(); err != nil {
		return err
	}
	status := j.startWork(&j.flags.Resources, false)
	defer status.Stop()
	src, err := j.flags.input.open(ctx, paths, j.pictures.outputs()...)
	if err != nil {
		return err
	}
	defer release(src)
	options := j.flags.options(src.Columns())
	options.Observer, options.Record = observer(nil, status, "loss"), j.pictures.wanted()
	c, verdict := descent.Compare(ctx, src, options, j.race)
	if status.Stop(); c == nil {
		return verdict
	}
	if c.Recording != nil {
		err = j.writePictures(ctx, &j.pictures, compareSubject(c))
	}
	return cmp.Or(errors.Join(err, j.show(c)), verdict)
}

func (j *compareJob) show(c *descent.Comparison) error {
	if j.note(c.Notes...); j.json {
		return writeJSON(j.stdout, c)
	}
	parts := []string{modelTitle(c.Family, c.Target, c.Rows) + "\n", renderRace(compareTable(c), terminal.Width(os.Stdout)), passesNote(c) + "\n"}
	if advice := rateAdvice(c); advice != nil {
		parts = append(parts, strings.Join(advice, "\n")+"\n")
	}
	return j.print(strings.Join(parts, "\n"))
}

func compareTable(c *descent.Comparison) report.Table {
	table := report.Table{{"Run", "Verdict", "Iterations", "Passes", "Time (ms)", "Above the best"}}
	for _, run := range c.Runs {
		table = append(table, []string{run.Name, run.Verdict, strconv.Itoa(run.Iterations), strconv.Itoa(run.Passes), milliseconds(run.Seconds), gap(run.Gap)})
	}
	return table
}

func milliseconds(seconds float64) string { return fmt.Sprintf("%.2f", 1000*seconds) }

func gap(x float64) string {
	if !(x < math.Inf(1)) {
		return "-"
	}
	return terminal.Number(x, 2)
}

func passesNote(c *descent.Comparison) string {
	const text = "Passes over the data and times leave out the first reading, which all runs share."
	if c.Family != descent.Gaussian || !slices.ContainsFunc(c.Runs, func(r descent.Run) bool { return r.Passes < r.Iterations }) {
		return text
	}
	return text + "\nIt leaves sums from which least squares gets its full gradient with no further pass."
}

func rateAdvice(c *descent.Comparison) (lines []string) {
	for _, a := range c.Advice {
		line := fmt.Sprintf("For %s", a.Solver)
		if !a.Standardized {
			line += " on raw features"
		}
		if math.IsNaN(a.Recommended) {
			line += ", try smaller rates, a --schedule, or no rate to have the steps chosen."
		} else {
			line += fmt.Sprintf(", use --rate %v, or none to have the steps chosen.", a.Recommended)
		}
		if !math.IsNaN(a.Stable) {
			line += " Rates above about " + terminal.Number(a.Stable, 3) + " are unstable."
		}
		lines = append(lines, line)
	}
	return lines
}

func compareSubject(c *descent.Comparison) *report.Subject {
	runs := make([]standing, len(c.Runs))
	for i, run := range c.Runs {
		runs[i] = standing{run.Name, run.Verdict, run.Iterations}
	}
	return &report.Subject{
		Title: modelTitle(c.Family, c.Target, c.Rows), Measure: "loss", Recording: c.Recording,
		Verdict: raceVerdict(runs, strings.Join(rateAdvice(c), " ")), Family: c.Family, Target: c.Target, Rows: c.Rows,
		Results: []report.Table{compareTable(c)}, Reading: []report.Table{columnTable(c.Columns)},
		Notes: append([]string{strings.ReplaceAll(passesNote(c), "\n", " ")}, c.Notes...),
	}
}
