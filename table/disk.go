package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrChanged is what an error wraps when a file was changed or removed after it was opened.
var ErrChanged = errors.New("the file changed while it was being read")

// maxHeldFiles is how many files of one table stay open. The rest are opened for each read,
// which costs little because reads are large, and lets a table have any number of files.
const maxHeldFiles = 32

// A diskFile is a regular file that is read in place.
type diskFile struct {
	path string // absolute, in case the program changes its working folder
	info fs.FileInfo
	held *os.File // may be nil
}

func openDiskFile(path string, info fs.FileInfo, hold bool) (*diskFile, error) {
	d := &diskFile{path: path, info: info}
	// filepath.Abs would cancel ".." against a folder that may be a link.
	if folder, err := os.Getwd(); err == nil && filepath.Separator == '/' && !filepath.IsAbs(path) {
		d.path = folder + "/" + path
	}
	if !hold {
		return d, nil
	}
	var err error
	d.held, err = os.Open(d.path)
	return d, err
}

func (d *diskFile) ReadAt(p []byte, offset int64) (int, error) {
	if d.held != nil {
		return d.held.ReadAt(p, offset)
	}
	f, err := os.Open(d.path)
	if err != nil {
		return 0, err
	}
	defer f.Close() //nolint:errcheck // It was only read.
	return f.ReadAt(p, offset)
}

func (d *diskFile) checkUnchanged() error {
	now, err := os.Stat(d.path)
	if err == nil && os.SameFile(now, d.info) && now.Size() == d.info.Size() && now.ModTime().Equal(d.info.ModTime()) {
		return nil
	}
	return fmt.Errorf("%w: try again when it is complete, or use a copy", ErrChanged)
}

func (d *diskFile) close() error {
	if d == nil || d.held == nil {
		return nil
	}
	return d.held.Close()
}
