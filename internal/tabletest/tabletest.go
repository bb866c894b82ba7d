// Package tabletest reads tables for tests, and checks on the way that they keep the contract of package table.
package tabletest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/descent/descent/table"
)

// Input presents text as a file with the given name.
func Input(name, text string) table.Input {
	return table.Input{Name: name, Data: strings.NewReader(text), Size: int64(len(text))}
}

// Fields asks for every column that is not set aside, as the source describes it.
func Fields(src table.Source) (fields []table.Field) {
	for i, c := range src.Columns() {
		if c.Aside == "" {
			fields = append(fields, table.Field{Column: i, Kind: c.Kind, Style: c.Style, Guessed: c.Guessed})
		}
	}
	return fields
}

// Rows reads the fields as text, the last split first. A level is in angle brackets, and a missing one is "<>".
func Rows(src table.Source, fields []table.Field) (rows [][]string, err error) {
	reader, splits := src.NewReader(fields), make([][][]string, src.Splits())
	for split := len(splits) - 1; split >= 0; split-- {
		splitErr := reader.Read(split, func(b *table.Block) error {
			for i := range b.Rows {
				row := make([]string, len(fields))
				for k := range row {
					row[k] = spell(&b.Vectors[k], fields[k].Kind, i)
				}
				splits[split] = append(splits[split], row)
			}
			return nil
		})
		if splitErr != nil {
			err = splitErr
		}
	}
	for _, split := range splits {
		rows = append(rows, split...)
	}
	return rows, err
}

func spell(v *table.Vector, kind table.Kind, i int) string {
	switch {
	case kind == table.Number:
		return fmt.Sprint(v.Numbers[i*v.Stride])
	case kind == table.Raw:
		return string(v.Cells[i])
	case v.Codes[i] < 0:
		return "<>"
	}
	return "<" + v.Dictionary.Levels[v.Codes[i]] + ">"
}

// Settle takes a census of each split, and merges them.
func Settle(src table.Source, fields []table.Field) ([]table.Field, error) {
	var all table.Census
	reader := src.NewReader(table.CensusFields(fields))
	for split := range src.Splits() {
		var census table.Census
		row := 0
		err := reader.Read(split, func(b *table.Block) error {
			census.Add(b, split, row)
			row += b.Rows
			return nil
		})
		if err != nil {
			return nil, err
		}
		all.Merge(&census)
	}
	return all.Settle(src, fields)
}

// Describe reads a table that was just opened, with a census if it needs one. It returns the names and the rows,
// as in "x,town | 1.5,<Bern> | NaN,<>", or "error: " and the message.
func Describe(src table.Source, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	fields := Fields(src)
	rows, err := Rows(src, fields)
	if errors.Is(err, table.ErrGuess) {
		if fields, err = Settle(src, fields); err == nil {
			rows, err = Rows(src, fields)
		}
	}
	if err != nil {
		return Describe(nil, err)
	}
	names := make([]string, len(fields))
	for k, f := range fields {
		names[k] = src.Columns()[f.Column].Name
	}
	lines := []string{strings.Join(names, ",")}
	for _, row := range rows {
		lines = append(lines, strings.Join(row, ","))
	}
	return strings.Join(lines, " | ")
}

// Matches reports whether a description is the wanted one. For an error, it need only hold the parts between "...".
func Matches(got, want string) bool {
	if !strings.HasPrefix(want, "error: ") {
		return got == want
	}
	for part := range strings.SplitSeq(want, "...") {
		var found bool
		if _, got, found = strings.Cut(got, part); !found {
			return false
		}
	}
	return true
}
