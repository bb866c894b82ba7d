package descent

import (
	"errors"
	"fmt"
	"math"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/model"
)

// A Row is one row to predict. It needs an entry for each of [Model.Columns], by exact name, and may have others.
type Row struct {
	// Numbers holds the numeric features and any offset. NaN is a missing value, for which a model fitted with
	// [MissingMean] has a stand-in. A date is days since 1970-01-01 UTC.
	Numbers map[string]float64
	// Levels holds the categories. As in a file, surrounding space and Unicode form make no difference.
	Levels map[string]string
	// Index and Value are the sparse features: their numbers, and their values.
	Index []int32
	Value []float64
}

// What a [RowError] wraps.
var (
	ErrMissing   = model.ErrMissing   // the row lacks a value
	ErrUnseen    = model.ErrUnseen    // it has a level, or a combination of levels, that the model was not fitted to
	ErrUndefined = model.ErrUndefined // a value, a term such as log(0), or the prediction is not finite
)

// A RowError says why a row has no prediction.
type RowError struct {
	// Column is the one at fault, or empty if the prediction overflowed. Level is set for an unseen one.
	Column, Level string
	// Err wraps [ErrMissing], [ErrUnseen] or [ErrUndefined].
	Err error
}

func (e *RowError) Error() string { return e.Err.Error() }

func (e *RowError) Unwrap() error { return e.Err }

// Predict returns the mean of the target for a row; for a binomial model, the probability of the last label.
// A row that cannot be predicted gives a [*RowError]. After the first call, Predict allocates nothing.
func (m *Model) Predict(row Row) (float64, error) {
	if len(m.fitted.Intercepts) > 1 {
		return math.NaN(), errors.New("a multinomial model predicts a class, not a number: use Classify")
	}
	mean, fault := m.fitted.Predict((*model.Row)(&row))
	if fault != nil {
		return mean, (*RowError)(fault)
	}
	return mean, nil
}

// Classify returns the likeliest label for a row. Unless probabilities is nil, it must have an element for each
// of [Model.Labels], which Classify fills in. Errors and allocation are as for [Model.Predict].
func (m *Model) Classify(row Row, probabilities []float64) (label string, err error) {
	labels := m.fitted.Target().Levels
	switch {
	case labels == nil:
		return "", fmt.Errorf("a %s model predicts a number, not a class: use Predict", m.Family())
	case probabilities == nil:
		var room [design.MaxClasses]float64
		probabilities = room[:len(labels)]
	case len(probabilities) != len(labels):
		return "", fmt.Errorf("there is room for %d probabilities, but the model has %d labels", len(probabilities), len(labels))
	}
	class, fault := m.fitted.Classify((*model.Row)(&row), probabilities)
	if fault != nil {
		return "", (*RowError)(fault)
	}
	return labels[class], nil
}
