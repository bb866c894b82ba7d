package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/descent/descent/internal/reuse"
)

// A boundary is where a split starts, found when it is first needed.
type boundary struct {
	once sync.Once
	at   int64
	err  error
}

// splitSize keeps the look back for quotes small beside a split, and the splits many enough to share out.
func splitSize(size int64) int64 { return min(max(size/64, 1<<20), 4<<20) }

// Splits implements table.Source.
func (s *Source) Splits() int { return len(s.boundaries) }

// splitStart returns the offset of the first record of a split. It uses buffer as scratch.
func (s *Source) splitStart(split int, buffer *[]byte) (int64, error) {
	switch split {
	case 0:
		return s.start, nil
	case len(s.boundaries):
		return s.end, nil
	}
	b := &s.boundaries[split]
	b.once.Do(func() { b.at, b.err = s.recordAfter(s.start+int64(split)*s.SplitSize, buffer) })
	return b.at, b.err
}

// recordAfter returns the offset that follows the first line end outside quotes from offset on.
func (s *Source) recordAfter(offset int64, buffer *[]byte) (int64, error) {
	offset, err := s.lineEndFrom(offset, buffer)
	if err != nil || offset == s.end {
		return s.end, err
	}
	quoted, err := s.quotedAt(offset, buffer)
	if err != nil || !quoted {
		return offset + 1, err
	}
	// Read on as if the open cell began here.
	for size := int64(4 << 10); size <= 4*MaxLine; size *= 4 {
		final := offset+size >= s.end
		text, err := s.readAt(buffer, offset, min(size, s.end-offset))
		if err != nil {
			return 0, err
		}
		for from := 0; from < len(text); {
			start, end := nextOddRun(text, from)
			if n := firstLineEnd(text[from:start]); !quoted && n >= 0 {
				return offset + int64(from+n) + 1, nil
			}
			quoted, from = !quoted && opensCell(text[:start], s.delimiter), end
		}
		if quoted = true; final {
			return s.end, nil
		}
	}
	return 0, s.errorAt(offset, overlong)
}

func (s *Source) lineEndFrom(offset int64, buffer *[]byte) (int64, error) {
	for at := offset; at < s.end; {
		text, err := s.readAt(buffer, at, min(4<<10+at-offset, 1<<20, s.end-at))
		if err != nil {
			return 0, err
		}
		if n := firstLineEnd(text); n >= 0 {
			return at + int64(n), nil
		}
		if at += int64(len(text)); at-offset > MaxLine {
			return 0, s.errorAt(offset, longLine)
		}
	}
	return s.end, nil
}

// quotedAt looks back from a line end until it can tell whether that is within quotes.
func (s *Source) quotedAt(lineEnd int64, buffer *[]byte) (bool, error) {
	const near = 4 << 10
	for size := int64(near); size <= 4*MaxLine; size = max(2*size, MaxQuoted+near) {
		from := max(s.start, lineEnd+1-size)
		text, err := s.readAt(buffer, from, lineEnd+1-from)
		if err != nil {
			return false, err
		}
		if quoted, known := quotedAtEnd(text, s.delimiter, from == s.start, MaxQuoted); known {
			return quoted, nil
		}
	}
	return false, s.errorAt(lineEnd, "every quoted cell nearby ends with a separator, so rows cannot be told apart: trim those cells")
}

func (s *Source) readAt(buffer *[]byte, offset, size int64) ([]byte, error) {
	text := reuse.Slice(buffer, int(size))
	return text, s.fill(text, offset)
}

func (s *Source) fill(text []byte, offset int64) error {
	n, err := s.in.Data.ReadAt(text, offset)
	switch {
	case n == len(text):
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s became shorter while it was read: try again once it is complete", s.in.Name)
	}
	return fmt.Errorf("reading %s: %w", s.in.Name, err)
}

// Place implements table.Source.
func (s *Source) Place(split, row int) string {
	place := s.in.Name
	if row >= 0 && split >= 0 && split < s.Splits() {
		// An error here only leaves the place less exact.
		_ = (&chunk{source: s}).each(split, func(c *chunk) error {
			if row < len(c.rows) {
				place = s.placeAt(c.rowOffset(row))
				return io.EOF
			}
			row -= len(c.rows)
			return nil
		})
	}
	return place
}

// placeAt names the line that holds an offset.
func (s *Source) placeAt(offset int64) string {
	line, known := LineAt(s.in.Data, offset)
	if !known {
		return s.in.Name
	}
	if s.NameLine != nil {
		return s.NameLine(line)
	}
	return fmt.Sprintf("%s line %d", s.in.Name, line)
}

// LineAt returns the number of the line that holds an offset, unless the text before it cannot be read.
func LineAt(data io.ReaderAt, offset int64) (line int, known bool) {
	buffer, last := make([]byte, min(256<<10, offset)), byte(0)
	for at := int64(0); at < offset; at += int64(len(buffer)) {
		text := buffer[:min(int64(len(buffer)), offset-at)]
		if n, _ := data.ReadAt(text, at); n < len(text) {
			return 0, false
		}
		line += CountLines(text)
		if last == '\r' && text[0] == '\n' {
			line--
		}
		last = text[len(text)-1]
	}
	return line + 1, true
}

// CountLines counts the line ends in text: LF, CR and CRLF.
func CountLines(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

func (s *Source) errorAt(offset int64, why string) error {
	return fmt.Errorf("%s: %s", s.placeAt(offset), why)
}
