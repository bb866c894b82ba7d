package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// ErrNoColumn is what an error from [Finder.Find] wraps when no column has the name.
var ErrNoColumn = errors.New("no column")

// A Finder looks up columns by name, in constant time each. It is not safe for concurrent use.
type Finder struct {
	columns []Column
	exact   map[string]int
	loose   map[string]int // built when first needed
}

// Markers that stand in for the index of a column.
const (
	absent    = -1
	ambiguous = -2
)

// NewFinder indexes columns by name.
func NewFinder(columns []Column) *Finder {
	return &Finder{columns: columns, exact: indexNames(columns, func(name string) string { return name })}
}

// Find returns the index of the named column. If there is none, it takes the one column whose name differs only
// in letter case, surrounding space or Unicode form.
func (f *Finder) Find(name string) (int, error) {
	switch i := f.lookup(name); i {
	case absent:
		return absent, missingColumn{f.columns, name}
	case ambiguous:
		return absent, fmt.Errorf("more than one column is named %q, apart from letter case and spaces: rename one", name)
	default:
		return i, nil
	}
}

func (f *Finder) lookup(name string) int {
	if i, ok := f.exact[name]; ok {
		return i
	}
	if f.loose == nil {
		f.loose = indexNames(f.columns, looseName)
	}
	if i, ok := f.loose[looseName(name)]; ok {
		return i
	}
	return absent
}

func indexNames(columns []Column, key func(string) string) map[string]int {
	index := make(map[string]int, len(columns))
	for i, c := range columns {
		k := key(c.Name)
		if _, taken := index[k]; taken {
			i = ambiguous
		}
		index[k] = i
	}
	return index
}

func looseName(name string) string {
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(strings.TrimSpace(name))))
}

// A missingColumn seeks the nearest name only when it is printed, so that a miss is as cheap as a hit.
type missingColumn struct {
	columns []Column
	name    string
}

func (e missingColumn) Unwrap() error { return ErrNoColumn }

func (e missingColumn) Error() string {
	if nearest, ok := e.nearest(); ok {
		return fmt.Sprintf("no column %q: did you mean %q?", e.name, nearest)
	}
	const shown = 10
	var names []string
	for _, c := range e.columns[:min(shown, len(e.columns))] {
		names = append(names, fmt.Sprintf("%.60q", c.Name))
	}
	if len(e.columns) > shown {
		names = append(names, "and "+strconv.Itoa(len(e.columns)-shown)+" more")
	}
	return fmt.Sprintf("no column %q: the columns are %s", e.name, strings.Join(names, ", "))
}

// nearest returns the closest name among those that leave at least half of the letters as they are.
func (e missingColumn) nearest() (name string, found bool) {
	wanted := looseName(e.name)
	length := utf8.RuneCountInString(wanted)
	best := length/2 + 1
	for _, c := range e.columns {
		if utf8.RuneCountInString(c.Name) > 2*length+2 {
			continue
		}
		if d := levenshtein.ComputeDistance(wanted, looseName(c.Name)); d < best {
			name, found, best = c.Name, true, d
		}
	}
	return name, found
}
