package descent_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

// With as many folds as rows there is no chance in the folds, so cross-validation must equal separate fits,
// each with its own scaling.
func TestLeaveOneOutEqualsSeparateFits(t *testing.T) {
	const rows = 40
	for _, family := range families {
		s, o := newSample(family, rows, 8), descent.Options{Target: "y", Family: family, L2: 0.5}
		want := 0.0
		for held := range rows {
			var others []int
			for i := range rows - 1 {
				others = append(others, (held+1+i)%rows)
			}
			metrics, _, err := mustFit(t, s.rows(others).source(t), o).Model.Score(t.Context(), s.rows([]int{held}).source(t), descent.ScoreOptions{})
			if err != nil {
				t.Fatal(err)
			}
			want += metrics.Loss / rows
		}
		o.CV = rows
		wantClose(t, string(family), mustFit(t, s.source(t), o).CV.Metrics.Loss, want, 1e-7)
	}
}

func TestAutoPenaltyHasTheLeastCrossValidatedError(t *testing.T) {
	for _, family := range families {
		src := newSample(family, 120, 9).with("noise", func(i int) float64 { return math.Sin(float64(i * i)) }).source(t)
		for _, lasso := range []bool{true, false} {
			tuned := mustFit(t, src, descent.Options{Target: "y", Family: family, AutoL1: lasso, AutoL2: !lasso})
			for _, i := range []int{5, 50, tuned.CV.Best} {
				point, o := tuned.CV.Path[i], descent.Options{Target: "y", Family: family, CV: 5}
				if o.L2 = point.Penalty; lasso {
					o.L1, o.L2 = point.Penalty, 0
				}
				alone := mustFit(t, src, o)
				want := alone.CV.Metrics.Loss
				if family == descent.Huber {
					want = alone.CV.Metrics.MAE
				}
				wantClose(t, fmt.Sprint(family, " error at penalty ", i), point.Error, want, 1e-4)
				if point.Error < tuned.CV.Path[tuned.CV.Best].Error {
					t.Errorf("%s: penalty %d beats the chosen one", family, i)
				}
				if i == tuned.CV.Best {
					wantSameFit(t, tuned, alone, 1e-8)
				}
			}
		}
	}
}

func TestHoldoutIsLeftOutOfTheFit(t *testing.T) {
	// The fit of y ~ 1 is the mean of the rows that it saw, so the two sets of rows must add up to all.
	const rows = 1000
	src := openText(t, lines("y", rows, func(i int) string { return fmt.Sprint(i) }))
	result := mustFit(t, src, descent.Options{Formula: "y ~ 1", Holdout: 0.25})
	if result.Rows != 750 || result.Holdout.Rows != 250 {
		t.Fatalf("fitted %d rows and held out %d", result.Rows, result.Holdout.Rows)
	}
	miss := result.Coefficients[0].Estimate - (rows-1)/2.0
	wantClose(t, "mean loss", 0.75*result.Loss+0.25*result.Holdout.Loss, ((rows*rows-1)/12.0+miss*miss)/2, 1e-12)
}

// The optimality conditions of the lasso need no other solver to check.
func TestLassoWithMoreFeaturesThanRows(t *testing.T) {
	const rows, l1 = 30, 0.05
	for _, features := range []int{200, 4500} {
		random := rand.New(rand.NewPCG(1, 1))
		x, y := mat.NewDense(rows, features, nil), make([]float64, rows)
		x.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, x)
		for i := range y {
			y[i] = 3*x.At(i, 0) - 2*x.At(i, 1) + random.NormFloat64()
		}
		src, err := table.FromMatrix(x, y)
		if err != nil {
			t.Fatal(err)
		}
		result := mustFit(t, src, descent.Options{L1: l1, NoStandardize: true})
		residuals, slopes := mat.NewVecDense(rows, nil), result.Coefficients[1:]
		for i := range y {
			fitted := result.Coefficients[0].Estimate
			for j, c := range slopes {
				fitted += c.Estimate * x.At(i, j)
			}
			residuals.SetVec(i, (y[i]-fitted)/rows)
		}
		for j, c := range slopes {
			if pull := mat.Dot(x.ColView(j), residuals); c.Estimate != 0 {
				wantClose(t, c.Name, pull, math.Copysign(l1, c.Estimate), 1e-6)
			} else if math.Abs(pull) > l1*(1+1e-6) {
				t.Fatalf("%s is zero, but pulled by %v", c.Name, pull)
			}
		}
	}
}
