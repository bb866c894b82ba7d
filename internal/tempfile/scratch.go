// Package tempfile makes files that leave nothing half-written behind.
package tempfile

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
)

// Scratch returns an empty file in [os.TempDir] that is gone once it is closed or the process ends,
// however it ends.
func Scratch() (*os.File, error) {
	f, err := createDoomed(filepath.Join(os.TempDir(), "descent-"+rand.Text()))
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w; %s", err, moveHint)
	}
	return f, nil
}

// WriteError explains a failed write to a [Scratch] file, which most often means a full disk.
func WriteError(err error) error {
	return fmt.Errorf("cannot write a temporary file: %w; free some space or %s", err, moveHint)
}

const (
	createNew = os.O_RDWR | os.O_CREATE | os.O_EXCL
	moveHint  = "set " + folderVariable + " to another folder"
)
