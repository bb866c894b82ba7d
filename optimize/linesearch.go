package optimize

import (
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
)

const (
	// sufficientDecrease is the share of the predicted fall that a step must deliver (Armijo's condition).
	sufficientDecrease = 1e-4
	// maxTrials is enough for a search to cross the whole range of float64.
	maxTrials = 60
	// maxSettled is the number of failed searches after which a method is stuck.
	maxSettled = 8
)

// A sample is the function at step t of a line search, with its value given as the rise from t = 0.
type sample struct{ t, rise, slope float64 }

// search looks along d, from step t, for a point that meets the strong Wolfe conditions: a sufficient decrease,
// and a slope of at most flatness times the first. Where a corner bends the path, the decrease alone will do.
// It leaves the point in to and returns its step.
func (l *searcher) search(from, to *point, t float64) (float64, error) {
	o, d, flatness := l.o, l.d, l.flatness
	first := sample{slope: kernel.Dot(from.steepest, d)}
	if !(first.slope < 0) || !finite(first.slope) || !(t > 0) {
		return 0, errStuck
	}
	b := bracket{low: first, high: sample{t: math.Inf(1)}, leap: 4}
	for range maxTrials {
		bent := o.move(to.x, from.x, t, d)
		if slices.Equal(to.x, from.x) {
			if b.closed() {
				break
			}
			t *= 1e3
			continue
		}
		if err := o.evaluate(to); err != nil {
			return 0, err
		}
		s := sample{t, to.value - from.value, o.slope(to, d)}
		// Far from the trial, the rounding of its gradient would be magnified.
		if share := first.slope / (first.slope - s.slope); o.problem.Quadratic && !o.cornered() && share > 0.01 && share < 10 {
			to.interpolate(from, share, share*t*first.slope/2)
			return share * t, nil
		}
		wanted := sufficientDecrease * t * first.slope
		if bent {
			wanted = sufficientDecrease * min(0, o.predicted(from, to.x))
		}
		flat := math.Abs(s.slope) <= -flatness*first.slope
		if flat && s.rise < wanted {
			return t, nil
		}
		s.rise = o.rise(from, to)
		decreased := s.rise < wanted
		if decreased && (flat || bent || s.rise < -runaway*magnitude(from.value)) {
			return t, nil
		}
		if t = b.narrow(s, decreased); b.spent() {
			break
		}
	}
	return l.settle(from, to, b.low.t)
}

// interpolate moves p to the given share of the way from another point of a quadratic, with the given rise.
func (p *point) interpolate(from *point, share, rise float64) {
	blend(p.x, from.x, 1-share)
	blend(p.grad, from.grad, 1-share)
	p.value, p.norm = from.value+rise, norm(p.grad)
}

// settle falls back on the lowest point of a search that found no flat one. Such searches are dear, and a
// series of them is a crawl along a kink or an edge.
func (l *searcher) settle(from, to *point, t float64) (float64, error) {
	if t == 0 || l.settled >= maxSettled {
		return 0, errStuck
	}
	l.settled++
	l.o.move(to.x, from.x, t, l.d)
	if err := l.o.evaluate(to); err != nil {
		return 0, err
	}
	if !(to.value < from.value) {
		return 0, errStuck
	}
	return t, nil
}

// A bracket holds the lowest sample so far and, once closed, another on the far side of a minimum.
type bracket struct {
	low, high sample
	leap      float64 // the factor for the next blind move, which grows with each
	width     float64 // before the last sample
}

func (b *bracket) closed() bool { return finite(b.high.t) }

func (b *bracket) spent() bool {
	return math.Abs(b.high.t-b.low.t) <= 4*epsilon*b.low.t || b.low.t > 1e290
}

// narrow takes in a sample and returns the next step to try.
func (b *bracket) narrow(s sample, decreased bool) float64 {
	before, older := b.low, b.width
	b.width = math.Abs(b.high.t - b.low.t)
	switch {
	case !decreased || s.rise > b.low.rise:
		b.high = s
	case (s.slope > 0) == (b.high.t > s.t):
		b.low, b.high = s, b.low
	default:
		b.low = s
	}
	if !b.closed() {
		return b.extrapolate(before, s)
	}
	width, share := b.high.t-b.low.t, 0.5
	switch {
	case b.low.t > 0 && b.high.t > 1e3*b.low.t:
		return math.Sqrt(b.low.t) * math.Sqrt(b.high.t)
	case !finite(b.high.rise) && b.low.t == 0:
		share = 1 / b.jump()
	case finite(b.high.rise) && (older == 0 || math.Abs(width) < 0.66*older):
		share = interpolate(b.low, b.high)
	}
	return b.low.t + share*width
}

func (b *bracket) jump() float64 {
	leap := b.leap
	b.leap = min(2*leap, 1e6)
	return leap
}

// extrapolate goes to where the slope would vanish if it kept flattening as it did from a to s.
func (b *bracket) extrapolate(a, s sample) float64 {
	if s.slope <= a.slope {
		return s.t * b.jump()
	}
	t := s.t + (s.t-a.t)*s.slope/(a.slope-s.slope)
	return min(max(t, 1.01*s.t), 25*b.jump()*s.t)
}

// interpolate estimates where the minimum lies, as a share of the way from low to high. It is the minimum of
// their cubic, drawn towards that of a parabola when high is up a steep wall (Moré and Thuente's first case).
func interpolate(low, high sample) float64 {
	width := high.t - low.t
	unit := math.Abs(low.slope * width)
	rise, far := (high.rise-low.rise)/unit, high.slope*width/unit // the slope at low is now −1
	theta := far - 1 - 3*rise
	gamma := math.Sqrt(theta*theta + far)
	share := (gamma + theta + 1) / (far + 1 + 2*gamma)
	if parabola := 1 / (2 * (rise + 1)); rise > 0 && !(share > 0 && share <= 1) {
		share = parabola
	} else if rise > 0 && parabola < share {
		share = (share + parabola) / 2
	}
	if !(share >= 0 && share <= 1) {
		return 0.5
	}
	return min(max(share, 1e-4), 0.99)
}
