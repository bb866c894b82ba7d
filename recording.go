package descent

import (
	"context"

	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/solve"
)

// A Recording is what pictures are drawn from. Its size does not grow with the rows or the iterations.
//
// Each of its Scenes has Runs, with a thinned Curve of objective and gradient norm and a Path, and the Surface of
// the objective in the plane where those paths move most. Its Sample has the Actual and Predicted values of up to
// 4,000 rows. Its Penalties follow the largest coefficients through a search for the penalty.
type Recording = record.Recording

// recordInto returns an observer that feeds the recorder, and then calls the next, which may be nil.
func recordInto(r *record.Recorder, next func(solve.Iteration) error) func(solve.Iteration) error {
	return func(it solve.Iteration) error {
		if r.Add(record.Step{Index: it.Index, Value: it.Objective, GradientNorm: it.GradientNorm}, it.Coefficients); next == nil {
			return nil
		}
		return next(it)
	}
}

// recording shows where a run should have gone, if it fell short. The validation may be nil.
func (p *prepared) recording(ctx context.Context, s *solve.Settings, sol *solve.Solution, v *solve.Validation, r *record.Recorder) (*Recording, error) {
	best := sol
	if !sol.Converged() && sol.Stop != solve.Separated {
		optimum, err := p.problem.Optimum(ctx, s)
		if err != nil {
			return nil, err
		}
		if optimum.Converged() || !sol.Usable() {
			best = optimum
		}
	}
	scene, err := best.Scene(ctx, s.Raw, []*record.Recorder{r})
	if err != nil {
		return nil, err
	}
	scene.Runs[0].Name = sol.Solver
	recording := &Recording{Scenes: []*record.Scene{scene}}
	if recording.Sample, err = sol.Sample(ctx); err == nil && v != nil && len(v.Path) > 0 {
		recording.Penalties, err = best.PenaltyPath(ctx, s, v)
	}
	if err != nil {
		return nil, err
	}
	return recording, nil
}
