//go:build !purego

package number

//go:generate go run -C ../kernel/gen ./scan -kernels number -out ../../number/kernel_amd64.s

// kernelsAt returns the kernels of an instruction set, or nil.
func kernelsAt(level string) (short, long converter) {
	switch level {
	case "avx512":
		return shortAVX512, longAVX512
	case "avx2":
		return shortAVX2, longAVX2
	}
	return nil, nil
}

//go:noescape
func shortAVX512(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)

//go:noescape
func longAVX512(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)

//go:noescape
func shortAVX2(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)

//go:noescape
func longAVX2(text *byte, before, end *int32, out *float64, missed *uint8, groups int, point byte)
