package solve

import (
	"context"

	"github.com/descent/descent/internal/pass"
)

// absentCombinations lists the slots of the combinations of levels that no row has. With no penalty to decide it,
// a prediction for one would rest on which columns happened to be dropped.
func (p *Problem) absentCombinations(ctx context.Context) (absent []int32, err error) {
	counter := &pass.Moments{Shape: *p.summary.job.Columns()}
	var counts []float64
	for _, span := range p.layout.Spans {
		for slot := span.First; span.Crosses() && slot < span.First+span.Count; slot++ {
			if !p.summary.moments(slot).zero() {
				continue
			}
			// A combination may have rows, and be multiplied by 0 in all of them.
			if span.Numeric != nil && counts == nil {
				if counts, err = p.data.Sum(ctx, counter); err != nil {
					return nil, err
				}
			}
			if span.Numeric == nil || counter.Present(counts, slot) == 0 {
				absent = append(absent, int32(slot))
			}
		}
	}
	return absent, nil
}
