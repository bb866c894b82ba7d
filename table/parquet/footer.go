package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/table"
)

// A footer is the part of [format.FileMetaData] that reading needs. The whole takes ten times the memory.
type footer struct {
	Schema    []format.SchemaElement `thrift:"2,required"`
	Rows      int64                  `thrift:"3,required"`
	RowGroups []struct {
		Chunks []chunkEntry `thrift:"1,required"`
		Rows   int64        `thrift:"3,required"`
	} `thrift:"4,required"`
	Encryption format.EncryptionAlgorithm `thrift:"8,optional"`
}

type chunkEntry struct {
	OtherFile string `thrift:"1,optional"`
	Meta      struct {
		Type             format.Type             `thrift:"1,required"`
		Codec            format.CompressionCodec `thrift:"4,required"`
		Values           int64                   `thrift:"5,required"`
		DecodedSize      int64                   `thrift:"6,required"`
		Size             int64                   `thrift:"7,required"`
		DataOffset       int64                   `thrift:"9,required"`
		DictionaryOffset int64                   `thrift:"11,optional"`
	} `thrift:"3,optional"`
}

// readFooter returns the file's metadata and its offset.
func readFooter(input table.Input) (*footer, int64, error) {
	var tail [4 + len(magic)]byte
	end := input.Size - int64(len(tail))
	if end >= int64(len(magic)) {
		if err := readAt(input, tail[:], end); err != nil {
			return nil, 0, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) != magic:
		return nil, 0, errors.New("it does not end as a Parquet file must, so it may be cut short: copy or write it again")
	case size > end-int64(len(magic)):
		return nil, 0, damaged("its metadata is longer than the file")
	case size > maxFooterSize:
		return nil, 0, fmt.Errorf("its metadata is over the limit of %d MB: write it with larger row groups", maxFooterSize>>20)
	}
	data := make([]byte, size)
	if err := readAt(input, data, end-size); err != nil {
		return nil, 0, err
	}
	meta := new(footer)
	if _, err := decodeThrift(data, meta); err != nil {
		return nil, 0, damaged("its metadata cannot be decoded")
	}
	if meta.Encryption.Value != nil {
		return nil, 0, errors.New("it is encrypted: decrypt it first")
	}
	return meta, end - size, nil
}

// A chunk is the pages of one column in one row group.
type chunk struct {
	start, end  int64
	decodedSize int64
	codec       format.CompressionCodec
}

func locateChunk(entry chunkEntry, t *valueType, rows, dataEnd int64) (chunk, error) {
	m := entry.Meta
	start := m.DataOffset
	if m.DictionaryOffset > 0 && m.DictionaryOffset < start {
		start = m.DictionaryOffset
	}
	switch {
	case entry.OtherFile != "":
		return chunk{}, fmt.Errorf("its data is in another file, %q: name that one", entry.OtherFile)
	case m.Type != t.physical || m.Values != rows:
		return chunk{}, damaged("a chunk does not match the schema or its row group")
	case start < int64(len(magic)) || m.Size <= 0 || m.Size > dataEnd-start:
		return chunk{}, damaged("a chunk lies outside the file")
	}
	return chunk{start: start, end: start + m.Size, decodedSize: m.DecodedSize, codec: m.Codec}, nil
}

// decodeThrift decodes a struct from the start of data, and returns its length. Strings in v point into data.
func decodeThrift(data []byte, v any) (int, error) {
	r := &waryReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	r.open[0] = 1
	err := thrift.NewDecoder(r).Decode(v)
	return r.BytesRead(), err
}

// A waryReader stops the Thrift decoder from allocating for any length of list and recursing to any depth.
type waryReader struct {
	thrift.BytesReader
	size int
	// open counts, for each level down to depth, the structs that are still to end there.
	open  [16]int32
	depth int
}

var errImplausible = errors.New("implausible Thrift")

func (r *waryReader) ReadField() (thrift.Field, error) {
	f, err := r.BytesReader.ReadField()
	switch {
	case err != nil:
	case f.Type == thrift.MAP || f.Type == thrift.SET: // Parquet has neither.
		err = errImplausible
	case f.Type == thrift.STRUCT:
		err = r.enter(1)
	case f.Type == thrift.STOP:
		if r.open[r.depth]--; r.open[r.depth] == 0 && r.depth > 0 {
			r.depth--
		}
	}
	return f, err
}

func (r *waryReader) ReadList() (thrift.List, error) {
	l, err := r.BytesReader.ReadList()
	switch {
	case err != nil || l.Size == 0:
	case int(l.Size) > r.size-r.BytesRead() || l.Type == thrift.LIST || l.Type == thrift.MAP || l.Type == thrift.SET:
		err = errImplausible
	case l.Type == thrift.STRUCT:
		err = r.enter(l.Size)
	}
	return l, err
}

func (r *waryReader) enter(structs int32) error {
	if r.depth+1 == len(r.open) {
		return errImplausible
	}
	r.depth++
	r.open[r.depth] = structs
	return nil
}

// Discard lets the decoder skip a string. Without it, the decoder would skip in a copy of the reader.
func (r *waryReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}
