package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
)

const (
	// Adding roundingShift rounds a number to a whole one, left in the low bits.
	roundingShift = 3 << 51

	// ln2High has 32 bits, so that its product with any exponent is exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High

	signBit      = 1 << 63
	mantissaBits = 1<<52 - 1
)

// elementwise makes the kernel dst[i] = f(x[i]).
func elementwise(f func(isa, vec) vec) func(isa) {
	return func(s isa) {
		dst, x := base("dst"), base("x")
		s.along(s.extentOf("x.len"), 1, func(c cursor) { c.store(f(s, c.load(x)), dst) })
	}
}

// polynomial returns Σ coefficients[i]·xⁱ. Taking the even and odd terms apart halves the latency.
func (s isa) polynomial(x, square vec, coefficients []float64) vec {
	var halves [2]vec
	for i := len(coefficients) - 1; i >= 0; i-- {
		term := s.constant(coefficients[i])
		if halves[i%2] != nil {
			addMul(term, halves[i%2], square)
		}
		halves[i%2] = term
	}
	return addMul(halves[0], halves[1], x)
}

func (s isa) exp(x vec) vec { return s.expBelowOverflow(s.min(s.constant(710), x)) }

// expBelowOverflow returns exp(x) for x ≤ 710, as 2ⁿ·exp(r) with |r| ≤ ln(2)/2.
// Taylor's series to r¹³ leaves an error under 2⁻⁵⁷.
func (s isa) expBelowOverflow(x vec) vec {
	x = s.max(s.constant(-746), x)
	n := s.sub(addMul(s.constant(roundingShift), x, s.constant(math.Log2E)), s.constant(roundingShift))
	r := subMul(subMul(x, n, s.constant(ln2High)), n, s.constant(ln2Low))

	var series []float64
	for k, factorial := 2.0, 2.0; k <= 13; k, factorial = k+1, factorial*(k+1) {
		series = append(series, 1/factorial)
	}
	square := s.mul(r, r)
	higher := s.polynomial(r, square, series)
	return s.timesPowerOfTwo(s.add(addMul(r, square, higher), s.constant(1)), n)
}

// logNearOne returns log(1+f) for 1+f between √½ and √2. With t = f/(2+f) it is
// 2·atanh(t), and 2t = f − tf keeps the division's rounding out of the leading term.
// The series to t²¹ leaves an error under 2⁻⁶⁰. It overwrites f.
func (s isa) logNearOne(f vec) vec {
	var series []float64
	for k := 3.0; k <= 21; k += 2 {
		series = append(series, 2/k)
	}
	t := s.div(f, s.add(f, s.constant(2)))
	square := s.mul(t, t)
	correction := s.polynomial(square, s.mul(square, square), series)
	asm.VFNMADD213PD(f, square, correction)
	return subMul(f, t, correction)
}

// log returns n·ln(2) + log(m), where x = 2ⁿ·m with m between √½ and √2.
func (s isa) log(x vec) vec {
	const boost = 54 // lifts subnormal numbers into the normal range
	tiny := s.compare(x, less, s.constant(0x1p-1022))
	normal := s.choose(tiny, s.mul(x, s.constant(1<<boost)), x)
	bias := s.choose(tiny, s.constant(1<<52+1023+boost), s.constant(1<<52+1023))

	lowest := math.Float64bits(math.Sqrt2 / 2)
	shifted := s.apply(asm.VPADDQ, normal, s.bits(math.Float64bits(1)-lowest))
	n := s.sub(s.apply(asm.VORPD, s.apply(asm.VPSRLQ, shifted, imm(52)), s.constant(1<<52)), bias)
	m := s.apply(asm.VPADDQ, s.apply(asm.VANDPD, shifted, s.bits(mantissaBits)), s.bits(lowest))
	result := s.logNearOne(s.sub(m, s.constant(1)))
	addMul(addMul(result, n, s.constant(ln2Low)), n, s.constant(ln2High))

	result = s.choose(s.compare(x, less, s.constant(math.Inf(1))), result, x)
	result = s.choose(s.compare(x, equal, s.zero()), s.constant(math.Inf(-1)), result)
	return s.choose(s.compare(x, less, s.zero()), s.constant(math.NaN()), result)
}

// logistic works from odds = exp(−|score|), so that nothing is ever subtracted from 1.
func (s isa) logistic() {
	value, slope, curvature := base("value"), base("slope"), base("curvature")
	scores, labels := base("score"), base("y")
	one, zero := s.constant(1), s.zero()
	s.along(s.extentOf("score.len"), 1, func(c cursor) {
		score := c.load(scores)
		sign := subMul(s.constant(1), s.constant(2), c.source(labels))
		against := s.mul(score, sign) // the log odds of the wrong class
		odds := s.expBelowOverflow(s.apply(asm.VORPD, score, s.bits(signBit)))

		likely := s.div(one, s.add(one, odds))
		unlikely := s.mul(odds, likely)
		c.store(s.mul(likely, unlikely), curvature)
		c.store(s.mul(s.choose(s.compare(against, less, zero), unlikely, likely), sign), slope)

		// Above √2, log(1+odds) is ln(2) + log(1 + (odds−1)/2).
		halve := s.compare(s.constant(math.Sqrt2-1), less, odds)
		f := s.choose(halve, addMul(s.constant(-0.5), odds, s.constant(0.5)), odds)
		whole := s.add(s.max(zero, against), s.choose(halve, s.constant(math.Ln2), zero))
		c.store(s.add(whole, s.logNearOne(f)), value)
	})
}
