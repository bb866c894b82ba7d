package descent

import (
	"errors"
	"time"
)

// A Family is the loss that a fit minimises.
type Family string

// The families.
const (
	Gaussian    Family = "gaussian"    // least squares
	Binomial    Family = "binomial"    // logistic regression, on any two labels
	Multinomial Family = "multinomial" // softmax regression
	Poisson     Family = "poisson"     // counts, with a log link
	Huber       Family = "huber"       // least squares that resists outliers
)

// A Solver is a way to the optimum. All reach it, except that the noisy ones stop within 1e-4 of its loss.
type Solver string

// The solvers.
const (
	Auto      Solver = "auto" // the fastest route for the data's shape
	OLS       Solver = "ols"  // least squares, solved directly
	Batch     Solver = "batch"
	SGD       Solver = "sgd"       // noisy
	MiniBatch Solver = "minibatch" // noisy
	Momentum  Solver = "momentum"
	Nesterov  Solver = "nesterov"
	Adam      Solver = "adam" // noisy
	SVRG      Solver = "svrg"
	Newton    Solver = "newton"
	BFGS      Solver = "bfgs"
	LBFGS     Solver = "lbfgs"
	CG        Solver = "cg"
)

// Missing says what becomes of a row that lacks a value.
type Missing string

// What to do about missing values.
const (
	MissingDrop  Missing = "drop"
	MissingError Missing = "error"
	// MissingMean puts a numeric feature's mean in its place, and drops the rows that lack anything else.
	MissingMean Missing = "mean"
)

// ErrOptions is wrapped by the error for options that are wrong whatever the data.
var ErrOptions = errors.New("bad options")

// Options steer a fit. Each has the name of the command's flag, which is what messages call it.
// The zero value fits the source's own target on all other columns.
type Options struct {
	// Target is the column to predict. A Formula, or a source that has a target of its own, can name it instead.
	Target string
	// Features are the columns to predict it from. The default is all that have no other use, less those in Drop,
	// row indexes and text that looks like an ID.
	Features, Drop []string
	// Formula gives the target and the terms at once: "price ~ . - id + log(area) + powers(age, 3) + rooms:town".
	Formula string
	// Categorical names numeric columns whose values are levels. Text columns always are.
	Categorical []string
	// Weights names a column that says how much each row counts, and Offset one that is added to each row's score.
	Weights, Offset string
	NoIntercept     bool
	// Missing defaults to MissingDrop.
	Missing Missing

	// Family defaults to Gaussian for a numeric target, and to Binomial or Multinomial for text.
	Family Family
	// L1 and L2 add L1·‖b‖₁ + L2/2·‖b‖² to the mean loss, where b is the coefficients of standardised features.
	L1, L2 float64
	// AutoL1 or AutoL2 has cross-validation choose that penalty.
	AutoL1, AutoL2 bool
	// CV is the number of folds to cross-validate on. The default is none, or 5 to choose a penalty.
	CV int
	// Holdout is the share of rows to leave out of the fit and score it on.
	Holdout float64
	// RobustSE gives sandwich standard errors (HC1) in place of classical ones.
	RobustSE bool
	// Confidence is the level of the coefficients' intervals. The default is 0.95.
	Confidence float64

	// Solver defaults to Auto.
	Solver Solver
	// Rate makes the solver the textbook one, θ ← θ − Rate·∇J from θ = 0. By default the steps are chosen.
	Rate float64
	// Schedule scales the Rate: constant (the default), inverse, inverse-sqrt, exponential or cosine.
	Schedule string
	// BatchSize is the number of rows in a step. The default is 1 for SGD and SVRG, 32 for MiniBatch, else all.
	BatchSize int
	// Init is the coefficients to start from, in the order of the result; one zero stands for all. RandomInit draws
	// them. The default is the model with no features, or zeros if there is a Rate.
	Init       []float64
	RandomInit bool
	// Seed fixes the shuffles, the folds, the holdout and a random start.
	Seed uint64
	// NoStandardize makes the steps and the penalty act on the features as they are.
	NoStandardize bool
	// NoShuffle has the stochastic solvers take the rows in order.
	NoShuffle bool

	// MaxIter limits the iterations, which are epochs for a stochastic solver. The default depends on the solver;
	// a negative number is no limit.
	MaxIter int
	// Tol is the largest gradient that counts as zero, on standardised features and as a share of a typical row's.
	// The default is 1e-10. For a noisy solver it is the estimated share by which the loss exceeds the optimum.
	// A negative number turns the test off.
	Tol float64
	// TolLoss also counts it as convergence when an iteration changes the objective by at most this share,
	// and TolStep when a step is at most this long. Both are off by default.
	TolLoss, TolStep float64
	// Timeout stops the solver once this long has passed since the fit began. The default is no limit.
	Timeout time.Duration

	// Observer sees the start and each iteration. An error from it ends the fit.
	Observer func(Iteration) error
	// Record has the result carry a [Recording], to draw pictures from. That takes a few more passes.
	Record bool
	Resources
}

// An Iteration is the state of a solver. Its slices are reused, and must not be changed.
type Iteration struct {
	// Index is 0 at the start.
	Index int
	// Objective is Loss plus the penalty.
	Loss, Objective float64
	// GradientNorm, Rate and Step, the length of the last step, are in the coordinates that the solver steps in.
	GradientNorm, Rate, Step float64
	// Coefficients and the objective's Gradient are in the user's units, and line up with Names.
	Names                  []string
	Coefficients, Gradient []float64
}
