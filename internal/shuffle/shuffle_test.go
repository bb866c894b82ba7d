package shuffle

import "testing"

// With 23 degrees of freedom, chi-squared exceeds 60 once in 25,000 times.
func TestEveryOrderIsEquallyLikely(t *testing.T) {
	const orders, each = 24, 2000
	counts := map[[4]int32]float64{}
	for seed := range uint64(orders * each) {
		order := [4]int32{0, 1, 2, 3}
		Indexes(order[:], seed)
		counts[order]++
	}
	chiSquared := 0.0
	for _, count := range counts {
		chiSquared += (count - each) * (count - each) / each
	}
	if len(counts) != orders || chiSquared > 60 {
		t.Errorf("%d orders, with a chi-squared of %.1f", len(counts), chiSquared)
	}
}
