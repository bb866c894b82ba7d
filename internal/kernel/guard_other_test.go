//go:build !(linux || darwin)

package kernel

import "testing"

// guardedFloats has no guard pages on this system.
func guardedFloats(_ *testing.T, n int, _ bool) (data []float64, release func()) {
	return make([]float64, n), func() {}
}
