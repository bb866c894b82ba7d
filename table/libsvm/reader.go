package libsvm

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/internal/cell"
	"github.com/descent/descent/internal/number"
	"github.com/descent/descent/internal/reuse"
	"github.com/descent/descent/table"
	"github.com/descent/descent/table/internal/convert"
)

// A block ends with the row that reaches either of these.
const blockBytes, blockRows = 192 << 10, 4096

type reader struct {
	source *source
	fields []table.Field
	// wantsFeatures is false for a pass over the labels alone, which skips the rest of each line.
	wantsFeatures bool
	// missing lists the labels that the user says stand for a missing one.
	missing []float64

	text      lines
	block     table.Block
	features  pairs
	labels    []float64
	labelText [][]byte
	keys      []uint64
	converter convert.Converter
}

func (s *source) NewReader(fields []table.Field) table.Reader {
	if err := table.CheckFields(s, fields); err != nil {
		return table.FailedReader{Err: err}
	}
	return &reader{
		source: s, fields: slices.Clone(fields), missing: s.columns[0].Style.Sentinels(),
		wantsFeatures: slices.ContainsFunc(fields, func(f table.Field) bool { return f.Kind == table.Sparse }),
		block:         table.Block{Vectors: make([]table.Vector, len(fields))},
		converter:     convert.Converter{Spell: convert.SpellFloat64},
	}
}

func (r *reader) Read(split int, yield func(*table.Block) error) error {
	if err := r.text.load(r.source, split); err != nil {
		return err
	}
	for i := r.text.start; i < r.text.end; {
		var bad *syntaxError
		if i, bad = r.parseBlock(i); bad != nil {
			return fmt.Errorf("%s: %s", r.source.placeAt(r.text.offset+int64(bad.at)), bad.message)
		}
		if len(r.labels) == 0 {
			continue
		}
		r.fillBlock()
		if err := yield(&r.block); err != nil {
			return err
		}
	}
	return nil
}

// parseBlock parses lines from byte i on, and returns where the next block begins.
func (r *reader) parseBlock(i int) (_ int, bad *syntaxError) {
	text := r.text.data
	r.labels, r.labelText = r.labels[:0], r.labelText[:0]
	r.features.reset()
	for end := min(i+blockBytes, r.text.end); i < end && len(r.labels) < blockRows; i = endOfLine(text, i) + 1 {
		if i = skipBlanks(text, i); endsLine(text[i]) {
			continue
		}
		if i, bad = r.parseLabel(text, i); bad == nil && r.wantsFeatures {
			i, bad = r.features.scanRow(text, i)
		}
		if bad != nil {
			return i, bad
		}
	}
	return i, r.features.finish(text)
}

func (r *reader) parseLabel(text []byte, i int) (int, *syntaxError) {
	word, style := text[i:endOfWord(text, i)], &r.source.columns[0].Style
	label, ok := number.Parse(word)
	switch {
	case ok && !math.IsInf(label, 0) && !slices.Contains(r.missing, label):
	case bytes.IndexByte(word, ':') >= 0:
		word, label = nil, math.NaN()
	case ok && slices.Contains(r.missing, label), style.Classify(word).Class == cell.Missing:
		label = math.NaN()
	default:
		return i, badWord(text, i, "is not a label: begin each line with one finite number")
	}
	r.labels, r.labelText = append(r.labels, label), append(r.labelText, word)
	return i + len(word), nil
}

func (r *reader) fillBlock() {
	r.block.Rows = len(r.labels)
	r.converter.Shed()
	for i, f := range r.fields {
		switch v := &r.block.Vectors[i]; f.Kind {
		case table.Sparse:
			v.Start, v.Index, v.Value = r.features.start, r.features.index, r.features.value
		case table.Number:
			v.Numbers, v.Stride = r.labels, 1
		case table.Raw:
			v.Cells, v.Style = r.labelText, f.Style
		case table.Text: // By value, so that +1, 1 and 1.0 are one class.
			r.keys = r.keys[:0]
			for _, label := range r.labels {
				r.keys = append(r.keys, math.Float64bits(label))
			}
			reuse.Slice(&v.Codes, len(r.keys))
			v.Dictionary = (*table.Dictionary)(r.converter.Dictionary())
			r.converter.KeyCodes(v.Codes, r.keys)
		}
	}
}
