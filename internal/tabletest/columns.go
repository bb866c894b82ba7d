package tabletest

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/table"
)

// Missing stands for a missing Number or Text cell.
const Missing = "<missing>"

// ErrContract is what an error wraps when a block is malformed.
var ErrContract = errors.New("the block breaks the contract")

// Read returns every cell of a column as text. It reads the splits from last to first, with one reader.
func Read(s table.Source, column int, kind table.Kind) ([]string, error) {
	reader := s.NewReader([]table.Field{{Column: column, Kind: kind, Style: s.Columns()[column].Style}})
	var cells []string
	for split := s.Splits() - 1; split >= 0; split-- {
		var own []string
		err := reader.Read(split, func(b *table.Block) error {
			for row := range b.Rows {
				text, err := show(&b.Vectors[0], kind, row)
				if err != nil {
					return err
				}
				own = append(own, text)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		cells = append(own, cells...)
	}
	return cells, nil
}

func show(v *table.Vector, kind table.Kind, row int) (string, error) {
	switch kind {
	case table.Number:
		return Number(v.Numbers[row*v.Stride]), nil
	case table.Text:
		if v.Codes[row] == -1 {
			return Missing, nil
		}
		return v.Dictionary.Levels[v.Codes[row]], nil
	case table.Raw:
		return string(v.Cells[row]), nil
	}
	var pairs []string
	for i := v.Start[row]; i < v.Start[row+1]; i++ {
		if v.Start[0] != 0 || v.Index[i] < 0 || v.Index[i] > table.MaxSparseIndex ||
			i > v.Start[row] && v.Index[i] <= v.Index[i-1] || math.IsNaN(v.Value[i]-v.Value[i]) {
			return "", fmt.Errorf("%w at %d:%v", ErrContract, v.Index[i], v.Value[i])
		}
		pairs = append(pairs, fmt.Sprintf("%d:%s", v.Index[i], Number(v.Value[i])))
	}
	return strings.Join(pairs, " "), nil
}

// Number spells a number as [Read] does.
func Number(x float64) string {
	if math.IsNaN(x) {
		return Missing
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// Expect fails the test unless the named column has the given cells.
func Expect(t testing.TB, s table.Source, name string, kind table.Kind, want ...string) {
	t.Helper()
	column, err := table.NewFinder(s.Columns()).Find(name)
	if err != nil {
		t.Fatal(err)
	}
	got, err := Read(s, column, kind)
	if err != nil || len(got) != len(want) {
		t.Fatalf("column %q as kind %d: %d rows and error %v, want %d rows", name, kind, len(got), err, len(want))
	}
	for row := range want {
		if got[row] != want[row] {
			t.Fatalf("column %q as kind %d, row %d: got %q, want %q", name, kind, row, got[row], want[row])
		}
	}
}

// ExpectError fails the test unless err says all of the given things.
func ExpectError(t testing.TB, err error, says ...string) {
	t.Helper()
	for _, s := range says {
		if err == nil || !strings.Contains(err.Error(), s) {
			t.Fatalf("got error %v, want one that says %q", err, s)
		}
	}
}

// Write makes a file, and the folders above it.
func Write(t testing.TB, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Open opens files for the length of a test.
func Open(t testing.TB, o table.Options, paths ...string) *table.Files {
	t.Helper()
	files, err := table.Open(t.Context(), paths, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := files.Close(); err != nil {
			t.Error(err)
		}
	})
	return files
}

// Benchmark times reading all columns of a table of the given size in bytes.
func Benchmark(b *testing.B, s table.Source, size int) {
	fields := make([]table.Field, len(s.Columns()))
	for i, c := range s.Columns() {
		fields[i] = table.Field{Column: i, Kind: c.Kind, Style: c.Style}
	}
	reader := s.NewReader(fields)
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for split := range s.Splits() {
			if err := reader.Read(split, func(*table.Block) error { return nil }); err != nil {
				b.Fatal(err)
			}
		}
	}
}
