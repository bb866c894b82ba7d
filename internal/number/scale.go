package number

import "math"

const (
	// maxExact is the largest power of ten that float64 holds exactly.
	maxExact = 22
	// maxPower bounds the table of powers, so that no product or rounding error overflows or underflows.
	maxPower = 200
	// doubt bounds the relative error of a product with the table: 200 steps of under 2^-103 each, with room to spare.
	doubt = 0x1p-90
)

// powers holds 10^(i-maxPower) as the sum of two floats.
var powers = func() (p [2*maxPower + 1][2]float64) {
	normal := func(high, low float64) [2]float64 {
		sum := high + low
		return [2]float64{sum, low - (sum - high)}
	}
	p[maxPower][0] = 1
	for i := range maxPower {
		up, down := p[maxPower+i], p[maxPower-i]
		product, quotient := float64(up[0]*10), down[0]/10
		p[maxPower+i+1] = normal(product, math.FMA(up[1], 10, math.FMA(up[0], 10, -product)))
		p[maxPower-i-1] = normal(quotient, (math.FMA(quotient, -10, down[0])+down[1])/10)
	}
	return p
}()

// scale returns mantissa × 10^exponent, correctly rounded, or false in the rare case that it cannot be sure.
func scale(mantissa uint64, exponent int) (float64, bool) {
	if mantissa < 1<<53 && -maxExact <= exponent && exponent <= 0 {
		return float64(int64(mantissa)) / powers[maxPower-exponent][0], true
	}
	if exponent < -maxPower || exponent > maxPower {
		return 0, false
	}
	// Multiply in double-double. If both ends of the error interval round alike, so does the true value.
	upper, lower := float64(uint32(mantissa>>32))*0x1p32, float64(uint32(mantissa))
	high := upper + lower
	low := lower - (high - upper)
	power := &powers[maxPower+exponent]
	product := float64(high * power[0])
	rest := math.FMA(high, power[0], -product) + (high*power[1] + low*power[0])
	margin := product * doubt
	x := product + (rest + margin)
	return x, x == product+(rest-margin)
}
