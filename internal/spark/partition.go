package spark

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/descent/descent/table"
)

// A partition is the rows that Spark pipes to one worker, a line each, with a cell for each field of the task.
// It is a source that can be read once.
type partition struct {
	*schema
	in io.Reader
}

// NewReader implements [table.Source].
func (p *partition) NewReader(fields []table.Field) table.Reader {
	if err := table.CheckFields(p, fields); err != nil {
		return table.FailedReader{Err: err}
	}
	return &partitionReader{partition: p, fields: fields, numbers: make([][]float64, len(fields)), texts: make([][]string, len(fields))}
}

// A partitionReader gathers a batch of rows in columns, and leaves it to package table to make blocks of them.
type partitionReader struct {
	*partition
	fields []table.Field
	// Each field has either numbers or texts.
	numbers [][]float64
	texts   [][]string
}

func (r *partitionReader) Read(_ int, yield func(*table.Block) error) error {
	const batchBytes = 4 << 20
	lines := bufio.NewScanner(r.in)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	held := 0
	for lines.Scan() {
		if err := r.add(lines.Bytes()); err != nil {
			return fmt.Errorf("%s: Spark sent a row that cannot be read: %w", r.Place(0, -1), err)
		}
		if held += len(lines.Bytes()) + 8*len(r.fields); held >= batchBytes {
			if err := r.flush(yield); err != nil {
				return err
			}
			held = 0
		}
	}
	if lines.Err() != nil || held == 0 {
		return lines.Err()
	}
	return r.flush(yield)
}

func (r *partitionReader) add(line []byte) error {
	for i, field := range r.fields {
		cell, rest, more := bytes.Cut(line, []byte(","))
		if line = rest; more != (i+1 < len(r.fields)) {
			return fmt.Errorf("it does not have %d cells", len(r.fields))
		}
		if kind := r.Types[field.Column]; kind.asNumbers(field.Kind) {
			x, err := kind.number(cell)
			if err != nil {
				return err
			}
			r.numbers[i] = append(r.numbers[i], x)
		} else {
			text, err := kind.text(cell)
			if err != nil {
				return err
			}
			r.texts[i] = append(r.texts[i], text)
		}
	}
	return nil
}

// flush yields the batch, and empties it.
func (r *partitionReader) flush(yield func(*table.Block) error) error {
	columns, fields := make([]table.Values, len(r.fields)), make([]table.Field, len(r.fields))
	for i, field := range r.fields {
		if columns[i] = table.Strings(strconv.Itoa(i), r.texts[i]); r.numbers[i] != nil {
			columns[i] = table.Floats(strconv.Itoa(i), r.numbers[i])
		}
		fields[i], fields[i].Column = field, i
		r.numbers[i], r.texts[i] = r.numbers[i][:0], r.texts[i][:0]
	}
	batch, err := table.FromColumns(columns...)
	if err != nil {
		return err
	}
	reader := batch.NewReader(fields)
	for split := range batch.Splits() {
		var refused error
		err := reader.Read(split, func(b *table.Block) error {
			b.Stable = false // the next batch has the same memory
			refused = yield(b)
			return refused
		})
		if refused != nil {
			return refused
		} else if err != nil {
			return r.rename(err)
		}
	}
	return nil
}

// rename puts the table and the column in place of the batch's row and column, in the error for a bad cell.
func (r *partitionReader) rename(err error) error {
	var row, field int
	place, cause, _ := strings.Cut(err.Error(), ": ")
	if _, unknown := fmt.Sscanf(place, `row index %d, column "%d"`, &row, &field); unknown != nil {
		return fmt.Errorf("%s: %w", r.Place(0, -1), err)
	}
	return fmt.Errorf("%s, column %q: %s", r.Place(0, -1), r.Described[r.fields[field].Column].Name, cause)
}
