package report

import (
	"fmt"
	"html"
	"image/color"
	"math"
	"strconv"
	"strings"
)

// An svgCanvas writes compact SVG whose black and white a style sheet can change, and whose text is text.
type svgCanvas struct {
	body strings.Builder
	// slider has animations written, for the page's script to play.
	slider bool
}

func (c *svgCanvas) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(&c.body, format, args...) // a Builder cannot fail
}

// document wraps what has been drawn. Arial and Helvetica have the widths that the layout was measured with.
func (c *svgCanvas) document(size xy, title string) string {
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]v %[2]v" width="%[1]v" height="%[2]v" role="img" aria-label="%s" `+
		`color="%s" font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linecap="round" stroke-linejoin="round">`+"\n%s</svg>\n",
		size.x, size.y, html.EscapeString(printable(title)), hex(black), c.body.String())
}

func hex(ink color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", ink.R, ink.G, ink.B) }

// paint is the attributes that give a stroke or a fill its ink.
func paint(what string, ink color.NRGBA) string {
	name := hex(ink)
	if name == hex(black) {
		name = "currentColor"
	}
	if ink.A == 0xff {
		return fmt.Sprintf(`%s="%s"`, what, name)
	}
	return fmt.Sprintf(`%s="%s" %s-opacity="%.2f"`, what, name, what, float64(ink.A)/0xff)
}

func (p pen) attributes() string {
	text := fmt.Sprintf(`fill="none" %s stroke-width="%v"`, paint("stroke", p.ink), p.width)
	if p.dashes != nil {
		text += ` stroke-dasharray="` + strings.Trim(fmt.Sprint(p.dashes), "[]") + `"`
	}
	return text
}

// pathData rounds to a tenth of a pixel. A lone point becomes a line of no length, whose round caps make a dot.
func pathData(lines ...[]xy) string {
	var data []byte
	for _, line := range lines {
		var last xy
		separator := byte('M')
		for i, p := range line {
			if p = (xy{math.Round(10*p.x) / 10, math.Round(10*p.y) / 10}); i == 0 || p != last {
				data = strconv.AppendFloat(append(data, separator), p.x, 'f', -1, 64)
				data = strconv.AppendFloat(append(data, ' '), p.y, 'f', -1, 64)
			}
			last, separator = p, ' '
		}
		if len(line) == 1 {
			data = append(data, "h0"...)
		}
	}
	return string(data)
}

func (c *svgCanvas) stroke(pen pen, lines ...[]xy) {
	c.printf("<path %s d=\"%s\"/>\n", pen.attributes(), pathData(lines...))
}

func (c *svgCanvas) fill(ink color.NRGBA, rings ...[]xy) {
	c.printf("<path %s d=\"%s\"/>\n", paint("fill", ink), pathData(rings...))
}

// dots that are faint are drawn one by one, so that a crowd of them is darker.
func (c *svgCanvas) dots(ink color.NRGBA, radius float64, centres ...xy) {
	c.printf("<g %s>", pen{ink: ink, width: 2 * radius}.attributes())
	for _, centre := range centres {
		c.printf(`<path d="%s"/>`, pathData([]xy{centre}))
	}
	c.printf("</g>\n")
}

func (c *svgCanvas) write(at xy, style lettering, text string) {
	c.printf(`<text transform="translate(%.1f %.1f)`, at.x, at.y)
	if style.upwards {
		c.printf(" rotate(-90)")
	}
	c.printf(`" font-size="%.3g" text-anchor="%s" %s`, style.size, []string{"start", "middle", "end"}[int(2*style.anchor)], paint("fill", style.ink()))
	if style.bold {
		c.printf(` font-weight="bold"`)
	}
	c.printf(">%s</text>\n", html.EscapeString(text))
}

func (c *svgCanvas) animate(pen pen, frames [][]xy) {
	if !c.slider || len(frames) == 0 {
		standStill(c, pen, frames)
		return
	}
	data := make([]string, len(frames))
	for i, frame := range frames {
		data[i] = pathData(frame)
	}
	c.printf("<path %s d=\"%s\" data-frames=\"%s\"/>\n", pen.attributes(), data[len(data)-1], strings.Join(data, ","))
}
