// Package formula parses model formulas such as "price ~ . - id + log(area) + rooms:town".
package formula

import (
	"cmp"
	"fmt"
	"slices"
)

// The functions that a formula can apply to a column.
const (
	Log  = "log"
	Sqrt = "sqrt"
)

// MaxPower is the highest power of a column. Polynomials are beyond any precision long before it.
const MaxPower = 30

// A Factor is a column, perhaps under a function, to a power of at least 1.
type Factor struct {
	Column int
	Func   string
	Power  int
}

// Plain reports whether the factor is the column itself.
func (f Factor) Plain() bool { return f.Func == "" && f.Power == 1 }

// Name spells the factor, given its column's name.
func (f Factor) Name(column string) string {
	if f.Func != "" {
		column = f.Func + "(" + column + ")"
	}
	if f.Power > 1 {
		return fmt.Sprintf("%s^%d", column, f.Power)
	}
	return column
}

// A Term is a product of factors.
type Term []Factor

// Of is the term that is just the given column.
func Of(column int) Term { return Term{{Column: column, Power: 1}} }

// Key is equal for terms that differ only in the order of their factors.
func (t Term) Key() string {
	sorted := slices.SortedFunc(slices.Values(t), func(a, b Factor) int {
		return cmp.Or(cmp.Compare(a.Column, b.Column), cmp.Compare(a.Func, b.Func), cmp.Compare(a.Power, b.Power))
	})
	return fmt.Sprint(sorted)
}

// times multiplies two terms. As in R, a factor in both counts once.
func (t Term) times(other Term) Term {
	product := slices.Clone(t)
	for _, factor := range other {
		if !slices.Contains(product, factor) {
			product = append(product, factor)
		}
	}
	return product
}

// without returns the distinct terms that are not among the unwanted, in order.
func without(terms, unwanted []Term) []Term {
	seen := make(map[string]bool, len(terms))
	for _, term := range unwanted {
		seen[term.Key()] = true
	}
	var kept []Term
	for _, term := range terms {
		if key := term.Key(); !seen[key] {
			seen[key] = true
			kept = append(kept, term)
		}
	}
	return kept
}
