package libsvm

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/descent/descent/internal/number"
)

// margin is the room before and after the text that lets parsers load whole words.
const margin = number.Margin

// lines holds the lines that begin in a split. Every line in data[start:end] ends in a line feed.
type lines struct {
	data       []byte
	start, end int
	// offset is where data[0] would be in the file.
	offset int64
}

func (l *lines) load(s *source, split int) error {
	from := int64(split) * s.splitSize
	size := int(min(s.splitSize, s.input.Size-from))
	l.data, l.offset = append(l.data[:0], make([]byte, margin)...), from-margin
	// A line begins in the split if the byte before it, which is read too, ends another.
	if l.data[margin-1] = '\n'; from > 0 {
		l.data = l.data[:margin-1]
	}
	const usualOverhang = 16 << 10
	if err := l.extend(s, margin+size+usualOverhang); err != nil {
		return err
	}
	last := margin + size - 1
	first := bytes.IndexByte(l.data[margin-1:last], '\n')
	if first < 0 {
		l.start, l.end = 0, 0
		return nil
	}
	l.start = margin + first
	return l.finishLine(s, last)
}

// finishLine reads on to the end of the line that holds data[i].
func (l *lines) finishLine(s *source, i int) error {
	start := bytes.LastIndexByte(l.data[:i], '\n') + 1
	for {
		if n := bytes.IndexByte(l.data[i:], '\n'); n >= 0 {
			l.end, l.data = i+n+1, append(l.data, make([]byte, margin)...)
			return nil
		}
		switch i = len(l.data); {
		case i-start > maxLineSize:
			return fmt.Errorf("%s: the line is over the limit of %d MB: check that this is a LIBSVM file",
				s.placeAt(l.offset+int64(start)), maxLineSize>>20)
		case l.offset+int64(i) == s.input.Size:
			l.data = append(l.data, '\n')
		default:
			if err := l.extend(s, min(2*i, start+maxLineSize+1)); err != nil {
				return err
			}
		}
	}
}

// extend reads until data has the given length or the file ends. It turns carriage returns into line feeds,
// which leaves one kind of line ending, and blank lines that are skipped like any other.
func (l *lines) extend(s *source, length int) error {
	had := len(l.data)
	length = int(min(int64(length), s.input.Size-l.offset))
	l.data = slices.Grow(l.data, length-had+1+margin)[:length]
	fresh := l.data[had:]
	if n, err := s.input.Data.ReadAt(fresh, l.offset+int64(had)); n < len(fresh) {
		return fmt.Errorf("%s: %w", s.input.Name, err)
	}
	for i := bytes.IndexByte(fresh, '\r'); i >= 0; i = bytes.IndexByte(fresh, '\r') {
		fresh[i], fresh = '\n', fresh[i+1:]
	}
	return nil
}

func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func endsLine(c byte) bool { return c == '\n' || c == '#' }

func skipBlanks(text []byte, i int) int {
	for isBlank(text[i]) {
		i++
	}
	return i
}

func endOfWord(text []byte, i int) int {
	for !isBlank(text[i]) && !endsLine(text[i]) {
		i++
	}
	return i
}

func endOfLine(text []byte, i int) int { return i + bytes.IndexByte(text[i:], '\n') }
