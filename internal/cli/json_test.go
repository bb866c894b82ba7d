package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

func TestJSONKeepsNamesAndBits(t *testing.T) {
	coefficients := rapid.Custom(func(t *rapid.T) descent.Coefficient {
		return descent.Coefficient{Name: rapid.String().Draw(t, "name"), Estimate: rapid.Float64().Draw(t, "estimate")}
	})
	want := []descent.Coefficient{{Name: "\x1b\u009b\u202e\"\\\n\x7f"}}
	for seed := range 500 {
		want = append(want, coefficients.Example(seed))
	}
	var text bytes.Buffer
	if err := writeJSON(terminal.Safe(&text), &descent.Result{Coefficients: want}); err != nil {
		t.Fatal(err)
	}
	var got descent.Result
	if err := json.Unmarshal(text.Bytes(), &got); err != nil || !slices.Equal(got.Coefficients, want) {
		t.Errorf("did not read back (%v):\n%s", err, &text)
	}
}

func TestJSONWithoutFiniteNumbers(t *testing.T) {
	var text bytes.Buffer
	result := &descent.Result{Loss: math.NaN(), Objective: math.Inf(1), Statistics: descent.Statistics{AIC: math.NaN()}}
	var document any
	if err := writeJSON(&text, result); err != nil || json.Unmarshal(text.Bytes(), &document) != nil {
		t.Fatalf("not JSON (%v):\n%s", err, &text)
	}
	for path, want := range map[string]string{"loss": "null", "objective": "null", "statistics.aic": "absent", "cv": "absent"} {
		if got := lookUp(document, path); !matches(got, want) {
			t.Errorf("%s is %v, want %s", path, got, want)
		}
	}
}

func BenchmarkWideResult(b *testing.B) {
	result, none := &descent.Result{}, math.NaN()
	for i := range 1_000_000 {
		result.Coefficients = append(result.Coefficients, descent.Coefficient{
			Name: strconv.Itoa(i), Estimate: math.Sin(float64(i)), Scale: 1, StdError: none, Statistic: none, PValue: none, Lower: none, Upper: none,
		})
	}
	b.Run("json", func(b *testing.B) {
		for b.Loop() {
			if err := writeJSON(io.Discard, result); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("table", func(b *testing.B) {
		for b.Loop() {
			coefficientTable(result, 0)
		}
	})
}
