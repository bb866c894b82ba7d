package solve

import (
	"cmp"
	"fmt"

	"github.com/descent/descent/optimize"
)

// A stage is one run of a method.
type stage struct {
	method optimize.Method
	frame  *frame
	// patience, if set, is the number of iterations after which the next stage takes over.
	patience int
}

// A route is a way to the optimum. One with no stages solves directly.
type route struct {
	stages []stage
	// reason says why the solver auto chose it.
	reason string
}

// hessianIsCheap reports whether one takes about a millisecond.
func (p *Problem) hessianIsCheap() bool {
	return float64(p.Rows)*float64(p.size())*float64(p.size()) <= 2e7
}

func (o *objective) route(s *Settings) (route, error) {
	switch name := s.Named(); name {
	case Auto:
		return o.fastestRoute(s), nil
	case OLS:
		return route{}, nil
	default:
		steps := s.Steps
		steps.BatchSize = o.batchSize(s)
		method, err := optimize.MethodNamed(name, steps)
		frame := o.standardFrame()
		// A sampler needs the frame in which a ridge is the same on every slope.
		if name != "newton" && (s.Steps.Rate > 0 || s.Raw || s.Stochastic() && s.L2 > 0 && !o.layout.Intercept) {
			frame = o.featureFrame(s.Raw)
		}
		r := route{stages: []stage{{method: method, frame: frame}}}
		if s.Solver == Auto {
			r.reason = "a rate, schedule or batch size asks for gradient descent"
		}
		return r, err
	}
}

// batchSize is the number of rows in a step, or 0 for all.
func (p *Problem) batchSize(s *Settings) int {
	switch {
	case s.Steps.BatchSize > 0 || !s.Stochastic():
		return s.Steps.BatchSize
	case s.Named() == "minibatch":
		return optimize.DefaultBatchSize
	case s.Named() == "svrg" && s.Steps.Rate == 0:
		// Each of its steps touches every coefficient, which on a wide, sparse design dwarfs the cost of one row.
		const slotsPerRow = 256
		return 1 + (p.layout.Slots-p.layout.Dense)/slotsPerRow
	}
	return 1
}

func (o *objective) fastestRoute(s *Settings) route {
	newton := stage{method: optimize.Newton{}, frame: o.standardFrame()}
	size := o.size()
	switch {
	case o.quadratic() && o.lasso == nil:
		return route{reason: "least squares can be solved directly"}
	case o.quadratic():
		return route{[]stage{newton}, "coordinate descent finds the lasso's exact zeros from the Gram matrix"}
	case !o.canFormHessian():
		return route{[]stage{o.quasiNewton(o.nullMetric())}, fmt.Sprintf("%d coefficients are too many for a Hessian to pay", o.size())}
	case s.FewPasses && size <= maxOptionalMatrix:
		return route{[]stage{newton}, "it needs the fewest passes over the data"}
	case o.hessianIsCheap():
		return route{[]stage{newton}, "the Hessian is cheap for data of this size"}
	case o.lasso != nil && size <= maxOptionalMatrix/4:
		return route{[]stage{newton}, "coordinate descent on each Newton step finds the lasso's exact zeros in few passes"}
	}
	return route{[]stage{o.quasiNewton(o.nullMetric()), newton}, "on decorrelated features it needs few passes, each far cheaper than a Hessian"}
}

// quasiNewton is L-BFGS from the given inverse Hessian, which mostly needs a dozen or two cheap passes.
// Where Newton's method could take over, it gets about as long as that would need.
func (o *objective) quasiNewton(metric func(v []float64)) stage {
	quick := stage{method: optimize.LBFGS{Precondition: metric}, frame: o.standardFrame()}
	if o.canFormHessian() {
		quick.patience = 40 + o.size()/2
	}
	return quick
}

// Suits returns why the settings' solver cannot be used on the problem, if it cannot.
func (p *Problem) Suits(s *Settings) error {
	if name := s.Named(); name == OLS && !p.hasGram() || name == "newton" && s.hasL1() && !p.canFormHessian() {
		return cmp.Or(s.Check(), fmt.Errorf("%d coefficients are too many to race solver %s: use lbfgs", p.size(), name))
	}
	return s.Check()
}
