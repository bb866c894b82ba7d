package solve

import (
	"context"
	"slices"

	"github.com/descent/descent/internal/linalg"
)

const (
	// rehearsalShare is one over the share of rows that a rehearsal fits.
	rehearsalShare = 16
	// rehearsalRows is the rows that it needs for each coefficient. Its Hessian is then good to a few percent,
	// so that every step with it gains more than a digit.
	rehearsalRows = 500
)

// rehearse fits a sample of a tall table from the null model. If that goes well it moves the solution there, and has
// the route's L-BFGS start from the sample's Hessian, which about halves its passes.
func (o *objective) rehearse(ctx context.Context, s *Settings, way route, sol *Solution) error {
	if len(way.stages) < 2 || o.lasso != nil ||
		o.Rows < rehearsalShare*rehearsalRows*o.size() || o.data.Subset.Folds > 0 || !slices.Equal(sol.t, o.nullPoint()) {
		return nil
	}
	const mostSteps = 10
	sample, probe := *o.Problem, s.probe("newton")
	sample.data.Subset = o.data.Subset.WithFolds(rehearsalShare, o.data.Rows)
	sample.data.Subset.InFold, sample.weight = true, o.weight/rehearsalShare
	probe.Tol, probe.MaxIter = 1e-3, mostSteps
	rehearsed, err := sample.solveFrom(ctx, probe, sol.t)
	if err != nil || !rehearsed.Converged() {
		return err
	}
	hessian, err := rehearsed.objective.lossHessian(ctx, rehearsed.t)
	if err != nil {
		return err
	}
	// A sample that all but lacks some level says nothing of it.
	root := linalg.Cholesky(hessian, o.size(), o.diagonal(), hessianFloor)
	for i := range o.size() {
		if root.Skipped > 0 || !o.fixed(i) && hessian.Row(i)[i] < o.null.curvature/100 {
			return nil
		}
	}
	way.stages[0] = o.quasiNewton(root.Solve)
	sol.t, sol.Reason = rehearsed.t, "from the fit and Hessian of a sample of the rows, it needs only a few cheap passes"
	return nil
}
