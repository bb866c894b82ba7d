//go:build unix

package tempfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func writes(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func expectFile(t *testing.T, path, want string, entries int) {
	t.Helper()
	got, readErr := os.ReadFile(path)
	all, listErr := os.ReadDir(filepath.Dir(path))
	must(t, readErr, listErr)
	if string(got) != want || len(all) != entries {
		t.Errorf("the file holds %q among %d entries, want %q among %d", got, len(all), want, entries)
	}
}

func TestScratchHasNoName(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	f, err := Scratch()
	must(t, err)
	got := make([]byte, 2)
	must(t, writes("abc", nil)(f))
	_, readErr := f.ReadAt(got, 1)
	entries, listErr := os.ReadDir(dir)
	must(t, readErr, listErr, f.Close())
	if string(got) != "bc" || len(entries) > 0 {
		t.Errorf("read %q, with %d entries in the folder", got, len(entries))
	}
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	must(t, Replace(path, writes("old", nil)))
	if err := Replace(path, writes("half", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got error %v", err)
	}
	expectFile(t, path, "old", 1)
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		must(t, os.Chmod(path, mode), Replace(path, writes("new", nil)))
		expectFile(t, path, "new", 1)
		if info, err := os.Stat(path); err != nil || info.Mode() != mode {
			t.Errorf("mode %v was not kept", mode)
		}
	}
}

func TestReplaceFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink("model", filepath.Join(dir, "link")))
	for _, text := range []string{"dangling", "existing"} {
		must(t, Replace(filepath.Join(dir, "link"), writes(text, nil)))
		expectFile(t, filepath.Join(dir, "model"), text, 2)
	}
}

func TestReplaceWritesToPipes(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	must(t, Replace("/dev/fd/"+strconv.Itoa(int(w.Fd())), writes("piped", nil)), w.Close())
	got, err := io.ReadAll(r)
	if must(t, err, r.Close()); string(got) != "piped" {
		t.Errorf("the pipe gave %q", got)
	}
}

func TestReplaceContinuesRedirectedOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	f, err := os.Create(path)
	must(t, err)
	stdout := os.Stdout
	os.Stdout = f
	err = errors.Join(writes("a", nil)(f), Replace(path, writes("b", nil)), writes("c", nil)(f), f.Close())
	os.Stdout = stdout
	must(t, err)
	expectFile(t, path, "abc", 1)
}

func TestReplaceNamesThePathInErrors(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{filepath.Join(dir, "absent", "model"), dir} {
		if err := Replace(path, writes("x", nil)); err == nil || !strings.Contains(err.Error(), strconv.Quote(path)) {
			t.Errorf("writing %q gave error %v", path, err)
		}
	}
}
