package descent_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/descent/descent"
)

// forAnyFit checks a property on seeded samples under every family, with and without penalties.
func forAnyFit(t *testing.T, property func(t *rapid.T, s sample, o descent.Options)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		o := descent.Options{Target: "y", Family: rapid.SampledFrom(families).Draw(t, "family")}
		o.L1 = rapid.SampledFrom([]float64{0, 0, 0.02}).Draw(t, "l1")
		o.L2 = rapid.SampledFrom([]float64{0, 0, 0.1}).Draw(t, "l2")
		property(t, newSample(o.Family, rapid.IntRange(150, 400).Draw(t, "rows"), rapid.Uint64().Draw(t, "seed")), o)
	})
}

func TestShiftingOrRescalingAColumnChangesNoPrediction(t *testing.T) {
	forAnyFit(t, func(t *rapid.T, s sample, o descent.Options) {
		shift := rapid.SampledFrom([]float64{0, 1e5, -3e7, 1767225600000}).Draw(t, "shift")
		scale := rapid.SampledFrom([]float64{1, -1000, 1e-17, 1e40}).Draw(t, "scale")
		moved := s.with("a", func(i int) float64 { return s.numbers["a"][i] + shift }).with("b", func(i int) float64 { return s.numbers["b"][i] * scale })
		want, got := mustFit(t, s.source(t), o), mustFit(t, moved.source(t), o)
		wantClose(t, "loss", got.Loss, want.Loss, 1e-8)
		for i := range 20 {
			predict := func(r *descent.Result, s sample) float64 {
				row := descent.Row{Numbers: map[string]float64{"a": s.numbers["a"][i], "b": s.numbers["b"][i]}, Levels: map[string]string{"g": s.g[i]}}
				return firstPrediction(t, r.Model, row)
			}
			// A model in the user's units carries the rounding of an intercept as large as the shift.
			if a, b := predict(got, moved), predict(want, s); !(math.Abs(a-b) <= (1e-7+1e-15*math.Abs(shift))*(1+math.Abs(b))) {
				t.Fatalf("row %d is predicted as %v, want %v", i, a, b)
			}
		}
	})
}

func firstPrediction(t failer, m *descent.Model, row descent.Row) float64 {
	prediction, err := m.Predict(row)
	if m.Labels() != nil {
		probabilities := make([]float64, len(m.Labels()))
		_, err = m.Classify(row, probabilities)
		prediction = probabilities[0]
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	return prediction
}

func TestRowOrderChangesNothing(t *testing.T) {
	forAnyFit(t, func(t *rapid.T, s sample, o descent.Options) {
		shuffled := s.rows(rand.New(rand.NewPCG(1, 2)).Perm(len(s.g)))
		wantSameFit(t, mustFit(t, shuffled.source(t), o), mustFit(t, s.source(t), o), 1e-8)
	})
}

func TestAWeightIsARepeatedRow(t *testing.T) {
	forAnyFit(t, func(t *rapid.T, s sample, o descent.Options) {
		var repeats []int
		for i := range s.g {
			for range i % 3 {
				repeats = append(repeats, i)
			}
		}
		want := mustFit(t, s.rows(repeats).source(t), o)
		o.Weights = "w"
		weighted := s.with("w", func(i int) float64 { return float64(i % 3) })
		weighted = weighted.with("b", func(i int) float64 { return s.numbers["b"][i] / min(float64(i%3), 1) }) // weightless rows may hold anything
		wantSameFit(t, mustFit(t, weighted.source(t), o), want, 1e-8)
	})
}

// With 50 MB there is no room for blocks, so they all go to disk.
func TestThreadsAndMemoryChangeNoBit(t *testing.T) {
	for _, family := range families {
		s := newSample(family, 120_000, 1)
		src := openText(t, lines("a,b,g,y", len(s.g), func(i int) string {
			return fmt.Sprint(s.numbers["a"][i], ",", s.numbers["b"][i], ",", s.g[i], i%7, ",", s.numbers["y"][i])
		}))
		if src.Splits() < 3 {
			t.Fatalf("only %d splits", src.Splits())
		}
		var want string
		for _, resources := range []descent.Resources{{Threads: 1}, {Threads: 5}, {Memory: 50 << 20}} {
			r := mustFit(t, src, descent.Options{Target: "y", Family: family, Holdout: 0.1, Resources: resources})
			got := fmt.Sprint(r.Coefficients, r.Statistics, *r.Holdout)
			if want != "" && got != want {
				t.Fatalf("%s with %+v gives\n%s, want\n%s", family, resources, got, want)
			}
			want = got
		}
	}
}
