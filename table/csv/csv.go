// Package csv lets [table.Open] read delimited text: CSV, TSV and their relatives.
// Import it for that effect:
//
//	import _ "github.com/descent/descent/table/csv"
//
// It finds the delimiter, the header, any totals row and the way that numbers and dates are spelled.
// Splits are read in parallel and in any order, even if quoted cells span lines.
package csv

import (
	"github.com/descent/descent/internal/delimited"
	"github.com/descent/descent/table"
)

// Format is the format that this package registers. Its Open reads UTF-8 text that is not in a file.
var Format = table.Format{Name: "csv", Text: true, Open: open}

func init() { table.Register(Format) }

func open(in table.Input, o table.Options) (table.Source, error) {
	return delimited.Open(in, o, delimited.Config{})
}
