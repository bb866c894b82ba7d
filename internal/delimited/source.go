// Package delimited reads a table from rows of delimited text. It finds the table among titles and totals,
// guesses the types of its columns, and decodes its splits. CSV files and sheets of workbooks both go through it.
package delimited

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
)

// The limits on a file.
const (
	// MaxLine is the most bytes in a row.
	MaxLine = 64 << 20
	// MaxQuoted is the most bytes in a quoted cell that spans lines. It bounds the look back from a split's start.
	MaxQuoted = 256 << 10
	// MaxColumns is the most columns in a table.
	MaxColumns = 100_000
)

// Config is what a format, or a test, may set beside the user's options.
type Config struct {
	// NameLine names a line, counted from 1, for a message. The default is "NAME line N".
	NameLine func(line int) string
	// Notes come before the source's own.
	Notes []string
	// SplitSize and ChunkSize are in bytes. By default they follow from the data.
	SplitSize, ChunkSize int64
}

// A Source is a table.Source of delimited text.
type Source struct {
	Config
	in        table.Input
	delimiter byte
	keepEmpty bool
	// lineEnd, if set, is the last byte of a line, and an empty line after one is a row.
	lineEnd byte
	// The data lies between the offsets start and end.
	start, end int64
	boundaries []boundary
	columns    []table.Column
	notes      []string
	// totalled says that one of the last rows speaks of a total.
	totalled bool
}

// Columns implements table.Source.
func (s *Source) Columns() []table.Column { return s.columns }

// Notes implements table.Source.
func (s *Source) Notes() []string { return s.notes }

func (s *Source) note(offset int64, format string, args ...any) {
	s.notes = append(s.notes, s.placeAt(offset)+": "+fmt.Sprintf(format, args...))
}

// Open reads the start and the end of the input to describe it.
func Open(in table.Input, o table.Options, config Config) (table.Source, error) {
	s := &Source{Config: config, in: in, end: in.Size, notes: config.Notes, keepEmpty: o.KeepEmptyRows}
	style, err := baseStyle(o)
	if err != nil {
		return nil, err
	}
	records, err := s.sample(o.Delimiter)
	if err != nil {
		return nil, err
	}
	if s.delimiter == ';' && !style.DecimalGiven {
		style.Decimal = cell.Doubtful // semicolons are the custom where commas are decimal
	}
	body, err := s.findHeader(records, style, o.NoHeader)
	if err != nil {
		return nil, err
	}
	s.start = body[0].offset
	if above := len(records) - len(body); s.keepEmpty && above > 0 {
		s.start = records[above-1].end // empty rows may follow the header
	}
	if s.keepEmpty && len(s.columns) == 1 {
		if err := s.keepEmptyLines(); err != nil {
			return nil, err
		}
	}
	// A chunk stays in the L2 cache, unless the rows are so long that a block would have too few.
	rowSize := (body[len(body)-1].end - s.start) / int64(len(body))
	s.ChunkSize = cmp.Or(s.ChunkSize, min(max(256<<10, minBlockRows*rowSize), 4<<20))
	s.SplitSize = cmp.Or(s.SplitSize, splitSize(s.end-s.start))
	if body, err = s.dropFooter(body, style, rowSize); err != nil {
		return nil, err
	}
	s.notes = append(s.notes, s.describe(body, style)...)
	if err := s.refuseSubtotals(body); err != nil {
		return nil, err
	}
	return s, nil
}

// keepEmptyLines makes rows of those above the last text, since that is how a table of one column spells a missing cell.
func (s *Source) keepEmptyLines() error {
	size := min(s.end, probeBytes)
	tail, err := s.readAt(new([]byte), s.end-size, size)
	if s.lineEnd = '\n'; !bytes.Contains(tail, []byte("\n")) && bytes.Contains(tail, []byte("\r")) {
		s.lineEnd = '\r'
	}
	s.end -= size - int64(len(bytes.TrimRight(tail, "\r\n")))
	return err
}

// endAt sets where the data ends.
func (s *Source) endAt(end int64) {
	s.end, s.boundaries = end, make([]boundary, max(1, (end-s.start+s.SplitSize-1)/s.SplitSize))
}

func baseStyle(o table.Options) (cell.Style, error) {
	style := cell.Style{NA: cell.JoinNA(o.NA), DecimalGiven: o.Decimal != 0, OrderGiven: o.DateOrder != ""}
	var ok bool
	if style.Decimal, ok = (map[rune]cell.Choice{0: cell.Unstated, '.': cell.Point, ',': cell.Comma})[o.Decimal]; !ok {
		return style, fmt.Errorf("--decimal takes . or , but not %q", o.Decimal)
	}
	orders := map[string]cell.Choice{"": cell.Unstated, "dmy": cell.DayFirst, "mdy": cell.MonthFirst}
	if style.Order, ok = orders[strings.ToLower(o.DateOrder)]; !ok {
		return style, fmt.Errorf("--date-order takes dmy or mdy, but not %q", o.DateOrder)
	}
	return style, nil
}

func namesPercent(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, "%") || strings.Contains(name, "percent") || strings.Contains(name, "pct")
}

// describe guesses each column's kind and style from a sample, and returns notes on what it assumed.
func (s *Source) describe(sample []record, base cell.Style) (notes []string) {
	tallies := make([]cell.Tally, len(s.columns))
	var proof cell.Proof
	for i := range tallies {
		tallies[i] = tallyColumn(sample, i, &base)
		proof.Add(&tallies[i])
	}
	hint := proof.Apply(base)
	for i := range s.columns {
		c, t := &s.columns[i], &tallies[i]
		c.Guessed, c.Kind, c.Style = true, table.Text, hint
		c.Style.InPercent = namesPercent(c.Name)
		if !t.Numeric() {
			continue
		}
		c.Kind = table.Number
		c.Style, _ = t.Style(c.Style, false) // a reader meets any conflict again, if the column is used
		if how := t.Explain(c.Style); how != "" {
			notes = append(notes, fmt.Sprintf("%s, column %q: %s", s.in.Name, c.Name, how))
		}
	}
	return notes
}

func tallyColumn(records []record, column int, style *cell.Style) (t cell.Tally) {
	for _, r := range records {
		t.Add(style, r.cell(column), 0, 0)
	}
	return t
}
