package formula

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type names []string

var columns = names{"y", "a", "b", "log", "net-of tax", "größe"}

func (n names) Find(name string) (int, error) {
	if i := slices.Index(n, name); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("no column %q", name)
}

func (n names) Others(target int) (others []int) {
	for i := range n[:3] {
		if i != target {
			others = append(others, i)
		}
	}
	return others
}

func spell(f *Formula, quote string) string {
	parts := []string{"0"}
	if f.Intercept {
		parts[0] = "1"
	}
	for _, term := range f.Terms {
		var factors []string
		for _, factor := range term {
			factors = append(factors, factor.Name(quote+columns[factor.Column]+quote))
		}
		parts = append(parts, strings.Join(factors, ":"))
	}
	return strings.Join(parts, " + ")
}

var expansions = map[string]string{
	"y ~ 1":                      "1",
	"y~.":                        "1 + a + b",
	"y ~ . - a + log(a)":         "1 + b + log(a)",
	"y ~ powers(a, 3) - a^2":     "1 + a + a^3",
	"y ~ a*b - 1":                "0 + a + b + a:b",
	"y ~ 0 + a:b + b:a + a:a":    "0 + a:b + a",
	"~ (a + b):sqrt(größe)":      "1 + a:sqrt(größe) + b:sqrt(größe)",
	"`y` ~ `net-of tax` + log":   "1 + net-of tax + log",
	"y ~ -1 + log (log)^2":       "0 + log(log)^2",
	"y ~ powers(a,2):b + a - a ": "1 + a:b + a^2:b",
}

func TestExpansion(t *testing.T) {
	for text, want := range expansions {
		if f, err := Parse(text, columns); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := spell(f, ""); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestErrorsNameThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"y a":                            `character 3: want "~"`,
		"y ~ a +":                        "character 8: want a column name",
		"y ~ größe b":                    "character 11: want +",
		"y ~ exp(a)":                     `character 5: unknown function "exp"`,
		"y ~ powers(a, 0)":               "character 15: want a whole power",
		"y ~ `a":                         "never closed",
		"y ~ c":                          `no column "c"`,
		"y ~ " + strings.Repeat("(", 99): "brackets are open",
		"y ~ powers(a,30)*powers(b,30)*powers(log,30)*powers(y,30)": "more than 100000 terms",
	} {
		if _, err := Parse(text, columns); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// Whatever parses must parse to the same terms when written out in full.
func FuzzParse(f *testing.F) {
	for text := range expansions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := Parse(text, columns)
		if err != nil {
			return
		}
		full := spell(first, "`")
		if second, err := Parse("~"+full, columns); err != nil || spell(second, "`") != full {
			t.Fatalf("%q expands to %q, which does not read back: %v", text, full, err)
		}
	})
}
