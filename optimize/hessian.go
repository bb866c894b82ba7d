package optimize

import (
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A hessian is the caller's Hessian on the free variables, scaled to a unit diagonal so that their units do not matter.
type hessian struct {
	o            *objective
	full, factor []float64
	free         []int
	scale        []float64 // by position in free
	values       []float64 // the eigenvalues, ascending; their vectors are the columns of factor
	rhs, work    []float64
}

func newHessian(o *objective) *hessian {
	h := &hessian{o: o, free: make([]int, 0, o.n), work: make([]float64, 34*o.n)}
	vectors(o.n*o.n, &h.full, &h.factor)
	vectors(o.n, &h.scale, &h.values, &h.rhs)
	return h
}

// load evaluates the Hessian at p, leaves out the fixed variables, and reports whether any remain. Entries that
// are not finite count as zero: the line search makes up for them.
func (h *hessian) load(p *point, fixed func(*point, int) bool) (bool, error) {
	if err := h.o.problem.Hessian(p.x, h.full); err != nil {
		return false, err
	}
	for i, v := range h.full {
		if h.full[i] = h.o.sign * v; !finite(v) {
			h.full[i] = 0
		}
	}
	h.free = h.free[:0]
	for i := range p.x {
		if fixed(p, i) {
			continue
		}
		scale := magnitude(p.x[i])
		if diagonal := math.Abs(h.full[i*h.o.n+i]); diagonal > 0 {
			scale = 1 / math.Sqrt(diagonal)
		}
		h.scale[len(h.free)] = scale
		h.free = append(h.free, i)
	}
	return len(h.free) > 0, nil
}

// reduced writes the scaled matrix into factor.
func (h *hessian) reduced() blas64.Symmetric {
	m := len(h.free)
	for k, i := range h.free {
		for l, j := range h.free {
			h.factor[k*m+l] = h.full[i*h.o.n+j] * h.scale[k] * h.scale[l]
		}
	}
	return blas64.Symmetric{Uplo: blas.Upper, N: m, Stride: m, Data: h.factor[:m*m]}
}

// expand turns a scaled vector of the free variables into a direction for all.
func (h *hessian) expand(d, v []float64) {
	clear(d)
	for k, i := range h.free {
		d[i] = v[k] * h.scale[k]
	}
}

// flatCurvature is a scaled curvature that rounding cannot tell from zero.
const flatCurvature = 64 * epsilon

// solve solves for v in place, if the matrix is positive definite.
func (h *hessian) solve(v []float64) bool {
	u, ok := lapack64.Potrf(h.reduced())
	for k := 0; ok && k < u.N; k++ {
		pivot := u.Data[k*u.N+k]
		ok = pivot*pivot > flatCurvature
	}
	if ok {
		lapack64.Potrs(u, blas64.General{Rows: u.N, Cols: 1, Stride: 1, Data: v})
	}
	return ok
}

func (h *hessian) decompose() bool {
	a := h.reduced()
	return finite(norm(a.Data)) && lapack64.Syev(lapack.EVCompute, a, h.values[:a.N], h.work, len(h.work))
}

func (h *hessian) eigenvector(k int) blas64.Vector {
	return blas64.Vector{N: len(h.free), Inc: len(h.free), Data: h.factor[k:]}
}

// solveMirrored solves for v in place with each eigenvalue replaced by its size, so that the step goes downhill
// along negative curvature, and not up to the saddle. The floor keeps noise in flat directions from taking over.
func (h *hessian) solveMirrored(v []float64) bool {
	if !h.decompose() {
		return false
	}
	m := len(v)
	vector, weights := blas64.Vector{N: m, Inc: 1, Data: v}, h.work[:m]
	for k := range weights {
		weights[k] = blas64.Dot(h.eigenvector(k), vector) / max(math.Abs(h.values[k]), 1e-10)
	}
	for k := range v {
		v[k] = kernel.Dot(h.factor[k*m:(k+1)*m], weights)
	}
	return true
}
