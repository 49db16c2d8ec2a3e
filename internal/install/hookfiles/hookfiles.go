// Package hookfiles is the one account of where our hooks live and when they are off.
package hookfiles

import (
	"path/filepath"

	"github.com/gatehouse/gatehouse/hooks"
)

// Content is a file as it stands at one moment.
type Content struct {
	Data []byte // nil for a missing file
	Mode string // git's, such as "100755"; empty if it is not known
}

// MayHoldHooks reports, by name alone, whether a change to path could switch our hooks off. The path is
// relative to the worktree, or for a user's own settings absolute or leading out of the worktree.
func MayHoldHooks(path string) bool {
	return hooks.IsCommittable(path) || !filepath.IsLocal(path)
}

// SwitchesOff says how a change to the file at path switches our hooks off, or returns "".
func SwitchesOff(path string, before, after Content) string {
	if !hooks.IsCommittable(path) {
		return hooks.Weakened(path, before.Data, after.Data)
	}
	return hooks.WeakenedByCommit(path, before.Data, after.Data)
}
