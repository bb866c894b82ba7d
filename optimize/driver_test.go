package optimize

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
)

// houses is half the mean squared error of price on area, for four houses. Its minimum is 8.75 at (79, 0.122), and
// its largest curvature is 3375000.9, so plain steps are stable below a rate of 5.926e-7.
var houses = regression{rows: [][]float64{{1, 1000}, {1, 1500}, {1, 2000}, {1, 2500}}, y: []float64{200, 260, 330, 380}}

// curve is a function of one variable.
func curve(f func(x float64) (value, slope float64)) Problem {
	return Problem{Func: func(x, grad []float64) (value float64, _ error) {
		value, grad[0] = f(x[0])
		return value, nil
	}}
}

var parabola = curve(func(x float64) (float64, float64) { return x * x / 2, x })

func TestTextbookRunReportsItsLastPoint(t *testing.T) {
	p := houses.problem()
	got := minimize(t, p, houses.start(), Options{Method: GradientDescent{Rate: 0.01}, MaxIter: 1})
	value, _ := p.Func(got.X, houses.start())
	if !floats.EqualApprox(got.X, []float64{2.925, 5500}, 1e-15) || got.Value != value || got.Stop != IterationLimit || got.Evaluations != 2 {
		t.Errorf("%+v", got)
	}
}

func TestTextbookUpdates(t *testing.T) {
	// Two steps on x²/2 from 1, worked by hand.
	adamFirst := 1 - 0.1/(1+1e-8)
	adamMean, adamSquare := (0.09+0.1*adamFirst)/0.19, (0.000999+0.001*adamFirst*adamFirst)/0.001999
	for _, c := range []struct {
		method Method
		want   float64
	}{
		{GradientDescent{Rate: 0.1}, 0.81},
		{GradientDescent{Rate: 0.1, Schedule: Inverse}, 0.9 * 0.95},
		{GradientDescent{Rate: 0.1, Schedule: InverseSqrt}, 0.9 * (1 - 0.1/math.Sqrt2)},
		{GradientDescent{Rate: 0.1, Schedule: Exponential}, 0.9 * (1 - 0.1*math.Sqrt(1e-3))},
		{GradientDescent{Rate: 0.1, Schedule: Cosine}, 0.9 * 0.95},
		{Momentum{Rate: 0.1}, 0.9 - 0.09 - 0.09},
		{Nesterov{Rate: 0.1}, 0.729 + 0.9*(0.729-0.9)},
		{Adam{Rate: 0.1}, adamFirst - 0.1*adamMean/(math.Sqrt(adamSquare)+1e-8)},
	} {
		if got := minimize(t, parabola, []float64{1}, Options{Method: c.method, MaxIter: 2}); math.Abs(got.X[0]-c.want) > 1e-13 {
			t.Errorf("%#v: got %v, want %v", c.method, got.X[0], c.want)
		}
	}
}

func TestEpochsVisitEveryTermOnce(t *testing.T) {
	order := func(m Method, seed uint64) (seen []int32) {
		p := parabola
		p.Terms = &Terms{Count: 10, Gradient: func(x, grad []float64, terms []int32) error {
			seen, grad[0] = append(seen, terms...), x[0]
			return nil
		}}
		// Batches of 4, 4 and 2 make three steps an epoch.
		if got := minimize(t, p, []float64{1}, Options{Method: m, MaxIter: 2, Seed: seed}); got.X[0] != 1.0/64 {
			t.Errorf("%+v", got)
		}
		return seen
	}
	m := GradientDescent{Rate: 0.5, BatchSize: 4}
	first, inOrder := order(m, 1), order(GradientDescent{Rate: 0.5, BatchSize: 4, NoShuffle: true}, 1)
	if !slices.Equal(first, order(m, 1)) || slices.Equal(first, order(m, 2)) || slices.Equal(first[:10], first[10:]) {
		t.Errorf("the shuffle %v must follow the seed and change each epoch", first)
	}
	if !slices.Equal(slices.Sorted(slices.Values(first[10:])), inOrder[:10]) || inOrder[9] != 9 {
		t.Error(first, inOrder)
	}
}

func TestDivergenceStopsSoonWithAFiniteResult(t *testing.T) {
	for _, m := range []Method{
		GradientDescent{Rate: 0.01}, GradientDescent{Rate: 5.93e-7}, GradientDescent{Rate: 1e300}, GradientDescent{Rate: 0.01, BatchSize: 1},
		Momentum{Rate: 1.2e-6}, Nesterov{Rate: 1e-6}, SVRG{Rate: 0.01},
	} {
		got := minimize(t, houses.problem(), houses.start(), Options{Method: m})
		if got.Stop != Diverged || got.Iterations > 40 || !finite(got.Value+got.GradientNorm+floats.Sum(got.X)) {
			t.Errorf("%#v: %+v", m, got)
		}
	}
}

func TestStableOscillationIsNotDivergence(t *testing.T) {
	for _, decay := range []float64{0.5, 0.9, 0.99} {
		for _, share := range []float64{0.01, 0.5, 0.99, 0.9999} { // of the largest stable rate
			m := Momentum{Rate: share * 2 * (1 + decay), Decay: decay}
			if got := minimize(t, parabola, []float64{1}, Options{Method: m, MaxIter: -1}); got.Stop != Gradient {
				t.Errorf("%+v: %+v", m, got)
			}
		}
	}
}

func TestToleranceRules(t *testing.T) {
	// The steps are 1/2, 1/4, …, and the values 1 + 4⁻ᵏ/2.
	p := curve(func(x float64) (float64, float64) { return 1 + x*x/2, x })
	for _, c := range []struct {
		o          Options
		stop       Stop
		iterations int
		message    string
	}{
		{Options{Tol: 0.2}, Gradient, 3, "scaled gradient 0.125 is within 0.2"},
		{Options{TolStep: 0.1}, StepSize, 4, "step length 0.0625 is within 0.1"},
		{Options{TolLoss: 0.1}, LossChange, 2, "relative change in loss 0.0833 is within 0.1"},
		{Options{Tol: -1, MaxIter: 500}, IterationLimit, 500, "limit of 500"},
		{Options{Tol: 5, MeasureName: "gap", Measure: func(x, _ []float64) (float64, error) { return 8 * x[0], nil }}, Gradient, 1, "gap 4 is within 5"},
	} {
		c.o.Method = GradientDescent{Rate: 0.5}
		if got := minimize(t, p, []float64{1}, c.o); got.Stop != c.stop || got.Iterations != c.iterations || !strings.Contains(got.Message, c.message) {
			t.Errorf("got %+v, want %s", got, c.message)
		}
	}
}

func TestNoMinimumIsNeverConvergence(t *testing.T) {
	valley := Problem{Func: func(x, grad []float64) (float64, error) {
		d := x[0] - 3*x[1]
		grad[0], grad[1] = 2*d-1, -6*d
		return d*d - x[0], nil
	}}
	for name, p := range map[string]Problem{
		"line":           curve(func(x float64) (float64, float64) { return x, 1 }),
		"cap":            curve(func(x float64) (float64, float64) { return -x * x, -2 * x }),
		"-exp":           curve(func(x float64) (float64, float64) { return -math.Exp(x), -math.Exp(x) }),
		"-log":           curve(func(x float64) (float64, float64) { return -math.Log(x), -1 / x }),
		"log":            curve(func(x float64) (float64, float64) { return math.Log(x), 1 / x }),
		"fading":         curve(func(x float64) (float64, float64) { return 1 + math.Exp(-x), -math.Exp(-x) }),
		"-atan":          curve(func(x float64) (float64, float64) { return -math.Atan(x), -1 / (1 + x*x) }),
		"edge":           curve(func(x float64) (float64, float64) { return x + 0*math.Sqrt(x), 1 }),
		"wrong gradient": curve(func(x float64) (float64, float64) { return x * x, -2 * x }),
		"valley":         valley,
	} {
		start := []float64{1}
		if name == "valley" {
			start = []float64{1, 1}
		}
		for _, m := range append(fullGradient, GradientDescent{Rate: 0.1}) {
			got := minimize(t, p, start, Options{Method: m, MaxIter: 2000})
			if got.Stop.Converged() || !finite(got.Value) || name == "cap" && got.Stop != Unbounded {
				t.Errorf("%s: %+v", name, got)
			}
		}
	}
}

func TestSearchBacksOffFromNaN(t *testing.T) {
	p := curve(func(x float64) (float64, float64) { return 1000*x - math.Log(x), 1000 - 1/x })
	for _, m := range fullGradient {
		if got := minimize(t, p, []float64{0.5}, Options{Method: m}); !got.Stop.Converged() || math.Abs(got.X[0]-1e-3) > 1e-10 {
			t.Errorf("%+v", got)
		}
	}
}

func TestInfiniteSlopeAtABound(t *testing.T) {
	p := curve(func(x float64) (float64, float64) { return math.Sqrt(x), 0.5 / math.Sqrt(x) })
	p.Lower = []float64{0}
	for _, m := range fullGradient {
		if got := minimize(t, p, []float64{3}, Options{Method: m}); !got.Stop.Converged() || got.X[0] != 0 {
			t.Errorf("%+v", got)
		}
	}
}

func TestInterruptionKeepsTheBestPoint(t *testing.T) {
	for _, m := range fullGradient {
		for _, objectiveNotices := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			calls, least := 0, math.Inf(1)
			got, err := Minimize(ctx, Problem{Func: func(x, grad []float64) (float64, error) {
				if calls++; calls == 15 {
					if cancel(); objectiveNotices {
						return 0, ctx.Err()
					}
				}
				return rosenbrock(x, grad)
			}}, []float64{-1.2, 1}, Options{Method: m, Observer: func(it Iteration) error { least = min(least, it.Value); return nil }})
			if cancel(); err != nil || got.Stop != Canceled || got.Value != least || calls != 15 {
				t.Fatalf("%s: %+v, %v, after %d calls", m, got, err, calls)
			}
			if value, _ := rosenbrock(got.X, nil); value != got.Value {
				t.Errorf("the value there is %g: %+v", value, got)
			}
		}
	}
	endless := Options{Method: GradientDescent{Rate: 1e-9}, MaxIter: -1, Timeout: time.Millisecond}
	if got := minimize(t, parabola, []float64{1}, endless); got.Stop != Timeout {
		t.Errorf("%+v", got)
	}
}

func TestCallersErrorsEndTheRun(t *testing.T) {
	failure := errors.New("failure")
	hessian, product, terms, step := parabola, parabola, parabola, parabola
	hessian.Hessian = func(_, _ []float64) error { return failure }
	product.HessianTimes = func(_, _, _ []float64) error { return failure }
	step.NewtonStep = product.HessianTimes
	terms.Terms = &Terms{Count: 1, Gradient: func(_, _ []float64, _ []int32) error { return failure }}
	for i, c := range []struct {
		p Problem
		o Options
	}{
		{Problem{Value: func([]float64) (float64, error) { return 0, failure }}, Options{}},
		{parabola, Options{Observer: func(Iteration) error { return failure }}},
		{parabola, Options{Measure: func(_, _ []float64) (float64, error) { return 0, failure }}},
		{hessian, Options{}}, {step, Options{}}, {product, Options{Method: Newton{}}}, {terms, Options{Method: SVRG{}}},
	} {
		if _, err := Minimize(t.Context(), c.p, []float64{1}, c.o); !errors.Is(err, failure) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestMisuseIsExplained(t *testing.T) {
	f, one := parabola.Func, []float64{1}
	for want, c := range map[string]struct {
		p      Problem
		start  []float64
		method Method
	}{
		"set Func or Value":    {Problem{}, one, nil},
		"start is empty":       {parabola, nil, nil},
		"starts at NaN":        {parabola, []float64{math.NaN()}, nil},
		"not finite at the st": {parabola, []float64{1e300}, nil},
		"Lower has 2 entries":  {Problem{Func: f, Lower: []float64{0, 0}}, one, nil},
		"bounds 1 and 0":       {Problem{Func: f, Lower: one, Upper: []float64{0}}, one, nil},
		"L1[0] is -1":          {Problem{Func: f, L1: []float64{-1}}, one, nil},
		"svrg and lbfgs can":   {Problem{Func: f, L1: one}, one, Adam{BatchSize: 8}},
		"mean of terms":        {parabola, one, SVRG{}},
		"the rate is -1":       {parabola, one, GradientDescent{Rate: -1}},
		"needs a rate":         {parabola, one, GradientDescent{Schedule: Cosine}},
		"Decay is 1":           {parabola, one, Momentum{Decay: 1}},
		"memory of lbfgs":      {parabola, one, LBFGS{Memory: -1}},
	} {
		if _, err := Minimize(t.Context(), c.p, c.start, Options{Method: c.method}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMethodNamed(t *testing.T) {
	for _, name := range MethodNames() {
		if m, err := MethodNamed(name, Steps{Schedule: Constant}); err != nil || m.String() != name {
			t.Errorf("%s: %v, %v", name, m, err)
		}
		_, err := MethodNamed(name, Steps{Rate: 0.1})
		if refuses := slices.Contains([]string{"newton", "bfgs", "lbfgs", "cg"}, name); refuses != (err != nil) {
			t.Errorf("%s with a rate: %v", name, err)
		}
	}
	if _, err := MethodNamed("simplex", Steps{}); err == nil {
		t.Error("an unknown name was accepted")
	}
}
