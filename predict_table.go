package descent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/internal/solve"
	"github.com/descent/descent/table"
)

// Unseen says what becomes of a row with a level that the model was not fitted to.
type Unseen string

// What to do about unseen levels.
const (
	UnseenEmpty    Unseen = "empty" // the row gets no prediction
	UnseenError    Unseen = "error"
	UnseenBaseline Unseen = "baseline" // the row is taken to have the first level
)

func (u Unseen) policy() (design.Policy, error) {
	policy, known := map[Unseen]design.Policy{"": design.Drop, UnseenEmpty: design.Drop, UnseenError: design.Refuse, UnseenBaseline: design.Substitute}[u]
	if !known {
		return 0, optionError{fmt.Errorf("--unseen is %q: choose from empty, error and baseline", u)}
	}
	return policy, nil
}

// An Interval is a kind of bounds around a prediction.
type Interval string

// The kinds of interval.
const (
	// IntervalConfidence bounds the mean; for a binomial model, the probability of the last label.
	IntervalConfidence Interval = "confidence"
	// IntervalPrediction bounds a new observation of weight 1, for the gaussian family.
	IntervalPrediction Interval = "prediction"
)

// PredictOptions steer [Model.PredictTable] and [Model.WritePredictions]. The zero value works.
type PredictOptions struct {
	// Unseen says what becomes of a row with a level that the model has not seen. By default it has no prediction.
	Unseen Unseen
	// Interval asks for lower and upper bounds, at the level Confidence, which defaults to 0.95.
	Interval   Interval
	Confidence float64
	// Keep names the columns that WritePredictions copies in front of the prediction.
	Keep []string
	// Raw has WritePredictions write text as it is, even where a spreadsheet would run it as a formula.
	Raw bool
	Resources
}

// Predictions have an entry for each row of a table, which is NaN or "" where the row has no prediction.
// A slice that does not apply is nil.
type Predictions struct {
	// Values are what [Model.Predict] returns, and Labels and Probabilities what [Model.Classify] does.
	Values        []float64
	Labels        []string
	Probabilities [][]float64
	// Lower and Upper are the interval around Values.
	Lower, Upper []float64
	// Notes say which rows have no prediction, and why.
	Notes []string
}

// PredictTable predicts every row of a source, in which it finds the model's columns by name.
func (m *Model) PredictTable(ctx context.Context, src table.Source, o PredictOptions) (*Predictions, error) {
	request, err := m.request(src, &o)
	if err != nil {
		return nil, err
	}
	predictions, err := m.fitted.Collect(ctx, request)
	return (*Predictions)(predictions), err
}

// WritePredictions is [Model.PredictTable] as CSV, in memory that does not grow with the rows. The columns are
// the kept ones, prediction, a classifier's p_LABEL for each label, and an interval's lower and upper.
// Nothing is written until the whole source has been read without an error.
func (m *Model) WritePredictions(ctx context.Context, w io.Writer, src table.Source, o PredictOptions) (notes []string, err error) {
	request, err := m.request(src, &o)
	if err != nil {
		return nil, err
	}
	return m.fitted.WriteCSV(ctx, w, request, o.Keep, o.Raw)
}

func (m *Model) request(src table.Source, o *PredictOptions) (*model.Request, error) {
	shared := Options{Confidence: o.Confidence, Resources: o.Resources}
	if err := cmp.Or(shared.checkValues(), m.checkInterval(o.Interval)); err != nil {
		return nil, optionError{err}
	}
	unseen, err := o.Unseen.policy()
	if err != nil {
		return nil, err
	}
	r := &model.Request{Source: src, Unseen: unseen, Threads: o.threads(), Memory: o.memory(), Progress: o.Progress}
	if o.Interval != "" {
		r.Interval = &model.Interval{Critical: solve.Critical(cmp.Or(o.Confidence, defaultConfidence), m.fitted.Spread.DF)}
	}
	if o.Interval == IntervalPrediction {
		r.Interval.Noise = m.fitted.Spread.ResidualSD
	}
	return r, nil
}

func (m *Model) checkInterval(interval Interval) error {
	switch {
	case interval == "":
	case interval != IntervalConfidence && interval != IntervalPrediction:
		return fmt.Errorf("--interval is %q: choose from confidence and prediction", interval)
	case m.Family() == Multinomial:
		return errors.New("a multinomial model has no intervals: leave out --interval")
	case m.fitted.Spread == nil:
		return fmt.Errorf("this model has no intervals: they need a converged fit of at most %d coefficients that has standard errors, "+
			"so no penalty and no noisy solver", model.MaxSpread)
	case interval == IntervalPrediction && m.Family() != Gaussian:
		return fmt.Errorf("prediction intervals assume normal errors, which a %s model does not: use --interval confidence", m.Family())
	}
	return nil
}
