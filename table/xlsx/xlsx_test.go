package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// book has excelize write rows to Sheet1, from the given cell on.
func book(corner string, rows [][]any, edits ...func(*excelize.File) error) string {
	f := excelize.NewFile()
	for _, edit := range edits {
		must(0, edit(f))
	}
	column, row, err := excelize.CellNameToCoordinates(corner)
	must(0, err)
	for i := range rows {
		must(0, f.SetSheetRow("Sheet1", must(excelize.CoordinatesToCellName(column, row+i)), &rows[i]))
	}
	return must(f.WriteToBuffer()).String()
}

// withSheet returns a workbook whose sheet is the given XML.
func withSheet(xml string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range emptyBook.File {
		var content io.Reader = strings.NewReader(xml)
		if f.Name != "xl/worksheets/sheet1.xml" {
			content = must(f.Open())
		}
		must(io.Copy(must(w.CreateHeader(&zip.FileHeader{Name: f.Name})), content))
	}
	must(0, w.Close())
	return out.String()
}

var emptyBook = func() *zip.Reader {
	data := book("A1", [][]any{{"x"}})
	return must(zip.NewReader(strings.NewReader(data), int64(len(data))))
}()

func withRows(rows string) string {
	return withSheet(`<worksheet><sheetData><row><c t="s"><v>0</v></c></row>` + rows + `</sheetData></worksheet>`)
}

func describe(data string, o table.Options) string {
	return tabletest.Describe(open(tabletest.Input("t.xlsx", data), o))
}

func TestWorkbooks(t *testing.T) {
	noon := time.Date(1970, 1, 11, 12, 0, 0, 0, time.UTC)
	rows := [][]any{{"town", "x", "day", "open"}, {"Bern, \"BE\"", 0.3, noon, true}, {"Genf", nil, noon.Add(12 * time.Hour), false}}
	const want = `town,x,day,open | <Bern, "BE">,0.3,10.5,<TRUE> | <Genf>,NaN,11,<FALSE>`
	format := func(code string) func(*excelize.File) error {
		return func(f *excelize.File) error {
			return f.SetCellStyle("Sheet1", "A2", "A2", must(f.NewStyle(&excelize.Style{CustomNumFmt: &code})))
		}
	}
	notesFirst := func(f *excelize.File) error {
		must(f.NewSheet("Notes"))
		must(0, f.SetCellValue("Notes", "A1", "about"))
		must(0, f.SetCellValue("Notes", "A2", "a survey"))
		return f.MoveSheet("Notes", "Sheet1")
	}
	in1904 := func(f *excelize.File) error {
		return f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	}
	clean := book("A1", rows)
	for _, e := range []struct {
		name, data, want string
		options          table.Options
	}{
		{name: "clean", data: clean, want: want},
		{name: "offset", data: book("C4", rows), want: want},
		{name: "1904", data: book("A1", rows, in1904), want: want},
		{name: "title and total", data: book("A1", [][]any{{"Sales"}, {}, rows[0], rows[1], rows[2], {"Total", 0.3}}), want: want},
		{name: "notes first", data: book("A1", rows, notesFirst), want: want},
		{"named sheet", book("A1", rows, notesFirst), "about | <a survey>", table.Options{Sheet: "notes"}},
		{"unknown sheet", clean, `error: t.xlsx: ..."Sheet1"`, table.Options{Sheet: "May"}},
		{name: "date format", data: book("A1", [][]any{{"x"}, {25570}}, format(`d\.m\.yyyy`)), want: "x | 1"},
		{name: "number format", data: book("A1", [][]any{{"x"}, {2.125}}, format(`[Red]0.0 "mm/day"`)), want: "x | 2.125"},
		{name: "numbers as text", data: book("A1", [][]any{{"x", "y"}, {"1,5", 1.234}, {-1.234, "1.200"}}), want: "x,y | 1.5,1.234 | -1.234,1200"},
		{name: "open comma", data: book("A1", [][]any{{"x"}, {2.5}, {"1,234"}}), want: "error: ...row 3...--decimal"},
		{"given comma", book("A1", [][]any{{"x"}, {1.125}, {"1,234"}}), "x | 1.125 | 1.234", table.Options{Decimal: ','}},
		{name: "typo", data: book("B3", [][]any{{"t", "x"}, {"a\nb", 1}, {}, {}, {"c", "l2"}, {"d", 3}}), want: `error: t.xlsx sheet "Sheet1" row 7, column "x": "l2"`},
		{name: "17 digits", data: withRows(`<row><c><v>0.30000000000000004</v></c></row>`), want: "x | 0.30000000000000004"},
		{name: "error cell", data: withRows(`<row><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row><row><c><f>1+1</f><v>2</v></c></row>`), want: "x | NaN | 2"},
		{name: "rich text", data: withRows(`<row><c t="inlineStr"><is><r><t>a_x0009_</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c></row>`), want: "x | <a\tb>"},
		{name: "not calculated", data: withRows(`<row><c><f>1+1</f><v/></c></row>`), want: "error: ...cell A2...never calculated"},
		{name: "empty", data: book("A1", nil), want: "error: ...is empty"},
		{name: "cut off", data: clean[:len(clean)/2], want: "error: t.xlsx: ...damaged"},
		{name: "XML cut off", data: withSheet(`<worksheet><sheetData><row><c><v>1</v></c></row>`), want: "error: ...damaged"},
		{name: "wrong checksum", data: strings.Replace(withRows(`<row><c><v>7777</v></c></row>`), "7777", "7778", 1), want: "error: ...damaged"},
		{name: "missing text", data: withRows(`<row><c t="s"><v>9</v></c></row>`), want: "error: ...damaged"},
		{name: "outside", data: withRows(`<row><c r="ZZZZ2"><v>9</v></c></row>`), want: "error: ...damaged"},
		{name: "far cell", data: withRows(strings.Repeat(`<row><c><v>1</v></c></row>`, 66_000) + `<row><c r="XFD70000"><v>1</v></c></row>`), want: "error: ...1 GiB"},
	} {
		if got := describe(e.data, e.options); !tabletest.Matches(got, e.want) {
			t.Errorf("%s:\n got %s\nwant %s", e.name, got, e.want)
		}
	}
}

func TestRefusesExpansionUnread(t *testing.T) {
	b := must(openWorkbook(tabletest.Input("t.xlsx", book("A1", nil))))
	b.parts[b.sheets[0].part].UncompressedSize64 = maxSheetXML + 1
	if _, err := b.choose("", 0); !strings.Contains(fmt.Sprint(err), "more than 4 GiB") {
		t.Error(err)
	}
}

func FuzzSheet(f *testing.F) {
	f.Add(`<row r="3"><c r="B3" s="0"><v>1.5</v></c><c t="inlineStr"><is><t>1,5</t></is></c><c t="b"><v>1</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		if got := describe(withRows(rows), table.Options{}); strings.HasPrefix(got, "error: ") && !strings.HasPrefix(got, "error: t.xlsx") {
			t.Errorf("%q: the error does not name the file: %s", rows, got)
		}
	})
}

func TestPercentagesAreReadAsInCSV(t *testing.T) {
	percent := func(f *excelize.File) error {
		return f.SetCellStyle("Sheet1", "A2", "B4", must(f.NewStyle(&excelize.Style{NumFmt: 9})))
	}
	data := book("A1", [][]any{{"share", "share (%)"}, {0.07, 0.07}, {-0.0012345, -0.0012345}, {1.5, 1.5}}, percent)
	for _, o := range []table.Options{{}, {Decimal: ','}} {
		if got, want := describe(data, o), "share,share (%) | 0.07,7 | -0.0012345,-0.12345 | 1.5,150"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestKeepEmptyRows(t *testing.T) {
	data := book("A1", [][]any{{"Title"}, {}, {"x", "y"}, {}, {1, 2}, {}, {}, {3, 4}})
	if got, want := describe(data, table.Options{KeepEmptyRows: true}), "x,y | NaN,NaN | 1,2 | NaN,NaN | NaN,NaN | 3,4"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
