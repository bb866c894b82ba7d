// Package spark makes passes on Apache Spark. Each is one SQL TRANSFORM statement, sent through Spark Connect, whose
// script is this binary: executors run [Serve], and the driver merges their states in order.
//
// [Cluster.Files] and [Cluster.Table] return a [Source], which fitting and scoring take like any other.
package spark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// A Cluster is a session on Spark. It makes one pass at a time.
type Cluster struct {
	server   server
	launcher launcher
}

// A Source makes its own passes.
type Source interface {
	table.Source
	pass.Runner
}

// settings hold for our session alone.
var settings = map[string]string{
	// This rule would number a small table's rows before they are partitioned. See firstOfPartition.
	"spark.sql.optimizer.excludedRules": "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation",
}

// Connect opens a session, which the caller must close.
// Executors run the binary at the worker path, or a copy of this one if that is empty.
func Connect(ctx context.Context, address *Address, worker string) (*Cluster, error) {
	l, err := newLauncher(worker)
	if err != nil {
		return nil, fmt.Errorf("reading descent's own binary: %w", err)
	}
	s, err := openSession(ctx, address, settings)
	if err != nil {
		return nil, err
	}
	return &Cluster{s, l}, nil
}

func newLauncher(worker string) (launcher, error) {
	if worker == "" {
		return uploadedLauncher()
	}
	return installedLauncher(worker)
}

// Close ends the session, and any job that it still runs.
func (c *Cluster) Close() { c.server.close() }

// transform pipes a line for each row of a relation to workers, and returns their answers.
func (c *Cluster) transform(ctx context.Context, line, relation string) ([]string, error) {
	statement := fmt.Sprintf("SELECT TRANSFORM(%s) %s FROM %s", line, c.launcher.using(), relation)
	answers, err := c.server.query(ctx, statement)
	if err != nil || c.launcher.upload == "" || !slices.Contains(answers, noWorker) {
		return answers, err
	}
	var binary bytes.Buffer
	if err := copyBinary(&binary); err != nil {
		return nil, err
	}
	if err := c.server.upload(ctx, c.launcher.upload, binary.Bytes()); err != nil {
		return nil, fmt.Errorf("uploading descent: %w; install it on the executors and name it with --spark-worker", err)
	}
	return c.server.query(ctx, statement)
}

// merge adds up the workers' answers. Of several faults it returns the first, as a pass on one machine does.
func merge(task *pass.Task, answers []string) (*pass.State, error) {
	total := &pass.State{Sums: make([]float64, task.Size()), Census: &table.Census{}}
	for _, answer := range answers {
		state, err := readAnswer(answer)
		if err != nil {
			return nil, err
		}
		task.Merge(total, state)
	}
	return total, nil
}

func readAnswer(answer string) (*pass.State, error) {
	if answer == noWorker {
		return nil, errors.New("an executor cannot find or run descent: install it on every executor, and give its path there with --spark-worker")
	}
	if build, other := strings.CutPrefix(answer, otherBuild); other {
		own, err := buildID()
		return nil, errors.Join(err, fmt.Errorf("--spark-worker names build %q of descent, but this is %q: install the same on both", build, own))
	}
	var r reply
	if err := decode(answer, &r); err != nil || r.State == nil && r.Fault == nil {
		return nil, fmt.Errorf("a worker answered %.60q, which is no result: check that --spark-worker names descent", answer)
	}
	if r.Fault != nil {
		return nil, r.Fault
	}
	return r.State, nil
}

// mostTasks keeps the answers to a pass well below the 1 GB that Spark's driver accepts by default.
func mostTasks(task *pass.Task) int {
	const answerBytes, bytesPerSum, ceiling = 512 << 20, 12, 4096
	return min(max(answerBytes/(bytesPerSum*task.Size()+1), 1), ceiling)
}
