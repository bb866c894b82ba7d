package spark

import (
	"context"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// files is a source whose passes executors make, each on its own splits. The driver reads only to peek and to
// name places.
type files struct {
	table.Source
	cluster *Cluster
	set     fileSet
}

// A fileSet is what a worker needs to open the same table as the driver, and to find its share.
type fileSet struct {
	Stamps        []stamp
	Options       table.Options
	NAGiven       bool // gob does not tell an empty list from none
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

// Files returns a source that reads the files, which were opened with the options, on the executors.
// They must find them at the same paths.
func (c *Cluster) Files(opened *table.Files, o table.Options) (Source, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	set := fileSet{Options: o, NAGiven: o.NA != nil, Splits: opened.Splits()}
	for _, path := range opened.Paths() {
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would cancel ".." against what may be a link
		}
		s, err := newStamp(path)
		if err != nil {
			return nil, fmt.Errorf("--spark reads files on storage that the executors mount, not standard input or pipes: %w", err)
		}
		set.Stamps = append(set.Stamps, s)
	}
	return &files{opened, c, set}, nil
}

// Run implements [pass.Runner].
func (f *files) Run(ctx context.Context, task *pass.Task) (*pass.State, error) {
	if task.Peek {
		return runSplits(ctx, task, f.Source, 0, f.Splits())
	}
	set := f.set
	set.Tasks = set.tasksFor(task)
	text, err := encode(request{Task: task, Files: &set})
	if err != nil {
		return nil, err
	}
	answers, err := f.cluster.transform(ctx, "concat('"+text+",', id)", fmt.Sprintf("range(0, %d, 1, %[1]d)", set.Tasks))
	if err != nil {
		return nil, err
	}
	state, err := merge(task, answers)
	if err == nil && len(answers) != set.Tasks {
		return nil, fmt.Errorf("%d tasks gave %d answers: check that --spark-worker names descent", set.Tasks, len(answers))
	}
	return state, err
}

// tasksFor never looks at the cluster, so that any cluster gives the same bits. A task has enough bytes to hide the
// start of its process, and a power of two shares out evenly among most numbers of cores.
func (s *fileSet) tasksFor(task *pass.Task) int {
	const mostBytes, fewest = 256 << 20, 2
	var total int64
	for _, file := range s.Stamps {
		total += file.Size
	}
	tasks := 1 << bits.Len64(uint64(total/mostBytes))
	return max(min(max(tasks, fewest), mostTasks(task), s.Splits), 1)
}

// run carries out the task with the given index, on a worker.
func (s *fileSet) run(ctx context.Context, task *pass.Task, index int) (*pass.State, error) {
	var paths []string
	for _, file := range s.Stamps {
		paths = append(paths, file.Path)
	}
	opened, openErr := table.Open(ctx, paths, s.options())
	if openErr == nil {
		defer opened.Close() //nolint:errcheck // They are only read.
	}
	// From their opening on, the files watch for changes themselves.
	if err := s.checkStamps(); err != nil {
		return nil, err
	}
	if openErr != nil {
		return nil, fmt.Errorf("on an executor, %w", openErr)
	}
	if opened.Splits() != s.Splits {
		return nil, fmt.Errorf("%s: %w", opened.Place(0, -1), table.ErrChanged)
	}
	return runSplits(ctx, task, opened, index*s.Splits/s.Tasks, (index+1)*s.Splits/s.Tasks)
}

func (s *fileSet) options() table.Options {
	o := s.Options
	if s.NAGiven && o.NA == nil {
		o.NA = []string{}
	}
	return o
}

func (s *fileSet) checkStamps() error {
	for _, want := range s.Stamps {
		got, err := newStamp(want.Path)
		if err != nil {
			return fmt.Errorf("an executor cannot find %q: put it on storage that they all mount at that path, or use --spark-table", want.Path)
		}
		if got != want {
			return fmt.Errorf("%q has another size or time on an executor: either it is a different file there, or %w", want.Path, table.ErrChanged)
		}
	}
	return nil
}
