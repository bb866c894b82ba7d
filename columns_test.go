package descent_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent"
)

func names(r *descent.Result) (names []string) {
	for _, c := range r.Coefficients {
		names = append(names, c.FullName())
	}
	return names
}

func TestIDRuleDoesNotDependOnRowOrder(t *testing.T) {
	const rows = 90_000
	for name, c := range map[string]struct {
		level  func(i int) int
		idLike bool
	}{
		"all distinct":           {func(i int) int { return i }, true},
		"distinct only later":    {func(i int) int { return max(i, rows/3) }, true},
		"just over half":         {func(i int) int { return min(i, rows/2) }, true},
		"distinct only at first": {func(i int) int { return min(i, rows/2-1) }, false},
	} {
		src := openText(t, lines("id,x,y", rows, func(i int) string { return fmt.Sprint("k", c.level(i), ",", i%7, ",", i%5) }))
		result := mustFit(t, src, descent.Options{Target: "y", L2: 100})
		if noted := strings.Contains(fmt.Sprint(result.Notes), `"id", which is ID-like`); noted != c.idLike || (len(result.Coefficients) == 2) != c.idLike {
			t.Errorf("%s: %d coefficients, notes %q", name, len(result.Coefficients), result.Notes)
		}
	}
}

func TestAnIDIsUsedWhenAskedFor(t *testing.T) {
	src := openText(t, lines("id,y", 60, func(i int) string { return fmt.Sprint("k", i, ",", i%5) }))
	if result := mustFit(t, src, descent.Options{Target: "y", Features: []string{"id"}, L2: 1}); len(result.Coefficients) != 60 {
		t.Errorf("%d coefficients, want 60", len(result.Coefficients))
	}
}

func TestNAInTextFollowsTheNumericColumns(t *testing.T) {
	const rows = 150_000 // so that the telltale NA is far from the first block
	text := lines("region,x,y", rows, func(i int) string { return fmt.Sprint([]string{"EU", "NA", "US"}[i%3], ",", i%7, ",", i%5) })
	result := mustFit(t, openText(t, text), descent.Options{Target: "y"})
	wantWords(t, fmt.Sprint(names(result), result.Notes), "region=NA", `read NA in "region" as a level`)
	result = mustFit(t, openText(t, text+"EU,NA,1\n"), descent.Options{Target: "y"})
	wantWords(t, fmt.Sprint(result.Notes), `read NA in "region" as missing`, `1 in "x" and 50000 in "region"`)
	if result.Rows != 2*rows/3 || slices.Contains(names(result), "region=NA") {
		t.Errorf("fitted %d rows with %q", result.Rows, names(result))
	}
}

func TestMissingMean(t *testing.T) {
	o := descent.Options{Target: "y", Weights: "w", Missing: descent.MissingMean}
	got := mustFit(t, openText(t, "x,w,y\n1,2,2\n,1,3\n4,1,9\n100,1,\n6,1,8\n"), o)
	wantSameFit(t, got, mustFit(t, openText(t, "x,w,y\n1,2,2\n3,1,3\n4,1,9\n6,1,8\n"), o), 1e-14)
	wantWords(t, fmt.Sprint(got.Notes), `mean for missing values: 1 in "x"`, "dropped 1 of 5 rows")
	filled := firstPrediction(t, got.Model, descent.Row{Numbers: map[string]float64{"x": math.NaN()}})
	wantClose(t, "prediction", filled, firstPrediction(t, got.Model, descent.Row{Numbers: map[string]float64{"x": 3}}), 0)
}

func TestLevelsAndLabels(t *testing.T) {
	// The level A is only in a dropped row, so it cannot be the baseline.
	src := openText(t, "g,y\nA,\n"+lines("b,9", 24, func(i int) string { return fmt.Sprint([]string{"b", "B", "c"}[i%3], ",", []int{10, -1, 9, 9}[i%4]) }))
	result := mustFit(t, src, descent.Options{Target: "y", Family: descent.Multinomial})
	want := "[-1 9 10] [(intercept) [9] g=b [9] g=c [9] (intercept) [10] g=b [10] g=c [10]]"
	if got := fmt.Sprint(result.Labels, names(result)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantWords(t, fmt.Sprint(result.Notes), `differ only in case or spelling, which are kept apart: "B" / "b"`)
}

func TestNoInterceptKeepsAConstantColumn(t *testing.T) {
	src := openText(t, "two,area,price\n2,1000,200\n2,1500,260\n2,2000,330\n2,2500,380\n")
	result := mustFit(t, src, descent.Options{Target: "price", NoIntercept: true})
	wantClose(t, "constant", result.Coefficients[0].Estimate, 39.5, 1e-14)
	wantClose(t, "slope", result.Coefficients[1].Estimate, 0.122, 1e-14)
}

func TestEachFileKeepsItsDecimalMark(t *testing.T) {
	paths := []string{writeText(t, "y;x\n0,5;1\n1,5;2\n"), writeText(t, "y,x\n1.250,3\n2.750,4\n")}
	for range 2 {
		wantClose(t, "mean", mustFit(t, openFile(t, paths...), descent.Options{Formula: "y ~ 1"}).Coefficients[0].Estimate, 1.5, 1e-15)
		slices.Reverse(paths)
	}
}

func TestAModelRefusesOtherUnits(t *testing.T) {
	model := mustFit(t, openText(t, "day,mass,y\n2024-01-01,3 kg,1\n2024-01-05,4 kg,2\n2024-02-01,9 kg,2\n2024-03-01,5 kg,7\n"), descent.Options{Target: "y"}).Model
	for row, want := range map[string]string{"2024-01-31,3 kg": "<nil>", ",3": "<nil>", "45322,3 kg": "fitted on dates", "2024-01-31,3 lb": `unit "lb"`} {
		_, err := model.PredictTable(t.Context(), openText(t, "day,mass\n"+row+"\n"), descent.PredictOptions{})
		wantWords(t, fmt.Sprint(err), want)
	}
}
