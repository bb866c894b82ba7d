package kernel

// Sum returns Σ x[i].
func Sum(x []float64) float64 { return total(x) }

func totalGo(x []float64) float64 {
	var even, odd float64
	for i := 1; i < len(x); i += 2 {
		even += x[i-1]
		odd += x[i]
	}
	if len(x)%2 == 1 {
		even += x[len(x)-1]
	}
	return even + odd
}

// Dot returns Σ a[i]·b[i] over the length of a.
func Dot(a, b []float64) float64 { return dot(a, b[:len(a)]) }

func dotGo(a, b []float64) (even float64) {
	b = b[:len(a)]
	odd, i := 0.0, 1
	for ; i < len(a); i += 2 {
		even += a[i-1] * b[i-1]
		odd += a[i] * b[i]
	}
	if i == len(a) {
		even += a[i-1] * b[i-1]
	}
	return even + odd
}

// Fill sets every x[i] to value.
func Fill(x []float64, value float64) {
	for ; len(x) >= 8; x = x[8:] {
		x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = value, value, value, value, value, value, value, value
	}
	for i := range x {
		x[i] = value
	}
}

// Mul sets dst[i] = a[i]·b[i] over the length of a. dst may be a or b.
func Mul(dst, a, b []float64) { multiply(dst[:len(a)], a, b[:len(a)]) }

func multiplyGo(dst, a, b []float64) {
	dst, b = dst[:len(a)], b[:len(a)]
	for i, v := range a {
		dst[i] = v * b[i]
	}
}

// Axpy does y += a·x over the length of x.
func Axpy(y []float64, a float64, x []float64) { axpy(y[:len(x)], a, x) }

func axpyGo(y []float64, a float64, x []float64) {
	y = y[:len(x)]
	for i, v := range x {
		y[i] += a * v
	}
}

// AxpyDot does y += a·x over the length of x, and returns the new y·z. z may be y.
func AxpyDot(y []float64, a float64, x, z []float64) float64 {
	return axpyDot(y[:len(x)], a, x, z[:len(x)])
}

func axpyDotGo(y []float64, a float64, x, z []float64) (sum float64) {
	y, z = y[:len(x)], z[:len(x)]
	for i, v := range x {
		y[i] += a * v
		sum += y[i] * z[i]
	}
	return sum
}
