package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
)

// surface charts a scene's paths on its contours, or on its graph if there is one variable.
func (c *cast) surface(scene *record.Scene) *chart {
	s := &scene.Surface
	names := append(slices.Clone(s.Names), "main direction of movement", "second direction")
	chart := &chart{
		title: "Contours and steps", caption: describe(scene), noGrid: true,
		x: axis{names[0], linear, s.Left, s.Right}, y: axis{names[1], linear, s.Bottom, s.Top},
	}
	if scene.Coordinates != "" {
		chart.title = capital(c.measure) + " surface, on " + scene.Coordinates
	}
	place, ground := func(v record.Visit) xy { return xy{v.X, v.Y} }, func(v view) { shade(v, s.Values, scene.Ascent) }
	if s.Dimensions == 1 {
		graph := zip(floats.Span(make([]float64, len(s.Values[0])), s.Left, s.Right), s.Values[0])
		chart.title, chart.noGrid, chart.y = "Graph and steps", false, graphAxis(c.measure, scene)
		place, ground = func(v record.Visit) xy { return xy{v.X, v.Value} }, func(v view) { v.line(pen{ink: faded(slate, 0.55), width: 3}, graph...) }
	}
	chart.paint = func(v view) {
		ground(v)
		runners := slices.DeleteFunc(slices.Clone(c.runners), func(r runner) bool { return r.scene != scene })
		for _, r := range runners {
			points, thinner := mapped(r.Path, place), r.pen
			thinner.width *= 0.85
			v.line(thinner, points...)
			v.dots(r.pen.ink, 1.2*r.pen.width, apart(v.visible(points...))...)
		}
		for _, r := range runners {
			v.marker(r.pen, 3, place(r.Path[len(r.Path)-1]))
			v.marker(pen{ink: black}, 2.5*r.pen.width, place(r.Path[0]))
			v.dots(white, 1.5*r.pen.width, v.visible(place(r.Path[0]))...)
			c.follow(v, r, place)
		}
		for _, at := range v.visible(place(scene.Best)) {
			v.fill(white, star(at, 9.5))
			v.fill(black, star(at, 7))
		}
	}
	return chart
}

// graphAxis does not let a pole flatten the rest of the graph.
func graphAxis(name string, scene *record.Scene) axis {
	values := slices.DeleteFunc(slices.Clone(scene.Surface.Values[0]), math.IsNaN)
	slices.Sort(values)
	values = append(values[len(values)/50:len(values)-len(values)/50], scene.Best.Value)
	for _, run := range scene.Runs {
		if len(run.Path) > 0 {
			values = append(values, run.Path[0].Value)
		}
	}
	return covering(name, linear, values...)
}

// shade lays one thin coat on each level, so the best ground has the strongest colour on any background.
func shade(v view, grid [][]float64, ascent bool) {
	if ascent {
		grid = mapped(grid, func(row []float64) []float64 { return floats.ScaleTo(make([]float64, len(row)), -1, row) })
	}
	for _, rings := range contours(grid) {
		rings = mapped(rings, func(ring []xy) []xy { return mapped(ring, v.pixel) })
		v.fill(faded(slate, 0.055), rings...)
		v.stroke(pen{ink: faded(slate, 0.5), width: 0.6}, rings...)
	}
}

// apart leaves out the dots that would run into the one before.
func apart(places []xy) (kept []xy) {
	const most, least = 60, 7
	for _, p := range places {
		if n := len(kept); n == 0 || n < most && math.Hypot(p.x-kept[n-1].x, p.y-kept[n-1].y) >= least {
			kept = append(kept, p)
		}
	}
	return kept
}

func star(centre xy, radius float64) (ring []xy) {
	for i := range 10 {
		sin, cos := math.Sincos(math.Pi * float64(i) / 5)
		reach := radius * (1 - 0.56*float64(i%2))
		ring = append(ring, centre.plus(reach*sin, -reach*cos))
	}
	return ring
}

func zip(xs, ys []float64) []xy {
	points := make([]xy, len(xs))
	for i := range points {
		points[i] = xy{xs[i], ys[i]}
	}
	return points
}

// describe says how to read a surface, and where it is less than the whole truth.
func describe(scene *record.Scene) string {
	s, text := &scene.Surface, "Ring: start. Star: best point known."
	values := slices.Concat(s.Values...)
	switch {
	case s.Dimensions == 1 || !slices.ContainsFunc(values, record.Finite):
	case len(levels(s.Values)) == 1:
		text += " The surface is flat."
	case scene.Ascent:
		text += " Stronger shade: higher."
	default:
		text += " Stronger shade: lower."
	}
	if s.Dimensions > 2 {
		text += fmt.Sprintf(" This plane through the star holds %.0f%% of the movement in %s.",
			math.Floor(100*s.Share+1e-6), english.Plural(s.Dimensions, "dimension", "dimensions"))
	}
	if stretch := (s.Right - s.Left) / (s.Top - s.Bottom) / record.Aspect; s.Dimensions > 1 && max(stretch, 1/stretch) > 1.01 {
		text += " One axis is stretched " + terminal.Number(max(stretch, 1/stretch), 2) + " times."
	}
	if s.SampleRows > 0 {
		text += " The shape is estimated from a sample of " + english.Plural(s.SampleRows, "row", "rows") + "."
	}
	if slices.ContainsFunc(values, math.IsNaN) {
		text += " Blank is out of bounds, or not finite."
	}
	return text
}
