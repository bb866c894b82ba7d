package descent_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/descent/descent"
)

func numericGrid(rows, features int) *grid {
	g, random := &grid{rows: rows}, rand.New(rand.NewPCG(1, 5))
	for j := range features {
		g.addNumbers(fmt.Sprint("x", j), random.NormFloat64)
	}
	g.addNumbers("y", random.NormFloat64)
	return g
}

func BenchmarkPredict(b *testing.B) {
	g := numericGrid(200_000, 20)
	src, row := g.source(b), g.row(0)
	m := mustFit(b, src, descent.Options{Target: "y"}).Model
	b.Run("row", func(b *testing.B) {
		for b.Loop() {
			if _, err := m.Predict(row); err != nil {
				b.Fatal(err)
			}
		}
	})
	for name, interval := range map[string]descent.Interval{"csv": "", "csv with intervals": descent.IntervalPrediction} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := m.WritePredictions(b.Context(), io.Discard, src, descent.PredictOptions{Interval: interval}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkModelFile(b *testing.B) {
	sparse := lines(`{"format": "descent-model", "version": 1, "family": "gaussian", "converged": true, "intercept": true,
		"columns": [{"name": "features", "use": "feature", "type": "sparse", "width": 50000}, {"name": "y", "use": "target", "type": "number"}],
		"terms": [[{"column": "features"}]], "coefficients": [["(intercept)", 1]`,
		50_000, func(i int) string { return fmt.Sprintf(`, ["%d", %v]`, i, 1/float64(i+3)) }) + "]}"
	for name, m := range map[string]*descent.Model{
		"sparse": parseModel(b, sparse),
		"spread": mustFit(b, numericGrid(1000, 389).source(b), descent.Options{Target: "y"}).Model,
	} {
		text := written(b, m.Write)
		b.Run("write "+name, func(b *testing.B) {
			for b.Loop() {
				written(b, m.Write)
			}
		})
		b.Run("read "+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := descent.ReadModel(strings.NewReader(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
