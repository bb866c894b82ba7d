//go:build !windows

package tempfile

import (
	"errors"
	"os"
)

const folderVariable = "TMPDIR"

func createDoomed(path string) (*os.File, error) {
	f, err := os.OpenFile(path, createNew, 0o600)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}
