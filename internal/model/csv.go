package model

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/table"
)

// WriteCSV writes the kept columns and the prediction of every row of a source, or nothing if it fails to read one.
// Unless raw, text that a spreadsheet would run is escaped.
func (m *Model) WriteCSV(ctx context.Context, w io.Writer, r *Request, keep []string, raw bool) (notes []string, err error) {
	const mostHeld = 64 << 20
	kept, err := findKept(r.Source, keep)
	if err != nil {
		return nil, err
	}
	out := &csvSink{spool: spool{room: int(min(r.Memory/4, mostHeld))}, raw: raw}
	defer func() { _ = out.Restart() }() // it only lets go of a temporary file
	for _, label := range m.Design.Labels() {
		out.labels = append(out.labels, AppendCell(nil, []byte(label), raw))
	}
	if notes, err = run(ctx, m, r, kept, out); err != nil {
		return nil, err
	}
	names, renamed := m.header(r, kept)
	var line []byte
	for _, name := range names {
		line = append(AppendCell(line, []byte(name), raw), ',')
	}
	line[len(line)-1] = '\n'
	if _, err := w.Write(line); err != nil {
		return nil, err
	}
	return append(notes, renamed...), out.copyTo(w)
}

func findKept(src table.Source, names []string) (kept []table.Field, err error) {
	columns := src.Columns()
	finder := table.NewFinder(columns)
	for _, name := range names {
		i, err := finder.Find(name)
		if err == nil && columns[i].Kind == table.Sparse {
			err = fmt.Errorf("column %q holds sparse features, which do not fit in a cell", name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: --keep: %w", src.Place(0, -1), err)
		}
		if field := (table.Field{Column: i, Kind: table.Raw, Style: columns[i].Style}); !slices.Contains(kept, field) {
			kept = append(kept, field)
		}
	}
	return kept, nil
}

// header names the columns. Ours never change, so a kept one gives way: in any letter case, as SQL ignores that.
func (m *Model) header(r *Request, kept []table.Field) (names, notes []string) {
	own := []string{"prediction"}
	for _, label := range m.Design.Labels() {
		own = append(own, "p_"+label)
	}
	if r.Interval != nil {
		own = append(own, "lower", "upper")
	}
	for _, field := range kept {
		names = append(names, r.Source.Columns()[field.Column].Name)
	}
	has := func(names []string, name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
	}
	for i, name := range names {
		if !has(own, name) {
			continue
		}
		free := name
		for has(own, free) || has(names, free) {
			free = "input_" + free
		}
		names[i], notes = free, append(notes, fmt.Sprintf("wrote the kept column %q as %q, because the predictions have that name", name, free))
	}
	return append(names, own...), notes
}

// A csvSink formats rows in the threads that predicted them.
type csvSink struct {
	spool
	// labels are ready to be cells.
	labels [][]byte
	raw    bool
}

func (s *csvSink) Render(text []byte, b *batch) []byte {
	numbers := b.numbers
	for row := range numbers.Cols {
		start := len(text)
		for i := range b.kept {
			text = append(AppendCell(text, b.kept[i].Cells[row], s.raw), ',')
		}
		if s.labels != nil {
			if class := b.classes[row]; class >= 0 {
				text = append(text, s.labels[class]...)
			}
			text = append(text, ',')
		}
		for k := range numbers.Rows {
			if x := numbers.Data[k*numbers.Stride+row]; !math.IsNaN(x) {
				text = AppendFloat(text, x)
			}
			text = append(text, ',')
		}
		if text = text[:len(text)-1]; len(text) == start {
			text = append(text, `""`...) // readers skip a blank line
		}
		text = append(text, '\n')
	}
	return text
}
