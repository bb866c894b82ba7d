package solve

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/internal/pass"
)

// user is the solution in the user's units. Where nothing decides between multinomial models that predict alike,
// it is the one whose first class is zero or, with a penalty, whose intercepts sum to zero.
func (sol *Solution) user() []float64 {
	o := sol.objective
	user := make([]float64, o.size())
	o.toUser(user, sol.t, sol.low)
	if sol.HasBaseline() {
		for k := o.outputs - 1; k >= 0; k-- {
			floats.Sub(o.of(k, user), o.of(0, user))
		}
	} else if o.outputs > 1 {
		mean := 0.0
		for k := range o.outputs {
			mean += o.of(k, user)[0] / float64(o.outputs)
		}
		for k := range o.outputs {
			o.of(k, user)[0] -= mean
		}
	}
	return user
}

// HasBaseline reports whether the coefficients of the first of several classes are zero by convention.
func (sol *Solution) HasBaseline() bool {
	return sol.objective.outputs > 1 && sol.objective.ridge == nil && sol.objective.lasso == nil
}

// Estimates are the coefficients in the user's units. They line up with the problem's Parameters.
func (sol *Solution) Estimates() []float64 { return sol.objective.compact(sol.user()) }

// Model is what it takes to predict from the solution. The covariance may be nil.
func (sol *Solution) Model(c *Covariance, residualSD float64) *model.Model {
	o, user := sol.objective, sol.user()
	m := &model.Model{Design: o.layout.Through(design.Label), Family: sol.Family(), Linear: o.newLinear(), Converged: sol.Converged()}
	m.Shift, m.Design.Absent = pass.Shift{}, o.absent
	for i, x := range user {
		if k, a := i/o.width(), o.axis(i); a.slot == pass.One {
			m.Intercepts[k] = x
		} else {
			m.Slopes.Row(k)[a.slot] = x
		}
	}
	if c == nil || o.outputs > 1 || o.width() > model.MaxSpread {
		return m
	}
	m.Spread = &model.Spread{DF: c.DF}
	if c.DF > 0 {
		m.Spread.ResidualSD = residualSD
	}
	for j, a := range o.axes {
		if j > 0 {
			m.Spread.Slots, m.Spread.Centers = append(m.Spread.Slots, a.slot), append(m.Spread.Centers, a.center)
		}
		row := c.root.Row(j)
		first := max(slices.IndexFunc(row, func(x float64) bool { return x != 0 }), 0)
		m.Spread.Root = append(m.Spread.Root, row[first:])
	}
	return m
}
