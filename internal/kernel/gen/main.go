// Command gen writes the kernel package's amd64 assembly, and the Go that chooses
// between it and the plain twins. Run it with go generate in that package.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
)

// A kernel is one routine. The package supplies its twin, nameGo, with the same signature.
type kernel struct {
	name, params, result string
	emit                 func(isa)
	short                string // a Go condition under which the twin beats a call to assembly
	neon                 bool   // the package supplies nameNEON
}

var kernels = []kernel{
	{name: "gramStrip", params: "sums, left, x Matrix, ahead uintptr, step int", emit: isa.gramStrip, neon: true},
	{name: "productStrip", params: "sums, left, x Matrix, ahead uintptr, step int", emit: isa.productStrip, neon: true},
	{name: "scoreStrip", params: "out, x, beta Matrix, ahead uintptr, step int", emit: isa.scoreStrip, neon: true},
	{name: "preciseRow", params: "gHigh, gLow []float64, aHigh, aLow, bHigh, bLow Matrix", emit: isa.preciseRow},
	{name: "centerRows", params: "dst, x Matrix, center, rowScale []float64, lead int", emit: isa.centerRows},
	{name: "addMoments", params: "sum, squares []float64, x Matrix, center, w []float64, lead int", emit: isa.addMoments},
	{name: "finiteProbe", params: "x Matrix, lead int", result: "float64", emit: isa.finiteProbe, short: "x.Cols == 1"},
	{name: "transposeFour", params: "dst Matrix, a, b, c, d []float64", emit: isa.transposeFour},
	{name: "gatherRows", params: "dst Matrix, rows [][]float64, center, scale, norms []float64, leadRows int", emit: isa.gatherRows},
	{name: "scatterRows", params: "sums Matrix, start, index []int32, value []float64, x Matrix", emit: isa.scatterRows},
	{name: "exp", params: "dst, x []float64", emit: elementwise(isa.exp)},
	{name: "log", params: "dst, x []float64", emit: elementwise(isa.log)},
	{name: "sqrt", params: "dst, x []float64", emit: elementwise(isa.sqrt)},
	{name: "logistic", params: "value, slope, curvature, score, y []float64", emit: isa.logistic},
	{name: "total", params: "x []float64", result: "float64", emit: isa.total, short: "len(x) < 8"},
	{name: "dot", params: "a, b []float64", result: "float64", emit: isa.dot, short: "len(a) < 8"},
	{name: "multiply", params: "dst, a, b []float64", emit: isa.multiply, short: "len(a) < 8"},
	{name: "axpy", params: "y []float64, a float64, x []float64", emit: isa.axpy, short: "len(x) < 8"},
	{name: "axpyDot", params: "y []float64, a float64, x, z []float64", result: "float64", emit: isa.axpyDot, short: "len(x) < 8"},
}

var isas = []isa{{name: "AVX512", lanes: 8}, {name: "AVX2", lanes: 4}}

// matrixLayout spells out kernel.Matrix, so that generating does not need the package to compile.
// go vet checks the offsets against the real type.
const matrixLayout = "struct{ Data []float64; Rows, Cols, Stride int }"

func main() {
	name := flag.String("isa", "", "write assembly for AVX2 or AVX512 to -out; without it, write the dispatch files")
	flag.Parse()
	if err := run(*name); err != nil {
		log.Fatal(err)
	}
}

func run(name string) error {
	if name == "" {
		return writeDispatch("..")
	}
	for _, s := range isas {
		if s.name == name {
			return s.writeAssembly()
		}
	}
	return fmt.Errorf("unknown instruction set %q", name)
}

func (s isa) writeAssembly() error {
	asm.ConstraintExpr("!purego")
	for _, k := range kernels {
		labels = 0
		asm.TEXT(k.name+s.name, asm.NOSPLIT, "func("+strings.ReplaceAll(k.params, "Matrix", matrixLayout)+")"+k.result)
		k.emit(s)
		asm.VZEROUPPER()
		asm.RET()
	}
	emitConstants()
	asm.Generate()

	path := flag.Lookup("out").Value.String()
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// avo would hand out the upper sixteen registers unasked, and they need AVX-512.
	if high := regexp.MustCompile(`\b[XY](1[6-9]|[23]\d)\b`).Find(text); high != nil && !s.wide() {
		return fmt.Errorf("a kernel uses %s, which AVX2 lacks", high)
	}
	return os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "struct{Data []float64; Rows int; Cols int; Stride int}", "Matrix")), 0o644)
}
