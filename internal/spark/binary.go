package spark

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// WorkerCommand is the argument with which executors start the binary. It must then call [Serve] with the next one.
const WorkerCommand = "spark-worker"

// contentHash tells this binary from other builds. It guards against mistakes, so a fast hash will do.
var contentHash = sync.OnceValues(func() (string, error) {
	hash := xxhash.New()
	err := copyBinary(hash)
	return fmt.Sprintf("%016x", hash.Sum64()), err
})

func copyBinary(w io.Writer) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	_, err = io.Copy(w, file)
	return err
}

// buildID is what a driver and an installed worker must share: the version, which lets them differ in
// system and processor, or else the content, for a build of uncommitted code.
func buildID() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version, nil
	}
	return contentHash()
}

// anyBuild stands for the ID of a worker that was found by its content hash.
const anyBuild = "uploaded"

// A launcher is the shell script that starts a task's worker. Where there is none, it answers noWorker.
// Every script reads all its input, since Spark takes a broken pipe for a failure.
type launcher struct {
	script string
	// upload is the name under which the script looks for this binary, unless it runs an installed one.
	upload string
}

const (
	// A task has one core, however many its machine has.
	startWorker = `GOMAXPROCS=1 exec "$w" ` + WorkerCommand
	giveUp      = `cat >/dev/null; echo '` + noWorker + `'`
)

// uploadedLauncher finds the binary in the folder of any session, so only the first run has to upload it.
func uploadedLauncher() (launcher, error) {
	hash, err := contentHash()
	name := "descent-" + hash
	return launcher{
		script: fmt.Sprintf(`for w in ./%s ./*/%[1]s; do [ -x "$w" ] && %s %s; done; %s`, name, startWorker, anyBuild, giveUp),
		upload: name,
	}, err
}

func installedLauncher(path string) (launcher, error) {
	id, err := buildID()
	return launcher{
		script: fmt.Sprintf(`w=%s; command -v -- "$w" >/dev/null && %s %s; %s`, shellWord(path), startWorker, shellWord(id), giveUp),
	}, err
}

// shellWord spells every byte as an escape, which leaves nothing for bash or for Spark's ${variables} to act on.
func shellWord(text string) string {
	var escaped []byte
	for _, b := range []byte(text) {
		escaped = fmt.Appendf(escaped, `\x%02x`, b)
	}
	return "$'" + string(escaped) + "'"
}

// using is the clause of a TRANSFORM that runs the script.
func (l launcher) using() string {
	return "USING '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(l.script) + "' AS (reply STRING)"
}
