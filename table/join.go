package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/cell"
)

// join makes one table of the opened files.
func (f *Files) join() error {
	for i := range f.parts {
		p := &f.parts[i]
		p.firstSplit = f.splits
		f.splits += p.source.Splits()
		columns := p.source.Columns()
		if i > 0 && slices.EqualFunc(columns, f.parts[i-1].source.Columns(), sameName) {
			p.own = f.parts[i-1].own
		} else {
			p.own = f.match(columns)
		}
		for j, own := range p.own {
			if own == absent {
				continue
			}
			if (f.columns[j].Kind == Sparse) != (columns[own].Kind == Sparse) {
				return fmt.Errorf("%s: column %q is sparse in some of the files and not in others: give them one format",
					displayName(p.path), columns[own].Name)
			}
			f.columns[j] = merge(f.columns[j], columns[own])
		}
	}
	return nil
}

func sameName(a, b Column) bool { return a.Name == b.Name }

// match returns, for each column of the table, its index among a file's columns. It adds those that are new.
func (f *Files) match(columns []Column) []int {
	own := slices.Repeat([]int{absent}, len(f.columns))
	known, theirs := NewFinder(f.columns), NewFinder(columns)
	for i, c := range columns {
		// Each must be the other's best match, or "Age" could take the place of "age" in a file with both.
		if j := known.lookup(c.Name); j >= 0 && theirs.lookup(f.columns[j].Name) == i {
			own[j] = i
		} else {
			f.columns, own = append(f.columns, c), append(own, i)
		}
	}
	return own
}

// merge describes a column that two files have. A declared kind beats a guessed one. Otherwise Number beats Text,
// because text read as numbers fails loudly, while numbers read as text would quietly become categories.
func merge(a, b Column) Column {
	switch {
	case a.Guessed && !b.Guessed, a.Guessed == b.Guessed && a.Kind == Text && b.Kind == Number:
		a.Kind, a.Guessed, a.Style = b.Kind, b.Guessed, b.Style
	case a.Guessed && a.Kind == Number && b.Kind == Number:
		// A file that leaves the mark unstated reads 1.234 with a point, which another's commas must not change.
		marks := []cell.Choice{a.Style.Decimal, b.Style.Decimal}
		clash := slices.Contains(marks, cell.Unstated) && slices.Contains(marks, cell.Comma)
		sameMark, sameOrder := agree(&a.Style.Decimal, b.Style.Decimal), agree(&a.Style.Order, b.Style.Order)
		// No census could find one style for files that prove opposite ones, so theirs count as declared.
		a.Guessed = sameMark && sameOrder && !clash
	}
	a.Target = a.Target || b.Target
	a.Aside = cmp.Or(a.Aside, b.Aside)
	return a
}

// agree settles a by b if it is open, and reports whether the two can both be right.
func agree(a *cell.Choice, b cell.Choice) bool {
	stated := func(c cell.Choice) bool { return c == cell.Point || c == cell.Comma }
	if !stated(*a) && b != cell.Unstated {
		*a = b
	}
	return !stated(b) || *a == b
}
