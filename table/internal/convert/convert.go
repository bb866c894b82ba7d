// Package convert converts between the forms in which a typed column can be read: numbers, levels and raw text.
package convert

import (
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/descent/descent/internal/cell"
)

// Missing is the code of a missing cell.
const Missing = -1

// A Dictionary has the layout of the one in package table, which imports this package.
type Dictionary struct {
	Levels []string
}

// A Converter converts the cells of one field. Cells come as text, or as keys: values of up to 64 bits.
type Converter struct {
	// Spell appends the text of a key, which is empty for a missing cell.
	Spell func(text []byte, key uint64) []byte
	// Style is how numbers and missing cells are spelled in text.
	Style cell.Style

	dictionary *Dictionary
	byText     map[string]int32
	byKey      map[uint64]int32
	recent     *[256]recentKey
	text       []byte
	// size is roughly the bytes that the dictionary and its maps take.
	size int
}

// A recentKey saves a map lookup, whose branches cannot be predicted when labels alternate at random.
type recentKey struct {
	key   uint64
	code  int32
	valid bool
}

// Dictionary returns the levels behind the codes given out so far.
func (c *Converter) Dictionary() *Dictionary {
	if c.dictionary == nil {
		c.dictionary, c.byText, c.byKey = new(Dictionary), map[string]int32{}, map[uint64]int32{}
		c.recent = new([256]recentKey)
	}
	return c.dictionary
}

// Shed starts a new dictionary if the present one is large, so that a column of IDs takes bounded memory.
// It reports whether it did, which makes earlier codes void.
func (c *Converter) Shed() bool {
	const maxSize = 16 << 20
	if c.size < maxSize {
		return false
	}
	c.dictionary, c.size = nil, 0
	c.Dictionary()
	return true
}

// Code returns the code of a cell's level.
func (c *Converter) Code(text []byte) (int32, error) {
	if code, ok := c.byText[string(text)]; ok {
		return code, nil
	}
	if !utf8.Valid(text) {
		return Missing, fmt.Errorf("%.40q is not UTF-8 text: leave the column out with --drop", text)
	}
	return c.learn(text), nil
}

func (c *Converter) learn(text []byte) int32 {
	dictionary := c.Dictionary()
	const overhead = 128 // of the maps and the dictionary
	c.size += 2*len(text) + overhead
	level := cell.Tidy(cell.Trim(text))
	code, known := c.byText[level]
	switch {
	case known:
	case level == "" || c.Style.Listed([]byte(level)):
		code = Missing
	default:
		code = int32(len(dictionary.Levels))
		dictionary.Levels = append(dictionary.Levels, level)
	}
	c.byText[level], c.byText[string(text)] = code, code
	return code
}

// KeyCodes sets codes to those of the levels that keys spell.
func (c *Converter) KeyCodes(codes []int32, keys []uint64) {
	c.Dictionary()
	for i, key := range keys {
		recent := &c.recent[key*0x9e3779b97f4a7c15>>56]
		if recent.key != key || !recent.valid {
			*recent = recentKey{key, c.keyCode(key), true}
		}
		codes[i] = recent.code
	}
}

func (c *Converter) keyCode(key uint64) int32 {
	code, ok := c.byKey[key]
	if !ok {
		c.text = c.Spell(c.text[:0], key)
		code = c.learn(c.text)
		c.byKey[key] = code
	}
	return code
}

// KeyCells sets cells to the text of keys, which it appends to text.
func (c *Converter) KeyCells(cells [][]byte, keys []uint64, text []byte) []byte {
	for i, key := range keys {
		start := len(text)
		text = c.Spell(text, key) // If the text moves, earlier cells keep its old memory alive.
		cells[i] = text[start:]
	}
	return text
}

// Number parses a cell. A missing one is NaN.
func (c *Converter) Number(text []byte) (float64, error) {
	x, ok := c.Style.Number(text, true)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a number: name it with --na if it means missing, or use --categorical", text)
	}
	return x, nil
}

// AppendFloat appends the shortest text that gives back x at the given bit size, and nothing for NaN.
// Only very large and very small numbers get an exponent.
func AppendFloat(text []byte, x float64, bitSize int) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return text
	case size == 0:
		return append(text, '0')
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(text, x, 'e', -1, bitSize)
	default:
		return strconv.AppendFloat(text, x, 'f', -1, bitSize)
	}
}

// SpellFloat64 is a [Converter.Spell] for keys that are the bits of a float64.
func SpellFloat64(text []byte, key uint64) []byte {
	return AppendFloat(text, math.Float64frombits(key), 64)
}
