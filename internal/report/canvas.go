// Package report draws recordings: as a sheet of charts in PNG, SVG or PDF, as one HTML page, and as a curve of text.
//
// It lays charts out itself, on gonum's canvases. Importing gonum's package plot would parse twelve fonts at the start
// of every command.
package report

import (
	"image/color"
	"strings"
	"sync"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansbold"
	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	"github.com/descent/descent/internal/cli/terminal"
)

// An xy is a point of data, or of a canvas, where y runs downwards.
type xy struct{ x, y float64 }

func (p xy) plus(x, y float64) xy { return xy{p.x + x, p.y + y} }

// A canvas is one of the kinds of output.
type canvas interface {
	stroke(pen pen, lines ...[]xy)
	// fill paints what the rings wind around.
	fill(ink color.NRGBA, rings ...[]xy)
	dots(ink color.NRGBA, radius float64, centres ...xy)
	write(at xy, style lettering, text string)
	// animate draws one of the frames at a time. A frame of one point is a dot. With no slider, it draws the last
	// frame if that is a line.
	animate(pen pen, frames [][]xy)
}

func standStill(on canvas, pen pen, frames [][]xy) {
	if last := len(frames) - 1; last >= 0 && len(frames[last]) > 1 {
		on.stroke(pen, frames[last])
	}
}

type pen struct {
	ink    color.NRGBA
	width  float64
	dashes []float64
}

var (
	// A page swaps these two in dark mode. All other inks suit both.
	black = color.NRGBA{0x1f, 0x23, 0x28, 0xff}
	white = color.NRGBA{0xff, 0xff, 0xff, 0xff}
	slate = color.NRGBA{0x5b, 0x84, 0xb1, 0xff}
	// palette is Okabe and Ito's for colour-blind readers, less its yellow, which is lost on white.
	palette = []color.NRGBA{
		{0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x72, 0xb2, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xe6, 0x9f, 0x00, 0xff},
		{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, black,
	}
	dashes = [][]float64{nil, {6, 4}, {1, 4}, {8, 4, 1, 4}}

	gridPen  = pen{ink: faded(black, 0.09), width: 1}
	framePen = pen{ink: faded(black, 0.35), width: 1}
	guidePen = pen{faded(black, 0.55), 1, []float64{4, 4}}
)

// seriesPen turns to dashes from the last colour on, since black would hide a line that it shares its way with.
func seriesPen(i int) pen {
	return pen{palette[i%len(palette)], 1.8, dashes[(i+1)/len(palette)%len(dashes)]}
}

func faded(ink color.NRGBA, opacity float64) color.NRGBA {
	ink.A = uint8(255 * opacity)
	return ink
}

// A lettering is how text is set, on a baseline through its point.
type lettering struct {
	size float64
	// anchor is the share of the text that lies before the point.
	anchor               float64
	bold, faint, upwards bool
}

var typefaces = sync.OnceValue(func() map[bool]*sfnt.Font {
	regular, _ := sfnt.Parse(liberationsansregular.TTF) // both are linked in, and valid
	bold, _ := sfnt.Parse(liberationsansbold.TTF)
	return map[bool]*sfnt.Font{false: regular, true: bold}
})

// em is the size at which glyphs are loaded.
const em = 1024 * fixed.Int26_6(64)

func (l lettering) ink() color.NRGBA {
	if l.faint {
		return faded(black, 0.75)
	}
	return black
}

// glyph falls back on the font's empty box. Another font that has the character is likely to make it square.
func (l lettering) glyph(r rune) (index sfnt.GlyphIndex, advance float64) {
	face := typefaces()[l.bold]
	index, _ = face.GlyphIndex(nil, r)
	width, err := face.GlyphAdvance(nil, index, em, font.HintingNone)
	if err != nil || index == 0 {
		return 0, l.size
	}
	return index, l.size * float64(width) / float64(em)
}

func (l lettering) width(text string) (width float64) {
	for _, r := range text {
		_, advance := l.glyph(r)
		width += advance
	}
	return width
}

// printable makes a user's text one line that XML can hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, terminal.Line(text))
}

// fit also cuts the text short if it is too wide.
func (l lettering) fit(text string, room float64) string {
	if text = printable(text); l.width(text) <= room {
		return text
	}
	used := l.width("…")
	for i, r := range text {
		if used += l.width(string(r)); used > room {
			return text[:i] + "…"
		}
	}
	return text
}

func (l lettering) wrap(text string, room float64) (lines []string) {
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && l.width(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, l.fit(word, room))
		}
	}
	return lines
}
