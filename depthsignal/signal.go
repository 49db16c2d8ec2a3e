// Package depthsignal measures how long an agent's session has run, from its transcript.
//
// [Measure] reads a whole transcript. [Probe] is for hooks: it stops as soon
// as the session is known to be degraded.
//
// In the JSON Lines of Claude Code, Codex, Gemini CLI and Antigravity, depth is
// the number of distinct tool calls. Bytes are the text of messages, tool inputs
// and results, each counted once, without the client's bookkeeping or encoded
// images. A half-written record is left out, and compaction changes nothing.
// The same records may be indented, or be the elements of one JSON array.
//
// In any other file, bytes are its size, and each line that starts with
// "Writing", "Editing" or "Created" and a path is a call.
package depthsignal

import (
	"fmt"
	"os"
)

// The thresholds that apply unless a repository or a flag sets others.
const (
	DefaultDepthThreshold = 40
	DefaultBytesThreshold = 256 << 10
)

// A Signal says how far a session has gone. The zero Signal is a fresh session.
type Signal struct {
	Depth int64 // tool calls
	Bytes int64 // bytes of conversation
}

// Thresholds are the largest values at which a session is not yet degraded.
type Thresholds struct {
	Depth int64
	Bytes int64
}

// Degraded reports whether either value is strictly past its threshold.
func (s Signal) Degraded(t Thresholds) bool {
	return s.Depth > t.Depth || s.Bytes > t.Bytes
}

// Measure returns the exact signal of the transcript at path, which may be a pipe.
func Measure(path string) (Signal, error) {
	return read(path, newTally(nil))
}

// Probe reads the transcript at path until a threshold is passed. The result is
// a lower bound for a degraded session, and exact for any other.
func Probe(path string, t Thresholds) (Signal, error) {
	// Opening a pipe could wait for ever, and clients let a call run when its hook times out.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Signal{}, fmt.Errorf("cannot read the transcript: %s is not a regular file", path)
	}
	return read(path, newTally(&t))
}

func read(path string, t *tally) (Signal, error) {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		err = scanFile(f, t)
	}
	if err != nil {
		return Signal{}, fmt.Errorf("cannot read the transcript: %w", err)
	}
	return t.signal(), nil
}
