package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A decompressor decodes into exactly the space that a page declares, whatever its compressed data claims.
type decompressor struct {
	gzip   *gzip.Reader
	brotli *brotli.Reader
	source bytes.Reader
}

var errWrongSize = errors.New("wrong size")

func (d *decompressor) decompress(codec format.CompressionCodec, to, from []byte) (err error) {
	to = to[:len(to):len(to)]
	d.source.Reset(from)
	switch codec {
	case format.Snappy:
		err = unsnappy(to, from)
	case format.Zstd:
		err = unzstd(to, from)
	case format.Lz4Raw:
		err = unlz4(to, from)
	case format.Lz4: // Writers disagree on what this means.
		if err = unlz4Hadoop(to, from); err != nil {
			err = unlz4(to, from)
		}
	case format.Gzip:
		if d.gzip == nil {
			d.gzip = new(gzip.Reader)
		}
		if err = d.gzip.Reset(&d.source); err == nil {
			err = readExactly(to, d.gzip)
		}
	case format.Brotli:
		if d.brotli == nil {
			d.brotli = new(brotli.Reader)
		}
		if err = d.brotli.Reset(&d.source); err == nil {
			err = readExactly(to, d.brotli)
		}
	default:
		return fmt.Errorf("compression %d (%v) is not supported: write the file with snappy or zstd", codec, codec)
	}
	if err != nil {
		return damaged("a page cannot be decompressed: %v", err)
	}
	return nil
}

func unsnappy(to, from []byte) error {
	if size, err := s2.DecodedLen(from); err != nil || size != len(to) {
		return errWrongSize
	}
	_, err := s2.Decode(to, from)
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func unzstd(to, from []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	decoded, err := decoder.DecodeAll(from, to[:0])
	if err == nil && len(decoded) != len(to) {
		return errWrongSize
	}
	if err == nil && len(to) > 0 && &decoded[0] != &to[0] {
		copy(to, decoded)
	}
	return err
}

func unlz4(to, from []byte) error {
	size, err := lz4.UncompressBlock(from, to)
	if err == nil && size != len(to) {
		return errWrongSize
	}
	return err
}

// unlz4Hadoop decodes blocks that each follow their decoded and compressed sizes.
func unlz4Hadoop(to, from []byte) error {
	for len(to) > 0 {
		if len(from) < 8 {
			return errWrongSize
		}
		decoded, size := int64(binary.BigEndian.Uint32(from)), int64(binary.BigEndian.Uint32(from[4:]))
		if from = from[8:]; decoded > int64(len(to)) || size > int64(len(from)) {
			return errWrongSize
		}
		if err := unlz4(to[:decoded], from[:size]); err != nil {
			return err
		}
		to, from = to[decoded:], from[size:]
	}
	return nil
}

// readExactly reads on to the end of the stream, which is where its checksum is tested.
func readExactly(to []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, to); err != nil {
		return err
	}
	if _, err := io.ReadFull(r, make([]byte, 1)); err != io.EOF {
		return cmp.Or(err, errWrongSize)
	}
	return nil
}
