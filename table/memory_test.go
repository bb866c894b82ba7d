package table_test

import (
	"errors"
	"math"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

const missing = tabletest.Missing

func fromColumns(t testing.TB, columns ...table.Values) table.Source {
	t.Helper()
	s, err := table.FromColumns(columns...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEveryColumnInEveryForm(t *testing.T) {
	s := fromColumns(t,
		table.Floats("x", []float64{12345678901234, 0.1, math.NaN(), math.Copysign(0, -1), 0}),
		table.Strings("town", []string{" Ko\u0308ln", "K\u00f6ln", "", "NA", "a"}),
		table.Strings("digits", []string{"1e3", " 2 ", "", "NA", "true"}))
	tabletest.Expect(t, s, "x", table.Text, "12345678901234", "0.1", missing, "0", "0")
	tabletest.Expect(t, s, "x", table.Raw, "12345678901234", "0.1", "", "0", "0")
	tabletest.Expect(t, s, "town", table.Text, "K\u00f6ln", "K\u00f6ln", missing, "NA", "a")
	tabletest.Expect(t, s, "town", table.Raw, " Ko\u0308ln", "K\u00f6ln", "", "NA", "a")
	tabletest.Expect(t, s, "digits", table.Number, "1000", "2", missing, missing, "1")
	_, err := tabletest.Read(fromColumns(t, table.Strings("n", []string{"1", "two"})), 0, table.Number)
	tabletest.ExpectError(t, err, `row index 1, column "n": "two" is not a number`)
	_, err = tabletest.Read(s, 0, table.Sparse)
	tabletest.ExpectError(t, err, `column "x"`, "sparse")
}

func TestMatrixLayouts(t *testing.T) {
	dense := mat.NewDense(3, 3, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9})
	for name, c := range map[string]struct {
		m    mat.Matrix
		last []string
	}{
		"dense":     {dense, []string{"3", "6", "9"}},
		"slice":     {dense.Slice(1, 3, 0, 2), []string{"5", "8"}},
		"transpose": {dense.T(), []string{"7", "8", "9"}},
		"column":    {dense.ColView(1), []string{"2", "5", "8"}},
		"row":       {dense.ColView(1).T(), []string{"8"}},
		"symmetric": {mat.NewSymDense(2, []float64{1, 2, 0, 3}).T(), []string{"2", "3"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, width := c.m.Dims()
			for _, kind := range []table.Kind{table.Number, table.Text} {
				tabletest.Expect(t, fromColumns(t, table.Matrix(nil, c.m)), "x"+strconv.Itoa(width), kind, c.last...)
			}
		})
	}
}

func TestDenseIsViewedInPlace(t *testing.T) {
	const rows, width = 20_000, 3
	data := make([]float64, rows*width)
	s, err := table.FromMatrix(mat.NewDense(rows, width, data), make([]float64, rows))
	if err != nil {
		t.Fatal(err)
	}
	if y := s.Columns()[width]; y.Name != "y" || !y.Target || s.Splits() < 4 {
		t.Errorf("the last column is %+v, in %d splits", y, s.Splits())
	}
	reader, row := s.NewReader([]table.Field{{Column: 2}}), 0
	for split := range s.Splits() {
		if got, want := s.Place(split, 0), "row index "+strconv.Itoa(row); got != want {
			t.Errorf("split %d begins at %q, want %q", split, got, want)
		}
		err := reader.Read(split, func(b *table.Block) error {
			if v := b.Vectors[0]; !b.Stable || v.Stride != width || &v.Numbers[0] != &data[row*width+2] {
				return errors.New("a block is not a view")
			}
			row += b.Rows
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if row != rows {
		t.Errorf("read %d rows of %d", row, rows)
	}
}

func TestSparseRowsAcrossBlocks(t *testing.T) {
	start, index, value, want := []int32{0}, []int32{}, []float64{}, []string{}
	for row := range 10_000 {
		if want = append(want, ""); row%3 > 0 {
			index, value, want[row] = append(index, int32(row)), append(value, 0.5), strconv.Itoa(row)+":0.5"
		}
		start = append(start, int32(len(index)))
	}
	tabletest.Expect(t, fromColumns(t, table.SparseRows(start, index, value)), "features", table.Sparse, want...)
}

func TestDictionaryOfIDsIsRenewed(t *testing.T) {
	ids, want := make([]float64, 150_000), make([]string, 150_000)
	for i := range ids {
		ids[i], want[i] = float64(i), strconv.Itoa(i)
	}
	s := fromColumns(t, table.Floats("id", ids))
	reader, row, largest := s.NewReader([]table.Field{{Kind: table.Text}}), 0, 0
	for split := range s.Splits() {
		err := reader.Read(split, func(b *table.Block) error {
			levels := b.Vectors[0].Dictionary.Levels
			for _, code := range b.Vectors[0].Codes {
				if levels[code] != want[row] {
					t.Fatalf("row %d is %q", row, levels[code])
				}
				row++
			}
			largest = max(largest, len(levels))
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if largest >= len(ids) {
		t.Errorf("one dictionary took all %d levels", largest)
	}
}

func TestBadValues(t *testing.T) {
	one, two := []float64{1}, []float64{1, 2}
	for says, columns := range map[string][]table.Values{
		"at least one column":            nil,
		`"b" has 2 rows, but column "a"`: {table.Floats("a", one), table.Floats("b", two)},
		`two columns are named "a"`:      {table.Floats("a", one), table.Floats("a", one)},
		"matrix is nil":                  {table.Matrix(nil, (*mat.Dense)(nil))},
		"matrix is empty":                {table.Matrix(nil, new(mat.Dense))},
		"1 names for the 2 columns":      {table.Matrix([]string{"a"}, mat.NewDense(1, 2, nil))},
		"1 indexes but 2 values":         {table.SparseRows([]int32{0, 1}, []int32{0}, two)},
		"start must begin with 0":        {table.SparseRows(nil, nil, nil)},
		"start[1] is 5":                  {table.SparseRows([]int32{0, 5, 1}, []int32{0}, one)},
		"feature 3 follows feature 3":    {table.SparseRows([]int32{0, 2}, []int32{3, 3}, two)},
		"feature number -1":              {table.SparseRows([]int32{0, 1}, []int32{-1}, one)},
		"row index 1: feature 0 is NaN":  {table.SparseRows([]int32{0, 0, 1}, []int32{0}, []float64{math.NaN()})},
	} {
		_, err := table.FromColumns(columns...)
		tabletest.ExpectError(t, err, says)
	}
}

func BenchmarkWideMatrix(b *testing.B) {
	const rows, width = 2000, 5000
	tabletest.Benchmark(b, fromColumns(b, table.Matrix(nil, mat.NewDense(rows, width, nil))), 8*rows*width)
}
