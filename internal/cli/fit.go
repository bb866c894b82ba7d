package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
)

type fitJob struct {
	*app
	flags    fitFlags
	results  resultFlags
	pictures pictureFlags
	out      string
	curve    *record.Recorder
}

func (a *app) fitCommand() *cobra.Command {
	job := &fitJob{app: a}
	cmd := &cobra.Command{
		Use:   "fit DATA... --target COL",
		Short: "Fit a linear model and print its coefficients",
		Example: `  descent fit houses.csv --target price --out model.json
  descent fit houses.csv --formula 'price ~ log(area) + powers(age, 2) + town'
  descent fit houses.csv --target town --l2 auto --holdout 0.2
  descent fit four-houses.csv --target price --solver batch --rate 0.5 --trace -`,
		Long: dataHelp + `

Coefficients, and their gradient in a trace, are in the data's units. The rate, the step and the
gradient's norm are on standardised features, unless --no-standardize is given.`,
		RunE: func(cmd *cobra.Command, paths []string) error { return job.run(cmd.Context(), paths) },
	}
	job.flags.addTo(cmd)
	addFlags(cmd, "Output", job.addOut, job.results.addFlags, job.pictures.addFlags, a.addQuiet)
	addFlags(cmd, "Resources", resourceFlags(&job.flags.Resources), job.flags.input.spark.addFlags)
	return cmd
}

func (j *fitJob) addOut(g *flagGroup) {
	g.VarP(fileName(&j.out), "out", "o", "save the model as `FILE`")
}

func (j *fitJob) check() error {
	if j.out == standardStream {
		return usagef("--out needs a file name, because the result goes to standard output")
	}
	options := j.flags.options(nil)
	return cmp.Or(j.results.check(), options.Check(), j.flags.input.spark.checkFit(&options))
}

func (j *fitJob) run(ctx context.Context, paths []string) error {
	if err := j.check(); err != nil {
		return err
	}
	status := j.startWork(&j.flags.Resources, j.results.trace == standardStream)
	defer status.Stop()
	src, err := j.flags.input.open(ctx, paths, j.pictures.outputs(output{"out", j.out}, output{"trace", j.results.trace})...)
	if err != nil {
		return err
	}
	defer release(src)

	var result *descent.Result
	var verdict error
	err = j.traced(j.results.trace, "loss", func(t *trace) error {
		options := j.flags.options(src.Columns())
		options.Observer, options.Record = observer(t, status, "loss"), j.pictures.wanted()
		j.curve = j.watchCurve(&options.Observer, j.results.json)
		result, verdict = descent.Fit(ctx, src, options)
		status.Stop()
		if result == nil {
			return verdict
		}
		return j.save(ctx, result)
	})
	if result == nil {
		return err
	}
	// Files come first, so that a reader who leaves early, as head does, cannot cost the model.
	return cmp.Or(errors.Join(err, j.show(result)), j.explain(verdict, result))
}

func (j *fitJob) save(ctx context.Context, result *descent.Result) error {
	err := ctx.Err()
	if err == nil && result.Recording != nil {
		err = j.writePictures(ctx, &j.pictures, fitSubject(result))
	}
	// A picture that cannot be written does not cost the model.
	if errors.Is(err, context.Canceled) || j.out == "" || result.Model == nil {
		return err
	}
	return errors.Join(err, result.Model.Save(j.out))
}

func (j *fitJob) show(result *descent.Result) error {
	j.note(result.Notes...)
	if j.results.json {
		return writeJSON(j.stdout, result)
	}
	width := terminal.Width(os.Stdout)
	return j.print(withCurve(fitSummary(result, width), j.curve, "loss", width))
}

// explain adds what became of the model to the error of a fit that fell short.
func (j *fitJob) explain(verdict error, result *descent.Result) error {
	switch {
	case verdict == nil || j.out == "":
		return verdict
	case result.Model == nil:
		return fmt.Errorf("%w\nNo model was written", verdict)
	}
	return fmt.Errorf("%w\nThe model in %q is marked as not converged", verdict, j.out)
}
