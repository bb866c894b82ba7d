package descent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv"
	_ "github.com/descent/descent/table/libsvm"
)

var families = []descent.Family{descent.Gaussian, descent.Binomial, descent.Multinomial, descent.Poisson, descent.Huber}

// failer is what testing and rapid have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func openFile(t *testing.T, paths ...string) table.Source {
	t.Helper()
	src, err := table.Open(t.Context(), paths, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = src.Close() })
	return src
}

func openText(t *testing.T, text string) table.Source {
	t.Helper()
	return openFile(t, writeText(t, text))
}

func writeText(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// lines joins a header and n rows.
func lines(header string, n int, row func(i int) string) string {
	var text strings.Builder
	fmt.Fprintln(&text, header)
	for i := range n {
		fmt.Fprintln(&text, row(i))
	}
	return text.String()
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func mustFit(t failer, src table.Source, o descent.Options) *descent.Result {
	t.Helper()
	result, err := descent.Fit(context.Background(), src, o)
	if err != nil {
		t.Fatalf("%s by %q: %v", o.Family, o.Solver, err)
	}
	return result
}

func wantClose(t failer, what string, got, want, relative float64) {
	t.Helper()
	if !(math.Abs(got-want) <= relative*math.Abs(want)) {
		t.Fatalf("%s is %v, want %v within %g", what, got, want, relative)
	}
}

// wantSameFit compares each coefficient by its effect on the score, beside the largest effect.
func wantSameFit(t failer, got, want *descent.Result, tolerance float64) {
	t.Helper()
	if len(got.Coefficients) != len(want.Coefficients) {
		t.Fatalf("%d coefficients, want %d", len(got.Coefficients), len(want.Coefficients))
	}
	for i, c := range want.Coefficients {
		scale := c.Scale
		if scale == 0 {
			scale = 1 / (1 + math.Abs(c.Estimate))
		}
		if g := got.Coefficients[i]; g.Name != c.Name || !(math.Abs(g.Estimate-c.Estimate)*scale <= tolerance) || (g.Estimate == 0) != (c.Estimate == 0) {
			t.Fatalf("%s by %s: %s is %v, want %s = %v", got.Family, got.Solver, g.FullName(), g.Estimate, c.FullName(), c.Estimate)
		}
	}
	wantClose(t, "loss", got.Loss, want.Loss, tolerance)
}

func wantWords(t failer, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q does not name %q", text, word)
		}
	}
}

// A sample is a synthetic table with the numbers a, b and y, and the category g.
type sample struct {
	numbers map[string][]float64
	g       []string
}

func newSample(family descent.Family, rows int, seed uint64) sample {
	random := rand.New(rand.NewPCG(seed, 0))
	a, b, y, g := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]string, rows)
	for i := range rows {
		// Sixteenths can be shifted far without rounding.
		a[i] = math.Round(48*random.NormFloat64()) / 16
		b[i], g[i] = a[i]/3+random.NormFloat64(), string(rune('p'+random.IntN(3)))
		score, noise := 0.2*a[i]-0.4*b[i]+0.3*float64(g[i][0]-'q'+1), 1.5*random.NormFloat64()
		switch family {
		case descent.Binomial:
			y[i] = min(max(math.Floor(score+noise+1), 0), 1)
		case descent.Multinomial:
			y[i] = min(max(math.Floor(score+noise+1), 0), 2)
		case descent.Poisson:
			y[i] = math.Floor(math.Exp(score + noise/3))
		default:
			y[i] = score + noise*noise*noise/8
		}
	}
	return sample{map[string][]float64{"a": a, "b": b, "y": y}, g}
}

// with returns the sample with a column made by f of the row number.
func (s sample) with(name string, f func(i int) float64) sample {
	column := make([]float64, len(s.g))
	for i := range column {
		column[i] = f(i)
	}
	s.numbers = maps.Clone(s.numbers)
	s.numbers[name] = column
	return s
}

func (s sample) rows(rows []int) sample {
	picked := sample{numbers: map[string][]float64{}}
	for _, row := range rows {
		picked.g = append(picked.g, s.g[row])
		for name, column := range s.numbers {
			picked.numbers[name] = append(picked.numbers[name], column[row])
		}
	}
	return picked
}

func (s sample) source(t failer) table.Source {
	t.Helper()
	var columns []table.Values
	for _, name := range slices.Sorted(maps.Keys(s.numbers)) {
		columns = append(columns, table.Floats(name, s.numbers[name]))
	}
	src, err := table.FromColumns(append(columns, table.Strings("g", s.g))...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return src
}
