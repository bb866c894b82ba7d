package table

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table/internal/convert"
	"gonum.org/v1/gonum/mat"
)

// FromColumns presents columns of equal length, with different names, as a table. It does not copy them.
func FromColumns(columns ...Values) (Source, error) {
	m := new(memory)
	named := map[string]bool{}
	bytes := 0
	for _, v := range columns {
		if v.err != nil {
			return nil, v.err
		}
		for _, c := range v.columns {
			if len(m.data) > 0 && v.rows != m.rows {
				return nil, fmt.Errorf("column %q has %d rows, but column %q has %d", c.Name, v.rows, m.data[0].Name, m.rows)
			}
			if named[c.Name] {
				return nil, fmt.Errorf("two columns are named %q", c.Name)
			}
			named[c.Name] = true
			m.columns, m.data, m.rows = append(m.columns, c.Column), append(m.data, c), v.rows
		}
		bytes += v.bytes
	}
	if len(m.data) == 0 {
		return nil, errors.New("a table needs at least one column")
	}
	m.blockRows, m.splitRows = pieceSizes(m.rows, bytes)
	return m, nil
}

// FromMatrix presents x as columns x1, x2 and so on, as [Matrix] does, and y as the target column y.
// For predicting, y may be nil.
func FromMatrix(x mat.Matrix, y []float64) (Source, error) {
	if y == nil {
		return FromColumns(Matrix(nil, x))
	}
	target := Floats("y", y)
	target.columns[0].Target = true
	return FromColumns(Matrix(nil, x), target)
}

// pieceSizes makes a block fit in the second-level cache, and a split large enough to hide the cost of
// handing it out, while a table of a few blocks still has work for several cores.
func pieceSizes(rows, bytes int) (blockRows, splitRows int) {
	const (
		blockBytes, splitBytes     = 200 << 10, 4 << 20
		minBlockRows, maxBlockRows = 64, 4096
		vectorRows                 = 16
		minSplits                  = 8
	)
	rowBytes := max(bytes/max(rows, 1), 1)
	blockRows = min(max(blockBytes/rowBytes/vectorRows*vectorRows, minBlockRows), maxBlockRows)
	blocks := min(splitBytes/rowBytes, rows/minSplits) / blockRows
	return blockRows, max(blocks, 1) * blockRows
}

type memory struct {
	columns                    []Column
	data                       []memoryColumn
	rows, blockRows, splitRows int
}

func (m *memory) Columns() []Column { return m.columns }
func (m *memory) Splits() int       { return max((m.rows+m.splitRows-1)/m.splitRows, 1) }
func (m *memory) Notes() []string   { return nil }

func (m *memory) Place(split, row int) string {
	if row < 0 {
		return "the table"
	}
	return rowPlace(split*m.splitRows + row)
}

func rowPlace(row int) string { return fmt.Sprintf("row index %d", row) }

func (m *memory) NewReader(fields []Field) Reader {
	if err := CheckFields(m, fields); err != nil {
		return FailedReader{err}
	}
	r := &memoryReader{source: m, block: Block{Vectors: make([]Vector, len(fields)), Stable: true}}
	for i, f := range fields {
		column, vector := &m.data[f.Column], &r.block.Vectors[i]
		if f.Kind == Number && column.Kind == Number {
			vector.Stride = column.stride
			r.views = append(r.views, view{vector, column.numbers})
			continue
		}
		r.block.Stable = r.block.Stable && f.Kind != Number
		converter := convert.Converter{Spell: convert.SpellFloat64, Style: f.Style}
		r.others = append(r.others, &memoryField{column: column, kind: f.Kind, vector: vector, converter: converter})
	}
	return r
}

type memoryReader struct {
	source *memory
	block  Block
	views  []view
	others []*memoryField
}

// A view is a field that points into the caller's numbers.
type view struct {
	vector  *Vector
	numbers []float64
}

func (r *memoryReader) Read(split int, yield func(*Block) error) error {
	m := r.source
	end := min((split+1)*m.splitRows, m.rows)
	for from := split * m.splitRows; from < end; from += m.blockRows {
		to := min(from+m.blockRows, end)
		for _, v := range r.views {
			stride := v.vector.Stride
			v.vector.Numbers = v.numbers[from*stride : (to-1)*stride+1]
		}
		for _, f := range r.others {
			if row, err := f.fill(from, to); err != nil {
				return fmt.Errorf("%s, column %q: %w", rowPlace(from+row), f.column.Name, err)
			}
		}
		r.block.Rows = to - from
		if err := yield(&r.block); err != nil {
			return err
		}
	}
	return nil
}

// A memoryField is a field that takes some work for each row.
type memoryField struct {
	column    *memoryColumn
	kind      Kind
	vector    *Vector
	converter convert.Converter
	keys      []uint64
	text      []byte
}

// fill sets the vector to a range of rows. With an error, it returns the row in that range which caused it.
func (f *memoryField) fill(from, to int) (row int, err error) {
	switch v, rows := f.vector, to-from; f.kind {
	case Sparse:
		f.fillSparse(from, to)
		return 0, nil
	case Number:
		reuse.Slice(&v.Numbers, rows)
		v.Stride = 1
	case Text:
		f.converter.Shed()
		reuse.Slice(&v.Codes, rows)
		v.Dictionary = (*Dictionary)(f.converter.Dictionary())
	case Raw:
		reuse.Slice(&v.Cells, rows)
		v.Style = f.converter.Style
	}
	if f.column.Kind == Text {
		return f.fillFromStrings(f.column.strings[from:to])
	}
	f.fillFromNumbers(from, to)
	return 0, nil
}

func (f *memoryField) fillSparse(from, to int) {
	c, v := f.column, f.vector
	first, last := c.start[from], c.start[to]
	reuse.Slice(&v.Start, to-from+1)
	v.Index, v.Value = c.index[first:last], c.numbers[first:last]
	for i, start := range c.start[from : to+1] {
		v.Start[i] = start - first
	}
}

func (f *memoryField) fillFromNumbers(from, to int) {
	reuse.Slice(&f.keys, to-from)
	for i := range f.keys {
		f.keys[i] = math.Float64bits(f.column.numbers[(from+i)*f.column.stride])
	}
	if f.kind == Text {
		f.converter.KeyCodes(f.vector.Codes, f.keys)
	} else {
		f.text = f.converter.KeyCells(f.vector.Cells, f.keys, f.text[:0])
	}
}

func (f *memoryField) fillFromStrings(strings []string) (row int, err error) {
	for i, s := range strings {
		text := unsafe.Slice(unsafe.StringData(s), len(s)) // Nobody may write to a block.
		switch f.kind {
		case Number:
			f.vector.Numbers[i], err = f.converter.Number(text)
		case Text:
			f.vector.Codes[i], err = f.converter.Code(text)
		default:
			f.vector.Cells[i] = text
		}
		if err != nil {
			return i, err
		}
	}
	return 0, nil
}
