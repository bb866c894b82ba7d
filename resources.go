package descent

import (
	"cmp"
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// Resources say what a job may use. They never change its result.
type Resources struct {
	// Threads defaults to GOMAXPROCS.
	Threads int
	// Memory is the bytes to stay within. Data that needs more goes to a temporary file.
	// The default is half of what the machine or container has.
	Memory int64
	// Progress hears what share of a pass over the source is done.
	Progress func(share float64)
}

// runner returns what makes the passes over a source. A source on a cluster makes its own.
func (r *Resources) runner(src table.Source) (runner pass.Runner, release func()) {
	if remote, ok := src.(pass.Runner); ok {
		return remote, func() {}
	}
	local := pass.NewLocal(src, r.threads(), r.memory())
	if r.Progress != nil {
		local.Progress = func(done, splits int) { r.Progress(float64(done) / float64(max(splits, 1))) }
	}
	return local, func() { _ = local.Close() } // it only lets go of a temporary file
}

func (r *Resources) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }

func (r *Resources) memory() int64 {
	if r.Memory > 0 {
		return r.Memory
	}
	return DefaultMemory()
}

// DefaultMemory is half of the memory that the machine or container has.
func DefaultMemory() int64 { return defaultMemory() }

var defaultMemory = sync.OnceValue(func() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 4 << 30
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(total / 2)
})
