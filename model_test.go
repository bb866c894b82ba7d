package descent_test

import (
	"bytes"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

// The files of version 1 must open in every release. Never change them.
const housesModel, sparseModel = "testdata/models/version1.json", "testdata/models/version1-sparse.json"

func modelText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func parseModel(t testing.TB, text string) *descent.Model {
	t.Helper()
	m, err := descent.ReadModel(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func tableOf(t testing.TB, columns ...table.Values) table.Source {
	t.Helper()
	src, err := table.FromColumns(columns...)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func TestModelFileVersion1(t *testing.T) {
	m := parseModel(t, modelText(t, housesModel))
	p := predictAll(t, m, openText(t, "area,rooms,town,fees\n100,,York,7\n"), descent.PredictOptions{Interval: descent.IntervalPrediction, Confidence: 0.5})
	wantClose(t, "price", p.Values[0], 10+20+8*10+0.5*9+2*3+7, 0)
	// With one degree of freedom, the quartile of t is 1.
	wantClose(t, "reach", p.Upper[0]-p.Values[0], math.Sqrt(1+2*2+4*4+12*12), 1e-12)
	want := []descent.Column{
		{Name: "area", Use: "feature", Type: "number"}, {Name: "rooms", Use: "feature", Type: "number"},
		{Name: "town", Use: "feature", Type: "category", Levels: 3}, {Name: "fees", Use: "offset", Type: "number"},
	}
	if !reflect.DeepEqual(m.Columns(), want) || m.Target() != "price" || m.Family() != descent.Gaussian || m.Labels() != nil || !m.Converged() {
		t.Errorf("the model describes itself wrongly: %v", m.Columns())
	}

	row := descent.Row{Numbers: map[string]float64{"age": 8}, Index: []int32{3, 7, 5000}, Value: []float64{9, math.Ln2, 9}}
	probabilities := make([]float64, 3)
	label, err := parseModel(t, modelText(t, sparseModel)).Classify(row, probabilities)
	if label != "10" || err != nil {
		t.Fatalf("label %q, error %v", label, err)
	}
	for k, odds := range []float64{1, 2, 4} {
		wantClose(t, "probability", probabilities[k], odds/7, 1e-14)
	}
	for _, path := range []string{housesModel, sparseModel} {
		if text := modelText(t, path); written(t, parseModel(t, text).Write) != text {
			t.Errorf("%s is not written as it was read", path)
		}
	}
}

func TestModelFileRoundTripsToTheBit(t *testing.T) {
	for _, c := range deployments(t) {
		t.Run(c.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model.json")
			if err := c.model.Save(path); err != nil {
				t.Fatal(err)
			}
			loaded, err := descent.LoadModel(path)
			if err != nil {
				t.Fatal(err)
			}
			o := descent.PredictOptions{}
			if strings.Contains(modelText(t, path), `"spread"`) {
				o.Interval = descent.IntervalConfidence
			}
			if written(t, loaded.Write) != modelText(t, path) || predictCSV(t, loaded, c.rows.source(t), o) != predictCSV(t, c.model, c.rows.source(t), o) {
				t.Error("the loaded model differs")
			}
		})
	}
}

func TestModelFileKeepsTheHuberThreshold(t *testing.T) {
	src := newSample(descent.Huber, 200, 1).source(t)
	result := mustFit(t, src, descent.Options{Target: "y", Family: descent.Huber})
	metrics, _, err := parseModel(t, written(t, result.Model.Write)).Score(t.Context(), src, descent.ScoreOptions{})
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, "loss", metrics.Loss, result.Loss, 1e-9)
}

func TestModelFileWithCoefficientsOfOneName(t *testing.T) {
	src := tableOf(t, table.Floats("(intercept)", []float64{0, 1, 0, 0}), table.Floats("g=b", []float64{0, 0, 1, 0}),
		table.Strings("g", []string{"a", "a", "a", "b"}), table.Floats("y", []float64{1, 3, 7, 15}))
	m := parseModel(t, written(t, mustFit(t, src, descent.Options{Target: "y"}).Model.Write))
	for i, got := range predictAll(t, m, src, descent.PredictOptions{}).Values {
		wantClose(t, "prediction", got, float64(int(2)<<i-1), 1e-12)
	}
}

func TestModelFileRefusesNamesThatJSONWouldChange(t *testing.T) {
	src := tableOf(t, table.Floats("a\xff", []float64{0, 1, 2}), table.Floats("y", []float64{1, 3, 7}))
	var text bytes.Buffer
	if err := mustFit(t, src, descent.Options{Target: "y"}).Model.Write(&text); err == nil || text.Len() > 0 {
		t.Errorf("wrote %d bytes, error %v", text.Len(), err)
	}
}

func TestDamagedModelFiles(t *testing.T) {
	for path, edits := range map[string][][3]string{
		housesModel: {
			{`"version": 1`, `"version": 2, "columns": 5, "new": 1`, "upgrade descent"},
			{`"version": 1,`, ``, "no version"},
			{`descent-model`, `other`, "not a descent model"},
			{`{`, `a,b`, "not a descent model"},
			{`"converged": true,`, ``, "converged"},
			{`"intercept": true,`, ``, "out of place"},
			{`"fill"`, `"full"`, `unknown field "full"`},
			{`"gaussian"`, `"binomial"`, "0 levels"},
			{`"York",`, `"Leeds",`, "repeated level"},
			{`"York",`, "\"Y\xffrk\",", "UTF-8"},
			{`"use":"offset"`, `"use":"target"`, "out of order"},
			{`"name":"rooms"`, `"name":"area"`, "twice"},
			{`"power":2`, `"power":2000000000`, "power"},
			{`[{"column":"town"}]`, `[{"column":"town","function":"log"}]`, "not numeric"},
			{`[{"column":"town"}]`, `[]`, "empty"},
			{`[{"column":"area","function":"sqrt"}],`, ``, "in no term"},
			{`["town=York", 20],`, ``, `"town=York" is absent`},
			{`20]`, `null]`, "followed by numbers"},
			{`20]`, `1e999]`, "1e999"},
			{`", 4]`, `", 4], ["more", 1]`, "no term"},
			{`[0,3]`, `[0,8]`, "slot"},
			{`"spread"`, `"unseen": [2], "spread"`, "combination"},
			{`"spread"`, `"unseen": [99], "spread"`, "combination"},
			{`[2,0],`, ``, "3 rows"},
			{`[8]`, `[8,8,8,8]`, "3 rows"},
			{`"df": 1`, `"df": -1`, "df"},
			{`"residual_sd": 12,`, ``, "residual_sd"},
			{`"gaussian"`, `"huber"`, "huber_threshold"},
			{"\n}", "}{}", "damaged"},
		},
		sparseModel: {
			{`"999"`, `"1000"`, "8 to 999"},
			{`"999"`, `"7"`, "8 to 999"},
			{`1000`, `67108864`, "limit"},
			{`1000`, `9000000000`, "width"},
			{`0, 1, -1`, `0, 1`, "4 items"},
			{`[{"column":"features"}]`, `[{"column":"features"},{"column":"age"}]`, "interaction"},
		},
	} {
		text := modelText(t, path)
		for _, edit := range edits {
			if _, err := descent.ReadModel(strings.NewReader(strings.Replace(text, edit[0], edit[1], 1))); err == nil || !strings.Contains(err.Error(), edit[2]) {
				t.Errorf("with %s for %s, the error is %v; want %q", edit[1], edit[0], err, edit[2])
			}
		}
		for size := range len(strings.TrimSpace(text)) {
			if _, err := descent.ReadModel(strings.NewReader(text[:size])); err == nil {
				t.Fatalf("the first %d bytes of %s were accepted", size, path)
			}
		}
	}
}

func TestModelFileSizeLimit(t *testing.T) {
	path := writeText(t, "{")
	if err := os.Truncate(path, 256<<20+1); err != nil {
		t.Fatal(err)
	}
	if _, err := descent.LoadModel(path); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("the error is %v", err)
	}
}

func FuzzReadModel(f *testing.F) {
	houses := modelText(f, housesModel)
	f.Add(houses)
	f.Add(modelText(f, sparseModel))
	f.Add(strings.NewReplacer("gaussian", "binomial", `"df": 1`, `"df": 0`, `"target","type":"number"`, `"target","type":"category","levels":["a","b"]`).Replace(houses))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := descent.ReadModel(strings.NewReader(text))
		if err != nil {
			return
		}
		if first := written(t, m.Write); written(t, parseModel(t, first).Write) != first {
			t.Fatal("the model changes when it is read back")
		}
		row := descent.Row{Numbers: map[string]float64{}, Levels: map[string]string{}, Index: []int32{7}, Value: []float64{1}}
		columns := []table.Values{table.SparseRows([]int32{0, 1}, row.Index, row.Value)}
		for _, c := range m.Columns() {
			if row.Numbers[c.Name], row.Levels[c.Name] = 2, "York"; c.Type == "number" {
				columns = append(columns, table.Floats(c.Name, []float64{2}))
			} else if c.Type == "category" {
				columns = append(columns, table.Strings(c.Name, []string{"York"}))
			}
		}
		// Any of these may refuse, but none may panic.
		_, _ = m.Predict(row)
		_, _ = m.Classify(row, nil)
		_, _ = m.WriteSQL(io.Discard), m.WriteONNX(io.Discard)
		if src, err := table.FromColumns(columns...); err == nil {
			for _, interval := range []descent.Interval{"", descent.IntervalConfidence} {
				_, _ = m.WritePredictions(context.Background(), io.Discard, src, descent.PredictOptions{Interval: interval, Unseen: descent.UnseenBaseline})
			}
		}
	})
}
