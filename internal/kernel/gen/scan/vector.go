package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	op     = operand.Op
	vector = reg.VecVirtual
)

// An isa writes expressions on vectors of 64-bit lanes. Each method puts its result in a new register.
type isa struct {
	name  string
	lanes int
}

func (s *isa) wide() bool { return s.lanes == 8 }

func (s *isa) vector() vector {
	if s.wide() {
		return asm.ZMM()
	}
	return asm.YMM()
}

var constants = map[string]operand.Mem{}

// constant returns 64 bytes of memory that repeat the given words.
func constant(words ...uint64) operand.Mem {
	key := fmt.Sprint(words)
	if _, ok := constants[key]; !ok {
		constants[key] = asm.GLOBL(fmt.Sprintf("constant%d", len(constants)), attr.RODATA|attr.NOPTR)
		for i := range 8 {
			asm.DATA(8*i, operand.U64(words[i%len(words)]))
		}
	}
	return constants[key]
}

// eachByte returns a constant with c in every byte.
func eachByte(c byte) operand.Mem { return constant(uint64(c) * 0x0101010101010101) }

func (s *isa) load(from op) vector {
	v := s.vector()
	asm.VMOVUPD(from, v)
	return v
}

// do returns a∘b for an instruction ∘. Only b may be memory or an immediate.
func (s *isa) do(instruction func(...op), a vector, b op) vector {
	v := s.vector()
	instruction(b, a, v)
	return v
}

func (s *isa) and(a vector, b op) vector    { return s.do(asm.VANDPD, a, b) }
func (s *isa) or(a vector, b op) vector     { return s.do(asm.VORPD, a, b) }
func (s *isa) xor(a vector, b op) vector    { return s.do(asm.VXORPD, a, b) }
func (s *isa) unless(a vector, b op) vector { return s.do(asm.VANDNPD, a, b) } // b &^ a
func (s *isa) add(a vector, b op) vector    { return s.do(asm.VPADDQ, a, b) }
func (s *isa) sub(a vector, b op) vector    { return s.do(asm.VPSUBQ, a, b) }
func (s *isa) left(a vector, n int) vector  { return s.do(asm.VPSLLQ, a, operand.U8(n)) }
func (s *isa) right(a vector, n int) vector { return s.do(asm.VPSRLQ, a, operand.U8(n)) }

// rightBy and leftBy give 0 for a count that is negative or over 63.
func (s *isa) rightBy(a, n vector) vector { return s.do(asm.VPSRLVQ, a, n) }
func (s *isa) leftBy(a, n vector) vector  { return s.do(asm.VPSLLVQ, a, n) }

// excess is max(a-b, 0) for small numbers, and is not 0 for a large a.
func (s *isa) excess(a vector, b op) vector { return s.do(asm.VPSUBUSW, a, b) }

// compare returns all ones where a comparison holds. AVX-512 takes it through a mask register.
func (s *isa) compare(instruction func(...op), spread func(k, v op), a vector, b op) vector {
	if !s.wide() {
		return s.do(instruction, a, b)
	}
	k, v := asm.K(), s.vector()
	instruction(b, a, k)
	spread(k, v)
	return v
}

func (s *isa) equal(a vector, b op) vector      { return s.compare(asm.VPCMPEQQ, asm.VPMOVM2Q, a, b) }
func (s *isa) equalBytes(a vector, b op) vector { return s.compare(asm.VPCMPEQB, asm.VPMOVM2B, a, b) }

// negative spreads each lane's top bit over the lane.
func (s *isa) negative(a vector) vector {
	if s.wide() {
		return s.do(asm.VPSRAQ, a, operand.U8(63))
	}
	return s.do(asm.VPCMPGTQ, s.load(constant(0)), a)
}

// choose takes the bytes of a where those of mask are all ones, and of b where they are zero. It overwrites a.
func (s *isa) choose(mask, a, b vector) vector {
	if s.wide() {
		asm.VPTERNLOGQ(operand.U8(0xe2), b, mask, a)
	} else {
		asm.VPBLENDVB(mask, a, b, a)
	}
	return a
}

// fused returns a×b+c, or with VFMSUB213PD a×b-c, rounded once.
func (s *isa) fused(instruction func(...op), a, b, c vector) vector {
	v := s.load(a)
	instruction(c, b, v)
	return v
}

// loadPairs loads 16 bytes for each lane, and returns their first and their second words.
func (s *isa) loadPairs(address func(lane int) operand.Mem) (first, second vector) {
	halves := [2]vector{s.vector(), s.vector()}
	for lane := range s.lanes {
		switch at, v := address(lane), halves[lane%2]; {
		case lane < 2 && s.wide():
			asm.VBROADCASTI32X4(at, v)
		case lane < 2:
			asm.VBROADCASTI128(at, v)
		case s.wide():
			asm.VINSERTI32X4(operand.U8(lane/2), at, v, v)
		default:
			asm.VINSERTI128(operand.U8(1), at, v, v)
		}
	}
	return s.do(asm.VPUNPCKLQDQ, halves[0], halves[1]), s.do(asm.VPUNPCKHQDQ, halves[0], halves[1])
}

// broadcastByte spreads a byte parameter over a vector.
func (s *isa) broadcastByte(name string) vector {
	b, v := asm.GP32(), s.vector()
	asm.Load(asm.Param(name), b)
	if s.wide() {
		asm.VPBROADCASTB(b, v)
	} else {
		asm.VMOVD(b, v.AsX())
		asm.VPBROADCASTB(v.AsX(), v)
	}
	return v
}

func parameter(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// repeat writes a function's loop, which runs count times and at least once.
func repeat(count reg.Register, body func()) {
	asm.Label("loop")
	body()
	asm.DECQ(count)
	asm.JNZ(operand.LabelRef("loop"))
}
