package cli

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

// A table of more than mostRows is cut to cutRows.
const mostRows, cutRows = 60, 30

func coefficientTable(r *descent.Result, width int) string {
	shown, footer := r.Coefficients, ""
	if len(shown) > mostRows {
		shown = largest(shown, cutRows)
		footer = fmt.Sprintf("The largest %d of %s, by |estimate| × sd of the column; --json has all.\n",
			len(shown), english.Plural(len(r.Coefficients), "term", "terms"))
	}
	var t terminal.Table
	t.Text("", cells(shown, func(c descent.Coefficient) string { return c.Name }))
	if r.Family == descent.Multinomial {
		t.Text("Class", cells(shown, func(c descent.Coefficient) string { return c.Class }))
	}
	column := func(head string, digits int, value func(descent.Coefficient) float64) {
		t.Numbers(head, cells(shown, func(c descent.Coefficient) string { return terminal.Number(value(c), digits) }))
	}
	column("Estimate", 6, func(c descent.Coefficient) float64 { return c.Estimate })
	if slices.ContainsFunc(shown, func(c descent.Coefficient) bool { return !math.IsNaN(c.StdError) }) {
		statistic, tail := "z", 50*(1-r.Confidence)
		if r.Family == descent.Gaussian {
			statistic = "t"
		}
		column("Std. error", 4, func(c descent.Coefficient) float64 { return c.StdError })
		t.Numbers(statistic+" value", cells(shown, func(c descent.Coefficient) string { return testStatistic(c.Statistic) }))
		t.Numbers("Pr(>|"+statistic+"|)", cells(shown, func(c descent.Coefficient) string { return pValue(c.PValue) }))
		t.Numbers(terminal.Number(tail, 6)+"%", cells(shown, func(c descent.Coefficient) string { return limit(c.Lower, c) }))
		t.Numbers(terminal.Number(100-tail, 8)+"%", cells(shown, func(c descent.Coefficient) string { return limit(c.Upper, c) }))
	}
	return t.Render(width) + footer
}

func testStatistic(x float64) string {
	if math.Abs(x) < 1e6 {
		return fmt.Sprintf("%.2f", x)
	}
	return terminal.Number(x, 3)
}

func pValue(p float64) string {
	switch {
	case p < 2e-16:
		return "<2e-16"
	case p < 1e-4:
		return fmt.Sprintf("%.1e", p)
	}
	return fmt.Sprintf("%.4f", p)
}

// limit shows an end of an interval, with more digits if the interval is so narrow that its ends would look alike.
func limit(x float64, c descent.Coefficient) string {
	digits := 4
	for digits < 6 && math.Abs(x) > (c.Upper-c.Lower)*math.Pow10(digits-2) {
		digits++
	}
	return terminal.Number(x, digits)
}

// largest returns n terms: a lone intercept, then those that move the score most. It does not sort millions.
func largest(all []descent.Coefficient, n int) []descent.Coefficient {
	size := func(c *descent.Coefficient) float64 {
		if c.Name == "(intercept)" && c.Class == "" {
			return math.Inf(1)
		}
		return math.Abs(c.Estimate * c.Scale)
	}
	top := make([]descent.Coefficient, 0, n+1)
	for i := range all {
		if own := size(&all[i]); len(top) < n || own > size(&top[n-1]) {
			top = slices.Insert(top, sort.Search(len(top), func(k int) bool { return size(&top[k]) < own }), all[i])
			top = top[:min(len(top), n)]
		}
	}
	return top
}
