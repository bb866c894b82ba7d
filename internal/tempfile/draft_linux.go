package tempfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// createDraft returns a file that appears at path only when name is called, so that even a kill leaves nothing.
// Some file systems, such as NFS, cannot do that.
func createDraft(path string, mode fs.FileMode) (f *os.File, name func() error, err error) {
	folder, _ := filepath.Split(path)
	if f, err = os.OpenFile(cmp.Or(folder, "."), os.O_RDWR|unix.O_TMPFILE, mode); err != nil {
		return createNamed(path, mode)
	}
	self := fmt.Sprintf("/proc/self/fd/%d", f.Fd())
	if _, err := os.Stat(self); err != nil {
		_ = f.Close() // it is empty
		return createNamed(path, mode)
	}
	return f, func() error { return unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) }, nil
}
