package cell

import "fmt"

// A Sighting counts the cells of one sort, and keeps the first of them for a message.
type Sighting struct {
	Count, Split, Row int
	Text              string
}

func (s *Sighting) add(text []byte, split, row int) {
	if s.Count == 0 {
		s.Split, s.Row, s.Text = split, row, Excerpt(text)
	}
	s.Count++
}

func (s *Sighting) merge(later Sighting) {
	if s.Count == 0 {
		*s = later
	} else {
		s.Count += later.Count
	}
}

// Excerpt shortens a cell for a message.
func Excerpt(text []byte) string {
	const limit = 60
	if text = Trim(text); len(text) > limit {
		return fmt.Sprintf("%.*s…", limit, text)
	}
	return string(text)
}

// A Tally sums up the cells of a column. What it concludes does not depend on their order.
type Tally struct {
	Words, Booleans, Infinite Sighting
	// Numbers and Dates are indexed by what the cells prove about their spelling.
	Numbers, Dates [eitherComma + 1]Sighting
	// Bare counts numbers with no unit, WithUnit those with Unit, and OtherUnit those with any other.
	Bare, WithUnit, OtherUnit Sighting
	Unit                      string
}

// Add counts one cell. Only the user's options matter in style.
func (t *Tally) Add(style *Style, text []byte, split, row int) {
	switch c := style.Classify(text); c.Class {
	case Word:
		t.Words.add(text, split, row)
	case Boolean:
		t.Booleans.add(text, split, row)
	case Infinite:
		t.Infinite.add(text, split, row)
	case Date:
		t.Dates[c.evidence()].add(text, split, row)
	case Number:
		t.Numbers[c.evidence()].add(text, split, row)
		if t.Unit == "" {
			t.Unit = string(c.unit)
		}
		switch string(c.unit) {
		case "":
			t.Bare.add(text, split, row)
		case t.Unit:
			t.WithUnit.add(text, split, row)
		default:
			t.OtherUnit.add(text, split, row)
		}
	}
}

// Merge adds the cells that later has counted.
func (t *Tally) Merge(later *Tally) {
	t.Words.merge(later.Words)
	t.Booleans.merge(later.Booleans)
	t.Infinite.merge(later.Infinite)
	for i := range t.Numbers {
		t.Numbers[i].merge(later.Numbers[i])
		t.Dates[i].merge(later.Dates[i])
	}
	t.Bare.merge(later.Bare)
	if t.Unit == "" {
		t.Unit = later.Unit
	}
	if t.Unit == later.Unit {
		t.WithUnit.merge(later.WithUnit)
	} else {
		t.OtherUnit.merge(later.WithUnit)
	}
	t.OtherUnit.merge(later.OtherUnit)
}

// earliest sums sightings, and keeps the first cell of them all.
func earliest(sightings ...Sighting) (sum Sighting) {
	for _, s := range sightings {
		if s.Count > 0 && (s.Split < sum.Split || s.Split == sum.Split && s.Row < sum.Row) {
			s, sum = sum, s
		}
		sum.merge(s)
	}
	return sum
}

// Values counts the numbers and dates.
func (t *Tally) Values() int {
	return earliest(t.Numbers[:]...).Count + earliest(t.Dates[:]...).Count + t.Infinite.Count
}

// Numeric reports whether most cells that are not missing are numbers or dates. An empty column is numeric.
func (t *Tally) Numeric() bool {
	words := t.Words.Count + t.Booleans.Count
	return words == 0 || t.Values() > words
}

// Empty reports whether every cell is missing.
func (t *Tally) Empty() bool { return t.Words.Count+t.Booleans.Count+t.Values() == 0 }
