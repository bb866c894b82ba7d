package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/linalg"
	"github.com/descent/descent/internal/pass"
)

const (
	// maxMagnification is how many times the quick solve may magnify the rounding of its sums. It leaves 11 digits.
	maxMagnification = 1e5
	// freeWork is rows × columns² for which the precise pass takes about a millisecond, and so is always made.
	freeWork = 3e5
	// dataNoise is the relative error of a value that was saved with 15 digits, with room to spare. A column
	// that differs from a combination of others by no more than this is that combination.
	dataNoise = 1e-14
	// surePivot is the unsquared pivot above which a column is new, however few digits its values have.
	surePivot = 1e-3
)

// factored is the Gram matrix, plus any ridge, taken apart, with the least squares fit that follows from it.
type factored struct {
	root linalg.Root
	// inverse is that of the root. It may be missing if there is a ridge.
	inverse kernel.Matrix
	// The fit is t + low, and minimum its objective.
	t, low  []float64
	minimum float64
}

// settleRank drops each column that is a combination of earlier ones.
func (p *Problem) settleRank(ctx context.Context) (err error) {
	if !p.hasGram() {
		p.Notes = append(p.Notes, fmt.Sprintf("with more than %d columns, those that repeat others are not looked for: they share their effect", maxMatrix))
		return nil
	}
	p.factored, err = p.factor(ctx, nil)
	return err
}

// factor solves in float64, and again in double-double if that has put digits at risk. With no ridge,
// it also drops repeated columns from the problem.
func (p *Problem) factor(ctx context.Context, ridge []float64) (*factored, error) {
	n := p.width()
	f := &factored{root: linalg.Cholesky(p.gram, n, ridge, 1/maxMagnification/maxMagnification), t: slices.Clone(p.gram.Row(n)[:n])}
	f.root.Forward(f.t)
	f.minimum = (p.gram.Row(n)[n] - kernel.Dot(f.t, f.t)) / 2
	f.root.Back(f.t)
	free := ridge == nil && p.quadratic() && float64(p.Rows)*float64(n*n) < freeWork
	if free || f.root.Skipped > 0 || p.magnification(f, ridge) > maxMagnification {
		return p.factorPrecisely(ctx, ridge)
	}
	return f, nil
}

// magnification estimates how much of the sums' rounding reaches the fit: through collinearity,
// a shift that was off centre, or a loss that is a tiny remainder of the target's variance.
func (p *Problem) magnification(f *factored, ridge []float64) float64 {
	n, worst := p.width(), 0.0
	if p.quadratic() && p.gram.Row(n)[n] > 0 {
		worst = p.summary.moments(pass.Y).square / max(2*f.minimum, 0)
		if !p.layout.Intercept {
			worst = p.gram.Row(n)[n] / max(2*f.minimum, 0)
		}
	}
	if ridge != nil && (n == 1 || slices.Min(ridge[1:]) > 1/maxMagnification) {
		return worst
	}
	f.inverse = f.root.Inverse()
	for j := 1; j < n; j++ {
		a, row := p.axes[j], f.inverse.Row(j)
		worst = max(worst, kernel.Dot(row, row)*max(p.summary.moments(a.slot).square/(a.unit*a.unit), 1))
	}
	return worst
}

func (p *Problem) factorPrecisely(ctx context.Context, ridge []float64) (*factored, error) {
	u, err := p.preciseGram(ctx)
	if err != nil {
		return nil, err
	}
	for j, extra := range ridge {
		u.Set(j, j, u.At(j, j).Add(dd.Of(extra)))
	}
	n, f := p.width(), &factored{}
	var dropped []int
	linalg.CholeskyPrecise(u, func(j int, pivot dd.Float) bool {
		if j == n {
			f.minimum = max(pivot.High, 0) / 2
		} else if ridge == nil && pivot.High < surePivot*surePivot && p.repeats(j, pivot.High, linalg.Regress(u, j), len(dropped)) {
			dropped = append(dropped, j)
			return false
		}
		return true
	})
	fit := linalg.Regress(u, n)
	if dropped != nil {
		u, fit = removeColumns(u, fit, dropped)
		p.space = p.without(dropped)
		p.gram = p.space.gram(p.summary)
		if extra := len(dropped) - maxRepeatNotes; extra > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("dropped %d more columns that are linear combinations of earlier ones", extra))
		}
	}
	f.round(u, fit)
	return f, nil
}

// preciseGram is [space.gram] in double-double, from a pass of its own.
func (p *Problem) preciseGram(ctx context.Context) (dd.Matrix, error) {
	job := &pass.PreciseCross{Plain: *p.summary.job.(*pass.Cross)}
	job.Plain.Shift.Sparse = nil
	sums, err := p.data.Sum(ctx, job)
	if err != nil {
		return dd.Matrix{}, err
	}
	axes, distances := p.withTarget(&job.Plain.Shift)
	m, weight := dd.NewMatrix(len(axes), len(axes)), job.Product(sums, pass.One, pass.One)
	inverseUnits := make([]dd.Float, len(axes))
	for i, a := range axes {
		inverseUnits[i] = dd.Of(1).Div(dd.Of(a.unit))
	}
	for i, a := range axes {
		if p.fixed(i) && i == 0 {
			m.Set(0, 0, dd.Of(1))
			continue
		}
		centred, factor := job.Product(sums, a.slot, pass.One).Sub(distances[i].Mul(weight)), inverseUnits[i].Div(weight)
		for j := i; j < len(axes); j++ {
			x := job.Product(sums, a.slot, axes[j].slot).Sub(distances[i].Mul(job.Product(sums, axes[j].slot, pass.One)))
			m.Set(i, j, x.Sub(distances[j].Mul(centred)).Mul(factor).Mul(inverseUnits[j]))
		}
	}
	return m, nil
}

const maxRepeatNotes = 20

// repeats decides whether what is left of column j, after the given combination of earlier ones, is only the
// rounding of their values. If so, it notes what the column repeats.
func (p *Problem) repeats(j int, squaredPivot float64, combination []dd.Float, before int) bool {
	size := func(a axis) float64 { return math.Hypot(a.center/a.unit, 1) }
	noise, largest := size(p.axes[j]), 0.0
	for k := 1; k < j; k++ {
		noise += math.Abs(combination[k].High) * size(p.axes[k])
		largest = max(largest, math.Abs(combination[k].High))
	}
	if noise *= dataNoise; squaredPivot > noise*noise {
		return false
	}
	var slots []int
	for k := 1; k < j; k++ {
		if math.Abs(combination[k].High) > min(max(1e-8, 100*noise), 0.5)*largest {
			slots = append(slots, p.axes[k].slot)
		}
	}
	if before < maxRepeatNotes {
		p.Notes = append(p.Notes, fmt.Sprintf("dropped %q, which is collinear: it is a linear function of %s", p.layout.Name(p.axes[j].slot), p.list(slots)))
	}
	return true
}

func removeColumns(u dd.Matrix, fit []dd.Float, dropped []int) (dd.Matrix, []dd.Float) {
	var kept []int
	for j := range fit {
		if _, gone := slices.BinarySearch(dropped, j); !gone {
			kept = append(kept, j)
		}
	}
	smaller := dd.NewMatrix(len(kept), len(kept))
	for i, from := range kept {
		fit[i] = fit[from]
		for j := i; j < len(kept); j++ {
			smaller.Set(i, j, u.At(from, kept[j]))
		}
	}
	return smaller, fit[:len(kept)]
}

// round keeps a precise root and fit.
func (f *factored) round(u dd.Matrix, fit []dd.Float) {
	n := len(fit)
	f.root = linalg.Root{Matrix: kernel.NewMatrix(n, n)}
	for i, x := range fit {
		f.t, f.low = append(f.t, x.High), append(f.low, x.Low)
		copy(f.root.Row(i)[i:], u.High.Row(i)[i:n])
	}
	f.inverse = f.root.Inverse()
	// Inverting in float64 loses only half the digits that solving does. A polynomial's few columns can have them all.
	const cheap = 100
	for j := 0; n <= cheap && j < n; j++ {
		column := make([]dd.Float, j+1)
		column[j] = dd.Of(1)
		linalg.BackPrecise(u, column)
		for i, x := range column {
			f.inverse.Row(i)[j] = x.High
		}
	}
}
