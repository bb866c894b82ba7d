package table_test

import (
	"errors"
	"testing"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

func TestFind(t *testing.T) {
	columns := []table.Column{{Name: "Price"}, {Name: "age"}, {Name: "Age"}, {Name: "Gro\u0308\u00dfe "}, {Name: "\x1b[2J"}}
	for name, want := range map[string]int{"Price": 0, " PRICE ": 0, "age": 1, "Age": 2, "GR\u00d6SSE": 3} {
		if got, err := table.NewFinder(columns).Find(name); got != want || err != nil {
			t.Errorf("Find(%q) = %d, %v, want %d", name, got, err, want)
		}
	}
	for name, says := range map[string]string{
		"AGE":     `more than one column is named "AGE"`,
		"prcie":   `no column "prcie": did you mean "Price"?`,
		"windows": `"\x1b[2J"`,
	} {
		_, err := table.NewFinder(columns).Find(name)
		tabletest.ExpectError(t, err, says)
		if errors.Is(err, table.ErrNoColumn) == (name == "AGE") {
			t.Errorf("Find(%q) is wrong about ErrNoColumn", name)
		}
	}
}
