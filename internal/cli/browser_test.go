package cli

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const hostileName = "<script>alert(1)</script>"

// browse starts a browser that keeps off the network, and returns what it has complained of or asked for so far.
func browse(t *testing.T) (tab context.Context, events func() []string) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on the PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	tab, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	tab, cancel = chromedp.NewExecAllocator(tab, options...)
	t.Cleanup(cancel)
	tab, cancel = chromedp.NewContext(tab)
	t.Cleanup(cancel)
	var mu sync.Mutex
	var seen []string
	if err := chromedp.Listen(tab, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			seen = append(seen, e.Request.URL)
		case *log.EventEntryAdded:
			seen = append(seen, e.Entry.Text)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown, *page.EventJavascriptDialogOpening:
			seen = append(seen, fmt.Sprintf("%T", e))
		}
	}); err != nil {
		t.Fatal(err)
	}
	return tab, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return seen
	}
}

func TestReportInABrowser(t *testing.T) {
	t.Parallel()
	tab, events := browse(t)
	folder := t.TempDir()
	data, report := filepath.Join(folder, "data.csv"), filepath.Join(folder, "report.html")
	if err := os.WriteFile(data, []byte(strings.Replace(readFile(t, examples+"/four-houses.csv"), "area", hostileName, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	if said, err := exec.Command("descent", "fit", data, "--target", "price", "--features", hostileName, "--rate", "0.5", "--report", report).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		if err := chromedp.Do(tab, steps...); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(script, want string) {
		t.Helper()
		if got, err := chromedp.Run(tab, chromedp.Evaluate[string]("String("+script+")")); err != nil || got != want {
			t.Errorf("%s is %q (%v), want %q", script, got, err, want)
		}
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(report)}).String()
	do(chromedp.EmulateViewport(390, 800), chromedp.Navigate(address))
	expect(`document.documentElement.scrollWidth <= 390`, "true")
	expect(`document.scripts.length`, "1")
	expect(`document.querySelector(".coefficients tr:last-child td").textContent`, hostileName)
	expect(`[...document.querySelectorAll("svg text")].some(t => t.textContent == "`+hostileName+`")`, "true")

	// A rate of 0.5 goes half of the way in one step. The line starts level, at zero.
	const dot, line = `document.querySelectorAll("[data-frames]")[0].getBBox()`, `document.querySelectorAll("[data-frames]")[1].getBBox()`
	expect(`(window.end = `+dot+`.x) > 0 && `+line+`.height > 50`, "true")
	do(chromedp.Focus("input"), chromedp.KeyEvent(kb.Home))
	expect(`(window.start = `+dot+`.x) < end && `+line+`.height == 0`, "true")
	do(chromedp.KeyEvent(kb.ArrowRight))
	expect(`document.querySelector("output").textContent`, "1")
	expect(`((`+dot+`.x - start) / (end - start)).toFixed(2)`, "0.50")

	if seen := events(); len(seen) != 1 || seen[0] != address {
		t.Errorf("the browser should have asked for the page and said nothing, but: %q", seen)
	}
}
