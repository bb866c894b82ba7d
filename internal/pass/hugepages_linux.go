package pass

import "golang.org/x/sys/unix"

// adviseHugePages spares a large chunk most of its page faults, which otherwise cost more than filling it.
func adviseHugePages(chunk []byte) {
	if len(chunk) >= 2<<20 {
		_ = unix.Madvise(chunk, unix.MADV_HUGEPAGE) // only advice
	}
}
