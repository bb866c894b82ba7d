// Package model is a fitted model: what it holds, its file, and its predictions.
package model

import (
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// A Model is all that it takes to predict. It does not change once it is made.
type Model struct {
	// Design has the features, any offset, and the target.
	Design design.Design
	Family loss.Family
	// Linear is in the user's units, with no shift. Baseline levels and dropped columns have a slope of zero.
	pass.Linear
	Converged bool
	// Spread is nil for a model that cannot give intervals.
	Spread *Spread

	// What predicting one row needs. It is made on first use.
	layout    *design.Layout
	terms     []rowTerm
	termsOnce sync.Once
}

// Target is the variable that the model predicts.
func (m *Model) Target() *design.Variable { return &m.Design.Variables[len(m.Design.Variables)-1] }

// Inputs are the variables that the model predicts from: the features, then any offset.
func (m *Model) Inputs() []design.Variable { return m.Design.Through(design.Offset).Variables }

// MaxSpread is the most coefficients for which a model keeps their covariance, which grows with the square.
const MaxSpread = 500

// A Spread is the uncertainty of a model of one output. A row's score has the standard error ‖zᵀ·Root‖,
// where z is 1, and then the row's value in each of the Slots less its centre.
type Spread struct {
	Slots   []int
	Centers []float64
	// Root is square. Each row leaves out its leading zeros.
	Root [][]float64
	// DF is the residual degrees of freedom, and ResidualSD the spread of a row of weight 1 about its mean.
	// Both are 0 unless the family is gaussian; intervals then use the normal distribution.
	DF         int
	ResidualSD float64
}
