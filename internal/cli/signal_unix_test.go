//go:build unix

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// endless are runs whose rate is too small to get anywhere, and that no rule stops.
var endless = map[string][]string{
	"fit":      {"fit", examples + "/four-houses.csv", "--target=price", "--rate=1e-12", "--max-iter=0", "--tol=0"},
	"minimize": {"minimize", "(x-1)^2", "--rate=1e-12", "--max-iter=0", "--tol=0"},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func endlessCommand(t *testing.T, name string, more ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "descent", endless[name]...)
	cmd.Args = append(cmd.Args, more...)
	return cmd
}

// awaitTrace returns once iterations have reached the trace's temporary file.
func awaitTrace(t *testing.T, cmd *exec.Cmd, folder string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		paths, _ := filepath.Glob(filepath.Join(folder, ".descent-*"))
		open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", cmd.Process.Pid)) // on Linux it has no name
		for _, link := range open {
			if target, _ := os.Readlink(link); strings.HasPrefix(target, folder) {
				paths = append(paths, link)
			}
		}
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				return
			}
		}
	}
	t.Fatal("the trace never began")
}

func TestSignalPrintsTheBestAndReplacesNothing(t *testing.T) {
	for _, c := range []struct {
		command string
		signal  syscall.Signal
		files   []string
	}{
		{"fit", syscall.SIGINT, []string{"out", "trace"}},
		{"fit", syscall.SIGTERM, []string{"out", "trace"}},
		{"minimize", syscall.SIGINT, []string{"trace"}},
	} {
		t.Run(c.command+" "+c.signal.String(), func(t *testing.T) {
			folder, cmd := t.TempDir(), endlessCommand(t, c.command, "--json")
			for _, flag := range c.files {
				must(t, os.WriteFile(filepath.Join(folder, flag), []byte("old"), 0o600))
				cmd.Args = append(cmd.Args, "--"+flag, filepath.Join(folder, flag))
			}
			var stdout bytes.Buffer
			cmd.Stdout = &stdout
			must(t, cmd.Start())
			awaitTrace(t, cmd, folder)
			must(t, cmd.Process.Signal(c.signal))
			if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
				t.Errorf("ended with %v, want status 130", err)
			}

			var result struct {
				Stop       string
				Converged  bool
				Iterations int
			}
			must(t, json.Unmarshal(stdout.Bytes(), &result))
			if result.Stop != "interrupted" || result.Converged || result.Iterations == 0 {
				t.Errorf("printed %+v", result)
			}
			for _, name := range c.files {
				if text, err := os.ReadFile(filepath.Join(folder, name)); string(text) != "old" {
					t.Errorf("--%s was replaced (%v)", name, err)
				}
			}
			if entries, err := os.ReadDir(folder); len(entries) != len(c.files) {
				t.Errorf("left %v (%v)", entries, err)
			}
		})
	}
}

func TestSecondInterruptKills(t *testing.T) {
	t.Parallel()
	// The level makes the result longer than a pipe holds, so the command is stuck once we stop reading.
	data := filepath.Join(t.TempDir(), "long.csv")
	must(t, os.WriteFile(data, []byte("y,x\n1,a\n2,a\n3,"+strings.Repeat("b", 200_000)+"\n"), 0o600))
	cmd := exec.CommandContext(t.Context(), "descent", "fit", data, "--target=y")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	must(t, err)
	go func() {
		for cmd.Process.Signal(os.Interrupt) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("ended with %v, want status 130", err)
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	cmd := endlessCommand(t, "fit", "--trace=-")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	must(t, err)
	must(t, stdout.Close())
	if err := cmd.Wait(); err == nil || stderr.Len() > 0 {
		t.Errorf("ended with %v and said %q, want a silent failure", err, &stderr)
	}
}

func TestKillLeavesNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can write a file before it has a name")
	}
	folder := t.TempDir()
	cmd := endlessCommand(t, "fit", "--trace", filepath.Join(folder, "trace"))
	must(t, cmd.Start())
	awaitTrace(t, cmd, folder)
	must(t, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	if entries, err := os.ReadDir(folder); err != nil || len(entries) > 0 {
		t.Errorf("left %v (%v)", entries, err)
	}
}
