package main

import asm "github.com/mmcloughlin/avo/build"

// leading returns the address that lies the argument lead past row.
func leading(row gp) gp { return addressOf(element(row, copyOf(arg("lead")))) }

func (s isa) centerRows() {
	dst, x, scales := rowsOf("dst"), rowsOf("x"), valuesOrOnes("rowScale")
	cols, center := s.extentOf("x.Cols"), base("center")
	countDown(copyOf(arg("x.Rows")), 1, func() {
		scale, future := s.broadcast(scales.here()), leading(x.at)
		s.along(cols, 4, func(c cursor) {
			c.prefetch(future)
			c.store(s.mul(s.sub(c.load(x.at), c.source(center)), scale), dst.at)
		})
		dst.next()
		x.next()
		scales.next()
	})
}

func (s isa) addMoments() {
	s.panels(arg("x.Cols"), s.pick(8, 4), masked, func(p panel) {
		cursors, centers, center := make([]cursor, p.vectors), make([]vec, p.vectors), base("center")
		for v := range cursors {
			cursors[v] = cursor{isa: s, index: p.column, offset: v * s.bytes(), mask: p.mask(v)}
			centers[v] = cursors[v].load(center)
		}
		sums, squares := s.zeros(p.vectors), s.zeros(p.vectors)
		x, weights := rowsOf("x"), valuesOrOnes("w")
		countDown(copyOf(arg("x.Rows")), 1, func() {
			weight, future := s.broadcast(weights.here()), leading(x.at)
			for v, c := range cursors {
				c.prefetch(future)
				deviation := s.sub(c.load(x.at), centers[v])
				weighted := s.mul(deviation, weight)
				asm.VADDPD(weighted, sums[v], sums[v])
				addMul(squares[v], weighted, deviation)
			}
			x.next()
			weights.next()
		})
		toSum, toSquares := base("sum"), base("squares")
		for v, c := range cursors {
			s.addTo(c.at(toSum), sums[v], c.mask)
			s.addTo(c.at(toSquares), squares[v], c.mask)
		}
	})
}

// finiteProbe returns Σ 0·x, which is NaN unless every x is finite.
func (s isa) finiteProbe() {
	x, cols, sums, zero := rowsOf("x"), s.extentOf("x.Cols"), s.zeros(4), s.zero()
	countDown(copyOf(arg("x.Rows")), 1, func() {
		future := leading(x.at)
		s.along(cols, len(sums), func(c cursor) {
			c.prefetch(future)
			addMul(sums[c.slot], zero, c.source(x.at))
		})
		x.next()
	})
	s.returnSum(sums)
}

// transposeFour fills four columns of dst, whose rows are a multiple of four. Stores
// bound it, and 4×4 blocks suit narrow tables, so both levels use 256-bit vectors.
func (s isa) transposeFour() {
	dst, row := rowsOf("dst"), integer(0)
	a, b, c, d := base("a"), base("b"), base("c"), base("d")
	whileLess(row, arg("dst.Rows"), func() {
		for _, offset := range []int{0, 2 * floatBytes} {
			twoRows := func(low, high gp) vec {
				v := asm.YMM()
				asm.VMOVUPD(element(low, row).Offset(offset), v.AsX())
				asm.VINSERTF128(imm(1), element(high, row).Offset(offset), v, v)
				return v
			}
			ac, bd := twoRows(a, c), twoRows(b, d)
			for _, interleave := range []func(...op){asm.VUNPCKLPD, asm.VUNPCKHPD} {
				v := asm.YMM()
				interleave(bd, ac, v)
				asm.VMOVUPD(v, dst.here())
				dst.next()
			}
		}
		asm.ADDQ(imm(4), row)
	})
}

func (s isa) gatherRows() {
	dst, cols, center, scale := rowsOf("dst"), s.extentOf("center.len"), base("center"), base("scale")
	i := integer(0)
	whileLess(i, arg("rows.len"), func() {
		later := copyOf(arg("leadRows"))
		asm.ADDQ(i, later)
		asm.CMPQ(later, arg("rows.len"))
		asm.CMOVQGE(i, later)
		future, row, squares := sliceAt("rows", later), sliceAt("rows", i), s.zeros(2)
		s.along(cols, len(squares), func(c cursor) {
			c.prefetch(future)
			v := s.mul(s.sub(c.load(row), c.source(center)), c.source(scale))
			c.store(v, dst.at)
			addMul(squares[c.slot], v, v)
		})
		asm.PREFETCHT0(element(future, cols.n).Offset(-floatBytes)) // an unaligned row spills into one more line
		asm.VMOVSD(s.sumLanes(squares...), element(base("norms"), i))
		dst.next()
		asm.INCQ(i)
	})
}

// scatterRows runs on into the padding: the next entry may hit the same row of sums,
// and would wait for a masked store to reach the cache.
func (s isa) scatterRows() {
	x, values, i := rowsOf("x"), valuesOrOnes("value"), integer(0)
	entry := int32At("start", i)
	skip := copyOf(entry)
	asm.IMULQ(values.stride, skip)
	asm.ADDQ(skip, values.at)
	whileLess(i, arg("x.Rows"), func() {
		asm.INCQ(i)
		whileLess(entry, int32At("start", i), func() {
			sums, value, column := rowAt("sums", int32At("index", entry)), s.broadcast(values.here()), integer(0)
			whileLess(column, arg("x.Cols"), func() {
				for offset := 0; offset < lineBytes; offset += s.bytes() {
					c := cursor{isa: s, index: column, offset: offset}
					c.store(addMul(c.load(sums), value, c.source(x.at)), sums)
				}
				asm.ADDQ(imm(lineBytes/floatBytes), column)
			})
			values.next()
			asm.INCQ(entry)
		})
		x.next()
	})
}
