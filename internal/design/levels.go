package design

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// Codes that are not levels.
const (
	missingCode int32 = -1 - iota
	unseenCode
	naCode
	unknownCode // not looked up yet
)

// A Catalog gives provisional codes to levels as the goroutines of a survey meet them. The codes depend on
// timing, so no sum is ever taken over them: a [Binder] first puts them in order.
type Catalog struct {
	mutex sync.Mutex
	codes []map[string]int32
}

// NewCatalog returns an empty catalog for the plan.
func NewCatalog(plan *Plan) *Catalog {
	return &Catalog{codes: make([]map[string]int32, len(plan.Variables))}
}

func (c *Catalog) code(variable int, level string) int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.codes[variable] == nil {
		c.codes[variable] = map[string]int32{}
	}
	code, known := c.codes[variable][level]
	if !known {
		code = int32(len(c.codes[variable]))
		c.codes[variable][level] = code
	}
	return code
}

// A coder turns the cells of one category or label into codes.
type coder struct {
	*Variable
	variable int
	catalog  *Catalog // nil when the levels are fixed
	fixed    map[string]int32
	meanings cell.Meanings // built when a level is first not among the fixed

	dictionary *table.Dictionary
	byEntry    []int32
	// byBits remembers numeric labels. It is a direct-mapped cache, so that random labels mispredict no branch.
	byBits *[256]numericLabel

	// By provisional code: the level, whether a usable row has been reported for it, and a block's row counts.
	levels   []string
	reported []bool
	counts   []int32
	codes    []int32
}

type numericLabel struct {
	bits  uint64
	code  int32
	known bool
}

func newCoder(plan *Plan, variable int, catalog *Catalog) coder {
	c := coder{Variable: &plan.Variables[variable], variable: variable, byBits: new([256]numericLabel)}
	if plan.Open {
		c.catalog = catalog
		return c
	}
	c.fixed = make(map[string]int32, len(c.Levels))
	for code, level := range c.Levels {
		c.fixed[level] = int32(code)
	}
	return c
}

func (c *coder) lookUp(level string, tally *Tally) int32 {
	if c.NAIsMissing && level == "NA" {
		return naCode
	}
	if c.catalog == nil {
		if code, known := c.fixed[level]; known {
			return code
		}
		if c.meanings == nil {
			c.meanings = cell.NewMeanings(c.Levels)
		}
		if code, known := c.meanings.Find(level); known {
			return int32(code)
		}
		return unseenCode
	}
	code := c.catalog.code(c.variable, level)
	for int(code) >= len(c.levels) {
		c.levels, c.reported, c.counts = append(c.levels, ""), append(c.reported, false), append(c.counts, 0)
	}
	c.levels[code] = level
	tally.count(level, 0)
	return code
}

// codeText fills c.codes, and reports whether they are all levels.
func (c *coder) codeText(vector *table.Vector, tally *Tally) bool {
	if c.dictionary != vector.Dictionary || c.byEntry == nil {
		c.dictionary, c.byEntry = vector.Dictionary, append(c.byEntry[:0], missingCode)
	}
	for c.dictionary != nil && len(c.byEntry) <= len(c.dictionary.Levels) {
		c.byEntry = append(c.byEntry, unknownCode)
	}
	var signs int32
	for row, entry := range vector.Codes[:len(c.codes)] {
		code := c.byEntry[entry+1]
		if code == unknownCode {
			code = c.lookUp(c.dictionary.Levels[entry], tally)
			c.byEntry[entry+1] = code
		}
		c.codes[row] = code
		signs |= code
	}
	return signs >= 0
}

// codeNumbers is codeText for labels that are numbers.
func (c *coder) codeNumbers(numbers []float64, tally *Tally) bool {
	var signs int32
	for row, x := range numbers {
		bits := math.Float64bits(x)
		entry := &c.byBits[bits*0x9e3779b97f4a7c15>>56]
		if entry.bits != bits || !entry.known {
			*entry = numericLabel{bits, missingCode, true}
			if x-x == 0 {
				entry.code = c.lookUp(spellLabel(x), tally)
			}
		}
		c.codes[row] = entry.code
		signs |= entry.code
	}
	return signs >= 0
}

func spellLabel(x float64) string { return strconv.FormatFloat(x+0, 'f', -1, 64) }

// readLevels fills in the block's codes, and its target if that is a label.
func (e *Encoder) readLevels() {
	width := len(e.coders)
	if e.plan.Find(Label) >= 0 {
		width--
	}
	if width > 0 {
		e.block.Codes = reuse.Slice(&e.codes, e.in.Rows*width)
	}
	for i := range e.coders {
		codes := e.code(&e.coders[i])
		if i < width {
			for row, code := range codes {
				e.block.Codes[row*width+i] = code
			}
			continue
		}
		e.block.Y = reuse.Slice(&e.gathered[e.coders[i].variable], e.in.Rows)
		for row, code := range codes {
			e.block.Y[row] = float64(code)
		}
	}
}

func (e *Encoder) code(c *coder) []int32 {
	reuse.Slice(&c.codes, e.in.Rows)
	vector, tally := &e.in.Vectors[c.variable], &e.survey.Variables[c.variable]
	if c.Kind == table.Text && c.codeText(vector, tally) || c.Kind == table.Number && c.codeNumbers(e.checkedColumn(c.variable), tally) {
		return c.codes
	}
	for row, code := range c.codes {
		switch {
		case code == unseenCode && c.Kind == table.Number:
			e.unseen(c, row, spellLabel(vector.Numbers[row*vector.Stride]))
		case code == unseenCode:
			e.unseen(c, row, c.dictionary.Levels[vector.Codes[row]])
		case code < 0 && c.Kind == table.Text:
			tally.SawNA = tally.SawNA || code == naCode
			e.miss(row, c.variable)
		}
	}
	return c.codes
}

func (e *Encoder) unseen(c *coder, row int, level string) {
	if e.dropped[row] {
		return
	}
	if c.Role == Label {
		e.fail(row, "target %q is %q, which is not one of the model's classes", c.Name, level)
	} else if e.plan.Unseen == Refuse {
		e.fail(row, "column %q has the level %q, which the model has not seen; use --unseen baseline to predict it as the first level", c.Name, level)
	}
	if tally := &e.survey.Variables[c.variable]; len(tally.Levels) < MaxLevels {
		tally.count(level, 1)
	}
	if c.codes[row] = 0; e.plan.Unseen != Substitute {
		e.drop(row)
	}
}

// A CrowdError says that a category or label has more levels than any design can take.
type CrowdError struct{ Variable int }

func (e *CrowdError) Error() string {
	return fmt.Sprintf("variable %d has too many levels", e.Variable)
}

// recordLevels reports the levels that the usable rows have.
func (e *Encoder) recordLevels(b *Block) error {
	for i := range e.coders {
		c := &e.coders[i]
		tally := &e.survey.Variables[c.variable]
		if len(c.levels) > MaxLevels {
			return &CrowdError{c.variable}
		}
		if c.Role == Label {
			e.recordLabels(c, b, tally)
			continue
		}
		for row, code := range c.codes {
			if !e.dropped[row] && !c.reported[code] {
				c.reported[code] = true
				tally.count(c.levels[code], 1)
			}
		}
	}
	return nil
}

// recordLabels counts each class and notes where it first stands, so that a stray label can be pointed out.
func (e *Encoder) recordLabels(c *coder, b *Block, tally *Tally) {
	for _, y := range b.Y {
		c.counts[int(y)]++
	}
	for row, left := 0, b.Rows; left > 0; row++ {
		code := int(b.Y[row])
		if count := int(c.counts[code]); count > 0 {
			level := c.levels[code]
			if tally.Levels[level] == 0 {
				tally.place(level, e.survey.At, b.SourceRow(row))
			}
			tally.count(level, count)
			left, c.counts[code] = left-count, 0
		}
	}
}

// sortLabels orders labels as numbers when they all are numbers, and by bytes otherwise.
func sortLabels(labels []string) {
	slices.Sort(labels)
	values := make(map[string]float64, len(labels))
	for _, label := range labels {
		value, err := strconv.ParseFloat(label, 64)
		if err != nil || math.IsNaN(value) {
			return
		}
		values[label] = value
	}
	slices.SortStableFunc(labels, func(a, b string) int { return cmp.Compare(values[a], values[b]) })
}
