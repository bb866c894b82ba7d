package cell

import (
	"strconv"
	"strings"
)

// Meaning is the same for levels that programs spell in several ways: 2 and 2.0, True, TRUE and 1, or one date.
// Any other level is its own meaning. 02 and 2.10 may be codes, so they are not 2 and 2.1.
func Meaning(level string) string {
	switch c := new(Style).Classify([]byte(level)); {
	case c.Class == Boolean:
		return strconv.Itoa(int(c.readings[0]))
	case c.Class == Number:
		if whole, zeros, _ := strings.Cut(level, "."); whole != "" && strings.Trim(zeros, "0") == "" && len(zeros) != 3 { // 2.000 may be 2000
			return whole
		}
	case c.Class == Date && c.evidence() != either:
		days := c.readings[0]
		if c.evidence() == onlySecond {
			days = c.readings[1]
		}
		return " day " + strconv.FormatFloat(days, 'g', -1, 64) // no level begins with a space
	}
	return level
}

// Meanings maps the [Meaning] of each level to its index, or to -1 if two levels share it.
type Meanings map[string]int

// NewMeanings indexes levels.
func NewMeanings(levels []string) Meanings {
	m := make(Meanings, len(levels))
	for i, level := range levels {
		meaning := Meaning(level)
		if _, shared := m[meaning]; shared {
			i = -1
		}
		m[meaning] = i
	}
	return m
}

// Find returns the index of the one level that means the same as the given one.
func (m Meanings) Find(level string) (int, bool) {
	i, found := m[Meaning(level)]
	return i, found && i >= 0
}
