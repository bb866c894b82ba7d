package pass

import (
	"bufio"
	"os"

	"github.com/descent/descent/internal/tempfile"
)

// A spill is one thread's temporary file. Threads that shared one would wait for each other in the file system.
type spill struct {
	file   *os.File
	writer *bufio.Writer
	size   int64
}

// write appends some bytes, and returns where. They can be read after the next flush.
func (s *spill) write(bytes []byte) (offset int64, err error) {
	if s.file == nil {
		if s.file, err = tempfile.Scratch(); err != nil {
			return 0, err
		}
		// Whole, aligned megabytes let the system keep the file in large pages, which are much quicker to read.
		s.writer = bufio.NewWriterSize(s.file, 1<<20)
	}
	if _, err := s.writer.Write(bytes); err != nil {
		return 0, tempfile.WriteError(err)
	}
	s.size += int64(len(bytes))
	return s.size - int64(len(bytes)), nil
}

func (s *spill) flush() error {
	if s.file == nil {
		return nil
	}
	if err := s.writer.Flush(); err != nil {
		return tempfile.WriteError(err)
	}
	return nil
}

func (s *spill) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}
