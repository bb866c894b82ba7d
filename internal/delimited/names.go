package delimited

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/table"
)

// namesOf tidies the cells of a header. A name that was wrapped over lines becomes one line.
func namesOf(r record) []string {
	names := make([]string, len(r.cells))
	for i, c := range r.cells {
		if names[i] = cell.Tidy(c); firstLineEnd(c) >= 0 {
			names[i] = strings.Join(strings.Fields(names[i]), " ")
		}
	}
	// NumPy writes the header as a comment. But "# of rooms" is a name.
	if name, ok := strings.CutPrefix(names[0], "# "); ok && !r.quoted && !strings.Contains(name, " ") {
		names[0] = name
	}
	return names
}

// joinNames merges a header of two rows. The lower name stands alone unless it needs its group to be unique.
func joinNames(upper, lower []string) []string {
	width := max(len(upper), len(lower))
	upper, lower = append(upper, make([]string, width-len(upper))...), append(lower, make([]string, width-len(lower))...)
	uses := map[string]int{}
	for _, name := range lower {
		uses[name]++
	}
	group := ""
	for i, name := range lower {
		group = cmp.Or(upper[i], group)
		if name == "" {
			lower[i] = upper[i]
		} else if uses[name] > 1 {
			lower[i] = strings.TrimSpace(group + " " + name)
		}
	}
	return lower
}

func duplicate(names []string) (string, bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] && name != "" {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}

// nameColumns makes the columns. Trailing separators make none, and other columns with no name are numbered.
func (s *Source) nameColumns(names []string, header record, body []record, noHeader bool) error {
	empty := func(i int) bool { return !slices.ContainsFunc(body, func(r record) bool { return len(r.cell(i)) > 0 }) }
	if !noHeader && indexed(names, body) {
		names = slices.Insert(names, 0, "")
	}
	for n := len(names); n > 1 && names[n-1] == "" && empty(n-1); n-- {
		names = names[:n-1]
	}
	s.columns = make([]table.Column, len(names))
	for i, name := range names {
		c := &s.columns[i]
		switch {
		case name == "" && empty(i):
			c.Aside = "an empty column with no name"
		case name == "" && i == 0 && !noHeader, strings.HasPrefix(name, "Unnamed: 0"):
			c.Aside = "a row index"
		}
		c.Name = cmp.Or(name, "column"+strconv.Itoa(i+1))
		names[i] = c.Name
	}
	if name, ok := duplicate(names); ok {
		return s.errorAt(header.offset, fmt.Sprintf("two columns are named %q: rename one", name))
	}
	return nil
}
