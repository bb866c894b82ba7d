package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

var errNotModel = errors.New("not a descent model file, as descent fit --out writes one")

// Read reads a model file. Whatever it accepts is safe to predict with.
func Read(r io.Reader) (*Model, error) {
	data, err := readObject(r)
	if err != nil {
		return nil, err
	}
	var head header
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, damaged(err)
	}
	if head.Format != formatName {
		return nil, errNotModel
	}
	if head.Version > version {
		return nil, fmt.Errorf("the model file has version %d, and this release reads up to version %d: upgrade descent", head.Version, version)
	}
	m, err := decode(data)
	if err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

func damaged(err error) error {
	return fmt.Errorf("the model file is damaged (%w): restore it, or fit the model again", err)
}

// readObject looks at the start first, so that a data file given by mistake is refused before it is read.
func readObject(r io.Reader) ([]byte, error) {
	const headSize = 4096
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(r, headSize)); err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data.Bytes()), []byte("{")) {
		return nil, errNotModel
	}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxFileSize {
			return nil, errTooLarge
		}
	}
	if _, err := data.ReadFrom(io.LimitReader(r, int64(MaxFileSize+1-data.Len()))); err != nil {
		return nil, err
	}
	if data.Len() > MaxFileSize {
		return nil, errTooLarge
	}
	return data.Bytes(), nil
}

func strictDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder
}

// each decodes a JSON list one entry at a time.
func each[T any](key string, list json.RawMessage, use func(T) error) error {
	decoder := strictDecoder(list)
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return fmt.Errorf("%s is not a list", key)
	}
	for i := 0; decoder.More(); i++ {
		var entry T
		err := decoder.Decode(&entry)
		if err == nil {
			err = use(entry)
		}
		if err != nil {
			return fmt.Errorf("%s[%d]: %w", key, i, err)
		}
	}
	return nil
}

func decode(data []byte) (*Model, error) {
	var doc document
	if err := strictDecoder(data).Decode(&doc); err != nil {
		return nil, err
	}
	switch {
	case !utf8.Valid(data):
		return nil, errors.New("it is not UTF-8 text")
	case doc.Version < 1:
		return nil, errors.New("it has no version")
	case doc.Converged == nil:
		return nil, errors.New("it does not say whether the fit converged")
	}
	m := &Model{Converged: *doc.Converged}
	var err error
	if m.Family, err = doc.family(); err != nil {
		return nil, err
	}
	if m.Design, err = doc.design(m.Family); err != nil {
		return nil, err
	}
	if err := m.readCoefficients(doc.Coefficients, len(data)); err != nil {
		return nil, err
	}
	if doc.Unseen != nil {
		err = m.readUnseen(doc.Unseen)
	}
	if err == nil && doc.Spread != nil {
		err = m.readSpread(doc.Spread)
	}
	return m, err
}

func (doc *document) family() (loss.Family, error) {
	family, err := loss.Named(doc.Family)
	switch _, huber := family.(loss.Huber); {
	case err != nil:
		return nil, err
	case huber != (doc.HuberThreshold != nil) || huber && *doc.HuberThreshold < 0:
		return nil, errors.New("the huber family, and no other, needs a huber_threshold of 0 or more")
	case huber:
		return loss.Huber{Threshold: *doc.HuberThreshold}, nil
	}
	return family, nil
}

// A coefficientList is the names in a file, with the estimates of one after those of the other.
type coefficientList struct {
	names     []string
	estimates []float64
}

func (c *coefficientList) read(list json.RawMessage, outputs int) error {
	return each("coefficients", list, func(entry []any) error {
		if len(entry) != 1+outputs {
			return fmt.Errorf("there should be %d items, but there are %d", 1+outputs, len(entry))
		}
		name, valid := entry[0].(string)
		for _, item := range entry[1:] {
			estimate, isNumber := item.(float64)
			c.estimates, valid = append(c.estimates, estimate), valid && isNumber
		}
		if c.names = append(c.names, name); !valid {
			return errors.New("it is not a name followed by numbers")
		}
		return nil
	})
}

func (m *Model) readCoefficients(text json.RawMessage, fileSize int) error {
	layout, outputs := m.Design.Layout(), loss.Outputs(m.Family, len(m.Design.Labels()))
	if err := errors.Join(layout.Check(), checkSize(layout, outputs, fileSize)); err != nil {
		return err
	}
	var list coefficientList
	if err := list.read(text, outputs); err != nil {
		return err
	}
	m.Intercepts = make([]float64, outputs)
	if m.Design.Intercept {
		if len(list.names) == 0 || list.names[0] != interceptName {
			return fmt.Errorf("the first coefficient is not %q", interceptName)
		}
		list.names, list.estimates = list.names[1:], list.estimates[copy(m.Intercepts, list.estimates):]
	}
	slots, err := findSlots(layout, list.names)
	if err != nil {
		return err
	}
	m.Slopes = kernel.Matrix{Data: make([]float64, outputs*layout.Slots), Rows: outputs, Cols: layout.Slots, Stride: layout.Slots}
	for i, estimate := range list.estimates {
		m.Slopes.Row(i % outputs)[slots[i/outputs]] = estimate
	}
	return nil
}

// findSlots goes by position, and only checks the names, because two coefficients can have the same one.
func findSlots(layout *design.Layout, names []string) (found []int, err error) {
	termsLeft := len(layout.Terms)
	for span, slots := range listed(layout) {
		termsLeft--
		for _, slot := range slots {
			if want := layout.Name(int(slot)); len(found) == len(names) || names[len(found)] != want {
				return nil, fmt.Errorf("the coefficient %.80q is absent or out of place", want)
			}
			found = append(found, int(slot))
		}
		// Only dense terms stand beside a sparse one, and those that follow it have one coefficient each.
		for previous := -1; span.Sparse && len(names)-len(found) > termsLeft; {
			name := names[len(found)]
			feature, err := strconv.Atoi(name)
			if err != nil || feature <= previous || feature >= span.Count {
				return nil, fmt.Errorf("the coefficient %.80q is not a feature number from %d to %d", name, previous+1, span.Count-1)
			}
			found, previous = append(found, span.First+feature), feature
		}
	}
	if len(found) < len(names) {
		return nil, fmt.Errorf("the coefficient %.80q belongs to no term", names[len(found)])
	}
	return found, nil
}

func (m *Model) readUnseen(list json.RawMessage) error {
	layout, previous := m.Design.Layout(), -1
	return each("unseen", list, func(slot int) error {
		if slot <= previous || slot >= layout.Slots || !layout.Spans[layout.Term(slot)].Crosses() {
			return errors.New("it is out of order, or is not the slot of a combination of levels")
		}
		m.Design.Absent, previous = append(m.Design.Absent, int32(slot)), slot
		return nil
	})
}

func (m *Model) readSpread(f *fileSpread) error {
	if f.ResidualSD == nil {
		return errors.New("the spread has no residual_sd")
	}
	s := &Spread{Slots: f.Slots, Centers: f.Centers, DF: f.DF, ResidualSD: *f.ResidualSD}
	size := len(s.Slots) + 1
	switch {
	case len(m.Intercepts) > 1 || size > MaxSpread:
		return errors.New("a model of this kind or size has no spread")
	case len(s.Centers) != len(s.Slots) || len(slices.Compact(slices.Sorted(slices.Values(s.Slots)))) != len(s.Slots):
		return errors.New("the spread's slots repeat, or do not match its centers")
	case slices.ContainsFunc(s.Slots, func(slot int) bool { return slot < 0 || slot >= m.Slopes.Cols }):
		return errors.New("the spread has a slot that the terms do not")
	case s.DF < 0 || s.ResidualSD < 0 || (s.DF > 0) != (m.Family == loss.Gaussian{}):
		return errors.New("the spread's df or residual_sd does not suit the family")
	}
	errShape := fmt.Errorf("the spread's root should have %d rows of at most as many numbers", size)
	err := each("root", f.Root, func(row []float64) error {
		if s.Root = append(s.Root, row); len(row) > size || len(s.Root) > size {
			return errShape
		}
		return nil
	})
	if err == nil && len(s.Root) < size {
		return errShape
	}
	m.Spread = s
	return err
}
