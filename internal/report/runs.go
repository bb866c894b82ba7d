package report

import (
	"math"
	"slices"
	"sort"

	"github.com/descent/descent/internal/record"
)

// A runner is a run with its look.
type runner struct {
	record.Run
	scene *record.Scene
	pen   pen
}

// A cast is all the runs of a recording, in order.
type cast struct {
	runners []runner
	// measure is what the function is called.
	measure string
	// race says that the runs have names of their own, as those from many starts have not.
	race bool
	// frames are the iterations at which the slider stops.
	frames []int
}

func newCast(r *record.Recording, measure string) *cast {
	c := &cast{measure: measure}
	for k, scene := range r.Scenes {
		for i := range scene.Runs {
			run, pen := scene.Runs[i], seriesPen(len(c.runners))
			if len(run.Path) == 0 { // time ran out before its start
				continue
			}
			if k > 0 && len(scene.Runs) > 1 && len(scene.Runs) < len(palette) {
				pen.ink, pen.dashes = palette[i], dashes[k] // the twin of a run in the first scene
			} else if run.Name == "" {
				pen = seriesPen(0)
				pen.width = 1.2
			}
			c.runners, c.race = append(c.runners, runner{run, scene, pen}), len(c.runners) > 0 && run.Name != ""
		}
	}
	c.ration()
	return c
}

// ration shares out the points and frames that a page has room for.
func (c *cast) ration() {
	const points, frames, mostFrames = 6000, 900, 200
	runs := max(len(c.runners), 1)
	for i := range c.runners {
		r := &c.runners[i]
		r.Curve, r.Path = thin(r.Curve, points/runs), thin(r.Path, points/runs)
		for _, visit := range r.Path {
			c.frames = append(c.frames, visit.Index)
		}
	}
	slices.Sort(c.frames)
	c.frames = thin(slices.Compact(c.frames), min(frames/runs, mostFrames))
}

// thin keeps at most so many of the items: the first few, and the rest ever further apart, up to the last.
func thin[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for k := range kept {
		share := float64(k) / float64(most-1)
		kept[k] = items[k+int(share*share*share*float64(len(items)-most))]
	}
	return kept
}

func (c *cast) legend() (keys []key) {
	for _, r := range c.runners {
		if c.race {
			keys = append(keys, key{r.Name, r.pen})
		}
	}
	return keys
}

// at returns where the run stood at an iteration.
func (r runner) at(iteration int) record.Visit {
	return r.Path[max(sort.Search(len(r.Path), func(i int) bool { return r.Path[i].Index > iteration })-1, 0)]
}

// follow has a dot move along the run with the slider.
func (c *cast) follow(v view, r runner, place func(record.Visit) xy) {
	var frames [][]xy
	for _, iteration := range c.frames {
		frames = append(frames, v.visible(place(r.at(iteration))))
	}
	v.animate(pen{ink: r.pen.ink, width: 10}, frames)
}

// history charts one figure of every run by iteration.
func (c *cast) history(title, name string, figure func(runner, record.Step) float64, wantsLog func([]float64) bool) *chart {
	// A run that diverges is followed until it is plain that it does.
	const worst = 1e4
	var values []float64
	longest, shortest := 0, math.MaxInt
	for _, r := range c.runners {
		last := r.Curve[len(r.Curve)-1].Index
		longest, shortest = max(longest, last), min(shortest, last)
		for _, step := range r.Curve {
			y, start := figure(r, step), math.Abs(figure(r, r.Curve[0]))
			if len(c.runners) > 1 && start > 0 {
				y = min(y, worst*start)
			}
			if record.Finite(y) {
				values = append(values, y)
			}
		}
	}
	y := covering(name, linear, values...)
	if wantsLog(values) {
		y = covering(name+" (log scale)", logarithmic, values...)
	}
	chart := &chart{title: title, x: iterations(longest, longest > 1000 || longest > 30 && longest > 8*shortest), y: y}
	chart.paint = func(v view) {
		for _, r := range c.runners {
			place := func(step record.Step) xy { return xy{float64(step.Index), floored(y, figure(r, step))} }
			points := mapped(r.Curve, place)
			if v.line(r.pen, points...); len(points) <= 40 && len(c.runners) == 1 {
				v.dots(r.pen.ink, 2.5, v.visible(points...)...)
			}
			v.dots(r.pen.ink, 3, v.visible(points[len(points)-1])...)
			c.follow(v, r, func(visit record.Visit) xy { return place(visit.Step) })
		}
	}
	return chart
}

// floored puts a zero on the bottom edge of a logarithmic axis.
func floored(a axis, x float64) float64 {
	if a.scale == logarithmic {
		return max(x, a.low)
	}
	return x
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// spans reports whether the values suit a logarithmic axis, and the largest is over so many times the smallest.
// A zero suits one only if its bottom edge is as good as zero.
func spans(values []float64, factor float64) bool {
	others := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x == 0 })
	if len(others) < len(values) {
		factor = 1e6
	}
	return len(others) > 0 && slices.Min(others) > 0 && slices.Max(others) > factor*slices.Min(others)
}

func positive(values []float64) bool { return spans(values, 1) }

func spansDecades(values []float64) bool { return spans(values, 50) }

// progress charts the function itself or, for a race, what is left to gain, which sets the runs apart.
func (c *cast) progress() *chart {
	if !c.race {
		return c.history(capital(c.measure)+" by iteration", c.measure, func(_ runner, s record.Step) float64 { return s.Value }, spansDecades)
	}
	rounding := 0.0
	for _, r := range c.runners {
		rounding = max(rounding, 1e-15*math.Abs(r.Curve[0].Value), 1e-15*math.Abs(r.scene.Best.Value))
	}
	chart := c.history("Distance to the best "+c.measure, "gap", func(r runner, s record.Step) float64 {
		if r.scene.Ascent {
			return max(r.scene.Best.Value-s.Value, rounding)
		}
		return max(s.Value-r.scene.Best.Value, rounding)
	}, positive)
	chart.caption = "Lower is better, down to rounding level. A dot marks the end of a run."
	return chart
}

func (c *cast) gradient() *chart {
	return c.history("Gradient norm by iteration", "norm", func(_ runner, s record.Step) float64 { return s.GradientNorm }, positive)
}

func capital(word string) string { return string(word[0]-'a'+'A') + word[1:] }
