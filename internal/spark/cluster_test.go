package spark

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/spark-connect-go/spark/sql/types"

	"github.com/descent/descent"
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// A fakeServer stands in for Spark, and runs the workers in this process.
type fakeServer struct {
	uploads, jobs int
	// The table's cells are spelled as they travel.
	columns    []types.StructField
	partitions [][][]string
}

var (
	requestPattern = regexp.MustCompile(`'([A-Za-z0-9+/=]+,)'`)
	rangePattern   = regexp.MustCompile(`FROM range\(0, (\d+)`)
	cellPattern    = regexp.MustCompile(`\(c(\d+)[ )]`)
)

func (f *fakeServer) query(ctx context.Context, statement string) (answers []string, err error) {
	inputs := f.inputs(statement)
	if !strings.Contains(statement, "TRANSFORM") {
		return strings.Fields(strings.Join(inputs, "")), nil
	}
	if f.uploads == 0 {
		return []string{noWorker}, nil
	}
	f.jobs++
	var out strings.Builder
	for _, input := range inputs {
		if input != "" {
			input = requestPattern.FindStringSubmatch(statement)[1] + input
		}
		err = errors.Join(err, Serve(ctx, anyBuild, strings.NewReader(input), &out))
	}
	return strings.Fields(out.String()), err
}

func (f *fakeServer) inputs(statement string) (inputs []string) {
	if match := rangePattern.FindStringSubmatch(statement); match != nil {
		for task := range must(strconv.Atoi(match[1])) {
			inputs = append(inputs, fmt.Sprintln(task))
		}
		return inputs
	}
	chosen := cellPattern.FindAllStringSubmatch(statement, -1)
	for _, rows := range f.partitions {
		var input strings.Builder
		for _, row := range rows {
			var cells []string
			for _, match := range chosen {
				cells = append(cells, row[must(strconv.Atoi(match[1]))])
			}
			input.WriteString(strings.Join(cells, ",") + "\n")
		}
		inputs = append(inputs, input.String())
	}
	return inputs
}

func (f *fakeServer) describe(context.Context, string) ([]types.StructField, error) {
	return f.columns, nil
}

func (f *fakeServer) upload(context.Context, string, []byte) error { f.uploads++; return nil }
func (f *fakeServer) close()                                       {}

func fakeCluster() (*Cluster, *fakeServer) {
	server := &fakeServer{uploads: 1}
	return &Cluster{server, must(uploadedLauncher())}, server
}

func TestFilesGiveTheLocalFit(t *testing.T) {
	c, _ := fakeCluster()
	local, remote := open(t, c, table.Options{}, sales(t, 600))
	for name, o := range map[string]descent.Options{
		"gaussian":    {Target: "price", Features: features, Weights: "w", RobustSE: true},
		"binomial":    {Target: "sold", Features: features, Solver: descent.Newton},
		"multinomial": {Target: "grade", Features: features, Solver: descent.Newton},
		"poisson":     {Target: "visits", Features: []string{"b", "town"}, Offset: "a", Family: descent.Poisson},
		"huber":       {Target: "price", Features: features, Family: descent.Huber},
		"elastic net": {Target: "sold", Features: features, L1: 0.02, L2: 0.01},
		"lbfgs":       {Target: "sold", Features: features, Solver: descent.LBFGS},
		"no numbers":  {Formula: "sold ~ town"},
		"no features": {Formula: "price ~ 1"},
		"precise":     {Formula: "price ~ powers(b, 4) + a:town"},
		"means":       {Target: "price", Features: features, Missing: descent.MissingMean},
		"subsets":     {Target: "price", Features: features, AutoL1: true, CV: 3, Holdout: 0.2},
	} {
		t.Run(name, func(t *testing.T) { sameFit(t, local, remote, o) })
	}
	wantError(t, fitError(t, remote, descent.Options{Target: "price", Solver: descent.SGD}), "row by row")
}

func TestFilesThatDiffer(t *testing.T) {
	c, _ := fakeCluster()
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.csv"), "x,z,y\n1.5,2,3\n2.5,1,5\n4.25,7,1\n")
	write(t, filepath.Join(folder, "b.csv"), "y;x;z\n2;0,5;3\n8;3,5;4\n6;1,125;9\n")
	local, remote := open(t, c, table.Options{}, folder)
	sameFit(t, local, remote, descent.Options{Target: "y"})
}

func TestWorkerOpensOnlyItsShare(t *testing.T) {
	c, _ := fakeCluster()
	folder := sales(t, 300)
	local, remote := open(t, c, table.Options{}, folder)
	task := &pass.Task{Plan: must(design.NewPlanner(design.Spec{Formula: "price ~ a"}, local)).Plan()}
	set := remote.(*files).set
	set.Tasks, set.Stamps[0].Path, set.Stamps[2].Path = 3, "absent", "absent"
	if state, err := set.run(t.Context(), task, 1); err != nil || state.Survey.Read != 100 {
		t.Errorf("got %+v, %v", state, err)
	}
}

func TestSparseFiles(t *testing.T) {
	c, _ := fakeCluster()
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.svm"), "1 1:0.5 2:1\n-1 1:-1 3:2\n1 2:3\n")
	write(t, filepath.Join(folder, "b.svm"), "-1 1:2 7:1\n1 3:1\n-1 2:-1 7:2\n")
	local, remote := open(t, c, table.Options{}, folder)
	sameFit(t, local, remote, descent.Options{Family: descent.Binomial, L2: 0.1})
}

func TestOneUploadAndOneJobForEachPass(t *testing.T) {
	c, server := fakeCluster()
	server.uploads = 0
	_, remote := open(t, c, table.Options{}, sales(t, 300))
	fit := must(descent.Fit(t.Context(), remote, descent.Options{Formula: "sold ~ a + b"}))
	if server.uploads != 1 || server.jobs != fit.Passes {
		t.Errorf("%d passes took %d uploads and %d jobs", fit.Passes, server.uploads, server.jobs)
	}
}

// withBadCell writes two files, in the second of which a word stands far beyond the rows that types are guessed from.
func withBadCell(t *testing.T) string {
	folder, rows := t.TempDir(), strings.Repeat("1.25,2.5\n3.75,1.5\n", 15000)
	write(t, filepath.Join(folder, "a.csv"), "x,y\n"+rows)
	write(t, filepath.Join(folder, "b.csv"), "x,y\n"+rows+"oops,1\n"+rows)
	return folder
}

func TestBadCellIsNamed(t *testing.T) {
	c, _ := fakeCluster()
	_, remote := open(t, c, table.Options{}, withBadCell(t))
	wantError(t, fitError(t, remote, descent.Options{Target: "y"}), `b.csv line 30002, column "x": "oops"`)
}

func TestRowFaultsAreNamedAsLocally(t *testing.T) {
	c, _ := fakeCluster()
	folder := t.TempDir()
	write(t, filepath.Join(folder, "a.csv"), "x,y\n1,no\n2,yes\n3,no\n")
	write(t, filepath.Join(folder, "b.csv"), "x,y\n4,yes\n0,no\n5,maybe\n")
	_, remote := open(t, c, table.Options{}, folder)
	wantError(t, fitError(t, remote, descent.Options{Formula: "y ~ log(x)"}), "b.csv line 3")
	wantError(t, fitError(t, remote, descent.Options{Target: "y", Family: descent.Binomial}), "b.csv line 4", "maybe")
}

func TestEmptyListOfMissingCellsSurvives(t *testing.T) {
	c, _ := fakeCluster()
	o := table.Options{NA: []string{}}
	_, remote := open(t, c, o, write(t, filepath.Join(t.TempDir(), "a.csv"), "x,y\n1,2\n2,5\n3,4\nNA,1\n"))
	set := remote.(*files).set
	var received fileSet
	if err := decode(must(encode(set)), &received); err != nil || received.options().NA == nil {
		t.Errorf("got %+v, %v", received, err)
	}
}

func TestWorkersRefuseOtherFiles(t *testing.T) {
	c, _ := fakeCluster()
	folder := sales(t, 300)
	_, remote := open(t, c, table.Options{}, folder)
	last, o := filepath.Join(folder, "part2.csv"), descent.Options{Formula: "price ~ a"}
	write(t, last, string(must(os.ReadFile(last)))+"1,1,York,1,1,no,A,1\n")
	if err := fitError(t, remote, o); !errors.Is(err, table.ErrChanged) {
		t.Errorf("got %v", err)
	}
	if err := os.Remove(last); err != nil {
		t.Fatal(err)
	}
	wantError(t, fitError(t, remote, o), "an executor cannot find", "part2.csv")
}

func TestFaultsKeepTheirIdentity(t *testing.T) {
	travel := func(sent error) error {
		_, err := merge(&pass.Task{}, []string{must(encode(reply{Fault: newFault(fmt.Errorf("here: %w", sent))})), noWorker})
		return err
	}
	if err := travel(table.ErrGuess); !errors.Is(err, table.ErrGuess) {
		t.Errorf("got %v", err)
	}
	for variable := range 2 {
		if crowd, ok := errors.AsType[*design.CrowdError](travel(&design.CrowdError{Variable: variable})); !ok || crowd.Variable != variable {
			t.Errorf("got %v", crowd)
		}
	}
}

func TestWorkerOfAnotherBuildRefuses(t *testing.T) {
	var out strings.Builder
	if err := Serve(t.Context(), "v0.0.1", strings.NewReader("anything\n"), &out); err != nil {
		t.Fatal(err)
	}
	_, err := readAnswer(strings.TrimSpace(out.String()))
	wantError(t, err, "install the same on both")
	_, err = readAnswer("Hello")
	wantError(t, err, "no result")
}

func TestTasksFollowFromTheData(t *testing.T) {
	wide := &pass.Task{Job: pass.NewCross(pass.Shape{Dense: 4000, Slots: 4000})}
	for _, c := range []struct {
		bytes        int64
		splits, want int
		task         *pass.Task
	}{{100, 1, 1, &pass.Task{}}, {2 << 20, 2, 2, &pass.Task{}}, {100 << 30, 1 << 20, 512, &pass.Task{}}, {100 << 30, 1 << 20, 2, wide}} {
		set := fileSet{Stamps: []stamp{{Size: c.bytes}}, Splits: c.splits}
		if got := set.tasksFor(c.task); got != c.want {
			t.Errorf("%d bytes make %d tasks, want %d", c.bytes, got, c.want)
		}
	}
}

func fakeTable(t *testing.T) (table.Source, *fakeServer) {
	c, server := fakeCluster()
	server.columns = []types.StructField{
		{Name: "y", DataType: types.DOUBLE}, {Name: "at", DataType: types.TIMESTAMP}, {Name: "list", DataType: types.ArrayType{}},
		{Name: "word", DataType: types.STRING},
	}
	server.partitions = [][][]string{
		{{"1.0", "0", "", "610962"}, {"2.5E0", "43200000000", "", "2C0A78"}, {"NaN", "1", "", "610962"}},
		nil,
		{{"4.0", "-86400000000", "", "2C0A78"}, {"7.0", "", "", "610962"}, {"3.0", "172800000000", "", "610962"}, {"9.0", "0", "", ""}},
	}
	return must(c.Table(t.Context(), "t")), server
}

func TestTableGivesTheLocalFit(t *testing.T) {
	remote, _ := fakeTable(t)
	local := must(table.FromColumns(
		table.Floats("y", []float64{1, 2.5, nan, 4, 7, 3, 9}), table.Floats("at", []float64{0, 0.5, 0, -1, nan, 2, 0}),
		table.Strings("word", []string{"a\tb", ",\nx", "a\tb", ",\nx", "a\tb", "a\tb", ""})))
	sameFit(t, local, remote, descent.Options{Target: "y"})
}

func TestTableFaults(t *testing.T) {
	remote, server := fakeTable(t)
	wantError(t, fitError(t, remote, descent.Options{Formula: "y ~ list"}), `table "t": column "list"`)
	wantError(t, fitError(t, remote, descent.Options{Formula: "y ~ log(word)"}), `table "t", column "word": "a\tb" is not a number`)
	if err := fitError(t, remote, descent.Options{Formula: "y ~ at", CV: 2}); !errors.Is(err, ErrRowOrder) {
		t.Errorf("got %v", err)
	}
	server.partitions = server.partitions[:1]
	wantError(t, fitError(t, remote, descent.Options{Formula: "y ~ at"}), "7 rows in one pass and 3 in the next")
	remote, server = fakeTable(t)
	server.partitions = nil
	wantError(t, fitError(t, remote, descent.Options{Target: "y"}), `table "t"`, "no rows")
}

func FuzzPartition(f *testing.F) {
	f.Add("1.5,0,61\n,,\nNaN,-1,2C\n")
	s := &schema{Described: []table.Column{{}, {}, {Kind: table.Text}}, Types: []columnType{doubleType, timestampType, textType}}
	f.Fuzz(func(t *testing.T, text string) {
		rows, fields := 0, []table.Field{{}, {Column: 1, Kind: table.Text}, {Column: 2, Kind: table.Text}}
		err := (&partition{s, strings.NewReader(text)}).NewReader(fields).Read(0, func(b *table.Block) error { rows += b.Rows; return nil })
		if err == nil && 2*rows != strings.Count(text, ",") {
			t.Errorf("got %d rows", rows)
		}
	})
}
