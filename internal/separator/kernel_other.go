//go:build !amd64 || purego

package separator

func kernelsAt(string) kernels { return plain }
