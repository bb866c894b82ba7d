//go:build linux || darwin

package kernel

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// guardedFloats returns n floats that end at, or else start at, a page that faults when touched.
// QEMU 7 wrongly faults on the unselected lanes of an AVX2 masked load, so on amd64 this needs a real CPU.
func guardedFloats(t *testing.T, n int, atEnd bool) (data []float64, release func()) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	page := os.Getpagesize()
	size := roundUp(n*floatBytes, page)
	region, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	must(err)
	must(syscall.Mprotect(region[:page], syscall.PROT_NONE))
	must(syscall.Mprotect(region[page+size:], syscall.PROT_NONE))
	first := page
	if atEnd {
		first += size - n*floatBytes
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&region[first])), n), func() { must(syscall.Munmap(region)) }
}
