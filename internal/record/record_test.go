package record

import (
	"math"
	"testing"
)

func TestLongRunsAreThinned(t *testing.T) {
	const last = 100_003
	r := NewRecorder("", 1)
	for i := range last + 1 {
		r.Add(Step{Index: i}, []float64{float64(i)})
	}
	curve := r.Curve()
	if n := len(curve); n > mostSteps || n < mostSteps/3 || curve[50].Index != 50 || curve[n-1].Index != last {
		t.Errorf("kept %d steps: %v", n, curve)
	}
	for _, p := range r.path.points {
		if p.x[0] != float64(p.Index) {
			t.Fatalf("iteration %d has the point %v", p.Index, p.x)
		}
	}
}

func TestWidePathsKeepFewPoints(t *testing.T) {
	r, x := NewRecorder("", 8), make([]float64, pathFloats/16)
	for i := range 40 {
		r.Add(Step{Index: i}, x)
	}
	if points := r.path.points; len(points) != fewestPoints || points[0].Index != 0 || points[fewestPoints-1].Index != 39 {
		t.Errorf("kept %d points", len(points))
	}
}

// A path that lies in a slanting plane must keep all its distances.
func TestPlaneHoldsAFlatPath(t *testing.T) {
	r := NewRecorder("", 1)
	for i := range 10 {
		a, b := float64(10-i), math.Sin(float64(i))
		r.Add(Step{Index: i, Value: a}, []float64{1 + 0.6*a, 1 + 0.8*a, 1 + 0.6*b, 1 - 0.8*b})
	}
	l := Landscape{Best: []float64{1, 1, 1, 1}, Slice: func(_, _, _ []float64) (func(a, b float64) float64, int, error) { return math.Hypot, 1, nil }}
	scene, err := l.Scene(t.Context(), []*Recorder{r})
	if err != nil || math.Abs(scene.Surface.Share-1) > 1e-9 {
		t.Fatalf("got %v and a share of %v", err, scene.Surface.Share)
	}
	for i, visit := range scene.Runs[0].Path {
		if got, want := math.Hypot(visit.X, visit.Y), math.Hypot(float64(10-i), math.Sin(float64(i))); math.Abs(got-want) > 1e-9 {
			t.Errorf("point %d is %v from the best, want %v", i, got, want)
		}
	}
}

func BenchmarkAdd(b *testing.B) {
	r, x := NewRecorder("", 1), make([]float64, 100)
	for i := 0; b.Loop(); i++ {
		r.Add(Step{Index: i}, x)
	}
}
