//go:build !amd64 || purego

package number

func kernelsAt(string) (short, long converter) { return nil, nil }
