package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
)

// CurveWidth is the fewest columns in which a [Curve] can be read.
const CurveWidth = 32

// Curve draws the value by iteration in Braille dots, without colour, in at most so many columns.
// It has no lines if there is too little room, or too little to show.
func Curve(steps []record.Step, measure string, columns int) []string {
	const rows, widest = 5, 56
	steps = slices.DeleteFunc(slices.Clone(steps), func(s record.Step) bool { return !record.Finite(s.Value) })
	if len(steps) < 3 || columns < CurveWidth {
		return nil
	}
	values := mapped(steps, func(s record.Step) float64 { return s.Value })
	last, y := steps[len(steps)-1].Index, axis{measure, linear, slices.Min(values), slices.Max(values)}
	if y.low > 0 && spansDecades(values) {
		y.name, y.scale = measure+" (log scale)", logarithmic
	}
	x := iterations(last, last > 100)
	labels := make([]string, rows)
	labels[0], labels[rows-1] = terminal.Number(y.high, 4), terminal.Number(y.low, 4)
	margin := max(len(labels[0]), len(labels[rows-1]))
	width := min(columns, widest) - margin - 2
	lines := []string{strings.Repeat(" ", margin+2) + y.name}
	for i, row := range braille(mapped(steps, func(s record.Step) xy { return xy{x.share(float64(s.Index)), y.share(s.Value)} }), width, rows) {
		lines = append(lines, terminal.AlignRight(labels[i], margin)+" │"+row)
	}
	end := strconv.Itoa(last)
	name := strings.Replace(x.name, " scale", "", 1)
	if room := width - 1 - len(end); len(name)+2 <= room {
		end = name + terminal.AlignRight(end, (room-len(name))/2+len(end))
	}
	return append(lines, fmt.Sprintf("%*s └%s", margin, "", strings.Repeat("─", width)), fmt.Sprintf("%*s0%*s", margin+2, "", width-1, end))
}

// braille joins points of the unit square. A character is two dots by four.
func braille(points []xy, columns, rows int) []string {
	bit := [2][4]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	cells := slices.Repeat([]rune{'⠀'}, columns*rows)
	for i := 1; i < len(points); i++ {
		for k := range 2*columns + 1 {
			p := between(points[i-1], points[i], float64(k)/float64(2*columns))
			if math.IsNaN(p.y) { // the curve is flat
				p.y = 0
			}
			across, down := int(math.Round(p.x*float64(2*columns-1))), int(math.Round((1-p.y)*float64(4*rows-1)))
			cells[down/4*columns+across/2] |= bit[across%2][down%4]
		}
	}
	return mapped(slices.Collect(slices.Chunk(cells, columns)), func(row []rune) string {
		return strings.TrimRight(strings.ReplaceAll(string(row), "⠀", " "), " ")
	})
}
