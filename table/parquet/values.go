package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/reuse"
)

// A batch is some values that are not null, as words or as cells, whichever their type uses.
type batch struct {
	words []uint64
	cells [][]byte
	// entries gives the place of each cell in the dictionary, if that is where they come from.
	entries []uint64
}

func (b batch) size() int { return len(b.words) + len(b.cells) }

// A decoder decodes the values of one page at a time.
type decoder struct {
	typ  *valueType
	body body
	// next returns the next n values, which are valid until it is called again.
	next func(d *decoder, n int) (batch, error)

	runs       hybrid
	dictionary batch
	// decoded is what is left of a page that had to be decoded whole.
	decoded batch

	words, lengths []uint64
	cells          [][]byte
	expanded       []uint64
}

// start prepares to decode the rest of the body, which has at most limit values.
func (d *decoder) start(encoding format.Encoding, limit int) error {
	physical := d.typ.physical
	isBytes := physical == format.ByteArray || physical == format.FixedLenByteArray
	switch {
	case encoding == format.Plain && d.typ.width > 0:
		d.next = (*decoder).nextFixed
		return nil
	case encoding == format.RLE && physical == format.Boolean:
		data, err := d.body.takeSized()
		d.next, d.runs = (*decoder).nextBooleans, hybrid{data: data, width: 1}
		return err
	}
	data, err := d.body.rest()
	switch {
	case err != nil:
		return err
	case encoding == format.Plain && physical == format.Boolean:
		d.next, d.runs = (*decoder).nextBooleans, bitmap(data)
	case encoding == format.Plain:
		d.next, d.body.ready = (*decoder).nextSized, data
	case usesDictionary(encoding):
		if len(data) == 0 || data[0] > 32 {
			return damaged("a page has impossible dictionary indexes")
		}
		d.next, d.runs = (*decoder).nextEntries, hybrid{data: data[1:], width: uint(data[0])}
	case encoding == format.ByteStreamSplit && d.typ.width > 0:
		return d.joinStreams(data)
	case encoding == format.DeltaBinaryPacked && (physical == format.Int32 || physical == format.Int64):
		return d.decodeIntegers(data, limit)
	case encoding == format.DeltaLengthByteArray && isBytes:
		return d.decodeStrings(data, nil, limit)
	case encoding == format.DeltaByteArray && isBytes:
		if d.words, data, err = decodeDeltas(d.words, data, limit); err != nil {
			return err
		}
		return d.decodeStrings(data, d.words, limit)
	default:
		return unsupported(encoding)
	}
	return nil
}

func usesDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary //nolint:staticcheck // Files still have it.
}

func unsupported(e format.Encoding) error {
	return fmt.Errorf("encoding %d (%v) is not supported here: write the file again with default settings", e, e)
}

func (d *decoder) nextFixed(n int) (batch, error) {
	width := d.typ.width
	if n > d.body.left()/width {
		return batch{}, errShortPage
	}
	data, err := d.body.take(n*width, windowSize/width*width)
	switch {
	case err != nil:
		return batch{}, err
	case !d.typ.inWords():
		reuse.Slice(&d.cells, n)
		for i := range d.cells {
			d.cells[i] = data[i*width : (i+1)*width]
		}
		return batch{cells: d.cells}, nil
	case width == 8 && isNative(data):
		return batch{words: reinterpret[uint64](data)}, nil
	}
	reuse.Slice(&d.words, n)
	if words := d.words; width == 4 {
		for i := range words {
			words[i] = uint64(int32(binary.LittleEndian.Uint32(data[4*i:])))
		}
	} else {
		unpack(words, data, 0, uint(8*width))
	}
	return batch{words: d.words}, nil
}

func (d *decoder) nextSized(n int) (batch, error) {
	data := d.body.ready
	if n > len(data)/4 {
		return batch{}, errShortPage
	}
	reuse.Slice(&d.cells, n)
	for i := range d.cells {
		if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
			return batch{}, errShortPage
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		d.cells[i], data = data[4:end], data[end:]
	}
	d.body.ready = data
	return batch{cells: d.cells}, nil
}

func (d *decoder) nextBooleans(n int) (batch, error) {
	reuse.Slice(&d.words, n)
	return batch{words: d.words}, d.runs.read(d.words)
}

func (d *decoder) nextEntries(n int) (batch, error) {
	reuse.Slice(&d.words, n)
	if err := d.runs.read(d.words); err != nil {
		return batch{}, err
	}
	if d.typ.inWords() {
		return batch{words: d.words}, gather(d.words, d.dictionary.words, d.words)
	}
	reuse.Slice(&d.cells, n)
	return batch{cells: d.cells, entries: d.words}, gather(d.cells, d.dictionary.cells, d.words)
}

func gather[T any](to, dictionary []T, entries []uint64) error {
	to = to[:len(entries)]
	for i, entry := range entries {
		if entry >= uint64(len(dictionary)) {
			return damaged("a page refers past the end of its dictionary")
		}
		to[i] = dictionary[entry]
	}
	return nil
}

func (d *decoder) nextDecoded(n int) (b batch, err error) {
	switch {
	case n > d.decoded.size():
		return b, errShortPage
	case d.typ.inWords():
		b.words, d.decoded.words = d.decoded.words[:n], d.decoded.words[n:]
	default:
		b.cells, d.decoded.cells = d.decoded.cells[:n], d.decoded.cells[n:]
	}
	return b, nil
}

// expand returns aligned memory for a page that is rebuilt in plain form.
func (d *decoder) expand(size int) []byte {
	reuse.Slice(&d.expanded, (size+7)/8)
	return reinterpret[byte](d.expanded)[:size]
}

func (d *decoder) joinStreams(data []byte) (err error) {
	var split bytestreamsplit.Encoding
	plain := d.expand(len(data))
	switch d.typ.width {
	case 4:
		_, err = split.DecodeFloat(reinterpret[float32](plain), data)
	case 8:
		_, err = split.DecodeDouble(reinterpret[float64](plain), data)
	default:
		_, err = split.DecodeFixedLenByteArray(plain, data, d.typ.width)
	}
	if err != nil {
		return errShortPage
	}
	d.next, d.body.ready = (*decoder).nextFixed, plain
	return nil
}

func (d *decoder) decodeIntegers(data []byte, limit int) (err error) {
	d.words, _, err = decodeDeltas(d.words, data, limit)
	if d.typ.width == 4 {
		for i, w := range d.words {
			d.words[i] = uint64(int32(w))
		}
	}
	d.next, d.decoded = (*decoder).nextDecoded, batch{words: d.words}
	return err
}

// decodeStrings decodes lengths followed by bytes. Each string first repeats as many bytes of the one before it
// as shared says, if that is not empty.
func (d *decoder) decodeStrings(data []byte, shared []uint64, limit int) (err error) {
	if d.lengths, data, err = decodeDeltas(d.lengths, data, limit); err != nil {
		return err
	}
	size, err := d.measureStrings(shared, len(data))
	if err != nil {
		return err
	}
	all := d.expand(size)[:0]
	reuse.Slice(&d.cells, len(d.lengths))
	var previous []byte
	for i, length := range d.lengths {
		start, length := len(all), uint32(length)
		if len(shared) > 0 {
			all = append(all, previous[:uint32(shared[i])]...)
		}
		all, data = append(all, data[:length]...), data[length:]
		previous, d.cells[i] = all[start:], all[start:]
	}
	if d.next, d.decoded = (*decoder).nextDecoded, (batch{cells: d.cells}); d.typ.width > 0 {
		d.next, d.body.ready = (*decoder).nextFixed, all
	}
	return nil
}

// measureStrings checks the lengths of a page's strings, and returns their sum.
func (d *decoder) measureStrings(shared []uint64, available int) (int, error) {
	if len(shared) > 0 && len(shared) != len(d.lengths) {
		return 0, errShortPage
	}
	var own, total, previous int64
	for i, length := range d.lengths {
		var repeated int64
		if len(shared) > 0 {
			repeated = int64(uint32(shared[i]))
		}
		size := repeated + int64(uint32(length))
		if own += int64(uint32(length)); own > int64(available) || repeated > previous ||
			d.typ.width > 0 && size != int64(d.typ.width) {
			return 0, errShortPage
		}
		if total, previous = total+size, size; total > maxPageSize {
			return 0, errLargePage
		}
	}
	return int(total), nil
}
