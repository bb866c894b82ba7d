package pass

import (
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

// Cross is the [Summary] of all products: the Gram matrix of the slots, a column of ones and the target.
// Given a Family, it weighs each row by its curvature, which makes the Hessian, or by its squared slope.
type Cross struct {
	Shape
	// Stride is that of a padded matrix of the dense slots, One and Y.
	Stride int

	Family loss.Family
	At     Linear
	// Spread asks for the outer product of the rows' gradients, the middle of a sandwich estimate.
	Spread bool
}

// NewCross returns the job for the plain Gram matrix.
func NewCross(shape Shape) *Cross {
	return &Cross{Shape: shape, Stride: kernel.NewMatrix(0, shape.Dense+2).Stride}
}

// A gram views one matrix of sums. Row i of tall has column i's products with the dense slots, One and Y:
// first those same columns (upper triangle), then the sparse slots. Sparse has the rest (upper triangle).
type gram struct {
	dense, tall, sparse kernel.Matrix
}

func (c *Cross) gramSize() int {
	sparse := c.Slots - c.Dense
	return (c.Slots+2)*c.Stride + (sparse*sparse+7)&^7
}

func (c *Cross) gram(sums []float64, index int) gram {
	width, sparse := c.Dense+2, c.Slots-c.Dense
	sums = sums[headerSize+index*c.gramSize():]
	return gram{
		dense:  kernel.Matrix{Data: sums, Rows: width, Cols: width, Stride: c.Stride},
		tall:   kernel.Matrix{Data: sums[width*c.Stride:], Rows: sparse, Cols: width, Stride: c.Stride},
		sparse: kernel.Matrix{Data: sums[(c.Slots+2)*c.Stride:], Rows: sparse, Cols: sparse, Stride: sparse},
	}
}

// position is where the product of two columns stands in the first gram.
func (c *Cross) position(a, b int) int {
	a, b = c.rank(a), c.rank(b)
	a, b = min(a, b), max(a, b)
	switch width := c.Dense + 2; {
	case b < width:
		return headerSize + a*c.Stride + b
	case a < width:
		return headerSize + b*c.Stride + a
	default:
		return headerSize + (c.Slots+2)*c.Stride + (a-width)*(c.Slots-c.Dense) + b - width
	}
}

// rank orders the columns as they are stored: dense slots, One, Y, sparse slots.
func (c *Cross) rank(column int) int {
	if column < 0 {
		return c.Dense - 1 - column
	}
	if column >= c.Dense {
		return column + 2
	}
	return column
}

// Clone implements [Summary].
func (c *Cross) Clone() Summary { return new(*c) }

// Product implements [Summary].
func (c *Cross) Product(sums []float64, a, b int) float64 { return sums[c.position(a, b)] }

// pair numbers the outputs k ≥ l. Each pair has a gram of its own.
func pair(k, l int) int { return k*(k+1)/2 + l }

// Size implements [Job].
func (c *Cross) Size() int { return headerSize + c.gramSize()*pair(max(len(c.At.Intercepts), 1), 0) }

// Outputs returns the reader of products for the block of the matrix that belongs to outputs k and l.
// The grams all have weights that are not negative, which halves their cost, and the blocks are sums of them.
func (c *Cross) Outputs(sums []float64, k, l int) func(a, b int) float64 {
	size, outputs := c.gramSize(), len(c.At.Intercepts)
	of := func(k, l, position int) float64 { return sums[position+size*pair(max(k, l), min(k, l))] }
	return func(a, b int) (product float64) {
		switch at := c.position(a, b); {
		case outputs <= 1 || c.Spread && k == l:
			return of(k, k, at)
		case c.Spread:
			return (of(k, l, at) - of(k, k, at) - of(l, l, at)) / 2
		case k != l:
			return -of(k, l, at)
		default:
			for other := range outputs {
				product += of(k, other, at)
			}
			return product
		}
	}
}

// Add implements [Job].
func (c *Cross) Add(sums []float64, b *design.Block, scratch *Scratch) []float64 {
	addHeader(sums, b, scratch)
	// Enough rows to pay for loading and storing the sums, and few enough to stay in cache.
	const floatsPerPiece, fewest, most = 3072, 64, 512
	for piece := range pieces(b, scratch, min(max(floatsPerPiece/c.Stride, fewest), most)) {
		next := piece.X.Following()
		if b.Stable { // the encoder has just read this block, and will read the source's next one before we do
			next = b.X.Following().Slice(piece.First-b.First, piece.First-b.First+piece.Rows, 0, c.Dense)
		}
		packed := scratch.Padded(piece.Rows, c.Dense+2)
		var derived *loss.Derivatives
		if c.Family != nil {
			shifted := *piece
			scores := c.At.Scores(&shifted, scratch)
			derived = scratch.Derive(c.Family, scores, shifted.Y)
		}
		c.Shift.shiftSparse(piece, scratch)
		piece.Y = c.targets(piece, scratch)
		for k := range max(len(c.At.Intercepts), 1) {
			for l := range k + 1 {
				switch roots, needed := c.rootWeights(piece, derived, k, l, scratch); {
				case !needed:
				case c.Slots == 1 && piece.X.Stride == 1 && piece.Start == nil:
					c.addLine(c.gram(sums, pair(k, l)).dense, piece, roots, scratch)
				default:
					c.addGram(c.gram(sums, pair(k, l)), piece, roots, packed, next)
				}
			}
		}
	}
	return sums
}

// rootWeights gives the square roots of the rows' weights in the gram of a pair of outputs. Nil is ones.
func (c *Cross) rootWeights(b *design.Block, d *loss.Derivatives, k, l int, scratch *Scratch) (roots []float64, needed bool) {
	if c.Family == nil && b.Weight == nil {
		return nil, true
	}
	roots = scratch.Floats(b.Rows)
	switch {
	case c.Family == nil:
		copy(roots, b.Weight)
	case c.Spread:
		if copy(roots, d.Slope.Row(k)); k != l {
			kernel.Axpy(roots, 1, d.Slope.Row(l))
		}
		return weigh(roots, b.Weight), true
	case d.Slope.Rows == 1:
		roots = weigh(d.Curvature.Row(0), b.Weight)
	case k == l:
		return nil, false
	default:
		kernel.Mul(roots, d.Curvature.Row(k), d.Curvature.Row(l))
		weigh(roots, b.Weight)
	}
	kernel.Sqrt(roots, roots)
	return roots, true
}

// addLine is addGram for a single feature. It goes by columns, since rows of three numbers would be mostly padding.
func (c *Cross) addLine(sums kernel.Matrix, b *design.Block, roots []float64, scratch *Scratch) {
	ones, y := roots, b.Y
	if roots == nil {
		ones = scratch.Floats(b.Rows)
		kernel.Fill(ones, 1)
	} else {
		y = scratch.Floats(b.Rows)
		kernel.Mul(y, b.Y, roots)
	}
	columns := [...][]float64{weigh(less(b.X.Data[:b.Rows], c.Shift.Dense[0], scratch), roots), ones, y}
	for i, column := range columns {
		for j := i; j < len(columns); j++ {
			sums.Row(i)[j] += kernel.Dot(column, columns[j])
		}
	}
}

func (c *Cross) addGram(g gram, b *design.Block, roots []float64, packed, next kernel.Matrix) {
	kernel.Center(packed, b.X, c.Shift.Dense, roots)
	tails, stride := packed.Data[c.Dense:], packed.Stride
	for row, y := range b.Y {
		root := entry(roots, row)
		tails[row*stride+1], tails[row*stride] = root*y, root
	}
	kernel.AddGram(g.dense, packed, next)
	if g.sparse.Rows == 0 {
		return
	}
	for row := 0; roots != nil && row < b.Rows; row++ {
		for j := range packed.Row(row) {
			packed.Data[row*packed.Stride+j] *= roots[row]
		}
	}
	kernel.ScatterRows(g.tall, b.Start, b.Index, b.Value, packed)
	for row := range b.Rows {
		from, to, root := b.Start[row], b.Start[row+1], entry(roots, row)
		if b.Value == nil {
			addPairs(g.sparse, b.Index[from:to], root*root)
		} else {
			addScaledPairs(g.sparse, b.Index[from:to], b.Value[from:to], root*root)
		}
	}
}

func addPairs(sums kernel.Matrix, slots []int32, weight float64) {
	for i, a := range slots {
		row := sums.Data[int(a)*sums.Stride:]
		for _, b := range slots[i:] {
			row[b] += weight
		}
	}
}

func addScaledPairs(sums kernel.Matrix, slots []int32, values []float64, weight float64) {
	for i, a := range slots {
		row, scale := sums.Data[int(a)*sums.Stride:], weight*values[i]
		for j := i; j < len(slots); j++ {
			row[slots[j]] += scale * values[j]
		}
	}
}
