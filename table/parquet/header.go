package parquet

import (
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// A pageHeader describes a page of any version.
type pageHeader struct {
	kind     format.PageType
	encoding format.Encoding
	codec    format.CompressionCodec
	// rows is 0 for all but data pages, and entries for all but a dictionary.
	rows, entries int
	// The page is size bytes at offset, of which the first prefix are a version 2 page's uncompressed levels.
	offset       int64
	size, prefix int
	// decodedSize is that of what follows the prefix.
	decodedSize int
	// repetitionSize is the part of the prefix that comes before the definition levels.
	repetitionSize int
	levelEncoding  format.Encoding
	checksum       uint32 // 0 if there is none
}

// A pageWalker steps through the headers of a chunk's pages.
type pageWalker struct {
	input  table.Input
	chunk  chunk
	offset int64
	buffer []byte
}

func (w *pageWalker) next() (pageHeader, error) {
	// Only decoding a header tells its length, which statistics can make large.
	const usualSize, maxSize = 256, 16 << 20
	left := w.chunk.end - w.offset
	for size := int64(usualSize); ; size *= 16 {
		reuse.Slice(&w.buffer, int(min(size, left)))
		if err := readAt(w.input, w.buffer, w.offset); err != nil {
			return pageHeader{}, err
		}
		var raw format.PageHeader
		if length, err := decodeThrift(w.buffer, &raw); err == nil {
			return w.accept(&raw, w.offset+int64(length))
		}
		if size >= min(left, maxSize) {
			return pageHeader{}, damaged("there is no page at byte %d", w.offset)
		}
	}
}

func (w *pageWalker) accept(raw *format.PageHeader, offset int64) (pageHeader, error) {
	h, ok := unify(raw, w.chunk.codec)
	h.offset = offset
	// Some writers get a chunk's size a little wrong, so only large pages are held to it.
	const smallPage = 4 << 20
	switch {
	case !ok, h.rows < 0, h.entries < 0, h.size < h.prefix, int64(h.size) > w.chunk.end-offset, h.decodedSize < 0,
		int64(h.decodedSize) > max(w.chunk.decodedSize, smallPage):
		return h, damaged("the page at byte %d has an impossible header", w.offset)
	case max(h.size, h.decodedSize) > maxPageSize:
		return h, errLargePage
	}
	w.offset = offset + int64(h.size)
	return h, nil
}

var errLargePage = fmt.Errorf("a page is over the limit of %d MB: write the file with smaller pages", maxPageSize>>20)

func unify(raw *format.PageHeader, codec format.CompressionCodec) (h pageHeader, ok bool) {
	h = pageHeader{
		kind: raw.Type, codec: codec, checksum: uint32(raw.CRC),
		size: int(raw.CompressedPageSize), decodedSize: int(raw.UncompressedPageSize),
	}
	switch raw.Type {
	case format.DataPage:
		v, ok := raw.DataPageHeader.Get()
		h.rows, h.encoding, h.levelEncoding = int(v.NumValues), v.Encoding, v.DefinitionLevelEncoding
		return h, ok
	case format.DataPageV2:
		v, ok := raw.DataPageHeaderV2.Get()
		h.rows, h.encoding, h.levelEncoding = int(v.NumValues), v.Encoding, format.RLE
		h.repetitionSize = int(v.RepetitionLevelsByteLength)
		h.prefix = h.repetitionSize + int(v.DefinitionLevelsByteLength)
		h.decodedSize -= h.prefix
		if v.IsCompressed.Valid && !v.IsCompressed.V {
			h.codec = format.Uncompressed
		}
		return h, ok && 0 <= h.repetitionSize && h.repetitionSize <= h.prefix
	case format.DictionaryPage:
		v, ok := raw.DictionaryPageHeader.Get()
		h.entries, h.encoding = int(v.NumValues), v.Encoding
		return h, ok
	}
	return h, raw.Type == format.IndexPage
}
