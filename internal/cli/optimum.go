package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/optimize"
)

// optimizeResult is what minimize and maximize print.
type optimizeResult struct {
	Solver                  string
	Converged               bool
	Stop, Message           string
	Iterations, Evaluations int
	Value, GradientNorm     float64
	X                       point
	// Starts counts the runs, and Optima are the distinct points at which they converged, best first.
	Starts int
	Optima []localOptimum
}

type localOptimum struct {
	Value float64
	X     point
	Count int
}

func newOptimizeResult(names []string, survey *optimize.Survey) *optimizeResult {
	best := survey.Best
	r := &optimizeResult{
		Solver: best.Method, Converged: best.Stop.Converged(), Stop: best.Stop.String(), Message: best.Message,
		Iterations: best.Iterations, Evaluations: survey.Evaluations,
		Value: best.Value, GradientNorm: best.GradientNorm, X: point{names, best.X}, Starts: survey.Runs,
	}
	for _, o := range survey.Optima {
		r.Optima = append(r.Optima, localOptimum{o.Value, point{names, o.X}, o.Count})
	}
	return r
}

// optimumDigits is about what the default tolerance leaves in a variable.
const optimumDigits = 8

func (r *optimizeResult) summary(optimum string, width int) string {
	if !r.Converged {
		optimum = "NOT CONVERGED. Value reached"
	}
	text := fmt.Sprintf("%s: %s\n", optimum, terminal.Number(r.Value, optimumDigits))
	for i, name := range r.X.names {
		text += fmt.Sprintf("  %s = %s\n", name, terminal.Number(r.X.values[i], optimumDigits))
	}
	parts, work := []string{text}, english.Plural(r.Evaluations, "evaluation", "evaluations")
	if r.Starts > 1 {
		parts, work = append(parts, r.optimaTable(width)), work+" in all runs"
	}
	run := solverLine(r.Solver, "", r.Iterations, work) + stopLine(r.Converged, r.Message, width > 0)
	return strings.Join(append(parts, run), "\n")
}

func (r *optimizeResult) optimaTitle() string {
	return english.Plural(len(r.Optima), "local optimum", "local optima") + " from " + english.Plural(r.Starts, "start", "starts")
}

func (r *optimizeResult) optimaTable(width int) string {
	title, shown := r.optimaTitle(), r.Optima
	if len(shown) == 0 {
		return title + "\n"
	}
	if len(shown) > mostRows {
		shown, title = shown[:cutRows], fmt.Sprintf("%s; here are the best %d, and --json has all", title, cutRows)
	}
	var t terminal.Table
	t.Numbers("Value", cells(shown, func(o localOptimum) string { return terminal.Number(o.Value, optimumDigits) }))
	t.Numbers("Runs", cells(shown, func(o localOptimum) string { return strconv.Itoa(o.Count) }))
	for i, name := range r.X.names {
		t.Numbers(name, cells(shown, func(o localOptimum) string { return terminal.Number(o.X.values[i], optimumDigits) }))
	}
	return title + "\n" + t.Render(width)
}
