// Package kernel holds the numeric inner loops. Each has a plain Go twin, and most have
// AVX2 and AVX-512 versions that the gen module writes. The three matrix products also
// have NEON versions. The purego build tag leaves out all assembly, and DESCENT_CPU=go,
// avx2 or avx512 caps the level at run time.
//
// No kernel allocates, and no result depends on a slice's alignment. Results do differ
// between levels in the last bits. Operands that do not fit together cause a panic.
package kernel

import (
	"os"
	"slices"
)

//go:generate go run -C gen . -isa AVX2 -out ../avx2_amd64.s
//go:generate go run -C gen . -isa AVX512 -out ../avx512_amd64.s
//go:generate go run -C gen .

type instructionSet uint8

const (
	plain instructionSet = iota
	neon
	avx2
	avx512
)

// traits holds each level's name and the shapes that its strip kernels take.
var traits = [...]struct {
	name        string
	lanes       int // floats in a vector
	gramRows    int // the most rows of sums in a gramStrip
	productRows int // likewise in a productStrip
	scoreRows   int // the most rows of beta in a scoreStrip
}{
	plain:  {"go", 1, 4, 4, 4},
	neon:   {"neon", 2, 4, 4, 4},
	avx2:   {"avx2", 4, 4, 4, 3},
	avx512: {"avx512", 8, 8, 6, 6},
}

// level is fixed at start-up, except in tests.
var level = chooseLevel(supported(), os.Getenv("DESCENT_CPU"))

// Level names the instruction set in use: "go", "avx2", "avx512" or "neon".
// "avx2" implies FMA, BMI1 and BMI2, and "avx512" adds the F, DQ, BW and VL subsets.
func Level() string { return traits[level].name }

// chooseLevel returns the level named by limit if the CPU has it, and else its best.
func chooseLevel(levels []instructionSet, limit string) instructionSet {
	for _, l := range levels {
		if traits[l].name == limit {
			return l
		}
	}
	return slices.Max(levels)
}
