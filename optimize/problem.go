package optimize

// A Problem is a function to minimise or maximise. It needs Func or Value; the rest is optional.
type Problem struct {
	// Func returns the value at x and writes the gradient into grad. An error ends the run.
	Func func(x, grad []float64) (float64, error)
	// Value serves when there is no Func: the gradient then comes from central differences.
	Value func(x []float64) (float64, error)
	// Hessian writes the second derivatives at x into h, n by n, row by row.
	Hessian func(x, h []float64) error
	// HessianTimes writes the product of the Hessian at x and v into out.
	HessianTimes func(x, v, out []float64) error
	// NewtonStep writes into step the minimiser of a convex quadratic model of the function at x, plus the
	// L1 term. It lets a caller who knows the Hessian's structure solve for Newton's step itself.
	NewtonStep func(x, grad, step []float64) error
	// Quadratic promises that the function is a convex quadratic. A line search then finds its exact minimum from
	// one evaluation, which makes CG, BFGS and LBFGS all the linear conjugate gradient method.
	Quadratic bool
	// Terms presents the function as a mean of terms, which the stochastic methods sample.
	Terms *Terms

	// Lower and Upper bound the variables. Nil, or an infinite entry, is no bound.
	Lower, Upper []float64
	// L1 adds the sum of L1[i]·|x[i]| to the function. Variables that it holds at zero are exactly zero.
	L1 []float64
}

// Terms is a function that is the mean of Count terms.
type Terms struct {
	Count int
	// Gradient writes into grad the mean gradient at x of the listed terms.
	Gradient func(x, grad []float64, terms []int32) error

	// The rest is optional, for terms that are too many to visit at random, or too cheap to be worth a call each.

	// Shuffle renumbers the terms in the random order that the seed gives. The methods then take them in order.
	Shuffle func(seed uint64)
	// Epoch, which needs Shuffle, takes an epoch of plain gradient steps on x: one for each batch, of the method's
	// size. If mean is not nil, the rate was chosen for the caller: Epoch then writes the iterates' average there,
	// and may shorten a step that would overshoot. It serves to minimise without bounds.
	Epoch func(x, mean []float64, rate float64) error
}
