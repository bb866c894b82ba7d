package number

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/internal/kernel"
)

var grammar = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)

func reference(text string) (float64, bool) {
	x, _ := strconv.ParseFloat(text, 64) // the grammar decides what is a number
	return x, grammar.MatchString(text)
}

// levels lists the instruction sets that this processor runs.
func levels() []string {
	all := []string{"go", "avx2", "avx512"}
	return all[:max(slices.Index(all, kernel.Level()), 0)+1]
}

// layOut puts cells side by side, with digits before and between them to catch a kernel that reads too much.
func layOut(cells []string) (text []byte, before, end []int32) {
	text = []byte(strings.Repeat("7", Margin))
	for _, c := range cells {
		before = append(before, int32(len(text)-1))
		text = append(text, c...)
		end = append(end, int32(len(text)))
	}
	return text, before, end
}

// check compares Parse and every kernel with strconv, and returns the share of cells that each kernel took.
func check(t *testing.T, cells []string) (taken map[string]float64) {
	t.Helper()
	want, valid := make([]float64, len(cells)), make([]bool, len(cells))
	for i, c := range cells {
		want[i], valid[i] = reference(c)
		if x, ok := Parse([]byte(c)); ok != valid[i] || ok && math.Float64bits(x) != math.Float64bits(want[i]) {
			t.Fatalf("Parse(%q) = %v, %v; want %v, %v", c, x, ok, want[i], valid[i])
		}
		if strings.HasPrefix(c, " ") {
			want[i], valid[i] = reference(c[1:])
		} else if c == "" {
			want[i], valid[i] = math.NaN(), true
		}
		valid[i] = valid[i] && !math.IsInf(want[i], 0)
	}
	text, before, end := layOut(cells)
	out, taken := make([]float64, len(cells)), map[string]float64{}
	verify := func(name string, i int) {
		if !valid[i] || math.Float64bits(out[i]) != math.Float64bits(want[i]) {
			t.Fatalf("%s reads %q as %v; want %v, %v", name, cells[i], out[i], want[i], valid[i])
		}
	}
	for _, level := range levels() {
		failed := new(Parser).cells(level, text, before, end, '.', out)
		for i := range cells {
			if _, found := slices.BinarySearch(failed, int32(i)); !found || valid[i] {
				if verify(level, i); found {
					t.Fatalf("%s refuses %q", level, cells[i])
				}
			}
		}
		short, long := kernelsAt(level)
		for name, k := range map[string]converter{"short " + level: short, "long " + level: long} {
			if missed := make([]uint8, len(cells)/group); k != nil {
				k(&text[0], &before[0], &end[0], &out[0], &missed[0], len(missed), '.')
				for i := range len(missed) * group {
					if missed[i/group]>>(i%group)&1 == 0 {
						verify(name, i)
					}
				}
				taken[name] = 1 - float64(countBits(missed))/float64(len(missed)*group)
			}
		}
	}
	return taken
}

var formats = []string{"%.0f", "%.3f", "%.7g", "%.17g", "%v", "%.6E", "%.18e"}

func spell(format string, n int) []string {
	random, cells := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range cells {
		cells[i] = fmt.Sprintf(format, random.NormFloat64()*math.Pow10(random.IntN(6)-1))
	}
	return cells
}

func TestKernelsTakeUsualNumbers(t *testing.T) {
	for i, format := range formats {
		for name, share := range check(t, spell(format, 4003)) {
			if (i < 3 || strings.HasPrefix(name, "long")) && share < 0.99 {
				t.Errorf("%s takes only %.3f of %s", name, share, format)
			}
		}
	}
}

var edges = []string{"", "-", ".", "-.", "+1", "-0", "0", "1.", ".5", "-.5e-3", "1e", "1e+", "e5", "-e5", ".e5", "1e5e5", "1.2.3", "1e1.5",
	"--1", "1-", "1_0", "0x10", "inf", "NaN", " 1", "1 ", " ", "9007199254740993", "9007199254740992.5", "4503599627370497", "1e23",
	"8.41e21", "1e200", "1e-200", "1e201", "1e308", "1.8e308", "4.9e-324", "2.2250738585072011e-308", "1e-999", "1e0000005", "0e999999",
	"18446744073709551616", "0.000000000000000000000000000001", "999999999999999999999999", "1e99999999999999999999", "1\xff", "1:", "1/"}

func TestEdges(t *testing.T) { check(t, slices.Concat(edges, edges[:group])) }

func TestRandomText(t *testing.T) {
	const alphabet = "01234567890123456789012345678900099..-+eE:"
	random, cells := rand.New(rand.NewPCG(3, 4)), make([]string, 40_000)
	for i := range cells {
		text := make([]byte, random.IntN(1+random.IntN(36)))
		for j := range text {
			text[j] = alphabet[random.IntN(len(alphabet))]
		}
		cells[i] = string(text)
	}
	check(t, cells)
}

// Numbers next to the midpoint of two floats are the hardest to round.
func TestNearMidpoints(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var cells []string
	for range 3000 {
		x := math.Ldexp(1+random.Float64(), random.IntN(1400)>>random.IntN(6)*(1-2*random.IntN(2))/2)
		middle := new(big.Float).SetPrec(64).SetFloat64(x)
		middle.Add(middle, big.NewFloat((math.Nextafter(x, math.Inf(1))-x)/2))
		cells = append(cells, middle.Text('e', 16), middle.Text('e', 18), middle.Text('e', 22))
	}
	check(t, cells)
}

func TestDecimalComma(t *testing.T) {
	text, before, end := layOut([]string{"1,5", "-0,25", "1.5", "3", "1,25e2", "", "0,1234567890123456789012345678", "7", "2,5"})
	for _, level := range levels() {
		out := make([]float64, len(end))
		failed := new(Parser).cells(level, text, before, end, ',', out)
		out[2] = 0
		if got := fmt.Sprint(out, failed); got != "[1.5 -0.25 0 3 125 NaN 0.12345678901234568 7 2.5] [2]" {
			t.Errorf("%s: %s", level, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range edges {
		f.Add(text, "-12.5")
	}
	f.Fuzz(func(t *testing.T, a, b string) { check(t, []string{a, b, b, a, a, a, b, b, a}) })
}

func BenchmarkCells(b *testing.B) {
	for _, format := range formats {
		text, before, end := layOut(spell(format, 20_000))
		for _, level := range levels() {
			b.Run(format+"/"+level, func(b *testing.B) {
				var p Parser
				out := make([]float64, len(end))
				for b.Loop() {
					p.cells(level, text, before, end, '.', out)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(out)), "ns/cell")
			})
		}
	}
}
