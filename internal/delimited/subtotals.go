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
			g.add(r)
		}
		next := records[len(records)-1].end
		if !s.totalled || g.tried >= enoughTrials || next-s.start > subtotalReach {
			break
		}
		records, _ = s.records(next, sampleBytes, 1, math.MaxInt) // a reader will report any flaw
	}
	// A level such as "Total Loss" adds up now and then by chance, but not as a rule.
	if 2*g.added <= g.tried || g.added < 3 && !g.convincing {
		return nil
	}
	return s.errorAt(g.first.offset, fmt.Sprintf("the row that begins with %q is a subtotal of the %d rows above it: remove the subtotals",
		cell.Excerpt(g.first.lead()), g.firstRows))
}

// enoughTrials is how many rows that speak of a total tell subtotals from a level.
const enoughTrials = 20

// A group is the rows since the start, or since the last that looked like a subtotal.
type group struct {
	columns []table.Column
	sums    []columnSum
	rows    int

	// tried counts the rows that looked like subtotals, and added those that did add up.
	tried, added int
	// convincing says that one of them added up in at least half of its numbers.
	convincing bool
	first      record
	firstRows  int
}

type columnSum struct {
	sum, largest float64
	filled       int
}

// add takes in a row. It looks like a subtotal if a label says so, or if all its numbers add up and it leaves
// a cell empty that every other row fills.
func (g *group) add(r record) {
	proofs, misses, gap := g.sum(r)
	if !r.mentionsTotal() && (!gap || proofs < 2 || misses > 0 || g.rows < 3) {
		g.rows++
		return
	}
	if g.rows > 1 {
		g.tried++
	}
	if proofs > 0 {
		if g.added++; g.added == 1 {
			g.first, g.firstRows = r, g.rows
		}
		g.convincing = g.convincing || proofs >= misses
	}
	g.rows = 0
	clear(g.sums)
}

// sum adds a row to the sums. It counts the numbers that were sums of several cells, and those that were no sum.
func (g *group) sum(r record) (proofs, misses int, gap bool) {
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
	return proofs, misses, gap
}
