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

// eachPage runs a parallel subtest on the README and on each page of the manual.
func eachPage(t *testing.T, test func(t *testing.T, path, page string)) {
	paths, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(paths) == 0 {
		t.Fatal("no pages", err)
	}
	for _, path := range append(paths, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, path, readFile(t, path))
		})
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, page string) {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := page
			if link[1] != "" {
				target = readFile(t, filepath.Join(filepath.Dir(path), link[1]))
			}
			if heading := "# " + strings.ReplaceAll(link[2], "-", " ") + "\n"; link[2] != "" && !strings.Contains(strings.ToLower(target), heading) {
				t.Errorf("%s has no such heading", link[0])
			}
		}
	})
}

// Each line of Go in the manual must stand in an example, which go test runs.
func TestManualCodeIsFromTheExamples(t *testing.T) {
	var code string
	for _, pattern := range []string{"*example_test.go", "*/example_test.go"} {
		paths, _ := filepath.Glob("../../" + pattern) // the patterns are well formed
		for _, path := range paths {
			code += words(readFile(t, path))
		}
	}
	eachPage(t, func(t *testing.T, _, page string) {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
			for line := range strings.Lines(block[1]) {
				line, _, _ = strings.Cut(strings.TrimPrefix(line, "import "), "// ")
				if !strings.Contains(code, words(line)) {
					t.Errorf("no example has %q", line)
				}
			}
		}
	})
}

func TestManualCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the commands are for a POSIX shell")
	}
	eachPage(t, runCommands)
}

// runCommands runs each of a page's, whose output must have lines that begin as the quoted ones do, in their order.
func runCommands(t *testing.T, path, page string) {
	folder := exampleFolder(t)
	sessions := regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`\n].*\n)*)").FindAllStringSubmatch(page, -1)
	if len(sessions) == 0 && strings.Contains(page, "```console") {
		t.Fatal("no command was found")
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
		if _, err := os.Stat(filepath.Join(folder, image[1])); err != nil {
			t.Errorf("no command on %s draws its picture: %v", path, err)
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
