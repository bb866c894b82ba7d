package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// MaxSparseIndex is the highest feature number in a Sparse column. A fit needs memory for every number
// up to the highest that occurs, so a stray huge one must be refused.
const MaxSparseIndex = 1<<26 - 1

// Values are one or more columns in memory, for [FromColumns].
// They refer to the caller's data, which must not change while it is in use.
type Values struct {
	columns []memoryColumn
	rows    int
	// bytes is the size of the data in all columns.
	bytes int
	err   error
}

// A memoryColumn has the members that suit its kind.
type memoryColumn struct {
	Column
	numbers      []float64 // also the values of a Sparse column
	stride       int
	strings      []string
	start, index []int32
}

// Floats is a Number column. NaN is a missing cell.
func Floats(name string, values []float64) Values {
	column := memoryColumn{Column: Column{Name: name}, numbers: values, stride: 1}
	return Values{columns: []memoryColumn{column}, rows: len(values), bytes: 8 * len(values)}
}

// Strings is a Text column. The empty string is a missing cell.
func Strings(name string, values []string) Values {
	column := memoryColumn{Column: Column{Name: name, Kind: Text}, strings: values}
	return Values{columns: []memoryColumn{column}, rows: len(values), bytes: 16 * len(values)}
}

// SparseRows is a Sparse column named "features", in compressed sparse row form: row i has
// value[start[i]:start[i+1]] at the feature numbers in the same range of index.
// Within a row, feature numbers must increase, and values must be finite.
func SparseRows(start, index []int32, value []float64) Values {
	if err := checkSparse(start, index, value); err != nil {
		return Values{err: fmt.Errorf("sparse rows: %w", err)}
	}
	column := memoryColumn{Column: Column{Name: "features", Kind: Sparse}, start: start, index: index, numbers: value}
	return Values{columns: []memoryColumn{column}, rows: len(start) - 1, bytes: 4*len(start) + 12*len(index)}
}

func checkSparse(start, index []int32, value []float64) error {
	if len(index) != len(value) {
		return fmt.Errorf("there are %d indexes but %d values", len(index), len(value))
	}
	if len(start) == 0 || start[0] != 0 || int(start[len(start)-1]) != len(index) {
		return fmt.Errorf("start must begin with 0 and end with the number of values, %d", len(value))
	}
	for row, to := range start[1:] {
		from := start[row]
		if to < from || int(to) > len(index) {
			return fmt.Errorf("start[%d] is %d, outside %d to %d", row+1, to, from, len(index))
		}
		if err := checkSparseRow(index[from:to], value[from:to]); err != nil {
			return fmt.Errorf("%s: %w", rowPlace(row), err)
		}
	}
	return nil
}

func checkSparseRow(index []int32, value []float64) error {
	previous := int32(-1)
	for i, feature := range index {
		switch {
		case uint32(feature) > MaxSparseIndex:
			return fmt.Errorf("feature number %d is outside 0 to %d", feature, MaxSparseIndex)
		case feature <= previous:
			return fmt.Errorf("feature %d follows feature %d, but they must increase", feature, previous)
		case !(math.Abs(value[i]) <= math.MaxFloat64):
			return fmt.Errorf("feature %d is %v, but it must be finite", feature, value[i])
		}
		previous = feature
	}
	return nil
}

// Matrix is a Number column for each column of m. If names is nil, they are x1, x2 and so on.
// A [mat.Dense], its transpose and a [mat.VecDense] are used in place, and any other matrix is copied.
func Matrix(names []string, m mat.Matrix) Values {
	if dense, ok := m.(*mat.Dense); m == nil || ok && dense == nil {
		return Values{err: errors.New("the matrix is nil")}
	}
	rows, width := m.Dims()
	if rows == 0 || width == 0 {
		return Values{err: errors.New("the matrix is empty")}
	}
	if names != nil && len(names) != width {
		return Values{err: fmt.Errorf("there are %d names for the %d columns of the matrix", len(names), width)}
	}
	data, rowStride, columnStride := layout(m)
	columns := make([]memoryColumn, width)
	for j := range columns {
		columns[j] = memoryColumn{numbers: data[j*columnStride:], stride: rowStride}
		if names != nil {
			columns[j].Name = names[j]
		} else {
			columns[j].Name = "x" + strconv.Itoa(j+1)
		}
	}
	return Values{columns: columns, rows: rows, bytes: 8 * rows * width}
}

func layout(m mat.Matrix) (data []float64, rowStride, columnStride int) {
	switch m := m.(type) {
	case *mat.Dense:
		raw := m.RawMatrix()
		return raw.Data, raw.Stride, 1
	case *mat.VecDense:
		raw := m.RawVector()
		return raw.Data, raw.Inc, 1
	case mat.Transpose:
		data, columnStride, rowStride = layout(m.Matrix)
		return data, rowStride, columnStride
	default:
		return layout(mat.DenseCopyOf(m))
	}
}
