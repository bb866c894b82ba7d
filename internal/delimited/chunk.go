package delimited

import (
	"fmt"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/internal/separator"
)

// margin is the room before and after a chunk's text, for loads that overshoot a cell.
const margin = separator.Width

var longLine = fmt.Sprintf("the row is longer than %d MiB, the limit: check that this is a CSV file", MaxLine>>20)

// A chunk is a run of whole records, cut into cells.
type chunk struct {
	source *Source
	finder separator.Finder
	// offset is the place in the file of text[margin].
	offset int64
	text   []byte
	// Cell i is text[separators[i]+1:separators[i+1]], with its quotes.
	separators []int32
	// rows has the first cell of each record that is not blank.
	rows   []int32
	quotes bool
	// scratch holds cells whose doubled quotes were undone.
	scratch []byte
}

// each loads the chunks of a split in turn.
func (c *chunk) each(split int, visit func(*chunk) error) error {
	offset, err := c.source.splitStart(split, &c.text)
	if err != nil {
		return err
	}
	end, err := c.source.splitStart(split+1, &c.text)
	for err == nil && offset < end {
		var lineEnds int
		if lineEnds, err = c.load(offset, end, c.source.ChunkSize); err != nil {
			break
		}
		if err = c.findRows(lineEnds); err == nil {
			offset, err = c.next(), visit(c)
		}
	}
	return err
}

// next returns the offset that follows the chunk.
func (c *chunk) next() int64 { return c.fileOffset(len(c.separators) - 1) }

func (c *chunk) fileOffset(cell int) int64 { return c.offset + int64(c.separators[cell]) + 1 - margin }

func (c *chunk) rowOffset(row int) int64 { return c.fileOffset(int(c.rows[row])) }

func (c *chunk) raw(i int) []byte { return c.text[c.separators[i]+1 : c.separators[i+1]] }

func (c *chunk) cell(i int) []byte {
	if !c.quotes {
		return c.raw(i)
	}
	return unquote(c.raw(i), &c.scratch)
}

// endsLine reports whether the cell before cell i is the last of its record.
func (c *chunk) endsLine(i int) bool { return isLineEnd(c.text[c.separators[i]]) }

// load reads about size bytes of whole records, and at least one. It counts the line ends, or returns -1.
func (c *chunk) load(offset, end, size int64) (lineEnds int, err error) {
	for ; ; size *= 2 {
		size = min(size, end-offset, MaxLine)
		if lineEnds, err = c.loadExactly(offset, int(size), offset+size == end); err != nil || len(c.separators) > 1 {
			return lineEnds, err
		}
		if size == MaxLine {
			return 0, c.source.errorAt(offset, longLine)
		}
	}
}

// loadExactly reads size bytes and keeps the whole records. The rest is read again with the next chunk.
func (c *chunk) loadExactly(offset int64, size int, final bool) (lineEnds int, err error) {
	s := c.source
	c.offset, c.separators = offset, append(c.separators[:0], margin-1)
	reuse.Slice(&c.text, size+3*margin)
	body := c.text[margin:]
	if err := s.fill(body[:size], offset); err != nil {
		return 0, err
	}
	if s.lineEnd != 0 && offset > 0 { // what ends the line before tells an empty line from the second half of CRLF
		if err := s.fill(c.text[margin-1:margin], offset-1); err != nil {
			return 0, err
		}
	}
	if final && !isLineEnd(body[size-1]) {
		body[size] = '\n'
		size++
	}
	size = lastLineEnd(body[:size]) + 1
	clear(body[size : size+margin])

	var found separator.Result
	c.separators, found = c.finder.Find(c.separators, margin, body[:(size+margin-1)/margin*margin], s.delimiter)
	c.quotes = found.Quotes
	if !found.ASCII && !utf8.Valid(body[:size]) {
		return 0, s.errorAt(offset+int64(firstInvalid(body[:size])), notUTF8)
	}
	if found.Regular {
		return found.LineEnds, nil
	}
	var flaw *fault
	c.separators, flaw = findSeparators(c.separators, c.text[:margin+size], margin, s.delimiter, final)
	for n := len(c.separators); n > 1 && !c.endsLine(n-1); n-- {
		c.separators = c.separators[:n-1]
	}
	// Records before a flaw are good, and the flaw is met again with the next chunk.
	if flaw != nil && len(c.separators) == 1 {
		return 0, s.errorAt(offset+int64(flaw.at-margin), flaw.why)
	}
	return -1, nil
}

const notUTF8 = "the text is not UTF-8: name its encoding with --encoding, such as windows-1252 or utf-16le"

func firstInvalid(text []byte) (at int) {
	for at < len(text) {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return at
}

// findRows lists the records that hold data, and checks their widths.
func (c *chunk) findRows(lineEnds int) error {
	if lineEnds >= 0 && c.source.lineEnd == 0 && c.findEvenRows(lineEnds) {
		return nil
	}
	c.rows = c.rows[:0]
	width := len(c.source.columns)
	for first, end := range c.records {
		if c.skips(first, end) {
			continue
		}
		if end-first < width || !c.blank(first+width, end) {
			return c.source.errorAt(c.fileOffset(first), c.source.ragged(end-first))
		}
		c.rows = append(c.rows, int32(first))
	}
	return nil
}

// findEvenRows is the usual case of findRows, in which all records but empty lines are equally wide.
// It looks only where a record should end, and knows by the count that no line end was passed over.
func (c *chunk) findEvenRows(lineEnds int) bool {
	text, separators, rows := c.text, c.separators, c.rows[:0]
	width, stride := len(c.source.columns), 0
	for first := 0; first < len(separators)-1; lineEnds-- {
		lead := text[separators[first]+1]
		if isLineEnd(lead) {
			first++
			continue
		}
		if stride == 0 {
			stride = max(c.recordEnd(first)-first, width)
		}
		end := first + stride
		if end >= len(separators) || !isLineEnd(text[separators[end]]) || stride > width && !c.blank(first+width, end) {
			return false
		}
		if lead > '"' && lead < utf8.RuneSelf && lead != c.source.delimiter || !c.skips(first, end) {
			rows = append(rows, int32(first))
		}
		first = end
	}
	c.rows = rows
	return lineEnds == 0
}

// records yields the first cell of each record, and the cell that follows it.
func (c *chunk) records(yield func(first, end int) bool) {
	for first := 0; first < len(c.separators)-1; {
		end := c.recordEnd(first)
		if !yield(first, end) {
			return
		}
		first = end
	}
}

// recordEnd returns the cell that follows the record that starts with first.
func (c *chunk) recordEnd(first int) int {
	for first++; !c.endsLine(first); {
		first++
	}
	return first
}

// skips reports whether a record is no row of the table.
func (c *chunk) skips(first, end int) bool {
	if s := c.source; s.keepEmpty && end-first >= len(s.columns) {
		return end-first == 1 && len(c.raw(first)) == 0 && c.text[c.separators[first]] != s.lineEnd
	}
	return c.blank(first, end)
}

// blank reports whether the cells from first up to end hold only spaces.
func (c *chunk) blank(first, end int) bool {
	for i := first; i < end; i++ {
		raw := c.raw(i)
		if len(raw) > 2 && raw[1] > '"' && raw[1] < utf8.RuneSelf || len(cell.Trim(c.cell(i))) > 0 {
			return false
		}
	}
	return true
}

func (s *Source) ragged(cells int) string {
	wayOut := "put quotes around cells that hold the delimiter, or set it with --delimiter"
	if cells < len(s.columns) {
		wayOut = "complete or remove the row, and check that the file is not cut off"
	}
	return fmt.Sprintf("the row has %s, but the table has %s: %s", english.Plural(cells, "cell", ""), english.Plural(len(s.columns), "column", ""), wayOut)
}
