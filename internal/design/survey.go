package design

import (
	"maps"
	"slices"
)

// A Survey is what encoding saw in some rows. Surveys of consecutive rows merge into one.
type Survey struct {
	// Read counts all rows, Rows the usable ones, and Weightless those of weight zero.
	Read, Rows, Weightless int
	// SawNA says that a numeric column spells a missing value NA.
	SawNA bool
	// Variables has an entry for each of the plan's.
	Variables []Tally
	// Undefined counts, by term, the rows on which it has no finite value.
	Undefined map[string]int
	// Combinations counts, by slot, the rows that have one of the design's Absent.
	Combinations map[int]int
	// At is where the block in hand begins. Whoever reads the source keeps it up to date.
	At Place
}

// A Place is a row of a source.
type Place struct{ Split, Row int }

// A Tally is what encoding saw of one variable.
type Tally struct {
	// Missing counts the cells that cost their row, and Filled those for which the mean stood in.
	Missing, Filled int
	// SawNA says that the text NA was taken for missing.
	SawNA bool
	// Levels holds the levels met that the plan did not know. In an open plan, the count is 0 for a level that no
	// usable row has, and exact only for labels.
	Levels map[string]int
	// First says where each label first stands.
	First map[string]Place
	// Sum over Weight is the mean, when the plan measures it.
	Sum, Weight float64
	// Width is one more than the highest sparse feature number.
	Width  int
	Sketch Sketch
}

// NewSurvey returns the survey of no rows.
func NewSurvey(plan *Plan) *Survey {
	return &Survey{Variables: make([]Tally, len(plan.Variables)), Undefined: map[string]int{}, Combinations: map[int]int{}}
}

func (t *Tally) count(level string, rows int) {
	if t.Levels == nil {
		t.Levels = map[string]int{}
	}
	t.Levels[level] += rows
}

func (t *Tally) place(label string, block Place, row int) {
	if t.First == nil {
		t.First = map[string]Place{}
	}
	if _, known := t.First[label]; !known {
		t.First[label] = Place{block.Split, block.Row + row}
	}
}

// usedLevels lists, in byte order, the levels with a positive count.
func (t *Tally) usedLevels() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Levels)), func(level string) bool { return t.Levels[level] == 0 })
}

// Merge adds the survey of the rows that follow.
func (s *Survey) Merge(later *Survey) {
	s.Read += later.Read
	s.Rows += later.Rows
	s.Weightless += later.Weightless
	s.SawNA = s.SawNA || later.SawNA
	addCounts(&s.Undefined, later.Undefined)
	addCounts(&s.Combinations, later.Combinations)
	for i := range later.Variables {
		s.Variables[i].merge(&later.Variables[i])
	}
}

func addCounts[K comparable](counts *map[K]int, later map[K]int) {
	for key, rows := range later {
		if *counts == nil {
			*counts = map[K]int{}
		}
		(*counts)[key] += rows
	}
}

func (t *Tally) merge(later *Tally) {
	t.Missing += later.Missing
	t.Filled += later.Filled
	t.SawNA = t.SawNA || later.SawNA
	t.Sum += later.Sum
	t.Weight += later.Weight
	t.Width = max(t.Width, later.Width)
	t.Sketch.merge(later.Sketch)
	addCounts(&t.Levels, later.Levels)
	for label, place := range later.First {
		t.place(label, place, 0)
	}
}
