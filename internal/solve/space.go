package solve

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// A space is the standard coordinates t of a model, in which a score is
//
//	origin + t[0] + Σ t[j]·(x[j] − axes[j].center)/axes[j].unit
//
// With several outputs, their coordinates follow each other. A model without an intercept keeps t[0] at 0.
type space struct {
	layout  *design.Layout
	outputs int
	// axes[0] is the intercept's.
	axes []axis
	// origin is the mean target, for a family whose loss allows it to be taken out.
	origin float64
	// shift is what passes subtract from the data before they multiply it by the coefficients.
	shift pass.Shift
}

// An axis is one column of a space.
type axis struct {
	slot int
	// center is the mean, and unit the standard deviation. Without an intercept they are 0 and the root mean square.
	center, unit float64
	// sd is the unit of a standardised feature, as the penalty and a given rate see it.
	sd float64
}

// newSpace leaves out the columns that are constant, and returns their slots.
func newSpace(layout *design.Layout, family loss.Family, s summary) (sp *space, constant []int, err error) {
	sp = &space{layout: layout, outputs: loss.Outputs(family, len(layout.Labels())), axes: []axis{{slot: pass.One, unit: 1, sd: 1}}}
	if y := s.moments(pass.Y); !y.representable() {
		return nil, nil, outOfRange(layout.Variables[layout.Find(design.Target)].Name)
	} else if layout.Intercept && loss.OfResidual(family) {
		sp.origin = y.mean
	}
	sp.shift = pass.Shift{Sparse: s.job.Columns().Shift.Sparse, Target: sp.origin}
	for _, slot := range layout.Columns() {
		m := s.moments(int(slot))
		a := axis{slot: int(slot), center: m.mean, unit: math.Sqrt(m.variance), sd: math.Sqrt(m.variance)}
		if !layout.Intercept {
			a.center, a.unit = 0, math.Hypot(m.mean, a.sd)
		}
		switch {
		case !m.representable():
			return nil, nil, outOfRange(layout.Name(a.slot))
		case m.constant() && (layout.Intercept || m.mean == 0):
			// A feature number that a sparse file never uses is not a column that the user knows of.
			if m.mean != 0 || !layout.Spans[layout.Term(a.slot)].Sparse {
				constant = append(constant, a.slot)
			}
			continue
		case m.constant():
			a.sd = a.unit
		}
		// Below this ratio, multiplying the data as it stands loses too little to be worth a shifted copy.
		if a.slot < layout.Dense && math.Abs(a.center) > 100*a.unit {
			sp.shift.Dense = s.job.Columns().Shift.Dense
		}
		sp.axes = append(sp.axes, a)
	}
	return sp, constant, nil
}

// representable reports whether the column's squares neither overflow nor underflow.
func (m moments) representable() bool {
	return m.square < 1e290 && math.Abs(m.mean) < 1e145 && (m.square > 1e-290 || m.mean == 0 || math.Abs(m.mean) > 1e-130)
}

func outOfRange(name string) error {
	return fmt.Errorf("the values of %q are too large or too small to be squared: rescale them to between 1e-130 and 1e130", name)
}

func (sp *space) width() int { return len(sp.axes) }

func (sp *space) size() int { return sp.outputs * len(sp.axes) }

// of returns one output's part of a vector.
func (sp *space) of(output int, t []float64) []float64 { return t[output*sp.width():][:sp.width()] }

func (sp *space) axis(i int) *axis { return &sp.axes[i%len(sp.axes)] }

// fixed reports whether coordinate i is the intercept of a model that has none.
func (sp *space) fixed(i int) bool { return !sp.layout.Intercept && i%len(sp.axes) == 0 }

func (sp *space) without(positions []int) *space {
	narrower := *sp
	narrower.axes = nil
	for i, a := range sp.axes {
		if _, dropped := slices.BinarySearch(positions, i); !dropped {
			narrower.axes = append(narrower.axes, a)
		}
	}
	return &narrower
}

func (sp *space) newLinear() pass.Linear {
	slots := sp.layout.Slots
	return pass.Linear{
		Intercepts: make([]float64, sp.outputs),
		Slopes:     kernel.Matrix{Data: make([]float64, sp.outputs*slots), Rows: sp.outputs, Cols: slots, Stride: slots},
		Shift:      sp.shift,
	}
}

// setLinear makes l give the scores of t, less the origin.
func (sp *space) setLinear(l *pass.Linear, t []float64) {
	for k := range sp.outputs {
		own, slopes := sp.of(k, t), l.Slopes.Row(k)
		intercept := own[0]
		for j := 1; j < len(own); j++ {
			a := &sp.axes[j]
			slopes[a.slot] = own[j] / a.unit
			intercept -= slopes[a.slot] * (a.center - sp.shift.At(a.slot, sp.layout.Dense))
		}
		l.Intercepts[k] = intercept
	}
}

func (sp *space) linear(t []float64) pass.Linear {
	l := sp.newLinear()
	sp.setLinear(&l, t)
	return l
}

// setGradient carries the gradient of a Linear into standard coordinates, times a factor.
func (sp *space) setGradient(grad, intercepts []float64, slopes kernel.Matrix, factor float64) {
	for k, intercept := range intercepts {
		own, row := sp.of(k, grad), slopes.Row(k)
		if own[0] = 0; sp.layout.Intercept {
			own[0] = factor * intercept
		}
		for j := 1; j < len(own); j++ {
			a := &sp.axes[j]
			own[j] = factor * (row[a.slot] - (a.center-sp.shift.At(a.slot, sp.layout.Dense))*intercept) / a.unit
		}
	}
}

// withTarget lists the axes and then the target's, each with its center measured from the given shift.
func (sp *space) withTarget(shift *pass.Shift) (axes []axis, distances []dd.Float) {
	axes = append(slices.Clone(sp.axes), axis{slot: pass.Y, center: sp.origin, unit: 1})
	distances = make([]dd.Float, len(axes))
	for i := 1; i < len(sp.axes); i++ {
		distances[i] = dd.Sum(axes[i].center, -shift.At(axes[i].slot, sp.layout.Dense))
	}
	distances[len(sp.axes)] = dd.Sum(sp.origin, -shift.Target)
	return axes, distances
}

// setProducts fills a symmetric matrix with the products of the standard columns, times a factor, given those of
// the shifted ones. If the matrix has room for one more column, that is the target less the origin.
func (sp *space) setProducts(m kernel.Matrix, product func(a, b int) float64, shift *pass.Shift, factor float64) {
	axes, distances := sp.withTarget(shift)
	sums := make([]float64, m.Rows)
	for i := range sums {
		sums[i] = product(axes[i].slot, pass.One)
	}
	for i := range m.Rows {
		from, centred := distances[i].High, sums[i]-distances[i].High*sums[0]
		for j := i; j < m.Rows; j++ {
			x := (product(axes[i].slot, axes[j].slot) - from*sums[j] - distances[j].High*centred) * factor / axes[i].unit / axes[j].unit
			if i == 0 && !sp.layout.Intercept {
				x = 0
			}
			m.Data[i*m.Stride+j], m.Data[j*m.Stride+i] = x, x
		}
	}
}

// gram is the matrix of mean products of the standard columns and the target, or nothing for a wide design.
func (sp *space) gram(s summary) (m kernel.Matrix) {
	cross, ok := s.job.(*pass.Cross)
	if !ok {
		return m
	}
	m = kernel.NewMatrix(sp.width()+1, sp.width()+1)
	sp.setProducts(m, cross.Outputs(s.sums, 0, 0), &cross.Shift, 1/s.weight())
	if !sp.layout.Intercept {
		m.Data[0] = 1
	}
	return m
}

// toUser writes t in the user's units. An intercept can be a small difference of large terms, hence the precision;
// low is nil, or holds the digits of t beyond float64.
func (sp *space) toUser(user, t, low []float64) {
	for k := range sp.outputs {
		first, intercept := k*sp.width(), dd.Of(sp.origin)
		for j, a := range sp.axes {
			x := dd.Of(t[first+j])
			if low != nil {
				x.Low = low[first+j]
			}
			if j == 0 {
				intercept = intercept.Add(x)
			} else if user[first+j] = 0; x.High != 0 {
				slope := x.Div(dd.Of(a.unit))
				user[first+j], intercept = slope.High, intercept.Sub(slope.Mul(dd.Of(a.center)))
			}
		}
		user[first] = intercept.High
	}
}
