package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/report"
	"github.com/descent/descent/optimize"
)

// A terrain is an expression, ready to be run on.
type terrain struct {
	text    string
	names   []string
	problem optimize.Problem
	start   []float64
}

// recordInto has the options' observer also feed a recorder: the one that current returns, if any.
func recordInto(o *optimize.Options, current func(optimize.Iteration) *record.Recorder) {
	next := o.Observer
	o.Observer = func(it optimize.Iteration) error {
		if r := current(it); r != nil {
			r.Add(record.Step{Index: it.Index, Value: it.Value, GradientNorm: it.GradientNorm}, it.X)
		}
		if next == nil {
			return nil
		}
		return next(it)
	}
}

// recordStarts follows the first runs of the job, if pictures are wanted. It has them made one at a time, which
// tells their iterations apart and does not change the result.
func (j *optimizeJob) recordStarts() *[]*record.Recorder {
	var recorders []*record.Recorder
	if !j.pictures.wanted() {
		return &recorders
	}
	j.starts.Workers = 1
	runs := 0
	recordInto(&j.options, func(it optimize.Iteration) *record.Recorder {
		if it.Index == 0 {
			if runs++; runs <= record.MostRuns {
				recorders = append(recorders, record.NewRecorder("", record.MostRuns))
			}
		}
		if runs > record.MostRuns {
			return nil
		}
		return recorders[runs-1]
	})
	return &recorders
}

// better reports whether a value beats another.
func (d direction) better(a, b float64) bool { return d.ascend && a > b || !d.ascend && a < b }

func (d direction) seek(ctx context.Context, t *terrain, o optimize.Options) (*optimize.Result, error) {
	if d.ascend {
		return optimize.Maximize(ctx, t.problem, t.start, o)
	}
	return optimize.Minimize(ctx, t.problem, t.start, o)
}

// aim returns where a run that fell short should have gone, if the default method can tell.
func (j *optimizeJob) aim(ctx context.Context, t *terrain, best *optimize.Result) *optimize.Result {
	if best.Stop.Converged() {
		return best
	}
	optimum, err := j.seek(ctx, t, optimize.Options{Timeout: j.options.Timeout})
	if err == nil && optimum.Stop.Converged() && j.better(optimum.Value, best.Value) {
		return optimum
	}
	return best
}

// draw completes the subject with the runs' recording, and writes the pictures.
func (j *optimizeJob) draw(ctx context.Context, t *terrain, best *optimize.Result, recorders []*record.Recorder, s *report.Subject) error {
	landscape := record.Landscape{Names: t.names, Best: best.X, BestValue: best.Value, Ascent: j.ascend, Slice: t.slice}
	landscape.Transposed = len(t.names) == 2 && t.names[0] > t.names[1] // x goes across, even if y is written first
	scene, err := landscape.Scene(ctx, recorders)
	if err != nil {
		return err
	}
	s.Title, s.Measure, s.Recording = j.optimum+" of "+t.text, "value", &descent.Recording{Scenes: []*record.Scene{scene}}
	return j.writePictures(ctx, &j.pictures, s)
}

// slice is NaN outside the bounds.
func (t *terrain) slice(best, u, v []float64) (value func(a, b float64) float64, cost int, err error) {
	const nanosecondsPerCharacter = 10
	x, grad := make([]float64, len(best)), make([]float64, len(best))
	return func(a, b float64) float64 {
		for i := range x {
			if x[i] = best[i] + a*u[i] + b*v[i]; x[i] < t.problem.Lower[i] || x[i] > t.problem.Upper[i] {
				return math.NaN()
			}
		}
		value, _ := t.problem.Func(x, grad) // an expression cannot fail
		return value
	}, nanosecondsPerCharacter * len(t.text), nil
}

// drawSurvey writes the pictures of one run, or of runs from many starts.
func (j *optimizeJob) drawSurvey(ctx context.Context, t *terrain, survey *optimize.Survey, recorders []*record.Recorder) error {
	r := newOptimizeResult(t.names, survey)
	s := &report.Subject{Verdict: runVerdict(r.Solver, r.Converged, r.Stop, r.Message, r.Iterations), Summary: r.summary(j.optimum, 0)}
	if r.Starts > 1 {
		s.Verdict.Headline = r.optimaTitle() + ". The best run: " + strings.ToLower(s.Verdict.Headline)
	}
	if r.Starts > len(recorders) {
		s.Verdict.Headline += fmt.Sprintf(" The first %d are drawn.", len(recorders))
	}
	if r.Converged {
		s.Verdict.Advice = "An optimum found so is a local one. More --starts may find a better."
	}
	return j.draw(ctx, t, j.aim(ctx, t, survey.Best), recorders, s)
}
