package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestTutorial runs each command, whose output must have lines that begin as the quoted ones do, in their order.
func TestTutorial(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands are for a POSIX shell")
	}
	page, folder := readFile(t, "../../docs/tutorial.md"), exampleFolder(t)
	sessions := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`\n].*\n)*)").FindAllStringSubmatch(page, -1)
	if len(sessions) == 0 {
		t.Fatal("the tutorial has no commands")
	}
	for _, session := range sessions {
		cmd := exec.Command("sh", "-c", session[1])
		cmd.Dir = folder
		said, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != exitNotConverged {
			t.Errorf("%s: %v", session[1], err)
		}
		lines := strings.Split(string(said), "\n")
		for quoted := range strings.Lines(session[2]) {
			at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(words(line), words(quoted)) })
			if at < 0 {
				t.Errorf("%s: no line like %q in\n%s", session[1], quoted, said)
			}
			lines = lines[at+1:]
		}
	}
	for _, image := range regexp.MustCompile(`\]\(images/(.*)\)`).FindAllStringSubmatch(page, -1) {
		for _, path := range []string{filepath.Join(folder, image[1]), "../../docs/images/" + image[1]} {
			if _, err := os.Stat(path); err != nil {
				t.Error(err)
			}
		}
	}
}

func words(line string) string { return strings.Join(strings.Fields(line), " ") + " " }

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func exampleFolder(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(examples)); err != nil {
		t.Fatal(err)
	}
	return folder
}
