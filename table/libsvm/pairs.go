package libsvm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// pairs collects the features of a block. Scanning notes only where each value stands,
// so that all of them can then be converted at once, several at a time.
type pairs struct {
	start, index []int32
	value        []float64
	// Value i is between these two bytes of the text.
	colon, end []int32
	// unsorted lists the rows whose indexes do not increase.
	unsorted []int
	parser   number.Parser
}

// A syntaxError is a fault at a byte of the text.
type syntaxError struct {
	at      int
	message string
}

func badWord(text []byte, at int, why string) *syntaxError {
	return &syntaxError{at, fmt.Sprintf("%.40q %s", text[at:endOfWord(text, at)], why)}
}

func (p *pairs) reset() {
	p.start, p.unsorted = append(p.start[:0], 0), p.unsorted[:0]
	p.index, p.colon, p.end = p.index[:0], p.colon[:0], p.end[:0]
}

// scanRow takes the pairs from text[i] to the end of the line or a comment, and returns where that is.
func (p *pairs) scanRow(text []byte, i int) (int, *syntaxError) {
	first := len(p.index)
	for {
		if i = skipBlanks(text, p.scanUsual(text, i)); endsLine(text[i]) {
			break
		}
		end := endOfWord(text, i)
		if err := p.scanAny(text, i, end); err != nil {
			return i, err
		}
		i = end
	}
	if !increasing(p.index[first:]) {
		p.unsorted = append(p.unsorted, len(p.start)-1)
	}
	p.start = append(p.start, int32(len(p.index)))
	return i, nil
}

func increasing(index []int32) bool {
	previous, signs := int32(-1), int32(0)
	for _, feature := range index {
		previous, signs = feature, signs|(feature-previous-1)
	}
	return signs >= 0
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// scanUsual takes pairs for as long as each is one blank, up to eight digits, a colon and a value, and there is room.
// Where the next pair begins depends only on the search for a blank, so the processor overlaps the rest of the work.
func (p *pairs) scanUsual(text []byte, i int) int {
	n, room := len(p.index), min(cap(p.index), cap(p.colon), cap(p.end))
	index, colons, ends := p.index[:room], p.colon[:room], p.end[:room]
	for ; n < room && isBlank(text[i]); n++ {
		window := (*[16]byte)(text[i+1 : i+17 : i+17])
		front, back := binary.LittleEndian.Uint64(window[:]), binary.LittleEndian.Uint64(window[8:])
		length := bytesBeforeBreak(front)
		length += length / 8 * bytesBeforeBreak(back)
		for more := length / 2; more == 8; length += more {
			more = bytesBeforeBreak(binary.LittleEndian.Uint64(text[i+1+int(length):]))
		}
		digits := front ^ '0'*ones
		count := uint(bits.TrailingZeros64((digits|(digits+0x76*ones))&highs)) / 8
		feature, end := number.EightDigits(digits<<((64-8*count)&63)), i+1+int(length)
		if count == 0 || window[count&15] != ':' || count+1 >= length || feature > table.MaxSparseIndex ||
			text[end] != ' ' && text[end] != '\t' && text[end] != '\n' {
			break
		}
		index[n], colons[n], ends[n] = int32(feature), int32(i+1+int(count)), int32(end)
		i = end
	}
	p.index, p.colon, p.end = index[:n], colons[:n], ends[:n]
	return i
}

// bytesBeforeBreak counts the bytes before the first that is '#' or lower, as blanks and line feeds are.
func bytesBeforeBreak(word uint64) uint {
	return uint(bits.TrailingZeros64((word-('#'+1)*ones)&^word&highs)) / 8
}

// scanAny takes the word text[i:end], or says what is wrong with it.
func (p *pairs) scanAny(text []byte, i, end int) *syntaxError {
	name, value, _ := bytes.Cut(text[i:end], []byte(":"))
	if string(name) == "qid" && len(value) > 0 {
		return nil
	}
	feature, err := strconv.ParseUint(string(name), 10, 64)
	switch {
	case feature > table.MaxSparseIndex:
		return badWord(text, i, fmt.Sprintf("has an index over the limit of %d: renumber or hash the features",
			table.MaxSparseIndex))
	case err != nil || len(value) == 0:
		return badWord(text, i, "is not a pair such as 3:0.5, with a whole index from 0 up: correct the line")
	}
	p.index, p.colon, p.end = append(p.index, int32(feature)), append(p.colon, int32(i+len(name))), append(p.end, int32(end))
	return nil
}

// finish converts the values and sorts the rows.
func (p *pairs) finish(text []byte) *syntaxError {
	reuse.Slice(&p.value, len(p.index))
	if failed := p.parser.Cells(text, p.colon, p.end, '.', p.value); len(failed) > 0 {
		i := failed[0]
		return badWord(text, int(p.colon[i])+1, fmt.Sprintf("for feature %d is not a finite number: correct it", p.index[i]))
	}
	var sorted []pair
	for _, row := range p.unsorted {
		from, to := p.start[row], p.start[row+1]
		sorted = sorted[:0]
		for i := from; i < to; i++ {
			sorted = append(sorted, pair{p.index[i], p.value[i]})
		}
		slices.SortFunc(sorted, func(a, b pair) int { return cmp.Compare(a.index, b.index) })
		for i, s := range sorted {
			if i > 0 && s.index == sorted[i-1].index {
				return &syntaxError{int(p.colon[from]), fmt.Sprintf("feature %d is given twice: keep one", s.index)}
			}
			p.index[int(from)+i], p.value[int(from)+i] = s.index, s.value
		}
	}
	return nil
}

type pair struct {
	index int32
	value float64
}
