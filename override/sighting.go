package override

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/stamp"
)

// A sighting is how the ledger's files and git's refs stood when the pending
// copies were last compared with them. It is only a cache. Its stamps need not
// have settled, because discarding an entry changes a file's size.
type sighting struct {
	Refs  uint64            `json:"refs"`
	Files map[string]uint64 `json:"files"`
	// Stashed is set while a stash holds entries, which dropping it discards.
	Stashed bool `json:"stashed"`
	// NeedsKey is set if discarded entries wait for a caller that has the key.
	NeedsKey bool `json:"needsKey"`

	current bool // When it was read, there was still nothing to put back.
}

func (l *Ledger) newSighting() sighting {
	return sighting{Refs: l.refsStamp(), Files: map[string]uint64{}, current: true}
}

func (l *Ledger) lastSeen() (seen sighting) {
	if l.repo == nil {
		return seen
	}
	text, err := os.ReadFile(l.statePath(seenName))
	if err != nil || json.Unmarshal(text, &seen) != nil || len(seen.Files) == 0 {
		return sighting{}
	}
	seen.current = l.standsAs(seen) && (!seen.Stashed || seen.Refs == l.refsStamp()) && (!seen.NeedsKey || l.Key == "")
	return seen
}

func (l *Ledger) standsAs(seen sighting) bool {
	for file, was := range seen.Files {
		if stamp.Of(l.path(file)).Sum != was {
			return false
		}
	}
	return true
}

func (l *Ledger) see(seen sighting, file string) { seen.Files[file] = stamp.Of(l.path(file)).Sum }

func (l *Ledger) remember(seen sighting) {
	_ = os.WriteFile(l.statePath(seenName), Data(seen), 0o666) // Without it, the copies are compared again.
}

// refsStamp changes with each commit, switch and stash.
func (l *Ledger) refsStamp() uint64 {
	return stamp.Of(filepath.Join(l.repo.GitDir, "logs", "HEAD")).
		And(stamp.Of(filepath.Join(l.repo.GitDir, "reftable", "tables.list"))).
		And(stamp.Of(filepath.Join(l.repo.CommonDir, "logs", "refs", "stash"))).Sum
}
