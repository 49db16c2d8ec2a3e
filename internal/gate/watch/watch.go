// Package watch notices what a tool call did to protected files and the trust root,
// whatever program did it.
//
// [Call.Begin] takes a snapshot before the call, and [Call.End] compares with it
// afterwards. A change that nothing excuses is held until the file is restored or
// a person approves it.
//
// Any process may be killed at any step, so the steps have an order. Content that
// git lacks is copied and synced before a snapshot refers to it. A hold is synced
// before the snapshot that led to it goes. What is left undone, the session's next
// event finishes.
//
// Stamps and clocks decide what to read again and how long to wait, never a verdict.
package watch

import (
	"github.com/gatehouse/gatehouse/internal/git"
)

// Files lists the protected and trust-root files that exist in the worktree.
func Files(repo *git.Repo) []string {
	var paths []string
	for _, f := range current(repo, loadSnapshot(latestFile(repo))).files {
		if f.exists() {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// LastSeen returns a watched file's content at the latest snapshot or, if it is
// held, from before that. It returns nil if there is none.
func LastSeen(repo *git.Repo, place string) []byte {
	last, paths := loadSnapshot(latestFile(repo)), relative(repo, place)
	if last == nil || len(paths) == 0 {
		return nil
	}
	if h := loadHolds(repo).on(paths[0]); h != nil {
		last = h.good
	}
	f, _ := last.find(paths[0])
	data, _ := contents(repo, f)
	return data[f.path]
}
