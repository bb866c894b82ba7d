package cell

import "fmt"

// A Conflict is a cell that keeps a column from being read as numbers.
type Conflict struct {
	Cell Sighting
	// Why continues a sentence that starts with the cell's text, and names the way out.
	Why string
}

// WhyInfinite is the [Conflict.Why] of an infinite cell.
const WhyInfinite = "is infinite: correct it, or name it with --na to treat it as missing"

// Proof records which decimal marks and orders of dates the columns of a table prove.
type Proof struct{ point, comma, dayFirst, monthFirst bool }

// Add takes in a column, if it is numeric.
func (p *Proof) Add(t *Tally) {
	if t.Numeric() {
		p.point = p.point || t.Numbers[onlyFirst].Count > 0
		p.comma = p.comma || t.Numbers[onlySecond].Count > 0
		p.dayFirst = p.dayFirst || t.Dates[onlyFirst].Count > 0
		p.monthFirst = p.monthFirst || t.Dates[onlySecond].Count > 0
	}
}

// Apply returns the style for a column that proves nothing itself: that of its neighbours, if they agree.
func (p Proof) Apply(s Style) Style {
	if point, comma := p.point || s.Decimal == Point, p.comma || s.Decimal == Comma; !s.DecimalGiven {
		switch {
		// Where points are the custom, one column of "1,2" must not turn another's 1.234 into 1234.
		case comma && (point || s.Decimal == Unstated):
			s.Decimal = Doubtful
		case comma:
			s.Decimal = Comma
		case point:
			s.Decimal = Point
		}
	}
	if day, month := p.dayFirst || s.Order == DayFirst, p.monthFirst || s.Order == MonthFirst; !s.OrderGiven {
		switch {
		case day == month:
			s.Order = Unstated
		case day:
			s.Order = DayFirst
		default:
			s.Order = MonthFirst
		}
	}
	return s
}

// Style returns the style that fits the column best, with hint deciding what its cells leave open.
// If some cell does not fit even that style, it is the conflict. With booleans set, true and false are numbers.
func (t *Tally) Style(hint Style, booleans bool) (Style, *Conflict) {
	s := hint
	numbers, dates := earliest(t.Numbers[:]...), earliest(t.Dates[:]...)
	s.Date, s.Unit = dates.Count > numbers.Count, t.Unit
	if !s.DecimalGiven {
		s.Decimal = choose(&t.Numbers, s.Decimal)
	}
	if !s.OrderGiven {
		s.Order = choose(&t.Dates, s.Order)
	}
	words := t.Words
	if !booleans {
		words = earliest(words, t.Booleans)
	}
	const wayOut = "correct it, name it with --na if it means missing, or use --categorical to read the column as text"
	switch {
	case words.Count > 0 && s.Date:
		return s, &Conflict{words, "is not a date: " + wayOut}
	case words.Count > 0:
		return s, &Conflict{words, "is not a number: " + wayOut}
	case t.Infinite.Count > 0:
		return s, &Conflict{t.Infinite, WhyInfinite}
	case s.Date && numbers.Count > 0:
		return s, &Conflict{numbers, fmt.Sprintf("is a number among dates such as %q: %s", dates.Text, wayOut)}
	case s.Date:
		return s, t.orderConflict(s.Order)
	case dates.Count > 0:
		return s, &Conflict{dates, fmt.Sprintf("is a date among numbers such as %q: %s", numbers.Text, wayOut)}
	}
	if c := t.unitConflict(); c != nil {
		return s, c
	}
	return s, t.decimalConflict(s.Decimal)
}

// choose follows the majority of the cells that have only one reading.
func choose(seen *[eitherComma + 1]Sighting, otherwise Choice) Choice {
	switch first, second := seen[onlyFirst].Count, seen[onlySecond].Count; {
	case second > first:
		return Comma
	case first > 0:
		return Point
	}
	return otherwise
}

func (t *Tally) unitConflict() *Conflict {
	odd, usual := t.OtherUnit, t.WithUnit
	if odd.Count == 0 && usual.Count > 0 && !isCurrency([]byte(t.Unit)) {
		odd = t.Bare
	}
	if odd.Count == 0 {
		return nil
	}
	if odd.Count > usual.Count {
		odd, usual = usual, odd
	}
	return &Conflict{odd, fmt.Sprintf("is not in the same unit as %q: use one unit, or --categorical to read the column as text", usual.Text)}
}

func (t *Tally) decimalConflict(mark Choice) *Conflict {
	const wayOut = ": correct it, or set the mark with --decimal"
	open := t.Numbers[eitherComma]
	switch mark {
	case Point:
		return conflict(t.Numbers[onlySecond], "is not a number with a decimal point, which the column is read with"+wayOut)
	case Comma:
		return conflict(t.Numbers[onlyFirst], "is not a number with a decimal comma, which the column is read with"+wayOut)
	case Doubtful:
		open = earliest(open, t.Numbers[either])
	}
	return conflict(open, "may have a decimal mark or a thousands separator: say which with --decimal . or --decimal ,")
}

func (t *Tally) orderConflict(order Choice) *Conflict {
	const wayOut = ": correct it, or set the order with --date-order"
	switch order {
	case DayFirst:
		return conflict(t.Dates[onlySecond], "is not a date with the day first, which the column is read with"+wayOut)
	case MonthFirst:
		return conflict(t.Dates[onlyFirst], "is not a date with the month first, which the column is read with"+wayOut)
	}
	return conflict(t.Dates[either], "leaves the order of day and month open: say which is first with --date-order dmy or --date-order mdy")
}

func conflict(s Sighting, why string) *Conflict {
	if s.Count == 0 {
		return nil
	}
	return &Conflict{s, why}
}

// Explain says how a style reads the column, if a user could expect otherwise.
func (t *Tally) Explain(s Style) string {
	example, proved := t.WithUnit, t.Numbers[onlyFirst].Count+t.Numbers[onlySecond].Count > 0
	switch {
	case s.Date && !s.OrderGiven && s.Order != Unstated && t.Dates[onlyFirst].Count+t.Dates[onlySecond].Count == 0 && t.Dates[either].Count > 0:
		return fmt.Sprintf("%q is read with day and month in the order of the other columns (--date-order changes that)", t.Dates[either].Text)
	case s.Unit != "" && !isCurrency([]byte(s.Unit)):
	case proved || s.DecimalGiven:
		return ""
	case s.Decimal == Comma:
		example = t.Numbers[either]
	default:
		example = t.Numbers[eitherComma]
	}
	x, ok := s.Number([]byte(example.Text), false)
	if !ok || example.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%q is read as %v", example.Text, x)
}
