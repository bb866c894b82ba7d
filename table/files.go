package table

import (
	"errors"
	"fmt"
	"slices"
	"sort"
)

// Files is the [Source] that [Open] returns.
type Files struct {
	parts   []part
	paths   []string
	columns []Column
	splits  int
	notes   []string
	spools  []spool
}

// A part is one of the files.
type part struct {
	path   string
	source Source
	disk   *diskFile // nil for a stream
	// firstSplit is the table's number for the file's first split.
	firstSplit int
	// own maps the table's columns to the file's. Those past its end are absent.
	own []int
}

// blame returns err, unless the file has changed. That makes a success void, and is the likely cause of a failure.
func (p *part) blame(err error) error {
	if p.disk != nil {
		if changed := p.disk.checkUnchanged(); changed != nil {
			return fileError(p.path, changed)
		}
	}
	return err
}

// Paths lists the files, with patterns and folders expanded. The caller must not change the result.
func (f *Files) Paths() []string { return f.paths }

// Columns describes every column that any of the files has, in order of appearance.
// Reading one that some file lacks is an error.
func (f *Files) Columns() []Column { return f.columns }

// Splits is the number of splits in all files.
func (f *Files) Splits() int { return f.splits }

// Notes tells what was assumed or skipped to read the files.
func (f *Files) Notes() []string {
	const maxNotes = 20
	all := slices.Clone(f.notes)
	for _, p := range f.parts {
		all = append(all, p.source.Notes()...)
	}
	seen := map[string]bool{}
	all = slices.DeleteFunc(all, func(note string) (repeated bool) {
		repeated, seen[note] = seen[note], true
		return repeated
	})
	if len(all) > maxNotes && len(f.parts) > 1 {
		return append(all[:maxNotes], fmt.Sprintf("and %d more notes on reading the files", len(all)-maxNotes))
	}
	return all
}

// Place names a row by its file and its place there.
func (f *Files) Place(split, row int) string {
	first := f.parts[0].source
	switch {
	case row >= 0:
		p := f.partOf(split)
		return p.source.Place(split-p.firstSplit, row)
	case len(f.parts) == 1:
		return first.Place(0, row)
	case len(f.parts) == 2:
		return first.Place(0, row) + " and " + f.parts[1].source.Place(0, row)
	default:
		return fmt.Sprintf("%s and %d other files", first.Place(0, row), len(f.parts)-1)
	}
}

func (f *Files) partOf(split int) *part {
	next := sort.Search(len(f.parts), func(i int) bool { return f.parts[i].firstSplit > split })
	return &f.parts[max(next-1, 0)]
}

// Close releases the files and removes their temporary copies.
func (f *Files) Close() error {
	var errs []error
	for i := range f.parts {
		errs = append(errs, f.parts[i].disk.close())
	}
	for i := range f.spools {
		errs = append(errs, f.spools[i].close())
	}
	return errors.Join(errs...)
}

// NewReader returns a reader of the given fields. Its Read fails with [ErrChanged] if a file has changed.
func (f *Files) NewReader(fields []Field) Reader {
	if err := CheckFields(f, fields); err != nil {
		return FailedReader{err}
	}
	// Finding out now saves reading all the files before the one that lacks a column.
	for i := range f.parts {
		for _, field := range fields {
			if p := &f.parts[i]; field.Column >= len(p.own) || p.own[field.Column] == absent {
				return FailedReader{fmt.Errorf("%s has no column %q, which another file has: leave it out with --drop",
					displayName(p.path), f.columns[field.Column].Name)}
			}
		}
	}
	return &filesReader{files: f, fields: slices.Clone(fields)}
}

type filesReader struct {
	files  *Files
	fields []Field
	part   *part // the one that reader belongs to
	reader Reader
}

func (r *filesReader) Read(split int, yield func(*Block) error) error {
	p := r.files.partOf(split)
	if p != r.part {
		r.part, r.reader = p, p.source.NewReader(r.files.ownFields(p, r.fields))
	}
	return p.blame(r.reader.Read(split-p.firstSplit, yield))
}

// ownFields translates fields of the table into those of one file.
// Unless one guess stands for all the files, each is read in its own style.
func (f *Files) ownFields(p *part, fields []Field) []Field {
	columns := p.source.Columns()
	own := slices.Clone(fields)
	for i, field := range fields {
		own[i].Column = p.own[field.Column]
		if whole := f.columns[field.Column]; !whole.Guessed && field.Style == whole.Style {
			own[i].Style = columns[own[i].Column].Style
		}
	}
	return own
}
