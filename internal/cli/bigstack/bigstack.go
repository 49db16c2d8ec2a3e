// Package bigstack grows the main goroutine's stack once, before any library starts.
//
// Go doubles a stack whenever it is full, and reads the binary's tables for every frame on it to do so. For a
// process that lives two milliseconds, loading those pages is about a twentieth of its time.
// Here the stack has hardly a frame.
//
// The package imports nothing, so that it is among the first to be initialised.
package bigstack

func init() { reserve(0) }

// reserve has a large frame, which it does not touch when n is 0.
//
//go:noinline
func reserve(n int) byte {
	if n == 0 {
		return 0
	}
	var frame [48 << 10]byte
	return frame[n]
}
