// Package kernel holds the numeric inner loops.
package kernel

// Level names the instruction set in use: "go", "avx2", "avx512" or "neon".
func Level() string { return "go" }
