package table

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open presents files as one table, with their columns matched by name. The caller must close it.
//
// A path may be a file, a pipe, "-" for standard input, a pattern for [path/filepath.Glob], or a folder, which
// stands for the files in and below it, apart from those whose names begin with "." or "_".
// Each file's format is recognised by its content, after gzip, zstd or bzip2 compression is undone.
// Pipes, compressed files and text that is not UTF-8 are first copied to a temporary file, which ctx can
// interrupt. Everything else is read in place.
func Open(ctx context.Context, paths []string, o Options) (*Files, error) {
	base, err := newOpener(o)
	if err != nil {
		return nil, err
	}
	found, err := listFiles(paths)
	if err != nil {
		return nil, err
	}
	f := &Files{parts: make([]part, len(found.paths)), paths: found.paths, notes: found.notes}
	if err = f.openParts(ctx, base); err == nil {
		err = f.join()
	}
	if err != nil {
		_ = f.Close() // The first error is the one that matters.
		return nil, err
	}
	return f, nil
}

// openParts opens files on all cores, and returns the error of the first that fails.
func (f *Files) openParts(ctx context.Context, base opener) error {
	const maxOpeners = 16
	f.spools = make([]spool, min(runtime.GOMAXPROCS(0), maxOpeners, len(f.parts)))
	errs := make([]error, len(f.parts))
	var (
		next   atomic.Int64
		failed atomic.Bool
		group  sync.WaitGroup
	)
	for w := range f.spools {
		o := base
		o.spool = &f.spools[w]
		group.Go(func() {
			for !failed.Load() {
				i := int(next.Add(1) - 1)
				if i >= len(f.parts) {
					return
				}
				f.parts[i].path = f.paths[i]
				if errs[i] = o.open(ctx, &f.parts[i], i < maxHeldFiles); errs[i] != nil {
					failed.Store(true)
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

// An opener opens files one at a time.
type opener struct {
	options  Options
	format   *Format // nil: by content
	encoding encoding.Encoding
	spool    *spool
}

func newOpener(options Options) (opener, error) {
	o := opener{options: options}
	if options.Format != "" {
		format, err := formatNamed(options.Format)
		if err != nil {
			return o, err
		}
		o.format = &format
	}
	var err error
	if o.encoding, err = htmlindex.Get(cmp.Or(options.Encoding, "utf-8")); err != nil {
		return o, fmt.Errorf("unknown encoding %q: --encoding takes names such as windows-1252, utf-16le and shift_jis",
			options.Encoding)
	}
	return o, nil
}

func (o *opener) open(ctx context.Context, p *part, hold bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	data, err := o.content(ctx, p, hold)
	var format Format
	if err == nil {
		format, data, err = o.recognise(ctx, data)
	}
	if err != nil {
		return p.blame(fileError(p.path, err))
	}
	p.source, err = format.Open(Input{Name: displayName(p.path), Data: data, Size: data.Size()}, o.options)
	return p.blame(err)
}

// content returns the decompressed bytes of a file or stream.
func (o *opener) content(ctx context.Context, p *part, hold bool) (*io.SectionReader, error) {
	if p.path == stdinPath {
		stdin := os.Stdin
		return o.spool.add(ctx, func(w io.Writer) error { return decompress(w, stdin) })
	}
	info, err := os.Stat(p.path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return o.spool.add(ctx, func(w io.Writer) error { return drainPipe(w, p.path) })
	}
	if p.disk, err = openDiskFile(p.path, info, hold); err != nil {
		return nil, err
	}
	data := io.NewSectionReader(p.disk, 0, info.Size())
	head, err := readHead(data, magicSize)
	if err != nil || decompressor(head) == nil {
		return data, err
	}
	return o.spool.add(ctx, func(w io.Writer) error { return decompress(w, data) })
}

func drainPipe(w io.Writer, path string) error {
	pipe, err := os.Open(path)
	if err != nil {
		return err
	}
	return cmp.Or(decompress(w, pipe), pipe.Close())
}

// recognise returns the format of data, and data as that format expects it.
func (o *opener) recognise(ctx context.Context, data *io.SectionReader) (Format, *io.SectionReader, error) {
	head, err := readHead(data, HeadSize)
	if err != nil {
		return Format{}, nil, err
	}
	if len(head) == 0 {
		return Format{}, nil, errors.New("it is empty")
	}
	if o.format == nil {
		if format, found, err := binaryFormat(head); found {
			return format, data, err
		}
	} else if !o.format.Text {
		return *o.format, data, nil
	}
	text, err := o.decode(ctx, data, head)
	if err == nil && text != data {
		head, err = readHead(text, HeadSize)
	}
	if err != nil {
		return Format{}, nil, err
	}
	if o.format != nil {
		return *o.format, text, nil
	}
	format, err := textFormat(head)
	return format, text, err
}

// decode returns text as UTF-8 with no byte order mark, without a copy if it is UTF-8 already.
func (o *opener) decode(ctx context.Context, text *io.SectionReader, head []byte) (*io.SectionReader, error) {
	const utf8Mark = "\xef\xbb\xbf"
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		return io.NewSectionReader(text, int64(len(utf8Mark)), text.Size()-int64(len(utf8Mark))), nil
	}
	if o.encoding == unicode.UTF8 && head[0] < 0xfe { // No UTF-8 byte is as high as those of a UTF-16 mark.
		return text, nil
	}
	fallback := o.encoding
	if fallback == unicode.UTF8 {
		fallback = encoding.Nop // Invalid bytes are for the format to report, not to be replaced.
	}
	return o.spool.add(ctx, func(w io.Writer) error {
		source := io.NewSectionReader(text, 0, text.Size())
		_, err := io.Copy(w, transform.NewReader(source, unicode.BOMOverride(fallback.NewDecoder())))
		return err
	})
}

func readHead(data *io.SectionReader, size int64) ([]byte, error) {
	head := make([]byte, min(size, data.Size()))
	if n, err := data.ReadAt(head, 0); n < len(head) {
		return nil, err
	}
	return head, nil
}
