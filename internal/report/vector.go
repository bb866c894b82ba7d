package report

import (
	"image/color"
	"math"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/vg"
)

// A gonumCanvas draws PNG or PDF. Letters are drawn as shapes, since gonum's PDF text is limited to one code page.
type gonumCanvas struct {
	to     vg.Canvas
	height float64
	pdf    bool
}

// setInk makes up for gonum's PDF canvas, which takes a colour's premultiplied channels for plain ones.
func (c *gonumCanvas) setInk(ink color.NRGBA) {
	if c.pdf {
		c.to.SetColor(color.RGBA(ink))
	} else {
		c.to.SetColor(ink)
	}
}

func (c *gonumCanvas) point(p xy) vg.Point {
	return vg.Point{X: vg.Length(p.x), Y: vg.Length(c.height - p.y)}
}

func (c *gonumCanvas) path(lines [][]xy, closed bool) (path vg.Path) {
	for _, line := range lines {
		if len(line) < 2 {
			continue
		}
		path.Move(c.point(line[0]))
		for _, p := range line[1:] {
			path.Line(c.point(p))
		}
		if closed {
			path.Close()
		}
	}
	return path
}

func (c *gonumCanvas) stroke(pen pen, lines ...[]xy) {
	var pattern []vg.Length
	for _, dash := range pen.dashes {
		pattern = append(pattern, vg.Length(dash))
	}
	c.setInk(pen.ink)
	c.to.SetLineWidth(vg.Length(pen.width))
	c.to.SetLineDash(pattern, 0)
	c.to.Stroke(c.path(lines, false))
}

func (c *gonumCanvas) fill(ink color.NRGBA, rings ...[]xy) {
	c.setInk(ink)
	c.to.Fill(c.path(rings, true))
}

func (c *gonumCanvas) dots(ink color.NRGBA, radius float64, centres ...xy) {
	const corners = 16
	ring := make([]xy, corners)
	for _, centre := range centres {
		for i := range ring {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / corners)
			ring[i] = centre.plus(radius*cos, radius*sin)
		}
		c.fill(ink, ring)
	}
}

func (c *gonumCanvas) write(at xy, style lettering, text string) {
	var rings [][]xy
	along := -style.anchor * style.width(text)
	for _, r := range text {
		index, advance := style.glyph(r)
		segments, _ := typefaces()[style.bold].LoadGlyph(nil, index, em, nil) // a glyph that fails is left blank
		for _, ring := range outline(segments, style.size/float64(em)) {
			for i, p := range ring {
				if ring[i] = at.plus(along+p.x, p.y); style.upwards {
					ring[i] = at.plus(p.y, -along-p.x)
				}
			}
			rings = append(rings, ring)
		}
		along += advance
	}
	c.fill(style.ink(), rings...)
}

// outline flattens a TrueType glyph, whose curves are short and quadratic.
func outline(segments sfnt.Segments, scale float64) (rings [][]xy) {
	for _, s := range segments {
		arg := func(i int) xy { return xy{scale * float64(s.Args[i].X), scale * float64(s.Args[i].Y)} }
		if s.Op == sfnt.SegmentOpMoveTo {
			rings = append(rings, nil)
		}
		ring := &rings[len(rings)-1]
		if s.Op != sfnt.SegmentOpQuadTo {
			*ring = append(*ring, arg(0))
			continue
		}
		from := (*ring)[len(*ring)-1]
		for _, t := range []float64{1.0 / 3, 2.0 / 3, 1} {
			*ring = append(*ring, between(between(from, arg(0), t), between(arg(0), arg(1), t), t))
		}
	}
	return rings
}

func between(a, b xy, share float64) xy { return a.plus(share*(b.x-a.x), share*(b.y-a.y)) }

func (c *gonumCanvas) animate(pen pen, frames [][]xy) { standStill(c, pen, frames) }
