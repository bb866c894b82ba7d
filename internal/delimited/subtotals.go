package delimited

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
)

// subtotalReach is how far into a table the first subtotal is looked for, if its last rows speak of a total.
const subtotalReach = 16 << 20

// mentionsTotal reports whether a cell is a label such as "Subtotal", "York Total" or "Total for May".
func (r record) mentionsTotal() bool {
	return slices.ContainsFunc(r.cells, func(c []byte) bool {
		const shortest, longest = 3, 80
		if len(c) < shortest || len(c) > longest || c[0] <= '9' && c[len(c)-1] <= '9' {
			return false
		}
		for word := range strings.FieldsFuncSeq(strings.ToLower(string(c)), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if slices.Contains(totalLabels, word) || slices.Contains(subtotalLabels, word) {
				return true
			}
		}
		return false
	})
}

var subtotalLabels = []string{"subtotals", "ergebnis", "zwischensumme", "subtotaal", "subtotale", "小计", "小計", "소계"}

func (r record) hasGap(width int) bool {
	return slices.ContainsFunc(r.cells[:min(width, len(r.cells))], func(c []byte) bool { return len(c) == 0 })
}

// refuseSubtotals stops at the first row that sums those above it. To skip them all would take a look at every row.
func (s *Source) refuseSubtotals(records []record) error {
	suspect := func(r record) bool { return r.hasGap(len(s.columns)) || r.mentionsTotal() }
	if !s.totalled && !slices.ContainsFunc(records, suspect) {
		return nil
	}
	g := group{columns: s.columns, sums: make([]columnSum, len(s.columns))}
	for len(records) > 0 {
		for _, r := range records {
			if g.add(r) {
				return s.errorAt(r.offset, fmt.Sprintf("the row that begins with %q is a subtotal of the %d rows above it, and no data: remove the subtotals",
					cell.Excerpt(r.lead()), g.rows))
			}
		}
		next := records[len(records)-1].end
		if !s.totalled || next-s.start > subtotalReach {
			break
		}
		records, _ = s.records(next, sampleBytes, 1, math.MaxInt) // a reader will report any flaw
	}
	return nil
}

// A group is the rows since the start, or since the last that spoke of a total.
type group struct {
	columns []table.Column
	sums    []columnSum
	rows    int
}

type columnSum struct {
	sum, largest float64
	filled       int
}

// add takes in a row, and reports whether it is the group's subtotal: it must add up, and have a label that says so.
// With no label, all its numbers must add up, and it must leave a cell empty that every other row fills.
func (g *group) add(r record) bool {
	proofs, misses, gap := 0, 0, false
	for i := range g.columns {
		c, text := &g.sums[i], r.cell(i)
		if len(text) == 0 {
			gap = gap || c.filled == g.rows
			continue
		}
		if c.filled++; g.columns[i].Kind != table.Number || g.columns[i].Aside != "" {
			continue
		}
		x, ok := g.columns[i].Style.Number(text, false)
		if !ok || math.IsNaN(x) {
			continue
		}
		if math.Abs(x-c.sum) > sumTolerance*math.Abs(x) {
			misses++
		} else if math.Abs(x) > 1.01*c.largest {
			proofs++
		}
		c.sum, c.largest = c.sum+x, max(c.largest, math.Abs(x))
	}
	labelled := r.mentionsTotal()
	if labelled && proofs > 0 || gap && proofs > 1 && misses == 0 && g.rows > 2 {
		return true
	}
	if g.rows++; labelled {
		g.rows = 0
		clear(g.sums)
	}
	return false
}
