package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/descent/descent/table"
	_ "github.com/descent/descent/table/csv" // each format registers itself
	_ "github.com/descent/descent/table/libsvm"
	_ "github.com/descent/descent/table/parquet"
	_ "github.com/descent/descent/table/xlsx"
)

const dataHelp = `DATA is CSV, Parquet, LIBSVM or xlsx, compressed or not: files, a pattern, a folder, or - for
standard input. In a list of columns, quote a name that holds a comma as CSV does: 'a,"b, c"'.`

// A source is data that is open.
type source interface {
	table.Source
	io.Closer
}

// input is the flags that say how to read the data.
type input struct {
	options table.Options
	spark   sparkFlags
}

func (in *input) addFlags(g *flagGroup) {
	o := &in.options
	g.Var(oneOf(&o.Format, "csv", "parquet", "libsvm", "xlsx"), "format", "`NAME` is csv, parquet, libsvm or xlsx (default: by content)")
	g.Var(delimiter(&o.Delimiter), "delimiter", "the `CHAR` between cells, or tab (default: by content)")
	g.Var(decimalMark(&o.Decimal), "decimal", "the decimal mark: `CHAR` is . or , (default: by content)")
	g.Var(oneOf(&o.DateOrder, "dmy", "mdy"), "date-order", "settle dates such as 03/04/2021: `ORDER` is dmy or mdy")
	g.Var(encodingName(&o.Encoding), "encoding", "the text's encoding, a `NAME` such as windows-1252 (default utf-8)")
	g.Var(parsed{set: func(text string) error {
		o.NA = append(o.NA, splitList(text)...)
		return nil
	}}, "na", "the `LIST` of spellings of a missing cell, in place of the usual ones")
	g.BoolVar(&o.NoHeader, "no-header", false, "the first row is data")
	g.StringVar(&o.Sheet, "sheet", "", "the `NAME` of the workbook's sheet")
}

// open first makes sure that the outputs can be written, so that no long job ends in a refusal.
func (in *input) open(ctx context.Context, paths []string, outputs ...output) (source, error) {
	if err := cmp.Or(in.spark.check(paths, in.options), checkOutputs(outputs, paths)); err != nil {
		return nil, err
	}
	if in.spark.table != "" {
		return in.spark.open(ctx, nil, in.options)
	}
	if len(paths) == 0 {
		return nil, usagef("no data: name a file, or - for standard input")
	}
	files, err := table.Open(ctx, paths, in.options)
	if err != nil {
		return nil, err
	}
	if err := checkNotInputs(outputs, files.Paths()); err != nil {
		return nil, errors.Join(err, files.Close())
	}
	if in.spark.url != "" {
		return in.spark.open(ctx, files, in.options)
	}
	return files, nil
}

// release closes data that was only read, which cannot lose anything.
func release(src source) { _ = src.Close() }

func delimiter(to *rune) parsed {
	return parsed{words: []string{",", ";", "tab", "|"}, set: func(text string) error {
		if text == "tab" || text == `\t` {
			text = "\t"
		}
		if *to, _ = utf8.DecodeRuneInString(text); string(*to) != text || *to == '"' || *to == '\n' || *to == '\r' {
			return errors.New("give tab, or one character that is no quote or line break")
		}
		return nil
	}}
}

func decimalMark(to *rune) parsed {
	return parsed{words: []string{".", ","}, set: func(text string) error {
		if text != "." && text != "," {
			return errors.New("give . or ,")
		}
		*to = rune(text[0])
		return nil
	}}
}

func encodingName(to *string) parsed {
	return parsed{words: []string{"utf-8", "utf-16le", "windows-1252", "shift_jis", "gbk"}, set: func(text string) error {
		if _, err := htmlindex.Get(text); err != nil {
			return errors.New("give a name such as windows-1252, utf-16le or shift_jis")
		}
		*to = text
		return nil
	}}
}
