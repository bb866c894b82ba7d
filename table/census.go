package table

import (
	"fmt"
	"slices"

	"github.com/descent/descent/internal/cell"
)

// A Census looks at every cell of some fields to settle their kinds and styles, after a read has met [ErrGuess].
// The zero value is ready to use, and a Census can be sent to another process with encoding/gob.
type Census struct {
	// Tallies has one entry for each field.
	Tallies []cell.Tally
}

// CensusFields returns the fields to read for a census of the given ones, one for one.
func CensusFields(fields []Field) []Field {
	raw := slices.Clone(fields)
	for i := range raw {
		if raw[i].Kind != Sparse {
			raw[i].Kind, raw[i].Guessed = Raw, false
		}
	}
	return raw
}

// Add counts a block of [CensusFields], whose first row is row firstRow of its split.
func (c *Census) Add(b *Block, split, firstRow int) {
	c.grow(len(b.Vectors))
	for i := range b.Vectors {
		v := &b.Vectors[i]
		for row, text := range v.Cells[:min(b.Rows, len(v.Cells))] {
			c.Tallies[i].Add(&v.Style, text, split, firstRow+row)
		}
	}
}

// Merge adds a census of later rows.
func (c *Census) Merge(later *Census) {
	c.grow(len(later.Tallies))
	for i := range later.Tallies {
		c.Tallies[i].Merge(&later.Tallies[i])
	}
}

func (c *Census) grow(fields int) {
	if more := fields - len(c.Tallies); more > 0 {
		c.Tallies = append(c.Tallies, make([]cell.Tally, more)...)
	}
}

// Settle returns the fields with the kinds and styles that all their cells call for.
// If a numeric column has a cell that cannot be read, or can be read in two ways, the error names it.
func (c *Census) Settle(src Source, fields []Field) ([]Field, error) {
	c.grow(len(fields))
	var proof cell.Proof
	for i, f := range fields {
		if src.Columns()[f.Column].Guessed && (f.Guessed || f.Kind == Number) {
			proof.Add(&c.Tallies[i])
		}
	}
	settled := slices.Clone(fields)
	for i := range settled {
		f, tally := &settled[i], &c.Tallies[i]
		column := src.Columns()[f.Column]
		f.Settled = true
		if !column.Guessed {
			continue
		}
		if f.Guessed && (f.Kind == Number || f.Kind == Text) {
			if f.Kind = Text; tally.Numeric() {
				f.Kind = Number
			}
		}
		if f.Kind != Number || tally.Empty() { // no cell speaks against the style of an empty column
			continue
		}
		var conflict *cell.Conflict
		if f.Style, conflict = tally.Style(proof.Apply(column.Style), !f.Guessed); conflict != nil {
			at := conflict.Cell
			return nil, fmt.Errorf("%s, column %q: %q %s", src.Place(at.Split, at.Row), column.Name, at.Text, conflict.Why)
		}
	}
	return settled, nil
}
