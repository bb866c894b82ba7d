package optimize

import (
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"gonum.org/v1/gonum/floats"
)

const (
	// kinkRadius is the relative distance within which gradients are sampled around a kink.
	kinkRadius = 1e-10
	// maxKinkCheck is the most variables for which that is tried: the samples needed grow with them.
	maxKinkCheck = 100
)

// crossKink deals with a stall at a kink, such as abs makes, by gradient sampling. If a mix of the gradients on its
// sides vanishes, the kink is a minimum. Otherwise the shortest mix points along the ridge, and crossKink leaves a
// lower point there in r.next.
func (r *run) crossKink() (minimum, moved bool, err error) {
	if r.n > maxKinkCheck || !r.mayProbe() {
		return false, false, nil
	}
	// Wide samples see the kinks that would cut a step short. Only the narrowest can tell a minimum.
	for _, radius := range [...]float64{1e-4, 1e-7, kinkRadius} {
		if minimum, moved, err = r.sampleKink(radius); moved || err != nil {
			break
		}
	}
	return minimum, moved, err
}

func (r *run) sampleKink(radius float64) (minimum, moved bool, err error) {
	mix, gap := slices.Clone(r.at.steepest), make([]float64, r.n)
	for sample := range 50 * (r.n + 1) {
		size := norm(mix)
		if size <= 1e-6*r.at.norm {
			if size > 0 {
				moved, err = r.followRidge(mix, radius)
			}
			return !moved, moved, err
		}
		if err := r.probe(mix, radius); err != nil || !r.next.usable() {
			return false, false, err
		}
		if kernel.Dot(mix, r.next.steepest) > size*size/2 {
			if sample > 0 {
				moved, err = r.followRidge(mix, radius)
			}
			return false, moved, err
		}
		// Gilbert's step towards the shortest vector in the convex hull.
		floats.SubTo(gap, r.next.steepest, mix)
		kernel.Axpy(mix, math.Min(1, -kernel.Dot(mix, gap)/kernel.Dot(gap, gap)), gap)
	}
	return false, false, nil
}

// probe evaluates r.next a relative distance against d from the current point.
func (r *run) probe(d []float64, length float64) error {
	r.move(r.next.x, r.at.x, -length*magnitude(norm(r.at.x))/norm(d), d)
	return r.evaluate(r.next)
}

// followRidge goes by values alone, since slopes mislead across a kink.
func (r *run) followRidge(mix []float64, radius float64) (bool, error) {
	fall := norm(mix) * magnitude(norm(r.at.x))
	for length := 1.0; length > radius/2; length /= 2 {
		if err := r.probe(mix, length); err != nil {
			return false, err
		}
		if r.next.value < r.at.value-length*fall/4 {
			return true, nil
		}
	}
	return false, nil
}
