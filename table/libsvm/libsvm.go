// Package libsvm reads the sparse text format of LIBSVM, LIBLINEAR and SVMlight. Import it for its effect on
// [table.Open]:
//
//	import _ "github.com/descent/descent/table/libsvm"
//
// Each line is a label followed by index:value pairs, as in
//
//	+1 qid:7 3:0.5 12:1 # a comment
//
// The table has two columns: "label", which is the target, and "features", which is sparse. Feature numbers are
// kept as they are written, from 0 to [table.MaxSparseIndex], so that they mean the same in every file.
// Pairs may come in any order, a qid is ignored, and a line with no label has a missing one.
package libsvm

import (
	"bytes"
	"fmt"
	"regexp"
	"sync"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/delimited"
	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/table"
)

// maxLineSize is the longest line that is read, in bytes.
const maxLineSize = 256 << 20

// splitSize is the number of bytes in which the lines of a split begin.
const splitSize = 1 << 20

func init() {
	table.Register(table.Format{Name: "libsvm", Text: true, Match: match, Open: open})
}

// match looks for a line that can only be LIBSVM, before any that cannot be.
func match(head []byte) bool {
	if len(head) == table.HeadSize { // The last word may be cut short.
		head = head[:bytes.LastIndexAny(head, " \t\r\n")+1]
	}
	for line := range bytes.FieldsFuncSeq(head, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if possible, certain := judgeLine(line); certain || !possible {
			return possible
		}
	}
	return false
}

var patterns = sync.OnceValues(func() (pair, clock *regexp.Regexp) {
	return regexp.MustCompile(`^(\d+|qid):[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|(?i:nan|inf))$`),
		regexp.MustCompile(`^\d+:[0-5]\d(\.\d+)?$`)
})

// judgeLine is not certain of a line whose pairs could all be times, such as 12:30.
func judgeLine(line []byte) (possible, certain bool) {
	line, _, _ = bytes.Cut(line, []byte("#"))
	words := bytes.Fields(line)
	if len(words) == 0 {
		return true, false
	}
	if _, ok := number.Parse(words[0]); !ok {
		return false, false
	}
	for _, word := range words[1:] {
		pair, clock := patterns()
		if !pair.Match(word) {
			return false, false
		}
		certain = certain || !clock.Match(word)
	}
	return true, certain
}

type source struct {
	input     table.Input
	columns   []table.Column
	splitSize int64
}

func open(input table.Input, o table.Options) (table.Source, error) {
	return &source{input: input, splitSize: splitSize, columns: []table.Column{
		{Name: "label", Target: true, Style: table.Style{NA: cell.JoinNA(o.NA)}},
		{Name: "features", Kind: table.Sparse},
	}}, nil
}

func (s *source) Columns() []table.Column { return s.columns }
func (s *source) Splits() int             { return int((s.input.Size + s.splitSize - 1) / s.splitSize) }
func (s *source) Notes() []string         { return nil }

func (s *source) Place(split, row int) string {
	var text lines
	if row < 0 || text.load(s, split) != nil {
		return s.input.Name
	}
	for i := text.start; i < text.end; i = endOfLine(text.data, i) + 1 {
		if i = skipBlanks(text.data, i); !endsLine(text.data[i]) {
			if row--; row < 0 {
				return s.placeAt(text.offset + int64(i))
			}
		}
	}
	return s.input.Name
}

// placeAt names the line that holds a byte.
func (s *source) placeAt(offset int64) string {
	if line, known := delimited.LineAt(s.input.Data, offset); known {
		return fmt.Sprintf("%s line %d", s.input.Name, line)
	}
	return s.input.Name
}
