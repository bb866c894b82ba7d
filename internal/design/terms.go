package design

import (
	"fmt"
	"strings"

	"github.com/descent/descent/internal/dd"
	"github.com/descent/descent/internal/formula"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/reuse"
)

// computeTerms fills in the dense slots, and the values of the terms that hold categories.
func (e *Encoder) computeTerms(features kernel.Matrix) {
	e.block.X = features
	if e.derived {
		e.computeDense(features)
	}
	count, scaled := 0, false
	for _, span := range e.layout.Spans {
		if len(span.Categories) > 0 {
			count++
			scaled = scaled || len(span.Numeric) > 0
		}
	}
	if count == 0 {
		return
	}
	for len(e.start) <= e.in.Rows {
		e.start = append(e.start, int32(len(e.start)*count))
	}
	e.block.Start, e.block.Index = e.start[:e.in.Rows+1], reuse.Slice(&e.index, e.in.Rows*count)
	if scaled {
		e.computeScales(features, count)
	}
}

func (e *Encoder) computeDense(features kernel.Matrix) {
	b := &e.block
	b.X, b.Stable = matrixIn(&e.x, b.Rows, e.layout.Dense), false
	if e.plan.Precise {
		b.Low = matrixIn(&e.low, b.Rows, e.layout.Dense)
	}
	for row := range b.Rows {
		values := features.Row(row)
		for t := range e.layout.Spans {
			if span := &e.layout.Spans[t]; span.IsDense() {
				product := e.product(row, t, values)
				b.X.Data[row*b.X.Stride+span.First] = product.High
				if e.plan.Precise {
					b.Low.Data[row*b.X.Stride+span.First] = product.Low
				}
			}
		}
	}
}

func (e *Encoder) computeScales(features kernel.Matrix, count int) {
	e.block.Value = reuse.Slice(&e.value, e.in.Rows*count)
	next := 0
	for row := range e.in.Rows {
		for t := range e.layout.Spans {
			if len(e.layout.Spans[t].Categories) > 0 {
				e.block.Value[next] = e.product(row, t, features.Row(row)).High
				next++
			}
		}
	}
}

func (e *Encoder) product(row, term int, values []float64) dd.Float {
	factors := e.layout.Spans[term].Numeric
	product := Product(factors, values)
	if product.High-product.High == 0 || e.dropped[row] {
		return product
	}
	if e.plan.Undefined == Refuse {
		e.fail(row, "%s; change the formula or the row", e.plan.DescribeUndefined(factors, values))
	}
	e.survey.Undefined[e.plan.TermName(factors)]++
	e.drop(row)
	return product
}

// DescribeUndefined says why a product of numeric factors is not finite.
func (d *Design) DescribeUndefined(factors []formula.Factor, values []float64) string {
	inputs := make([]string, len(factors))
	for i, factor := range factors {
		inputs[i] = fmt.Sprintf("column %q is %v", d.Variables[factor.Column].Name, values[factor.Column])
	}
	return fmt.Sprintf("%q has no finite value when %s", d.TermName(factors), strings.Join(inputs, " and "))
}
