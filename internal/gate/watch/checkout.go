package watch

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
)

// To switch branches, git locks the index, changes the files, writes the index and only then moves HEAD.
// A look in between sees files that no commit explains, so it is taken again.
const (
	maxTries    = 8
	gitPatience = 5 * time.Second
	staleLock   = time.Minute     // a lock of this age was left by a crash
	indexToHead = 2 * time.Second // the longest that git is expected to take between its last two steps
	pollPause   = 5 * time.Millisecond
)

func stampInGitDir(repo *git.Repo, names ...string) (all stamp.Stamp) {
	for _, name := range names {
		all = all.And(stamp.Of(filepath.Join(repo.GitDir, name)))
	}
	return all
}

// headStamp changes whenever HEAD moves.
func headStamp(repo *git.Repo) stamp.Stamp {
	return stampInGitDir(repo, "HEAD", "logs/HEAD", "ORIG_HEAD", "reftable")
}

// checkoutStamp changes whenever git has changed files or moved HEAD.
func checkoutStamp(repo *git.Repo) uint64 {
	return headStamp(repo).And(stampInGitDir(repo, "index")).Sum
}

// isYoung reports whether one of some files in the git directory was written within that time.
func isYoung(repo *git.Repo, age time.Duration, names ...string) bool {
	return !stampInGitDir(repo, names...).SettledBy(time.Now().Add(-age))
}

func waitWhile(deadline time.Time, busy func() bool) (waited bool) {
	for ; time.Now().Before(deadline) && busy(); waited = true {
		time.Sleep(pollPause)
	}
	return waited
}

// waitForGitLocks reports whether a git command was under way.
func waitForGitLocks(repo *git.Repo, deadline time.Time) bool {
	return waitWhile(deadline, func() bool { return isYoung(repo, staleLock, "index.lock", "HEAD.lock") })
}

// gitWasAtWork waits for a git command that is under way. It reports whether git has done anything
// since the checkout had a stamp, and so may have made the changes.
func gitWasAtWork(repo *git.Repo, stood uint64, changes []Change, deadline time.Time) bool {
	if waitForGitLocks(repo, deadline) {
		return true
	}
	mayMoveHead := func() bool { return checkoutStamp(repo) == stood && isYoung(repo, indexToHead, "index") }
	if mayMoveHead() && isStaged(repo, changes) {
		waitWhile(deadline, mayMoveHead)
	}
	return checkoutStamp(repo) != stood
}

// isStaged reports whether the index differs from HEAD in the first of the changed files.
func isStaged(repo *git.Repo, changes []Change) bool {
	first := slices.IndexFunc(changes, func(c Change) bool { return inWorktree(c.Path) })
	if first < 0 {
		return false
	}
	path := changes[first].Path
	out, _ := repo.Feed(":0:"+path+"\nHEAD:"+path+"\n", "cat-file", "--batch-check=%(objectname)")
	staged, committed, _ := strings.Cut(out, "\n")
	isUntracked := strings.HasSuffix(staged, " missing") && strings.HasSuffix(committed, " missing")
	return staged != committed && !isUntracked
}
