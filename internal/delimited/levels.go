package delimited

import (
	"encoding/binary"
	"math/bits"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/table"
)

// dictionaryBytes is about how much memory a dictionary may take before a new one is begun,
// so that a column of identifiers does not grow it without bound.
const dictionaryBytes = 16 << 20

// levels turns the cells of a Text field into codes.
type levels struct {
	style      table.Style
	dictionary *table.Dictionary
	// slots is an open-addressed cache from short cells, as they are spelled, to their meanings.
	slots []slot
	used  int
	// spellings does the same for longer cells, and codes for the levels themselves.
	spellings map[string]meaning
	codes     map[string]int32
	bytes     int
	// balance is the number of numeric cells less the number of words.
	balance int
}

type meaning struct{ code, vote int32 }

// A slot's key is up to 15 bytes, and their number plus one in the top byte. So a free slot has high == 0.
type slot struct {
	low, high uint64
	meaning
}

const maxKey = 15

func newLevels(style table.Style) *levels {
	l := &levels{style: style}
	l.reset()
	return l
}

func (l *levels) reset() {
	l.dictionary, l.slots, l.used, l.bytes = &table.Dictionary{}, make([]slot, 64), 0, 0
	l.spellings, l.codes = map[string]meaning{}, map[string]int32{}
}

// find returns the slot that holds a key, or the free one where it belongs.
func find(slots []slot, low, high uint64) *slot {
	a, b := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xd1b54a32d192ed03)
	for i := (a ^ b) * 0x9e3779b97f4a7c15 >> 32; ; i++ {
		if s := &slots[i&uint64(len(slots)-1)]; s.low == low && s.high == high || s.high == 0 {
			return s
		}
	}
}

// encode writes the code of a column's cell in each row.
func (l *levels) encode(c *chunk, rows []int32, column int, codes []int32) *table.Dictionary {
	if l.bytes > dictionaryBytes {
		l.reset()
	}
	text, separators, balance := c.text, c.separators[column:], 0
	for row, first := range rows {
		start := separators[first] + 1
		var m meaning
		if n := uint32(separators[first+1] - start); n > maxKey {
			m = l.lookUpLong(c, int(first)+column)
		} else {
			window := (*[16]byte)(text[start:])
			low := binary.LittleEndian.Uint64(window[:8]) & number.LowBytes[n][0]
			high := binary.LittleEndian.Uint64(window[8:])&number.LowBytes[n][1] | uint64(n+1)<<56
			if s := find(l.slots, low, high); s.high != 0 {
				m = s.meaning
			} else {
				m = l.learn(c.cell(int(first) + column))
				l.insert(slot{low, high, m})
			}
		}
		codes[row] = m.code
		balance += int(m.vote)
	}
	l.balance += balance
	return l.dictionary
}

func (l *levels) lookUpLong(c *chunk, i int) meaning {
	m, ok := l.spellings[string(c.raw(i))]
	if !ok {
		m = l.learn(c.cell(i))
		l.spellings[string(c.raw(i))] = m
	}
	return m
}

func (l *levels) insert(s slot) {
	*find(l.slots, s.low, s.high) = s
	// A second probe is a mispredicted branch, so a table is kept very sparse while it is small.
	if l.used++; l.used*4 < len(l.slots) && (l.used*16 < len(l.slots) || len(l.slots) >= 2048) {
		return
	}
	old := l.slots
	l.slots = make([]slot, 2*len(old))
	for _, s := range old {
		if s.high != 0 {
			*find(l.slots, s.low, s.high) = s
		}
	}
}

// learn works out what a new spelling means.
func (l *levels) learn(text []byte) meaning {
	const overhead = 200 // a slot with its free neighbours, and the entries in codes and the dictionary
	l.bytes += 2*len(text) + overhead
	if text = cell.Trim(text); len(text) == 0 || l.style.Listed(text) {
		return meaning{code: -1}
	}
	var m meaning
	if class := l.style.Classify(text).Class; class.Numeric() {
		m.vote = 1
	} else if class.Textual() {
		m.vote = -1
	}
	level := cell.Tidy(text)
	var ok bool
	if m.code, ok = l.codes[level]; !ok {
		m.code = int32(len(l.dictionary.Levels))
		l.codes[level] = m.code
		l.dictionary.Levels = append(l.dictionary.Levels, level)
	}
	return m
}
