package solve

import (
	"github.com/descent/descent/internal/kernel"
)

// A frame is the coordinates x that a solver steps in: t = base + M·x, output by output.
// M scales each coordinate, and may take the centring out of the intercept.
type frame struct {
	*space
	// base is the intercepts at x = 0.
	base  []float64
	scale []float64
	// uncentred has the intercept of x be that of features that are not centred.
	uncentred bool
}

// featureFrame has the coordinates of the textbook: the coefficients of standardised or raw features, from zero.
func (p *Problem) featureFrame(raw bool) *frame {
	f := p.scaledFrame(func(a axis, _ int) float64 {
		if raw {
			return a.unit
		}
		return a.unit / a.sd
	})
	f.uncentred = raw
	for k := range f.base {
		f.base[k] = -p.origin
	}
	return f
}

// standardFrame has x = t.
func (p *Problem) standardFrame() *frame { return p.scaledFrame(func(axis, int) float64 { return 1 }) }

func (p *Problem) scaledFrame(scale func(a axis, j int) float64) *frame {
	f := &frame{space: p.space, base: make([]float64, p.outputs), scale: make([]float64, p.width())}
	for j, a := range p.axes {
		f.scale[j] = scale(a, j)
	}
	return f
}

// each copies from into to, and then has change work on each output's part.
func (f *frame) each(to, from []float64, change func(k int, part []float64)) {
	copy(to, from)
	for k := range f.outputs {
		change(k, f.of(k, to))
	}
}

// centring is what the features' centres add to the intercept, given their coefficients in x.
func (f *frame) centring(x []float64) (sum float64) {
	for j := 1; f.uncentred && j < len(x); j++ {
		sum += f.axes[j].center * x[j]
	}
	return sum
}

// toStandard sets t from x.
func (f *frame) toStandard(t, x []float64) {
	f.each(t, x, func(k int, part []float64) {
		part[0] += f.base[k] + f.centring(part)
		kernel.Mul(part, part, f.scale)
	})
}

// direction carries a difference of points into standard coordinates, in place.
func (f *frame) direction(x []float64) []float64 {
	origin := *f
	origin.base = make([]float64, f.outputs)
	origin.toStandard(x, x)
	return x
}

// fromStandard sets x from t.
func (f *frame) fromStandard(x, t []float64) {
	f.each(x, t, func(k int, part []float64) {
		for j := range part {
			part[j] /= f.scale[j]
		}
		part[0] -= f.base[k] + f.centring(part)
	})
}

// gradientFromStandard sets the gradient by x from that by t.
func (f *frame) gradientFromStandard(byX, byT []float64) {
	f.each(byX, byT, func(_ int, part []float64) {
		kernel.Mul(part, part, f.scale)
		for j := 1; f.uncentred && j < len(part); j++ {
			part[j] += f.axes[j].center * part[0]
		}
	})
}

// gradientToStandard sets the gradient by t from that by x.
func (f *frame) gradientToStandard(byT, byX []float64) {
	f.each(byT, byX, func(_ int, part []float64) {
		for j := 1; f.uncentred && j < len(part); j++ {
			part[j] -= f.axes[j].center * part[0]
		}
		for j := range part {
			part[j] /= f.scale[j]
		}
	})
}

// lasso carries an L1 penalty on t over to x.
func (f *frame) lasso(onT []float64) []float64 {
	if onT == nil {
		return nil
	}
	onX := make([]float64, len(onT))
	f.each(onX, onT, func(_ int, part []float64) { kernel.Mul(part, part, f.scale) })
	return onX
}
