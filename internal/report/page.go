package report

import (
	"crypto/sha256"
	_ "embed" // the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// A Table is text in cells. The first row has the headings.
type Table [][]string

// The limits on users' text and lists, which keep a page under 2 MB.
const (
	mostRows, longestCell, longestText = 200, 120, 12000
	mostNotes, longestNote             = 30, 1000
)

type figure struct {
	SVG     template.HTML
	Caption string
}

type coefficientRow struct {
	Name, Estimate, Interval string
	Bar                      template.HTML
}

// WritePage writes one HTML file that needs nothing else.
func (s *Subject) WritePage(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"cell": func(text string) string { return shorten(terminal.Line(text), longestCell) },
		"note": func(text string) string { return shorten(terminal.Line(text), longestNote) },
		"text": func(text string) string { return shorten(text, longestText) },
		"rows": func(t Table) Table { return t[1:min(len(t), mostRows+1)] },
		"more": func(t Table) int { return max(len(t)-1-mostRows, 0) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	c := newCast(s.Recording, s.Measure)
	charts := s.descentCharts(c)
	for _, chart := range charts {
		chart.legend = c.legend()
	}
	intervals := ""
	if slices.ContainsFunc(s.Coefficients, func(c descent.Coefficient) bool { return !math.IsNaN(c.StdError) }) {
		intervals = terminal.Number(100*s.Fit.Confidence, 6) + "%"
	}
	return page.Execute(w, map[string]any{
		"Subject": s, "Notes": s.Notes[:min(len(s.Notes), mostNotes)], "Style": template.CSS(pageStyle), "Script": template.JS(pageScript),
		"Policy": fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", digest(pageStyle), digest(pageScript)),
		"Frames": strings.Trim(fmt.Sprint(c.frames), "[]"), "LastFrame": len(c.frames) - 1, "Intervals": intervals,
		"Descent": figures(charts), "Diagnostics": figures(s.diagnostics()), "Tuning": figures(s.tuning()), "Coefficients": s.coefficientRows(),
	})
}

// digest is how a Content-Security-Policy names the one style sheet or script that may run.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func figures(charts []*chart) []figure {
	return mapped(charts, func(c *chart) figure {
		svg := &svgCanvas{slider: true}
		c.draw(svg, xy{})
		height := chartHeight + drawLegend(svg, xy{0, chartHeight}, chartWidth, c.legend)
		return figure{template.HTML(svg.document(xy{chartWidth, height}, c.title)), c.caption} // the canvas escapes all text
	})
}

// coefficientRows draws each estimate and interval times its column's spread, which puts all on one scale.
func (s *Subject) coefficientRows() []coefficientRow {
	const width, height, margin = 160, 16, 6
	ends := []float64{0}
	for _, c := range s.Coefficients {
		ends = append(ends, c.Estimate*c.Scale, c.Lower*c.Scale, c.Upper*c.Scale)
	}
	x := covering("", linear, ends...)
	return mapped(s.Coefficients, func(c descent.Coefficient) coefficientRow {
		row := coefficientRow{Name: c.FullName(), Estimate: terminal.Number(c.Estimate, 6)}
		place := func(value float64) xy { return xy{margin + (width-2*margin)*x.share(value*c.Scale), height / 2} }
		var svg svgCanvas
		svg.stroke(framePen, []xy{place(0).plus(0, -height/2), place(0).plus(0, height/2)})
		if !math.IsNaN(c.StdError) {
			row.Interval = terminal.Number(c.Lower, 4) + " to " + terminal.Number(c.Upper, 4)
		}
		for _, mark := range [][]xy{{place(c.Lower), place(c.Upper)}, {place(c.Estimate)}} {
			if c.Scale > 0 && !slices.ContainsFunc(mark, func(p xy) bool { return !(p.x >= 0 && p.x <= width) }) {
				svg.stroke(pen{ink: palette[1], width: 14 - 6*float64(len(mark))}, mark)
			}
		}
		row.Bar = template.HTML(svg.document(xy{width, height}, "effect"))
		return row
	})
}
