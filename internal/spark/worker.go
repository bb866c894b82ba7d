package spark

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// Serve carries out one Spark task for the driver whose build has the given ID.
// A fault in the data is part of the output. An error means that Spark should try the task again.
func Serve(ctx context.Context, driver string, in io.Reader, out io.Writer) error {
	answer, err := respond(ctx, driver, bufio.NewReaderSize(in, 64<<10))
	if err == nil {
		_, err = io.Copy(io.Discard, in) // Spark takes a broken pipe for a failure
	}
	if err == nil && answer != "" {
		_, err = fmt.Fprintln(out, answer)
	}
	return err
}

func respond(ctx context.Context, driver string, in *bufio.Reader) (string, error) {
	if driver != anyBuild {
		if own, err := buildID(); err != nil || own != driver {
			return otherBuild + own, err
		}
	}
	text, err := in.ReadString(',')
	if text == "" && err == io.EOF { // an empty partition
		return "", nil
	}
	var r request
	if err == nil {
		err = decode(strings.TrimSuffix(text, ","), &r)
	}
	if err != nil {
		return "", fmt.Errorf("the input is not a task from descent's driver: %w", err)
	}
	state, err := r.run(ctx, in)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return encode(reply{state, newFault(err)})
}

func (r *request) run(ctx context.Context, in io.Reader) (*pass.State, error) {
	switch {
	case r.Task == nil || r.Task.Plan == nil:
	case r.Table != nil:
		return runSplits(ctx, r.Task, &partition{r.Table, in}, 0, 1)
	case r.Files != nil:
		var index int
		if _, err := fmt.Fscan(in, &index); err != nil {
			return nil, err
		}
		return r.Files.run(ctx, r.Task, index)
	}
	return nil, errors.New("the request is incomplete")
}

// runSplits makes a pass in this process, on one thread. It keeps nothing, since the process ends with the pass.
func runSplits(ctx context.Context, task *pass.Task, src table.Source, from, to int) (*pass.State, error) {
	const memory = 256 << 20
	once := *task
	once.Keep = pass.KeepNothing
	local := pass.NewLocal(src, 1, memory)
	state, err := local.RunSplits(ctx, &once, from, to)
	return state, errors.Join(err, local.Close())
}
