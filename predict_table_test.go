package descent_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

func predictAll(t testing.TB, m *descent.Model, src table.Source, o descent.PredictOptions) *descent.Predictions {
	t.Helper()
	p, err := m.PredictTable(t.Context(), src, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func predictCSV(t testing.TB, m *descent.Model, src table.Source, o descent.PredictOptions) string {
	t.Helper()
	return written(t, func(w io.Writer) error {
		_, err := m.WritePredictions(t.Context(), w, src, o)
		return err
	})
}

// outcomesOf reads records of a label, if the model classifies, and numbers. An empty number is NaN.
func outcomesOf(t *testing.T, m *descent.Model, text string) (outcomes []outcome) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		var o outcome
		if m.Labels() != nil {
			o.label, record = record[0], record[1:]
		}
		for _, cell := range record {
			x := math.NaN()
			if cell != "" {
				if x, err = strconv.ParseFloat(cell, 64); err != nil || math.IsNaN(x) {
					t.Fatalf("%q is not a number", cell)
				}
			}
			o.numbers = append(o.numbers, x)
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

func TestPredictionsAsCSVAgreeWithTheTable(t *testing.T) {
	for _, d := range deployments(t) {
		_, body, _ := strings.Cut(predictCSV(t, d.model, d.rows.source(t), descent.PredictOptions{}), "\n")
		d.wantOutcomes(t, outcomesOf(t, d.model, body))
	}
}

func TestPredictionsReproduceTheLoss(t *testing.T) {
	for _, family := range []descent.Family{descent.Gaussian, descent.Binomial, descent.Multinomial} {
		s := newSample(family, 300, 2)
		result := mustFit(t, s.source(t), descent.Options{Formula: "y ~ powers(a, 2) + g + b:g", Family: family})
		p, loss := predictAll(t, result.Model, s.source(t), descent.PredictOptions{}), 0.0
		for i, y := range s.numbers["y"] {
			if family == descent.Gaussian {
				loss += (y - p.Values[i]) * (y - p.Values[i]) / 2
			} else {
				loss -= math.Log(p.Probabilities[i][int(y)])
			}
		}
		wantClose(t, "loss", loss/300, result.Loss, 1e-12)
	}
}

func TestUnusableRows(t *testing.T) {
	m := parseModel(t, modelText(t, housesModel))
	src := openText(t, "Fees,extra,town,rooms,area\n0,x,York,2,\n1,x,Leeds,2,4\n0,x,Hull,2,4\n0,x,York,2,-4\n0,x,York,,4\n1.7e308,x,York,1e154,4\n")
	if got, want := predictCSV(t, m, src, descent.PredictOptions{}), "prediction\n\"\"\n31\n\"\"\n\"\"\n56.5\n\"\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	notes := strings.Join(predictAll(t, m, src, descent.PredictOptions{}).Notes, "\n")
	wantWords(t, notes, "3 of 6 rows", `1 in "area"`, `"Hull" in "town"`, `"sqrt(area)"`, `mean for missing values: 1 in "rooms"`, "1 row for a result too large")
	wantClose(t, "baseline", predictAll(t, m, src, descent.PredictOptions{Unseen: descent.UnseenBaseline}).Values[2], 30, 0)
	if _, err := m.PredictTable(t.Context(), src, descent.PredictOptions{Unseen: descent.UnseenError}); err == nil || !strings.Contains(err.Error(), "line 4") {
		t.Errorf("the error is %v", err)
	}
	none := tableOf(t, table.Floats("x", nil))
	if got := predictCSV(t, parseModel(t, coinModel), none, descent.PredictOptions{}); got != "prediction,p_-1,p_=A1\n" {
		t.Errorf("no rows give %q", got)
	}
}

func TestUnseenCombinationsOfLevels(t *testing.T) {
	// No row is (p, u), the pair of both baselines, and the only row of (q, u) has x = 0.
	train := openText(t, "a,b,x,y\np,v,1,6\np,v,2,7\nq,u,0,5\nq,v,1,7\nq,v,3,11\n")
	rows := openText(t, "a,b,x\nq,u,0\np,u,1\nq,v,2\n")
	for _, formula := range []string{"y ~ a*b", "y ~ x:a:b"} {
		fitted := mustFit(t, train, descent.Options{Formula: formula}).Model
		for _, m := range []*descent.Model{fitted, parseModel(t, written(t, fitted.Write))} {
			p := predictAll(t, m, rows, descent.PredictOptions{})
			wantClose(t, formula, p.Values[0], 5, 1e-12)
			wantClose(t, formula, p.Values[2], 9, 1e-12)
			if !math.IsNaN(p.Values[1]) {
				t.Errorf("%s predicts %v for a combination that it has not seen", formula, p.Values[1])
			}
			wantWords(t, strings.Join(p.Notes, "\n"), "1 of 3 rows", "a=p:b=u")
			if _, err := m.PredictTable(t.Context(), rows, descent.PredictOptions{Unseen: descent.UnseenError}); err == nil || !strings.Contains(err.Error(), "line 3") {
				t.Errorf("the error is %v", err)
			}
			if p := predictAll(t, m, rows, descent.PredictOptions{Unseen: descent.UnseenBaseline}); math.IsNaN(p.Values[1]) || len(p.Notes) != 1 {
				t.Errorf("with baseline: %v, %q", p.Values, p.Notes)
			}
			row := descent.Row{Numbers: map[string]float64{"x": 1}, Levels: map[string]string{"a": "p", "b": "u"}}
			if _, err := m.Predict(row); !errors.Is(err, descent.ErrUnseen) {
				t.Errorf("the error is %v", err)
			}
		}
	}
	ridge := mustFit(t, train, descent.Options{Formula: "y ~ a*b", L2: 1e9}).Model
	wantClose(t, "ridge", predictAll(t, ridge, rows, descent.PredictOptions{}).Values[1], 36.0/5, 1e-6)
}

func TestKeptCellsStayText(t *testing.T) {
	m := parseModel(t, coinModel)
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "@x": "'@x", "-2+3": "'-2+3", "+cmd": "'+cmd", " =1": "' =1", "\t=1": "\"'\t=1\"", "＝1": "'＝1", `=a,"b"`: `"'=a,""b"""`,
		"-1": "-1", "+1": "+1", "-1.5e-3": "-1.5e-3", "-1,5": `"-1,5"`, "-5%": "-5%", "-": "-", "007": "007", "a;=1": `"a;=1"`, "a\nb": "\"a\nb\"", "": "",
	} {
		src := tableOf(t, table.Floats("x", []float64{0}), table.Strings("=id", []string{cell}))
		if got := predictCSV(t, m, src, descent.PredictOptions{Keep: []string{"=id"}}); got != "'=id,prediction,p_-1,p_=A1\n"+want+",-1,0.5,0.5\n" {
			t.Errorf("%q gives %q", cell, got)
		}
	}
	src := tableOf(t, table.Floats("x", []float64{1000}), table.Strings("Prediction", []string{"=1"}), table.Strings("input_prediction", []string{"b"}))
	o := descent.PredictOptions{Keep: []string{"Prediction", "x", "x", "input_prediction"}}
	header := "input_input_Prediction,x,input_prediction,prediction,p_-1,p_=A1\n"
	for raw, want := range map[bool]string{false: "'=1,1000,b,'=A1,0,1\n", true: "=1,1000,b,=A1,0,1\n"} {
		var text strings.Builder
		o.Raw = raw
		notes, err := m.WritePredictions(t.Context(), &text, src, o)
		if err != nil || text.String() != header+want {
			t.Errorf("got %q, error %v", text.String(), err)
		}
		wantWords(t, strings.Join(notes, "\n"), "did not converge", `"Prediction" as "input_input_Prediction"`)
	}
}

// longCSV has several splits. Its x is 1,250 everywhere but in the last row.
func longCSV(last string) string {
	padding := strings.Repeat("p", 200)
	return lines("id;x;pad", 20_000, func(i int) string { return fmt.Sprintf("%d;1,250;%s", i, padding) }) + "20000;" + last + ";p\n"
}

func TestLateEvidenceChangesEveryPrediction(t *testing.T) {
	m := parseModel(t, strings.NewReplacer("binomial", "gaussian", `"category", "levels": ["-1", "=A1"]`, `"number"`).Replace(coinModel))
	for last, want := range map[string][2]string{"2,5": {"1.25", "2.5"}, "1,000,000": {"1250", "1000000"}} {
		src := openText(t, longCSV(last))
		text := lines("id,prediction", 20_000, func(i int) string { return fmt.Sprint(i, ",", want[0]) }) + "20000," + want[1] + "\n"
		for _, r := range []descent.Resources{{Threads: 3}, {Memory: 400_000}, {Memory: 1}} {
			if got := predictCSV(t, m, src, descent.PredictOptions{Keep: []string{"id"}, Resources: r}); got != text {
				t.Errorf("with %q last and %+v, the output begins %.60q", last, r, got)
			}
		}
		if values := predictAll(t, m, src, descent.PredictOptions{}).Values; len(values) != 20_001 || fmt.Sprint(values[0]) != want[0] {
			t.Errorf("with %q last, there are %d values, from %v", last, len(values), values[0])
		}
	}
}

func TestFailedPredictionsWriteNothing(t *testing.T) {
	m := parseModel(t, coinModel)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var out bytes.Buffer
	errs := map[string]error{}
	_, errs[`line 20002, column "x": "oops"`] = m.WritePredictions(t.Context(), &out, openText(t, longCSV("oops")), descent.PredictOptions{})
	_, errs[`needs "x"`] = m.WritePredictions(t.Context(), &out, openText(t, "a\n1\n"), descent.PredictOptions{})
	_, errs[`--keep: no column "id"`] = m.WritePredictions(t.Context(), &out, openText(t, "x\n1\n"), descent.PredictOptions{Keep: []string{"id"}})
	_, errs["canceled"] = m.WritePredictions(cancelled, &out, openText(t, "x\n1\n"), descent.PredictOptions{})
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("wrote %d bytes, and the error is %v; want %q", out.Len(), err, want)
		}
	}
}

func TestIntervalsAgreeWithStatsmodels(t *testing.T) {
	var cases []struct {
		Options              descent.Options
		Interval             descent.Interval
		Values, Lower, Upper []float64
	}
	readJSON(t, "testdata/intervals/answers.json", &cases)
	src := openFile(t, "testdata/intervals/data.csv")
	for i, c := range cases {
		m := parseModel(t, written(t, mustFit(t, src, c.Options).Model.Write))
		p, n := predictAll(t, m, src, descent.PredictOptions{Interval: c.Interval, Confidence: 0.9}), len(c.Values)
		got := slices.Concat(p.Values[:n], p.Lower[:n], p.Upper[:n])
		for j, want := range slices.Concat(c.Values, c.Lower, c.Upper) {
			wantClose(t, fmt.Sprintf("number %d of case %d", j, i), got[j], want, 1e-8)
		}
	}
}

func TestIntervalsSurviveAHugeMean(t *testing.T) {
	s := newSample(descent.Gaussian, 100, 3)
	var widths [2][]float64
	for i, shift := range []float64{0, 1e9} {
		src := s.with("a", func(i int) float64 { return s.numbers["a"][i] + shift }).source(t)
		p := predictAll(t, mustFit(t, src, descent.Options{Target: "y"}).Model, src, descent.PredictOptions{Interval: descent.IntervalConfidence})
		for row := range p.Values {
			widths[i] = append(widths[i], p.Upper[row]-p.Lower[row])
		}
	}
	for row := range widths[0] {
		wantClose(t, "width", widths[1][row], widths[0][row], 1e-6)
	}
}

func TestRefusedPredictOptions(t *testing.T) {
	models := map[string]deployment{}
	for _, d := range deployments(t) {
		models[d.name] = d
	}
	for _, c := range []struct {
		model string
		o     descent.PredictOptions
		want  string
	}{
		{"multinomial", descent.PredictOptions{Interval: "confidence"}, "multinomial"},
		{"lasso", descent.PredictOptions{Interval: "confidence"}, "no penalty"},
		{"poisson", descent.PredictOptions{Interval: "prediction"}, "--interval confidence"},
		{"huber", descent.PredictOptions{Interval: "prediction"}, "--interval confidence"},
		{"gaussian", descent.PredictOptions{Interval: "wide"}, "choose from"},
		{"gaussian", descent.PredictOptions{Interval: "confidence", Confidence: 95}, "--confidence"},
		{"gaussian", descent.PredictOptions{Unseen: "zero"}, "--unseen"},
	} {
		d := models[c.model]
		if _, err := d.model.PredictTable(t.Context(), d.rows.source(t), c.o); !errors.Is(err, descent.ErrOptions) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %+v: the error is %v", c.model, c.o, err)
		}
	}
}
