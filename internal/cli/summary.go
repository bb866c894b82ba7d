package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

var familyTitles = map[descent.Family]string{
	descent.Gaussian: "Linear", descent.Binomial: "Logistic", descent.Multinomial: "Multinomial logistic",
	descent.Poisson: "Poisson", descent.Huber: "Huber",
}

// fitSummary is a result for people to read. The width is the terminal's, or 0.
func fitSummary(r *descent.Result, width int) string {
	parts := []string{fitHeading(r), coefficientTable(r, width), fitStatistics(r)}
	if r.CV != nil {
		parts = append(parts, metricsSummary(fmt.Sprintf("Cross-validation, %d folds", r.CV.Folds), &r.CV.Metrics, r.Labels, width))
	}
	if r.Holdout != nil {
		parts = append(parts, metricsSummary("Holdout", r.Holdout, r.Labels, width))
	}
	work := english.Plural(r.Passes, "pass", "passes") + " over the data"
	run := solverLine(string(r.Solver), r.Reason, r.Iterations, work) + stopLine(r.Converged, r.Message, width > 0)
	return strings.Join(append(parts, run), "\n")
}

func fitHeading(r *descent.Result) string {
	text := modelTitle(r.Family, r.Target, r.Rows)
	if r.RowsRead != r.Rows {
		text += " (" + english.Plural(r.RowsRead, "was", "were") + " read)"
	}
	switch {
	case r.Family == descent.Binomial && len(r.Labels) == 2:
		text += fmt.Sprintf("\nModelled class: %q, against %q", r.Labels[1], r.Labels[0])
	case r.Family == descent.Multinomial && len(r.Coefficients) > 0 && r.Coefficients[0].Class != r.Labels[0]:
		text += fmt.Sprintf("\nBaseline class: %q", r.Labels[0])
	}
	if !r.Converged {
		text += "\nNOT CONVERGED: these are not the best coefficients"
	}
	return text + "\n"
}

func solverLine(solver, reason string, iterations int, work string) string {
	if reason != "" {
		solver += " (" + reason + ")"
	}
	return fmt.Sprintf("Solver: %s\nWork: %s, %s\n", solver, english.Plural(iterations, "iteration", "iterations"), work)
}

// stopLine leaves a failure out on a terminal, where the error that follows says the same.
func stopLine(converged bool, message string, onTerminal bool) string {
	switch {
	case converged:
		return "Converged: " + terminal.Line(message) + "\n"
	case onTerminal:
		return ""
	}
	return "Not converged: " + terminal.Line(message) + "\n"
}

// A figure is a number with the words that go around it, at %s.
type figure struct {
	format string
	value  float64
}

// figureLine joins the figures that apply, and is empty if none does.
func figureLine(figures ...figure) string {
	var shown []string
	for _, f := range figures {
		if !math.IsNaN(f.value) {
			shown = append(shown, fmt.Sprintf(f.format, terminal.Number(f.value, 6)))
		}
	}
	if shown == nil {
		return ""
	}
	return strings.Join(shown, ", ") + "\n"
}

func fitStatistics(r *descent.Result) string {
	s, freedom := r.Statistics, ""
	if s.ResidualDF > 0 {
		freedom = " on " + english.Plural(s.ResidualDF, "degree", "degrees") + " of freedom"
	}
	text := figureLine(figure{"Residual standard error: %s" + freedom, s.ResidualSD}) +
		figureLine(figure{"R-squared: %s", s.R2}, figure{"adjusted: %s", s.AdjustedR2})
	if !math.IsNaN(s.F) {
		text += fmt.Sprintf("F statistic: %s, p-value: %s\n", terminal.Number(s.F, 6), pValue(s.FPValue))
	}
	if r.Family != descent.Gaussian {
		text += figureLine(figure{"Deviance: %s" + freedom, s.Deviance}, figure{"null deviance: %s", s.NullDeviance})
	}
	text += figureLine(figure{"Huber threshold: %s", s.HuberThreshold})
	if r.L1 == 0 && r.L2 == 0 {
		return text + figureLine(figure{"Loss: %s", r.Loss}, figure{"AIC: %s", s.AIC})
	}
	return text + figureLine(figure{"Loss: %s", r.Loss}, figure{"with the penalty: %s", r.Objective}) + penaltyLine(r)
}

func penaltyLine(r *descent.Result) string {
	var parts []string
	if r.L1 > 0 {
		parts = append(parts, "l1 "+terminal.Number(r.L1, 6))
	}
	if r.L2 > 0 {
		parts = append(parts, "l2 "+terminal.Number(r.L2, 6))
	}
	if r.CV != nil && len(r.CV.Path) > 0 {
		parts = append(parts, fmt.Sprintf("the best of %d by cross-validation", len(r.CV.Path)))
	}
	text := "Penalty: " + strings.Join(parts, ", ")
	if r.L1 > 0 {
		zeros := 0
		for _, c := range r.Coefficients {
			if c.Estimate == 0 {
				zeros++
			}
		}
		text += "; " + english.Plural(zeros, "coefficient is", "coefficients are") + " zero"
	}
	return text + "\n"
}

// metricsSummary lists the metrics that apply, and a classifier's confusion matrix.
func metricsSummary(title string, m *descent.Metrics, labels []string, width int) string {
	text := fmt.Sprintf("%s, %s\n", title, english.Plural(m.Rows, "row", "rows")) +
		figureLine(figure{"RMSE: %s", m.RMSE}, figure{"MAE: %s", m.MAE}, figure{"R-squared: %s", m.R2}) +
		figureLine(figure{"Accuracy: %s", m.Accuracy}, figure{"AUC: %s", m.AUC}, figure{"log loss: %s", m.LogLoss}) +
		figureLine(figure{"Loss: %s", m.Loss}, figure{"deviance: %s", m.Deviance})
	switch {
	case len(m.Confusion) == 0:
		return text
	case len(labels) > mostRows:
		return text + "The confusion matrix is in --json.\n"
	}
	var confusion terminal.Table
	confusion.Text(`actual \ predicted`, labels)
	for predicted, label := range labels {
		confusion.Numbers(label, cells(m.Confusion, func(row []float64) string { return terminal.Number(row[predicted], 6) }))
	}
	return text + "\n" + confusion.Render(width)
}

func cells[T any](items []T, cell func(T) string) []string {
	out := make([]string, 0, len(items))
	for _, item := range items {
		out = append(out, cell(item))
	}
	return out
}
