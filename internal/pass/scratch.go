package pass

import (
	"github.com/descent/descent/internal/design"
	"github.com/descent/descent/internal/kernel"
	"github.com/descent/descent/internal/loss"
)

// Scratch is one goroutine's working memory. What it hands out holds garbage, and is valid until Reset.
type Scratch struct {
	floats []float64
	used   int
	// matrices are handed out in turn. A job asks for the same shapes for every block, so they are reused.
	matrices []kernel.Matrix
	next     int

	tile    design.Block
	scores  kernel.Matrix
	derived loss.Derivatives
}

// Reset takes back all that was handed out.
func (s *Scratch) Reset() { s.used, s.next = 0, 0 }

// Floats returns n numbers.
func (s *Scratch) Floats(n int) []float64 {
	if s.used+n > len(s.floats) {
		s.floats, s.used = kernel.NewMatrix(1, 2*(len(s.floats)+n)).Data, 0
	}
	floats := s.floats[s.used : s.used+n : s.used+n]
	s.used += (n + 7) &^ 7
	return floats
}

// Rows returns a matrix whose rows follow each other without padding.
func (s *Scratch) Rows(rows, cols int) kernel.Matrix {
	return kernel.Matrix{Data: s.Floats(rows * cols), Rows: rows, Cols: cols, Stride: cols}
}

// Padded returns a matrix laid out as by [kernel.NewMatrix].
func (s *Scratch) Padded(rows, cols int) kernel.Matrix {
	if s.next == len(s.matrices) {
		s.matrices = append(s.matrices, kernel.Matrix{})
	}
	m := &s.matrices[s.next]
	s.next++
	if m.Cols != cols || m.Rows < rows {
		*m = kernel.NewMatrix(rows, cols)
	}
	return m.Slice(0, rows, 0, cols)
}

// Derive evaluates the family at the scores. The result is valid until the next call.
func (s *Scratch) Derive(family loss.Family, scores kernel.Matrix, y []float64) *loss.Derivatives {
	out := &s.derived
	s.scores, out.Value, out.Slope, out.Curvature = scores, s.Floats(len(y)), s.Rows(scores.Rows, len(y)), s.Rows(scores.Rows, len(y))
	family.Derive(out, &s.scores, y)
	return out
}
