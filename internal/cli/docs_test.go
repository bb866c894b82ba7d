package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

const referenceIntroduction = `# Commands

This page is the output of ~--help~. To regenerate it, run ~go test ./internal/cli -run Reference -update~.
The examples run in the ~examples~ folder.

For completion of commands, flags and their values, load the script for your shell (bash, zsh, fish or powershell):

~~~sh
source <(descent completion bash)
~~~
`

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	commands := []string{""}
	for _, cmd := range new(app).rootCommand().Commands() {
		if cmd.IsAvailableCommand() {
			commands = append(commands, " "+cmd.Name())
		}
	}
	page := strings.ReplaceAll(referenceIntroduction, "~", "`")
	for _, name := range commands {
		help, err := exec.Command("descent", strings.Fields(name+" --help")...).Output()
		if err != nil {
			t.Fatal(err)
		}
		page += fmt.Sprintf("\n## descent%s\n\n```text\n%s```\n", name, help)
	}
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if saved, err := os.ReadFile(path); strings.ReplaceAll(string(saved), "\r\n", "\n") != page {
		t.Errorf("docs/commands.md is stale (%v): run go test ./internal/cli -run Reference -update", err)
	}
}

// TestHelpExamplesRun takes the examples in order, since later ones use the model that the first saves.
func TestHelpExamplesRun(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples are for a POSIX shell")
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(examples)); err != nil {
		t.Fatal(err)
	}
	root := new(app).rootCommand()
	lines := root.Example
	for _, cmd := range root.Commands() {
		lines += "\n" + cmd.Example
	}
	for line := range strings.Lines(lines) {
		if strings.Contains(line, "--spark") {
			continue // it needs a cluster
		}
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = folder
		if said, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", line, err, said)
		}
	}
}
