package optimize

import "context"

// defaultMethods lists the methods that suit a problem, the most dependable first.
func defaultMethods(o *objective) (methods []Method) {
	if o.hasNewtonStep() || o.hasHessian() {
		methods = append(methods, Newton{})
	}
	if o.n <= 100 {
		methods = append(methods, BFGS{})
	}
	return append(methods, LBFGS{})
}

// solveByDefault tries each default method from the start until the best result has converged. Methods take
// different paths, so a valley or a kink that traps one seldom traps the next. To the caller it is all one run.
func solveByDefault(ctx context.Context, p Problem, start []float64, options Options, sign float64) (*Result, error) {
	o, err := newObjective(ctx, p, len(start), sign)
	if err != nil {
		return nil, err
	}
	var best *Result
	var iterations, evaluations int
	for _, method := range defaultMethods(o) {
		attempt := options
		if attempt.Method = method; options.MaxIter > 0 {
			attempt.MaxIter -= iterations
		}
		if best != nil && options.Observer != nil {
			attempt.Observer = continued(options.Observer, iterations, evaluations)
		}
		r, err := solve(ctx, p, start, attempt, sign)
		if err != nil {
			return nil, err
		}
		iterations, evaluations = iterations+r.Iterations, evaluations+r.Evaluations
		if best == nil || r.beats(best, sign) {
			best = r
		}
		if r.Stop == Canceled || r.Stop == Timeout {
			best.Stop, best.Message = r.Stop, r.Message
			break
		}
		if best.Stop.Converged() || sign*best.Value < -runaway || options.MaxIter > 0 && iterations >= options.MaxIter {
			break
		}
	}
	best.Iterations, best.Evaluations = iterations, evaluations
	return best, nil
}

// beats goes by value, except that convergence makes up for a difference in the last digits. Against a run that
// levelled off it must be clearly lower, or it has only gone further down the same slope.
func (r *Result) beats(other *Result, sign float64) bool {
	slack := 0.0
	switch {
	case r.Stop.Converged() && other.Stop == Unbounded:
		slack = -1e-7 * magnitude(other.Value)
	case r.Stop.Converged():
		slack = 1e-9 * magnitude(other.Value)
	}
	return sign*r.Value < sign*other.Value+slack
}

// continued shows an observer a later attempt as more of the first.
func continued(observer func(Iteration) error, iterations, evaluations int) func(Iteration) error {
	return func(it Iteration) error {
		if it.Index == 0 {
			return nil
		}
		it.Index, it.Evaluations = it.Index+iterations, it.Evaluations+evaluations
		return observer(it)
	}
}
