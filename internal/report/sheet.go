package report

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/descent/descent"
)

// A Subject is a job to be pictured.
type Subject struct {
	Title string
	// Measure is what the function is called, in lower case: "loss" or "value".
	Measure   string
	Verdict   Verdict
	Recording *descent.Recording
	// These are for a job on data. Fit is nil for a race.
	Family descent.Family
	Target string
	Rows   int
	Fit    *descent.Result

	// The rest is only for a page.
	Coefficients []descent.Coefficient
	// Results come after the verdict, and Reading at the end.
	Results, Reading []Table
	// Summary is as the terminal shows it.
	Summary string
	Notes   []string
	Command string
}

// A Verdict says in plain words how a job ended, why, and what to do.
type Verdict struct {
	Good                  bool
	Headline, Why, Advice string
}

// Format returns the kind of picture that a file's name asks for, or "" if there is none.
func Format(path string) string {
	if format := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".png", ".svg", ".pdf"}, format) {
		return format[1:]
	}
	return ""
}

// descentCharts are those that the slider moves.
func (s *Subject) descentCharts(c *cast) []*chart {
	charts := mapped(s.Recording.Scenes, c.surface)
	if line := s.fittedLine(c); line != nil {
		charts = append(charts, line)
	}
	return append(charts, c.progress(), c.gradient())
}

// sheetCharts picks two or four.
func (s *Subject) sheetCharts(c *cast) []*chart {
	switch {
	case s.Fit != nil:
		// A sheet has no room for the legend of a penalty path, and a run of one step has little of a history.
		tuning := s.tuning()
		history, model := s.descentCharts(c), slices.Concat(tuning[:min(len(tuning), 1)], s.diagnostics())
		if s.Fit.Iterations <= 1 {
			history = history[:max(len(history)-2, min(4-len(model), len(history)))]
		}
		charts := slices.Concat(history, model)
		return charts[:min(len(charts), 4)]
	case len(s.Recording.Scenes) > 1:
		return append(mapped(s.Recording.Scenes, c.surface), c.progress(), c.gradient())
	}
	return []*chart{c.surface(s.Recording.Scenes[0]), c.progress()}
}

const sheetMargin, sheetWidth = 12, 2*chartWidth + 3*sheetMargin

// drawSheet returns the height that it used.
func (s *Subject) drawSheet(on canvas, c *cast, charts []*chart) float64 {
	const inset, lineHeight = sheetMargin + 8, 15
	title, verdict, caption := lettering{size: 18, bold: true}, lettering{size: 13, faint: true}, lettering{size: 11.5, faint: true}
	on.write(xy{inset, 32}, title, title.fit(s.Title, sheetWidth-2*inset))
	on.write(xy{inset, 52}, verdict, verdict.fit(s.Verdict.Headline, sheetWidth-2*inset))
	top := 62 + drawLegend(on, xy{sheetMargin, 60}, sheetWidth-2*sheetMargin, c.legend())
	for row := range slices.Chunk(charts, 2) {
		tallest := 0
		for column, chart := range row {
			at, lines := xy{sheetMargin + float64(column)*(chartWidth+sheetMargin), top}, caption.wrap(chart.caption, chartWidth-24)
			chart.draw(on, at)
			for i, line := range lines {
				on.write(at.plus(8, chartHeight+12+lineHeight*float64(i)), caption, line)
			}
			tallest = max(tallest, len(lines))
		}
		top += chartHeight + lineHeight*float64(tallest) + sheetMargin
	}
	return top
}

// WritePlot writes a sheet of charts, in a format that [Format] gave.
func (s *Subject) WritePlot(w io.Writer, format string) error {
	c := newCast(s.Recording, s.Measure)
	charts := s.sheetCharts(c)
	size := xy{sheetWidth, s.drawSheet(&svgCanvas{}, c, charts)}
	draw := func(on canvas) {
		on.fill(white, []xy{{0, 0}, {size.x, 0}, size, {0, size.y}})
		s.drawSheet(on, c, charts)
	}
	if format == "svg" {
		var svg svgCanvas
		draw(&svg)
		_, err := io.WriteString(w, svg.document(size, s.Title))
		return err
	}
	var file vg.CanvasWriterTo
	if format == "pdf" {
		file = vgpdf.New(vg.Length(size.x), vg.Length(size.y))
	} else {
		const twoPixelsAPoint = 144
		file = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(vg.Length(size.x), vg.Length(size.y)), vgimg.UseDPI(twoPixelsAPoint))}
	}
	draw(&gonumCanvas{file, size.y, format == "pdf"})
	_, err := file.WriteTo(w)
	return err
}
