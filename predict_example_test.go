package descent_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"strings"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
)

//go:embed testdata/models/version1.json
var modelFile string

// A service can carry its model inside its binary, with go:embed. It reads the model once,
// and predicts from any goroutine.
func ExampleReadModel() {
	model, err := descent.ReadModel(strings.NewReader(modelFile))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Predict(descent.Row{
		Numbers: map[string]float64{"area": 100, "rooms": 4, "fees": 0},
		Levels:  map[string]string{"town": "York"},
	}))
	// Output: 126 <nil>
}

func ExampleRowError() {
	model, err := descent.LoadModel("testdata/models/version1.json")
	if err != nil {
		log.Fatal(err)
	}
	_, err = model.Predict(descent.Row{
		Numbers: map[string]float64{"area": 100, "rooms": 4, "fees": 0},
		Levels:  map[string]string{"town": "Hull"},
	})
	if fault, ok := errors.AsType[*descent.RowError](err); ok && errors.Is(err, descent.ErrUnseen) {
		fmt.Println("no price for", fault.Column, fault.Level)
	}
	// Output: no price for town Hull
}

func ExampleModel_Classify() {
	data, err := table.FromColumns(
		table.Strings("sky", []string{"grey", "grey", "grey", "grey", "blue", "blue"}),
		table.Strings("day", []string{"wet", "wet", "wet", "dry", "wet", "dry"}),
	)
	if err != nil {
		log.Fatal(err)
	}
	result, err := descent.Fit(context.Background(), data, descent.Options{Target: "day"})
	if err != nil {
		log.Fatal(err)
	}
	probabilities := make([]float64, 2)
	label, err := result.Model.Classify(descent.Row{Levels: map[string]string{"sky": "grey"}}, probabilities)
	fmt.Printf("%s %v %.2f %v\n", label, result.Model.Labels(), probabilities, err)
	// Output: wet [dry wet] [0.25 0.75] <nil>
}

// housesForSale returns a model, and rows of which the second lacks a value.
func housesForSale() (*descent.Model, table.Source) {
	model, err := descent.ReadModel(strings.NewReader(modelFile))
	if err != nil {
		log.Fatal(err)
	}
	houses, err := table.FromColumns(
		table.Strings("town", []string{"York", "Leeds"}), table.Floats("area", []float64{100, math.NaN()}),
		table.Floats("rooms", []float64{4, 2}), table.Floats("fees", []float64{0, 0}),
	)
	if err != nil {
		log.Fatal(err)
	}
	return model, houses
}

func ExampleModel_PredictTable() {
	model, houses := housesForSale()
	predictions, err := model.PredictTable(context.Background(), houses, descent.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(predictions.Values)
	fmt.Println(predictions.Notes[0])
	// Output:
	// [126 NaN]
	// could not predict 1 of 2 rows for missing values (1 in "area")
}

func ExampleModel_WritePredictions() {
	model, houses := housesForSale()
	if _, err := model.WritePredictions(context.Background(), os.Stdout, houses, descent.PredictOptions{Keep: []string{"town"}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// town,prediction
	// York,126
	// Leeds,
}
