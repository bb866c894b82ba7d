package descent_test

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent"
)

// needTool skips the test without a tool, unless .ci/export has promised that all are there.
func needTool(t *testing.T, found bool, what string) {
	t.Helper()
	if !found && os.Getenv("DESCENT_EXPORT_REQUIRED") != "" {
		t.Fatalf("needs %s", what)
	} else if !found {
		t.Skipf("needs %s", what)
	}
}

func runTool(t *testing.T, input string, command ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %.2000s", command[0], err, stderr.String())
	}
	return string(output)
}

// An engine runs SQL, and prints CSV.
type engine struct {
	command []string
	setup   string
	// text spells a string in hexadecimal, which shares no logic with the export's quoting.
	text string
	// types are those of columns of fractions and of whole numbers, and missing is their missing value.
	types   [2]string
	missing [2]string
}

func (e engine) create(g *grid) string {
	definitions, rows := []string{"id INTEGER"}, make([]string, g.rows)
	for _, c := range g.columns {
		kind, whole := "TEXT", 0
		if !slices.ContainsFunc(c.numbers, func(x float64) bool { return math.Abs(x-math.Trunc(x)) > 0 }) {
			whole = 1
		}
		for i := range rows {
			cell := "NULL"
			if c.levels == nil {
				if kind, cell = e.types[whole], fmt.Sprint(c.numbers[i]); cell == "NaN" {
					cell = e.missing[whole]
				}
			} else if c.levels[i] != "" {
				cell = fmt.Sprintf(e.text, hex.EncodeToString([]byte(c.levels[i])))
			}
			rows[i] += ", " + cell
		}
		definitions = append(definitions, `"`+strings.ReplaceAll(c.name, `"`, `""`)+`" `+kind)
	}
	script := e.setup + "\nCREATE TEMPORARY TABLE data (" + strings.Join(definitions, ", ") + ");\n"
	for i, row := range rows {
		script += fmt.Sprintf("INSERT INTO data VALUES (%d%s);\n", i, row)
	}
	return script
}

func (e engine) predict(t *testing.T, m *descent.Model, g *grid) []outcome {
	output := runTool(t, e.create(g)+"SELECT "+written(t, m.WriteSQL)+" FROM data ORDER BY id;\n", e.command...)
	var text string
	for line := range strings.Lines(output) {
		text += cmp.Or(strings.TrimSpace(line), `""`) + "\n" // a lone NULL is a blank line
	}
	return outcomesOf(t, m, text)
}

func (e engine) check(t *testing.T) {
	for _, d := range deployments(t) {
		if d.rows.index == nil {
			t.Run(d.name+" "+e.types[0], func(t *testing.T) { d.wantOutcomes(t, e.predict(t, d.model, d.rows)) })
		}
	}
}

func sqlite(t *testing.T) engine {
	program, err := exec.LookPath("sqlite3")
	needTool(t, err == nil, "sqlite3")
	return engine{
		command: []string{program, "-bail", "-csv", "-init", os.DevNull, ":memory:"}, text: "CAST(x'%s' AS TEXT)",
		types: [2]string{"REAL", "INTEGER"}, missing: [2]string{"NULL", "NULL"},
	}
}

func TestExportToSQLite(t *testing.T) {
	e := sqlite(t)
	e.check(t)
	// This is what importing a CSV file makes.
	e.types, e.missing = [2]string{"TEXT", "TEXT"}, [2]string{"''", "'NA'"}
	e.check(t)
}

func TestExportToSQLiteNeverMakesUpAColumn(t *testing.T) {
	e, m := sqlite(t), parseModel(t, modelText(t, housesModel))
	e.setup = ".output " + os.DevNull + "\n.dbconfig dqs_dml on\n.output"
	columns := []gridColumn{{"area", []float64{4}, nil}, {"rooms", []float64{2}, nil}, {"town", nil, []string{"York"}}, {"fees", []float64{0}, nil}}
	wantClose(t, "price", e.predict(t, m, &grid{rows: 1, columns: columns})[0].numbers[0], 52, 0)
	for i, c := range columns {
		if got := e.predict(t, m, &grid{rows: 1, columns: slices.Delete(slices.Clone(columns), i, i+1)})[0].numbers[0]; !math.IsNaN(got) {
			t.Errorf("without %q, the price is %v", c.name, got)
		}
	}
}

func TestExportToPostgreSQL(t *testing.T) {
	program, err := exec.LookPath("psql")
	connection := os.Getenv("DESCENT_POSTGRES")
	needTool(t, err == nil && connection != "", "psql, and a connection string in DESCENT_POSTGRES")
	e := engine{
		command: []string{program, "-Xqt", "--csv", "-v", "ON_ERROR_STOP=1", "-d", connection}, text: "convert_from(decode('%s', 'hex'), 'UTF8')",
		types: [2]string{"DOUBLE PRECISION", "INTEGER"}, missing: [2]string{"NULL", "NULL"},
	}
	e.check(t)
	e.setup, e.types, e.missing = "SET standard_conforming_strings = off;", [2]string{"NUMERIC", "NUMERIC"}, [2]string{"'NaN'", "NULL"}
	e.check(t)
}

func TestExportRefusesWhatSQLCannotHold(t *testing.T) {
	for text, want := range map[string]string{modelText(t, sparseModel): "sparse", strings.Replace(coinModel, "=A1", `\u0000`, 1): "NUL"} {
		if err := parseModel(t, text).WriteSQL(io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

// onnxInputs lists the graph's inputs in order, as JSON can hold them.
func (d deployment) onnxInputs() (inputs []any) {
	seen := map[string]bool{}
	for _, needed := range d.model.Columns() {
		if needed.Type == "sparse" {
			inputs = append(inputs, slices.Collect(slices.Chunk(d.rows.index, 2)), slices.Collect(slices.Chunk(d.rows.value, 2)))
		}
		for _, c := range d.rows.columns {
			if c.name != needed.Name || seen[c.name] {
				continue
			}
			var cells []any
			for _, level := range c.levels {
				cells = append(cells, strings.TrimSpace(level))
			}
			for _, x := range c.numbers {
				if cells = append(cells, x); math.IsNaN(x) {
					cells[len(cells)-1] = nil
				}
			}
			inputs, seen[c.name] = append(inputs, cells), true
		}
	}
	return inputs
}

func TestExportToONNX(t *testing.T) {
	python := os.Getenv("DESCENT_ONNX_PYTHON")
	needTool(t, python != "", "a Python with onnx and onnxruntime in DESCENT_ONNX_PYTHON")
	var jobs []map[string]any
	for _, d := range deployments(t) {
		jobs = append(jobs, map[string]any{"path": writeText(t, written(t, d.model.WriteONNX)), "inputs": d.onnxInputs()})
	}
	input, err := json.Marshal(jobs)
	if err != nil {
		t.Fatal(err)
	}
	var outputs []string
	if err := json.Unmarshal([]byte(runTool(t, string(input), python, "testdata/export/run_onnx.py")), &outputs); err != nil {
		t.Fatal(err)
	}
	for i, d := range deployments(t) {
		t.Run(d.name, func(t *testing.T) {
			got := outcomesOf(t, d.model, outputs[i])
			if d.model.Columns() == nil { // with no input, there is one row
				got = slices.Repeat(got, d.rows.rows)
			}
			d.wantOutcomes(t, got)
		})
	}
}
