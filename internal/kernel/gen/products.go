package main

import asm "github.com/mmcloughlin/avo/build"

// factors are the scalars that multiply one row of x, one for each row of the sums.
type factors struct {
	at   func(k int) mem
	next func()
}

// gramStrip does sums += leftᵀx, where left has at most one vector of columns.
// Its tiles take 24 of 32 registers, or 12 of 16.
func (s isa) gramStrip() {
	ahead := copyOf(arg("ahead"))
	specialize(arg("sums.Rows"), 1, s.lanes, func(rows int) {
		s.panels(arg("x.Cols"), 3, padded, func(p panel) {
			s.prefetchSums(rows, p)
			left := rowsOf("left")
			s.outerTile(rows, p, ahead, factors{
				at: func(k int) mem { return left.here().Offset(k * floatBytes) },
				next: func() {
					asm.PREFETCHT1(left.here().Offset(2*lineBytes - floatBytes)) // for the next strip
					left.next()
				},
			})
		})
	})
}

// prefetchSums hides the wait for a tile of a Gram matrix too large for the caches.
func (s isa) prefetchSums(rows int, p panel) {
	sums := rowsOf("sums").from(p.column)
	countDown(integer(rows), 1, func() {
		for offset := 0; offset < p.vectors*s.bytes(); offset += lineBytes {
			asm.PREFETCHT1(sums.here().Offset(offset))
		}
		sums.next()
	})
}

// productStrip does sums += left·x, where left has at most 6 rows, or 4 on AVX2.
func (s isa) productStrip() {
	ahead := copyOf(arg("ahead"))
	specialize(arg("sums.Rows"), 1, s.pick(6, 4), func(rows int) {
		most := s.pick(4, 3)
		if rows == 1 {
			most = 8
		}
		s.panels(arg("x.Cols"), most, masked, func(p panel) {
			left := groupOf(rowsOf("left"), rows)
			s.outerTile(rows, p, ahead, factors{left.row, func() { left.advance(floatBytes) }})
		})
	})
}

// outerTile adds to a tile of the sums one outer product for each row of x.
func (s isa) outerTile(rows int, p panel, ahead gp, left factors) {
	// Eight independent sums keep two FMA pipes busy, so a small tile is kept several times.
	size := rows * p.vectors
	copies := max(1, min(4, 8/size))
	tiles := s.zeros(copies * size)

	x, depth := rowsOf("x").from(p.column), copyOf(arg("x.Rows"))
	prefetcher := s.prefetcher(ahead, p.vectors, rows == 1)
	addRow := func(tile []vec) {
		prefetcher.fetch()
		s.addOuterProduct(tile, p, x.here(), left)
		x.next()
		left.next()
	}
	if copies > 1 {
		countDown(depth, copies, func() {
			for c := range copies {
				addRow(tiles[c*size:][:size])
			}
		})
		for i := size; i < len(tiles); i++ {
			asm.VADDPD(tiles[i], tiles[i%size], tiles[i%size])
		}
	}
	countDown(depth, 1, func() { addRow(tiles[:size]) })

	sums := rowsOf("sums").from(p.column)
	for k := range rows {
		for v := range p.vectors {
			s.addTo(sums.here().Offset(v*s.bytes()), tiles[k*p.vectors+v], p.mask(v))
		}
		sums.next()
	}
}

func (s isa) addOuterProduct(tile []vec, p panel, x mem, left factors) {
	rows := len(tile) / p.vectors
	read := s.source
	if rows > 1 {
		read = func(from mem, m mask) op { return s.load(from, m) }
	}
	row := make([]op, p.vectors)
	for v := range row {
		row[v] = read(x.Offset(v*s.bytes()), p.mask(v))
	}
	for k := range rows {
		factor := s.broadcast(left.at(k))
		for v := range row {
			addMul(tile[k*p.vectors+v], factor, row[v])
		}
	}
}

// scoreRows is how many rows of x a tile of scores covers.
const scoreRows = 4

// scoreStrip does out += beta·xᵀ, where beta has at most 6 rows, or 3 on AVX2.
func (s isa) scoreStrip() {
	cols := s.extentOf("x.Cols")
	specialize(arg("beta.Rows"), 1, s.pick(6, 3), func(classes int) {
		prefetcher := s.prefetcher(copyOf(arg("ahead")), scoreRows, classes == 1)
		row := integer(0)
		whileLess(row, arg("x.Rows"), func() {
			// Each of the last rows goes alone, four times over, and so is summed like any other.
			ifFourLeft := func(body func()) {
				when(addressOf(mem{Base: row, Disp: scoreRows}), arg("x.Rows"), asm.JGT, body)
			}
			x := walker{rowAt("x", copyOf(row)), integer(0)}
			ifFourLeft(func() { asm.MOVQ(strideOf("x"), x.stride) })
			scores := s.scoreTile(classes, groupOf(x, scoreRows), cols.tail, prefetcher)

			out, done := rowsOf("out").from(row), newLabel("done")
			ifFourLeft(func() {
				for _, v := range scores {
					asm.VADDPD(out.here(), v, v)
					asm.VMOVUPD(v, out.here())
					out.next()
				}
				asm.ADDQ(imm(scoreRows), row)
				asm.JMP(done)
			})
			for _, v := range scores {
				asm.VADDSD(out.here(), v.AsX(), v.AsX())
				asm.VMOVSD(v.AsX(), out.here())
				out.next()
			}
			asm.INCQ(row)
			mark(done)
		})
	})
}

// scoreTile returns, for each row of beta, its four dot products with the rows of x.
func (s isa) scoreTile(classes int, x rowGroup, tail mask, prefetcher prefetcher) []vec {
	beta, tile := groupOf(rowsOf("beta"), classes), s.zeros(classes*scoreRows)
	addVector := func(m mask) {
		prefetcher.fetch()
		weights := make([]vec, classes)
		for k := range weights {
			weights[k] = s.load(beta.row(k), m)
		}
		for i := range scoreRows {
			values := s.load(x.row(i), m)
			for k := range weights {
				addMul(tile[k*scoreRows+i], weights[k], values)
			}
		}
	}
	cols := copyOf(arg("x.Cols"))
	countDown(cols, s.lanes, func() {
		addVector(nil)
		x.advance(s.bytes())
		beta.advance(s.bytes())
	})
	when(cols, imm(0), asm.JEQ, func() { addVector(tail) })

	scores := make([]vec, classes)
	for k := range scores {
		t := tile[k*scoreRows:]
		scores[k] = s.sumEach(t[0], t[1], t[2], t[3])
	}
	return scores
}

// preciseRow does g += aᵀb in double-double, where a is one column.
func (s isa) preciseRow() {
	s.panels(arg("bHigh.Cols"), s.pick(4, 3), masked, func(p panel) {
		high, low := s.zeros(p.vectors), s.zeros(p.vectors)
		aHigh, aLow := rowsOf("aHigh"), rowsOf("aLow")
		bHigh, bLow := rowsOf("bHigh").from(p.column), rowsOf("bLow").from(p.column)
		countDown(copyOf(arg("bHigh.Rows")), 1, func() {
			ah, al := s.broadcast(aHigh.here()), s.broadcast(aLow.here())
			for v := range p.vectors {
				bh := s.load(bHigh.here().Offset(v*s.bytes()), p.mask(v))
				product, rest := s.mul(ah, bh), s.vec()
				asm.VMOVAPD(product, rest)
				asm.VFMSUB231PD(bh, ah, rest)
				addMul(addMul(rest, al, bh), ah, s.source(bLow.here().Offset(v*s.bytes()), p.mask(v)))
				s.addPrecise(high[v], low[v], product, rest)
			}
			for _, w := range []walker{aHigh, aLow, bHigh, bLow} {
				w.next()
			}
		})
		gHigh, gLow := base("gHigh"), base("gLow")
		for v := range p.vectors {
			c := cursor{isa: s, index: p.column, offset: v * s.bytes(), mask: p.mask(v)}
			s.addPrecise(high[v], low[v], c.load(gHigh), c.load(gLow))
			c.store(high[v], gHigh)
			c.store(low[v], gLow)
		}
	})
}

// addPrecise adds the double-double (h, l) to (high, low).
func (s isa) addPrecise(high, low, h, l vec) {
	sum := s.add(high, h)
	taken := s.sub(sum, high)
	lost := s.add(s.sub(high, s.sub(sum, taken)), s.sub(h, taken))
	rest := s.add(lost, s.add(low, l))
	asm.VADDPD(rest, sum, high)
	asm.VSUBPD(s.sub(high, sum), rest, low)
}
