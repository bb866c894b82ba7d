package main

import asm "github.com/mmcloughlin/avo/build"

// vectorUnroll is enough to match the two loads a cycle that bound these loops.
const vectorUnroll = 4

func (s isa) returnSum(sums []vec) {
	result, err := asm.ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	asm.VMOVSD(s.sumLanes(sums...), result.Addr)
}

func (s isa) total() {
	x, sums := base("x"), s.zeros(vectorUnroll)
	s.along(s.extentOf("x.len"), vectorUnroll, func(c cursor) { asm.VADDPD(c.source(x), sums[c.slot], sums[c.slot]) })
	s.returnSum(sums)
}

func (s isa) dot() {
	a, b, sums := base("a"), base("b"), s.zeros(vectorUnroll)
	s.along(s.extentOf("a.len"), vectorUnroll, func(c cursor) { addMul(sums[c.slot], c.load(a), c.source(b)) })
	s.returnSum(sums)
}

func (s isa) multiply() {
	dst, a, b := base("dst"), base("a"), base("b")
	s.along(s.extentOf("a.len"), vectorUnroll, func(c cursor) { c.store(s.mul(c.load(a), c.source(b)), dst) })
}

func (s isa) axpy() { s.axpyThen(func(cursor, vec) {}) }

func (s isa) axpyDot() {
	z, sums := base("z"), s.zeros(vectorUnroll)
	s.axpyThen(func(c cursor, y vec) {
		if c.mask != nil {
			// An infinite a has made NaN of the lanes past the end.
			y = s.keep(y, c.mask)
		}
		addMul(sums[c.slot], y, c.source(z))
	})
	s.returnSum(sums)
}

// axpyThen does y += a·x, and hands each new vector of y to use.
func (s isa) axpyThen(use func(cursor, vec)) {
	y, a, x := base("y"), s.broadcast(arg("a")), base("x")
	s.along(s.extentOf("x.len"), vectorUnroll, func(c cursor) {
		v := addMul(c.load(y), a, c.source(x))
		c.store(v, y)
		use(c, v)
	})
}
