package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/optimize"
)

// expressionKey marks a command whose argument is an expression.
const expressionKey = "descent-expression"

func needsExpression(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one expression in quotes, such as '(x-1)^2', not %d arguments", len(args))
	}
	return nil
}

// protectExpression keeps an expression such as -x^2 from being taken for flags, by writing its sign as the
// Unicode minus, which the parser reads alike.
func protectExpression(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Annotations[expressionKey] == "" {
		return args
	}
	cmd.InitDefaultHelpFlag()
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if name, long := strings.CutPrefix(args[i], "--"); long {
			if flag := cmd.Flag(name); flag != nil && flag.NoOptDefVal == "" {
				i++ // its value
			}
		} else if rest, minus := strings.CutPrefix(args[i], "-"); minus && (len(rest) != 1 || cmd.Flags().ShorthandLookup(rest) == nil) {
			args[i] = "−" + rest
		}
	}
	return args
}

// variableFlags say where an expression's variables start, and where they may go.
type variableFlags struct {
	start  []assignment[float64]
	bounds []assignment[interval]
}

type assignment[T any] struct {
	name  string
	value T
}

type interval struct{ lower, upper float64 }

func (v *variableFlags) addFlags(g *flagGroup) {
	g.Var(assignments(&v.start, parseFinite, "give finite values, as in x=-1.2,y=1"), "start",
		"where to begin: a `LIST` such as x=-1.2,y=1 (default: 0, or 1 if EXPR is not finite at 0; inside any bounds)")
	g.Var(assignments(&v.bounds, parseInterval, "give ranges from low to high, as in x=-3:3,y=0:"), "bounds",
		"limits on variables: a `LIST` such as x=-3:3,y=0:")
}

// assignments takes a list of name=value.
func assignments[T any](to *[]assignment[T], parse func(string) (T, bool), advice string) parsed {
	return parsed{set: func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			name, written, _ := strings.Cut(item, "=")
			name = strings.TrimSpace(name)
			value, ok := parse(written)
			if !ok {
				return errors.New(advice)
			}
			if slices.ContainsFunc(*to, func(a assignment[T]) bool { return a.name == name }) {
				return fmt.Errorf("%q is given twice", name)
			}
			*to = append(*to, assignment[T]{name, value})
		}
		return nil
	}}
}

func parseInterval(text string) (interval, bool) {
	low, high, found := strings.Cut(text, ":")
	lower, lowErr := strconv.ParseFloat(cmp.Or(strings.TrimSpace(low), "-inf"), 64)
	upper, highErr := strconv.ParseFloat(cmp.Or(strings.TrimSpace(high), "inf"), 64)
	return interval{lower, upper}, found && lowErr == nil && highErr == nil && lower <= upper && !math.IsInf(lower, 1) && !math.IsInf(upper, -1)
}

// inside is 0 if that is strictly within the interval. Otherwise it keeps off the ends, where functions such as
// log(x) are not finite.
func (r interval) inside() float64 {
	switch {
	case r.lower < 0 && r.upper > 0:
		return 0
	case math.IsInf(r.upper, 1):
		return r.lower + max(1, r.lower)
	case math.IsInf(r.lower, -1):
		return r.upper + min(-1, r.upper)
	}
	return r.lower/2 + r.upper/2
}

// resolve puts the bounds on the problem, and returns the start.
func (v *variableFlags) resolve(names []string, p *optimize.Problem) ([]float64, error) {
	if len(names) == 0 {
		return nil, errors.New("the expression has no variable")
	}
	p.Lower, p.Upper = slices.Repeat([]float64{math.Inf(-1)}, len(names)), slices.Repeat([]float64{math.Inf(1)}, len(names))
	start := make([]float64, len(names))
	for _, bound := range v.bounds {
		i, err := findVariable(names, "bounds", bound.name)
		if err != nil {
			return nil, err
		}
		p.Lower[i], p.Upper[i], start[i] = bound.value.lower, bound.value.upper, bound.value.inside()
	}
	for _, given := range v.start {
		i, err := findVariable(names, "start", given.name)
		if err != nil {
			return nil, err
		}
		if start[i] = given.value; start[i] < p.Lower[i] || start[i] > p.Upper[i] {
			return nil, fmt.Errorf("--start has %s=%v, which is outside its bounds %v:%v", given.name, start[i], p.Lower[i], p.Upper[i])
		}
	}
	v.avoidPole(names, p, start)
	return start, nil
}

// avoidPole starts at 1 the variables that the user left alone, if the expression is not finite at 0, as 1/x is not.
func (v *variableFlags) avoidPole(names []string, p *optimize.Problem, start []float64) {
	grad := make([]float64, len(start))
	value, err := p.Func(start, grad)
	if sum := value + floats.Sum(grad); err == nil && !math.IsNaN(sum) && !math.IsInf(sum, 0) {
		return
	}
	for i, name := range names {
		if start[i] == 0 && !slices.ContainsFunc(v.start, func(a assignment[float64]) bool { return a.name == name }) {
			start[i] = min(1, p.Upper[i]/2)
		}
	}
}

func findVariable(names []string, flag, name string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		return 0, fmt.Errorf("--%s names %q, but the expression's variables are %s", flag, name, strings.Join(names, ", "))
	}
	return i, nil
}
