package descent

import (
	"io"

	"github.com/descent/descent/internal/export"
)

// WriteSQL writes the model as text to put between SELECT and FROM, in PostgreSQL or SQLite. It is one expression
// or, for a classifier, the columns prediction and p_LABEL. A row that has no prediction gives NULL.
func (m *Model) WriteSQL(w io.Writer) error { return export.SQL(w, m.fitted) }

// WriteONNX writes the model as an ONNX graph in float64, with an input for each of [Model.Columns]. The outputs
// are prediction and, for a classifier, probabilities. A row that has no prediction gives NaN and the empty label.
func (m *Model) WriteONNX(w io.Writer) error { return export.ONNX(w, m.fitted) }
