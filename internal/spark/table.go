package spark

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/descent/descent/internal/pass"
	"github.com/descent/descent/table"
)

// ErrRowOrder is the error for a subset of a table's rows.
var ErrRowOrder = errors.New("--cv and --holdout pick rows by their number, and Spark gives a table's rows in no fixed order: " +
	"fit on one view and score on another, or use files")

// A remoteTable is a source that Spark reads, and pipes to the workers as text.
type remoteTable struct {
	*schema
	cluster *Cluster
	// rows is what the first whole pass counted, or -1.
	rows int
}

// Table returns a source for a table or view, named as in SQL. Only its passes can read it.
func (c *Cluster) Table(ctx context.Context, name string) (Source, error) {
	described, err := c.server.describe(ctx, "SELECT * FROM "+identifier(name))
	if err != nil {
		return nil, fmt.Errorf("table %q: %w", name, err)
	}
	s := &schema{Name: name}
	for _, field := range described {
		s.add(field)
	}
	return &remoteTable{s, c, -1}, nil
}

// identifier has Spark parse the text as a name and nothing else.
func identifier(name string) string { return fmt.Sprintf("IDENTIFIER(CAST(X'%x' AS STRING))", name) }

// alias stands for a column in SQL, which keeps users' names out of it.
func alias(column int) string { return fmt.Sprintf("c%d", column) }

func (t *remoteTable) relation() string {
	aliases := make([]string, len(t.Types))
	for i := range aliases {
		aliases[i] = alias(i)
	}
	return identifier(t.Name) + " AS t(" + strings.Join(aliases, ", ") + ")"
}

// line is the SQL for the text of a row: a cell for each field, between commas.
func (t *remoteTable) line(fields []table.Field) (string, error) {
	cells := make([]string, len(fields))
	for i, field := range fields {
		kind := t.Types[field.Column]
		if kind == unsupported {
			return "", fmt.Errorf("%s: column %q is not a number, a date or text: leave it out, or convert it in a view",
				t.Place(0, -1), t.Described[field.Column].Name)
		}
		cells[i] = "coalesce(" + kind.sql(alias(field.Column), field.Kind) + ", '')"
	}
	return "concat_ws(',', " + strings.Join(cells, ", ") + ")", nil
}

// firstOfPartition holds for a partition's first row, since the low 33 bits of the ID count its rows.
const firstOfPartition = "(monotonically_increasing_id() & 8589934591) = 0"

// Run implements [pass.Runner].
func (t *remoteTable) Run(ctx context.Context, task *pass.Task) (*pass.State, error) {
	if task.Subset.Folds > 0 || task.Subset.Holdout > 0 {
		return nil, ErrRowOrder
	}
	line, err := t.line(task.Plan.Fields)
	if err != nil {
		return nil, err
	}
	if task.Peek {
		return t.peek(ctx, task, line)
	}
	text, err := encode(request{Task: task, Table: t.schema})
	if err != nil {
		return nil, err
	}
	answers, err := t.cluster.transform(ctx, fmt.Sprintf("concat(IF(%s, '%s,', ''), %s)", firstOfPartition, text, line),
		fmt.Sprintf("(SELECT /*+ COALESCE(%d) */ * FROM %s)", mostTasks(task), t.relation()))
	if err != nil {
		return nil, err
	}
	state, err := merge(task, answers)
	if err != nil || task.Census {
		return state, err
	}
	return state, t.checkRows(state)
}

// peek fetches the first rows of the first partition, and reads them here. A plain LIMIT would give those of whichever
// partition answered first, and the fit's last bits would follow.
func (t *remoteTable) peek(ctx context.Context, task *pass.Task, line string) (*pass.State, error) {
	const rows = 2048
	lines, err := t.cluster.server.query(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE monotonically_increasing_id() < %d", line, t.relation(), rows))
	if err != nil {
		return nil, err
	}
	text := strings.Join(append(lines, ""), "\n")
	return runSplits(ctx, task, &partition{t.schema, strings.NewReader(text)}, 0, 1)
}

func (t *remoteTable) checkRows(state *pass.State) error {
	rows := 0
	if state.Survey != nil {
		rows = state.Survey.Read
	}
	if t.rows >= 0 && rows != t.rows {
		return fmt.Errorf("%s had %d rows in one pass and %d in the next: use a snapshot of it", t.Place(0, -1), t.rows, rows)
	}
	t.rows = rows
	return nil
}

// NewReader implements [table.Source].
func (t *remoteTable) NewReader([]table.Field) table.Reader {
	return table.FailedReader{Err: fmt.Errorf("%s can be read only on the cluster", t.Place(0, -1))}
}
