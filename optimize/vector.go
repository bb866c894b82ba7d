package optimize

import (
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

const epsilon = 0x1p-52

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// norm is the Euclidean norm. It pays for scaling only where the squares leave the range of float64.
func norm(v []float64) float64 {
	if squares := kernel.Dot(v, v); squares > 1e-290 && squares < 1e290 {
		return math.Sqrt(squares)
	}
	return floats.Norm(v, 2)
}

// magnitude is the scale on which a variable is taken to vary. The floor lets a variable near zero move.
func magnitude(x float64) float64 { return max(math.Abs(x), 1) }

// vectors gives each of its arguments n elements, from one allocation.
func vectors(n int, each ...*[]float64) {
	slab := make([]float64, n*len(each))
	for i, v := range each {
		*v = slab[i*n : (i+1)*n : (i+1)*n]
	}
}
