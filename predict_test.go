package descent_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/descent/descent"
)

func predictRow(m *descent.Model, row descent.Row) outcome {
	if m.Labels() == nil {
		mean, _ := m.Predict(row)
		return outcome{numbers: []float64{mean}}
	}
	probabilities := make([]float64, len(m.Labels()))
	label, err := m.Classify(row, probabilities)
	if err != nil {
		probabilities = slices.Repeat([]float64{math.NaN()}, len(probabilities))
	}
	return outcome{label, probabilities}
}

func TestRowsFromManyGoroutinesAgreeWithTheTable(t *testing.T) {
	for _, d := range deployments(t) {
		t.Run(d.name, func(t *testing.T) {
			fresh, got := parseModel(t, written(t, d.model.Write)), make([]outcome, d.rows.rows)
			var group sync.WaitGroup
			for i := range got {
				group.Go(func() { got[i] = predictRow(fresh, d.rows.row(i)) })
			}
			group.Wait()
			d.wantOutcomes(t, got)
		})
	}
}

func TestPredictingARowAllocatesNothing(t *testing.T) {
	for _, d := range deployments(t) {
		row, probabilities := d.rows.row(d.rows.rows-1), make([]float64, len(d.model.Labels()))
		row.Levels[oddCategory] = " Zu\u0308rich "
		var failed error
		allocations := testing.AllocsPerRun(10, func() {
			var errs [3]error
			if d.model.Family() != descent.Multinomial {
				_, errs[0] = d.model.Predict(row)
			}
			if len(probabilities) > 0 {
				_, errs[1] = d.model.Classify(row, probabilities)
				_, errs[2] = d.model.Classify(row, nil)
			}
			failed = errors.Join(errs[:]...)
		})
		if allocations > 0 || failed != nil {
			t.Errorf("%s: %v allocations, error %v", d.name, allocations, failed)
		}
	}
}

func TestRowErrors(t *testing.T) {
	m := parseModel(t, modelText(t, housesModel))
	for _, c := range []struct {
		change        func(descent.Row)
		reason        error
		column, level string
	}{
		{func(r descent.Row) { r.Numbers["area"] = math.NaN() }, descent.ErrMissing, "area", ""},
		{func(r descent.Row) { delete(r.Numbers, "rooms") }, descent.ErrMissing, "rooms", ""},
		{func(r descent.Row) { delete(r.Numbers, "fees") }, descent.ErrMissing, "fees", ""},
		{func(r descent.Row) { delete(r.Levels, "town") }, descent.ErrMissing, "town", ""},
		{func(r descent.Row) { r.Levels["town"] = " " }, descent.ErrMissing, "town", ""},
		{func(r descent.Row) { r.Levels["town"] = "NA" }, descent.ErrMissing, "town", ""},
		{func(r descent.Row) { r.Levels["town"] = " New\u00a0York" }, descent.ErrUnseen, "town", "New York"},
		{func(r descent.Row) { r.Numbers["area"] = -1 }, descent.ErrUndefined, "area", ""},
		{func(r descent.Row) { r.Numbers["rooms"] = math.Inf(1) }, descent.ErrUndefined, "rooms", ""},
		{func(r descent.Row) { r.Numbers["rooms"], r.Numbers["fees"] = 1e154, math.MaxFloat64 }, descent.ErrUndefined, "", ""},
	} {
		row := descent.Row{Numbers: map[string]float64{"area": 4, "rooms": 1, "fees": 0}, Levels: map[string]string{"town": "York"}}
		c.change(row)
		mean, err := m.Predict(row)
		fault, typed := errors.AsType[*descent.RowError](err)
		if !typed || !errors.Is(err, c.reason) || fault.Column != c.column || fault.Level != c.level || !math.IsNaN(mean) {
			t.Fatalf("%v gives %v and %v, want %v in %q", row, mean, err, c.reason, c.column)
		}
		wantWords(t, err.Error(), c.column, c.level)
	}
}

func TestMisusedRowMethods(t *testing.T) {
	regression, classifier := parseModel(t, modelText(t, housesModel)), parseModel(t, modelText(t, sparseModel))
	errs := map[string]error{}
	_, errs["use Classify"] = classifier.Predict(descent.Row{})
	_, errs["use Predict"] = regression.Classify(descent.Row{}, nil)
	_, errs["3 labels"] = classifier.Classify(descent.Row{}, make([]float64, 2))
	_, errs["0 values"] = classifier.Classify(descent.Row{Index: []int32{1}}, nil)
	_, errs["feature -1"] = classifier.Classify(descent.Row{Index: []int32{-1}, Value: []float64{1}}, nil)
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

const coinModel = `{"format": "descent-model", "version": 1, "family": "binomial", "converged": false, "intercept": false,
	"columns": [{"name": "x", "use": "feature", "type": "number"}, {"name": "y", "use": "target", "type": "category", "levels": ["-1", "=A1"]}],
	"terms": [[{"column": "x"}]], "coefficients": [["x", 1]]}`

func TestTinyProbabilitiesKeepTheirDigits(t *testing.T) {
	m := parseModel(t, coinModel)
	wantClose(t, "first", predictRow(m, descent.Row{Numbers: map[string]float64{"x": 50}}).numbers[0], math.Exp(-50), 1e-14)
	wantClose(t, "last", predictRow(m, descent.Row{Numbers: map[string]float64{"x": -50}}).numbers[1], math.Exp(-50), 1e-14)
}
