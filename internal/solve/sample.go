package solve

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/internal/record"
)

// sample scores a seeded choice of the fitted rows, spread evenly along the data, at t and along some directions.
func (p *Problem) sample(ctx context.Context, t []float64, along ...[]float64) (pass.Collected, error) {
	const mostRows, mostScores, fewestRows = 4000, 20000, 50
	rows := min(max(mostScores/p.outputs, fewestRows), mostRows)
	data, job := p.data, &pass.Collect{At: p.linear(t)}
	data.Subset.Stride = (p.Rows + rows - 1) / rows
	for _, direction := range along {
		job.Along = append(job.Along, p.linear(direction))
	}
	sums, err := data.Sum(ctx, job)
	return job.Read(sums), err
}

// Sample returns the solution's predictions for a bounded number of rows.
func (sol *Solution) Sample(ctx context.Context) (*record.Sample, error) {
	o, sample := sol.objective, &record.Sample{}
	var along [][]float64
	if o.size() == 2 && o.outputs == 1 && o.layout.Find(design.Offset) < 0 {
		feature := o.axes[1]
		// The score along this direction is the feature itself.
		along, sample.FeatureName = [][]float64{{feature.center, feature.unit}}, o.layout.Name(feature.slot)
	}
	rows, err := o.sample(ctx, sol.t, along...)
	if err != nil {
		return nil, err
	}
	if sample.Rows, sample.Weight = len(rows.Y), slices.Repeat(rows.Weight, o.outputs); along != nil {
		sample.Feature = rows.Scores[1].Row(0)
	}
	if sample.Actual = rows.Y; o.outputs > 1 {
		sample.Actual = make([]float64, o.outputs*sample.Rows)
		for row, class := range rows.Y {
			sample.Actual[int(class)*sample.Rows+row] = 1
		}
	}
	floats.AddConst(o.origin, sample.Actual)
	if sol.Usable() {
		sol.Family().Predict(rows.Scores[0])
		sample.Predicted = rows.Scores[0].Data[:len(sample.Actual)]
		floats.AddConst(o.origin, sample.Predicted)
	}
	return sample, nil
}

// PenaltyPath refits all rows under each penalty of a validation, and follows the solution's largest coefficients.
func (sol *Solution) PenaltyPath(ctx context.Context, s *Settings, v *Validation) (*record.PenaltyPath, error) {
	const most = 8
	o, path := sol.objective, &record.PenaltyPath{}
	var largest []int
	for i := range sol.t {
		if o.axis(i).slot != pass.One {
			largest = append(largest, i)
		}
	}
	slices.SortStableFunc(largest, func(i, j int) int { return cmp.Compare(math.Abs(sol.t[j]), math.Abs(sol.t[i])) })
	largest = largest[:min(len(largest), most)]
	for _, i := range largest {
		path.Names = append(path.Names, o.parameter(i).FullName())
	}
	for _, point := range v.Path {
		path.Penalties = append(path.Penalties, point.Penalty)
	}
	path.Values = make([][]float64, len(largest))
	untimed := s.quick()
	untimed.Deadline = time.Time{} // the fit is over
	return path, o.walk(ctx, untimed, path.Penalties, func(at *Solution) error {
		for k, i := range largest {
			path.Values[k] = append(path.Values[k], at.t[i]*o.axis(i).sd/o.axis(i).unit)
		}
		return nil
	})
}
