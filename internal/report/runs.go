package report

import (
	"math"
	"slices"
	"sort"

	"github.com/descent/descent/internal/record"
)

// A runner is a run with its look.
type runner struct {
	*record.Run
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
	for _, scene := range r.Scenes {
		for i := range scene.Runs {
			run, pen := &scene.Runs[i], seriesPen(len(c.runners))
			if run.Name == "" {
				pen = seriesPen(0)
				pen.width = 1.2
			}
			c.runners, c.race = append(c.runners, runner{run, scene, pen}), len(c.runners) > 0 && run.Name != ""
			for _, visit := range run.Path {
				c.frames = append(c.frames, visit.Index)
			}
		}
	}
	slices.Sort(c.frames)
	c.frames = thin(slices.Compact(c.frames), 200)
	return c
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
	if len(r.Path) == 0 {
		return
	}
	var frames [][]xy
	for _, iteration := range c.frames {
		frames = append(frames, v.visible(place(r.at(iteration))))
	}
	v.animate(pen{ink: r.pen.ink, width: 10}, frames)
}

// history charts one figure of every run by iteration.
func (c *cast) history(title, name string, figure func(runner, record.Step) float64, wantsLog func(low, high float64) bool) *chart {
	// A run that diverges is followed until it is plain that it does.
	const worst = 1e4
	var values []float64
	longest, shortest := 0, math.MaxInt
	for _, r := range c.runners {
		for i, step := range r.Curve {
			y, start := figure(r, step), math.Abs(figure(r, r.Curve[0]))
			if record.Finite(y) && (len(c.runners) == 1 || start == 0 || y <= worst*start) {
				values = append(values, y)
			}
			if i == len(r.Curve)-1 {
				longest, shortest = max(longest, step.Index), min(shortest, step.Index)
			}
		}
	}
	y := covering(name, linear, values...)
	if len(values) > 0 && wantsLog(slices.Min(values), slices.Max(values)) {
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
			v.dots(r.pen.ink, 3, v.visible(points[max(len(points)-1, 0):]...)...)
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

func positive(_, high float64) bool { return high > 0 }

func spansDecades(low, high float64) bool { return low >= 0 && high > 50*low }

// progress charts the function itself or, for a race, what is left to gain, which sets the runs apart.
func (c *cast) progress() *chart {
	if !c.race {
		return c.history(capital(c.measure)+" by iteration", c.measure, func(_ runner, s record.Step) float64 { return s.Value }, spansDecades)
	}
	rounding := 0.0
	for _, r := range c.runners {
		if len(r.Curve) > 0 {
			rounding = max(rounding, 1e-15*math.Abs(r.Curve[0].Value), 1e-15*math.Abs(r.scene.Best.Value))
		}
	}
	chart := c.history("Distance to the best "+c.measure, "gap", func(r runner, s record.Step) float64 {
		if r.scene.Ascent {
			return max(r.scene.Best.Value-s.Value, rounding)
		}
		return max(s.Value-r.scene.Best.Value, rounding)
	}, positive)
	chart.caption = "Lower is better. The floor is rounding level."
	return chart
}

func (c *cast) gradient() *chart {
	return c.history("Gradient norm by iteration", "norm", func(_ runner, s record.Step) float64 { return s.GradientNorm }, positive)
}

func capital(word string) string { return string(word[0]-'a'+'A') + word[1:] }
