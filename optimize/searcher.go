package optimize

import "gonum.org/v1/gonum/floats"

// A guide proposes search directions from what it has learnt of the curvature.
type guide interface {
	// aim writes a direction into d and returns the step to try first, or 0 if it has nothing to go on.
	aim(at *point, d []float64) (float64, error)
	// learn takes in a step that was made.
	learn(from, to *point)
	// forget drops what was learnt, after a direction that led nowhere.
	forget()
}

// A searcher steps by line searches along a guide's directions, and straight downhill when those fail.
type searcher struct {
	o        *objective
	guide    guide
	flatness float64
	d        []float64
	settled  int
}

func newSearcher(o *objective, g guide, flatness float64) *searcher {
	return &searcher{o: o, guide: g, flatness: flatness, d: make([]float64, o.n)}
}

func (l *searcher) step(from, to *point) (float64, error) {
	t, err := l.guide.aim(from, l.d)
	if err != nil {
		return 0, err
	}
	l.o.confine(from, l.d)
	if t, err = l.search(from, to, t); err == errStuck {
		l.guide.forget()
		t, err = l.downhill(from, to)
	}
	if err == nil {
		l.guide.learn(from, to)
	}
	return t, err
}

// downhill searches against the gradient. If that fails it measures each variable in units of its own size, since
// a step that suits a tiny variable is lost in the rounding of a huge one.
func (l *searcher) downhill(from, to *point) (float64, error) {
	rate := firstRate(from)
	floats.ScaleTo(l.d, -rate, from.steepest)
	if t, err := l.search(from, to, 1); err != errStuck {
		return t * rate, err
	}
	largest := scaledGradient(from)
	for i, x := range from.x {
		l.d[i] = -x * (x * from.steepest[i] / largest)
	}
	return l.search(from, to, shortStep)
}
