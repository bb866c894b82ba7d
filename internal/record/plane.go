package record

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// plane returns two orthonormal directions: the axes if there are only two, and else those along which the offsets
// are largest. With one dimension, the second is zero.
func plane(offsets [][]float64, dimensions int) (u, v []float64) {
	var directions [][]float64
	if dimensions > 2 {
		directions = principal(offsets)
	}
	// A path that is straight, or stays put, leaves room for an axis.
	for axis := 0; len(directions) < 2; axis++ {
		next := make([]float64, dimensions)
		if axis >= dimensions {
			return directions[0], next
		}
		if next[axis] = 1; len(directions) > 0 {
			floats.AddScaled(next, -directions[0][axis], directions[0])
		}
		if length := floats.Norm(next, 2); length > 0.5 {
			directions = append(directions, floats.ScaleTo(next, 1/length, next))
		}
	}
	return directions[0], directions[1]
}

// principal finds up to two leading singular vectors from the offsets' products, which are few however long they are.
func principal(all [][]float64) (directions [][]float64) {
	const most = 150
	var offsets [][]float64
	for i := 0; i < len(all); i += 1 + len(all)/most {
		offsets = append(offsets, all[i])
	}
	n := len(offsets)
	if n == 0 {
		return nil
	}
	products := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			products.SetSym(i, j, floats.Dot(offsets[i], offsets[j]))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(products, true) {
		return nil
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	for k := n - 1; k >= max(n-2, 0) && values[k] > 1e-12*values[n-1]; k-- {
		// The sign puts the first start on the left, or below.
		direction, scale := make([]float64, len(offsets[0])), -math.Copysign(1/math.Sqrt(values[k]), vectors.At(0, k))
		for i, offset := range offsets {
			floats.AddScaled(direction, scale*vectors.At(i, k), offset)
		}
		directions = append(directions, direction)
	}
	return directions
}
