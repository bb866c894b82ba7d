package pass

import (
	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
)

// PreciseCross is the plain [Cross] in double-double. Its sums are two grams: the high parts, then the low.
// It shifts no sparse slot, since its precision can spare the digits.
type PreciseCross struct{ Plain Cross }

// Size implements [Job].
func (p *PreciseCross) Size() int { return headerSize + 2*p.Plain.gramSize() }

// Product reads the sum for two columns.
func (p *PreciseCross) Product(sums []float64, a, b int) dd.Float {
	at := p.Plain.position(a, b)
	return dd.Float{High: sums[at], Low: sums[at+p.Plain.gramSize()]}
}

// add adds to the sum at a position.
func (p *PreciseCross) add(sums []float64, at, size int, x dd.Float) {
	sum := dd.Float{High: sums[at], Low: sums[at+size]}.Add(x)
	sums[at], sums[at+size] = sum.High, sum.Low
}

// Merge adds in double-double.
func (p *PreciseCross) Merge(sums, later []float64) []float64 {
	size := p.Plain.gramSize()
	for at := headerSize; at < headerSize+size; at++ {
		p.add(sums, at, size, dd.Float{High: later[at], Low: later[at+size]})
	}
	return sums
}

// Add implements [Job].
func (p *PreciseCross) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	const rowsPerPiece = 64
	c := &p.Plain
	for tile := range pieces(b, scratch, rowsPerPiece) {
		plain := dd.Matrix{High: scratch.Padded(tile.Rows, c.Dense+2), Low: scratch.Padded(tile.Rows, c.Dense+2)}
		p.pack(plain, tile)
		weighted := plain
		if tile.Weight != nil {
			weighted = dd.Matrix{High: scratch.Padded(tile.Rows, c.Dense+2), Low: scratch.Padded(tile.Rows, c.Dense+2)}
			for row, weight := range tile.Weight {
				for j := range c.Dense + 2 {
					weighted.Set(row, j, plain.At(row, j).Mul(dd.Of(weight)))
				}
			}
		}
		kernel.AddGramPrecise(c.gram(sums, 0).dense, c.gram(sums, 1).dense, plain.High, plain.Low, weighted.High, weighted.Low)
		if tile.Start != nil {
			p.addSparse(sums, tile, weighted)
		}
	}
	return sums
}

func (p *PreciseCross) pack(packed dd.Matrix, b *design.Block) {
	c := &p.Plain
	for row := range b.Rows {
		for j, x := range b.X.Row(row) {
			shifted := dd.Sum(x, -c.Shift.Dense[j])
			if b.Low.Cols > 0 {
				shifted = shifted.Add(dd.Of(b.Low.Row(row)[j]))
			}
			packed.Set(row, j, shifted)
		}
		y := dd.Sum(b.Y[row], -c.Shift.Target)
		if c.LessOffset && b.Offset != nil {
			y = y.Sub(dd.Of(b.Offset[row]))
		}
		packed.Set(row, c.rank(One), dd.Of(1))
		packed.Set(row, c.rank(Y), y)
	}
}

func (p *PreciseCross) addSparse(sums []float64, b *design.Block, weighted dd.Matrix) {
	c, size := &p.Plain, p.Plain.gramSize()
	for row := range b.Rows {
		for e := b.Start[row]; e < b.Start[row+1]; e++ {
			slot, value := c.Dense+int(b.Index[e]), dd.Of(entry(b.Value, e))
			tall := c.position(slot, One) - c.rank(One)
			for j := range c.Dense + 2 {
				p.add(sums, tall+j, size, weighted.At(row, j).Mul(value))
			}
			scale, sparse := value.Mul(dd.Of(entry(b.Weight, row))), c.position(slot, slot)-int(b.Index[e])
			for f := e; f < b.Start[row+1]; f++ {
				p.add(sums, sparse+int(b.Index[f]), size, scale.Mul(dd.Of(entry(b.Value, f))))
			}
		}
	}
}
