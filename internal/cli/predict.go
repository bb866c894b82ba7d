package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
)

type predictJob struct {
	*app
	options descent.PredictOptions
	keep    columnList
	input   input
	out     string
}

func (a *app) predictCommand() *cobra.Command {
	job := &predictJob{app: a}
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA...",
		Short: "Write a model's predictions as CSV",
		Example: `  descent predict model.json new-houses.csv
  descent predict model.json new-houses.csv --keep id --interval prediction --out prices.csv`,
		Long: `Columns are matched by name, and each row of DATA gets one row, with a column "prediction".
A classifier adds p_LABEL for each class. A row that lacks a value gets an empty prediction.

` + dataHelp,
		Args: needsModel,
		RunE: func(cmd *cobra.Command, args []string) error { return job.run(cmd.Context(), args[0], args[1:]) },
	}
	addFlags(cmd, "Predictions", job.addPredictions)
	addFlags(cmd, "Reading", job.input.addFlags)
	addFlags(cmd, "Output", job.addOutput, a.addQuiet)
	addFlags(cmd, "Resources", resourceFlags(&job.options.Resources))
	return cmd
}

func needsModel(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("no model: name the file that fit --out saved, and then the data")
	}
	return nil
}

func addUnseen(g *flagGroup, to *descent.Unseen) {
	g.Var(oneOf(to, "empty", "error", "baseline"), "unseen",
		"the `RULE` for a level, or combination of levels, that the model has not seen: empty (default; no prediction), error or baseline")
}

func (j *predictJob) addPredictions(g *flagGroup) {
	g.Var(&j.keep, "keep", "`COLS` to copy to the output")
	addUnseen(g, &j.options.Unseen)
	g.Var(oneOf(&j.options.Interval, "confidence", "prediction"), "interval",
		"add an interval: `KIND` is confidence (for the mean) or prediction (for a new row)")
	g.Var(confidenceLevel(&j.options.Confidence), "confidence", "the `LEVEL` of the interval (default 0.95)")
}

func (j *predictJob) addOutput(g *flagGroup) {
	g.VarP(fileName(&j.out), "out", "o", "write to `FILE` (default: standard output)")
	g.BoolVar(&j.options.Raw, "raw", false, "do not escape text that a spreadsheet would run as a formula")
}

func (j *predictJob) run(ctx context.Context, modelPath string, paths []string) error {
	if j.options.Confidence != 0 && j.options.Interval == "" {
		return usagef("--confidence is the level of an interval: add --interval confidence or --interval prediction")
	}
	status := j.startWork(&j.options.Resources, j.out == "" || j.out == standardStream)
	defer status.Stop()
	j.input.options.KeepEmptyRows = true
	model, src, err := j.input.openWithModel(ctx, modelPath, paths, output{"out", j.out})
	if err != nil {
		return err
	}
	defer release(src)
	j.options.Keep = j.keep.names(src.Columns())
	var notes []string
	err = j.writeData(j.out, func(w io.Writer) (err error) {
		notes, err = model.WritePredictions(ctx, w, src, j.options)
		return cmp.Or(err, ctx.Err())
	})
	status.Stop()
	j.note(notes...)
	return err
}

func (in *input) openWithModel(ctx context.Context, modelPath string, paths []string, outputs ...output) (*descent.Model, source, error) {
	if len(paths) == 0 && in.spark.table == "" {
		return nil, nil, usagef("name the model and then the data, or - for standard input")
	}
	if err := checkNotInputs(outputs, []string{modelPath}); err != nil {
		return nil, nil, err
	}
	model, err := descent.LoadModel(modelPath)
	if err != nil {
		return nil, nil, err
	}
	src, err := in.open(ctx, paths, outputs...)
	return model, src, err
}
