package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// The references are series summed in 200-bit arithmetic.

func exact(x float64) *big.Float     { return new(big.Float).SetPrec(200).SetFloat64(x) }
func add(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }
func sub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func quo(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

func exactExp(x float64) *big.Float {
	const halvings = 20
	small, sum := exact(math.Ldexp(x, -halvings)), exact(1)
	for k := 12.0; k > 0; k-- {
		sum = add(exact(1), quo(mul(sum, small), exact(k)))
	}
	for range halvings {
		sum = mul(sum, sum)
	}
	return sum
}

// exactLog1p sums 2·atanh(f/(2+f)), for f from −½ to 1.
func exactLog1p(f *big.Float) *big.Float {
	t, sum := quo(f, add(f, exact(2))), exact(0)
	for k := 51.0; k > 0; k -= 2 {
		sum = add(quo(exact(2), exact(k)), mul(sum, mul(t, t)))
	}
	return mul(t, sum)
}

var exactLn2 = exactLog1p(exact(1))

func exactLog(x float64) *big.Float {
	m, n := math.Frexp(x)
	if m < 0.75 {
		m, n = 2*m, n-1
	}
	return add(exactLog1p(exact(m-1)), mul(exact(float64(n)), exactLn2))
}

// checkULP fails if got is more than limit units in the last place from want.
func checkULP(t *testing.T, name string, x, got float64, want *big.Float, limit float64) {
	t.Helper()
	rounded, _ := want.Float64()
	if got == rounded {
		return
	}
	unit := math.Abs(rounded) - math.Nextafter(math.Abs(rounded), -1)
	if !math.IsNaN(got) && !math.IsInf(unit, 0) {
		if off, _ := quo(sub(exact(got), want), exact(unit)).Float64(); math.Abs(off) <= limit {
			return
		}
	}
	t.Errorf("%s(%v) = %v, want %v", name, x, got, rounded)
}

// samples returns points spread over each range.
func samples(ranges ...[2]float64) (xs []float64) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, r := range ranges {
		for range 301 {
			xs = append(xs, r[0]+(r[1]-r[0])*random.Float64())
		}
	}
	return xs
}

func checkFunction(t *testing.T, f func(dst, x []float64), reference func(float64) *big.Float, xs []float64, special [][2]float64) {
	want := make([]*big.Float, len(xs))
	for i, x := range xs {
		want[i] = reference(x)
	}
	atEachLevel(t, func(t *testing.T) {
		got := slices.Clone(xs)
		f(got, got)
		for i, x := range xs {
			checkULP(t, "f", x, got[i], want[i], 2)
		}
		for _, c := range special {
			if f(got, c[:1]); !same(got[0], c[1]) {
				t.Errorf("f(%v) = %v, want %v", c[0], got[0], c[1])
			}
		}
	})
}

func TestExp(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	xs := samples([2]float64{-1, 1}, [2]float64{-1e-9, 1e-9}, [2]float64{-40, 40}, [2]float64{-708, 709}, [2]float64{-747, -707}, [2]float64{709, 710})
	checkFunction(t, Exp, exactExp, xs, [][2]float64{{0, 1}, {5e-324, 1}, {inf, inf}, {-inf, 0}, {nan, nan}, {1e300, inf}, {-1e300, 0}, {711, inf}})
}

func TestLog(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	xs := samples([2]float64{0.5, 2}, [2]float64{1 - 1e-9, 1 + 1e-9}, [2]float64{0, 100}, [2]float64{0, 4e-308}, [2]float64{0, math.MaxFloat64})
	for e := -1074; e < 1024; e += 7 {
		xs = append(xs, math.Ldexp(1, e), math.Ldexp(math.Sqrt2, e))
	}
	checkFunction(t, Log, exactLog, xs, [][2]float64{{1, 0}, {0, -inf}, {math.Copysign(0, -1), -inf}, {inf, inf}, {-inf, nan}, {nan, nan}, {-1, nan}, {-5e-324, nan}})
}

func TestSqrt(t *testing.T) {
	reference := func(x float64) *big.Float { return new(big.Float).Sqrt(exact(x)) }
	checkFunction(t, Sqrt, reference, samples([2]float64{0, 100}), [][2]float64{{0, 0}, {-1, math.NaN()}, {math.Inf(1), math.Inf(1)}})
}

func TestLogisticIsAccurateInBothTails(t *testing.T) {
	scores := append(samples([2]float64{-1.5, 1.5}, [2]float64{-40, 40}, [2]float64{-750, 750}), 0, 1e-20, -1e-20)
	y, want := make([]float64, len(scores)), make([][3]*big.Float, len(scores))
	for i, s := range scores {
		y[i] = float64(i % 2)
		sign := 1 - 2*y[i]
		wrong, right := quo(exact(1), add(exact(1), exactExp(-sign*s))), quo(exact(1), add(exact(1), exactExp(sign*s)))
		want[i] = [3]*big.Float{add(exact(max(sign*s, 0)), exactLog1p(exactExp(-math.Abs(s)))), mul(exact(sign), wrong), mul(wrong, right)}
	}
	atEachLevel(t, func(t *testing.T) {
		got := NewMatrix(3, len(scores))
		Logistic(got.Row(0), got.Row(1), got.Row(2), scores, y)
		for i, s := range scores {
			for k, name := range []string{"value", "slope", "curvature"} {
				checkULP(t, name, s, got.Row(k)[i], want[i][k], 6)
			}
		}
	})
}

func TestLogisticAtTheLimits(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	atEachLevel(t, func(t *testing.T) {
		for _, c := range [][5]float64{
			// score, y, value, slope, curvature
			{inf, 1, 0, 0, 0}, {inf, 0, inf, 1, 0}, {-inf, 1, inf, -1, 0}, {-inf, 0, 0, 0, 0},
			{1e300, 0, 1e300, 1, 0}, {nan, 0, nan, nan, nan}, {nan, 1, nan, nan, nan},
		} {
			got := make([]float64, 3)
			if Logistic(got[0:], got[1:], got[2:], c[0:1], c[1:2]); !slices.EqualFunc(got, c[2:], same) {
				t.Errorf("score %v, y %v: got %v, want %v", c[0], c[1], got, c[2:])
			}
		}
	})
}

func TestElementaryKernelsMatchTheirTwins(t *testing.T) {
	check(t, widths(20, 0), func(tr *trial, s shape) {
		tr.whole = false // nothing here is exact
		x, y := tr.input(s.p), make([]float64, s.p)
		for _, f := range [][2]func(dst, x []float64){{Exp, expGo}, {Log, logGo}, {Sqrt, sqrtGo}} {
			got, want := tr.vector(s.p)
			f[0](got, x)
			f[1](want, x)
		}
		value, wantValue := tr.vector(s.p)
		slope, wantSlope := tr.vector(s.p)
		curvature, wantCurvature := tr.vector(s.p)
		Logistic(value, slope, curvature, x, y)
		logisticGo(wantValue, wantSlope, wantCurvature, x, y)
	})
}
