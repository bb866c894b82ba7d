package optimize

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/shuffle"
	"gonum.org/v1/gonum/floats"
)

// batches deals out the Problem's terms, an epoch at a time.
type batches struct {
	o     *objective
	terms *Terms
	// order is that of all terms or, if they shuffle themselves, just room for a batch.
	order       []int32
	size        int
	inOrder     bool
	random      rand.PCG
	grad, other []float64
}

func newBatches(o *objective, size int, inOrder bool) (*batches, error) {
	terms := o.problem.Terms
	if terms == nil || terms.Gradient == nil {
		return nil, errors.New("a stochastic method needs a function that is a mean of terms: batch and lbfgs do not")
	}
	if terms.Count < 1 || terms.Count > math.MaxInt32 {
		return nil, fmt.Errorf("the function has %d terms: a stochastic method needs from 1 to %d", terms.Count, math.MaxInt32)
	}
	b := &batches{o: o, terms: terms, size: min(size, terms.Count), inOrder: inOrder}
	b.random.Seed(o.seed, 0)
	if terms.Shuffle != nil {
		b.order = make([]int32, b.size)
	} else {
		b.order = countFrom(0, make([]int32, terms.Count))
	}
	vectors(o.n, &b.grad, &b.other)
	return b, nil
}

// count is the number of batches in an epoch. The last may be short.
func (b *batches) count() int { return (b.terms.Count-1)/b.size + 1 }

func (b *batches) length(k int) int { return min(b.size, b.terms.Count-k*b.size) }

func (b *batches) batch(k int) []int32 {
	if b.terms.Shuffle != nil {
		return countFrom(k*b.size, b.order[:b.length(k)])
	}
	return b.order[k*b.size:][:b.length(k)]
}

func countFrom(first int, numbers []int32) []int32 {
	for i := range numbers {
		numbers[i] = int32(first + i)
	}
	return numbers
}

// epochLimit is the default for MaxIter. Short epochs make little headway each, so they get more.
func (b *batches) epochLimit() int { return min(max(1000, 2_000_000/b.count()), longLimit) }

func (b *batches) shuffle() {
	switch {
	case b.inOrder:
	case b.terms.Shuffle != nil:
		b.terms.Shuffle(b.random.Uint64())
	default:
		shuffle.Indexes(b.order, b.random.Uint64())
	}
}

// gradient writes the mean gradient of batch k at x into grad.
func (b *batches) gradient(k int, x, grad []float64) error {
	if err := b.o.interrupted(); err != nil {
		return err
	}
	err := b.terms.Gradient(x, grad, b.batch(k))
	b.o.orient(grad)
	return err
}

// share is the size of batch k as a share of a full one.
func (b *batches) share(k int) float64 { return float64(b.length(k)) / float64(b.size) }

// epoch shuffles, and moves x by the rule once for each batch. Given a mean, it writes the average of the iterates
// there, and weighs a short last batch by its size, so that every term counts the same.
func (b *batches) epoch(r rule, x, mean []float64, rate float64) error {
	b.shuffle()
	if _, plain := r.(plainRule); plain && b.terms.Epoch != nil && b.terms.Shuffle != nil && b.o.sign > 0 && !b.o.cornered() {
		return b.terms.Epoch(x, mean, rate)
	}
	clear(mean)
	count := b.count()
	for k := range count {
		if err := b.gradient(k, x, b.grad); err != nil {
			return err
		}
		if mean != nil && k == count-1 {
			floats.Scale(b.share(k), b.grad)
		}
		r.update(x, b.grad, rate)
		if mean != nil {
			kernel.Axpy(mean, 1/float64(count), x)
		}
	}
	return nil
}

// survey samples batches from all over the terms. It returns a rate at which plain steps on them are stable, and
// the typical size of an entry in their gradients. Each batch's curvature is taken along its own gradient, and
// weighed by itself, since the steep batches are the ones that throw a run.
func (b *batches) survey(at *point, probe []float64) (rate, entry float64, err error) {
	samples := min(b.count(), max(16, 2048/b.size))
	length := 1e-4 * magnitude(norm(at.x))
	var sum, squares, sizes float64
	b.shuffle()
	for sample := range samples {
		k := sample
		if b.inOrder {
			k = int(int64(sample) * int64(b.count()) / int64(samples))
		}
		if err := b.gradient(k, at.x, b.grad); err != nil {
			return 0, 0, err
		}
		size := norm(b.grad) * b.share(k)
		if size == 0 {
			continue
		}
		floats.AddScaledTo(probe, at.x, -length/norm(b.grad), b.grad)
		b.o.project(probe)
		if err := b.gradient(k, probe, b.other); err != nil {
			return 0, 0, err
		}
		if curvature := b.share(k) * floats.Distance(b.grad, b.other, 2) / floats.Distance(probe, at.x, 2); finite(curvature) {
			sum, squares, sizes = sum+curvature, squares+curvature*curvature, sizes+size*size
		}
	}
	if rate = sum / squares; !(rate > 0) || !finite(rate) {
		return firstRate(at), at.norm, nil
	}
	return rate, math.Sqrt(sizes / float64(samples*b.o.n)), nil
}
