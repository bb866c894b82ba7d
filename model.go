package descent

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/model"
	"github.com/descent/descent/internal/tempfile"
)

// A Model predicts. It carries all its preprocessing, never changes, and is safe for concurrent use.
// It comes from [Fit], [ReadModel] or [LoadModel].
type Model struct{ fitted *model.Model }

// ReadModel reads what [Model.Write] wrote, in this release or an earlier one. A damaged file is an error.
func ReadModel(r io.Reader) (*Model, error) {
	fitted, err := model.Read(r)
	if err != nil {
		return nil, err
	}
	return &Model{fitted}, nil
}

// LoadModel reads a model file.
func LoadModel(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	m, err := ReadModel(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Write writes the model as JSON. Read back, it gives the same predictions to the bit.
func (m *Model) Write(w io.Writer) error { return m.fitted.Write(w) }

// Save writes the model to a file. If that fails, an existing file is left as it was.
func (m *Model) Save(path string) error { return tempfile.Replace(path, m.Write) }

// Family is the family that was fitted.
func (m *Model) Family() Family { return Family(m.fitted.Family.Name()) }

// Target is the name of the column that the model predicts.
func (m *Model) Target() string { return m.fitted.Target().Name }

// Labels are a classifier's classes in order, or nil.
func (m *Model) Labels() []string { return slices.Clone(m.fitted.Target().Levels) }

// Converged reports whether the fit reached the optimum.
func (m *Model) Converged() bool { return m.fitted.Converged }

// Columns lists what the model needs to predict: its features, then any offset.
func (m *Model) Columns() (columns []Column) {
	for _, v := range m.fitted.Inputs() {
		columns = append(columns, Column{Name: v.Name, Use: design.RoleNames[v.Role], Type: design.KindNames[v.Kind], Levels: len(v.Levels)})
	}
	return columns
}
