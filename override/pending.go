package override

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/textfile"
)

// Until an entry is committed, a copy of its line waits in the git directory.
// The names carry the format's version.
const (
	copiesName = "pending-v1.jsonl"
	seenName   = "pending-v1.seen"
)

func (l *Ledger) statePath(name string) string { return filepath.Join(l.repo.StateDir(), name) }

func (l *Ledger) hasCopies() bool { return l.repo != nil && exists(l.statePath(copiesName)) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// PutBack restores the entries that were discarded before they were committed,
// as by git reset --hard, and returns how many. Entries in a stash are left
// there. It costs one system call if nothing waits to be committed, and starts
// git only if the ledger, HEAD or the stash has changed since the last call.
// After an error the copies stay, and a later call tries again.
func (l *Ledger) PutBack() (int, error) {
	if !l.hasCopies() {
		return 0, nil
	}
	if seen := l.lastSeen(); seen.current && seen.Refs == l.refsStamp() || !l.mayPutBack() {
		return 0, nil
	}
	release, err := l.lock()
	if err != nil {
		return 0, err
	}
	defer release()
	count, err := l.settle()
	if err != nil {
		return count, fmt.Errorf("cannot put back discarded ledger entries: %w", err)
	}
	return count, nil
}

// mayPutBack is false where there is no .adlc, in a builder session, and while
// git or a hook manager has set uncommitted changes aside to reapply them.
func (l *Ledger) mayPutBack() bool {
	for _, name := range []string{"rebase-merge", "rebase-apply", "MERGE_AUTOSTASH"} {
		if exists(filepath.Join(l.repo.GitDir, name)) {
			return false
		}
	}
	return exists(l.path(path.Dir(RootFile))) && os.Getenv(EnvWorker) == "" && os.Getenv("PRE_COMMIT") == ""
}

// settle drops the copies of committed entries and puts back discarded ones.
// The caller holds the lock.
func (l *Ledger) settle() (putBack int, err error) {
	if !l.hasCopies() || !l.mayPutBack() {
		return 0, nil
	}
	seen := l.newSighting()
	h, err := l.Read()
	if err != nil {
		return 0, err
	}
	for _, file := range append(h.Files(), RootFile) {
		l.see(seen, file)
	}
	fates, err := l.review(h)
	if err != nil {
		return 0, err
	}
	// Adding to a broken chain would only hide what happened to it. And git, which
	// takes no lock of ours, may have brought the entries back meanwhile.
	if lost := fates.discarded.Entries(); len(lost) > 0 && h.Verify(VerifyOptions{}).Valid && l.standsAs(seen) {
		t, err := l.extend(func(t *tip) error { return t.moveAll(lost, l.Key) })
		if err != nil {
			return 0, err
		}
		putBack = len(lost)
		l.see(seen, t.file)
	}
	waiting := fates.uncommitted.text()
	if len(waiting) == 0 {
		return putBack, errors.Join(os.Remove(l.statePath(copiesName)), os.RemoveAll(l.statePath(seenName)))
	}
	if err := textfile.Write(l.statePath(copiesName), waiting, 0o644); err != nil {
		return putBack, err
	}
	l.remember(seen)
	return putBack, nil
}

// Uncommitted returns the entries that were appended in this worktree and are
// in no commit yet, whether or not the work tree still has them.
func (l *Ledger) Uncommitted() (History, error) {
	if !l.hasCopies() {
		return History{}, nil
	}
	h, err := l.Read()
	if err != nil {
		return History{}, err
	}
	fates, err := l.review(h)
	return fates.uncommitted, err
}

// fates sorts the copies by what has become of their entries.
type fates struct {
	uncommitted History
	discarded   History // Those of the uncommitted that are neither in the work tree nor stashed.
}

// recentCommits is how far back a missing entry is looked for. It only has to
// cover what happened since the last hook or ledger command ran.
const recentCommits = "--max-count=50"

func (l *Ledger) review(workTree History) (f fates, err error) {
	text, err := os.ReadFile(l.statePath(copiesName))
	if errors.Is(err, fs.ErrNotExist) {
		return f, nil
	} else if err != nil {
		return f, err
	}
	if f.uncommitted, err = l.notIn(loose(text), l.revisions("rev-parse", "--quiet", "--verify", "HEAD")); err != nil {
		return f, err
	}
	missing := f.uncommitted.Without(workTree)
	if len(missing.Entries()) == 0 {
		return f, nil
	}
	// An entry that was committed before a switch of branches is not lost.
	commits := slices.Concat(
		l.revisions("rev-list", recentCommits, "--walk-reflogs", "HEAD", "--"),
		l.revisions("rev-list", recentCommits, "--branches"))
	nowhere, err := l.notIn(missing, commits)
	if err != nil {
		return f, err
	}
	f.uncommitted = f.uncommitted.Without(missing.Without(nowhere))
	// A stash keeps untracked files in one of its parents.
	f.discarded, err = l.notIn(nowhere, l.revisions("rev-list", recentCommits, "--walk-reflogs", "--no-commit-header", "--format=%H %P", "refs/stash", "--"))
	return f, err
}

// revisions returns the object ids that a git command prints. Git fails for a
// branch without commits and for an empty stash, which both have none.
func (l *Ledger) revisions(args ...string) []string {
	out, _ := l.repo.Output(args...)
	return strings.Fields(out)
}

// notIn returns the entries of h that none of the commits holds. Git searches
// the commits for lines from the same hours, so no ledger is loaded whole.
func (l *Ledger) notIn(h History, commits []string) (History, error) {
	hours := map[string]bool{}
	for _, e := range h.Entries() {
		hours[e.Time.UTC().Format("2006-01-02T15:")] = true
	}
	if len(hours) == 0 || len(commits) == 0 {
		return h, nil
	}
	grep := l.repo.Command(slices.Concat(
		[]string{"grep", "-h", "--text", "--no-color", "--no-line-number", "--no-column", "--fixed-strings", "-f", "-"},
		slices.Compact(slices.Sorted(slices.Values(commits))), []string{"--", RootFile, SegmentDir})...)
	grep.Stdin = strings.NewReader(strings.Join(slices.Collect(maps.Keys(hours)), "\n") + "\n")
	found, err := git.Run(grep)
	if err != nil && git.ExitCode(err) != 1 {
		return History{}, err
	}
	return h.Without(loose(found)), nil
}

// keepCopies saves the lines just written to t, given how things stood before.
// The entries are on disk and count, so a failure here is not the caller's.
func (l *Ledger) keepCopies(t *tail, seen sighting) {
	if l.repo == nil || os.MkdirAll(l.repo.StateDir(), 0o777) != nil {
		return
	}
	file, err := os.OpenFile(l.statePath(copiesName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return
	}
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		seen = l.newSighting()
	}
	// The first newline ends a line that a killed writer left unfinished.
	_, _ = file.Write(append([]byte{'\n'}, t.added...))
	_ = file.Close()
	if seen.current && t.torn == nil {
		l.see(seen, t.file)
		l.remember(seen)
	}
}
