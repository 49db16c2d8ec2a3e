package override

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// Until an entry is committed, a copy of its line waits in the git directory.
// The names carry the format's version.
const (
	copiesName   = "pending-v1.jsonl"
	snapshotName = "pending-v1.seen"
)

func (l *Ledger) statePath(name string) string { return filepath.Join(l.repo.StateDir(), name) }

func (l *Ledger) hasCopies() bool { return l.repo != nil && stamp.Exists(l.statePath(copiesName)) }

// PutBack restores the entries that were discarded before they were committed,
// as by git reset --hard, and returns how many. Entries in a stash are left
// there. It costs one system call if nothing waits to be committed, and starts
// git only if the ledger, HEAD or the stash has changed since the last call.
// After an error the copies stay, and a later call tries again.
func (l *Ledger) PutBack() (int, error) {
	if !l.hasCopies() {
		return 0, nil
	}
	seen := l.loadSnapshot()
	unchanged := seen.current && seen.refs == l.refsStamp()
	if unchanged || !l.mayPutBack() {
		return 0, nil
	}
	release, err := l.lock()
	if err != nil {
		return 0, err
	}
	defer release()
	count, err := l.reconcile(false)
	if err != nil {
		return count, fmt.Errorf("cannot put back discarded ledger entries: %w", err)
	}
	return count, nil
}

// mayPutBack is false where there is no .adlc, in a builder session, and while
// git or a hook manager has set uncommitted changes aside to reapply them.
func (l *Ledger) mayPutBack() bool {
	for _, name := range []string{"rebase-merge", "rebase-apply", "MERGE_AUTOSTASH"} {
		if stamp.Exists(filepath.Join(l.repo.GitDir, name)) {
			return false
		}
	}
	return stamp.Exists(l.path(path.Dir(RootFile))) && os.Getenv(EnvWorker) == "" && os.Getenv("PRE_COMMIT") == ""
}

// reconcile drops the copies of committed entries and puts back discarded ones.
// It leaves an edited one to a person who asks to mend it, since the original
// would make the ledger verify again. The caller holds the lock.
func (l *Ledger) reconcile(mend bool) (putBack int, err error) {
	if !l.hasCopies() || !l.mayPutBack() {
		return 0, nil
	}
	seen := l.newSnapshot()
	copies, h, err := l.readWithCopies()
	if err != nil {
		return 0, err
	}
	for _, file := range append(h.Files(), RootFile) {
		l.stampFile(seen, file)
	}
	status, err := l.statusOf(copies, h)
	if err != nil {
		return 0, err
	}
	seen.stashed = status.stashed
	waiting := status.uncommitted.text()
	// Adding to a broken chain would only hide what happened to it. And git, which
	// takes no lock of ours, may have brought the entries back meanwhile.
	lost := status.discarded.Entries()
	mayRestore := len(lost) > 0 && (mend || !slices.ContainsFunc(lost, h.hasEdited))
	if mayRestore && h.Verify(VerifyOptions{}).Valid && l.filesMatch(seen) {
		t, err := l.extend(func(t *hashchain.Tail) (err error) {
			putBack, err = l.restore(t, lost)
			return err
		})
		if seen.needsKey = errors.Is(err, hashchain.ErrNoKey); seen.needsKey {
			l.saveSnapshot(seen)
		}
		if err != nil {
			return 0, err
		}
		l.stampFile(seen, t.File)
		waiting = append(status.uncommitted.Without(status.discarded).text(), t.Added...)
	}
	if len(waiting) == 0 {
		return 0, errors.Join(os.Remove(l.statePath(copiesName)), os.RemoveAll(l.statePath(snapshotName)))
	}
	if err := textfile.Write(l.statePath(copiesName), waiting, 0o644); err != nil {
		return putBack, err
	}
	l.saveSnapshot(seen)
	return putBack, nil
}

// EditedIn returns the entries that were appended in this worktree and that h
// holds only in a changed form. No later line's hash gives away the last one.
func (l *Ledger) EditedIn(h History) (edited []Entry, err error) {
	copies, err := l.readCopies()
	for _, e := range copies.Without(h).Entries() {
		if h.hasEdited(e) {
			edited = append(edited, e)
		}
	}
	return edited, err
}

// hasEdited reports whether a line of h has the time and number of an entry that h lacks.
func (h History) hasEdited(lost Entry) bool {
	for _, c := range h.chains {
		for line := range hashchain.LinesWith(c.text, []byte(timeOf(lost.Line))) {
			if r, _ := hashchain.Parse(line); r.Seq() == lost.Seq {
				return true
			}
		}
	}
	return false
}

// restore adds lost entries to t. If signing has begun since an unsigned one
// was written, it can never return; it is set aside, and that is recorded.
func (l *Ledger) restore(t *hashchain.Tail, lost []Entry) (restored int, err error) {
	var aside []byte
	for _, e := range lost {
		switch err := t.Move(e.Line, l.Key); {
		case errors.Is(err, hashchain.ErrUnsigned):
			aside = hashchain.AppendLine(aside, e.Line)
		case err != nil:
			return 0, err
		default:
			restored++
		}
	}
	if aside != nil {
		err = l.setAside(t, aside, "unsigned entries were discarded, and cannot follow signed ones")
	}
	return restored, err
}

// Uncommitted returns the entries that were appended in this worktree and are
// in no commit yet, whether or not the work tree still has them.
func (l *Ledger) Uncommitted() (History, error) {
	if !l.hasCopies() {
		return History{}, nil
	}
	copies, h, err := l.readWithCopies()
	if err != nil {
		return History{}, err
	}
	status, err := l.statusOf(copies, h)
	return status.uncommitted, err
}

func (l *Ledger) readWithCopies() (copies, workTree History, err error) {
	if copies, err = l.readCopies(); err != nil {
		return History{}, History{}, err
	}
	workTree, err = l.Read()
	return copies, workTree, err
}

func (l *Ledger) readCopies() (History, error) {
	if l.repo == nil {
		return History{}, nil
	}
	text, err := os.ReadFile(l.statePath(copiesName))
	if errors.Is(err, fs.ErrNotExist) {
		return History{}, nil
	}
	return historyOfLines(text), err
}

// keepCopies saves the lines just written to t, given how things stood before.
// The entries are on disk and count, so a failure here is not the caller's.
func (l *Ledger) keepCopies(t *hashchain.Tail, seen snapshot) {
	if l.repo == nil || os.MkdirAll(l.repo.StateDir(), 0o777) != nil {
		return
	}
	file, err := os.OpenFile(l.statePath(copiesName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return
	}
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		seen = l.newSnapshot()
	}
	// The first newline ends a line that a killed writer left unfinished.
	_, _ = file.Write(append([]byte{'\n'}, t.Added...))
	_ = file.Close()
	if seen.current && t.Torn == nil {
		l.stampFile(seen, t.File)
		l.saveSnapshot(seen)
	}
}
