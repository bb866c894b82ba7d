package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/descent/descent/table"
)

// A workbook is what its sheets have in common.
//
// It is read with archive/zip and encoding/xml, because the streaming reader of excelize hides a cell's type
// and format, and takes damaged XML for the end of the sheet.
type workbook struct {
	parts    map[string]*zip.File
	sheets   []sheet
	strings  []string
	displays []display // by cell style
	date1904 bool
}

type sheet struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

// A relation points from one part to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func damaged(err error) error {
	return fmt.Errorf("the workbook is cut off or damaged, so save or copy it again (%.200q)", err.Error())
}

func openWorkbook(in table.Input) (*workbook, error) {
	archive, err := zip.NewReader(in.Data, in.Size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	b := &workbook{parts: map[string]*zip.File{}}
	for _, f := range archive.File {
		b.parts[partKey(f.Name)] = f
	}
	if b.parts["_rels/.rels"] != nil {
		relations, err := b.relationsOf("")
		if err != nil {
			return nil, err
		}
		for _, r := range relations {
			if r.Type == "officeDocument" && strings.HasPrefix(r.Target, "xl/") && path.Ext(r.Target) == ".xml" {
				return b, b.readIndex(r.Target)
			}
		}
	}
	return nil, errors.New("it is a zip archive but not an .xlsx workbook: unzip it, or save it as .xlsx or CSV")
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// readPart hands a part to read, and then reads on to its end, where its checksum is tested.
func (b *workbook) readPart(name string, limit uint64, read func(*xml.Decoder) error) error {
	f := b.parts[partKey(name)]
	if f == nil {
		return damaged(fmt.Errorf("%s is missing", name))
	}
	// archive/zip fails on a part that grows beyond its declared size.
	if f.UncompressedSize64 > limit {
		return fmt.Errorf("its part %q unzips to more than %d GiB, the limit: save the table as CSV or Parquet", name, limit>>30)
	}
	r, err := f.Open()
	if err != nil {
		return damaged(err)
	}
	defer r.Close() //nolint:errcheck // nothing is written
	if err := read(xml.NewDecoder(r)); err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, r); err != nil {
		return damaged(err)
	}
	return nil
}

func (b *workbook) decodePart(name string, into any) error {
	return b.readPart(name, maxHeld, func(d *xml.Decoder) error {
		if err := d.Decode(into); err != nil {
			return damaged(err)
		}
		return nil
	})
}

// relationsOf returns a part's relations, with short types and full targets.
func (b *workbook) relationsOf(part string) ([]relation, error) {
	var list struct {
		Relations []relation `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := b.decodePart(folder+"_rels/"+name+".rels", &list)
	for i := range list.Relations {
		r := &list.Relations[i]
		if !path.IsAbs(r.Target) {
			r.Target = path.Join(folder, r.Target)
		}
		r.Type, r.Target = path.Base(r.Type), partKey(r.Target)
	}
	return list.Relations, err
}

func (b *workbook) readIndex(part string) error {
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheet `xml:"sheets>sheet"`
	}
	if err := b.decodePart(part, &index); err != nil {
		return err
	}
	relations, err := b.relationsOf(part)
	worksheets := map[string]string{}
	for i := 0; i < len(relations) && err == nil; i++ {
		switch r := relations[i]; r.Type {
		case "worksheet":
			worksheets[r.ID] = r.Target
		case "styles":
			err = b.readStyles(r.Target)
		case "sharedStrings":
			err = b.readPart(r.Target, maxHeld, b.readStrings)
		}
	}
	for _, s := range index.Sheets {
		if s.part = worksheets[s.ID]; s.part != "" {
			b.sheets = append(b.sheets, s)
		}
	}
	b.date1904 = index.Properties.Date1904
	return err
}

func (b *workbook) readStyles(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := b.decodePart(part, &styles)
	custom := map[int]display{}
	for _, f := range styles.Custom {
		custom[f.ID] = display{date: showsDate(f.Code), percent: strings.Contains(literal.ReplaceAllString(f.Code, ""), "%")}
	}
	for _, f := range styles.Cells {
		shown, ok := custom[f.ID]
		if !ok {
			shown = display{date: builtInDate(f.ID), percent: f.ID == 9 || f.ID == 10}
		}
		b.displays = append(b.displays, shown)
	}
	return err
}

// A display is what a number format says of a number's meaning.
type display struct{ date, percent bool }

func (b *workbook) display(style string) display {
	if style != "" {
		if i, err := strconv.Atoi(style); err == nil && i >= 0 && i < len(b.displays) {
			return b.displays[i]
		}
	}
	return display{}
}

// builtInDate knows the date formats of ECMA-376, the East Asian and Thai ones too. Times of day stay numbers.
func builtInDate(id int) bool {
	return 14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 31 || id == 36 ||
		50 <= id && id <= 58 || 71 <= id && id <= 74 || id == 77 || id == 81
}

// literal matches the parts of a number format that are not codes.
var literal = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)

// showsDate reports whether a number format shows a year, a month or a day.
func showsDate(code string) bool {
	code = strings.ToLower(literal.ReplaceAllString(code, ""))
	return strings.Contains(code, "yy") || strings.Contains(code, "mmm") || strings.Contains(code, "dd") ||
		strings.Contains(code, "d") && strings.Contains(code, "m")
}

func (b *workbook) readStrings(d *xml.Decoder) error {
	var c content
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
				err = c.read(d)
				b.strings = append(b.strings, unescape(c.text))
			}
		}
		if err != nil {
			return damaged(err)
		}
	}
}
