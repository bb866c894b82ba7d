package solve

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// A summary is the weighted products of some rows' columns.
type summary struct {
	job  pass.Summary
	sums []float64
}

// Strategy is the [pass.Strategy] for a fit that will use all rows alike, or else subsets of them.
// Where the design is known before the survey, that also sums the Gram matrix, so least squares reads a file once.
func (s *Settings) Strategy(plan *design.Plan, shift pass.Shift, subset pass.Subset) (rider pass.Summary, keep pass.Keep) {
	layout := plan.Layout()
	dense := !slices.ContainsFunc(layout.Spans, func(span design.Span) bool { return !span.IsDense() })
	if dense && subset.Folds == 0 && subset.Holdout == 0 {
		// A design that is refused here is refused again by Prepare, once the data has had its say.
		if job, err := s.summaryJob(layout, shift); err == nil {
			rider = job
		}
	}
	sparse := slices.ContainsFunc(layout.Spans, func(span design.Span) bool { return span.Sparse })
	switch {
	case s.Family != (loss.Gaussian{}) || s.Stochastic() || s.Revisits || subset.Folds > 0 || sparse || !s.wantsGram(layout.Dense):
		return rider, pass.KeepAll
	case rider == nil:
		return nil, pass.KeepSome
	}
	return rider, pass.KeepNothing
}

// summaryJob returns the job that summarises a design for the settings.
func (s *Settings) summaryJob(layout *design.Layout, shift pass.Shift) (pass.Summary, error) {
	shape := pass.Shape{Dense: layout.Dense, Slots: layout.Slots, Shift: shift, LessOffset: loss.OfResidual(s.Family)}
	if s.wantsGram(layout.Slots) {
		return pass.NewCross(shape), s.affordMatrices(layout.Slots)
	}
	if s.Solver == OLS {
		return nil, fmt.Errorf("%d columns are too many for solver ols, which stops at %d: use auto or lbfgs", layout.Slots, maxDirect)
	}
	const vectors = 40 // of L-BFGS
	size := layout.Slots * max(loss.Outputs(s.Family, len(layout.Labels())), 1)
	return &pass.Moments{Shape: shape}, s.afford(vectors*size, size)
}

// affordMatrices counts the most matrices of all pairs of coefficients that a fit holds at once.
func (s *Settings) affordMatrices(size int) error {
	matrices := 5 // two of sums, the Gram matrix, its root and the inverse
	if s.Family != (loss.Gaussian{}) {
		matrices += 2 // the Hessian and its root
	}
	if s.RobustSE && !s.Penalised() {
		matrices += 5 // the sandwich's
	}
	return s.afford(matrices*size*size, size)
}

func (s *Settings) afford(floats, coefficients int) error {
	const program = 24 << 20
	if need := 8 * int64(floats); need+min(need, program) > s.Memory {
		return fmt.Errorf("a model of %d coefficients needs about %s, more than the %s allowed: raise --memory or use fewer columns",
			coefficients, humanize.Bytes(uint64(need+min(need, program))), humanize.Bytes(uint64(s.Memory)))
	}
	return nil
}

// summarise returns a summary of each part of the data, and of the whole. The first may be known already.
// If the shift proves too far from some mean, it tries again with a better one.
func summarise(ctx context.Context, parts []pass.Data, job pass.Summary, known []float64) (each []summary, whole summary, err error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		each = each[:0]
		for _, part := range parts {
			sums := known
			if sums == nil {
				if sums, err = part.Sum(ctx, job); err != nil {
					return nil, whole, err
				}
			}
			each = append(each, summary{job, sums})
		}
		whole, known = total(each), nil
		if attempt == attempts || whole.weight() == 0 {
			return each, whole, nil
		}
		if moved, err := whole.improveShift(ctx, parts[0]); err != nil || !moved {
			return each, whole, err
		}
	}
}

func total(parts []summary) summary {
	if len(parts) == 1 {
		return parts[0]
	}
	whole := summary{parts[0].job, slices.Clone(parts[0].sums)}
	for _, part := range parts[1:] {
		kernel.Axpy(whole.sums, 1, part.sums)
	}
	return whole
}

func (s summary) weight() float64 { return s.job.Product(s.sums, pass.One, pass.One) }

func (s summary) shift(column int) float64 {
	shape := s.job.Columns()
	if column == pass.Y {
		return shape.Shift.Target
	}
	return shape.Shift.At(column, shape.Dense)
}

// moments are those of one column. The square is about the shift.
type moments struct{ mean, variance, square, drift float64 }

func (s summary) moments(column int) moments {
	weight := s.weight()
	drift, square := s.job.Product(s.sums, column, pass.One)/weight, s.job.Product(s.sums, column, column)/weight
	return moments{s.shift(column) + drift, max(square-drift*drift, 0), square, drift}
}

func (m moments) zero() bool { return m.square == 0 && m.mean == 0 }

// constant reports whether the column's spread is no more than the rounding of its values or of the sums.
func (m moments) constant() bool {
	return m.variance <= 1e-14*m.square || math.Sqrt(m.variance) <= 4e-16*math.Abs(m.mean)
}

// offCentre reports whether the shift cost the variance more than three digits, and could be better.
func (m moments) offCentre() bool {
	return m.square > 1e3*m.variance && math.Abs(m.drift) > 1e-14*math.Abs(m.mean)
}

// improveShift moves the job's shift to the means that it is far from.
func (s summary) improveShift(ctx context.Context, data pass.Data) (moved bool, err error) {
	shape := s.job.Columns()
	better := pass.Shift{Dense: slices.Clone(shape.Shift.Dense), Sparse: slices.Clone(shape.Shift.Sparse), Target: shape.Shift.Target}
	if y := s.moments(pass.Y); shape.LessOffset && y.offCentre() {
		better.Target, moved = y.mean, true
	}
	counter := &pass.Moments{Shape: *shape}
	var counts []float64
	for slot := range shape.Slots {
		m := s.moments(slot)
		if !m.offCentre() {
			continue
		}
		if slot < shape.Dense {
			better.Dense[slot], moved = m.mean, true
			continue
		}
		if counts == nil {
			data.Subset = pass.Subset{}
			if counts, err = data.Sum(ctx, counter); err != nil {
				return false, err
			}
		}
		if counter.Present(counts, slot) == data.Rows {
			if better.Sparse == nil {
				better.Sparse = make([]float64, shape.Slots-shape.Dense)
			}
			better.Sparse[slot-shape.Dense], moved = m.mean, true
		}
	}
	shape.Shift = better
	return moved, nil
}
