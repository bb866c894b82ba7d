package design

import (
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/table"
)

// A text column is ID-like when it has more than idLevels levels, and more than one for every two rows.
const idLevels = 50

// An idVerdict is what is known about whether a text column is an ID.
type idVerdict uint8

const (
	unexamined idVerdict = iota
	suspected
	confirmed
	cleared
)

// A Planner arrives at a design by optimism and correction. It guesses a plan; a survey of the data under that
// plan either bears it out, which costs no extra pass, or shows what to change.
type Planner struct {
	spec   Spec
	choice *choice
	src    table.Source

	// By column: how it is read, and what has been learned about it.
	fields []table.Field
	ids    []idVerdict
	means  map[int]float64

	naIsMissing bool
}

// NewPlanner finds the spec's columns in the source.
func NewPlanner(spec Spec, src table.Source) (*Planner, error) {
	columns := src.Columns()
	c, err := choose(spec, columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Place(0, -1), err)
	}
	p := &Planner{spec: spec, choice: c, src: src, ids: make([]idVerdict, len(columns))}
	for i, column := range columns {
		p.fields = append(p.fields, table.Field{Column: i, Kind: column.Kind, Style: column.Style, Guessed: column.Guessed})
	}
	demand := func(column int, kind table.Kind) { p.fields[column].Kind, p.fields[column].Guessed = kind, false }
	for _, column := range c.categorical {
		demand(column, table.Text)
	}
	for _, term := range c.Terms {
		for _, factor := range term {
			if !factor.Plain() {
				demand(factor.Column, table.Number)
			}
		}
	}
	if err := p.Plan().Layout().Check(); err != nil {
		return nil, p.fault(err)
	}
	return p, nil
}

// leftOut reports whether a column stays out of the design because the user did not ask for it.
func (p *Planner) leftOut(column int) bool {
	return !p.choice.Named[column] && (p.choice.columns[column].Aside != "" || p.ids[column] == suspected || p.ids[column] == confirmed)
}

// Plan is the best plan for what is known so far.
func (p *Planner) Plan() *Plan {
	c := p.choice
	plan := &Plan{Open: true, Missing: p.spec.Missing, Undefined: Refuse, Counts: p.spec.TargetKind == Counts}
	plan.Intercept = c.Intercept
	if p.means != nil {
		plan.Missing = Drop
	}
	for _, term := range c.Terms {
		if !slices.ContainsFunc(term, func(f formula.Factor) bool { return p.leftOut(f.Column) }) {
			plan.Terms = append(plan.Terms, slices.Clone(term))
		}
	}
	p.addFeatures(plan)
	p.add(plan, c.offset, Offset)
	if kind := p.spec.TargetKind; kind >= TwoClasses || kind == AnyTarget && p.fields[c.Target].Kind == table.Text {
		p.add(plan, c.Target, Label)
	} else {
		p.add(plan, c.Target, Target)
	}
	p.add(plan, c.weights, Weight)
	for column, verdict := range p.ids {
		if verdict == suspected {
			p.add(plan, column, Suspect)
		}
	}
	return plan
}

// addFeatures makes a variable of each column in the terms, numbers first, and points the terms at the variables.
func (p *Planner) addFeatures(plan *Plan) {
	variables := map[int]int{}
	for _, numeric := range []bool{true, false} {
		for _, term := range plan.Terms {
			for _, factor := range term {
				if _, added := variables[factor.Column]; !added && (p.fields[factor.Column].Kind == table.Number) == numeric {
					variables[factor.Column] = len(plan.Variables)
					p.add(plan, factor.Column, Feature)
				}
			}
		}
	}
	for _, term := range plan.Terms {
		for i := range term {
			term[i].Column = variables[term[i].Column]
		}
	}
}

func (p *Planner) add(plan *Plan, column int, role Role) {
	if column < 0 {
		return
	}
	field := p.fields[column]
	switch {
	case role == Suspect:
		field.Kind, field.Guessed = table.Raw, false
	case role == Offset || role == Weight || role == Target && p.spec.TargetKind != AnyTarget:
		field.Kind, field.Guessed = table.Number, false
	}
	v := Variable{Name: p.choice.columns[column].Name, Role: role, Kind: field.Kind, Unit: unitOf(field)}
	v.NAIsMissing = p.naIsMissing && field.Kind == table.Text
	if role == Feature {
		v.Fill, v.Filled = p.means[column]
	}
	plan.Variables, plan.Fields = append(plan.Variables, v), append(plan.Fields, field)
}

// Settle takes a census's verdict on the fields of the current plan.
func (p *Planner) Settle(plan *Plan, settled []table.Field) {
	for i, field := range settled {
		own := &p.fields[field.Column]
		if plan.Fields[i].Guessed {
			own.Kind = field.Kind
		}
		if field.Kind == table.Number || field.Kind == own.Kind {
			own.Style, own.Settled = field.Style, true
		}
	}
}

// mayBeID reports whether a variable is a category that would be left out if it proved ID-like.
func (p *Planner) mayBeID(plan *Plan, variable int) bool {
	return plan.Variables[variable].IsCategory() && !p.choice.Named[plan.Fields[variable].Column]
}

// Anticipate learns from the first block what the whole survey would probably show. It changes only the speed.
func (p *Planner) Anticipate(plan *Plan, peek *Survey) (changed bool) {
	for i, tally := range peek.Variables {
		// Nearly every cell must differ: the first rows of a category with 10,000 levels also pass the ID rule.
		column := plan.Fields[i].Column
		if levels := len(tally.Levels); p.mayBeID(plan, i) && p.ids[column] == unexamined && levels > idLevels && levels*100 >= peek.Read*98 {
			p.ids[column], changed = suspected, true
		}
	}
	return p.learnNA(peek) || changed
}

// Crowded responds to a [*CrowdError], by counting the column instead if it may be an ID.
func (p *Planner) Crowded(plan *Plan, variable int) error {
	if column := plan.Fields[variable].Column; p.mayBeID(plan, variable) && p.ids[column] != cleared {
		p.ids[column] = suspected
		return nil
	}
	return p.fault(fmt.Errorf("column %q has more than %d levels; leave it out with --drop, or group its levels", plan.Variables[variable].Name, MaxLevels))
}

// Revise learns from a whole survey, and reports whether the plan has changed, which calls for another.
func (p *Planner) Revise(plan *Plan, s *Survey) bool {
	changed := p.learnNA(s) && slices.ContainsFunc(s.Variables, func(t Tally) bool { return t.Levels["NA"] > 0 })
	for i, tally := range s.Variables {
		verdict := &p.ids[plan.Fields[i].Column]
		switch {
		case plan.Variables[i].Role == Suspect:
			// Only an estimate a dozen standard errors past the rule is trusted. Otherwise the levels are counted.
			if distinct := tally.Sketch.distinct(); distinct > 2*idLevels && distinct > 0.6*float64(s.Read) {
				*verdict = confirmed
			} else {
				*verdict, changed = cleared, true
			}
		case p.mayBeID(plan, i) && idLike(len(tally.Levels), s.Read):
			*verdict, changed = confirmed, true
		}
	}
	if changed || plan.Missing != Substitute {
		return changed
	}
	p.means = map[int]float64{}
	for i, tally := range s.Variables {
		if tally.Weight > 0 {
			p.means[plan.Fields[i].Column] = tally.Sum / tally.Weight
		}
	}
	return true
}

func idLike(levels, rows int) bool { return levels > idLevels && 2*levels > rows }

// learnNA applies R's convention to text columns, once a numeric column shows that the file follows it.
func (p *Planner) learnNA(s *Survey) (learned bool) {
	learned = !p.naIsMissing && s.SawNA
	p.naIsMissing = p.naIsMissing || learned
	return learned
}

func (p *Planner) fault(err error) error { return fmt.Errorf("%s: %w", p.src.Place(0, -1), err) }

// Finish closes a plan that its survey has borne out.
func (p *Planner) Finish(open *Plan, s *Survey) (*Plan, error) {
	plan := *open
	plan.Open = false
	plan.Design = open.Through(Weight)
	plan.Variables, plan.Fields = slices.Clone(plan.Variables), open.Fields[:len(plan.Variables)]
	if s.Rows == 0 {
		return nil, p.fault(s.WhyEmpty(open))
	}
	for i := range plan.Variables {
		v := &plan.Variables[i]
		v.Levels, v.Width = s.Variables[i].usedLevels(), s.Variables[i].Width
		v.NAIsMissing = p.naIsMissing && v.Kind == table.Text
		if v.Role == Label {
			sortLabels(v.Levels)
			if err := p.checkLabels(v, &s.Variables[i], s.Rows); err != nil {
				return nil, err
			}
		}
	}
	if err := plan.Layout().Check(); err != nil {
		return nil, p.fault(err)
	}
	return &plan, nil
}

func (p *Planner) checkLabels(v *Variable, tally *Tally, rows int) error {
	switch count := len(v.Levels); {
	case count == 1:
		return p.fault(fmt.Errorf("target %q is always %q, so there is nothing to tell apart", v.Name, v.Levels[0]))
	case count > MaxClasses || idLike(count, rows):
		return p.fault(fmt.Errorf("target %q has %d different values in %d rows, too many to be classes; for numbers, use --family gaussian", v.Name, count, rows))
	case count > 2 && p.spec.TargetKind == TwoClasses:
		common := slices.Clone(v.Levels)
		slices.SortStableFunc(common, func(a, b string) int { return tally.Levels[b] - tally.Levels[a] })
		at := tally.First[common[2]]
		return fmt.Errorf("%s: target %q is %q, a third label beside %q and %q; correct it or use --family multinomial",
			p.src.Place(at.Split, at.Row), v.Name, common[2], common[0], common[1])
	}
	return nil
}

// Check refuses the designs that blocks cannot hold.
func (l *Layout) Check() error {
	sparse, notDense := false, 0
	for t, span := range l.Spans {
		if !span.Sparse && span.Count > MaxLevels {
			return fmt.Errorf("%q has more than %d combinations of levels; group the levels", l.TermName(l.Terms[t]), MaxLevels)
		}
		if !span.IsDense() {
			sparse, notDense = sparse || span.Sparse, notDense+1
		}
	}
	if sparse && notDense > 1 {
		return errors.New("sparse features can be joined only by numeric columns; put the others among the sparse features")
	}
	return nil
}
