// Package descent fits linear models by gradient descent and its relatives.
//
// [Fit] takes a table and reaches the optimum with no tuning, or returns an error that says why it did not.
// The table can be Go slices, a gonum matrix or files of any size: see package table.
//
//	data, err := table.FromColumns(table.Floats("area", areas), table.Floats("price", prices))
//	result, err := descent.Fit(ctx, data, descent.Options{Target: "price"})
//
// The [Result] has the coefficients with their statistics, and a [Model] that predicts and can be saved.
// To minimise a function of your own, see package optimize.
package descent
