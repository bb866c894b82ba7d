package tempfile

import (
	"os"

	"golang.org/x/sys/windows"
)

const folderVariable = "TMP"

func createDoomed(path string) (*os.File, error) {
	return os.OpenFile(path, createNew|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
