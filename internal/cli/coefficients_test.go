package cli

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/descent/descent"
)

func TestWideModelShowsItsLargestTerms(t *testing.T) {
	// Term i has the effect i, in a scrambled order, and the largest effects have the smallest estimates.
	result := &descent.Result{}
	for k := range 100 {
		i := float64(k*37%100 + 1)
		result.Coefficients = append(result.Coefficients, descent.Coefficient{
			Name: fmt.Sprint("x", i), Estimate: math.Pow(-1, i) / i, Scale: i * i, StdError: math.NaN(),
		})
	}
	lines := strings.Split(strings.TrimSpace(coefficientTable(result, 0)), "\n")
	if len(lines) != cutRows+2 || !strings.Contains(lines[cutRows+1], "30 of 100 terms") {
		t.Fatalf("got %q", lines)
	}
	for rank, line := range lines[1 : cutRows+1] {
		if want := fmt.Sprint("x", 100-rank, " "); !strings.HasPrefix(line, want) {
			t.Errorf("row %d is %q, want %q", rank, line, want)
		}
	}
}
