package delimited

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/descent/descent/internal/cell"
)

const (
	sampleBytes   = 64 << 10
	sampleRecords = 1000
	// probeBytes is how much text each delimiter is tried on.
	probeBytes = 16 << 10
)

// A record is a row that is not blank, with its cells unquoted and trimmed.
type record struct {
	offset, end int64
	cells       [][]byte
	// quoted says that its first cell was in quotes, and afterGap that a blank row comes before it.
	quoted, afterGap bool
}

func (r record) cell(i int) []byte {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return nil
}

func (r record) filled() (n int) {
	for _, c := range r.cells {
		n += min(len(c), 1)
	}
	return n
}

// lead returns the first cell that is not empty.
func (r record) lead() []byte {
	return r.cells[slices.IndexFunc(r.cells, func(c []byte) bool { return len(c) > 0 })]
}

func (r record) comment() bool { return bytes.HasPrefix(r.cells[0], []byte("#")) }

// records reads up to limit records from about size bytes at offset, and more bytes if it takes them to get atLeast.
// With an error, it returns the records before it.
func (s *Source) records(offset, size int64, atLeast, limit int) (records []record, err error) {
	gap := false
	for start := offset; offset < s.end && len(records) < limit && (offset-start < size/2 || len(records) < atLeast); {
		c := &chunk{source: s}
		if _, err := c.load(offset, s.end, max(size, min(offset-start, 1<<20))); err != nil {
			return records, err
		}
		for first, end := range c.records {
			if len(records) == limit {
				break
			}
			if c.blank(first, end) {
				gap = gap || c.text[c.separators[first]] != '\r' || c.text[c.separators[first]+1] != '\n'
				continue
			}
			if end-first > MaxColumns {
				return nil, s.errorAt(c.fileOffset(first), fmt.Sprintf("the row has more than %d cells, the limit: save wide data as LIBSVM", MaxColumns))
			}
			r := record{offset: c.fileOffset(first), end: min(c.fileOffset(end), s.end), cells: make([][]byte, end-first), afterGap: gap}
			for i := range r.cells {
				r.cells[i] = cell.Trim(c.cell(first + i))
			}
			r.quoted, gap = bytes.HasPrefix(c.raw(first), []byte(`"`)), false
			records = append(records, r)
		}
		offset = c.next()
	}
	return records, nil
}

// sample settles the delimiter and returns the first records.
func (s *Source) sample(delimiter rune) ([]record, error) {
	var buffer []byte
	head, err := s.readAt(&buffer, 0, min(s.end, 256))
	if err != nil {
		return nil, err
	}
	if bytes.Count(head, []byte{0}) > len(head)/8 {
		return nil, fmt.Errorf("%s is not text, or is UTF-16 with no byte order mark: for that, use --encoding utf-16le", s.in.Name)
	}
	declared, start := sepLine(head)
	switch {
	case delimiter < 0 || delimiter >= utf8.RuneSelf || delimiter == '"' || isLineEnd(byte(delimiter)):
		return nil, fmt.Errorf("--delimiter takes one ASCII character other than a quote or a line end, but not %q", delimiter)
	case delimiter != 0:
		s.delimiter = byte(delimiter)
	case declared != 0:
		s.delimiter = declared
	default:
		s.delimiter = s.guessDelimiter()
	}
	records, err := s.records(start, sampleBytes, 8, sampleRecords)
	if err == nil && len(records) == 0 {
		err = fmt.Errorf("%s is empty: it needs a row of column names and rows of data", s.in.Name)
	}
	return records, err
}

// sepLine reads the first line by which Excel is told the delimiter, and returns its length.
func sepLine(head []byte) (delimiter byte, length int64) {
	end := max(firstLineEnd(head), 0)
	line := bytes.Trim(head[:end], `"`)
	if len(line) < 5 || !bytes.EqualFold(line[:4], []byte("sep=")) || line[4] >= utf8.RuneSelf || line[4] == 0 ||
		len(bytes.Trim(line[5:], " "+string(line[4:5]))) > 0 {
		return 0, 0
	}
	return line[4], int64(end)
}

// guessDelimiter picks the delimiter that cuts the most rows into equally many cells.
// On a tie the comma loses, since it is the likeliest to stand within cells.
func (s *Source) guessDelimiter() byte {
	best, bestRows := byte(','), 0
	for _, s.delimiter = range []byte("\t;|, ") {
		if s.delimiter == ' ' && bestRows > 0 {
			break
		}
		records, _ := s.records(0, probeBytes, 3, 200) // a wrong delimiter may well upset the quotes
		if rest := slices.DeleteFunc(slices.Clone(records), record.comment); len(rest) > 0 {
			records = rest
		}
		_, rows := commonWidth(records)
		if s.delimiter == ' ' && (rows < len(records) || rows < 2 || !hasNumber(records[rows-1])) {
			break
		}
		if rows > bestRows && (2*rows > len(records) || s.delimiter == ',' || len(records[0].cells) > 1) {
			best, bestRows = s.delimiter, rows
		}
	}
	return best
}

func hasNumber(r record) bool {
	var plain cell.Style
	return slices.ContainsFunc(r.cells, func(c []byte) bool { return plain.Classify(c).Class == cell.Number })
}

// commonWidth returns the commonest number of cells, if any record has more than one, and how many have it.
func commonWidth(records []record) (width, rows int) {
	width = 1
	counts := map[int]int{}
	for _, r := range records {
		if n := len(r.cells); n > 1 {
			if counts[n]++; counts[n] >= rows {
				width, rows = n, counts[n]
			}
		}
	}
	return width, rows
}
