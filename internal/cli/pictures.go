package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/rivo/uniseg"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/record"
	"github.com/descent/descent/internal/report"
	"github.com/descent/descent/internal/spark"
)

// pictureFlags name the files that show a job.
type pictureFlags struct{ plot, report string }

func (p *pictureFlags) addFlags(g *flagGroup) {
	g.Var(parsed{set: func(text string) error {
		if p.plot = text; report.Format(text) == "" {
			return errors.New("give a file name that ends in .png, .svg or .pdf")
		}
		return nil
	}}, "plot", "draw the descent in a PNG, SVG or PDF `FILE`")
	g.Var(parsed{set: func(text string) error {
		if p.report = text; text == "" || text == standardStream {
			return errors.New("give a file name, such as report.html")
		}
		return nil
	}}, "report", "write one HTML `FILE` with the verdict, the pictures and a slider")
}

func (p *pictureFlags) wanted() bool { return *p != pictureFlags{} }

// outputs adds the pictures' files to the others.
func (p *pictureFlags) outputs(others ...output) []output {
	return append(others, output{"plot", p.plot}, output{"report", p.report})
}

// writePictures draws all before it replaces any, so an interruption leaves them as they were.
func (a *app) writePictures(ctx context.Context, p *pictureFlags, s *report.Subject) (err error) {
	s.Command = reproduce(a.args)
	var plot, page bytes.Buffer
	if p.plot != "" {
		err = s.WritePlot(&plot, report.Format(p.plot))
	}
	if p.report != "" {
		err = errors.Join(err, s.WritePage(&page))
	}
	if err = errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	return errors.Join(a.writeBuffer(p.plot, &plot), a.writeBuffer(p.report, &page))
}

func (a *app) writeBuffer(path string, content *bytes.Buffer) error {
	if path == "" {
		return nil
	}
	return a.writeData(path, func(w io.Writer) error {
		_, err := content.WriteTo(w)
		return err
	})
}

// reproduce is the command line for a POSIX shell. A Spark URL loses its parameters, since any may be a secret.
func reproduce(args []string) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if url, joined := strings.CutPrefix(arg, "--spark="); joined || i > 0 && args[i-1] == "--spark" {
			args[i] = strings.TrimSuffix(arg, url)
			if address, err := spark.ParseAddress(url); err == nil {
				args[i] += address.String()
			}
		}
	}
	return shellescape.QuoteCommand(append([]string{"descent"}, args...))
}

// watchCurve has an observer, which may be nil, also feed the curve for the terminal. If nobody would see that,
// it changes nothing, and there is no recorder.
func (a *app) watchCurve(observe *func(descent.Iteration) error, json bool) *record.Recorder {
	if json || a.quiet || terminal.Width(os.Stdout) < report.CurveWidth {
		return nil
	}
	recorder, next := record.NewRecorder("", 1), *observe
	*observe = func(it descent.Iteration) error {
		if recorder.Add(record.Step{Index: it.Index, Value: it.Objective}, nil); next == nil {
			return nil
		}
		return next(it)
	}
	return recorder
}

// withCurve sets the recorder's curve beside the top of the text, or else under it. The recorder may be nil.
func withCurve(text string, recorder *record.Recorder, measure string, width int) string {
	if recorder == nil {
		return text
	}
	const gap = 4
	lines, used := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), 0
	below := report.Curve(recorder.Curve(), measure, width)
	if below == nil {
		return text
	}
	for _, line := range lines[:min(len(below), len(lines))] {
		used = max(used, uniseg.StringWidth(line)+gap)
	}
	beside := report.Curve(recorder.Curve(), measure, width-used)
	if beside == nil || len(beside) > len(lines) {
		return text + "\n" + strings.Join(below, "\n") + "\n"
	}
	for i, line := range beside {
		lines[i] += strings.Repeat(" ", used-uniseg.StringWidth(lines[i])) + line
	}
	return strings.Join(lines, "\n") + "\n"
}
