package kernel

import "unsafe"

// lineFloats is how many float64s fill a cache line, and the widest vector.
const lineFloats = 8

// Matrix is a row-major view of Data. Data may end at the last row's last
// column, and Rows or Cols may be 0.
type Matrix struct {
	Data               []float64
	Rows, Cols, Stride int
}

// NewMatrix returns a zeroed matrix whose rows start on cache lines. The stride
// is never a multiple of 256, which would map a column to very few cache sets.
func NewMatrix(rows, cols int) Matrix {
	stride := roundUp(max(cols, 1), lineFloats)
	if stride%256 == 0 {
		stride += lineFloats
	}
	size := rows * stride
	data := make([]float64, size+lineFloats-1)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / floatBytes % lineFloats)
	return Matrix{Data: data[skip : skip+size : skip+size], Rows: rows, Cols: cols, Stride: stride}
}

// Row returns row i, sharing its storage.
func (m Matrix) Row(i int) []float64 {
	if m.Cols == 0 {
		return nil
	}
	return m.Data[i*m.Stride:][:m.Cols]
}

// Slice returns rows [row0, row1) of columns [col0, col1), sharing their storage.
func (m Matrix) Slice(row0, row1, col0, col1 int) Matrix {
	require(0 <= row0 && row0 <= row1 && row1 <= m.Rows && 0 <= col0 && col0 <= col1 && col1 <= m.Cols)
	first := min(row0*m.Stride+col0, len(m.Data))
	return Matrix{Data: m.Data[first:], Rows: row1 - row0, Cols: col1 - col0, Stride: m.Stride}
}

// view is Slice by corner and size, for a part that is not empty and is known to fit.
func (m Matrix) view(row, rows, col, cols int) Matrix {
	return Matrix{Data: m.Data[row*m.Stride+col:], Rows: rows, Cols: cols, Stride: m.Stride}
}

func (m Matrix) empty() bool { return m.Rows == 0 || m.Cols == 0 }

// holds reports whether a kernel may touch the first rows × cols entries.
func (m Matrix) holds(rows, cols int) bool {
	return rows <= m.Rows && cols <= m.Cols && m.spans(rows, cols)
}

// holdsPadded is holds for kernels that run on to the end of each row's last cache line.
func (m Matrix) holdsPadded(rows, cols int) bool {
	return rows <= m.Rows && cols <= m.Cols && m.spans(rows, roundUp(cols, lineFloats))
}

func (m Matrix) spans(rows, cols int) bool {
	return rows > 0 && cols > 0 && (rows == 1 || cols <= m.Stride) && (rows-1)*m.Stride+cols <= len(m.Data)
}

// require stands in for the bounds checks that assembly lacks. A failure is a bug in the caller.
func require(ok bool) {
	if !ok {
		panic("kernel: operands do not fit together")
	}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }

func roundUp(n, multiple int) int { return ceilDiv(n, multiple) * multiple }
