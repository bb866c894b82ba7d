package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"

	"github.com/parquet-go/parquet-go/format"

	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// windowSize is how much of a stored page is read at once: enough to hide the cost of a system call,
// and little enough that the windows of a few dozen columns stay in the second-level cache.
const windowSize = 32 << 10

// A body is the decompressed content of a page, consumed from front to back.
//
// Measurements seldom compress, so many pages are stored: their bytes stand in the file as they are, either
// uncompressed or as a few long Snappy literals. Those are read a window at a time, straight to where they are used.
type body struct {
	input table.Input
	// ready is the next bytes, and stored is where the rest are.
	ready  []byte
	stored []extent
	// unread is the total size of stored.
	unread int
	// prefix is a version 2 page's levels.
	prefix []byte

	memory  []uint64
	extents []extent
}

// An extent is a range of the file.
type extent struct {
	offset int64
	size   int
}

// A workspace is what the columns of one reader can share.
type workspace struct {
	decompressor
	compressed []byte
	levels     []uint64
}

func (b *body) load(h *pageHeader, work *workspace) error {
	b.ready, b.stored, b.unread = nil, nil, 0
	if h.codec == format.Uncompressed && h.size-h.prefix != h.decodedSize {
		return damaged("an uncompressed page has two sizes")
	}
	if h.checksum == 0 && b.findStored(h) {
		reuse.Slice(&b.prefix, h.prefix)
		b.stored, b.unread = b.extents, h.decodedSize
		return readAt(b.input, b.prefix, h.offset)
	}
	reuse.Slice(&work.compressed, h.size)
	if err := readAt(b.input, work.compressed, h.offset); err != nil {
		return err
	}
	if h.checksum != 0 && crc32.ChecksumIEEE(work.compressed) != h.checksum {
		return damaged("the page at byte %d fails its checksum", h.offset)
	}
	b.prefix, b.ready = append(b.prefix[:0], work.compressed[:h.prefix]...), b.space(h.decodedSize)
	if h.codec == format.Uncompressed || h.decodedSize == 0 {
		copy(b.ready, work.compressed[h.prefix:])
		return nil
	}
	return work.decompress(h.codec, b.ready, work.compressed[h.prefix:])
}

// space returns memory whose end is aligned. Plain values run to the end of a page, so that aligns them too.
func (b *body) space(size int) []byte {
	reuse.Slice(&b.memory, (size+7)/8)
	all := reinterpret[byte](b.memory)
	return all[len(all)-size:]
}

// findStored sets extents, and reports whether they make up the page.
func (b *body) findStored(h *pageHeader) bool {
	offset, end := h.offset+int64(h.prefix), h.offset+int64(h.size)
	b.extents = b.extents[:0]
	if h.codec == format.Uncompressed {
		b.extents = append(b.extents, extent{offset, h.decodedSize})
		return true
	}
	if h.codec != format.Snappy || h.decodedSize < windowSize || end-offset <= int64(h.decodedSize) {
		return false
	}
	var tag [binary.MaxVarintLen32]byte
	if readAt(b.input, tag[:], offset) != nil {
		return false
	}
	left, length := binary.Uvarint(tag[:])
	if length <= 0 || left != uint64(h.decodedSize) {
		return false
	}
	for offset += int64(length); offset < end; {
		if readAt(b.input, tag[:], offset) != nil { // The footer follows, so this stays within the file.
			return false
		}
		size, length := snappyLiteral(tag[:])
		if length == 0 || size > left || size < min(left, windowSize) {
			return false
		}
		b.extents = append(b.extents, extent{offset + int64(length), int(size)})
		offset, left = offset+int64(length)+int64(size), left-size
	}
	return offset == end && left == 0
}

// snappyLiteral returns the size of the literal that tag begins, and the tag's length, which is 0 for a copy.
func snappyLiteral(tag []byte) (size uint64, length int) {
	const longestInline = 60
	if tag[0]&3 != 0 {
		return 0, 0
	}
	if size = uint64(tag[0]>>2) + 1; size <= longestInline {
		return size, 1
	}
	bytes := int(size - longestInline)
	return uint64(binary.LittleEndian.Uint32(tag[1:]))&(1<<(8*bytes)-1) + 1, 1 + bytes
}

func (b *body) left() int { return len(b.ready) + b.unread }

// take returns the next size bytes, which are valid until it is called again.
// If it must read from the file, it reads at least ahead bytes.
func (b *body) take(size, ahead int) ([]byte, error) {
	if size < 0 || size > b.left() {
		return nil, errShortPage
	}
	if size > len(b.ready) {
		if err := b.refill(min(max(size, ahead), b.left())); err != nil {
			return nil, err
		}
	}
	taken := b.ready[:size:size]
	b.ready = b.ready[size:]
	return taken, nil
}

func (b *body) rest() ([]byte, error) { return b.take(b.left(), 0) }

// takeSized returns bytes that follow their 32-bit length.
func (b *body) takeSized() ([]byte, error) {
	size, err := b.take(4, 0)
	if err != nil {
		return nil, err
	}
	return b.take(int(int32(binary.LittleEndian.Uint32(size))), 0)
}

func (b *body) refill(size int) error {
	window := b.space(size)
	filled := copy(window, b.ready)
	b.ready, b.unread = window, b.unread-(size-filled)
	for filled < size {
		next := &b.stored[0]
		n := min(next.size, size-filled)
		if err := readAt(b.input, window[filled:filled+n], next.offset); err != nil {
			return err
		}
		filled, next.offset, next.size = filled+n, next.offset+int64(n), next.size-n
		if next.size == 0 {
			b.stored = b.stored[1:]
		}
	}
	return nil
}

// reinterpret views the memory of s, which must be aligned for To, as another type.
func reinterpret[To, From byte | uint64 | float64 | float32](s []From) []To {
	size := len(s) * int(unsafe.Sizeof(From(0))) / int(unsafe.Sizeof(To(0)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), size)
}

// isNative reports whether little-endian 64-bit values in data can be used where they are.
func isNative(data []byte) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(data)))%8 == 0 && binary.NativeEndian.Uint16([]byte{1, 0}) == 1
}
