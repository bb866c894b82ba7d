package table_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"slices"

	"github.com/descent/descent/table"
)

// This format is a JSON object of numeric columns. One that streams would implement [table.Source] itself,
// and begin its NewReader with [table.CheckFields].
func ExampleRegister() {
	table.Register(table.Format{
		Name:  "columns",
		Text:  true,
		Match: func(head []byte) bool { return bytes.HasPrefix(head, []byte(`{"columns"`)) },
		Open: func(in table.Input, _ table.Options) (table.Source, error) {
			var file struct{ Columns map[string][]float64 }
			if err := json.NewDecoder(io.NewSectionReader(in.Data, 0, in.Size)).Decode(&file); err != nil {
				return nil, fmt.Errorf("%s: %w", in.Name, err)
			}
			var columns []table.Values
			for _, name := range slices.Sorted(maps.Keys(file.Columns)) {
				columns = append(columns, table.Floats(name, file.Columns[name]))
			}
			return table.FromColumns(columns...)
		},
	})
	files, err := table.Open(context.Background(), []string{"testdata/columns.json"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // The files are only read.
	for _, column := range files.Columns() {
		fmt.Println(column.Name)
	}
	// Output:
	// area
	// price
}

func ExampleCheckFields() {
	src, err := table.FromColumns(table.Floats("area", []float64{70, 95}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(table.CheckFields(src, []table.Field{{Column: 0, Kind: table.Number}}) == nil)
	fmt.Println(table.CheckFields(src, []table.Field{{Column: 0, Kind: table.Sparse}}) == nil)
	// Output:
	// true
	// false
}

// A census corrects a wrong guess, here that a column of numbers is text.
func ExampleCensus() {
	files, err := table.Open(context.Background(), []string{"testdata/sales-1.csv"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // The files are only read.
	price, err := table.NewFinder(files.Columns()).Find("price")
	if err != nil {
		log.Fatal(err)
	}
	fields := []table.Field{{Column: price, Kind: table.Text, Guessed: true}}
	var census table.Census
	reader := files.NewReader(table.CensusFields(fields))
	for split := range files.Splits() {
		row := 0
		err := reader.Read(split, func(b *table.Block) error {
			census.Add(b, split, row)
			row += b.Rows
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	if fields, err = census.Settle(files, fields); err != nil {
		log.Fatal(err)
	}
	fmt.Println(fields[0].Kind == table.Number)
	// Output: true
}
