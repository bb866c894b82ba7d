package parquet

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
	"github.com/descent/descent/table/internal/convert"
)

// A block has about blockCells cells if all columns are read. Its rows are a power of two, to divide a window.
const blockCells, minBlockRows, maxBlockRows = 32 << 10, 256, 4096

type reader struct {
	source *source
	fields []field
	block  table.Block
	work   workspace
}

// A field turns the values under a cursor into a vector.
type field struct {
	cursor
	typ       *valueType
	kind      table.Kind
	converter convert.Converter
	// missing lists the numbers that the user says stand for a missing cell.
	missing []float64

	numbers []float64
	// text holds the block's Raw cells, which must outlive their pages.
	text []byte
	// codes remembers the code of each entry of dictionary number codesFor that has been used.
	codes    []int32
	codesFor int
}

func (s *source) NewReader(fields []table.Field) table.Reader {
	if err := table.CheckFields(s, fields); err != nil {
		return table.FailedReader{Err: err}
	}
	r := &reader{source: s, fields: make([]field, len(fields))}
	r.block.Vectors = make([]table.Vector, len(fields))
	for i, f := range fields {
		t := s.types[f.Column]
		if t == nil {
			return table.FailedReader{Err: fmt.Errorf("%s: column %q is nested: flatten it, or leave it out",
				s.input.Name, s.columns[f.Column].Name)}
		}
		r.fields[i] = field{
			cursor: newCursor(s.input, f.Column, t, &r.work), typ: t, kind: f.Kind,
			converter: convert.Converter{Spell: t.spell, Style: f.Style}, missing: f.Style.Sentinels(),
		}
		if t.physical == format.Float {
			for j, x := range r.fields[i].missing {
				r.fields[i].missing[j] = float64(float32(x))
			}
		}
	}
	return r
}

func (r *reader) Read(split int, yield func(*table.Block) error) error {
	at := r.source.splits[split]
	for i := range r.fields {
		if err := r.fields[i].seek(at.group, at.from); err != nil {
			return r.fail(&r.fields[i], split, 0, err)
		}
	}
	blockRows := 1 << (bits.Len(uint(min(max(blockCells/len(r.source.columns), minBlockRows), maxBlockRows))) - 1)
	for row := at.from; row < at.to; row += int64(r.block.Rows) {
		r.block.Rows = int(min(int64(blockRows), at.to-row))
		for i := range r.fields {
			if bad, err := r.fields[i].fill(&r.block.Vectors[i], r.block.Rows); err != nil {
				return r.fail(&r.fields[i], split, int(row-at.from)+bad, err)
			}
		}
		if err := yield(&r.block); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) fail(f *field, split, row int, err error) error {
	f.group = nil // The cursor must start afresh.
	return fmt.Errorf("%s, column %q: %w", r.source.Place(split, row), r.source.columns[f.column].Name, err)
}

// fill sets the vector to the next rows. With an error, it returns the row at or soon after which that arose.
func (f *field) fill(v *table.Vector, rows int) (int, error) {
	f.prepare(v, rows)
	for done := 0; done < rows; {
		n, values, levels, err := f.read(rows - done)
		if err != nil {
			return done, err
		}
		var bad int
		switch {
		case f.kind == table.Raw:
			f.toCells(v.Cells[done:], values)
			spread(v.Cells[done:], levels, values.size(), nil)
		case f.kind == table.Text:
			bad, err = f.toCodes(v.Codes[done:], values)
			spread(v.Codes[done:], levels, values.size(), convert.Missing)
		case f.typ.physical == format.Double && values.size() == rows && f.missing == nil:
			v.Numbers = reinterpret[float64](values.words)
		default:
			bad, err = f.toNumbers(v.Numbers[done:done+values.size()], values)
			spread(v.Numbers[done:], levels, values.size(), math.NaN())
		}
		if err != nil {
			return done + rowOfValue(levels, bad), err
		}
		done += n
	}
	return 0, nil
}

func (f *field) prepare(v *table.Vector, rows int) {
	switch f.kind {
	case table.Number:
		reuse.Slice(&f.numbers, rows)
		v.Numbers, v.Stride = f.numbers, 1
	case table.Text:
		if f.converter.Shed() {
			f.codesFor = 0
		}
		reuse.Slice(&v.Codes, rows)
		v.Dictionary = (*table.Dictionary)(f.converter.Dictionary())
	default:
		reuse.Slice(&v.Cells, rows)
		v.Style, f.text = f.converter.Style, f.text[:0]
	}
}

// spread moves the present values at the front of to out to their rows, with no branch on where nulls fall.
func spread[T any](to []T, levels []uint64, present int, null T) {
	choices := [2]T{null}
	for row := len(levels) - 1; row >= present; row-- {
		level := levels[row] & 1
		present -= int(level)
		choices[1] = to[present]
		to[row] = choices[level]
	}
}

func rowOfValue(levels []uint64, value int) int {
	for row, level := range levels {
		if value -= int(level); value < 0 {
			return row
		}
	}
	return value
}

func (f *field) toNumbers(to []float64, values batch) (bad int, err error) {
	if f.typ.numbers != nil {
		f.typ.numbers(to, values.words)
	} else {
		copy(to, reinterpret[float64](values.words))
	}
	for i, cell := range values.cells {
		if f.typ.cellNumber != nil {
			to[i] = f.typ.cellNumber(cell)
		} else if to[i], err = f.converter.Number(f.textOf(cell)); err != nil {
			return i, err
		}
	}
	for _, missing := range f.missing {
		for i, x := range to {
			if x == missing {
				to[i] = math.NaN()
			}
		}
	}
	return 0, nil
}

func (f *field) toCodes(to []int32, values batch) (bad int, err error) {
	if values.entries != nil {
		return f.entriesToCodes(to, values)
	}
	f.converter.KeyCodes(to, values.words)
	for i, cell := range values.cells {
		if to[i], err = f.converter.Code(f.textOf(cell)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// entriesToCodes looks up each entry of the file's dictionary once, and only if a row uses it.
func (f *field) entriesToCodes(to []int32, values batch) (bad int, err error) {
	const unknown = convert.Missing - 1
	if f.codesFor != f.dictionaries {
		reuse.Slice(&f.codes, f.values.dictionary.size())
		f.codesFor = f.dictionaries
		for i := range f.codes {
			f.codes[i] = unknown
		}
	}
	for i, entry := range values.entries {
		if f.codes[entry] == unknown {
			if f.codes[entry], err = f.converter.Code(f.textOf(values.cells[i])); err != nil {
				return i, err
			}
		}
		to[i] = f.codes[entry]
	}
	return 0, nil
}

func (f *field) textOf(cell []byte) []byte {
	if f.typ.cellText == nil {
		return cell
	}
	f.text = f.typ.cellText(f.text[:0], cell)
	return f.text
}

func (f *field) toCells(to [][]byte, values batch) {
	f.text = f.converter.KeyCells(to, values.words, f.text)
	for i, cell := range values.cells {
		start := len(f.text)
		switch {
		case f.typ.cellText != nil:
			f.text = f.typ.cellText(f.text, cell)
		case values.entries != nil: // The dictionary outlives the block.
			to[i] = cell
			continue
		default:
			f.text = append(f.text, cell...)
		}
		to[i] = f.text[start:]
	}
}
