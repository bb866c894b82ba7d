package main

import (
	"math"
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An isa emits vector instructions of one width. All that differs between AVX2 and
// AVX-512, but for tile sizes, is in this file.
type isa struct {
	name  string
	lanes int
}

type (
	vec = reg.VecVirtual

	// A mask picks the leading lanes, and nil picks all. On AVX2 it stays in memory,
	// because the tiles need all sixteen registers.
	mask op
)

func (s isa) wide() bool { return s.lanes == 8 }
func (s isa) bytes() int { return s.lanes * floatBytes }

// pick returns the tile size that suits the number of registers: 32 or 16.
func (s isa) pick(avx512, avx2 int) int {
	if s.wide() {
		return avx512
	}
	return avx2
}

func (s isa) vec() vec {
	if s.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

func (s isa) zero() vec {
	v := s.vec()
	asm.VXORPD(v, v, v)
	return v
}

func (s isa) zeros(n int) []vec {
	vs := make([]vec, n)
	for i := range vs {
		vs[i] = s.zero()
	}
	return vs
}

// firstLanes returns the mask of the first n lanes, for n from 0 to s.lanes.
func (s isa) firstLanes(n gp) mask {
	if s.wide() {
		bits, k := integer(-1), asm.K()
		asm.BZHIQ(n, bits, bits)
		asm.KMOVW(bits.As32(), k)
		return k
	}
	back := copyOf(n)
	asm.NEGQ(back)
	return mem{Base: addressOf(element(addressOf(constantPool.Offset(s.bytes())), back))}
}

// load reads the lanes of m, and zeroes the others without touching their memory.
func (s isa) load(from mem, m mask) vec {
	v := s.vec()
	switch {
	case m == nil:
		asm.VMOVUPD(from, v)
	case s.wide():
		asm.VMOVUPD_Z(from, m, v)
	default:
		asm.VMOVUPD(m, v)
		asm.VMASKMOVPD(from, v, v)
	}
	return v
}

// source is load for a value used once, which an instruction can read from memory itself.
func (s isa) source(from mem, m mask) op {
	if m == nil {
		return from
	}
	return s.load(from, m)
}

func (s isa) store(v vec, to mem, m mask) {
	switch {
	case m == nil:
		asm.VMOVUPD(v, to)
	case s.wide():
		asm.VMOVUPD(v, m, to)
	default:
		asm.VMASKMOVPD(v, s.load(m.(mem), nil), to)
	}
}

// keep zeroes the lanes outside m.
func (s isa) keep(v vec, m mask) vec {
	if !s.wide() {
		return s.apply(asm.VANDPD, v, m)
	}
	asm.VMOVAPD_Z(v, m, v)
	return v
}

// addTo adds v to memory. It overwrites v.
func (s isa) addTo(to mem, v vec, m mask) {
	asm.VADDPD(s.source(to, m), v, v)
	s.store(v, to, m)
}

func (s isa) broadcast(from mem) vec {
	v := s.vec()
	asm.VBROADCASTSD(from, v)
	return v
}

func (s isa) bits(b uint64) vec      { return s.broadcast(constantAddress(b)) }
func (s isa) constant(c float64) vec { return s.bits(math.Float64bits(c)) }

// apply returns a∘b in a new register.
func (s isa) apply(instruction func(...op), a vec, b op) vec {
	v := s.vec()
	instruction(b, a, v)
	return v
}

func (s isa) add(a vec, b op) vec { return s.apply(asm.VADDPD, a, b) }
func (s isa) sub(a vec, b op) vec { return s.apply(asm.VSUBPD, a, b) }
func (s isa) mul(a vec, b op) vec { return s.apply(asm.VMULPD, a, b) }
func (s isa) div(a vec, b op) vec { return s.apply(asm.VDIVPD, a, b) }

// max and min return b when either is NaN.
func (s isa) max(a vec, b op) vec { return s.apply(asm.VMAXPD, a, b) }
func (s isa) min(a vec, b op) vec { return s.apply(asm.VMINPD, a, b) }

func (s isa) sqrt(a vec) vec {
	v := s.vec()
	asm.VSQRTPD(a, v)
	return v
}

// addMul does sum += a·b with one rounding, and returns sum.
func addMul(sum, a vec, b op) vec {
	asm.VFMADD231PD(b, a, sum)
	return sum
}

// subMul does sum -= a·b with one rounding, and returns sum.
func subMul(sum, a vec, b op) vec {
	asm.VFNMADD231PD(b, a, sum)
	return sum
}

// The predicates of VCMPPD that are false for NaN.
const (
	equal = 0x00
	less  = 0x11
)

// compare returns a condition for choose.
func (s isa) compare(a vec, predicate uint8, b vec) op {
	var condition op = s.vec()
	if s.wide() {
		condition = asm.K()
	}
	asm.VCMPPD(operand.U8(predicate), b, a, condition)
	return condition
}

func (s isa) choose(condition op, yes, no vec) vec {
	v := s.vec()
	if s.wide() {
		asm.VBLENDMPD(yes, no, condition, v)
	} else {
		asm.VBLENDVPD(condition, yes, no, v)
	}
	return v
}

// timesPowerOfTwo returns v·2ⁿ for whole n within ±2,000, rounding once.
func (s isa) timesPowerOfTwo(v, n vec) vec {
	if s.wide() {
		return s.apply(asm.VSCALEFPD, v, n)
	}
	// Two factors, so that neither leaves the range of normal numbers.
	const bias = roundingShift + 1023
	first := addMul(s.constant(bias), n, s.constant(0.5))
	second := s.add(s.sub(n, s.sub(first, s.constant(bias))), s.constant(bias))
	return s.mul(s.mul(v, s.apply(asm.VPSLLQ, first, imm(52))), s.apply(asm.VPSLLQ, second, imm(52)))
}

// foldToFour adds a vector's halves, if it has eight lanes.
func (s isa) foldToFour(v vec) op {
	if s.wide() {
		upper := asm.YMM()
		asm.VEXTRACTF64X4(imm(1), v, upper)
		asm.VADDPD(upper, v.AsY(), v.AsY())
	}
	return v.AsY()
}

// sumLanes adds all lanes of all vs, whose number is a power of two. It overwrites them.
func (s isa) sumLanes(vs ...vec) reg.Register {
	for half := len(vs) / 2; half > 0; half /= 2 {
		for i := range half {
			asm.VADDPD(vs[i+half], vs[i], vs[i])
		}
	}
	sum, other := vs[0].AsX(), asm.XMM()
	if four := s.foldToFour(vs[0]); s.wide() {
		asm.VEXTRACTF64X2(imm(1), four, other)
	} else {
		asm.VEXTRACTF128(imm(1), four, other)
	}
	asm.VADDPD(other, sum, sum)
	asm.VUNPCKHPD(sum, sum, other)
	asm.VADDSD(other, sum, sum)
	return sum
}

// sumEach returns four lanes that hold the sums of a, b, c and d.
func (s isa) sumEach(a, b, c, d vec) vec {
	pairs := func(a, b vec) op {
		return s.foldToFour(s.add(s.apply(asm.VUNPCKLPD, a, b), s.apply(asm.VUNPCKHPD, a, b)))
	}
	ab, cd := pairs(a, b), pairs(c, d)
	low, high := asm.YMM(), asm.YMM()
	if s.wide() {
		asm.VSHUFF64X2(imm(0), cd, ab, low)
		asm.VSHUFF64X2(imm(3), cd, ab, high)
	} else {
		asm.VPERM2F128(imm(0x20), cd, ab, low)
		asm.VPERM2F128(imm(0x31), cd, ab, high)
	}
	asm.VADDPD(high, low, low)
	return low
}

var (
	constantPool = operand.NewDataAddr(operand.NewStaticSymbol("constants"), 0)

	// The pool opens with the words from which AVX2 cuts its masks.
	constants = []uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64, 0, 0, 0, 0}
)

func constantAddress(bits uint64) mem {
	if !slices.Contains(constants, bits) {
		constants = append(constants, bits)
	}
	return constantPool.Offset(slices.Index(constants, bits) * floatBytes)
}

func emitConstants() {
	asm.GLOBL(constantPool.Symbol.Name, asm.RODATA|asm.NOPTR)
	for i, bits := range constants {
		asm.DATA(i*floatBytes, operand.U64(bits))
	}
}
