package kernel

import "math"

// Exp sets dst[i] = exp(x[i]) to within 2 ulp. dst may be x.
func Exp(dst, x []float64) { exp(dst[:len(x)], x) }

func expGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = expOne(v)
	}
}

// expOne returns 2ⁿ·exp(r), with |r| ≤ ln(2)/2 and Taylor's series to r¹³. On amd64,
// math.Exp overflows from 709.44 on, though the range of a float64 reaches to 709.78.
func expOne(x float64) float64 {
	const (
		roundingShift = 3 << 51
		ln2High       = 0x1.62e42feep-1 // short enough that its product with n is exact
	)
	if x < -746 {
		return 0
	}
	if x > 710 {
		return math.Inf(1)
	}
	n := float64(x*math.Log2E+roundingShift) - roundingShift
	r := x - n*ln2High - n*(math.Ln2-ln2High)
	q := r * r
	even := 1.0/2 + q*(1.0/24+q*(1.0/720+q*(1.0/40320+q*(1.0/3628800+q*(1.0/479001600)))))
	odd := 1.0/6 + q*(1.0/120+q*(1.0/5040+q*(1.0/362880+q*(1.0/39916800+q*(1.0/6227020800)))))
	half := int(n) >> 1 // two factors, so that each is a normal number
	return (1 + (r + q*(even+r*odd))) * powerOfTwo(half) * powerOfTwo(int(n)-half)
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// Log sets dst[i] = log(x[i]) to within 2 ulp. dst may be x.
func Log(dst, x []float64) { log(dst[:len(x)], x) }

func logGo(dst, x []float64) {
	for i, v := range x {
		if v < 0x1p-1022 {
			dst[i] = math.Log(v*0x1p54) - 54*math.Ln2 // on amd64, math.Log misreads subnormal numbers
		} else {
			dst[i] = math.Log(v)
		}
	}
}

// Sqrt sets dst[i] = √x[i]. dst may be x.
func Sqrt(dst, x []float64) { sqrt(dst[:len(x)], x) }

func sqrtGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Logistic gives the log loss, p−y and p(1−p) for each score, where p = 1/(1+exp(−score))
// and y is 0 or 1. Each keeps its relative accuracy in both tails. An output may be score or y.
func Logistic(value, slope, curvature, score, y []float64) {
	n := len(score)
	logistic(value[:n], slope[:n], curvature[:n], score, y[:n])
}

func logisticGo(value, slope, curvature, score, y []float64) {
	for i, s := range score {
		sign := 1 - 2*y[i]
		odds := expOne(-math.Abs(s))
		likely := 1 / (1 + odds)
		unlikely := odds * likely
		wrong := likely
		if sign*s < 0 {
			wrong = unlikely
		}
		value[i], slope[i], curvature[i] = max(sign*s, 0)+math.Log1p(odds), sign*wrong, likely*unlikely
	}
}
