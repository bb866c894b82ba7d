// Package loss holds the families. A family is only its derivatives: scores in; value, slope and curvature out.
package loss

import (
	"encoding/gob"
	"fmt"
	"strings"

	"github.com/descent/descent/internal/kernel"
)

// A Family is a loss of one row, as a function of that row's scores. Scores have a row for each output
// and a column for each row of data.
type Family interface {
	Name() string
	// Derive fills in the loss and its derivatives for the targets y.
	Derive(out *Derivatives, scores *kernel.Matrix, y []float64)
	// Predict turns scores into means or probabilities, in place.
	Predict(scores kernel.Matrix)
}

// A Scalar is a family of one output that can also give the slope of a single row, for steps that wait on it.
type Scalar interface {
	Slope(score, y float64) float64
}

// Derivatives are a family's output for some rows, unweighted.
type Derivatives struct {
	Value []float64
	// Slope has the shape of the scores, as does Curvature. With several outputs, Curvature holds the
	// probabilities p, and the second derivative is diag(p) − ppᵀ.
	Slope, Curvature kernel.Matrix
}

var families = []Family{Gaussian{}, Binomial{}, Multinomial{}, Poisson{}, Huber{}}

func init() {
	for _, family := range families {
		gob.Register(family)
	}
}

// Names lists the families.
func Names() (names []string) {
	for _, family := range families {
		names = append(names, family.Name())
	}
	return names
}

// Named returns the family of that name.
func Named(name string) (Family, error) {
	for _, family := range families {
		if family.Name() == name {
			return family, nil
		}
	}
	return nil, fmt.Errorf("unknown family %q: choose from %s", name, strings.Join(Names(), ", "))
}

// Outputs is the number of scores that a row has under the family, given the number of classes.
func Outputs(f Family, classes int) int {
	if f == (Multinomial{}) {
		return classes
	}
	return 1
}

// OfResidual reports whether the loss depends only on the target minus the score, so both can be shifted.
func OfResidual(f Family) bool {
	_, huber := f.(Huber)
	return huber || f == (Gaussian{})
}
