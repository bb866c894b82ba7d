package design

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/table"
)

// A Layout gives a slot to every column that a design could have, baseline levels included, so that a row's
// slots follow from its codes by arithmetic. The dense slots come first; the rest are stored sparsely.
type Layout struct {
	*Design
	// Dense is the number of terms made of numbers alone, and Slots the number of all slots.
	Dense, Slots int
	// Spans has an entry for each term.
	Spans []Span
	// bySlot lists the terms in the order of their slots.
	bySlot []int
}

// A Span is the run of slots of one term.
type Span struct {
	First, Count int
	// Numeric holds the term's numeric factors, and Categories the variables of the others.
	Numeric    []formula.Factor
	Categories []int
	// Sparse marks the term of a Sparse variable.
	Sparse bool
}

// IsDense reports whether the term is one column of numbers.
func (s *Span) IsDense() bool { return !s.Sparse && len(s.Categories) == 0 }

// Layout works out the slots. Until a survey has found the levels, only the dense part means anything.
func (d *Design) Layout() *Layout {
	l := &Layout{Design: d, Spans: make([]Span, len(d.Terms))}
	for t, term := range d.Terms {
		l.Spans[t] = d.span(term)
	}
	for _, dense := range []bool{true, false} {
		l.Dense = l.Slots
		for t := range l.Spans {
			if span := &l.Spans[t]; span.IsDense() == dense {
				span.First = l.Slots
				l.Slots += span.Count
				l.bySlot = append(l.bySlot, t)
			}
		}
	}
	return l
}

func (d *Design) span(term formula.Term) Span {
	span := Span{Count: 1}
	for _, factor := range term {
		switch v := &d.Variables[factor.Column]; v.Kind {
		case table.Sparse:
			span.Sparse, span.Count = true, v.Width
		case table.Text:
			span.Categories = append(span.Categories, factor.Column)
			span.Count = min(span.Count*len(v.Levels), MaxLevels+1)
		default:
			span.Numeric = append(span.Numeric, factor)
		}
	}
	return span
}

// Term is the index of the term that owns the slot.
func (l *Layout) Term(slot int) int {
	return l.bySlot[sort.Search(len(l.bySlot), func(i int) bool {
		span := &l.Spans[l.bySlot[i]]
		return span.First+span.Count > slot
	})]
}

// Level is the index of a category's level in one of its term's slots. The last category varies fastest.
func (l *Layout) Level(span *Span, slot, variable int) int {
	rest := slot - span.First
	for _, v := range slices.Backward(span.Categories) {
		count := len(l.Variables[v].Levels)
		if v == variable {
			return rest % count
		}
		rest /= count
	}
	return 0
}

// Name spells a slot, as in "rooms:town=Leeds".
func (l *Layout) Name(slot int) string {
	t := l.Term(slot)
	span := &l.Spans[t]
	if span.Sparse {
		return strconv.Itoa(slot - span.First)
	}
	names := make([]string, len(l.Terms[t]))
	for i, factor := range l.Terms[t] {
		v := &l.Variables[factor.Column]
		if names[i] = factor.Name(v.Name); v.Kind == table.Text {
			names[i] += "=" + v.Levels[l.Level(span, slot, factor.Column)]
		}
	}
	return strings.Join(names, ":")
}

// Columns lists the slots that get a coefficient, in the user's order: all but the baseline levels.
func (l *Layout) Columns() []int32 {
	columns := make([]int32, 0, l.Slots)
	for t, baselined := range l.baselined() {
		span := &l.Spans[t]
		for slot := span.First; slot < span.First+span.Count; slot++ {
			if !slices.ContainsFunc(baselined, func(v int) bool { return l.Level(span, slot, v) == 0 }) {
				columns = append(columns, int32(slot))
			}
		}
	}
	return columns
}

// baselined lists, for each term, the categories that leave out their first level. As in R, a category does so
// when the rest of its term is in the model too, because all its levels together would repeat that.
func (l *Layout) baselined() [][]int {
	result := make([][]int, len(l.Terms))
	if l.Dense == l.Slots {
		return result
	}
	present := map[string]bool{formula.Term{}.Key(): l.Intercept}
	for _, term := range l.Terms {
		present[term.Key()] = true
	}
	for t, term := range l.Terms {
		for _, v := range l.Spans[t].Categories {
			rest := slices.DeleteFunc(slices.Clone(term), func(f formula.Factor) bool { return f.Column == v })
			if present[rest.Key()] {
				result[t] = append(result[t], v)
			} else if len(rest) == 0 {
				present[rest.Key()] = true // with all its levels, this category does the intercept's job
			}
		}
	}
	return result
}
