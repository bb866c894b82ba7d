package pass

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/reuse"
)

// A store keeps blocks, so that later passes need not parse them again.
// Only one goroutine at a time may work on a split.
type store struct {
	// splits has nil for a split that is not stored.
	splits [][]record
	keep   Keep
	budget int64
	// spills has one for each thread.
	spills []spill
	// dealt says that a deck points into the store, which must therefore stay.
	dealt bool

	mutex sync.Mutex
	arena []byte
	grown int64
}

// someMemory is what KeepSome may use. It spares most files a second parse, and leaves a fit under 100 MB.
const someMemory = 48 << 20

// eachSpill is safe on a nil store.
func (s *store) eachSpill(do func(*spill) error) (err error) {
	for i := 0; s != nil && i < len(s.spills); i++ {
		err = cmp.Or(err, do(&s.spills[i]))
	}
	return err
}

func (s *store) spilled() (bytes int64) {
	for _, spill := range s.spills {
		bytes += spill.size
	}
	return bytes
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

// add stores a block and appends its record. It returns nil if there is no room.
func (s *store) add(records []record, b *design.Block, bound bool, thread int, buffer *[]byte) (_ []record, err error) {
	r := newRecord(b)
	r.bound = bound
	if r.memory = s.allocate(r.size, r.rows); r.memory != nil {
		r.pack(r.memory, b)
		return append(records, r), nil
	}
	if s.keep != KeepAll {
		return nil, nil
	}
	bytes := reuse.Slice(buffer, r.size)
	r.pack(bytes, b)
	if r.offset, err = s.spills[thread].write(bytes); err != nil {
		return nil, err
	}
	r.file = s.spills[thread].file
	return append(records, r), nil
}

// load points the block at a record, which is read into the buffer if it was spilled.
func (s *store) load(block *design.Block, r *record, binder *design.Binder, buffer *[]byte) error {
	bytes := r.memory
	if bytes == nil {
		bytes = reuse.Slice(buffer, r.size)
		if _, err := r.file.ReadAt(bytes, r.offset); err != nil {
			return fmt.Errorf("reading the temporary copy of the data: %w", err)
		}
	}
	if *block = r.view(bytes); !r.bound {
		binder.Bind(block)
		r.bound = r.memory != nil
	}
	return nil
}
