package delimited

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

const (
	// blockCells keeps a block's numbers within 256 KiB.
	blockCells                 = 32 << 10
	minBlockRows, maxBlockRows = 64, 4096
)

type reader struct {
	chunk
	fields    []table.Field
	block     table.Block
	blockRows int

	// The Number fields share one row-major buffer.
	numeric []int   // their indexes in fields
	columns []int32 // their columns
	dressed []int   // those of numeric that the parser of plain numbers cannot read
	mark    byte
	inOrder bool // they are all the columns, in order
	numbers []float64
	// sentinels has, for each of numeric, the numbers that mean missing.
	sentinels [][]float64
	parser    number.Parser
	// before and end are the separators around each cell of numbers.
	before, end []int32

	levels []*levels // for each Text field
}

// NewReader implements table.Source.
func (s *Source) NewReader(fields []table.Field) table.Reader {
	if err := table.CheckFields(s, fields); err != nil {
		return table.FailedReader{Err: err}
	}
	r := &reader{chunk: chunk{source: s}, fields: slices.Clone(fields), levels: make([]*levels, len(fields))}
	r.block.Vectors = make([]table.Vector, len(fields))
	r.blockRows = min(max(blockCells/max(len(fields), 1), minBlockRows), maxBlockRows)
	for i := range r.fields {
		f := &r.fields[i]
		if !f.Settled && f.Style == (table.Style{}) {
			f.Style = s.columns[f.Column].Style
		}
		f.Style.NA = s.columns[f.Column].Style.NA
		switch f.Kind {
		case table.Number:
			r.numeric, r.columns = append(r.numeric, i), append(r.columns, int32(f.Column))
			r.sentinels = append(r.sentinels, f.Style.Sentinels())
		case table.Text:
			r.levels[i] = newLevels(f.Style)
		default:
			r.block.Vectors[i].Style = f.Style
		}
	}
	r.chooseMark()
	r.inOrder = len(r.columns) == len(s.columns) && len(r.dressed) == 0
	for i, column := range r.columns {
		r.inOrder = r.inOrder && int(column) == i
	}
	return r
}

// chooseMark gives the parser of plain numbers the decimal mark that suits the most fields.
func (r *reader) chooseMark() {
	var votes [256]int
	for _, field := range r.numeric {
		if mark, ok := r.fields[field].Style.PlainMark(); ok {
			if votes[mark]++; votes[mark] > votes[r.mark] {
				r.mark = mark
			}
		}
	}
	for k, field := range r.numeric {
		if mark, ok := r.fields[field].Style.PlainMark(); !ok || mark != r.mark {
			r.dressed = append(r.dressed, k)
		}
	}
}

// Read implements table.Reader.
func (r *reader) Read(split int, yield func(*table.Block) error) error {
	for _, l := range r.levels {
		if l != nil {
			l.balance = 0
		}
	}
	err := r.each(split, func(c *chunk) error {
		blocks := (len(c.rows) + r.blockRows - 1) / r.blockRows
		for b := range blocks {
			if err := r.decode(c.rows[b*len(c.rows)/blocks : (b+1)*len(c.rows)/blocks]); err != nil {
				return err
			}
			if err := yield(&r.block); err != nil {
				return err
			}
		}
		return nil
	})
	// If numbers are the majority of a column, they are the majority in some split.
	for i, l := range r.levels {
		if f := &r.fields[i]; err == nil && l != nil && f.Guessed && !f.Settled && l.balance > 0 {
			return table.ErrGuess
		}
	}
	return err
}

func (r *reader) decode(rows []int32) error {
	r.block.Rows, r.scratch = len(rows), r.scratch[:0]
	for i := range r.fields {
		switch f, v := &r.fields[i], &r.block.Vectors[i]; f.Kind {
		case table.Text:
			reuse.Slice(&v.Codes, len(rows))
			v.Dictionary = r.levels[i].encode(&r.chunk, rows, f.Column, v.Codes)
		case table.Raw:
			reuse.Slice(&v.Cells, len(rows))
			for row, first := range rows {
				v.Cells[row] = r.cell(int(first) + f.Column)
			}
		}
	}
	if len(r.numeric) == 0 {
		return nil
	}
	return r.decodeNumbers(rows)
}

func (r *reader) decodeNumbers(rows []int32) error {
	stride := len(r.numeric)
	reuse.Slice(&r.numbers, len(rows)*stride)
	for k, field := range r.numeric {
		v := &r.block.Vectors[field]
		v.Numbers, v.Stride, v.SawNA = r.numbers[k:], stride, false
	}
	before, end := r.spans(rows)
	for _, i := range r.parser.Cells(r.text, before, end, r.mark, r.numbers) {
		if err := r.decodeCell(rows, int(i)/stride, int(i)%stride); err != nil {
			return err
		}
	}
	for _, k := range r.dressed {
		for row := range rows {
			if err := r.decodeCell(rows, row, k); err != nil {
				return err
			}
		}
	}
	for k, sentinels := range r.sentinels {
		for i := k; i < len(r.numbers) && sentinels != nil; i += stride {
			if slices.Contains(sentinels, r.numbers[i]) {
				r.numbers[i] = math.NaN()
			}
		}
	}
	return nil
}

// spans returns the separators around each cell of numbers. Dressed cells look empty.
func (r *reader) spans(rows []int32) (before, end []int32) {
	stride := len(r.columns)
	if r.inOrder && !r.quotes && int(rows[len(rows)-1]-rows[0]) == (len(rows)-1)*stride {
		return r.separators[rows[0]:], r.separators[rows[0]+1:]
	}
	reuse.Slice(&r.before, len(r.numbers))
	reuse.Slice(&r.end, len(r.numbers))
	for row, first := range rows {
		around, before, end := r.separators[first:], r.before[row*stride:][:stride], r.end[row*stride:][:stride]
		if r.inOrder && stride > 8 {
			copy(before, around)
			copy(end, around[1:])
			continue
		}
		for k, column := range r.columns {
			end[k], before[k] = around[column+1], around[column]
		}
	}
	if r.quotes {
		stepInsideQuotes(r.text, r.before, r.end)
	}
	for _, k := range r.dressed {
		for i := k; i < len(r.before); i += stride {
			r.before[i] = r.end[i] - 1
		}
	}
	return r.before, r.end
}

func stepInsideQuotes(text []byte, before, end []int32) {
	for i, b := range before {
		if e := end[i]; text[b+1] == '"' && text[e-1] == '"' && e-b > 2 {
			before[i], end[i] = b+1, e-1
		}
	}
}

// decodeCell reads a cell of the kth Number field that is not a plain number.
func (r *reader) decodeCell(rows []int32, row, k int) error {
	f, text := &r.fields[r.numeric[k]], r.cell(int(rows[row]+r.columns[k]))
	x, ok := math.NaN(), true
	if f.Style.NA == "" && string(text) == "NA" {
		r.block.Vectors[r.numeric[k]].SawNA = true
	} else if x, ok = f.Style.Number(text, !f.Guessed); ok && math.IsNaN(x) && cell.IsNA(text) {
		r.block.Vectors[r.numeric[k]].SawNA = true
	}
	r.numbers[row*len(r.numeric)+k] = x
	switch {
	case ok:
		return nil
	case !f.Settled:
		return table.ErrGuess
	}
	why := "is not a number as the rest of the column spells them: correct it, or name it with --na if it means missing"
	if f.Style.Classify(text).Class == cell.Infinite {
		why = cell.WhyInfinite
	}
	place := r.source.placeAt(r.fileOffset(int(rows[row])))
	return fmt.Errorf("%s, column %q: %q %s", place, r.source.columns[f.Column].Name, cell.Excerpt(text), why)
}
