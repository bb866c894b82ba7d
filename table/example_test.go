package table_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv"
)

func ExampleOpen() {
	files, err := table.Open(context.Background(), []string{"testdata/sales-*.csv"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // The files are only read.
	price, err := table.NewFinder(files.Columns()).Find("price")
	if err != nil {
		log.Fatal(err)
	}
	reader := files.NewReader([]table.Field{{Column: price, Kind: table.Number, Style: files.Columns()[price].Style}})
	for split := range files.Splits() {
		err := reader.Read(split, func(b *table.Block) error {
			for row := range b.Rows {
				fmt.Println(b.Vectors[0].Numbers[row*b.Vectors[0].Stride])
			}
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// 1.5
	// 2.5
}

func ExampleFromColumns() {
	source, err := table.FromColumns(
		table.Floats("price", []float64{200, 250, 320}),
		table.Strings("town", []string{"Oslo", "Bern", "Oslo"}),
	)
	if err != nil {
		log.Fatal(err)
	}
	err = source.NewReader([]table.Field{{Column: 1, Kind: table.Text}}).Read(0, func(b *table.Block) error {
		fmt.Println(b.Vectors[0].Codes, b.Vectors[0].Dictionary.Levels)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [0 1 0] [Oslo Bern]
}

func ExampleFromMatrix() {
	source, err := table.FromMatrix(mat.NewDense(2, 2, []float64{1, 2, 3, 4}), []float64{5, 6})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range source.Columns() {
		fmt.Println(c.Name, c.Target)
	}
	// Output:
	// x1 false
	// x2 false
	// y true
}

func ExampleFinder() {
	finder := table.NewFinder([]table.Column{{Name: "Area"}, {Name: "Price"}})
	fmt.Println(finder.Find("price"))
	fmt.Println(finder.Find("prize"))
	// Output:
	// 1 <nil>
	// -1 no column "prize": did you mean "Price"?
}

// Two rows: the first has feature 0, and the second has features 3 and 7.
func ExampleSparseRows() {
	source, err := table.FromColumns(
		table.SparseRows([]int32{0, 1, 3}, []int32{0, 3, 7}, []float64{1, 0.5, 2}),
		table.Matrix([]string{"age", "price"}, mat.NewDense(2, 2, []float64{10, 200, 30, 150})),
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range source.Columns() {
		fmt.Println(c.Name, c.Kind == table.Sparse)
	}
	// Output:
	// features true
	// age false
	// price false
}
