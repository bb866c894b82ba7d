package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/report"
)

// advice is what to do after each kind of stop.
var advice = map[string]string{
	"solved":     "Nothing needs doing. To watch a descent, try --solver batch.",
	"gradient":   "Nothing needs doing.",
	"rounding":   "Nothing needs doing.",
	"loss":       "Slow progress can also meet --tol-loss: leave it out to be sure of the optimum.",
	"step":       "Slow progress can also meet --tol-step: leave it out to be sure of the optimum.",
	"max-iter":   "Raise --max-iter, or leave out --rate and --solver to have the steps chosen.",
	"timeout":    "Raise --timeout, or leave out --rate and --solver to have the steps chosen.",
	"diverged":   "Lower --rate, or leave it out to have the steps chosen.",
	"stalled":    "Try another --solver, another start, or a looser --tol.",
	"separation": "Add a penalty with --l2, or drop the feature that gives the answer away.",
	"unbounded":  "Limit the variables with --bounds, or check the expression's sign.",
}

func runVerdict(solver string, converged bool, stop, message string, iterations int) report.Verdict {
	took := english.Plural(iterations, "iteration", "iterations") + " of " + solver
	v := report.Verdict{Good: converged, Why: "Why it stopped: " + message + ".", Advice: advice[stop]}
	switch {
	case stop == "solved":
		v.Headline = "Solved directly, with no steps to take."
	case converged:
		v.Headline = "Converged after " + took + "."
	case stop == "diverged":
		v.Headline = "Diverged after " + took + "."
	default:
		v.Headline = "Not converged after " + took + "."
	}
	return v
}

func fitSubject(r *descent.Result) *report.Subject {
	s := &report.Subject{
		Title: modelTitle(r.Family, r.Target, r.Rows), Measure: "loss", Recording: r.Recording,
		Verdict: runVerdict(string(r.Solver), r.Converged, r.Stop, r.Message, r.Iterations),
		Family:  r.Family, Target: r.Target, Rows: r.Rows, Fit: r, Coefficients: r.Coefficients,
		Summary: fitSummary(r, 0), Reading: []report.Table{columnTable(r.Columns)},
		Notes: append([]string{fmt.Sprintf("%s read, and %s fitted.", english.Plural(r.RowsRead, "row was", "rows were"), english.Plural(r.Rows, "was", "were"))}, r.Notes...),
	}
	if r.L1 > 0 || r.L2 > 0 {
		s.Measure = "penalised loss"
	}
	if len(s.Coefficients) > mostRows {
		s.Coefficients = largest(s.Coefficients, cutRows)
	}
	return s
}

func modelTitle(family descent.Family, target string, rows int) string {
	return fmt.Sprintf("%s regression of %s on %s", familyTitles[family], terminal.Line(target), english.Plural(rows, "row", "rows"))
}

func columnTable(columns []descent.Column) report.Table {
	table := report.Table{{"Column", "Use", "Type", "Missing"}}
	for _, c := range columns {
		row := []string{c.Name, c.Use, c.Type, strconv.Itoa(c.Missing)}
		if c.Levels > 0 {
			row[2] += ", " + english.Plural(c.Levels, "level", "levels")
		} else if c.Type == "" {
			row[3] = ""
		}
		table = append(table, row)
	}
	return table
}

// A standing is what the verdict on a race needs to know of a run.
type standing struct {
	name, verdict string
	iterations    int
}

func raceVerdict(runs []standing, advice string) report.Verdict {
	converged, others := 0, []string(nil)
	var first *standing
	for _, run := range runs {
		if run.verdict != record.Converged {
			others = append(others, run.name+" ("+run.verdict+")")
		} else if converged++; first == nil || run.iterations < first.iterations {
			first = &run
		}
	}
	v := report.Verdict{Good: first != nil, Headline: "No run converged.", Advice: advice}
	if first != nil {
		v.Headline = fmt.Sprintf("%d of %s converged. The fewest iterations: %d, by %s.", converged, english.Plural(len(runs), "run", "runs"), first.iterations, first.name)
	}
	if others != nil {
		v.Why = "Those that did not: " + strings.Join(others, "; ") + "."
	}
	return v
}

// renderRace lays out a table of runs, whose first two columns are words and whose others are numbers.
func renderRace(table report.Table, width int) string {
	var t terminal.Table
	for i, head := range table[0] {
		if column := cells(table[1:], func(row []string) string { return row[i] }); i < 2 {
			t.Text(head, column)
		} else {
			t.Numbers(head, column)
		}
	}
	return t.Render(width)
}
