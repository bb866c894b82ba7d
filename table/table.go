// Package table presents files and Go values as replayable, splittable streams of row blocks.
//
// [Open] reads files. A format registers itself when its package is imported, as image decoders do:
//
//	import _ "github.com/descent/descent/table/csv"
//
// [FromColumns] and [FromMatrix] present data that is already in memory, without a copy.
package table

import "errors"

// A Source is a table that can be read any number of times, in pieces, from many goroutines.
//
// Where its splits and blocks begin depends on the data alone. That is what lets a fit give the same bits
// on any number of threads or machines.
type Source interface {
	// Columns describes the columns. The caller must not change the result.
	Columns() []Column
	// Splits is the number of independent pieces. In order, they hold every row once. A split may be empty.
	Splits() int
	// NewReader returns a reader of the given fields, for one goroutine. A column may be named more than once.
	NewReader(fields []Field) Reader
	// Place names a row for a message, as in "sales.csv line 12". The row counts from 0 within its split,
	// and a negative row names the source as a whole. It may be slow.
	Place(split, row int) string
	// Notes tells what was assumed or skipped to read the table, such as title rows.
	Notes() []string
}

// A Reader decodes splits.
type Reader interface {
	// Read calls yield for each block of the split, in order, and stops at the first error.
	// The block is valid until yield returns, and yield must not write to it.
	Read(split int, yield func(*Block) error) error
}

// Kind is the way a column is read.
type Kind uint8

// The kinds of column. Any Number or Text column can be read as Number, Text or Raw.
const (
	// Number is a float64. Dates are days since 1970-01-01 UTC, and declared booleans are 0 and 1.
	Number Kind = iota
	// Text is a level of a category, trimmed and in composed Unicode form.
	Text
	// Raw is each cell's text as it stands.
	Raw
	// Sparse is a whole row of numbered features, most of them zero.
	Sparse
)

// A Column is what a source knows about one of its columns before it has read all of it.
type Column struct {
	Name string
	// Kind is Number, Text or Sparse.
	Kind Kind
	// Guessed says that the format declares no types, so Kind and Style come from a sample.
	Guessed bool
	// Style is how numbers in the column are spelled.
	Style Style
	// Target marks the column that the format itself names as the one to predict.
	Target bool
	// Aside, if set, says why the column is no feature unless asked for: "a row index", "a nested list".
	Aside string
}

// A Field asks for one column in one form. It can be sent to another process with encoding/gob.
type Field struct {
	// Column indexes [Source.Columns].
	Column int
	Kind   Kind
	Style  Style
	// Guessed says that Kind is open to correction, and not the caller's demand.
	Guessed bool
	// Settled says that a [Census] has seen the whole column, so a cell that does not fit is the file's fault.
	Settled bool
}

// ErrGuess is what a Reader returns when a cell casts doubt on the kind or style of a field that is not settled.
// A [Census] of the whole source settles the fields, after which the read can start again.
var ErrGuess = errors.New("a cell contradicts the guessed type of its column")

// A Block is a run of rows, few enough to stay in the processor's cache.
type Block struct {
	Rows int
	// Vectors has one entry for each field asked for.
	Vectors []Vector
	// Stable says that the memory behind every Numbers slice stays valid and unchanged after yield returns.
	Stable bool
}

// A Vector is one field of a block. Which members are set depends on the field's kind.
type Vector struct {
	// Numbers holds row i of a Number field at i*Stride; NaN is a missing cell. A fit is fastest when
	// consecutive Number fields are neighbours in one row-major buffer, and next fastest when Stride is 1.
	Numbers []float64
	Stride  int
	// SawNA says that a missing cell of a Number field was spelled NA, as R writes it.
	SawNA bool

	// Codes holds each row's index into Dictionary for a Text field, or -1 for a missing cell.
	Codes      []int32
	Dictionary *Dictionary

	// Cells holds each row's text for a Raw field.
	Cells [][]byte
	// Style is the style of a Raw field's column, which tells a [Census] the cells that count as missing.
	Style Style

	// Row i of a Sparse field has Value[Start[i]:Start[i+1]] at the feature numbers in the same range of Index,
	// which increase. Start[0] is 0, and every value is finite.
	Start []int32
	Index []int32
	Value []float64
}

// A Dictionary gives the text of codes. It only ever grows, and a reader keeps one for as long as it can,
// so that a consumer can remember what it has learned about the first entries.
type Dictionary struct {
	Levels []string
}
