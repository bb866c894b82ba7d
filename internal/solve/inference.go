package solve

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/linalg"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// A Covariance is that of a solution's estimates.
type Covariance struct {
	// StdErrors lines up with the problem's Parameters.
	StdErrors []float64
	// DF is the residual degrees of freedom for t statistics, or 0 where they are z statistics.
	DF int

	// root·rootᵀ is the covariance, with each intercept taken at the columns' centres.
	root kernel.Matrix
}

// ErrNoInference is wrapped by the error that says why a solution has no standard errors.
var ErrNoInference = errors.New("no standard errors or p-values")

func noInference(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrNoInference, fmt.Sprintf(format, args...))
}

// residualDF is the number of rows less the number of free coefficients.
func (p *Problem) residualDF() int { return p.Rows - p.freeCoefficients() }

func (p *Problem) freeCoefficients() int { return max(p.outputs-1, 1) * p.coefficients() }

func (sol *Solution) allowsInference(s *Settings) error {
	switch p := sol.objective.Problem; {
	case s.Penalised():
		return noInference("a penalty biases the estimates on purpose, so the usual formulas do not hold")
	case !sol.Converged():
		return noInference("they hold only at the optimum")
	case s.Noisy():
		return noInference("solver %s stops near the optimum, not at it; --solver auto gives them", sol.Solver)
	case !p.hasGram() || !p.quadratic() && !p.canFormHessian():
		return noInference("they need a matrix of all pairs of coefficients, which is formed for at most %d", maxMatrix)
	case p.residualDF() <= 0:
		return noInference("there are no more rows than coefficients")
	}
	return nil
}

// Covariance returns the kind of covariance that the settings ask for.
func (sol *Solution) Covariance(ctx context.Context, s *Settings) (*Covariance, error) {
	if err := sol.allowsInference(s); err != nil {
		return nil, err
	}
	o := sol.objective
	root, variance, err := sol.classicalRoot(ctx, s.RobustSE)
	if err == nil && s.RobustSE {
		root, err = o.sandwich(ctx, sol.t, root)
		variance = float64(o.Rows) / float64(o.residualDF())
	}
	if err != nil {
		return nil, err
	}
	c := &Covariance{root: kernel.NewMatrix(root.Rows, root.Cols), StdErrors: make([]float64, o.size())}
	if o.family == (loss.Gaussian{}) {
		c.DF = o.residualDF()
	}
	intercept := make([]float64, root.Cols)
	for k := range o.outputs {
		clear(intercept)
		for j, a := range o.axes {
			i := k*o.width() + j
			row := c.root.Row(i)
			if !o.fixed(i) && (o.outputs == 1 || k > 0) {
				floats.ScaleTo(row, math.Sqrt(variance/o.weight)/a.unit, root.Row(i))
			}
			if c.StdErrors[i] = math.Sqrt(kernel.Dot(row, row)); j == 0 {
				copy(intercept, row)
			}
			kernel.Axpy(intercept, -a.center, row)
		}
		c.StdErrors[k*o.width()] = math.Sqrt(kernel.Dot(intercept, intercept))
	}
	c.StdErrors = o.compact(c.StdErrors)
	return c, nil
}

// classicalRoot returns the inverse of the root of the mean Hessian, and the variance of a row of weight 1.
func (sol *Solution) classicalRoot(ctx context.Context, robust bool) (root kernel.Matrix, variance float64, err error) {
	o := sol.objective
	if o.quadratic() {
		return o.factored.inverse, 2 * sol.Loss * o.weight / float64(o.residualDF()), nil
	}
	if o.family == (loss.Huber{}) && !robust {
		variance, err = sol.huberVariance(ctx)
		return o.factored.inverse, variance, err
	}
	hessian, err := o.lossHessian(ctx, sol.t)
	if err != nil {
		return root, 0, err
	}
	factor := linalg.Cholesky(hessian, o.size(), o.diagonal(), hessianFloor)
	if factor.Skipped > 0 {
		return root, 0, noInference("the loss is all but flat in some direction; look for nearly collinear columns or rare levels")
	}
	return factor.Inverse(), 1, nil
}

// huberVariance is Huber's small-sample estimate, which MASS::rlm and statsmodels also use.
func (sol *Solution) huberVariance(ctx context.Context) (float64, error) {
	o := sol.objective
	sums, err := o.data.Sum(ctx, &pass.Score{Linear: o.linear(sol.t), Family: sol.Family()})
	if err != nil {
		return 0, err
	}
	inside := sums[pass.SumCurvature] / o.weight
	correction := (1 + float64(o.coefficients())/float64(o.Rows)*(1-inside)/inside) / inside
	return correction * correction * sums[pass.SumSquaredSlope] / float64(o.residualDF()), nil
}

// sandwich returns a root of H⁻¹·M·H⁻¹, where H⁻¹ = bread·breadᵀ and M is the mean outer product of the rows'
// gradients. It factors breadᵀ·M·bread, which is well conditioned even when H is not.
func (o *objective) sandwich(ctx context.Context, t []float64, bread kernel.Matrix) (kernel.Matrix, error) {
	cross := o.crossAt(o.linear(t))
	cross.Spread = true
	sums, err := o.data.Sum(ctx, cross)
	if err != nil {
		return bread, err
	}
	n := o.size()
	half, middle, transposed, root := kernel.NewMatrix(n, n), kernel.NewMatrix(n, n), kernel.NewMatrix(n, n), kernel.NewMatrix(n, n)
	for i := range n {
		for j, x := range bread.Row(i) {
			transposed.Row(j)[i] = x
		}
	}
	kernel.AddProduct(half, transposed, o.outerProducts(cross, sums))
	kernel.AddProduct(middle, half, bread)
	kernel.AddScores(root, linalg.Cholesky(middle, n, nil, hessianFloor).Matrix, bread)
	return root, nil
}
