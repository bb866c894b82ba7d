package export

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/table"
)

const predictionName, probabilitiesName = "prediction", "probabilities"

// ONNX writes a float64 graph with an input for each column. Its outputs are prediction and, for a classifier,
// probabilities. A row that has no prediction gives NaN, and the empty label.
func ONNX(w io.Writer, m *model.Model) error {
	labels := m.Design.Labels()
	t := &translator{model: m, layout: m.Design.Layout(), outputs: max(len(labels), 1), rows: variable("rows")}
	t.taken = map[string]bool{predictionName: true, probabilitiesName: labels != nil}
	t.declareInputs()
	t.prepareInputs()
	metadata := [][2]string{{"family", m.Family.Name()}, {"target", m.Target().Name}}
	if labels == nil {
		t.predictMean()
	} else {
		t.classify(labels)
		list, err := json.Marshal(labels)
		if err != nil {
			return err
		}
		metadata = append(metadata, [2]string{"labels", string(list)})
	}
	if len(t.message) > math.MaxInt32-1<<20 {
		return errors.New("the model is over the 2 GiB that an ONNX file can hold")
	}
	_, err := w.Write(modelProto(t.message, metadata...))
	return err
}

// A translator builds the graph of one model. Scores have a row for each row of data, and a column for each output.
// A binomial model gets two, the first of them zero, so that it is a softmax like any other classifier.
type translator struct {
	graph
	model   *model.Model
	layout  *design.Layout
	outputs int
	rows    dimension
	// values has, for each variable, its numbers as a matrix of one column, its codes, or its sparse values.
	values      []string
	sparseIndex string
}

func (t *translator) declareInputs() {
	numbers := map[string]string{} // a column can be both a feature and the offset
	for _, v := range t.model.Inputs() {
		var name string
		switch v.Kind {
		case table.Sparse:
			t.sparseIndex = t.input(v.Name+".index", int64Type, t.rows, variable("entries"))
			name = t.input(v.Name+".value", doubleType, t.rows, variable("entries"))
		case table.Text:
			name = t.input(v.Name, stringType, t.rows)
		default:
			if numbers[v.Name] == "" {
				numbers[v.Name] = t.input(v.Name, doubleType, t.rows)
			}
			name = numbers[v.Name]
		}
		t.values = append(t.values, name)
	}
	if len(t.values) == 0 {
		t.rows = fixed(1)
	}
}

// unseenCode is so low that it makes the position in any combination of levels negative.
const unseenCode = -1 << 32

func (t *translator) prepareInputs() {
	for i, v := range t.model.Inputs() {
		switch x := t.values[i]; v.Kind {
		case table.Number:
			if v.Filled {
				x = t.apply("Where", t.apply("IsNaN", x), t.double(v.Fill), x)
			}
			t.values[i] = t.apply("Unsqueeze", x, t.int64(1))
		case table.Text:
			var keys []string
			var codes []int
			for level, code := range model.Spellings(v.Levels) {
				keys, codes = append(keys, level), append(codes, code)
			}
			t.values[i] = t.node(mlDomain, "LabelEncoder", []string{x},
				stringsAttribute("keys_strings", keys), intsAttribute("values_int64s", codes), intAttribute("default_int64", unseenCode))
		}
	}
}

func (t *translator) predictMean() {
	mean := t.scores()
	if t.model.Family == (loss.Poisson{}) {
		mean = t.finite(t.apply("Exp", mean))
	}
	t.output(predictionName, t.apply("Squeeze", mean, t.int64(1)), doubleType, t.rows)
}

func (t *translator) classify(labels []string) {
	scores := t.scores()
	// What Softmax and ArgMax make of NaN is up to the runtime, so such rows are marked apart.
	unusable := t.apply("IsNaN", t.apply("ReduceSum", scores, t.int64(1)))
	class := t.apply("Where", unusable, t.int64(len(labels)), t.along("ArgMax", scores))
	names := t.constant(stringTensor(append(slices.Clone(labels), "")))
	t.output(predictionName, t.apply("Gather", names, t.apply("Squeeze", class, t.int64(1))), stringType, t.rows)
	probabilities := t.apply("Where", unusable, t.double(math.NaN()), t.along("Softmax", scores))
	t.output(probabilitiesName, probabilities, doubleType, t.rows, fixed(len(labels)))
}

func (t *translator) scores() string {
	intercepts := append(make([]float64, t.outputs-len(t.model.Intercepts)), t.model.Intercepts...)
	sum := t.constant(doubleTensor(intercepts, 1, t.outputs))
	if offset := t.layout.Find(design.Offset); offset >= 0 {
		sum = t.apply("Add", sum, t.offset(t.values[offset]))
	}
	var dense []string
	for i := range t.layout.Spans {
		switch span := &t.layout.Spans[i]; {
		case span.Sparse:
			sum = t.apply("Add", sum, t.sparseTerm(span, t.values[t.layout.Terms[i][0].Column]))
		case span.IsDense():
			dense = append(dense, t.product(span.Numeric))
		default:
			sum = t.apply("Add", sum, t.categoryTerm(span))
		}
	}
	if dense != nil {
		sum = t.apply("Add", sum, t.apply("MatMul", t.along("Concat", dense...), t.slopes(0, len(dense))))
	}
	return t.finite(sum)
}

// offset leaves alone the zero score of a binomial model.
func (t *translator) offset(x string) string {
	if t.outputs == len(t.model.Intercepts) {
		return x
	}
	return t.apply("Mul", x, t.constant(doubleTensor([]float64{0, 1}, 2)))
}

// slopes is a matrix with a row for each of a run of slots, and then a row filled with each of the extras.
func (t *translator) slopes(first, count int, extras ...float64) string {
	values := make([]float64, count*t.outputs, (count+len(extras))*t.outputs)
	for i := range count {
		end := (i + 1) * t.outputs
		t.model.SlopesAt(first+i, values[end-len(t.model.Intercepts):end])
		if t.layout.IsAbsent(first + i) {
			values[end-1] = math.NaN()
		}
	}
	for _, extra := range extras {
		values = append(values, slices.Repeat([]float64{extra}, t.outputs)...)
	}
	return t.constant(doubleTensor(values, count+len(extras), t.outputs))
}

var functionOps = map[string]string{formula.Log: "Log", formula.Sqrt: "Sqrt"}

func (t *translator) product(factors []formula.Factor) (product string) {
	for i, factor := range factors {
		x := t.values[factor.Column]
		if factor.Func != "" {
			x = t.apply(functionOps[factor.Func], x)
		}
		if factor.Power > 1 {
			x = t.apply("Pow", x, t.double(float64(factor.Power)))
		}
		if i > 0 {
			x = t.apply("Mul", product, x)
		}
		product = x
	}
	return product
}

func (t *translator) categoryTerm(span *design.Span) string {
	position := t.values[span.Categories[0]]
	for _, v := range span.Categories[1:] {
		position = t.apply("Add", t.apply("Mul", position, t.int64(len(t.layout.Variables[v].Levels))), t.values[v])
	}
	// Position −1 is the last row, which is NaN.
	unseen := t.apply("Less", position, t.int64(0))
	slope := t.apply("Gather", t.slopes(span.First, span.Count, math.NaN()), t.apply("Where", unseen, t.int64(-1), position))
	if len(span.Numeric) == 0 {
		return slope
	}
	return t.apply("Mul", slope, t.product(span.Numeric))
}

// sparseTerm gives a feature that the fit never saw a slope of zero, and a negative number a slope of NaN.
func (t *translator) sparseTerm(span *design.Span, values string) string {
	index, width := t.sparseIndex, t.int64(span.Count)
	index = t.apply("Where", t.apply("Less", index, width), index, width)
	index = t.apply("Where", t.apply("Less", index, t.int64(0)), t.int64(-1), index)
	slopes := t.apply("Gather", t.slopes(span.First, span.Count, 0, math.NaN()), index)
	products := t.apply("Mul", slopes, t.apply("Unsqueeze", values, t.int64(2)))
	return t.node("", "ReduceSum", []string{products, t.int64(1)}, intAttribute("keepdims", 0))
}
