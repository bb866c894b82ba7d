package dd

import "github.com/descent/descent/internal/kernel"

// A Matrix keeps its high and low parts apart, as the kernels want them. Both have the same shape.
type Matrix struct{ High, Low kernel.Matrix }

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{kernel.NewMatrix(rows, cols), kernel.NewMatrix(rows, cols)}
}

// At returns an entry.
func (m *Matrix) At(i, j int) Float {
	at := i*m.High.Stride + j
	return Float{m.High.Data[at], m.Low.Data[at]}
}

// Set changes an entry.
func (m *Matrix) Set(i, j int, x Float) {
	at := i*m.High.Stride + j
	m.High.Data[at], m.Low.Data[at] = x.High, x.Low
}
