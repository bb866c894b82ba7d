package cli

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/cli/terminal"
	"github.com/descent/descent/internal/model"
)

// resultFlags say in what form a solver's run is reported.
type resultFlags struct {
	json  bool
	trace string
}

func (r *resultFlags) addFlags(g *flagGroup) {
	addJSON(g, &r.json)
	g.Var(fileName(&r.trace), "trace", "write each iteration's parameters, gradient and step to a CSV `FILE`; - prints a table")
}

func addJSON(g *flagGroup, to *bool) { g.BoolVar(to, "json", false, "print the whole result as JSON") }

func (r *resultFlags) check() error {
	if r.json && r.trace == standardStream {
		return usagef("--json and --trace - would both print to standard output: give --trace a file name")
	}
	return nil
}

// observer returns nil if there is neither a trace nor a status line, so that the solver spends nothing on it.
func observer(t *trace, status *terminal.Status, measure string) func(descent.Iteration) error {
	if t == nil && status == nil {
		return nil
	}
	return func(it descent.Iteration) error {
		if status != nil {
			status.Iterating(it.Index, measure, it.Loss)
		}
		if t == nil {
			return nil
		}
		return t.add(it)
	}
}

// A trace writes iterations as they come. Each row has a point, the gradient there, and the step that led to it.
type trace struct {
	out     *bufio.Writer
	measure string // what the loss is called
	// A table is for people, and has widths. Otherwise the trace is CSV, with every digit.
	table   bool
	widths  []int
	flushed time.Time
	rows    int
	values  []float64
}

// traced calls run with the trace for a path, which is nil for none. A file is replaced only if run succeeds.
func (a *app) traced(path, measure string, run func(*trace) error) error {
	switch path {
	case "":
		return run(nil)
	case standardStream:
		t := &trace{out: bufio.NewWriter(a.stdout), measure: measure, table: true}
		err := run(t)
		if t.rows > 0 {
			_ = t.out.WriteByte('\n') // Flush reports it
		}
		return errors.Join(err, t.out.Flush())
	}
	return a.writeData(path, func(w io.Writer) error {
		t := &trace{out: bufio.NewWriterSize(w, bufferSize), measure: measure}
		if err := run(t); err != nil {
			return err
		}
		return t.out.Flush()
	})
}

func (t *trace) add(it descent.Iteration) error {
	if t.rows++; t.rows == 1 {
		if err := t.writeHeader(it.Names); err != nil {
			return err
		}
	}
	t.values = append(t.values[:0], it.Loss, it.GradientNorm, it.Rate, it.Step)
	t.values = append(append(t.values, it.Coefficients...), it.Gradient...)
	if t.table {
		return t.writeTableRow(it.Index)
	}
	line := strconv.AppendInt(t.out.AvailableBuffer(), int64(it.Index), 10)
	for _, x := range t.values {
		line = model.AppendFloat(append(line, ','), x)
	}
	_, err := t.out.Write(append(line, '\n'))
	return err
}

func (t *trace) writeHeader(names []string) error {
	fixed := []string{"iteration", t.measure, "gradient_norm", "rate", "step"}
	heads := slices.Clone(fixed)
	for _, name := range names {
		if slices.Contains(fixed, name) {
			name = "parameter(" + name + ")"
		}
		heads = append(heads, name)
	}
	for _, name := range names {
		heads = append(heads, "gradient("+name+")")
	}
	if t.table {
		const numberWidth = len("-1.23456e-07")
		for i, head := range heads {
			heads[i] = terminal.Line(head)
			t.widths = append(t.widths, max(uniseg.StringWidth(heads[i]), min(i, 1)*numberWidth))
		}
		return t.writeAligned(heads)
	}
	var line []byte
	for _, head := range heads {
		line = append(model.AppendCell(line, []byte(head), false), ',')
	}
	line[len(line)-1] = '\n'
	_, err := t.out.Write(line)
	return err
}

func (t *trace) writeTableRow(index int) error {
	cells := []string{strconv.Itoa(index)}
	for _, x := range t.values {
		cells = append(cells, terminal.Number(x, 6))
	}
	// A slow run shows each row as it comes, and a quick one does not pay for a write on each.
	const patience = 50 * time.Millisecond
	if err := t.writeAligned(cells); err != nil || time.Since(t.flushed) < patience {
		return err
	}
	t.flushed = time.Now()
	return t.out.Flush()
}

func (t *trace) writeAligned(cells []string) error {
	for i, cell := range cells {
		cells[i] = terminal.AlignRight(cell, t.widths[i])
	}
	_, err := t.out.WriteString(strings.Join(cells, terminal.Gap) + "\n")
	return err
}
