package descent

import "github.com/descent/descent/internal/solve"

// A Result is what a fit found. A number that does not apply is NaN.
type Result struct {
	// Model is nil after divergence or separation, when the coefficients mean nothing.
	Model *Model

	Family Family
	Target string
	// Labels are a classifier's classes in order. A binomial model gives the probability of the last.
	Labels []string
	// L1 and L2 are the penalties, given or chosen.
	L1, L2 float64

	// Solver is the one that took the last step. Reason says why, if [Auto] chose it.
	Solver Solver
	Reason string
	// Converged says that a tolerance was met. Stop is the rule that ended the run: solved, gradient, loss, step or
	// rounding if so, and else max-iter, timeout, interrupted, diverged, stalled or separation.
	// Message says it in words, with the measured value beside its threshold.
	Converged     bool
	Stop, Message string
	// Passes counts those over the data, from the first reading on.
	Iterations, Passes int

	// Rows counts the rows that were fitted, of the RowsRead.
	Rows, RowsRead int
	// Loss is the weighted mean over those rows, and Objective that plus the penalty.
	Loss, Objective float64
	Coefficients    []Coefficient
	// Confidence is the level of the coefficients' intervals.
	Confidence float64
	Statistics Statistics
	// CV and Holdout are nil unless they were asked for.
	CV      *CrossValidation
	Holdout *Metrics

	// Columns says what became of each of the source's columns, and Notes what the user may not expect.
	Columns []Column
	Notes   []string
	// Recording is nil unless Options.Record asked for it, and after an interruption.
	Recording *Recording
}

// A Coefficient is one row of the summary table, in the user's units.
type Coefficient struct {
	// Name is as in "(intercept)", "area", "town=Leeds", "age^2", "log(area)" or "rooms:town=Leeds".
	Name string
	// Class is the label that a multinomial coefficient belongs to. With no penalty the first class has none,
	// and the others are relative to it.
	Class    string
	Estimate float64
	// Scale is the standard deviation of the column, so Estimate·Scale compares across columns. An intercept has 0.
	Scale float64
	// Statistic is t for the gaussian family, and z for the others. Lower and Upper are the confidence interval.
	// All are NaN when the fit has no standard errors, and a note then says why.
	StdError, Statistic, PValue, Lower, Upper float64
}

// FullName is the name, with the class after it if there is one.
func (c Coefficient) FullName() string {
	return solve.Parameter{Name: c.Name, Class: c.Class}.FullName()
}

// Statistics describe a fit as a whole, as R's lm and glm do. A number that does not apply is NaN.
type Statistics struct {
	R2, AdjustedR2, ResidualSD float64
	// F tests the model against the one with no features.
	F, FPValue             float64
	Deviance, NullDeviance float64
	AIC                    float64
	HuberThreshold         float64
	// ResidualDF is the rows less the coefficients, or 0 if it does not apply.
	ResidualDF int
}

// Metrics say how well a model predicts some rows. A number that does not apply is NaN.
type Metrics struct {
	Rows int
	// Loss is the weighted mean of the family's loss.
	Loss                   float64
	RMSE, MAE, R2          float64
	Deviance               float64
	LogLoss, Accuracy, AUC float64
	// Confusion is the weight of the rows by actual class, then by predicted class, in the order of the labels.
	Confusion [][]float64
}

// CrossValidation is how well the model predicts rows that it was not fitted to.
type CrossValidation struct {
	Folds int
	// Metrics pool all rows. The AUC is the mean of the folds'.
	Metrics Metrics
	// Path lists the penalties that were tried, largest first, if one was to be chosen. That was Path[Best].
	Path []PathPoint
	Best int
}

// A PathPoint is one penalty that cross-validation tried.
type PathPoint struct {
	Penalty float64
	// Error is the held-out loss (for Huber, the mean absolute error), and StdError its standard error over folds.
	Error, StdError float64
}

// A Column says what a fit made of one of the source's columns.
type Column struct {
	Name string
	// Use is "feature", "target", "weights", "offset" or "unused".
	Use string
	// Type is "number", "category" or "sparse", or empty for an unused column.
	Type string
	// Levels counts those of a category, and Missing the cells that had no value.
	Levels, Missing int
}
