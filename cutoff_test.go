package descent_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/descent/descent"
)

// A fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

func TestAnInterruptionAtAnyMomentLeavesAResult(t *testing.T) {
	for _, options := range []descent.Options{
		{Family: descent.Gaussian, RobustSE: true, Holdout: 0.2, CV: 2},
		{Family: descent.Binomial, RobustSE: true, Holdout: 0.2, CV: 2, Record: true},
		{Family: descent.Poisson, Solver: descent.SGD},
		{Family: descent.Multinomial, AutoL2: true, CV: 2, Record: true},
		{Family: descent.Huber},
		{Family: descent.Huber, Solver: descent.Adam},
		{Family: descent.Huber, AutoL1: true, CV: 2},
	} {
		options.Target = "y"
		src, begun := newSample(options.Family, 100, 1).source(t), false
		for asks := int64(0); ; asks += 1 + asks*asks/2000 {
			ctx := &fuse{}
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			ctx.left.Store(asks)
			result, err := descent.Fit(ctx, src, options)
			if ctx.cancel(); err == nil && ctx.left.Load() >= 0 {
				break
			}
			begun = begun || result != nil
			if !errors.Is(err, context.Canceled) || (begun || asks > 30) && (result == nil || result.Model == nil || result.Stop == "") {
				t.Fatalf("%+v, ended at %d: got %+v, %v", options, asks, result, err)
			}
		}
	}
}

// At the largest penalty the start is the optimum, so a search that has had no time must not choose that.
func TestATimeoutChoosesNoPenalty(t *testing.T) {
	for _, family := range families {
		result, err := descent.Fit(t.Context(), newSample(family, 100, 1).source(t), descent.Options{Target: "y", Family: family, AutoL1: true, Timeout: time.Nanosecond})
		if !errors.Is(err, descent.ErrNotConverged) || result.Stop != "timeout" || result.CV != nil {
			t.Errorf("%s: got %+v, %v", family, result, err)
		}
	}
}
