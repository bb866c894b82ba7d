package optimize

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A regression is a synthetic linear model with an intercept and correlated features of unit variance.
type regression struct {
	family string
	rows   [][]float64
	y      []float64
}

// newRegression draws features whose covariance has eigenvalues spread geometrically over the given condition number.
func newRegression(family string, n, p int, condition float64) regression {
	random := rand.New(rand.NewPCG(uint64(n), uint64(p)))
	normal := func(r, c int) *mat.Dense {
		m := mat.NewDense(r, c, nil)
		m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
		return m
	}
	var qr mat.QR
	var mix, x mat.Dense
	qr.Factorize(normal(p, p))
	qr.QTo(&mix)
	mix.Apply(func(i, _ int, v float64) float64 { return v * math.Pow(condition, -0.5*float64(i)/float64(p-1)) }, &mix)
	x.Mul(normal(n, p), &mix)
	floats.Scale(math.Sqrt(float64(n*p))/mat.Norm(&x, 2), x.RawMatrix().Data)
	r, truth := regression{family: family}, normal(1, p+1).RawRowView(0)
	for i := range n {
		row := append([]float64{1}, x.RawRowView(i)...)
		score := floats.Dot(row, truth) / math.Sqrt(float64(p))
		y := score + 0.5*random.NormFloat64()
		switch family {
		case "logistic":
			y = math.Floor(random.Float64() + 1/(1+math.Exp(-score)))
		case "poisson":
			y = math.Floor(math.Exp(y))
		}
		r.rows, r.y = append(r.rows, row), append(r.y, y)
	}
	return r
}

func (r regression) loss(i int, x []float64) (value, slope, curvature float64) {
	score, y := floats.Dot(r.rows[i], x), r.y[i]
	switch r.family {
	case "logistic":
		p := 1 / (1 + math.Exp(-score))
		return math.Log1p(math.Exp(score)) - y*score, p - y, p * (1 - p)
	case "poisson":
		mean := math.Exp(score)
		return mean - y - y*(score-math.Log(max(y, 1))), mean - y, mean
	}
	return (score - y) * (score - y) / 2, score - y, 1
}

func (r regression) start() []float64 { return make([]float64, len(r.rows[0])) }

func (r regression) problem() Problem {
	all := make([]int32, len(r.y))
	for i := range all {
		all[i] = int32(i)
	}
	mean := func(x, grad []float64, terms []int32) (sum float64) {
		clear(grad)
		for _, i := range terms {
			value, slope, _ := r.loss(int(i), x)
			sum += value
			floats.AddScaled(grad, slope/float64(len(terms)), r.rows[i])
		}
		return sum / float64(len(terms))
	}
	p := Problem{
		Func:  func(x, grad []float64) (float64, error) { return mean(x, grad, all), nil },
		Terms: &Terms{Count: len(all), Gradient: func(x, grad []float64, terms []int32) error { mean(x, grad, terms); return nil }},
	}
	if r.family == "gaussian" { // from the Gram matrix, with the cancellation that this brings
		n := len(r.start())
		atZero, gram := r.start(), make([]float64, n*n)
		constant := mean(r.start(), atZero, all)
		_ = r.hessian(r.start(), gram)
		p.Func = func(x, grad []float64) (float64, error) {
			for i := range x {
				grad[i] = floats.Dot(gram[i*n:(i+1)*n], x) + atZero[i]
			}
			return constant + (floats.Dot(x, grad)+floats.Dot(x, atZero))/2, nil
		}
	}
	return p
}

func (r regression) hessian(x, h []float64) error {
	clear(h)
	for i, row := range r.rows {
		_, _, curvature := r.loss(i, x)
		for j, v := range row {
			floats.AddScaled(h[j*len(x):(j+1)*len(x)], curvature*v/float64(len(r.y)), row)
		}
	}
	return nil
}

// rescaled is value·f(x/unit).
func rescaled(p Problem, n int, value, unit float64) Problem {
	inner, f := make([]float64, n), p.Func
	return Problem{Func: func(x, grad []float64) (float64, error) {
		v, err := f(floats.ScaleTo(inner, 1/unit, x), grad)
		floats.Scale(value/unit, grad)
		return value * v, err
	}}
}

// tight asks for a gradient of 1e-10 of the given size.
func tight(m Method, size float64) Options {
	return Options{Method: m, Tol: 1e-10, Measure: func(_, grad []float64) (float64, error) { return floats.Norm(grad, 2) / size, nil }}
}

var fullGradient = []Method{GradientDescent{}, Momentum{}, Nesterov{}, Adam{}, CG{}, BFGS{}, LBFGS{}, Newton{}}

func TestFullGradientMethodsWorkBelowTheNoiseInValues(t *testing.T) {
	exact := newRegression("gaussian", 100, 8, 1e3)
	for i, row := range exact.rows {
		exact.y[i] = floats.Sum(row)
	}
	for _, r := range []regression{
		newRegression("gaussian", 200, 5, 1e5), newRegression("gaussian", 200, 40, 1e5), newRegression("gaussian", 200, 20, 10), exact,
		newRegression("logistic", 100, 6, 1e3), newRegression("poisson", 100, 6, 1e3),
	} {
		for _, scale := range [][2]float64{{1, 1}, {1e30, 1}, {1e-30, 1}, {1e30, 1e15}, {1e-30, 1e-15}} {
			p, counts := rescaled(r.problem(), len(r.start()), scale[0], scale[1]), ""
			for _, m := range fullGradient {
				got := minimize(t, p, r.start(), tight(m, scale[0]/scale[1]))
				// A method with momentum needs about √condition·log(1/tolerance) iterations, which is 7,000.
				if got.Stop != Gradient || got.Evaluations > 20_000 {
					t.Errorf("%s of %d, scale %g, %s: %s after %d evaluations", r.family, len(got.X), scale, m, got.Message, got.Evaluations)
				}
				counts += fmt.Sprintf(" %s %d/%d", m, got.Iterations, got.Evaluations)
			}
			t.Log(r.family, len(r.start()), scale, counts)
		}
	}
}

func TestUnreachableToleranceEndsAtRoundingLevel(t *testing.T) {
	for _, r := range []regression{newRegression("gaussian", 200, 10, 1e3), newRegression("logistic", 100, 5, 10)} {
		for _, m := range append(fullGradient, SVRG{}) {
			if got := minimize(t, r.problem(), r.start(), Options{Method: m, Tol: -1}); got.Stop != Rounding || got.GradientNorm > 1e-12 {
				t.Errorf("%s, %s: %+v", r.family, m, got)
			}
		}
	}
}

func TestLBFGSWastesNoEvaluations(t *testing.T) {
	r := newRegression("logistic", 300, 30, 100)
	o, seen := tight(LBFGS{}, 1), 0
	o.Observer = func(it Iteration) error { seen = it.Evaluations; return nil }
	if got := minimize(t, r.problem(), r.start(), o); got.Evaluations != seen || got.Evaluations > got.Iterations*115/100 {
		t.Errorf("%+v", got)
	}
}

// checkOptimal tests the optimality conditions afresh, and returns the number of variables in a corner.
func checkOptimal(t *testing.T, p Problem, got *Result) (cornered int) {
	t.Helper()
	grad := make([]float64, len(got.X))
	value, _ := p.Func(got.X, grad)
	for i, x := range got.X {
		value += p.L1[i] * math.Abs(x)
		up, down := grad[i]+math.Copysign(p.L1[i], x), -grad[i]-math.Copysign(p.L1[i], x)
		if x == 0 {
			up, down = grad[i]+p.L1[i], p.L1[i]-grad[i]
		}
		if x < p.Lower[i] || x > p.Upper[i] || x < p.Upper[i] && up < -1e-9 || x > p.Lower[i] && down < -1e-9 {
			t.Errorf("%s: variable %d is %g, with slopes %g and %g: %s", got.Method, i, x, up, down, got.Message)
		}
		if x == 0 || x == p.Lower[i] || x == p.Upper[i] {
			cornered++
		}
	}
	if math.Abs(value-got.Value) > 1e-14 || !got.Stop.Converged() {
		t.Errorf("the value is %g: %+v", value, got)
	}
	return cornered
}

func TestBoundsAndL1(t *testing.T) {
	for _, r := range []regression{newRegression("gaussian", 200, 40, 1e4), newRegression("gaussian", 30, 60, 10), newRegression("logistic", 100, 8, 100)} {
		for _, c := range [][3]float64{{0.01, math.Inf(-1), math.Inf(1)}, {1e-3, math.Inf(-1), math.Inf(1)}, {0, -0.05, 0.2}, {0.01, -0.05, 0.2}} {
			p, n, counts := r.problem(), len(r.start()), ""
			p.L1, p.Lower, p.Upper = slices.Repeat(c[:1], n), slices.Repeat(c[1:2], n), slices.Repeat(c[2:], n)
			p.L1[0] = 0
			for i, m := range append(fullGradient, Newton{}, SVRG{}) {
				if i == len(fullGradient) {
					p.Hessian = r.hessian
				}
				got := minimize(t, p, r.start(), tight(m, 1))
				if checkOptimal(t, p, got) == 0 && c[0] != 1e-3 {
					t.Errorf("%s put no variable in a corner", m)
				}
				counts += fmt.Sprintf(" %s %d/%d", m, got.Iterations, got.Evaluations)
			}
			t.Log(r.family, n, c, counts)
		}
	}
}

func TestStochasticMethodsNeedNoTuning(t *testing.T) {
	outlier := newRegression("gaussian", 2000, 5, 10)
	for i := range outlier.rows {
		outlier.rows[i][5] = 0
	}
	outlier.rows[777][5] = math.Sqrt(2000) // a standardised dummy that is set once
	for _, r := range []regression{
		newRegression("gaussian", 5000, 10, 10), newRegression("gaussian", 300, 8, 1e3), newRegression("gaussian", 5, 2, 10), outlier,
		newRegression("logistic", 1000, 6, 100), newRegression("poisson", 1000, 6, 100),
	} {
		p, counts := r.problem(), ""
		least := minimize(t, p, r.start(), tight(BFGS{}, 1)).Value
		o := Options{Tol: 2e-5, MaxIter: 3000, Measure: func(x, _ []float64) (float64, error) {
			v, err := p.Func(x, r.start())
			return v/least - 1, err
		}}
		for _, o.Method = range []Method{GradientDescent{BatchSize: 1}, GradientDescent{BatchSize: 32}, Momentum{BatchSize: 32}, Nesterov{BatchSize: 8}, Adam{BatchSize: 32}, Adam{BatchSize: 1}} {
			got := minimize(t, p, r.start(), o)
			if got.Stop != Gradient {
				t.Errorf("%s of %d rows, %s: %s", r.family, len(r.y), o.Method, got.Message)
			}
			counts += fmt.Sprintf(" %s %d/%d", o.Method, got.Iterations, got.Evaluations)
		}
		got := minimize(t, p, r.start(), tight(SVRG{}, 1))
		if got.Stop != Gradient {
			t.Errorf("%s of %d rows, svrg: %s", r.family, len(r.y), got.Message)
		}
		t.Log(r.family, len(r.y), counts, "svrg", got.Iterations, got.Evaluations)
	}
}
