package descent_test

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent"
)

// A trap is a case in testdata/traps.
type trap struct {
	File, Predict string
	Args          []string
	Expect        struct {
		Coefficients map[string]float64
		StdErrors    map[string]float64 `json:"std_errors"`
		Predictions  []any
		Rtol         float64
		MessageNames []string `json:"message_names"`
		Exit         int
	}
}

func (c *trap) options(t *testing.T) (o descent.Options) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.StringVar(&o.Target, "target", "", "")
	flags.StringVar(&o.Weights, "weights", "", "")
	flags.StringVar(&o.Offset, "offset", "", "")
	flags.StringVar((*string)(&o.Family), "family", "", "")
	flags.Float64Var(&o.L1, "l1", 0, "")
	flags.Float64Var(&o.L2, "l2", 0, "")
	if err := flags.Parse(c.Args); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestTraps(t *testing.T) {
	paths, err := filepath.Glob("testdata/traps/*/case*.json")
	if err != nil || len(paths) == 0 {
		t.Fatal("no traps found", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(filepath.ToSlash(path), "testdata/traps/"), func(t *testing.T) {
			var c trap
			readJSON(t, path, &c)
			result, err := descent.Fit(t.Context(), openFile(t, filepath.Join(filepath.Dir(path), c.File)), c.options(t))
			if (err != nil) != (c.Expect.Exit != 0) || errors.Is(err, descent.ErrNotConverged) != (c.Expect.Exit == 3) {
				t.Fatalf("the error is %v, want that of exit status %d", err, c.Expect.Exit)
			}
			said := fmt.Sprint(err)
			if err == nil {
				c.checkCoefficients(t, result)
				said = fmt.Sprint(result.Notes, c.checkPredictions(t, filepath.Dir(path), result.Model))
			}
			wantWords(t, said, c.Expect.MessageNames...)
		})
	}
}

func (c *trap) checkCoefficients(t *testing.T, result *descent.Result) {
	byName := map[string]descent.Coefficient{}
	for _, coefficient := range result.Coefficients {
		byName[coefficient.Name] = coefficient
	}
	for name, want := range c.Expect.Coefficients {
		wantClose(t, name, byName[name].Estimate, want, c.Expect.Rtol)
	}
	for name, want := range c.Expect.StdErrors {
		wantClose(t, "standard error of "+name, byName[name].StdError, want, c.Expect.Rtol)
	}
}

func (c *trap) checkPredictions(t *testing.T, folder string, model *descent.Model) (notes []string) {
	if c.Predict == "" {
		return nil
	}
	var text strings.Builder
	notes, err := model.WritePredictions(t.Context(), &text, openFile(t, filepath.Join(folder, c.Predict)), descent.PredictOptions{})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(text.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, prediction := range c.Expect.Predictions {
		cells, wants := rows[i+1], []any{prediction}
		if probabilities, ok := prediction.([]any); ok {
			cells, wants = cells[1:], probabilities
		}
		for k, want := range wants {
			got, _ := strconv.ParseFloat(cells[k], 64)
			wantClose(t, fmt.Sprint("prediction ", i), got, want.(float64), c.Expect.Rtol)
		}
	}
	return notes
}
