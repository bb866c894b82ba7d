package optimize

import (
	"context"
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestMaximizeMirrorsMinimize(t *testing.T) {
	r := newRegression("logistic", 50, 3, 10)
	p := r.problem()
	p.Hessian = r.hessian
	mirrored := Problem{
		Func: func(x, grad []float64) (float64, error) {
			defer floats.Scale(-1, grad)
			v, err := p.Func(x, grad)
			return -v, err
		},
		Hessian: func(x, h []float64) error { defer floats.Scale(-1, h); return p.Hessian(x, h) },
		Terms: &Terms{Count: p.Terms.Count, Gradient: func(x, grad []float64, terms []int32) error {
			defer floats.Scale(-1, grad)
			return p.Terms.Gradient(x, grad, terms)
		}},
	}
	for _, m := range append(fullGradient, SVRG{}, Adam{BatchSize: 8}) {
		var trace []float64
		o := Options{Method: m, MaxIter: 20, Observer: func(it Iteration) error { trace = append(trace, it.Value, it.Gradient[0]); return nil }}
		down := minimize(t, p, r.start(), o)
		half := len(trace)
		up, err := Maximize(t.Context(), mirrored, r.start(), o)
		if floats.Scale(-1, trace[half:]); err != nil || up.Value != -down.Value || !floats.Equal(up.X, down.X) || !floats.Equal(trace[:half], trace[half:]) {
			t.Errorf("%+v is not the mirror of %+v: %v", up, down, err)
		}
	}
}

func TestCallersNewtonStepGivesExactZeros(t *testing.T) {
	// The sum of cosh(x−centre) + |x| is least at 0 where |sinh(centre)| ≤ 1, else asinh(1) short of the centre.
	centres := []float64{0.5, 6, -0.1}
	p := Problem{
		L1: []float64{1, 1, 1},
		Func: func(x, grad []float64) (sum float64, _ error) {
			for i, c := range centres {
				sum, grad[i] = sum+math.Cosh(x[i]-c), math.Sinh(x[i]-c)
			}
			return sum, nil
		},
		NewtonStep: func(x, grad, step []float64) error {
			for i := range x {
				step[i] = shrink(x[i]-grad[i]/math.Cosh(x[i]-centres[i]), 1/math.Cosh(x[i]-centres[i])) - x[i]
			}
			return nil
		},
	}
	got := minimize(t, p, []float64{3, -2, 0.7}, Options{Tol: 1e-13})
	value := math.Cosh(0.5) + math.Cosh(0.1) + math.Sqrt2 + 6 - math.Asinh(1)
	if got.X[0] != 0 || got.X[2] != 0 || math.Abs(got.X[1]-6+math.Asinh(1)) > 1e-13 || math.Abs(got.Value-value) > 1e-13 || got.Evaluations != got.Iterations+1 {
		t.Errorf("%+v", got)
	}
}

func TestNewtonFromHessianProducts(t *testing.T) {
	p := Problem{Func: rosenbrock, HessianTimes: func(x, v, out []float64) error {
		for i := 0; i < len(x); i += 2 {
			out[i] = (2-400*x[i+1]+1200*x[i]*x[i])*v[i] - 400*x[i]*v[i+1]
			out[i+1] = 200*v[i+1] - 400*x[i]*v[i]
		}
		return nil
	}}
	start := floats.Span(make([]float64, 200), -2, 2)
	if got := minimize(t, p, start, Options{Method: Newton{}}); got.Stop != Gradient || got.Value > 1e-15 || got.Iterations > 200 {
		t.Errorf("%s after %d iterations, at %g", got.Message, got.Iterations, got.Value)
	}
}

func TestEveryMethodStepsOffASaddle(t *testing.T) {
	p := Problem{ // x² + (y²−1)²: the line y = 0 leads to the saddle
		Func: func(x, grad []float64) (float64, error) {
			w := x[1]*x[1] - 1
			grad[0], grad[1] = 2*x[0], 4*x[1]*w
			return x[0]*x[0] + w*w, nil
		},
		Hessian: func(x, h []float64) error { copy(h, []float64{2, 0, 0, 12*x[1]*x[1] - 4}); return nil },
	}
	for _, m := range append(fullGradient, GradientDescent{Rate: 0.1}) {
		if got := minimize(t, p, []float64{1, 0}, Options{Method: m}); !got.Stop.Converged() || got.Value > 1e-15 {
			t.Errorf("%+v", got)
		}
	}
}

func TestDifferencesMoveATinyStartAndKeepToTheBounds(t *testing.T) {
	p := Problem{Lower: []float64{0, 0}, Upper: []float64{5, 2}, Value: func(x []float64) (float64, error) {
		if x[0] < 0 || x[1] > 2 {
			t.Errorf("%v is out of bounds", x)
		}
		return (x[0]-1)*(x[0]-1) + (x[1]-3)*(x[1]-3), nil
	}}
	if got := minimize(t, p, []float64{1e-9, 7}, Options{}); !got.Stop.Converged() || math.Abs(got.X[0]-1) > 1e-8 || got.X[1] != 2 {
		t.Errorf("%+v", got)
	}
}

func TestCheckGradient(t *testing.T) {
	x := []float64{-1.2, 1}
	if c, err := CheckGradient(Problem{Func: rosenbrock}, x); err != nil || c.Error > 1e-8 {
		t.Error(c, err)
	}
	c, err := CheckGradient(Problem{Func: func(x, grad []float64) (float64, error) {
		defer func() { grad[1] /= 2 }()
		return rosenbrock(x, grad)
	}}, x)
	if err != nil || c.Index != 1 || math.Abs(c.Estimate+88) > 1e-6 || math.Abs(c.Error-0.5) > 1e-6 {
		t.Error(c, err)
	}
}

func TestMultiStart(t *testing.T) {
	// sin x − x/100 has maxima where cos x = 0.01, and is made undefined below zero.
	p := curve(func(x float64) (float64, float64) { return math.Sin(x) - x/100 + 0*math.Sqrt(x), math.Cos(x) - 0.01 })
	p.Lower, p.Upper = []float64{-5}, []float64{16}
	survey := func(ctx context.Context, workers int) *Survey {
		s, err := MultiStart(ctx, p, []float64{9}, Starts{Count: 22, Maximize: true, Workers: workers}, Options{Seed: 3})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	s := survey(t.Context(), 1)
	if len(s.Optima) != 3 || s.Best != s.Optima[0].Result || s.Runs != 17 || !reflect.DeepEqual(s, survey(t.Context(), 4)) {
		t.Fatalf("%+v", s)
	}
	for i, o := range s.Optima {
		if want := math.Acos(0.01) + 2*math.Pi*float64(i); math.Abs(o.X[0]-want) > 1e-7 {
			t.Errorf("got %v, want %v", o.X, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if s := survey(ctx, 2); s.Best.Stop != Canceled || s.Best.X[0] != 9 {
		t.Errorf("%+v", s.Best)
	}
}
