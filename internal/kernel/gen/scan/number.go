package main

import (
	"math"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These repeat constants of package number, whose tests would fail on any difference that mattered.
const (
	maxPower = 200
	doubt    = 0x1p-90
)

// cells holds one cell in each lane, while it is taken apart.
type cells struct {
	*isa
	text, before, end reg.Register
	point             op
	// first is the place in the group of the cell in lane 0.
	first int

	// words holds the text backwards and xored with '0': the lowest byte of words[0] is the value of the last digit.
	words []vector
	// bits is 8 times the length of what is left of the text.
	bits vector
	// sign is the result's sign bit, and empty is all ones for an empty cell.
	sign, empty vector
	// bad is not zero where the kernel cannot vouch for its result.
	bad vector
}

// numberKernel writes the loop over groups of 8 cells. See the type converter in package number.
func (s *isa) numberKernel(name string, convert func(*cells) vector) {
	asm.TEXT(name+s.name, attr.NOSPLIT, "func(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)")
	text, before, end, out, missed := parameter("text"), parameter("before"), parameter("end"), parameter("out"), parameter("missed")
	point := s.xor(s.broadcastByte("point"), eachByte('0'))
	repeat(parameter("groups"), func() {
		flags := asm.GP32()
		for first := 0; first < 8; first += s.lanes {
			c := &cells{isa: s, text: text, before: before, end: end, point: point, first: first}
			x := s.or(convert(c), c.sign)
			asm.VMOVUPD(s.or(x, s.and(c.empty, constant(math.Float64bits(math.NaN())))), operand.Mem{Base: out, Disp: 8 * first})
			c.flag(flags, s.unless(c.empty, c.bad))
		}
		asm.MOVB(flags.As8(), operand.Mem{Base: missed})
		asm.ADDQ(operand.U8(32), before)
		asm.ADDQ(operand.U8(32), end)
		asm.ADDQ(operand.U8(64), out)
		asm.INCQ(missed)
	})
	asm.VZEROUPPER()
	asm.RET()
}

// flag sets the bits of flags for the lanes of bad that are not zero.
func (c *cells) flag(flags reg.GPVirtual, bad vector) {
	if c.wide() {
		k := asm.K()
		asm.VPTESTMQ(bad, bad, k)
		asm.KMOVB(k, flags)
		return
	}
	if c.first == 0 {
		asm.VMOVMSKPD(c.equal(bad, constant(0)), flags)
		return
	}
	upper := asm.GP32()
	asm.VMOVMSKPD(c.equal(bad, constant(0)), upper)
	asm.SHLL(operand.U8(4), upper)
	asm.ORL(upper, flags)
	asm.NOTL(flags)
}

// short converts up to 16 bytes with no exponent. The digits and the power of ten are exact, so one division rounds.
func (s *isa) short(c *cells) vector {
	c.read(2)
	places := c.dropPoint()
	low := s.do(asm.VPERMD, places, constant(10<<32+1, 1e3<<32+1e2, 1e5<<32+1e4, 1e7<<32+1e6))
	high := s.do(asm.VPERMD, s.right(places, 3), constant(1e8<<32+1))
	return s.do(asm.VDIVPD, c.sixteenDigits(0), s.toFloat(s.do(asm.VPMULUDQ, low, high)))
}

// long converts up to 24 bytes and an exponent, in double-double as number.scale does.
func (s *isa) long(c *cells) vector {
	c.read(4)
	exponent := c.dropExponent()
	c.words = c.words[:3]
	c.reject(s.excess(c.bits, constant(3*64)))
	powerHigh, powerLow := c.power(s.sub(exponent, c.dropPoint()))

	upper, lower, base := c.sixteenDigits(1), s.toFloat(c.eightDigits(c.words[0])), s.load(constant(math.Float64bits(1e8)))
	high := s.fused(asm.VFMADD213PD, upper, base, lower)
	low := s.do(asm.VADDPD, s.fused(asm.VFMSUB213PD, upper, base, high), lower)
	product := s.do(asm.VMULPD, high, powerHigh)
	rest := s.fused(asm.VFMSUB213PD, high, powerHigh, product)
	asm.VFMADD231PD(high, powerLow, rest)
	asm.VFMADD231PD(low, powerHigh, rest)
	margin := s.do(asm.VMULPD, product, constant(math.Float64bits(doubt)))
	x := s.do(asm.VADDPD, product, s.do(asm.VADDPD, rest, margin))
	c.reject(s.xor(x, s.do(asm.VADDPD, product, s.do(asm.VSUBPD, rest, margin))))
	return x
}

func (c *cells) reject(where vector) { c.bad = c.or(c.bad, where) }

// read loads the n words that end each cell, and clears the sign and all before it.
func (c *cells) read(n int) {
	end, before := c.vector(), c.vector()
	asm.VPMOVZXDQ(operand.Mem{Base: c.end, Disp: 4 * c.first}, end)
	asm.VPMOVZXDQ(operand.Mem{Base: c.before, Disp: 4 * c.first}, before)
	c.bits = c.sub(c.left(c.sub(end, before), 3), constant(8))
	c.empty, c.bad = c.equal(c.bits, constant(0)), c.excess(c.bits, constant(uint64(64*n)))
	for len(c.words) < n {
		earlier, later := c.loadPairs(func(lane int) operand.Mem {
			end := asm.GP64()
			asm.MOVLQSX(operand.Mem{Base: c.end, Disp: 4 * (c.first + lane)}, end)
			return operand.Mem{Base: c.text, Index: end, Scale: 1, Disp: -16 - 8*len(c.words)}
		})
		for _, word := range []vector{later, earlier} {
			c.words = append(c.words, c.xor(c.do(asm.VPSHUFB, word, constant(0x0001020304050607, 0x08090a0b0c0d0e0f)), eachByte('0')))
		}
	}
	minus := c.equal(c.leadByte(c.words, c.bits), constant('-'^'0'))
	c.sign, c.bits = c.left(minus, 63), c.add(c.bits, c.left(minus, 3))
	for i, word := range c.words {
		c.words[i] = c.keep(word, i, c.bits)
	}
}

// leadByte returns the highest byte of the lowest bits of words.
func (c *cells) leadByte(words []vector, bits vector) vector {
	lead := c.rightBy(words[0], c.sub(bits, constant(8)))
	for i := 1; i < len(words); i++ {
		lead = c.or(lead, c.rightBy(words[i], c.sub(bits, constant(uint64(64*i+8)))))
	}
	return c.and(lead, constant(0xff))
}

// keep clears what lies above the lowest bits of a run of words, in the ith of them.
func (c *cells) keep(word vector, i int, bits vector) vector {
	return c.and(word, c.rightBy(c.load(eachByte(0xff)), c.excess(c.load(constant(uint64(64*i+64))), bits)))
}

// fromFirst masks the lowest byte of word that matches, and all above it.
func (c *cells) fromFirst(word vector, match op) vector {
	found := c.equalBytes(word, match)
	return c.or(found, c.sub(c.load(constant(0)), found))
}

// countClear counts the zero bytes in n masks, given their sum byte by byte.
func (c *cells) countClear(sum vector, n int) vector {
	total := c.vector()
	asm.VPSADBW(constant(0), c.do(asm.VPADDB, sum, eachByte(byte(n))), total)
	return total
}

// dropPoint closes the gap that the decimal mark leaves, and returns the number of digits after it.
func (c *cells) dropPoint() vector {
	var sum, found vector
	for i, word := range c.words {
		whole, shifted := c.fromFirst(word, c.point), c.right(word, 8)
		if i == 0 {
			sum = whole
		} else {
			whole = c.or(whole, found)
			sum = c.do(asm.VPADDB, sum, whole)
		}
		if i+1 < len(c.words) {
			shifted = c.or(shifted, c.left(c.words[i+1], 56))
		}
		c.words[i], found = c.choose(whole, shifted, word), c.negative(whole)
	}
	c.reject(c.equal(c.bits, c.and(found, constant(8)))) // no digits
	return c.and(c.countClear(sum, len(c.words)), found)
}

// dropExponent shifts out an exponent within the last word, and returns its value.
func (c *cells) dropExponent() vector {
	last := c.words[0]
	mantissa := c.fromFirst(c.or(last, eachByte(0x20)), eachByte('E'^'0'))
	found := c.negative(mantissa)
	bits := c.and(c.left(c.countClear(mantissa, 1), 3), found)
	shift := c.add(bits, c.and(found, constant(8)))

	lead := c.leadByte(c.words[:1], bits)
	minus := c.equal(lead, constant('-'^'0'))
	bits = c.add(bits, c.left(c.or(minus, c.equal(lead, constant('+'^'0'))), 3))
	c.reject(c.and(found, c.equal(bits, constant(0))))
	value := c.sub(c.xor(c.eightDigits(c.keep(last, 0, bits)), minus), minus)

	c.bits = c.sub(c.bits, shift)
	rest := c.sub(c.load(constant(64)), shift)
	for i := range len(c.words) - 1 {
		c.words[i] = c.or(c.rightBy(c.words[i], shift), c.leftBy(c.words[i+1], rest))
	}
	return value
}

// eightDigits adds up the digits of a word, and rejects anything else in it.
func (c *cells) eightDigits(word vector) vector {
	c.reject(c.do(asm.VPSUBUSB, word, eachByte(9)))
	pairs := c.do(asm.VPMADDUBSW, word, constant(0x0a010a010a010a01))
	fours := c.do(asm.VPMADDWD, pairs, constant(100<<48|1<<32|100<<16|1))
	return c.do(asm.VPMADDWD, c.or(fours, c.right(fours, 16)), constant(10000<<16|1))
}

// sixteenDigits returns the value of two words from the ith on, as an exact float.
func (c *cells) sixteenDigits(i int) vector {
	n := c.add(c.eightDigits(c.words[i]), c.do(asm.VPMULUDQ, c.eightDigits(c.words[i+1]), constant(1e8)))
	c.reject(c.right(n, 52))
	return c.toFloat(n)
}

// toFloat converts whole numbers below 2^52.
func (s *isa) toFloat(n vector) vector {
	magic := constant(math.Float64bits(0x1p52))
	return s.do(asm.VSUBPD, s.or(n, magic), magic)
}

// power looks up 10^exponent in number.powers. Plain loads are faster than a gather on most processors.
func (c *cells) power(exponent vector) (high, low vector) {
	index := c.add(exponent, constant(maxPower))
	outside := c.negative(c.or(index, c.sub(c.load(constant(2*maxPower)), index)))
	c.reject(outside)
	offsets, table := asm.AllocLocal(8*c.lanes), asm.GP64()
	asm.VMOVUPD(c.left(c.unless(outside, index), 4), offsets)
	asm.LEAQ(operand.NewDataAddr(operand.Symbol{Name: "·powers"}, 0), table)
	return c.loadPairs(func(lane int) operand.Mem {
		offset := asm.GP64()
		asm.MOVQ(offsets.Offset(8*lane), offset)
		return operand.Mem{Base: table, Index: offset, Scale: 1}
	})
}
