// Package parquet reads Apache Parquet files. Import it for its effect on [table.Open]:
//
//	import _ "github.com/descent/descent/table/parquet"
//
// Only the columns that are asked for are read, and a reader holds at most one page and one dictionary of each.
// Integers, floats, decimals and booleans are numbers. So are dates and timestamps, as days since 1970-01-01 UTC,
// and times of day, as fractions of a day. Strings are text. Nested columns are listed, but cannot be read.
package parquet

import (
	"bytes"
	"fmt"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
)

// Limits, past which a file is refused. Writers aim at pages of about 1 MB.
const (
	// maxFooterSize bounds the file's metadata, in bytes.
	maxFooterSize = 512 << 20
	// maxPageSize bounds a page, in bytes, both compressed and decoded.
	maxPageSize = 1 << 30
)

const magic = "PAR1"

func init() {
	table.Register(table.Format{Name: "parquet", Match: match, Open: open})
}

// match looks past the magic, which could also begin a header such as "PAR1,PAR2".
// A Thrift struct follows, and opens with a 32-bit field.
func match(head []byte) bool { return bytes.HasPrefix(head, []byte(magic+"\x15")) }

type source struct {
	input   table.Input
	columns []table.Column
	// types has an entry for each column, which is nil for a nested one.
	types  []*valueType
	groups []rowGroup
	splits []split
}

// A rowGroup has a chunk for each column.
type rowGroup struct {
	firstRow, rows int64
	chunks         []chunk
}

func open(input table.Input, o table.Options) (table.Source, error) {
	s := &source{input: input}
	if err := s.load(); err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	for i := range s.columns {
		s.columns[i].Style.NA = cell.JoinNA(o.NA)
	}
	return s, nil
}

func (s *source) load() error {
	meta, dataEnd, err := readFooter(s.input)
	if err != nil {
		return err
	}
	leaves, leafCount, err := s.describe(meta.Schema)
	if err != nil {
		return err
	}
	var rows int64
	for _, g := range meta.RowGroups {
		if g.Rows < 0 || rows+g.Rows < 0 || len(g.Chunks) != leafCount {
			return damaged("a row group does not match the schema")
		}
		if g.Rows == 0 {
			continue
		}
		group := rowGroup{firstRow: rows, rows: g.Rows, chunks: make([]chunk, len(s.columns))}
		for i, t := range s.types {
			if t == nil {
				continue
			}
			if group.chunks[i], err = locateChunk(g.Chunks[leaves[i]], t, g.Rows, dataEnd); err != nil {
				return fmt.Errorf("column %q: %w", s.columns[i].Name, err)
			}
		}
		s.groups, rows = append(s.groups, group), rows+g.Rows
	}
	if rows != meta.Rows && meta.Rows != 0 { // Some writers leave the total out.
		return damaged("it declares %d rows but has %d", meta.Rows, rows)
	}
	s.cut()
	return nil
}

func (s *source) Columns() []table.Column { return s.columns }
func (s *source) Splits() int             { return len(s.splits) }
func (s *source) Notes() []string         { return nil }

func (s *source) Place(split, row int) string {
	if row < 0 || split >= len(s.splits) {
		return s.input.Name
	}
	at := s.splits[split]
	return fmt.Sprintf("%s row %d", s.input.Name, at.group.firstRow+at.from+int64(row)+1)
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Parquet file is damaged (%s): copy or write it again", fmt.Sprintf(format, args...))
}

var errShortPage = damaged("a page has fewer values than it declares")

// readAt fills p from the file.
func readAt(input table.Input, p []byte, offset int64) error {
	if n, err := input.Data.ReadAt(p, offset); n < len(p) {
		return fmt.Errorf("reading at byte %d: %w", offset, err)
	}
	return nil
}
