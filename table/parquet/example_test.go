package parquet_test

import (
	"context"
	"fmt"
	"log"

	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/parquet"
)

func Example() {
	files, err := table.Open(context.Background(), []string{"testdata/default.parquet"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // The files are only read.
	column, err := table.NewFinder(files.Columns()).Find("decimal")
	if err != nil {
		log.Fatal(err)
	}
	err = files.NewReader([]table.Field{{Column: column, Kind: table.Number}}).Read(0, func(b *table.Block) error {
		fmt.Println(b.Vectors[0].Numbers)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [12.3 NaN -0.05]
}
