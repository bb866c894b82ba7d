package delimited

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

// rawRows reads text as two columns, with no search for a header or totals.
func rawRows(text string, splitSize, chunkSize int64) ([][]string, error) {
	s := &Source{
		Config: Config{SplitSize: splitSize, ChunkSize: chunkSize}, in: tabletest.Input("t.csv", text),
		delimiter: ',', columns: make([]table.Column, 2),
	}
	s.endAt(int64(len(text)))
	return tabletest.Rows(s, []table.Field{{Column: 0, Kind: table.Raw}, {Column: 1, Kind: table.Raw}})
}

// checkText compares tiny splits with one split, and that with encoding/csv where their rules are the same.
func checkText(t *testing.T, text string, splitSize, chunkSize int64) {
	t.Helper()
	whole, err := rawRows(text, 1<<30, 1<<20)
	pieces, piecesErr := rawRows(text, splitSize, chunkSize)
	if (err == nil) != (piecesErr == nil) || err == nil && !reflect.DeepEqual(whole, pieces) {
		t.Fatalf("%q is %q, %v; but in splits of %d and chunks of %d it is %q, %v", text, whole, err, splitSize, chunkSize, pieces, piecesErr)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = 2
	want, wantErr := reader.ReadAll()
	if wantErr != nil || strings.Contains(text, "\r") || !utf8.ValidString(text) || len(text) > MaxQuoted {
		return
	}
	want = slices.DeleteFunc(want, func(row []string) bool { return strings.TrimSpace(row[0]+row[1]) == "" })
	if err != nil || !slices.EqualFunc(whole, want, slices.Equal) {
		t.Fatalf("%q is %q, %v; want %q", text, whole, err, want)
	}
}

func TestSplitsAgree(t *testing.T) {
	cells := []string{"", "1", "ab", `""`, `"a"`, `"a,b"`, "\"a\nb\"", "\"\n\"", `","`, `""""`, "\"\"\"\n,\"\"\n\"", "\"1,2\n3,4\n\"", `"xy""z"`,
		`5" x`, `5"`, `a""`, " \"a\n\" ", `"a" b`, "\"\r\n\"", " ", `"`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		kinds, lineEnd := 1+random.IntN(len(cells)), []string{"\n", "\n", "\n\n", "\r\n", "\r"}[random.IntN(5)]
		for range random.IntN(20) {
			text.WriteString(cells[random.IntN(kinds)] + "," + cells[random.IntN(kinds)] + lineEnd)
		}
		checkText(t, text.String(), 1+random.Int64N(40), 1+random.Int64N(100))
	}
}

// A split that starts within a long quoted cell, or long after any quote, must look back far enough to know.
func TestLookBack(t *testing.T) {
	plain, long := strings.Repeat("1234567,1234567\n", 40_000), strings.Repeat("1,2\n", MaxQuoted/4-1)
	oneLine := strings.Repeat("1,2,", MaxQuoted/2)
	checkText(t, plain+`"`+long+"\",3\n"+plain+`"`+oneLine+"\",3\n"+plain, MaxQuoted-1000, 100_000)
	if _, err := rawRows(`"`+long+long+"\",3\n"+plain, MaxQuoted+10_000, 100_000); !strings.Contains(fmt.Sprint(err), "line 1: a quoted cell") {
		t.Error(err)
	}
}

func TestPlace(t *testing.T) {
	src, err := Open(tabletest.Input("t.csv", "t,y\r\n\"a\r\nb\",1\r\n\r\nc,2\rd,5\n"), table.Options{}, Config{SplitSize: 4, ChunkSize: 3})
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for split := range src.Splits() {
		for row := 0; src.Place(split, row) != "t.csv"; row++ {
			places = append(places, src.Place(split, row))
		}
	}
	if got := strings.Join(places, ", "); got != "t.csv line 2, t.csv line 5, t.csv line 6" {
		t.Error(got)
	}
}

func TestDictionaryIsBounded(t *testing.T) {
	var text strings.Builder
	const rows = 100_000
	for i := range rows {
		fmt.Fprintf(&text, "id%d\n", i)
	}
	src, err := Open(tabletest.Input("t.csv", text.String()), table.Options{NoHeader: true}, Config{})
	if err != nil {
		t.Fatal(err)
	}
	next := 0
	err = src.NewReader(tabletest.Fields(src)).Read(0, func(b *table.Block) error {
		levels := b.Vectors[0].Dictionary.Levels
		for _, code := range b.Vectors[0].Codes {
			if levels[code] != fmt.Sprint("id", next) || len(levels) == rows {
				return fmt.Errorf("row %d is %q, of %d levels", next, levels[code], len(levels))
			}
			next++
		}
		return nil
	})
	if err != nil || next != rows {
		t.Error(next, err)
	}
}

func FuzzSplits(f *testing.F) {
	f.Add("a,\"b\n\"\"c\"\n5\" x,2\r\n", uint8(2), uint8(5))
	f.Fuzz(func(t *testing.T, text string, splitSize, chunkSize uint8) {
		checkText(t, text, 1+int64(splitSize), 1+int64(chunkSize))
	})
}

// Whatever the text, opening and reading end with a table or an error, and the splits do not change which.
func FuzzOpen(f *testing.F) {
	f.Add("Title\n,a;b\nkg;m\n1,5;01/02/2024\n(3 %);\"x\"\nTotal;3\n", false, false)
	f.Add("sep=,\n# x,y\n$1,2 Jan 2024 3:04 pm\n2,NA\n3,1\n4,1\n10,2\n", true, false)
	f.Add("x\r\n\r\n1\r\n\r\n2\r\n", false, true)
	f.Fuzz(func(t *testing.T, text string, noHeader, keepEmpty bool) {
		read := func(c Config) string {
			return tabletest.Describe(Open(tabletest.Input("t.csv", text), table.Options{NoHeader: noHeader, KeepEmptyRows: keepEmpty}, c))
		}
		whole, pieces := read(Config{}), read(Config{SplitSize: 7, ChunkSize: 5})
		if whole != pieces && (!strings.HasPrefix(whole, "error") || !strings.HasPrefix(pieces, "error")) {
			t.Fatalf("%q is %q, but in pieces %q", text, whole, pieces)
		}
		if strings.Contains(whole, table.ErrGuess.Error()) {
			t.Fatalf("%q: a census settled nothing", text)
		}
	})
}

func TestEmptyLinesOfOneColumnWhereverChunksEnd(t *testing.T) {
	const want = "x | 1 | NaN | 22 | NaN | NaN | 333"
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll("x\n1\n\n22\n\n\n333\n", "\n", lineEnd)
		for size := range int64(64) {
			config := Config{SplitSize: 1 + size/8, ChunkSize: 1 + size%8}
			if got := tabletest.Describe(Open(tabletest.Input("t.csv", text), table.Options{KeepEmptyRows: true}, config)); got != want {
				t.Fatalf("%q with %+v is %s", text, config, got)
			}
		}
	}
}
