package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/loss"
)

// Write writes the model file, or nothing if it could not be read back.
func (m *Model) Write(w io.Writer) error {
	layout, p := m.Design.Layout(), newPrinter()
	p.member("{", "format", formatName)
	p.member(",", "version", version)
	p.member(",", "family", m.Family.Name())
	if huber, ok := m.Family.(loss.Huber); ok {
		p.member(",", "huber_threshold", huber.Threshold)
	}
	p.member(",", "converged", m.Converged)
	p.member(",", "intercept", m.Design.Intercept)
	p.list("columns", func() { m.printColumns(p) })
	p.list("terms", func() { m.printTerms(p) })
	p.list("coefficients", func() { m.printCoefficients(p, layout) })
	if len(m.Design.Absent) > 0 {
		p.member(",", "unseen", m.Design.Absent)
	}
	if m.Spread != nil {
		m.Spread.print(p)
	}
	p.WriteString("\n}\n")
	if err := cmp.Or(p.err, checkSize(layout, len(m.Intercepts), p.Len())); err != nil {
		return fmt.Errorf("cannot write the model: %w", err)
	}
	_, err := p.WriteTo(w)
	return err
}

func (m *Model) printColumns(p *printer) {
	for _, v := range m.Design.Variables {
		if !utf8.ValidString(v.Name) || slices.ContainsFunc(v.Levels, func(level string) bool { return !utf8.ValidString(level) }) {
			p.err = fmt.Errorf("the name or a level of column %q is not UTF-8 text, which JSON cannot hold", v.Name)
		}
		column := fileColumn{Name: v.Name, Use: design.RoleNames[v.Role], Type: design.KindNames[v.Kind], Unit: v.Unit, Width: v.Width, NAIsMissing: v.NAIsMissing, Levels: v.Levels}
		if v.Filled {
			column.Fill = &v.Fill
		}
		p.entry()
		p.value(column)
	}
}

func (m *Model) printTerms(p *printer) {
	for _, term := range m.Design.Terms {
		factors := make([]fileFactor, len(term))
		for i, factor := range term {
			factors[i] = fileFactor{Column: m.Design.Variables[factor.Column].Name, Function: factor.Func}
			if factor.Power > 1 {
				factors[i].Power = factor.Power
			}
		}
		p.entry()
		p.value(factors)
	}
}

func (m *Model) printCoefficients(p *printer, layout *design.Layout) {
	if m.Design.Intercept {
		p.coefficient(interceptName, m.Intercepts)
	}
	estimates := make([]float64, len(m.Intercepts))
	for span, slots := range listed(layout) {
		for _, slot := range slots {
			m.SlopesAt(int(slot), estimates)
			p.coefficient(layout.Name(int(slot)), estimates)
		}
		for feature := 0; span.Sparse && feature < span.Count; feature++ {
			if m.SlopesAt(span.First+feature, estimates) {
				p.coefficient(strconv.Itoa(feature), estimates)
			}
		}
	}
}

// SlopesAt copies a slot's slope for each output, and reports whether any is not zero.
func (m *Model) SlopesAt(slot int, slopes []float64) (nonzero bool) {
	for k := range slopes {
		slopes[k] = m.Slopes.Data[k*m.Slopes.Stride+slot]
		nonzero = nonzero || slopes[k] != 0
	}
	return nonzero
}

func (s *Spread) print(p *printer) {
	p.WriteString(",\n  \"spread\": ")
	p.indent += "  "
	p.member("{", "df", s.DF)
	p.member(",", "residual_sd", s.ResidualSD)
	p.member(",", "slots", append([]int{}, s.Slots...))
	p.member(",", "centers", append([]float64{}, s.Centers...))
	p.list("root", func() {
		for _, row := range s.Root {
			p.entry()
			p.value(row)
		}
	})
	p.WriteString("\n  }")
}

// A printer lays out JSON with one entry of a list on each line, and remembers a failure.
type printer struct {
	bytes.Buffer
	encoder *json.Encoder
	indent  string
	entries int
	err     error
}

func newPrinter() *printer {
	p := &printer{indent: "\n  "}
	p.encoder = json.NewEncoder(&p.Buffer)
	p.encoder.SetEscapeHTML(false)
	return p
}

func (p *printer) value(v any) {
	if err := p.encoder.Encode(v); err != nil {
		p.err = err
		return
	}
	p.Truncate(p.Len() - len("\n"))
}

func (p *printer) member(before, key string, v any) {
	p.WriteString(before + p.indent + `"` + key + `": `)
	p.value(v)
}

func (p *printer) list(key string, printEntries func()) {
	p.WriteString("," + p.indent + `"` + key + `": [`)
	p.entries = 0
	printEntries()
	p.WriteString(p.indent + "]")
}

func (p *printer) entry() {
	if p.entries++; p.entries > 1 {
		p.WriteByte(',')
	}
	p.WriteString(p.indent)
	p.WriteString("  ")
}

func (p *printer) coefficient(name string, estimates []float64) {
	p.entry()
	p.WriteByte('[')
	p.value(name)
	for _, x := range estimates {
		if !finite(x) {
			p.err = errors.New("a coefficient is not finite")
		}
		p.Write(AppendFloat(append(p.AvailableBuffer(), ", "...), x))
	}
	p.WriteByte(']')
}

func finite(x float64) bool { return x-x == 0 }
