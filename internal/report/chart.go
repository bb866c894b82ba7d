package report

import (
	"math"

	"github.com/descent/descent/internal/record"
)

// A chart's size is in CSS pixels. Its text can be read when a phone shrinks it by a sixth.
const (
	chartWidth, chartHeight = 420.0, 330.0
	plotLeft, plotTop       = 68.0, 30.0
	plotWidth               = 336.0
	plotHeight              = plotWidth / record.Aspect
)

// A chart is a pair of axes, and what is drawn between them.
type chart struct {
	title, caption string
	x, y           axis
	noGrid         bool
	// legend is for a chart whose lines are not the runs.
	legend []key
	paint  func(v view)
}

// A key is an entry of a legend.
type key struct {
	name string
	pen  pen
}

// A view draws data between a chart's axes, and nothing outside them.
type view struct {
	canvas
	*chart
	// corner is the top left of the plot.
	corner xy
}

func (c *chart) draw(on canvas, at xy) {
	v, title := view{on, c, at.plus(plotLeft, plotTop)}, lettering{size: 14, bold: true}
	on.write(at.plus(8, 18), title, title.fit(c.title, chartWidth-16))
	v.drawX()
	v.drawY()
	on.stroke(framePen, []xy{v.pixel(xy{0, 0}), v.pixel(xy{1, 0}), v.pixel(xy{1, 1}), v.pixel(xy{0, 1}), v.pixel(xy{0, 0})})
	c.paint(v)
}

func (v view) drawX() {
	style, name, free := lettering{size: 12, anchor: 0.5, faint: true}, lettering{size: 13, anchor: 0.5}, math.Inf(-1)
	for _, t := range v.x.ticks(7) {
		at, half := v.pixel(xy{v.x.share(t.value), 0}), style.width(t.label)/2
		if v.stroke(framePen, []xy{at, at.plus(0, 4)}); !v.noGrid {
			v.stroke(gridPen, []xy{at, at.plus(0, -plotHeight)})
		}
		if at.x-half >= free && at.x+half <= v.corner.x-plotLeft+chartWidth {
			v.write(at.plus(0, 18), style, t.label)
			free = at.x + half + 6
		}
	}
	v.write(v.pixel(xy{0.5, 0}).plus(0, 38), name, name.fit(v.x.name, plotWidth))
}

func (v view) drawY() {
	const room = plotLeft - 27
	style, name := lettering{size: 12, anchor: 1, faint: true}, lettering{size: 13, anchor: 0.5, upwards: true}
	ticks := v.y.ticks(9)
	for _, t := range ticks {
		style.size *= min(room/style.width(t.label), 1)
	}
	for _, t := range ticks {
		at := v.pixel(xy{0, v.y.share(t.value)})
		if v.stroke(framePen, []xy{at, at.plus(-4, 0)}); !v.noGrid {
			v.stroke(gridPen, []xy{at, at.plus(plotWidth, 0)})
		}
		v.write(at.plus(-7, style.size/3), style, t.label)
	}
	v.write(v.pixel(xy{0, 0.5}).plus(16-plotLeft, 0), name, name.fit(v.y.name, plotHeight))
}

// pixel is the place of a point of the unit square.
func (v view) pixel(p xy) xy { return v.corner.plus(p.x*plotWidth, (1-p.y)*plotHeight) }

func (v view) unit(p xy) xy { return xy{v.x.share(p.x), v.y.share(p.y)} }

// visible returns the places of those points that are in view.
func (v view) visible(points ...xy) (places []xy) {
	for _, p := range points {
		if p = v.unit(p); p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1 {
			places = append(places, v.pixel(p))
		}
	}
	return places
}

// pieces cuts a line where it leaves the view, or is not finite.
func (v view) pieces(points []xy) (pieces [][]xy) {
	joined := false
	for i := 1; i < len(points); i++ {
		a, b := v.unit(points[i-1]), v.unit(points[i])
		from, to := clip(a, b)
		if !(from <= to) {
			joined = false
			continue
		}
		if !joined {
			pieces = append(pieces, []xy{v.pixel(between(a, b, from))})
		}
		last := &pieces[len(pieces)-1]
		*last, joined = append(*last, v.pixel(between(a, b, to))), to == 1
	}
	return pieces
}

// clip returns the shares of the way from a to b at which it enters and leaves the unit square (Liang and Barsky).
// They are out of order, or NaN, if it misses. From too far away, the place of entry would be all rounding.
func clip(a, b xy) (from, to float64) {
	if !(math.Hypot(a.x, a.y) < 1e9 && record.Finite(b.x+b.y)) {
		return 1, 0
	}
	from, to = 0, 1
	for _, side := range [][2]float64{{a.x, b.x - a.x}, {a.y, b.y - a.y}} {
		if start, move := side[0], side[1]; move != 0 {
			from, to = max(from, min(-start/move, (1-start)/move)), min(to, max(-start/move, (1-start)/move))
		} else if start < 0 || start > 1 {
			return 1, 0
		}
	}
	return from, to
}

func (v view) line(pen pen, points ...xy) { v.stroke(pen, v.pieces(points)...) }

// marker is a dot with a rim, which sets it off from what lies under it.
func (v view) marker(pen pen, radius float64, p xy) {
	v.dots(white, radius+1, v.visible(p)...)
	v.dots(pen.ink, radius, v.visible(p)...)
}

// drawLegend lays keys out in rows, and returns their height. A nil canvas only measures.
func drawLegend(on canvas, at xy, width float64, keys []key) (height float64) {
	const rowHeight, sample, gap, margin = 20, 22, 16, 8
	style, x := lettering{size: 13}, math.Inf(1)
	for _, k := range keys {
		name := style.fit(k.name, chartWidth/2)
		length := sample + 6 + style.width(name)
		if x+length > width-margin {
			x, height = margin, height+rowHeight
		}
		if k.pen.width = 3; on != nil {
			on.stroke(k.pen, []xy{at.plus(x, height-10), at.plus(x+sample, height-10)})
			on.write(at.plus(x+sample+6, height-6), style, name)
		}
		x += length + gap
	}
	return height
}
