package xlsx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/xlsx"
)

// The synthetic workbook was written by openpyxl.
func Example() {
	src, err := table.Open(context.Background(), []string{"testdata/sales.xlsx"}, table.Options{Sheet: "May"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(src.Columns()[1].Name, "starts at", src.Place(0, 0))
	if err := src.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: price starts at testdata/sales.xlsx sheet "May" row 2
}
