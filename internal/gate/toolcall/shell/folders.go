package shell

import (
	"path/filepath"
	"strings"
)

// One command may have this many folder entries listed. An entry outside the
// worktree where it starts is unlikely to be protected, so it counts for more.
const (
	maxEntries       = 20_000
	outsideEntryCost = 20
)

// folders decides whether globs, find, ls and copies may list the real disk.
//
// The first pass over a command lists nothing, and leaves their results unknown.
// A second pass lists them, but only if the command may write.
type folders struct {
	allowed bool   // this is the second pass
	top     string // the worktree where the command starts
	entries int    // counted against maxEntries
	skipped bool   // a folder was not listed
	// pathMissed says that the command uses a path that was not known.
	pathMissed bool
}

// needsFolders reports whether listing the folders that the first pass skipped could change its report.
func (s *shell) needsFolders() bool {
	findings := len(s.report.Writes) + len(s.report.Git) + len(s.report.Switches)
	return s.folders.skipped && (s.folders.pathMissed || findings > 0)
}

// allowFolders makes this the second pass.
func (s *shell) allowFolders() {
	s.folders.allowed = true
	if s.folders.top = s.worktree(); !known(s.folders.top) {
		s.folders.top = s.dir
	}
}

// listFolder returns a folder's entries by name, or false if it may not be listed.
func (s *shell) listFolder(dir place) ([]*entry, bool) {
	if !s.folders.allowed || s.folders.entries > maxEntries || !s.spend(1) {
		s.folders.skipped = true
		return nil, false
	}
	children := dir.entry.list()
	cost := 1 + len(children)
	s.spend(cost)
	const separator = string(filepath.Separator)
	if !strings.HasPrefix(dir.real+separator, s.folders.top+separator) {
		cost *= outsideEntryCost
	}
	s.folders.entries += cost
	return children, true
}
