package kernel

import "unsafe"

const (
	floatBytes = 8

	// leadFloats is how far ahead a first touch of memory prefetches: about twice what
	// one core can read during one trip to RAM.
	leadFloats = 1024

	// prefetchFloats is the most that is fetched for a later call: more would push this
	// call's data out of the caches.
	prefetchFloats = 1 << 18
)

// leadRows is how many rows ahead a pass over x should prefetch.
func leadRows(x Matrix) int { return ceilDiv(leadFloats, roundUp(x.Cols, lineFloats)) }

// lead is the same distance in floats.
func lead(x Matrix) int { return leadRows(x) * x.Stride }

// A lookahead spreads the prefetching of a later call's data evenly over this call's
// strips, so that memory stays busy while the core computes.
type lookahead struct {
	address uintptr // only ever prefetched, so it need not keep its memory alive
	step    int     // bytes to fetch for each vector read
}

// newLookahead plans to fetch next while strips read the given number of vectors.
// With nothing to fetch, it rests on an address in idle.
func newLookahead(next, idle []float64, vectors int) lookahead {
	if len(next) == 0 || len(next) > prefetchFloats {
		return lookahead{address: uintptr(unsafe.Pointer(&idle[0]))}
	}
	step := min(ceilDiv(len(next)*floatBytes, vectors), traits[level].lanes*floatBytes/2)
	return lookahead{uintptr(unsafe.Pointer(&next[0])), step}
}

// take returns the address from which a strip that reads rows × cols floats should prefetch.
func (l *lookahead) take(rows, cols int) uintptr {
	address := l.address
	l.address += uintptr(l.step * rows * vectorsIn(cols))
	return address
}

// footprint returns the memory that x spans, or nothing if most of that lies between its rows.
func footprint(x Matrix) []float64 {
	if x.Stride > 2*x.Cols+lineFloats {
		return nil
	}
	return x.Data[:min(x.Rows*x.Stride, len(x.Data))]
}

// Following returns a matrix of the same shape on the memory after m, whose Data may fall short or be empty.
// It is only fit to be prefetched.
func (m Matrix) Following() Matrix {
	m.Data = m.Data[min(m.Rows*m.Stride, cap(m.Data)):cap(m.Data)]
	return m
}

// following returns the first (0) or second (1) half of the footprint of the tile after x.
func following(x Matrix, half int) []float64 {
	next := footprint(x.Following())
	return next[half*len(next)/2 : (half+1)*len(next)/2]
}

func vectorsIn(cols int) int { return ceilDiv(cols, traits[level].lanes) }
