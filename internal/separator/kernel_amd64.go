//go:build !purego

package separator

import "golang.org/x/sys/cpu"

//go:generate go run -C ../kernel/gen ./scan -kernels separator -out ../../separator/kernel_amd64.s

// kernelsAt returns the best kernels within an instruction set.
func kernelsAt(level string) kernels {
	switch {
	case level == "avx512" && cpu.X86.HasAVX512VBMI2:
		return avx512
	case level == "avx512" || level == "avx2":
		return avx2
	}
	return plain
}

var avx512, avx2 = wrap(classifyAVX512, listAVX512), wrap(classifyAVX2, listAVX2)

func wrap(classify func(*byte, int, byte, *uint64, *uint64), list func(*uint64, int, int32, *int32)) kernels {
	return kernels{
		classify: func(text []byte, delimiter byte, out []masks, sums *totals) {
			classify(&text[0], len(out), delimiter, &out[0].separators, &sums.separators)
		},
		list: func(in []masks, base int32, out []int32) { list(&in[0].separators, len(in), base, &out[0]) },
	}
}

//go:noescape
func classifyAVX512(text *byte, blocks int, delimiter byte, out, sums *uint64)

//go:noescape
func classifyAVX2(text *byte, blocks int, delimiter byte, out, sums *uint64)

//go:noescape
func listAVX512(in *uint64, blocks int, base int32, out *int32)

//go:noescape
func listAVX2(in *uint64, blocks int, base int32, out *int32)
