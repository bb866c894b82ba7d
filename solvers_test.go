package descent_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

const fourHouses = "area,price\n1000,200\n1500,260\n2000,330\n2500,380\n"

var (
	exactSolvers = []descent.Solver{descent.Auto, descent.Batch, descent.Momentum, descent.Nesterov, descent.SVRG, descent.Newton, descent.BFGS, descent.LBFGS, descent.CG}
	noisySolvers = []descent.Solver{descent.SGD, descent.MiniBatch, descent.Adam}
)

func TestWorkedExampleFirstStep(t *testing.T) {
	var gradient []float64
	o := descent.Options{Target: "price", Solver: descent.Batch, Rate: 0.01, NoStandardize: true, MaxIter: 1}
	o.Observer = func(it descent.Iteration) error {
		if it.Index == 0 {
			gradient = slices.Clone(it.Gradient)
		}
		return nil
	}
	result, err := descent.Fit(t.Context(), openText(t, fourHouses), o)
	if !errors.Is(err, descent.ErrNotConverged) || result.Stop != "max-iter" || result.Model == nil {
		t.Fatalf("got %v", err)
	}
	for i, want := range []float64{-292.5, -550000} {
		wantClose(t, "gradient", gradient[i], want, 1e-14)
		wantClose(t, "estimate", result.Coefficients[i].Estimate, -0.01*want, 1e-9)
	}
}

// The Hessian is [[1, 1750], [1750, 3375000]], so the limit is 2/3375000.907.
func TestWorkedExampleDiverges(t *testing.T) {
	result, err := descent.Fit(t.Context(), openText(t, fourHouses), descent.Options{Target: "price", Rate: 0.01, NoStandardize: true})
	if !errors.Is(err, descent.ErrNotConverged) || result.Stop != "diverged" || result.Model != nil {
		t.Fatalf("got %v", err)
	}
	wantWords(t, err.Error(), "rates above 5.93e-07 are unstable")
}

func TestWorkedExampleWithoutARate(t *testing.T) {
	for _, solver := range slices.Concat(exactSolvers, noisySolvers, []descent.Solver{descent.OLS}) {
		result, tolerance := mustFit(t, openText(t, fourHouses), descent.Options{Target: "price", Solver: solver}), 1e-8
		if slices.Contains(noisySolvers, solver) {
			tolerance = 1e-4
		}
		wantClose(t, string(solver)+" loss", result.Loss, 8.75, tolerance)
		wantClose(t, string(solver)+" intercept", result.Coefficients[0].Estimate, 79, 10*tolerance)
		wantClose(t, string(solver)+" slope", result.Coefficients[1].Estimate, 0.122, 10*tolerance)
	}
}

// textbook takes plain steps on the columns 1, a, b and the dummies of g, with a ridge penalty.
func textbook(s sample, o descent.Options) []float64 {
	columns := [][]float64{nil, s.numbers["a"], s.numbers["b"], nil, nil}
	for _, level := range s.g {
		columns[0] = append(columns[0], 1)
		columns[3], columns[4] = append(columns[3], float64((level[0]-'p')%2)), append(columns[4], float64((level[0]-'p')/2))
	}
	means, sds := make([]float64, 5), []float64{1, 1, 1, 1, 1}
	for j := 1; j < 5 && !o.NoStandardize; j++ {
		means[j], sds[j] = stat.PopMeanStdDev(columns[j], nil)
	}
	theta := make([]float64, 5)
	for epoch := range o.MaxIter {
		for first := 0; first < len(s.g); first += o.BatchSize {
			grad, last := make([]float64, 5), min(first+o.BatchSize, len(s.g))
			for i := first; i < last; i++ {
				mean := 0.0
				for j := range theta {
					mean += theta[j] * (columns[j][i] - means[j]) / sds[j]
				}
				if o.Family == descent.Binomial {
					mean = 1 / (1 + math.Exp(-mean))
				}
				for j := range theta {
					grad[j] += (mean - s.numbers["y"][i]) * (columns[j][i] - means[j]) / sds[j] / float64(last-first)
				}
			}
			for j := range theta {
				theta[j] -= o.Rate / float64(1+epoch) * (grad[j] + float64(min(j, 1))*o.L2*theta[j])
			}
		}
	}
	for j := 1; j < 5; j++ {
		theta[j] /= sds[j]
		theta[0] -= theta[j] * means[j]
	}
	return theta
}

func TestARateGivesTheTextbookSteps(t *testing.T) {
	const rows = 700
	for _, family := range []descent.Family{descent.Gaussian, descent.Binomial} {
		s := newSample(family, rows, 3)
		for solver, size := range map[descent.Solver]int{descent.Batch: rows, descent.MiniBatch: 32, descent.SGD: 1} {
			for i := range 4 {
				o := descent.Options{Target: "y", Family: family, Solver: solver, Rate: 0.01, Schedule: "inverse", MaxIter: 3}
				o.NoShuffle, o.NoStandardize, o.L2 = solver != descent.Batch, i%2 == 1, 0.3*float64(i/2)
				result, err := descent.Fit(t.Context(), s.source(t), o)
				if !errors.Is(err, descent.ErrNotConverged) {
					t.Fatal(err)
				}
				o.BatchSize = size
				for j, want := range textbook(s, o) {
					wantClose(t, fmt.Sprint(family, " ", solver, " ", i, " ", result.Coefficients[j].Name), result.Coefficients[j].Estimate, want, 1e-10)
				}
			}
		}
	}
}

func TestEverySolverReachesTheOptimumOfEveryFamily(t *testing.T) {
	for _, family := range families {
		src := newSample(family, 300, 5).with("w", func(i int) float64 { return float64(1 + i%4) }).source(t)
		for _, o := range []descent.Options{{}, {L2: 0.05, Weights: "w"}, {L1: 0.04, L2: 0.01}, {NoIntercept: true}} {
			o.Target, o.Family, o.Drop = "y", family, []string{"w"}
			want := mustFit(t, src, o)
			for _, o.Solver = range slices.Concat(exactSolvers, noisySolvers) {
				if o.L1 > 0 && errors.Is(o.Check(), descent.ErrOptions) {
					continue
				}
				got := mustFit(t, src, o)
				if !slices.Contains(noisySolvers, o.Solver) {
					wantSameFit(t, got, want, 1e-7)
				} else {
					wantClose(t, fmt.Sprint(family, " ", o.Solver, " objective"), got.Objective, want.Objective, 1e-4)
				}
			}
		}
	}
}

// On a tall table, auto first fits a sample. That must not change the answer, even if the sample misleads.
func TestTallTablesReachTheSameOptimum(t *testing.T) {
	const rows = 400_000
	for _, family := range []descent.Family{descent.Binomial, descent.Multinomial, descent.Poisson} {
		s := newSample(family, rows, 5)
		for j := range 4 {
			s = s.with(fmt.Sprint("c", j), func(i int) float64 { return math.Sin(float64(i * (j + 1))) })
		}
		rare := s.with("rare", func(i int) float64 { return float64(min(i/30, 1)) })
		for _, src := range []table.Source{s.source(t), rare.source(t)} {
			o := descent.Options{Target: "y", Family: family}
			got := mustFit(t, src, o)
			o.Solver = descent.Newton
			wantSameFit(t, got, mustFit(t, src, o), 1e-8)
		}
	}
}

func TestStoppingRules(t *testing.T) {
	src := newSample(descent.Binomial, 300, 1).source(t)
	for stop, o := range map[string]descent.Options{
		"gradient": {}, "loss": {TolLoss: 1e-3}, "step": {TolStep: 1e-2}, "max-iter": {MaxIter: 2}, "timeout": {Timeout: time.Nanosecond},
	} {
		o.Target, o.Family, o.Solver = "y", descent.Binomial, descent.Batch
		result, err := descent.Fit(t.Context(), src, o)
		if limit := stop == "max-iter" || stop == "timeout"; result == nil || result.Stop != stop || errors.Is(err, descent.ErrNotConverged) != limit || math.IsNaN(result.Loss) {
			t.Errorf("want the stop %s, got %+v, %v", stop, result, err)
		}
	}
}

func TestCancellationKeepsTheBestSoFar(t *testing.T) {
	for _, family := range families {
		ctx, cancel := context.WithCancel(t.Context())
		o := descent.Options{Target: "y", Family: family, Solver: descent.Batch, Observer: func(it descent.Iteration) error {
			if it.Index == 2 {
				cancel()
			}
			return nil
		}}
		result, err := descent.Fit(ctx, newSample(family, 300, 1).source(t), o)
		if cancel(); !errors.Is(err, context.Canceled) || result.Stop != "interrupted" || result.Iterations != 2 || result.Model.Converged() {
			t.Errorf("%s: got %+v, %v", family, result, err)
		}
	}
}

func TestInit(t *testing.T) {
	o := descent.Options{Target: "price", Solver: descent.Batch, Rate: 0.1, Init: []float64{79, 0.122}}
	if result := mustFit(t, openText(t, fourHouses), o); result.Iterations != 0 {
		t.Errorf("took %d iterations from the optimum", result.Iterations)
	}
	o.Init = []float64{1, 2, 3}
	_, err := descent.Fit(t.Context(), openText(t, fourHouses), o)
	wantWords(t, fmt.Sprint(err), "3 values", "2 coefficients")
	o.Init, o.RandomInit = nil, true
	wantClose(t, "loss", mustFit(t, openText(t, fourHouses), o).Loss, 8.75, 1e-9)
}

func TestImpossibleOptionsAreRefusedWithAWayOut(t *testing.T) {
	for want, o := range map[string]descent.Options{
		"use auto or newton":       {Solver: descent.OLS, Family: descent.Poisson},
		"exact zeros":              {Solver: descent.SGD, L1: 1},
		"use batch":                {Solver: descent.OLS, Rate: 1},
		"choose from auto":         {Solver: "fast"},
		"choose from gaussian":     {Family: "gamma"},
		"--l2 is NaN":              {L2: math.NaN()},
		"2 folds":                  {CV: 1},
		"between 0 and 1":          {Holdout: 20},
		"only one of --l1":         {AutoL1: true, AutoL2: true},
		"character 9":              {Formula: "price ~ +"},
		"to predict with --target": {},
	} {
		_, err := descent.Fit(t.Context(), openText(t, fourHouses), o)
		if wantWords(t, fmt.Sprint(err), want); !errors.Is(err, descent.ErrOptions) {
			t.Errorf("%v is not ErrOptions", err)
		}
	}
}
