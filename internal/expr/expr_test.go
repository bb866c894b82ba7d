package expr

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/descent/descent/optimize"
	"gonum.org/v1/gonum/floats"
)

func problem(t testing.TB, text string) optimize.Problem {
	t.Helper()
	e, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return e.Problem()
}

// derivatives returns the value, then the gradient, then the Hessian.
func derivatives(t testing.TB, p optimize.Problem, x ...float64) []float64 {
	t.Helper()
	n := len(x)
	out := make([]float64, 1+n+n*n)
	var err error
	if out[0], err = p.Func(x, out[1:1+n]); errors.Join(err, p.Hessian(x, out[1+n:])) != nil {
		t.Fatal("the evaluation failed")
	}
	return out
}

func TestKnownDerivatives(t *testing.T) {
	for _, c := range []struct {
		text    string
		x, want []float64
	}{
		{"-x^2", []float64{3}, []float64{-9, -6, -2}},
		{"−x**2", []float64{-3}, []float64{-9, 6, -2}},
		{"x^2", []float64{0}, []float64{0, 0, 2}},
		{"x^1+x^0", []float64{0}, []float64{1, 1, 0}},
		{"x^(1+2)", []float64{-2}, []float64{-8, 12, -12}},
		{"x^-1*4", []float64{2}, []float64{2, -1, 1}},
		{"2^3^2 - 8/4/2 - 1 - +1", nil, []float64{509}},
		{"1/2 + .5 + 1. + 1e1 + 100000000000000000000/1E+20", nil, []float64{13}},
		{"cos(pi) + log(e)*x", []float64{5}, []float64{4, 1, 0}},
		{"abs(x)", []float64{-2}, []float64{2, -1, 0}},
		{"x^y", []float64{0, 3}, []float64{0, 0, 0, 0, 0, 0, 0}},
		{"100*(y-x^2)^2+(1-x)^2", []float64{1, -1.2}, []float64{24.2, -88, -215.6, 200, 480, 480, 1330}},
	} {
		if got := derivatives(t, problem(t, c.text), c.x...); !floats.EqualApprox(got, c.want, 1e-14) {
			t.Errorf("%s at %v: got %v, want %v", c.text, c.x, got, c.want)
		}
	}
}

func TestEveryOperationAgreesWithDifferences(t *testing.T) {
	texts := []string{"acosh(1+x*y)", "x/y", "x^y", "(x+y)^(x-y)", "-x*y"}
	for name := range functions {
		if name != "acosh" {
			texts = append(texts, name+"(x*y)")
		}
	}
	for _, text := range texts {
		const h, x, y = 1e-5, 0.7, 0.6
		p := problem(t, text)
		got := derivatives(t, p, x, y)
		dx := floats.SubTo(make([]float64, 7), derivatives(t, p, x+h, y), derivatives(t, p, x-h, y))
		dy := floats.SubTo(make([]float64, 7), derivatives(t, p, x, y+h), derivatives(t, p, x, y-h))
		want := []float64{dx[0], dy[0], dx[1], dx[2], dy[1], dy[2]}
		if floats.Scale(0.5/h, want); !floats.EqualApprox(got[1:], want, 1e-8) {
			t.Errorf("%s: got %v, want %v", text, got[1:], want)
		}
	}
}

func TestOrdinaryNamesAreVariables(t *testing.T) {
	names := strings.Fields("count len min all x_1 in not and or let if else true nil matches θ _a E inf v")
	e, err := Parse(strings.Join(names, "+") + "*count")
	if err != nil || !slices.Equal(e.Variables(), names) {
		t.Fatal(e, err)
	}
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for _, c := range []struct {
		text     string
		position int
		reason   string
	}{
		{"x + * y", 5, `unexpected "*"`},
		{"θθ + 2x", 7, "operator is missing"},
		{"2(x)", 2, "operator is missing"},
		{"(x)(y)", 4, "operator is missing"},
		{"x//2", 3, `unexpected "/"`},
		{"x/*2*/", 3, `unexpected "*"`},
		{"x % 2", 3, `unexpected "%"`},
		{"x+(y*(2)", 3, "never closed"},
		{"x+y)", 4, `unexpected ")"`},
		{"x, y", 2, `unexpected ","`},
		{"x^", 3, "ends too soon"},
		{"1+sine(x)", 3, "not a function"},
		{"log(x,2)", 1, "one argument"},
		{"sin+1", 1, "is a function"},
		{"x+1e999", 3, "too large"},
		{strings.Repeat("(", MaxDepth+1) + "x", MaxDepth + 1, "nested"},
	} {
		_, err := Parse(c.text)
		if e := (*Error)(nil); !errors.As(err, &e) || e.Position != c.position || !strings.Contains(e.Reason, c.reason) {
			t.Errorf("%s: got %v, want %q at %d", c.text, err, c.reason, c.position)
		}
	}
	if _, err := Parse("x + * y"); !strings.HasSuffix(err.Error(), "\n  x + * y\n      ^") {
		t.Error(err)
	}
}

func TestLimits(t *testing.T) {
	many := "x"
	for i := range MaxVariables {
		many += "+" + string(rune('一'+i))
	}
	for text, reason := range map[string]string{
		" ":                                     "empty",
		strings.Repeat("x+", MaxLength/2) + "x": "limit",
		strings.Repeat("-", MaxLength-1) + "x":  "too deeply",
		many:                                    "variables",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestParallelStartsFindHimmelblausFourMinima(t *testing.T) {
	p := problem(t, "(x^2+y-11)^2+(x+y^2-7)^2")
	s, err := optimize.MultiStart(context.Background(), p, []float64{0, 0}, optimize.Starts{Count: 40, Workers: 4}, optimize.Options{})
	if err != nil || len(s.Optima) != 4 || s.Optima[3].Value > 1e-15 {
		t.Fatal(s, err)
	}
}

// TestAwkwardFunctions runs the default method on what people type. NaN stands for a function with no minimum.
func TestAwkwardFunctions(t *testing.T) {
	none := math.NaN()
	for _, c := range []struct {
		text  string
		start []float64
		want  float64
	}{
		{"x", []float64{0}, none},
		{"-x^2", []float64{0}, none},
		{"x^3", []float64{0}, none},
		{"x^3", []float64{1}, none},
		{"x^5+y^2", []float64{1, 1}, none},
		{"x*y", []float64{0, 0}, none},
		{"x*y*z", []float64{0, 0, 0}, none},
		{"x^2-y^4+1", []float64{1, 0}, none},
		{"log(x)", []float64{1}, none},
		{"-log(x)", []float64{1}, none},
		{"-sqrt(x)", []float64{1}, none},
		{"-exp(x)", []float64{0}, none},
		{"-1/x^2", []float64{1}, none},
		{"x+y^2", []float64{0, 1}, none},
		{"(x-y)^2-x-y", []float64{0, 1}, none},
		{"(x-3*y)^2-x", []float64{0, 1}, none},
		{"x+sin(x)", []float64{0}, none},
		{"exp(-x)", []float64{0}, none},
		{"(x-1)^2+exp(-y)", []float64{0, 0}, none},
		{"(x-y)^2+exp(-x-y)", []float64{1, 0}, none},
		{"exp(-x)+1e-15*x^2", []float64{0}, 0},
		{"(abs(1-x)+1-x)^4", []float64{0}, 0},
		{"cos(x)", []float64{0}, -1},
		{"x^2+(y^2-1)^2", []float64{1, 0}, 0},
		{"x^2+2*y^2-abs(y)", []float64{0, 0}, -0.125},
		{"x^4", []float64{1}, 0},
		{"(x+y-1)^2", []float64{0, 0}, 0},
		{"exp(x)-x", []float64{200}, 1},
		{"x*log(x)", []float64{5}, -1 / math.E},
		{"x-log(x)", []float64{1e6}, 1},
		{"sqrt(1+x^2)", []float64{1e3}, 1},
		{"1e20+(x-1)^2", []float64{0}, 1e20},
		{"(x-1e12)^2+(1e12*y-1)^2", []float64{0, 0}, 0},
		{"(x*y-2)^2+(x-1e6)^2+(y-2e-6)^2", []float64{1, 1}, 0},
		{"abs(x-pi)", []float64{0}, 0},
		{"abs(x)+x/2", []float64{0}, 0},
		{"abs(x-pi)+(y-2)^2", []float64{0, 0}, 0},
		{"abs(x-pi)+3*abs(y-e)", []float64{0, 0}, 0},
		{"10*abs(x-y)+(x+y-2)^2", []float64{3, 0}, 0},
		{"sqrt((x-1)^2+(y-pi)^2)", []float64{0, 0}, 0},
	} {
		r, err := optimize.Minimize(context.Background(), problem(t, c.text), c.start, optimize.Options{})
		if err != nil || r.Stop.Converged() == math.IsNaN(c.want) || math.Abs(r.Value-c.want) > 1e-8 {
			t.Errorf("%s: got %+v, %v; want %g", c.text, r, err, c.want)
		} else if math.IsNaN(c.want) && r.Stop != optimize.Unbounded {
			t.Logf("%s: %+v", c.text, r)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"-x^2", "100*(y-x^2)^2+(1-x)^2", "sin(.5e-3*θ)/abs(in)", "f(,)", "x\x1b[0m", "\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil {
			if strings.ContainsFunc(err.Error(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
				t.Fatalf("a control character in %q", err)
			}
			return
		}
		x := slices.Repeat([]float64{0.5}, len(e.Variables()))
		doubled, err := Parse("2*(" + text + ")")
		if err != nil {
			t.Skip("at a limit")
		}
		if a, b := derivatives(t, e.Problem(), x...)[0], derivatives(t, doubled.Problem(), x...)[0]; 2*a != b && !math.IsNaN(a) {
			t.Fatalf("%q is %g, but twice it is %g", text, a, b)
		}
	})
}

func BenchmarkHessian(b *testing.B) {
	p, x, h := problem(b, "100*(y-x^2)^2+(1-x)^2"), []float64{1, -1.2}, make([]float64, 4)
	for b.Loop() {
		if err := p.Hessian(x, h); err != nil {
			b.Fatal(err)
		}
	}
}
