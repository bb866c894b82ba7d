package descent

import (
	"context"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/table"
)

// ScoreOptions steer [Model.Score]. The zero value works.
type ScoreOptions struct {
	// Weights names a column that says how much each row counts. By default all count alike.
	Weights string
	// Unseen says what becomes of a row with a level that the model has not seen. By default it is left out.
	Unseen Unseen
	Resources
}

// Score measures how well the model predicts the target of a source. The notes say which rows were left out.
func (m *Model) Score(ctx context.Context, src table.Source, o ScoreOptions) (metrics *Metrics, notes []string, err error) {
	d := m.fitted.Design
	if o.Weights != "" {
		d.Variables = append(slices.Clone(d.Variables), design.Variable{Name: o.Weights, Role: design.Weight})
	}
	plan, err := design.Match(d, src)
	if err != nil {
		return nil, nil, err
	}
	if plan.Unseen, err = o.Unseen.policy(); err != nil {
		return nil, nil, err
	}
	plan.Counts = m.fitted.Family == loss.Poisson{}
	runner, release := o.runner(src)
	defer release()
	tally, survey, err := solve.Score(ctx, runner, src, plan, m.fitted)
	if err != nil {
		return nil, nil, err
	}
	if survey.Rows == 0 {
		return nil, nil, fmt.Errorf("%s: %w", src.Place(0, -1), survey.WhyEmpty(plan))
	}
	return new(Metrics(tally.Metrics())), slices.Concat(src.Notes(), survey.Notes(plan, "left out")), nil
}
