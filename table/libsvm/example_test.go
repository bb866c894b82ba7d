package libsvm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/libsvm"
)

func Example() {
	files, err := table.Open(context.Background(), []string{"testdata/small.svm"}, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close() //nolint:errcheck // The files are only read.
	fields := []table.Field{{Column: 0, Kind: table.Number}, {Column: 1, Kind: table.Sparse}}
	err = files.NewReader(fields).Read(0, func(b *table.Block) error {
		labels, features := b.Vectors[0], b.Vectors[1]
		fmt.Println(labels.Numbers, features.Start, features.Index, features.Value)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [1 -1] [0 2 3] [3 12 0] [0.5 1 2.5]
}
