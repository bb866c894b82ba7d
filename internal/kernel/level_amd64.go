//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func supported() []instructionSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2:
		return []instructionSet{plain}
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return []instructionSet{plain, avx2}
	default:
		return []instructionSet{plain, avx2, avx512}
	}
}
