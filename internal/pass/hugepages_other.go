//go:build !linux

package pass

func adviseHugePages([]byte) {}
