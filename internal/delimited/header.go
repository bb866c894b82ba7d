package delimited

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/cell"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 200

// A shape is what the later rows of a sample, which are surely data, say of the columns.
type shape struct {
	style cell.Style
	// used lists the columns that hold anything, and numeric those of them that hold numbers or dates.
	used, numeric []int
}

func shapeOf(records []record, style cell.Style) shape {
	width, _ := commonWidth(records)
	later := slices.DeleteFunc(slices.Clone(records), func(r record) bool { return len(r.cells) < width })
	later = later[len(later)/2:]
	later = later[max(0, len(later)-50):]
	sh := shape{style: style}
	for i := range width {
		if !slices.ContainsFunc(later, func(r record) bool { return len(r.cells[i]) > 0 }) {
			continue
		}
		sh.used = append(sh.used, i)
		// One row may be a heading or a total, so half are enough.
		if t := tallyColumn(later, i, &style); t.Values() > 0 && t.Values() >= t.Words.Count+t.Booleans.Count {
			sh.numeric = append(sh.numeric, i)
		}
	}
	return sh
}

// covers reports whether r has text over every used column. The first, as an index, may go without.
func (sh shape) covers(r record) bool {
	return !slices.ContainsFunc(sh.used[min(1, max(len(sh.used)-1, 0)):], func(i int) bool { return len(r.cell(i)) == 0 })
}

// count counts the numbers and the words that r has in numeric columns.
func (sh shape) count(r record) (numbers, words int) {
	for _, i := range sh.numeric {
		if class := sh.style.Classify(r.cell(i)).Class; class == cell.Number || class == cell.Date {
			numbers++
		} else if class.Textual() || class == cell.Infinite { // inf may name a column
			words++
		}
	}
	return numbers, words
}

// heading reports whether r has words, and nothing but words, where data has numbers.
func (sh shape) heading(r record) bool {
	numbers, words := sh.count(r)
	return numbers == 0 && words > 0
}

// data reports whether r has numbers, and nothing but numbers, where data does.
func (sh shape) data(r record) bool {
	numbers, words := sh.count(r)
	return numbers > 0 && words == 0
}

// numbered reports whether the numbers in r rise as names do: years, wavelengths, or 0, 1, 2 from pandas.
func (sh shape) numbered(r record) bool {
	var values []float64
	for _, i := range sh.numeric {
		if len(r.cell(i)) == 0 && i == sh.used[0] {
			continue
		}
		x, ok := (&cell.Style{Date: sh.style.Classify(r.cell(i)).Class == cell.Date}).Number(r.cell(i), false)
		if !ok || len(values) > 0 && x <= values[len(values)-1] {
			return false
		}
		values = append(values, x)
	}
	n := len(values)
	return n > 2 || n > 0 && values[0] >= 1900 && values[n-1] <= 2100 && len(sh.used) > n || n == 2 && values[0] == 0 && values[1] == 1
}

// units reports whether r could be a row of units, and could not be data with a mistyped number.
func (sh shape) units(r record) bool {
	if !sh.heading(r) {
		return false
	}
	_, words := sh.count(r)
	for i, c := range r.cells {
		_, numeric := slices.BinarySearch(sh.numeric, i)
		if !numeric && len(c) > 0 && string(c) != "-" && c[0] != '(' && c[0] != '[' {
			return words > 1 && words == len(sh.numeric)
		}
	}
	return words > 1 || len(sh.used) > 1 || cell.IsUnit(r.lead())
}

// headerRow returns the index of the record that names the columns, or of the first data if none does.
func (sh shape) headerRow(records []record) int {
	records = records[:min(len(records), maxTitleRows)]
	full := slices.IndexFunc(records, func(r record) bool { return !r.comment() && sh.covers(r) })
	if full >= 0 && sh.heading(records[full]) {
		return sh.pastDetails(records, full)
	}
	if full < 0 {
		full = len(records) - 1
	}
	// The header may have gaps, be too short for the rows, or be the last of some comments.
	best, most := full, 1
	if !sh.data(records[full]) || sh.numbered(records[full]) {
		most = max(1, len(sh.used)/2)
	}
	for i, r := range records[:full] {
		lastComment := i == full-1 && r.comment() && sh.covers(r) && records[best].comment()
		if n := r.filled(); !sh.data(r) && (n > most || lastComment) {
			best, most = i, n
		}
	}
	if best == full && (!sh.covers(records[full]) || records[full].comment()) {
		return 0
	}
	return best
}

// pastDetails skips the details of an export, two cells to a row, which look like the header of a narrow table.
func (sh shape) pastDetails(records []record, row int) int {
	if len(sh.used) != 2 || len(sh.numeric) != 2 {
		return row
	}
	for next := row + 1; next < len(records) && !sh.data(records[next]); next++ {
		r := records[next]
		apart := r.afterGap || bytes.HasSuffix(records[next-1].lead(), []byte(":"))
		if apart && sh.covers(r) && sh.heading(r) && !cell.IsUnit(r.lead()) {
			return next
		}
	}
	return row
}

// belowTitles reports whether r may be the first row of a table with no header.
func (sh shape) belowTitles(r record) bool {
	return sh.data(r) || !r.comment() && (r.filled() > 1 || len(sh.used) < 3)
}

// findHeader names the columns and returns the records below the header, of which there is at least one.
func (s *Source) findHeader(records []record, style cell.Style, noHeader bool) ([]record, error) {
	sh := shapeOf(records, style)
	var top, first int
	var names []string
	if noHeader {
		top = max(0, slices.IndexFunc(records, sh.belowTitles))
		names, first = make([]string, len(records[top].cells)), top
	} else {
		row := sh.headerRow(records)
		if header := records[row]; sh.data(header) && len(records) > 1 {
			if !sh.numbered(header) {
				return nil, s.errorAt(header.offset, "this looks like data, not column names: add a row of names, "+
					"or use --no-header to call them column1, column2 and so on")
			}
			s.note(header.offset, "these numbers are taken for column names (--no-header reads them as data)")
		}
		names, top, first = s.readHeader(records, row, sh)
	}
	if top > 0 {
		s.note(records[0].offset, "skipped %s above the table, from %q", english.Plural(top, "row", ""), cell.Excerpt(records[0].lead()))
	}
	if first == len(records) {
		return nil, s.noRows()
	}
	return records[first:], s.nameColumns(names, records[top], records[first:], noHeader)
}

func (s *Source) noRows() error {
	return fmt.Errorf("%s has column names but no rows of data (if its one row is data, use --no-header)", s.in.Name)
}

// readHeader returns the names, and the range of records that the header takes.
func (s *Source) readHeader(records []record, row int, sh shape) (names []string, top, end int) {
	names, top, end = namesOf(records[row]), row, row+1
	if len(sh.numeric) == 0 {
		return names, top, end
	}
	_, repeats := duplicate(names)
	above := records[max(row-1, 0)]
	// A first name that is merged over both rows stands in the upper one.
	merged := names[0] == "" && len(above.cells[0]) > 0 && len(above.cells) == len(names) && sh.heading(above)
	if (repeats || merged) && row > 0 && !records[row].afterGap && !above.comment() && above.filled() > 1 {
		names, top = joinNames(namesOf(above), names), row-1
	} else if end < len(records)-1 && sh.heading(records[end]) && (repeats || !sh.covers(records[row])) {
		names, end = joinNames(names, namesOf(records[end])), end+1
	}
	if end-top > 1 {
		s.note(records[top].offset, "the column names take two rows")
	}
	if end < len(records)-1 && sh.units(records[end]) {
		s.note(records[end].offset, "skipped a row of units or descriptions, from %q", cell.Excerpt(records[end].lead()))
		end++
	}
	return names, top, end
}

// indexed reports whether the rows start with a name that the header has no cell for, as R's write.table has it.
func indexed(names []string, body []record) bool {
	seen, lastUsed := map[string]bool{}, false
	for i, r := range body {
		label := string(r.cells[0])
		if len(r.cells) != len(names)+1 || seen[label] || !r.quoted && (label != strconv.Itoa(i+1) || len(body) < 3) {
			return false
		}
		seen[label], lastUsed = true, lastUsed || len(r.cells[len(names)]) > 0
	}
	return lastUsed
}
