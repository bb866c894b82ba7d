// Package shuffle has the seeded randomness that is spent on every row, where that of math/rand is too slow.
package shuffle

import "math/bits"

// Draw returns a random number below n that depends only on the seed and the key. It is SplitMix64, brought into
// range by a multiplication, whose bias is below n/2⁶⁴.
func Draw(seed uint64, key, n int) int {
	x := (seed*0xd1342543de82ef95 + uint64(key) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	high, _ := bits.Mul64(x^x>>31, uint64(n))
	return int(high)
}

// Indexes is Fisher and Yates's shuffle.
func Indexes(order []int32, seed uint64) {
	for i := len(order) - 1; i > 0; i-- {
		j := Draw(seed, i, i+1)
		order[i], order[j] = order[j], order[i]
	}
}
