package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

// A listing is the files that some paths, patterns and folders stand for.
type listing struct {
	paths []string
	notes []string
}

func listFiles(paths []string) (listing, error) {
	var l listing
	for _, path := range paths {
		// A shell's * takes in the marker that Spark leaves beside its output.
		if len(paths) > 1 && filepath.Base(path) == successMarker {
			continue
		}
		before := len(l.paths)
		if err := l.addArgument(path); err != nil {
			return l, err
		}
		if len(l.paths) == before {
			return l, fmt.Errorf("%s: found no data files", displayName(path))
		}
	}
	if len(l.paths) == 0 {
		return l, errors.New("no data file was named")
	}
	return l, nil
}

func (l *listing) addArgument(path string) error {
	if path == stdinPath {
		if slices.Contains(l.paths, stdinPath) {
			return errors.New("standard input can be read only once")
		}
		l.paths = append(l.paths, path)
		return nil
	}
	if _, err := os.Stat(path); err == nil || !strings.ContainsAny(path, "*?[") {
		return l.add(path)
	}
	matches, err := filepath.Glob(path)
	if err != nil {
		return fileError(path, err)
	}
	for _, match := range matches {
		name := filepath.Base(match)
		askedFor := name[0] == filepath.Base(path)[0]
		if askedFor || !l.skips(match) {
			if err := l.add(match); err != nil {
				return err
			}
		}
	}
	return nil
}

// add adds a file, or the files in and below a folder in the order of their names.
func (l *listing) add(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fileError(path, err)
	}
	if !info.IsDir() {
		l.paths = append(l.paths, path)
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return fileError(path, err)
	}
	if key, _, ok := strings.Cut(info.Name(), "="); ok {
		l.notes = append(l.notes, fmt.Sprintf("the values of %q in folder names are not read as a column", key))
	}
	for _, entry := range entries {
		if entry.Name() == "_delta_log" || entry.Name() == ".hoodie" {
			return fmt.Errorf("%s is a versioned table, whose files may hold deleted rows: export it as plain Parquet",
				displayName(path))
		}
		if inner := filepath.Join(path, entry.Name()); !l.skips(inner) {
			if err := l.add(inner); err != nil {
				return err
			}
		}
	}
	return nil
}

const successMarker = "_SUCCESS"

// skips reports whether a file that the user did not name is hidden, an editor's lock or a writer's bookkeeping.
func (l *listing) skips(path string) bool {
	name := filepath.Base(path)
	if name[0] == '_' && name != successMarker {
		l.notes = append(l.notes, fmt.Sprintf("skipped %s, whose name begins with _; name it to read it", displayName(path)))
	}
	return name[0] == '.' || name[0] == '_' || strings.HasPrefix(name, "~$")
}

// displayName returns a name for a file that cannot upset a terminal.
func displayName(path string) string {
	if path == stdinPath {
		return "standard input"
	}
	if path == "" || strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) || r == '\ufffd' }) {
		return strconv.Quote(path)
	}
	return path
}

func fileError(path string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", displayName(path), err)
}
