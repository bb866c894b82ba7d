package model

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// A Row is one row's values. Package descent documents its twin.
type Row struct {
	Numbers map[string]float64
	Levels  map[string]string
	Index   []int32
	Value   []float64
}

// The reasons why a row has no prediction.
var (
	ErrMissing   = errors.New("missing value")
	ErrUnseen    = errors.New("unseen level")
	ErrUndefined = errors.New("undefined value")
)

// A Fault is why a row has no prediction. Err wraps one of the reasons.
type Fault struct {
	Column, Level string
	Err           error
}

func newFault(reason error, column, level, format string, args ...any) *Fault {
	return &Fault{column, level, fmt.Errorf("%w: %s", reason, fmt.Sprintf(format, args...))}
}

// A rowTerm is a term with its columns looked up. It needs no memory that grows with the model.
type rowTerm struct {
	*design.Span
	// local is Span.Numeric with the columns numbered by their position in it.
	local []formula.Factor
	// codes has a map from spelling to level for each of Span.Categories.
	codes []levelCodes
}

type levelCodes struct {
	exact    map[string]int
	meanings func() cell.Meanings
}

func (m *Model) prepareTerms() {
	codes := make([]levelCodes, len(m.Design.Variables))
	for i, v := range m.Inputs() {
		if v.IsCategory() {
			codes[i] = levelCodes{maps.Collect(Spellings(v.Levels)), sync.OnceValue(func() cell.Meanings { return cell.NewMeanings(v.Levels) })}
		}
	}
	m.layout = m.Design.Layout()
	for _, span := range m.layout.Spans {
		term := rowTerm{Span: &span}
		for i, factor := range span.Numeric {
			factor.Column = i
			term.local = append(term.local, factor)
		}
		for _, variable := range span.Categories {
			term.codes = append(term.codes, codes[variable])
		}
		m.terms = append(m.terms, term)
	}
}

// Spellings yields each level with its code, and its decomposed form too where that differs,
// for those who cannot afford to compose text.
func Spellings(levels []string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for code, level := range levels {
			decomposed := norm.NFD.String(level)
			if !yield(level, code) || decomposed != level && !yield(decomposed, code) {
				return
			}
		}
	}
}

// Predict returns the mean, or the probability of the second of two labels.
func (m *Model) Predict(row *Row) (float64, *Fault) {
	var score [1]float64
	if fault := m.scoreRow(row, score[:]); fault != nil {
		return math.NaN(), fault
	}
	if m.invertLink(asColumn(score[:])); !finite(score[0]) {
		return math.NaN(), overflow()
	}
	return score[0], nil
}

// Classify returns the likeliest class, and fills in each class's probability.
func (m *Model) Classify(row *Row, probabilities []float64) (class int, fault *Fault) {
	scores := probabilities[len(probabilities)-len(m.Intercepts):]
	if fault := m.scoreRow(row, scores); fault != nil {
		return 0, fault
	}
	class = pass.Likeliest(asColumn(scores), 0)
	if m.toProbabilities(asColumn(probabilities)); !finite(probabilities[0]) {
		return 0, overflow()
	}
	return class, nil
}

func overflow() *Fault {
	return newFault(ErrUndefined, "", "", "the prediction is too large for a float64")
}

func asColumn(values []float64) kernel.Matrix {
	return kernel.Matrix{Data: values, Rows: len(values), Cols: 1, Stride: 1}
}

// invertLink is Family.Predict, spelled out because a call through the interface would move scores to the heap.
func (m *Model) invertLink(scores kernel.Matrix) {
	switch family := m.Family.(type) {
	case loss.Binomial:
		family.Predict(scores)
	case loss.Multinomial:
		family.Predict(scores)
	case loss.Poisson:
		family.Predict(scores)
	}
}

// toProbabilities works in place on a row for each class. A binomial model's scores are in the second;
// the first class gets its own logistic, because 1 − p would lose a tiny probability.
func (m *Model) toProbabilities(p kernel.Matrix) {
	if len(m.Intercepts) == 1 {
		for i, score := range p.Row(1) {
			p.Data[i] = -score
		}
		m.invertLink(p.Slice(1, 2, 0, p.Cols))
	}
	m.invertLink(p)
}

func (m *Model) scoreRow(row *Row, scores []float64) (fault *Fault) {
	m.termsOnce.Do(m.prepareTerms)
	offset := 0.0
	if inputs := m.Inputs(); len(inputs) > 0 && inputs[len(inputs)-1].Role == design.Offset {
		offset, fault = row.number(&inputs[len(inputs)-1])
	}
	for k, intercept := range m.Intercepts {
		scores[k] = intercept + offset
	}
	for t := 0; t < len(m.terms) && fault == nil; t++ {
		if m.terms[t].Sparse {
			fault = m.addSparse(row, t, scores)
		} else {
			fault = m.addTerm(row, &m.terms[t], scores)
		}
	}
	return fault
}

func (m *Model) addSlot(slot int, x float64, scores []float64) {
	for k := range scores {
		scores[k] += x * m.Slopes.Data[k*m.Slopes.Stride+slot]
	}
}

func (m *Model) addTerm(row *Row, term *rowTerm, scores []float64) (fault *Fault) {
	var values [maxFactors]float64
	for i, factor := range term.Numeric {
		if values[i], fault = row.number(&m.Design.Variables[factor.Column]); fault != nil {
			return fault
		}
	}
	x := design.Product(term.local, values[:]).High
	if !finite(x) {
		return m.undefined(term, values[:])
	}
	position := 0
	for i, variable := range term.Categories {
		v := &m.Design.Variables[variable]
		code, fault := row.level(v, term.codes[i])
		if fault != nil {
			return fault
		}
		position = position*len(v.Levels) + code
	}
	if m.Design.IsAbsent(term.First + position) {
		last := &m.Design.Variables[term.Categories[len(term.Categories)-1]]
		return newFault(ErrUnseen, last.Name, last.Levels[position%len(last.Levels)],
			"the model was not fitted to the combination %q", m.layout.Name(term.First+position))
	}
	m.addSlot(term.First+position, x, scores)
	return nil
}

// undefined blames the first factor that is undefined by itself, or else the first of all.
func (m *Model) undefined(term *rowTerm, values []float64) *Fault {
	byVariable, culprit := make([]float64, len(m.Design.Variables)), term.Numeric[0].Column
	for i := len(term.Numeric) - 1; i >= 0; i-- {
		if byVariable[term.Numeric[i].Column] = values[i]; !finite(design.Product(term.local[i:i+1], values).High) {
			culprit = term.Numeric[i].Column
		}
	}
	return newFault(ErrUndefined, m.Design.Variables[culprit].Name, "", "%s", m.Design.DescribeUndefined(term.Numeric, byVariable))
}

func (m *Model) addSparse(row *Row, t int, scores []float64) *Fault {
	span, name := m.terms[t].Span, m.Design.Variables[m.Design.Terms[t][0].Column].Name
	if len(row.Index) != len(row.Value) {
		return newFault(ErrMissing, name, "", "the row has %d feature numbers but %d values", len(row.Index), len(row.Value))
	}
	for i, feature := range row.Index {
		if uint32(feature) > table.MaxSparseIndex || !finite(row.Value[i]) {
			return newFault(ErrUndefined, name, "", "feature %d is %v, but values must be finite, at numbers from 0 to %d", feature, row.Value[i], table.MaxSparseIndex)
		}
		if int(feature) < span.Count {
			m.addSlot(span.First+int(feature), row.Value[i], scores)
		}
	}
	return nil
}

// number never fills in for an absent key, which is more likely a misspelled one.
func (row *Row) number(v *design.Variable) (float64, *Fault) {
	switch x, given := row.Numbers[v.Name]; {
	case !given:
		return 0, newFault(ErrMissing, v.Name, "", "column %q is not among the row's Numbers", v.Name)
	case finite(x):
		return x, nil
	case !math.IsNaN(x):
		return 0, newFault(ErrUndefined, v.Name, "", "column %q is %v; only finite numbers can be used", v.Name, x)
	case v.Filled:
		return v.Fill, nil
	}
	return 0, newFault(ErrMissing, v.Name, "", "column %q is NaN", v.Name)
}

func (row *Row) level(v *design.Variable, codes levelCodes) (int, *Fault) {
	level, given := row.Levels[v.Name]
	if !given {
		return 0, newFault(ErrMissing, v.Name, "", "column %q is not among the row's Levels", v.Name)
	}
	if level = strings.TrimSpace(level); level == "" || v.NAIsMissing && level == "NA" {
		return 0, newFault(ErrMissing, v.Name, "", "column %q is %q", v.Name, level)
	}
	if code, known := codes.exact[level]; known {
		return code, nil
	}
	level = cell.Tidy([]byte(level))
	if code, known := codes.exact[level]; known {
		return code, nil
	}
	if code, known := codes.meanings().Find(level); known {
		return code, nil
	}
	return 0, newFault(ErrUnseen, v.Name, level, "column %q is %q, which the model was not fitted to", v.Name, level)
}
