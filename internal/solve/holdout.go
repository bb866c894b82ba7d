package solve

import (
	"context"
	"slices"

	"github.com/descent/descent/internal/pass"
)

// rowsToSpare returns a row of each level that a holdout has taken all the rows of, given the summary of the rest.
// The model would list such a level, and predict it as another.
func rowsToSpare(ctx context.Context, all pass.Data, rest summary) (rows []int, err error) {
	layout := all.Plan.Layout()
	var firsts []float64
	for _, span := range layout.Spans {
		for slot := span.First; span.Categories != nil && slot < span.First+span.Count; slot++ {
			if !rest.moments(slot).zero() {
				continue
			}
			if firsts == nil {
				if firsts, err = all.Sum(ctx, &pass.FirstRows{Slots: layout.Slots - layout.Dense}); err != nil {
					return nil, err
				}
			}
			if first := int(firsts[slot-layout.Dense]); first > 0 {
				rows = append(rows, first-1)
			}
		}
	}
	slices.Sort(rows)
	return rows, nil
}

// Holdout scores the solution on the rows that were set aside.
func (sol *Solution) Holdout(ctx context.Context) (Metrics, error) {
	held := sol.objective.data.Subset
	held.Held = true
	tally, err := sol.tally(ctx, held)
	if err != nil {
		return Metrics{}, err
	}
	return tally.Metrics(), nil
}
