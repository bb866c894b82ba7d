package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

type scoreJob struct {
	*app
	options descent.ScoreOptions
	input   input
	json    bool
}

// scoreResult is what --json prints.
type scoreResult struct {
	Family descent.Family
	Target string
	Labels []string
	descent.Metrics
	Notes []string
}

func (a *app) scoreCommand() *cobra.Command {
	job := &scoreJob{app: a}
	cmd := &cobra.Command{
		Use:   "score MODEL DATA...",
		Short: "Measure how well a model predicts other data",
		Example: `  descent score model.json houses.csv
  descent score model.json houses.csv --json`,
		Long: `DATA must have the model's target. Regressions get RMSE, MAE and R-squared, and classifiers get
accuracy, AUC, log loss and the confusion matrix. Rows that get no prediction are left out.

` + dataHelp,
		Args: needsModel,
		RunE: func(cmd *cobra.Command, args []string) error { return job.run(cmd.Context(), args[0], args[1:]) },
	}
	addFlags(cmd, "Rows", func(g *flagGroup) {
		g.StringVar(&job.options.Weights, "weights", "", "the column `COL` that says how much each row counts")
		addUnseen(g, &job.options.Unseen)
	})
	addFlags(cmd, "Reading", job.input.addFlags)
	addFlags(cmd, "Output", func(g *flagGroup) { g.BoolVar(&job.json, "json", false, "print the metrics as JSON") }, a.addQuiet)
	addFlags(cmd, "Resources", resourceFlags(&job.options.Resources), job.input.spark.addFlags)
	return cmd
}

func (j *scoreJob) run(ctx context.Context, modelPath string, paths []string) error {
	status := j.startWork(&j.options.Resources, false)
	defer status.Stop()
	model, src, err := j.input.openWithModel(ctx, modelPath, paths)
	if err != nil {
		return err
	}
	defer release(src)
	metrics, notes, err := model.Score(ctx, src, j.options)
	status.Stop()
	if j.note(notes...); err != nil {
		return err
	}
	if j.json {
		return writeJSON(j.stdout, scoreResult{model.Family(), model.Target(), model.Labels(), *metrics, notes})
	}
	return j.print(metricsSummary("Predictions of "+terminal.Line(model.Target()), metrics, model.Labels(), terminal.Width(os.Stdout)))
}
