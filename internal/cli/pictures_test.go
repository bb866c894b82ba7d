package cli

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/report"
)

func TestAwkwardRunsDraw(t *testing.T) {
	t.Parallel()
	folder := exampleFolder(t)
	for command, want := range map[string]string{
		"fit four-houses.csv --target price":                                                                     "Solved directly",
		"fit four-houses.csv --target price --rate 1e300":                                                        "Diverged",
		"fit four-houses.csv --target price --rate 0.1 --max-iter 1":                                             "Not converged after 1 iteration",
		"fit four-houses.csv --target price --rate 5e-7 --no-standardize --max-iter 100000":                      "raw features",
		"fit four-houses.csv --formula price~1":                                                                  "Graph and steps",
		"fit four-houses.csv --target price --no-intercept":                                                      "The line over the data",
		"fit four-houses.csv --target price --solver batch --timeout 1ns":                                        "Not converged",
		"fit four-houses.csv --formula price~area --family multinomial":                                          "Add a penalty",
		"fit houses.csv --target town --l2 0.1 --holdout 0.2":                                                    "Calibration",
		"fit houses.csv --target price --l1 auto":                                                                "Penalty path",
		"fit houses.csv --target price --family huber --weights rooms --offset age":                              "Residuals",
		"compare houses.csv --target rooms --family poisson --features area":                                     "Distance to the best loss",
		"compare houses.csv --target price --features area --solvers batch,momentum --rates auto --scaling both": "of 24 runs",
		"minimize 0*x+0*y":                                 "The surface is flat",
		"minimize x*log(x)+y^2 --start x=2,y=1":            "Blank is",
		"minimize x+y^2":                                   "--bounds",
		"minimize 1e-300*(x-1e15)^2 --start x=1e15":        "Graph and steps",
		"minimize sin(900*x)*cos(1100*y) --starts 30":      "The first 24 are drawn",
		"maximize 1-a^2-b^2-c^2 --start a=1 --rates 0.1,2": "shade: higher",
	} {
		cmd := exec.Command("descent", append(strings.Fields(command), "--plot", "plot.svg", "--report", "page.html")...)
		cmd.Dir = folder
		if said, err := cmd.CombinedOutput(); err != nil && cmd.ProcessState.ExitCode() != exitNotConverged {
			t.Errorf("%s: %v\n%s", command, err, said)
			continue
		}
		plot, page := readFile(t, filepath.Join(folder, "plot.svg")), readFile(t, filepath.Join(folder, "page.html"))
		if !strings.Contains(page, want) || len(page) > 2e6 {
			t.Errorf("%s: the page of %d bytes should be under 2 MB, and say %q", command, len(page), want)
		}
		if bad := regexp.MustCompile(`="[^"<>]*(NaN|Inf)`).FindString(plot + page); bad != "" {
			t.Errorf("%s: draws at %s", command, bad)
		}
		var err error
		for decoder := xml.NewDecoder(strings.NewReader(plot)); err == nil; {
			_, err = decoder.Token()
		}
		if err != io.EOF {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestReproducedCommand(t *testing.T) {
	got := reproduce([]string{"fit", "my data.csv", "--target", "it's $(x)", "--spark", "sc://h:1/;token=SECRET", "--spark=sc://h:2/;key=SECRET", "--spark", "SECRET"})
	if want := `descent fit 'my data.csv' --target 'it'"'"'s $(x)' --spark sc://h:1 --spark=sc://h:2 --spark ''`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInterruptionWritesNoPicture(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	folder := t.TempDir()
	flags := &pictureFlags{report: filepath.Join(folder, "page.html")}
	err := new(app).writePictures(ctx, flags, &report.Subject{Measure: "loss", Recording: &descent.Recording{}})
	if written, _ := filepath.Glob(filepath.Join(folder, "*")); !errors.Is(err, context.Canceled) || written != nil {
		t.Errorf("got %v, and wrote %q", err, written)
	}
}

func TestCurveFitsTheTerminal(t *testing.T) {
	recorder := record.NewRecorder("", 1)
	for i := range 5000 {
		recorder.Add(record.Step{Index: i, Value: 1.234e-100 / float64(1+i*i)}, nil)
	}
	text := strings.Repeat("a line of a table\n", 10)
	for width := 20; width < 120; width++ {
		got := withCurve(text, recorder, "loss", width)
		for line := range strings.Lines(got) {
			if uniseg.StringWidth(line) > width {
				t.Fatalf("too wide for %d columns:\n%s", width, got)
			}
		}
		drawn, beside := strings.Contains(got, "1.234e-100 │"), strings.Count(got, "\n") == 10
		if drawn != (width >= report.CurveWidth) || width > 60 && !beside {
			t.Fatalf("in %d columns:\n%s", width, got)
		}
	}
}
