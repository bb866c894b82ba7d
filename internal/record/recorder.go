// Package record keeps what pictures of a run are drawn from, in bounded memory. It draws nothing.
package record

import (
	"math"
	"math/bits"
	"slices"
)

const (
	mostSteps = 800
	// pathFloats is the room for the points of all runs that are recorded together: 32 MB.
	pathFloats   = 4 << 20
	fewestPoints = 4
)

// A Step is the state of a run after an iteration.
type Step struct {
	Index               int
	Value, GradientNorm float64
}

type point struct {
	Step
	x []float64
}

// A Recorder follows one run.
type Recorder struct {
	name        string
	runs        int
	curve, path trail
	// move is the last change of position.
	move []float64
	// unrest is the share of recent steps that turned back.
	unrest float64
}

// NewRecorder returns the recorder for one of so many runs, which share the room for their points.
func NewRecorder(name string, runs int) *Recorder { return &Recorder{name: name, runs: runs} }

// Add records an iteration at the point x, which may be nil if only the curve is wanted.
func (r *Recorder) Add(step Step, x []float64) {
	r.watch(x)
	r.curve.add(point{Step: step}, mostSteps)
	r.path.add(point{step, x}, min(max(pathFloats/max(len(x)*r.runs, 1), fewestPoints), mostSteps))
}

// watch sees every iteration, since thinning to even ones would hide a zigzag.
func (r *Recorder) watch(x []float64) {
	if len(r.path.points) == 0 {
		r.move = make([]float64, len(x))
		return
	}
	along, last := 0.0, r.path.points[len(r.path.points)-1].x
	for i := range x {
		along += (x[i] - last[i]) * r.move[i]
		r.move[i] = x[i] - last[i]
	}
	const memory = 0.95
	if r.unrest *= memory; along < 0 {
		r.unrest += 1 - memory
	}
}

// oscillating reports whether the run ended going to and fro.
func (r *Recorder) oscillating() bool { return r.unrest > 0.25 }

// Curve returns the thinned steps, with the first and the last among them.
func (r *Recorder) Curve() []Step {
	steps := make([]Step, len(r.curve.points))
	for i, p := range r.curve.points {
		steps[i] = p.Step
	}
	return steps
}

// A trail keeps the iterations whose index has few significant bits: all the early ones, then ever fewer.
type trail struct {
	points []point
	// coarseness is the number of bits that it has had to give up.
	coarseness int
}

const finestBits = 9

func (t *trail) keeps(index int) bool {
	return index == 0 || bits.Len(uint(index))-bits.TrailingZeros(uint(index)) <= finestBits-t.coarseness
}

func (t *trail) add(p point, room int) {
	var spare []float64
	if last := len(t.points) - 1; last > 0 && !t.keeps(t.points[last].Index) {
		spare, t.points = t.points[last].x[:0], t.points[:last]
	}
	for len(t.points) >= room {
		if t.coarseness == finestBits-1 {
			t.points = slices.Delete(t.points, 1, 2)
			continue
		}
		t.coarseness++
		t.points = slices.DeleteFunc(t.points, func(p point) bool { return !t.keeps(p.Index) })
	}
	t.points = append(t.points, point{p.Step, append(spare, p.x...)})
}

// Finite reports whether x is a number that can be drawn.
func Finite(x float64) bool { return math.Abs(x) < 1e300 }
