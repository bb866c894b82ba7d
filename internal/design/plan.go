package design

import (
	"fmt"

	"github.com/descent/descent/table"
)

// A Policy says what becomes of a row that the design cannot use as it stands.
type Policy uint8

// The policies.
const (
	Drop Policy = iota
	Refuse
	// Substitute uses a column's mean for a missing number, and the first level for an unseen one.
	Substitute
)

// A Plan is a design tied to a source, with the rules for reading it.
type Plan struct {
	Design
	// Fields has an entry for each variable. An encoder ignores any that follow.
	Fields []table.Field
	// Open says that the levels are still being discovered, so codes are provisional.
	Open bool
	// Missing is the policy for a missing value. Substitute means that the means are still being measured.
	Missing Policy
	// Unseen is the policy for a level that the design lacks, and Undefined for a term like log(0).
	Unseen, Undefined Policy
	// Counts says that the target must not be negative.
	Counts bool
	// Precise asks for Block.Low.
	Precise bool
}

// Match ties a finished design to another source, finding its columns by name.
func Match(d Design, src table.Source) (*Plan, error) {
	plan := &Plan{Design: d}
	columns := src.Columns()
	finder := table.NewFinder(columns)
	for _, v := range d.Variables {
		i, err := finder.Find(v.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: the model needs %q: %w", src.Place(0, -1), v.Name, err)
		}
		if (columns[i].Kind == table.Sparse) != (v.Kind == table.Sparse) {
			return nil, fmt.Errorf("%s: column %q is sparse in only one of the model and the data", src.Place(0, -1), v.Name)
		}
		field := table.Field{Column: i, Kind: v.Kind, Style: columns[i].Style}
		// Expecting dates makes a plain number cast doubt, which brings the column to CheckUnits again.
		field.Style.Date = field.Style.Date || v.Unit == Dates && columns[i].Guessed
		if v.Unit == percent && field.Style.Unit == "" && columns[i].Guessed && !field.Style.Date {
			field.Style.Unit = percent // likewise
		}
		plan.Fields = append(plan.Fields, field)
	}
	return plan, plan.CheckUnits(src, plan.Fields)
}

// percent is the one unit that changes the number beside it.
const percent = "%"

func unitOf(field table.Field) string {
	switch {
	case field.Kind != table.Number:
		return ""
	case field.Style.Date:
		return Dates
	}
	return field.Style.Unit
}

// CheckUnits refuses fields that are written in other units than the design was fitted in.
func (d *Design) CheckUnits(src table.Source, fields []table.Field) error {
	for i, v := range d.Variables {
		switch unit := unitOf(fields[i]); {
		case v.Unit == Dates && unit != Dates && src.Columns()[fields[i].Column].Guessed:
			return fmt.Errorf("%s: column %q has numbers, but the model was fitted on dates; write it as dates, such as 2024-01-31", src.Place(0, -1), v.Name)
		case v.Unit == "" && unit == Dates:
			return fmt.Errorf("%s: column %q has dates, but the model was fitted on plain numbers; write it as those were, or fit on dates", src.Place(0, -1), v.Name)
		case v.Unit == percent && unit == "" && src.Columns()[fields[i].Column].Guessed:
			return fmt.Errorf("%s: column %q has plain numbers, but the model was fitted on percentages, and 12%% may be 12 or 0.12; write it with %% signs", src.Place(0, -1), v.Name)
		case v.Unit == "" && unit == percent:
			return fmt.Errorf("%s: column %q has percentages, but the model was fitted on plain numbers, and 12%% may be 12 or 0.12; write it as those were", src.Place(0, -1), v.Name)
		case v.Unit != "" && unit != "" && unit != v.Unit:
			return fmt.Errorf("%s: column %q has the unit %q, but the model was fitted on %q; convert it", src.Place(0, -1), v.Name, unit, v.Unit)
		}
	}
	return nil
}

// A RowError is a fault in one row. Whoever knows the source puts the place in front.
type RowError struct {
	// Row counts from the start of the table's block.
	Row   int
	Cause string
}

func (e *RowError) Error() string { return e.Cause }
