package table

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/descent/descent/internal/tempfile"
)

const spoolBufferSize = 256 << 10

// A spool gives random access to streams by keeping them, one after another, in a temporary file.
type spool struct {
	file   *os.File
	size   int64
	buffer []byte
}

// add keeps what produce writes. That runs in a goroutine of its own, so that decompressing overlaps
// writing, and so that a stalled pipe cannot hold up cancellation.
func (s *spool) add(ctx context.Context, produce func(io.Writer) error) (_ *io.SectionReader, err error) {
	if s.file == nil {
		if s.file, err = tempfile.Scratch(); err != nil {
			return nil, err
		}
		s.buffer = make([]byte, spoolBufferSize)
	}
	r, w := io.Pipe()
	defer r.CloseWithError(nil)
	defer context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })()
	go func() {
		buffered := bufio.NewWriterSize(w, spoolBufferSize)
		err := produce(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		w.CloseWithError(err)
	}()
	for start := s.size; ; {
		n, err := r.Read(s.buffer)
		if err == io.EOF {
			return io.NewSectionReader(s.file, start, s.size-start), nil
		} else if err != nil {
			return nil, err
		}
		if _, err := s.file.WriteAt(s.buffer[:n], s.size); err != nil {
			return nil, tempfile.WriteError(err)
		}
		s.size += int64(n)
	}
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// magicSize is the number of bytes that [decompressor] needs.
const magicSize = 10

// decompressor returns the function that undoes the compression which head shows, or nil.
func decompressor(head []byte) func(io.Writer, io.Reader) error {
	var padded [magicSize]byte
	copy(padded[:], head)
	switch magic := string(padded[:]); {
	case magic[:2] == "\x1f\x8b":
		return gunzip
	case magic[:4] == "\x28\xb5\x2f\xfd", magic[:4] == "\x50\x2a\x4d\x18": // pzstd begins with a skippable frame.
		return unzstd
	case magic[:3] == "BZh" && magic[4:] == "1AY&SY":
		return bunzip
	}
	return nil
}

// decompress copies r to w, and undoes any compression on the way.
func decompress(w io.Writer, r io.Reader) error {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(magicSize)
	if err == io.EOF { // A terminal would wait for more if it were read again.
		buffered = bufio.NewReader(bytes.NewReader(head))
	} else if err != nil {
		return err
	}
	undo := decompressor(head)
	if undo == nil {
		_, err = buffered.WriteTo(w)
		return err
	}
	if err := undo(w, buffered); err != nil {
		return fmt.Errorf("the compressed data is cut short or damaged: %w", err)
	}
	return nil
}

func gunzip(w io.Writer, r io.Reader) error {
	z, err := gzip.NewReader(r)
	if err == nil {
		_, err = z.WriteTo(w)
	}
	return err
}

func unzstd(w io.Writer, r io.Reader) error {
	z, err := zstd.NewReader(r)
	if err != nil {
		return err
	}
	defer z.Close()
	_, err = z.WriteTo(w)
	return err
}

func bunzip(w io.Writer, r io.Reader) error {
	_, err := io.Copy(w, bzip2.NewReader(r))
	return err
}
