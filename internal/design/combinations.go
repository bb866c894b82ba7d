package design

import (
	"fmt"
	"maps"
	"slices"
)

// Crosses reports whether the term has a slot for each combination of the levels of several categories.
func (s *Span) Crosses() bool { return len(s.Categories) > 1 }

// IsAbsent reports whether the slot is among the design's Absent.
func (d *Design) IsAbsent(slot int) bool {
	_, found := slices.BinarySearch(d.Absent, int32(slot))
	return found
}

// checkCombinations deals with the rows whose levels the fit has seen, but never together.
func (e *Encoder) checkCombinations() {
	if len(e.plan.Absent) == 0 {
		return
	}
	for row := range e.in.Rows {
		for t := 0; t < len(e.binder.terms) && !e.dropped[row]; t++ {
			if slot := e.layout.Dense + int(e.binder.index(t, e.block.Codes[row*e.binder.width:])); e.plan.IsAbsent(slot) {
				e.unseenCombination(row, slot)
			}
		}
	}
}

func (e *Encoder) unseenCombination(row, slot int) {
	e.survey.Combinations[slot]++
	if e.plan.Unseen == Refuse {
		e.fail(row, "the model has not seen the combination %q; fit it with --l2, or without that interaction", e.layout.Name(slot))
	}
	if e.plan.Unseen != Substitute {
		e.drop(row)
	}
}

func (s *Survey) unseenCombinations(plan *Plan) (items []string) {
	if len(s.Combinations) == 0 {
		return nil
	}
	layout := plan.Layout()
	for _, slot := range slices.Sorted(maps.Keys(s.Combinations)) {
		items = append(items, fmt.Sprintf("%d of %q", s.Combinations[slot], layout.Name(slot)))
	}
	return items
}
