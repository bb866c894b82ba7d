package report

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/record"
)

// cloud draws the points smaller and fainter the more there are.
func cloud(v view, points []xy) {
	crowding := min(math.Log(float64(max(len(points), 1)))/math.Log(4000), 1)
	v.dots(faded(palette[1], 1-0.78*crowding), 4.5-2.8*crowding, v.visible(points...)...)
}

func (s *Subject) sampleNote() string {
	if rows := s.Recording.Sample.Rows; rows < s.Rows {
		return " From a sample of " + english.Plural(rows, "row", "rows") + "."
	}
	return ""
}

// fittedLine charts the data of a model with one feature. The slider moves each run's line over it.
func (s *Subject) fittedLine(c *cast) *chart {
	sample := s.Recording.Sample
	family, err := loss.Named(string(s.Family))
	if sample == nil || sample.Feature == nil || err != nil {
		return nil
	}
	x, y := covering(sample.FeatureName, linear, sample.Feature...), covering(s.Target, linear, sample.Actual...)
	if reach := 2 * (y.high - y.low); y.low < reach && y.high > -reach && c.startsAtZero() {
		y = covering(s.Target, linear, append(slices.Clone(sample.Actual), 0)...)
	}
	xs := []float64{x.low, x.high}
	if !loss.OfResidual(family) {
		xs = floats.Span(make([]float64, 40), x.low, x.high)
	}
	line := func(v view, at record.Visit) []xy { return slices.Concat(v.pieces(predict(family, at.Point, xs))...) }
	caption := "The faint lines are earlier iterations."
	if c.race {
		caption = "Each line is a run's."
	}
	return &chart{title: "The line over the data", caption: caption + s.sampleNote(), x: x, y: y, paint: func(v view) {
		cloud(v, zip(sample.Feature, sample.Actual))
		for _, r := range c.runners {
			if !c.race {
				v.stroke(pen{ink: faded(r.pen.ink, 0.3), width: 1}, mapped(thin(r.Path, 16), func(at record.Visit) []xy { return line(v, at) })...)
			}
			r.pen.width = 2.2
			v.animate(r.pen, mapped(c.frames, func(iteration int) []xy { return line(v, r.at(iteration)) }))
		}
	}}
}

// startsAtZero reports whether the first line is the textbook's, which is worth room on the axis.
func (c *cast) startsAtZero() bool {
	return len(c.runners) > 0 && floats.Norm(c.runners[0].Path[0].Point, 1) <= 1e-9*floats.Norm(c.runners[0].scene.Best.Point, 1)
}

// predict takes a slope, after the intercept if there is one.
func predict(family loss.Family, coefficients, xs []float64) []xy {
	coefficients = append([]float64{0}, coefficients...)[len(coefficients)-1:]
	ys := mapped(xs, func(x float64) float64 { return coefficients[0] + coefficients[1]*x })
	family.Predict(kernel.Matrix{Data: ys, Rows: 1, Cols: len(ys), Stride: len(ys)})
	return zip(xs, ys)
}

// diagnostics chart how well the model predicts the rows that it was fitted to.
func (s *Subject) diagnostics() []*chart {
	sample := s.Recording.Sample
	switch {
	case s.Fit == nil || sample == nil || len(sample.Predicted) == 0:
		return nil
	case len(s.Fit.Labels) > 0:
		order := make([]int, len(sample.Predicted))
		floats.ArgsortStable(slices.Clone(sample.Predicted), order)
		note := s.sampleNote()
		if len(s.Fit.Labels) > 2 {
			note = " Each class against the rest, pooled." + note
		}
		return []*chart{roc(sample, order, note), calibration(sample, order, note)}
	}
	residuals, both := floats.SubTo(make([]float64, sample.Rows), sample.Actual, sample.Predicted), slices.Concat(sample.Actual, sample.Predicted)
	return []*chart{{
		title: "Predicted against actual", caption: "A perfect model would put every row on the line." + s.sampleNote(),
		x: covering("actual "+s.Target, linear, both...), y: covering("predicted", linear, both...),
		paint: func(v view) {
			cloud(v, zip(sample.Actual, sample.Predicted))
			v.line(guidePen, xy{v.x.low, v.x.low}, xy{v.x.high, v.x.high})
		},
	}, {
		title: "Residuals", caption: "A curve suggests a missing term, and a funnel uneven noise." + s.sampleNote(),
		x: covering("predicted "+s.Target, linear, sample.Predicted...), y: covering("actual − predicted", linear, append(residuals, 0)...),
		paint: func(v view) {
			cloud(v, zip(sample.Predicted, residuals))
			v.line(guidePen, xy{v.x.low, 0}, xy{v.x.high, 0})
		},
	}}
}

// rocCurve takes the entries from the likeliest down, ties together. It is NaN if a class is absent.
func rocCurve(s *record.Sample, order []int) []xy {
	curve, total := []xy{{}}, xy{}
	for k, i := range slices.Backward(order) {
		total = total.plus(s.Weight[i]*(1-s.Actual[i]), s.Weight[i]*s.Actual[i])
		if k == 0 || s.Predicted[order[k-1]] != s.Predicted[i] {
			curve = append(curve, total)
		}
	}
	return mapped(curve, func(p xy) xy { return xy{p.x / total.x, p.y / total.y} })
}

func roc(s *record.Sample, order []int, note string) *chart {
	return &chart{
		title: "ROC curve", caption: "The dashes are what guessing would do." + note,
		x: covering("false positive rate", linear, 0, 1), y: covering("true positive rate", linear, 0, 1),
		paint: func(v view) {
			v.line(guidePen, xy{0, 0}, xy{1, 1})
			v.line(seriesPen(1), rocCurve(s, order)...)
		},
	}
}

func calibration(s *record.Sample, order []int, note string) *chart {
	const bins = 10
	var sums [bins]xy
	var weights [bins]float64
	for _, i := range order {
		bin := min(max(int(bins*s.Predicted[i]), 0), bins-1)
		sums[bin], weights[bin] = sums[bin].plus(s.Weight[i]*s.Predicted[i], s.Weight[i]*s.Actual[i]), weights[bin]+s.Weight[i]
	}
	return &chart{
		title: "Calibration", caption: "On the dashes, a probability means what it says. Larger dots have more rows." + note,
		x: covering("predicted probability", linear, 0, 1), y: covering("observed share", linear, 0, 1),
		paint: func(v view) {
			v.line(guidePen, xy{0, 0}, xy{1, 1})
			for bin, sum := range sums {
				v.marker(seriesPen(1), 2.5+5*math.Sqrt(weights[bin]/slices.Max(weights[:])), xy{sum.x / weights[bin], sum.y / weights[bin]})
			}
		},
	}
}

// tuning charts the search for a penalty.
func (s *Subject) tuning() []*chart {
	path := s.Recording.Penalties
	if path == nil {
		return nil
	}
	cv, x := s.Fit.CV, covering("penalty (log scale)", logarithmic, path.Penalties...)
	edge := func(errors float64) []xy {
		return mapped(cv.Path, func(p descent.PathPoint) xy { return xy{p.Penalty, p.Error + errors*p.StdError} })
	}
	band := edge(1)
	slices.Reverse(band)
	band = append(band, edge(-1)...)
	chosen := func(v view) {
		v.line(guidePen, xy{cv.Path[cv.Best].Penalty, v.y.low}, xy{cv.Path[cv.Best].Penalty, v.y.high})
	}
	coefficients := &chart{
		title: "Penalty path", caption: "The coefficients that end largest, refitted under each penalty.",
		x: x, y: covering("standardised coefficient", linear, append(slices.Concat(path.Values...), 0)...),
		paint: func(v view) {
			for i, values := range path.Values {
				v.line(seriesPen(i), zip(path.Penalties, values)...)
			}
			chosen(v)
		},
	}
	for i, name := range path.Names {
		coefficients.legend = append(coefficients.legend, key{name, seriesPen(i)})
	}
	return []*chart{{
		title: "Cross-validation", caption: "The band is one standard error. The dashes mark the chosen penalty.",
		x: x, y: covering("held-out error", linear, mapped(band, func(p xy) float64 { return p.y })...),
		paint: func(v view) {
			v.fill(faded(palette[1], 0.2), v.visible(band...))
			v.line(seriesPen(1), edge(0)...)
			chosen(v)
		},
	}, coefficients}
}
