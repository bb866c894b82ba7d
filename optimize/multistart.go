package optimize

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Starts says where MultiStart begins its runs.
type Starts struct {
	// Count is the number of runs. Zero means 20.
	Count int
	// Lower and Upper are the box that starts are drawn from. A side that is nil or infinite is the Problem's
	// bound; with no bound either, the box reaches 10·max(|x|, 1) from the first start x.
	Lower, Upper []float64
	// Maximize looks for maxima.
	Maximize bool
	// Workers is the number of runs at a time, which the result does not depend on. Zero means GOMAXPROCS.
	Workers int
}

// A Survey is what MultiStart found.
type Survey struct {
	// Best is the run with the best value. If it has not converged, something beats every optimum that was found.
	Best *Result
	// Optima are the distinct points at which runs converged, best first.
	Optima []Optimum
	// Runs counts the runs that were made. A start where the function is not finite makes none.
	Runs int
	// Evaluations is the total over all runs.
	Evaluations int
}

// An Optimum is the best of the runs that converged at one point.
type Optimum struct {
	*Result
	Count int // of runs that ended here
}

const maxStarts = 1_000_000

// MultiStart runs from first and from further starts, spread over a box as a Latin hypercube seeded by o.Seed.
// The runs are parallel, so the functions in p and o must be safe for concurrent use. o.Timeout is for all of them
// together; once it passes, or the context is canceled, Best.Stop says so.
func MultiStart(ctx context.Context, p Problem, first []float64, s Starts, o Options) (*Survey, error) {
	starts, err := s.draw(p, first, o.Seed)
	if err != nil {
		return nil, err
	}
	ctx, cancel := o.withTimeout(ctx)
	defer cancel()
	sign := 1.0
	if s.Maximize {
		sign = -1
	}
	results, errs := make([]*Result, len(starts)), make([]error, len(starts))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(cmp.Or(max(s.Workers, 0), runtime.GOMAXPROCS(0)), len(starts)) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < len(starts) && (i == 0 || ctx.Err() == nil); i = int(next.Add(1) - 1) {
				if results[i], errs[i] = solve(ctx, p, starts[i], o, sign); errs[i] != nil && errs[i] != ErrStart {
					cancel()
				}
			}
		})
	}
	workers.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil && err != ErrStart }); i >= 0 {
		return nil, errs[i]
	}
	results = slices.DeleteFunc(results, func(r *Result) bool { return r == nil })
	if len(results) == 0 {
		return nil, ErrStart
	}
	survey := summarize(results, sign)
	if ctx.Err() != nil {
		best, e := *survey.Best, interruption(ctx)
		best.Stop, best.Message = e.stop, fmt.Sprintf("%s after %d of %d starts", e.message, survey.Runs, len(starts))
		survey.Best = &best
	}
	return survey, nil
}

func (s Starts) draw(p Problem, first []float64, seed uint64) ([][]float64, error) {
	count, n := cmp.Or(s.Count, 20), len(first)
	if count < 0 || count > maxStarts {
		return nil, fmt.Errorf("the number of starts is %d: give one from 1 to %d", count, maxStarts)
	}
	bounds, err := newRegion(p, n)
	if err != nil {
		return nil, err
	}
	box, err := newRegion(Problem{Lower: s.Lower, Upper: s.Upper}, n)
	if err != nil {
		return nil, fmt.Errorf("the box of starts: %w", err)
	}
	starts := [][]float64{first}
	for range count - 1 {
		starts = append(starts, make([]float64, n))
	}
	random := rand.New(rand.NewPCG(seed, 1))
	for i, x := range first {
		x = bounds.clamp(i, box.clamp(i, x))
		lo, hi := box.bounds(i)
		if lo = bounds.clamp(i, lo); !finite(lo) {
			lo = x - 10*magnitude(x)
		}
		if hi = bounds.clamp(i, hi); !finite(hi) {
			hi = x + 10*magnitude(x)
		}
		for k, cell := range random.Perm(count - 1) {
			share := (float64(cell) + random.Float64()) / float64(count-1)
			starts[k+1][i] = (1-share)*lo + share*hi
		}
	}
	return starts, nil
}

func summarize(results []*Result, sign float64) *Survey {
	// Comparing the other way round and negated puts a NaN last.
	slices.SortStableFunc(results, func(a, b *Result) int { return cmp.Compare(-sign*b.Value, -sign*a.Value) })
	s := &Survey{Best: results[0], Runs: len(results)}
	for _, r := range results {
		s.Evaluations += r.Evaluations
		if !r.Stop.Converged() {
			continue
		}
		i := slices.IndexFunc(s.Optima, func(o Optimum) bool { return samePoint(o.X, r.X) })
		if i < 0 {
			i, s.Optima = len(s.Optima), append(s.Optima, Optimum{Result: r})
		}
		s.Optima[i].Count++
	}
	if len(s.Optima) > 0 && samePoint(s.Optima[0].X, s.Best.X) {
		s.Best = s.Optima[0].Result
	}
	return s
}

// samePoint is loose enough for a minimum as flat as that of x⁴, where runs end 1e-3 to either side.
func samePoint(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= 3e-3+1e-5*math.Abs(x) })
}
