package design

import (
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/table"
)

// A TargetKind is what a family needs of its target.
type TargetKind uint8

// The kinds of target.
const (
	// AnyTarget is Numbers for a numeric column, and Classes for text.
	AnyTarget TargetKind = iota
	Numbers
	Counts
	TwoClasses
	Classes
)

// A Spec is the user's choice of columns, by name.
type Spec struct {
	Target, Formula, Weights, Offset string
	Features, Drop, Categorical      []string
	NoIntercept                      bool
	TargetKind                       TargetKind
	Missing                          Policy
}

// ErrNoTarget says that neither the user nor the format named a target.
var ErrNoTarget = errors.New("no target: name the column to predict with --target")

// A choice is a Spec with its names found among a source's columns.
type choice struct {
	formula.Formula
	weights, offset int
	categorical     []int
	dropped         []int

	columns []table.Column
	finder  *table.Finder
	err     error
}

// Find and Others serve the formula parser.
func (c *choice) Find(name string) (int, error) { return c.finder.Find(name) }

func (c *choice) Others(target int) (others []int) {
	if target < 0 {
		target = c.Target
	}
	for i := range c.columns {
		if i != target && i != c.weights && i != c.offset && !slices.Contains(c.dropped, i) {
			others = append(others, i)
		}
	}
	return others
}

func (c *choice) findAll(flag string, names ...string) (found []int) {
	for _, name := range names {
		i, err := c.Find(name)
		if err != nil && c.err == nil {
			c.err = fmt.Errorf("%s: %w", flag, err)
		}
		found = append(found, i)
	}
	return found
}

func (c *choice) findOptional(flag, name string) int {
	if name == "" {
		return -1
	}
	return c.findAll(flag, name)[0]
}

func choose(spec Spec, columns []table.Column) (*choice, error) {
	c := &choice{columns: columns, finder: table.NewFinder(columns)}
	c.Target = c.findOptional("--target", spec.Target)
	c.weights = c.findOptional("--weights", spec.Weights)
	c.offset = c.findOptional("--offset", spec.Offset)
	c.dropped = c.findAll("--drop", spec.Drop...)
	c.categorical = c.findAll("--categorical", spec.Categorical...)
	features := c.findAll("--features", spec.Features...)
	if c.err != nil {
		return nil, c.err
	}
	if c.Target < 0 {
		c.Target = slices.IndexFunc(columns, func(column table.Column) bool { return column.Target })
	}
	if spec.Formula == "" {
		c.listTerms(features)
	} else if err := c.parseTerms(spec); err != nil {
		return nil, err
	}
	c.Intercept = c.Intercept && !spec.NoIntercept
	for _, column := range c.categorical {
		c.Named[column] = true
	}
	return c, c.check()
}

func (c *choice) listTerms(features []int) {
	c.Intercept, c.Named = true, map[int]bool{}
	if features == nil {
		for _, column := range c.Others(c.Target) {
			c.Terms = append(c.Terms, formula.Of(column))
		}
	}
	for _, column := range features {
		if !c.Named[column] && !slices.Contains(c.dropped, column) {
			c.Terms, c.Named[column] = append(c.Terms, formula.Of(column)), true
		}
	}
}

func (c *choice) parseTerms(spec Spec) error {
	parsed, err := formula.Parse(spec.Formula, c)
	if err != nil {
		return err
	}
	if parsed.Target < 0 {
		parsed.Target = c.Target
	} else if spec.Target != "" && parsed.Target != c.Target {
		return fmt.Errorf("the formula predicts %q, but --target is %q; give one of them", c.columns[parsed.Target].Name, spec.Target)
	}
	c.Formula = *parsed
	return nil
}

func (c *choice) check() error {
	if c.Target < 0 {
		return ErrNoTarget
	}
	for _, term := range c.Terms {
		for _, factor := range term {
			switch column := c.columns[factor.Column]; {
			case factor.Column == c.Target:
				return fmt.Errorf("column %q is the target, so it cannot be a feature too", column.Name)
			case column.Kind == table.Sparse && (len(term) > 1 || !factor.Plain()):
				return fmt.Errorf("the sparse features %q cannot be transformed or enter an interaction", column.Name)
			case !factor.Plain() && slices.Contains(c.categorical, factor.Column):
				return fmt.Errorf("%q needs numbers, but --categorical names that column", factor.Name(column.Name))
			}
		}
	}
	for _, i := range append([]int{c.Target, c.weights, c.offset}, c.categorical...) {
		if i >= 0 && c.columns[i].Kind == table.Sparse {
			return fmt.Errorf("column %q holds sparse features, and can be nothing else", c.columns[i].Name)
		}
	}
	return nil
}
