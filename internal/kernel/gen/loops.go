package main

import asm "github.com/mmcloughlin/avo/build"

// An extent is a number of floats, with the mask of those past the last whole vector.
type extent struct {
	n    gp
	tail mask
}

func (s isa) extentOf(path string) extent {
	n := copyOf(arg(path))
	rest := copyOf(n)
	asm.ANDQ(imm(s.lanes-1), rest)
	return extent{n, s.firstLanes(rest)}
}

// A cursor is one vector's position along slices of the same length.
type cursor struct {
	isa    isa
	index  gp
	offset int  // in bytes, past index
	slot   int  // which of the loop's independent sums it should feed
	mask   mask // nil for a whole vector
}

func (c cursor) at(base gp) mem       { return element(base, c.index).Offset(c.offset) }
func (c cursor) load(base gp) vec     { return c.isa.load(c.at(base), c.mask) }
func (c cursor) source(base gp) op    { return c.isa.source(c.at(base), c.mask) }
func (c cursor) store(v vec, base gp) { c.isa.store(v, c.at(base), c.mask) }

func (c cursor) prefetch(base gp) {
	if c.offset%lineBytes == 0 {
		asm.PREFETCHT0(c.at(base))
	}
}

// along runs body on each vector of an extent, unroll (a power of two) at a time.
// What is left takes no loop, and no step depends on alignment.
func (s isa) along(e extent, unroll int, body func(cursor)) {
	index, end := integer(0), copyOf(e.n)
	asm.ANDQ(imm(-unroll*s.lanes), end)
	run := func(vectors, firstSlot int) {
		for v := range vectors {
			body(cursor{s, index, v * s.bytes(), firstSlot + v, nil})
		}
		asm.ADDQ(imm(vectors*s.lanes), index)
	}
	ifAny := func(bits int, body func()) {
		asm.TESTB(imm(bits), e.n.As8())
		unless(asm.JEQ, body)
	}
	whileLess(index, end, func() { run(unroll, 0) })
	for vectors := unroll / 2; vectors > 0; vectors /= 2 {
		ifAny(vectors*s.lanes, func() { run(vectors, unroll-2*vectors) })
	}
	ifAny(s.lanes-1, func() { body(cursor{s, index, 0, unroll - 1, e.tail}) })
}

// A panel is a run of columns narrow enough to keep its sums in registers.
type panel struct {
	column  gp
	vectors int
	last    mask
}

func (p panel) mask(v int) mask {
	if v == p.vectors-1 {
		return p.last
	}
	return nil
}

// An ending says where a panel's last vector stops.
type ending int

const (
	masked ending = iota // at the last column
	padded               // in the row's padding
)

// panels cuts cols columns into panels of up to most vectors, and runs body on each.
func (s isa) panels(cols mem, most int, end ending, body func(panel)) {
	column := integer(0)
	whileLess(column, cols, func() {
		width := copyOf(cols)
		asm.SUBQ(column, width)
		when(width, imm(most*s.lanes), asm.JLE, func() {
			// Leave two vectors rather than one, whose sums would wait on each other.
			asm.CMPQ(width, imm((most+1)*s.lanes))
			asm.CMOVQLE(integer((most-1)*s.lanes), width)
			asm.CMOVQGT(integer(most*s.lanes), width)
		})
		var last mask
		if end == masked {
			lanes := addressOf(mem{Base: width, Disp: -1})
			asm.ANDQ(imm(s.lanes-1), lanes)
			asm.INCQ(lanes)
			last = s.firstLanes(lanes)
		}
		specialize(width, s.lanes, most, func(vectors int) {
			body(panel{column, vectors, last})
			asm.ADDQ(imm(vectors*s.lanes), column)
		})
	})
}

// A prefetcher asks for memory that a later call will need, from the argument ahead on,
// at step bytes for each vector that this call reads. step is at most half a vector.
type prefetcher struct {
	walker
	lines int
	hint  func(op)
}

// With a light kernel the data should come all the way to L1, since even L2 cannot keep up with it.
// A heavy one has time to spare, and better use for L1.
func (s isa) prefetcher(ahead gp, vectors int, light bool) prefetcher {
	hint := asm.PREFETCHT1
	if light {
		hint = asm.PREFETCHT0
	}
	stride := copyOf(arg("step"))
	asm.IMUL3Q(imm(vectors), stride, stride)
	return prefetcher{walker{ahead, stride}, (vectors*s.bytes()/2 + lineBytes - 1) / lineBytes, hint}
}

func (p prefetcher) fetch() {
	for line := range p.lines {
		p.hint(p.here().Offset(line * lineBytes))
	}
	p.next()
}
