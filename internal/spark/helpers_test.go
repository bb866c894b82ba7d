package spark

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv"
	_ "github.com/descent/descent/table/libsvm"
	_ "github.com/descent/descent/table/parquet"
)

// TestMain lets executors run the test binary as their worker.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == WorkerCommand {
		if err := Serve(context.Background(), os.Args[2], os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

const salesSchema = "a DOUBLE, b DOUBLE, town STRING, w DOUBLE, price DOUBLE, sold STRING, grade STRING, visits INT"

// sales writes synthetic data as a folder of three CSV files. Some cells are missing, and the last file alone has
// the town that sorts first.
func sales(t *testing.T, rows int) string {
	random, folder := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	for part := range 3 {
		text := []byte("a,b,town,w,price,sold,grade,visits\n")
		for row := range rows / 3 {
			a, b, town := random.NormFloat64(), 1000+10*random.NormFloat64(), random.IntN(3+part/2)
			score := 0.8*a - 0.03*(b-1000) + 0.3*float64(town)
			noisy := score + 2*random.NormFloat64()
			cell := fmt.Sprint(a)
			if row%97 == 5 {
				cell = ""
			}
			text = fmt.Appendf(text, "%s,%v,%s,%d,%v,%s,%c,%d\n", cell, b, []string{"York", "Leeds", "Hull", "Bath"}[town], 1+row%3, 50+noisy,
				map[bool]string{false: "no", true: "yes"}[noisy > 0], 'B'+int(max(-1, min(1, noisy))), int(random.ExpFloat64()*math.Exp(score/3)))
		}
		write(t, filepath.Join(folder, fmt.Sprintf("part%d.csv", part)), string(text))
	}
	return folder
}

var (
	features = []string{"a", "b", "town"}
	nan      = math.NaN()
)

// open returns the files as a local source and as one on the cluster.
func open(t *testing.T, c *Cluster, o table.Options, paths ...string) (local, remote table.Source) {
	t.Helper()
	opened := must(table.Open(t.Context(), paths, o))
	t.Cleanup(func() { _ = opened.Close() })
	return opened, must(c.Files(t.Context(), opened, o))
}

// sameFit fits and scores on both sources. The reference is the local fit, which other packages' tests pin down.
func sameFit(t *testing.T, local, remote table.Source, o descent.Options) *descent.Result {
	t.Helper()
	var results [2]*descent.Result
	var scores [2]*descent.Metrics
	for i, src := range []table.Source{local, remote} {
		var err error
		if results[i], err = descent.Fit(t.Context(), src, o); err != nil {
			t.Fatal(err)
		}
		if scores[i], _, err = results[0].Model.Score(t.Context(), src, descent.ScoreOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	want, got := results[0], results[1]
	if got.Rows != want.Rows || got.RowsRead != want.RowsRead || len(got.Coefficients) != len(want.Coefficients) || scores[0].Rows != scores[1].Rows {
		t.Fatalf("got %+v, want %+v", got, want)
	}
	near(t, "loss", got.Loss, want.Loss)
	near(t, "score", scores[1].Loss, scores[0].Loss)
	near(t, "AUC", scores[1].AUC, scores[0].AUC)
	for i, w := range want.Coefficients {
		g := got.Coefficients[i]
		if g.FullName() != w.FullName() {
			t.Errorf("got coefficient %q, want %q", g.FullName(), w.FullName())
		}
		near(t, w.Name, g.Estimate, w.Estimate)
		near(t, w.Name+"'s standard error", g.StdError, w.StdError)
	}
	if want.CV != nil {
		near(t, "cross-validation", got.CV.Metrics.Loss, want.CV.Metrics.Loss)
	}
	if want.Holdout != nil {
		near(t, "holdout", got.Holdout.Loss, want.Holdout.Loss)
	}
	return got
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-10*max(1, math.Abs(want)) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func fitError(t *testing.T, src table.Source, o descent.Options) error {
	_, err := descent.Fit(t.Context(), src, o)
	return err
}
