package report

import (
	"math"
	"slices"
)

// contours returns, from the highest level down, the outline of where a grid is below it, in the unit square.
// The first outline is that of all defined values.
func contours(grid [][]float64) (outlines [][][]xy) {
	const mostCorners = 12000 // a rough surface is drawn from a coarser grid, to keep files small
	corners := 0
	for _, level := range levels(grid) {
		rings := below(grid, level)
		for _, ring := range rings {
			corners += len(ring)
		}
		outlines = append(outlines, rings)
	}
	if corners > mostCorners {
		return contours(halved(grid))
	}
	return outlines
}

// levels are quantiles, so they suit a function of any steepness. They make the rings of a bowl about equally wide.
func levels(grid [][]float64) []float64 {
	const count = 13
	values := slices.DeleteFunc(slices.Concat(grid...), math.IsNaN)
	slices.Sort(values)
	levels := []float64{math.Inf(1)}
	for k := count - 1; k > 0 && len(values) > 0; k-- {
		level := values[int(math.Pow(float64(k)/count, 1.8)*float64(len(values)))]
		if level-values[0] > 1e-13*math.Abs(level) {
			levels = append(levels, level)
		}
	}
	return slices.Compact(levels)
}

func halved(grid [][]float64) [][]float64 {
	var half [][]float64
	for j := range len(grid) / 2 {
		from, row := grid[j*(len(grid)-1)/max(len(grid)/2-1, 1)], make([]float64, len(grid[0])/2)
		for i := range row {
			row[i] = from[i*(len(from)-1)/max(len(row)-1, 1)]
		}
		half = append(half, row)
	}
	return half
}

type node struct{ i, j int }

// A crossing is an edge of the grid that has one end below the level.
type crossing struct{ in, out node }

// below traces rings by marching squares. All keep the low side on the same hand, so holes stay empty when filled.
func below(grid [][]float64, level float64) (rings [][]xy) {
	rows, columns := len(grid), len(grid[0])
	value := func(n node) float64 {
		if n.i < 0 || n.i >= columns || n.j < 0 || n.j >= rows {
			return math.NaN()
		}
		return grid[n.j][n.i]
	}
	place := func(c crossing) xy {
		share := (level - value(c.in)) / (value(c.out) - value(c.in))
		if math.IsNaN(share) {
			share = 0
		}
		p := between(xy{float64(c.in.i), float64(c.in.j)}, xy{float64(c.out.i), float64(c.out.j)}, share)
		return xy{p.x / float64(columns-1), p.y / float64(rows-1)}
	}
	seen := map[crossing]bool{}
	for j := range rows {
		for i := range columns {
			c := crossing{node{i, j}, node{i - 1, j}}
			if !(value(c.in) < level) || value(c.out) < level || seen[c] {
				continue
			}
			var ring []xy
			for ; !seen[c]; c = c.next(func(n node) bool { return value(n) < level }) {
				seen[c], ring = true, extend(ring, place(c))
			}
			rings = append(rings, append(ring, ring[0]))
		}
	}
	return rings
}

// next is where the outline leaves the cell that it enters here. Low corners that face each other are joined,
// which keeps a thin, slanting valley in one piece.
func (c crossing) next(low func(node) bool) crossing {
	di, dj := c.in.j-c.out.j, c.out.i-c.in.i
	ahead := crossing{node{c.in.i + di, c.in.j + dj}, node{c.out.i + di, c.out.j + dj}}
	switch {
	case low(ahead.out):
		return crossing{ahead.out, c.out}
	case low(ahead.in):
		return ahead
	}
	return crossing{c.in, ahead.in}
}

// extend drops the last point if it is all but on the straight line to the new one.
func extend(ring []xy, p xy) []xy {
	const tolerance = 1e-4 // a thirtieth of a pixel
	if n := len(ring); n >= 2 {
		chord, last := p.plus(-ring[n-2].x, -ring[n-2].y), ring[n-1].plus(-ring[n-2].x, -ring[n-2].y)
		length := math.Hypot(chord.x, chord.y)
		if math.Abs(chord.x*last.y-chord.y*last.x) <= tolerance*length && math.Hypot(last.x, last.y) <= length {
			ring = ring[:n-1]
		}
	}
	return append(ring, p)
}
