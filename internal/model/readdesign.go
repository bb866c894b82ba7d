package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/loss"
	"github.com/descent/descent/table"
)

// maxFactors is the most factors in a term, as in a formula.
const maxFactors = 16

// A designReader holds a file's columns and terms to the rules that a planner's design obeys.
type designReader struct {
	design.Design
	family   loss.Family
	features map[string]int
	used     map[int]bool
	termKeys map[string]bool
}

func (doc *document) design(family loss.Family) (design.Design, error) {
	r := &designReader{family: family, features: map[string]int{}, used: map[int]bool{}, termKeys: map[string]bool{}}
	r.Intercept = doc.Intercept
	err := each("columns", doc.Columns, r.addColumn)
	if err == nil {
		err = each("terms", doc.Terms, r.addTerm)
	}
	switch {
	case err != nil:
	case max(r.Find(design.Target), r.Find(design.Label)) < 0:
		err = errors.New("no column is the target")
	case len(r.used) < len(r.features):
		err = errors.New("a feature is in no term")
	}
	return r.Design, err
}

func (r *designReader) addColumn(c fileColumn) error {
	role, kind := slices.Index(design.RoleNames[:design.Weight], c.Use), slices.Index(design.KindNames, c.Type)
	if role < 0 || kind < 0 || c.Type == "" {
		return fmt.Errorf("the use %.40q or the type %.40q is unknown", c.Use, c.Type)
	}
	v := design.Variable{Name: c.Name, Role: design.Role(role), Kind: table.Kind(kind), Unit: c.Unit, Levels: c.Levels, NAIsMissing: c.NAIsMissing, Width: c.Width}
	if c.Fill != nil {
		v.Filled, v.Fill = true, *c.Fill
	}
	if v.Role == design.Target && (r.family == loss.Binomial{} || r.family == loss.Multinomial{}) {
		v.Role = design.Label
	}
	if err := cmp.Or(checkType(&v), r.checkLevels(&v), r.checkPlace(&v)); err != nil {
		return fmt.Errorf("column %.80q %w", v.Name, err)
	}
	if v.Role == design.Feature {
		r.features[v.Name] = len(r.Variables)
	}
	r.Variables = append(r.Variables, v)
	return nil
}

func checkType(v *design.Variable) error {
	switch {
	case v.Role != design.Feature && v.Kind != table.Number && (v.Role != design.Label || v.Kind != table.Text):
		return errors.New("has the wrong type for its use")
	case v.Filled && (v.Role != design.Feature || v.Kind != table.Number):
		return errors.New("has a fill, but is no numeric feature")
	case v.NAIsMissing && v.Kind != table.Text:
		return errors.New("has na_is_missing, but is no category")
	case v.Width < 0 || v.Width > table.MaxSparseIndex+1 || v.Width > 0 && v.Kind != table.Sparse:
		return fmt.Errorf("cannot have the width %d", v.Width)
	}
	return nil
}

func (r *designReader) checkLevels(v *design.Variable) error {
	fewest, most := 0, 0
	switch {
	case v.IsCategory():
		fewest, most = 1, design.MaxLevels
	case v.Role == design.Label && r.family == loss.Binomial{}:
		fewest, most = 2, 2
	case v.Role == design.Label:
		fewest, most = 2, design.MaxClasses
	}
	if len(v.Levels) < fewest || len(v.Levels) > most {
		return fmt.Errorf("cannot have %d levels", len(v.Levels))
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(v.Levels)))
	if len(distinct) < len(v.Levels) || slices.Contains(distinct, "") {
		return errors.New("has an empty or a repeated level")
	}
	return nil
}

func (r *designReader) checkPlace(v *design.Variable) error {
	if len(r.Variables) == 0 {
		return nil
	}
	if _, repeated := r.features[v.Name]; repeated && v.Role == design.Feature {
		return errors.New("is listed twice")
	}
	last := &r.Variables[len(r.Variables)-1]
	if v.Role < last.Role || v.Role == last.Role && (v.Role != design.Feature || v.Kind == table.Number && last.Kind != table.Number) {
		return errors.New("is out of order: numeric features, other features, an offset, the target")
	}
	return nil
}

func (r *designReader) addTerm(factors json.RawMessage) error {
	var term formula.Term
	err := each("factors", factors, func(f fileFactor) error {
		column, known := r.features[f.Column]
		factor := formula.Factor{Column: column, Func: f.Function, Power: cmp.Or(f.Power, 1)}
		switch {
		case !known:
			return fmt.Errorf("%.80q is no feature", f.Column)
		case !slices.Contains([]string{"", formula.Log, formula.Sqrt}, factor.Func) || factor.Power < 1 || factor.Power > formula.MaxPower:
			return errors.New("the function or the power is unknown")
		case !factor.Plain() && r.Variables[column].Kind != table.Number:
			return fmt.Errorf("%.80q is not numeric", f.Column)
		case slices.Contains(term, factor) || len(term) == maxFactors:
			return errors.New("it repeats another, or is one too many")
		}
		term, r.used[column] = append(term, factor), true
		return nil
	})
	if err != nil {
		return err
	}
	if len(term) == 0 || r.termKeys[term.Key()] {
		return errors.New("it is empty, or repeats another")
	}
	if len(term) > 1 && slices.ContainsFunc(term, func(f formula.Factor) bool { return r.Variables[f.Column].Kind == table.Sparse }) {
		return errors.New("sparse features cannot enter an interaction")
	}
	r.Terms, r.termKeys[term.Key()] = append(r.Terms, term), true
	return nil
}
