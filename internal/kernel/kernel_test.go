package kernel

import (
	"slices"
	"testing"
	"unsafe"
)

func TestChooseLevel(t *testing.T) {
	for _, c := range []struct {
		has   []instructionSet
		limit string
		want  instructionSet
	}{
		{[]instructionSet{plain, avx2, avx512}, "", avx512},
		{[]instructionSet{plain, avx2, avx512}, "avx2", avx2},
		{[]instructionSet{plain, avx2, avx512}, "go", plain},
		{[]instructionSet{plain, avx2}, "avx512", avx2},
		{[]instructionSet{plain, neon}, "avx2", neon},
		{[]instructionSet{plain, neon}, "go", plain},
	} {
		if got := chooseLevel(c.has, c.limit); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestNewMatrix(t *testing.T) {
	for _, cols := range []int{0, 1, 8, 9, 250, 256, 512} {
		m := NewMatrix(3, cols)
		if uintptr(unsafe.Pointer(&m.Data[0]))%64 != 0 || m.Stride%8 != 0 || m.Stride%256 == 0 || m.Stride < cols || len(m.Row(2)) != cols {
			t.Errorf("%d columns: stride %d at %p", cols, m.Stride, m.Data)
		}
	}
}

func TestSlice(t *testing.T) {
	m := Matrix{Data: []float64{1, 2, 3, 0, 4, 5, 6}, Rows: 2, Cols: 3, Stride: 4}
	if got := m.Slice(1, 2, 1, 3); got.Rows != 1 || !slices.Equal(got.Row(0), []float64{5, 6}) {
		t.Errorf("got %+v", got)
	}
	if got := m.Slice(2, 2, 3, 3); !got.empty() {
		t.Errorf("got %+v", got)
	}
}

func TestOperandsThatDoNotFitPanic(t *testing.T) {
	m, v := NewMatrix(9, 9), make([]float64, 9)
	short, unpadded := Matrix{m.Data[:8*m.Stride+8], 9, 9, m.Stride}, randomMatrix(9, 9)
	for name, call := range map[string]func(){
		"Slice":          func() { m.Slice(0, 10, 0, 1) },
		"AddScores":      func() { AddScores(m, short, m) },
		"AddProduct":     func() { AddProduct(short, m, m) },
		"AddGram":        func() { AddGram(m, unpadded, Matrix{}) },
		"AddGramPrecise": func() { AddGramPrecise(m, m, m, m, m, short) },
		"Center":         func() { Center(m, m, v, v[:8]) },
		"AddMoments":     func() { AddMoments(v[:8], v, m, v, nil) },
		"AllFinite":      func() { AllFinite(short) },
		"Transpose":      func() { Transpose(m, [][]float64{v[:8]}) },
		"Gather":         func() { Gather(m, [][]float64{v[:8]}, v, v, v) },
		"ScatterRows":    func() { ScatterRows(m, []int32{0, 1}, []int32{-1}, nil, m.Slice(0, 1, 0, 9)) },
		"Dot":            func() { Dot(v, v[1:]) },
		"Exp":            func() { Exp(v[1:], v) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

// The operands are local, so this also fails if a kernel makes them escape to the heap.
func TestKernelsDoNotAllocate(t *testing.T) {
	atEachLevel(t, func(t *testing.T) {
		allocations := testing.AllocsPerRun(1, func() {
			m, v, index := Matrix{make([]float64, 64), 8, 8, 8}, make([]float64, 8), make([]int32, 9)
			AddScores(m, m, m)
			AddProduct(m, m, m)
			AddGram(m, m, Matrix{})
			AddGramPrecise(m, m, m, m, m, m)
			Center(m, m, v, v)
			AddMoments(v, v, m, v, v)
			AllFinite(m)
			Transpose(m, [][]float64{v, v, v, v})
			Gather(m, [][]float64{v, v}, v, v, v)
			ScatterRows(m, index, index, v, m)
			AddSparseScores(v, index, index, v, v)
			AddSparseProduct(v, v, index, index, v)
			Exp(v, v)
			Log(v, v)
			Sqrt(v, v)
			Logistic(v, v, v, v, v)
			Mul(v, v, v)
			Axpy(v, Sum(v)+Dot(v, v)+AxpyDot(v, 1, v, v), v)
		})
		if allocations != 0 {
			t.Errorf("%v allocations", allocations)
		}
	})
}
