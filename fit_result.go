package descent

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/solve"
)

const defaultConfidence = 0.95

// result sums up a solution. The validation may be nil.
func (p *prepared) result(ctx context.Context, o *Options, s *solve.Settings, sol *solve.Solution, validation *solve.Validation) (*Result, error) {
	plan := p.loaded.Plan
	r := &Result{
		Family: Family(s.Family.Name()), Target: p.target(),
		Labels: slices.Clone(plan.Labels()), L1: s.L1, L2: s.L2,
		Solver: Solver(sol.Solver), Reason: sol.Reason, Converged: sol.Converged(), Stop: sol.Stop.String(), Message: sol.Message,
		Iterations: sol.Iterations, Rows: p.problem.Rows, RowsRead: p.loaded.Survey.Read, Loss: sol.Loss, Objective: sol.Objective,
		Confidence: cmp.Or(o.Confidence, defaultConfidence), Statistics: Statistics(sol.Statistics(s)),
		Columns: p.columns(), Notes: p.notes(),
	}
	if r.Family == Gaussian && r.Statistics.Deviance < 1e-24*r.Statistics.NullDeviance {
		r.Notes = append(r.Notes, "the fit is perfect, so any standard errors and p-values only measure rounding; is the target computed from the features?")
	}
	covariance, err := sol.Covariance(ctx, s)
	if errors.Is(err, solve.ErrNoInference) {
		r.Notes = append(r.Notes, err.Error())
	} else if err != nil && ctx.Err() == nil {
		return nil, err
	}
	r.setCoefficients(p.problem.Parameters(), sol, covariance)
	if sol.Usable() {
		r.Model = &Model{sol.Model(covariance, r.Statistics.ResidualSD)}
	}
	if validation != nil {
		r.setValidation(p.subset.Folds, validation)
	}
	if p.subset.Holdout > 0 && sol.Usable() {
		switch metrics, err := sol.Holdout(ctx); {
		case ctx.Err() != nil:
		case err != nil:
			return nil, err
		case metrics.Rows == 0:
			return nil, p.fault(errors.New("--holdout sets no row aside: raise it"))
		default:
			r.Holdout = new(Metrics(metrics))
		}
	}
	r.Passes = p.passes(s, sol)
	return r, nil
}

// passes adds the epochs of a stochastic solver, which deals the rows out itself, to the passes made so far.
func (p *prepared) passes(s *solve.Settings, sol *solve.Solution) int {
	if s.Stochastic() {
		return p.loaded.Passes() + sol.Iterations
	}
	return p.loaded.Passes()
}

func (p *prepared) target() string {
	plan := p.loaded.Plan
	return plan.Variables[max(plan.Find(design.Target), plan.Find(design.Label))].Name
}

func (p *prepared) notes() []string {
	return slices.Concat(p.src.Notes(), p.loaded.Notes, p.problem.Notes)
}

func (r *Result) setCoefficients(parameters []solve.Parameter, sol *solve.Solution, covariance *solve.Covariance) {
	none, critical := math.NaN(), 0.0
	if covariance != nil {
		critical = solve.Critical(r.Confidence, covariance.DF)
	}
	r.Coefficients = make([]Coefficient, 0, len(parameters))
	for i, estimate := range sol.Estimates() {
		c := Coefficient{parameters[i].Name, parameters[i].Class, estimate, parameters[i].Scale, none, none, none, none, none}
		if sol.HasBaseline() && c.Class == r.Labels[0] {
			continue
		}
		if covariance != nil {
			c.StdError = covariance.StdErrors[i]
			c.Statistic = estimate / c.StdError
			c.PValue = solve.PValue(c.Statistic, covariance.DF)
			c.Lower, c.Upper = estimate-critical*c.StdError, estimate+critical*c.StdError
		}
		r.Coefficients = append(r.Coefficients, c)
	}
}

func (r *Result) setValidation(folds int, v *solve.Validation) {
	r.CV = &CrossValidation{Folds: folds, Metrics: Metrics(v.Metrics), Best: v.Best}
	for _, point := range v.Path {
		r.CV.Path = append(r.CV.Path, PathPoint(point))
	}
	r.Notes = append(r.Notes, v.Notes...)
}

func (p *prepared) columns() (columns []Column) {
	for _, column := range p.src.Columns() {
		columns = append(columns, Column{Name: column.Name, Use: "unused"})
	}
	for i, v := range p.loaded.Plan.Variables {
		column, tally := &columns[p.loaded.Plan.Fields[i].Column], &p.loaded.Survey.Variables[i]
		if column.Type == "" {
			*column = Column{v.Name, design.RoleNames[v.Role], design.KindNames[v.Kind], len(v.Levels), tally.Missing + tally.Filled}
		}
	}
	return columns
}
