package parquet

import (
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// A cursor reads one column from page to page.
type cursor struct {
	work   *workspace
	column int

	group  *rowGroup
	walker pageWalker
	// row is the next row of the group, and pageEnd the one after the loaded page.
	row, pageEnd int64

	header    pageHeader // of the loaded page
	levels    hybrid
	levelData []byte
	values    decoder
	started   bool // whether values has started on the loaded page

	// The dictionary is loaded only when a page needs it: writers give it up partway through a column of measurements.
	dictionaryHeader *pageHeader
	dictionary       decoder
	hasDictionary    bool
	// dictionaries counts those loaded so far.
	dictionaries int
}

func newCursor(input table.Input, column int, t *valueType, work *workspace) cursor {
	empty := decoder{typ: t, body: body{input: input}}
	return cursor{work: work, column: column, walker: pageWalker{input: input}, values: empty, dictionary: empty}
}

// seek moves to a row. It goes on from where it is if it can, and decodes no page before the row's own.
func (c *cursor) seek(group *rowGroup, row int64) error {
	if group != c.group || row < c.row {
		c.group, c.row, c.pageEnd, c.dictionaryHeader, c.hasDictionary = group, 0, 0, nil, false
		c.walker.chunk = group.chunks[c.column]
		c.walker.offset = c.walker.chunk.start
	}
	if row >= c.pageEnd {
		if err := c.loadPageWith(row); err != nil {
			return err
		}
	}
	for c.row < row {
		if _, _, _, err := c.read(int(min(row-c.row, maxBlockRows))); err != nil {
			return err
		}
	}
	return nil
}

func (c *cursor) loadPageWith(row int64) (err error) {
	for c.pageEnd <= row {
		if c.header, err = c.walker.next(); err != nil {
			return err
		}
		if c.header.kind == format.DictionaryPage {
			c.dictionaryHeader, c.hasDictionary = new(c.header), false
		}
		c.row, c.pageEnd = c.pageEnd, c.pageEnd+int64(c.header.rows)
	}
	if c.pageEnd > c.group.rows {
		return damaged("a column has more rows than its row group")
	}
	c.started = false
	if err := c.values.body.load(&c.header, c.work); err != nil || !c.values.typ.optional {
		return err
	}
	return c.loadLevels()
}

// loadLevels finds the definition levels, which in a flat column are 0 for a null and 1 for a value.
func (c *cursor) loadLevels() error {
	body := &c.values.body
	switch h := &c.header; {
	case h.kind == format.DataPageV2:
		c.levels = hybrid{data: body.prefix[h.repetitionSize:], width: 1}
		return nil
	case h.levelEncoding == format.RLE:
		data, err := body.takeSized()
		c.levelData = append(c.levelData[:0], data...)
		c.levels = hybrid{data: c.levelData, width: 1}
		return err
	case h.levelEncoding == format.BitPacked:
		data, err := body.take((h.rows+7)/8, 0)
		c.levelData = c.levelData[:0]
		for _, b := range data {
			c.levelData = append(c.levelData, bits.Reverse8(b))
		}
		c.levels = bitmap(c.levelData)
		return err
	default:
		return unsupported(h.levelEncoding)
	}
}

// read returns up to limit rows, all from one page. If any is null, it also returns the levels of all.
func (c *cursor) read(limit int) (rows int, values batch, levels []uint64, err error) {
	if c.row == c.pageEnd {
		if err := c.loadPageWith(c.row); err != nil {
			return 0, values, nil, err
		}
	}
	rows = int(min(int64(limit), c.pageEnd-c.row))
	present, levels, err := c.readLevels(rows)
	if err == nil && present > 0 {
		values, err = c.readValues(present)
	}
	c.row += int64(rows)
	return rows, values, levels, err
}

func (c *cursor) readLevels(rows int) (present int, levels []uint64, err error) {
	if !c.values.typ.optional || c.levels.skipOnes(rows) {
		return rows, nil, nil
	}
	reuse.Slice(&c.work.levels, rows)
	if err := c.levels.read(c.work.levels); err != nil {
		return 0, nil, err
	}
	for _, level := range c.work.levels {
		present += int(level)
	}
	if present == rows {
		return rows, nil, nil
	}
	return present, c.work.levels, nil
}

// readValues starts the decoder only now, because a page of nulls may lack even its encoding's header.
func (c *cursor) readValues(n int) (batch, error) {
	if !c.started {
		if usesDictionary(c.header.encoding) && !c.hasDictionary {
			if err := c.loadDictionary(); err != nil {
				return batch{}, err
			}
		}
		if err := c.values.start(c.header.encoding, c.header.rows); err != nil {
			return batch{}, err
		}
		c.started = true
	}
	return c.values.next(&c.values, n)
}

func (c *cursor) loadDictionary() (err error) {
	h, d := c.dictionaryHeader, &c.dictionary
	if h == nil || int64(h.entries) > 8*int64(h.decodedSize) {
		return damaged("a page has no dictionary to refer to")
	}
	if err := d.body.load(h, c.work); err != nil {
		return err
	}
	if err := d.start(format.Plain, h.entries); err != nil {
		return err
	}
	c.values.dictionary, err = d.next(d, h.entries)
	c.hasDictionary = err == nil
	c.dictionaries++
	return err
}
