package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/tempfile"
)

const (
	exitFailure      = 1
	exitUsage        = 2
	exitNotConverged = 3
	exitInterrupted  = 130
	exitClosedPipe   = 141 // what a shell reports for any program that SIGPIPE ends
)

const exitStatusHelp = `Results go to standard output; notes, progress and errors to standard error.

Exit status:
  0    done, converged
  1    bad data, or a file that cannot be read or written
  2    bad usage
  3    did not converge; the model is saved at a limit, but not after divergence or separation
  130  interrupted; the best result so far is printed, and no file is replaced`

// A usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// finish reports how a command ended, and returns the exit status.
func (a *app) finish(ctx context.Context, cmd *cobra.Command, err error) int {
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && !errors.Is(err, descent.ErrNotConverged):
		a.tell("descent: interrupted; no file was replaced")
		return exitInterrupted
	case isClosedPipe(err):
		return exitClosedPipe
	}
	a.tell("descent: " + strings.ReplaceAll(strings.TrimRight(err.Error(), "\n"), "\n\t", "\n  ")) // cobra indents with tabs
	if _, usage := errors.AsType[usageError](err); usage || errors.Is(err, descent.ErrOptions) {
		a.tell("See '" + cmd.CommandPath() + " --help'.")
		return exitUsage
	}
	if errors.Is(err, descent.ErrNotConverged) {
		return exitNotConverged
	}
	return exitFailure
}

// isClosedPipe is for where SIGPIPE is ignored or does not exist.
func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData = 109, 232
	errno, _ := errors.AsType[syscall.Errno](err)
	return errno == syscall.EPIPE || runtime.GOOS == "windows" && (errno == windowsBrokenPipe || errno == windowsNoData)
}

// interruptible returns a context that the first Ctrl-C or SIGTERM cancels. A second one ends the process at once.
func interruptible() (context.Context, context.CancelFunc) {
	// Wrappers such as timeout(1) signal both the process and its group, which is one request and not two.
	const echo = 100 * time.Millisecond
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		first := time.Now()
		for range signals {
			if time.Since(first) > echo {
				tempfile.Abandon()
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx, cancel
}
