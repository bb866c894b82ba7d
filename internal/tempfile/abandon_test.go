//go:build unix

package tempfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAbandonLeavesNothing(t *testing.T) {
	folder, exit := t.TempDir(), errors.New("the process ends here")
	err := Replace(filepath.Join(folder, "out"), func(io.Writer) error {
		Abandon()
		if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
			t.Errorf("left %v (%v)", entries, err)
		}
		return exit
	})
	if !errors.Is(err, exit) {
		t.Error(err)
	}
}
