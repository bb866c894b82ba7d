package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/table"
)

// fitFlags are the flags that make up [descent.Options].
type fitFlags struct {
	descent.Options
	features, drop, categorical columnList
	standardErrors              string
	input                       input
}

// options completes the options for data with the given columns, which are nil before it is open.
func (f *fitFlags) options(columns []table.Column) descent.Options {
	o := f.Options
	o.Features, o.Drop, o.Categorical = f.features.names(columns), f.drop.names(columns), f.categorical.names(columns)
	o.RobustSE = f.standardErrors == "robust"
	return o
}

func (f *fitFlags) addTo(cmd *cobra.Command) {
	addFlags(cmd, "Columns", f.addColumns)
	addFlags(cmd, "Model", f.addModel)
	addFlags(cmd, "Solver", f.addSolver)
	addFlags(cmd, "Steps", f.addSteps)
	addFlags(cmd, stoppingHeading, stopping{&f.MaxIter, &f.Tol, &f.TolLoss, &f.TolStep, &f.Timeout,
		"(default 1e-10); for sgd, minibatch and adam, when the loss is within that share of the optimum"}.addFlags)
	addFlags(cmd, "Reading", f.input.addFlags, f.addMissing)
}

func (f *fitFlags) addColumns(g *flagGroup) {
	g.StringVar(&f.Target, "target", "", "the column `COL` to predict")
	g.Var(&f.features, "features", "the `COLS` to predict it from (default: all others)")
	g.Var(&f.drop, "drop", "`COLS` to leave out")
	g.Var(&f.categorical, "categorical", "numeric `COLS` whose values are categories")
	g.StringVar(&f.Formula, "formula", "", "target and terms in one `TEXT`: 'y ~ . - id + log(a) + powers(b, 3) + a:c'")
	g.StringVar(&f.Weights, "weights", "", "the column `COL` that says how much each row counts")
	g.StringVar(&f.Offset, "offset", "", "the column `COL` that is added to each row's score")
	g.BoolVar(&f.NoIntercept, "no-intercept", false, "fit no intercept")
}

func (f *fitFlags) addModel(g *flagGroup) {
	g.Var(oneOf(&f.Family, loss.Names()...), "family",
		"`NAME` is gaussian, binomial, multinomial, poisson or huber (default: gaussian for numbers, else a classifier)")
	g.Var(penalty(&f.L1, &f.AutoL1), "l1", "the lasso penalty `X`, or auto to choose it by cross-validation")
	g.Var(penalty(&f.L2, &f.AutoL2), "l2", "the ridge penalty `X`, or auto to choose it by cross-validation")
	g.Var(count(&f.CV, 0), "cv", "cross-validate on `K` folds (default: none, or 5 with auto)")
	g.Var(notNegative(&f.Holdout), "holdout", "leave this `SHARE` of the rows out, and score the model on them")
	g.Var(oneOf(&f.standardErrors, "classical", "robust"), "se", "the `KIND` of standard errors: classical (default) or robust")
	g.Var(confidenceLevel(&f.Confidence), "confidence", "the `LEVEL` of the intervals (default 0.95)")
}

func (f *fitFlags) addSolver(g *flagGroup) {
	g.Var(oneOf(&f.Solver, solve.Solvers()...), "solver",
		"`NAME` is "+strings.Join(solve.Solvers(), ", ")+" (default auto: the fastest for the data)")
}

func (f *fitFlags) addSteps(g *flagGroup) {
	addRate(g, &f.Rate, &f.Schedule)
	g.Var(count(&f.BatchSize, 1), "batch-size", "step on `N` rows at a time (default: 1 for sgd and svrg, 32 for minibatch, else all)")
	g.Var(parsed{words: []string{"zeros", "random"}, set: f.setInit}, "init",
		"the `START`: zeros, random, or coefficients v1,v2,... in the table's order")
	g.Var(seed(&f.Seed), "seed", "`N` fixes shuffles, folds, the holdout and a random start (default 0)")
	g.BoolVar(&f.NoStandardize, "no-standardize", false, "let the steps and the penalty act on raw features")
	g.BoolVar(&f.NoShuffle, "no-shuffle", false, "take the rows in order")
}

func (f *fitFlags) addMissing(g *flagGroup) {
	g.Var(oneOf(&f.Missing, "drop", "error", "mean"), "missing", "the `RULE` for a row that lacks a value: drop (default), error or mean")
}

func (f *fitFlags) setInit(text string) error {
	f.Init, f.RandomInit = nil, text == "random"
	if f.RandomInit {
		return nil
	}
	if text == "zeros" {
		text = "0"
	}
	for item := range strings.SplitSeq(text, ",") {
		x, ok := parseFinite(item)
		if !ok {
			return errors.New("give zeros, random, or numbers such as 0,1.5")
		}
		f.Init = append(f.Init, x)
	}
	return nil
}

func penalty(to *float64, auto *bool) parsed {
	given := number(to, "a number of 0 or more, or auto", func(x float64) bool { return x >= 0 })
	return parsed{words: []string{"auto"}, set: func(text string) error {
		if *to, *auto = 0, text == "auto"; *auto {
			return nil
		}
		return given.Set(text)
	}}
}
