// Package shuffle reorders the rows of an epoch.
package shuffle

import (
	"math/bits"
	"math/rand/v2"
)

// Indexes is Fisher and Yates's shuffle, without the two indirect calls for each element that [rand.Shuffle] makes.
// It takes the range by a multiplication, whose bias is below 2⁻³².
func Indexes(order []int32, random *rand.PCG) {
	for i := len(order) - 1; i > 0; i-- {
		j, _ := bits.Mul64(random.Uint64(), uint64(i+1))
		order[i], order[j] = order[j], order[i]
	}
}
