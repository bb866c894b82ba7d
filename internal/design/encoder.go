package design

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
)

// An Encoder makes blocks of numbers for one goroutine. A clean block of plain numeric columns is not copied.
type Encoder struct {
	plan   *Plan
	layout *Layout
	binder *Binder
	// The first numeric variables are the numeric features.
	numeric int
	// derived says that the dense slots are not simply those features.
	derived bool
	coders  []coder

	// The state of the block in hand.
	in      *table.Block
	survey  *Survey
	block   Block
	dropped []bool
	anyDrop bool
	fault   *RowError

	selector            Selector
	columns             [][]float64
	gathered            [][]float64
	features, x, low    []float64
	value               []float64
	codes, start, index []int32
	kept                []int32
}

// NewEncoder returns an encoder for the plan. While the plan is open, the encoders of a pass share a catalog.
func NewEncoder(plan *Plan, catalog *Catalog) *Encoder {
	e := &Encoder{plan: plan, layout: plan.Layout(), gathered: make([][]float64, len(plan.Variables))}
	for i := range plan.Variables {
		switch v := &plan.Variables[i]; {
		case v.IsCategory() || v.Role == Label:
			e.coders = append(e.coders, newCoder(plan, i, catalog))
		case v.Role == Feature && v.Kind == table.Number:
			e.numeric++
		}
	}
	e.derived = e.layout.Dense != e.numeric
	for _, span := range e.layout.Spans {
		if span.IsDense() && (len(span.Numeric) > 1 || !span.Numeric[0].Plain() || span.Numeric[0].Column != span.First) {
			e.derived = true
		}
	}
	if !plan.Open {
		e.binder = NewBinder(e.layout, nil)
	}
	return e
}

// Encode returns the usable rows of in, valid until the next call, and adds what it saw to the survey.
// A fault in the data is a [*RowError], for the earliest row that has one.
func (e *Encoder) Encode(in *table.Block, survey *Survey) (*Block, error) {
	e.in, e.survey, e.fault, e.anyDrop = in, survey, nil, false
	clear(reuse.Slice(&e.dropped, in.Rows))
	e.block = Block{Rows: in.Rows}
	survey.Read += in.Rows

	e.readWeights() // first, because a row of weight zero may hold anything
	features := e.readFeatures()
	e.readOthers()
	e.readLevels()
	e.checkCombinations()
	if e.plan.Missing == Substitute {
		e.measureMeans(features)
		e.dropAll()
	}
	e.computeTerms(features)
	if e.fault != nil {
		return nil, e.fault
	}
	block := e.withoutDropped()
	survey.Rows += block.Rows
	if e.plan.Open {
		return block, e.recordLevels(block)
	}
	e.binder.Bind(block)
	return block, nil
}

func (e *Encoder) fail(row int, format string, args ...any) {
	if e.fault == nil || row < e.fault.Row {
		e.fault = &RowError{row, fmt.Sprintf(format, args...)}
	}
}

func (e *Encoder) drop(row int) { e.dropped[row], e.anyDrop = true, true }

func (e *Encoder) dropAll() {
	for row := range e.dropped {
		e.drop(row)
	}
}

func (e *Encoder) weightless(row int) bool { return e.block.Weight != nil && e.block.Weight[row] == 0 }

// miss deals with a missing cell for which nothing can stand in.
func (e *Encoder) miss(row, variable int) {
	if e.weightless(row) {
		return
	}
	if e.plan.Missing == Refuse {
		e.fail(row, "column %q is missing a value; use --missing drop or --missing mean", e.plan.Variables[variable].Name)
	}
	e.survey.Variables[variable].Missing++
	e.drop(row)
}

// notFinite deals with a NaN or an infinity.
func (e *Encoder) notFinite(row, variable int, x float64) {
	if math.IsNaN(x) {
		e.miss(row, variable)
	} else if !e.weightless(row) {
		e.fail(row, "column %q is %v; only finite numbers can be used", e.plan.Variables[variable].Name, x)
	}
}

// column returns a numeric variable without a stride, perhaps in the source's own memory.
func (e *Encoder) column(variable int) []float64 {
	vector := &e.in.Vectors[variable]
	if vector.Stride == 1 {
		return vector.Numbers[:e.in.Rows]
	}
	column := reuse.Slice(&e.gathered[variable], e.in.Rows)
	for row := range column {
		column[row] = vector.Numbers[row*vector.Stride]
	}
	return column
}

func (e *Encoder) checkedColumn(variable int) []float64 {
	column := e.column(variable)
	if !kernel.AllFinite(kernel.Matrix{Data: column, Rows: 1, Cols: len(column), Stride: len(column)}) {
		for row, x := range column {
			if x-x != 0 {
				e.notFinite(row, variable, x)
			}
		}
	}
	return column
}

func (e *Encoder) readWeights() {
	variable := e.plan.Find(Weight)
	if variable < 0 {
		return
	}
	e.block.Weight = e.checkedColumn(variable)
	for row, weight := range e.block.Weight {
		if weight == 0 {
			e.survey.Weightless++
			e.drop(row)
		} else if weight < 0 {
			e.fail(row, "column %q has the negative weight %v; weights must be 0 or more", e.plan.Variables[variable].Name, weight)
		}
	}
}

// readFeatures returns the numeric features, row by row.
func (e *Encoder) readFeatures() kernel.Matrix {
	features, inPlace := e.inPlace()
	if !inPlace {
		e.columns = e.columns[:0]
		for variable := range e.numeric {
			e.columns = append(e.columns, e.column(variable))
		}
		features = matrixIn(&e.features, e.in.Rows, e.numeric)
		kernel.Transpose(features, e.columns)
	}
	e.block.Stable = inPlace && e.in.Stable
	if kernel.AllFinite(features) {
		return features
	}
	own := matrixIn(&e.features, e.in.Rows, e.numeric)
	for row := range e.in.Rows {
		for variable, x := range features.Row(row) {
			if x-x != 0 {
				x = e.repair(row, variable, x)
			}
			own.Data[row*own.Stride+variable] = x
		}
	}
	e.block.Stable = false
	return own
}

// inPlace views the numeric features as a matrix, if the reader laid them out as one.
func (e *Encoder) inPlace() (kernel.Matrix, bool) {
	if e.numeric == 0 || e.in.Rows == 0 {
		return matrixIn(&e.features, e.in.Rows, e.numeric), true
	}
	first := &e.in.Vectors[0]
	size := (e.in.Rows-1)*first.Stride + e.numeric
	if first.Stride < e.numeric || cap(first.Numbers) < size {
		return kernel.Matrix{}, false
	}
	data := first.Numbers[:size]
	for variable := range e.numeric {
		if vector := &e.in.Vectors[variable]; vector.Stride != first.Stride || &vector.Numbers[0] != &data[variable] {
			return kernel.Matrix{}, false
		}
	}
	return kernel.Matrix{Data: data, Rows: e.in.Rows, Cols: e.numeric, Stride: first.Stride}, true
}

func (e *Encoder) repair(row, variable int, x float64) float64 {
	v := &e.plan.Variables[variable]
	if !math.IsNaN(x) || !v.Filled && e.plan.Missing != Substitute {
		e.notFinite(row, variable, x)
	} else if v.Filled {
		if !e.weightless(row) {
			e.survey.Variables[variable].Filled++
		}
		return v.Fill
	}
	return x
}

func (e *Encoder) measureMeans(features kernel.Matrix) {
	for row, dropped := range e.dropped {
		if dropped {
			continue
		}
		weight := 1.0
		if e.block.Weight != nil {
			weight = e.block.Weight[row]
		}
		for variable, x := range features.Row(row) {
			if tally := &e.survey.Variables[variable]; !math.IsNaN(x) {
				tally.Sum += weight * x
				tally.Weight += weight
			}
		}
	}
}

// readOthers reads the variables that are neither numeric features, weights nor coded.
func (e *Encoder) readOthers() {
	for variable := range e.plan.Variables {
		v, vector := &e.plan.Variables[variable], &e.in.Vectors[variable]
		e.survey.SawNA = e.survey.SawNA || vector.SawNA
		switch {
		case v.Role == Offset:
			e.block.Offset = e.checkedColumn(variable)
		case v.Role == Target:
			e.block.Y = e.checkedColumn(variable)
			e.checkCounts(v.Name)
		case v.Role == Suspect:
			e.survey.Variables[variable].Sketch.add(vector.Cells[:e.in.Rows])
		case v.Kind == table.Sparse:
			e.readSparse(variable)
		}
	}
}

func (e *Encoder) checkCounts(name string) {
	if !e.plan.Counts {
		return
	}
	for row, y := range e.block.Y {
		if y < 0 && !e.weightless(row) {
			e.fail(row, "target %q is %v, but a Poisson count cannot be negative; correct it or choose another --family", name, y)
		}
	}
}

func (e *Encoder) readSparse(variable int) {
	vector, tally := &e.in.Vectors[variable], &e.survey.Variables[variable]
	start := vector.Start[:e.in.Rows+1]
	entries := start[e.in.Rows]
	e.block.Start, e.block.Index, e.block.Value = start, vector.Index[:entries], vector.Value[:entries]
	width := 0
	for row := range e.in.Rows {
		if start[row+1] > start[row] {
			width = max(width, int(vector.Index[start[row+1]-1])+1)
		}
	}
	tally.Width = max(tally.Width, width)
	known := e.plan.Variables[variable].Width
	if e.plan.Open || width <= known {
		return
	}
	// A feature that the fit never saw has no effect, like any that was always zero.
	e.start, e.index, e.value = append(e.start[:0], 0), e.index[:0], e.value[:0]
	for row := range e.in.Rows {
		index, value := vector.Index[start[row]:start[row+1]], vector.Value[start[row]:]
		count, _ := slices.BinarySearch(index, int32(known))
		e.index, e.value = append(e.index, index[:count]...), append(e.value, value[:count]...)
		e.start = append(e.start, int32(len(e.index)))
	}
	e.block.Start, e.block.Index, e.block.Value = e.start, e.index, e.value
}

func (e *Encoder) withoutDropped() *Block {
	if !e.anyDrop {
		return &e.block
	}
	e.kept = reuse.Slice(&e.kept, e.in.Rows)[:0]
	for row, dropped := range e.dropped {
		if !dropped {
			e.kept = append(e.kept, int32(row))
		}
	}
	return e.selector.Select(&e.block, e.kept)
}
