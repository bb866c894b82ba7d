package loss

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/descent/descent/internal/kernel"
)

func derive(f Family, scores []float64, y float64) (value float64, slope, curvature []float64) {
	column := func(data []float64) kernel.Matrix {
		return kernel.Matrix{Data: data, Rows: len(data), Cols: 1, Stride: 1}
	}
	out := Derivatives{make([]float64, 1), column(make([]float64, len(scores))), column(make([]float64, len(scores)))}
	f.Derive(&out, new(column(scores)), []float64{y})
	return out.Value[0], out.Slope.Data, out.Curvature.Data
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	const step = 1e-6
	random := rand.New(rand.NewPCG(1, 1))
	for _, f := range []Family{Gaussian{}, Binomial{}, Multinomial{}, Poisson{}, Huber{1.5}} {
		for range 200 {
			scores := make([]float64, Outputs(f, 3))
			for k := range scores {
				scores[k] = 2 * random.NormFloat64()
			}
			y := float64(random.IntN(3))
			if f == (Binomial{}) {
				y = min(y, 1)
			}
			_, slope, curvature := derive(f, scores, y)
			if scalar, ok := f.(Scalar); ok {
				near(t, f.Name()+" slope of one row", scalar.Slope(scores[0], y), slope[0], 1e-14*(1+math.Abs(slope[0])))
			}
			for k := range scores {
				above, below := slices.Clone(scores), slices.Clone(scores)
				above[k] += step
				below[k] -= step
				high, highSlope, _ := derive(f, above, y)
				low, lowSlope, _ := derive(f, below, y)
				near(t, f.Name()+" slope", slope[k], (high-low)/(2*step), 1e-6*(1+math.Abs(slope[k])))
				for l := range scores {
					want := 0.0
					if l == k {
						want = curvature[k]
					}
					if len(scores) > 1 {
						want -= curvature[k] * curvature[l]
					}
					near(t, f.Name()+" curvature", want, (highSlope[l]-lowSlope[l])/(2*step), 1e-6*(1+want))
				}
			}
		}
	}
}

func TestKnownValues(t *testing.T) {
	for _, c := range []struct {
		family  Family
		scores  []float64
		y, want float64
	}{
		{Gaussian{}, []float64{1}, 4, 4.5},
		{Huber{2}, []float64{1}, 6, 8},
		{Binomial{}, []float64{math.Log(3)}, 0, math.Log(4)},
		{Binomial{}, []float64{-800}, 1, 800},
		{Poisson{}, []float64{math.Log(2)}, 0, 2},
		{Poisson{}, []float64{0}, 2, 2*math.Log(2) - 1},
		{Multinomial{}, []float64{5, 5, 5}, 1, math.Log(3)},
		{Multinomial{}, []float64{1000, 950, 0}, 0, math.Exp(-50)},
		{Multinomial{}, []float64{1000, 0, 0}, 2, 1000},
	} {
		value, _, _ := derive(c.family, c.scores, c.y)
		near(t, c.family.Name(), value, c.want, 1e-14*c.want)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}
