package cli

import (
	"cmp"
	"errors"
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/dustin/go-humanize"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
)

func resourceFlags(r *descent.Resources) func(*flagGroup) {
	return func(g *flagGroup) {
		addThreads(g, &r.Threads)
		g.Var(byteSize(&r.Memory), "memory", "stay within a `SIZE` such as 512MB; data beyond it goes to a temporary file "+
			"(default: half of the machine's or container's)")
	}
}

func addThreads(g *flagGroup, to *int) {
	g.Var(count(to, 0), "threads", "use `N` threads; the result is the same (default: all cores)")
}

func byteSize(to *int64) parsed {
	return parsed{set: func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size < humanize.MByte || size > math.MaxInt64 {
			return errors.New("give a size of 1MB or more with its unit, such as 512MB or 4GB")
		}
		*to = int64(size)
		return nil
	}}
}

// startWork holds the whole process to the resources, and has their progress shown on the status line that it
// returns. That may be nil, and the caller must stop it.
func (a *app) startWork(r *descent.Resources, streaming bool) *terminal.Status {
	if r.Threads > 0 && r.Threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(r.Threads)
	}
	if r.Memory > 0 || os.Getenv("GOMEMLIMIT") == "" {
		// The runtime does not count the program's code. Under the floor, it would do little but collect.
		const code, floor = 16 << 20, 48 << 20
		debug.SetMemoryLimit(max(cmp.Or(r.Memory, descent.DefaultMemory())-code, floor))
	}
	if os.Getenv("GOGC") == "" {
		postponeCollection()
	}
	status := a.startStatus(streaming)
	if status != nil {
		r.Progress = status.Reading
	}
	return status
}

// postponeCollection moves the first garbage collection from a heap of 4 MB to one of 32 MB. Nearly all that a job
// allocates at its start is buffers that it keeps.
func postponeCollection() {
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
