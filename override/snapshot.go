package override

import (
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

const snapshotFormat = "snapshot 1"

// A snapshot is how the ledger's files and git's refs stood when the pending
// copies were last compared with them. It is only a cache. Its stamps need not
// have settled, because discarding an entry changes a file's size.
type snapshot struct {
	refs  uint64
	files map[string]uint64
	// stashed is set while a stash holds entries, which dropping it discards.
	stashed bool
	// needsKey is set if discarded entries wait for a caller that has the key.
	needsKey bool

	current bool // When it was read, there was still nothing to put back.
}

func (l *Ledger) newSnapshot() snapshot {
	return snapshot{refs: l.refsStamp(), files: map[string]uint64{}, current: true}
}

func (l *Ledger) loadSnapshot() (seen snapshot) {
	if l.repo == nil {
		return seen
	}
	r := cachefile.Open(l.statePath(snapshotName), snapshotFormat)
	seen = snapshot{refs: r.Uint(), stashed: r.Bool(), needsKey: r.Bool(), files: map[string]uint64{}}
	for range r.Len() {
		file := r.String()
		seen.files[file] = r.Uint()
	}
	if !r.OK() || len(seen.files) == 0 {
		return snapshot{}
	}
	stashMayBeGone := seen.stashed && seen.refs != l.refsStamp()
	keyHasCome := seen.needsKey && l.Key != ""
	seen.current = l.filesMatch(seen) && !stashMayBeGone && !keyHasCome
	return seen
}

func (l *Ledger) filesMatch(seen snapshot) bool {
	for file, was := range seen.files {
		if stamp.Of(l.path(file)).Sum != was {
			return false
		}
	}
	return true
}

func (l *Ledger) stampFile(seen snapshot, file string) { seen.files[file] = stamp.Of(l.path(file)).Sum }

func (l *Ledger) saveSnapshot(seen snapshot) {
	w := cachefile.NewWriter(snapshotFormat)
	w.Uint(seen.refs)
	w.Bool(seen.stashed)
	w.Bool(seen.needsKey)
	w.Len(len(seen.files))
	for file, sum := range seen.files {
		w.String(file)
		w.Uint(sum)
	}
	_ = w.Save(l.statePath(snapshotName)) // Without it, the copies are compared again.
}

// refsStamp changes with each commit, switch and stash.
func (l *Ledger) refsStamp() uint64 {
	return stamp.Of(filepath.Join(l.repo.GitDir, "logs", "HEAD")).
		And(stamp.Of(filepath.Join(l.repo.GitDir, "reftable", "tables.list"))).
		And(stamp.Of(filepath.Join(l.repo.CommonDir, "logs", "refs", "stash"))).Sum
}
