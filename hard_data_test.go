package descent_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/descent/descent"
)

func TestSeparationIsNamedUnderEverySolver(t *testing.T) {
	// only sets the target of one level's rows.
	only := func(family descent.Family, level string, y float64) sample {
		s := newSample(family, 200, 2)
		return s.with("y", func(i int) float64 {
			if s.g[i] == level {
				return y
			}
			return s.numbers["y"][i]
		})
	}
	split := newSample(descent.Binomial, 200, 2)
	for _, c := range []struct {
		family descent.Family
		sample
		words []string
	}{
		{descent.Binomial, split.with("y", func(i int) float64 { return math.Copysign(1, split.numbers["b"][i]) }), []string{": complete separation", `mainly by "b", so`}},
		{descent.Binomial, only(descent.Binomial, "r", 1), []string{"quasi-complete", `by "g=r", so`}},
		{descent.Binomial, only(descent.Binomial, "p", 0), []string{"quasi-complete", `by "g=p", so`}},
		{descent.Multinomial, only(descent.Multinomial, "q", 2), []string{"quasi-complete", `by "g=q", so`}},
		{descent.Poisson, only(descent.Poisson, "q", 0), []string{`picked out by "g=q", so`}},
		{descent.Poisson, only(descent.Poisson, "p", 0), []string{`picked out by "g=p", so`}},
	} {
		for _, solver := range []descent.Solver{descent.Auto, descent.LBFGS, descent.BFGS, descent.Batch, descent.MiniBatch} {
			o := descent.Options{Target: "y", Family: c.family, Solver: solver}
			result, err := descent.Fit(t.Context(), c.source(t), o)
			if !errors.Is(err, descent.ErrNotConverged) || result.Stop != "separation" || result.Model != nil {
				t.Fatalf("%s by %s: got %v, want separation", c.family, solver, err)
			}
			wantWords(t, err.Error(), append(c.words, "--l2")...)
			o.L2 = 0.001
			mustFit(t, c.source(t), o)
		}
	}
}

// A row that is certain of its class adds nothing to the loss, so the fit must be that of the others.
func TestAWildValueIsNeitherSeparationNorAnExcuse(t *testing.T) {
	for _, family := range []descent.Family{descent.Binomial, descent.Multinomial, descent.Poisson} {
		for _, rows := range []int{200, 20_000} {
			s := newSample(family, rows, 3)
			s.numbers["y"][0] = 0
			rest := s.with("w", func(i int) float64 { return float64(min(i, 1)) })
			want := mustFit(t, rest.source(t), descent.Options{Target: "y", Family: family, Weights: "w"})
			for _, wild := range []float64{1e5, 999999999, 1e15} {
				s.numbers["b"][0] = wild
				got := mustFit(t, s.source(t), descent.Options{Target: "y", Family: family})
				for i, c := range want.Coefficients {
					wantClose(t, fmt.Sprint(family, wild, c.Name), got.Coefficients[i].Estimate, c.Estimate, 1e-6)
					wantClose(t, fmt.Sprint(family, wild, c.Name, " error"), got.Coefficients[i].StdError, c.StdError, 1e-6)
				}
				if got, err := descent.Fit(t.Context(), s.source(t), descent.Options{Target: "y", Family: family, Solver: descent.LBFGS}); err == nil {
					wantClose(t, "the deviance of a converged run", got.Statistics.Deviance, want.Statistics.Deviance, 1e-4)
				}
			}
		}
	}
}

func TestAConstantOffsetOnlyMovesTheIntercept(t *testing.T) {
	for _, family := range []descent.Family{descent.Gaussian, descent.Binomial, descent.Poisson, descent.Huber} {
		s := newSample(family, 200, 3)
		got := mustFit(t, s.with("o", func(int) float64 { return 40 }).source(t), descent.Options{Target: "y", Family: family, Offset: "o"})
		got.Coefficients[0].Estimate += 40
		wantSameFit(t, got, mustFit(t, s.source(t), descent.Options{Target: "y", Family: family}), 1e-8)
	}
}

// One row on the wrong side is enough for a finite fit, however steep.
func TestNearSeparationIsNotSeparation(t *testing.T) {
	src := openText(t, lines("x,y", 2000, func(i int) string { return fmt.Sprint(i, ",", i > 1000 || i == 999) }))
	if slope := mustFit(t, src, descent.Options{Target: "y"}).Coefficients[1].Estimate; slope < 1 || slope > 2 {
		t.Errorf("the slope is %v", slope)
	}
}

func TestRepeatedColumnsAreDroppedAndNamed(t *testing.T) {
	for _, family := range families {
		s := newSample(family, 500, 4)
		padded := s.with("c", func(int) float64 { return 0.1 }).with("sum", func(i int) float64 { return s.numbers["a"][i] - 3*s.numbers["b"][i] + 273.15 })
		got := mustFit(t, padded.source(t), descent.Options{Target: "y", Family: family})
		wantWords(t, strings.Join(got.Notes, "\n"), `constant: "c"`, `dropped "sum"`, `function of "a" and "b"`)
		wantSameFit(t, got, mustFit(t, s.source(t), descent.Options{Target: "y", Family: family}), 1e-8)
	}
}

// The normal equations of a polynomial of degree 10 are beyond float64, but exact in rationals.
func TestPolynomialKeepsTwelveDigits(t *testing.T) {
	const degree, rows = 10, 5000 // too many rows for the precise pass to be free
	random := rand.New(rand.NewPCG(1, 1))
	system := make([][]big.Rat, degree+1)
	for i := range system {
		system[i] = make([]big.Rat, degree+2)
	}
	moments := make([]big.Int, 2*degree+1)
	src := openText(t, lines("x,y", rows, func(int) string {
		x, y := 300+random.Int64N(600), random.Int64N(1000)
		for k, power := 0, big.NewInt(1); k <= 2*degree; k, power = k+1, power.Mul(power, big.NewInt(x)) {
			if moments[k].Add(&moments[k], power); k <= degree {
				system[k][degree+1].Add(&system[k][degree+1], new(big.Rat).SetInt(new(big.Int).Mul(power, big.NewInt(y))))
			}
		}
		return fmt.Sprint(x, ",", y)
	}))
	for i, row := range system {
		for j := range degree + 1 {
			row[j].SetInt(&moments[i+j])
		}
	}
	eliminate(system)
	for i, c := range mustFit(t, src, descent.Options{Formula: "y ~ powers(x, 10)"}).Coefficients {
		want, _ := new(big.Rat).Quo(&system[i][degree+1], &system[i][i]).Float64()
		wantClose(t, c.Name, c.Estimate, want, 1e-12)
	}
}

func eliminate(system [][]big.Rat) {
	for k, pivot := range system {
		for i, row := range system {
			factor := new(big.Rat).Quo(&row[k], &pivot[k])
			for j := 0; i != k && j < len(row); j++ {
				row[j].Sub(&row[j], new(big.Rat).Mul(factor, &pivot[j]))
			}
		}
	}
}

func TestSparseFeaturesFitLikeDenseOnes(t *testing.T) {
	for _, family := range families {
		s := newSample(family, 300, 6)
		s = s.with("a", func(i int) float64 { return 1767225600 + s.numbers["a"][i] }).with("b", func(i int) float64 { return max(s.numbers["b"][i], 0) })
		sparse := openText(t, lines("# synthetic", 300, func(i int) string {
			return strings.Replace(fmt.Sprint(s.numbers["y"][i], " 1:", s.numbers["a"][i], " 7:", s.numbers["b"][i], " "), " 7:0 ", "", 1)
		}))
		got, want := mustFit(t, sparse, descent.Options{Family: family}), mustFit(t, s.source(t), descent.Options{Formula: "y ~ a + b", Family: family})
		for i := range got.Coefficients {
			got.Coefficients[i].Name = strings.NewReplacer("1", "a", "7", "b").Replace(got.Coefficients[i].Name)
		}
		wantSameFit(t, got, want, 1e-7)
	}
}

// A category with too many levels for a Gram matrix has a known fit: each level's mean.
func TestWideDesigns(t *testing.T) {
	const levels = 4200
	text := lines("g,y", 3*levels, func(i int) string { return fmt.Sprintf("L%04d,%d", i%levels, i%levels%5+i/levels) })
	for _, family := range []descent.Family{descent.Gaussian, descent.Poisson} {
		model := mustFit(t, openText(t, text), descent.Options{Target: "y", Family: family}).Model
		for _, level := range []int{0, 7, levels - 1} {
			wantClose(t, "mean", firstPrediction(t, model, descent.Row{Levels: map[string]string{"g": fmt.Sprintf("L%04d", level)}}), float64(level%5+1), 1e-6)
		}
	}
	_, err := descent.Fit(t.Context(), openText(t, text+"empty,0\n"), descent.Options{Target: "y", Family: descent.Poisson})
	wantWords(t, fmt.Sprint(err), "separation", `"g=empty"`)
}

func TestHuberWhenMostRowsFitExactly(t *testing.T) {
	src := openText(t, lines("x,y", 50, func(i int) string { return fmt.Sprint(i, ",", 3+2*i+1000*(i%10/9)) }))
	result := mustFit(t, src, descent.Options{Target: "y", Family: descent.Huber})
	wantClose(t, "intercept", result.Coefficients[0].Estimate, 3, 1e-7)
	wantClose(t, "slope", result.Coefficients[1].Estimate, 2, 1e-7)
}

func TestBadDataNamesThePlaceAndCause(t *testing.T) {
	for _, c := range []struct {
		text  string
		o     descent.Options
		words []string
	}{
		{"x,y\n1,2\n2,-1\n3,4\n", descent.Options{Target: "y", Family: descent.Poisson}, []string{"line 3", "negative"}},
		{"x,y\n1,no\n2,yes\n3,Yse\n4,no\n5,yes\n", descent.Options{Target: "y", Family: descent.Binomial}, []string{"line 4", `"Yse", a third label`}},
		{"x,y\n1,a\n2,a\n", descent.Options{Target: "y"}, []string{`always "a"`}},
		{"x,y\n1,2\n0,3\n3,4\n", descent.Options{Formula: "y ~ log(x)"}, []string{"line 3", `"log(x)"`, "is 0"}},
		{"x,y\n1,2\n2,3\n,4\n", descent.Options{Target: "y", Missing: descent.MissingError}, []string{"line 4", `"x" is missing`}},
		{"x,y\n,2\n,3\n", descent.Options{Target: "y"}, []string{"no usable row", `2 in "x"`}},
		{"x,price\n1,2\n2,3\n", descent.Options{Target: "prise"}, []string{`"prise"`, `"price"`}},
		{"x,y\n1,2\n2,3\n", descent.Options{Formula: "y ~ x + y"}, []string{`"y" is the target`}},
		{"a,b,y\n1,2,3\n2,5,4\n", descent.Options{Target: "y"}, []string{"more coefficients (3) than rows (2)", "--l2"}},
		{"x,y\n1e200,2\n2e200,3\n5e200,1\n", descent.Options{Target: "y"}, []string{`"x"`, "too large"}},
		{lines("x,y", 200_000, func(i int) string { return strings.Replace(fmt.Sprint(i, ",", i%9), "150000", "15oooo", 1) }), descent.Options{Target: "y"}, []string{"line 150002", `"x"`, "15oooo"}},
	} {
		_, err := descent.Fit(t.Context(), openText(t, c.text), c.o)
		wantWords(t, fmt.Sprint(err), append(c.words, "data.txt")...)
	}
}
