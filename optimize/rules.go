package optimize

import "math"

// A rule turns a gradient into a move. It knows nothing of where the gradient or the rate came from.
type rule interface {
	// update moves x, in place.
	update(x, grad []float64, rate float64)
	// reset forgets earlier gradients.
	reset()
	// inertia is the share of a move that carries over to the next.
	inertia() float64
	// rateFor is the rate at which the rule moves, in the long run, like plain steps at the given rate on
	// gradients whose entries are of the given size.
	rateFor(plain, entry float64) float64
}

// patience is the number of rises in a row that mean divergence. Inertia can carry a stable run uphill for about
// as many steps as it remembers.
func patience(r rule) int { return 10 + int(min(3*r.inertia()/(1-r.inertia()), 1e6)) }

// textbook applies a rule at the caller's rate, to the full gradient or to each batch of an epoch.
type textbook struct {
	o                *objective
	rule             rule
	batches          *batches // nil for the full gradient
	rate             float64
	schedule         Schedule
	iteration, limit int
}

func (t *textbook) step(from, to *point) (float64, error) {
	rate := t.rate
	if t.schedule != nil {
		rate *= t.schedule(t.iteration, t.limit)
	}
	t.iteration++
	copy(to.x, from.x)
	if t.batches == nil {
		t.rule.update(to.x, from.grad, rate)
	} else if err := t.batches.epoch(t.rule, to.x, nil, rate); err != nil {
		return 0, err
	}
	return rate, t.o.evaluateIfFinite(to)
}

// evaluateIfFinite spares the caller's function a point that has overflowed.
func (o *objective) evaluateIfFinite(p *point) error {
	if !finite(norm(p.x)) {
		p.value = math.Inf(1)
		return o.interrupted()
	}
	return o.evaluate(p)
}

type plainRule struct{ o *objective }

func (r plainRule) update(x, grad []float64, rate float64) { r.o.descend(x, grad, rate) }
func (plainRule) reset()                                   {}
func (plainRule) inertia() float64                         { return 0 }
func (plainRule) rateFor(plain, _ float64) float64         { return plain }

// A velocity is the last move, and the share of it that the next one repeats.
type velocity struct {
	o     *objective
	decay float64
	last  []float64
}

func newVelocity(o *objective, decay float64) velocity {
	return velocity{o, decay, make([]float64, o.n)}
}

func (v *velocity) reset()                           { clear(v.last) }
func (v *velocity) inertia() float64                 { return v.decay }
func (v *velocity) rateFor(plain, _ float64) float64 { return plain * (1 - v.decay) }

// heavyBallRule is Polyak's momentum.
type heavyBallRule struct{ velocity }

func (r *heavyBallRule) update(x, grad []float64, rate float64) {
	for i, g := range grad {
		r.push(x, i, g, rate)
	}
}

func (v *velocity) push(x []float64, i int, g, rate float64) {
	next := x[i] + (v.decay*v.last[i] - rate*g)
	if v.o.cornered() {
		next = v.o.prox(i, next, rate)
	}
	v.last[i], x[i] = next-x[i], next
}

// nesterovRule keeps x at the look-ahead point, where the gradient is taken, so that an iteration needs one
// evaluation. Its velocity is how far x is ahead of the last gradient step.
type nesterovRule struct{ velocity }

func (r *nesterovRule) update(x, grad []float64, rate float64) {
	o, cornered := r.o, r.o.cornered()
	for i, g := range grad {
		behind, stepped := x[i]-r.last[i], x[i]-rate*g
		if !cornered {
			x[i] = stepped + r.decay*(stepped-behind)
		} else if stepped = o.prox(i, stepped, rate); o.atCorner(i, stepped) {
			x[i] = stepped
		} else {
			x[i] = o.advance(i, stepped, stepped+r.decay*(stepped-behind))
		}
		r.last[i] = x[i] - stepped
	}
}
