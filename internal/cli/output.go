package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/tempfile"
)

// standardStream is the path that stands for standard input or output.
const standardStream = "-"

// An output is a file that a flag names. Its path is empty if the flag was not given.
type output struct{ flag, path string }

// replaces reports whether writing the output puts a new file in place, as it does not for a pipe or a device.
func (o output) replaces() bool {
	if o.path == "" || o.path == standardStream {
		return false
	}
	info, err := os.Stat(o.path)
	return err != nil || info.Mode().IsRegular() || info.IsDir()
}

// checkOutputs refuses outputs that cannot be written, or that would overwrite an input or each other.
func checkOutputs(outputs []output, inputs []string) error {
	if err := checkNotInputs(outputs, inputs); err != nil {
		return err
	}
	abandon := errors.New("only a trial")
	for i, out := range outputs {
		if !out.replaces() {
			continue
		}
		for _, other := range outputs[:i] {
			if other.replaces() && sameDestination(out.path, other.path) {
				return usagef("--%s and --%s are both %q: give each a file of its own", other.flag, out.flag, out.path)
			}
		}
		if err := tempfile.Replace(out.path, func(io.Writer) error { return abandon }); !errors.Is(err, abandon) {
			return err
		}
	}
	return nil
}

func checkNotInputs(outputs []output, inputs []string) error {
	for _, out := range outputs {
		if !out.replaces() {
			continue
		}
		for _, in := range inputs {
			if sameFile(out.path, in) {
				return usagef("--%s %q would overwrite an input: choose another name", out.flag, out.path)
			}
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	if b == standardStream {
		second, err = os.Stdin.Stat()
	}
	return err == nil && os.SameFile(first, second)
}

// sameDestination also knows two names for a file that does not exist yet.
func sameDestination(a, b string) bool {
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

// writeData sends what write writes to a file, or to standard output if the path is empty or "-".
// After an error, the file is as it was.
func (a *app) writeData(path string, write func(io.Writer) error) error {
	if path == "" || path == standardStream {
		return write(a.dataOut())
	}
	return tempfile.Replace(path, func(w io.Writer) error {
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			w = terminal.Safe(w)
		}
		return write(w)
	})
}
