package model

import (
	"encoding/json"
	"fmt"
	"iter"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/table"
)

const (
	formatName = "descent-model"
	// version goes up with any change that an older release would misread or refuse.
	version = 1
	// MaxFileSize is the most bytes in a model file: about seven million coefficients.
	MaxFileSize   = 256 << 20
	interceptName = "(intercept)"
)

// A header is the part of a file that every version has.
type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// A document is a model file. Its lists stay text until each entry can be checked as it is decoded,
// so that a file of a million empty entries fails at the first.
type document struct {
	header
	Family         string          `json:"family"`
	HuberThreshold *float64        `json:"huber_threshold"`
	Converged      *bool           `json:"converged"`
	Intercept      bool            `json:"intercept"`
	Columns        json.RawMessage `json:"columns"`
	Terms          json.RawMessage `json:"terms"`
	Coefficients   json.RawMessage `json:"coefficients"`
	Unseen         json.RawMessage `json:"unseen"`
	Spread         *fileSpread     `json:"spread"`
}

type fileColumn struct {
	Name        string   `json:"name"`
	Use         string   `json:"use"`
	Type        string   `json:"type"`
	Unit        string   `json:"unit,omitempty"`
	Fill        *float64 `json:"fill,omitempty"`
	Width       int      `json:"width,omitempty"`
	NAIsMissing bool     `json:"na_is_missing,omitempty"`
	Levels      []string `json:"levels,omitempty"`
}

type fileFactor struct {
	Column   string `json:"column"`
	Function string `json:"function,omitempty"`
	Power    int    `json:"power,omitempty"`
}

type fileSpread struct {
	DF         int             `json:"df"`
	ResidualSD *float64        `json:"residual_sd"`
	Slots      []int           `json:"slots"`
	Centers    []float64       `json:"centers"`
	Root       json.RawMessage `json:"root"`
}

// listed yields, in the order of the file, each term's span with those of its slots that have a coefficient.
// The slots of a sparse term are nil, as there may be millions and only some are written.
func listed(l *design.Layout) iter.Seq2[*design.Span, []int32] {
	return func(yield func(*design.Span, []int32) bool) {
		var columns []int32
		if sparseWidth(l) < 0 {
			columns = l.Columns()
		}
		for t := range l.Spans {
			span, count := &l.Spans[t], 0
			for count < len(columns) && span.First <= int(columns[count]) && int(columns[count]) < span.First+span.Count {
				count++
			}
			slots := columns[:count]
			if columns = columns[count:]; span.IsDense() {
				slots = []int32{int32(span.First)}
			}
			if !yield(span, slots) {
				return
			}
		}
	}
}

// sparseWidth is the number of sparse features, or -1 if there is no such column.
func sparseWidth(l *design.Layout) int {
	for _, v := range l.Variables {
		if v.Kind == table.Sparse {
			return v.Width
		}
	}
	return -1
}

// checkSize bounds the memory that a file can claim. Only zeros cost no text, and only sparse models have many.
func checkSize(l *design.Layout, outputs, fileSize int) error {
	const most = 1 << 28
	unwritten := 1 << 20
	if sparseWidth(l) > 0 {
		unwritten = 1 << 27
	}
	if fileSize > MaxFileSize {
		return errTooLarge
	}
	if limit := min(unwritten+4*fileSize, most); l.Slots > limit/outputs {
		return fmt.Errorf("%d columns for each of %d outputs are over the limit of %d coefficients", l.Slots, outputs, limit)
	}
	return nil
}

var errTooLarge = fmt.Errorf("a model file may have at most %d MiB", MaxFileSize>>20)
