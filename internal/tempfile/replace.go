package tempfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Replace makes path hold what write writes. The content goes to a temporary name first, so an existing file
// survives any failure. That file keeps its permissions, and a symbolic link to it stays a link.
// A device, a pipe and the process's own output cannot be replaced, so they are written directly.
//
// The writer is not buffered.
func Replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cannotWrite(path, err)
	}
	if old != nil {
		if stream := standardStream(old); stream != nil {
			return write(namedWriter{stream, path})
		}
		if !old.Mode().IsRegular() {
			return writeInPlace(path, write)
		}
	}
	return writeAndRename(path, old, write)
}

// standardStream recognises /dev/stdout even when the shell has pointed it at a regular file.
func standardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && own.Mode().IsRegular() && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

func writeInPlace(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(write(namedWriter{f, path}), cannotWrite(path, f.Close()))
}

func writeAndRename(path string, old fs.FileInfo, write func(io.Writer) error) error {
	target := followLinks(path)
	folder, _ := filepath.Split(target)
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	draft := folder + ".descent-" + rand.Text()
	drafts.Store(draft, nil)
	defer drafts.Delete(draft)
	f, name, err := createDraft(draft, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer func() { // Both fail harmlessly after a rename.
		_ = f.Close()
		_ = os.Remove(draft)
	}()
	if old != nil {
		// This only gives back what the umask took, and some file systems have no permissions.
		_ = f.Chmod(mode)
	}
	if err := write(namedWriter{f, path}); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), name(), f.Close()); err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, os.Rename(draft, target))
}

// drafts has the temporary names that are in use.
var drafts sync.Map

// Abandon removes the files that [Replace] is still writing, for a process that is about to exit.
func Abandon() {
	for draft := range drafts.Range {
		_ = os.Remove(draft.(string)) // it may not have its name yet
	}
}

func createNamed(path string, mode fs.FileMode) (f *os.File, name func() error, err error) {
	f, err = os.OpenFile(path, createNew, mode)
	return f, func() error { return nil }, err
}

// followLinks differs from [filepath.EvalSymlinks] in following a link to a file that does not exist yet.
func followLinks(path string) string {
	const maxLinks = 255
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			// Joining would cancel ".." against a folder that may itself be a link.
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
	return path
}

// A namedWriter reports errors under the name that the user gave.
type namedWriter struct {
	file *os.File
	path string
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, cannotWrite(w.path, err)
}

func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %q: %w", path, err)
}
