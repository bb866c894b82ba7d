package cli

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this binary on the PATH as descent.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"descent": func() { os.Exit(Main()) }})
}

const examples = "../../examples"

// TestScripts runs each scenario in a folder that also holds the example data.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS(examples)) },
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": checkJSON},
	})
}

// exits STATUS ARG... runs descent, which must exit with that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec("descent", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// json PATH=VALUE... checks the JSON on standard output. Numbers must agree to seven digits. A key that is
// left out has the value "absent".
func checkJSON(ts *testscript.TestScript, _ bool, args []string) {
	var document any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &document))
	for _, arg := range args {
		path, want, _ := strings.Cut(arg, "=")
		if got := lookUp(document, path); !matches(got, want) {
			ts.Fatalf("%s is %v, want %s", path, got, want)
		}
	}
}

func lookUp(node any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		found := false
		switch parent := node.(type) {
		case map[string]any:
			node, found = parent[key]
		case []any:
			i, err := strconv.Atoi(key)
			if found = err == nil && i < len(parent); found {
				node = parent[i]
			}
		}
		if !found {
			return "absent"
		}
	}
	return node
}

func matches(got any, want string) bool {
	switch got := got.(type) {
	case float64:
		x, err := strconv.ParseFloat(want, 64)
		return err == nil && math.Abs(got-x) <= 1e-7*math.Abs(x)+1e-12
	case bool:
		return strconv.FormatBool(got) == want
	case nil:
		return want == "null"
	}
	return got == want
}
