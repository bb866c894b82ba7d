package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/descent/descent/internal/number"
)

// content is what a cell or a shared string holds.
type content struct {
	text    []byte
	formula bool
}

// read gathers the values and runs of text up to the end of the element that has just begun.
func (c *content) read(d *xml.Decoder) error {
	c.text, c.formula = c.text[:0], false
	for depth, wanted := 1, false; depth > 0; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if t.Name.Local == "rPh" { // a guide to pronunciation
				if err := d.Skip(); err != nil {
					return err
				}
				continue
			}
			depth, wanted = depth+1, t.Name.Local == "v" || t.Name.Local == "t"
			c.formula = c.formula || t.Name.Local == "f"
		case xml.EndElement:
			depth, wanted = depth-1, false
		case xml.CharData:
			if wanted {
				c.text = append(c.text, t...)
			}
		}
	}
	return nil
}

var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescape restores the characters that a workbook writes as _x000D_.
func unescape(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return escape.ReplaceAllStringFunc(string(text), func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16) // the pattern has matched
		return string(rune(r))
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// A position counts from 1, as a spreadsheet does.
type position struct{ row, column int }

// moveTo follows a reference such as B7, or 7 for a row. An empty one changes nothing.
func (p *position) moveTo(reference string) error {
	var err error
	if reference != "" {
		p.column = 0
		for ; reference != "" && reference[0]-'A' < 26 && p.column <= maxColumns; reference = reference[1:] {
			p.column = p.column*26 + int(reference[0]-'A') + 1
		}
		p.row, err = strconv.Atoi(reference)
	}
	if err != nil || p.row < 1 || p.row > maxRows || p.column > maxColumns {
		return damaged(errors.New("a cell lies outside the sheet"))
	}
	return nil
}

func (p position) String() string {
	name := strconv.Itoa(p.row)
	for n := p.column; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name
}

// readCells streams a sheet into a grid.
func (b *workbook) readCells(s sheet, g *grid) error {
	return b.readPart(s.part, maxSheetXML, func(d *xml.Decoder) error {
		var at position
		var c content
		for {
			token, err := d.Token()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return damaged(err)
			}
			switch e, _ := token.(xml.StartElement); e.Name.Local {
			case "row":
				at = position{row: at.row + 1}
				err = at.moveTo(attribute(e, "r"))
			case "c":
				at.column++
				if err = c.read(d); err != nil {
					return damaged(err)
				}
				if err = at.moveTo(attribute(e, "r")); err == nil {
					err = b.addCell(g, at, e, &c)
				}
			case "drawing", "extLst", "AlternateContent": // these have rows of their own
				if err = d.Skip(); err != nil {
					return damaged(err)
				}
			}
			if err != nil {
				return err
			}
		}
	})
}

func (b *workbook) addCell(g *grid, at position, e xml.StartElement, c *content) error {
	kind := attribute(e, "t")
	if len(c.text) == 0 {
		if c.formula && kind != "str" {
			return fmt.Errorf("cell %v has a formula that was never calculated: open the workbook in a spreadsheet and save it", at)
		}
		return nil
	}
	switch kind {
	case "s":
		i, err := strconv.Atoi(string(bytes.TrimSpace(c.text)))
		if err != nil || i < 0 || i >= len(b.strings) {
			return damaged(fmt.Errorf("the text of cell %v is missing", at))
		}
		return g.addText(at, b.strings[i])
	case "b":
		if string(c.text) == "0" || string(c.text) == "false" {
			return g.addText(at, "FALSE")
		}
		return g.addText(at, "TRUE")
	case "", "n":
		if x, ok := number.Parse(bytes.TrimSpace(c.text)); ok && !math.IsInf(x, 0) {
			switch shown := b.display(attribute(e, "s")); {
			case shown.date && x >= 0 && x < year10000:
				return g.addText(at, b.date(x))
			case shown.percent:
				return g.addPercent(at, x)
			}
			return g.addNumber(at, x)
		}
	}
	return g.addText(at, unescape(c.text))
}

// year10000 is the first serial number that is no date.
const year10000 = 2958466

// date spells a serial number as a date.
func (b *workbook) date(serial float64) string {
	days, fraction := math.Modf(serial)
	switch {
	case b.date1904:
		days += 1462
	case days < 60: // Excel counts a 29 February 1900
		days++
	}
	// Spreadsheets keep milliseconds. Anything finer is rounding error.
	clock := time.Duration(math.Round(fraction*86400e3)) * time.Millisecond
	t := time.Date(1899, 12, 30+int(days), 0, 0, 0, 0, time.UTC).Add(clock)
	if clock == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.DateTime + ".999")
}
