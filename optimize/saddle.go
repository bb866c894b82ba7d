package optimize

import (
	"math"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/blas/blas64"
)

// maxSaddleCheck is the most variables for which the eigenvectors of the Hessian are worth their cost.
const maxSaddleCheck = 1000

// escape looks for a lower point beside one where the gradient has vanished, and leaves it in r.next. It tries
// each direction in which the Hessian does not curve upwards, and their mix. The others get a glance, for a run
// that has crept up to an inflection such as that of x³.
func (r *run) escape() (bool, error) {
	if r.problem.Hessian == nil || r.options.Measure != nil || r.n > maxSaddleCheck {
		return false, nil
	}
	h := newHessian(r.objective)
	if ok, err := h.load(r.at, r.pressed); err != nil || !ok || !h.decompose() {
		return false, err
	}
	m := len(h.free)
	d, mix := make([]float64, r.n), make([]float64, r.n)
	const flat = 1e-8
	if h.values[0] > -flat && r.textbook() {
		return false, nil
	}
	for k, curvature := range h.values[:m] {
		blas64.Copy(h.eigenvector(k), blas64.Vector{N: m, Inc: 1, Data: h.rhs})
		h.expand(d, h.rhs)
		if found, err := r.lookAlong(d, curvature <= flat); found || err != nil {
			return found, err
		}
		if curvature <= flat {
			kernel.Axpy(mix, 1/math.Sqrt(float64(k+1)), d)
		}
	}
	if h.values[0] > flat {
		return false, nil
	}
	return r.lookAlong(mix, true)
}

// pressed reports whether variable i is held in a corner by a slope, and not merely resting there.
func (r *run) pressed(p *point, i int) bool {
	return r.held(p, i) && (p.grad[i] != 0 || r.weight(i) > 0)
}

// lookAlong probes both ways along d for a value that is lower beyond doubt: at several distances if it is to be
// thorough, else only nearby.
func (r *run) lookAlong(d []float64, thorough bool) (bool, error) {
	longest := 0.0
	for i, x := range r.at.x {
		longest = max(longest, math.Abs(d[i])/magnitude(x))
	}
	lengths := []float64{shortStep, 0.1, 1, 1e-6}
	if !thorough {
		lengths = lengths[:1]
	}
	for _, length := range lengths {
		for _, sign := range [...]float64{1, -1} {
			r.move(r.next.x, r.at.x, sign*length/longest, d)
			if err := r.evaluate(r.next); err != nil {
				return false, err
			}
			// The slopes must agree with the values, or the fall is only rounding.
			if r.next.value < r.at.value-valueNoise*math.Abs(r.at.value) && r.rise(r.at, r.next) < 0 {
				return true, nil
			}
		}
	}
	return false, nil
}
