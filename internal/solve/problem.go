package solve

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
)

// A Problem is data that is ready to be fitted.
type Problem struct {
	// Rows counts the rows that it fits, and Notes says which columns were dropped.
	Rows  int
	Notes []string

	*space
	data    pass.Data
	family  loss.Family
	summary summary
	weight  float64
	// gram has no rows if the design is too wide for it. factored is its root, if there is no penalty.
	gram     kernel.Matrix
	factored *factored
	null     nullModel
	// zoom is the most by which a column's unit has been shrunk below its standard deviation.
	zoom float64
	// folds are the parts that cross-validation holds out in turn.
	folds []fold
	// absent is what a model of it has for [design.Design.Absent].
	absent []int32
}

type fold struct {
	data    pass.Data
	summary summary
}

// Prepare summarises the loaded data, less any rows held out, and cuts it into folds if there are to be any.
// The problem suits the settings' family, and any penalty if they have one, or else none.
func Prepare(ctx context.Context, loaded *pass.Loaded, subset pass.Subset, s *Settings) (*Problem, error) {
	layout := loaded.Plan.Layout()
	if s.Family == (loss.Multinomial{}) && layout.Find(design.Offset) >= 0 {
		return nil, errors.New("the multinomial family takes no offset, since one number added to every class changes nothing")
	}
	job, known := loaded.Rider, loaded.Sums
	if job == nil {
		var err error
		if job, err = s.summaryJob(layout, loaded.Shift); err != nil {
			return nil, err
		}
		known = nil
	}
	data := loaded.Data
	if _, gram := job.(*pass.Cross); !gram {
		data.Keep = pass.KeepAll // the design has proved too wide to be fitted from one pass
	}
	data.Subset = pass.Subset{Seed: subset.Seed, Holdout: subset.Holdout, Spared: subset.Spared}
	parts := []pass.Data{data}
	if subset.Folds > 0 {
		// Each fold keeps its own sums, and the Gram matrix of the others.
		if err := s.afford((2*subset.Folds+1)*job.Size(), layout.Slots); err != nil {
			return nil, err
		}
		parts = make([]pass.Data, subset.Folds)
		for k := range parts {
			parts[k], subset.Fold, subset.InFold = data, k, true
			parts[k].Subset = subset
		}
	}
	each, whole, err := summarise(ctx, parts, job, known)
	if err != nil {
		return nil, err
	}
	if subset.Holdout > 0 && subset.Spared == nil {
		if subset.Spared, err = rowsToSpare(ctx, loaded.Data, whole); err != nil {
			return nil, err
		} else if subset.Spared != nil {
			return Prepare(ctx, loaded, subset, s)
		}
	}
	p, err := newProblem(ctx, data, whole, s)
	if err == nil && p.outputs > 1 && !s.Penalised() && p.canFormHessian() {
		err = s.affordMatrices(p.size()) // better now than in the audit
	}
	if err == nil && !s.Penalised() {
		p.absent, err = p.absentCombinations(ctx)
	}
	for k := 0; err == nil && k < subset.Folds; k++ {
		p.folds = append(p.folds, fold{parts[k], each[k]})
	}
	return p, err
}

func newProblem(ctx context.Context, data pass.Data, whole summary, s *Settings) (*Problem, error) {
	p := &Problem{data: data, family: s.Family, summary: whole, weight: whole.weight(), zoom: 1}
	if p.Rows = int(whole.sums[pass.HeaderRows]); p.Rows == 0 {
		return nil, errors.New("no rows are left to fit: hold out fewer")
	}
	if mean := p.weight / float64(p.Rows); !(mean > 1e-100 && mean < 1e100) {
		return nil, errors.New("the weights are too large or too small to be squared: rescale them to a mean between 1e-100 and 1e100")
	}
	sp, constant, err := newSpace(data.Plan.Layout(), s.Family, whole)
	if err != nil {
		return nil, err
	}
	p.space = sp
	if constant != nil {
		p.Notes = append(p.Notes, "dropped for being constant: "+p.list(constant))
	}
	if p.coefficients() == 0 {
		return nil, errors.New("the model has no intercept and no usable feature, so there is nothing to fit")
	}
	if !s.Penalised() && p.coefficients() > p.Rows {
		return nil, fmt.Errorf("there are more coefficients (%d) than rows (%d), so countless fits are equally good: add a penalty with --l2 or --l1, or use fewer features",
			p.coefficients(), p.Rows)
	}
	p.gram = sp.gram(whole)
	if !s.Penalised() {
		if err := p.settleRank(ctx); err != nil {
			return nil, err
		}
	}
	return p, p.fitNull(ctx)
}

// coefficients counts those of one output.
func (p *Problem) coefficients() int {
	if p.layout.Intercept {
		return p.width()
	}
	return p.width() - 1
}

func (p *Problem) hasGram() bool { return p.gram.Rows > 0 }

// quadratic reports whether the Gram matrix holds all there is to know about the loss.
func (p *Problem) quadratic() bool { return p.hasGram() && p.family == (loss.Gaussian{}) }

func (p *Problem) list(slots []int) string {
	names := make([]string, len(slots))
	for i, slot := range slots {
		names[i] = strconv.Quote(p.layout.Name(slot))
	}
	return design.List(names)
}

// A Parameter is one coefficient of a model.
type Parameter struct {
	// Name is the column's, and Class is the label that it belongs to in a multinomial model.
	Name, Class string
	// Scale is the standard deviation of the column, which makes coefficients comparable. It is 0 for an intercept.
	Scale float64
}

// Parameters lists the coefficients that solvers move, in order.
func (p *Problem) Parameters() []Parameter {
	parameters := make([]Parameter, 0, p.size())
	for i := range p.size() {
		if !p.fixed(i) {
			parameters = append(parameters, p.parameter(i))
		}
	}
	return parameters
}

func (p *Problem) parameter(i int) Parameter {
	parameter := Parameter{Name: "(intercept)"}
	if a := p.axis(i); a.slot != pass.One {
		parameter = Parameter{Name: p.layout.Name(a.slot), Scale: a.sd}
	}
	if p.outputs > 1 {
		parameter.Class = p.layout.Labels()[i/p.width()]
	}
	return parameter
}

// compact drops the fixed coordinates of a vector, in place, so that it lines up with the Parameters.
func (p *Problem) compact(values []float64) []float64 {
	if p.layout.Intercept {
		return values
	}
	kept := values[:0]
	for k := range p.outputs {
		kept = append(kept, p.of(k, values)[1:]...)
	}
	return kept
}

// FullName is the name, with the class after it if there is one.
func (p Parameter) FullName() string {
	if p.Class == "" {
		return p.Name
	}
	return p.Name + " [" + p.Class + "]"
}

// expand is the inverse of compact, and makes a copy.
func (p *Problem) expand(values []float64) []float64 {
	full := make([]float64, p.size())
	for k := range p.outputs {
		copy(p.of(k, full)[p.width()-p.coefficients():], values[k*p.coefficients():])
	}
	return full
}
