package optimize

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	gonum "gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/optimize/functions"
)

var update = flag.Bool("update", false, "rewrite the table of evaluations in docs/optimize.md")

type testFunction interface {
	Func(x []float64) float64
	Grad(grad, x []float64)
	Minima() []functions.Minimum
}

type withHessian interface {
	Hess(dst *mat.SymDense, x []float64)
}

type suiteCase struct {
	f     testFunction
	start []float64
}

// suite holds the problems of Moré, Garbow and Hillstrom in gonum, from their standard starts.
var suite = []suiteCase{
	{functions.Beale{}, []float64{1, 1}},
	{functions.BiggsEXP2{}, []float64{1, 2}},
	{functions.BiggsEXP3{}, []float64{1, 2, 1}},
	{functions.BiggsEXP4{}, []float64{1, 2, 1, 1}},
	{functions.BiggsEXP5{}, []float64{1, 2, 1, 1, 1}},
	{functions.BiggsEXP6{}, []float64{1, 2, 1, 1, 1, 1}},
	{functions.Box3D{}, []float64{0, 10, 20}},
	{functions.BrownBadlyScaled{}, []float64{1, 1}},
	{functions.BrownAndDennis{}, []float64{25, 5, -5, -1}},
	{functions.ExtendedPowellSingular{}, []float64{3, -1, 0, 1}},
	{functions.ExtendedRosenbrock{}, []float64{-1.2, 1}},
	{functions.ExtendedRosenbrock{}, slices.Repeat([]float64{-1.2, 1}, 5)},
	{functions.Gaussian{}, []float64{0.4, 1, 0}},
	{functions.GulfResearchAndDevelopment{}, []float64{5, 2.5, 0.15}},
	{functions.HelicalValley{}, []float64{-1, 0, 0}},
	{functions.PenaltyI{}, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}},
	{functions.PenaltyII{}, slices.Repeat([]float64{0.5}, 4)},
	{functions.PenaltyII{}, slices.Repeat([]float64{0.5}, 10)},
	{functions.PowellBadlyScaled{}, []float64{0, 1}},
	{functions.Trigonometric{}, slices.Repeat([]float64{0.1}, 10)},
	{functions.VariablyDimensioned{}, []float64{0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0}},
	{functions.Watson{}, make([]float64, 6)},
	{functions.Watson{}, make([]float64, 9)},
	{functions.Wood{}, []float64{-3, -1, -3, -1}},
}

func (c suiteCase) String() string {
	return fmt.Sprintf("%s (%d)", strings.TrimPrefix(fmt.Sprintf("%T", c.f), "functions."), len(c.start))
}

func (c suiteCase) problem() Problem {
	p := Problem{Func: func(x, grad []float64) (float64, error) {
		c.f.Grad(grad, x)
		return c.f.Func(x), nil
	}}
	if f, ok := c.f.(withHessian); ok {
		p.Hessian = func(x, h []float64) error {
			s := mat.NewSymDense(len(x), nil)
			f.Hess(s, x)
			mat.NewDense(len(x), len(x), h).Copy(s)
			return nil
		}
	}
	return p
}

// solved reports whether a value is that of a known minimum.
func (c suiteCase) solved(value float64) bool {
	return slices.ContainsFunc(c.f.Minima(), func(m functions.Minimum) bool {
		return (m.F == 0 || len(m.X) == len(c.start)) && math.Abs(value-m.F) <= 1e-10+1e-6*m.F
	})
}

// atMinimum also accepts a local minimum that gonum does not list, if Newton's step from it gains nothing.
func (c suiteCase) atMinimum(r *Result) bool {
	n := len(r.X)
	jacobian, grad := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	fd.Jacobian(jacobian, c.f.Grad, r.X, &fd.JacobianSettings{Formula: fd.Central})
	c.f.Grad(grad.RawVector().Data, r.X)
	var factor mat.Cholesky
	var step mat.VecDense
	return c.solved(r.Value) || factor.Factorize(mat.NewSymDense(n, jacobian.RawMatrix().Data)) &&
		factor.SolveVecTo(&step, grad) == nil && mat.Dot(&step, grad) < 1e-9*r.Value
}

func TestEveryMethodOnTheSuite(t *testing.T) {
	for _, c := range suite {
		counts := ""
		for _, m := range append(fullGradient, GradientDescent{Backtrack: true}, nil) {
			o, firstOrder := Options{Method: m, MaxIter: 2000}, false
			switch m.(type) {
			case GradientDescent, Momentum, Nesterov, Adam:
				firstOrder = true
			}
			got := minimize(t, c.problem(), c.start, o)
			// The first-order methods may run out of iterations on the hardest problems, but must say so.
			if ok := got.Stop.Converged() && c.atMinimum(got); !ok && (!firstOrder || got.Stop != IterationLimit) {
				t.Errorf("%v: %+v", c, got)
			}
			if got.Value != c.f.Func(got.X) {
				t.Errorf("%v: the value is not that of the point: %+v", c, got)
			}
			counts += fmt.Sprintf(" %s %d", got.Method, got.Evaluations)
		}
		t.Log(c, counts)
	}
}

func TestSuiteWithoutGradients(t *testing.T) {
	for _, c := range suite {
		p := Problem{Value: func(x []float64) (float64, error) { return c.f.Func(x), nil }}
		if got := minimize(t, p, c.start, Options{}); !c.atMinimum(got) || !got.Stop.Converged() {
			t.Errorf("%v: %+v", c, got)
		}
	}
}

const maxEvaluations = 20_000

// runGonum counts the points at which gonum evaluated the function, since one call here gives value and gradient.
func (c suiteCase) runGonum(m gonum.Method) (value float64, evaluations int) {
	p := gonum.Problem{Func: c.f.Func, Grad: c.f.Grad}
	if f, ok := c.f.(withHessian); ok {
		p.Hess = f.Hess
	}
	if _, err := m.Uses(gonum.Available{Grad: true, Hess: p.Hess != nil}); err != nil {
		return math.NaN(), 0
	}
	// A failed line search is an error there, but its result counts if it is at a minimum.
	r, _ := gonum.Minimize(p, c.start, &gonum.Settings{GradientThreshold: 1e-8, FuncEvaluations: maxEvaluations}, m)
	return r.F, max(r.FuncEvaluations, r.GradEvaluations)
}

// race runs each column of the table on a problem, adds 1 to solved for each success, and returns the row.
func (c suiteCase) race(t *testing.T, solved *[8]int) string {
	row := fmt.Sprintf("| %v |", c)
	ours := []Method{nil, BFGS{}, LBFGS{}, CG{}}
	theirs := []gonum.Method{&gonum.BFGS{}, &gonum.LBFGS{}, &gonum.CG{}, &gonum.Newton{}}
	for column := range solved {
		value, evaluations := math.NaN(), 0
		if column >= len(ours) {
			value, evaluations = c.runGonum(theirs[column-len(ours)])
		} else if r, err := Minimize(t.Context(), c.problem(), c.start, Options{Method: ours[column], MaxIter: maxEvaluations}); err == nil {
			value, evaluations = r.Value, r.Evaluations
		}
		switch {
		case c.solved(value) && evaluations <= maxEvaluations:
			solved[column]++
			row += fmt.Sprintf(" %d |", evaluations)
		case evaluations == 0:
			row += " – |"
		default:
			row += " missed |"
		}
	}
	return row + "\n"
}

// The suite's authors ask for runs from 1, 10 and 100 times the standard start. From the standard ones the default
// is one problem behind gonum's best: on BiggsEXP5 it ends at a local minimum that gonum does not list.
func TestAgainstGonum(t *testing.T) {
	table := "| Problem (variables) | default | `bfgs` | `lbfgs` | `cg` | gonum BFGS | gonum LBFGS | gonum CG | gonum Newton |\n" +
		"|---|" + strings.Repeat("--:|", 8) + "\n"
	for _, factor := range []float64{1, 10, 100} {
		var solved [8]int
		for _, c := range suite {
			c.start = floats.ScaleTo(make([]float64, len(c.start)), factor, c.start)
			before := solved[0]
			row := c.race(t, &solved)
			if factor > 1 {
				continue
			}
			if table += row; solved[0] == before && c.f != (functions.BiggsEXP5{}) {
				t.Errorf("the default misses %v", c)
			}
		}
		table += fmt.Sprintf("| **Solved, of %d, from %g × the start** |", len(suite), factor)
		for _, n := range solved {
			table += fmt.Sprintf(" **%d** |", n)
		}
		table += "\n"
	}
	if t.Log("\n" + table); *update {
		rewriteTable(t, "../docs/optimize.md", table)
	}
}

func rewriteTable(t *testing.T, path, table string) {
	const marker = "<!-- evaluations -->\n"
	page, err := os.ReadFile(path)
	parts := strings.Split(string(page), marker)
	if err != nil || len(parts) != 3 {
		t.Fatalf("%s needs two markers: %v", path, err)
	}
	parts[1] = "\n" + table + "\n"
	if err := os.WriteFile(path, []byte(strings.Join(parts, marker)), 0o644); err != nil {
		t.Fatal(err)
	}
}

// rosenbrock is the extended function of Moré, Garbow and Hillstrom, a sum over pairs of variables.
func rosenbrock(x, grad []float64) (float64, error) {
	sum := 0.0
	for i := 0; i < len(x); i += 2 {
		a, b := 1-x[i], x[i+1]-x[i]*x[i]
		sum += a*a + 100*b*b
		if grad != nil {
			grad[i], grad[i+1] = -2*a-400*b*x[i], 200*b
		}
	}
	return sum, nil
}

// BenchmarkLBFGS runs both libraries to the same largest derivative.
func BenchmarkLBFGS(b *testing.B) {
	const tol = 1e-8
	for _, n := range []int{2, 100, 100_000} {
		start := slices.Repeat([]float64{-1.2, 1}, n/2)
		race := func(name string, run func() ([]float64, int)) {
			b.Run(fmt.Sprintf("n=%d/%s", n, name), func(b *testing.B) {
				b.ReportAllocs()
				var x []float64
				var evaluations int
				for b.Loop() {
					x, evaluations = run()
				}
				grad := make([]float64, n)
				if _, _ = rosenbrock(x, grad); floats.Norm(grad, math.Inf(1)) > tol {
					b.Fatal("the run ended short of the tolerance")
				}
				b.ReportMetric(float64(evaluations), "evaluations")
			})
		}
		race("descent", func() ([]float64, int) {
			r := minimize(b, Problem{Func: rosenbrock}, start, Options{Method: LBFGS{}, Tol: tol})
			return r.X, r.Evaluations
		})
		peer := gonum.Problem{
			Func: func(x []float64) float64 { v, _ := rosenbrock(x, nil); return v },
			Grad: func(grad, x []float64) { _, _ = rosenbrock(x, grad) },
		}
		race("gonum", func() ([]float64, int) {
			r, err := gonum.Minimize(peer, start, &gonum.Settings{GradientThreshold: tol}, &gonum.LBFGS{})
			if err != nil {
				b.Fatal(err)
			}
			return r.X, r.FuncEvaluations
		})
	}
}

func minimize(t testing.TB, p Problem, start []float64, o Options) *Result {
	r, err := Minimize(t.Context(), p, start, o)
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
	return r
}
