package spark

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestSparkCommand runs the real binary, which is its own worker.
func TestSparkCommand(t *testing.T) {
	url, folder, data := clusterURL(t), t.TempDir(), sales(t, 60000)
	binary, model := filepath.Join(folder, "descent"), filepath.Join(folder, "model.json")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/descent").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	command := func(line string, args ...string) *exec.Cmd {
		return exec.CommandContext(ctx, binary, append(strings.Fields(line), args...)...)
	}
	loss := func(t *testing.T, line string, args ...string) float64 {
		cmd := command(line+" --json --quiet", args...)
		cmd.Stderr = t.Output()
		var result struct{ Loss *float64 }
		if out, err := cmd.Output(); err != nil || json.Unmarshal(out, &result) != nil || result.Loss == nil {
			t.Fatalf("%v: %s", err, out)
		}
		return *result.Loss
	}
	c := connect(t, "")
	execute(t, c, "CREATE OR REPLACE GLOBAL TEMPORARY VIEW sales (%s) USING csv OPTIONS (path '%s', header true)", salesSchema, data)
	const fit = "fit --target price --features a,b,town"
	want := loss(t, fit, data)

	t.Run("fit and score", func(t *testing.T) {
		near(t, "files", loss(t, fit, data, "--spark", url+"/;x-key=SECRET", "--out", model), want)
		near(t, "table", loss(t, fit, "--spark", url, "--spark-table", "global_temp.sales"), want)
		near(t, "score of files", loss(t, "score", model, data, "--spark", url, "--spark-worker", binary), want)
		near(t, "score of table", loss(t, "score", model, "--spark", url, "--spark-table", "global_temp.sales"), want)
		if strings.Contains(string(must(os.ReadFile(model))), "SECRET") {
			t.Error("the model holds the URL")
		}
	})

	t.Run("interrupt", func(t *testing.T) {
		execute(t, c, "CREATE OR REPLACE GLOBAL TEMPORARY VIEW endless AS SELECT price, a + id AS a FROM global_temp.sales CROSS JOIN range(50000)")
		started := filepath.Join(folder, "started")
		worker := write(t, filepath.Join(folder, "worker"), "#!/bin/bash\necho >>"+shellWord(started)+"\nexec "+shellWord(binary)+` "$@"`)
		cmd := command("fit --target price --spark-table global_temp.endless", "--spark", url, "--spark-worker", worker)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for log := []byte{}; len(log) < 2 && ctx.Err() == nil; log, _ = os.ReadFile(started) {
			time.Sleep(10 * time.Millisecond)
		}
		if err := cmd.Process.Signal(os.Interrupt); err != nil || cmd.Wait() == nil || cmd.ProcessState.ExitCode() != 130 {
			t.Fatalf("got %v, %v", err, cmd.ProcessState)
		}
		// Three billion rows would hold both cores until long after the deadline.
		near(t, "the next fit", loss(t, fit, data, "--spark", url), want)
	})
}
