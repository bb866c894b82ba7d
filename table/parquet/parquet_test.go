package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	writer "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

const missing = tabletest.Missing

var fixtures = []string{"testdata/default.parquet", "testdata/legacy.parquet", "testdata/encoded.parquet"}

func openBytes(data []byte) (table.Source, error) {
	return open(table.Input{Name: "t.parquet", Data: bytes.NewReader(data), Size: int64(len(data))}, table.Options{})
}

func mustOpen(t testing.TB, data []byte) table.Source {
	t.Helper()
	s, err := openBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTypesFromPyarrow(t *testing.T) {
	const wide, day = "-123456789012345678901234567890.123456789", 51*365 + 13 + 31 + 28 + 3
	moments := [2]string{"2021-03-04 06:00:00", "1969-12-31 23:59:59.5"}
	// The middle row of each column is null.
	columns := []struct {
		name    string
		numbers [2]float64
		text    [2]string
	}{
		{"double", [2]float64{1.5, -1e300}, [2]string{"1.5", "-1e+300"}},
		{"float", [2]float64{float64(float32(0.1)), float64(float32(-999.9))}, [2]string{"0.1", "-999.9"}},
		{"half", [2]float64{-65504, 0x1p-24}, [2]string{"-65504", "5.9604645e-08"}},
		{"int8", [2]float64{-128, 127}, [2]string{"-128", "127"}},
		{"int64", [2]float64{0x1p53, -999}, [2]string{"9007199254740993", "-999"}},
		{"uint32", [2]float64{math.MaxUint32, 0}, [2]string{"4294967295", "0"}},
		{"uint64", [2]float64{0x1p64, 0}, [2]string{"18446744073709551615", "0"}},
		{"bool", [2]float64{1, 0}, [2]string{"true", "false"}},
		{"date", [2]float64{day, -1}, [2]string{"2021-03-04", "1969-12-31"}},
		{"time", [2]float64{0.25, 0.75}, [2]string{"06:00:00", "18:00:00"}},
		{"millis", [2]float64{day + 0.25, -0.5 / 86400}, moments},
		{"nanos", [2]float64{day + 0.25, -0.5 / 86400}, moments},
		{"decimal", [2]float64{12.3, -0.05}, [2]string{"12.30", "-0.05"}},
		{"wide", [2]float64{-123456789012345678901234567890.123456789, 1}, [2]string{wide, "1.000000000"}},
	}
	for _, path := range fixtures {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s := tabletest.Open(t, table.Options{}, path)
			for _, c := range columns {
				tabletest.Expect(t, s, c.name, table.Number, tabletest.Number(c.numbers[0]), missing, tabletest.Number(c.numbers[1]))
				tabletest.Expect(t, s, c.name, table.Text, c.text[0], missing, c.text[1])
				tabletest.Expect(t, s, c.name, table.Raw, c.text[0], "", c.text[1])
			}
			tabletest.Expect(t, s, "text", table.Text, "caf\u00e9", missing, "caf\u00e9")
			tabletest.Expect(t, s, "text", table.Raw, " cafe\u0301 ", "", "caf\u00e9")
			tabletest.Expect(t, s, "digits", table.Text, "1e3", "NA", "many")
			tabletest.Expect(t, s, "fixed", table.Raw, "00ff", "", "6162")
			tabletest.Expect(t, s, "uuid", table.Text,
				"00010203-0405-0607-0809-0a0b0c0d0e0f", missing, "00000000-0000-0000-0000-000000000000")
			tabletest.Expect(t, s, "nulls", table.Number, missing, missing, missing)
		})
	}
}

func TestColumnsThatAreNoFeatures(t *testing.T) {
	s := tabletest.Open(t, table.Options{}, fixtures[0])
	asides := map[string]string{
		"list": "a nested column", "struct": "a nested column", "fixed": "binary data", "__index_level_0__": "a row index",
	}
	for _, c := range s.Columns() {
		if c.Aside != asides[c.Name] {
			t.Errorf("column %q is set aside as %q, want %q", c.Name, c.Aside, asides[c.Name])
		}
	}
	read := func(name string, kind table.Kind) error {
		column, err := table.NewFinder(s.Columns()).Find(name)
		if err == nil {
			_, err = tabletest.Read(s, column, kind)
		}
		return err
	}
	tabletest.ExpectError(t, read("list", table.Raw), `column "list" is nested`)
	tabletest.ExpectError(t, read("digits", table.Number), `default.parquet row 3, column "digits": "many" is not a number`)
	tabletest.ExpectError(t, read("bytes", table.Text), `row 3, column "bytes"`, "not UTF-8")
}

func TestListedMissingValues(t *testing.T) {
	s := tabletest.Open(t, table.Options{NA: []string{"-999", "-999.9", "1.5", "NA", "many"}}, fixtures[0])
	tabletest.Expect(t, s, "double", table.Number, missing, missing, "-1e+300")
	tabletest.Expect(t, s, "float", table.Number, "0.10000000149011612", missing, missing)
	tabletest.Expect(t, s, "int64", table.Text, "9007199254740993", missing, missing)
	tabletest.Expect(t, s, "digits", table.Number, "1000", missing, missing)
	tabletest.Expect(t, s, "digits", table.Text, "1e3", missing, missing)
}

type record struct {
	Plain  float64  `parquet:"plain,plain"`
	Split  *float64 `parquet:"split,optional"`
	Delta  int64    `parquet:"delta,delta"`
	Small  int32    `parquet:"small,dict"`
	Flag   bool     `parquet:"flag"`
	Level  *string  `parquet:"level,optional,dict"`
	Prefix string   `parquet:"prefix,delta"`
	Sized  string   `parquet:"sized,plain"`
}

// records returns synthetic rows, and the Raw cells of each of their columns.
func records(n int) ([]record, map[string][]string) {
	random := rand.New(rand.NewPCG(1, 2))
	rows, cells := make([]record, n), map[string][]string{}
	for i := range rows {
		r := record{
			Plain: 1 + random.Float64(), Delta: int64(random.Uint64()) >> (i / 100 % 64), Small: random.Int32N(300) - 150,
			Flag: random.IntN(2) == 0, Prefix: "id" + strconv.Itoa(i), Sized: strconv.Itoa(random.IntN(1000)),
		}
		split, level := "", ""
		if random.IntN(10) > 0 && i/700%3 != 1 {
			r.Split, r.Level = new(float64(i)/4), new("level"+strconv.Itoa(random.IntN(40)))
			split, level = strconv.FormatFloat(*r.Split, 'f', -1, 64), *r.Level
		}
		rows[i] = r
		for name, value := range map[string]any{
			"plain": r.Plain, "split": split, "delta": r.Delta, "small": r.Small, "flag": r.Flag,
			"level": level, "prefix": r.Prefix, "sized": r.Sized,
		} {
			cells[name] = append(cells[name], fmt.Sprint(value))
		}
	}
	return rows, cells
}

func write[T any](t testing.TB, rows []T, options ...writer.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := writer.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

var codecs = []compress.Codec{
	&writer.Uncompressed, &writer.Snappy, &writer.Gzip, &writer.Zstd, &writer.Brotli, &writer.Lz4Raw,
}

func TestCodecsAndPageVersions(t *testing.T) {
	rows, cells := records(7000)
	levels, numbers := orMissing(cells["level"]), orMissing(cells["split"])
	for i, codec := range codecs {
		t.Run(codec.String(), func(t *testing.T) {
			s := mustOpen(t, write(t, rows, writer.Compression(codec), writer.DataPageVersion(1+i%2),
				writer.PageBufferSize(3000), writer.MaxRowsPerRowGroup(5000)))
			for name, want := range cells {
				tabletest.Expect(t, s, name, table.Raw, want...)
			}
			tabletest.Expect(t, s, "level", table.Text, levels...)
			tabletest.Expect(t, s, "split", table.Number, numbers...)
			tabletest.Expect(t, s, "plain", table.Number, cells["plain"]...)
			if got := s.Place(1, 2); got != "t.parquet row 5003" {
				t.Errorf("the third row of the second group is %q", got)
			}
		})
	}
}

func orMissing(cells []string) (out []string) {
	for _, c := range cells {
		if c == "" {
			c = missing
		}
		out = append(out, c)
	}
	return out
}

func TestOneLargeRowGroupIsCut(t *testing.T) {
	type row struct {
		Wide   float64
		Narrow int32 `parquet:",dict"`
	}
	rows := make([]row, 3*splitRows+77)
	for i := range rows {
		rows[i] = row{float64(i), int32(i % 13)}
	}
	s := mustOpen(t, write(t, rows, writer.PageBufferSize(100_000), writer.Compression(&writer.Snappy))).(*source)
	if len(s.groups) != 1 || s.Splits() != 3 {
		t.Fatalf("%d row groups make %d splits, want 1 and 3", len(s.groups), s.Splits())
	}
	reader, total := s.NewReader([]table.Field{{Column: 0}, {Column: 1}}), 0
	for _, split := range []int{2, 0, 1} {
		next := int(s.splits[split].from)
		err := reader.Read(split, func(b *table.Block) error {
			for i := range b.Rows {
				if wide, narrow := b.Vectors[0].Numbers[i], b.Vectors[1].Numbers[i]; wide != float64(next) || narrow != float64(next%13) {
					return fmt.Errorf("row %d is %v and %v", next, wide, narrow)
				}
				next, total = next+1, total+1
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if total != len(rows) {
		t.Errorf("read %d rows of %d", total, len(rows))
	}
}

func TestNoRows(t *testing.T) {
	s := tabletest.Open(t, table.Options{}, tabletest.Write(t, filepath.Join(t.TempDir(), "a"), string(write[record](t, nil))))
	tabletest.Expect(t, s, "plain", table.Number)
}

func TestMatch(t *testing.T) {
	if match([]byte("PAR1,PAR2\n1,2\n")) {
		t.Error("took a CSV header for Parquet")
	}
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func BenchmarkMixedColumns(b *testing.B) {
	rows, _ := records(200_000)
	for _, codec := range []compress.Codec{&writer.Snappy, &writer.Zstd} {
		data := write(b, rows, writer.Compression(codec))
		b.Run(codec.String(), func(b *testing.B) { tabletest.Benchmark(b, mustOpen(b, data), len(data)) })
	}
}
