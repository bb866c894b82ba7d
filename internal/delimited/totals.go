package delimited

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
)

// maxFooterRows is how many rows at the end may be totals and remarks.
const maxFooterRows = 12

var (
	totalLabels = []string{"total", "totals", "grand total", "subtotal", "sum", "overall total", "total general", "total général",
		"totale", "totaal", "totalt", "summe", "gesamt", "gesamtergebnis", "insgesamt", "somme", "suma", "summa", "razem", "итого", "всего", "合计", "总计", "合計", "총계", "합계"}
	// summaryLabels are also ordinary levels, so they need more evidence.
	summaryLabels = []string{"average", "avg", "mean", "median", "min", "max", "count", "std", "all", "overall"}
)

// dropFooter ends the data before any totals and remarks, and returns what is left of the sample.
func (s *Source) dropFooter(sample []record, style cell.Style, rowSize int64) ([]record, error) {
	s.endAt(s.end)
	tail, err := s.tail(sample, rowSize)
	if err != nil || len(tail) == 0 {
		return sample, err
	}
	s.totalled = slices.ContainsFunc(tail, record.mentionsTotal)
	above := func(r record) []record {
		return sample[:sort.Search(len(sample), func(i int) bool { return sample[i].offset >= r.offset })]
	}
	// Remarks of one cell may follow the totals. Any other short row is left to be reported.
	last := len(tail) - 1
	for last > 0 && s.remark(tail[last]) && !labelled(tail[last], totalLabels) {
		last--
	}
	first := last + 1
	for first > 0 && s.summary(tail[first-1], above(tail[first-1]), tail[:first], style) {
		first--
	}
	if first > last && s.addsUp(tail[last], above(tail[last]), style) {
		first = last
	}
	what := "totals"
	if first > last {
		what = "remarks"
		for first < len(tail) && !tail[first].afterGap && !tail[first].comment() {
			first++
		}
		if first == len(tail) || style.Classify(tail[first].lead()).Class != cell.Word {
			return sample, nil
		}
	}
	s.endAt(tail[first].offset)
	s.notes = append(s.notes, fmt.Sprintf("%s: skipped %s of %s at the end, from %q",
		s.in.Name, english.Plural(len(tail)-first, "row", ""), what, cell.Excerpt(tail[first].lead())))
	return above(tail[first]), nil
}

// tail returns the last records, other than the very first.
func (s *Source) tail(sample []record, rowSize int64) ([]record, error) {
	records := sample[1:]
	for size := max(4<<10, min(4*rowSize, MaxLine)); sample[len(sample)-1].end < s.end; size *= 8 {
		var buffer []byte
		from := sample[0].end
		if s.end-size > from {
			var err error
			if from, err = s.recordAfter(s.end-size, &buffer); err != nil {
				return nil, err
			}
		}
		var err error
		if records, err = s.records(from, 2*size, 0, math.MaxInt); err != nil {
			return nil, nil // the flaw may have its cause further up, where a reader will meet it first
		}
		// Spreadsheets may leave very many blank rows at the end.
		if len(records) > 2 || from == sample[0].end || size > MaxLine/8 {
			break
		}
	}
	return records[max(0, len(records)-maxFooterRows):], nil
}

func (s *Source) remark(r record) bool {
	return len(s.columns) > 1 && (r.filled() == 1 && len(r.cells[0]) > 0 || r.comment() && len(r.cells) < len(s.columns))
}

func labelled(r record, labels []string) bool {
	return slices.Contains(labels, strings.TrimRight(strings.ToLower(string(r.lead())), ":. "))
}

// summary reports whether r is a row of totals or averages by its label. Its predecessors are in near, and sample.
func (s *Source) summary(r record, sample, near []record, style cell.Style) bool {
	total := labelled(r, totalLabels)
	if !total && !labelled(r, summaryLabels) || len(s.columns) == 1 && !total {
		return false
	}
	label := slices.IndexFunc(r.cells, func(c []byte) bool { return len(c) > 0 })
	for _, c := range r.cells[label+1:] {
		if style.Classify(c).Class.Textual() && string(c) != "-" && !bytes.EqualFold(c, r.lead()) {
			return false // a firm called Total has a country, too
		}
	}
	if t := tallyColumn(sample, label, &style); t.Numeric() && !t.Empty() {
		return true
	}
	if slices.ContainsFunc(sample, func(x record) bool { return bytes.EqualFold(x.cell(label), r.lead()) }) {
		return false
	}
	return len(s.columns) > 1 && (total || r.afterGap || slices.ContainsFunc(near, func(x record) bool { return labelled(x, totalLabels) }))
}

// addsUp reports whether each number in r is the sum of its column, by more than chance.
// It reads the table only if the sample leaves that possible.
func (s *Source) addsUp(r record, sample []record, style cell.Style) bool {
	if len(sample) < 3 {
		return false
	}
	sample = sample[:min(len(sample), 32)]
	s.describe(sample, style)
	var fields []table.Field
	var totals []float64
	standsOut, marked := false, false
	for i, c := range s.columns {
		x, ok := c.Style.Number(r.cell(i), false)
		if c.Kind != table.Number || !ok || math.IsNaN(x) {
			marked = marked || !slices.ContainsFunc(sample, func(above record) bool { return bytes.Equal(above.cell(i), r.cell(i)) })
			continue
		}
		if c.Aside == "" {
			fields, totals = append(fields, table.Field{Column: i, Kind: table.Number, Style: c.Style}), append(totals, x)
			standsOut = standsOut || outweighs(x, sample, i, &c.Style)
		}
	}
	if !standsOut {
		return false
	}
	defer s.endAt(s.end)
	s.endAt(r.offset)
	proofs, rows := s.checkSums(fields, totals)
	return proofs >= 2 && (marked || rows >= 5) || proofs == 1 && marked && rows >= 5
}

// outweighs reports whether x is as large as it would be if it summed a column, of which sample is the start.
func outweighs(x float64, sample []record, column int, style *cell.Style) bool {
	var sum, size float64
	for _, r := range sample {
		if v, ok := style.Number(r.cell(column), false); ok && !math.IsNaN(v) {
			sum, size = sum+v, size+math.Abs(v)
		}
	}
	return size > 0 && (math.Abs(x) >= size*(1-sumTolerance) || math.Abs(x-sum) <= sumTolerance*math.Abs(x))
}

// sumTolerance allows for totals of cells that were rounded when they were saved.
const sumTolerance = 1e-4

// checkSums counts the fields whose sum is their total and exceeds every cell. If any sum is wrong, the count is 0.
func (s *Source) checkSums(fields []table.Field, totals []float64) (proofs, rows int) {
	sums, sizes, largest := make([]float64, len(fields)), make([]float64, len(fields)), make([]float64, len(fields))
	reader := s.NewReader(fields)
	for split := range s.Splits() {
		err := reader.Read(split, func(b *table.Block) error {
			rows += b.Rows
			for k, v := range b.Vectors {
				for row := range b.Rows {
					if x := v.Numbers[row*v.Stride]; !math.IsNaN(x) {
						sums[k], sizes[k], largest[k] = sums[k]+x, sizes[k]+math.Abs(x), max(largest[k], math.Abs(x))
					}
				}
				// A sorted column ends with a large value too. This tells it from a total within a block or two.
				if sizes[k] == math.Abs(sums[k]) && sizes[k] > 2*math.Abs(totals[k]) && s.Splits() > 1 {
					return io.EOF
				}
			}
			return nil
		})
		if err != nil {
			return 0, 0
		}
	}
	for k, total := range totals {
		if math.Abs(sums[k]-total) > sumTolerance*max(math.Abs(total), largest[k]) {
			return 0, 0
		}
		if math.Abs(total) > 1.01*largest[k] {
			proofs++
		}
	}
	return proofs, rows
}
