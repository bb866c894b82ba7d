package main

import (
	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// masksSize is the size of separator.masks, which holds the separators, the line ends and the quotes.
const masksSize = 3 * 8

func zeroed() reg.GPVirtual {
	r := asm.GP64()
	asm.XORQ(r, r)
	return r
}

// classify marks the special bytes in each 64, and fills a separator.totals.
func (s *isa) classify() {
	asm.TEXT("classify"+s.name, attr.NOSPLIT, "func(text *byte, blocks int, delimiter byte, out, sums *uint64)")
	text, out, delimiter := parameter("text"), parameter("out"), s.broadcastByte("delimiter")
	lf, cr, quote, high := s.load(eachByte('\n')), s.load(eachByte('\r')), s.load(eachByte('"')), s.load(constant(0))
	sums := []reg.GPVirtual{zeroed(), zeroed(), zeroed(), zeroed()}
	repeat(parameter("blocks"), func() {
		var block []vector
		for at := 0; at < 64; at += 8 * s.lanes {
			block = append(block, s.load(operand.Mem{Base: text, Disp: at}))
			asm.VORPD(block[len(block)-1], high, high)
		}
		separators, lineEnds, quotes := s.matches(block, delimiter), s.matches(block, lf, cr), s.matches(block, quote)
		asm.ORQ(lineEnds, separators)
		for i, mask := range []reg.GPVirtual{separators, lineEnds, quotes} {
			asm.MOVQ(mask, operand.Mem{Base: out, Disp: 8 * i})
			asm.POPCNTQ(mask, mask)
			asm.ADDQ(mask, sums[i])
		}
		asm.ADDQ(operand.U8(64), text)
		asm.ADDQ(operand.U8(masksSize), out)
	})
	if s.wide() {
		k := asm.K()
		asm.VPMOVB2M(high, k)
		asm.KMOVQ(k, sums[3])
	} else {
		asm.VPMOVMSKB(high, sums[3].As32())
	}
	to := parameter("sums")
	for i, sum := range sums {
		asm.MOVQ(sum, operand.Mem{Base: to, Disp: 8 * i})
	}
	asm.VZEROUPPER()
	asm.RET()
}

// matches returns a bit for each byte of block that equals one of wanted.
func (s *isa) matches(block []vector, wanted ...vector) reg.GPVirtual {
	masks := make([]reg.GPVirtual, len(block))
	for i, part := range block {
		masks[i] = asm.GP64()
		if s.wide() {
			found := asm.K()
			asm.VPCMPEQB(wanted[0], part, found)
			for _, w := range wanted[1:] {
				k := asm.K()
				asm.VPCMPEQB(w, part, k)
				asm.KORQ(k, found, found)
			}
			asm.KMOVQ(found, masks[i])
			continue
		}
		found := s.equalBytes(part, wanted[0])
		for _, w := range wanted[1:] {
			found = s.or(found, s.equalBytes(part, w))
		}
		asm.VPMOVMSKB(found, masks[i].As32())
	}
	if len(masks) == 2 {
		asm.SHLQ(operand.U8(32), masks[1])
		asm.ORQ(masks[1], masks[0])
	}
	return masks[0]
}

// list turns masks into positions. It writes a batch at a time, needed or not, so that its branch is predictable.
func (s *isa) list() {
	asm.TEXT("list"+s.name, attr.NOSPLIT, "func(in *uint64, blocks int, base int32, out *int32)")
	in, out, base := parameter("in"), parameter("out"), asm.Load(asm.Param("base"), asm.GP32())
	start := listByBits(base)
	if s.wide() {
		start = s.listByCompress(base)
	}
	repeat(parameter("blocks"), func() {
		mask, count, to := asm.GP64(), asm.GP64(), asm.GP64()
		asm.MOVQ(operand.Mem{Base: in}, mask)
		asm.POPCNTQ(mask, count)
		asm.MOVQ(out, to)
		asm.LEAQ(operand.Mem{Base: out, Index: count, Scale: 4}, out)
		batch := start(mask)
		asm.Label("batch")
		asm.ADDQ(operand.U8(4*batch(operand.Mem{Base: to})), to)
		asm.CMPQ(to, out)
		asm.JB(operand.LabelRef("batch"))
		asm.ADDQ(operand.U8(masksSize), in)
		asm.ADDL(operand.U8(64), base)
	})
	asm.VZEROUPPER()
	asm.RET()
}

// A lister starts on a mask. What it returns writes the next batch of positions and counts them.
type lister func(mask reg.Register) (batch func(to operand.Mem) int)

func listByBits(base reg.Register) lister {
	return func(mask reg.Register) func(operand.Mem) int {
		return func(to operand.Mem) int {
			const size = 8
			for i := range size {
				at := asm.GP64()
				asm.TZCNTQ(mask, at)
				asm.BLSRQ(mask, mask)
				asm.ADDL(base, at.As32())
				asm.MOVL(at.As32(), to.Offset(4*i))
			}
			return size
		}
	}
}

// listByCompress needs VBMI2.
func (s *isa) listByCompress(base reg.Register) lister {
	var counting [8]uint64
	for i := range counting {
		counting[i] = 0x0706050403020100 + 0x0808080808080808*uint64(i)
	}
	places := s.load(constant(counting[:]...))
	return func(mask reg.Register) func(operand.Mem) int {
		// Merging into a fresh copy avoids a false dependency that the zeroing form has on some processors.
		k, packed, bases := asm.K(), s.load(places), s.vector()
		asm.KMOVQ(mask, k)
		asm.VPCOMPRESSB(places, k, packed)
		asm.VPBROADCASTD(base, bases)
		return func(to operand.Mem) int {
			positions := s.vector()
			asm.VPMOVZXBD(packed.AsX(), positions)
			asm.VMOVUPD(s.do(asm.VPADDD, positions, bases), to)
			asm.VALIGNQ(operand.U8(2), packed, packed, packed)
			return 16
		}
	}
}
