package pass

import (
	"fmt"
	"os"
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/tempfile"
)

// A store keeps blocks, so that later passes need not parse them again.
// Only one goroutine at a time may work on a split.
type store struct {
	// splits has nil for a split that is not stored.
	splits [][]record
	keep   Keep
	budget int64
	// dealt says that a deck points into the store, which must therefore stay.
	dealt bool

	mutex    sync.Mutex
	arena    []byte
	grown    int64
	file     *os.File
	fileSize int64
}

// someMemory is what KeepSome may use. It spares most files a second parse, and leaves a fit under 100 MB.
const someMemory = 48 << 20

func (s *store) close() error {
	if s == nil || s.file == nil {
		return nil
	}
	return s.file.Close()
}

// allocate returns memory from the budget, or nil. Chunks double in size, so small data takes little.
func (s *store) allocate(size, rows int) []byte {
	const firstChunk, largestChunk = 64 << 10, 32 << 20
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if size > len(s.arena) {
		budget := s.budget
		if s.keep == KeepSome {
			budget = min(budget, someMemory)
		}
		chunk := min(max(min(max(s.grown, firstChunk), largestChunk), int64(size)), budget-s.grown)
		if chunk < int64(size) {
			return nil
		}
		s.arena = make([]byte, chunk)
		adviseHugePages(s.arena)
		s.grown += chunk
	}
	s.grown += 4 * int64(rows) // for a shuffle of them
	memory := s.arena[:size]
	s.arena = s.arena[size:]
	return memory
}

// reserve returns a place in the spill file.
func (s *store) reserve(size int) (offset int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = tempfile.Scratch(); err != nil {
			return 0, err
		}
	}
	s.fileSize += int64(size)
	return s.fileSize - int64(size), nil
}

// add stores a block and appends its record. It returns nil if there is no room.
func (s *store) add(records []record, b *design.Block, bound bool, buffer *[]byte) (_ []record, err error) {
	r := newRecord(b)
	r.bound = bound
	if r.memory = s.allocate(r.size, r.rows); r.memory != nil {
		r.pack(r.memory, b)
		return append(records, r), nil
	}
	if s.keep != KeepAll {
		return nil, nil
	}
	if r.offset, err = s.reserve(r.size); err != nil {
		return nil, err
	}
	bytes := sized(buffer, r.size)
	r.pack(bytes, b)
	if _, err := s.file.WriteAt(bytes, r.offset); err != nil {
		return nil, tempfile.WriteError(err)
	}
	return append(records, r), nil
}

// load points the block at a record, which is read into the buffer if it was spilled.
func (s *store) load(block *design.Block, r *record, binder *design.Binder, buffer *[]byte) error {
	bytes := r.memory
	if bytes == nil {
		bytes = sized(buffer, r.size)
		if _, err := s.file.ReadAt(bytes, r.offset); err != nil {
			return fmt.Errorf("reading the temporary copy of the data: %w", err)
		}
	}
	if *block = r.view(bytes); !r.bound {
		binder.Bind(block)
		r.bound = r.memory != nil
	}
	return nil
}

func sized(buffer *[]byte, size int) []byte {
	if len(*buffer) < size {
		*buffer = make([]byte, size+size/4)
	}
	return (*buffer)[:size]
}
