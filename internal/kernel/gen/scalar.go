package main

import (
	"fmt"
	"math"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	gp  = reg.GPVirtual
	mem = operand.Mem
	op  = operand.Op
)

const (
	floatBytes = 8
	lineBytes  = 64
)

// arg addresses a word of the arguments: "step", "x.Rows", "x.Data.base" or "y.len".
func arg(path string) mem {
	parts := strings.Split(path, ".")
	c := asm.Param(parts[0])
	for _, part := range parts[1:] {
		switch part {
		case "base":
			c = c.Base()
		case "len":
			c = c.Len()
		case "cap":
			c = c.Cap()
		default:
			c = c.Field(part)
		}
	}
	word, err := c.Resolve()
	if err != nil {
		panic(fmt.Errorf("argument %s: %w", path, err))
	}
	return word.Addr
}

func imm(n int) op {
	if 0 <= n && n < 128 {
		return operand.U8(n)
	}
	return operand.I32(n)
}

func copyOf(src op) gp {
	r := asm.GP64()
	asm.MOVQ(src, r)
	return r
}

func integer(n int) gp { return copyOf(operand.I32(n)) }

func addressOf(m mem) gp {
	r := asm.GP64()
	asm.LEAQ(m, r)
	return r
}

func base(slice string) gp { return copyOf(arg(slice + ".base")) }

// element addresses float64 number index of base.
func element(base, index gp) mem { return mem{Base: base, Index: index, Scale: floatBytes} }

// int32At reads int32 number index of a slice.
func int32At(slice string, index gp) gp {
	r := base(slice)
	asm.MOVLQSX(mem{Base: r, Index: index, Scale: 4}, r)
	return r
}

// sliceAt reads the base of slice number index in a slice of slices.
func sliceAt(slices string, index gp) gp {
	words := addressOf(mem{Base: index, Index: index, Scale: 2})
	return copyOf(element(base(slices), words))
}

// A walker steps through memory a fixed number of bytes at a time.
type walker struct{ at, stride gp }

// rowsOf walks the rows of a Matrix argument.
func rowsOf(matrix string) walker { return walker{base(matrix + ".Data"), strideOf(matrix)} }

// strideOf returns a Matrix argument's stride in bytes.
func strideOf(matrix string) gp {
	stride := copyOf(arg(matrix + ".Stride"))
	asm.SHLQ(imm(3), stride)
	return stride
}

// valuesOrOnes walks a slice argument for which nil stands for ones.
func valuesOrOnes(slice string) walker {
	w := walker{base(slice), integer(floatBytes)}
	when(w.at, imm(0), asm.JNE, func() {
		asm.LEAQ(constantAddress(math.Float64bits(1)), w.at)
		asm.XORQ(w.stride, w.stride)
	})
	return w
}

func (w walker) from(column gp) walker {
	asm.LEAQ(element(w.at, column), w.at)
	return w
}

func (w walker) here() mem { return mem{Base: w.at} }
func (w walker) next()     { asm.ADDQ(w.stride, w.at) }

// rowAt returns the start of one row of a Matrix argument. It overwrites row.
func rowAt(matrix string, row gp) gp {
	asm.IMULQ(arg(matrix+".Stride"), row)
	return addressOf(element(base(matrix+".Data"), row))
}

// A rowGroup addresses several consecutive rows, with one register for every three.
type rowGroup struct {
	bases  []gp
	stride gp
}

func groupOf(w walker, rows int) rowGroup {
	g := rowGroup{[]gp{w.at}, w.stride}
	for k := 3; k < rows; k += 3 {
		next := addressOf(g.row(k - 1))
		asm.ADDQ(g.stride, next)
		g.bases = append(g.bases, next)
	}
	return g
}

func (g rowGroup) row(k int) mem {
	if k%3 == 0 {
		return mem{Base: g.bases[k/3]}
	}
	return mem{Base: g.bases[k/3], Index: g.stride, Scale: uint8(k % 3)}
}

func (g rowGroup) advance(bytes int) {
	for _, b := range g.bases {
		asm.ADDQ(imm(bytes), b)
	}
}

var labels int

func newLabel(name string) operand.LabelRef {
	labels++
	return operand.LabelRef(fmt.Sprintf("%s%d", name, labels))
}

func mark(label operand.LabelRef) { asm.Label(string(label)) }

// unless skips body if the flags make jump jump.
func unless(jump func(op), body func()) {
	skip := newLabel("skip")
	jump(skip)
	body()
	mark(skip)
}

// when compares a with b, and runs body except if skipIf jumps.
func when(a, b op, skipIf func(op), body func()) {
	asm.CMPQ(a, b)
	unless(skipIf, body)
}

// whileLess runs body, which must raise i, for as long as i < end.
func whileLess(i gp, end op, body func()) {
	when(i, end, asm.JGE, func() {
		top := newLabel("loop")
		mark(top)
		body()
		asm.CMPQ(i, end)
		asm.JLT(top)
	})
}

// countDown runs body and takes step from n, for as long as n has that much left.
func countDown(n gp, step int, body func()) {
	when(n, imm(step), asm.JLT, func() {
		top := newLabel("loop")
		mark(top)
		body()
		asm.SUBQ(imm(step), n)
		if step > 1 {
			asm.CMPQ(n, imm(step-1))
		}
		asm.JGT(top)
	})
}

// specialize emits body for each count from 1 to most, and runs the one for ⌈n/unit⌉.
func specialize(n op, unit, most int, body func(count int)) {
	done := newLabel("done")
	for count := most; count > 1; count-- {
		when(n, imm((count-1)*unit), asm.JLE, func() {
			body(count)
			asm.JMP(done)
		})
	}
	body(1)
	mark(done)
}
