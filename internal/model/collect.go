package model

import (
	"context"
	"slices"
)

// Predictions are a table's predictions in memory. Package descent documents its twin.
type Predictions struct {
	Values        []float64
	Labels        []string
	Probabilities [][]float64
	Lower, Upper  []float64
	Notes         []string
}

// Collect predicts every row of a source.
func (m *Model) Collect(ctx context.Context, r *Request) (*Predictions, error) {
	c := &collector{labels: m.Design.Labels()}
	notes, err := run(ctx, m, r, nil, c)
	if err != nil {
		return nil, err
	}
	p, classes := &Predictions{Notes: notes}, len(c.labels)
	if len(m.Intercepts) == 1 {
		p.Values = c.column(max(classes-1, 0))
	}
	if r.Interval != nil {
		p.Lower, p.Upper = c.column(max(classes, 1)), c.column(max(classes, 1)+1)
	}
	if classes > 0 {
		p.Labels, p.Probabilities = c.classified()
	}
	return p, nil
}

// A collector keeps copies of the batches.
type collector struct {
	labels  []string
	batches []batch
	rows    int
}

func (c *collector) Render(batches []batch, b *batch) []batch {
	own := batch{numbers: b.numbers, classes: slices.Clone(b.classes)}
	own.numbers.Data = slices.Clone(b.numbers.Data)
	return append(batches, own)
}

func (c *collector) Take(batches []batch) error {
	for _, b := range batches {
		c.batches, c.rows = append(c.batches, b), c.rows+b.numbers.Cols
	}
	return nil
}

func (c *collector) Restart() error {
	c.batches, c.rows = nil, 0
	return nil
}

// column joins the kth row of every batch's numbers.
func (c *collector) column(k int) []float64 {
	column := make([]float64, 0, c.rows)
	for _, b := range c.batches {
		column = append(column, b.numbers.Row(k)...)
	}
	return column
}

func (c *collector) classified() (labels []string, probabilities [][]float64) {
	names := append([]string{""}, c.labels...)
	labels, probabilities = make([]string, 0, c.rows), make([][]float64, 0, c.rows)
	all := make([]float64, 0, c.rows*len(c.labels))
	for _, b := range c.batches {
		for row, class := range b.classes {
			for k := range c.labels {
				all = append(all, b.numbers.Row(k)[row])
			}
			labels, probabilities = append(labels, names[class+1]), append(probabilities, slices.Clip(all[len(all)-len(c.labels):]))
		}
	}
	return labels, probabilities
}
