// Package terminal lays out text for people: aligned tables, short numbers and a status line.
// Nothing that passes through it can control the terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Width is the number of columns that f has, or 0 if it is not a terminal.
func Width(f *os.File) int {
	if !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Safe returns a writer that spells out control characters, other than the line feed, as in \u001b.
// A JSON string means the same after that.
func Safe(w io.Writer) io.Writer { return &safeWriter{to: w} }

type safeWriter struct {
	to      io.Writer
	pending []byte // the start of a character whose end is in the next write
	escaped []byte
}

func (w *safeWriter) Write(p []byte) (int, error) {
	text := append(w.pending, p...)
	end := len(text)
	for i := max(0, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRune(text[i:]) {
			end = i
		}
	}
	w.escaped = appendEscaped(w.escaped[:0], text[:end], true)
	w.pending = append(text[:0], text[end:]...)
	if _, err := w.to.Write(w.escaped); err != nil {
		return 0, err
	}
	return len(p), nil
}

// Line escapes as [Safe] does, and line feeds too.
func Line(text string) string { return string(appendEscaped(nil, []byte(text), false)) }

func appendEscaped(out, text []byte, keepLines bool) []byte {
	for len(text) > 0 {
		plain := 0
		for plain < len(text) && (' ' <= text[plain] && text[plain] <= '~' || text[plain] == '\n' && keepLines) {
			plain++
		}
		if out, text = append(out, text[:plain]...), text[plain:]; len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
		text = text[size:]
	}
	return out
}
