package xlsx

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/delimited"
	"github.com/descent/descent/table/internal/convert"
)

// A grid gathers the cells of a sheet as delimited text.
type grid struct {
	sheet     string
	delimiter byte
	// markless writes 2.5 as 25e-1, and sawComma says that a number typed as text has a comma.
	markless, sawComma bool
	// text holds each row from its first cell to its last.
	text []byte
	rows []row
	// wideRows counts the rows with more than one cell.
	wideRows int
}

type row struct {
	// number is the row's own, and first and last are its columns.
	number, first, last int32
	// start is its offset in grid.text, and line its first line in the rectangle.
	start, line int32
}

var errTooLarge = fmt.Errorf("its cells take more than %d GiB as text, the limit: "+
	"clear any stray cells far from the table, or save it as CSV or Parquet", maxHeld>>30)

func newGrid(sheet string, markless bool) *grid {
	g := &grid{sheet: sheet, delimiter: ',', markless: markless}
	if markless {
		g.delimiter = ';' // so that 1.234 is not taken for granted either
	}
	return g
}

// moveTo writes the separators that lead to a cell.
func (g *grid) moveTo(at position) error {
	if len(g.text) > maxHeld {
		return errTooLarge
	}
	number, column := int32(at.row), int32(max(at.column, 1))
	if len(g.rows) == 0 || number > g.rows[len(g.rows)-1].number {
		g.rows = append(g.rows, row{number: number, first: column, last: column, start: int32(len(g.text))})
		return nil
	}
	r := &g.rows[len(g.rows)-1]
	if number < r.number || column <= r.last {
		return damaged(fmt.Errorf("cell %v is out of order", at))
	}
	if r.last == r.first {
		g.wideRows++
	}
	g.text, r.last = g.separate(g.text, column-r.last), column
	return nil
}

func (g *grid) separate(text []byte, n int32) []byte {
	for range n {
		text = append(text, g.delimiter)
	}
	return text
}

func (g *grid) addText(at position, text string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	if !g.sawComma && strings.Contains(text, ",") {
		g.sawComma = new(cell.Style).Classify([]byte(text)).Class == cell.Number
	}
	if strings.ContainsAny(text, ",;\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	err := g.moveTo(at)
	g.text = append(g.text, text...)
	return err
}

func (g *grid) addNumber(at position, x float64) error {
	err := g.moveTo(at)
	if !g.markless || x == math.Trunc(x) && math.Abs(x) < 1e15 {
		g.text = convert.AppendFloat(g.text, x, 64)
		return err
	}
	g.text = appendMarkless(g.text, x, 0)
	return err
}

// addPercent writes 0.12 as 12%, as a spreadsheet does in CSV. It moves the point in the text, which keeps the bits.
func (g *grid) addPercent(at position, x float64) error {
	err := g.moveTo(at)
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(x), 'f', -1, 64), ".")
	fraction += "00"[min(len(fraction), 2):]
	if whole, fraction = cmp.Or(strings.TrimLeft(whole+fraction[:2], "0"), "0"), fraction[2:]; x < 0 {
		whole = "-" + whole
	}
	switch {
	case fraction == "":
		g.text = append(g.text, whole...)
	case g.markless:
		g.text = appendMarkless(g.text, x, 2)
	default:
		g.text = append(g.text, whole+"."+fraction...)
	}
	g.text = append(g.text, '%')
	return err
}

// appendMarkless writes x times a power of ten with no decimal mark.
func appendMarkless(text []byte, x float64, power int) []byte {
	digits, written, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	whole, fraction, _ := strings.Cut(digits, ".")
	exponent, _ := strconv.Atoi(written) // strconv wrote it
	return fmt.Appendf(text, "%s%se%d", whole, fraction, exponent+power-len(fraction))
}

// rectangle pads the rows to the columns that are in use. Any gap between rows becomes one blank line,
// or with keepEmpty as many rows of empty cells.
func (g *grid) rectangle(keepEmpty bool) ([]byte, error) {
	left, right := int32(maxColumns), int32(0)
	for _, r := range g.rows {
		left, right = min(left, r.first), max(right, r.last)
	}
	size := int64(len(g.text))
	for _, r := range g.rows {
		size += int64(r.first - left + right - r.last + 2)
	}
	var empty []byte
	if keepEmpty && len(g.rows) > 0 {
		empty = append(g.separate([]byte(`""`), right-left), '\n')
		size += int64(len(empty)) * int64(int(g.rows[len(g.rows)-1].number-g.rows[0].number)+1-len(g.rows))
	}
	if size > maxHeld {
		return nil, errTooLarge
	}
	text, line := make([]byte, 0, size), 1
	for i := range g.rows {
		r, end := &g.rows[i], len(g.text)
		if i+1 < len(g.rows) {
			end = int(g.rows[i+1].start)
		}
		if gap := int(r.number-g.rows[max(i-1, 0)].number) - 1; gap > 0 && keepEmpty {
			text, line = append(text, bytes.Repeat(empty, gap)...), line+gap
		} else if gap > 0 {
			text, line = append(text, '\n'), line+1
		}
		cells := g.text[r.start:end]
		text = append(g.separate(append(g.separate(text, r.first-left), cells...), right-r.last), '\n')
		if r.line, line = int32(line), line+1; bytes.IndexByte(cells, '"') >= 0 {
			line += delimited.CountLines(cells)
		}
	}
	return text, nil
}

// rowAt returns the number of the row that holds a line of the rectangle.
func rowAt(rows []row, line int) int32 {
	return rows[max(sort.Search(len(rows), func(i int) bool { return int(rows[i].line) > line })-1, 0)].number
}
