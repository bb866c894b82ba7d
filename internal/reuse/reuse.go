// Package reuse resizes the buffers that readers and passes keep from one block to the next.
package reuse

// Slice sets the buffer's length to n and returns it, never nil. Its contents are undefined.
func Slice[T any](buffer *[]T, n int) []T {
	if n > cap(*buffer) || *buffer == nil {
		*buffer = make([]T, max(n, cap(*buffer)+cap(*buffer)/4))
	}
	*buffer = (*buffer)[:n]
	return *buffer
}
