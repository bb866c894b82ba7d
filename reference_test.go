package descent_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/descent/descent"
)

type answers struct {
	Fits []struct {
		Options      descent.Options
		Coefficients []map[string]any
		Statistics   map[string]any
	}
	Scores map[descent.Family]map[string]any
}

// wantFields compares the named fields of a struct.
func wantFields(t *testing.T, got any, want map[string]any, relative float64) {
	t.Helper()
	for name, value := range want {
		field := reflect.ValueOf(got).FieldByName(name)
		if number, ok := value.(float64); !ok {
			if field.String() != value {
				t.Fatalf("%s is %q, want %q", name, field, value)
			}
		} else if name == "PValue" || name == "FPValue" {
			wantClose(t, name, field.Float(), number, 100*relative) // a far tail magnifies the statistic's error
		} else {
			wantClose(t, fmt.Sprint(want["Name"], " ", name), field.Float(), number, relative)
		}
	}
}

// The whole summary must be that of statsmodels, under every solver that reaches the exact optimum.
func TestSummaryMatchesStatsmodels(t *testing.T) {
	var reference answers
	readJSON(t, "testdata/reference/answers.json", &reference)
	src := openFile(t, "testdata/reference/data.csv")
	for i, want := range reference.Fits {
		for _, solver := range []descent.Solver{descent.Auto, descent.Batch, descent.Momentum, descent.Nesterov, descent.Newton, descent.BFGS, descent.LBFGS, descent.CG} {
			t.Run(fmt.Sprint(i, want.Options.Family, "/", solver), func(t *testing.T) {
				want.Options.Solver = solver
				got := mustFit(t, src, want.Options)
				if len(got.Coefficients) != len(want.Coefficients) {
					t.Fatalf("%d coefficients, want %d", len(got.Coefficients), len(want.Coefficients))
				}
				for j, c := range got.Coefficients {
					wantFields(t, c, want.Coefficients[j], 1e-6)
				}
				wantFields(t, got.Statistics, want.Statistics, 1e-8)
			})
		}
	}
}

func TestScoreMatchesScikitLearn(t *testing.T) {
	var reference answers
	readJSON(t, "testdata/reference/answers.json", &reference)
	src := openFile(t, "testdata/reference/data.csv")
	// The binomial model has only three scores, so its AUC is mostly ties.
	for family, formula := range map[descent.Family]string{descent.Gaussian: "price ~ a + b + town", descent.Binomial: "sold ~ town", descent.Poisson: "visits ~ a + b + town"} {
		model := mustFit(t, src, descent.Options{Formula: formula, Family: family}).Model
		metrics, _, err := model.Score(t.Context(), src, descent.ScoreOptions{Weights: "w"})
		if err != nil {
			t.Fatal(err)
		}
		wantFields(t, *metrics, reference.Scores[family], 1e-9)
	}
}
