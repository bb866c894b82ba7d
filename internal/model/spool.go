package model

import (
	"io"
	"os"

	"github.com/descent/descent/internal/tempfile"
)

// A spool holds output back until it is known to be whole: the start in memory, and the rest in a temporary file.
type spool struct {
	// room is the most bytes to hold in memory, and size the bytes taken.
	room, size int
	held       [][]byte
	file       *os.File
}

// Take keeps the text, which must not change afterwards.
func (s *spool) Take(text []byte) (err error) {
	if s.file == nil {
		if s.size += len(text); s.size <= s.room {
			s.held = append(s.held, text)
			return nil
		}
		if s.file, err = tempfile.Scratch(); err != nil {
			return err
		}
	}
	if _, err := s.file.Write(text); err != nil {
		return tempfile.WriteError(err)
	}
	return nil
}

func (s *spool) Restart() (err error) {
	if s.file != nil {
		err = s.file.Close()
	}
	*s = spool{room: s.room}
	return err
}

func (s *spool) copyTo(w io.Writer) error {
	for _, text := range s.held {
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	if s.file == nil {
		return nil
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(w, s.file)
	return err
}
