package record

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Landscape is a function that runs have explored.
type Landscape struct {
	// Names are the variables'. They are needed only if there are at most two.
	Names     []string
	Best      []float64
	BestValue float64
	Ascent    bool
	// Scaled says that the coordinates are in one unit, so that neither axis may be stretched.
	Scaled bool
	// Transposed puts the second of two variables along the bottom.
	Transposed bool
	// Convert carries a recorded point, in place, into the coordinates that were stepped in. It may be nil.
	Convert func(x []float64)
	// Slice gives the function at best + a·u + b·v, in those coordinates, and about how many nanoseconds a call takes.
	Slice func(best, u, v []float64) (value func(a, b float64) float64, cost int, err error)
}

// Aspect is the width of a surface's picture over its height.
const Aspect = 4.0 / 3

// Scene lays the runs out on the landscape. It uses up the recorders.
func (l *Landscape) Scene(ctx context.Context, recorders []*Recorder) (*Scene, error) {
	scene := &Scene{Ascent: l.Ascent, Surface: Surface{Dimensions: len(l.Best)}}
	best := slices.Clone(l.Best)
	scene.Best = l.visit(point{Step{Value: l.BestValue}, best})
	var near [][]float64
	for _, r := range recorders {
		run := Run{Name: r.name, Curve: r.Curve()}
		for _, p := range r.path.points {
			run.Path = append(run.Path, l.visit(p))
			if floats.Sub(p.x, best); l.inView(p, r.path.points[0]) {
				near = append(near, p.x)
			}
		}
		scene.Runs = append(scene.Runs, run)
	}
	u, v := plane(near, len(best))
	names := l.Names
	if l.Transposed {
		u, v, names = v, u, []string{names[1], names[0]}
	}
	if len(best) <= 2 {
		scene.Surface.Names, scene.Best.X, scene.Best.Y = names, floats.Dot(best, u), floats.Dot(best, v)
	}
	for k, r := range recorders {
		for i, p := range r.path.points {
			visit := &scene.Runs[k].Path[i]
			visit.X, visit.Y = scene.Best.X+floats.Dot(p.x, u), scene.Best.Y+floats.Dot(p.x, v)
		}
	}
	scene.Surface.frame(scene.Best, near, u, v, l.Scaled)
	value, cost, err := l.Slice(best, u, v)
	if err != nil {
		return nil, err
	}
	return scene, scene.Surface.fill(ctx, cost, func(x, y float64) float64 { return value(x-scene.Best.X, y-scene.Best.Y) })
}

// visit also converts the point.
func (l *Landscape) visit(p point) Visit {
	visit := Visit{Step: p.Step}
	if len(p.x) <= 2 {
		visit.Point = slices.Clone(p.x)
	}
	if l.Convert != nil {
		l.Convert(p.x)
	}
	return visit
}

// inView leaves out the far flight of a run that diverges or strays, which would shrink all else to a dot.
// Both points are offsets from the best.
func (l *Landscape) inView(p, start point) bool {
	const factor, farthest = 8, 1e100
	distance := floats.Norm(p.x, math.Inf(1))
	return math.Abs(p.Value-l.BestValue) <= factor*math.Abs(start.Value-l.BestValue) &&
		distance <= min(factor*floats.Norm(start.x, math.Inf(1)), farthest)
}

// frame chooses the view, given the points' offsets from the best.
func (s *Surface) frame(best Visit, offsets [][]float64, u, v []float64, scaled bool) {
	xs, ys, all := []float64{0}, []float64{0}, 0.0
	for _, offset := range offsets {
		xs, ys, all = append(xs, floats.Dot(offset, u)), append(ys, floats.Dot(offset, v)), all+floats.Dot(offset, offset)
	}
	if s.Share = 1; all > 0 {
		s.Share = (floats.Dot(xs, xs) + floats.Dot(ys, ys)) / all
	}
	x, width := span(xs)
	y, height := span(ys)
	// Equal scales show true angles, and a round bowl as round. They are given up where they would flatten the paths
	// to a line, but not for the rounding noise of a path that is one.
	const mostStretch, noise = 30, 1e-9
	if ratio := min(width, height) / max(width, height); scaled || !(ratio > noise && ratio < 1.0/mostStretch) {
		if width = max(width, height*Aspect); width <= noise*math.Hypot(best.X, best.Y) {
			width = 2 * max(math.Hypot(best.X, best.Y), 1)
		}
		height = width / Aspect
	}
	x, y = x+best.X, y+best.Y
	s.Left, s.Right, s.Bottom, s.Top = x-width/2, x+width/2, y-height/2, y+height/2
}

// span covers the values with a margin, and shows some of the far side of 0.
func span(values []float64) (middle, length float64) {
	const beyond, margin = 0.35, 1.2
	low, high := floats.Min(values), floats.Max(values)
	low, high = min(low, -beyond*high), max(high, -beyond*low)
	return (low + high) / 2, margin * (high - low)
}

// fill makes the grid as fine as a fraction of a second allows.
func (s *Surface) fill(ctx context.Context, cost int, value func(x, y float64) float64) error {
	const nanoseconds, coarsest, finest = 2e8, 16, 200
	columns := min(max(int(math.Sqrt(Aspect*nanoseconds/float64(max(cost, 1)))), coarsest), finest)
	ys := floats.Span(make([]float64, int(float64(columns)/Aspect)), s.Bottom, s.Top)
	if s.Dimensions == 1 {
		columns, ys = 2*finest, []float64{0}
	}
	for _, y := range ys {
		row := floats.Span(make([]float64, columns), s.Left, s.Right)
		for i, x := range row {
			if row[i] = value(x, y); !Finite(row[i]) {
				row[i] = math.NaN()
			}
		}
		if s.Values = append(s.Values, row); ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}
