package spark

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"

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

// Files returns a source that reads the files, which were opened with the options, on the executors.
// They must find them at the same paths.
func (c *Cluster) Files(ctx context.Context, opened *table.Files, o table.Options) (Source, error) {
	folder, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	set := fileSet{Options: o, NAGiven: o.NA != nil, Columns: opened.Columns(), Splits: opened.Splits()}
	for _, path := range opened.Paths() {
		if path == "-" {
			return nil, errors.New("executors cannot read standard input: save it on storage that they mount")
		}
		if !filepath.IsAbs(path) {
			path = folder + string(filepath.Separator) + path // Join would cancel ".." against what may be a link
		}
		s, err := newStamp(path)
		if err != nil {
			return nil, fmt.Errorf("--spark reads files on storage that the executors mount: %w", err)
		}
		set.Stamps = append(set.Stamps, s)
	}
	if err := set.locateSplits(ctx); err != nil {
		return nil, err
	}
	return &files{opened, c, set}, nil
}

// locateSplits finds where each file's splits begin.
func (s *fileSet) locateSplits(ctx context.Context) error {
	s.Starts = []int{0}
	err := pass.Ordered(ctx, len(s.Stamps)-1, runtime.GOMAXPROCS(0), func(_, i int) (int, error) {
		file, err := table.Open(ctx, []string{s.Stamps[i].Path}, s.Options)
		if err != nil {
			return 0, err
		}
		return file.Splits(), file.Close()
	}, func(splits int) error {
		s.Starts = append(s.Starts, s.Starts[len(s.Starts)-1]+splits)
		return nil
	})
	s.Starts = append(s.Starts, s.Splits)
	return err
}

// Run implements [pass.Runner].
func (f *files) Run(ctx context.Context, task *pass.Task) (*pass.State, error) {
	if task.Peek || f.Splits() == 0 {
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
	return min(max(tasks, fewest), mostTasks(task), s.Splits)
}
