package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamesStayText(t *testing.T) {
	const controls = "\x1b\u009b\u202e"
	folder := t.TempDir()
	data := "=x" + controls + "z,g,y\n1,a,1\n2,b" + controls + "c,3\n3,a,2\n5,b" + controls + "c,9\n"
	if err := os.WriteFile(filepath.Join(folder, "data.csv"), []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"fit", "data.csv", "--target=y", "--solver=batch", "--trace=-"},
		{"fit", "data.csv", "--target=y", "--solver=batch", "--trace=trace.csv", "--json"},
		{"fit", "data.csv", "--target=g", "--features=y", "--l2=1"},
		{"fit", "data.csv", "--" + controls},
	} {
		cmd := exec.Command("descent", args...)
		cmd.Dir = folder
		said, err := cmd.CombinedOutput()
		if strings.ContainsAny(string(said), controls) || !strings.Contains(string(said), `\u202e`) {
			t.Errorf("%q said %q (%v)", args, said, err)
		}
	}
	if trace, err := os.ReadFile(filepath.Join(folder, "trace.csv")); !strings.Contains(string(trace), ",'=x") {
		t.Errorf("the trace does not escape a formula (%v):\n%s", err, trace)
	}
}
