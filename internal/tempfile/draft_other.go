//go:build !linux

package tempfile

var createDraft = createNamed
