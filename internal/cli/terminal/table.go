package terminal

import (
	"strings"

	"github.com/rivo/uniseg"
)

// Gap separates the columns of a table.
const Gap = "  "

// A Table is built column by column. The first column names the rows.
type Table struct{ columns [][]string }

// Text adds a column that is aligned on the left.
func (t *Table) Text(head string, cells []string) {
	column := []string{Line(head)}
	for _, cell := range cells {
		column = append(column, Line(cell))
	}
	width := widest(column)
	for i, cell := range column {
		column[i] = cell + padding(cell, width)
	}
	t.columns = append(t.columns, column)
}

// Numbers adds a column that is aligned on its decimal points.
func (t *Table) Numbers(head string, cells []string) {
	tails := make([]string, len(cells))
	for i, cell := range cells {
		if point := strings.IndexAny(cell, ".e"); point >= 0 {
			tails[i] = cell[point:]
		}
	}
	column, tailWidth := []string{Line(head)}, widest(tails)
	for i, cell := range cells {
		column = append(column, cell+padding(tails[i], tailWidth))
	}
	width := widest(column)
	for i, cell := range column {
		column[i] = AlignRight(cell, width)
	}
	t.columns = append(t.columns, column)
}

// Render lays the table out. Columns that do not fit in a positive width continue below, beside the names again.
func (t *Table) Render(width int) string {
	var panels []string
	names, rest := t.columns[0], t.columns[1:]
	for len(rest) > 0 {
		fitting, used := 0, uniseg.StringWidth(names[0])
		for ; fitting < len(rest); fitting++ {
			if used += len(Gap) + uniseg.StringWidth(rest[fitting][0]); width > 0 && used > width && fitting > 0 {
				break
			}
		}
		panels, rest = append(panels, panel(names, rest[:fitting])), rest[fitting:]
	}
	return strings.Join(panels, "\n")
}

func panel(names []string, columns [][]string) string {
	var text strings.Builder
	for row, line := range names {
		for _, column := range columns {
			line += Gap + column[row]
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

// AlignRight pads text to a display width.
func AlignRight(text string, width int) string { return padding(text, width) + text }

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

func widest(cells []string) (width int) {
	for _, cell := range cells {
		width = max(width, uniseg.StringWidth(cell))
	}
	return width
}
