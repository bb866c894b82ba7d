package spark

import (
	"bytes"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"strings"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// A worker's first line of input is a request, a comma, and then either its task's number or the first row of its
// partition. Its output is one line: a reply, or else a refusal, which any build can read.
const (
	refusal    = "!"
	noWorker   = refusal + "no worker"
	otherBuild = refusal + "build "
)

// A request is a pass, and either the files or the table that it is over.
type request struct {
	Task  *pass.Task
	Files *fileSet
	Table *schema
}

// A reply is a state or a fault. Faults travel as results because Spark would try a failed task again, to no end.
type reply struct {
	State *pass.State
	Fault *fault
}

// A fault is an error, with what callers look for in it.
type fault struct {
	Message        string
	Guess, Changed bool
	Crowd          *design.CrowdError
}

func newFault(err error) *fault {
	if err == nil {
		return nil
	}
	crowd, _ := errors.AsType[*design.CrowdError](err)
	return &fault{err.Error(), errors.Is(err, table.ErrGuess), errors.Is(err, table.ErrChanged), crowd}
}

func (f *fault) Error() string { return f.Message }

func (f *fault) Unwrap() error {
	switch {
	case f.Guess:
		return table.ErrGuess
	case f.Changed:
		return table.ErrChanged
	case f.Crowd != nil:
		return f.Crowd
	}
	return nil
}

// encode gives text that means nothing to SQL, a shell or Spark's row format.
func encode(value any) (string, error) {
	var wire bytes.Buffer
	err := gob.NewEncoder(&wire).Encode(value)
	return base64.StdEncoding.EncodeToString(wire.Bytes()), err
}

func decode(text string, value any) error {
	return gob.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(text))).Decode(value)
}
