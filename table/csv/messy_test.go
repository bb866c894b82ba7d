package csv_test

import (
	"strings"
	"testing"

	"github.com/descent/descent/internal/tabletest"
	"github.com/descent/descent/table"
	"github.com/descent/descent/table/csv"
)

type example struct {
	name, text, want string
	options          table.Options
}

func open(text string, o table.Options) (table.Source, error) {
	return csv.Format.Open(tabletest.Input("t.csv", text), o)
}

func run(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := tabletest.Describe(open(e.text, e.options)); !tabletest.Matches(got, e.want) {
			t.Errorf("%s:\n got %.400s\nwant %.400s", e.name, got, e.want)
		}
	}
}

func TestLayouts(t *testing.T) {
	const (
		header = "town,area,price\n"
		body   = "Bern,1.5,1200\nGenf,2,900\nBern,3.25,40\n"
		clean  = header + body
		rows   = " | <Bern>,1.5,1200 | <Genf>,2,900 | <Bern>,3.25,40"
		want   = "town,area,price" + rows
	)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF":                with("\n", "\r\n"),
		"CR":                  with("\n", "\r"),
		"CR CR LF":            with("\n", "\r\r\n"),
		"mixed line ends":     with("900\n", "900\r\n"),
		"no last line end":    strings.TrimSpace(clean),
		"blank rows":          "\n" + with("900\n", "900\n\n  \n") + "\n\n",
		"separator rows":      with("900\n", "900\n,,\n\"\",\"\",\"\"\n , ,\n,\n") + ",,\n",
		"trailing separators": with("\n", ",,\n"),
		"some trailing":       with("900\n", "900,\n"),
		"trailing in header":  with("price", "price,"),
		"trailing in rows":    with("0\n", "0,\n"),
		"spaces":              with(",", " , ", "\n", " \n"),
		"spaces and quotes":   "town, \"area\", \"price\"\nBern, \"1.5\", 1200\n \"Genf\" ,2,900\nBern,3.25, \"40\"\n",
		"all quoted":          strings.TrimSuffix(`"`+with(",", `","`, "\n", "\"\n\""), `"`),
		"semicolons":          with(",", ";"),
		"tabs":                with(",", "\t"),
		"bars":                with(",", "|"),
		"single spaces":       with(",", " "),
		"sep line":            "sep=:\n" + with(",", ":"),
		"decimal commas":      with(",", ";", ".", ","),
		"quoted commas":       with("1.5", `"1,5"`, "3.25", `"3,25"`),
		"thousands":           with("1200", `"1,200"`),
		"thousands points":    with(",", ";", ".", ",", "1200", "1.200"),
		"title":               "Sales report\n\n" + clean,
		"padded title":        "Sales report,,\nYear,2024,\n,,\n" + clean,
		"comments":            "# a, b, c, d\n# 5\" pipes\n" + clean + "# end\n",
		"commented header":    "# by hand\n# " + clean,
		"units":               header + ",m2,EUR\n" + body,
		"groups above":        "Place,Values,\n" + clean,
		"merged header":       "town,Values,\n,area,price\n" + body,
		"pandas index":        "," + header + "0,Bern,1.5,1200\n1,Genf,2,900\n2,Bern,3.25,40\n",
		"pandas index twice":  "Unnamed: 0," + header + "0,Bern,1.5,1200\n1,Genf,2,900\n2,Bern,3.25,40\n",
		"R row names":         header + "\"a\",Bern,1.5,1200\n\"b\",Genf,2,900\n\"c\",Bern,3.25,40\n",
		"empty first column":  "," + strings.TrimSuffix(with("\n", "\n,"), ","),
		"total":               clean + "Total,,2140\n",
		"total and remarks":   clean + "\nTOTAL:,6.75,2140\nAverage,2.25,713\nSource: a survey\n",
		"total, any label":    clean + "Yhteensä,6.75,2140\n",
		"total, no label":     clean + ",6.75,2140\n",
		"remark":              clean + "\nPrices are in euros\n",
	} {
		run(t, []example{{name: name, text: text, want: want}})
	}
	run(t, []example{
		{"no header", body, "column1,column2,column3" + rows, table.Options{NoHeader: true}},
		{"no header, a title", "Sales\n" + body, "column1,column2,column3" + rows, table.Options{NoHeader: true}},
		{"given delimiter", with(",", "~"), want, table.Options{Delimiter: '~'}},
		{name: "no header, unasked", text: body, want: "error: t.csv line 1: ...--no-header"},
		{name: "repeated names in groups", text: ",Buy,,Sell,\nid,low,high,low,high\n1,2,3,4,5\n2,3,4,5,6\n",
			want: "id,Buy low,Buy high,Sell low,Sell high | 1,2,3,4,5 | 2,3,4,5,6"},
		{name: "years for names", text: "town,2023,2024\nBern,5,3\nGenf,2,1\n", want: "town,2023,2024 | <Bern>,5,3 | <Genf>,2,1"},
		{name: "title, and a number for a name", text: "Sales, May\nt,x,2024,z\na,1,2,3\nb,4,5,7\n", want: "t,x,2024,z | <a>,1,2,3 | <b>,4,5,7"},
		{name: "inflation", text: "t,inf\na,1\nb,2\n", want: "t,inf | <a>,1 | <b>,2"},
		{name: "gap in names", text: "a,,c\n1,2,3\n4,5,6\n", want: "a,column2,c | 1,2,3 | 4,5,6"},
		{name: "details above two columns", text: "By,Ann\n\nx,y\n1,2\n3,5\n", want: "x,y | 1,2 | 3,5"},
		{name: "only text", text: "a,b\nx,\nz,w\n", want: "a,b | <x>,<> | <z>,<w>"},
		{name: "one column", text: "x\n1\n\n2\n3\n", want: "x | 1 | 2 | 3"},
		{name: "hash in a name", text: "#,# of rooms\n1,4\n2,3\n", want: "#,# of rooms | 1,4 | 2,3"},
		{name: "accents", text: "e\u0301,y\nZu\u0308ri\u00a0W,1\nZüri W,2\n", want: "é,y | <Züri W>,1 | <Züri W>,2"},
		{name: "stray quotes", text: "a,b\n5\" pipe,1\n6\" pipe,2\n", want: `a,b | <5" pipe>,1 | <6" pipe>,2`},
		{name: "label among numbers", text: "x,y\n1,2\n3,4\nTotal,6\n", want: "x,y | 1,2 | 3,4"},
		{name: "sum by chance", text: "x,y\n1,2\n2,4\n3,6\n", want: "x,y | 1,2 | 2,4 | 3,6"},
		{name: "a firm called Total", text: "firm,land,y\nBP,UK,1\nTotal,FR,2\n", want: "firm,land,y | <BP>,<UK>,1 | <Total>,<FR>,2"},
		{name: "a level called Average", text: "grade,y\nGood,1\nAverage,2\n", want: "grade,y | <Good>,1 | <Average>,2"},
	})
}

func TestColumnTypes(t *testing.T) {
	run(t, []example{
		{name: "missing", text: "x,t\nNA,NA\nn/a,\n?,?\n#DIV/0!,a\n,b\n1,c\n", want: "x,t | NaN,<NA> | NaN,<> | NaN,<?> | NaN,<a> | NaN,<b> | 1,<c>"},
		{"own missing", "x,t\n-9,-\n-9.0,NA\n-,a\n1,b\n", "x,t | NaN,<> | NaN,<NA> | NaN,<a> | 1,<b>", table.Options{NA: []string{"-9", "-"}}},
		{"own missing replaces", "x\n1\n2\nNA\n3\n", `error: ...line 4..."NA" is not a number`, table.Options{NA: []string{"-"}}},
		{name: "typo in the first row", text: "t,x\na,1O\nb,2\nc,3\n", want: `error: t.csv line 2, column "x": "1O" is not a number...--categorical`},
		{name: "infinite", text: "x\n1\n1e999\n2\n", want: `error: t.csv line 3, column "x": "1e999" is infinite`},
		{name: "few numbers", text: "t,y\n1,1\nb,2\nc,3\n", want: "t,y | <1>,1 | <b>,2 | <c>,3"},
		{name: "money", text: "x,y\n\"$1,200.50\",1\n($3),2\n4,3\n", want: "x,y | 1200.5,1 | -3,2 | 4,3"},
		{name: "percent", text: "share,tax (%)\n12.3%,7%\n50 %,8%\n", want: "share,tax (%) | 0.123,7 | 0.5,8"},
		{name: "percent and bare", text: "x\n12%\n0.5\n7%\n", want: `error: ...line 3..."0.5" is not in the same unit as "12%"`},
		{name: "two units", text: "x\n1 kg\n2 kg\n300 g\n", want: `error: ...line 4..."300 g" is not in the same unit`},
		{name: "open comma", text: "x,y\n\"1,234\",1\n5,2\n", want: `error: t.csv line 2, column "x": "1,234"...--decimal`},
		{name: "open point", text: "x;y\n1.234;1\n5;2\n", want: `error: ..."1.234"...--decimal`},
		{"given comma", "x;y\n1.234;1,234\n5;2\n", "x,y | 1234,1.234 | 5,2", table.Options{Decimal: ','}},
		{"given point", "x;y\n1.234;1,234\n5;2\n", "x,y | 1.234,1234 | 5,2", table.Options{Decimal: '.'}},
		{"given wrongly", "x;y\n1,5;1\n", `error: ..."1,5"...--decimal`, table.Options{Decimal: '.'}},
		{name: "both marks", text: "x;y\n1,5;1\n2.5;2\n3,5;3\n", want: `error: ...line 3..."2.5"...--decimal`},
		{name: "proved order", text: "d\n02/01/1970\n13/01/1970\n", want: "d | 1 | 12"},
		{name: "open order", text: "d\n02/01/1970\n03/01/1970\n", want: `error: ...line 2..."02/01/1970"...--date-order`},
		{name: "short year", text: "d\n24/01/31\n24/02/28\n", want: "error: ...--date-order"},
		{"given order", "d\n02/01/1970\n", "d | 31", table.Options{DateOrder: "mdy"}},
		{name: "both orders", text: "d\n13/01/1970\n01/13/1970\n", want: `error: ...line 3...--date-order`},
		{name: "no such day", text: "d\n1970-01-02\n1970-02-30\n1970-01-03\n", want: `error: ..."1970-02-30" is not a date`},
		{name: "serial among dates", text: "d\n1970-01-02\n45000\n1970-01-03\n", want: `error: ..."45000" is a number among dates`},
	})
}

func TestBadFiles(t *testing.T) {
	run(t, []example{
		{name: "empty", text: "", want: "error: t.csv is empty"},
		{name: "blank", text: "\n,,\n", want: "error: t.csv is empty"},
		{name: "header only", text: "x,y\n", want: "error: t.csv has column names but no rows"},
		{name: "short row", text: "x,y\r\n1,2\r\n3\r\n4,5\r\n", want: "error: t.csv line 3: the row has 1 cell, but the table has 2 columns"},
		{name: "long row", text: "x,y\n1,2\n3,4,5\n", want: "error: t.csv line 3: the row has 3 cells...--delimiter"},
		{name: "two short rows", text: "a,b,c,d\n1,2,3,4\n1,2\n3,4\n5,6,7,8\n", want: "error: t.csv line 3: the row has 2 cells"},
		{name: "cut in a row", text: "t,y\na,2\nb,3\nc", want: "error: t.csv line 4: ...cut off"},
		{name: "cut in quotes", text: "y,t\n1,\"a\nb\"\n2,\"c", want: "error: t.csv line 4: ...cut off"},
		{name: "stray opening quote", text: "t,y\n\"a,1\nb,2\n5\" c,3\n", want: "error: t.csv line 2: ...stray quote"},
		{name: "Latin-1", text: "t,y\na,1\nZ\xfcrich,2\n", want: "error: t.csv line 3: ...--encoding"},
		{name: "UTF-16", text: "x\x00,\x00y\x00\n\x00", want: "error: ...--encoding utf-16le"},
		{name: "same name", text: "x,x\n1,2\n", want: `error: t.csv line 1: two columns are named "x"`},
		{name: "too wide", text: strings.Repeat("x,", 100_001), want: "error: ...more than 100000 cells"},
		{name: "long quoted cell", text: "t,y\n\"" + strings.Repeat("line\n", 60_000) + "\",1\n", want: "error: t.csv line 2: ...256 KiB"},
		{"bad delimiter", "x\n1\n", "error: --delimiter", table.Options{Delimiter: '"'}},
		{"bad decimal", "x\n1\n", "error: --decimal", table.Options{Decimal: ';'}},
		{"bad order", "x\n1\n", "error: --date-order", table.Options{DateOrder: "ymd"}},
	})
}

// What lies beyond the sample has the same effect as what lies within it.
func TestBeyondTheSample(t *testing.T) {
	const n = 1500
	times := strings.Repeat
	run(t, []example{
		{name: "typo", text: "x,y\n" + times("1,2\n", n) + "1,2x\n3,4\n", want: `error: t.csv line 1502, column "y": "2x"`},
		{name: "numbers, then words", text: "x,y\n" + times("1,2\n", n) + times("a,2\n", n), want: "x,y" + times(" | <1>,2", n) + times(" | <a>,2", n)},
		{name: "words, then numbers", text: "x,y\n" + times("a,2\n", n) + times("1,2\n", n+1), want: `error: t.csv line 2, column "x": "a"`},
		{name: "empty, then words", text: "x,y\n" + times(",2\n", n) + "a,2\n", want: "x,y" + times(" | <>,2", n) + " | <a>,2"},
		{name: "empty, then a date", text: "x,y\n" + times(",2\n", n) + "1970-01-02,2\n", want: "x,y" + times(" | NaN,2", n) + " | 1,2"},
		{name: "late mark", text: "x\ty\n" + times("1.234\t2\n", n) + "0,5\t2\n", want: "x,y" + times(" | 1234,2", n) + " | 0.5,2"},
		{name: "late order", text: "d\n" + times("02/01/1970\n", n) + "01/13/1970\n", want: "d" + times(" | 31", n) + " | 12"},
		{name: "total", text: "x,y\n" + times("1,2\n", 20*n) + "30000,60000\n" + times(",\n", 9000), want: "x,y" + times(" | 1,2", 20*n)},
		{name: "outlier", text: "x,y\n" + times("1,2\n", n) + "1400,2800\n", want: "x,y" + times(" | 1,2", n) + " | 1400,2800"},
	})
}

func TestSubtotals(t *testing.T) {
	const header, group, refused = "town,area,price\n", "Bern,10,100\nBern,20,250\nBern,15,90\n", "error: t.csv line 5...subtotal of the 3 rows"
	run(t, []example{
		{name: "labelled", text: header + group + "Subtotal,,440\n" + group, want: refused},
		{name: "named", text: header + group + "Bern Total,15,440\n" + group + "Bern Total,15,440\nGrand Total,15,880\n", want: refused},
		{name: "no label", text: header + group + ",45,440\n" + group, want: refused},
		{name: "past the sample", text: header + strings.Repeat(group, 1000) + "Total A,,440000\n" + group + "Total B,,440\n", want: "error: t.csv line 3002...subtotal"},
		{
			name: "a level that adds up by chance", text: "harm,cars\nMinor,1\nMinor,1\nTotal Loss,2\nMinor,3\nMinor,1\nTotal Loss,1\n",
			want: "harm,cars | <Minor>,1 | <Minor>,1 | <Total Loss>,2 | <Minor>,3 | <Minor>,1 | <Total Loss>,1",
		},
		{name: "a firm", text: "firm,y\nBP,1\nEni,2\nTotal SA,4\nOMV,7\n", want: "firm,y | <BP>,1 | <Eni>,2 | <Total SA>,4 | <OMV>,7"},
	})
}

func TestKeepEmptyRows(t *testing.T) {
	keep := table.Options{KeepEmptyRows: true}
	run(t, []example{
		{name: "cells", text: "x,y\r\n,\r\n1,2\r\n\r\n,\r\n3,4\r\n", options: keep, want: "x,y | NaN,NaN | 1,2 | NaN,NaN | 3,4"},
		{name: "one column", text: "x\n1\n\"\"\n3\n\n", options: keep, want: "x | 1 | NaN | 3"},
		{name: "empty lines", text: "x\n\n1\n\n\n3\n\n", options: keep, want: "x | NaN | 1 | NaN | NaN | 3"},
		{name: "empty lines in CRLF", text: "x\r\n\r\n1\r\n\r\n\r\n3\r\n\r\n", options: keep, want: "x | NaN | 1 | NaN | NaN | 3"},
		{name: "empty lines in CR", text: "x\r\r1\r\r\r3", options: keep, want: "x | NaN | 1 | NaN | NaN | 3"},
		{name: "doubled CR", text: "x\r\r\n1\r\r\n3\r\r\n", options: keep, want: "x | 1 | 3"},
		{name: "empty lines among levels", text: "town\nYork\n\nHull\n", options: keep, want: "town | <York> | <> | <Hull>"},
		{name: "total", text: "x,y\n1,2\n,\n3,4\nTotal,6\n", options: keep, want: "x,y | 1,2 | NaN,NaN | 3,4"},
	})
}
