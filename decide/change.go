package decide

import "bytes"

// A Change is what a path held before and what it holds after.
type Change struct {
	Path          string // relative to the worktree's root, with slashes
	Before, After File
}

// A File is what a path holds at one moment. The zero File is a missing one.
type File struct {
	Mode string // git's mode, such as "100644"
	// ID is any hash of the content, or empty. Both sides of a change use the same hash.
	ID string
	// Read returns the content, or false if that cannot be known. It may be nil,
	// and is called only if the verdict depends on the content.
	Read func() (content []byte, known bool)
}

// The modes of an ordinary file and of a submodule.
const (
	ModeFile      = "100644"
	ModeSubmodule = "160000"
)

// Holding returns an ordinary file with that content.
func Holding(content []byte) File {
	return File{Mode: ModeFile, Read: func() ([]byte, bool) { return content, true }}
}

// Exists reports whether there is anything at the path.
func (f File) Exists() bool { return f.Mode != "" }

// Content returns what the file holds, which is nil if it is missing.
func (f File) Content() (content []byte, known bool) {
	if !f.Exists() || f.Read == nil {
		return nil, !f.Exists()
	}
	if content, known = f.Read(); content == nil {
		content = []byte{}
	}
	return content, known
}

// contents returns both sides, if both are known.
func (c Change) contents() (before, after []byte, known bool) {
	if after, known = c.After.Content(); known {
		before, known = c.Before.Content()
	}
	return before, after, known
}

// isIdle reports whether the file is known to stay as it is.
func (c Change) isIdle() bool {
	if c.Before.Mode != c.After.Mode {
		return false
	}
	if c.Before.ID != "" && c.After.ID != "" {
		return c.Before.ID == c.After.ID
	}
	before, after, known := c.contents()
	return known && bytes.Equal(before, after)
}
