package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/descent/descent/table"
)

// parsed is a flag's value that a function takes in. The shell offers its words.
type parsed struct {
	set   func(string) error
	words []string
}

func (p parsed) Set(text string) error { return p.set(text) }
func (parsed) String() string          { return "" }
func (parsed) Type() string            { return "value" }

func oneOf[T ~string](to *T, words ...string) parsed {
	return parsed{words: words, set: func(text string) error {
		if text = strings.ToLower(text); !slices.Contains(words, text) {
			return fmt.Errorf("choose from %s", strings.Join(words, ", "))
		}
		*to = T(text)
		return nil
	}}
}

func parseFinite(text string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// number takes a finite number that passes a test, and otherwise asks for what is wanted.
func number(to *float64, wanted string, valid func(float64) bool) parsed {
	return parsed{set: func(text string) error {
		x, ok := parseFinite(text)
		if !ok || !valid(x) {
			return errors.New("give " + wanted)
		}
		*to = x
		return nil
	}}
}

func notNegative(to *float64) parsed {
	return number(to, "a number of 0 or more", func(x float64) bool { return x >= 0 })
}

func confidenceLevel(to *float64) parsed {
	return number(to, "a level between 0 and 1, such as 0.95", func(x float64) bool { return x > 0 && x < 1 })
}

// count takes a whole number, also when it is written as 1e6.
func count(to *int, least int) parsed {
	return parsed{set: func(text string) error {
		x, ok := parseFinite(text)
		if !ok || x != math.Trunc(x) || x < float64(least) || x > 1<<53 {
			return fmt.Errorf("give a whole number of %d or more", least)
		}
		*to = int(x)
		return nil
	}}
}

func seed(to *uint64) parsed {
	return parsed{set: func(text string) (err error) {
		if *to, err = strconv.ParseUint(text, 10, 64); err != nil {
			return errors.New("give a whole number of 0 or more")
		}
		return nil
	}}
}

// zeroIsOff adapts a stopping rule to the library, where 0 is the default and a negative number is off.
func zeroIsOff[T int | float64](to *T, value parsed) parsed {
	return parsed{set: func(text string) error {
		err := value.Set(text)
		if *to == 0 {
			*to = -1
		}
		return err
	}}
}

func duration(to *time.Duration) parsed {
	return parsed{set: func(text string) (err error) {
		if _, bare := parseFinite(text); bare {
			text += "s"
		}
		if *to, err = time.ParseDuration(text); err != nil || *to < 0 {
			return errors.New("give a time such as 30s, 5m or 1h")
		}
		return nil
	}}
}

// fileName refuses the empty name, which an unset shell variable would otherwise turn into "write nothing".
func fileName(to *string) parsed {
	return parsed{set: func(text string) error {
		if *to = text; text == "" {
			return errors.New("give a file name")
		}
		return nil
	}}
}

// splitList reads a list as a row of CSV, so that quotes protect commas.
func splitList(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = true, true, -1
	rows, err := reader.ReadAll()
	if err != nil || len(rows) == 0 {
		return []string{text}
	}
	return slices.Concat(rows...)
}

// A columnList holds each use of a flag that takes columns.
type columnList []string

func (l *columnList) Set(text string) error {
	if *l = append(*l, text); text == "" {
		return errors.New("give the names of columns, as in a,b")
	}
	return nil
}

func (*columnList) String() string { return "" }
func (*columnList) Type() string   { return "columns" }

// names splits the lists. One that is a column's whole name stays as it is, commas and all.
func (l columnList) names(columns []table.Column) (names []string) {
	for _, text := range l {
		if slices.ContainsFunc(columns, func(c table.Column) bool { return c.Name == text }) {
			names = append(names, text)
		} else {
			names = append(names, splitList(text)...)
		}
	}
	return names
}
