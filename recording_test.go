package descent_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

func ExampleCompare() {
	comparison, err := descent.Compare(context.Background(), fourPoints(), descent.Options{Target: "price"}, descent.Race{Rates: []float64{0.001, 1, 2, 3}})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range comparison.Runs {
		fmt.Printf("%s: %s\n", run.Name, run.Verdict)
	}
	// Output:
	// batch, rate 0.001: too slow
	// batch, rate 1: converged
	// batch, rate 2: oscillating
	// batch, rate 3: diverged
}

func ExampleRecording() {
	result, err := descent.Fit(context.Background(), fourPoints(), descent.Options{Target: "price", Rate: 0.5, Record: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range result.Recording.Scenes[0].Runs[0].Curve[:2] {
		fmt.Printf("%d: %.1f\n", step.Index, step.Value)
	}
	// Output:
	// 0: 45112.5
	// 1: 11284.7
}

// oneFeature is synthetic. Its target is 0 or 1, which suits every family.
func oneFeature(t *testing.T, rows int) (src table.Source, x, y []float64) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range rows {
		x = append(x, 10+3*random.NormFloat64())
		y = append(y, float64(min(max(int(x[i]+6*random.NormFloat64()-10), 0), 1)))
	}
	src, err := table.FromColumns(table.Floats("x", x), table.Floats("y", y))
	if err != nil {
		t.Fatal(err)
	}
	return src, x, y
}

// TestSurfaceIsTheObjective sums the objective afresh at points of the grid.
func TestSurfaceIsTheObjective(t *testing.T) {
	losses := map[descent.Family]func(score, y float64) float64{
		descent.Gaussian: func(score, y float64) float64 { return (score - y) * (score - y) / 2 },
		descent.Binomial: func(score, y float64) float64 { return math.Log1p(math.Exp(score)) - y*score },
	}
	for _, c := range []struct {
		family    descent.Family
		rows      int
		raw       bool
		tolerance float64
	}{
		{descent.Gaussian, 30000, false, 1e-9}, {descent.Gaussian, 100, true, 1e-9},
		{descent.Binomial, 300, false, 1e-9}, {descent.Binomial, 300, true, 1e-9}, {descent.Binomial, 30000, false, 0.02},
	} {
		const l1, l2 = 0.01, 0.02
		src, x, y := oneFeature(t, c.rows)
		fit := mustFit(t, src, descent.Options{Target: "y", Family: c.family, L1: l1, L2: l2, NoStandardize: c.raw, Init: []float64{0}, Record: true})
		mean, sd := stat.PopMeanStdDev(x, nil)
		if c.raw {
			mean, sd = 0, 1
		}
		scene := fit.Recording.Scenes[0]
		wantClose(t, "the star's slope", scene.Best.Y, fit.Coefficients[1].Estimate*sd, 1e-9)
		s := scene.Surface
		if sampled := s.SampleRows > 0; sampled != (c.tolerance > 1e-9) || s.SampleRows > 4000 {
			t.Errorf("%+v: sampled %d rows", c, s.SampleRows)
		}
		rows, columns := len(s.Values)-1, len(s.Values[0])-1
		for _, at := range [][2]int{{0, 0}, {columns, 0}, {columns / 3, rows / 2}, {columns, rows}} {
			a, b := s.Left+(s.Right-s.Left)*float64(at[0])/float64(columns), s.Bottom+(s.Top-s.Bottom)*float64(at[1])/float64(rows)
			want := l1*math.Abs(b) + l2*b*b/2
			for i := range x {
				want += losses[c.family](a+b*(x[i]-mean)/sd, y[i]) / float64(c.rows)
			}
			wantClose(t, fmt.Sprint(c, at), s.Values[at[1]][at[0]], want, c.tolerance)
		}
	}
}

func TestSampleIsSeededAndTrue(t *testing.T) {
	src, x, y := oneFeature(t, 50000)
	fit := func(seed uint64, threads int) *descent.Result {
		return mustFit(t, src, descent.Options{Target: "y", Seed: seed, Record: true, Resources: descent.Resources{Threads: threads}})
	}
	result := fit(1, 1)
	sample := result.Recording.Sample
	if !reflect.DeepEqual(sample, fit(1, 3).Recording.Sample) || reflect.DeepEqual(sample, fit(2, 1).Recording.Sample) {
		t.Error("the sample should depend on the seed, and not on the threads")
	}
	if sample.Rows < 3000 || sample.Rows > 4000 {
		t.Errorf("%d rows were sampled", sample.Rows)
	}
	row := 0
	for i, feature := range sample.Feature {
		for math.Abs(x[row]-feature) > 1e-12 {
			row++
		}
		want := result.Coefficients[0].Estimate + result.Coefficients[1].Estimate*x[row]
		if math.Abs(sample.Actual[i]-y[row]) > 1e-12 || math.Abs(sample.Predicted[i]-want) > 1e-12 {
			t.Fatalf("row %d is %v and %v, want %v and %v", row, sample.Actual[i], sample.Predicted[i], y[row], want)
		}
	}
	if mustFit(t, src, descent.Options{Target: "y"}).Recording != nil {
		t.Error("a recording was made unasked")
	}
}
