package design

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/formula"
)

// List joins the first few items for a message, and counts the rest.
func List(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return english.WordSeries(items, "and")
}

// counted lists the variables for which count is positive, as in `3 in "age"`.
func (s *Survey) counted(plan *Plan, count func(*Tally) int) (items []string) {
	for i := range plan.Variables {
		if n := count(&s.Variables[i]); n > 0 {
			items = append(items, fmt.Sprintf("%d in %q", n, plan.Variables[i].Name))
		}
	}
	return items
}

// losses tells which rows could not be used and why, or is empty. The verb says what became of them.
func (s *Survey) losses(plan *Plan, verb string) string {
	var causes []string
	if missing := s.counted(plan, func(t *Tally) int { return t.Missing }); missing != nil {
		causes = append(causes, "missing values ("+List(missing)+")")
	}
	if unseen := s.unseen(plan); unseen != nil && plan.Unseen == Drop {
		causes = append(causes, "levels that the model has not seen ("+List(unseen)+")")
	}
	if unseen := s.unseenCombinations(plan); unseen != nil && plan.Unseen == Drop {
		causes = append(causes, "combinations of levels that the model has not seen ("+List(unseen)+")")
	}
	for _, term := range slices.Sorted(maps.Keys(s.Undefined)) {
		causes = append(causes, fmt.Sprintf("no finite value of %q (%d)", term, s.Undefined[term]))
	}
	if s.Weightless > 0 {
		causes = append(causes, fmt.Sprintf("weight 0 (%d)", s.Weightless))
	}
	if causes == nil {
		return ""
	}
	return fmt.Sprintf("%s %d of %s for %s", verb, s.Read-s.Rows, english.Plural(s.Read, "row", ""), strings.Join(causes, "; "))
}

func (s *Survey) unseen(plan *Plan) (items []string) {
	for i := range plan.Variables {
		if tally := &s.Variables[i]; !plan.Open {
			for _, level := range tally.usedLevels() {
				items = append(items, fmt.Sprintf("%d of %q in %q", tally.Levels[level], level, plan.Variables[i].Name))
			}
		}
	}
	return items
}

// WhyEmpty explains a survey that found no usable row.
func (s *Survey) WhyEmpty(plan *Plan) error {
	if s.Read == 0 {
		return errors.New("there are no rows of data")
	}
	return fmt.Errorf("no usable row: %s; leave out the columns at fault with --drop", s.losses(plan, "dropped"))
}

// Notes tells what encoding did that the user may not expect. The verb says what became of unusable rows.
func (s *Survey) Notes(plan *Plan, verb string) (notes []string) {
	if losses := s.losses(plan, verb); losses != "" {
		notes = append(notes, losses)
	}
	if filled := s.counted(plan, func(t *Tally) int { return t.Filled }); filled != nil {
		notes = append(notes, "used the column's mean for missing values: "+List(filled))
	}
	if unseen := s.unseen(plan); unseen != nil && plan.Unseen == Substitute {
		notes = append(notes, "used the first level for levels that the model has not seen: "+List(unseen))
	}
	if unseen := s.unseenCombinations(plan); unseen != nil && plan.Unseen == Substitute {
		notes = append(notes, "took the dropped coefficients as 0 for combinations of levels that the model has not seen: "+List(unseen))
	}
	return notes
}

// Notes tells how the data was read, given the last open plan and its survey.
func (p *Planner) Notes(plan *Plan, s *Survey) (notes []string) {
	for _, column := range p.choice.Others(p.choice.Target) {
		if why := p.whyLeftOut(column); why != "" {
			notes = append(notes, fmt.Sprintf("left out %q, which is %s; name it in --features to use it", p.choice.columns[column].Name, why))
		}
	}
	for i, v := range plan.Variables {
		tally := &s.Variables[i]
		if tally.SawNA {
			notes = append(notes, fmt.Sprintf("read NA in %q as missing, as it is in a numeric column; --na sets what is missing", v.Name))
		} else if tally.Levels["NA"] > 0 {
			notes = append(notes, fmt.Sprintf("read NA in %q as a level; use --na NA if it means missing", v.Name))
		}
		if twins := caseTwins(tally.usedLevels()); twins != nil {
			notes = append(notes, fmt.Sprintf("column %q has levels that differ only in case or spelling, which are kept apart: %s", v.Name, List(twins)))
		}
	}
	return append(notes, s.Notes(plan, "dropped")...)
}

// whyLeftOut says what a column is, if it would have been a feature had it not been that.
func (p *Planner) whyLeftOut(column int) string {
	if !p.leftOut(column) {
		return ""
	}
	if aside := p.choice.columns[column].Aside; aside == "" {
		return "ID-like (over 50 levels, and more than one for every two rows)"
	} else if slices.ContainsFunc(p.choice.Terms, func(t formula.Term) bool { return t[0].Column == column }) {
		return aside
	}
	return ""
}

func caseTwins(levels []string) (twins []string) {
	first := make(map[string]string, len(levels))
	for _, level := range levels {
		folded := strings.ToLower(cell.Meaning(level))
		if twin, seen := first[folded]; seen {
			twins = append(twins, fmt.Sprintf("%q / %q", twin, level))
		} else {
			first[folded] = level
		}
	}
	return twins
}
