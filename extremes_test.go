package descent_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent"
)

// Beyond the threshold, a residual pulls no harder for being larger.
func TestHuberIgnoresHowWildATargetIs(t *testing.T) {
	data := newSample(descent.Huber, 200, 1)
	fit := func(wild float64, solver descent.Solver) *descent.Result {
		spoiled := data.with("y", func(i int) float64 { return where(i == 5, wild, data.numbers["y"][i]) })
		return mustFit(t, spoiled.source(t), descent.Options{Target: "y", Family: descent.Huber, Solver: solver})
	}
	want := fit(1000, descent.Auto)
	for _, wild := range []float64{1e9, 1e15, 9.97e36} {
		for _, solver := range []descent.Solver{descent.Auto, descent.LBFGS} {
			got := fit(wild, solver)
			got.Loss = want.Loss
			wantSameFit(t, got, want, 1e-7)
		}
	}
	noisy := fit(1e20, descent.Adam)
	noisy.Loss = want.Loss
	wantSameFit(t, noisy, want, 0.05)
}

func TestHuberChoosesItsPenaltyHoweverWildATargetIs(t *testing.T) {
	data := newSample(descent.Huber, 60, 1)
	for _, o := range []descent.Options{{AutoL1: true}, {AutoL2: true}} {
		o.Target, o.Family = "y", descent.Huber
		fit := func(wild float64) *descent.Result {
			return mustFit(t, data.with("y", func(i int) float64 { return where(i == 5, wild, data.numbers["y"][i]) }).source(t), o)
		}
		got, want := fit(1e20), fit(1000)
		wantClose(t, "penalty", got.L1+got.L2, want.L1+want.L2, 1e-6)
		got.Loss = want.Loss
		wantSameFit(t, got, want, 1e-6)
	}
}

func where[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func TestPoissonRatesInTinyUnitsMoveOnlyTheIntercept(t *testing.T) {
	data, options := newSample(descent.Poisson, 200, 1), descent.Options{Target: "y", Family: descent.Poisson}
	want := mustFit(t, data.source(t), options)
	got := mustFit(t, data.with("y", func(i int) float64 { return 1e-25 * data.numbers["y"][i] }).source(t), options)
	got.Coefficients[0].Estimate, got.Loss = got.Coefficients[0].Estimate-math.Log(1e-25), got.Loss*1e25
	wantSameFit(t, got, want, 1e-8)
}

func TestSeparationIsFoundInRowsOfLittleWeight(t *testing.T) {
	src := openText(t, lines("g,w,y", 100, func(i int) string { return where(i < 6, "rare,1e-14,1", fmt.Sprint("common,1,", i%2)) }))
	result, err := descent.Fit(t.Context(), src, descent.Options{Target: "y", Weights: "w", Family: descent.Binomial})
	if !errors.Is(err, descent.ErrNotConverged) || result.Stop != "separation" {
		t.Fatalf("got %v, want separation", err)
	}
}

func TestWeightsThatCannotBeSquaredAreRefused(t *testing.T) {
	for _, weight := range []float64{1e-300, 1e307} {
		data := newSample(descent.Gaussian, 50, 1).with("w", func(int) float64 { return weight })
		_, err := descent.Fit(t.Context(), data.source(t), descent.Options{Target: "y", Weights: "w"})
		wantWords(t, fmt.Sprint(err), "the weights", "rescale")
	}
}

// The twin differs from a by a trace of b, which the target depends on. So a and its twin fit as well as a and b.
func TestNearlyCollinearColumnsGiveTheOptimumOrAnError(t *testing.T) {
	data := newSample(descent.Gaussian, 200, 1)
	for _, family := range []descent.Family{descent.Gaussian, descent.Huber} {
		want := mustFit(t, data.source(t), descent.Options{Formula: "y ~ a + b", Family: family})
		for _, trace := range []float64{1e-4, 1e-7, 1e-11} {
			src := data.with("twin", func(i int) float64 { return data.numbers["a"][i] + trace*data.numbers["b"][i] }).source(t)
			for _, solver := range []descent.Solver{descent.Auto, descent.Newton, descent.LBFGS, descent.CG} {
				got, err := descent.Fit(t.Context(), src, descent.Options{Formula: "y ~ a + twin", Family: family, Solver: solver, MaxIter: 200})
				if !errors.Is(err, descent.ErrNotConverged) || trace == 1e-4 && solver != descent.CG {
					wantClose(t, fmt.Sprint(family, " loss by ", solver, " at ", trace, ", with error ", err), where(err == nil, got.Loss, math.NaN()), want.Loss, 1e-5)
				}
			}
		}
	}
}

// With one row in each fold, the others lie on y = x, and predict 1e10 for a row whose target is 0.
func TestAFaintPenaltyExcusesNoFalseConvergence(t *testing.T) {
	for _, family := range families {
		data := newSample(family, 200, 1)
		want := mustFit(t, data.source(t), descent.Options{Formula: "y ~ a + b", Family: family})
		src := data.with("twin", func(i int) float64 { return data.numbers["a"][i] + 1e-11*data.numbers["b"][i] }).source(t)
		for _, o := range []descent.Options{{L2: 1e-40}, {L1: 1e-40}, {L2: 1e-40, Solver: descent.LBFGS}} {
			o.Formula, o.Family, o.MaxIter = "y ~ a + twin", family, 200
			if got, err := descent.Fit(t.Context(), src, o); !errors.Is(err, descent.ErrNotConverged) {
				wantClose(t, fmt.Sprint(family, " loss with ", o.L1, " and ", o.L2, ", and error ", err), where(err == nil, got.Loss, math.NaN()), want.Loss, 1e-5)
			}
			o.Formula = "y ~ a + b"
			wantClose(t, fmt.Sprint(family, " loss on sound columns"), mustFit(t, src, o).Loss, want.Loss, 1e-9)
		}
	}
}

func TestAFoldIsFittedWellBesideAWildValueInAnother(t *testing.T) {
	src := openText(t, lines("x,y", 20, func(i int) string { return where(i == 7, "1e10,0", fmt.Sprint(i, ",", i)) }))
	result := mustFit(t, src, descent.Options{Target: "y", CV: 20})
	wantClose(t, "RMSE", result.CV.Metrics.RMSE, 1e10/math.Sqrt(20), 1e-9)
}

// Each level has its own exact mean, so a level that the fit has not seen cannot be predicted by luck.
func TestAHoldoutLeavesEveryLevelARow(t *testing.T) {
	level := func(i int) int { return where(i < 20, i, 20+i%2) }
	src := openText(t, lines("g,y", 100, func(i int) string { return fmt.Sprintf("g%02d,%d", level(i), level(i)) }))
	result := mustFit(t, src, descent.Options{Target: "y", Holdout: 0.5})
	for i := range 22 {
		if got, err := result.Model.Predict(descent.Row{Levels: map[string]string{"g": fmt.Sprintf("g%02d", i)}}); err != nil || math.Abs(got-float64(i)) > 1e-9 {
			t.Errorf("level %d is predicted as %v, %v", i, got, err)
		}
	}
	if result.Holdout.Rows != 40 || result.Rows != 60 || result.Holdout.RMSE > 1e-9 {
		t.Errorf("fitted %d rows, and held out %+v", result.Rows, result.Holdout)
	}
}

func TestTheHessianOfManyClassesCountsAgainstTheMemory(t *testing.T) {
	src := openText(t, lines("g,y", 2000, func(i int) string { return fmt.Sprintf("g%d,c%d", i%49, i%40) }))
	for _, options := range []descent.Options{{}, {L2: 0.1, Solver: descent.Newton}} {
		options.Target, options.Memory = "y", 64<<20
		_, err := descent.Fit(t.Context(), src, options)
		wantWords(t, fmt.Sprint(err), "1960 coefficients", "--memory")
	}
}

// A budget of 40 MB leaves none for rows, so all 18 MB of them spill, into two piles in which the targets must mix.
func TestSGDConvergesOnASpilledTableSortedByItsTarget(t *testing.T) {
	const rows = 500_000
	data := newSample(descent.Gaussian, rows, 1)
	order := make([]int, rows)
	floats.Argsort(slices.Clone(data.numbers["y"]), order)
	src := data.rows(order).source(t)
	want := mustFit(t, src, descent.Options{Target: "y"})
	got := mustFit(t, src, descent.Options{Target: "y", Solver: descent.SGD, MaxIter: 50, Resources: descent.Resources{Memory: 40 << 20}})
	wantClose(t, "loss", got.Loss, want.Loss, 1e-4)
}

func TestAFarStartLeavesTheLossItsDigits(t *testing.T) {
	src := openText(t, "area,price\n1000,200\n1500,260\n2000,330\n2500,380\n")
	for _, solver := range []descent.Solver{descent.LBFGS, descent.BFGS, descent.CG} {
		for _, far := range []float64{1e6, 1e17} {
			wantClose(t, "loss", mustFit(t, src, descent.Options{Target: "price", Solver: solver, Init: []float64{far, far}}).Loss, 8.75, 1e-9)
		}
	}
}
