package pass

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/table"
)

func TestOrderedKeepsOrderAndTheFirstError(t *testing.T) {
	var seen []int
	err := Ordered(t.Context(), 500, 7, func(_, i int) (int, error) {
		for range i % 5 {
			runtime.Gosched()
		}
		if i >= 300 {
			return 0, fmt.Errorf("part %d", i)
		}
		return i, nil
	}, func(i int) error {
		seen = append(seen, i)
		return nil
	})
	if fmt.Sprint(err) != "part 300" || len(seen) != 300 || !slices.IsSorted(seen) {
		t.Errorf("got %v after %v", err, seen)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Ordered(ctx, 9, 2, func(_, i int) (int, error) { return i, nil }, func(int) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestSubsetsPartitionTheRowsEvenly(t *testing.T) {
	for _, rows := range []int{10, 1003, 300_000} {
		subset := Subset{Seed: 3, Holdout: 0.3}.WithFolds(5, rows)
		all := (&Subset{Seed: 3, Holdout: 0.3, Held: true}).pick(nil, 0, rows)
		if math.Abs(float64(len(all))-0.3*float64(rows)) > 1 {
			t.Errorf("held out %d of %d rows", len(all), rows)
		}
		for subset.Fold = range 5 {
			subset.InFold = true
			fold := subset.pick(nil, 0, rows)
			if want := 0.14 * float64(rows); math.Abs(float64(len(fold))-want) > 2+want/10 {
				t.Errorf("fold %d has %d of %d rows", subset.Fold, len(fold), rows)
			}
			all = append(all, fold...)
		}
		if slices.Sort(all); len(all) != rows || len(slices.Compact(all)) != rows {
			t.Errorf("the parts have %d rows, want each of %d once", len(all), rows)
		}
	}
}

func load(t *testing.T, spec design.Spec, columns ...table.Values) Data {
	t.Helper()
	src, err := table.FromColumns(columns...)
	if err != nil {
		t.Fatal(err)
	}
	planner, err := design.NewPlanner(spec, src)
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(t.Context(), NewLocal(src, 3, 1<<30), src, planner, func(*design.Plan, Shift) (Summary, Keep) { return nil, KeepAll })
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Data
}

func TestKeptBlocksMakeWayForALargeJob(t *testing.T) {
	const rows = 3_000_000
	data := load(t, design.Spec{Target: "y"}, table.Floats("y", slices.Repeat([]float64{1, 3}, rows/2)))
	local := data.Runner.(*Local)
	local.memory = 80 << 20
	if local.store.grown < 8*rows {
		t.Fatalf("only %d bytes were kept", local.store.grown)
	}
	for range 2 { // from the source, and then from disk
		sums, err := data.Sum(t.Context(), &padded{Moments{}, 300_000})
		if err != nil {
			t.Fatal(err)
		}
		if sum := new(Moments).Product(sums, Y, One); sum != 2*rows || local.store.grown > 0 || local.store.spilled() < 8*rows {
			t.Fatalf("the sum is %v, with %d bytes in memory and %d on disk", sum, local.store.grown, local.store.spilled())
		}
	}
}

// padded is a job with more sums than it uses.
type padded struct {
	Moments
	size int
}

func (p *padded) Size() int { return p.size }

func TestMedianResidualIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, rows := range []int{1, 2, 3, 10, 11, 5000, 30_001} {
		for _, grain := range []float64{1, 1e12} { // with many ties, and with none
			y, w := make([]float64, rows), make([]float64, rows)
			var sizes []float64
			for i := range y {
				y[i], w[i] = math.Round(3*grain*random.NormFloat64())/grain, float64(1+random.IntN(3))
				sizes = append(sizes, slices.Repeat([]float64{math.Abs(y[i])}, int(w[i]))...)
			}
			slices.Sort(sizes)
			want := (sizes[(len(sizes)-1)/2] + sizes[len(sizes)/2]) / 2
			data := load(t, design.Spec{Target: "y", Weights: "w"}, table.Floats("y", y), table.Floats("w", w))
			for _, guess := range []float64{1e-9, 2, 1e9} {
				if got, err := data.MedianResidual(t.Context(), Linear{Intercepts: []float64{0}}, guess/2, 2*guess); got != want || err != nil {
					t.Errorf("%d rows, guess %g: got %v, %v, want %v", rows, guess, got, err, want)
				}
			}
		}
	}
}

// Scores of N(0, 1) against N(1, 1) have the AUC Φ(1/√2), and bins must not move the sample's.
func TestBinnedRanksKeepTheAUC(t *testing.T) {
	const rows = 200_000
	random := rand.New(rand.NewPCG(1, 1))
	score, y := make([]float64, rows), make([]float64, rows)
	for i := range y {
		y[i] = float64(i % 2)
		score[i] = y[i] + random.NormFloat64()
	}
	data := load(t, design.Spec{Target: "y", Offset: "s", TargetKind: design.TwoClasses}, table.Floats("y", y), table.Floats("s", score))
	var areas []float64
	for _, binned := range []bool{false, true} {
		job := &Ranks{Linear: Linear{Intercepts: []float64{0}}, Binned: binned}
		sums, err := data.Sum(t.Context(), job)
		if err != nil {
			t.Fatal(err)
		}
		auc, _ := AUC(job.Read(sums))
		areas = append(areas, auc)
	}
	if want := math.Erfc(-0.5) / 2; math.Abs(areas[0]-want) > 0.004 || math.Abs(areas[1]-areas[0]) > 1e-6 {
		t.Errorf("exact and binned areas are %v, want about %v", areas, want)
	}
}
