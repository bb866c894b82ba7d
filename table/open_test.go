package table_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv"
	_ "github.com/descent/descent/table/libsvm"
)

func gzipped(t testing.TB, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.String()
}

func zstded(t testing.TB, text string) string {
	w, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(w.EncodeAll([]byte(text), nil))
}

// folder makes files from names and contents in turn.
func folder(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		tabletest.Write(t, filepath.Join(dir, pair[0]), pair[1])
	}
	return dir
}

func openError(t *testing.T, o table.Options, paths ...string) error {
	files, err := table.Open(t.Context(), paths, o)
	if err == nil {
		return files.Close()
	}
	return err
}

func TestCompressionAndEncodings(t *testing.T) {
	const bzipped = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\xbc\xbd\x5c\x0f\x00\x00\x04\x58\x94\x00\x10\x00\x04\x30\x00" +
		"\x00\x20\x00\x20\x08\x00\x20\x00\x31\x0c\x01\x0d\x36\x93\x01\x09\x9f\xd4\x5d\xc9\x14\xe1\x42\x42\xf2\xf5\x70\x3c"
	const text, utf16 = "é,y\n1,2\n", "\xff\xfe\xe9\x00,\x00y\x00\n\x001\x00,\x002\x00\n\x00"
	for name, c := range map[string]struct{ content, encoding string }{
		"plain":            {text, ""},
		"mark":             {"\ufeff" + text, ""},
		"mark wins":        {"\ufeff" + text, "latin1"},
		"UTF-16":           {utf16, ""},
		"UTF-16 mark wins": {utf16, "shift_jis"},
		"named":            {"\xe9,y\n1,2\n", "Windows-1252"},
		"gzip":             {gzipped(t, text), ""},
		"gzip members":     {gzipped(t, text[:3]) + gzipped(t, text[3:]), ""},
		"gzip of UTF-16":   {gzipped(t, utf16), ""},
		"zstd":             {zstded(t, "\ufeff"+text), ""},
		"bzip2":            {bzipped, ""},
	} {
		t.Run(name, func(t *testing.T) {
			files := tabletest.Open(t, table.Options{Encoding: c.encoding}, folder(t, "data", c.content))
			tabletest.Expect(t, files, "é", table.Number, "1")
		})
	}
}

func TestOnlyStreamsNeedTemporarySpace(t *testing.T) {
	dir := folder(t, "plain", "\ufeffx,y\n1,2\n", "packed", gzipped(t, "x,y\n1,2\n"))
	t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
	t.Setenv("TMP", filepath.Join(dir, "absent"))
	tabletest.Expect(t, tabletest.Open(t, table.Options{Encoding: "UTF8"}, filepath.Join(dir, "plain")), "x", table.Number, "1")
	tabletest.ExpectError(t, openError(t, table.Options{}, filepath.Join(dir, "packed")), "temporary file", "set TMP")
}

func TestFilesThatCannotBeRead(t *testing.T) {
	text := strings.Repeat("1,2\n", 1000)
	gz, zst := gzipped(t, text), zstded(t, text)
	for _, c := range []struct{ content, says string }{
		{"", "it is empty"},
		{gz[:len(gz)-1], "cut short or damaged"},
		{gz[:5], "cut short or damaged"},
		{gz[:len(gz)-8] + "12345678", "cut short or damaged"},
		{zst[:len(zst)-1], "cut short or damaged"},
		{zst[:6], "cut short or damaged"},
		{"PAR1\x15\x00", `import _ "github.com/descent/descent/table/parquet"`},
		{"ARROW1\x00\x00", "Arrow"},
	} {
		tabletest.ExpectError(t, openError(t, table.Options{}, folder(t, "data", c.content)), "data: ", c.says)
	}
	dir := folder(t, "a.csv", text, "hidden/.a", text, "delta/_delta_log/0.json", "{}")
	tabletest.ExpectError(t, openError(t, table.Options{}), "no data file")
	tabletest.ExpectError(t, openError(t, table.Options{}, "-", "-"), "only once")
	tabletest.ExpectError(t, openError(t, table.Options{}, "\x1b.csv"), `"\x1b.csv": `)
	tabletest.ExpectError(t, openError(t, table.Options{}, filepath.Join(dir, "*.tsv")), "found no data files")
	tabletest.ExpectError(t, openError(t, table.Options{}, filepath.Join(dir, "hidden")), "found no data files")
	tabletest.ExpectError(t, openError(t, table.Options{}, filepath.Join(dir, "delta")), "versioned table")
	tabletest.ExpectError(t, openError(t, table.Options{Format: "json"}, dir), `unknown format "json"`)
	tabletest.ExpectError(t, openError(t, table.Options{Encoding: "klingon"}, dir), `unknown encoding "klingon"`)
	if err := openError(t, table.Options{}, filepath.Join(dir, "b.csv")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestFormatOverridesContent(t *testing.T) {
	files := tabletest.Open(t, table.Options{Format: "libsvm"}, folder(t, "data", "1 12:30\n"))
	tabletest.Expect(t, files, "features", table.Sparse, "12:30")
}

func TestFoldersAndPatterns(t *testing.T) {
	const head = "x,y\n"
	dir := folder(t, "b.csv", head+"2,0\n", "a[1].csv", head+"1,0\n", "year=1/c.csv", head+"3,0\n",
		".b.csv", "junk", "_SUCCESS", "", "_metadata", "junk", "~$b.csv", "junk")
	for _, path := range []string{dir, filepath.Join(dir, "*")} {
		files := tabletest.Open(t, table.Options{}, path)
		tabletest.Expect(t, files, "x", table.Number, "1", "2", "3")
		notes := strings.Join(files.Notes(), "\n")
		if len(files.Paths()) != 3 || !strings.Contains(notes, "_metadata") || !strings.Contains(notes, `"year"`) {
			t.Errorf("paths %q, notes %q", files.Paths(), notes)
		}
		if got, want := files.Place(2, 0), filepath.Join(dir, "year=1", "c.csv")+" line 2"; got != want {
			t.Errorf("the last row is at %q, want %q", got, want)
		}
	}
	named := tabletest.Open(t, table.Options{}, filepath.Join(dir, "a[1].csv"), filepath.Join(dir, "_SUCCESS"))
	tabletest.Expect(t, named, "x", table.Number, "1")
}

func TestColumnsAreMatchedByName(t *testing.T) {
	files := tabletest.Open(t, table.Options{}, folder(t,
		"a", "label,x,town\n1,1.5,Oslo\n",
		"b", gzipped(t, "Town;extra;X;label\nBern;7;2,5;2\nRome;8;1.234,5;3\n")))
	tabletest.Expect(t, files, "x", table.Number, "1.5", "2.5", "1234.5")
	tabletest.Expect(t, files, "town", table.Text, "Oslo", "Bern", "Rome")
	_, err := tabletest.Read(files, 3, table.Number)
	tabletest.ExpectError(t, err, `a has no column "extra"`)

	mixed := tabletest.Open(t, table.Options{}, folder(t, "a", "label,x\n1,2\n", "b", "-1 3:0.5\n"))
	tabletest.Expect(t, mixed, "label", table.Number, "1", "-1")
}

func TestEachFileKeepsItsStyleThroughACensus(t *testing.T) {
	files := tabletest.Open(t, table.Options{}, folder(t, "a", "x;y\n1.234;0,5\n", "b", "x,y\n1.234,0.5\n"))
	column := files.Columns()[0]
	fields := []table.Field{{Style: column.Style, Guessed: column.Guessed}}
	var census table.Census
	for split := range files.Splits() {
		err := files.NewReader(table.CensusFields(fields)).Read(split, func(b *table.Block) error {
			census.Add(b, split, 0)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	fields, err := census.Settle(files, fields)
	var got []float64
	for split := 0; err == nil && split < files.Splits(); split++ {
		err = files.NewReader(fields).Read(split, func(b *table.Block) error {
			got = append(got, b.Vectors[0].Numbers[0])
			return nil
		})
	}
	if err != nil || !slices.Equal(got, []float64{1234, 1.234}) {
		t.Errorf("got %v and error %v", got, err)
	}
}

func TestManyFilesTakeFewDescriptors(t *testing.T) {
	var contents, want []string
	for i := range 200 {
		text := fmt.Sprintf("x,y\n%d,0\n", i)
		if i%2 == 1 {
			text = gzipped(t, text)
		}
		contents, want = append(contents, fmt.Sprintf("%03d", i), text), append(want, strconv.Itoa(i))
	}
	tabletest.Expect(t, tabletest.Open(t, table.Options{}, folder(t, contents...)), "x", table.Number, want...)
	if open, err := os.ReadDir("/proc/self/fd"); err == nil && len(open) > 80 {
		t.Errorf("%d descriptors are open", len(open))
	}
}

func TestAChangedFileIsAnError(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"longer":  func(path string) error { return os.WriteFile(path, []byte("x,y\n1,2\n3,4\n"), 0o600) },
		"shorter": func(path string) error { return os.Truncate(path, 5) },
		"touched": func(path string) error { return os.Chtimes(path, time.Time{}, time.Unix(1, 0)) },
	} {
		path := filepath.Join(folder(t, "a", "x,y\n1,2\n"), "a")
		files := tabletest.Open(t, table.Options{}, path)
		if err := change(path); err != nil {
			t.Fatal(err)
		}
		if _, err := tabletest.Read(files, 0, table.Number); !errors.Is(err, table.ErrChanged) {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

func pipeToStdin(t *testing.T) *os.File {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	stdin := os.Stdin
	os.Stdin = r
	t.Cleanup(func() { os.Stdin, _, _ = stdin, w.Close(), r.Close() })
	return w
}

func TestStandardInputCanBeReadTwice(t *testing.T) {
	w := pipeToStdin(t)
	if _, err := w.WriteString(gzipped(t, "x,y\n1,2\n")); err != nil || w.Close() != nil {
		t.Fatal("cannot fill the pipe")
	}
	files := tabletest.Open(t, table.Options{}, "-")
	tabletest.Expect(t, files, "x", table.Number, "1")
	tabletest.Expect(t, files, "y", table.Number, "2")
	if got := files.Place(0, -1); got != "standard input" {
		t.Errorf("it is called %q", got)
	}
}

func TestAStalledPipeCanBeCancelled(t *testing.T) {
	pipeToStdin(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := table.Open(ctx, []string{"-"}, table.Options{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v", err)
	}
}

func BenchmarkOpenGzip(b *testing.B) {
	var text strings.Builder
	for i := range 500_000 {
		fmt.Fprintf(&text, "%d,%.6f\n", i, float64(i*i%9973)/7)
	}
	dir := folder(b, "a", gzipped(b, "x,y\n"+text.String()))
	b.SetBytes(int64(text.Len()))
	for b.Loop() {
		if files, err := table.Open(b.Context(), []string{dir}, table.Options{}); err != nil || files.Close() != nil {
			b.Fatal(err)
		}
	}
}
