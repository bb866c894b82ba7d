package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// Options says how to read files. The zero value works everything out from the content.
type Options struct {
	// Format is "csv", "parquet", "libsvm", "xlsx" or the name of another registered [Format].
	Format string
	// Delimiter separates the cells of a CSV file.
	Delimiter rune
	// Decimal is the decimal mark, '.' or ','.
	Decimal rune
	// DateOrder is "dmy" or "mdy". It settles dates such as 03/04/2021.
	DateOrder string
	// Encoding names the encoding of text with no byte order mark, such as "windows-1252". The default is UTF-8.
	Encoding string
	// NA lists the spellings of a missing cell. If it is not nil, it replaces the default rules.
	NA []string
	// NoHeader says that the first row is data.
	NoHeader bool
	// Sheet names the sheet of a workbook.
	Sheet string
	// KeepEmptyRows reads a row of empty cells as a row of missing values, so that predictions line up with
	// the file. In a table of one column, an empty line is such a row. By default they are skipped.
	KeepEmptyRows bool
}

// An Input is the content of one file, already decompressed.
// For a text format, it is also decoded to UTF-8 (but not validated) and has no byte order mark.
type Input struct {
	// Name names the file in messages. It is safe to print as it stands.
	Name string
	// Data may be read from many goroutines, until the [Files] that it belongs to is closed.
	Data io.ReaderAt
	Size int64
}

// A Format is a kind of file that [Open] can read.
type Format struct {
	// Name is what [Options.Format] calls it.
	Name string
	// Text says that the content is text, to be decoded before Match and Open see it.
	Text bool
	// Match recognises the format from the first [HeadSize] bytes, or all of a shorter file.
	// It is nil for the format that takes whatever no other does.
	Match func(head []byte) bool
	// Open reads enough of the input to describe it.
	Open func(Input, Options) (Source, error)
}

// HeadSize is the number of bytes by which a format is recognised.
const HeadSize = 64 << 10

var registry struct {
	sync.Mutex
	formats []Format
}

// Register makes a format known to [Open]. A format's package calls it when it is imported.
func Register(f Format) {
	registry.Lock()
	defer registry.Unlock()
	registry.formats = append(registry.formats, f)
}

func findFormat(wanted func(Format) bool) (Format, bool) {
	registry.Lock()
	formats := registry.formats
	registry.Unlock()
	if i := slices.IndexFunc(formats, wanted); i >= 0 {
		return formats[i], true
	}
	return Format{}, false
}

var ownFormats = []string{"csv", "libsvm", "parquet", "xlsx"}

func formatNamed(name string) (Format, error) {
	if f, ok := findFormat(func(f Format) bool { return strings.EqualFold(f.Name, name) }); ok {
		return f, nil
	}
	if name = strings.ToLower(name); slices.Contains(ownFormats, name) {
		return Format{}, fmt.Errorf(`to read %s, add import _ "github.com/descent/descent/table/%[1]s"`, name)
	}
	return Format{}, fmt.Errorf("unknown format %q: --format takes %s", name, strings.Join(ownFormats, ", "))
}

// signatures lets Open say what a file is when no imported format takes it.
var signatures = []struct{ magic, format, what string }{
	{magic: "PAR1\x15", format: "parquet"},
	{magic: "PK\x03\x04", format: "xlsx"},
	{magic: "PARE\x15", what: "an encrypted Parquet file: decrypt it first"},
	{magic: "\xd0\xcf\x11\xe0", what: "an .xls or password-protected workbook: save it as plain .xlsx or CSV"},
	{magic: "ARROW1\x00", what: "an Arrow or Feather file: save it as Parquet or CSV"},
	{magic: "SQLite format 3\x00", what: "an SQLite database: export the table as CSV"},
	{magic: "\x93NUMPY", what: "a NumPy array: save it as Parquet or CSV"},
	{magic: "\x89HDF", what: "an HDF5 file: save it as Parquet or CSV"},
	{magic: "\xfd7zXZ\x00", what: "compressed with xz: pipe it through xz -dc"},
	{magic: "\x04\x22\x4d\x18", what: "compressed with lz4: pipe it through lz4 -dc"},
}

// binaryFormat returns the format that head belongs to, unless it may be text.
func binaryFormat(head []byte) (f Format, found bool, err error) {
	if f, ok := findFormat(func(f Format) bool { return !f.Text && f.Match != nil && f.Match(head) }); ok {
		return f, true, nil
	}
	for _, s := range signatures {
		switch {
		case !bytes.HasPrefix(head, []byte(s.magic)):
		case s.format != "":
			f, err := formatNamed(s.format)
			return f, true, err
		default:
			return Format{}, true, fmt.Errorf("it is %s", s.what)
		}
	}
	return Format{}, false, nil
}

// textFormat returns the format of a decoded head.
func textFormat(head []byte) (Format, error) {
	if f, ok := findFormat(func(f Format) bool { return f.Text && f.Match != nil && f.Match(head) }); ok {
		return f, nil
	}
	if f, ok := findFormat(func(f Format) bool { return f.Match == nil }); ok {
		return f, nil
	}
	return formatNamed("csv")
}

// CheckFields tells a format's NewReader whether the source has the fields that it is asked for.
func CheckFields(s Source, fields []Field) error {
	columns := s.Columns()
	for _, f := range fields {
		if f.Column < 0 || f.Column >= len(columns) || f.Kind > Sparse {
			return fmt.Errorf("%s has no column number %d of kind %d", s.Place(0, -1), f.Column, f.Kind)
		}
		if c := columns[f.Column]; (c.Kind == Sparse) != (f.Kind == Sparse) {
			return fmt.Errorf("%s, column %q: sparse features and a plain column cannot stand in for each other",
				s.Place(0, -1), c.Name)
		}
	}
	return nil
}

// A FailedReader is a [Reader] that could not be made.
type FailedReader struct{ Err error }

// Read returns Err.
func (r FailedReader) Read(int, func(*Block) error) error { return r.Err }
