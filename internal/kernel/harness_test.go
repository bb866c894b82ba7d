package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// atEachLevel runs f as a subtest or sub-benchmark at every level that this CPU has.
func atEachLevel[T interface{ Run(string, func(T)) bool }](t T, f func(T)) {
	defer func(saved instructionSet) { level = saved }(level)
	for _, level = range supported() {
		t.Run(Level(), f)
	}
}

// A trial hands a kernel its operands, each against a guard page and with NaN between its
// rows, and afterwards compares all of that memory with what the test expected.
type trial struct {
	*rand.Rand
	t       *testing.T
	atEnd   bool // which side of each operand has the guard page
	whole   bool // small whole numbers, whose sums and products are exact in any order
	got     [][]float64
	want    [][]float64
	release []func()
}

// An operand is what the kernel gets, and a copy on which the test works out the answer.
type operand struct {
	Matrix
	want Matrix
}

func (o operand) at(i, j int) *float64 { return &o.want.Row(i)[j] }

func (tr *trial) strided(rows, cols, stride, size int) operand {
	data, release := guardedFloats(tr.t, size, tr.atEnd)
	for i := range data {
		switch {
		case i%stride >= cols:
			data[i] = math.NaN()
		case tr.whole:
			data[i] = float64(tr.IntN(41) - 20)
		default:
			data[i] = tr.NormFloat64()
		}
	}
	want := slices.Clone(data)
	tr.got, tr.want, tr.release = append(tr.got, data), append(tr.want, want), append(tr.release, release)
	return operand{Matrix{data, rows, cols, stride}, Matrix{want, rows, cols, stride}}
}

// matrix returns a matrix such as a user might pass.
func (tr *trial) matrix(rows, cols int) operand {
	stride := max(cols+[]int{0, 0, 1, 3}[tr.IntN(4)], 1)
	return tr.strided(rows, cols, stride, max((rows-1)*stride+cols, 0))
}

// padded returns a matrix laid out as by NewMatrix.
func (tr *trial) padded(rows, cols int) operand {
	stride := NewMatrix(0, cols).Stride
	return tr.strided(rows, cols, stride, rows*stride)
}

func (tr *trial) vector(n int) (got, want []float64) {
	o := tr.strided(1, n, max(n, 1), n)
	return o.Data, o.want.Data
}

func (tr *trial) input(n int) []float64 {
	got, _ := tr.vector(n)
	return got
}

// inputOrNil returns nil half of the time.
func (tr *trial) inputOrNil(n int) []float64 {
	if tr.IntN(2) == 0 {
		return nil
	}
	return tr.input(n)
}

// result adds a returned value to the comparison.
func (tr *trial) result(got, want float64) {
	tr.got, tr.want = append(tr.got, []float64{got}), append(tr.want, []float64{want})
}

// A shape is n rows, p columns and k classes.
type shape struct{ n, p, k int }

// check runs a test at each level and shape: exactly on whole numbers, and to rounding on
// others, where the bits must also be the same at two alignments.
func check(t *testing.T, shapes []shape, test func(*trial, shape)) {
	atEachLevel(t, func(t *testing.T) {
		for seed, s := range shapes {
			run := func(whole, atEnd bool) []float64 {
				tr := &trial{Rand: rand.New(rand.NewPCG(1, uint64(seed))), t: t, whole: whole, atEnd: atEnd}
				test(tr, s)
				return tr.finish(s)
			}
			run(true, true)
			if !slices.EqualFunc(run(false, true), run(false, false), same) {
				t.Fatalf("%+v: the result depends on alignment", s)
			}
		}
	})
}

func (tr *trial) finish(s shape) []float64 {
	tolerance := 1e-13 * float64(s.n+s.p)
	if tr.whole {
		tolerance = 0
	}
	for o, want := range tr.want {
		for i, got := range tr.got[o] {
			if !same(got, want[i]) && !(math.Abs(got-want[i]) <= tolerance) {
				tr.t.Fatalf("%+v: operand %d has %v at %d, want %v", s, o, got, i, want[i])
			}
		}
	}
	all := slices.Concat(tr.got...)
	for _, release := range tr.release {
		release()
	}
	return all
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// widths returns a shape for each width up to most, with a changing number of rows.
func widths(most, k int) (shapes []shape) {
	for p := range most + 1 {
		shapes = append(shapes, shape{1 + (p*5+k)%11, p, k})
	}
	return append(shapes, shape{0, 5, k})
}
