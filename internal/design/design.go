// Package design turns blocks of table columns into blocks of numbers, by the same code at fit and at predict.
//
// A [Planner] decides what to read, and corrects itself from a [Survey] of the data. The outcome is a [Design],
// whose [Layout] gives every possible coefficient a slot. An [Encoder] then makes a [Block] of each table block.
package design

import (
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/table"
)

// Limits, far above what a linear model can use.
const (
	// MaxLevels bounds the levels of a category, and the combinations in an interaction of categories.
	MaxLevels = 1 << 20
	// MaxClasses bounds the labels of a classifier.
	MaxClasses = 1000
)

// A Role is what a variable is read for.
type Role uint8

// The roles, in the order in which a design lists its variables.
const (
	Feature Role = iota
	Offset
	Target // a number to predict
	Label  // a class to predict
	Weight
	// Suspect is a text column that looks like an ID. It is only counted, to make sure.
	Suspect
)

// RoleNames and KindNames are what results and model files call a variable's role and kind.
var (
	RoleNames = []string{Feature: "feature", Offset: "offset", Target: "target", Label: "target", Weight: "weights"}
	KindNames = []string{table.Number: "number", table.Text: "category", table.Sparse: "sparse"}
)

// A Variable is one use of a column.
type Variable struct {
	Name string
	Role Role
	Kind table.Kind
	// Levels are a category's levels in byte order, or a Label's classes in their order.
	Levels []string
	// NAIsMissing makes the text NA a missing value, and not a level.
	NAIsMissing bool
	// Unit is the one written beside the numbers, or Dates, or empty.
	Unit string
	// Filled says that Fill stands in for a missing number.
	Filled bool
	Fill   float64
	// Width is one more than the highest feature number of a Sparse variable.
	Width int
}

// Dates is the Unit of a column that is written as dates.
const Dates = "date"

// IsCategory reports whether the variable is a feature with levels.
func (v *Variable) IsCategory() bool { return v.Role == Feature && v.Kind == table.Text }

// A Design is all that is needed to turn a row into numbers.
type Design struct {
	// Variables lists numeric features first, then the other features, then the other roles.
	Variables []Variable
	// Terms are in the user's order. Their factors' columns index Variables.
	Terms     []formula.Term
	Intercept bool
	// Absent lists, in order, the slots of the combinations of levels about which the fit learned nothing.
	Absent []int32
}

// Find returns the index of the variable that has the role, or -1.
func (d *Design) Find(role Role) int {
	for i := range d.Variables {
		if d.Variables[i].Role == role {
			return i
		}
	}
	return -1
}

// Labels are the classes of a classifier, or nil.
func (d *Design) Labels() []string {
	if i := d.Find(Label); i >= 0 {
		return d.Variables[i].Levels
	}
	return nil
}

// Through returns the design without the variables whose role comes after last: Offset to predict, Label to score.
func (d Design) Through(last Role) Design {
	for len(d.Variables) > 0 && d.Variables[len(d.Variables)-1].Role > last {
		d.Variables = d.Variables[:len(d.Variables)-1]
	}
	return d
}

// TermName spells a term without levels, as in "log(area):town".
func (d *Design) TermName(term formula.Term) string {
	names := make([]string, len(term))
	for i, factor := range term {
		names[i] = factor.Name(d.Variables[factor.Column].Name)
	}
	return strings.Join(names, ":")
}

// Product multiplies the numeric factors, given the variables' values. It is not finite where one is undefined.
// It works in double-double, because a polynomial fit magnifies the rounding of its powers a billionfold.
func Product(factors []formula.Factor, values []float64) dd.Float {
	product := dd.Of(1)
	for i, factor := range factors {
		x := values[factor.Column]
		switch factor.Func {
		case formula.Log:
			x = math.Log(x)
		case formula.Sqrt:
			x = math.Sqrt(x)
		}
		for power := range factor.Power {
			if i == 0 && power == 0 {
				product = dd.Of(x)
			} else {
				product = product.Mul(dd.Of(x))
			}
		}
	}
	return product
}

// HasProducts reports whether any term multiplies, and so rounds.
func (d *Design) HasProducts() bool {
	return slices.ContainsFunc(d.Terms, func(term formula.Term) bool { return len(term) > 1 || term[0].Power > 1 })
}
