package spark

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sort"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// A fileSet is what a worker needs to open its share of the driver's files.
type fileSet struct {
	Stamps  []stamp
	Options table.Options
	NAGiven bool // gob does not tell an empty list from none
	Columns []table.Column
	// Starts has each file's first split, and then Splits.
	Starts        []int
	Splits, Tasks int
}

// A stamp tells a file from another version of it.
type stamp struct {
	Path           string
	Size, Modified int64
}

func newStamp(path string) (stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}, err
	}
	if !info.Mode().IsRegular() {
		return stamp{}, fmt.Errorf("%q is not a regular file", path)
	}
	return stamp{path, info.Size(), info.ModTime().UnixMicro()}, nil
}

func (s stamp) check() error {
	found, err := newStamp(s.Path)
	if err != nil {
		return fmt.Errorf("an executor cannot find %q: put it on storage that they all mount at that path, or use --spark-table", s.Path)
	}
	if found != s {
		return fmt.Errorf("%q has another size or time on an executor: either it is a different file there, or %w", s.Path, table.ErrChanged)
	}
	return nil
}

// run carries out the task with the given index, on a worker.
func (s *fileSet) run(ctx context.Context, task *pass.Task, index int) (*pass.State, error) {
	from, to := index*s.Splits/s.Tasks, (index+1)*s.Splits/s.Tasks
	first, end := sort.SearchInts(s.Starts, from+1)-1, sort.SearchInts(s.Starts, to)
	own, err := s.open(ctx, first, end)
	if err == nil && !slices.Equal(own.Columns(), s.Columns) {
		// The other files have a say in the order or the spelling of the columns.
		own.close()
		own, err = s.open(ctx, 0, len(s.Stamps))
	}
	if err != nil {
		return nil, err
	}
	defer own.close()
	return runSplits(ctx, task, own, from, to)
}

// open opens files [first, end).
func (s *fileSet) open(ctx context.Context, first, end int) (*share, error) {
	var paths []string
	for _, file := range s.Stamps[first:end] {
		paths = append(paths, file.Path)
	}
	opened, err := table.Open(ctx, paths, s.options())
	own := &share{opened, s.Starts[first], s.Splits}
	if err != nil {
		err = fmt.Errorf("on an executor, %w", err)
	} else if opened.Splits() != s.Starts[end]-s.Starts[first] {
		err = fmt.Errorf("%s: %w", opened.Place(0, -1), table.ErrChanged)
	}
	// Open files watch for changes themselves, so checking now leaves no gap.
	for _, file := range s.Stamps[first:end] {
		if differs := file.check(); differs != nil {
			err = differs
			break
		}
	}
	if err != nil && opened != nil {
		own.close()
	}
	return own, err
}

func (s *fileSet) options() table.Options {
	o := s.Options
	if s.NAGiven && o.NA == nil {
		o.NA = []string{}
	}
	return o
}

// A share is some neighbouring files, whose splits have the numbers that they have among all the files.
type share struct {
	*table.Files
	first, splits int
}

func (s *share) close()                      { _ = s.Close() } // they were only read
func (s *share) Splits() int                 { return s.splits }
func (s *share) Place(split, row int) string { return s.Files.Place(split-s.first, row) }

func (s *share) NewReader(fields []table.Field) table.Reader {
	return shareReader{s.Files.NewReader(fields), s.first}
}

type shareReader struct {
	table.Reader
	first int
}

func (r shareReader) Read(split int, yield func(*table.Block) error) error {
	return r.Reader.Read(split-r.first, yield)
}
