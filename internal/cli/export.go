package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/model"
)

type exportJob struct {
	*app
	to, out string
}

func (a *app) exportCommand() *cobra.Command {
	job := &exportJob{app: a}
	cmd := &cobra.Command{
		Use:   "export MODEL --to sql|onnx",
		Short: "Write a model as SQL or ONNX",
		Example: `  descent export model.json --to sql
  descent export model.json --to onnx --out model.onnx`,
		Long: `Both carry the model's preprocessing. The SQL goes between SELECT and FROM, in PostgreSQL or SQLite.
The ONNX graph has an input for each column. A row that has no prediction gives NULL or NaN.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("name one model: the file that fit --out saved")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return job.run(args[0]) },
	}
	addFlags(cmd, "Output", func(g *flagGroup) {
		g.Var(oneOf(&job.to, "sql", "onnx"), "to", "the `FORMAT`: sql or onnx")
		g.VarP(fileName(&job.out), "out", "o", "write to `FILE` (default: standard output)")
	}, a.addQuiet)
	return cmd
}

func (j *exportJob) run(modelPath string) error {
	if j.to == "" {
		return usagef("choose a format: --to sql or --to onnx")
	}
	if j.to == "onnx" && (j.out == "" || j.out == standardStream) && terminal.Width(os.Stdout) > 0 {
		return usagef("ONNX is not text: name a file with --out")
	}
	if err := checkOutputs([]output{{"out", j.out}}, []string{modelPath}); err != nil {
		return err
	}
	m, err := descent.LoadModel(modelPath)
	if err != nil {
		return err
	}
	if !m.Converged() {
		j.note(model.NotConverged)
	}
	if j.to == "onnx" {
		return j.writeData(j.out, m.WriteONNX)
	}
	return j.writeData(j.out, m.WriteSQL)
}
