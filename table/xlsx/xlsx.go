// Package xlsx lets [table.Open] read a sheet of an Excel workbook. Import it for that effect:
//
//	import _ "github.com/descent/descent/table/xlsx"
//
// A sheet is turned into delimited text in memory, so that it follows the same rules as a CSV file.
// Numbers keep their stored bits, whatever their display format, and dates and percentages are read as such.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/internal/delimited"
	"github.com/descent/descent/table"
)

// The limits on a workbook. Excel's own are 1,048,576 rows and 16,384 columns.
const (
	maxRows, maxColumns = 1 << 20, 1 << 14
	// maxSheetXML bounds a sheet once it is unzipped. It is streamed.
	maxSheetXML = 4 << 30
	// maxHeld bounds each thing that is held in memory: the sheet as text, and every other part.
	maxHeld = 1 << 30
)

func init() {
	table.Register(table.Format{
		Name:  "xlsx",
		Match: func(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) },
		Open:  open,
	})
}

func open(in table.Input, o table.Options) (table.Source, error) {
	book, err := openWorkbook(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	g, err := book.choose(o.Sheet, o.Decimal)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	name := fmt.Sprintf("%s sheet %q", in.Name, g.sheet)
	text, err := g.rectangle(o.KeepEmptyRows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	rows := g.rows
	config := delimited.Config{NameLine: func(line int) string { return fmt.Sprintf("%s row %d", name, rowAt(rows, line)) }}
	if o.Sheet == "" && len(book.sheets) > 1 {
		config.Notes = []string{fmt.Sprintf("%s: read sheet %q of %s (--sheet picks another)", in.Name, g.sheet, book.sheetNames())}
	}
	o.Delimiter = rune(g.delimiter)
	return delimited.Open(table.Input{Name: name, Data: bytes.NewReader(text), Size: int64(len(text))}, o, config)
}

// choose reads the named sheet, or else the first visible one that holds a table.
func (b *workbook) choose(name string, decimal rune) (*grid, error) {
	if name != "" {
		i := slices.IndexFunc(b.sheets, func(s sheet) bool { return strings.EqualFold(strings.TrimSpace(s.Name), strings.TrimSpace(name)) })
		if i < 0 {
			return nil, fmt.Errorf("there is no sheet %q: --sheet takes one of %s", name, b.sheetNames())
		}
		return b.read(b.sheets[i], decimal)
	}
	var longest *grid
	for _, s := range b.sheets {
		if s.State != "" && s.State != "visible" {
			continue
		}
		g, err := b.read(s, decimal)
		if err != nil || g.wideRows > 1 {
			return g, err
		}
		if longest == nil || len(g.rows) > len(longest.rows) {
			longest = g
		}
	}
	if longest == nil {
		return nil, errors.New("no sheet of cells is visible: name a hidden one with --sheet")
	}
	return longest, nil
}

// read turns a sheet into text. Stored numbers have no locale, so where numbers that were typed as text
// may have a decimal comma, the stored ones are written again in a way that suits either mark.
func (b *workbook) read(s sheet, decimal rune) (*grid, error) {
	g := newGrid(s.Name, decimal == ',')
	err := b.readCells(s, g)
	if err == nil && g.sawComma && decimal == 0 {
		g = newGrid(s.Name, true)
		err = b.readCells(s, g)
	}
	if err != nil {
		return nil, fmt.Errorf("sheet %q: %w", s.Name, err)
	}
	return g, nil
}

func (b *workbook) sheetNames() string {
	names := make([]string, len(b.sheets))
	for i, s := range b.sheets {
		names[i] = fmt.Sprintf("%q", s.Name)
	}
	return strings.Join(names, ", ")
}
