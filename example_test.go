package descent_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent"
	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv"
)

func fourPoints() table.Source {
	data, err := table.FromColumns(
		table.Floats("area", []float64{1000, 1500, 2000, 2500}),
		table.Floats("price", []float64{200, 260, 330, 380}))
	if err != nil {
		log.Fatal(err)
	}
	return data
}

func ExampleFit() {
	data, err := table.FromColumns(
		table.Floats("area", []float64{1000, 1500, 2000, 2500}),
		table.Floats("price", []float64{200, 260, 330, 380}))
	if err != nil {
		log.Fatal(err)
	}
	result, err := descent.Fit(context.Background(), data, descent.Options{Target: "price"})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range result.Coefficients {
		fmt.Printf("%s %.3g ± %.3g\n", c.Name, c.Estimate, c.StdError)
	}
	// Output:
	// (intercept) 79 ± 9.72
	// area 0.122 ± 0.00529
}

func ExampleFit_matrix() {
	x := mat.NewDense(6, 1, []float64{0, 0, 0, 1, 1, 1})
	data, err := table.FromMatrix(x, []float64{0, 0, 1, 0, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	result, err := descent.Fit(context.Background(), data, descent.Options{Family: descent.Binomial})
	if err != nil {
		log.Fatal(err)
	}
	// The odds go from 1:2 to 2:1, so the slope is log 4.
	fmt.Printf("%s %.4f\n", result.Coefficients[1].Name, result.Coefficients[1].Estimate)
	// Output: x1 1.3863
}

func ExampleFit_file() {
	ctx := context.Background()
	files, err := table.Open(ctx, []string{"testdata/reference/data.csv"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = files.Close() }()
	result, err := descent.Fit(ctx, files, descent.Options{Formula: "visits ~ log(a) + town", Family: descent.Poisson, Offset: "exposure", CV: 5})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range result.Coefficients {
		fmt.Println(c.Name)
	}
	fmt.Println(result.CV.Metrics.Rows, "rows were predicted by a fit that had not seen them")
	// Output:
	// (intercept)
	// log(a)
	// town=north
	// town=west
	// 240 rows were predicted by a fit that had not seen them
}

// With a rate, the steps are the textbook's. This one is far too large for the raw areas.
func ExampleFit_observer() {
	options := descent.Options{Target: "price", Solver: descent.Batch, Rate: 0.01, NoStandardize: true}
	options.Observer = func(it descent.Iteration) error {
		if it.Index <= 1 {
			fmt.Printf("%d: %.4g\n", it.Index, it.Coefficients)
		}
		return nil
	}
	result, err := descent.Fit(context.Background(), fourPoints(), options)
	if errors.Is(err, descent.ErrNotConverged) {
		fmt.Println(result.Stop)
	}
	// Output:
	// 0: [0 0]
	// 1: [2.925 5500]
	// diverged
}

func ExampleModel_Score() {
	ctx := context.Background()
	result, err := descent.Fit(ctx, fourPoints(), descent.Options{Target: "price"})
	if err != nil {
		log.Fatal(err)
	}
	metrics, _, err := result.Model.Score(ctx, fourPoints(), descent.ScoreOptions{})
	if err != nil {
		log.Fatal(err)
	}
	// The residuals are −1, −2, 7 and −4.
	fmt.Printf("MAE %.1f\n", metrics.MAE)
	// Output: MAE 3.5
}

// Here a alone sets y, so cross-validation chooses a lasso that keeps a and gives b no coefficient at all.
func ExampleFit_penalty() {
	var a, b, y []float64
	for i := range 100 {
		a, b, y = append(a, float64(i)), append(b, float64(i%7)), append(y, 3+2*float64(i))
	}
	data, err := table.FromColumns(table.Floats("a", a), table.Floats("b", b), table.Floats("y", y))
	if err != nil {
		log.Fatal(err)
	}
	result, err := descent.Fit(context.Background(), data, descent.Options{Target: "y", AutoL1: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a %.2f, b %v, from %d folds\n", result.Coefficients[1].Estimate, result.Coefficients[2].Estimate, result.CV.Folds)
	// Output: a 2.00, b 0, from 5 folds
}

// A fit that falls short returns its result as well as an error. These doses tell the outcomes apart without
// error, so no finite coefficient is best.
func ExampleFit_notConverged() {
	data, err := table.FromColumns(table.Floats("dose", []float64{1, 2, 3, 4}), table.Strings("cured", []string{"no", "no", "yes", "yes"}))
	if err != nil {
		log.Fatal(err)
	}
	result, err := descent.Fit(context.Background(), data, descent.Options{Target: "cured"})
	if errors.Is(err, descent.ErrNotConverged) {
		fmt.Println("stopped by", result.Stop)
	}
	// Output: stopped by separation
}
