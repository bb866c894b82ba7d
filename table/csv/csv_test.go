package csv_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
	"github.com/descent/descent/table/csv"
)

func Example() {
	text := "Sales in May\n\ntown;price\nBern;1.200,50\nGenf;980\nTotal;2.180,50\n"
	src, err := csv.Format.Open(table.Input{Name: "may.csv", Data: strings.NewReader(text), Size: int64(len(text))}, table.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(strings.Join(src.Notes(), "\n"))
	price := table.Field{Column: 1, Kind: table.Number, Style: src.Columns()[1].Style}
	err = src.NewReader([]table.Field{price}).Read(0, func(b *table.Block) error {
		fmt.Println(b.Vectors[0].Numbers)
		return nil
	})
	fmt.Println(err)
	// Output:
	// may.csv line 1: skipped 1 row above the table, from "Sales in May"
	// may.csv: skipped 1 row of totals at the end, from "Total"
	// [1200.5 980]
	// <nil>
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSpectrum(t *testing.T) {
	paths := must(filepath.Glob("../../../shared/cases/csv-spectrum/*.csv"))
	if len(paths) == 0 {
		t.Skip("the csv-spectrum files are not present")
	}
	for _, path := range paths {
		var got, want []map[string]string
		if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, "csv")+"json")), &want); err != nil {
			t.Fatal(err)
		}
		src := must(open(string(must(os.ReadFile(path))), table.Options{}))
		for _, row := range must(tabletest.Rows(src, table.CensusFields(tabletest.Fields(src)))) {
			record := map[string]string{}
			for i, c := range src.Columns() {
				record[c.Name] = row[i]
			}
			got = append(got, record)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestDemandedKinds(t *testing.T) {
	src := must(open("x,b,t\n1,true,a\n2,FALSE,b\n", table.Options{}))
	fields := []table.Field{{Column: 1}, {Column: 0, Kind: table.Text}, {Column: 0}, {Column: 0, Kind: table.Raw}}
	for _, fields := range [][]table.Field{fields, must(tabletest.Settle(src, fields))} {
		if got := fmt.Sprint(must(tabletest.Rows(src, fields))); got != "[[1 <1> 1 1] [0 <2> 2 2]]" {
			t.Error(got)
		}
	}
	_, settling := tabletest.Settle(src, []table.Field{{Column: 2}})
	_, reading := tabletest.Rows(src, []table.Field{{Column: 2, Settled: true}})
	for _, err := range []error{settling, reading} {
		if !strings.HasPrefix(fmt.Sprint(err), `t.csv line 2, column "t": "a" is not a number`) {
			t.Error(err)
		}
	}
}

func TestSawNA(t *testing.T) {
	src := must(open("a,b\n1,2\nNA,null\n", table.Options{}))
	var saw []bool
	err := src.NewReader(tabletest.Fields(src)).Read(0, func(b *table.Block) error {
		saw = append(saw, b.Vectors[0].SawNA, b.Vectors[1].SawNA)
		return nil
	})
	if err != nil || fmt.Sprint(saw) != "[true false]" {
		t.Error(saw, err)
	}
}

func TestCensusCrossesProcesses(t *testing.T) {
	type message struct {
		Census table.Census
		Fields []table.Field
	}
	var sent, received message
	sent.Census.Add(&table.Block{Rows: 2, Vectors: []table.Vector{{Cells: [][]byte{[]byte("1,5 kg"), []byte("x")}}}}, 3, 4)
	sent.Fields = tabletest.Fields(must(open("x;y\n1,5 kg;-\n", table.Options{NA: []string{"-"}})))
	var wire bytes.Buffer
	if err := gob.NewEncoder(&wire).Encode(sent); err != nil {
		t.Fatal(err)
	}
	if err := gob.NewDecoder(&wire).Decode(&received); err != nil || !reflect.DeepEqual(sent, received) {
		t.Errorf("sent %v, received %v: %v", sent, received, err)
	}
}

// workloads are synthetic tables, by how each spells a cell.
var workloads = []struct {
	name          string
	columns, used int
	lineEnd       string
	spell         func(*rand.Rand) string
}{
	{"7 digits", 21, 21, "\n", normal("%.7g")},
	{"17 digits", 21, 21, "\n", normal("%.17g")},
	{"exponents", 21, 21, "\n", normal("%e")},
	{"integers", 21, 21, "\n", normal("%.0f")},
	{"quoted", 21, 21, "\n", normal(`"%.7g"`)},
	{"CRLF", 21, 21, "\r\n", normal("%.7g")},
	{"3 of 200", 200, 3, "\n", normal("%.7g")},
	{"1 column", 1, 1, "\n", normal("%.7g")},
	{"5000 columns", 5000, 5000, "\n", normal("%.7g")},
	{"missing", 21, 21, "\n", func(r *rand.Rand) string { return []string{"", "NA", normal("%.7g")(r)}[min(r.IntN(20), 2)] }},
	{"dates", 4, 4, "\n", func(r *rand.Rand) string { return fmt.Sprintf("2024-%02d-%02d", 1+r.IntN(12), 1+r.IntN(28)) }},
	{"10000 levels", 4, 4, "\n", func(r *rand.Rand) string { return fmt.Sprint("L", r.IntN(10_000)) }},
	{"long levels", 4, 4, "\n", func(r *rand.Rand) string { return fmt.Sprint("a rather long level ", r.IntN(50)) }},
}

func normal(format string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return fmt.Sprintf(format, 100*r.NormFloat64()) }
}

// workload returns a function that reads a workload of about the given size, and counts the cells that it asked for.
func workload(i, cells int) (read func() int) {
	w, random := workloads[i], rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for k := range w.columns * (1 + cells/w.columns) {
		if k < w.columns {
			fmt.Fprint(&text, "x", k)
		} else {
			text.WriteString(w.spell(random))
		}
		text.WriteString([]string{w.lineEnd, ","}[min((k+1)%w.columns, 1)])
	}
	src := must(open(text.String(), table.Options{}))
	reader, rows := src.NewReader(tabletest.Fields(src)[:w.used]), 0
	count := func(b *table.Block) error { rows += b.Rows; return nil }
	return func() int {
		rows = 0
		for split := range src.Splits() {
			must(0, reader.Read(split, count))
		}
		return rows * w.used
	}
}

func TestReadingDoesNotAllocate(t *testing.T) {
	for i, w := range workloads {
		read, cells := workload(i, 40_000), 0
		if allocations := testing.AllocsPerRun(1, func() { cells = read() }); allocations > 0 || cells != 40_000/w.columns*w.used {
			t.Errorf("%s: %v allocations for %d cells", w.name, allocations, cells)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for i, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			read, cells := workload(i, 2_000_000), 0
			for b.Loop() {
				cells += read()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(cells), "ns/cell")
		})
	}
}

func BenchmarkOpen(b *testing.B) {
	text := "x,town,y\n" + strings.Repeat("1.25,Bern,-3.5\n", 100)
	b.ReportAllocs()
	for b.Loop() {
		must(open(text, table.Options{}))
	}
}
