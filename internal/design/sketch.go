package design

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"
)

// sketchBits gives 4,096 registers, and so a standard error of 1.6%.
const sketchBits = 12

// A Sketch estimates how many distinct cells a column has, in fixed memory and whatever their order (HyperLogLog).
type Sketch []uint8

func (s *Sketch) add(cells [][]byte) {
	if *s == nil {
		*s = make(Sketch, 1<<sketchBits)
	}
	for _, cell := range cells {
		hash := xxhash.Sum64(bytes.TrimSpace(cell))
		register := &(*s)[hash>>(64-sketchBits)]
		*register = max(*register, uint8(bits.LeadingZeros64(hash<<sketchBits))+1)
	}
}

func (s *Sketch) merge(other Sketch) {
	if *s == nil {
		*s = other
		return
	}
	for i, register := range other {
		(*s)[i] = max((*s)[i], register)
	}
}

func (s Sketch) distinct() float64 {
	if len(s) == 0 {
		return 0
	}
	size, harmonic := float64(len(s)), 0.0
	for _, register := range s {
		harmonic += math.Ldexp(1, -int(register))
	}
	estimate := 0.7213 * size * size / harmonic
	if empty := bytes.Count(s, []byte{0}); empty > 0 && estimate < 2.5*size {
		return size * math.Log(size/float64(empty))
	}
	return estimate
}
