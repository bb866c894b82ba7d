package solve

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// Metrics say how well a model predicts some rows. Those that do not apply are NaN.
type Metrics struct {
	Rows                   int
	Loss                   float64
	RMSE, MAE, R2          float64
	Deviance               float64
	LogLoss, Accuracy, AUC float64
	Confusion              [][]float64
}

// A Tally is the sums behind Metrics. Those of different rows can be added.
type Tally struct {
	job  *pass.Score
	sums []float64
	// auc is summed with the weights of the tallies in which it is defined.
	auc, aucWeight float64
}

// Score tallies a model on a source, which the plan ties it to.
func Score(ctx context.Context, runner pass.Runner, src table.Source, plan *design.Plan, m *model.Model) (*Tally, *design.Survey, error) {
	job, keep := scoreJob(m.Linear, m.Family, plan.Labels()), pass.KeepNothing
	if m.Family == (loss.Binomial{}) {
		keep = pass.KeepSome
	}
	if loss.OfResidual(m.Family) {
		// Near the target's mean, its variance does not cancel away.
		means := &pass.Score{Linear: pass.Linear{Intercepts: []float64{0}}, Family: m.Family}
		if peek, err := runner.Run(ctx, &pass.Task{Plan: plan, Job: means, Peek: true}); err == nil && peek.Sums[pass.SumWeight] > 0 {
			job.Shift.Target = peek.Sums[pass.SumY] / peek.Sums[pass.SumWeight]
			job.Intercepts = []float64{m.Intercepts[0] - job.Shift.Target}
		}
	}
	loaded, err := pass.Apply(ctx, runner, src, plan, job, keep)
	if err != nil {
		return nil, nil, err
	}
	tally, err := newTally(ctx, loaded.Data, job, loaded.Sums)
	return tally, loaded.Survey, err
}

func scoreJob(at pass.Linear, family loss.Family, labels []string) *pass.Score {
	return &pass.Score{Linear: at, Family: family, Classes: len(labels)}
}

// newTally completes the sums of a score job. For a binomial model, that takes another pass.
func newTally(ctx context.Context, data pass.Data, job *pass.Score, sums []float64) (*Tally, error) {
	tally := &Tally{job: job, sums: sums}
	if job.Family != (loss.Binomial{}) {
		return tally, nil
	}
	ranks := &pass.Ranks{Linear: job.Linear, Binned: sums[pass.SumRows] > pass.MaxRankedRows}
	gathered, err := data.Sum(ctx, ranks)
	if err != nil {
		return nil, err
	}
	area, weight := pass.AUC(ranks.Read(gathered))
	tally.auc, tally.aucWeight = area*weight, weight
	return tally, nil
}

// tally scores the solution on some rows of the data that it was fitted to.
func (sol *Solution) tally(ctx context.Context, subset pass.Subset) (*Tally, error) {
	o := sol.objective
	data, job := o.data, scoreJob(o.linear(sol.t), sol.Family(), o.layout.Labels())
	data.Subset = subset
	sums, err := data.Sum(ctx, job)
	if err != nil {
		return nil, err
	}
	return newTally(ctx, data, job, sums)
}

// add pools another tally, whose target may have had another shift.
func (t *Tally) add(other *Tally) {
	for i, sum := range other.sums {
		t.sums[i] += sum
	}
	move, weight := other.job.Shift.Target-t.job.Shift.Target, other.sums[pass.SumWeight]
	t.sums[pass.SumY] += move * weight
	t.sums[pass.SumSquaredY] += move * (2*other.sums[pass.SumY] + move*weight)
	t.auc, t.aucWeight = t.auc+other.auc, t.aucWeight+other.aucWeight
}

// Metrics are weighted means, apart from the deviance and the confusion matrix, which are weighted sums.
func (t *Tally) Metrics() Metrics {
	sums, weight, none := t.sums, t.sums[pass.SumWeight], math.NaN()
	m := Metrics{int(sums[pass.SumRows]), sums[pass.SumLoss] / weight, none, none, none, none, none, none, none, nil}
	if !loss.OfResidual(t.job.Family) {
		m.Deviance = 2 * sums[pass.SumLoss]
	}
	if t.job.Classes == 0 {
		m.RMSE, m.MAE = math.Sqrt(sums[pass.SumSquaredError]/weight), sums[pass.SumAbsoluteError]/weight
		if spread := sums[pass.SumSquaredY] - sums[pass.SumY]*sums[pass.SumY]/weight; spread > 1e-14*sums[pass.SumSquaredY] {
			m.R2 = 1 - sums[pass.SumSquaredError]/spread
		}
		return m
	}
	m.LogLoss, m.Accuracy, m.AUC = m.Loss, 0, t.auc/t.aucWeight
	m.Confusion = slices.Collect(slices.Chunk(sums[pass.SumConfusion:], t.job.Classes))
	for k, row := range m.Confusion {
		m.Accuracy += row[k]
	}
	m.Accuracy /= weight
	return m
}
